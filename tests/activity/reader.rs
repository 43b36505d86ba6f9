//! The reader's place, kept through whatever happens to files and renders.

use std::fs::{self, File};
use std::io::Write;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::session::*;
use crate::support::BINARY;

const ALL: &[&str] = &["tools", "agents", "todos", "tokens", "compactions", "mode"];

/// More than a render reads itself.
const HUGE: usize = 9 << 20;

#[test]
fn a_new_session_borrows_nothing_and_a_theme_without_these_segments_reads_nothing() {
    let session = Session::showing(ALL);
    session.append(".claude/projects/project/older.jsonl", response("a", 5) + &launch("x"));
    assert_eq!(session.line(), "–");
    assert_eq!(session.after(""), "–");
    assert_eq!(session.0.render("{}"), "–");

    let session = Session::showing(&["model"]);
    session.after(response("a", 5));
    assert!(session.saved().is_empty());
}

#[test]
#[cfg(unix)]
fn a_pipe_in_place_of_the_transcript_is_not_waited_for() {
    let session = Session::showing(ALL);
    let path = session.append(TRANSCRIPT, "");
    fs::remove_file(&path).unwrap();
    assert_eq!(session.0.feed(session.0.command("mkfifo").arg(path), "").code, Some(0));
    assert_eq!(session.line(), "tools – │ agents – │ todo – │ tokens – │ compacted – │ mode –");
}

#[test]
fn only_what_is_new_is_read() {
    let session = Session::showing(&["tokens"]);
    let padding = long_result("t", 5000);
    assert_eq!(session.after(response("a", 100) + &padding), "100");
    let mut file = File::options().write(true).open(session.0.path(TRANSCRIPT)).unwrap();
    file.write_all(response("b", 500).as_bytes()).unwrap();
    assert_eq!(session.after(response("c", 1)), "101");
}

#[test]
fn a_half_written_line_counts_once_it_is_whole() {
    let session = Session::showing(&["tokens"]);
    let line = response("b", 10);
    let (start, end) = line.trim_end().split_at(line.find('}').unwrap() + 1);
    assert_eq!(session.after(response("a", 1) + start), "1");
    assert_eq!(session.after(end), "11");
    assert_eq!(session.after(format!("\n{}", response("c", 100))), "111");
}

