//! The segments for each of claude-powerline's.

use plimsoll_core::Format;
use serde_json::json;

use super::colors::Colors;
use crate::draft::{Draft, Part};
use crate::options::Options;

/// Each segment's icon, and the one for `charset = "text"`.
const ICONS: [(&str, &str, &str); 13] = [
    ("git", "⎇", "~"),
    ("model", "✱", "M"),
    ("session", "§", "S"),
    ("today", "☉", "D"),
    ("block", "◱", "B"),
    ("weekly", "◑", "W"),
    ("context", "◔", "C"),
    ("version", "◈", "V"),
    ("sessionId", "⌗", "#"),
    ("env", "⚙", "$"),
    ("agent", "◇", "&"),
    ("thinking", "✦", "T"),
    ("cacheTimer", "◴", "C!"),
];

/// Its styles of bar, and ours. The first has none.
const BARS: [(&str, &str); 11] = [
    ("text", ""),
    ("bar", "▪▫"),
    ("ball", "line"),
    ("blocks", "blocks"),
    ("blocks-line", "█─"),
    ("capped", "━┄"),
    ("dots", "dots"),
    ("filled", "■□"),
    ("geometric", "▰▱"),
    ("line", "━┄"),
    ("squares", "◼◻"),
];

/// An option of `git`, the type and name of its segment here, and that segment's format with
/// symbols and without.
const GIT_EXTRAS: [(&str, &str, &str, &str, &str); 4] = [
    ("showTag", "git_tag", "git_tag", "⌂ $name", "T $name"),
    ("showSha", "commit", "commit", "♯ $hash", "# $hash"),
    ("showUpstream", "git_upstream", "git_upstream", "→$name", ">>$name"),
    ("showTimeSinceCommit", "commit", "commit_age", "◷ $age", "@ $age"),
];

const USUAL_DAILY_BUDGET: f64 = 50.0;

pub struct Segments {
    pub colors: Colors,
    pub has_blocks: bool,
    pub is_ascii: bool,
    pub shows_icons: bool,
    pub budgets: Options,
}

impl Segments {
    /// All that share the segment's block.
    pub fn parts(&mut self, name: &str, mut options: Options, draft: &mut Draft) -> Vec<Part> {
        if !options.flag("enabled", false) {
            return Vec::new();
        }
        let icon = self.icon(name, &mut options);
        let own = &mut options;
        let mut parts = match name {
            "directory" => vec![directory(own)],
            "git" => git(&icon, self.is_ascii, own),
            "model" => vec![Part::new("model", format!("{icon}$name"))],
            "session" => self.session(&icon, own, draft),
            "today" => vec![self.today(&icon, own, draft)],
            "block" => vec![self.block(&icon, own)],
            "weekly" => vec![self.limit("seven_day", &icon, 80.0, own)],
            "context" => vec![self.context(&icon, own, draft)],
            "metrics" => self.metrics(own, draft),
            "version" => vec![Part::new("version", format!("{icon}v$version"))],
            "sessionId" => {
                let icon = if own.flag("showIdLabel", true) { icon.as_str() } else { "" };
                vec![Part::new("session", format!("{icon}$id"))]
            }
            "env" => env(&icon, own).into_iter().collect(),
            "agent" => {
                let label = if own.flag("showLabel", false) { "agent: " } else { "" };
                vec![Part::new("agent", format!("{icon}{label}$name"))]
            }
            "thinking" => thinking(&icon, own),
            "cacheTimer" => vec![cache_timer(&icon, own, draft)],
            _ => {
                draft.lose(format!("the segment `{name}`, which Plimsoll has nothing like"));
                return Vec::new();
            }
        };
        options.lose_the_rest(draft);
        let style = self.style(name);
        for (index, part) in parts.iter_mut().enumerate() {
            let styled = part.clone().styled(&style);
            *part = if index > 0 { styled.joined(" ") } else { styled };
        }
        parts
    }

