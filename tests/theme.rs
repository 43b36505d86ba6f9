//! Theme files, and their mistakes.

use insta::assert_snapshot;

use crate::support::{BINARY, Sandbox};

const THEME: &str = ".config/plimsoll/theme.toml";
const PROJECT_THEME: &str = "project/.claude/plimsoll.toml";

/// A theme of format version 1, as users have stored it. It must read the same in every release.
const VERSION_1: &str = r##"
version = 1
extends = ["nord", "ascii"]
rows = [["model", "effort", "fill", "cost"], ["context", "week"]]

[layout]
overflow = "shrink"
max_rows = 3

[palette]
amber = "#d7af5f"

[styles]
warn = "bold amber"
cost.text = "italic amber"
"week.ok" = "underline"

[segments.model]
format = ['\[$name\]', '$short_name']
icon = ">"

[segments.context]
bar_width = 12
warn_at = 10

[segments.week]
type = "rate_limits"
windows = ["seven_day"]
format = "[$label](accent) $percent"
"##;

fn draw(sandbox: &Sandbox) -> String {
    sandbox.render(sandbox.payload()).replace('\x1b', "␛")
}

fn coloured() -> Sandbox {
    Sandbox::new().without_env("NO_COLOR").env("TERM", "xterm-kitty").env("COLUMNS", "50")
}

