//! The status engine: a snapshot of a working tree, and how to bring it up to date.
//!
//! Each part of the snapshot remembers the metadata of what it was worked out from, and is worked
//! out again only when that changes. Metadata is always read before the thing that it vouches for.

mod attributes;
mod backends;
mod config;
mod config_files;
mod content;
mod diff;
mod diff_settings;
mod environment;
mod filtered;
mod filters;
mod history;
mod ignore;
mod index;
mod index_file;
mod index_stream;
mod inputs;
mod lfs;
mod listing;
mod porcelain;
mod record;
mod refresh;
mod settings;
mod snapshot;
mod source;
mod staged;
mod stamp;
mod submodule;
mod tracking;
mod tree;
mod understood;
mod upstreams;
mod walk;

pub use config_files::NotedConfig;
pub use diff::{CountedLines, DiffPlan};
pub use environment::{SystemFolders, config_files, has_redirecting_variables, is_git_variable};
pub use history::{GRAFT_FILES, History, resolve_first, resolve_noting};
pub use inputs::Inputs;
pub use refresh::RefreshPass;
pub use snapshot::Snapshot;
pub use source::{Changes, Reach, Suspects};
pub use stamp::{DirtyFlag, TICK};
pub use upstreams::Upstreams;
pub use walk::{STACK_BYTES, threads_for};
