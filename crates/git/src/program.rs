//! Running `git` itself, so that it writes nothing and runs nothing that the repository names.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context as _, bail};
use plimsoll_api::Result;
use plimsoll_api::process::{self, Finished, Limits};
use plimsoll_core::{absolute_entries, find_program};

use crate::location::Location;
use crate::platform::NULL_DEVICE;

const MAX_OUTPUT_BYTES: usize = 1 << 30;

pub struct Git<'a> {
    program: PathBuf,
    location: &'a Location,
    root: &'a Path,
    deadline: Instant,
    /// A folder for any object that git writes, which names the repository's as its alternate.
    pub new_objects: Option<&'a Path>,
}

/// Where Apple's developer tools may be, in the order in which macOS looks.
const DEVELOPER_FOLDERS: [&str; 3] = [
    "/var/db/xcode_select_link",
    "/Applications/Xcode.app/Contents/Developer",
    "/Library/Developer/CommandLineTools",
];

/// Where git is installed.
pub fn find_git() -> Option<PathBuf> {
    let found = find_program("git", env::var_os("PATH"))?;
    if !cfg!(target_os = "macos") || found != Path::new("/usr/bin/git") {
        return Some(found);
    }
    // That file only passes on to the developer tools, and without them opens a dialog.
    let named = env::var_os("DEVELOPER_DIR").map(PathBuf::from);
    git_among_tools(named.into_iter().chain(DEVELOPER_FOLDERS.map(PathBuf::from)))
}

/// A folder may be the tools' own, or that of the Xcode which holds them.
fn git_among_tools(folders: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    let places = ["usr/bin/git", "Contents/Developer/usr/bin/git"];
    let mut candidates = folders.flat_map(|folder| places.map(|place| folder.join(place)));
    candidates.find(|git| git.is_absolute() && git.is_file())
}

impl<'a> Git<'a> {
    /// Git makes no check of the repository's owner here: see [`Location::open`].
    pub fn new(location: &'a Location, root: &'a Path, deadline: Instant) -> Result<Self> {
        let program = find_git().context("this repository needs git, which is not installed")?;
        Ok(Self { program, location, root, deadline, new_objects: None })
    }

    /// Git, with no subcommand yet.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command
            // Before 2.35, `false` would name a monitor to run.
            .args(["--no-optional-locks", "-c", "core.fsmonitor=", "-c"])
            .arg(format!("core.hooksPath={NULL_DEVICE}"))
            .current_dir(as_git_takes(self.root))
            .env("GIT_DIR", as_git_takes(&self.location.git_dir_as_spelled))
            .env("GIT_WORK_TREE", as_git_takes(self.root))
            .env("GIT_INDEX_FILE", as_git_takes(&self.location.index))
            .env("PATH", absolute_entries(env::var_os("PATH")))
            // A partial clone would otherwise fetch, by the remote's own `uploadpack`.
            .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")])
            // This would hide the repository's filters from `git config`, and from no one else.
            .env_remove("GIT_CONFIG");
        // Git refuses these beside `--literal-pathspecs`.
        command.env_remove("GIT_GLOB_PATHSPECS").env_remove("GIT_ICASE_PATHSPECS");
        command.envs(self.new_objects.map(|folder| ("GIT_OBJECT_DIRECTORY", as_git_takes(folder))));
        with_english_messages(&mut command);
        command
    }

    /// Runs a command to its end, however that is.
    pub fn finish(&self, command: &mut Command, input: Vec<u8>) -> Result<Finished> {
        let mut limits = Limits::new(self.deadline.saturating_duration_since(Instant::now()));
        (limits.input, limits.max_output) = (input, MAX_OUTPUT_BYTES);
        process::run(command, &limits)
    }

    /// Runs a subcommand that reads no tracked file, and returns what it printed.
    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        output(self.finish(self.command().args(arguments), Vec::new())?)
    }

    /// The same as text, for a question to which exit code 1 means that there is no such thing.
    pub fn ask(&self, arguments: &[&str]) -> Result<Option<String>> {
        let finished = self.finish(self.command().args(arguments), Vec::new())?;
        if finished.code == Some(1) {
            return Ok(None);
        }
        Ok(Some(String::from_utf8_lossy(&output(finished)?).trim_end().to_owned()))
    }

    /// Its major and minor version.
    pub fn version(&self) -> Result<(u32, u32)> {
        let printed = self.ask(&["version"])?.unwrap_or_default();
        let mut numbers = printed.trim_start_matches("git version ").split('.').map(str::parse);
        match (numbers.next(), numbers.next()) {
            (Some(Ok(major)), Some(Ok(minor))) => Ok((major, minor)),
            _ => bail!("git does not say its version"),
        }
    }
}

/// Some messages are read, a filter's among them. All else of the locale stays, as a filter's output
/// may depend on it.
fn with_english_messages(command: &mut Command) {
    if let Some(all) = env::var_os("LC_ALL").filter(|all| !all.is_empty()) {
        let others = ["LC_COLLATE", "LC_CTYPE", "LC_MONETARY", "LC_NUMERIC", "LC_TIME"];
        command.env_remove("LC_ALL").envs(others.map(|category| (category, &all)));
    }
    command.env("LC_MESSAGES", "C").env_remove("LANGUAGE");
}

/// Windows spells the real path of a share `\\?\UNC\server\share`, which git refuses.
fn as_git_takes(path: &Path) -> PathBuf {
    match path.to_str().and_then(|text| text.strip_prefix(r"\\?\UNC\")) {
        Some(on_share) => format!(r"\\{on_share}").into(),
        None => path.to_owned(),
    }
}

/// What git printed, or else its own word on what went wrong.
pub fn output(finished: Finished) -> Result<Vec<u8>> {
    if finished.succeeded() {
        return Ok(finished.stdout);
    }
    let errors = finished.error_text();
    let fatal = errors.lines().find_map(|line| line.strip_prefix("fatal: "));
    bail!("git failed: {}", fatal.or(errors.lines().next()).unwrap_or("it gave no reason"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_on_a_share_is_given_to_git_in_its_ordinary_form() {
        let given = |path| as_git_takes(Path::new(path)).into_os_string();
        assert_eq!(given(r"\\?\UNC\wsl.localhost\Debian\app"), r"\\wsl.localhost\Debian\app");
        assert_eq!(given(r"C:\app"), r"C:\app");
    }

    #[test]
    fn apples_git_is_in_the_first_folder_of_tools_that_has_one() {
        let harness = plimsoll_api::testing::Harness::new();
        let git = harness.home().join("Xcode.app/Contents/Developer/usr/bin/git");
        let folders = || ["gone", "Xcode.app"].map(|name| harness.home().join(name)).into_iter();
        assert_eq!(git_among_tools(folders()), None);
        std::fs::create_dir_all(git.parent().unwrap()).unwrap();
        std::fs::write(&git, "").unwrap();
        assert_eq!(git_among_tools(folders()), Some(git));
    }
}
