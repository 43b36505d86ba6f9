//! Reading the index.

use anyhow::Context as _;
use borsh::{BorshDeserialize, BorshSerialize};
use git2::{IndexEntry, ObjectFormat, ObjectType, Oid};
use plimsoll_api::Result;

use super::history::History;
use super::inputs::Inputs;
use super::judges::Judges;
use super::staged::{self, Matches};
use super::stamp::Stamp;
use crate::platform::{self, Time};

pub const LINK_MODE: u32 = 0o120_000;
pub const SUBMODULE_MODE: u32 = 0o160_000;

// An entry's flags, with the extended ones in the upper half as git keeps them.
const STAGE: u32 = 0x3000;
const ASSUME_UNCHANGED: u32 = 0x8000;
const INTENT_TO_ADD: u32 = 1 << 29;
const SKIP_WORKTREE: u32 = 1 << 30;

/// What the index says apart from the working tree.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Index {
    pub inputs: Inputs,
    pub staged: usize,
    pub conflicted: usize,
    /// Whether the staged count may lack renames.
    pub is_uncertain: bool,
    /// Whether a path was added with `-N`, which git may pair with any deleted file.
    pub is_unusual: bool,
    /// Git reads an attributes file from the index when the working tree lacks it.
    pub attribute_files: Vec<(Vec<u8>, Id)>,
    matches: Matches,
}

/// An object's id, of either length.
#[derive(Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Id {
    Sha1([u8; 20]),
    Sha256([u8; 32]),
}

/// One path of the index.
pub struct Entry {
    pub path: Vec<u8>,
    pub record: Record,
}

/// What the index holds about a path.
#[derive(Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Record {
    pub id: Id,
    pub mode: u32,
    /// Zero if it is not known.
    pub size: u32,
    /// A file with this metadata has this content.
    pub stamp: Stamp,
    pub state: State,
}

#[derive(Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum State {
    Plain,
    Conflicted,
    AssumedUnchanged,
    IntendedToAdd,
    /// Left out of a sparse checkout, or marked `--skip-worktree`.
    Skipped,
}

/// An entry as libgit2 or git gave it.
struct Raw {
    path: Vec<u8>,
    id: Oid,
    mode: u32,
    flags: u32,
    modified: Time,
    changed: Time,
    inode: u32,
    size: u32,
}

impl Index {
    /// Reads the index and compares it with `HEAD`. The entries are in git's order, one a path.
    pub fn reload(&mut self, judges: &Judges, history: &History) -> Result<Vec<Entry>> {
        self.inputs = Inputs::default();
        self.inputs.add(&judges.location.index);
        self.inputs.add(judges.settings.root().join(".gitmodules"));
        let entries = read(judges)?;

        let count = |state| entries.iter().filter(|entry| entry.record.state == state).count();
        self.conflicted = count(State::Conflicted);
        self.is_unusual = count(State::IntendedToAdd) > 0;
        let differences = (!self.is_unusual && !history.is_replaced)
            .then(|| staged::compare(judges, history, &entries, &mut self.matches).ok());
        (self.staged, self.is_uncertain) = match differences.flatten() {
            Some(differences) if !differences.may_hold_renames(self.conflicted) => {
                (differences.total(), false)
            }
            _ => judges.report().map(|report| (report.staged, report.lacks_renames))?,
        };
        Ok(entries)
    }

    /// Says whether they have changed.
    pub fn note_attribute_files(&mut self, entries: &[Entry]) -> bool {
        let is_attributes = |entry: &&Entry| {
            let folder = entry.path.strip_suffix(b".gitattributes");
            folder.is_some_and(|folder| folder.last().is_none_or(|&byte| byte == b'/'))
        };
        let files = entries.iter().filter(is_attributes).map(|it| (it.path.clone(), it.record.id));
        std::mem::replace(&mut self.attribute_files, files.collect()) != self.attribute_files
    }
}

fn read(judges: &Judges) -> Result<Vec<Entry>> {
    let path = &judges.location.index;
    let format = judges.settings.object_format();
    let written = platform::stat(path)?.present().map_or(0, |stat| stat.modified.0);
    let empty = Oid::hash_object_ext(ObjectType::Blob, b"", format)?;
    let entry = |raw: Raw| raw.into_entry(written, empty);
    let by_libgit2 = || git2::Index::open_ext(path, format).ok();
    let mut entries: Vec<_> = match judges.settings.is_understood.then(by_libgit2).flatten() {
        Some(index) => index.iter().map(Raw::from).map(entry).collect(),
        // Libgit2 reads neither a split index nor a sparse one.
        None => read_by_git(judges, format)?.into_iter().map(entry).collect(),
    };
    entries.dedup_by(|later, earlier| later.path == earlier.path);
    Ok(entries)
}

