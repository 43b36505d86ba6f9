//! Many renders at once, cancelled at random as the host cancels them.
//! `PLIMSOLL_SOAK_RENDERS` says how many.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Instant, UNIX_EPOCH};
use std::{env, thread};

use serde_json::Value as Json;

use crate::git::repo::Repo;
use crate::support::{BINARY, Sandbox, files_under, in_repository, recording, wait_until};

const KILLED: Option<i32> = if cfg!(windows) { Some(1) } else { None };
const SESSIONS: u64 = 16;
const TRANSCRIPT: &str = ".claude/projects/project/session.jsonl";
const ROW: &str = "'model', 'branch', 'git_status', 'context', 'tokens', 'command', 'spend'";
const OPTIONS: &str = "[segments]\ngit_status.watch = 'never'\nspend.format = '$today'\n\
                       command = { run = 'echo hello', every = '0s' }";

/// A session that has spent a cent for each step.
fn payload(sandbox: &Sandbox, session: u64, step: u64) -> Json {
    let mut payload = if step == 0 { recording("startup") } else { sandbox.payload() };
    payload["workspace"] = sandbox.payload()["workspace"].take();
    payload["session_id"] = format!("session-{session}").into();
    payload["cost"]["total_cost_usd"] = (step as f64 / 100.0).into();
    payload
}

fn backdate(file: &Path) {
    File::options().write(true).open(file).unwrap().set_modified(UNIX_EPOCH).unwrap();
}

/// On Unix the host gives a render a process group, and signals that.
fn start(command: &mut Command) -> Child {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command.spawn().unwrap()
}

#[cfg(unix)]
fn cancel(render: &mut Child, is_by_force: bool) {
    use rustix::process::{Pid, Signal, kill_process_group};
    let signal = if is_by_force { Signal::KILL } else { Signal::TERM };
    let _ = kill_process_group(Pid::from_child(render), signal);
}

#[cfg(windows)]
fn cancel(render: &mut Child, _is_by_force: bool) {
    let _ = render.kill();
}

/// Gives the git snapshot and the transcript's reader news to save, and changes no count.
fn stir(sandbox: &Sandbox) {
    backdate(&sandbox.path("project/clean"));
    let mut transcript = File::options().append(true).open(sandbox.path(TRANSCRIPT)).unwrap();
    transcript.write_all(b"{\"type\":\"ai-title\"}\n").unwrap();
}

/// Each segment is right, or says that it is stale or pending. Git always has the time it needs.
fn assert_true(line: &str, truth: &str, most_spent: f64) {
    let mut shown: Vec<_> = line.trim_end().split(" │ ").collect();
    let spent = shown.pop().unwrap().trim_start_matches(['~', '$']);
    assert!(spent == "…" || spent.parse::<f64>().unwrap() <= most_spent, "{line}");
    let truth: Vec<_> = truth.split(" │ ").collect();
    assert_eq!(shown[..3], truth[..3], "{line}");
    for segment in shown[3..].iter().map(|text| text.trim_start_matches('~')) {
        assert!(segment == "tokens …" || truth.contains(&segment), "{line}");
    }
}

#[test]
fn cancelled_renders_leave_no_wrong_line_no_damage_and_no_litter() {
    let renders = env::var("PLIMSOLL_SOAK_RENDERS").map_or(320, |count| count.parse().unwrap());
    let steps = renders / SESSIONS;
    let most_spent = (steps * SESSIONS) as f64 / 100.0;
    let repo = Repo::bare_project(ROW, OPTIONS);
    let sandbox = &repo.sandbox;
    repo.sh("git init -qb main; touch clean edited; git add .; git commit -qm a; echo 1 >edited");
    sandbox
        .write(TRANSCRIPT, fs::read(in_repository("tests/transcripts/todo-write.jsonl")).unwrap());
    let watching = "extends = '.config/plimsoll/theme.toml'\nsegments.git_status.watch = 'always'";
    let watching = sandbox.write("watching.toml", watching);
    let truth = sandbox.render(payload(sandbox, 0, 1));
    assert!(truth.contains("main !1") && truth.ends_with("hello │ $0.01"), "{truth}");

    let session = |session: u64| {
        let mut random = fastrand::Rng::with_seed(session);
        let started = Instant::now();
        sandbox.render(payload(sandbox, session, 0));
        let (mut usual_time, mut cancelled) = (started.elapsed(), 0);
        for step in 1..=steps {
            stir(sandbox);
            let mut command = sandbox.command(BINARY);
            command.envs(random.bool().then_some(("PLIMSOLL_THEME", &watching)));
            let started = Instant::now();
            let mut render = start(&mut command);
            let input = payload(sandbox, session, step).to_string();
            render.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
            let is_doomed = random.bool();
            if is_doomed {
                thread::sleep(usual_time.mul_f64(random.f64()));
                cancel(&mut render, random.u8(..4) == 0);
            }
            let run = sandbox.finish(render);
            match run.code {
                KILLED if is_doomed => cancelled += 1,
                Some(0) => assert_true(&run.stdout, &truth, most_spent),
                _ => panic!("{run}"),
            }
            if !is_doomed {
                usual_time = started.elapsed();
            }
        }
        sandbox.render(payload(sandbox, session, steps));
        cancelled
    };
    let cancelled: u64 = thread::scope(|scope| {
        let sessions: Vec<_> = (0..SESSIONS).map(|n| scope.spawn(move || session(n))).collect();
        sessions.into_iter().map(|session| session.join().unwrap()).sum()
    });
    println!("{cancelled} of {renders} renders were cancelled");
    assert!(cancelled > 0);

    let settle = || {
        wait_until("every worker has ended", || {
            sandbox.run(&["uninstall"]);
            repo.workers().is_empty()
        });
        sandbox.settle();
    };
    settle();
    // What a killed writer left is removed by a write ten seconds later.
    let cache = || files_under(&sandbox.path(".cache"));
    let half_written =
        || cache().into_iter().filter(|file| file.parent().unwrap().ends_with("incoming"));
    half_written().for_each(|file| backdate(&file));
    stir(sandbox);
    let expected = truth.replace("$0.01", &format!("${most_spent:.2}"));
    assert_eq!(sandbox.render(payload(sandbox, 0, steps)), expected);
    settle();
    assert_eq!(half_written().count(), 0);

    let bytes: u64 = cache().iter().map(|file| file.metadata().unwrap().len()).sum();
    let bytes = bytes - fs::metadata(BINARY).unwrap().len();
    println!("the cache holds {} files of {bytes} bytes, and a copy of the binary", cache().len());
    assert!(cache().len() as u64 <= 6 * SESSIONS + 12 && bytes < 1 << 20);
    let report: Json = serde_json::from_str(&sandbox.run(&["spend", "--json"]).stdout).unwrap();
    assert_eq!(report["unreadable_lines"], 0);
    assert_eq!(repo.sh("git fsck && git status --short"), " M edited");
    assert!(repo.lock_files().is_empty());
}
