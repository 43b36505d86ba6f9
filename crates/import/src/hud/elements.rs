//! The segments for each thing that claude-hud can show.

use plimsoll_api::Span;
use plimsoll_core::Format;
use serde_json::{Value as Json, json};

use super::colors::Colors;
use super::language::Language;
use crate::draft::{Draft, Part};
use crate::options::Options;

/// These tune its estimates of what the host reports, or only word the same facts.
const HARMLESS: &str = "autocompactBuffer promptCacheTtlSeconds effortFormat \
    toolNameMaxLength modelSource showRoutedCost externalUsageFreshnessMs mergeGroups rightAlign \
    hourCycle authUserLength customLinePosition addedDirsLayout";

const ONLY_IN_EXPANDED_LAYOUT: &str = "showMemoryUsage";

pub struct Elements {
    pub display: Options,
    pub is_compact: bool,
    git: Options,
    colors: Colors,
    language: Language,
    /// `None` for the whole path.
    path_levels: Option<u8>,
}

impl Elements {
    pub fn new(options: &mut Options, colors: Colors, is_compact: bool) -> Self {
        let levels = options.number("pathLevels").unwrap_or(1.0).clamp(1.0, 3.0) as u8;
        let path_levels = (!options.is("pathLevels", "full")).then_some(levels);
        Self {
            display: options.table("display"),
            git: options.table("gitStatus"),
            is_compact,
            colors,
            language: Language::read(options),
            path_levels,
        }
    }

    /// None if it is switched off, and none for what has no counterpart: its toggle is left over.
    pub fn parts(&mut self, name: &str, draft: &mut Draft) -> Vec<Part> {
        let language = self.language;
        let word = |english| language.word(english);
        let (toggle, part) = match name {
            "model" => return self.model(draft),
            "project" => return self.project(draft),
            "context" => return self.context(draft),
            "usage" => return self.usage(),
            "cost" => return self.cost(),
            "environment" => return self.environment(draft),
            "sessionName" => (
                "showSessionName",
                label("session", "$name").with("when", json!({"field": "session_name"})),
            ),
            "version" => ("showClaudeCodeVersion", label("version", "CC v$version")),
            "duration" => ("showDuration", label("duration", "⏱️ $wall")),
            "speed" => (
                "showSpeed",
                label("tokens", &format!("{}: $speed tok/s", word("out")))
                    .named("speed")
                    .with("speed_over", "0s")
                    .with("decimals", 1),
            ),
            "compactions" => (
                "showCompactions",
                label("compactions", &format!("{}: $count", word("Compactions"))),
            ),
            "promptCache" => (
                "showPromptCache",
                Part::new("prompt_cache", format!("[{}](muted) ⏱ $expires$rewrite", word("Cache"))),
            ),
            "cacheHitRate" => (
                "showCacheHitRate",
                Part::new("prompt_cache", format!("[{}](muted) $ratio", word("Cache hit")))
                    .named("cache_hits")
                    .with("decimals", 1),
            ),
            "sessionTokens" => {
                let title = if self.is_compact { "tok:" } else { word("Tokens") };
                let [input, output, cache] = ["in", "out", "cache"].map(word);
                let format = format!(
                    r"{title} $total \({input}: $fresh, {output}: $output, {cache}: $cached\)"
                );
                ("showSessionTokens", label("tokens", &format).with("decimals", 0))
            }
            "memory" => {
                let format =
                    format!(r"[{}](muted) ($bar )$used / $total \($percent\)", word("Approx RAM"));
                ("showMemoryUsage", Part::new("ram", format))
            }
            "tools" => {
                ("showTools", Part::new("tools", "$all").with("top", self.most("toolsMaxVisible")))
            }
            "skills" => (
                "showSkills",
                Part::new("skills", "Skills: $list").with("max", self.most("skillsMaxVisible")),
            ),
            "agents" => ("showAgents", Part::new("agents", "[◐](warn) $list")),
            "todos" => {
                ("showTodos", Part::new("todos", r"[▸](warn) ($current )[\($done/$total\)](muted)"))
            }
            _ => return Vec::new(),
        };
        self.display.flag(toggle, false).then_some(part).into_iter().collect()
    }

    /// Zero is no limit there.
    fn most(&mut self, key: &str) -> u8 {
        Some(self.display.number(key).unwrap_or(4.0) as u8).filter(|&most| most > 0).unwrap_or(32)
    }

    /// With whether it comes first.
    pub fn custom_line(&mut self) -> Option<(Part, bool)> {
        let text =
            self.display.text("customLine").filter(|text| !Span::text(text).as_str().is_empty())?;
        Some((
            Part::text(&text).styled(&self.colors.custom),
            self.display.is("customLinePosition", "first"),
        ))
    }

