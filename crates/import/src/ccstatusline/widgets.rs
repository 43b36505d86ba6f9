//! The segment for each type of widget, and the colour that the widget has unless it is given one.

use plimsoll_core::Format;
use serde_json::json;

use super::usage;
use super::widget::Widget;
use crate::draft::{Draft, Part};

/// Plimsoll's own time-out is longer than most, and holds no line up.
const USUAL_TIMEOUT_MS: f64 = 10_000.0;
const MAX_TIMEOUT_MS: f64 = 600_000.0;

/// The widget, its colour and label, and then the segment's type, name and format.
#[rustfmt::skip]
const WITHOUT_OPTIONS: &[[&str; 6]] = &[
    ["model", "cyan", "Model: ", "model", "model", "$bare_name"],
    ["thinking-effort", "magenta", "Thinking: ", "effort", "effort", "$level"],
    ["version", "gray", "v", "version", "version", "$version"],
    ["claude-session-id", "cyan", "Session ID: ", "session", "session_id", "$id"],
    ["session-clock", "yellow", "Session: ", "duration", "duration", "$wall"],
    ["session-cost", "green", "Cost: ", "cost", "cost", "$amount"],
    ["context-length", "brightBlack", "Ctx: ", "context", "context_tokens", "$tokens"],
    ["context-window", "brightBlack", "Win: ", "context", "context_window", "$window"],
    ["tokens-input", "blue", "In: ", "tokens", "tokens_in", "$fresh"],
    ["tokens-output", "white", "Out: ", "tokens", "tokens_out", "$output"],
    ["tokens-cached", "cyan", "Cached: ", "tokens", "tokens_cached", "$cached"],
    ["tokens-total", "cyan", "Total: ", "tokens", "tokens_total", "$total"],
    ["cache-timer", "brightCyan", "Cache: ", "prompt_cache", "cache_timer", "$expires$rewrite"],
    ["git-root-dir", "cyan", "", "branch", "git_root", "$root"],
    ["git-sha", "gray", "", "commit", "commit", "$hash"],
    ["free-memory", "cyan", "Mem: ", "ram", "ram", "$used/$total"],
    ["git-changes", "yellow", "", "git_diff", "git_diff", r"\($added,$removed\)"],
    ["git-insertions", "green", "", "git_diff", "insertions", "$added"],
    ["git-deletions", "red", "", "git_diff", "deletions", "$removed"],
    ["git-status", "yellow", "", "git_status", "git_status", "$conflicted$staged$changed$untracked"],
    ["git-clean-status", "green", "", "git_status", "clean", "$clean$dirty"],
    ["git-staged", "green", "", "git_status", "staged", "$staged"],
    ["git-staged-files", "green", "", "git_status", "staged", "$staged"],
    ["git-unstaged", "yellow", "", "git_status", "unstaged", "$changed"],
    ["git-unstaged-files", "yellow", "", "git_status", "unstaged", "$changed"],
    ["git-untracked", "red", "", "git_status", "untracked", "$untracked"],
    ["git-untracked-files", "red", "", "git_status", "untracked", "$untracked"],
    ["git-conflicts", "red", "", "git_status", "conflicts", "$conflicted"],
    ["git-ahead-behind", "cyan", "", "git_status", "ahead_behind", "$ahead$behind"],
    ["worktree-name", "yellow", "", "worktree", "worktree_name", "$name"],
    ["worktree-branch", "yellow", "", "worktree", "worktree_branch", "$branch"],
    ["worktree-original-branch", "yellow", "", "worktree", "worktree_origin", "$original_branch"],
];

/// `None` if Plimsoll has nothing like it.
pub fn counterpart(widget: &mut Widget, draft: &mut Draft) -> Option<(Part, &'static str)> {
    let kind = widget.kind.clone();
    if let Some([_, color, label, kind, name, format]) =
        WITHOUT_OPTIONS.iter().find(|it| it[0] == kind)
    {
        return Some((Part::new(kind, widget.labelled(label, format)).named(name), color));
    }
    Some(match kind.as_str() {
        "custom-command" => (command(widget), "white"),
        "link" => (link(widget), "cyan"),
        "current-working-dir" => (dir(widget), "blue"),
        "git-branch" => {
            let (symbol, is_link) =
                (widget.symbol("⎇"), widget.has("linkToGitHub") | widget.has("linkToRepo"));
            (
                Part::new("branch", widget.labelled(&symbol, "$name")).with("link", is_link),
                "magenta",
            )
        }
        "git-worktree" => {
            let symbol = widget.symbol("𖠰");
            (Part::new("worktree", widget.labelled(&symbol, "$name")), "blue")
        }
        "worktree-mode" => {
            let symbol = Format::escape(widget.symbol("⎇").trim_end());
            (Part::new("worktree", symbol).named("in_worktree"), "yellow")
        }
        "git-origin-owner" => (repo(widget, "$owner"), "cyan"),
        "git-origin-repo" => (repo(widget, "$name"), "cyan"),
        "git-origin-owner-repo" => (repo(widget, "$full_name"), "cyan"),
        "git-review" | "git-pr" => (pull_request(widget, draft), "cyan"),
        "session-name" => {
            let part = Part::new("session", widget.labelled("Session: ", "$name"));
            (part.with("when", json!({"field": "session_name"})), "cyan")
        }
        // The segment of that name hides the default style.
        "output-style" => {
            let part = Part::new("field", widget.labelled("Style: ", "$value")).named("style_name");
            (part.with("path", "output_style.name"), "cyan")
        }
        "terminal-width" => {
            let part = Part::new("env", widget.labelled("Term: ", "$value")).named("width");
            (part.with("variable", "COLUMNS"), "gray")
        }
        "vim-mode" => (vim(widget), "green"),
        "skills" => (skills(widget), "magenta"),
        "compaction-counter" => (compactions(widget), "yellow"),
        "input-speed" => (speed(widget, "In: ", "$input_speed").named("speed_in"), "cyan"),
        "output-speed" => (speed(widget, "Out: ", "$speed").named("speed_out"), "cyan"),
        "total-speed" => (speed(widget, "Total: ", "$total_speed").named("speed_total"), "cyan"),
        "cache-hit-rate" => {
            let is_of_session = widget.has("cacheScopeSession");
            if is_of_session {
                draft.note("the session's cache hit rate is now Claude Code's own, which counts uncached input too");
            }
            let ratio = if is_of_session { "$ratio" } else { "$last_ratio" };
            (
                Part::new("prompt_cache", widget.labelled("Cache Hit: ", ratio))
                    .named("cache_hits"),
                "green",
            )
        }
        "cache-read" => (cache(widget, "Cache Read: ", "cache_read", "read", draft), "green"),
        "cache-write" => {
            (cache(widget, "Cache Write: ", "cache_write", "written", draft), "yellow")
        }
        _ => return usage::counterpart(widget, draft),
    })
}

