//! The tokens of a session's responses, each counted once at its fullest.

use borsh::{BorshDeserialize, BorshSerialize};

use super::entry::{ApiMessage, TokenCounts, TranscriptEntry, input_tokens};
use super::responses::line_id;
use super::seen::{IdHash, Known, Seen};

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Tokens {
    pub counts: TokenCounts<u64>,
    /// The part of all the counts that subagents used.
    pub of_subagents: u64,
    /// How many responses have reported output and no input.
    responses_without_input: u64,
    /// How many responses have only their opening usage.
    open_responses: u64,
    /// Whether one of those is the main conversation's latest, whose last line may be yet to come.
    is_streaming: bool,
}

impl Tokens {
    pub fn of(counts: TokenCounts<u64>, of_subagents: u64) -> Self {
        Self { counts, of_subagents, ..Self::default() }
    }

    pub fn lack_some_input(&self) -> bool {
        self.responses_without_input > 0
    }

    pub fn lack_some_output(&self) -> bool {
        self.open_responses > u64::from(self.is_streaming)
    }

    /// The main conversation has gone on, so its latest response will get no further line.
    pub(super) fn end_streaming(&mut self) {
        self.is_streaming = false;
    }

    /// Adds what a line has beyond the earlier ones of its response, and says if it is the first.
    pub(super) fn add(
        &mut self,
        response: Option<IdHash>,
        entry: &TranscriptEntry,
        message: &ApiMessage,
        is_subagents: bool,
        seen: &mut Seen,
    ) -> bool {
        let counts = message.counts();
        let known = response.and_then(|response| seen.get(response));
        let before = known.unwrap_or_default();
        let after = Known {
            first_line: known.map_or_else(|| line_id(entry, counts), |known| known.first_line),
            counts: self.raise(before.counts, counts, is_subagents),
            is_open: message.has_opening_usage() && known.map_or(counts != [0; 4], |it| it.is_open),
        };
        let lacks_input =
            |it: Known| u64::from(input_tokens(it.counts) == 0 && it.counts != [0; 4]);
        self.responses_without_input =
            self.responses_without_input + lacks_input(after) - lacks_input(before);
        self.open_responses =
            self.open_responses + u64::from(after.is_open) - u64::from(before.is_open);
        if !is_subagents {
            self.is_streaming = after.is_open;
        }
        let has_changed =
            known.is_none() || (after.counts, after.is_open) != (before.counts, before.is_open);
        if let Some(response) = response.filter(|_| has_changed) {
            seen.set(response, after);
        }

        // These have a key of their own, since responses are told apart by their outer counts.
        if let Some(further) = message.further_counts() {
            let key = response.map(|response| response.with(b"iterations"));
            let before = key.and_then(|key| seen.get(key)).unwrap_or_default();
            let counts = self.raise(before.counts, further, is_subagents);
            key.into_iter().for_each(|key| seen.set(key, Known { counts, ..before }));
        }
        known.is_none()
    }

    /// Adds what each of the `reported` counts has above the `counted` one, and returns the higher.
    fn raise(
        &mut self,
        counted: TokenCounts<u32>,
        reported: TokenCounts<u32>,
        is_subagents: bool,
    ) -> TokenCounts<u32> {
        std::array::from_fn(|kind| {
            let growth = u64::from(reported[kind].saturating_sub(counted[kind]));
            self.counts[kind] += growth;
            if is_subagents {
                self.of_subagents += growth;
            }
            counted[kind].max(reported[kind])
        })
    }
}
