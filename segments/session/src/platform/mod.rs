//! What the machine says of itself, which differs between systems.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

#[cfg(unix)]
#[cfg_attr(target_os = "macos", path = "macos_ram.rs")]
#[cfg_attr(not(target_os = "macos"), path = "linux_ram.rs")]
mod unix_ram;

#[cfg(windows)]
pub use system::used_and_total_ram;
pub use system::{host_name, user_name};
#[cfg(unix)]
pub use unix_ram::used_and_total_ram;