#[test]
fn a_version_1_theme_is_read_whole() {
    assert_snapshot!(draw(&coloured().theme(VERSION_1)), @"
    ␛[1;38;2;180;142;173m> ␛[0m␛[38;2;216;222;233m[␛[0m␛[1;38;2;180;142;173mOpus 5.6␛[0m␛[38;2;216;222;233m]␛[0m ␛[38;2;216;222;233mmedium␛[0m␛[38;2;123;136;161m effort␛[0m               ␛[3;38;2;215;175;95m$0.03␛[0m
    ␛[38;2;216;222;233mctx ␛[0m␛[1;38;2;215;175;95m##␛[0m␛[38;2;123;136;161m----------␛[0m␛[38;2;216;222;233m ␛[0m␛[1;38;2;215;175;95m17%␛[0m␛[38;2;216;222;233m ␛[0m␛[38;2;123;136;161m68k | ␛[0m␛[38;2;136;192;208m7d␛[0m␛[38;2;216;222;233m ␛[0m␛[4m57%␛[0m
    ");
}

#[test]
fn a_theme_saved_on_windows_or_in_capitals_reads_the_same() {
    let as_saved = VERSION_1.replace("#d7af5f", "#D7AF5F").replace("bold amber", "Bold AMBER");
    let as_saved = format!("\u{feff}{}", as_saved.replace('\n', "\r\n"));
    assert_eq!(draw(&coloured().theme(&as_saved)), draw(&coloured().theme(VERSION_1)));
}

#[test]
fn the_flag_beats_the_variable_which_beats_the_file() {
    let sandbox = Sandbox::new().theme("rows = ['cost']");
    sandbox.write("project/effort.toml", "rows = ['effort']");
    sandbox.write("xdg/plimsoll/theme.toml", "rows = ['model']");
    assert_eq!(draw(&sandbox), "$0.03");
    let xdg = sandbox.path("xdg");
    let sandbox = sandbox.env("XDG_CONFIG_HOME", xdg);
    assert_eq!(draw(&sandbox), "Opus 5.6");
    let sandbox = sandbox.env("PLIMSOLL_THEME", "effort.toml");
    assert_eq!(draw(&sandbox), "medium effort");
    assert!(sandbox.run(&["--theme", "ascii"]).stdout.starts_with("ctx -\n"));
}

#[test]
fn tables_merge_lists_replace_and_a_mistake_falls_back_to_the_parent() {
    let sandbox = Sandbox::new().theme(
        "extends = 'parts/base.toml'\nrows = ['model', 'context']\n\
         [segments]\nmodel.aliases.other = 'x'\ncontext = { bar_width = 'wide', format = '$bar' }",
    );
    sandbox.write(".config/plimsoll/parts/base.toml", "extends = '~/root.toml'\nrows = ['cost']");
    sandbox
        .write("root.toml", "[segments]\nmodel.aliases.'Opus 5.6' = 'Big'\ncontext.bar_width = 4");
    assert_snapshot!(draw(&sandbox), @r#"
    Big │ ━───
    theme.toml:5: `bar_width`: expected a whole number up to 255, found string "wide"
    "#);
}

#[test]
fn a_users_role_beats_a_presets_style_for_one_segment() {
    let sandbox = coloured().theme("rows = ['model']\nstyles.accent = 'bright-green'");
    assert_eq!(draw(&sandbox), "␛[92mOpus 5.6␛[0m");
}

#[test]
fn a_syntax_error_costs_the_file_and_leaves_it_alone() {
    let text = "extends = 'nord'\n\nrows = ['model',, 'cost']\n";
    let sandbox = Sandbox::new().theme(text);
    let default_line = draw(&Sandbox::new());
    assert!(draw(&sandbox).starts_with(&format!("{default_line}\ntheme.toml:3: ")));
    assert_snapshot!(sandbox.run(&["check"]), @"
    ~/.config/plimsoll/theme.toml:3:17: extra comma in array, expected value
     3 | rows = ['model',, 'cost']
       |                 ^

    1 mistake.
    --- exit 1
    ");
    assert_eq!(sandbox.read(THEME), text);
}

#[test]
fn a_notice_keeps_its_place_and_its_suggestion_longest() {
    let notice = |columns| {
        let sandbox = Sandbox::new().env("COLUMNS", columns).theme("rows = ['cost', 'contxt']");
        draw(&sandbox).strip_prefix("$0.03\n").unwrap().to_owned()
    };
    assert_snapshot!(["80", "44", "20"].map(notice).join("\n"), @"
    theme.toml:1: unknown segment `contxt`: did you mean `context`?
    theme.toml:1: did you mean `context`?
    theme.toml:1
    ");
}

#[test]
fn check_shows_every_mistake() {
    let sandbox = Sandbox::new().theme(
        r##"version = 2
extends = ["nordd", "missing.toml"]
rows = [["model", "contxt", 7], ["日本", "cost"]]
colours = 1

[layout]
overflow = "warp"
max_rows = 0
seperator = "/"

[palette]
amber = "#d7af5"

[styles]
warn = "bold yelow"
warning = "red"
modle.text = "red"

[segments.context]
bar_width = "12"
warnat = 50
format = ["$percnt", "[$bar]"]
when = { feild = "vim.mode" }

[segments.cost]
rate = 0

[segments.dir]
when = { equals = 1 }

[segments.mine]
type = "modell"

[segments.cluster]
icon = "k8s"
"##,
    );
    assert_snapshot!(sandbox.run(&["check"]), @r##"
    ~/.config/plimsoll/theme.toml:1:11: this Plimsoll reads themes of `version = 1`
     1 | version = 2
       |           ^

    ~/.config/plimsoll/theme.toml:2:12: unknown preset `nordd`: did you mean `nord`?
     2 | extends = ["nordd", "missing.toml"]
       |            ^^^^^^^

    ~/.config/plimsoll/theme.toml:2:21: cannot read ~/.config/plimsoll/missing.toml: No such file or directory (os error 2)
     2 | extends = ["nordd", "missing.toml"]
       |                     ^^^^^^^^^^^^^^

    ~/.config/plimsoll/theme.toml:3:19: unknown segment `contxt`: did you mean `context`?
     3 | rows = [["model", "contxt", 7], ["日本", "cost"]]
       |                   ^^^^^^^^

    ~/.config/plimsoll/theme.toml:3:29: expected text in quotes
     3 | rows = [["model", "contxt", 7], ["日本", "cost"]]
       |                             ^

    ~/.config/plimsoll/theme.toml:3:34: unknown segment `日本`
     3 | rows = [["model", "contxt", 7], ["日本", "cost"]]
       |                                  ^^^^^^

    ~/.config/plimsoll/theme.toml:4:1: unknown key `colours`: use one of version, extends, appearance, rows, subagent_row, layout, palette, styles, segments
     4 | colours = 1
       | ^^^^^^^

    ~/.config/plimsoll/theme.toml:7:12: `overflow`: unknown choice `warp`: did you mean `wrap`?
     7 | overflow = "warp"
       |            ^^^^^^

    ~/.config/plimsoll/theme.toml:8:12: `max_rows`: expected a whole number from 1 to 255, found integer `0`
     8 | max_rows = 0
       |            ^

    ~/.config/plimsoll/theme.toml:9:1: unknown key `seperator`: did you mean `separator`?
     9 | seperator = "/"
       | ^^^^^^^^^

    ~/.config/plimsoll/theme.toml:12:9: `#d7af5` is not a colour: write `#rrggbb` or `#rgb`
     12 | amber = "#d7af5"
        |         ^^^^^^^^

    ~/.config/plimsoll/theme.toml:15:8: unknown colour or style `yelow`: did you mean `yellow`?
     15 | warn = "bold yelow"
        |        ^^^^^^^^^^^^

    ~/.config/plimsoll/theme.toml:16:1: unknown role `warning`: did you mean `warn`?
     16 | warning = "red"
        | ^^^^^^^

    ~/.config/plimsoll/theme.toml:17:7: unknown segment `modle`: did you mean `model`?
     17 | modle.text = "red"
        |       ^^^^

    ~/.config/plimsoll/theme.toml:20:13: `bar_width`: expected a whole number up to 255, found string "12"
     20 | bar_width = "12"
        |             ^^^^

    ~/.config/plimsoll/theme.toml:21:1: unknown key `warnat`: did you mean `warn_at`?
     21 | warnat = 50
        | ^^^^^^

    ~/.config/plimsoll/theme.toml:22:11: unknown value `percnt`: did you mean `percent`?
     22 | format = ["$percnt", "[$bar]"]
        |           ^^^^^^^^^

    ~/.config/plimsoll/theme.toml:22:22: `[…]` needs a `(style)`; write `\[` and `\]` to show brackets
     22 | format = ["$percnt", "[$bar]"]
        |                      ^^^^^^^^

    ~/.config/plimsoll/theme.toml:23:8: `when`: unknown key `feild`: did you mean `field`?
     23 | when = { feild = "vim.mode" }
        |        ^^^^^^^^^^^^^^^^^^^^^^

    ~/.config/plimsoll/theme.toml:26:8: `rate` must be above 0 and at most 10,000,000
     26 | rate = 0
        |        ^

    ~/.config/plimsoll/theme.toml:29:8: `equals`, `matches`, `above` and `below` need a `field` or an `env`
     29 | when = { equals = 1 }
        |        ^^^^^^^^^^^^^^

    ~/.config/plimsoll/theme.toml:32:8: unknown segment `modell`: did you mean `model`?
     32 | type = "modell"
        |        ^^^^^^^^

    ~/.config/plimsoll/theme.toml:34:11: unknown segment `cluster`: a new name needs a `type`
     34 | [segments.cluster]
        |           ^^^^^^^

    23 mistakes.
    --- exit 1
    "##);
    assert!(draw(&sandbox).starts_with("Opus 5.6\n$0.03\ntheme.toml:1: "));
}

#[test]
fn check_passes_a_good_theme_and_fails_a_missing_one() {
    let sandbox = Sandbox::new().theme(VERSION_1);
    assert_snapshot!(sandbox.run(&["check"]), @"No mistakes in ~/.config/plimsoll/theme.toml.");
    assert_snapshot!(sandbox.run(&["check", "--theme", "draclua"]), @"
    draclua: unknown preset `draclua`: did you mean `dracula`?

    1 mistake.
    --- exit 1
    ");
}

#[test]
fn a_cycle_is_named() {
    let sandbox = Sandbox::new().theme("extends = 'a.toml'");
    sandbox.write(".config/plimsoll/a.toml", "extends = './b.toml'\nrows = ['cost']");
    sandbox.write(".config/plimsoll/b.toml", "extends = 'a.toml'");
    assert_snapshot!(draw(&sandbox), @"
    $0.03
    b.toml:1: `extends` is a cycle: a.toml -> b.toml -> a.toml
    ");
}

#[test]
fn limits_are_refused_by_name() {
    let notice = |sandbox: &Sandbox| draw(sandbox).lines().last().unwrap().to_owned();
    let huge = Sandbox::new().theme(&"#".repeat(300_000));
    let long = Sandbox::new().theme(&format!("rows = [{}]", "'cost',".repeat(101)));
    let wide = Sandbox::new().theme(&format!("extends = [{}]", "'nord',".repeat(100)));
    let deep = Sandbox::new().theme("extends = '0.toml'");
    for n in 0..20 {
        deep.write(&format!(".config/plimsoll/{n}.toml"), format!("extends = '{}.toml'", n + 1));
    }
    let device = Sandbox::new().theme("extends = '~/project'");
    assert_snapshot!([&huge, &long, &wide, &deep, &device].map(notice).join("\n"), @"
    theme.toml: cannot read ~/.config/plimsoll/theme.toml: it is larger than 256 KiB
    theme.toml:1: `rows` can hold at most 100 names
    theme.toml:1: a theme can have at most 64 files
    15.toml:1: `extends` is more than 16 deep
    theme.toml:1: cannot read ~/project: it is not a regular file
    ");
}

#[test]
#[cfg(unix)]
fn a_device_is_not_read() {
    let line = draw(&Sandbox::new().theme("extends = '/dev/zero'"));
    assert!(line.ends_with("cannot read /dev/zero: it is not a regular file"), "{line}");
}

#[test]
fn a_project_cannot_name_a_file_outside_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("secret.toml", "password hunter2");
    sandbox.write(PROJECT_THEME, "extends = ['../../secret.toml', '~/secret.toml']");
    assert_eq!(sandbox.run(&["check"]).stdout.matches("outside the project").count(), 2);
}

#[test]
fn a_project_arranges_and_styles() {
    let sandbox = Sandbox::new().theme("segments.context.bar_width = 4");
    sandbox
        .write(PROJECT_THEME, "extends = ['ascii', 'rows.toml']\nsegments.context.format = '$bar'");
    sandbox.write("project/.claude/rows.toml", "rows = ['context', 'cost']");
    assert_eq!(draw(&sandbox), "#--- | $0.03");
}

#[test]
#[cfg(unix)]
fn a_project_cannot_read_outside_itself() {
    let sandbox = Sandbox::new().theme("rows = ['cost']");
    let secret = sandbox.write("secret.toml", "password hunter2");
    sandbox.write(
        PROJECT_THEME,
        "extends = ['../../secret.toml', '~/secret.toml', 'link.toml']\n\
         layout.deadline_ms = 60000\nsegments.cost.when = { env = 'HOME', not = true }",
    );
    std::os::unix::fs::symlink(&secret, sandbox.path("project/.claude/link.toml")).unwrap();
    let check = sandbox.run(&["check"]).stdout;
    let messages: Vec<_> = check.lines().filter(|line| line.starts_with('~')).collect();
    assert_snapshot!(messages.join("\n"), @"
    ~/project/.claude/plimsoll.toml:1:12: a project's theme cannot use files outside the project
    ~/project/.claude/plimsoll.toml:1:33: a project's theme cannot use files outside the project
    ~/project/.claude/plimsoll.toml:1:50: a project's theme cannot use files outside the project
    ~/project/.claude/plimsoll.toml:2:8: only your own theme can set `deadline_ms`
    ~/project/.claude/plimsoll.toml:3:15: only your own theme can set `when` of `cost`
    ");
    assert!(draw(&sandbox).starts_with("$0.03\n"));

    std::fs::remove_file(sandbox.path(PROJECT_THEME)).unwrap();
    std::os::unix::fs::symlink(&secret, sandbox.path(PROJECT_THEME)).unwrap();
    assert!(!sandbox.run(&["check"]).stdout.contains("hunter2"));
}

#[test]
fn common_slips_are_named_and_cost_one_key() {
    let notice = |text: &[u8]| {
        let sandbox = Sandbox::new();
        sandbox.write(THEME, [b"rows = ['cost']\n", text].concat());
        draw(&sandbox).rsplit(" │ ").next().unwrap().replace('\n', " / ")
    };
    let slips: [&[u8]; 9] = [
        b"segments.cost.rate = 0",
        b"layout.colors = 256",
        b"layout.deadline_ms = 0",
        b"[layout]\nrows = ['model']",
        b"[segments]\na.type = 'cost'\nb.type = 'a'",
        b"styles.text = 'FF0000'",
        b"styles.text = 'grey'",
        br#"extends = "C:\Users\dev\base.toml""#,
        b"# caf\xe9",
    ];
    assert_snapshot!(slips.map(notice).join("\n"), @"
    $0.03 / theme.toml:2: `rate` must be above 0 and at most 10,000,000
    $0.03
    $0.03 / theme.toml:2: `deadline_ms`: expected a whole number from 1 to 65535, found integer `0`
    $0.03 / theme.toml:3: `rows` is in a table: move it above the first one
    $0.03 / theme.toml:4: `a` is a copy itself: use its `type`
    $0.03 / theme.toml:2: `ff0000` is not a colour: did you mean `#ff0000`?
    $0.03 / theme.toml:2: unknown colour or style `grey`: did you mean `bright-black`?
    cache 96% hits, expires in 5m / theme.toml:2: too few unicode value digits, expected unicode hexadecimal value: put text with backslashes in single quotes
    cache 96% hits, expires in 5m / theme.toml: cannot read ~/.config/plimsoll/theme.toml: it is not UTF-8: save it in that encoding
    ");
}

#[test]
fn a_projects_command_is_refused_for_the_true_reason_from_any_subfolder() {
    let sandbox = Sandbox::new();
    sandbox.write(
        PROJECT_THEME,
        "rows = ['cost', 'x']\nsegments.x = { type = 'command', run = 'id' }",
    );
    assert_eq!(draw(&sandbox), "$0.03\nplimsoll.toml:2: only your own theme can set `run` of `x`");
    let subfolder = sandbox.write("project/src/file", "").with_file_name("");
    let check = sandbox.feed(sandbox.command(BINARY).arg("check").current_dir(subfolder), "");
    assert!(check.stdout.ends_with("1 mistake.\n"), "{check}");
}
