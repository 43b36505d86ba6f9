use plimsoll_api::prelude::*;

/// With the plugin: the memory files, skills and MCP servers that the session has.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct LoadedSegment {}

impl Segment for LoadedSegment {
    const NAME: &str = "loaded";
    const PRIORITY: u8 = 17;
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f0431}";
    const FORMAT: &[&str] = &["$all"];
    const VALUES: &[(&str, &str)] = &[
        ("all", "The four below with their words, as far as they are there"),
        ("memory", "How many memory files: `CLAUDE.md`, rules and Claude's own notes"),
        ("skills", "How many skills, Claude Code's own among them"),
        ("servers", "How many MCP servers are connected"),
        ("failed", "Those that have failed: `MCP docs failed`, and then `1 MCP failed`"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let facts = &cx.payload().plugin;
        if facts.memory_files.or(facts.skills).or(facts.mcp_servers).is_none() {
            return Ok(Some(Output::new().with_note(crate::NO_PLUGIN)));
        }
        let [memory, skills, servers] = [facts.memory_files, facts.skills, facts.mcp_servers]
            .map(|it| it.filter(|&count| count > 0));
        let failed = failed(&facts.failed_mcp_servers);
        let counts = [
            counted(memory, "memory file", "mem"),
            counted(skills, "skill", "skills"),
            counted(servers, "MCP server", "MCP"),
        ];
        let all = Value::join_with(counts.into_iter().chain([failed.clone()]), &Span::muted(", "));
        let number = |count: Option<u64>| count.map(|count| count.to_string());
        let output = Output::new()
            .set("all", all.or(failed.clone()))
            .set("memory", number(memory))
            .set("skills", number(skills))
            .set("servers", number(servers));
        Ok(Some(output.set("failed", failed)))
    }
}

fn counted(count: Option<u64>, noun: &str, short: &str) -> Value {
    let Some(count) = count else { return Value::default() };
    let with = |words: &str| [Span::text(count.to_string()), Span::muted(format!(" {words}"))];
    let whole = if count == 1 { noun.to_owned() } else { format!("{noun}s") };
    Value::from(with(&whole)).or(with(if short.len() < whole.len() { short } else { &whole }))
}

fn failed(names: &[String]) -> Value {
    if names.is_empty() {
        return Value::default();
    }
    let named = Span::warn(format!("MCP {} failed", names.join(", ")));
    Value::from(named).or(Span::warn(format!("{} MCP failed", names.len())))
}
