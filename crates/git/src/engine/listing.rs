//! Finding the untracked names in one folder.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::ignore::Rules;
use super::record::{PathState, SUBMODULE_MODE};
use super::settings::{GitSettings, Untracked};
use super::tree::{File, Folder, Listing};
use crate::location::Location;
use crate::platform::{self, Found, Kind};

impl File {
    /// All of it that [`relist`] goes by.
    pub fn as_listed(&self) -> (&[u8], bool, bool) {
        (&self.name, self.record.mode == SUBMODULE_MODE, self.record.state == PathState::Skipped)
    }
}

/// Lists the folder anew, and gives it a subfolder for each untracked one that matters.
pub fn relist(
    folder: &mut Folder,
    path: Found<&Path>,
    rules: &Rules,
    settings: &GitSettings,
) -> io::Result<()> {
    let untracked = folder.folders.extract_if(.., |folder| !folder.is_tracked);
    let mut known: HashMap<_, _> = untracked.map(|it| (it.name.clone(), it)).collect();
    folder.listing = Listing { is_unusual: matches!(path, Found::Denied), ..Listing::default() };
    let Found::Present(path) = path else { return Ok(()) };
    if settings.untracked == Untracked::No {
        return Ok(());
    }
    // Git passes over a folder that it may not list.
    let mut names = platform::list(path)?.present().unwrap_or_default();

    folder.listing.has_dot_git = !folder.is_tracked && names.iter().any(|(it, _)| it == b".git");
    if folder.listing.has_dot_git && Location::at(path).is_some_and(|it| it.is_whole()) {
        folder.listing.untracked = 1;
        return Ok(());
    }

    let files = folder.files.unpack();
    let files: HashMap<_, _> = files.iter().map(|it| (&it.name[..], &it.record)).collect();
    let folders: HashSet<_> = folder.folders.iter().map(|it| &it.name[..]).collect();
    // Git follows a linked ignore file only before 2.32.
    let mut is_unusual =
        names.iter().any(|(name, kind)| name == b".gitignore" && *kind == Kind::Link);
    names.retain(|(name, kind)| match (kind, files.get(&name[..])) {
        _ if name == b".git" => false,
        (Kind::Folder, _) if folders.contains(&name[..]) => false,
        // A folder in a tracked file's place is hidden, but what is in it may be listed.
        (Kind::Folder, Some(record)) => {
            let is_listed = settings.untracked == Untracked::All && record.mode != SUBMODULE_MODE;
            is_unusual |= is_listed;
            is_listed
        }
        (Kind::Other, _) | (_, Some(_)) => false,
        (_, None) => true,
    });

    // Git takes the rules of a skipped ignore file from the index.
    let ignore_file = files.get(&b".gitignore"[..]).filter(|_| !folder.ignore_file.is_present);
    is_unusual |= ignore_file.is_some_and(|record| record.state == PathState::Skipped);
    // Two spellings may be one name, which matters unless both are ignored.
    let needs_git = |(name, kind): &(Vec<u8>, Kind)| {
        let ignores = |name: &[u8]| rules.ignores(name, *kind == Kind::Folder);
        let composed = || String::from_utf8_lossy(name).nfc().collect::<String>();
        let is_ignored_either_way = || ignores(name) && ignores(composed().as_bytes());
        !name.is_ascii() && !is_ignored_either_way()
    };
    is_unusual |= settings.precomposes_unicode && names.iter().any(needs_git);
    if settings.ignores_case {
        let tracked = files.keys().chain(&folders).copied();
        let mut seen = HashSet::from([b".git".to_vec()]);
        let mut all = tracked.chain(names.iter().map(|(name, _)| &name[..]));
        is_unusual |= !all.all(|name| seen.insert(name.to_ascii_lowercase()));
    }
    folder.listing.is_unusual = is_unusual;

    names.retain(|(name, kind)| !rules.ignores(name, *kind == Kind::Folder));
    let subfolders: Vec<_> = names.extract_if(.., |(_, kind)| *kind == Kind::Folder).collect();
    folder.listing.untracked = names.len();
    // An untracked folder counts as one, so a file of its own makes all below it irrelevant.
    if folder.is_tracked || settings.untracked == Untracked::All || names.is_empty() {
        let subfolder =
            |(name, _): (Vec<u8>, _)| known.remove(&name).unwrap_or(Folder::named(&name));
        folder.folders.extend(subfolders.into_iter().map(subfolder));
    }
    Ok(())
}
