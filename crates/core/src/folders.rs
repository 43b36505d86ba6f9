//! Where Plimsoll and Claude Code keep their files.

use std::path::{Path, PathBuf};

use crate::promised::{Store, paths};
use crate::{native, platform};

const DEFAULT_PROFILE: &str = "default";

/// The user's folders, by the XDG convention on every system. Each is `None` if the environment
/// names neither it nor a home.
#[derive(Clone, Debug)]
pub struct Folders {
    pub home: Option<PathBuf>,
    /// Claude Code's configuration.
    pub claude: Option<PathBuf>,
    /// Plimsoll's, which holds `theme.toml`.
    pub config: Option<PathBuf>,
    pub cache: Option<PathBuf>,
    pub state: Option<PathBuf>,
    /// For a copy of the program.
    pub data: Option<PathBuf>,
}

impl Folders {
    pub fn from_env() -> Self {
        Self::locate(|name| std::env::var_os(name).map(PathBuf::from))
    }

    pub(crate) fn locate(variable: impl Fn(&str) -> Option<PathBuf>) -> Self {
        // A relative folder would land in whatever project the session is in.
        let folder = |name| variable(name).filter(|path| path.has_root());
        let home = folder(if cfg!(windows) { "USERPROFILE" } else { "HOME" });
        let or_in_home =
            |named: Option<PathBuf>, default| named.or_else(|| Some(home.as_ref()?.join(default)));
        let ours =
            |name, default| Some(native(or_in_home(folder(name), default)?.join("plimsoll")));
        let claude = variable("CLAUDE_CONFIG_DIR").filter(|path| path != Path::new(""));
        Self {
            claude: or_in_home(claude, ".claude").map(native),
            config: ours("XDG_CONFIG_HOME", ".config"),
            cache: ours("XDG_CACHE_HOME", ".cache"),
            state: ours("XDG_STATE_HOME", ".local/state"),
            data: ours("XDG_DATA_HOME", ".local/share"),
            home,
        }
    }

    pub fn common_cache(&self) -> Store {
        Store::cache(self.cache.as_ref().map(|cache| cache.join("common")))
    }

    pub fn profile_cache(&self) -> Store {
        Store::cache(self.cache.as_ref().map(|cache| cache.join(self.profile())))
    }

    pub fn common_state(&self) -> Store {
        Store::state(self.state.as_ref().map(|state| state.join("common")))
    }

    pub fn profile_state(&self) -> Store {
        Store::state(self.state.as_ref().map(|state| state.join(self.profile())))
    }

    /// The name under which this profile's data is stored, so it must never change.
    fn profile(&self) -> String {
        let Some(dir) = &self.claude else { return DEFAULT_PROFILE.to_owned() };
        let default = self.home.as_ref().map(|home| home.join(".claude"));
        let as_spelled = || Store::key(dir.as_os_str().as_encoded_bytes());
        match default {
            Some(default) if default == *dir => DEFAULT_PROFILE.to_owned(),
            _ if !cfg!(windows) => as_spelled(),
            Some(default) if paths::are_same(&default, dir) => {
                self.moved(as_spelled(), DEFAULT_PROFILE.to_owned())
            }
            _ => self.moved(as_spelled(), Store::key(paths::folded(dir.as_os_str()))),
        }
    }

    /// On Windows, 0.1.0 kept a profile's state under the spelling of its folder. That is given
    /// its new name, and keeps the old one if the new is taken.
    fn moved(&self, old: String, new: String) -> String {
        let Some(state) = self.state.as_ref().filter(|it| it.join(&old).exists()) else {
            return new;
        };
        if !state.join(&new).exists() {
            let _ = platform::rename_over(&state.join(&old), &state.join(&new));
        }
        if state.join(&old).exists() { old } else { new }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn state_of(variables: &[(&str, &str)]) -> Option<PathBuf> {
        let variable = |name: &str| variables.iter().find(|v| v.0 == name).map(|v| v.1.into());
        Folders::locate(variable).profile_state().dir().ok().map(Path::to_owned)
    }

    #[test]
    fn each_profile_has_one_folder_however_it_is_spelled() {
        let with = |claude| state_of(&[("HOME", "/h"), ("CLAUDE_CONFIG_DIR", claude)]).unwrap();
        assert_eq!(with(""), Path::new("/h/.local/state/plimsoll/default"));
        assert_eq!(with("/h/.claude/"), with(""));
        assert_eq!(with("/h/work/"), with("/h//work"));
        assert_ne!(with("/h/work"), with(""));
    }

    #[test]
    fn nothing_is_kept_relative_to_the_working_folder() {
        assert_eq!(state_of(&[("HOME", ""), ("XDG_STATE_HOME", "state")]), None);
    }
}