fn command(widget: &mut Widget) -> Part {
    let run = widget.fields.text("commandPath").unwrap_or_default();
    let timeout = widget.fields.number("timeout").filter(|&it| it > USUAL_TIMEOUT_MS);
    Part::command("custom", &run)
        .with("timeout", timeout.map(|it| format!("{}s", (it.min(MAX_TIMEOUT_MS) / 1000.0).ceil())))
        .with("colors", widget.fields.flag("preserveColors", false))
}

fn link(widget: &mut Widget) -> Part {
    let url = widget.metadata.text("url").unwrap_or_default();
    let text = widget.metadata.text("text").filter(|text| !text.trim().is_empty());
    let is_web_address = ["http://", "https://"].iter().any(|it| url.trim().starts_with(it));
    let part = Part::text(text.as_deref().unwrap_or(&url).trim()).named("link");
    part.with("format", widget.labelled("🔗 ", "$text"))
        .with("link", is_web_address.then(|| url.trim()))
}

fn dir(widget: &mut Widget) -> Part {
    let format = Format::escape(&widget.symbol("")) + &widget.labelled("cwd: ", "$full_path");
    let is_fish = widget.has("fishStyle");
    let depth = widget.count("segments").filter(|_| !is_fish);
    Part::new("dir", format).with("fish", is_fish).with("depth", depth)
}

fn repo(widget: &mut Widget, format: &str) -> Part {
    widget.metadata.ignore("linkToRepo");
    Part::new("repo", format)
}

fn pull_request(widget: &mut Widget, draft: &mut Draft) -> Part {
    let list = widget.metadata.text("hide").unwrap_or_default();
    let mut hides = |flag, word| widget.has(flag) || list.split(',').any(|it| it.trim() == word);
    if !hides("hideTitle", "title") {
        draft.lose("the pull request's title, which takes the network");
    }
    let state = if hides("hideStatus", "status") { "" } else { "( $state)" };
    Part::new("pr", format!("{}$number{state}", if widget.is_raw { "" } else { "$label " }))
}

fn vim(widget: &mut Widget) -> Part {
    let icon = if widget.has("nerdFont") { "\u{e62b}" } else { "v" };
    let formats = ["icon-dash-letter", "icon-letter", "icon", "letter", "word"];
    let format = match widget.metadata.choice("format", &formats) {
        "icon-letter" => format!("{icon} $letter"),
        "icon" => icon.into(),
        "letter" => "$letter".into(),
        "word" => "$mode".into(),
        _ => format!("{icon}-$letter"),
    };
    Part::new("vim", format)
}

fn skills(widget: &mut Widget) -> Part {
    match widget.metadata.choice("mode", &["current", "count", "list"]) {
        "count" => Part::new("skills", widget.labelled("Skills: ", "$count")),
        "list" => {
            let max = widget.count("listLimit").unwrap_or(32);
            Part::new("skills", widget.labelled("Skills: ", "$list")).with("max", max)
        }
        _ => Part::new("skills", widget.labelled("Skill: ", "$last")),
    }
}

fn compactions(widget: &mut Widget) -> Part {
    let icon = if widget.has("nerdFont") { "\u{f021} " } else { "↻ " };
    widget.metadata.choice("metric", &["count"]);
    let label =
        match widget.metadata.choice("format", &["icon-space-number", "text-and-number", "number"])
        {
            "text-and-number" => "Compactions: ",
            "number" => "",
            _ => icon,
        };
    Part::new("compactions", format!("{label}$count"))
}

fn speed(widget: &mut Widget, label: &str, value: &str) -> Part {
    let over = widget.count("windowSeconds").map(|seconds| format!("{seconds}s"));
    Part::new("tokens", widget.labelled(label, &format!("{value} t/s"))).with("speed_over", over)
}

/// Of the last response, or else of the session. Each has its own name for the value.
fn cache(
    widget: &mut Widget,
    label: &str,
    of_session: &'static str,
    of_turn: &str,
    draft: &mut Draft,
) -> Part {
    let part = if widget.has("cacheScopeSession") {
        draft.lose(format!("the percentage after the session's tokens in `{}`", widget.kind));
        Part::new("tokens", widget.labelled(label, &format!("${of_session}")))
    } else {
        Part::new(
            "last_turn",
            widget.labelled(label, &format!(r"${of_turn} \(${of_turn}_percent\)")),
        )
    };
    part.named(of_session)
}
