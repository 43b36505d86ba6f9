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

use crate::Project;
use crate::command::{OurCommand, is_this_program, this_program_on_path};
use crate::plugin::FROM_MARKETPLACE;
use crate::script::{files_named, leads_to_plimsoll};
use crate::settings::{self, STATUS_LINE, SUBAGENT_LINE, Settings};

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
    // On a Mac the temporary folders are behind links.
    let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let is = |folder: &Path, other: &Path| paths::are_same(&real(folder), &real(other));
    let is_within = |file: &Path, is_such: &dyn Fn(&Path) -> bool| {
        let is_below_home = |folder: &&Path| !home.is_some_and(|home| is(folder, home));
        file.ancestors().skip(1).take_while(is_below_home).any(is_such)
    };
    let is_temporary =
        |folder: &Path| is(folder, &env::temp_dir()) || is(folder, Path::new("/tmp"));
    let is_passing = |folder: &Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name == "node_modules"
            || has_version(&name)
            || is_temporary(folder)
            || PASSING_MARKS.iter().any(|mark| folder.join(mark).exists())
    };
    // A package manager keeps its link right, but nobody does so for one to a temporary file.
    !is_within(program, &is_passing) && !is_within(&real(program), &is_temporary)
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

    /// Removes it unless some settings may still run it, and says whether it did.
    pub fn remove_if_unused(&self, folders: &Folders, project: &Project) -> Result<bool> {
        if !self.path.exists() {
            return Ok(false);
        }
        let mut files = self.users().into_iter().chain(settings::known_files(folders, project));
        if files.any(|file| self.may_be_run_by(&file, folders)) {
            return Ok(false);
        }
        for file in [&self.path, &self.folder.join(USERS_FILE)] {
            if_present(fs::remove_file(file)).with_context(|| {
                format!("cannot remove {}, which nothing needs any more", file.display())
            })?;
        }
        self.folder.ancestors().take(2).for_each(|folder| drop(fs::remove_dir(folder)));
        Ok(true)
    }

    /// Settings that cannot be read may, and so may a command that is not understood.
    fn may_be_run_by(&self, file: &Path, folders: &Folders) -> bool {
        let Ok(text) = read_text_if_present(file, u64::MAX) else { return true };
        let Some(text) = text else { return false };
        let Ok(json) = settings::parse(&text) else { return true };
        let project = file.ancestors().nth(2).unwrap_or(file);
        let is_it =
            |other: &Path| dunce::canonicalize(other).ok() == dunce::canonicalize(&self.path).ok();
        let may_run_it = |command: &str| match OurCommand::parse(command) {
            Some(ours) => ours.locate(&Settings::default(), folders).is_none_or(|it| is_it(&it)),
            None => {
                leads_to_plimsoll(command, folders, project)
                    || files_named(command, folders, project).iter().any(|it| is_it(it))
            }
        };
        let commands = [STATUS_LINE, SUBAGENT_LINE].map(|key| json[key]["command"].as_str());
        // Hooks can name it too, and the marketplace's plugin looks for it.
        ["plimsoll/bin", FROM_MARKETPLACE].iter().any(|sign| text.contains(sign))
            || commands.into_iter().flatten().any(may_run_it)
    }

    fn users(&self) -> BTreeSet<PathBuf> {
        let list = fs::read(self.folder.join(USERS_FILE)).unwrap_or_default();
        serde_json::from_slice(&list).unwrap_or_default()
    }
}
