//! Asking `git` itself, so that it writes nothing and runs nothing that the repository names.

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context as _, ensure};
use plimsoll_api::Result;
use plimsoll_api::process::{self, Limits};

use super::config::Config;
use crate::location::Location;
use crate::platform::{GIT, NULL_DEVICE, path_of};

const MAX_OUTPUT_BYTES: usize = 1 << 30;

pub struct Git<'a> {
    program: PathBuf,
    location: &'a Location,
    root: &'a Path,
    deadline: Instant,
    /// Filters that must not run.
    disabled_filters: Vec<Vec<u8>>,
}

/// What `git status` said.
#[derive(Default)]
pub struct Report {
    pub staged: usize,
    /// Without submodules, which git was not let into.
    pub changed: HashSet<Vec<u8>>,
    pub untracked: usize,
    /// Files under these filters were compared without them.
    pub disabled_filters: Vec<Vec<u8>>,
    /// Whether renames were left unpaired, for want of a partial clone's missing contents.
    pub lacks_renames: bool,
}

impl<'a> Git<'a> {
    pub fn new(location: &'a Location, root: &'a Path, deadline: Instant) -> Result<Self> {
        // A relative folder on the PATH would find a program of the repository's.
        let program = env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .map(|folder| folder.join(GIT))
            .find(|program| program.is_absolute() && program.is_file())
            .context("this repository needs git, which is not installed")?;
        Ok(Self { program, location, root, deadline, disabled_filters: Vec::new() })
    }

    /// Runs a subcommand that reads no file of the working tree, and returns what it printed.
    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut command = Command::new(&self.program);
        command
            .args(["--no-optional-locks", "-c", "core.fsmonitor=false", "-c"])
            .arg(format!("core.hooksPath={NULL_DEVICE}"))
            .args(arguments)
            .current_dir(self.root)
            .env("GIT_DIR", &self.location.git_dir)
            .env("GIT_WORK_TREE", self.root)
            .env("GIT_INDEX_FILE", &self.location.index)
            // A partial clone would otherwise fetch, by the remote's own `uploadpack`.
            .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")])
            // This would hide the repository's filters from `git config`, and from no one else.
            .env_remove("GIT_CONFIG");
        self.disable_filters(&mut command);

        let mut limits = Limits::new(self.deadline.saturating_duration_since(Instant::now()));
        limits.max_output = MAX_OUTPUT_BYTES;
        let finished = process::run(&mut command, &limits)?;
        ensure!(finished.succeeded(), "`git {}` failed", arguments.join(" "));
        Ok(finished.stdout)
    }

    /// Through the environment, since `-c` cannot name a filter that has `=` in its name.
    fn disable_filters(&self, command: &mut Command) {
        let mut count = env::var("GIT_CONFIG_COUNT").map_or(0, |count| count.parse().unwrap_or(0));
        for filter in &self.disabled_filters {
            for (name, value) in [(".clean", ""), (".process", ""), (".required", "false")] {
                let key = [b"filter.", &filter[..], name.as_bytes()].concat();
                command.env(format!("GIT_CONFIG_KEY_{count}"), path_of(&key));
                command.env(format!("GIT_CONFIG_VALUE_{count}"), value);
                count += 1;
            }
        }
        command.env("GIT_CONFIG_COUNT", count.to_string());
    }

    pub fn status(mut self) -> Result<Report> {
        // Git is asked which filters there are, lest libgit2 read the configuration differently.
        self.disabled_filters = repositorys_filters(&Config::by_git(&self)?);
        let status = ["status", "--porcelain=v2", "-z", "--ignore-submodules=dirty"];
        let with_renames = self.run(&status);
        let lacks_renames = with_renames.is_err();
        let printed =
            with_renames.or_else(|_| self.run(&[&status[..], &["--no-renames"]].concat()))?;
        let report = Report::parse(&printed).context("git's status cannot be read")?;
        Ok(Report { disabled_filters: self.disabled_filters, lacks_renames, ..report })
    }
}

fn repositorys_filters(config: &Config) -> Vec<Vec<u8>> {
    let keys = config.entries.iter().filter(|it| it.is_repositorys).map(|it| &it.key[..]);
    let filter = |key: &[u8]| {
        // The user's own LFS filter would run these.
        if key.starts_with(b"lfs.extension.") {
            return Some(b"lfs".to_vec());
        }
        let rest = key.strip_prefix(b"filter.")?;
        Some(rest.strip_suffix(b".clean").or(rest.strip_suffix(b".process"))?.to_vec())
    };
    keys.filter_map(filter).collect()
}

impl Report {
    fn parse(printed: &[u8]) -> Option<Self> {
        let mut report = Self::default();
        let mut records = printed.split(|&byte| byte == 0);
        while let Some(record) = records.next() {
            match record.first() {
                Some(b'?') => report.untracked += 1,
                Some(b'1') => report.add_change(record, 9)?,
                Some(b'2') => {
                    report.add_change(record, 10)?;
                    // The name that it had before.
                    records.next();
                }
                _ => {}
            }
        }
        Some(report)
    }

    fn add_change(&mut self, record: &[u8], field_count: usize) -> Option<()> {
        let fields: Vec<_> = record.splitn(field_count, |&byte| byte == b' ').collect();
        let [_, &[staged, changed], _, _, index_mode, .., path] = fields[..] else { return None };
        self.staged += usize::from(staged != b'.');
        if changed != b'.' && index_mode != b"160000" {
            self.changed.insert(path.to_vec());
        }
        Some(())
    }
}
