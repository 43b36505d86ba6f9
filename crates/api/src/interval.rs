//! A length of time, as a theme writes it.

use std::time::Duration;

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Refresh;

/// A length of time, for an option that a theme writes as `500ms`, `30s` or `1h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Interval(pub Duration);

impl TryFrom<String> for Interval {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parsed = text.trim().parse::<SignedDuration>().ok();
        parsed.and_then(|signed| signed.try_into().ok()).map(Self).ok_or_else(|| {
            format!("`{text}` is not a length of time: write it as `500ms`, `30s`, `5m` or `24h`")
        })
    }
}

impl From<Interval> for String {
    fn from(Interval(duration): Interval) -> Self {
        format!("{:#}", SignedDuration::try_from(duration).unwrap_or(SignedDuration::MAX))
    }
}

impl From<Interval> for Refresh {
    fn from(Interval(every): Interval) -> Self {
        Self::every(every)
    }
}
