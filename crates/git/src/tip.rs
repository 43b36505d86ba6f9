//! The commit that is checked out, and the branch's upstream. They are remembered, along with the
//! files that could say otherwise, so that an unchanged repository is not opened.

use borsh::{BorshDeserialize, BorshSerialize};
use plimsoll_api::{Context, Result};

use crate::engine::{History, Inputs, NotedConfig, Upstreams, resolve_first, resolve_noting};
use crate::location::Location;
use crate::references::References;
use crate::saved::SavedTree;

const SAVED: &str = "tip";

/// The commit that is checked out.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Tip {
    /// In full.
    pub id: String,
    /// As git abbreviates it.
    pub short_id: String,
    /// The committer's date, in seconds since 1970.
    pub committed_at: i64,
    /// The branch's upstream, such as `origin/main`, if it has one that exists.
    pub upstream: Option<String>,
}

impl Tip {
    /// `None` on a branch with no commit yet.
    pub(crate) fn read(tree: &SavedTree, cx: &Context) -> Result<Option<Self>> {
        let (location, cache) = (&tree.location, cx.common_cache());
        if let Some(known) = tree.recall(&cache, SAVED) {
            return Ok(known);
        }
        let noted = NotedConfig::read(location, cx.deadline())?;
        let upstreams = Upstreams::read(&noted.config);
        location.read_references(cx.deadline(), |references| {
            let mut inputs = noted.inputs.clone();
            History::note_common_inputs(location, &mut inputs);
            let tip = Self::from_references(references, &upstreams, location, &mut inputs)?;
            tree.remember(&cache, SAVED, &inputs, &tip);
            Ok(tip)
        })
    }

    fn from_references(
        references: References,
        upstreams: &Upstreams,
        location: &Location,
        inputs: &mut Inputs,
    ) -> Result<Option<Self>> {
        let (branch, Some(commit)) = resolve_noting(references, "HEAD", location, inputs)? else {
            return Ok(None);
        };
        let upstream = resolve_first(references, &upstreams.of(&branch), location, inputs)?;
        Ok(Some(Self {
            id: commit.to_string(),
            short_id: references.short_id(commit)?,
            committed_at: references.committed_at(commit)?,
            upstream: upstream.map(|(name, _)| without_namespace(&name).to_owned()),
        }))
    }
}

fn without_namespace(name: &str) -> &str {
    name.strip_prefix("refs/remotes/").or(name.strip_prefix("refs/heads/")).unwrap_or(name)
}
