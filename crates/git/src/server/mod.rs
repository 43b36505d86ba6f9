//! The server: the one process that keeps a large working tree's snapshot, and answers renders.
//!
//! A render connects, sends its question as a line of JSON, and gets each reply as another.

mod client;
mod counter;
#[cfg_attr(target_os = "linux", path = "inotify/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "inotify/absent.rs")]
mod inotify;
mod lifetime;
mod monitor;
mod pace;
mod schedule;
mod sources;
mod transport;

pub use self::client::{Server, ask_if_running};
pub use self::counter::slow_sweep_time;
pub use self::transport::stop_servers;
