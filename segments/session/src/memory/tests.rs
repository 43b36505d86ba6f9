//! Which reading of the limits a session shows.

use plimsoll_api::serde_json::Value as Json;
use plimsoll_api::testing::{Harness, NOW, json};

use crate::rate_limits::RateLimitsSegment;

/// What a reply said of an account, at so many seconds after `NOW`.
#[derive(Clone, Copy)]
struct Reply {
    time: u64,
    used: u64,
    five_hour_ends: u64,
    week_ends: u64,
}

fn reply(time: u64, used: u64) -> Reply {
    Reply { time, used, five_hour_ends: 9000, week_ends: 300_000 }
}

/// One Claude Code, as far as it shows in a payload.
#[derive(Clone, Default)]
struct Client {
    session: u64,
    api_ms: u64,
    /// The last reply, a subagent's too. It outlasts `/clear`, and not a crash.
    heard: Option<Reply>,
    /// The time of the main conversation's last reply.
    cache_written: Option<u64>,
}

impl Client {
    fn in_session(session: u64) -> Self {
        Self { session, ..Self::default() }
    }

    fn hear(&mut self, reply: Reply) -> &mut Self {
        self.cache_written = Some(reply.time);
        self.hear_in_subagent(reply)
    }

    fn hear_in_subagent(&mut self, reply: Reply) -> &mut Self {
        self.api_ms += 1000;
        self.heard = Some(reply);
        self
    }

    fn payload(&self) -> Json {
        let limits = self.heard.map(|it| {
            json!({
                "five_hour": {"used_percentage": it.used, "resets_at": NOW + it.five_hour_ends},
                "seven_day": {"used_percentage": it.used / 4, "resets_at": NOW + it.week_ends},
            })
        });
        let cache = self.cache_written.map(|at| json!({"ttl": "5m", "expires_at": NOW + at + 300}));
        json!({
            "session_id": self.session.to_string(),
            "cost": {"total_api_duration_ms": self.api_ms},
            "prompt_cache": cache,
            "rate_limits": limits,
        })
    }

    /// The five-hour percentage on its line, with any mark.
    fn shown(&self, world: &Harness, time: u64) -> String {
        shown(world, time, self.payload())
    }
}

fn shown(world: &Harness, time: u64, payload: Json) -> String {
    let segment = RateLimitsSegment { windows: vec!["5h".into()], ..RateLimitsSegment::default() };
    world.clone().now(NOW + time).payload(payload).format(&segment, &["$percent"]).concat()
}

#[test]
fn an_idle_session_shows_a_later_reading_of_its_account_until_its_own_next_reply() {
    let (world, mut idle, mut busy) =
        (Harness::new(), Client::in_session(1), Client::in_session(2));
    assert_eq!(idle.hear(reply(0, 11)).shown(&world, 0), "11%");
    assert_eq!(busy.hear(reply(10, 40)).shown(&world, 10), "40%");
    assert_eq!(idle.shown(&world, 20), "40%");
    assert_eq!(idle.hear_in_subagent(reply(30, 3)).shown(&world, 30), "3%", "a larger plan");
    assert_eq!(busy.shown(&world, 9000), "", "the window has reset");
}

#[test]
fn a_session_that_is_resumed_after_a_crash_shows_its_payloads_limits() {
    let (world, mut client) = (Harness::new(), Client { api_ms: 90_000, ..Client::default() });
    assert_eq!(client.hear(reply(0, 30)).shown(&world, 0), "30%");
    let mut resumed = Client::in_session(client.session);
    assert_eq!(resumed.hear(reply(10, 60)).shown(&world, 10), "60%");
    assert_eq!(resumed.hear(reply(20, 96)).shown(&world, 20), "96%");
}

#[test]
fn sessions_on_two_accounts_keep_their_own_limits() {
    for (own, others) in [(97, 7), (7, 97)] {
        let (world, mut first) = (Harness::new(), Client::in_session(1));
        first.hear(reply(0, own)).shown(&world, 0);
        let other_week = Reply { week_ends: 200_000, ..reply(10, others) };
        Client::in_session(2).hear(other_week).shown(&world, 10);
        assert_eq!(first.shown(&world, 20), format!("{own}%"));
    }
}

