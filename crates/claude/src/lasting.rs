//! A place for this program that outlasts a cleared cache and an upgrade.

use std::collections::BTreeSet;
use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use plimsoll_api::paths;
use plimsoll_core::{
    Folders, Readers, UserFile, create_user_dir, executable, if_present, read_text_if_present,
};

use crate::command::{is_this_program, this_program_on_path};
use crate::quoting::shell_word;

/// Files that mark a folder as a cache, or as one Python environment's.
const PASSING_MARKS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// Lists the settings files that were given the copy.
const USERS_FILE: &str = "used-by.json";

/// A path to this very program that will stay right, if it has one. A package manager's link
/// outlasts the file behind it, and leads to each new version.
pub fn own_path(folders: &Folders) -> Option<PathBuf> {
    let as_called = env::args_os().next().map(PathBuf::from);
    let as_called = as_called.filter(|path| path.is_absolute() && is_this_program(path));
    let candidates = [this_program_on_path(), as_called, env::current_exe().ok()];
    candidates.into_iter().flatten().find(|path| lasts(path, folders.home.as_deref()))
}

fn lasts(program: &Path, home: Option<&Path>) -> bool {
    let is_home = |folder: &Path| home.is_some_and(|home| paths::are_same(home, folder));
    let temporary = [env::temp_dir(), "/tmp".into(), "/private/tmp".into()];
    let is_passing = |folder: &Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name == "node_modules"
            || has_version(&name)
            || temporary.iter().any(|it| paths::are_same(it, folder))
            || PASSING_MARKS.iter().any(|mark| folder.join(mark).exists())
    };
    !program.ancestors().skip(1).take_while(|folder| !is_home(folder)).any(is_passing)
}

/// As the folders of version managers and of Homebrew's cellar have.
fn has_version(name: &str) -> bool {
    name.as_bytes().windows(3).any(|three| matches!(three, [b'0'..=b'9', b'.', b'0'..=b'9']))
}

/// The copy that the line runs where the program has no lasting place of its own.
pub struct LastingCopy {
    /// Where it is, or would be.
    pub path: PathBuf,
    folder: PathBuf,
}

impl LastingCopy {
    /// It is `None` if the user has no home.
    pub fn locate(folders: &Folders) -> Option<Self> {
        let folder = folders.data.as_ref()?.join("bin");
        Some(Self { path: folder.join(format!("plimsoll{EXE_SUFFIX}")), folder })
    }

    /// Whether it has the very bytes of this program.
    pub fn is_current(&self) -> bool {
        let own = env::current_exe().and_then(fs::read);
        own.is_ok_and(|own| fs::read(&self.path).is_ok_and(|copy| copy == own))
    }

    /// Makes it a copy of this program.
    pub fn renew(&self) -> Result<()> {
        let copy = || {
            create_user_dir(&self.folder)?;
            executable::replace(&self.path, executable::stage(&env::current_exe()?, &self.path)?)
        };
        copy().with_context(|| format!("cannot copy Plimsoll to {}", self.path.display()))
    }

    /// Notes that a settings file is about to name it.
    pub fn add_user(&self, settings: &Path) -> Result<()> {
        let mut users = self.users();
        users.insert(settings.to_owned());
        let mut list = UserFile::read(&self.folder.join(USERS_FILE), u64::MAX)?;
        list.write(&serde_json::to_string(&users)?, Readers::Owner)
    }

    /// Removes it unless some settings still name it, and says whether it did.
    pub fn remove_if_unused(&self) -> Result<bool> {
        if !self.path.exists() {
            return Ok(false);
        }
        let in_json = serde_json::to_string(&shell_word(&self.path)?)?;
        let names_it = |settings: &PathBuf| match read_text_if_present(settings, u64::MAX) {
            Ok(text) => text.is_some_and(|text| text.contains(in_json.trim_matches('"'))),
            Err(_) => true,
        };
        if self.users().iter().any(names_it) {
            return Ok(false);
        }
        if_present(fs::remove_dir_all(&self.folder)).with_context(|| {
            format!("cannot remove {}, which nothing needs any more", self.folder.display())
        })?;
        let _ = self.folder.parent().map(fs::remove_dir);
        Ok(true)
    }

    fn users(&self) -> BTreeSet<PathBuf> {
        let list = fs::read(self.folder.join(USERS_FILE)).unwrap_or_default();
        serde_json::from_slice(&list).unwrap_or_default()
    }
}
