//! The spend ledger and `plimsoll spend`.

use std::io::Write;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use crate::support::{BINARY, NOW, Sandbox, in_repository, recording};

const LEDGER: &str = ".local/state/plimsoll/default/spend.jsonl";
const DAY: u64 = 86_400;
const TODAY_ONLY: &str = "rows = ['spend']\nsegments.spend.format = '$today'";

/// A session in one process of Claude Code.
#[derive(Clone, Copy)]
struct Client<'a> {
    sandbox: &'a Sandbox,
    session: u32,
    process: u32,
    now: u64,
    age_seconds: u64,
}

impl<'a> Client<'a> {
    fn new(sandbox: &'a Sandbox) -> Self {
        Self { sandbox, session: 0, process: 100, now: NOW, age_seconds: 3600 }
    }

    fn at(self, now: u64) -> Self {
        Self { now, ..self }
    }

    fn command(self) -> Command {
        let mut command = self.sandbox.command(BINARY);
        command.env("CLAUDE_PID", self.process.to_string());
        command.env("PLIMSOLL_NOW", self.now.to_string());
        command
    }

    fn payload(self, dollars: f64, prompt: Option<&str>) -> String {
        let cost = json!({"total_cost_usd": dollars, "total_duration_ms": self.age_seconds * 1000});
        json!({"session_id": self.session.to_string(), "prompt_id": prompt, "cost": cost})
            .to_string()
    }

    /// The render on starting, clearing or resuming.
    fn opens(self, dollars: f64) -> Self {
        self.sandbox.feed(&mut self.command(), self.payload(dollars, None));
        self
    }

    /// The render after a reply.
    fn reaches(self, dollars: f64) -> Self {
        self.sandbox.feed(&mut self.command(), self.payload(dollars, Some("prompt")));
        self
    }
}

fn report(sandbox: &Sandbox) -> Json {
    serde_json::from_str(&sandbox.run(&["spend", "--json"]).stdout).unwrap()
}

fn spent(sandbox: &Sandbox) -> f64 {
    report(sandbox)["totals"]["all"].as_f64().unwrap()
}

#[test]
fn the_default_line_records_a_real_session_once_and_in_private() {
    let sandbox = Sandbox::new();
    for name in
        ["startup", "first-reply", "several-replies", "after-compact", "reply-after-compact"]
    {
        let mut payload = recording(name);
        payload["session_id"] = recording("resumed")["session_id"].clone();
        sandbox.render(payload);
    }
    let ledger = sandbox.read(LEDGER);
    sandbox.render(recording("resumed"));
    assert_eq!(sandbox.read(LEDGER), ledger);
    sandbox.render(recording("after-clear"));
    assert_eq!(spent(&sandbox), 1.098903);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&sandbox.path(LEDGER).metadata().unwrap()) & 0o777,
        0o600
    );
}

#[test]
fn previews_and_replays_record_nothing() {
    let sandbox = Sandbox::new().theme(TODAY_ONLY);
    sandbox.write("project/payload.json", sandbox.payload().to_string());
    assert_eq!(sandbox.run(&["preview", "-c", "80"]).stdout, "$4.20\n");
    assert_eq!(
        sandbox.run(&["preview", "-c", "80", "--payload", "payload.json"]).stdout,
        "$0.00\n"
    );
    assert!(!sandbox.path(".local/state").exists());
}

#[test]
fn a_session_first_seen_midway_brings_no_past_unless_it_has_only_just_begun() {
    let sandbox = Sandbox::new();
    let client = Client::new(&sandbox).reaches(50.0).reaches(51.0);
    assert_eq!(spent(&sandbox), 1.0);
    Client { session: 1, age_seconds: 20, ..client }.reaches(0.25);
    assert_eq!(spent(&sandbox), 1.25);
    // A fork of that young session has a new id and the old total.
    Client { session: 2, age_seconds: 21, ..client }.opens(0.25);
    assert_eq!(spent(&sandbox), 1.25);
}

#[test]
fn late_and_repeated_renders_add_nothing() {
    let sandbox = Sandbox::new();
    let client = Client { age_seconds: 5, ..Client::new(&sandbox) };
    client.reaches(1.0).opens(0.0).reaches(3.0).reaches(2.0).reaches(3.0).reaches(1.0).reaches(4.0);
    assert_eq!(spent(&sandbox), 4.0);
}

