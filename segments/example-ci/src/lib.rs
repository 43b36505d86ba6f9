//! A Plimsoll segment that shows how the branch's latest GitHub Actions run went.

use std::process::Command;
use std::time::Duration;

use plimsoll_api::prelude::*;
use plimsoll_api::serde_json;

/// What `plimsoll add` calls.
pub fn register(registry: &mut Registry) {
    registry.segment::<Ci>();
}

/// The branch's latest workflow run, from `gh`.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Ci {
    /// How often to ask GitHub.
    pub every: Interval,
}

impl Default for Ci {
    fn default() -> Self {
        Self { every: Interval(Duration::from_secs(60)) }
    }
}

#[derive(Serialize, Deserialize)]
struct WorkflowRun {
    conclusion: String,
    url: String,
}

/// This runs in the background, so it may take its time.
fn latest_run(cx: &Context, branch: &str) -> Result<Option<WorkflowRun>> {
    let mut gh = Command::new("gh");
    gh.args(["run", "list", "--limit=1", "--json=conclusion,url", "--branch", branch]);
    let mut runs: Vec<WorkflowRun> = serde_json::from_slice(&cx.run(&mut gh)?.checked()?.stdout)?;
    Ok(runs.pop())
}

impl Segment for Ci {
    const NAME: &str = "ci";
    const STAND_IN: Option<&str> = Some("ci");
    const FORMAT: &[&str] = &["ci $state( [$age ago](muted))", "ci $state"];
    const VALUES: &[(&str, &str)] =
        &[("state", "How the run went"), ("age", "When that was asked, if it is out of date")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(branch) = cx.branch()? else { return Ok(None) };
        let Some(latest) = cx.refreshed(&branch, self.every, || latest_run(cx, &branch)) else {
            return Ok(None);
        };
        let Some(run) = latest.value else { return Ok(None) };
        let state = match run.conclusion.as_str() {
            "" => Span::warn("running"),
            "success" => Span::ok("passed"),
            "failure" => Span::critical("failed"),
            other => Span::muted(other),
        };
        let age = latest.is_stale.then(|| units::duration(latest.age));
        Ok(Some(Output::new().set("state", state.with_link(&run.url)).set("age", age)))
    }

    fn sample(&self, _: &Context) -> Result<Option<Output>> {
        Ok(Some(Output::new().set("state", Span::ok("passed"))))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, NOW};

    use super::*;

    const GH: &str = "gh run list --limit=1 --json=conclusion,url --branch main";

    #[test]
    fn it_shows_the_run_once_fetched_and_keeps_it_through_a_failure() {
        let runs = r#"[{"conclusion": "success", "url": "https://example.com/1"}]"#;
        let (ci, harness) = (Ci::default(), Harness::new().branch("main").command(GH, runs));
        assert_eq!(harness.forms(&ci), ["ci …"]);
        harness.finish_jobs();
        assert_eq!(harness.forms(&ci), ["ci passed"]);

        let offline = harness.now(NOW + 120).command_failing(GH, "no network");
        assert_eq!(offline.forms(&ci), ["~ci passed 2m ago", "~ci passed"]);
        offline.finish_jobs();
        assert_eq!(offline.note(&ci).unwrap(), "the command exited with code 1: no network");
    }
}
