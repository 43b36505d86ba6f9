//! The diffs that a render wants, from plan to counts.

use plimsoll_api::Store;

use crate::counts::{Against, DiffCounts, Diffs, Status, WantedDiffs};
use crate::engine::{CountedLines, DiffPlan, RefreshPass, Snapshot};
use crate::saved::SavedTree;

/// In the order of `Against::ALL`.
const FILES: [&str; 2] = ["diff", "base-diff"];

/// `None` for one that is not wanted.
pub type Plans = [Option<Status<DiffPlan>>; 2];

pub fn plan(
    tree: &SavedTree,
    snapshot: &mut Snapshot,
    wanted: WantedDiffs,
    refresh: &RefreshPass,
) -> Plans {
    let mut plan = |against| refresh.status(snapshot.diff_plan(against, &tree.location, refresh));
    Against::ALL.map(|against| wanted[against as usize].then(|| plan(against)))
}

pub fn count(tree: &SavedTree, mut plans: Plans, refresh: &RefreshPass, cache: &Store) -> Diffs {
    std::array::from_fn(|index| {
        plans[index].take().unwrap_or(Status::Late).and_then(|plan| {
            let earlier = tree.load(cache, FILES[index]);
            refresh.status(plan.count(earlier.as_ref(), &tree.location, refresh)).and_then(
                |counted| {
                    if earlier.as_ref() != Some(&counted) {
                        tree.save(cache, FILES[index], &counted);
                    }
                    Status::Current(counted.total)
                },
            )
        })
    })
}

/// For a render that cannot wait for new counts.
pub fn last(tree: &SavedTree, against: Against, cache: &Store) -> Option<DiffCounts> {
    tree.load(cache, FILES[against as usize]).map(|counted: CountedLines| counted.total)
}
