//! `plimsoll subagents`.

use insta::assert_snapshot;
use plimsoll_layout::width;
use serde_json::{Value as Json, json};

use crate::support::{BINARY, Sandbox, recording, visible};

fn sandbox(theme: &str) -> Sandbox {
    Sandbox::new().theme(theme)
}

/// Each row's id and content. The command must succeed in silence.
fn draw(sandbox: &Sandbox, input: impl ToString) -> Vec<(String, String)> {
    let run = sandbox.feed(sandbox.command(BINARY).arg("subagents"), input.to_string());
    assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
    let row = |line| {
        let json: Json = serde_json::from_str(line).unwrap();
        ["id", "content"].map(|key| json[key].as_str().unwrap().to_owned()).into()
    };
    run.stdout.lines().map(row).collect()
}

fn text(sandbox: &Sandbox, input: impl ToString) -> String {
    draw(sandbox, input).iter().map(|(_, content)| format!("{}|\n", visible(content))).collect()
}

fn at_width(columns: usize) -> Json {
    let mut payload = recording("subagent-one-completed");
    payload["columns"] = columns.into();
    payload
}

#[test]
fn recorded_tasks_line_up_and_give_way_together() {
    let sandbox = sandbox("");
    let ids: Vec<_> = draw(&sandbox, at_width(94)).into_iter().map(|(id, _)| id).collect();
    assert_eq!(ids, ["a0000000000000019", "a0000000000000020"]);
    assert_snapshot!(text(&sandbox, recording("subagent-running")), @"
    Explore         │ Survey the code                                   Opus 5.6 │ 18k/1M ▁ │ 1m ▸|
    general-purpose │ Review the tests                            Sonnet 5.6 low │          │ 1m ▸|
    ");
    assert_snapshot!([94, 70, 50, 30].map(|columns| text(&sandbox, at_width(columns))).join("\n"), @"
    Explore         │ Survey the code                                 Opus 5.6 │ 18k/1M ▁▁▁ │ 1m ▸|
    general-purpose │ Review the tests                          Sonnet 5.6 low │ 18k/1M ▁▁█ │  – ✓|

    Explore         │ Survey the code         Opus 5.6 │ 18k/1M ▁▁▁ │ 1m ▸|
    general-purpose │ Review the tests  Sonnet 5.6 low │ 18k/1M ▁▁█ │  – ✓|

    Explore      │ Survey the co…    Opus │ 18k │ 1m ▸|
    general-pur… │ Review the te…  Sonnet │ 18k │  – ✓|

    Survey the co…  18k ▁▁▁ │ 1m ▸|
    Review the te…  18k ▁▁█ │  – ✓|
    ");
}

#[test]
fn a_cell_with_fewer_forms_is_not_shortened_while_it_fits_its_column() {
    let tasks = json!([
        {"id": "a", "model": "claude-opus-5-6", "effort": "medium"},
        {"id": "b", "model": "claude-opus-4-5"},
    ]);
    let shown =
        text(&sandbox("subagent_row = ['task_model']"), json!({"columns": 9, "tasks": tasks}));
    assert_eq!(shown, "Opus 5.6|\nOpus 4.5|\n");
}

#[test]
fn every_shape_fits_every_width_with_rows_of_one_length() {
    for shape in ["plain", "powerline", "capsule"] {
        let sandbox = sandbox(&format!("extends = '{shape}'")).without_env("NO_COLOR");
        for columns in (1..20).chain((20..130).step_by(11)) {
            let mut payload = at_width(columns);
            payload["tasks"][0]["label"] =
                "潮汐表を調べる 👩‍👩‍👧 and \u{1b}[31m then\nreport back".into();
            payload["tasks"][1]["model"].take();
            let rows = draw(&sandbox, payload);
            let widths: Vec<_> = rows.iter().map(|(_, content)| width(&visible(content))).collect();
            assert!(widths[0] == widths[1] && widths[0] <= columns, "{shape} {columns}: {rows:?}");
            assert!(rows.iter().all(|(_, content)| !content.contains('\n')));
        }
    }
}

#[test]
fn the_theme_chooses_the_segments_with_their_formats_and_styles() {
    let theme = r#"
subagent_row = ["task_status", "dir", "fullness"]
styles.task_status.ok = "purple"
segments.task_status.format = "$word"
segments.fullness = { type = "task_tokens", format = "$percent" }
"#;
    let sandbox = sandbox(theme);
    let mut payload = at_width(94);
    payload["tasks"][1]["cwd"] = "/tests".into();
    assert_snapshot!(text(&sandbox, &payload), @"
    running │ /home/dev/project/src │ 2%|
    done    │ /tests                │ 2%|
    ");
    let rows = draw(&sandbox.without_env("NO_COLOR"), payload);
    assert!(rows[1].1.starts_with("\x1b[35mdone"), "{rows:?}");
}

#[test]
fn a_mistake_in_the_row_costs_one_segment_and_check_finds_it() {
    let sandbox = sandbox("subagent_row = ['task_type', 'task_modle']");
    assert_snapshot!(text(&sandbox, at_width(94)), @"
    Explore        |
    general-purpose|
    ");
    assert!(sandbox.run(&["check"]).stdout.contains("did you mean `task_model`?"));
}

#[test]
fn what_cannot_be_drawn_keeps_the_hosts_own_row() {
    let sandbox = sandbox("subagent_row = ['task_description']");
    for input in ["", "{}", "null", "[]", r#"{"tasks": [{"id": "a","#, r#"{"tasks": 7}"#] {
        assert_eq!(draw(&sandbox, input), [], "{input}");
    }
    let tasks = r#"[7, null, {"label": "no id"}, {"id": "empty"}, {"id": "a\"b", "label": "\ud83d", "description": "Kept"}]"#;
    for columns in ["null", "0", "-1", "1e99", "\"wide\""] {
        let rows = draw(&sandbox, format!(r#"{{"columns": {columns}, "tasks": {tasks}}}"#));
        assert_eq!(rows, [("a\"b".into(), "Kept".into())]);
    }
    let crowd = vec![json!({"id": "a", "label": "Work"}); 150];
    assert_eq!(draw(&sandbox, json!({"tasks": crowd})).len(), 100);
}
