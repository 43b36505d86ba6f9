//! A hand-written binary whose segments misbehave, for the tests of containment.

use std::process::ExitCode;
use std::thread;

use plimsoll::api::prelude::*;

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
    loud: bool,
}

impl Segment for Cost {
    const NAME: &str = "cost";
    const PRIORITY: u8 = 10;
    const FORMAT: &[&str] = &["altogether $verdict", "$verdict"];
    const VALUES: &[(&str, &str)] = &[("verdict", "What it comes to")];

    fn render(&self, _: &Context) -> Result<Option<Output>> {
        let verdict = if self.loud { "PRICELESS" } else { "priceless" };
        Ok(Some(Output::new().set("verdict", Span::critical(verdict))))
    }
}

fn main() -> ExitCode {
    plimsoll::App::new().segment::<Unruly>().segment::<Cost>().run()
}
