//! A slow value, refreshed in the background.

use std::time::Duration;

use anyhow::Result;
use serde_json::Value as Json;

use crate::refresh_record::RefreshRecord;

/// When and how a value is [refreshed](super::Context::refreshed). A [`Duration`] is one too.
#[derive(Clone, Debug)]
#[must_use]
pub struct Refresh {
    pub(crate) every: Duration,
    pub(crate) timeout: Duration,
    pub(crate) inputs: String,
    secrets: Vec<String>,
}

/// The last value that was fetched.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refreshed<T> {
    /// What the fetch returned.
    pub value: T,
    /// How long ago that began.
    pub age: Duration,
    /// Whether a newer one has failed or is overdue.
    pub is_stale: bool,
}

impl Refresh {
    /// At most this often, and for at most a minute each time.
    pub fn every(every: Duration) -> Self {
        let timeout = Duration::from_secs(60);
        Self { every, timeout, inputs: String::new(), secrets: Vec::new() }
    }

    /// Sets when a fetch is ended and counts as failed.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Names something that the value follows from. When that changes, it is fetched again at
    /// once, and is stale until then.
    pub fn depending_on(mut self, input: impl std::fmt::Debug) -> Self {
        self.inputs += &format!("{input:?}");
        self
    }

    /// Lets the fetch have these of Claude Code's secret variables, such as `ANTHROPIC_API_KEY`.
    /// It gets the rest of the environment anyway.
    pub fn with_secrets(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { secrets: names.into_iter().map(Into::into).collect(), ..self }
    }

    pub(crate) fn needs_variable(&self, name: &str) -> bool {
        !is_claudes_secret(name) || self.secrets.iter().any(|secret| secret == name)
    }
}

impl From<Duration> for Refresh {
    fn from(every: Duration) -> Self {
        Self::every(every)
    }
}

/// What a segment's calls for refreshed values have come to.
#[derive(Default)]
pub(crate) struct Lookups {
    pub made: Vec<Lookup>,
    /// In a worker, the value that it is there for, and then the result.
    pub to_fetch: Option<String>,
    pub fetched: Option<Result<Json>>,
}

pub(crate) struct Lookup {
    pub value: String,
    pub refresh: Refresh,
    pub record_name: String,
    pub record: RefreshRecord,
    pub is_due: bool,
    pub is_stale: bool,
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
            assert!(is_claudes_secret(name), "{name}");
        }
        for name in ["KUBECONFIG", "GH_TOKEN", "ANTHROPIC_MODEL", "CLAUDE_CODE_MAX_OUTPUT_TOKENS"] {
            assert!(!is_claudes_secret(name), "{name}");
        }
    }
}
