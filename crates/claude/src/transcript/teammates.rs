//! Which of the session's named teammates are at work. Unlike a subagent, one that has finished
//! stays, idle, until it is given more to do.

use borsh::{BorshDeserialize, BorshSerialize};
use memchr::memmem;
use serde::Deserialize;

use super::agents::Agent;
use super::entry::{Moment, Text, ToolResult, TranscriptEntry};
use super::seen::IdHash;

const MAX_TEAMMATES: usize = 64;

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Teammates(Vec<Teammate>);

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
struct Teammate {
    /// Its `kind` is its name, and it `started` when it last took up work.
    agent: Agent,
    is_working: bool,
    /// Its own transcript and the leader's both tell of it, and the later word counts.
    as_of: Moment,
}

/// What a teammate's message to the leader can be.
#[derive(Deserialize)]
struct TeammateNotice<'a> {
    #[serde(borrow, rename = "type")]
    kind: Text<'a>,
    #[serde(borrow, default)]
    from: Text<'a>,
    #[serde(borrow, default)]
    timestamp: Text<'a>,
}

impl Teammates {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn working(&self) -> impl Iterator<Item = &Agent> {
        self.0.iter().filter(|teammate| teammate.is_working).map(|teammate| &teammate.agent)
    }

    pub fn spawn(&mut self, agent: Agent) {
        self.0.retain(|other| other.agent.kind != agent.kind);
        if self.0.len() < MAX_TEAMMATES {
            self.0.push(Teammate { as_of: agent.started, is_working: true, agent });
        }
    }

    /// Takes the result of the leader's `SendMessage`.
    pub fn note_message_sent(&mut self, outcome: &ToolResult, time: Moment) {
        let Some(name) = outcome.routing.target.strip_prefix(b"@") else { return };
        for teammate in &mut self.0 {
            if name == b"team" || teammate.agent.kind.as_bytes() == name {
                teammate.update(true, time);
            }
        }
    }

    /// Takes a text that the leader was given, which may hold its teammates' notices.
    pub fn note_messages_received(&mut self, text: &[u8], received: Moment) {
        if self.0.is_empty() {
            return;
        }
        for start in memmem::find_iter(text, b"<teammate-message ") {
            let body = text[start..].splitn(2, |&byte| byte == b'>').nth(1).unwrap_or_default();
            let parser = &mut serde_json::Deserializer::from_slice(body);
            let Ok(notice) = TeammateNotice::deserialize(parser) else { continue };
            let sender = self.0.iter_mut().find(|it| it.agent.kind.as_bytes() == &*notice.from);
            if let (Some(sender), b"idle_notification" | b"shutdown_approved") =
                (sender, &*notice.kind)
            {
                sender.update(false, Moment::parse(&notice.timestamp).or(received));
            }
        }
    }

    /// Takes an entry of a subagent's transcript, which may be a teammate's.
    pub fn note_own_entry(&mut self, entry: &TranscriptEntry) {
        let is_author = |it: &&mut Teammate| it.agent.id == Some(IdHash::of(&entry.agent_id));
        let Some(author) = self.0.iter_mut().find(is_author) else { return };
        let Some(message) = &entry.message else { return };
        let has_stopped =
            matches!(message.stop_reason.as_deref(), Some(b"end_turn" | b"stop_sequence"));
        author.update(!has_stopped, entry.time());
    }

    /// Takes the leader's `TaskStop`, which names one by its id or its name.
    pub fn stop(&mut self, task: IdHash) {
        self.0
            .retain(|it| it.agent.id != Some(task) && IdHash::of(it.agent.kind.as_bytes()) != task);
    }

    pub fn end_all_before(&mut self, time: Moment) {
        self.0.retain(|teammate| teammate.as_of >= time);
    }
}

impl Teammate {
    fn update(&mut self, is_working: bool, time: Moment) {
        if time >= self.as_of {
            if is_working && !self.is_working {
                self.agent.started = time;
            }
            (self.is_working, self.as_of) = (is_working, time);
        }
    }
}
