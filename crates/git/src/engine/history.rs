//! What the references say: the commit, how far it is from its upstream, and the stash.

use std::fs;

use borsh::{BorshDeserialize, BorshSerialize};
use git2::{ErrorCode, Oid, Repository};
use plimsoll_api::Result;

use super::inputs::Inputs;
use super::judges::Judges;

/// Git's own limit on symbolic references to symbolic references.
const MAX_SYMBOLIC_DEPTH: usize = 5;

const COMMON_FILES: &[&str] = &[
    "packed-refs",
    "reftable/tables.list",
    "refs/stash",
    "logs/refs/stash",
    "refs/replace",
    "shallow",
    "info/grafts",
];

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct History {
    pub inputs: Inputs,
    /// `None` on a branch with no commit yet.
    pub head: Option<Vec<u8>>,
    /// Whether `git replace` has been at work, which libgit2 does not follow.
    pub is_replaced: bool,
    pub ahead: usize,
    pub behind: usize,
    pub stashed: usize,
}

impl History {
    pub fn read(judges: &Judges) -> Result<Self> {
        let repository = judges.repository()?;
        let mut inputs = Inputs::default();
        inputs.add(repository.path().join("reftable/tables.list"));
        for name in COMMON_FILES {
            inputs.add(repository.commondir().join(name));
        }
        let is_replaced = repository.references_glob("refs/replace/*")?.next().is_some();
        let (branch, head) = resolve(repository, "HEAD", &mut inputs)?;
        let upstream = match upstream_name(&branch, judges)? {
            Some(name) => resolve(repository, &name, &mut inputs)?.1,
            None => None,
        };
        let (ahead, behind) = match head.zip(upstream) {
            Some((head, upstream)) if head != upstream => {
                let is_ordinary = !is_replaced && judges.settings.is_ordinary;
                match is_ordinary.then(|| distance(repository, head, upstream)) {
                    Some(Ok(distance)) => distance,
                    _ => distance_by_git(judges, head, upstream)?,
                }
            }
            _ => (0, 0),
        };
        let head = head.map(|id| id.as_bytes().to_vec());
        Ok(Self { inputs, head, is_replaced, ahead, behind, stashed: stashed(repository)? })
    }

    /// Whether the index would be compared with the same tree.
    pub fn has_same_head(&self, earlier: &Self) -> bool {
        self.head == earlier.head && !self.is_replaced && !earlier.is_replaced
    }
}

/// Follows a reference to its last name, and to its commit if it has one.
fn resolve(
    repository: &Repository,
    name: &str,
    inputs: &mut Inputs,
) -> Result<(String, Option<Oid>)> {
    let mut name = name.to_owned();
    for _ in 0..MAX_SYMBOLIC_DEPTH {
        inputs.add(repository.path().join(&name));
        inputs.add(repository.commondir().join(&name));
        let reference = match repository.find_reference(&name) {
            Err(error) if error.code() == ErrorCode::NotFound => return Ok((name, None)),
            found => found?,
        };
        match reference.symbolic_target_bytes() {
            Some(target) => name = str::from_utf8(target)?.to_owned(),
            None => return Ok((name, reference.target())),
        }
    }
    anyhow::bail!("{name} is a symbolic reference that never ends")
}

fn upstream_name(branch: &str, judges: &Judges) -> Result<Option<String>> {
    let Some(short) = branch.strip_prefix("refs/heads/") else { return Ok(None) };
    let repository = judges.repository()?;
    if judges.settings.is_ordinary {
        let mut merged = Vec::new();
        let config = repository.config()?;
        let settings = config.multivar(&format!("branch.{short}.merge"), None)?;
        settings
            .for_each(|it| merged.push(it.has_value() && it.value_bytes().starts_with(b"refs/")))?;
        // Of several, or of a short name, libgit2 makes something else than git.
        match (&merged[..], repository.branch_upstream_name(branch)) {
            ([], _) => return Ok(None),
            ([true], Ok(name)) => return Ok(Some(str::from_utf8(&name)?.to_owned())),
            _ => {}
        }
    }
    let format = "--format=%(refname) %(upstream)";
    let printed = String::from_utf8(judges.git()?.run(&["for-each-ref", format, branch])?)?;
    let upstream = printed.lines().find_map(|line| line.strip_prefix(branch)?.strip_prefix(' '));
    Ok(upstream.filter(|name| !name.is_empty()).map(str::to_owned))
}

/// By walks like git's own, which allow for commits whose dates are out of order.
fn distance(repository: &Repository, head: Oid, upstream: Oid) -> Result<(usize, usize)> {
    let only_in = |tip, other| -> Result<usize> {
        let mut walk = repository.revwalk()?;
        walk.push(tip)?;
        walk.hide(other)?;
        walk.try_fold(0, |count, commit| Ok(commit.map(|_| count + 1)?))
    };
    Ok((only_in(head, upstream)?, only_in(upstream, head)?))
}

fn distance_by_git(judges: &Judges, head: Oid, upstream: Oid) -> Result<(usize, usize)> {
    let range = format!("{head}...{upstream}");
    let printed = judges.git()?.run(&["rev-list", "--count", "--left-right", &range, "--"])?;
    let (ahead, behind) = str::from_utf8(&printed)?.trim().split_once('\t').unwrap_or_default();
    Ok((ahead.parse()?, behind.parse()?))
}

fn stashed(repository: &Repository) -> Result<usize> {
    if repository.find_reference("refs/stash").is_err() {
        return Ok(0);
    }
    if repository.commondir().join("reftable").is_dir() {
        return Ok(repository.reflog("refs/stash")?.len());
    }
    // Libgit2 would create the log if it were missing.
    let log = fs::read(repository.commondir().join("logs/refs/stash")).unwrap_or_default();
    Ok(log.iter().filter(|&&byte| byte == b'\n').count())
}
