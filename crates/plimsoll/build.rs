//! Links the binary statically on Linux, where loading shared libraries would cost more than the
//! whole render.
//!
//! `-C target-feature=+crt-static` does the same, but only from a flag or a config file, which
//! `cargo install --git` does not read, and it fails where the static C library is not installed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-env-changed=PLIMSOLL_DYNAMIC");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_wanted = variable("TARGET").ends_with("-linux-gnu")
        && variable("TARGET") == variable("HOST")
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        && variable("PLIMSOLL_DYNAMIC").is_empty();
    let out_dir = PathBuf::from(variable("OUT_DIR"));
    if is_wanted && write_stand_ins(&out_dir).is_some() {
        for argument in [&format!("-L{}", out_dir.display()), "-static", "-no-pie"] {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
}

/// Rustc asks the linker for shared libraries by name. Linker scripts of those names, found first,
/// hand it the static archives instead.
fn write_stand_ins(dir: &Path) -> Option<()> {
    let [c, math, gcc, unwinder] = ["c", "m", "gcc", "gcc_eh"].map(archive);
    let runtime = format!("GROUP({} {} {})", c?, gcc?, unwinder?);
    for library in ["c", "gcc_s"] {
        fs::write(dir.join(format!("lib{library}.so")), &runtime).ok()?;
    }
    fs::write(dir.join("libm.so"), format!("INPUT({})", math?)).ok()?;
    for library in ["dl", "pthread", "rt", "util"] {
        fs::write(dir.join(format!("lib{library}.so")), format!("INPUT({})", archive(library)?))
            .ok()?;
    }
    Some(())
}

/// The quoted path of a static library, if the system has it.
fn archive(library: &str) -> Option<String> {
    let linker = env::var("RUSTC_LINKER").unwrap_or_else(|_| "cc".into());
    let output =
        Command::new(linker).arg(format!("-print-file-name=lib{library}.a")).output().ok()?;
    let path = String::from_utf8(output.stdout).ok()?;
    Path::new(path.trim()).is_absolute().then(|| format!("\"{}\"", path.trim()))
}
