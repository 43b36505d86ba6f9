//! The configuration that the engine is known to follow as git does.
//!
//! In the sections that can bear on a status, a key that is not listed here may mean anything, and
//! so git itself counts.

use std::path::Path;

use super::config::{Config, ConfigEntry};

/// Keys that the engine reads, or whose effect is all in the files that it does read, or that have
/// no bearing on a status. They are in lower case, as git compares them.
const KNOWN: &[(&str, &str)] = &[
    (
        "core",
        "abbrev alternaterefscommand alternaterefsprefixes askpass attributesfile autocrlf bare \
         bigfilethreshold checkroundtripencoding checkstat commentchar commentstring commitgraph \
         compression createobject deltabasecachelimit editor eol excludesfile filemode \
         filesreflocktimeout fscache fsmonitor fsmonitorhookversion fsync fsyncmethod \
         fsyncobjectfiles gitproxy hidedotfiles hookspath ignorecase ignorestat logallrefupdates \
         longpaths loosecompression maxtreedepth multipackindex notesref packedgitlimit \
         packedgitwindowsize packedrefstimeout pager precomposeunicode prefersymlinkrefs \
         preloadindex protecthfs protectntfs quotepath repositoryformatversion \
         restrictinheritedhandles safecrlf sharedrepository sparsecheckout sparsecheckoutcone \
         splitindex sshcommand symlinks trustctime unsetenvvars untrackedcache \
         usebuiltinfsmonitor usereplacerefs warnambiguousrefs whitespace worktree",
    ),
    (
        "status",
        "aheadbehind branch displaycommentprefix relativepaths renamelimit renames short showstash \
         showuntrackedfiles submodulesummary",
    ),
    ("index", "recordendofindexentries recordoffsettable skiphash sparse threads version"),
    ("sparse", "expectfilesoutsideofpatterns"),
    ("attr", ""),
    (
        "extensions",
        "noop objectformat partialclone preciousobjects refstorage relativeworktrees worktreeconfig",
    ),
];

/// Sections in which nothing bears on a status.
const UNRELATED_SECTIONS: &[&str] =
    &["alias", "color", "credential", "gui", "http", "init", "pull", "push", "safe", "url", "user"];

const PATH_KEYS: &[&str] = &["core.excludesfile", "core.attributesfile", "core.worktree"];

const FLAG_KEYS: &[&str] = &[
    "core.bare",
    "core.filemode",
    "core.ignorecase",
    "core.precomposeunicode",
    "core.sparsecheckout",
    "core.symlinks",
    "core.trustctime",
    "sparse.expectfilesoutsideofpatterns",
];

pub fn is_understood(config: &Config) -> bool {
    let is_flag = |key: &&str| config.text(key).is_none() || config.flag(key).is_some();
    let untracked = "status.showuntrackedfiles";
    config.entries.iter().all(is_known)
        && PATH_KEYS.iter().filter_map(|key| config.text(key)).all(is_plain_path)
        && FLAG_KEYS.iter().all(is_flag)
        && (is_flag(&untracked) || matches!(config.text(untracked), Some(b"normal" | b"all")))
}

/// Whether it makes no difference if git reads this file.
pub fn is_unrelated(file: &Path) -> bool {
    let read = || Config::by_libgit2(&git2::Config::open(file)?);
    !file.exists()
        || read().is_ok_and(|config| config.entries.iter().all(|it| it.is_in(UNRELATED_SECTIONS)))
}

fn is_known(setting: &ConfigEntry) -> bool {
    let key = String::from_utf8_lossy(&setting.key);
    let (section, name) = key.split_once('.').unwrap_or_default();
    match KNOWN.iter().find(|(known, _)| *known == section) {
        // Git has no subsections in these, so one is another program's.
        Some((_, names)) => name.contains('.') || names.split(' ').any(|known| known == name),
        None => true,
    }
}

/// Not one such as `:(optional)path`, `%(prefix)/path` or `~someone/path`.
pub fn is_plain_path(path: &[u8]) -> bool {
    path.starts_with(b"~/") || !matches!(path.first(), Some(b':' | b'%' | b'~'))
}