#[test]
fn a_resume_adds_only_what_is_spent_after_it() {
    let sandbox = Sandbox::new();
    let first = Client::new(&sandbox).opens(0.0).reaches(5.0);
    Client { process: 101, ..first }.opens(5.0).reaches(6.0);
    assert_eq!(spent(&sandbox), 6.0);
    Client { process: 102, ..first }.reaches(7.0);
    assert_eq!(spent(&sandbox), 7.0, "with its first render missed");
    let older = Client { process: 103, ..first }.opens(5.0).reaches(5.5);
    assert_eq!(spent(&sandbox), 7.5, "from an older saved total");
    older.at(NOW + 60).opens(5.0).reaches(5.25);
    assert_eq!(spent(&sandbox), 7.75, "and with the same process id");
    first.reaches(6.0);
    assert_eq!(spent(&sandbox), 8.75, "while the first terminal goes on");
}

#[test]
fn a_total_follows_its_session_from_terminal_to_terminal() {
    for is_opening_drawn in [true, false] {
        let sandbox = Sandbox::new();
        let first = Client::new(&sandbox).opens(0.0).reaches(1.0);
        Client { session: 1, ..first }.opens(0.0);
        Client { process: 101, ..first }.opens(1.0).reaches(6.0);
        if is_opening_drawn {
            first.opens(6.0);
            assert_eq!(spent(&sandbox), 6.0);
        }
        first.reaches(6.5);
        assert_eq!(spent(&sandbox), 6.5);
    }
}

#[test]
fn a_fork_of_a_young_session_brings_nothing_new() {
    let sandbox = Sandbox::new().theme(TODAY_ONLY);
    let parent = Client { age_seconds: 100, ..Client::new(&sandbox) }.opens(0.0).reaches(5.0);
    Client { session: 1, process: 101, age_seconds: 101, ..parent }.reaches(5.0);
    assert_eq!(sandbox.render("{}"), "$5.00");
    Client { session: 2, process: 102, age_seconds: 110, ..parent }.reaches(5.5);
    assert_eq!(sandbox.render("{}"), "≥$5.50", "it could also be a session of its own");
}

#[test]
fn what_may_be_too_low_or_rests_on_a_guess_is_marked_on_its_days() {
    let line_after = |change: fn(&mut Json)| {
        let sandbox =
            Sandbox::new().theme("rows = ['spend']\nsegments.spend.format = '$today $week'");
        let mut payload = sandbox.payload();
        change(&mut payload);
        let today = sandbox.render(&payload);
        assert!(sandbox.run(&["spend"]).stdout.contains("Where an amount is marked"));
        (today, sandbox.env("PLIMSOLL_NOW", (NOW + DAY).to_string()).render(payload))
    };
    let midway =
        |it: &mut Json| it["cost"] = json!({"total_cost_usd": 41, "total_duration_ms": 9e6});
    assert_eq!(line_after(midway), ("≥$0.00 ≥$0.00".into(), "$0.00 ≥$0.00".into()));
    assert_eq!(line_after(|it| it["cost"]["total_cost_usd"] = 0.into()).0, "≥$0.00 ≥$0.00");
    assert_eq!(line_after(|it| it["model"] = json!({"id": "glm-5"})).0, "~$0.03 ~$0.03");
}

#[test]
fn the_line_and_the_report_agree_after_an_edit_by_hand() {
    let sandbox = Sandbox::new().theme(TODAY_ONLY);
    let client = Client::new(&sandbox).opens(0.0).reaches(19.0);
    let later = Client { session: 1, ..client }.opens(0.0);
    (1..=40).for_each(|dollars| _ = later.reaches(dollars.into()));
    assert_eq!(sandbox.render("{}"), "$59.00");
    for (old, new, is_appended_to, line) in [
        (",19000000,", ",10000000,", false, "$50.00"),
        (",10000000,", ",11000000,", true, "$52.00"),
    ] {
        sandbox.write(LEDGER, sandbox.read(LEDGER).replacen(old, new, 1));
        if is_appended_to {
            later.reaches(41.0);
        }
        assert_eq!(sandbox.render("{}"), line);
        assert_eq!(format!("${:.2}", spent(&sandbox)), line);
    }
}