fn read_by_git(judges: &Judges, format: ObjectFormat) -> Result<Vec<Raw>> {
    // Without the setting, git would clear the flag of each skipped file that is there just now.
    let as_stored = "sparse.expectFilesOutsideOfPatterns=true";
    let printed = judges.git()?.run(&["-c", as_stored, "ls-files", "-z", "--stage", "--debug"])?;
    let mut rest = &printed[..];
    let mut entries = Vec::new();
    while !rest.is_empty() {
        entries.push(Raw::parse(&mut rest, format).context("git's list of files cannot be read")?);
    }
    Ok(entries)
}

impl Raw {
    /// Reads `MODE ID STAGE<tab>PATH<nul>`, and five lines of `NAME: NUMBER` fields.
    fn parse(rest: &mut &[u8], format: ObjectFormat) -> Option<Self> {
        let mut until = |end: u8| {
            let field = rest.split_off(..rest.iter().position(|&byte| byte == end)?)?;
            rest.split_off_first().map(|_| field)
        };
        let mode = u32::from_str_radix(str::from_utf8(until(b' ')?).ok()?, 8).ok()?;
        let id = Oid::from_str_ext(str::from_utf8(until(b' ')?).ok()?, format).ok()?;
        let path = until(b'\t').and_then(|_| until(0))?.to_vec();
        let mut line = || {
            let words = str::from_utf8(until(b'\n')?).ok()?.split([' ', '\t', ':']);
            let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
            Some((words.get(1)?.parse::<u32>().ok()?, *words.last()?))
        };
        let time = |(seconds, nanos): (u32, &str)| Some((i64::from(seconds), nanos.parse().ok()?));
        let (changed, modified) = (time(line()?)?, time(line()?)?);
        let (inode, _owner, (size, flags)) = (line()?.1.parse().ok()?, line()?, line()?);
        let flags = u32::from_str_radix(flags, 16).ok()?;
        Some(Self { path, id, mode, flags, modified, changed, inode, size })
    }

    fn into_entry(self, index_written: i64, empty: Oid) -> Entry {
        let state = [
            (STAGE, State::Conflicted),
            (INTENT_TO_ADD, State::IntendedToAdd),
            (SKIP_WORKTREE, State::Skipped),
            (ASSUME_UNCHANGED, State::AssumedUnchanged),
        ];
        let state = state.iter().find(|(flag, _)| self.flags & flag != 0);
        // Git distrusts a file from the second in which the index was written, and marks one that
        // it later finds changed by recording no size.
        let is_racy = self.modified.0 >= index_written || (self.size == 0 && self.id != empty);
        let stamp = if is_racy {
            Stamp::default()
        } else {
            Stamp::as_indexed(self.modified, self.changed, self.inode.into(), self.size.into())
        };
        let state = state.map_or(State::Plain, |(_, state)| *state);
        let record = Record { id: self.id.into(), mode: self.mode, size: self.size, stamp, state };
        Entry { path: self.path, record }
    }
}

impl From<IndexEntry> for Raw {
    fn from(entry: IndexEntry) -> Self {
        let time = |it: git2::IndexTime| (it.seconds().cast_unsigned().into(), it.nanoseconds());
        Self {
            id: entry.id,
            mode: entry.mode,
            flags: u32::from(entry.flags) | u32::from(entry.flags_extended) << 16,
            modified: time(entry.mtime),
            changed: time(entry.ctime),
            inode: entry.ino,
            size: entry.file_size,
            path: entry.path,
        }
    }
}

impl From<Oid> for Id {
    fn from(id: Oid) -> Self {
        let bytes = id.as_bytes();
        bytes
            .try_into()
            .map_or_else(|_| Self::Sha256(bytes.try_into().unwrap_or_default()), Self::Sha1)
    }
}

impl Id {
    pub fn format(&self) -> ObjectFormat {
        match self {
            Self::Sha1(_) => ObjectFormat::Sha1,
            Self::Sha256(_) => ObjectFormat::Sha256,
        }
    }

    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Sha1(bytes) => bytes,
            Self::Sha256(bytes) => bytes,
        }
    }
}

/// Splits the entries of one folder, whose own path is `depth` bytes of each, into its files and
/// subfolders. A subfolder comes with its name and the `/` after it.
pub fn children(mut entries: &[Entry], depth: usize) -> impl Iterator<Item = (&[u8], &[Entry])> {
    std::iter::from_fn(move || {
        let rest = &entries.first()?.path[depth..];
        let (name, count) = match rest.iter().position(|&byte| byte == b'/') {
            Some(slash) => {
                let name = &rest[..=slash];
                (name, entries.iter().take_while(|it| it.path[depth..].starts_with(name)).count())
            }
            None => (rest, 1),
        };
        Some((name, entries.split_off(..count)?))
    })
}