#[test]
fn odd_lines_cost_nothing_but_a_lost_response_is_owned_up_to() {
    let session = Session::showing(&["tokens"]);
    let odd = response("b", 10).replace("[]", r#"[{"type":"text","text":"\ud83d"}]"#);
    let text = format!("\u{feff}{}\nnull\n[1]\n{{\"type\":7}}\n{odd}", response("a", 1));
    assert_eq!(session.after(text.replace('\n', "\r\n")), "11");
    assert_eq!(session.after(b"\xff\x00\"\\\n"), "11");
    assert_eq!(session.after(&response("c", 100)[..40]), "11");
    assert_eq!(session.after(response("d", 100) + &response("e", 5)), "≥16");

    let absurd = response("a", 1) + &response("b", u64::MAX);
    assert_eq!(Session::showing(&["tokens"]).after(absurd), "≥1");
}

#[test]
fn a_truncated_replaced_or_removed_transcript_is_read_afresh() {
    let session = Session::showing(&["tokens"]);
    let path = session.0.path(TRANSCRIPT);
    assert_eq!(session.after(response("a", 1) + &response("b", 10)), "11");
    fs::write(&path, response("a", 1)).unwrap();
    assert_eq!(session.line(), "1");
    fs::write(&path, response("c", 2) + &response("d", 20)).unwrap();
    assert_eq!(session.line(), "22");
    let other = session.0.write("other", response("e", 3) + &response("f", 30) + "\n");
    fs::rename(other, &path).unwrap();
    assert_eq!(session.line(), "33");
    fs::remove_file(path).unwrap();
    assert_eq!(session.line(), "–");
}

#[test]
fn subagents_are_followed_however_many_there_are() {
    let session = Session::showing(&["tokens"]);
    for number in 0..30 {
        let path = session.subagent(&format!("agent-{number}"), response(number, 1));
        let time = SystemTime::now() - Duration::from_secs(1000 - number);
        File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    }
    let nested = session.subagent("workflows/run/agent-n", response("n", 5));
    assert_eq!(session.after(response("main", 100)), "135");
    session.subagent("agent-29", response("watched", 100));
    assert_eq!(session.line(), "235");

    // The table of ids grows, and moves the list of files that are not watched.
    session.after((1000..2000).map(|id| response(id, 0)).collect::<String>());
    session.subagent("agent-0", response("resumed", 100));
    let resume =
        call("m", "t", "SendMessage", json!({})) + &result("t", json!({"resumedAgentId": "0"}));
    assert_eq!(session.after(resume), "335");

    session.subagent("agent-1", response("unannounced", 100));
    let session = session.at(10);
    assert_eq!(session.line(), "435");
    fs::remove_file(nested).unwrap();
    assert_eq!(session.line(), "430");
}

#[test]
fn a_huge_read_is_pending_or_stale_until_the_worker_has_finished() {
    let session = Session::showing(&["tokens", "mode"]);
    let mode = entry(json!({"type": "permission-mode", "permissionMode": "plan"}));
    session.subagent("agent-a", long_result("t", HUGE) + &response("b", 10));
    let pending = session.after(mode + &response("a", 1));
    assert_eq!(pending, "tokens … │ mode …");
    assert!(session.line_after(&pending).starts_with("11 "));

    let stale = session.after(long_result("u", HUGE) + &response("c", 100));
    assert!(stale.starts_with("~11 ") && stale.ends_with("~mode plan"), "{stale}");
    assert!(session.line_after(&stale).starts_with("111 "));
}

#[test]
fn a_very_long_line_is_understood_and_one_past_the_limit_is_owned_up_to() {
    let session = Session::showing(&["tokens", "tools"]);
    let write = json!({"content": "\"é\"\n".repeat(600_000), "file_path": "/a/big.txt"});
    assert!(session.after(response("m", 1) + &call("m", "t", "Write", write)).contains("big.txt"));
    assert!(session.after(long_result("t", 6 << 20)).ends_with(" Write ×1"));
    assert!(!session.line().contains('▸'));

    let endless = format!("{{\"list\":[{}1]}}\n", "1,".repeat(3 << 20));
    assert!(session.after(endless + &response("b", 10)).starts_with("≥11 "));
}

#[test]
fn a_damaged_or_unwritable_cache_changes_nothing() {
    let session = Session::showing(&["tokens"]);
    assert_eq!(session.after(response("a", 1)), "1");
    let [saved] = &session.saved()[..] else { panic!("one file is saved") };
    let whole = fs::read(saved).unwrap();
    let flipped = |index: usize| {
        let mut bytes = whole.clone();
        bytes[index] ^= 0x80;
        bytes
    };
    let cut = whole[..whole.len() / 2].to_vec();
    for damaged in (0..24).step_by(3).chain([whole.len() - 9]).map(flipped).chain([cut]) {
        fs::write(saved, damaged).unwrap();
        assert_eq!(session.after(response("a", 1)), "1");
    }

    let session = Session::showing(&["tokens"]);
    session.0.write(".cache", "not a folder");
    assert_eq!(session.after(response("a", 1)), "1");
    assert_eq!(session.after(response("b", 1)), "2");
    assert_eq!(session.after(long_result("t", HUGE)), "tokens –");
}

#[test]
fn a_render_that_finds_the_reader_busy_shows_the_last_totals_as_stale() {
    let session = Session::showing(&["tokens"]);
    assert_eq!(session.after(response("a", 1)), "1");
    let busy = File::open(session.saved()[0].with_extension("lock")).unwrap();
    busy.lock().unwrap();
    assert_eq!(session.after(response("b", 10)), "~1");
    let _ = busy.unlock();
    assert_eq!(session.line(), "11");
}

#[test]
fn renders_that_overlap_and_are_killed_leave_the_totals_exact() {
    let session = Session::showing(&["tokens"]);
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 1..=40 {
        let lines = (0..round * 20).rev().take(60).map(|id| response(id, 1));
        session.append(TRANSCRIPT, lines.collect::<String>());
        let mut renders = [(); 4].map(|()| session.0.command(BINARY).spawn().unwrap());
        for render in &mut renders {
            write!(render.stdin.take().unwrap(), "{}", session.0.payload()).unwrap();
        }
        for victim in &mut renders[..2] {
            std::thread::sleep(Duration::from_micros(rng.u64(..4000)));
            victim.kill().unwrap();
        }
        let total = (round * 20).to_string();
        for line in renders.map(|render| session.0.finish(render).stdout) {
            let is_marked = line.is_empty() || line.starts_with('~') || line == "tokens …\n";
            assert!(is_marked || line.trim() == total, "{line:?} for {total}");
        }
        assert_eq!(session.line(), total);
    }
}
