//! Asking `git status`.

use std::collections::HashSet;
use std::path::Path;

use plimsoll_api::Result;

use super::filtered::FilteredRun;
use super::refresh::RefreshPass;
use crate::platform::path_of;
use crate::program::Git;

const STATUS: [&str; 5] =
    ["--literal-pathspecs", "status", "--porcelain=v2", "-z", "--ignore-submodules=dirty"];

/// What `git status` said.
#[derive(Clone, Default)]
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
    /// Of these tracked files, or with none of the whole tree.
    pub fn ask(git: &Git, paths: &[&[u8]], refresh: &RefreshPass) -> Result<Self> {
        let run = |options: &[&str]| {
            let words = STATUS.iter().chain(options).chain(&["--"]).map(Path::new);
            let arguments: Vec<_> = words.chain(paths.iter().map(|it| path_of(it))).collect();
            FilteredRun::of(git, &arguments, refresh)
        };
        let (run, lacks_renames) = match run(if paths.is_empty() { &[] } else { &["-uno"] }) {
            Ok(run) => (run, false),
            Err(error) => (run(&["--no-renames"]).map_err(|_| error)?, true),
        };
        let FilteredRun { printed, disabled_filters, was_filter_refused } = run;
        Ok(Self { disabled_filters, was_filter_refused, lacks_renames, ..Self::parse(&printed)? })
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
