//! Where this program's own source is.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use toml_edit::{DocumentMut, InlineTable, Item};

const MANIFEST: &str = include_str!("../../../Cargo.toml");
const LOCK_FILE: &str = include_str!("../../../Cargo.lock");

/// Names the checkout, once it has moved.
const VARIABLE: &str = "PLIMSOLL_SOURCE";

pub enum Origin {
    /// The whole repository: the user's own, or the one that `cargo install --git` made.
    Checkout(PathBuf),
    /// Packaged crates, which cargo finds by their version.
    Registry,
}

impl Origin {
    pub fn find() -> Result<Self> {
        let is_checkout = |folder: &Path| folder.join("crates/api/Cargo.toml").is_file();
        if let Some(named) = env::var_os(VARIABLE).filter(|named| !named.is_empty()) {
            let folder = Path::new(&named);
            ensure!(is_checkout(folder), "{VARIABLE} is not a checkout of Plimsoll: {named:?}");
            return Ok(Self::Checkout(std::path::absolute(folder)?));
        }
        // Packaging takes the workspace out of a manifest.
        if !MANIFEST.parse::<DocumentMut>()?.contains_key("workspace") {
            return Ok(Self::Registry);
        }
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
        ensure!(
            is_checkout(folder),
            "Plimsoll's source is no longer in {}\n\
             If you moved it, set {VARIABLE} to its new place. Otherwise install Plimsoll as you \
             did before, with --force, and then run `plimsoll rebuild`.",
            folder.display()
        );
        Ok(Self::Checkout(folder.into()))
    }

    /// The dependency on `plimsoll`.
    pub fn program(&self) -> Result<InlineTable> {
        self.dependency(|checkout| checkout.into())
    }

    /// The dependency on the `plimsoll-api` that it uses.
    pub fn api(&self) -> Result<InlineTable> {
        self.dependency(|checkout| checkout.join("crates").join("api"))
    }

    fn dependency(&self, folder: impl FnOnce(&Path) -> PathBuf) -> Result<InlineTable> {
        Ok(InlineTable::from_iter([match self {
            Self::Checkout(checkout) => ("path", manifest_path(&folder(checkout))?.to_owned()),
            Self::Registry => ("version", format!("={}", env!("CARGO_PKG_VERSION"))),
        }]))
    }

    pub fn lock_file(&self) -> Result<String> {
        let Self::Checkout(checkout) = self else { return Ok(LOCK_FILE.into()) };
        let path = checkout.join("Cargo.lock");
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
    }
}

/// The stock binary's `[profile]` tables.
pub fn profiles() -> Result<Item> {
    MANIFEST.parse::<DocumentMut>()?.remove("profile").context("the manifest has no profiles")
}

pub fn manifest_path(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("cargo cannot use {}: it is not UTF-8", path.display()))
}
