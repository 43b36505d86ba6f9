//! Running cargo, and reading what it says.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use plimsoll_core::find_program;
use serde::Deserialize;

/// A package, as `cargo metadata` describes it.
#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub id: String,
    /// Such as `git+URL?rev=REV#COMMIT`; `None` for a folder.
    source: Option<String>,
    pub dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
pub struct Dependency {
    pub name: String,
}

impl Package {
    /// The address and the commit, if it comes from git.
    pub fn git(&self) -> Option<(&str, &str)> {
        let (address, commit) = self.source.as_ref()?.strip_prefix("git+")?.rsplit_once('#')?;
        Some((address.split_once('?').map_or(address, |(address, _)| address), commit))
    }
}

/// A project's resolved dependencies.
#[derive(Deserialize)]
pub struct Metadata {
    pub packages: Vec<Package>,
    resolve: Graph,
}

#[derive(Deserialize)]
struct Graph {
    root: String,
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    dependencies: Vec<String>,
}

impl Metadata {
    pub fn root(&self) -> &str {
        &self.resolve.root
    }

    /// The package of that name on which the one with this id depends.
    pub fn dependency(&self, id: &str, name: &str) -> Option<&Package> {
        let node = self.resolve.nodes.iter().find(|node| node.id == id)?;
        let mut named = self.packages.iter().filter(|package| package.name == name);
        named.find(|package| node.dependencies.contains(&package.id))
    }
}

pub fn ensure_installed() -> Result<()> {
    let has = |program| find_program(program, env::var_os("PATH")).is_some();
    ensure!(
        has("cargo"),
        "this needs cargo, which is not on your PATH: install Rust {} or later from \
         https://rustup.rs, and a C compiler",
        env!("CARGO_PKG_RUST_VERSION")
    );
    // On Windows, cargo finds a compiler that is not on the `PATH`.
    ensure!(
        cfg!(windows) || has("cc") || env::var_os("CC").is_some(),
        "this needs a C compiler, and `cc` is not on your PATH"
    );
    Ok(())
}

/// Resolves the project, which runs none of its code.
pub fn metadata(project: &Path) -> Result<Metadata> {
    let arguments = ["metadata", "--format-version=1", "--filter-platform=host-tuple"];
    Ok(serde_json::from_slice(&run(project, &arguments)?)?)
}

/// Builds the project, and returns its binary.
pub fn build(project: &Path) -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Artifact {
        executable: PathBuf,
    }
    // Whatever the user's cargo is set to do, a segment's panic must not end the program.
    let unwind = "--config=profile.release.panic='unwind'";
    let arguments = ["build", "--release", "--message-format=json-render-diagnostics", unwind];
    let messages = run(project, &arguments)?;
    let artifact = |line| serde_json::from_slice::<Artifact>(line).ok();
    let last = messages.rsplit(|&byte| byte == b'\n').find_map(artifact);
    Ok(last.context("cargo built no binary")?.executable)
}

/// The user sees its progress and its errors. It runs in the project, so the `.cargo` folder and
/// the toolchain file of wherever the user stands have no say.
pub fn run(project: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let mut cargo = Command::new("cargo");
    cargo.args(arguments).current_dir(project).stdin(Stdio::inherit()).stderr(Stdio::inherit());
    // A binary that was linked dynamically stays so.
    if env::var_os("PLIMSOLL_DYNAMIC").is_none() {
        cargo.envs(option_env!("PLIMSOLL_DYNAMIC").map(|value| ("PLIMSOLL_DYNAMIC", value)));
    }
    let output = cargo.output().context("cannot run cargo")?;
    ensure!(output.status.success(), "`cargo {}` failed, for the reason above", arguments[0]);
    Ok(output.stdout)
}
