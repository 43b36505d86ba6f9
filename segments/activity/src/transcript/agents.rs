//! Which subagents the main conversation has running.

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::entry::{Input, Moment, Outcome};
use super::seen::Id;

const MAX_RUNNING: usize = 256;

/// How many finished subagents keep their names, in case they are resumed.
const MAX_FINISHED: usize = 16;

/// The id comes first in a notification, ahead of a report that could quote any other.
const NOTIFICATION_HEAD_BYTES: usize = 1024;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Agents {
    /// Oldest first.
    pub running: Vec<Agent>,
    finished: Vec<Agent>,
    /// How often one has finished or resumed.
    pub changes: u64,
    /// This client ends a turn by saying how many are still running, if any are.
    client_counts: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Agent {
    /// The call that launched it.
    pub call: Id,
    /// Known once that call has returned, so one that runs without it is in the foreground.
    pub id: Option<Id>,
    pub kind: String,
    pub task: String,
    pub started: Moment,
}

impl Agents {
    pub fn launch(&mut self, call: Id, input: &Input, started: Moment) {
        let kind = if input.subagent_type.is_empty() {
            "agent".into()
        } else {
            input.subagent_type.label()
        };
        self.start(Agent { call, id: None, kind, task: input.description.label(), started });
    }

    /// Takes the result of a launch, which is the end only for one in the foreground.
    pub fn hear_back(&mut self, call: Id, outcome: &Outcome) {
        if let Some(agent) = self.running.iter_mut().find(|agent| agent.call == call) {
            agent.id = Some(Id::of(&outcome.agent_id));
        }
        if *outcome.status != *b"async_launched" {
            self.finish(|agent| agent.call == call);
        }
    }

    pub fn resume(&mut self, outcome: &Outcome, started: Moment) {
        let id = Some(Id::of(&outcome.resumed_agent_id));
        if outcome.resumed_agent_id.is_empty() || self.running.iter().any(|agent| agent.id == id) {
            return;
        }
        let earlier = self.finished.iter().rfind(|agent| agent.id == id).cloned();
        let agent =
            earlier.unwrap_or_else(|| Agent { id, kind: "agent".into(), ..Agent::default() });
        self.start(Agent { started, ..agent });
        self.changes += 1;
    }

    /// Takes a message that may be the notice of a background task's end.
    pub fn notify(&mut self, message: &[u8], time: Moment) {
        if !message.starts_with(b"<task-notification>") {
            return;
        }
        let head = &message[..message.len().min(NOTIFICATION_HEAD_BYTES)];
        let Some(id) = between(head, "<task-id>", "</task-id>").map(Id::of) else { return };
        let call = between(head, "<tool-use-id>", "</tool-use-id>").map(Id::of);
        // A notice is written again on delivery, by when its subagent may have been resumed.
        self.finish(|agent| {
            (agent.id == Some(id) || Some(agent.call) == call) && agent.started <= time
        });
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
        self.finished.drain(..self.finished.len().saturating_sub(MAX_FINISHED));
    }

    fn start(&mut self, agent: Agent) {
        if self.running.len() < MAX_RUNNING {
            self.running.push(agent);
        }
    }
}

fn between<'a>(text: &'a [u8], open: &str, close: &str) -> Option<&'a [u8]> {
    let rest = &text[memmem::find(text, open.as_bytes())? + open.len()..];
    Some(&rest[..memmem::find(rest, close.as_bytes())?])
}