#[test]
#[cfg(unix)]
fn on_a_full_disk_the_line_is_marked_and_afterwards_nothing_is_lost() {
    let sandbox = Sandbox::new().theme(TODAY_ONLY);
    let client = Client::new(&sandbox).opens(0.0).reaches(1.0);
    // There is room for half of one more line.
    sandbox.write(LEDGER, format!("{:480}", sandbox.read(LEDGER)));
    for dollars in [2.0, 3.0] {
        let mut full = sandbox.command("sh");
        full.env("CLAUDE_PID", client.process.to_string());
        full.args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\"", BINARY]);
        assert_eq!(sandbox.feed(&mut full, client.payload(dollars, Some("p"))).stdout, "~$1.00\n");
    }
    client.reaches(3.0);
    assert_eq!((spent(&sandbox), sandbox.render("{}").as_str()), (3.0, "$3.00"));
}

#[test]
fn a_ledger_that_0_1_0_wrote_gives_what_was_truly_spent() {
    let sandbox = Sandbox::new();
    sandbox.write(LEDGER, fs::read(in_repository("tests/stored/0.1.0/spend.jsonl")).unwrap());
    // That release made it $28.25: it counted a resume and a fork again, at $5 each.
    assert_eq!((spent(&sandbox), &report(&sandbox)["unreadable_lines"]), (18.25, &json!(0)));
}

#[test]
fn a_ledger_that_0_2_0_wrote_keeps_its_sum_and_has_no_mark_for_a_branch_or_a_crash() {
    let sandbox = Sandbox::new();
    sandbox.write(LEDGER, fs::read(in_repository("tests/stored/0.2.0/spend.jsonl")).unwrap());
    assert_eq!((spent(&sandbox), &report(&sandbox)["lower_bound_days"]), (0.463028, &Json::Null));
}

#[test]
fn a_session_that_inherits_its_conversation_has_missed_no_cost() {
    let sandbox =
        Sandbox::new().theme("rows = ['cost', 'spend']\nsegments.spend.format = '$today'");
    let mut branched = sandbox.payload();
    branched["cost"] =
        json!({"total_cost_usd": 0, "total_api_duration_ms": 0, "total_duration_ms": 313});
    assert_eq!(sandbox.render(branched), "$0.00 │ $0.00");
}

#[test]
fn a_session_that_was_idle_while_many_others_ran_loses_nothing() {
    let sandbox = Sandbox::new();
    let idle = Client::new(&sandbox).opens(0.0).reaches(1.0);
    for session in 1..=70 {
        Client { session, ..idle }.opens(0.0);
    }
    idle.reaches(3.0);
    assert_eq!(spent(&sandbox), 3.0);
}

#[test]
fn days_are_local_and_a_jumping_clock_moves_spending_without_changing_it() {
    let sandbox = Sandbox::new().env("TZ", "HST10");
    let client = Client::new(&sandbox).opens(0.0).reaches(1.0);
    client.at(NOW + 4 * 3600).reaches(3.0).at(NOW + 365 * DAY).reaches(7.0).at(0).reaches(15.0);
    client.reaches(31.0);
    let days = json!({"1969-12-31": 8.0, "2027-01-01": 17.0, "2027-01-02": 2.0, "2028-01-01": 4.0});
    assert_eq!(report(&sandbox)["days"], days);
    assert_eq!(report(&sandbox)["totals"]["week"], 17.0);
}

#[test]
fn each_profile_has_its_own_ledger() {
    let sandbox = Sandbox::new();
    Client::new(&sandbox).opens(0.0).reaches(1.0);
    let work = sandbox.path("work");
    let sandbox = sandbox.env("CLAUDE_CONFIG_DIR", work);
    Client::new(&sandbox).opens(0.0).reaches(2.0);
    assert_eq!(spent(&sandbox), 2.0);
    assert_eq!(spent(&sandbox.without_env("CLAUDE_CONFIG_DIR")), 1.0);
}

