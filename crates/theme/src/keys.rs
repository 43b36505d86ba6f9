//! The keys of a theme file. Their doc comments are what users read in the schema and reference.

use std::num::{NonZeroU8, NonZeroU16};

use plimsoll_api::Glyphs;
use plimsoll_layout::{Overflow, Shape};
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{BarStyle, When};

/// The keys that can stand at the top of a theme file.
pub const TOP_LEVEL: &[&str] = &[
    "version",
    "extends",
    "appearance",
    "rows",
    "subagent_row",
    "layout",
    "palette",
    "styles",
    "segments",
];

/// The key that lists the segments of the line.
pub const ROWS: &str = "rows";
/// The key of `[layout]` that lists the segments which take no row.
pub const DETAILS: &str = "details";
/// The key that lists the segments of a subagent's row.
pub const SUBAGENT_ROW: &str = "subagent_row";

/// The name in `rows` that pushes the rest to the right.
pub const FILL: &str = "fill";

/// How segments are joined, fitted and coloured.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Layout {
    /// What to do first with a row that is too wide.
    pub overflow: Overflow,
    /// The segments that never take another row: they show in the room that is left. A bundled
    /// layout's list holds only for that layout's own `rows`.
    pub details: Vec<String>,
    /// The most rows to take, wrapped ones included. Unset, it is 4, or one more than `rows` has;
    /// with another `overflow` than `keep`, 3 or as many as `rows` has.
    pub max_rows: Option<NonZeroU8>,
    /// How segments are set apart.
    pub shape: Shape,
    /// What stands between segments in the plain shape. Unset, it is a thin bar.
    pub separator: Option<String>,
    /// What stands between two blocks. Unset, it is an arrow, or between capsules a space.
    pub block_separator: Option<String>,
    /// What begins a run of blocks, or each capsule.
    pub start_cap: Option<String>,
    /// What ends it.
    pub end_cap: Option<String>,
    /// Whether a list of `block` styles goes on from row to row, instead of starting again.
    pub continue_blocks: bool,
    /// Whether to line up the segments of all rows in columns.
    pub align: bool,
    /// How to draw every bar: `line`, `blocks`, `dots`, `brackets`, `smooth`, or your own full and
    /// empty characters, with or without ends: `"█░"`, `"[=-]"`.
    pub bar: Option<BarStyle>,
    /// How many cells every bar has. Unset, it is the segment's choice: mostly 10.
    pub bar_width: Option<u8>,
    /// Which characters the font has.
    pub glyphs: Glyphs,
    /// How many colours to use.
    #[serde(deserialize_with = "quoted_or_not")]
    #[schemars(transform = also_unquoted)]
    pub colors: ColorMode,
    /// Whether to write clickable links.
    pub links: bool,
    /// Claude Code's `statusLine.padding`. Unset, it is read from the settings files.
    pub padding: Option<u8>,
    /// How long to wait for segments, in milliseconds.
    pub deadline_ms: NonZeroU16,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            overflow: Overflow::default(),
            details: Vec::new(),
            max_rows: None,
            shape: Shape::default(),
            separator: None,
            block_separator: None,
            start_cap: None,
            end_cap: None,
            continue_blocks: false,
            align: false,
            bar: None,
            bar_width: None,
            glyphs: Glyphs::default(),
            colors: ColorMode::Auto,
            links: true,
            padding: None,
            deadline_ms: const { NonZeroU16::new(250).unwrap() },
        }
    }
}

/// How many colours to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ColorMode {
    /// As many as Claude Code passes on in this terminal.
    Auto,
    /// No colour or other style.
    None,
    /// The terminal's own palette.
    #[serde(rename = "16")]
    Ansi16,
    /// The indexed colours.
    #[serde(rename = "256")]
    Ansi256,
    /// 24-bit colour.
    Truecolor,
}

/// `colors = 256` means `"256"`.
fn quoted_or_not<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ColorMode, D::Error> {
    let json = match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Number(number) => number.to_string().into(),
        other => other,
    };
    ColorMode::deserialize(json).map_err(serde::de::Error::custom)
}

fn also_unquoted(schema: &mut Schema) {
    if let Some(choices) = schema.get_mut("oneOf").and_then(|it| it.as_array_mut()) {
        choices.push(serde_json::json!({"enum": [16, 256]}));
    }
}

/// The keys that every segment has.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Common {
    /// The segment that this one is a copy of, under its own name.
    pub r#type: Option<String>,
    /// How the values become text: one format, or a list with the widest first.
    #[schemars(with = "Option<OneOrMany>")]
    pub format: Option<serde_json::Value>,
    /// From 0 to 255. Lower ones are shortened and dropped first.
    pub priority: Option<u8>,
    /// Text before the segment. `""` removes the icon that the `nerd` glyphs give it.
    pub icon: Option<String>,
    /// Whether to join the segment before with a space instead of a separator.
    pub attach: Option<bool>,
    /// Attaches it with this text instead of a space; `""` for none.
    pub join: Option<String>,
    /// Style words laid over the whole segment. A background colours its whole block.
    pub style: Option<String>,
    /// As `layout.bar`, for this segment's bars.
    pub bar: Option<BarStyle>,
    /// As `layout.bar_width`, likewise.
    pub bar_width: Option<u8>,
    /// Show the segment only if this holds.
    pub when: Option<When>,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes a schema")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}
