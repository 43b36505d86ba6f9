//! What differs between Unix and Windows.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::managed_settings_dir;
pub(crate) use system::may_hold_local_settings;
