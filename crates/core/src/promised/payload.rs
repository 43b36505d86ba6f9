//! The session, as Claude Code describes it.
//!
//! Each field is read on its own. One that is missing, null, of another type or absurd is `None`,
//! and costs no other. Times are seconds since the Unix epoch.

use std::ops::RangeInclusive;

use serde_json::Value as Json;

/// Reads a value without ever failing.
trait Lenient {
    fn read(json: &Json) -> Self;
}

impl Lenient for Option<String> {
    fn read(json: &Json) -> Self {
        json.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
    }
}

impl Lenient for Option<bool> {
    fn read(json: &Json) -> Self {
        json.as_bool()
    }
}

impl Lenient for Option<f64> {
    fn read(json: &Json) -> Self {
        json.as_f64()
    }
}

impl Lenient for Option<u64> {
    fn read(json: &Json) -> Self {
        json.as_f64().filter(|n| (0.0..1e15).contains(n)).map(|n| n as u64)
    }
}

impl Lenient for Vec<String> {
    fn read(json: &Json) -> Self {
        json.as_array().into_iter().flatten().filter_map(Lenient::read).collect()
    }
}

/// Declares structs whose fields are read one by one; `= RANGE` gives a number's sane values.
macro_rules! lenient_structs {
    ($($(#[$doc:meta])* struct $name:ident {
        $($(#[$field_doc:meta])* $field:ident: $type:ty $(= $sane:expr)?,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl Lenient for $name {
            fn read(json: &Json) -> Self {
                Self {$(
                    $field: <$type>::read(&json[stringify!($field)])
                        $(.filter(|number| $sane.contains(number)))?,
                )*}
            }
        }
    )*};
}

const PERCENT: RangeInclusive<f64> = 0.0..=100.0;
const DOLLARS: RangeInclusive<f64> = 0.0..=1e7;
const TOKENS: RangeInclusive<u64> = 0..=1_000_000_000;
/// The years 2001 to 2286: a time in milliseconds falls outside.
const EPOCH_SECONDS: RangeInclusive<u64> = 1_000_000_000..=9_999_999_999;
const TEN_YEARS_MS: RangeInclusive<u64> = 0..=315_360_000_000;

lenient_structs! {
    /// The whole input. [`Context::json`](super::Context::json) has any field that is not here.
    struct Payload {
        /// New after `/clear`, the same on resume.
        session_id: Option<String>,
        /// From `--name`, `/rename` or the generated title.
        session_name: Option<String>,
        /// The current prompt; absent at the start, after `/clear` and on resume.
        prompt_id: Option<String>,
        /// The transcript, which may not exist yet.
        transcript_path: Option<String>,
        /// The session's current folder.
        cwd: Option<String>,
        /// Claude Code's version.
        version: Option<String>,
        /// The model in use.
        model: Model,
        /// Where the session works.
        workspace: Workspace,
        /// The output style; `default` unless changed.
        output_style: Named,
        /// What the session has cost and changed.
        cost: Cost,
        /// How full the context is.
        context_window: ContextWindow,
        /// Whether the last response, input and output, passed 200,000 tokens.
        exceeds_200k_tokens: Option<bool>,
        /// Whether fast mode is on.
        fast_mode: Option<bool>,
        /// The effort setting, on models that have one.
        effort: Effort,
        /// Extended thinking.
        thinking: Thinking,
        /// The editor's vim mode, when it is on.
        vim: Vim,
        /// The agent that the session runs as.
        agent: Named,
        /// The worktree that Claude Code made for the session.
        worktree: Worktree,
        /// Usage limits, for subscriptions and gateways.
        rate_limits: RateLimits,
        /// The branch's open pull or merge request.
        pr: PullRequest,
        /// The main conversation's prompt cache.
        prompt_cache: PromptCache,
        /// What Plimsoll's plugin adds. It is empty without one that is reporting.
        plugin: PluginFacts,
    }

    /// What Claude Code tells a plugin, and no status line.
    struct PluginFacts {
        /// The permission mode, such as `default`, `acceptEdits` or `plan`.
        mode: Option<String>,
        /// `dark` or `light`, if Claude Code's theme says which.
        appearance: Option<String>,
        /// The count of tokens at which the context is compacted, unless that is switched off.
        compacts_at: Option<u64> = TOKENS,
        /// How many are left until then.
        until_compaction: Option<u64> = TOKENS,
        /// What fills the context.
        context: ContextParts,
        /// How many memory files it has.
        memory_files: Option<u64>,
        /// How many skills the session has.
        skills: Option<u64>,
        /// How many MCP servers are connected.
        mcp_servers: Option<u64>,
        /// The names of those that have failed.
        failed_mcp_servers: Vec<String>,
    }

    /// The context's tokens by category, as Claude Code estimates them.
    struct ContextParts {
        /// The system prompt, the built-in tools and the agents' descriptions.
        system: Option<u64> = TOKENS,
        /// MCP tools and instructions.
        mcp: Option<u64> = TOKENS,
        /// Memory files.
        memory: Option<u64> = TOKENS,
        /// The list of skills.
        skills: Option<u64> = TOKENS,
        /// The conversation.
        messages: Option<u64> = TOKENS,
        /// What is left.
        free: Option<u64> = TOKENS,
        /// What is kept for compaction.
        reserved: Option<u64> = TOKENS,
    }

    /// Something that has only a name.
    struct Named {
        /// The name.
        name: Option<String>,
    }

    /// A model.
    struct Model {
        /// Such as `claude-opus-5-6`.
        id: Option<String>,
        /// Such as `Opus 5.6`.
        display_name: Option<String>,
    }

    /// Where the session works.
    struct Workspace {
        /// The current folder.
        current_dir: Option<String>,
        /// The folder that the session started in.
        project_dir: Option<String>,
        /// Folders added with `/add-dir`.
        added_dirs: Vec<String>,
        /// The name of the linked worktree; absent in the main tree.
        git_worktree: Option<String>,
        /// The repository behind `origin`.
        repo: Repo,
    }

    /// A hosted repository.
    struct Repo {
        /// Such as `github.com`.
        host: Option<String>,
        /// The user or group; it can hold slashes.
        owner: Option<String>,
        /// The repository's own name.
        name: Option<String>,
    }

    /// A session's totals.
    struct Cost {
        /// Claude Code's estimate, subagents included.
        total_cost_usd: Option<f64> = DOLLARS,
        /// Wall time.
        total_duration_ms: Option<u64> = TEN_YEARS_MS,
        /// Time spent waiting for the API.
        total_api_duration_ms: Option<u64> = TEN_YEARS_MS,
        /// Lines that the session's edits added.
        total_lines_added: Option<u64>,
        /// Lines that they removed.
        total_lines_removed: Option<u64>,
    }

    /// The context window.
    struct ContextWindow {
        /// Input of the last response; before Claude Code 2.1.132, of the whole session.
        total_input_tokens: Option<u64>,
        /// Output, likewise.
        total_output_tokens: Option<u64>,
        /// The model's full window, which need not be what the percentages are measured against.
        context_window_size: Option<u64> = (1..=*TOKENS.end()),
        /// The last response; zeros or absent just after compaction.
        current_usage: Usage,
        /// How full Claude Code considers the context.
        used_percentage: Option<f64> = PERCENT,
        /// The rest.
        remaining_percentage: Option<f64> = PERCENT,
    }

    /// The tokens of one response.
    struct Usage {
        /// Input that was not cached.
        input_tokens: Option<u64> = TOKENS,
        /// Output.
        output_tokens: Option<u64> = TOKENS,
        /// Input written to the cache.
        cache_creation_input_tokens: Option<u64> = TOKENS,
        /// Input read from it.
        cache_read_input_tokens: Option<u64> = TOKENS,
    }

    /// The effort setting.
    struct Effort {
        /// `low`, `medium`, `high`, `xhigh`, `max`, or one added later.
        level: Option<String>,
    }

    /// Extended thinking.
    struct Thinking {
        /// Whether it is on.
        enabled: Option<bool>,
    }

    /// The editor's vim mode.
    struct Vim {
        /// `INSERT`, `NORMAL`, `VISUAL` or `VISUAL LINE`.
        mode: Option<String>,
    }

    /// A worktree that Claude Code made.
    struct Worktree {
        /// Its name.
        name: Option<String>,
        /// Its folder.
        path: Option<String>,
        /// Its branch.
        branch: Option<String>,
        /// The folder that the session came from.
        original_cwd: Option<String>,
        /// The branch that it came from.
        original_branch: Option<String>,
    }

    /// One usage limit.
    struct LimitWindow {
        /// How much is used. Only a spend limit can pass 100.
        used_percentage: Option<f64> = (0.0..=1000.0),
        /// When the window starts again.
        resets_at: Option<u64> = EPOCH_SECONDS,
        /// For a spend limit, what is spent.
        used_usd: Option<f64> = DOLLARS,
        /// For a spend limit, what may be.
        limit_usd: Option<f64> = DOLLARS,
        /// For a spend limit: `daily`, `weekly` or `monthly`.
        period: Option<String>,
    }

    /// A pull or merge request.
    struct PullRequest {
        /// Its number.
        number: Option<u64>,
        /// Its page.
        url: Option<String>,
        /// `approved`, `pending`, `changes_requested` or `draft`.
        review_state: Option<String>,
        /// `mr` on GitLab.
        kind: Option<String>,
    }

    /// The prompt cache.
    struct PromptCache {
        /// Whether it was still alive when the payload was made.
        warm: Option<bool>,
        /// Whether any response has reported cache tokens.
        caching_observed: Option<bool>,
        /// `5m` or `1h`.
        ttl: Option<String>,
        /// When it goes, or went, cold.
        expires_at: Option<u64> = EPOCH_SECONDS,
        /// Requests made.
        requests: Option<u64>,
        /// Requests that missed.
        misses: Option<u64>,
        /// Rebuilds that are not misses, as after compaction.
        expected_rebuilds: Option<u64>,
        /// Cache reads over all of the session's input, from 0 to 1.
        hit_ratio: Option<f64> = (0.0..=1.0),
        /// Tokens written to the cache.
        cache_write_tokens: Option<u64>,
        /// Those written because of misses.
        miss_recache_tokens: Option<u64>,
        /// When it last missed.
        last_miss_at: Option<u64> = EPOCH_SECONDS,
        /// Why.
        last_miss_cause: MissCause,
        /// What the next message rewrites if the cache is cold.
        recache_tokens_if_cold: Option<u64> = TOKENS,
    }

    /// Why the prompt cache missed.
    struct MissCause {
        /// Such as `tools_changed` or `ttl_expired_5m`.
        causes: Vec<String>,
    }
}

impl Usage {
    /// Its input, cached or not: how full the context is.
    pub fn all_input(&self) -> Option<u64> {
        Some(self.input_tokens? + self.cache_creation_input_tokens? + self.cache_read_input_tokens?)
    }
}

impl From<&Json> for ContextWindow {
    fn from(json: &Json) -> Self {
        Self::read(json)
    }
}

/// Usage limits by name: `five_hour`, `seven_day`, `spend_limit` and any added later.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RateLimits(Vec<(String, LimitWindow)>);

impl RateLimits {
    /// The limit of that name.
    pub fn get(&self, name: &str) -> Option<&LimitWindow> {
        self.iter().find(|(other, _)| *other == name).map(|(_, window)| window)
    }

    /// Every limit, with its name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &LimitWindow)> {
        self.0.iter().map(|(name, window)| (name.as_str(), window))
    }
}

impl Lenient for RateLimits {
    fn read(json: &Json) -> Self {
        let read = |(name, json): (&String, &Json)| {
            let mut window = LimitWindow::read(json);
            let sane = |percent: &f64| name == "spend_limit" || PERCENT.contains(percent);
            window.used_percentage = window.used_percentage.filter(sane);
            (name.clone(), window)
        };
        Self(json.as_object().into_iter().flatten().map(read).collect())
    }
}

impl From<&Json> for Payload {
    fn from(json: &Json) -> Self {
        Self::read(json)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_field_of_the_wrong_type_costs_only_itself() {
        let payload = Payload::from(&json!({
            "model": 7,
            "cost": {"total_lines_added": {}, "total_duration_ms": 12.5, "total_cost_usd": 1},
            "context_window": {"context_window_size": "200000", "used_percentage": 57},
        }));
        assert_eq!(payload.model, Model::default());
        assert_eq!(payload.cost.total_lines_added, None);
        assert_eq!(payload.cost.total_duration_ms, Some(12));
        assert_eq!(payload.cost.total_cost_usd, Some(1.0));
        assert_eq!(payload.context_window.context_window_size, None);
        assert_eq!(payload.context_window.used_percentage, Some(57.0));
    }

    #[test]
    fn only_a_spend_limit_can_pass_100() {
        let window = json!({"used_percentage": 104.5, "resets_at": 1_798_881_089_000_u64});
        let json = json!({"rate_limits": {"five_hour": window, "spend_limit": window}});
        let limits = Payload::from(&json).rate_limits;
        assert_eq!(limits.get("five_hour"), Some(&LimitWindow::default()));
        assert_eq!(limits.get("spend_limit").unwrap().used_percentage, Some(104.5));
    }
}
