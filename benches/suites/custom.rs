//! Segments that a theme defines.

use std::thread;
use std::time::Duration;

use super::home::ScratchHome;
use super::measure::compare;

/// The default row, and another of a field and a command that has these keys.
fn with_command(keys: &str) -> ScratchHome {
    ScratchHome::with_theme(&format!(
        r#"
rows = [
  ["model", "effort", "dir", "branch", "context", "rate_limits", "cost", "prompt_cache"],
  ["misses", "cluster"],
]

[segments.misses]
type = "field"
path = "prompt_cache.misses"
as = "count"
warn_at = 3

[segments.cluster]
type = "command"
{keys}
"#
    ))
}

pub fn run() {
    let cached = with_command("run = 'echo staging'\nevery = '1h'");
    let script = r#"for n in $(seq 60); do printf '\033[38;2;%d;90;200m#' $((n * 4)); done"#;
    let wrapped = with_command(&format!("run = '''{script}; echo staging'''\nevery = '1h'"));
    compare(
        "A cached command and a field",
        [
            cached.cat(&cached.payload()),
            cached.render("one word", &cached.payload()).expect("staging").at_most(1.8),
            wrapped.render("a script with 60 colours", &wrapped.payload()).expect("staging"),
        ],
    );

    let quick = with_command("run = 'echo staging'\nevery = '0s'");
    let slow = with_command("run = 'sleep 0.1; echo staging'\nevery = '0s'");
    let let_workers_end = || thread::sleep(Duration::from_millis(130));
    slow.render("", &slow.payload()).output();
    let cases = [
        quick.cat(&quick.payload()),
        quick.render("a quick one, waited for", &quick.payload()).expect("staging"),
        slow.render("a slow one, started", &slow.payload()).expect("staging"),
    ];
    compare("A command that is due", cases.map(|case| case.before_each(let_workers_end)));
    let_workers_end();
}
