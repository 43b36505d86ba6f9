//! The default line in a repository, beside `git status`.

use std::time::Duration;
use std::{fs, thread};

use super::git_repository::{Repository, end_workers};
use super::home::ScratchHome;
use super::measure::{Case, compare};

/// With time enough, so that a slow answer is timed in full instead of being cut short.
const PATIENT: &str = "layout.deadline_ms = 30000\n";

const SWEPT: &str = "segments.git_status.watch = 'never'\n";

const WITH_DIFF: &str = "'git_status', 'git_diff'";

/// Which targets hold at a repository's size.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Targets {
    None,
    Sweep,
    All,
}

pub fn run_300() {
    let repository = Repository::generated(300);
    let default = Renderer::new(&repository, "");
    let baseline = || repository.git_status(&default.place);
    let unchanged = default.case("default settings", "!3").at_most(0.85);
    compare("300 files, nothing changed", [baseline(), unchanged]);
    compare("300 files, after one edit", [baseline(), default.after_edit("default settings")]);
    repository.undo_edit();
    compare("300 files, with no cache", [baseline(), default.cold("!3")]);
}

pub fn run_10k() {
    large("10,000 files", &Repository::generated(10_000), Targets::Sweep);
}

pub fn run_100k() {
    large("100,000 files", &Repository::generated(100_000), Targets::All);
}

pub fn run_huge() {
    large("500,000 files", &Repository::generated(500_000), Targets::None);
}

pub fn run_real() {
    match Repository::real() {
        Some(repository) => large("A real tree", &repository, Targets::All),
        None => println!("\nTo time a real tree, name its repository in `PLIMSOLL_BENCH_TREE`."),
    }
}

pub fn run_tags() {
    let on_branch = Repository::generated(300);
    let detached = [20_000, 45_000].map(Repository::with_tags);
    let theme = "rows = ['branch']";
    let [branch, some, more] =
        [&on_branch, &detached[0], &detached[1]].map(|it| Renderer::new(it, theme));
    let cat = branch.place.cat(&branch.place.payload_in(&on_branch.path));
    let cases = [
        branch.case("on a branch", "main"),
        some.case("among 20,000 tags", "#v19999"),
        more.case("among 45,000 tags", "#v44999"),
    ];
    compare("A detached `HEAD`, repeated", [cat].into_iter().chain(cases));
}

/// The commit's own segments, in a small repository, a large one and one with many tags.
pub fn run_commit() {
    for (title, repository, tag) in [
        ("300 files", Repository::generated(300), "–"),
        ("100,000 files", Repository::generated(100_000), "–"),
        ("45,000 tags", Repository::with_tags(45_000), "v44999"),
    ] {
        let segments = [("branch", ""), ("commit", "ago"), ("git_upstream", ""), ("git_tag", tag)];
        let renderers = segments
            .map(|(name, _)| Renderer::new(&repository, &format!("{PATIENT}rows = ['{name}']")));
        let cases = || segments.iter().zip(&renderers);
        let place = &renderers[0].place;
        let cat = || [place.cat(&place.payload_in(&repository.path))].into_iter();
        let unchanged =
            cases().map(|((name, expected), it)| it.case(&format!("`{name}`"), expected));
        compare(&format!("The commit, {title}, nothing changed"), cat().chain(unchanged));
        let first = cases().map(|((name, expected), it)| {
            it.case(&format!("`{name}`"), expected).before_each(|| it.forget())
        });
        compare(&format!("The commit, {title}, with no cache"), cat().chain(first));
    }
}

fn large(title: &str, repository: &Repository, targets: Targets) {
    let sweep = Renderer::new(repository, &format!("{PATIENT}{SWEPT}"));
    let unwatched = Renderer::new(repository, PATIENT);
    let _all_watches = take_all_watches(&unwatched.place);
    let server = Renderer::new(repository, "");
    let baseline = || repository.git_status(&sweep.place);
    let table = |state: &str, cases: Vec<Case>| compare(&format!("{title}, {state}"), cases);
    let from = |least: Targets, ratio: f64| (targets >= least).then_some(ratio);

    server.warm_up();
    let cat = server.place.cat(&server.place.payload_in(&repository.path));
    table(
        "server at rest",
        vec![cat, server.case("server", "!3").at_most(from(Targets::All, 2.3))],
    );
    table(
        "nothing changed",
        vec![
            baseline(),
            sweep.case("sweep", "!3").at_most(from(Targets::Sweep, 0.5)),
            unwatched.case("server with no source", "!3").at_most(from(Targets::All, 0.4)),
        ],
    );
    drop(unwatched);

    // The same server goes on, but is waited for.
    server.place.write(".config/plimsoll/theme.toml", PATIENT);
    table(
        "after one edit",
        vec![
            baseline(),
            sweep.after_edit("sweep").at_most(from(Targets::Sweep, 0.8)),
            server.after_edit("server").at_most(from(Targets::All, 0.05)),
        ],
    );
    let after = |command: &str,
                 expected: &str,
                 [undo, change]: [fn(&Repository); 2],
                 most: [Option<f64>; 2]| {
        let cases =
            [("sweep", &sweep, most[0]), ("server", &server, most[1])].map(|(name, it, most)| {
                it.after(name, expected, undo, change)
                    .at_most(most.and_then(|it| from(Targets::All, it)))
            });
        table(&format!("after {command}"), [baseline()].into_iter().chain(cases).collect());
    };
    let unstage = |repository: &Repository| {
        repository.undo_edit();
        repository.add();
        repository.edit();
    };
    after("`git add`", "+2", [unstage, Repository::add], [Some(0.6), Some(0.15)]);
    repository.undo_edit();
    repository.add();
    after("a commit", "!3", [Repository::undo_commit, Repository::commit], [Some(0.6), Some(0.15)]);
    repository.undo_commit();
    repository.branch_off();
    after(
        "a switch of 100 files",
        "other",
        [|it| it.switch("main"), |it| it.switch("other")],
        [None, Some(0.2)],
    );
    repository.switch("main");
    repository.stash();
    after("a stash", "?1", [Repository::unstash, Repository::stash], [None, Some(0.15)]);
    repository.unstash();
    repository.edit();
    after("a reset", "!5", [Repository::add, Repository::reset], [None, Some(0.15)]);
    // A reset leaves the index without the file's size.
    repository.undo_edit();
    repository.add();
    server.print_memory();
    diff(title, &server, from(Targets::All, 0.05));
    converted_diff(title, &server, from(Targets::All, 0.25));
    monitored(title, &server, from(Targets::All, 0.15));
    drop(server);

    let cold = Renderer::new(repository, "");
    let first_counts = cold.cold("?1").until_expected().at_most(from(Targets::All, 0.8));
    table("from no cache to the first true counts", vec![baseline(), first_counts]);
}