#[test]
fn a_reading_with_no_weekly_window_to_tell_its_account_is_not_shared() {
    let world = Harness::new();
    let without_week = |session, reply| {
        let mut payload = Client::in_session(session).hear(reply).payload();
        payload["rate_limits"]["seven_day"].take();
        payload
    };
    shown(&world, 0, without_week(1, reply(0, 7)));
    shown(&world, 10, without_week(2, reply(10, 97)));
    assert_eq!(shown(&world, 20, without_week(1, reply(0, 7))), "7%");
}

#[test]
fn another_profile_has_its_own_limits() {
    let (world, mut client) = (Harness::new(), Client::in_session(1));
    client.hear(reply(0, 11)).shown(&world, 0);
    let work = world.clone().env("CLAUDE_CONFIG_DIR", world.home().join("work"));
    Client::in_session(2).hear(reply(10, 40)).shown(&work, 10);
    assert_eq!(client.shown(&world, 20), "11%");
}

/// An account, with every reply that it has had.
struct Account {
    replies: Vec<Reply>,
    week_ends: u64,
}

impl Account {
    fn reply(&mut self, time: u64, random: &mut fastrand::Rng) -> Reply {
        let same_window = self.replies.last().filter(|last| last.five_hour_ends > time);
        // Windows end on the hour, so those of two accounts often end together.
        let five_hour_ends = same_window.map_or((time / 3600 + 5) * 3600, |it| it.five_hour_ends);
        let has_larger_plan = random.u8(..20) == 0;
        let before = same_window.filter(|_| !has_larger_plan).map_or(0, |last| last.used);
        let used = (before + random.u64(..6)).min(100);
        self.replies.push(Reply { time, used, five_hour_ends, week_ends: self.week_ends });
        self.replies[self.replies.len() - 1]
    }

    fn has_had(&self, shown: &str, since: Reply) -> bool {
        self.replies.iter().any(|it| it.time >= since.time && format!("{}%", it.used) == shown)
    }
}

#[test]
fn random_sessions_show_only_their_own_figure_or_a_newer_one_of_their_account() {
    let mut borrowed_figures = 0;
    for seed in 0..60 {
        let (world, mut random) = (Harness::new(), fastrand::Rng::with_seed(seed));
        let mut accounts =
            [400_000, 500_000].map(|week_ends| Account { replies: vec![], week_ends });
        let account_count = random.usize(1..=2);
        let mut clients: Vec<_> = (0..4).map(Client::in_session).collect();
        let mut time = 0;
        for step in 0..200 {
            time += if random.u8(..30) == 0 { random.u64(..9000) } else { random.u64(1..60) };
            let index = random.usize(..clients.len());
            let (client, account) = (&mut clients[index], &mut accounts[index % account_count]);
            let mut drawn = client.clone();
            match random.u8(..16) {
                0..4 => _ = client.hear(account.reply(time, &mut random)),
                4 => _ = client.hear_in_subagent(account.reply(time, &mut random)),
                // A crash, and `--continue`.
                5 => *client = Client::in_session(client.session),
                // `/clear`.
                6 => *client = Client { heard: client.heard, ..Client::in_session(100 + step) },
                // `/resume`, of a session that another client may have open.
                7 => {
                    let (session, api_ms) = (random.u64(..4), random.u64(..9) * 1000);
                    *client = Client { session, api_ms, heard: client.heard, cache_written: None };
                }
                _ => {}
            }
            // A render can be cancelled, or come late with the payload from before this step.
            match random.u8(..10) {
                0 => continue,
                1 => {}
                _ => drawn = client.clone(),
            }
            let shown = drawn.shown(&world, time);
            let Some(own) = drawn.heard.filter(|own| own.five_hour_ends > time) else {
                assert!(shown.is_empty() || shown.starts_with('~'), "seed {seed}, step {step}");
                continue;
            };
            assert!(account.has_had(&shown, own), "seed {seed}, step {step}: {shown}");
            borrowed_figures += u32::from(shown != format!("{}%", own.used));
        }
    }
    assert!(borrowed_figures > 500, "readings were shared only {borrowed_figures} times");
}
