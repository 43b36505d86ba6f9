//! What the plugin last reported, as far as it is true of this render.

use std::time::{Duration, SystemTime};

use plimsoll_api::payload::ContextWindow;
use serde_json::{Value as Json, json};

/// The plugin sets it in Claude Code's own process, so it ends with that and costs no file.
pub const REPORT_VARIABLE: &str = "PLIMSOLL_PLUGIN_REPORT";

/// Three of its reports.
const MAX_AGE: Duration = Duration::from_secs(15);

/// The payload's `plugin` object. `None` if the report is damaged, old or another session's.
pub fn facts(report: &str, payload: &Json, now: SystemTime) -> Option<Json> {
    let report: Json = serde_json::from_str(report).ok()?;
    let time =
        SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(report["time"].as_u64()?))?;
    let age = now.duration_since(time).unwrap_or_else(|ahead| ahead.duration());
    if age > MAX_AGE || report["sessionId"].as_str()? != payload["session_id"] {
        return None;
    }
    let servers = report["servers"].as_array();
    let in_state =
        |state: &'static str| servers.into_iter().flatten().filter(move |it| it["state"] == state);
    let names = |state| in_state(state).map(|server| server["name"].clone()).collect::<Json>();
    let context = &report["context"];
    let mut facts = json!({
        "mode": report["mode"],
        "appearance": report["theme"].as_str().and_then(appearance),
        "memory_files": context["memoryFiles"],
        "skills": context["skills"],
        "mcp_servers": servers.map(|_| in_state("connected").count()),
        "failed_mcp_servers": names("failed"),
    });
    if let Some(used) = tokens_in_context(context, payload) {
        facts["compacts_at"] = context["compactsAt"].clone();
        facts["until_compaction"] =
            context["compactsAt"].as_u64().map(|at| at.saturating_sub(used)).into();
        facts["context"] = parts(context, used).into();
    }
    Some(facts)
}

/// Such themes as `light-daltonized` are one or the other. Of `auto` and custom ones it is not known.
fn appearance(theme: &str) -> Option<&str> {
    theme.split('-').next().filter(|word| ["dark", "light"].contains(word))
}

/// The payload's count is the fresher. Where it has none, as after compaction, the client's estimate
/// stands, unless that was made before.
fn tokens_in_context(context: &Json, payload: &Json) -> Option<u64> {
    let window = ContextWindow::from(&payload["context_window"]);
    if context["modelWindow"].as_u64()? != window.context_window_size? {
        // It was measured for another model.
        return None;
    }
    let is_without_response = context["responseTokens"].as_u64().unwrap_or(0) == 0;
    let estimate = context["totalTokens"].as_u64().filter(|_| is_without_response);
    window.current_usage.all_input().filter(|&tokens| tokens > 0).or(estimate)
}

/// As in `/context`, the messages are what the other parts leave of the whole.
fn parts(context: &Json, used: u64) -> Option<Json> {
    let [mut system, mut mcp, mut memory, mut skills, mut reserved] = [0_u64; 5];
    for category in context["categories"].as_array()? {
        let part = match (category["kind"].as_str()?, category["id"].as_str()?) {
            ("buffer", _) => &mut reserved,
            ("used", "mcp_tools" | "mcp_instructions") => &mut mcp,
            ("used", "memory_files") => &mut memory,
            ("used", "skills") => &mut skills,
            ("used", id) if id != "messages" => &mut system,
            _ => continue,
        };
        *part = part.saturating_add(category["tokens"].as_u64()?);
    }
    let fixed = [system, mcp, memory, skills].into_iter().fold(0, u64::saturating_add);
    Some(json!({
        "system": system,
        "mcp": mcp,
        "memory": memory,
        "skills": skills,
        "messages": used.saturating_sub(fixed),
        "free": context["window"].as_u64()?.saturating_sub(used).saturating_sub(reserved),
        "reserved": reserved,
    }))
}
