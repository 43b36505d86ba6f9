//! The parts of a transcript's line that matter here. The format is Claude Code's own, so
//! everything is optional.

use std::borrow::Cow;
use std::fmt;
use std::time::{Duration, SystemTime};

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::Context;
use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// The most characters that are kept of a name or a description.
const MAX_LABEL_CHARS: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct TranscriptEntry<'a> {
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    pub subtype: Text<'a>,
    pub uuid: Text<'a>,
    /// The entry that this one follows in the conversation. It is empty for the first.
    #[serde(deserialize_with = "present")]
    pub parent_uuid: Option<Text<'a>>,
    pub timestamp: Text<'a>,
    pub is_sidechain: Option<bool>,
    /// Whether Claude Code wrote this `user` entry itself.
    pub is_meta: Option<bool>,
    pub agent_id: Text<'a>,
    pub permission_mode: Text<'a>,
    pub message: Option<ApiMessage<'a>>,
    pub attachment: Option<Attachment<'a>>,
    /// What a `queue-operation` does, and with what.
    pub operation: Text<'a>,
    pub content: Text<'a>,
    pub pending_background_agent_count: Option<u64>,
    pub pending_workflow_count: Option<u64>,
    /// What a workflow's journal calls a subagent.
    pub label: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ApiMessage<'a> {
    pub id: Text<'a>,
    usage: Option<ReportedUsage<'a>>,
    /// Empty in a line that was written before the response had ended.
    #[serde(deserialize_with = "present")]
    pub stop_reason: Option<Text<'a>>,
    pub content: Option<Content<'a>>,
}

/// Tells a key that is null from one that is missing.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Text<'de>>, D::Error> {
    Text::deserialize(deserializer).map(Some)
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ReportedUsage<'a> {
    /// Of an iteration: `message`, or such as `advisor_message` and `compaction`.
    #[serde(rename = "type")]
    kind: Text<'a>,
    input_tokens: Option<u32>,
    cache_creation_input_tokens: Option<u32>,
    cache_read_input_tokens: Option<u32>,
    output_tokens: Option<u32>,
    /// Each time that a model was run for the response.
    iterations: Option<Vec<Self>>,
}

/// Fresh input, cache writes, cache reads and output.
pub type TokenCounts<T> = [T; 4];

pub fn input_tokens([fresh, written, read, _]: TokenCounts<u32>) -> u64 {
    u64::from(fresh) + u64::from(written) + u64::from(read)
}

impl ApiMessage<'_> {
    pub fn counts(&self) -> TokenCounts<u32> {
        self.usage.as_ref().map(ReportedUsage::counts).unwrap_or_default()
    }

    /// What its iterations used beyond [`counts`](Self::counts), which leave out an advisor's work
    /// and a compaction, and can hold the input of only the first message.
    pub fn further_counts(&self) -> Option<TokenCounts<u32>> {
        let iterations = self.usage.as_ref()?.iterations.as_ref().filter(|it| !it.is_empty())?;
        let outer = self.counts();
        let sum = |kind: usize, of_messages: bool| {
            let is_message =
                |it: &ReportedUsage| matches!(&*it.kind, b"message" | b"fallback_message" | b"");
            let chosen = iterations.iter().filter(|it| is_message(it) == of_messages);
            chosen.map(|it| it.counts()[kind]).fold(0, u32::saturating_add)
        };
        let further: TokenCounts<u32> = std::array::from_fn(|kind| {
            sum(kind, true).saturating_sub(outer[kind]).saturating_add(sum(kind, false))
        });
        Some(further).filter(|further| *further != [0; 4])
    }

    /// Whether it has only the usage with which its response began, and so too little output.
    pub fn has_opening_usage(&self) -> bool {
        self.stop_reason.as_ref().is_some_and(|reason| reason.is_empty())
    }
}

impl ReportedUsage<'_> {
    fn counts(&self) -> TokenCounts<u32> {
        let (written, read) = (self.cache_creation_input_tokens, self.cache_read_input_tokens);
        [self.input_tokens, written, read, self.output_tokens].map(Option::unwrap_or_default)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ContentBlock<'a> {
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub input: Option<&'a RawValue>,
    pub tool_use_id: Text<'a>,
    pub is_error: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    pub prompt: Text<'a>,
}

/// The arguments of the tools that are known here.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ToolInput<'a> {
    pub description: Text<'a>,
    #[serde(alias = "notebook_path")]
    pub file_path: Text<'a>,
    pub pattern: Text<'a>,
    pub skill: Text<'a>,
    pub subagent_type: Text<'a>,
    pub task_id: Text<'a>,
    pub todos: Option<Vec<Todo<'a>>>,
}

