//! What the entries of a transcript add up to.

use std::time::Duration;

use borsh::{BorshDeserialize, BorshSerialize};
use memchr::memmem;
use plimsoll_core::MAX_LINE_BYTES;

use super::agents::{Agent, Agents};
use super::entry::{
    ApiMessage, ContentBlock, Moment, ToolInput, ToolResult, TranscriptEntry, label,
};
use super::responses::Responses;
use super::seen::{IdHash, Seen};
use super::skills::{Skills, typed_skill};
use super::speed::Timings;
use super::teammates::Teammates;
use super::todos::{TodoProgress, Todos};
use super::tokens::Tokens;
use super::workflows::Workflows;

/// How many tools are counted by name, and how many calls can be open at once.
const MAX_TOOLS: usize = 256;

/// No entry is written this long after a later one, unless it is written again.
const OLD_HISTORY: Duration = Duration::from_secs(6 * 3600);

/// Entries that are long or frequent and say nothing that is shown. They are not even parsed.
const IGNORED: &[&[u8]] = &[b"api-request", b"file-history-", b"call-started", b"progress"];

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Summary {
    pub tokens: Tokens,
    /// A response could not be read, so the tokens are a lower bound.
    pub has_gaps: bool,
    /// Of the latest entry in the main transcript, once old ids are being forgotten.
    pub latest: Moment,
    pub calls: u64,
    pub failed: u64,
    /// Calls by tool, in the order of first use.
    pub uses: Vec<(String, u64)>,
    /// Oldest first.
    pub running: Vec<ToolCall>,
    pub agents: Agents,
    pub teammates: Teammates,
    pub workflows: Workflows,
    pub todos: Todos,
    pub skills: Skills,
    pub timings: Timings,
    pub compactions: u64,
    pub compacted: Moment,
    pub mode: Option<String>,
}

/// A use of a tool that has no result yet.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct ToolCall {
    pub id: IdHash,
    pub tool: String,
    /// What it works on. Never a command line, which may hold a secret.
    pub subject: String,
    pub started: Moment,
    pub effect: Effect,
}

/// What a call changes if it succeeds.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub enum Effect {
    #[default]
    None,
    Launches,
    StartsWorkflow,
    MayResume,
    Stops(IdHash),
    SetsTodos(TodoProgress),
    UsesSkill(String),
    EntersPlanMode,
    LeavesPlanMode,
}

/// Whose transcript a line is from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Main,
    Subagent,
}