    fn icon(&self, name: &str, options: &mut Options) -> String {
        let is_shown = options.flag("showIcon", self.shows_icons);
        let icons = ICONS.iter().find(|(segment, ..)| *segment == name && is_shown);
        let icon = icons.map(|&(_, unicode, ascii)| if self.is_ascii { ascii } else { unicode });
        icon.map(|icon| Format::escape(icon) + " ").unwrap_or_default()
    }

    fn style(&self, name: &str) -> String {
        let words = self.colors.of(if name == "sessionId" { "session" } else { name });
        match name {
            "context" | "block" | "weekly" if self.has_blocks => format!("{words} bg:level"),
            _ => words.into(),
        }
    }

    fn bar(&self, options: &mut Options) -> Option<&'static str> {
        match options.choice("displayStyle", &BARS.map(|(theirs, _)| theirs)) {
            "text" => None,
            "bar" if self.is_ascii => Some("=-"),
            chosen => BARS.iter().find(|(theirs, _)| *theirs == chosen).map(|(_, ours)| *ours),
        }
    }

    fn session(&mut self, icon: &str, options: &mut Options, draft: &mut Draft) -> Vec<Part> {
        if options.choice("costSource", &["official", "calculated"]) == "calculated" {
            draft.note("the session's cost is now Claude Code's own figure, not one calculated from tokens");
        }
        let mut budget = self.budgets.table("session");
        budget.ignore("warningThreshold type");
        budget.lose_the_rest(draft);
        let total = if options.flag("showUnits", true) { "$total tokens" } else { "$total" };
        let cost = Part::new("cost", format!("{icon}$amount"));
        let tokens = |format: String| Part::new("tokens", format).with("decimals", 1);
        match options.choice("type", &["cost", "tokens", "both", "breakdown"]) {
            "tokens" => vec![tokens(format!("{icon}{total}"))],
            "both" => vec![cost, tokens(format!(r"\({total}\)"))],
            "breakdown" => {
                vec![tokens(format!("{icon}$fresh in + $output out + $cached cached"))]
            }
            _ => vec![cost],
        }
    }

    fn today(&mut self, icon: &str, options: &mut Options, draft: &mut Draft) -> Part {
        options.ignore("showUnits");
        if options.choice("type", &["cost", "tokens", "both", "breakdown"]) != "cost" {
            draft.lose(
                "the day's tokens in `today.type`, which the ledger lacks: its cost stands there",
            );
        }
        let mut budget = self.budgets.table("today");
        budget.ignore_defaults(&json!({"type": "cost", "showValue": true, "showPercentage": true}));
        let amount = budget.number("amount").unwrap_or(USUAL_DAILY_BUDGET);
        let amount = Some(amount).filter(|&amount| amount > 0.0 && !budget.has("type"));
        let warn_at = budget.number("warningThreshold").map(|percent| percent.min(100.0));
        budget.lose_the_rest(draft);
        Part::new("spend", format!("{icon}$today( $percent)"))
            .with("budget", amount)
            .with("warn_at", warn_at)
    }

    fn block(&mut self, icon: &str, options: &mut Options) -> Part {
        // Claude-powerline still accepts these, but draws the limit's percentage whatever they say.
        options.ignore("type burnType");
        let critical_at = self.budgets.table("block").number("warningThreshold").unwrap_or(80.0);
        self.limit("five_hour", icon, critical_at, options)
    }

    fn limit(
        &self,
        window: &'static str,
        icon: &str,
        critical_at: f64,
        options: &mut Options,
    ) -> Part {
        let bar = self.bar(options);
        let format =
            format!(r"{icon}{}$percent( \($reset\))", if bar.is_some() { "$bar " } else { "" });
        let part = Part::limit(window, format).with("bar", bar);
        part.with("warn_at", critical_at.min(50.0)).with("critical_at", critical_at)
    }

    fn context(&self, icon: &str, options: &mut Options, draft: &mut Draft) -> Part {
        draft.note("the context is now Claude Code's own percentage, no longer a share of the window less `autocompactBuffer`");
        options.ignore("autocompactBuffer");
        let bar = self.bar(options);
        let modes = if bar.is_some() { ["used", "remaining"] } else { ["remaining", "used"] };
        let percent = if options.choice("percentageMode", &modes) == "used" {
            "$percent"
        } else {
            "$remaining"
        };
        let start = if bar.is_some() { "($bar )" } else { icon };
        let format = match options.flag("showPercentageOnly", false) {
            true => format!("{start}{percent}"),
            false => format!(r"{start}($tokens )\({percent}\)"),
        };
        Part::new("context", format).with("bar", bar).with("warn_at", 60)
    }

    fn metrics(&self, options: &mut Options, draft: &mut Draft) -> Vec<Part> {
        for key in ["showResponseTime", "showMessageCount"] {
            if options.flag(key, true) {
                draft.lose(format!("`metrics.{key}`"));
            }
        }
        let clock = if self.is_ascii { "T" } else { "⧗" };
        let duration = options
            .flag("showDuration", true)
            .then(|| Part::new("duration", format!("{clock} $wall")));
        let lines = chosen(
            options,
            &[("showLinesAdded", true, "$added"), ("showLinesRemoved", true, "$removed")],
        );
        duration
            .into_iter()
            .chain((!lines.is_empty()).then(|| Part::new("lines", lines.join(" "))))
            .collect()
    }
}

