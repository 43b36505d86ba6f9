//! What each segment makes of the entries.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use super::session::*;
use crate::support::{NOW, Sandbox, in_repository};

fn recorded(name: &str) -> String {
    fs::read_to_string(in_repository(&format!("tests/transcripts/{name}.jsonl"))).unwrap()
}

/// Each different line that shows while a recording is written.
fn replay(name: &str, segments: &[&str], settings: &str) -> String {
    let session = Session::with(segments, settings);
    let recording = recorded(name);
    let mut lines: Vec<_> =
        recording.split_inclusive('\n').map(|line| session.after(line)).collect();
    lines.dedup();
    lines.join("\n")
}

#[test]
fn a_background_launch_is_not_a_finish() {
    assert_snapshot!(replay("background", &["agents"], ""), @"
    –
    Explore Survey
    Explore Survey, general-purpose Long
    Explore Survey, general-purpose Long, Explore Fore
    general-purpose Long, Explore Fore
    general-purpose Long
    ");
}

#[test]
fn a_subagent_can_be_resumed_and_stopped() {
    assert_snapshot!(replay("resumed-subagent", &["agents"], ""), @"
    –
    general-purpose Survey
    –
    Explore Long
    Explore Long, general-purpose Survey
    general-purpose Survey
    –
    ");
}

#[test]
fn tools_run_until_their_result_and_so_does_a_foreground_subagent() {
    let format = "segments.tools.format = '($running )$count( failed $failed)'";
    assert_snapshot!(replay("foreground", &["tools", "agents"], format), @"
    –
    ▸ TaskCreate d 1
    ▸ TaskCreate d +1 2
    ▸ TaskCreate d +2 3
    ▸ TaskCreate d +3 4 │ Explore Fore
    ▸ TaskCreate d +4 5 │ Explore Fore
    ▸ TaskCreate d +3 5 │ Explore Fore
    ▸ TaskUpdate +2 5 │ Explore Fore
    ▸ Agent Fore +1 5 │ Explore Fore
    ▸ Bash Wait 5
    5 failed 1
    ");
}

#[test]
fn the_older_todo_list_and_plan_mode_are_followed() {
    assert_snapshot!(replay("todo-write", &["todos", "mode"], ""), @"
    –
    mode manual
    todo 1/2 Writing tests │ mode manual
    todo 1/2 Writing tests │ mode plan
    ");
}

#[test]
fn a_rewind_takes_back_the_todo_list_and_no_tokens() {
    assert_snapshot!(replay("rewind", &["todos", "tokens"], "segments.tokens.format = '$output'"), @"
    –
    340
    680
    todo 0/2 Doing one │ 680
    todo 0/2 Doing one │ 1k
    1k
    1.4k
    ");
}

#[test]
fn a_rewind_brings_back_the_list_that_stood_then_and_repeated_history_does_not() {
    let session = Session::showing(&["todos"]);
    let prompt = |uuid: &str, parent: Option<&str>| {
        entry(
            json!({"type": "user", "uuid": uuid, "parentUuid": parent, "message": {"content": "Go"}}),
        )
    };
    let list = |id: &str, length: usize| {
        call(id, id, "TodoWrite", json!({"todos": vec![json!({"content": "x"}); length]}))
            + &result(id, json!({}))
    };
    let history = prompt("1", None) + &list("a", 1) + &prompt("2", Some("a")) + &list("b", 2);
    assert_eq!(session.after(&history), "todo 0/2");
    assert_eq!(session.after(&history), "todo 0/2");
    assert_eq!(session.after(prompt("3", Some("a"))), "todo 0/1");
    assert_eq!(session.after(prompt("4", None)), "–");
}

#[test]
fn a_workflows_subagents_show_from_their_first_line_until_their_result_or_its_end() {
    let launched = json!({"status": "async_launched", "taskId": "w1", "runId": "wf_1", "workflowName": "demo"});
    let stop = call("n", "stop", "TaskStop", json!({"task_id": "w1"})) + &result("stop", json!({}));
    let ended =
        entry(json!({"type": "queue-operation", "operation": "enqueue", "content": notice("w1")}));
    for end in [stop, ended, entry(json!({"type": "system", "subtype": "turn_duration"}))] {
        let session = Session::with(&["agents"], "");
        let journal = |kind: &str, id: &str| {
            let line = json!({"type": kind, "agentId": id, "label": id});
            session.subagent("workflows/wf_1/journal", format!("{line}\n"));
        };
        let begin = |id: &str| {
            let users_prompt = json!({
                "type": "user", "isSidechain": true, "agentId": id,
                "parentUuid": null, "timestamp": "2020-01-01T00:00:00.000Z",
            });
            let task = entry(json!({"type": "user", "isSidechain": true, "agentId": id}));
            session
                .subagent(&format!("workflows/wf_1/agent-{id}"), format!("{users_prompt}\n{task}"));
        };
        ["first", "second", "queued"].into_iter().for_each(|id| journal("started", id));
        ["first", "second"].into_iter().for_each(begin);
        let launch = call("m", "run", "Workflow", json!({})) + &result("run", launched.clone());
        let pending =
            entry(json!({"type": "system", "subtype": "turn_duration", "pendingWorkflowCount": 1}));
        assert_eq!(session.after(launch + &pending), "demo first 1m, demo second 1m");
        journal("result", "first");
        assert_eq!(session.line(), "demo second 1m");
        assert_eq!(session.after(end), "–");
    }
}

#[test]
fn output_is_a_lower_bound_once_a_response_has_kept_its_opening_usage() {
    let session = Session::with(&["tokens"], "");
    let line = |id: &str, stop_reason: Option<&str>, output: u64| {
        let usage = json!({"input_tokens": 100, "output_tokens": output});
        entry(
            json!({"type": "assistant", "message": {"id": id, "stop_reason": stop_reason, "usage": usage}}),
        )
    };
    assert_eq!(
        session.after(line("a", None, 1)),
        "tokens 100 in 1 out",
        "it is still being written"
    );
    assert_eq!(session.after(line("b", Some("end_turn"), 500)), "tokens 200 in ≥501 out");
    assert_eq!(session.after(line("a", Some("tool_use"), 50)), "tokens 200 in 550 out");
    session.subagent("agent-one", line("c", None, 1));
    assert_eq!(session.line(), "tokens 300 in ≥551 out");
}

#[test]
fn an_advisors_and_a_compactions_iterations_count_once_beside_the_responses_own() {
    let session = Session::with(&["tokens"], "");
    let line = |id: &str, iterations: &[(&str, u64)]| {
        let iteration = |(kind, input): &(&str, u64)| json!({"type": kind, "input_tokens": input});
        let iterations: Vec<_> = iterations.iter().map(iteration).collect();
        let usage = json!({"input_tokens": 200_000, "output_tokens": 10, "iterations": iterations});
        entry(json!({"type": "assistant", "message": {"id": id, "usage": usage}}))
    };
    let advised = line("a", &[("message", 200_000), ("advisor_message", 150_000)]);
    assert_eq!(session.after(line("a", &[]) + &advised + &advised), "tokens 350k in 10 out");
    let compacted = line("b", &[("compaction", 50_000), ("message", 200_000), ("message", 20_000)]);
    assert_eq!(session.after(compacted), "tokens 620k in 20 out");
}

#[test]
fn tokens_agree_with_the_clients_own_count() {
    let format = "segments.tokens.format = '$fresh $cache_write $cache_read $output'";
    for name in ["background", "resumed-subagent", "foreground", "todo-write"] {
        let recording = recorded(name);
        let cost = recording.lines().rfind(|line| line.contains("cost-state")).unwrap();
        let usage = &serde_json::from_str::<Json>(cost).unwrap()["modelUsage"]["claude-opus-5-6"];
        let expected =
            ["inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens"]
                .map(|key| plimsoll_api::units::count(usage[key].as_u64().unwrap()));

        let session = Session::with(&["tokens"], format);
        let mut payload = session.0.payload();
        payload["transcript_path"] =
            json!(in_repository(&format!("tests/transcripts/{name}.jsonl")));
        assert_eq!(session.0.render(payload), expected.join(" "), "{name}");
    }
}

#[test]
fn a_message_counts_once_at_its_fullest_wherever_its_lines_are() {
    let session = Session::showing(&["tokens"]);
    assert_eq!(session.after(response("a", 1) + &response("b", 10) + &response("a", 100)), "110");
    let others: String = (0..3000).map(|id| response(id, 0)).collect();
    assert_eq!(session.after(others + &response("a", 50)), "110");
    assert_eq!(session.after(response("a", 200) + &response("b", 10)), "210");
    // A forked subagent starts with a copy of the conversation.
    session.subagent("agent-fork", response("a", 200) + &response("c", 5));
    assert_eq!(session.line(), "215");
}

#[test]
fn a_relay_that_gives_every_response_one_id_loses_no_turn() {
    let turn = |number: u64| {
        let line = |block: Json, part: u64| {
            let usage = json!({"input_tokens": 10_000 + number * 1000, "output_tokens": 10});
            let message = json!({"id": "relay", "usage": usage, "content": [block]});
            entry(
                json!({"type": "assistant", "uuid": format!("{number}.{part}"), "message": message}),
            )
        };
        let read = |id| json!({"type": "tool_use", "id": id, "name": "Read"});
        let prompt = entry(json!({"type": "user", "message": {"content": "Go on"}}));
        let prompt = if number.is_multiple_of(3) { prompt } else { String::new() };
        [
            prompt,
            line(read("a"), 1),
            result("a", json!({})),
            line(read("b"), 2),
            result("b", json!({})),
        ]
        .concat()
    };
    let session = Session::with(&["tokens", "tools"], "");
    let turns: String = (0..10).map(turn).collect();
    assert_eq!(session.after(&turns), "tokens 145k in 100 out │ Read ×20");
    assert_eq!(session.after(&turns), "tokens 145k in 100 out │ Read ×20", "a replay");
    session.subagent("agent-fork", turn(0) + &turn(1) + &turn(11));
    assert_eq!(session.line(), "tokens 166k in 110 out │ Read ×20");
}

#[test]
fn input_that_a_proxy_does_not_report_is_unknown() {
    let session = Session::with(&["tokens"], "");
    let reply = |id: &str, input: u64| {
        let usage = json!({"input_tokens": input, "output_tokens": 50});
        entry(json!({"type": "assistant", "message": {"id": id, "usage": usage}}))
    };
    assert_eq!(session.after(reply("a", 0)), "tokens – in 50 out");
    assert_eq!(session.after(reply("b", 700)), "tokens ≥700 in 100 out");
    assert_eq!(session.after(reply("c", 0) + &reply("c", 100)), "tokens ≥800 in 150 out");
}

#[test]
fn a_teammate_shows_while_it_works_and_not_while_it_is_idle() {
    let session = Session::with(&["agents"], "segments.agents.format = '$list'");
    let spawned = json!({"status": "teammate_spawned", "agentId": "ascout-1", "name": "scout"});
    let spawn = call("m", "t", "Agent", json!({"name": "scout", "description": "Look"}));
    let turn_end = entry(
        json!({"type": "system", "subtype": "turn_duration", "pendingBackgroundAgentCount": 0}),
    );
    assert_eq!(session.after(spawn + &result("t", spawned) + &turn_end), "scout Look 1m");

    let idle = "Another Claude session sent a message:\n<teammate-message teammate_id=\"scout\">\n\
                {\"type\":\"idle_notification\",\"from\":\"scout\"}\n</teammate-message>";
    let idle = entry(json!({"type": "user", "message": {"content": idle}}));
    assert_eq!(session.after(&idle), "–");
    let sent = result("u", json!({"success": true, "routing": {"target": "@scout"}}));
    assert_eq!(session.after(call("n", "u", "SendMessage", json!({})) + &sent), "scout Look 1m");

    // Its own transcript tells sooner, and of work that the leader did not give it.
    let own = |kind: &str, message: Json| {
        session.subagent(
            "agent-ascout-1",
            entry(json!({"type": kind, "agentId": "ascout-1", "message": message})),
        );
        session.line()
    };
    assert_eq!(own("assistant", json!({"id": "x", "stop_reason": "end_turn"})), "–");
    assert_eq!(own("user", json!({"content": "A task is free"})), "scout Look 1m");
}

#[test]
fn a_teams_tasks_are_found_and_followed_through_a_clear() {
    let session = Session::showing(&["todos"]);
    session.0.write(".claude/tasks/session-00000000/1.json", r#"{"status": "pending"}"#);
    assert_eq!(session.line(), "todo 0/1");
    session.0.write(".claude/tasks/session-5e024812/.session-list", "session-00000000");
    let mut cleared = session.0.payload();
    cleared["session_id"] = "5e024812-98bd".into();
    assert_eq!(session.0.render(cleared), "todo 0/1");
}

#[test]
fn history_that_is_written_again_is_not_counted_again() {
    let compaction = entry(json!({"type": "system", "subtype": "compact_boundary", "uuid": "u"}));
    let history = call("m", "t", "Read", json!({})) + &result("t", json!({})) + &compaction;
    let session = Session::showing(&["tools", "compactions"]);
    let line = session.after(&history);
    assert_snapshot!(line, @"Read ×1 │ compacted ×1 1m ago");
    assert_eq!(session.after(&history), line);
}

#[test]
fn what_only_quotes_an_entry_is_not_one() {
    let session = Session::showing(&["tokens", "agents", "mode"]);
    let line = session.after(response("a", 7) + &launch("x"));
    let inner: Json = serde_json::from_str(&response("b", 100)).unwrap();
    let quotes = [
        json!({"type": "api-request-blob", "message": inner["message"]}),
        json!({"type": "never-seen", "message": inner["message"]}),
        json!({"type": "user", "toolUseResult": {"permissionMode": "plan", "nested": inner}}),
        json!({"type": "user", "message": {"content": format!("What is {}?", notice("x"))}}),
        json!({"type": "user", "message": {"content": notice("y") + &notice("x")}}),
    ];
    assert_eq!(session.after(quotes.map(entry).concat()), line);
}

#[test]
fn a_notice_ends_its_subagent_however_it_is_written() {
    let queued =
        entry(json!({"type": "queue-operation", "operation": "enqueue", "content": notice("x")}));
    let prompt = entry(json!({"type": "user", "message": {"content": notice("x")}}));
    let attached = json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": notice("x")}});
    let stop = call("m", "t", "TaskStop", json!({"task_id": "x"})) + &result("t", json!({}));
    let ends = [queued.clone(), prompt, entry(attached), stop].map(|end| launch("x") + &end);
    for transcript in ends.into_iter().chain([queued + &launch("x")]) {
        assert_eq!(
            Session::showing(&["agents"]).after(launch("y") + &transcript),
            "Explore Job y 1m"
        );
    }
}

#[test]
fn an_interrupted_or_abandoned_call_is_not_running() {
    let turn_end = entry(json!({"type": "system", "subtype": "turn_duration"}));
    for end in [result("t", json!("User rejected tool use")), response("next", 1), turn_end] {
        let session = Session::showing(&["tools", "agents"]);
        assert!(session.after(call("m", "t", "Task", json!({}))).ends_with("agent 1m"));
        assert_eq!(session.after(end), "Task ×1");
    }
}

#[test]
fn what_a_killed_client_left_running_is_over() {
    let session = Session(Session::showing(&["tools", "agents"]).0.env("CLAUDE_PID", "42"));
    session.append(TRANSCRIPT, launch("x") + &call("m", "t", "Bash", json!({})));
    let with_client_of_age = |seconds: u64| {
        let id = &session.0.payload()["session_id"];
        let client = json!({"sessionId": id, "startedAt": (NOW - seconds) * 1000});
        session.0.write(".claude/sessions/42.json", client.to_string());
        session.line()
    };
    assert_snapshot!(with_client_of_age(90), @"▸ Bash 1m · Agent ×1 Bash ×1 │ Explore Job x 1m");
    assert_eq!(with_client_of_age(30), "Agent ×1 Bash ×1");
}

#[test]
fn a_tool_shows_its_subject_as_plain_text_and_never_a_command() {
    let running = |tool, input| {
        Session::with(&["tools"], "segments.tools.format = '$running'")
            .after(call("m", "t", tool, input))
    };
    assert_eq!(running("Edit", json!({"file_path": "C:\\src\\a.rs"})), "▸ Edit a.rs 1m");
    assert_eq!(running("Bash", json!({"command": "login --token secret"})), "▸ Bash 1m");
    assert_eq!(running("Bash", json!({"description": "a\u{1b}[31m\nb"})), "▸ Bash a[31m b 1m");
    assert_eq!(running("mcp__wiki__find", json!({"description": 5, "todos": "x"})), "▸ find 1m");
}

#[test]
fn task_files_come_before_the_transcript() {
    let session = Session::showing(&["todos"]);
    let todos = json!({"todos": [{"content": "Old", "status": "in_progress"}]});
    assert_eq!(
        session.after(call("m", "t", "TodoWrite", todos) + &result("t", json!({}))),
        "todo 0/1 Old"
    );
    let refused = call("n", "u", "TodoWrite", json!({"todos": []})) + &result("u", json!("Error"));
    assert_eq!(session.after(refused), "todo 0/1 Old");

    let id = session.0.payload()["session_id"].as_str().unwrap().to_owned();
    let write = |name: &str, text: &str| {
        session.0.write(&format!(".claude/tasks/{id}/{name}"), text);
        session.line()
    };
    assert_eq!(write(".lock", ""), "todo 0/1 Old");
    assert_eq!(write("10.json", r#"{"subject": "Ten", "status": "in_progress"}"#), "todo 0/1 Ten");
    let second = r#"{"subject": "Two", "activeForm": "Doing two", "status": "in_progress"}"#;
    assert_eq!(write("2.json", second), "todo 0/2 Doing two");
    assert_eq!(write("2.json", r#"{"subject": "Tw"#), "~todo 0/1 Ten");
    assert_eq!(write("2.json", r#"{"status": "completed"}"#), "todo 1/2 Ten");

    let shared = Session(session.0.env("CLAUDE_CODE_TASK_LIST_ID", "../our list"));
    shared.0.write(".claude/tasks/---our-list/1.json", r#"{"status": "completed"}"#);
    assert_eq!(shared.line(), "todo 1/1");
}

#[test]
fn the_mode_is_the_last_one_written_and_unknown_after_a_plan() {
    let session = Session::showing(&["mode"]);
    let mode = |mode| entry(json!({"type": "permission-mode", "permissionMode": mode}));
    assert_eq!(session.after(mode("bypassPermissions")), "mode bypass");
    assert_eq!(session.after(mode("neverSeen")), "mode neverSeen");
    assert_eq!(
        session.after(entry(json!({"type": "user", "permissionMode": "plan"}))),
        "mode plan"
    );
    assert_eq!(
        session.after(call("m", "t", "ExitPlanMode", json!({})) + &result("t", json!({}))),
        "–"
    );
}

#[test]
fn every_segment_has_a_sample() {
    let theme = "rows = [['tools', 'agents', 'todos'], ['tokens', 'compactions', 'mode']]";
    let sandbox = Sandbox::new().env("COLUMNS", "120").theme(theme);
    assert_snapshot!(sandbox.run(&["preview"]), @"
    140 columns
    ▸ Edit parser.rs · Read ×24 Edit ×9 Bash ×7 │ Explore Find callers 42s │ todo 2/5 Writing tests
    tokens 1.4M in 38k out │ compacted ×1 25m ago │ mode accept edits

    100 columns
    ▸ Edit parser.rs · Read ×24 Edit ×9 Bash ×7 │ Explore Find callers 42s │ todo 2/5 Writing tests
    tokens 1.4M in 38k out │ compacted ×1 25m ago │ mode accept edits

    80 columns
    ▸ Edit · Read ×24 │ Explore Find callers 42s │ todo 2/5 Writing tests
    tokens 1.4M in 38k out │ compacted ×1 25m ago │ mode accept edits

    40 columns
    ▸ Edit │ 1 agent │ todo 2/5
    tokens 1.4M │ compacted ×1
    accept edits
    ");
}
