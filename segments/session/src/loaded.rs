use plimsoll_api::prelude::*;
use plimsoll_claude::count_hooks;

/// What the session has: with the plugin its memory files, skills and MCP servers, and its hooks.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LoadedSegment {
    /// Whether to count the hooks, which takes reading the settings files but not the plugin.
    pub hooks: bool,
    /// Show no count while the memory files, servers and hooks together are fewer than this.
    pub at_least: u64,
}

impl Segment for LoadedSegment {
    const NAME: &str = "loaded";
    const PRIORITY: u8 = 17;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&["at_least"]);
    const ICON: &str = "\u{f0431}";
    const FORMAT: &[&str] = &["$all"];
    const VALUES: &[(&str, &str)] = &[
        ("all", "The five below with their words, as far as they are there"),
        ("memory", "How many memory files: `CLAUDE.md`, rules and Claude's own notes"),
        ("skills", "How many skills, Claude Code's own among them"),
        ("servers", "How many MCP servers are connected"),
        ("hooks", "With `hooks`: how many the settings files have. Those of plugins are left out"),
        ("failed", "Those that have failed: `MCP docs failed`, and then `1 MCP failed`"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let hooks = if self.hooks { Some(count_hooks(cx)?) } else { None };
        Ok(Some(self.output(cx, hooks)))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(Some(self.output(cx, self.hooks.then_some(3))))
    }
}

impl LoadedSegment {
    fn output(&self, cx: &Context, hooks: Option<u64>) -> Output {
        let facts = &cx.payload().plugin;
        if facts.memory_files.or(facts.skills).or(facts.mcp_servers).or(hooks).is_none() {
            return Output::new().with_note(crate::NO_PLUGIN);
        }
        let total: u64 = [facts.memory_files, facts.mcp_servers, hooks].into_iter().flatten().sum();
        let [memory, skills, servers, hooks] =
            [facts.memory_files, facts.skills, facts.mcp_servers, hooks]
                .map(|it| it.filter(|&count| count > 0 && total >= self.at_least));
        let failed = failed(&facts.failed_mcp_servers);
        let counts = [
            counted(memory, "memory file", "mem"),
            counted(skills, "skill", "skills"),
            counted(servers, "MCP server", "MCP"),
            counted(hooks, "hook", "hooks"),
        ];
        let all = Value::join_with(counts.into_iter().chain([failed.clone()]), &Span::muted(", "));
        let number = |count: Option<u64>| count.map(|count| count.to_string());
        let output = Output::new()
            .set("all", all.or(failed.clone()))
            .set("memory", number(memory))
            .set("skills", number(skills))
            .set("servers", number(servers))
            .set("hooks", number(hooks));
        output.set("failed", failed)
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
