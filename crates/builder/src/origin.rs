//! Where this program's own source is.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, InlineTable, Item};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub const API: &str = "plimsoll-api";
const CORE: &str = "plimsoll-core";

/// Names the source's folder, once it has moved.
const VARIABLE: &str = "PLIMSOLL_SOURCE";

/// The stock binary's own files, so that a new one starts and is linked as it is.
#[expect(missing_docs, reason = "each is the text of that file")]
pub struct StockSource {
    /// Where its package was when it was built, unless that was for a release.
    pub folder: Option<&'static str>,
    pub manifest: &'static str,
    pub lock_file: &'static str,
    pub main: &'static str,
    pub build_script: &'static str,
}

pub enum Origin {
    /// The whole repository: the user's own, or the one that `cargo install --git` made.
    Checkout(PathBuf),
    /// The packaged `plimsoll`, unpacked by hand with the other packages beside it.
    Unpacked(PathBuf),
    /// Packages that cargo finds by their version.
    Registry,
}

impl Origin {
    pub fn find(stock: &StockSource) -> Result<Self> {
        if let Some(named) = env::var_os(VARIABLE).filter(|named| !named.is_empty()) {
            return Self::in_folder(&std::path::absolute(&named)?)
                .with_context(|| format!("{VARIABLE} is not a checkout of Plimsoll: {named:?}"));
        }
        let Some(built_in) = stock.folder.filter(|it| !is_from_registry(Path::new(it))) else {
            return Ok(Self::Registry);
        };
        Self::in_folder(Path::new(built_in)).with_context(|| {
            format!(
                "Plimsoll's source is no longer in {built_in}\n\
                 If you moved it, set {VARIABLE} to its new place. Otherwise install Plimsoll as \
                 you did before, with --force, and then run `plimsoll rebuild`."
            )
        })
    }

    /// What the user must have, should cargo not find Plimsoll's own crates.
    pub fn needs(&self) -> Option<String> {
        matches!(self, Self::Registry).then(|| {
            format!(
                "this needs the crates of Plimsoll {VERSION} from cargo's registry, or else a \
                 checkout of that version in {VARIABLE}"
            )
        })
    }

    fn in_folder(folder: &Path) -> Option<Self> {
        let is_crate = |folder: &Path| folder.join("Cargo.toml").is_file();
        let has_api = |origin: &Self| origin.api_folder().is_some_and(|api| is_crate(&api));
        let layouts = [Self::Checkout(folder.into()), Self::Unpacked(folder.into())];
        layouts.into_iter().find(has_api).filter(|_| is_crate(folder))
    }

    fn folder(&self) -> Option<&Path> {
        match self {
            Self::Checkout(folder) | Self::Unpacked(folder) => Some(folder),
            Self::Registry => None,
        }
    }

    fn api_folder(&self) -> Option<PathBuf> {
        match self {
            Self::Checkout(folder) => Some(folder.join("crates").join("api")),
            Self::Unpacked(folder) => Some(package_beside(folder, API)),
            Self::Registry => None,
        }
    }

    /// The dependency on `plimsoll`.
    pub fn program(&self) -> Result<InlineTable> {
        dependency(self.folder())
    }

    /// The dependency on the `plimsoll-api` that it uses.
    pub fn api(&self) -> Result<InlineTable> {
        dependency(self.api_folder().as_deref())
    }

    /// The packages that cargo would look for in the registry, and where they are instead.
    pub fn patches(&self) -> Result<Vec<(String, InlineTable)>> {
        match self {
            Self::Checkout(_) => Ok(vec![(API.into(), self.api()?)]),
            Self::Unpacked(folder) => {
                let lock_file: DocumentMut = read_lock_file(folder)?.parse()?;
                let packages = lock_file.get("package").and_then(Item::as_array_of_tables);
                let names = packages.into_iter().flatten().filter_map(|p| p.get("name")?.as_str());
                let patch = |name: &str| {
                    Ok((name.to_owned(), dependency(Some(&package_beside(folder, name)))?))
                };
                names.filter(|name| name.starts_with("plimsoll-")).map(patch).collect()
            }
            Self::Registry => Ok(Vec::new()),
        }
    }

    /// The same as lines of a manifest, for a crate that uses only the API.
    pub fn api_patches(&self) -> Result<String> {
        let patches = self.patches()?.into_iter().filter(|(name, _)| name == API || name == CORE);
        Ok(patches.map(|(name, place)| format!("{name} = {place}\n")).collect())
    }

    pub fn lock_file(&self, stock: &StockSource) -> Result<String> {
        self.folder().map_or_else(|| Ok(stock.lock_file.into()), read_lock_file)
    }
}

fn read_lock_file(folder: &Path) -> Result<String> {
    let path = folder.join("Cargo.lock");
    fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
}

/// Cargo unpacks a download in `registry/src/NAME/`, and a vendored package has checksums.
fn is_from_registry(package: &Path) -> bool {
    let cache = package.ancestors().nth(2);
    cache.is_some_and(|cache| cache.ends_with("registry/src"))
        || package.join(".cargo-checksum.json").is_file()
}

fn package_beside(folder: &Path, name: &str) -> PathBuf {
    folder.with_file_name(format!("{name}-{VERSION}"))
}

fn dependency(folder: Option<&Path>) -> Result<InlineTable> {
    Ok(InlineTable::from_iter([match folder {
        Some(folder) => ("path", manifest_path(folder)?.to_owned()),
        None => ("version", format!("={VERSION}")),
    }]))
}

pub fn manifest_path(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("cargo cannot use {}: it is not UTF-8", path.display()))
}
