//! Running git on the working tree's files, with no filter running that could write anywhere.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, ensure};
use plimsoll_api::Result;

use super::config::Config;
use super::filters::{self, Filter, Filters};
use super::refresh::RefreshPass;
use crate::platform::{self, path_of};
use crate::program::{Git, output};

/// The first version that takes settings from `GIT_CONFIG_COUNT`.
const SETTINGS_IN_VARIABLES: (u32, u32) = (2, 31);

#[derive(Default)]
pub struct FilteredRun {
    pub printed: Vec<u8>,
    /// Files under these filters were read without them.
    pub disabled_filters: Vec<Vec<u8>>,
    /// Whether a filter that ran was refused a write, so that its output may be wrong.
    pub was_filter_refused: bool,
}

impl FilteredRun {
    pub fn of(git: &Git, arguments: &[impl AsRef<OsStr>], refresh: &RefreshPass) -> Result<Self> {
        // Git is asked which filters there are, lest libgit2 read the configuration differently.
        let filters = filters::configured(&Config::by_git(git)?);
        if filters.values().any(|&it| it == Filter::Users)
            && let Ok(scratch) = refresh.temporary_folder()
            && let Ok(run) = Self::with_users_filters(git, arguments, &filters, scratch.path())
        {
            return Ok(run);
        }
        let mut command = command(git, &filters, |_| false)?;
        let printed = output(git.finish(command.args(arguments), Vec::new())?)?;
        Ok(Self {
            printed,
            disabled_filters: filters.into_keys().collect(),
            was_filter_refused: false,
        })
    }

    /// Fails if a filter does, or if the system cannot confine them.
    fn with_users_filters(
        git: &Git,
        arguments: &[impl AsRef<OsStr>],
        filters: &Filters,
        scratch: &Path,
    ) -> Result<Self> {
        let may_run = |filter| filter == Filter::Users;
        let mut command = command(git, filters, may_run)?;
        command.args(arguments).env("TMPDIR", scratch);
        let finished =
            platform::writing_only_in(scratch, || git.finish(&mut command, Vec::new()))??;

        let was_filter_refused = finished.error_text().contains("Permission denied");
        let disabled = filters.iter().filter(|(_, filter)| !may_run(**filter));
        let disabled_filters = disabled.map(|(name, _)| name.clone()).collect();
        Ok(Self { printed: output(finished)?, disabled_filters, was_filter_refused })
    }
}

fn command(git: &Git, filters: &Filters, may_run: fn(Filter) -> bool) -> Result<Command> {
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
    Ok(command)
}
