//! Asking `git status`, with no filter running that could write anywhere.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context as _, ensure};
use plimsoll_api::Result;

use super::config::Config;
use super::filters::{self, Filter, Filters};
use crate::platform::{self, path_of};
use crate::program::{Git, output};

const STATUS: [&str; 4] = ["status", "--porcelain=v2", "-z", "--ignore-submodules=dirty"];

/// The first version that takes settings from `GIT_CONFIG_COUNT`.
const SETTINGS_IN_VARIABLES: (u32, u32) = (2, 31);

/// What `git status` said.
#[derive(Default)]
pub struct Porcelain {
    pub staged: usize,
    /// Without submodules, which git was not let into.
    pub changed: HashSet<Vec<u8>>,
    pub untracked: usize,
    /// Files under these filters were compared without them.
    pub disabled_filters: Vec<Vec<u8>>,
    /// Whether a filter that ran was refused a write, so that its output may be wrong.
    pub was_filter_refused: bool,
    /// Whether renames were left unpaired, for want of a partial clone's missing contents.
    pub lacks_renames: bool,
}

impl Porcelain {
    /// `scratch` is a folder that the user's filters may write in.
    pub fn ask(git: &Git, scratch: Option<&Path>) -> Result<Self> {
        // Git is asked which filters there are, lest libgit2 read the configuration differently.
        let filters = filters::configured(&Config::by_git(git)?);
        if let Some(scratch) = scratch.filter(|_| filters.values().any(|&it| it == Filter::Users))
            && let Ok(report) = Self::with_users_filters(git, &filters, scratch)
        {
            return Ok(report);
        }
        let unfiltered = |options: &[&str]| {
            let mut command = status_command(git, &filters, |_| false)?;
            Self::parse(&output(git.finish(command.args(options), Vec::new())?)?)
        };
        let report = unfiltered(&[]).or_else(|error| {
            let report = unfiltered(&["--no-renames"]).map_err(|_| error)?;
            anyhow::Ok(Self { lacks_renames: true, ..report })
        })?;
        Ok(Self { disabled_filters: filters.into_keys().collect(), ..report })
    }

    /// Fails if a filter does, or if the system cannot confine them.
    fn with_users_filters(git: &Git, filters: &Filters, scratch: &Path) -> Result<Self> {
        let may_run = |filter| filter == Filter::Users;
        let mut command = status_command(git, filters, may_run)?;
        command.env("TMPDIR", scratch);
        fs::create_dir_all(scratch)?;
        let finished = platform::writing_only_in(scratch, || git.finish(&mut command, Vec::new()));
        let _ = fs::remove_dir_all(scratch);
        let finished = finished??;

        let was_filter_refused = finished.error_text().contains("Permission denied");
        let disabled = filters.iter().filter(|(_, filter)| !may_run(**filter));
        let disabled_filters = disabled.map(|(name, _)| name.clone()).collect();
        Ok(Self { disabled_filters, was_filter_refused, ..Self::parse(&output(finished)?)? })
    }

    fn parse(printed: &[u8]) -> Result<Self> {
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
        Ok(report)
    }

    fn add_change(&mut self, record: &[u8], field_count: usize) -> Result<()> {
        let fields: Vec<_> = record.splitn(field_count, |&byte| byte == b' ').collect();
        let [_, &[staged, changed], _, _, index_mode, .., path] = fields[..] else {
            anyhow::bail!("git's status cannot be read")
        };
        self.staged += usize::from(staged != b'.');
        if changed != b'.' && index_mode != b"160000" {
            self.changed.insert(path.to_vec());
        }
        Ok(())
    }
}

fn status_command(git: &Git, filters: &Filters, may_run: fn(Filter) -> bool) -> Result<Command> {
    let mut command = git.command();
    let mut count = env::var("GIT_CONFIG_COUNT").map_or(0, |count| count.parse().unwrap_or(0));
    for (name, &filter) in filters {
        // Unless it is required, git takes a filter's failure for its output.
        let settings: &[_] = if may_run(filter) {
            &[("required", "true")]
        } else {
            &[("clean", ""), ("process", ""), ("required", "false")]
        };
        // `-c` cannot name a filter that has `=` in its name.
        let needs_variables = name.contains(&b'=');
        if needs_variables {
            let version = git.version().context("a filter cannot be switched off")?;
            ensure!(
                version >= SETTINGS_IN_VARIABLES,
                "a filter with `=` in its name needs git 2.31 or later"
            );
        }
        for (key, value) in settings {
            let mut key = path_of(&[b"filter.", &name[..], b".", key.as_bytes()].concat())
                .as_os_str()
                .to_owned();
            if needs_variables {
                command.env(format!("GIT_CONFIG_KEY_{count}"), key);
                command.env(format!("GIT_CONFIG_VALUE_{count}"), value);
                count += 1;
                command.env("GIT_CONFIG_COUNT", count.to_string());
            } else {
                key.push(format!("={value}"));
                command.arg("-c").arg(key);
            }
        }
    }
    command.args(STATUS);
    Ok(command)
}
