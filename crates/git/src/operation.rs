//! A rebase, merge or the like that has stopped part of the way.

use std::collections::HashSet;

use git2::Repository;
use plimsoll_api::host::read_text;

use crate::location::MAX_NOTE_BYTES;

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

    pub(crate) fn under_way(repository: &Repository) -> Option<Self> {
        let has = |name: &str| repository.path().join(name).exists();
        // On reftable these are references, and no files.
        let has_reference = |name| repository.find_reference(name).is_ok();
        let number = |name| note(repository, name)?.trim().parse().ok();
        let (command, step, steps) = if has("rebase-merge") {
            ("rebase", number("rebase-merge/msgnum"), number("rebase-merge/end"))
        } else if has("rebase-apply") {
            let command = if has("rebase-apply/applying") { "am" } else { "rebase" };
            (command, number("rebase-apply/next"), number("rebase-apply/last"))
        } else if has("MERGE_HEAD") {
            ("merge", None, None)
        } else if let Some(todo) = note(repository, "sequencer/todo") {
            let command = if todo.starts_with("revert") { "revert" } else { "cherry-pick" };
            let done = commits_in_sequence(repository);
            let is_stopped = ["CHERRY_PICK_HEAD", "REVERT_HEAD"].into_iter().any(has_reference);
            // A step stays on the list after it is committed, until the sequence is continued.
            let before = done.map(|done| done.saturating_sub(usize::from(!is_stopped)));
            (command, before.map(|n| n + 1), before.map(|n| n + todo.lines().count()))
        } else if has_reference("CHERRY_PICK_HEAD") {
            ("cherry-pick", None, None)
        } else if has_reference("REVERT_HEAD") {
            ("revert", None, None)
        } else {
            ("bisect", bisect_step(&note(repository, "BISECT_LOG")?), None)
        };
        Some(Self { command: command.to_owned(), step, steps })
    }
}

/// The full name of the branch that a rebase will move.
pub(crate) fn rebased_branch(repository: &Repository) -> Option<String> {
    let notes = ["rebase-merge/head-name", "rebase-apply/head-name"];
    let name = notes.into_iter().find_map(|name| note(repository, name))?;
    name.starts_with("refs/").then(|| name.trim_end().to_owned())
}

fn note(repository: &Repository, name: &str) -> Option<String> {
    read_text(&repository.path().join(name), MAX_NOTE_BYTES).ok()
}

fn commits_in_sequence(repository: &Repository) -> Option<usize> {
    let start = repository.revparse_single(note(repository, "sequencer/head")?.trim()).ok()?;
    let head = repository.head().ok()?.target()?;
    Some(repository.graph_ahead_behind(head, start.id()).ok()?.0)
}

/// The search begins once a good and a bad commit are known, and each later verdict is a step.
fn bisect_step(log: &str) -> Option<usize> {
    let (mut terms, mut has_started, mut step) = (HashSet::new(), false, 1);
    for line in log.lines() {
        has_started |= line.starts_with("git bisect start");
        let verdict = line.strip_prefix("# ").and_then(|line| line.split_once(": ["));
        if let Some((term, _)) = verdict.filter(|(term, _)| !term.contains(' ')) {
            step += usize::from(has_started && terms.len() >= 2);
            terms.extend((term != "skip").then_some(term));
        }
    }
    (terms.len() >= 2).then_some(step)
}
