//! The default line in a repository, beside `git status`.

use std::time::Duration;
use std::{fs, thread};

use super::git_repository::{Repository, end_workers};
use super::home::ScratchHome;
use super::measure::{Case, compare};

/// With time enough, so that a slow answer is timed in full instead of being cut short.
const PATIENT: &str = "layout.deadline_ms = 30000\n";

/// The most that each case should cost. The watcher's at rest is a ratio to `cat`, and the others
/// are to `git status`.
#[derive(Clone, Copy, Default)]
struct Targets {
    sweep: Option<f64>,
    sweep_after_edit: Option<f64>,
    watcher: Option<f64>,
    watcher_after_edit: Option<f64>,
}

const SWEEP: Targets = Targets {
    sweep: Some(0.5),
    sweep_after_edit: Some(0.8),
    watcher: None,
    watcher_after_edit: None,
};
const ALL: Targets = Targets { watcher: Some(2.3), watcher_after_edit: Some(0.05), ..SWEEP };

pub fn run_300() {
    let repository = Repository::generated(300);
    let default = Renderer::new(&repository, "");
    let baseline = || repository.git_status(&default.place);
    let unchanged = default.case("default settings", "!3").at_most(0.85);
    compare("300 files, nothing changed", [baseline(), unchanged]);
    compare("300 files, after one edit", [baseline(), default.after_edit("default settings")]);
    compare("300 files, with no cache", [baseline(), default.cold()]);
}

pub fn run_10k() {
    large("10,000 files", &Repository::generated(10_000), SWEEP);
}

pub fn run_100k() {
    large("100,000 files", &Repository::generated(100_000), ALL);
}

pub fn run_huge() {
    large("500,000 files", &Repository::generated(500_000), Targets::default());
}

pub fn run_real() {
    match Repository::real() {
        Some(repository) => large("A real tree", &repository, ALL),
        None => println!("\nTo time a real tree, name its repository in `PLIMSOLL_BENCH_TREE`."),
    }
}

fn large(title: &str, repository: &Repository, targets: Targets) {
    let sweep = Renderer::new(repository, &format!("{PATIENT}segments.git_status.watch = 'never'"));
    let watcher = Renderer::new(repository, "");
    let baseline = || repository.git_status(&sweep.place);
    let table = |state: &str, cases: Vec<Case>| compare(&format!("{title}, {state}"), cases);

    watcher.warm_up();
    let cat = watcher.place.cat(&watcher.place.payload_in(&repository.path));
    table("watcher at rest", vec![cat, watcher.case("watcher", "!3").at_most(targets.watcher)]);
    table("nothing changed", vec![baseline(), sweep.case("sweep", "!3").at_most(targets.sweep)]);

    // The same watcher goes on, but is waited for.
    watcher.place.write(".config/plimsoll/theme.toml", PATIENT);
    table(
        "after one edit",
        vec![
            baseline(),
            sweep.after_edit("sweep").at_most(targets.sweep_after_edit),
            watcher.after_edit("watcher").at_most(targets.watcher_after_edit),
        ],
    );
    repository.undo_edit();
    table(
        "after `git add`",
        vec![baseline(), sweep.after_add("sweep"), watcher.after_add("watcher")],
    );
    repository.undo_edit();
    repository.add();
    table(
        "after a commit",
        vec![baseline(), sweep.after_commit("sweep"), watcher.after_commit("watcher")],
    );
    repository.undo_commit();
    watcher.print_memory();

    let cold = Renderer::new(repository, "");
    table("with no cache (the deadline is 250 ms)", vec![baseline(), cold.cold()]);
}

/// A home from which the repository is rendered.
struct Renderer<'a> {
    place: ScratchHome,
    repository: &'a Repository,
}

impl<'a> Renderer<'a> {
    fn new(repository: &'a Repository, theme: &str) -> Self {
        let place =
            if theme.is_empty() { ScratchHome::new() } else { ScratchHome::with_theme(theme) };
        Self { place, repository }
    }

    fn case(&self, name: &str, expected: &str) -> Case<'_> {
        self.place.render(name, &self.place.payload_in(&self.repository.path)).expect(expected)
    }

    /// Renders until the answer is current, and long enough after for a watcher to be ready.
    fn warm_up(&self) {
        for _ in 0..2 {
            self.catch_up();
            thread::sleep(Duration::from_secs(1));
        }
    }

    fn catch_up(&self) {
        let mut render = self.case("", "");
        let is_current = |line: String| line.contains("?1") && !line.contains('~');
        assert!((0..1000).any(|_| is_current(render.output())), "no current answer came");
    }

    /// A render straight after `change`, when the one before saw the state that `undo` leaves.
    fn after(
        &self,
        name: &str,
        expected: &str,
        undo: fn(&Repository),
        change: fn(&Repository),
    ) -> Case<'_> {
        self.case(name, expected).before_each(move || {
            undo(self.repository);
            self.catch_up();
            change(self.repository);
        })
    }

    fn after_edit(&self, name: &str) -> Case<'_> {
        self.after(name, "!4", Repository::undo_edit, Repository::edit)
    }

    fn after_add(&self, name: &str) -> Case<'_> {
        let unstage = |repository: &Repository| {
            repository.undo_edit();
            repository.add();
            repository.edit();
        };
        self.after(name, "+2", unstage, Repository::add)
    }

    fn after_commit(&self, name: &str) -> Case<'_> {
        self.after(name, "!3", Repository::undo_commit, Repository::commit)
    }

    fn cold(&self) -> Case<'_> {
        self.case("first render", "main").before_each(|| {
            end_workers(&self.place);
            let _ = fs::remove_dir_all(self.place.path(".cache"));
        })
    }

    /// Of the process that runs in this place's cache, where there is a `/proc`.
    fn print_memory(&self) {
        for process in fs::read_dir("/proc").into_iter().flatten().flatten().map(|it| it.path()) {
            if process
                .join("cwd")
                .read_link()
                .is_ok_and(|dir| dir.starts_with(self.place.path(".cache")))
            {
                let status = fs::read_to_string(process.join("status")).unwrap();
                let [now, peak] = ["VmRSS:", "VmHWM:"].map(|name| {
                    let line = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
                    line.trim_end_matches("kB").trim().parse::<f64>().unwrap() * 1024.0 / 1e6
                });
                println!(
                    "\nThe watcher holds {now:.0} MB after all that, and {peak:.0} MB at its peak."
                );
            }
        }
    }
}

impl Drop for Renderer<'_> {
    fn drop(&mut self) {
        end_workers(&self.place);
    }
}
