//! The git segments, on real repositories.

mod branch;
mod cases;
mod differential;
mod harmless;
mod late;
mod pair;
pub mod repo;
#[cfg(target_os = "linux")]
mod watcher;
