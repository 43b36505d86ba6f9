//! Git's own monitor as the server's source of changes.

use super::pair::Pair;

#[test]
fn the_server_follows_gits_monitor_as_it_comes_and_goes() {
    let pair = Pair::with_base();
    pair.follow(&["rm top"]);
    if !pair.repo.start_monitor() {
        return;
    }
    let answers = pair.follow(&[
        "echo x >docs/d",
        "mv src moved; mkdir -p new/deep; touch new/deep/e",
        "git fsmonitor--daemon stop; mv moved src",
        "git fsmonitor--daemon start; rm -r new",
        "git checkout -q .",
    ]);
    assert_eq!(answers, ["!2", "!5 ?2", "!2 ?1", "!2", ""]);
}

/// With a stand-in, which every version of git can have.
#[cfg(unix)]
mod stand_in {
    use std::io::{Read, Write};
    use std::os::unix::net::UnixListener;
    use std::sync::{Arc, Mutex};
    use std::thread;

    use super::super::pair::BASE;
    use super::super::repo::Repo;

    /// What it answers, or with nothing that it hangs, and the tokens that it was asked with.
    #[derive(Default)]
    struct Script {
        answer: Option<String>,
        asked: Vec<String>,
    }

    struct Monitored {
        repo: Repo,
        script: Arc<Mutex<Script>>,
    }

    impl Monitored {
        fn new() -> Self {
            let repo = Repo::bare_project("'git_status'", "segments.git_status.watch = 'always'");
            repo.sh(&format!("git init -q; {BASE}; sleep 0.2"));
            let socket = repo.sandbox.path("project/.git/fsmonitor--daemon.ipc");
            let (listener, script) =
                (UnixListener::bind(socket).unwrap(), Arc::<Mutex<Script>>::default());
            let shared = Arc::clone(&script);
            thread::spawn(move || {
                let mut unanswered = Vec::new();
                for mut client in listener.incoming().flatten() {
                    let mut question = [0; 100];
                    let length = client.read(&mut question).unwrap();
                    let mut script = shared.lock().unwrap();
                    script.asked.push(String::from_utf8_lossy(&question[4..length - 4]).into());
                    match &script.answer {
                        Some(it) => write!(client, "{:04x}{it}0000", it.len() + 4).unwrap(),
                        None => unanswered.push(client),
                    }
                }
            });
            let monitored = Self { repo, script };
            assert_eq!(monitored.after("true", "builtin:a:1\0/\0"), "");
            monitored
        }

        fn after(&self, change: &str, answer: &str) -> String {
            self.script.lock().unwrap().answer = Some(answer.into());
            self.repo.sh(change);
            self.repo.line()
        }
    }

    #[test]
    fn only_what_it_names_is_looked_at_however_it_spells_that() {
        let it = Monitored::new();
        assert_eq!(it.after("rm src/deep/c docs/d", "builtin:a:1\0"), "");
        assert_eq!(it.after("true", "builtin:a:2\0SRC/Deep/C\0"), "!1");
        assert_eq!(it.after("true", "builtin:a:3\0docs/\0"), "!2");
        assert_eq!(it.after("rm top", "builtin:b:0\0/\0"), "!3");
    }

    #[test]
    fn the_token_moves_on_only_with_the_index_so_that_gits_own_stays_good() {
        let it = Monitored::new();
        it.after("rm top", "builtin:a:2\0top\0");
        it.after("rm docs/d", "builtin:a:3\0docs/d\0top\0");
        assert_eq!(it.after("git add top", "builtin:a:3\0"), "+1 !1");
        let asked = &it.script.lock().unwrap().asked;
        assert_eq!(asked[asked.len() - 3..], ["builtin:a:1", "builtin:a:1", "builtin:a:3"]);
    }

    #[test]
    fn a_copy_of_a_worktree_does_not_go_by_the_monitor_of_the_original() {
        let it = Monitored::new();
        it.repo.sh("git worktree add -q ../original; cp -R ../original ../copy
                    ln -s ../../fsmonitor--daemon.ipc .git/worktrees/original/");
        let lines = || ["original", "copy"].map(|dir| it.repo.line_in(dir));
        assert_eq!(lines(), ["", ""]);
        it.after("sleep 0.2", "builtin:a:1\0");
        // The monitor reports neither.
        it.repo.sh("rm ../original/src/deep/c ../copy/src/deep/c");
        assert_eq!(lines(), ["", "!1"]);
    }

    #[test]
    fn one_that_hangs_is_done_without_and_asked_no_more() {
        let it = Monitored::new();
        *it.script.lock().unwrap() = Script::default();
        for (change, line) in [("rm top", "!1"), ("rm docs/d", "!2")] {
            it.repo.sh(change);
            assert_eq!(it.repo.line(), line);
        }
        assert_eq!(it.script.lock().unwrap().asked.len(), 1);
    }
}
