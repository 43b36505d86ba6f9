//! The git segments, on real repositories.

mod branch;
mod cases;
mod differential;
mod harmless;
mod late;
mod pair;
mod repo;
#[cfg(target_os = "linux")]
mod watcher;
