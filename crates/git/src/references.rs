//! Reading references and the commits behind them, by libgit2 or by git.

use std::fs;

use git2::{ErrorCode, ObjectFormat, ObjectType, Oid, Repository};
use plimsoll_api::Result;

use crate::program::Git;

const TAGS: &str = "refs/tags/";

/// Whoever is to read them.
#[derive(Clone, Copy)]
pub enum References<'a> {
    Libgit2(&'a Repository),
    Git(&'a Git<'a>),
}

/// What a reference holds.
pub enum ReferenceTarget {
    Symbolic(String),
    Commit(Oid),
}

impl References<'_> {
    pub fn find(self, name: &str) -> Result<Option<ReferenceTarget>> {
        match self {
            Self::Libgit2(repository) => {
                let reference = match repository.find_reference(name) {
                    Err(error) if error.code() == ErrorCode::NotFound => return Ok(None),
                    found => found?,
                };
                Ok(match reference.symbolic_target_bytes() {
                    Some(name) => {
                        Some(ReferenceTarget::Symbolic(String::from_utf8_lossy(name).into()))
                    }
                    None => reference.target().map(ReferenceTarget::Commit),
                })
            }
            Self::Git(git) => {
                anyhow::ensure!(!name.starts_with('-'), "`{name}` is not a reference");
                if let Some(other) = git.ask(&["symbolic-ref", "-q", name])? {
                    return Ok(Some(ReferenceTarget::Symbolic(other)));
                }
                let id = git.ask(&["rev-parse", "-q", "--verify", name])?;
                id.map(|id| parse_id(&id).map(ReferenceTarget::Commit)).transpose()
            }
        }
    }

    pub fn has(self, name: &str) -> bool {
        self.find(name).is_ok_and(|target| target.is_some())
    }

    /// Whether `git replace` has been at work.
    pub fn has_replacements(self) -> Result<bool> {
        Ok(match self {
            Self::Libgit2(it) => it.references_glob("refs/replace/*")?.next().is_some(),
            Self::Git(git) => !git.run(&["for-each-ref", "--count=1", "refs/replace/"])?.is_empty(),
        })
    }

    /// How many commits `tip` has that `other` lacks.
    pub fn count_only_in(self, tip: Oid, other: Oid) -> Result<usize> {
        match self {
            // A walk like git's own, which allows for commits whose dates are out of order.
            Self::Libgit2(repository) => {
                let mut walk = repository.revwalk()?;
                walk.push(tip)?;
                walk.hide(other)?;
                walk.try_fold(0, |count, commit| Ok(commit.map(|_| count + 1)?))
            }
            Self::Git(git) => count_commits(git, &[&format!("{other}..{tip}")]),
        }
    }

    /// The one that `git merge-base` gives.
    pub fn merge_base(self, one: Oid, other: Oid) -> Result<Option<Oid>> {
        match self {
            Self::Libgit2(repository) => match repository.merge_bases(one, other).as_deref() {
                Ok(&[only]) => Ok(Some(only)),
                Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
                _ => anyhow::bail!("of several, libgit2 may choose another"),
            },
            Self::Git(git) => {
                let base = git.ask(&["merge-base", &other.to_string(), &one.to_string()])?;
                base.map(|id| parse_id(&id)).transpose()
            }
        }
    }

    pub fn count_stashes(self) -> Result<usize> {
        const STASH: &str = "refs/stash";
        match self {
            _ if self.find(STASH)?.is_none() => Ok(0),
            Self::Libgit2(it) if it.commondir().join("reftable").is_dir() => {
                Ok(it.reflog(STASH)?.len())
            }
            Self::Libgit2(repository) => {
                // Libgit2 would create the log if it were missing.
                let log = fs::read(repository.commondir().join("logs").join(STASH));
                Ok(log.unwrap_or_default().iter().filter(|&&byte| byte == b'\n').count())
            }
            Self::Git(git) => count_commits(git, &["--walk-reflogs", STASH]),
        }
    }

    pub fn tags_at(self, commit: Oid) -> Result<Vec<String>> {
        match self {
            Self::Libgit2(repository) => {
                let is_here = |tag: &git2::Reference| {
                    let peel = || Some(tag.peel(ObjectType::Any).ok()?.id());
                    tag.target_peel().or_else(peel) == Some(commit)
                };
                let name = |tag: git2::Reference| {
                    String::from_utf8_lossy(&tag.name_bytes()[TAGS.len()..]).into_owned()
                };
                let tags = repository.references_glob(&format!("{TAGS}*"))?.flatten();
                Ok(tags.filter(is_here).map(name).collect())
            }
            Self::Git(git) => {
                let (here, name) = (format!("--points-at={commit}"), "--format=%(refname:strip=2)");
                let printed = git.ask(&["for-each-ref", &here, name, TAGS])?.unwrap_or_default();
                Ok(printed.lines().map(str::to_owned).collect())
            }
        }
    }

    /// The committer's date, in seconds since 1970.
    pub fn committed_at(self, commit: Oid) -> Result<i64> {
        match self {
            Self::Libgit2(repository) => Ok(repository.find_commit(commit)?.time().seconds()),
            // Unlike `log`, this never starts a program to check a signature.
            Self::Git(git) => {
                let arguments = ["rev-list", "-1", "--timestamp", &commit.to_string(), "--"];
                let printed = git.ask(&arguments)?.unwrap_or_default();
                Ok(printed.split(' ').next().unwrap_or_default().parse()?)
            }
        }
    }

    pub fn short_id(self, commit: Oid) -> Result<String> {
        Ok(match self {
            Self::Libgit2(repository) => {
                let id = repository.find_object(commit, None)?.short_id()?;
                String::from_utf8_lossy(&id).into_owned()
            }
            Self::Git(git) => {
                git.ask(&["rev-parse", "--short", &commit.to_string()])?.unwrap_or_default()
            }
        })
    }
}

/// An object's whole id, of either length.
pub fn parse_id(hex: &str) -> Result<Oid> {
    let format = if hex.len() > 40 { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
    Ok(Oid::from_str_ext(hex, format)?)
}

fn count_commits(git: &Git, arguments: &[&str]) -> Result<usize> {
    let printed = git.run(&[&["rev-list", "--count"], arguments, &["--"]].concat())?;
    Ok(str::from_utf8(&printed)?.trim().parse()?)
}
