//! `configure` and the welcome, in a real terminal.

use std::thread::sleep;
use std::time::{Duration, Instant};

use insta::assert_snapshot;
use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use crate::support::{BINARY, Sandbox};

const THEME: &str = ".config/plimsoll/theme.toml";
const MINE: &str = "# Mine.\nrows = [\n  ['model', 'dir'],  # who\n  ['cost'],  # how much\n]\n";

/// Notes the editor's process id, and afterwards whether the terminal's modes are as they were.
const SCRIPT: &str = r#"
echo before; modes=$(stty -g)
sh -c 'echo $$ > ../pid; exec "$0" configure' "$1"
code=$?; [ "$modes" = "$(stty -g)" ] && echo "restored after $code"
read -r line
"#;

/// The editor, on a tmux server of its own.
struct Editor(Sandbox);

impl Editor {
    fn start(theme: &str) -> Self {
        let this =
            Self(Sandbox::new().theme(theme).without_env("NO_COLOR").env("SHELL", "/bin/sh"));
        this.0.write("script", SCRIPT);
        this.tmux(&["new-session", "-d", "-x", "80", "-y", "24", "sh", "../script", BINARY]);
        this.sees("q quit");
        this
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let mut tmux = self.0.command("tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.0.path("tmux")).args(arguments);
        String::from_utf8(tmux.output().unwrap().stdout).unwrap()
    }

    /// Opens the options of the segment under the cursor, and moves down to this one.
    fn go_to_option(&self, name: &str) -> &Self {
        let screen = self.press("Enter").sees("↑↓ choose");
        let line_of = |text: &str| screen.lines().position(|line| line.contains(text)).unwrap();
        self.press(&vec!["Down"; line_of(&format!(" {name} ")) - line_of("❯")].join(" "))
    }

    /// Keys by tmux's names for them; any other word is typed.
    fn press(&self, keys: &str) -> &Self {
        self.tmux(&["send-keys", "--"].into_iter().chain(keys.split(' ')).collect::<Vec<_>>());
        self
    }

    fn screen_when(&self, is_ready: impl Fn(&str) -> bool) -> String {
        let screen = || self.tmux(&["capture-pane", "-p"]);
        wait_for(|| Some(screen()).filter(|screen| is_ready(screen)))
            .unwrap_or_else(|| panic!("the screen stayed as:\n{}", screen()))
    }

    fn sees(&self, text: &str) -> String {
        self.screen_when(|screen| screen.contains(text))
    }

    fn previews(&self, text: &str) {
        self.screen_when(|screen| screen.lines().skip(2).take(3).any(|line| line.contains(text)));
    }

    fn saved(&self) -> String {
        self.sees("unsaved");
        self.press("s").sees("Saved.");
        self.0.read(THEME)
    }

    fn pid(&self) -> Pid {
        Pid::from_raw(self.0.read("pid").trim().parse().unwrap()).unwrap()
    }

    fn ends_with(&self, code: u8) {
        assert!(self.sees(&format!("restored after {code}\n")).starts_with("before\n"));
        assert_eq!(self.tmux(&["display", "-p", "#{alternate_on} #{cursor_flag}"]), "0 1\n");
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

fn wait_for<T>(found: impl Fn() -> Option<T>) -> Option<T> {
    let give_up = Instant::now() + Duration::from_secs(30);
    loop {
        match found() {
            None if Instant::now() < give_up => sleep(Duration::from_millis(20)),
            outcome => return outcome,
        }
    }
}

#[test]
fn segments_are_added_moved_and_removed() {
    let editor = Editor::start(MINE);
    editor.press("a effo").previews("high");
    editor.press("Enter m Down Down Down Enter").press("Home d");
    editor.press("Down a fill Enter").sees("⟷");
    assert_snapshot!(editor.saved(), @r#"
    # Mine.
    rows = [
      ['dir'],  # who
      ['cost', "fill", "effort"],  # how much
    ]
    "#);
    editor.press("q").ends_with(0);
    editor.sees("Saved /");
}

#[test]
fn a_named_copy_is_made_and_given_its_options() {
    let editor = Editor::start(MINE);
    editor.press("a text Enter dir").sees("`dir` is taken");
    editor.press("C-u motto Enter").sees("it needs `text`");
    editor.press("Enter").sees("Ctrl-U");
    editor.tmux(&["set-buffer", "say \"ahoy\"\n", ";", "paste-buffer", "-p"]);
    editor.previews("say \"ahoy\"");
    assert_snapshot!(editor.press("Enter").saved(), @r#"
    # Mine.
    rows = [
      ['model', "motto", 'dir'],  # who
      ['cost'],  # how much
    ]

    [segments.motto]
    type = "text"
    text = 'say "ahoy"'
    "#);
}

#[test]
fn a_mistake_shows_as_it_is_typed_and_is_not_kept() {
    let editor = Editor::start(MINE);
    editor
        .press("End")
        .go_to_option("priority")
        .press("Enter C-u 300")
        .sees("a whole number up to 255");
    editor.press("Enter BSpace Enter Up Enter C-u $amuont").sees("did you mean `amount`?");
    editor.press("C-u paid:$amount").previews("paid:$0.43");
    assert_snapshot!(editor.press("Enter Down Down Down Enter").saved(), @r#"
    # Mine.
    rows = [
      ['model', 'dir'],  # who
      ['cost'],  # how much
    ]

    [segments.cost]
    priority = 30
    format = "paid:$amount"
    attach = true
    "#);
    editor.press("Enter Up Up d Up d");
    assert_eq!(editor.saved(), MINE);
}

#[test]
fn formats_are_edited_a_line_each_with_their_values_at_hand() {
    let editor = Editor::start("rows = ['model']\n");
    let screen = editor.press("Enter Down Enter").sees("The model's id");
    assert!(screen.contains("❯ $name  ") && screen.contains("  $short_name  "), "{screen}");
    editor.press("C-u id: Tab End Enter").previews("id:claude-opus-5-6");
    assert_snapshot!(editor.press("Down C-n ? Enter").saved(), @r#"
    rows = ['model']

    [segments.model]
    format = ["id:$id", "$short_name", "?"]
    "#);
}

#[test]
fn a_list_of_formats_is_cleared_with_one_key() {
    let editor = Editor::start("rows = ['model']\n");
    editor.press("Enter Down Enter").sees("Ctrl-X clear all");
    let saved = editor.press("C-x $id Enter").saved();
    assert_eq!(saved, "rows = ['model']\n\n[segments.model]\nformat = \"$id\"\n");
}

#[test]
fn an_empty_join_is_typed_as_nothing_or_as_two_quotes() {
    for keys in ["Enter Enter", "Enter \"\" Enter"] {
        let editor = Editor::start("rows = ['model', 'vim']\n");
        editor.press("End").go_to_option("join").press(keys).previews("Opus 5.6INSERT");
        assert!(editor.saved().ends_with("[segments.vim]\njoin = \"\"\n"), "{keys}");
    }
}

#[test]
fn a_question_mark_lists_the_keys_and_the_next_key_only_closes_the_list() {
    let editor = Editor::start(MINE);
    let screen = editor.press("?").sees("undo, redo");
    assert!(screen.contains("Any key closes this"), "{screen}");
    let screen = editor.press("d").screen_when(|screen| !screen.contains("undo, redo"));
    assert!(!screen.contains("unsaved"), "{screen}");
}

#[test]
fn task_segments_are_not_offered_for_the_line() {
    Editor::start(MINE).press("a task_").sees("No segment matches.");
}

#[test]
fn colours_are_picked_from_the_palette_which_can_be_changed_too() {
    let editor = Editor::start("extends = 'powerline'\nrows = ['model', 'cost']\n");
    editor.press("4 a red Enter").sees("`red` is taken");
    editor.press("C-u amber Enter C-u #d7af5f Enter").sees("██ #d7af5f");
    editor.press("Left Enter Tab Down").sees("bg:overlay");
    editor.press("C-e , Down Tab Down Enter");
    editor.press("1 Enter End Enter bold Space Down Down Enter");
    assert_snapshot!(editor.saved(), @r##"
    extends = 'powerline'
    rows = ['model', 'cost']

    [palette]
    amber = "#d7af5f"

    [styles]
    block = ["bg:overlay", "bg:level red"]

    [styles.model]
    critical = "bold green"
    "##);
}

#[test]
fn use_offers_to_replace_the_themes_own_rows() {
    for (answer, is_replaced) in [("y Enter", true), ("Enter", false)] {
        let terminal = Editor(Sandbox::new().theme(MINE).env("SHELL", "/bin/sh"));
        let script = r#""$0" use two-line; echo "ended with $?"; read -r line"#;
        terminal.tmux(&["new-session", "-d", "-x", "100", "-y", "30", "sh", "-c", script, BINARY]);
        terminal.sees("Replace that with `two-line`'s? [y/N]");
        let screen = terminal.press(answer).sees("ended with 0");
        assert_eq!(screen.contains("theme.old.toml"), is_replaced, "{screen}");
        assert_eq!(terminal.0.read(THEME).contains("rows"), !is_replaced);
    }
}

#[test]
fn presets_are_tried_in_colour_and_a_layout_replaces_the_rows() {
    let editor = Editor::start(MINE);
    editor.press("2 Right Down").previews("\u{e0b0}");
    assert!(editor.tmux(&["capture-pane", "-p", "-e"]).contains("\x1b[48;5;"));
    editor.press("Enter Left Down Enter Right Right").sees("replaces your own `rows`");
    editor.press("Enter").previews("62%");
    assert_snapshot!(editor.saved(), @r#"
    # Mine.
    # who
    # how much
    extends = ["powerline", "monochrome", "one-line"]
    "#);
    assert_eq!(editor.press("u u u").saved(), MINE);
}

#[test]
fn the_preview_is_what_the_line_would_be_at_that_width() {
    let editor = Editor::start("");
    editor.press("- - - - - +").sees("Preview in 40 columns");
    editor.press("3 Enter");
    assert_eq!(editor.saved(), "[layout]\noverflow = \"shrink\"\n");
    let expected = crate::support::visible(&editor.0.run(&["preview", "--columns", "40"]).stdout);
    assert!(expected.lines().count() > 1);
    expected.lines().for_each(|line| editor.previews(line));
}

#[test]
fn it_asks_before_it_loses_changes() {
    let editor = Editor::start(MINE);
    editor.press("d q").sees("Save your changes?");
    editor.press("Escape").screen_when(|screen| !screen.contains("Save your changes?"));
    editor.press("C-c").sees("Save your changes?");
    editor.press("n").ends_with(0);
    assert_eq!(editor.0.read(THEME), MINE);

    let editor = Editor::start(MINE);
    editor.0.write(THEME, "# Written meanwhile.\n");
    editor.press("d q y").sees("Overwrite it?");
    assert_eq!(editor.0.read(THEME), "# Written meanwhile.\n");
    editor.press("y").ends_with(0);
    assert_eq!(editor.0.read(THEME), MINE.replace("'model', ", ""));
}

#[test]
fn a_save_that_fails_keeps_the_editor_open() {
    let editor = Editor::start(MINE);
    let mut permissions = editor.0.path(THEME).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(editor.0.path(THEME), permissions).unwrap();
    assert!(editor.press("d q y").sees("✗ cannot write").contains("unsaved"));
}

#[test]
fn the_terminal_is_restored_after_an_interrupt_or_a_signal() {
    Editor::start(MINE).press("C-c").ends_with(130);
    Editor::start(MINE).press("d C-c C-c").ends_with(130);
    for (signal, code) in [(Signal::HUP, 129), (Signal::INT, 130), (Signal::TERM, 143)] {
        let editor = Editor::start(MINE);
        kill_process(editor.pid(), signal).unwrap();
        editor.ends_with(code);
    }
}

#[test]
fn it_ends_when_its_terminal_is_closed() {
    let editor = Editor::start(MINE);
    let pid = editor.pid();
    editor.tmux(&["kill-server"]);
    // An orphan that has ended is still listed until something reaps it.
    let state = || std::fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_pid()));
    let has_ended = || test_kill_process(pid).is_err() || state().is_ok_and(|s| s.contains(") Z"));
    assert!(wait_for(|| has_ended().then_some(())).is_some());
}

#[test]
fn a_tiny_terminal_gets_a_notice() {
    let editor = Editor::start(MINE);
    editor.tmux(&["resize-window", "-x", "1", "-y", "1"]);
    editor.screen_when(|screen| screen == "T\n");
    editor.tmux(&["resize-window", "-x", "30", "-y", "5"]);
    editor.sees("Too small");
    editor.press("d s q").sees("restored after 0");
    assert_eq!(editor.0.read(THEME), MINE, "what cannot be seen is not changed");

    let editor = Editor::start(MINE);
    editor.tmux(&["resize-window", "-x", "30", "-y", "5"]);
    editor.sees("Too small");
    editor.tmux(&["resize-window", "-x", "100", "-y", "30"]);
    editor.sees("Preview in 100 columns");
}

#[test]
fn with_no_command_a_person_sees_a_preview_and_how_to_install() {
    let terminal = Editor(Sandbox::new().env("SHELL", "/bin/sh"));
    let script = r#""$0"; echo "ended with $?"; read -r line"#;
    terminal.tmux(&["new-session", "-d", "-x", "100", "-y", "24", "sh", "-c", script, BINARY]);
    let screen = terminal.sees("ended with 0");
    assert!(screen.contains("62%") && screen.contains("`plimsoll install`"), "{screen}");
}
