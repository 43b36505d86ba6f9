//! Telling which response a line belongs to.
//!
//! A response is written as several lines with one id, and history can be written again. So an id
//! counts once, unless it is seen to be used for another response, as some relays use one for all.

use borsh::{BorshDeserialize, BorshSerialize};

use super::entry::{ApiMessage, TokenCounts, TranscriptEntry, input_tokens};
use super::seen::{IdHash, Seen};

/// The last response in one file, and what has come since.
#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub struct Responses {
    last: Option<LastResponse>,
    since: Since,
    /// Whether the last two responses had different ids.
    ids_vary: bool,
}

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
struct LastResponse {
    message: IdHash,
    key: IdHash,
    counts: TokenCounts<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, BorshSerialize, BorshDeserialize)]
enum Since {
    #[default]
    Nothing,
    /// A result can come between two lines of the response that asked for it.
    ToolResult,
    Prompt,
}

impl Responses {
    pub fn note_user_entry(&mut self, entry: &TranscriptEntry) {
        let since = if entry.is_prompt() { Since::Prompt } else { Since::ToolResult };
        if since > self.since {
            self.since = since;
        }
    }

    /// What the response of this line is counted under. `None` if it has no id at all.
    pub fn key(
        &mut self,
        entry: &TranscriptEntry,
        message: &ApiMessage,
        seen: &mut Seen,
    ) -> Option<IdHash> {
        let id = Some(message.id.or(&entry.uuid))
            .filter(|id| !id.is_empty())
            .map(|id| IdHash::of(id))?;
        let counts = message.counts();
        let same_id = self.last.filter(|last| last.message == id);
        let key = match same_id {
            Some(last) if self.continues(&last, counts) => last.key,
            _ => {
                self.ids_vary = self.last.is_some() && same_id.is_none();
                first_line_key(id, entry, counts, same_id.is_some(), seen)
            }
        };
        (self.last, self.since) = (Some(LastResponse { message: id, key, counts }), Since::Nothing);
        Some(key)
    }

    fn continues(&self, last: &LastResponse, counts: TokenCounts<u32>) -> bool {
        match self.since {
            Since::Nothing => true,
            Since::Prompt => false,
            Since::ToolResult => {
                let input = input_tokens(counts);
                // Another turn has all of this one in its input, and so more.
                self.ids_vary
                    || (input > 0 && input == input_tokens(last.counts))
                    || [counts, TokenCounts::default()].contains(&last.counts)
            }
        }
    }
}

/// Tells a line from all but its own copies.
pub fn line_id(entry: &TranscriptEntry, counts: TokenCounts<u32>) -> IdHash {
    IdHash::of(entry.uuid.or(&entry.timestamp)).with(&input_tokens(counts).to_le_bytes())
}

/// The id itself, unless that stands for a response which began with another line.
fn first_line_key(
    id: IdHash,
    entry: &TranscriptEntry,
    counts: TokenCounts<u32>,
    is_new_turn: bool,
    seen: &mut Seen,
) -> IdHash {
    let Some(known) = seen.get(id) else { return id };
    let (line, input) = (line_id(entry, counts), input_tokens(counts));
    // A copy in a fork has a new uuid, and one that compaction kept has no usage.
    let is_copy = !is_new_turn && (input == 0 || input == input_tokens(known.counts));
    if known.began_with(line) || is_copy { id } else { id.with(&line.to_bytes()) }
}
