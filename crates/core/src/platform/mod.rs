//! What differs between Unix and Windows.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg(windows)]
mod windows_detach;

pub use system::identity;
pub(crate) use system::{
    ProcessGroup, Program, create_private_dir, detach, is_own, private_file, rename_over,
    share_owner_of_folder, shell, status_changed,
};
