//! Git's configuration, as libgit2 or git itself reads it.

use std::env;
use std::path::{Path, PathBuf};

use plimsoll_api::Result;

use super::program::Git;
use crate::platform::path_of;

/// Variables that change git's answer, and that libgit2 reads as git does.
const ORDINARY_VARIABLES: &[&str] =
    &["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "SUDO_UID"];

/// Beginnings of the names of the others.
const UNUSUAL_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_",
    "GIT_COMMON_DIR",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_PARAMETERS",
    "GIT_CONFIG_VALUE_",
    "GIT_GRAFT_FILE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
];

/// Whether the variable can change git's answer once the repository has been found.
pub fn is_git_variable(name: &str) -> bool {
    ORDINARY_VARIABLES.contains(&name) || is_unusual_variable(name)
}

fn is_unusual_variable(name: &str) -> bool {
    UNUSUAL_VARIABLES.iter().any(|start| name.starts_with(start))
}

/// Every setting, with the one that wins last.
pub struct Config {
    pub entries: Vec<Setting>,
    /// The files that git said it read.
    pub origins: Vec<PathBuf>,
}

pub struct Setting {
    pub key: Vec<u8>,
    /// `None` for a key with no `=`, which means true.
    pub value: Option<Vec<u8>>,
    /// Whether it came with the repository, and so from anyone.
    pub is_repositorys: bool,
}

impl Config {
    pub fn by_libgit2(config: &git2::Config) -> Result<Self> {
        let mut entries = Vec::new();
        config.entries(None)?.for_each(|entry| {
            let level = entry.level() as i32;
            let setting = Setting {
                key: entry.name_bytes().to_vec(),
                value: entry.has_value().then(|| entry.value_bytes().to_vec()),
                is_repositorys: level >= git2::ConfigLevel::Local as i32,
            };
            entries.push((level, setting));
        })?;
        entries.sort_by_key(|(level, _)| *level);
        let entries = entries.into_iter().map(|(_, setting)| setting).collect();
        Ok(Self { entries, origins: Vec::new() })
    }

    pub fn by_git(git: &Git) -> Result<Self> {
        let printed = git.run(&["config", "-z", "--list", "--show-scope", "--show-origin"])?;
        let fields: Vec<_> = printed.split(|&byte| byte == 0).collect();
        let mut config = Self { entries: Vec::new(), origins: Vec::new() };
        for [scope, origin, setting] in fields.as_chunks().0 {
            let mut parts = setting.splitn(2, |&byte| byte == b'\n').map(<[u8]>::to_vec);
            let (key, value) = (parts.next().unwrap_or_default(), parts.next());
            let is_repositorys = matches!(*scope, b"local" | b"worktree");
            config.entries.push(Setting { key, value, is_repositorys });
            config.origins.extend(origin.strip_prefix(b"file:").map(|it| path_of(it).to_owned()));
        }
        config.origins.dedup();
        Ok(config)
    }

    /// Whether libgit2 sees all the configuration that git does.
    pub fn is_ordinary(&self) -> bool {
        !self.has_section("includeif.hasconfig:")
            && !env::vars_os().any(|(name, _)| name.to_str().is_some_and(is_unusual_variable))
    }

    pub fn has_section(&self, start: &str) -> bool {
        self.entries.iter().any(|setting| setting.key.starts_with(start.as_bytes()))
    }

    /// The key's section and name must be in lower case.
    pub fn text(&self, key: &str) -> Option<&[u8]> {
        let setting = self.entries.iter().rfind(|setting| setting.key == key.as_bytes())?;
        Some(setting.value.as_deref().unwrap_or(b"true"))
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        git2::Config::parse_bool(self.text(key)?).ok()
    }

    pub fn path(&self, key: &str) -> Option<PathBuf> {
        self.text(key).map(expand_home)
    }

    /// The name and value of each `SECTION.NAME.KEY`.
    pub fn named<'a>(
        &'a self,
        section: &'a str,
        key: &'a str,
    ) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        self.entries.iter().filter_map(move |setting| {
            let rest = setting.key.strip_prefix(section.as_bytes())?.strip_prefix(b".")?;
            let name = rest.strip_suffix(key.as_bytes())?.strip_suffix(b".")?;
            Some((name, setting.value.as_deref()?))
        })
    }

    /// Every file that is included or could be, as it was written.
    pub fn includes(&self) -> impl Iterator<Item = PathBuf> {
        let plain = self.entries.iter().filter(|setting| setting.key == b"include.path");
        let conditional = self.named("includeif", "path").map(|(_, path)| path);
        plain.filter_map(|setting| setting.value.as_deref()).chain(conditional).map(expand_home)
    }
}

fn expand_home(path: &[u8]) -> PathBuf {
    match (path.strip_prefix(b"~/"), home()) {
        (Some(rest), Some(home)) => home.join(path_of(rest)),
        _ => path_of(path).to_owned(),
    }
}

pub fn home() -> Option<PathBuf> {
    variable("HOME").or_else(|| variable("USERPROFILE"))
}

/// A file in git's folder among the user's configuration.
pub fn in_user_folder(name: &str) -> Option<PathBuf> {
    let folder = variable("XDG_CONFIG_HOME").or_else(|| Some(home()?.join(".config")))?;
    Some(folder.join("git").join(name))
}

/// The files outside the repository that configuration is read from.
pub fn outside_files() -> Vec<PathBuf> {
    let system = variable("GIT_CONFIG_SYSTEM").or_else(|| git2::Config::find_system().ok());
    let mut files = vec![system.unwrap_or_else(|| Path::new("/etc/gitconfig").to_owned())];
    files.extend(variable("GIT_CONFIG_GLOBAL").or_else(|| Some(home()?.join(".gitconfig"))));
    files.extend(in_user_folder("config"));
    files
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