    /// In the compact layout, the context stands with it.
    fn model(&mut self, draft: &mut Draft) -> Vec<Part> {
        let is_full = self.display.choice("modelFormat", &["full", "compact", "short"]) == "full";
        let usual_name = if is_full { "$name" } else { "$bare_name" };
        let own_name = self.display.text("modelOverride").filter(|name| !name.is_empty());
        let name = own_name.map_or(usual_name.into(), |name| Format::escape(&name));
        let model = Part::new("model", format!(r"\[{name}\]")).styled(&self.colors.model);
        let effort = Part::new("effort", "$level").styled(&self.colors.model).joined(" ");
        let (shows_model, shows_effort) =
            (self.display.flag("showModel", true), self.display.flag("showEffortLevel", false));
        let mut parts: Vec<_> = [shows_model.then_some(model), shows_effort.then_some(effort)]
            .into_iter()
            .flatten()
            .collect();
        if self.is_compact {
            parts.extend(
                self.context(draft)
                    .into_iter()
                    .map(|part| if shows_model { part.joined(" ") } else { part }),
            );
        }
        parts
    }

    fn project(&mut self, draft: &mut Draft) -> Vec<Part> {
        let added = if self.display.flag("showAddedDirs", true) && !self.is_compact {
            "( $added)"
        } else {
            ""
        };
        let dir = match self.path_levels {
            Some(1) => Part::new("dir", format!("$name{added}")),
            depth => Part::new("dir", format!("$full_path{added}")).with("depth", depth),
        };
        let dir = dir.with("link", !self.is_compact).styled(&self.colors.project);
        let mut parts: Vec<_> =
            self.display.flag("showProject", true).then_some(dir).into_iter().collect();
        if !self.git.flag("enabled", true) {
            self.git = Options::default();
            return parts;
        }
        let Colors { git, branch, .. } = &self.colors;
        let worktree = if self.git.flag("showWorktree", false) { "( $worktree)" } else { "" };
        let name = Part::new("branch", format!(r"git:\([$name]({branch})\){worktree}")).styled(git);
        let stands_apart = self.git.choice("branchOverflow", &["truncate", "wrap"]) == "wrap";
        parts.push(if stands_apart || parts.is_empty() { name } else { name.joined(" ") });

        let shows_files = self.git.flag("showFileStats", false);
        let marks = [
            (self.git.flag("showDirty", true), "$dirty"),
            (self.git.flag("showAheadBehind", false), "( $ahead)( $behind)"),
            (shows_files && self.is_compact, "( $changed)( $staged)( $untracked)"),
        ];
        let marks: String =
            marks.into_iter().filter_map(|(is_on, format)| is_on.then_some(format)).collect();
        parts.extend(
            (!marks.is_empty()).then(|| Part::new("git_status", marks).styled(branch).joined("")),
        );
        if shows_files && !self.is_compact {
            parts.push(Part::new("git_diff", r"\[$added $removed\]").joined(" "));
            draft.lose(
                "the row of changed files' names: `gitStatus.showFileStats` gives only the lines",
            );
        }
        parts
    }

    fn context(&mut self, draft: &mut Draft) -> Vec<Part> {
        if self.display.number("autoCompactWindow").is_some() {
            draft.note("the context is now Claude Code's own percentage, no longer a share of `display.autoCompactWindow`");
        }
        let [title, input, cache] = ["Context", "in", "cache"].map(|it| self.language.word(it));
        let label = if self.is_compact { String::new() } else { format!("[{title}](muted) ") };
        let bar = if self.display.flag("showContextBar", true) { "($bar )" } else { "" };
        let value = match self
            .display
            .choice("contextValue", &["percent", "tokens", "remaining", "both"])
        {
            "tokens" => "$tokens/$window",
            "remaining" => "$remaining",
            "both" => r"$percent( \($tokens/$window\))",
            _ => "$percent",
        };
        let critical_at = self.display.number("contextCriticalThreshold").unwrap_or(85.0);
        let warn_at =
            self.display.number("contextWarningThreshold").unwrap_or(70.0).min(critical_at);
        let context = Part::new("context", format!("{label}{bar}{value}"))
            .with("token_decimals", value.contains("$tokens").then_some(0));
        let mut parts = vec![context.with("warn_at", warn_at).with("critical_at", critical_at)];
        if self.display.flag("showTokenBreakdown", true) {
            let breakdown =
                self::label("context", &format!(r"\({input}: $fresh, {cache}: $cached\)"))
                    .named("breakdown")
                    .with("token_decimals", 0);
            parts.push(breakdown.joined(" ").with("when", from("context_window", critical_at)));
        }
        parts
    }

