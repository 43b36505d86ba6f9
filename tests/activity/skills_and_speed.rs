//! The skills that were used, and tokens a second.

use serde_json::{Value as Json, json};

use super::session::*;
use crate::support::NOW;

fn at(second: i64, mut json: Json) -> String {
    json["timestamp"] =
        json!(jiff::Timestamp::from_second(NOW as i64 - 900 + second).unwrap().to_string());
    format!("{json}\n")
}

fn prompt(second: i64, text: &str) -> String {
    at(second, json!({"type": "user", "uuid": format!("u{second}"), "message": {"content": text}}))
}

fn reply(second: i64, id: &str, output: u64) -> String {
    let usage =
        json!({"input_tokens": 20, "cache_read_input_tokens": 5000, "output_tokens": output});
    at(second, json!({"type": "assistant", "message": {"id": id, "usage": usage, "content": []}}))
}

#[test]
fn a_skill_counts_once_it_is_typed_or_has_loaded() {
    let session = Session::with(&["skills"], "segments.skills.format = '$count: $list'");
    let used =
        |id, name, outcome| call(id, id, "Skill", json!({"skill": name})) + &result(id, outcome);
    let typed = prompt(
        1,
        "<command-message>charts</command-message>\n<command-name>/charts</command-name>",
    );
    let built_in = prompt(
        2,
        "<command-name>/compact</command-name>\n<command-message>compact</command-message>",
    );
    assert_eq!(session.after(built_in + &used("a", "nosuch", json!("Error"))), "–");
    assert_eq!(session.after(used("b", "tides", json!({})) + &typed), "2: charts, tides");
    assert_eq!(session.after(typed + &used("c", "tides", json!({}))), "3: tides, charts");
}

#[test]
fn a_speed_counts_only_the_time_that_a_response_was_waited_for() {
    let settings = "segments.tokens.format = '$speed $input_speed $total_speed $cached'\n\
        segments.last = { type = 'tokens', format = '$speed', speed_over = '0s' }";
    let session = Session::with(&["tokens", "last"], settings);
    let first = prompt(0, "go") + &reply(4, "a", 10) + &reply(10, "a", 500);
    assert_eq!(session.after(&first), "50 2.0 52 5k │ 50");
    session.subagent("agent-1", prompt(20, "sub") + &reply(21, "s", 9000));
    assert_eq!(session.after(prompt(600, "later") + &reply(630, "b", 300)), "20 1.0 21 15k │ 10");
    assert_eq!(session.after(&first), "20 1.0 21 15k │ 10", "history that is written again");
}

#[test]
fn there_is_no_speed_without_a_time_to_measure_from() {
    let session = Session::with(&["tokens"], "segments.tokens.format = '$output( $speed)'");
    assert_eq!(session.after(reply(4, "a", 10)), "10");
}
