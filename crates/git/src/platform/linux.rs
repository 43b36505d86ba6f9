use std::path::Path;
use std::thread;

use anyhow::anyhow;
use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    path_beneath_rules,
};
use plimsoll_api::Result;

use super::system::NULL_DEVICE;

/// File systems on which every write goes through this kernel: ext2 to 4, XFS, Btrfs, tmpfs,
/// F2FS, ZFS, bcachefs and overlayfs.
const LOCAL_FILE_SYSTEMS: &[u32] = &[
    0xef53,
    0x5846_5342,
    0x9123_683e,
    0x0102_1994,
    0xf2f5_2010,
    0x2fc1_2fc1,
    0xca45_1a4e,
    0x794c_7630,
];

pub fn is_local(folder: &Path) -> bool {
    rustix::fs::statfs(folder).is_ok_and(|it| LOCAL_FILE_SYSTEMS.contains(&(it.f_type as u32)))
}

/// Whether a folder's timestamp is known to change with the names in it.
pub fn keeps_folder_times(root: &Path) -> bool {
    is_local(root)
}

/// Runs `code` so that no program which it starts can write anywhere but in that folder. It is an
/// error if the kernel cannot see to that, as before Linux 6.2.
pub fn writing_only_in<T: Send>(folder: &Path, code: impl FnOnce() -> T + Send) -> Result<T> {
    let writes = AccessFs::from_write(ABI::V3);
    let confined = || {
        Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(writes)?
            .create()?
            .add_rules(path_beneath_rules([folder], writes))?
            .add_rules(path_beneath_rules([NULL_DEVICE], AccessFs::WriteFile))?
            .restrict_self()?;
        Ok(code())
    };
    // A thread cannot get its rights back.
    thread::scope(|scope| {
        let thread = thread::Builder::new().spawn_scoped(scope, confined)?;
        thread.join().map_err(|_| anyhow!("the confined thread panicked"))?
    })
}
