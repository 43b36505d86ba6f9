//! What differs between Unix and Windows.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub(crate) use system::{
    create_private_dir, detach, is_group_alive, kill_group, lead_own_group, private_file, shell,
};