#[test]
fn sixteen_sessions_stay_exact_while_their_renders_overlap_and_are_killed() {
    const STEPS: u32 = 12;
    let sandbox = Sandbox::new().theme(TODAY_ONLY);
    let work = |session: u32| {
        let client = Client { session, ..Client::new(&sandbox) }.opens(0.0);
        let mut random = fastrand::Rng::with_seed(session.into());
        for step in 0..STEPS {
            let mut totals = [1, 2, 3].map(|part| f64::from(step * 3 + part) * 0.01);
            random.shuffle(&mut totals);
            let mut renders = totals.map(|_| client.command().spawn().unwrap());
            for (render, total) in renders.iter_mut().zip(totals) {
                let payload = client.payload(total, Some("prompt"));
                let _ = render.stdin.take().unwrap().write_all(payload.as_bytes());
            }
            for mut render in renders {
                thread::sleep(Duration::from_micros(random.u64(..15_000)));
                render.kill().unwrap();
                render.wait().unwrap();
            }
        }
        client.reaches(f64::from(STEPS * 3) * 0.01);
    };
    thread::scope(|scope| (0..16).for_each(|session| drop(scope.spawn(move || work(session)))));
    assert_eq!(spent(&sandbox), 5.76);
    assert_eq!(sandbox.render("{}"), "$5.76");
}

#[test]
fn a_line_cut_short_is_made_good_by_the_next() {
    let sandbox = Sandbox::new();
    let client = Client::new(&sandbox).opens(0.0).reaches(1.0).reaches(2.0);
    let ledger = sandbox.read(LEDGER);
    sandbox.write(LEDGER, &ledger[..ledger.len() - 15]);
    assert_eq!(spent(&sandbox), 1.0);
    client.reaches(4.0);
    assert_eq!(spent(&sandbox), 4.0);
    assert!(sandbox.run(&["spend"]).stdout.ends_with(&format!("left out: 1 in ~/{LEDGER}\n")));
}

#[test]
fn with_nowhere_to_record_the_line_draws_and_claims_nothing() {
    let sandbox = Sandbox::new().theme("rows = ['cost', 'spend']");
    fs::create_dir_all(sandbox.path(LEDGER)).unwrap();
    assert_eq!(sandbox.render(sandbox.payload()), "$0.03 │ spend –");
    assert_snapshot!(sandbox.run(&["spend"]), @"
    --- stderr
    error: cannot read ~/.local/state/plimsoll/default/spend.jsonl: it is not a regular file
    --- exit 1
    ");
}

#[test]
fn a_version_1_ledger_is_charted() {
    let sandbox = Sandbox::new();
    assert_snapshot!(sandbox.run(&["spend"]), @"
    No spending is recorded yet.

    This is Claude Code's estimate, for the sessions that Plimsoll drew.
    ");
    sandbox.write(
        LEDGER,
        r#"
[1,"2026-12-29",1798538400,"2d06800538d394c2",4242,null,0,0,false]
[1,"2026-12-29",1798538460,"2d06800538d394c2",4242,0,12500000,60,true]
[1,"2026-12-31",1798711200,"2d06800538d394c2",0,null,12500000,null,false]
[1,"2026-12-31",1798711260,"2d06800538d394c2",0,12500000,12600000,120,true]
[1,"2027-01-02",1798872000,"2d06800538d394c2",0,12600000,16800000,160860,true]"#,
    );
    assert_snapshot!(sandbox.run(&["spend"]), @"
    Tue 2026-12-29  $12.50  ▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇
    Wed 2026-12-30   $0.00
    Thu 2026-12-31   $0.10  ▇
    Fri 2027-01-01   $0.00
    Sat 2027-01-02   $4.20  ▇▇▇▇▇▇▇▇▇▇▇

    Last hour        $4.20
    Today            $4.20
    Last 7 days     $16.80
    This month       $4.20
    In all          $16.80

    This is Claude Code's estimate, for the sessions that Plimsoll drew.
    ");
    assert_snapshot!(sandbox.run(&["spend", "--json", "--days", "3"]), @r#"
    {
      "version": 1,
      "totals": {
        "last_hour": 4.2,
        "today": 4.2,
        "week": 16.8,
        "month": 4.2,
        "all": 16.8
      },
      "days": {
        "2026-12-31": 0.1,
        "2027-01-02": 4.2
      },
      "unreadable_lines": 0,
      "ledger": "~/.local/state/plimsoll/default/spend.jsonl"
    }
    "#);
}
