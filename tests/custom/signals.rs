//! Commands, signals and process groups.

use std::io::Write;
use std::os::unix::process::CommandExt;

use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process};

use super::*;

fn pid(text: &str) -> Pid {
    Pid::from_raw(text.parse().unwrap()).unwrap()
}

fn has_ended(process: &str) -> bool {
    let status = fs::read_to_string(format!("/proc/{process}/stat"));
    test_kill_process(pid(process)).is_err() || status.is_ok_and(|status| status.contains(") Z "))
}

/// Only Linux lists them.
fn descendants(process: &str) -> Vec<String> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.filter_map(|task| fs::read_to_string(task.path().join("children")).ok()).collect();
    lists.split_whitespace().flat_map(|one| [descendants(one), vec![one.into()]].concat()).collect()
}

#[test]
fn a_command_outlives_a_render_that_the_host_cancels() {
    let script = format!("echo >> ~/log; {UNTIL_RELEASED}; echo done");
    let sandbox = running(&script, "timeout = '1m'", PATIENT);
    let mut render = sandbox.command(BINARY).process_group(0).spawn().unwrap();
    write!(render.stdin.take().unwrap(), "{}", sandbox.payload()).unwrap();
    wait_until("it starts", || !log(&sandbox).is_empty());

    let id = render.id().to_string();
    descendants(&id).iter().for_each(|child| _ = kill_process(pid(child), Signal::TERM));
    kill_process_group(pid(&id), Signal::TERM).unwrap();
    assert_eq!(sandbox.finish(render).code, None);

    sandbox.write("go", "");
    sandbox.settle();
    assert_eq!((line(&sandbox).as_str(), log(&sandbox).len()), ("Opus 5.6 │ done", 1));
}

#[test]
fn a_time_out_ends_the_whole_process_group() {
    let logged = |program| format!("sh -c 'echo $$ >> ~/log; exec {program}'");
    let script = format!("{} | {}", logged("sleep 60"), logged("cat"));
    let sandbox = running(&script, "timeout = '3s'", BRIEF);
    assert_eq!(line(&sandbox), "Opus 5.6");
    wait_until("both start", || log(&sandbox).len() == 2);
    sandbox.settle();
    wait_until("both end", || log(&sandbox).iter().all(|process| has_ended(process)));
    assert!(sandbox.run(&["explain"]).stdout.contains("it failed: timed out after 3000 ms"));
}

#[test]
fn a_background_child_that_stays_is_ended_at_the_time_out() {
    let sandbox = running("sleep 60 & echo $! >> ~/log; echo shown", "timeout = '3s'", PATIENT);
    assert_eq!(settled_line(&sandbox), "Opus 5.6 │ shown");
    wait_until("it ends", || has_ended(&log(&sandbox)[0]));
}