fn diff(title: &str, server: &Renderer, target: Option<f64>) {
    let Renderer { place, repository } = server;
    let cat = place.cat(&place.payload_in(&repository.path));
    compare(
        &format!("{title}, `git_diff` at rest"),
        [cat, server.with_row("`git_status` alone", "'git_status'", "?1"), server.with_diff()],
    );
    diff_after_edit(&format!("{title}, `git_diff` after one edit"), server, target);
}

fn converted_diff(title: &str, server: &Renderer, target: Option<f64>) {
    server.repository.convert_edited_file(true);
    diff_after_edit(&format!("{title}, the same for a file that git must judge"), server, target);
    server.repository.convert_edited_file(false);
}

fn diff_after_edit(title: &str, server: &Renderer, target: Option<f64>) {
    let Renderer { place, repository } = server;
    let after = |name: &str, edit: fn(&Repository)| {
        let mut catch_up = server.with_diff();
        server.with_row(name, WITH_DIFF, "m-").at_most(target).before_each(move || {
            repository.undo_edit();
            catch_up.output();
            edit(repository);
        })
    };
    let edits =
        [after("of the same size", Repository::edit), after("longer", Repository::lengthen)];
    compare(title, [repository.git_diff(place)].into_iter().chain(edits));
    repository.undo_edit();
}

/// Beside a `git status` that has the monitor too.
fn monitored(title: &str, server: &Renderer, target: Option<f64>) {
    let Renderer { place, repository } = server;
    if !repository.start_monitor() {
        return println!("\nTo time git's monitor, put a git that has one on the `PATH`.");
    }
    server.warm_up();
    let edited = server.after("server", "!5", Repository::undo_edit, Repository::edit);
    let cases = [repository.git_status(place), edited.at_most(target)];
    compare(&format!("{title}, with git's monitor, after one edit"), cases);
    repository.undo_edit();
    repository.stop_monitor();
}

/// While these are held, a server in this place gets no watches from Linux.
fn take_all_watches(place: &ScratchHome) -> Vec<fs::File> {
    let take = |share| {
        let lock = place.write(&format!(".cache/plimsoll/common/git-watches-{share}.lock"), "");
        let lock = fs::File::open(lock).unwrap();
        lock.lock().map(|()| lock).unwrap()
    };
    (0..32).map(take).collect()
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
        let mut payload = self.place.payload_in(&self.repository.path);
        let case = self.place.render(name, &payload).expect(expected);
        // Each render follows activity, or it might skip its sweep.
        case.input_by(move || {
            payload["cost"]["total_api_duration_ms"] = fastrand::u32(..).into();
            payload.to_string()
        })
    }

    fn with_row(&self, name: &str, row: &str, expected: &str) -> Case<'_> {
        let theme = self.place.write(&format!("{name}.toml"), format!("{PATIENT}rows = [{row}]"));
        let mut case = self.case(name, expected);
        case.command.env("PLIMSOLL_THEME", theme);
        case
    }

    fn with_diff(&self) -> Case<'_> {
        self.with_row("with `git_diff`", WITH_DIFF, "m-")
    }

    /// Renders until the answer is current, and long enough after for a server to be ready.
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

    fn cold(&self, expected: &str) -> Case<'_> {
        self.case("first render", expected).before_each(|| self.forget())
    }

    /// Ends its workers and removes its cache.
    fn forget(&self) {
        end_workers(&self.place);
        let _ = fs::remove_dir_all(self.place.path(".cache"));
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
                    "\nThe server holds {now:.0} MB after all that, and {peak:.0} MB at its peak."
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
