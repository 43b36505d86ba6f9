//! The plugin's files, which are built into the binary.

use plimsoll_claude::plugin::{PluginFiles, PluginFolder};
use plimsoll_core::Folders;

macro_rules! files {
    ($($name:literal),+) => { &[$(($name, include_str!(concat!("../../plugin/", $name)))),+] };
}

const FILES: PluginFiles = files![
    ".claude-plugin/plugin.json",
    "hooks/hooks.json",
    "hooks/register.ts",
    "skills/statusline/SKILL.md"
];

pub fn folder(folders: &Folders) -> Option<PluginFolder> {
    PluginFolder::locate(folders, FILES)
}
