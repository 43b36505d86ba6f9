//! What keeps a segment's author out of trouble.

use std::process::Command;
use std::time::Duration;

use plimsoll_api::prelude::*;
use plimsoll_api::process::{self, Limits};
use plimsoll_api::testing::{Harness, NOW};
use plimsoll_api::{Job, Store};

/// Shows what `probe` prints, fetched at every render.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct Probe {}

impl Segment for Probe {
    const NAME: &str = "probe";
    const STAND_IN: Option<&str> = Some("probe");
    const FORMAT: &[&str] = &["$text"];
    const VALUES: &[(&str, &str)] = &[("text", "")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let fetch = || Ok(cx.run(&mut Command::new("probe"))?.checked()?.text());
        let text = cx.refreshed("text", Duration::ZERO, fetch);
        Ok(text.map(|text| Output::new().set("text", text.value)))
    }
}

#[derive(Serialize, Deserialize)]
struct Survey;

impl Job for Survey {
    const NAME: &str = "survey";

    fn key(&self) -> String {
        String::new()
    }

    fn run(self, cache: &Store) -> Result<()> {
        let finished = process::run(&mut Command::new("probe"), &Limits::new(Duration::MAX))?;
        cache.save("survey", &finished.text())
    }
}

#[test]
fn a_failing_fetch_is_tried_less_and_less_often_until_it_works() {
    let failing = Harness::new().command_failing("probe", "no signal");
    let fetches_at = |harness: &Harness, second: u64| {
        let harness = harness.clone().now(NOW + second);
        harness.forms(&Probe {});
        harness.finish_jobs() == 1
    };
    let tries: Vec<_> = (0..1000).filter(|&second| fetches_at(&failing, second)).collect();
    // Each wait begins when the run has ended, a moment into its second.
    assert_eq!(tries, [0, 1, 12, 33, 74, 155, 316, 617, 918]);

    let harness = failing.now(NOW + 1000).command("probe", "found");
    assert_eq!(harness.forms(&Probe {}), ["probe –"]);
    assert!(fetches_at(&harness, 1219) && fetches_at(&harness, 1220));
    assert_eq!(harness.now(NOW + 1221).forms(&Probe {}), ["found"]);
}

#[test]
#[should_panic = "the command `probe` has no mock"]
fn a_command_with_no_mock_fails_the_test_even_in_a_fetch() {
    let harness = Harness::new();
    harness.forms(&Probe {});
    harness.finish_jobs();
}

#[test]
#[should_panic = "the job `survey` is not registered"]
fn a_job_that_is_not_registered_fails_the_test() {
    let _ = Harness::new().context().start(&Survey);
}

#[test]
fn a_jobs_commands_are_faked() {
    let harness = Harness::new().with(|it| _ = it.job::<Survey>()).command("probe", "faked");
    harness.context().start(&Survey).unwrap();
    harness.finish_jobs();
    assert_eq!(harness.context().cache().load::<String>("survey").unwrap(), "faked");
}

#[test]
#[should_panic = "`plain` must rename its option `style`"]
fn an_option_with_a_name_of_the_frameworks_fails_the_test() {
    #[derive(Default, Serialize, Deserialize, JsonSchema)]
    struct Plain {
        style: String,
    }

    impl Segment for Plain {
        const NAME: &str = "plain";
        const FORMAT: &[&str] = &[];
        const VALUES: &[(&str, &str)] = &[];

        fn render(&self, _: &Context) -> Result<Option<Output>> {
            Ok(None)
        }
    }
    Harness::new().forms(&Plain::default());
}
