//! What the entries of a transcript add up to.

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::agents::Agents;
use super::entry::{Block, Counts, Entry, Input, Moment, Outcome, Todo, label};
use super::lines::MAX_LINE_BYTES;
use super::seen::{Id, Seen};

/// How many tools are counted by name, and how many calls can be open at once.
const MAX_TOOLS: usize = 256;

/// Entries that are long or frequent and say nothing that is shown. They are not even parsed.
const IGNORED: &[&[u8]] = &[b"api-request", b"file-history-", b"call-started", b"progress"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub tokens: Counts<u64>,
    pub subagent_tokens: u64,
    /// A response could not be read, so the tokens are a lower bound.
    pub has_gaps: bool,
    pub calls: u64,
    pub failed: u64,
    /// Calls by tool, in the order of first use.
    pub uses: Vec<(String, u64)>,
    /// Oldest first.
    pub running: Vec<Call>,
    pub agents: Agents,
    pub todos: Progress,
    pub compactions: u64,
    pub compacted: Moment,
    pub mode: Option<String>,
}

/// A use of a tool that has no result yet.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Call {
    pub id: Id,
    pub tool: String,
    /// What it works on. Never a command line, which may hold a secret.
    pub subject: String,
    pub started: Moment,
    pub effect: Effect,
}

/// What a call changes if it succeeds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Effect {
    #[default]
    None,
    Launches,
    MayResume,
    Stops(Id),
    SetsTodos(Progress),
    EntersPlanMode,
    LeavesPlanMode,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
    pub current: String,
}

/// Whose transcript a line is from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Main,
    Subagent,
}

impl Progress {
    pub fn add(&mut self, todo: &Todo) {
        match &*todo.status {
            b"deleted" => return,
            b"completed" => self.done += 1,
            b"in_progress" if self.current.is_empty() => {
                self.current = todo.active_form.or(&todo.subject).label();
            }
            _ => {}
        }
        self.total += 1;
    }
}

