//! The job that runs a command once.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use plimsoll_api::anyhow::{Context as _, ensure};
use plimsoll_api::prelude::*;
use plimsoll_api::process::{self, Finished, Limits};
use plimsoll_api::{Job, Store};

use super::output::{MAX_BYTES, parse_output};
use super::record::Record;

/// The worker outlasts the time-out by this much, so that it is there to end the command.
const TIME_TO_CLEAN_UP: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
pub struct Run {
    /// The record's name in the cache.
    pub record: String,
    /// When the run started that the render found to be too old, and how many had finished.
    pub replaces: (Option<SystemTime>, u64),
    /// The render's clock.
    pub now: SystemTime,
    pub circumstances: String,
    pub script: String,
    pub dir: PathBuf,
    pub input: String,
    pub secrets: Vec<(String, String)>,
    pub timeout: Duration,
}

impl Job for Run {
    const NAME: &str = "command";

    fn key(&self) -> String {
        self.record.clone()
    }

    fn time_limit(&self) -> Option<Duration> {
        Some(self.timeout + TIME_TO_CLEAN_UP)
    }

    fn needs_variable(name: &str) -> bool {
        !is_claudes_secret(name)
    }

    fn run(self, cache: &Store) -> Result<()> {
        let mut record = Record::load(cache, &self.record);
        if (record.started, record.finished_runs) != self.replaces {
            // Another render's worker got there first.
            return Ok(());
        }
        // Written first: a run that cannot be recorded would be repeated at every render.
        (record.started, record.has_worker) = (Some(self.now), true);
        record.circumstances.clone_from(&self.circumstances);
        cache.save(&self.record, &record)?;

        let started = Instant::now();
        let (finished, leftovers) = match self.execute() {
            Ok((finished, leftovers)) => (Ok(finished), Some(leftovers)),
            Err(error) => (Err(error), None),
        };
        record.took = started.elapsed();
        record.finished_runs += 1;
        match finished.and_then(good_output) {
            Ok(output) => {
                (record.output, record.output_time, record.failure) =
                    (output, Some(self.now), None);
                record.output_circumstances.clone_from(&self.circumstances);
            }
            Err(error) => record.failure = Some(format!("{error:#}")),
        }
        cache.save(&self.record, &record)?;

        // The job's lock is held meanwhile, so background children cannot pile up.
        if let Some(leftovers) = leftovers {
            leftovers.wait();
        }
        record.has_worker = false;
        cache.save(&self.record, &record)
    }
}

impl Run {
    fn execute(&self) -> Result<(Finished, process::Leftovers)> {
        ensure!(self.dir.is_dir(), "the session's folder is gone: {}", self.dir.display());
        let mut limits = Limits::new(self.timeout);
        limits.max_output = MAX_BYTES;
        limits.input = self.input.clone().into_bytes();
        let mut shell = process::shell(&self.script);
        shell.current_dir(&self.dir).envs(self.secrets.iter().cloned());
        process::run_keeping_leftovers(&mut shell, &limits)
    }
}

fn good_output(finished: Finished) -> Result<String> {
    match finished.code.context("a signal ended the command")? {
        0 => {}
        127 => bail!("the shell did not find the command (exit code 127)"),
        code => bail!("the command exited with code {code}"),
    }
    parse_output(&finished.stdout)?;
    Ok(String::from_utf8_lossy(&finished.stdout).into_owned())
}

/// Goes by the words of the name, so that a secret which Claude Code adds later is caught too.
fn is_claudes_secret(name: &str) -> bool {
    const OWNERS: [&str; 5] = ["ANTHROPIC", "CLAUDE", "BEDROCK", "MCP", "OTEL"];
    const SECRETS: [&str; 7] =
        ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASSPHRASE", "CREDENTIALS", "HEADERS"];
    let has_any = |words: &[&str]| {
        name.split('_').any(|word| words.iter().any(|other| word.eq_ignore_ascii_case(other)))
    };
    has_any(&OWNERS) && has_any(&SECRETS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_claude_codes_own_secrets_are_held_back() {
        for name in [
            "ANTHROPIC_API_KEY",
            "ANTHROPIC_AUTH_TOKEN",
            "ANTHROPIC_CUSTOM_HEADERS",
            "CLAUDE_CODE_OAUTH_TOKEN",
            "CLAUDE_CODE_MESSAGING_TOKEN",
            "AWS_BEARER_TOKEN_BEDROCK",
            "OTEL_EXPORTER_OTLP_HEADERS",
        ] {
            assert!(!Run::needs_variable(name), "{name}");
        }
        for name in ["KUBECONFIG", "GH_TOKEN", "ANTHROPIC_MODEL", "CLAUDE_CODE_MAX_OUTPUT_TOKENS"] {
            assert!(Run::needs_variable(name), "{name}");
        }
    }
}
