//! A hand-written binary whose segments misbehave, for the tests of containment.

use std::process::{Command, ExitCode};
use std::thread;
use std::time::Duration;

use plimsoll::api::prelude::*;
use plimsoll::api::process::{self, Limits};
use plimsoll::api::{Job, Refresh, Store};

/// Does what a segment should not.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct Unruly {
    /// One of `fail`, `panic`, `hang` and `spin`.
    does: String,
}

impl Segment for Unruly {
    const NAME: &str = "unruly";
    const FORMAT: &[&str] = &["$never"];
    const VALUES: &[(&str, &str)] = &[("never", "Is never set")];

    fn render(&self, _: &Context) -> Result<Option<Output>> {
        loop {
            match self.does.as_str() {
                "fail" => bail!("out of order"),
                "hang" => thread::park(),
                "spin" => std::hint::spin_loop(),
                _ => panic!("man overboard"),
            }
        }
    }

    fn validate(&self) -> Result<()> {
        assert_ne!(self.does, "panic early");
        Ok(())
    }
}

/// An outsider's idea of the cost.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct Cost {
    /// Whether to make a fuss.
    #[serde(alias = "noisy")]
    loud: bool,
}

impl Segment for Cost {
    const NAME: &str = "cost";
    const PRIORITY: u8 = 10;
    const MAY_BLOCK: bool = false;
    const FORMAT: &[&str] = &["altogether $verdict", "$verdict"];
    const VALUES: &[(&str, &str)] = &[("verdict", "What it comes to")];

    fn render(&self, _: &Context) -> Result<Option<Output>> {
        let verdict = if self.loud { "PRICELESS" } else { "priceless" };
        Ok(Some(Output::new().set("verdict", Span::critical(verdict))))
    }
}

/// Runs `~/errand` in one of the ways that a segment can.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct Errand {
    by: String,
    style: String,
}

impl Segment for Errand {
    const NAME: &str = "errand";
    const MAY_BLOCK: bool = false;
    const FORMAT: &[&str] = &["$answer"];
    const VALUES: &[(&str, &str)] = &[("answer", "What came of it")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let hourly = Refresh::every(Duration::from_secs(3600));
        let answer = match self.by.as_str() {
            "run" => cx.run(&mut errand())?.checked().ok().map(|finished| finished.text()),
            "process" => Some(run_errand()?),
            "job" => cx.start(&ErrandJob::<true>).map(|()| None)?,
            "stray job" => cx.start(&ErrandJob::<false>).map(|()| None)?,
            "refresh" => cx.refreshed("", hourly, run_errand).map(|it| it.value),
            "panic" => cx.refreshed("", hourly, || panic!("lost")).map(|it| it.value),
            "hang" => {
                let refresh = hourly.timeout(Duration::from_millis(10));
                let fetch = || loop {
                    thread::park();
                };
                cx.refreshed("", refresh, fetch).map(|it| it.value)
            }
            _ => cx.branch()?,
        };
        Ok(answer.map(|answer| Output::new().set("answer", answer)))
    }
}

fn errand() -> Command {
    process::shell(". ~/errand")
}

fn run_errand() -> Result<String> {
    let finished = process::run(&mut errand(), &Limits::new(Duration::from_secs(60)))?;
    if !finished.succeeded() {
        bail!("no luck");
    }
    Ok(finished.text())
}

#[derive(Serialize, Deserialize)]
struct ErrandJob<const IS_REGISTERED: bool>;

impl<const IS_REGISTERED: bool> Job for ErrandJob<IS_REGISTERED> {
    const NAME: &str = if IS_REGISTERED { "errand" } else { "stray" };

    fn key(&self) -> String {
        String::new()
    }

    fn run(self, _: &Store) -> Result<()> {
        run_errand().map(drop)
    }
}

fn main() -> ExitCode {
    let app = plimsoll::App::new().segment::<Unruly>().segment::<Cost>().segment::<Errand>();
    app.job::<ErrandJob<true>>().run()
}