/// The formats whose keys are on, each given with its default.
fn chosen<'a>(options: &mut Options, choices: &[(&str, bool, &'a str)]) -> Vec<&'a str> {
    choices.iter().filter(|(key, default, _)| options.flag(key, *default)).map(|it| it.2).collect()
}

fn directory(options: &mut Options) -> Part {
    let usual = if options.flag("showBasename", false) { "basename" } else { "full" };
    match options.choice("style", &[usual, "full", "fish", "basename"]) {
        "basename" => Part::new("dir", "$name"),
        style => Part::new("dir", "$full_path").with("fish", style == "fish"),
    }
}

fn git(icon: &str, is_ascii: bool, options: &mut Options) -> Vec<Part> {
    let shows_repo = options.flag("showRepoName", false);
    let before = chosen(
        options,
        &[
            ("showWorktree", shows_repo, "($worktree )"),
            ("showOperation", false, r"(\[$operation\] )"),
        ],
    );
    let branch = Part::new("branch", format!("{}{icon}$name", before.concat()));
    let mut parts: Vec<_> =
        shows_repo.then(|| Part::new("repo", "$name")).into_iter().chain([branch]).collect();

    let counts = chosen(
        options,
        &[
            ("showAheadBehind", true, "($ahead$behind )"),
            ("showWorkingTree", false, "($staged )($changed )($untracked )($conflicted )"),
            ("showStashCount", false, "($stashed )"),
        ],
    );
    for (key, kind, name, unicode, ascii) in GIT_EXTRAS {
        let format = if is_ascii { ascii } else { unicode };
        parts.extend(options.flag(key, false).then(|| Part::new(kind, format).named(name)));
    }
    parts.push(Part::new("git_status", counts.concat() + "$clean$dirty"));
    parts
}

fn env(icon: &str, options: &mut Options) -> Option<Part> {
    let variable = options.text("variable").filter(|name| !name.is_empty())?;
    let prefix = options.text("prefix").unwrap_or(variable.clone());
    let label = if prefix.is_empty() { prefix } else { Format::escape(&prefix) + ": " };
    Some(
        Part::new("env", format!("{icon}{label}$value"))
            .named("variable")
            .with("variable", variable),
    )
}

/// Plimsoll speaks of thinking only when it is off.
fn thinking(icon: &str, options: &mut Options) -> Vec<Part> {
    let values =
        chosen(options, &[("showEnabled", true, "($thinking )"), ("showEffort", true, "$level")]);
    (!values.is_empty())
        .then(|| Part::new("effort", format!("{icon}{}", values.concat())))
        .into_iter()
        .collect()
}

fn cache_timer(icon: &str, options: &mut Options, draft: &mut Draft) -> Part {
    options.ignore("ttlSeconds");
    if options.choice("displayMode", &["elapsed", "remaining"]) == "elapsed" {
        draft.lose("the cache's age: the time that it has left stands there");
    }
    Part::new("prompt_cache", format!("{icon}$expires$rewrite"))
}
