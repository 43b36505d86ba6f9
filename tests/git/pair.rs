//! One repository seen by the sweep and by the server, each held to `git status`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use super::repo::Repo;
use crate::support::{BINARY, Run, visible};

/// Files dated long ago, so that git trusts what its index says of them. Where `ln` makes no link,
/// `link` is a copy.
pub const BASE: &str = "
    mkdir -p src/deep docs; seq 100 >src/a; seq 200 300 >src/b; echo c >src/deep/c
    echo d >docs/d; echo top >top; ln -s top link; test -e link || cp top link
    touch -ht 202001010000 . * src/* src/deep/c docs/d
    git add .; git commit -qm base";

/// Git LFS as `git lfs install` sets it up, for the files named `a` and `*.log`.
pub const LFS: &str = "
    git lfs install --skip-repo >/dev/null
    printf '%s filter=lfs diff=lfs merge=lfs -text\\n' a '*.log' >.gitattributes
    git add .gitattributes; git add --renormalize .; git commit -qm lfs";

/// Longer than a new timestamp is distrusted for.
const SETTLING: Duration = Duration::from_millis(110);

pub const MODES: [&str; 2] = ["never", "always"];

pub struct Pair {
    pub repo: Repo,
    /// Where the session is, in the home.
    pub dir: &'static str,
}

impl Pair {
    pub fn new() -> Self {
        let repo = Repo::bare_project("'branch', 'git_status'", "");
        for mode in MODES {
            let theme = format!(
                "rows = [['git_status'], ['git_diff'], ['pull']]\n[segments]
                 git_status = {{ watch = '{mode}', format = '$all( $stashed)( $reason)' }}
                 git_diff.format = 'diff $files $added $removed'
                 pull = {{ type = 'git_diff', against = 'base', format = 'diff base $files $added $removed' }}"
            );
            repo.sandbox.write(&format!("{mode}.toml"), theme);
        }
        Self { repo, dir: "project" }
    }

    /// With one commit of a few files.
    pub fn with_base() -> Self {
        let pair = Self::new();
        pair.repo.sh(&format!("git init -q; {BASE}"));
        pair
    }

    pub fn env(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        Self { repo: self.repo.env(name, value), ..self }
    }

    /// What the sweep and the server show.
    pub fn lines(&self) -> [String; 2] {
        MODES.map(|mode| self.line(mode, &mut self.repo.sandbox.command(BINARY)))
    }

    /// The status that one of them shows by this command.
    pub fn line(&self, mode: &str, command: &mut Command) -> String {
        self.status_and_diffs(mode, command).0
    }

    /// Each has a cache of its own.
    pub fn status_and_diffs(&self, mode: &str, command: &mut Command) -> (String, Vec<String>) {
        let sandbox = &self.repo.sandbox;
        command.env("PLIMSOLL_THEME", sandbox.path(&format!("{mode}.toml")));
        command.env("XDG_CACHE_HOME", sandbox.path(mode));
        let drawn = visible(&self.repo.draw(command, self.dir));
        let (diffs, status): (Vec<_>, Vec<_>) =
            drawn.lines().map(|row| row.trim().to_owned()).partition(|row| row.contains("diff "));
        (status.concat(), diffs)
    }

    /// What `git diff --shortstat` says, against `HEAD` and against the merge base.
    pub fn expected_diffs(&self) -> Vec<String> {
        if !self.exists("HEAD") {
            return Vec::new();
        }
        let of_base = match self.merge_base() {
            Some(base) => self.shortstat(&base, "diff base"),
            None => Some("diff –".into()),
        };
        self.shortstat("HEAD", "diff").into_iter().chain(of_base).collect()
    }

    fn exists(&self, name: &str) -> bool {
        self.git(&["rev-parse", "-q", "--verify", name]).code == Some(0)
    }

    fn merge_base(&self) -> Option<String> {
        let origin =
            ["origin/HEAD", "origin/main", "origin/master"].into_iter().find(|it| self.exists(it));
        let upstream = Some("upstream/main").filter(|it| self.exists(it));
        let mut defaults = Vec::from_iter(origin.into_iter().chain(upstream));
        defaults.extend(defaults.is_empty().then_some("refs/heads/main"));
        let runs = defaults.into_iter().map(|name| self.git(&["merge-base", name, "HEAD"]));
        let bases = runs.filter(|run| run.code == Some(0)).map(|run| run.stdout.trim().to_owned());
        bases.reduce(|first, second| {
            let is_later =
                self.git(&["merge-base", "--is-ancestor", &first, &second]).code == Some(0);
            if is_later { second } else { first }
        })
    }

    /// Whether a drawn diff is rightly marked: a new file under LFS may be a deleted one renamed,
    /// which git could tell only by running the filter.
    fn is_rightly_in_doubt(&self, diff: &str) -> bool {
        let commit = match diff.strip_prefix("~diff ") {
            Some(rest) if rest.starts_with("base") => self.merge_base().unwrap(),
            Some(_) => "HEAD".into(),
            None => return false,
        };
        let has = |filter: &str, paths: &str| {
            let run = self.git_harmlessly(&["diff-index", filter, &commit, "--", paths]);
            !run.stdout.is_empty()
        };
        has("--diff-filter=A", ":(attr:filter=lfs)") && has("--diff-filter=D", ":/")
    }

    /// Whether a conflicted file under LFS, or one from `add -N`, may be a deleted one renamed.
    fn may_pair_by_a_pointer(&self, printed_status: &str) -> bool {
        let under_lfs = self.git(&["ls-files", ":(attr:filter=lfs)"]).stdout;
        let is_open = |line: &&str| ["u ", "1 .A", "2 .R"].iter().any(|it| line.starts_with(it));
        let mut open = printed_status.lines().filter(is_open);
        open.any(|line| under_lfs.lines().any(|path| line.contains(&format!(" {path}"))))
    }

    fn shortstat(&self, commit: &str, label: &str) -> Option<String> {
        // While there is a lock, git does not refresh the index.
        let lock =
            self.git(&["rev-parse", "--git-path", "index"]).stdout.trim().to_owned() + ".lock";
        let home = self.repo.sandbox.path("");
        let lock = home.join(self.dir).join(lock.replacen("~/", home.to_str().unwrap(), 1));
        let is_ours = fs::File::create_new(&lock).is_ok();
        let run = self.git_harmlessly(&["diff", "--shortstat", commit, "--"]);
        if is_ours {
            fs::remove_file(lock).unwrap();
        }
        if run.code != Some(0) {
            return Some("diff –".into());
        }
        let number = |word: &str| {
            let part = run.stdout.split(',').find(|part| part.contains(word));
            part.map_or("0", |part| part.split_whitespace().next().unwrap())
        };
        let [files, added, removed] = ["file", "insertion", "deletion"].map(number);
        (files != "0").then(|| format!("{label} {files} +{added} -{removed}"))
    }

    pub fn git_status(&self) -> Run {
        self.git_harmlessly(&["status", "--porcelain=v2", "--branch"])
    }

    /// So that Git LFS stores nothing in the repository, and git looks at every file itself.
    fn git_harmlessly(&self, arguments: &[&str]) -> Run {
        let storage = format!("lfs.storage={}", self.repo.sandbox.path("lfs").display());
        self.git(
            &[&["-c", &storage, "-c", "core.fsmonitor=", "--no-optional-locks"], arguments]
                .concat(),
        )
    }

    pub fn git(&self, arguments: &[&str]) -> Run {
        let sandbox = &self.repo.sandbox;
        sandbox.feed(
            sandbox
                .command(sandbox.find("git"))
                .args(arguments)
                .current_dir(sandbox.path(self.dir)),
            "",
        )
    }

    /// What they should show, and git's own words.
    pub fn expected(&self) -> (String, String) {
        let run = self.git_status();
        assert_eq!(run.code, Some(0), "{run}");
        let printed = run.stdout;
        let count = |is_counted: &dyn Fn(&[u8]) -> bool| {
            printed.lines().filter(|line| is_counted(line.as_bytes())).count()
        };
        let differs =
            |column: usize| count(&|line| b"12".contains(&line[0]) && line[column] != b'.');
        let header = |name: &str, word: usize| {
            let line = printed.lines().find_map(|line| line.strip_prefix(name));
            line.map_or(0, |it| {
                it.split(' ').nth(word).unwrap().parse::<isize>().unwrap().unsigned_abs()
            })
        };
        let counts = [
            ("+", differs(2)),
            ("!", differs(3)),
            ("?", count(&|line| line[0] == b'?')),
            ("=", count(&|line| line[0] == b'u')),
            ("↑", header("# branch.ab ", 0)),
            ("↓", header("# branch.ab ", 1)),
            ("$", self.git(&["stash", "list"]).stdout.lines().count()),
        ];
        let shown = counts.iter().filter(|(_, n)| *n > 0).map(|(mark, n)| format!("{mark}{n}"));
        (shown.collect::<Vec<_>>().join(" "), printed)
    }

    /// Renders, and holds both lines to git's answer, which it returns.
    #[track_caller]
    pub fn check(&self, after: &str) -> String {
        let mut drawn =
            MODES.map(|it| self.status_and_diffs(it, &mut self.repo.sandbox.command(BINARY)));
        let ((expected, printed), diffs) = (self.expected(), self.expected_diffs());
        for (status, drawn_diffs) in &mut drawn {
            if status.starts_with('~') && self.may_pair_by_a_pointer(&printed) {
                status.clone_from(&expected);
            }
            for (drawn, exact) in drawn_diffs.iter_mut().zip(&diffs) {
                if self.is_rightly_in_doubt(drawn) {
                    drawn.clone_from(exact);
                }
            }
        }
        let both = [(); 2].map(|()| (expected.clone(), diffs.clone()));
        assert_eq!(drawn, both, "[sweep, server] after {after}\n{printed}");
        expected
    }

    /// Checks straight after each script, and again once its timestamps are trusted, and that no
    /// render changes a byte of `.git`. Returns git's answers.
    #[track_caller]
    pub fn follow(&self, scripts: &[&str]) -> Vec<String> {
        self.check("setting up");
        if cfg!(target_os = "linux") {
            self.repo.server();
        }
        let git_dir = self.repo.sandbox.path("project/.git");
        let mut answers = Vec::new();
        for script in scripts {
            self.repo.sh(script);
            let before = stored(&git_dir);
            self.check(script);
            thread::sleep(SETTLING);
            answers.push(self.check(&format!("{script}, and a pause")));
            assert!(stored(&git_dir) == before, ".git was changed after {script}");
        }
        answers
    }
}

/// The contents of a git folder, but for the files that git's monitor makes and removes for itself.
pub fn stored(git_dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = contents(git_dir);
    files.retain(|path, _| !path.to_string_lossy().contains("fsmonitor--daemon"));
    files
}

/// Every name below a folder, with its bytes.
pub fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        files.extend(contents(&path));
        files.insert(path.clone(), fs::read(path).unwrap_or_default());
    }
    files
}
