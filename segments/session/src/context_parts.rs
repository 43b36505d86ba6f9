use std::cmp::Reverse;

use plimsoll_api::prelude::*;

/// With the plugin: what fills the context, as `/context` estimates it.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ContextPartsSegment {
    /// How many cells the bar has.
    pub width: u8,
}

impl Default for ContextPartsSegment {
    fn default() -> Self {
        Self { width: 20 }
    }
}

/// Fewer tokens than this are not worth a name.
const LEAST_IN_LEGEND: u64 = 1000;

/// Each has a character of its own, so that the bar can be read without colour.
struct Part {
    name: &'static str,
    tokens: u64,
    character: &'static str,
    role: Role,
}

impl Segment for ContextPartsSegment {
    const NAME: &str = "context_parts";
    const PRIORITY: u8 = 26;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&["width"]);
    const MAY_BLOCK: bool = false;
    const FORMAT: &[&str] = &[r"$bar( [\(](muted)$legend[\)](muted))", "$bar"];
    const VALUES: &[(&str, &str)] = &[
        (
            "bar",
            "The parts in the order below, then the free space, and what is kept for compaction",
        ),
        ("legend", "Each part that has 1,000 tokens or more, with its character: `▓ system 15k`"),
        (
            "system",
            "The tokens of the system prompt, the built-in tools and the agents' descriptions",
        ),
        ("mcp", "Those of MCP tools"),
        ("memory", "Those of memory files"),
        ("skills", "Those of the list of skills"),
        ("messages", "Those of the conversation"),
        ("free", "What is left"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let (context, glyphs) = (&cx.payload().plugin.context, cx.glyphs());
        if context.free.is_none() {
            return Ok(Some(Output::new().with_note(crate::NO_PLUGIN)));
        }
        let part = |name, tokens: Option<u64>, unicode, ascii, role| Part {
            name,
            tokens: tokens.unwrap_or(0),
            character: glyphs.pick(unicode, ascii),
            role,
        };
        let parts = [
            part("system", context.system, "▓", "=", Role::Text),
            part("mcp", context.mcp, "▒", "%", Role::Warn),
            part("memory", context.memory, "▚", "+", Role::Ok),
            part("skills", context.skills, "▞", "*", Role::Text),
            part("messages", context.messages, "█", "#", Role::Accent),
            part("free", context.free, "·", ".", Role::Muted),
            part("reserved", context.reserved, "░", "/", Role::Muted),
        ];
        let [used @ .., free, _] = &parts;
        let keys = used
            .iter()
            .filter(|part| part.tokens >= LEAST_IN_LEGEND)
            .map(|part| [part.cells(1), Span::muted(format!(" {} ", part.name)), part.count()]);
        let output = Output::new()
            .set("bar", self.bar(&parts))
            .set("legend", Value::join_with(keys, &Span::muted(", ")));
        Ok(Some(
            used.iter()
                .chain([free])
                .fold(output, |output, part| output.set(part.name, part.count())),
        ))
    }
}

impl ContextPartsSegment {
    /// The cells that whole shares leave over go to the parts that come nearest to another.
    fn bar(&self, parts: &[Part]) -> Vec<Span> {
        let (width, whole) =
            (u64::from(self.width), parts.iter().map(|it| it.tokens).sum::<u64>().max(1));
        let mut cells: Vec<_> = parts.iter().map(|part| part.tokens * width / whole).collect();
        let mut nearest: Vec<_> = (0..parts.len()).collect();
        nearest.sort_by_key(|&index| Reverse(parts[index].tokens * width % whole));
        let spare = width - cells.iter().sum::<u64>();
        nearest.into_iter().take(spare as usize).for_each(|index| cells[index] += 1);
        parts.iter().zip(cells).map(|(part, count)| part.cells(count)).collect()
    }
}

impl Part {
    fn cells(&self, count: u64) -> Span {
        Span::new(self.character.repeat(count as usize), self.role).routine()
    }

    fn count(&self) -> Span {
        Span::text(units::count(self.tokens)).with_room(units::COUNT_ROOM)
    }
}
