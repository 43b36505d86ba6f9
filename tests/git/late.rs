//! When the answer misses the deadline, or the cache is of no use.

use std::{env, fs};

use super::pair::{BASE, Pair};
use super::repo::Repo;
use crate::support::wait_until;

#[test]
fn a_late_answer_is_pending_and_then_stale_and_is_finished_in_the_background() {
    for watch in ["never", "always"] {
        let repo = Repo::bare_project("", "");
        let set_deadline = |ms: u32| {
            let theme = format!(
                "rows = [['branch', 'git_status']]\nlayout.deadline_ms = {ms}\n\
                 segments.git_status.watch = '{watch}'"
            );
            repo.sandbox.write(".config/plimsoll/theme.toml", theme);
        };
        // A rename takes git to judge, and this one waits while there is a `~/gate`.
        repo.sh(&format!(
            "git init -q; {BASE}; git mv src/a src/z; mkdir ~/slow
             printf '#!/bin/sh\\nwhile [ -e ~/gate ]; do sleep 0.02; done\\nexec %s \"$@\"' \"$(command -v git)\" >~/slow/git
             chmod +x ~/slow/git"
        ));
        let path = format!("{}:{}", repo.sandbox.path("slow").display(), env::var("PATH").unwrap());
        let line = || {
            repo.draw(repo.sandbox.command(crate::support::BINARY).env("PATH", &path), "project")
        };

        for (change, late, answer) in [("true", "main …", 1), ("git mv src/b src/y", "main ~+1", 2)]
        {
            repo.sh(&format!("{change}; touch ~/gate"));
            set_deadline(1000);
            // On a busy machine even the mark can be late.
            wait_until(late, || {
                let line = line();
                assert!([late, "main", ""].contains(&line.as_str()), "{line}");
                line == late
            });
            repo.sh("rm ~/gate");
            let finished = format!("grep -q '\"staged\":{answer}' ~/.cache/*/common/*.last");
            wait_until("the work is finished", || repo.try_sh(&finished).code == Some(0));
            set_deadline(30_000);
            assert_eq!(line(), format!("main +{answer}"));
        }
    }
}

#[test]
fn a_damaged_snapshot_is_a_miss() {
    let Pair { repo, .. } = Pair::with_base();
    repo.sh("rm top; touch new; sleep 0.2");
    assert_eq!(repo.line(), "main !1 ?1");
    let name = repo.sh("cd; ls .cache/*/common/*.snapshot");
    let whole = fs::read(repo.sandbox.path(&name)).unwrap();
    for place in (0..whole.len()).step_by(whole.len() / 20) {
        let mut flipped = whole.clone();
        flipped[place] ^= 1;
        for damaged in [&flipped, &whole[..place]] {
            repo.sandbox.write(&name, damaged);
            assert_eq!(repo.line(), "main !1 ?1");
        }
    }
}

#[test]
fn with_nowhere_to_save_the_answer_is_still_right() {
    let Pair { repo, .. } = Pair::with_base();
    repo.sh("rm top; touch ~/.cache");
    assert_eq!(repo.line(), "main !1");
    repo.sh("rm src/a");
    assert_eq!(repo.line(), "main !2");
}
