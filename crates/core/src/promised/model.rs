//! What follows from the model that a session uses.

use serde::{Deserialize, Serialize};

use super::Payload;

/// The families that an alias or a display name can begin with.
const FAMILIES: [&str; 4] = ["claude", "opus", "sonnet", "haiku"];

/// A Claude model's name, as read from its id.
///
/// ```
/// # use plimsoll_api::ModelName;
/// let name = ModelName::from_id("us.anthropic.claude-opus-4-5-20251101-v1:0").unwrap();
/// assert_eq!((name.full.as_str(), name.family.as_str()), ("Opus 4.5", "Opus"));
/// assert!(ModelName::from_id("llama-9").is_none());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelName {
    /// Such as `Opus 5.6`.
    pub full: String,
    /// Such as `Opus`.
    pub family: String,
}

impl ModelName {
    /// Reads an id such as `claude-opus-5-6`, in any provider's spelling.
    pub fn from_id(id: &str) -> Option<Self> {
        let (_, rest) = id.split_once("claude-")?;
        let parts: Vec<_> = rest.split(['[', '@', ':', ' ']).next()?.split(['-', '.']).collect();
        let word = parts.iter().find(|part| part.starts_with(|c: char| c.is_ascii_alphabetic()))?;
        let family = word[..1].to_uppercase() + &word[1..];
        // A longer number is a date.
        let version: Vec<_> = parts.into_iter().filter(|part| part.parse::<u8>().is_ok()).collect();
        let full = format!("{family} {}", version.join(".")).trim_end().to_owned();
        Some(Self { full, family })
    }
}

/// Why the session's `total_cost_usd` is not what it has cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CostDoubt {
    /// Claude Code prices a model that it does not know at a default rate.
    Guessed,
    /// It is zero although there have been replies, as some providers have it.
    Missing,
}

impl Payload {
    /// Whether the session's cost is in doubt, as far as this payload tells.
    pub fn cost_doubt(&self) -> Option<CostDoubt> {
        if self.cost.total_cost_usd? == 0.0 {
            return self.has_had_replies().then_some(CostDoubt::Missing);
        }
        let is_claude = |name: &String| {
            let name = name.to_lowercase();
            ModelName::from_id(&name).is_some() || FAMILIES.iter().any(|it| name.starts_with(it))
        };
        let mut names = self.model.id.iter().chain(&self.model.display_name).peekable();
        (names.peek().is_some() && !names.any(is_claude)).then_some(CostDoubt::Guessed)
    }

    fn has_had_replies(&self) -> bool {
        // After `/branch` or a crash the context has tokens, though the totals start from nothing.
        if let Some(waited) = self.cost.total_api_duration_ms {
            return waited > 0;
        }
        let (window, usage) = (&self.context_window, &self.context_window.current_usage);
        let signs = [
            window.total_input_tokens,
            window.total_output_tokens,
            usage.input_tokens,
            usage.cache_read_input_tokens,
            usage.cache_creation_input_tokens,
            usage.output_tokens,
        ];
        signs.into_iter().flatten().any(|count| count > 0)
    }
}