impl Summary {
    /// Takes in one line.
    pub fn add(&mut self, line: &[u8], author: Author, responses: &mut Responses, seen: &mut Seen) {
        let kind = line.strip_prefix(br#"{"type":""#).unwrap_or_default();
        if IGNORED.iter().any(|ignored| kind.starts_with(ignored)) {
            return;
        }
        let Some(entry) = TranscriptEntry::parse(line) else {
            let is_cut_off = line.len() >= MAX_LINE_BYTES;
            self.has_gaps |= is_cut_off || memmem::find(line, br#""assistant""#).is_some();
            return;
        };
        let author = if entry.is_sidechain == Some(true) { Author::Subagent } else { author };
        if author == Author::Main && seen.0.is_full() && self.is_old_history(&entry) {
            // It could also be a clock that was set back.
            self.has_gaps = true;
            return;
        }
        let mut response = None;
        match (&*entry.kind, &entry.message) {
            (b"user", _) => responses.note_user_entry(&entry),
            (b"assistant", Some(message)) => {
                response = responses.key(&entry, message, seen);
                let is_new =
                    self.tokens.add(response, &entry, message, author == Author::Subagent, seen);
                match (author, is_new) {
                    (Author::Subagent, _) => {}
                    (Author::Main, true) => self.begin_response(response, &entry, message),
                    (Author::Main, false) => {
                        self.timings.note_later_line(response, entry.time(), message);
                    }
                }
            }
            _ => {}
        }
        if author == Author::Subagent {
            self.workflows.note_own_entry(&entry);
            return self.teammates.note_own_entry(&entry);
        }
        if !entry.permission_mode.is_empty() {
            self.mode = Some(entry.permission_mode.label());
        }
        match (&*entry.kind, &*entry.subtype) {
            (b"assistant", _) => {
                for block in entry.blocks().iter().filter(|block| *block.kind == *b"tool_use") {
                    // A relay that repeats the ids of responses repeats those of calls too.
                    let call = response.unwrap_or_default().with(&block.id);
                    if block.id.is_empty() || seen.is_new(call) {
                        self.start_call(block, entry.time());
                    }
                }
            }
            (b"user", _) => {
                for block in entry.blocks().iter().filter(|block| *block.kind == *b"tool_result") {
                    self.finish_call(block, line, &entry);
                }
                if entry.is_prompt() {
                    self.todos.note_prompt(&entry, seen);
                    self.tokens.end_streaming();
                }
                let time = entry.time();
                self.timings.note_request(time);
                if let Some(content) = entry.content() {
                    self.deliver(&content.text, time);
                    let skill = typed_skill(&content.text).filter(|_| is_first_copy(&entry, seen));
                    skill.into_iter().for_each(|name| self.skills.note_use(name));
                }
            }
            (b"queue-operation", _) if *entry.operation == *b"enqueue" => {
                self.agents.enqueue(&entry.content, entry.time());
                self.workflows.note_message(&entry.content);
            }
            (b"attachment", _) => {
                let queued = entry.attachment.as_ref().filter(|it| *it.kind == *b"queued_command");
                if let Some(queued) = queued {
                    self.deliver(&queued.prompt, entry.time());
                }
            }
            (b"system", b"turn_duration") => {
                self.end_calls();
                self.agents.end_turn(entry.pending_background_agent_count);
                self.workflows.end_turn(entry.pending_workflow_count);
                self.tokens.end_streaming();
            }
            (b"system", b"compact_boundary") if is_first_copy(&entry, seen) => {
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
        self.teammates.end_all_before(time);
        self.workflows.end_all_before(time);
    }

    /// The subagents and teammates that are at work, oldest first.
    pub fn working_agents(&self) -> Vec<Agent> {
        let mut agents = self.agents.running.clone();
        for other in self.teammates.working().cloned().chain(self.workflows.working()) {
            let later = agents.iter().position(|agent| agent.started > other.started);
            agents.insert(later.unwrap_or(agents.len()), other);
        }
        agents
    }

    /// History that is written again is told by its time, once its ids may have been forgotten.
    fn is_old_history(&mut self, entry: &TranscriptEntry) -> bool {
        let time = entry.time();
        self.latest = self.latest.max(time);
        time.until(self.latest).is_some_and(|age| age > OLD_HISTORY)
    }

    fn begin_response(
        &mut self,
        key: Option<IdHash>,
        entry: &TranscriptEntry,
        message: &ApiMessage,
    ) {
        self.timings.note_response(key, entry.time(), message);
        if !message.id.is_empty() {
            self.end_calls();
        }
    }

    /// Takes a text as Claude gets it, which may tell of a subagent or a teammate.
    fn deliver(&mut self, text: &[u8], time: Moment) {
        self.agents.deliver(text, time);
        self.workflows.note_message(text);
        self.teammates.note_messages_received(text, time);
    }

    fn start_call(&mut self, block: &ContentBlock, started: Moment) {
        let (id, tool, input) = (IdHash::of(&block.id), block.name.label(), block.input());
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
            "Workflow" => Effect::StartsWorkflow,
            "SendMessage" => Effect::MayResume,
            "TaskStop" => Effect::Stops(IdHash::of(&input.task_id)),
            "TodoWrite" => {
                let mut progress = TodoProgress::default();
                input.todos.iter().flatten().for_each(|todo| progress.add(todo));
                Effect::SetsTodos(progress)
            }
            "Skill" if !input.skill.is_empty() => Effect::UsesSkill(input.skill.label()),
            "EnterPlanMode" => Effect::EntersPlanMode,
            "ExitPlanMode" => Effect::LeavesPlanMode,
            _ => Effect::None,
        };
        if self.running.len() < MAX_TOOLS {
            self.running.push(ToolCall { id, tool, subject: subject(&input), started, effect });
        }
    }

    fn finish_call(&mut self, result: &ContentBlock, line: &[u8], entry: &TranscriptEntry) {
        let id = IdHash::of(&result.tool_use_id);
        let Some(index) = self.running.iter().position(|call| call.id == id) else { return };
        let call = self.running.remove(index);
        if result.is_error == Some(true) {
            self.failed += 1;
            return self.agents.finish(|agent| agent.call == id);
        }
        match call.effect {
            Effect::None => {}
            Effect::Launches => self.note_launch_result(id, &ToolResult::of(line), entry.time()),
            Effect::StartsWorkflow => self.workflows.launch(&ToolResult::of(line), call.started),
            Effect::MayResume => {
                let outcome = ToolResult::of(line);
                self.agents.resume(&outcome, entry.time());
                self.teammates.note_message_sent(&outcome, entry.time());
            }
            Effect::Stops(task) => {
                self.agents.finish(|agent| agent.id == Some(task));
                self.teammates.stop(task);
                self.workflows.stop(task);
            }
            Effect::SetsTodos(progress) => self.todos.write(progress),
            Effect::UsesSkill(name) => self.skills.note_use(name),
            Effect::EntersPlanMode => self.mode = Some("plan".into()),
            // The user chose the next mode, and the result does not say which.
            Effect::LeavesPlanMode => drop(self.mode.take_if(|mode| mode == "plan")),
        }
    }

    fn note_launch_result(&mut self, call: IdHash, outcome: &ToolResult, time: Moment) {
        if *outcome.status != *b"teammate_spawned" {
            self.agents.note_launch_result(call, outcome, time);
        } else if let Some(teammate) = self.agents.take_teammate(call, outcome, time) {
            self.teammates.spawn(teammate);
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

fn is_first_copy(entry: &TranscriptEntry, seen: &mut Seen) -> bool {
    entry.uuid.is_empty() || seen.is_new(IdHash::of(&entry.uuid))
}

fn subject(input: &ToolInput) -> String {
    match input.file_path.rsplit(|byte| b"/\\".contains(byte)).next() {
        Some(name @ [_, ..]) => label(name),
        _ => input.description.or(&input.pattern).label(),
    }
}