/// An item of `TodoWrite`, or a task file.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Todo<'a> {
    #[serde(alias = "content")]
    pub subject: Text<'a>,
    pub active_form: Text<'a>,
    pub status: Text<'a>,
}

/// What a tool's result says about a subagent.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct ToolResult<'a> {
    pub status: Text<'a>,
    pub agent_id: Text<'a>,
    pub resumed_agent_id: Text<'a>,
    /// A workflow's, by which its notice and `TaskStop` name it.
    pub task_id: Text<'a>,
    /// The name of a workflow's folder.
    pub run_id: Text<'a>,
    pub workflow_name: Text<'a>,
    /// A teammate's.
    pub name: Text<'a>,
    pub routing: Routing<'a>,
}

/// Where a message went.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Routing<'a> {
    /// `@` and a teammate's name.
    pub target: Text<'a>,
}

impl<'a> TranscriptEntry<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)).ok()
    }

    pub fn time(&self) -> Moment {
        Moment::parse(&self.timestamp)
    }

    pub fn blocks(&self) -> &[ContentBlock<'a>] {
        self.content().map_or(&[], |content| &content.blocks)
    }

    /// Whether this `user` entry is a prompt, and no tool's result or note of Claude Code's.
    pub fn is_prompt(&self) -> bool {
        self.blocks().is_empty() && self.is_meta != Some(true)
    }

    pub fn content(&self) -> Option<&Content<'a>> {
        self.message.as_ref()?.content.as_ref()
    }
}

impl<'a> ContentBlock<'a> {
    /// Another tool may use the same names for other things, and then has no known arguments.
    pub fn input(&self) -> ToolInput<'a> {
        self.input.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }
}

impl<'a> ToolResult<'a> {
    /// Reads the line again, since few results matter and each tool's has its own shape.
    pub fn of(line: &'a [u8]) -> Self {
        #[derive(Deserialize)]
        struct Line<'a> {
            #[serde(borrow, rename = "toolUseResult")]
            outcome: ToolResult<'a>,
        }
        serde_json::from_slice::<Line>(line).map(|line| line.outcome).unwrap_or_default()
    }
}

/// When an entry was written, if it says, in milliseconds since the Unix epoch.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, BorshSerialize, BorshDeserialize,
)]
pub struct Moment(Option<u64>);

impl From<SystemTime> for Moment {
    fn from(time: SystemTime) -> Self {
        Self(time.duration_since(SystemTime::UNIX_EPOCH).ok().map(|since| since.as_millis() as u64))
    }
}

impl Moment {
    pub fn parse(text: &[u8]) -> Self {
        let time = jiff::fmt::temporal::DateTimeParser::new().parse_timestamp(text);
        Self(time.ok().and_then(|time| time.as_millisecond().try_into().ok()))
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    /// `None` too if it lies ahead, as after the clock was set back.
    pub fn elapsed(self, cx: &Context) -> Option<Duration> {
        self.until(cx.now().into())
    }

    pub fn until(self, later: Self) -> Option<Duration> {
        later.0?.checked_sub(self.0?).map(Duration::from_millis)
    }
}

/// A string, as bytes since it may hold half a surrogate pair. It is empty if it is null or a list.
#[derive(Default)]
pub struct Text<'a>(Cow<'a, [u8]>);

impl std::ops::Deref for Text<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Text<'_> {
    pub fn label(&self) -> String {
        label(self)
    }

    pub fn or<'s>(&'s self, other: &'s Self) -> &'s Self {
        if self.is_empty() { other } else { self }
    }
}

/// Outside text, short enough to keep.
pub fn label(text: &[u8]) -> String {
    let start = &text[..text.len().min(MAX_LABEL_CHARS * 4)];
    String::from_utf8_lossy(start).chars().take(MAX_LABEL_CHARS).collect()
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::<Content>::deserialize(deserializer)?.unwrap_or_default().text)
    }
}

/// Either a string or a list of blocks, of which only those about tools are kept.
#[derive(Default)]
pub struct Content<'a> {
    pub text: Text<'a>,
    pub blocks: Vec<ContentBlock<'a>>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Asked for bytes, `serde_json` takes either, and does not check a string's encoding.
        deserializer.deserialize_bytes(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string or a list")
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        Ok(Content { text: Text(bytes.into()), blocks: Vec::new() })
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Content { text: Text(bytes.to_vec().into()), blocks: Vec::new() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut content = Content::default();
        while let Some(block) = items.next_element::<ContentBlock>()? {
            if block.kind.starts_with(b"tool_") {
                content.blocks.push(block);
            }
        }
        Ok(content)
    }
}
