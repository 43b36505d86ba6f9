//! Recorded payloads, and flawed ones.

use std::io::Write;

use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use crate::support::{BINARY, NOW, Sandbox, in_repository, recording};

#[test]
fn every_recording_draws_the_hosts_own_values() {
    let sandbox = Sandbox::new();
    let files = in_repository("tests/payloads").read_dir().unwrap();
    let mut names: Vec<String> = files
        .filter_map(|file| Some(file.ok()?.file_name().to_str()?.strip_suffix(".json")?.into()))
        .filter(|name: &String| !name.starts_with("subagent"))
        .collect();
    names.sort();
    let lines = names.iter().map(|name| format!("{name}\n  {}\n", sandbox.render(recording(name))));
    assert_snapshot!(lines.collect::<String>(), @r"
    after-clear
      Opus 5.6 medium effort │ project │ ctx – │ $0.00
    after-compact
      Opus 5.6 medium effort │ project/src │ ctx – │ $1.00 │ cache 81% hits
    cache-expired
      Opus 5.6 medium effort │ project │ ctx ━━━━━━──── 63% 250k │ $0.23 │ cache cold, next turn resends 250k
    cache-miss
      Opus 5.6 medium effort │ project/src │ ctx ━━──────── 15% 60k │ $0.94 │ cache 81% hits, expires in 4m
    first-reply
      Opus 5.6 medium effort │ project │ ctx ━───────── 5% 18k │ $0.10 │ cache warm, expires in 3m
    handmade-pr-spend-fast
      Opus 5.6 medium effort, fast │ project │ PR ]8;;https://github.com/acme/project/pull/42\#42]8;;\ approved │ ctx ━━──────── 17% 68k │ 5h 24% used, resets in 2h29m │ 7d 57% used, resets in 3d11h │ spend 105% $209/$200, resets in 29d17h │ $0.03 │ cache 96% hits, expires in 5m
    linked-worktree-vim-effort
      Sonnet 5.6 max effort │ project │ ctx ━───────── 13% 50k │ $0.01 │ cache 100% hits, expires in 1m
    no-git-200k-model
      Haiku 4.5 │ notes │ ctx ━━━━━━━━── 75% 150k │ $0.04 │ cache 100% hits, expires in 6s
    over-200k
      Opus 5.6 medium effort │ project │ ctx ━━━━━━──── 63% 250k │ $0.23 │ cache 97% hits, expires in 9s
    rate-limits
      Opus 5.6 medium effort │ project │ ctx ━━──────── 17% 68k │ 5h 24% used, resets in 2h29m │ 7d 57% used, resets in 3d11h │ $0.03 │ cache 96% hits, expires in 5m
    rate-limits-after-reset
      Opus 5.6 medium effort │ project │ ctx ━━──────── 18% 70k │ 7d 57% used, resets in 3d11h │ $0.07 │ cache 96% hits, expires in 5m
    reply-after-compact
      Opus 5.6 medium effort │ project/src │ ctx ━───────── 5% 18k │ $1.10 │ cache 79% hits, expires in 4m
    resumed
      Opus 5.6 medium effort │ project │ ctx ━───────── 2% 18k │ $1.10
    several-replies
      Opus 5.6 medium effort │ project/src │ ctx ━───────── 11% 43k │ $0.35 │ cache 87% hits, expires in 3m
    startup
      Opus 5.6 medium effort │ project │ ctx – │ $0.00
    worktree-session-agent
      Opus 5.6 medium effort │ project │ ctx ━───────── 5% 18k │ $0.10 │ cache warm, expires in 5m
    ");
}

#[test]
fn input_that_comes_late_is_not_called_empty() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command(crate::support::BINARY).spawn().unwrap();
    let _still_open = child.stdin.take();
    let line = sandbox.finish(child).stdout;
    assert!(line.ends_with("plimsoll: the input did not come in full within 1s\n"), "{line}");
}

