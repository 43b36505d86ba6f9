//! Random histories again, with each render sharing one core with eight busy processes.

use std::path::PathBuf;
use std::process::{Child, Command};

use super::differential::histories;
use super::pair::{MODES, Pair, stored};
use crate::support::{BINARY, DEADLINE, wait_until};

/// Processes that keep one core busy until this is dropped.
struct Load {
    core: String,
    spinners: Vec<Child>,
}

impl Load {
    fn new() -> Self {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let allowed = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
        let core = allowed.unwrap().trim().split(['-', ',']).next().unwrap().to_owned();
        // Each ends by itself if the test is killed.
        let spin = ["-c", &core, "sh", "-c", "while kill -0 $PPID; do :; done"];
        let spinners =
            (0..8).map(|_| Command::new("taskset").args(spin).spawn().unwrap()).collect();
        Self { core, spinners }
    }

    fn line(&self, pair: &Pair, mode: &str, deadline_ms: u32) -> String {
        let theme = format!(
            "rows = [['branch', 'git_status']]\nlayout.deadline_ms = {deadline_ms}\n[segments]\n\
             branch.format = 'on'\ngit_status = {{ watch = '{mode}', format = '$all( $stashed)' }}"
        );
        pair.repo.sandbox.write(&format!("{mode}.toml"), theme);
        let mut command = pair.repo.sandbox.command("taskset");
        pair.line(mode, command.args(["-c", &self.core, BINARY]).env_remove(DEADLINE))
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        for spinner in &mut self.spinners {
            spinner.kill().unwrap();
            spinner.wait().unwrap();
        }
    }
}

#[test]
fn under_load_every_line_is_right_or_marked_and_nothing_is_left_behind() {
    let load = Load::new();
    let (mut exact, mut marked) = (0, 0);
    for mut history in histories(45) {
        let pair = history.repository();
        let git_dir = pair.repo.sandbox.path("project/.git");
        let mut server = None;
        while let Some(step) = history.take_step(&pair) {
            let (expected, printed) = pair.expected();
            let before = stored(&git_dir);
            for mode in MODES {
                // Shorter deadlines end renders at every stage.
                let deadline_ms =
                    if history.random.bool() { 250 } else { history.random.u32(1..250) };
                let line = load.line(&pair, mode, deadline_ms);
                let counts = line.trim_start_matches("on").trim_start_matches("git …").trim();
                if counts == expected && !line.is_empty() {
                    exact += 1;
                } else {
                    let is_marked = counts.starts_with(['~', '…'])
                        || line == "git …"
                        || line.ends_with("the theme could not be read in time");
                    assert!(
                        is_marked,
                        "{mode}: `{line}`, not `{expected}`, after {step}\n{printed}"
                    );
                    marked += 1;
                }
            }
            assert!(stored(&git_dir) == before, ".git was changed after {step}");
            let stays = |file: &PathBuf| !file.to_string_lossy().ends_with("once.socket");
            let socket = pair.repo.sockets().into_iter().find(stays);
            let made = socket.map(|socket| socket.metadata().unwrap().modified().unwrap());
            assert!(server.is_none() || made == server, "a healthy server was replaced: {step}");
            server = made;
        }
        pair.repo.try_sh("git fsmonitor--daemon stop");
        let before = stored(&git_dir);
        wait_until("no process of ours is left", || {
            pair.repo.stop_servers();
            pair.repo.processes().is_empty()
        });
        assert!(stored(&git_dir) == before, ".git was changed by a worker");
    }
    println!("{exact} lines were exact, and {marked} marked");
    assert!(exact > 0);
}
