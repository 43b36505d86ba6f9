//! Which subagents the main conversation has running.

use borsh::{BorshDeserialize, BorshSerialize};
use memchr::memmem;

use super::entry::{Moment, ToolInput, ToolResult};
use super::seen::IdHash;

const UNKNOWN_KIND: &str = "agent";

const MAX_RUNNING: usize = 256;

/// How many finished subagents, and how many notices, are remembered.
const MAX_REMEMBERED: usize = 16;

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Agents {
    /// Oldest first.
    pub running: Vec<Agent>,
    /// Kept for their names, in case they are resumed.
    finished: Vec<Agent>,
    /// Notices that ended nothing: that of a quick subagent is written ahead of its launch.
    early_ends: Vec<(IdHash, Moment)>,
    /// How often one has finished or resumed.
    pub changes: u64,
    /// This client ends a turn by saying how many are still running, if any are.
    client_counts: bool,
    /// This client writes a notice when it is queued.
    client_queues: bool,
}

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Agent {
    /// The call that launched it.
    pub call: IdHash,
    /// Known once that call has returned, so one that runs without it is in the foreground.
    pub id: Option<IdHash>,
    pub kind: String,
    pub task: String,
    pub started: Moment,
}

impl Agents {
    pub fn launch(&mut self, call: IdHash, input: &ToolInput, started: Moment) {
        let kind = if input.subagent_type.is_empty() {
            UNKNOWN_KIND.into()
        } else {
            input.subagent_type.label()
        };
        self.start(Agent { call, id: None, kind, task: input.description.label(), started });
    }

    /// Takes the result of a launch, which is the end only for one in the foreground.
    pub fn note_launch_result(&mut self, call: IdHash, outcome: &ToolResult, time: Moment) {
        let Some(agent) = self.running.iter_mut().find(|agent| agent.call == call) else { return };
        let id = IdHash::of(&outcome.agent_id);
        // Until now the call may have waited its turn, or for permission.
        (agent.id, agent.started) = (Some(id), time);
        if *outcome.status != *b"async_launched" || self.early_ends.iter().any(|end| end.0 == id) {
            self.finish(|agent| agent.call == call);
        }
    }

    /// Takes the result of a launch that made a teammate, which is followed elsewhere.
    pub fn take_teammate(
        &mut self,
        call: IdHash,
        outcome: &ToolResult,
        started: Moment,
    ) -> Option<Agent> {
        let index = self.running.iter().position(|agent| agent.call == call)?;
        let agent = self.running.remove(index);
        let kind = if outcome.name.is_empty() { agent.kind.clone() } else { outcome.name.label() };
        Some(Agent { id: Some(IdHash::of(&outcome.agent_id)), kind, started, ..agent })
    }

    pub fn resume(&mut self, outcome: &ToolResult, started: Moment) {
        let id = IdHash::of(&outcome.resumed_agent_id);
        let is_it = |agent: &Agent| agent.id == Some(id);
        if outcome.resumed_agent_id.is_empty() || self.running.iter().any(is_it) {
            return;
        }
        self.changes += 1;
        if !self.early_ends.iter().any(|&(ended, time)| ended == id && time > started) {
            let nameless = || Agent { id: Some(id), kind: UNKNOWN_KIND.into(), ..Agent::default() };
            let agent = self.finished.iter().rfind(|agent| is_it(agent)).cloned();
            self.start(Agent { started, ..agent.unwrap_or_else(nameless) });
        }
    }

    /// Takes a message as it is queued for Claude. It may be the notice of a subagent's end.
    pub fn enqueue(&mut self, message: &[u8], time: Moment) {
        self.client_queues |= self.note_end(message, time);
    }

    /// Takes a message as Claude gets it. A notice that was queued is old news by then, and its
    /// subagent may have been resumed.
    pub fn deliver(&mut self, message: &[u8], time: Moment) {
        if !self.client_queues {
            self.note_end(message, time);
        }
    }

    fn note_end(&mut self, message: &[u8], time: Moment) -> bool {
        let Some(id) = ended_task(message).map(IdHash::of) else { return false };
        if self.running.iter().any(|agent| agent.id == Some(id)) {
            self.finish(|agent| agent.id == Some(id));
        } else {
            self.early_ends.push((id, time));
            keep_last(&mut self.early_ends);
        }
        true
    }

    /// Drops those that ended with no notice, as when Claude Code was killed.
    pub fn end_turn(&mut self, still_running: Option<u64>) {
        self.client_counts |= still_running.is_some();
        if self.client_counts && still_running.unwrap_or(0) == 0 {
            self.finish(|_| true);
        }
    }

    pub fn finish(&mut self, is_over: impl Fn(&Agent) -> bool) {
        for agent in self.running.extract_if(.., |agent| is_over(agent)) {
            self.finished.push(agent);
            self.changes += 1;
        }
        keep_last(&mut self.finished);
    }

    fn start(&mut self, agent: Agent) {
        if self.running.len() < MAX_RUNNING {
            self.running.push(agent);
        }
    }
}

fn keep_last<T>(items: &mut Vec<T>) {
    items.drain(..items.len().saturating_sub(MAX_REMEMBERED));
}

/// The id in a `<task-notification>`.
pub fn ended_task(message: &[u8]) -> Option<&[u8]> {
    let notice = message.strip_prefix(b"<task-notification>")?;
    let rest = &notice[memmem::find(notice, b"<task-id>")? + "<task-id>".len()..];
    rest.split(|&byte| byte == b'<').next()
}
