//! A rebase, merge or the like that has stopped part of the way.

use std::collections::HashSet;
use std::path::Path;

use plimsoll_core::read_text;

use crate::location::MAX_NOTE_BYTES;
use crate::references::{ReferenceTarget, References, parse_id};

/// An unfinished operation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operation {
    /// The git command that began it: `rebase`, `am`, `merge`, `cherry-pick`, `revert` or `bisect`.
    pub command: String,
    /// The step that it is at, from 1.
    pub step: Option<usize>,
    /// How many steps there are.
    pub steps: Option<usize>,
}

impl Operation {
    /// The names in the git folder, one of which is there while an operation is under way.
    pub(crate) const SIGNS: &[&str] = &[
        "rebase-merge",
        "rebase-apply",
        "MERGE_HEAD",
        "sequencer/todo",
        "CHERRY_PICK_HEAD",
        "REVERT_HEAD",
        "BISECT_LOG",
    ];

    pub(crate) fn under_way(git_dir: &Path, references: References) -> Option<Self> {
        let has = |name: &str| git_dir.join(name).exists();
        // On reftable these are references, and no files.
        let has_reference = |name| references.has(name);
        let number = |name| note(git_dir, name)?.trim().parse().ok();
        let (command, step, steps) = if has("rebase-merge") {
            ("rebase", number("rebase-merge/msgnum"), number("rebase-merge/end"))
        } else if has("rebase-apply") {
            let command = if has("rebase-apply/applying") { "am" } else { "rebase" };
            (command, number("rebase-apply/next"), number("rebase-apply/last"))
        } else if has("MERGE_HEAD") {
            ("merge", None, None)
        } else if let Some(todo) = note(git_dir, "sequencer/todo") {
            let command = if todo.starts_with("revert") { "revert" } else { "cherry-pick" };
            let done = commits_in_sequence(git_dir, references);
            let is_stopped = ["CHERRY_PICK_HEAD", "REVERT_HEAD"].into_iter().any(has_reference);
            // A step stays on the list after it is committed, until the sequence is continued.
            let before = done.map(|done| done.saturating_sub(usize::from(!is_stopped)));
            (command, before.map(|n| n + 1), before.map(|n| n + todo.lines().count()))
        } else if has_reference("CHERRY_PICK_HEAD") {
            ("cherry-pick", None, None)
        } else if has_reference("REVERT_HEAD") {
            ("revert", None, None)
        } else {
            ("bisect", bisect_step(&note(git_dir, "BISECT_LOG")?), None)
        };
        Some(Self { command: command.to_owned(), step, steps })
    }
}

/// The full name of the branch that a rebase will move.
pub(crate) fn rebased_branch(git_dir: &Path) -> Option<String> {
    let notes = ["rebase-merge/head-name", "rebase-apply/head-name"];
    let name = notes.into_iter().find_map(|name| note(git_dir, name))?;
    name.starts_with("refs/").then(|| name.trim_end().to_owned())
}

fn note(git_dir: &Path, name: &str) -> Option<String> {
    read_text(&git_dir.join(name), MAX_NOTE_BYTES).ok()
}

fn commits_in_sequence(git_dir: &Path, references: References) -> Option<usize> {
    let start = parse_id(note(git_dir, "sequencer/head")?.trim()).ok()?;
    let mut head = references.find("HEAD").ok()??;
    if let ReferenceTarget::Symbolic(branch) = &head {
        head = references.find(branch).ok()??;
    }
    let ReferenceTarget::Commit(head) = head else { return None };
    references.count_only_in(head, start).ok()
}

/// The search begins once a good and a bad commit are known, and each later verdict is a step.
fn bisect_step(log: &str) -> Option<usize> {
    let (mut terms, mut has_started, mut step) = (HashSet::new(), false, 1);
    for line in log.lines() {
        has_started |= line.starts_with("git bisect start");
        let verdict = line.strip_prefix("# ").and_then(|line| line.split_once(": ["));
        if let Some((term, _)) = verdict.filter(|(term, _)| !term.contains(' ')) {
            step += usize::from(has_started && terms.len() >= 2);
            if term != "skip" {
                terms.insert(term);
            }
        }
    }
    (terms.len() >= 2).then_some(step)
}
