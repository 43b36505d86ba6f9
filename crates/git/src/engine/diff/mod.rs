//! Lines added and removed, as `git diff --shortstat` counts them.
//!
//! The snapshot says which paths differ, and that plan is then counted without it, so that no status
//! has to wait. The counts of each path are kept by what its two sides are, so that one edit costs one
//! file's diff.

mod base;
mod by_git;
mod change;
mod comparison;
mod lines;
mod plan;

pub use self::comparison::Comparison;
pub use self::plan::{CountedLines, DiffPlan};
