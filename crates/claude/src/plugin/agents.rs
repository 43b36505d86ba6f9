//! The plugin's list of agents, in the shape that `subagentStatusLine` is given.

use serde_json::Value as Json;

/// The connector of a nested row takes this many of the columns for each level.
const COLUMNS_PER_LEVEL: u64 = 2;

/// Says whether the input is the plugin's.
pub fn agents_as_tasks(input: &mut Json) -> bool {
    let Some(Json::Array(mut agents)) = input.get_mut("agents").map(Json::take) else {
        return false;
    };
    agents.retain(Json::is_object);
    let parent = |agent: &&Json| {
        agents.iter().find(|other| other["id"].is_string() && other["id"] == agent["parentId"])
    };
    let depth = |agent| std::iter::successors(Some(agent), parent).take(agents.len()).count() - 1;
    let deepest = agents.iter().map(depth).max().unwrap_or(0) as u64;
    if let Some(columns) = input["columns"].as_u64() {
        input["columns"] = columns.saturating_sub(deepest * COLUMNS_PER_LEVEL).max(1).into();
    }
    for agent in &mut agents {
        agent["agentType"] = agent["type"].take();
        agent["type"] = agent["kind"].take();
    }
    input["tasks"] = agents.into();
    true
}
