//! How long the main conversation waited for its responses.

use std::time::Duration;

use borsh::{BorshDeserialize, BorshSerialize};

use super::entry::{ApiMessage, Moment};
use super::seen::IdHash;

/// How many of the latest responses are kept apart, for a recent speed.
const MAX_RECENT: usize = 32;

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Timings {
    /// The latest prompt or tool result that no response has followed yet.
    asked: Moment,
    /// Oldest first.
    recent: Vec<TimedResponse>,
    earlier: Throughput,
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
struct TimedResponse {
    key: Option<IdHash>,
    started: Moment,
    ended: Moment,
    fresh_input: u32,
    output: u32,
    /// Whether it has only its opening usage, which would make it seem slow.
    is_open: bool,
}

/// Tokens, and the time that they took.
#[derive(Clone, Copy, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Throughput {
    pub fresh_input: u64,
    pub output: u64,
    pub milliseconds: u64,
}

impl Throughput {
    fn with(self, response: &TimedResponse) -> Self {
        let time = response.started.until(response.ended).filter(|_| !response.is_open);
        let Some(time) = time else { return self };
        Self {
            fresh_input: self.fresh_input + u64::from(response.fresh_input),
            output: self.output + u64::from(response.output),
            milliseconds: self.milliseconds + time.as_millis() as u64,
        }
    }
}

impl Timings {
    pub(super) fn of_one_response(
        started: Moment,
        ended: Moment,
        fresh_input: u32,
        output: u32,
    ) -> Self {
        let response =
            TimedResponse { key: None, started, ended, fresh_input, output, is_open: false };
        Self { recent: vec![response], ..Self::default() }
    }

    pub(super) fn note_request(&mut self, time: Moment) {
        self.asked = self.asked.max(time);
    }

    /// Takes a response's first line. One that nothing asked for is not timed.
    pub(super) fn note_response(
        &mut self,
        key: Option<IdHash>,
        ended: Moment,
        message: &ApiMessage,
    ) {
        let asked = std::mem::take(&mut self.asked);
        if asked == Moment::default() {
            return;
        }
        // A tool's result can come while the response that called it is still being written.
        let started = self.recent.last().map_or(asked, |last| last.ended.max(asked));
        let ([fresh_input, _, _, output], is_open) =
            (message.counts(), message.has_opening_usage());
        self.recent.push(TimedResponse { key, started, ended, fresh_input, output, is_open });
        if self.recent.len() > MAX_RECENT {
            self.earlier = self.earlier.with(&self.recent.remove(0));
        }
    }

    pub(super) fn note_later_line(
        &mut self,
        key: Option<IdHash>,
        time: Moment,
        message: &ApiMessage,
    ) {
        if let Some(last) = self.recent.last_mut().filter(|last| last.key == key) {
            let [fresh_input, _, _, output] = message.counts();
            last.is_open &= message.has_opening_usage();
            last.ended = last.ended.max(time);
            last.fresh_input = last.fresh_input.max(fresh_input);
            last.output = last.output.max(output);
        }
    }

    /// Of the whole session, or of the responses that ended within `span` of the latest.
    pub fn throughput(&self, span: Option<Duration>) -> Throughput {
        let Some((span, latest)) = span.zip(self.recent.last()) else {
            return self.recent.iter().fold(self.earlier, Throughput::with);
        };
        let is_within =
            |it: &&TimedResponse| it.ended.until(latest.ended).is_some_and(|age| age <= span);
        self.recent.iter().filter(is_within).fold(Throughput::default(), Throughput::with)
    }
}
