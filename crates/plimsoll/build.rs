//! Links the binary statically on Linux, where loading shared libraries costs more than a render.
//! It stays position-independent, so its addresses are still randomised.
//!
//! `-C target-feature=+crt-static` does that too, but only from a flag or a config file, which
//! `cargo install --git` does not read, and it fails where the static C library is not installed.
//! So each step here is taken only if a trial program still works with it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Code that the plain line does not run, by a part of its symbols' names. Moved aside, it leaves
/// fewer pages for each start to map. A name that matches nothing, or too much, only costs time.
const COLD_CODE: &[&str] = &[
    // The subcommands.
    "commands*Args clap schemars schema_of plimsoll_theme*schema plimsoll_builder",
    "plimsoll_import commands*import install_rows plugin*folder",
    "plimsoll_claude*install plimsoll_claude*doctor plimsoll_claude*previous 4edit jsonc_parser",
    "plimsoll_editor ratatui crossterm kasuari tui_input toml_edit",
    // Repositories, transcripts, the ledger's sums and workers.
    "plimsoll_git*engine plimsoll_git*server interprocess 4git2 gix_ sha1dc sha2 rayon crossbeam mpmc",
    "plimsoll_claude*transcript borsh jiff plimsoll_ledger*tally ticket worker",
    // Long sorts, and what only a panic needs.
    "quicksort drift Debug gimli4read backtrace_rs",
];

fn main() {
    println!("cargo::rerun-if-env-changed=PLIMSOLL_DYNAMIC");
    if !variable("TARGET").ends_with("-linux-gnu") {
        return;
    }
    let dir = PathBuf::from(variable("OUT_DIR"));
    let mut arguments = Vec::new();
    // Packed, the relocations are a few pages to read at each start instead of dozens.
    let packed_relocations = vec!["-Wl,-z,pack-relative-relocs".to_owned()];
    for more in
        [static_linking(&dir), Some(packed_relocations), code_order(&dir)].into_iter().flatten()
    {
        let all = [&arguments[..], &more].concat();
        if links_and_runs(&dir, &all) {
            arguments = all;
        }
    }
    for argument in arguments {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Rustc asks the linker for shared libraries by name. Linker scripts of those names, found first,
/// hand it the static archives instead.
fn static_linking(dir: &Path) -> Option<Vec<String>> {
    if !variable("PLIMSOLL_DYNAMIC").is_empty() {
        return None;
    }
    let stand_in = |library: &str, archives: &[&str]| {
        let paths: Vec<_> = archives.iter().map(|name| archive(name)).collect::<Option<_>>()?;
        fs::write(dir.join(format!("lib{library}.so")), format!("GROUP({})", paths.join(" "))).ok()
    };
    for library in ["c", "gcc_s"] {
        stand_in(library, &["c", "gcc", "gcc_eh"])?;
    }
    for library in ["dl", "m", "pthread", "rt", "util"] {
        stand_in(library, &[library])?;
    }
    Some(vec![format!("-L{}", dir.display()), "-static-pie".into()])
}

/// The quoted path of a static library, if the system has it.
fn archive(library: &str) -> Option<String> {
    let linker = env::var("RUSTC_LINKER").unwrap_or_else(|_| "cc".into());
    let output =
        Command::new(linker).arg(format!("-print-file-name=lib{library}.a")).output().ok()?;
    let path = String::from_utf8(output.stdout).ok()?;
    Path::new(path.trim()).is_absolute().then(|| format!("\"{}\"", path.trim()))
}

fn code_order(dir: &Path) -> Option<Vec<String>> {
    let names = COLD_CODE.iter().flat_map(|line| line.split(' '));
    let sections = names.map(|name| format!(".text.*{name}*")).collect::<Vec<_>>().join(" ");
    let cold = format!("*({sections}) *libgit2*(.text .text.*) *libz*(.text .text.*)");
    let script = dir.join("cold-code.ld");
    fs::write(&script, format!("SECTIONS {{ .text.cold : {{ {cold} }} }} INSERT AFTER .text;"))
        .ok()?;
    (variable("OPT_LEVEL") != "0").then(|| vec![format!("-T{}", script.display())])
}

fn links_and_runs(dir: &Path, link_arguments: &[String]) -> bool {
    let (source, program) = (dir.join("trial.rs"), dir.join("trial"));
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(&source).arg("-o").arg(&program).args(["--target", &variable("TARGET")]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(link_arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|done| done.status.success());
    let unwinds = "fn main() { assert!(std::thread::spawn(|| panic!()).join().is_err()) }";
    fs::write(&source, unwinds).is_ok() && succeeds(&mut rustc) && succeeds(&mut running(&program))
}

/// A program for another machine is tried under the emulator that cargo would use for it.
fn running(program: &Path) -> Command {
    let target = variable("TARGET").to_uppercase().replace('-', "_");
    let runner = variable(&format!("CARGO_TARGET_{target}_RUNNER"));
    let mut words = runner.split_whitespace().map(Path::new).chain([program]);
    let mut command = Command::new(words.next().unwrap_or(program));
    command.args(words);
    command
}
