//! The list of `TodoWrite`, which goes back with the conversation when that is rewound.

use borsh::{BorshDeserialize, BorshSerialize};

use super::entry::{Todo, TranscriptEntry};
use super::seen::{IdHash, Seen};

/// After a rewind to a list that is older than this many others, there is none.
const MAX_EARLIER_LISTS: usize = 16;

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct TodoProgress {
    pub done: u64,
    pub total: u64,
    pub current: String,
}

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Todos {
    pub progress: TodoProgress,
    /// Each list that is written gets a number of its own. Before the first it is 0.
    number: u64,
    written: u64,
    /// The lists that stood when a prompt was sent, by their numbers.
    earlier: Vec<(u64, TodoProgress)>,
}

impl TodoProgress {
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

impl Todos {
    pub(super) fn write(&mut self, progress: TodoProgress) {
        self.written += 1;
        (self.number, self.progress) = (self.written, progress);
    }

    /// A rewind leaves only this trace: the next prompt has the parent of an earlier prompt. So the
    /// list's number is noted at each prompt and at its parent.
    pub(super) fn note_prompt(&mut self, prompt: &TranscriptEntry, seen: &mut Seen) {
        let Some(parent) = prompt.parent_uuid.as_ref() else { return };
        let [at_parent, at_prompt] = [parent, &prompt.uuid].map(|id| IdHash::of(id).with(b"todos"));
        let is_written_again = seen.number(at_prompt).is_some();
        if is_written_again {
            return;
        }
        if self.number > 0 && self.earlier.iter().all(|(number, _)| *number != self.number) {
            self.earlier.push((self.number, self.progress.clone()));
            self.earlier.drain(..self.earlier.len().saturating_sub(MAX_EARLIER_LISTS));
        }
        match seen.number(at_parent) {
            Some(then) => {
                let list = self.earlier.iter().find(|(number, _)| *number == then);
                (self.number, self.progress) = list.cloned().unwrap_or_default();
            }
            None => seen.set_number(at_parent, self.number),
        }
        seen.set_number(at_prompt, self.number);
    }
}