    fn usage(&mut self) -> Vec<Part> {
        let (display, language) = (&mut self.display, self.language);
        let is_terse = display.flag("usageCompact", false);
        let has_bar = display.flag("usageBarEnabled", true) && !is_terse;
        let is_on_the_clock = display.choice("timeFormat", &["relative", "absolute"]) == "absolute";
        let resets = match display.flag("showResetLabel", true) && !is_terse {
            true if is_on_the_clock => format!("{} ", language.word("resets")),
            true if !(self.is_compact && has_bar) => format!("{} ", language.word("resets in")),
            _ => String::new(),
        };
        let percent = match display.choice("usageValue", &["percent", "remaining"]) {
            "remaining" => "$remaining",
            _ => "$percent",
        };
        let [usage, weekly] = ["Usage", "Weekly"].map(|it| language.word(it));
        let with_length = format!("{usage} 5h");
        let labels = match (is_terse, has_bar) {
            (true, _) => ["5h:", "7d:"],
            (_, true) => [usage, weekly],
            _ => [with_length.as_str(), weekly],
        };
        let has_pace = display.flag("usagePace", false);
        let limit = |window, label, length, least: f64| {
            let of = if self.is_compact && has_bar && !is_on_the_clock { length } else { "" };
            let (bar, pace) =
                (if has_bar { "$bar " } else { "" }, if has_pace { "( $pace)" } else { "" });
            let format = format!(r"[{label}](muted) {bar}{percent}( \({resets}$reset{of}\)){pace}");
            let part =
                Part::limit(window, format).with("clock", is_on_the_clock).with("warn_at", 75);
            let when = (least > 0.0).then(|| from(&format!("rate_limits.{window}"), least));
            (least <= 100.0).then(|| part.with("when", when))
        };
        let five_hour =
            limit("five_hour", labels[0], " / 5h", display.number("usageThreshold").unwrap_or(0.0));
        let seven_day = limit(
            "seven_day",
            labels[1],
            " / 7d",
            display.number("sevenDayThreshold").unwrap_or(80.0),
        );
        let is_shown = display.flag("showUsage", true);
        five_hour.into_iter().chain(seven_day).filter(|_| is_shown).collect()
    }

    fn cost(&mut self) -> Vec<Part> {
        let [cost, today, week] = ["Cost", "Today", "Week"].map(|it| self.language.word(it));
        let all = [
            ("showCost", label("cost", &format!("{cost} $amount"))),
            ("showDailyCost", label("spend", &format!("{today} $today")).named("today")),
            ("showWeeklyCost", label("spend", &format!("{week} $week")).named("week")),
        ];
        all.into_iter()
            .filter(|(toggle, _)| self.display.flag(toggle, false))
            .map(|(_, part)| part)
            .collect()
    }

    fn environment(&mut self, draft: &mut Draft) -> Vec<Part> {
        let mut parts = Vec::new();
        // A threshold of 1 hides nothing that has a count.
        let at_least = self.display.number("environmentThreshold").map(|it| it.ceil() as u64);
        let at_least = at_least.filter(|&count| count > 1);
        if self.display.flag("showConfigCounts", false) {
            let count = |format: &str| {
                label("loaded", format).with("at_least", at_least).with("hooks", at_least.is_some())
            };
            parts.extend([
                count("$memory memory"),
                count("$servers MCPs").named("mcp_servers"),
                Part::new("loaded", "$failed").named("mcp_failed"),
                count(&format!("$hooks {}", self.language.word("hooks")))
                    .named("hooks")
                    .with("hooks", true),
            ]);
            draft.note("`memory` counts CLAUDE.md files and rules together, MCPs are those connected, and hooks count one by one, not by event");
        }
        if self.display.flag("showOutputStyle", false) && !self.is_compact {
            parts.push(label("output_style", "style: $name"));
        }
        parts
    }

    pub fn lose_the_rest(mut self, draft: &mut Draft) {
        self.display.ignore(HARMLESS);
        if self.is_compact {
            self.display.ignore(ONLY_IN_EXPANDED_LAYOUT);
        }
        self.git.ignore_defaults(&json!({"pushWarningThreshold": 0, "pushCriticalThreshold": 0}));
        self.display.lose_the_rest(draft);
        self.git.lose_the_rest(draft);
    }
}

/// All in the colour of labels.
fn label(kind: &'static str, format: &str) -> Part {
    Part::new(kind, format!("[{format}](muted)"))
}

/// The condition that a percentage shows as this much or more.
fn from(object: &str, percent: f64) -> Json {
    json!({"field": format!("{object}.used_percentage"), "above": percent - 0.5})
}
