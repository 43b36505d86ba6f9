//! Random sessions in several terminals add up to what they truly spent.

use fastrand::Rng;
use serde_json::{Value as Json, json};

use crate::support::{BINARY, NOW, Sandbox};

const TERMINALS: usize = 3;

/// A session as a terminal has it, or as it was saved.
#[derive(Clone, Copy, Default)]
struct Session {
    id: u32,
    micros: u64,
    age_seconds: u64,
    is_prompted: bool,
}

struct World {
    sandbox: Sandbox,
    random: Rng,
    now: u64,
    /// Each one's process id and session.
    terminals: [(u32, Session); TERMINALS],
    saved: Vec<Session>,
    last_id: u32,
    spent: u64,
    log: Vec<String>,
}

impl World {
    fn render(&self, terminal: usize) {
        let (process, session) = self.terminals[terminal];
        let payload = json!({
            "session_id": session.id.to_string(),
            "prompt_id": session.is_prompted.then_some("prompt"),
            "cost": {
                "total_cost_usd": session.micros as f64 / 1e6,
                "total_duration_ms": session.age_seconds * 1000,
            },
        });
        let mut command = self.sandbox.command(BINARY);
        command.env("CLAUDE_PID", process.to_string()).env("PLIMSOLL_NOW", self.now.to_string());
        self.sandbox.feed(&mut command, payload.to_string());
    }

    fn new_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    fn step(&mut self) {
        let seconds = self.random.choice([0, 1, 10, 100, 5000]).unwrap();
        self.now += seconds;
        self.terminals.iter_mut().for_each(|(_, session)| session.age_seconds += seconds);
        let terminal = self.random.usize(..TERMINALS);
        let (mut process, mut session) = self.terminals[terminal];
        let action =
            self.random.choice(["reply", "reply", "reply", "idle", "clear", "resume", "fork"]);
        match action.unwrap() {
            "reply" => {
                let cost = self.random.u64(1..3_000_000);
                (session.micros, session.is_prompted) = (session.micros + cost, true);
                self.spent += cost;
            }
            "idle" => {}
            action => {
                self.saved.extend((session.micros > 0).then_some(session));
                // Two terminals can hold one session, so the latest saved total need not be taken.
                let reach = if action == "fork" { 10 } else { usize::MAX };
                let choices = &self.saved[self.saved.len().saturating_sub(reach)..];
                let Some(&earlier) = self.random.choice(choices) else { return };
                session = match action {
                    "clear" => Session { id: self.new_id(), ..Session::default() },
                    "fork" => Session { id: self.new_id(), ..earlier },
                    _ => Session { is_prompted: false, ..earlier },
                };
                // A terminal that is in a session can only come back to it as a new process.
                if self.random.bool() || session.id == self.terminals[terminal].1.id {
                    process = self.new_id();
                }
            }
        }
        self.terminals[terminal] = (process, session);
        let Session { id, micros, .. } = session;
        self.log.push(format!("{}: process {process} has {micros} in {id}", action.unwrap()));
        self.render(terminal);
    }
}

#[test]
fn sessions_that_clear_resume_and_fork_add_up_to_what_was_spent() {
    let histories = std::env::var("PLIMSOLL_LEDGER_HISTORIES").map_or(12, |it| it.parse().unwrap());
    for seed in 0..histories {
        let mut world = World {
            sandbox: Sandbox::new().theme("rows = ['spend']\nsegments.spend.format = '$month'"),
            random: Rng::with_seed(seed),
            now: NOW,
            terminals: [1, 2, 3].map(|id| (id, Session { id, ..Session::default() })),
            saved: Vec::new(),
            last_id: TERMINALS as u32,
            spent: 0,
            log: Vec::new(),
        };
        (0..TERMINALS).for_each(|terminal| world.render(terminal));
        (0..if seed % 4 == 0 { 300 } else { 60 }).for_each(|_| world.step());
        let sandbox = world.sandbox.env("PLIMSOLL_NOW", world.now.to_string());
        let report: Json = serde_json::from_str(&sandbox.run(&["spend", "--json"]).stdout).unwrap();
        let dollars = world.spent as f64 / 1e6;
        assert_eq!(report["totals"]["all"], dollars, "seed {seed}\n{}", world.log.join("\n"));
        let line = sandbox.render("{}");
        assert_eq!(line.trim_start_matches('≥'), plimsoll_api::units::money("$", dollars));
    }
}