impl Summary {
    /// Takes in one line.
    pub fn add(&mut self, line: &[u8], author: Author, seen: &mut Seen) {
        let kind = line.strip_prefix(br#"{"type":""#).unwrap_or_default();
        if IGNORED.iter().any(|ignored| kind.starts_with(ignored)) {
            return;
        }
        let Some(entry) = Entry::parse(line) else {
            let is_cut_off = line.len() >= MAX_LINE_BYTES;
            self.has_gaps |= is_cut_off || memmem::find(line, br#""assistant""#).is_some();
            return;
        };
        let author = if entry.is_sidechain == Some(true) { Author::Subagent } else { author };
        let is_new_response = *entry.kind == *b"assistant" && self.count(&entry, author, seen);
        if author == Author::Subagent {
            return;
        }
        if is_new_response {
            self.end_calls();
        }
        if !entry.permission_mode.is_empty() {
            self.mode = Some(entry.permission_mode.label());
        }
        match (&*entry.kind, &*entry.subtype) {
            (b"assistant", _) => {
                for block in entry.blocks().iter().filter(|block| *block.kind == *b"tool_use") {
                    if seen.is_new(&block.id) {
                        self.start_call(block, entry.time());
                    }
                }
            }
            (b"user", _) => {
                for block in entry.blocks().iter().filter(|block| *block.kind == *b"tool_result") {
                    self.finish_call(block, line, &entry);
                }
                if let Some(content) = entry.content() {
                    self.agents.deliver(&content.text, entry.time());
                }
            }
            (b"queue-operation", _) if *entry.operation == *b"enqueue" => {
                self.agents.enqueue(&entry.content, entry.time());
            }
            (b"attachment", _) => {
                let queued = entry.attachment.as_ref().filter(|it| *it.kind == *b"queued_command");
                if let Some(queued) = queued {
                    self.agents.deliver(&queued.prompt, entry.time());
                }
            }
            (b"system", b"turn_duration") => {
                self.end_calls();
                self.agents.end_turn(entry.pending_background_agent_count);
            }
            (b"system", b"compact_boundary") if seen.is_new(&entry.uuid) => {
                self.compactions += 1;
                self.compacted = entry.time();
            }
            _ => {}
        }
    }

    /// Forgets whatever began before that time.
    pub fn end_all_before(&mut self, time: Moment) {
        self.running.retain(|call| call.started >= time);
        self.agents.running.retain(|agent| agent.started >= time);
    }

    /// Adds what a response's usage has beyond its earlier lines, and says if this is its first.
    fn count(&mut self, entry: &Entry, author: Author, seen: &mut Seen) -> bool {
        let Some(message) = &entry.message else { return false };
        let counts = message.usage.as_ref().map(|usage| usage.counts()).unwrap_or_default();
        let before = seen.raise(message.id.or(&entry.uuid), counts);
        for ((total, now), before) in
            self.tokens.iter_mut().zip(counts).zip(before.unwrap_or_default())
        {
            let growth = u64::from(now.saturating_sub(before));
            *total += growth;
            if author == Author::Subagent {
                self.subagent_tokens += growth;
            }
        }
        before.is_none() && !message.id.is_empty()
    }

    fn start_call(&mut self, block: &Block, started: Moment) {
        let (id, tool, input) = (Id::of(&block.id), block.name.label(), block.input());
        self.calls += 1;
        if let Some((_, count)) = self.uses.iter_mut().find(|(name, _)| *name == tool) {
            *count += 1;
        } else if self.uses.len() < MAX_TOOLS {
            self.uses.push((tool.clone(), 1));
        }
        let effect = match tool.as_str() {
            "Agent" | "Task" => {
                self.agents.launch(id, &input, started);
                Effect::Launches
            }
            "SendMessage" => Effect::MayResume,
            "TaskStop" => Effect::Stops(Id::of(&input.task_id)),
            "TodoWrite" => {
                let mut progress = Progress::default();
                input.todos.iter().flatten().for_each(|todo| progress.add(todo));
                Effect::SetsTodos(progress)
            }
            "EnterPlanMode" => Effect::EntersPlanMode,
            "ExitPlanMode" => Effect::LeavesPlanMode,
            _ => Effect::None,
        };
        if self.running.len() < MAX_TOOLS {
            self.running.push(Call { id, tool, subject: subject(&input), started, effect });
        }
    }

    fn finish_call(&mut self, result: &Block, line: &[u8], entry: &Entry) {
        let id = Id::of(&result.tool_use_id);
        let Some(index) = self.running.iter().position(|call| call.id == id) else { return };
        let call = self.running.remove(index);
        if result.is_error == Some(true) {
            self.failed += 1;
            return self.agents.finish(|agent| agent.call == id);
        }
        match call.effect {
            Effect::None => {}
            Effect::Launches => self.agents.hear_back(id, &Outcome::of(line), entry.time()),
            Effect::MayResume => self.agents.resume(&Outcome::of(line), entry.time()),
            Effect::Stops(task) => self.agents.finish(|agent| agent.id == Some(task)),
            Effect::SetsTodos(progress) => self.todos = progress,
            Effect::EntersPlanMode => self.mode = Some("plan".into()),
            // The user chose the next mode, and the result does not say which.
            Effect::LeavesPlanMode => drop(self.mode.take_if(|mode| mode == "plan")),
        }
    }

    /// The conversation went on, so a call that has no result will get none.
    fn end_calls(&mut self) {
        if !self.running.is_empty() {
            self.running.clear();
            self.agents.finish(|agent| agent.id.is_none());
        }
    }
}

fn subject(input: &Input) -> String {
    match input.file_path.rsplit(|byte| b"/\\".contains(byte)).next() {
        Some(name @ [_, ..]) => label(name),
        _ => input.description.or(&input.pattern).label(),
    }
}
