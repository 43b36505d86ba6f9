//! The git segments, on real repositories.

mod branch;
mod cases;
mod commit;
mod diff;
mod differential;
mod filters;
mod harmless;
mod idle;
mod late;
#[cfg(target_os = "linux")]
mod load;
mod monitor;
mod pair;
mod process;
pub mod repo;
#[cfg(target_os = "linux")]
mod server;
mod unusual;