#[test]
fn input_that_is_no_object_draws_a_notice() {
    let sandbox = Sandbox::new();
    let too_large = format!("{{\"session_name\": \"{}\"}}", "x".repeat(2 << 20));
    let too_deep = "[".repeat(100_000);
    let inputs =
        ["{}", "", "null", "[]", r#"{"model": {"id": "a"}"#, "hello", &too_large, &too_deep];
    assert_snapshot!(inputs.map(|input| sandbox.render(input)).join("\n"), @"
    ctx –
    ctx –
    plimsoll: the input is empty
    ctx –
    plimsoll: the input is not a JSON object
    ctx –
    plimsoll: the input is not a JSON object
    ctx –
    plimsoll: the input ends in the middle of its JSON
    ctx –
    plimsoll: the input is not JSON: expected value at line 1 column 1
    ctx –
    plimsoll: the input is larger than 1024 KiB
    ctx –
    plimsoll: the input is not JSON: recursion limit exceeded at line 1 column 128
    ");
}

#[test]
fn nulls_invent_nothing() {
    fn nulled(json: &Json) -> Json {
        let fields = json.as_object().map(|map| map.iter().map(|(k, v)| (k.clone(), nulled(v))));
        fields.map_or(Json::Null, Iterator::collect)
    }
    let mut payload = nulled(&recording("handmade-pr-spend-fast"));
    payload["model"]["display_name"] = "Opus".into();
    payload.as_object_mut().unwrap().remove("transcript_path");
    assert_eq!(Sandbox::new().render(payload), "Opus │ ctx –");
}

#[test]
fn a_flawed_field_costs_only_itself() {
    let sandbox = Sandbox::new();
    let clean = sandbox.render(sandbox.payload());
    let mut payload = sandbox.payload();
    payload["cost"]["total_lines_added"] = json!({});
    payload["cost"]["total_duration_ms"] = json!(12.5);
    payload["context_window"]["context_window_size"] = json!("200000");
    payload["session_name"] = json!("SURROGATE");
    payload["cost"]["total_api_duration_ms"] = json!("HUGE");
    let text = payload.to_string().replace("SURROGATE", r"\ud83d").replace("\"HUGE\"", "1e999");
    assert_eq!(sandbox.render(&text), clean);

    let mut bytes = format!("\u{feff}{text}\r\n").into_bytes();
    let in_version = bytes.windows(7).position(|window| window == b"2.1.358").unwrap();
    bytes[in_version] = 0xff;
    assert_eq!(sandbox.feed(&mut sandbox.command(BINARY), bytes).stdout.trim_end(), clean);
}

#[test]
fn input_that_never_closes_is_drawn() {
    let sandbox = Sandbox::new();
    for (input, expected) in
        [(r#"{"model": {"id": "a"}}"#, "a │ ctx –\n"), ("{", "ctx –\nplimsoll:")]
    {
        let mut child = sandbox.command(BINARY).spawn().unwrap();
        let mut still_open = child.stdin.take().unwrap();
        still_open.write_all(input.as_bytes()).unwrap();
        assert!(sandbox.finish(child).stdout.starts_with(expected));
    }
}

#[test]
fn control_characters_in_names_stay_out_of_the_line() {
    let name = "a\u{1b}[31m\nb\tc\u{202e}";
    let payload = json!({"model": {"display_name": name}, "cwd": format!("/{name}")});
    assert_eq!(Sandbox::new().render(payload), "a[31m b c │ /a[31m b c │ ctx –");
}

#[test]
fn limits_that_are_absurd_or_past_are_unknown_and_new_things_show_as_they_came() {
    let payload = json!({
        "model": {"id": "claude-ode-9"},
        "effort": {"level": "ultra"},
        "rate_limits": {
            "five_hour": {"used_percentage": 1_776_950_400},
            "seven_day": {"used_percentage": 97, "resets_at": NOW - 1},
            "spend_limit": {"used_percentage": 104.5},
            "thirty_day": {"used_percentage": 8, "resets_at": NOW + 7200},
        },
    });
    assert_snapshot!(Sandbox::new().render(payload), @"claude-ode-9 ultra effort │ ctx – │ spend 105% used │ thirty_day 8% used, resets in 2h");
}

#[test]
fn an_old_clients_session_total_is_not_taken_for_the_context() {
    let payload = json!({"context_window": {
        "total_input_tokens": 3_702_900,
        "context_window_size": 200_000,
        "current_usage": {
            "input_tokens": 8, "cache_creation_input_tokens": 900, "cache_read_input_tokens": 40_000,
        },
    }});
    assert_eq!(Sandbox::new().render(payload), "ctx ━━──────── 20% 41k");
}

#[test]
fn the_folder_is_the_payloads_not_the_processs() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.render(json!({"cwd": sandbox.path("other")})), "~/other │ ctx –");
}
