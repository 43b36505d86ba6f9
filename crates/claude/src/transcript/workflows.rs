//! The subagents of the workflows that the main conversation has running.
//!
//! A workflow's journal lists a subagent when it is queued, and again with its result. Between
//! the two, it is at work from when its own transcript begins.

use borsh::{BorshDeserialize, BorshSerialize};

use super::agents::{Agent, ended_task};
use super::entry::{Moment, ToolResult, TranscriptEntry};
use super::seen::IdHash;

const MAX_RUNS: usize = 64;
const MAX_MEMBERS: usize = 1024;

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Workflows {
    runs: Vec<Run>,
    /// Those with no result yet. A journal can be read before the launch of its run is written.
    members: Vec<Member>,
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
struct Run {
    task: IdHash,
    folder: IdHash,
    name: String,
    launched: Moment,
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
struct Member {
    id: IdHash,
    folder: IdHash,
    label: String,
    /// `None` while it is queued.
    started: Option<Moment>,
}

/// The workflow's folder, if this file among the subagents' is its journal.
pub fn folder_of_journal(file: &str) -> Option<IdHash> {
    let folder = file.strip_prefix("workflows/")?.strip_suffix("/journal.jsonl")?;
    Some(IdHash::of(folder.as_bytes()))
}

impl Workflows {
    pub fn count(&self) -> usize {
        self.runs.len()
    }

    pub fn is_running(&self, folder: IdHash) -> bool {
        self.runs.iter().any(|run| run.folder == folder)
    }

    /// Each is called by its workflow's name, and has its label as its task.
    pub fn working(&self) -> impl Iterator<Item = Agent> {
        self.members.iter().filter_map(|member| {
            let run = self.runs.iter().find(|run| run.folder == member.folder)?;
            // A run that is resumed goes on in the journal of the one that was cut short.
            let started = member.started.filter(|started| *started >= run.launched)?;
            Some(Agent {
                kind: run.name.clone(),
                task: member.label.clone(),
                started,
                ..Agent::default()
            })
        })
    }

    /// Takes the result of a `Workflow` call that was made at that time.
    pub fn launch(&mut self, outcome: &ToolResult, launched: Moment) {
        if *outcome.status == *b"async_launched" && self.runs.len() < MAX_RUNS {
            let (task, folder) = (IdHash::of(&outcome.task_id), IdHash::of(&outcome.run_id));
            self.runs.push(Run { task, folder, name: outcome.workflow_name.label(), launched });
        }
    }

    pub fn note_journal_line(&mut self, folder: IdHash, line: &[u8]) {
        let Some(entry) = TranscriptEntry::parse(line) else { return };
        let id = IdHash::of(&entry.agent_id);
        self.members.retain(|member| member.id != id);
        if *entry.kind == *b"started" {
            self.members.push(Member { id, folder, label: entry.label.label(), started: None });
            self.members.drain(..self.members.len().saturating_sub(MAX_MEMBERS));
        }
    }

    /// Takes an entry of a subagent's transcript, which may be a member's.
    pub fn note_own_entry(&mut self, entry: &TranscriptEntry) {
        // The first is a copy of the user's prompt, and has that prompt's time.
        if entry.parent_uuid.as_ref().is_some_and(|parent| parent.is_empty()) {
            return;
        }
        let id = IdHash::of(&entry.agent_id);
        if let Some(member) = self.members.iter_mut().find(|member| member.id == id) {
            member.started.get_or_insert_with(|| entry.time());
        }
    }

    /// Takes a message for Claude, which may be the notice of a workflow's end.
    pub fn note_message(&mut self, message: &[u8]) {
        ended_task(message).map(IdHash::of).into_iter().for_each(|task| self.stop(task));
    }

    pub fn stop(&mut self, task: IdHash) {
        self.end(|run| run.task == task);
    }

    /// Drops those that ended with no notice.
    pub fn end_turn(&mut self, still_running: Option<u64>) {
        self.end(|_| still_running.unwrap_or(0) == 0);
    }

    pub fn end_all_before(&mut self, time: Moment) {
        self.end(|run| run.launched < time);
    }

    fn end(&mut self, is_over: impl Fn(&Run) -> bool) {
        for run in self.runs.extract_if(.., |run| is_over(run)) {
            self.members.retain(|member| member.folder != run.folder);
        }
    }
}
