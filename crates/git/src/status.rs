//! What segments can ask of the working tree that a session is in.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use plimsoll_api::{Context, Registry, Result};

use crate::counts::{Against, Counts, DiffCounts, Status};
use crate::diffs;
use crate::head::{Head, Position};
use crate::location::{Location, NoStatus};
use crate::look::Look;
use crate::needs::{Needs, Watch};
use crate::saved::SavedTree;
use crate::server::Server;
use crate::tags::{self, TagJob, TagKind};
use crate::tip::Tip;

/// The working tree that a session is in.
pub struct Tree {
    pub(crate) saved: SavedTree,
    /// This render's.
    look: OnceLock<Look>,
}

/// Adds the jobs that a [`Tree`] starts.
pub fn register(registry: &mut Registry) {
    registry.job::<Server>().job::<TagJob>();
}

/// The branch that a session is on, for [`Context::branch`].
pub fn branch(cx: &Context) -> Result<Option<String>> {
    let Some(tree) = &*Tree::of_session(cx) else { return Ok(None) };
    match Head::read_untagged(&tree.saved, cx) {
        Ok(Head { position: Position::Branch(name), .. }) => Ok(Some(name)),
        Err(error) if !error.is::<NoStatus>() => Err(error),
        _ => Ok(None),
    }
}

impl Tree {
    /// Finds it as git would, without opening the repository.
    pub fn of_session(cx: &Context) -> Arc<Option<Self>> {
        cx.shared(|| {
            Some(Self { saved: SavedTree::new(Location::of_session(cx)?), look: OnceLock::new() })
        })
    }

    /// What is checked out.
    pub fn head(&self, cx: &Context) -> Result<Head> {
        Head::read(&self.saved, cx)
    }

    /// The top of the working tree.
    pub fn root(&self) -> &Path {
        &self.saved.location.root
    }

    /// The commit that is checked out, unless the branch has none yet.
    pub fn tip(&self, cx: &Context) -> Result<Option<Tip>> {
        Tip::read(&self.saved, cx)
    }

    /// The tag that `git describe --tags` goes by, if there is one. The outer `None` means that the
    /// search is not over.
    pub fn nearest_tag(&self, cx: &Context, tip: &Tip) -> Result<Option<Option<String>>> {
        tags::find(TagKind::Nearest, &tip.id, &self.saved, cx)
    }

    /// The last counts that any render got.
    pub fn last_counts(&self, cx: &Context) -> Option<Counts> {
        self.saved.last_counts(&cx.common_cache())
    }

    /// The last line counts that any render got.
    pub fn last_diff(&self, cx: &Context, against: Against) -> Option<DiffCounts> {
        diffs::last(&self.saved, against, &cx.common_cache())
    }

    /// Its status.
    pub fn status(&self, cx: &Context, watch: Watch) -> Status {
        self.look(cx, Needs::new(watch, None)).counts.clone()
    }

    /// Its lines added and removed.
    pub fn diff(&self, cx: &Context, watch: Watch, against: Against) -> Status<DiffCounts> {
        let own = Needs::new(watch, Some(against));
        match self.look(cx, own) {
            shared if shared.wanted[against as usize] => shared.diff(cx, against),
            // On a busy machine, a look may begin before every segment has said what it needs.
            _ => Look::take(cx, &self.saved, own.announce(cx)).diff(cx, against),
        }
    }

    fn look(&self, cx: &Context, own: Needs) -> &Look {
        self.look.get_or_init(|| Look::take(cx, &self.saved, own.announce(cx)))
    }
}
