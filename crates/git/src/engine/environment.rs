//! What git takes from outside the repository: variables, and the user's and the system's files.

use std::env;
use std::path::{Path, PathBuf};

use crate::program::find_git;

/// Variables that change git's answer, and that libgit2 reads as git does.
const PLAIN_VARIABLES: &[&str] = &["GIT_CONFIG_NOSYSTEM", "SUDO_UID"];

/// Beginnings of the names of those that give git configuration.
const CONFIG_VARIABLES: &[&str] = &[
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_PARAMETERS",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_VALUE_",
];

/// The same, of those that have git read other files than the engine looks at.
const REDIRECTING_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_",
    "GIT_COMMON_DIR",
    "GIT_GRAFT_FILE",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_REFERENCE_BACKEND",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
];

/// Whether the variable can change git's answer once the repository has been found.
pub fn is_git_variable(name: &str) -> bool {
    PLAIN_VARIABLES.contains(&name)
        || is_among(name, CONFIG_VARIABLES)
        || is_among(name, REDIRECTING_VARIABLES)
}

pub fn has_config_variables() -> bool {
    has_any(CONFIG_VARIABLES)
}

pub fn has_redirecting_variables() -> bool {
    has_any(REDIRECTING_VARIABLES)
}

fn has_any(beginnings: &[&str]) -> bool {
    env::vars_os().any(|(name, _)| name.to_str().is_some_and(|name| is_among(name, beginnings)))
}

fn is_among(name: &str, beginnings: &[&str]) -> bool {
    beginnings.iter().any(|beginning| name.starts_with(beginning))
}

pub fn home() -> Option<PathBuf> {
    // Git for Windows tries a home drive before the profile, as companies set one.
    let on_drive = || {
        let mut path = env::var_os("HOMEDRIVE")?;
        path.push(env::var_os("HOMEPATH")?);
        Some(PathBuf::from(path)).filter(|path| path.is_dir())
    };
    variable("HOME").or_else(on_drive).or_else(|| variable("USERPROFILE"))
}

/// A file in git's folder among the user's configuration.
pub fn in_user_folder(name: &str) -> Option<PathBuf> {
    let folder = variable("XDG_CONFIG_HOME").or_else(|| Some(home()?.join(".config")))?;
    Some(folder.join("git").join(name))
}

/// The files outside the repository that configuration may be read from.
pub fn config_files(system: &SystemFolders) -> Vec<PathBuf> {
    let mut files = system.files("gitconfig");
    files.extend(["GIT_CONFIG_SYSTEM", "GIT_CONFIG_GLOBAL"].into_iter().filter_map(variable));
    files.extend(home().map(|home| home.join(".gitconfig")));
    files.extend(in_user_folder("config"));
    files
}

/// Where git may keep the system's files. Which it is was settled when git was built.
pub struct SystemFolders(Vec<PathBuf>);

impl SystemFolders {
    pub fn find() -> Self {
        let mut folders = vec![PathBuf::from("/etc")];
        folders.extend(git2::Config::find_system().ok().and_then(|it| Some(it.parent()?.into())));
        let git = find_git();
        for git in
            [git.as_deref().and_then(|link| dunce::canonicalize(link).ok()), git].iter().flatten()
        {
            let prefix = git.ancestors().nth(2).unwrap_or(git);
            if prefix != Path::new("/usr") && prefix != Path::new("/") {
                folders.push(prefix.join("etc"));
                // Apple's git has files there, besides those in `/etc`.
                let shared = prefix.join("share").join("git-core");
                folders.extend(shared.join("gitconfig").exists().then_some(shared));
            }
        }
        folders.sort();
        folders.dedup();
        Self(folders)
    }

    /// Whether libgit2 is sure to look where git does.
    pub fn is_certain(&self) -> bool {
        cfg!(target_os = "linux") && self.0.len() == 1
    }

    pub fn files(&self, name: &str) -> Vec<PathBuf> {
        self.0.iter().map(|folder| folder.join(name)).collect()
    }
}

pub fn skips_system_config() -> bool {
    let word = env::var("GIT_CONFIG_NOSYSTEM");
    word.is_ok_and(|word| git2::Config::parse_bool(word) == Ok(true))
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
