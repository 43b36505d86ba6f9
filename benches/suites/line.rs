//! The line outside a repository.

use super::measure::compare;
use super::workplace::Workplace;

const USERS_THEME: &str = r##"
rows = [
  ["model", "effort", "dir", "fill", "cost"],
  ["context", "rate_limits", "prompt_cache"],
]

[layout]
overflow = "shrink"
max_rows = 3

[palette]
amber = "#d7af5f"

[styles]
warn = "bold amber"
cost.text = "italic amber"

[segments.model]
format = ['\[$name\]', '$short_name']

[segments.context]
bar_width = 12
warn_at = 50
critical_at = 80
"##;

pub fn run() {
    let (plain, themed) = (Workplace::new(), Workplace::with_theme(USERS_THEME));
    let cold = Workplace::new();
    let drop_cache = || drop(std::fs::remove_dir_all(cold.path(".cache")));
    let cases = [
        plain.cat(&plain.payload()),
        plain.render("default line", &plain.payload()).expect("17%").at_most(1.3),
        themed.render("with a user's theme", &themed.payload()).expect("17%").at_most(1.3),
        cold.render("with no cache folder", &cold.payload()).expect("17%").before_each(drop_cache),
    ];
    compare("Outside a repository", cases);
}
