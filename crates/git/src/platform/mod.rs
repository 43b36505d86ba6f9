//! What differs between systems.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "not_linux.rs")]
mod linux;

mod metadata;

pub use linux::{is_local, keeps_folder_times, writing_only_in};
pub use metadata::{Found, Kind, Stat, Time, bytes_of};
pub use system::{Dir, NULL_DEVICE, list, on_one_device, path_of, stat};
