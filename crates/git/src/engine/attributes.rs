//! What attributes and settings make git do to a file before it compares or stores it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::ensure;
use gix_attributes::glob::pattern::Case;
use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};
use plimsoll_api::Result;
use plimsoll_core::read_bytes;

use super::backends::Backends;
use super::record::{ObjectId, PathState};
use super::settings::GitSettings;
use crate::platform::path_of;
use crate::program::output;

const FILE: &str = ".gitattributes";
/// Git's own limit.
const MAX_FILE_BYTES: u64 = 100 << 20;
const NAMES: [&str; 7] =
    ["diff", "filter", "ident", "working-tree-encoding", "text", "crlf", "eol"];

/// The attributes files in the index, which git reads where the working tree lacks them.
pub type IndexedFiles = Vec<(Vec<u8>, ObjectId, PathState)>;

#[derive(Clone, PartialEq, Eq)]
pub enum Attribute {
    Unspecified,
    Set,
    Unset,
    Value(Vec<u8>),
}

/// The attributes of one path.
pub struct Attributes {
    pub diff: Attribute,
    /// The name of its filter, if one of that name is configured.
    pub filter: Option<Vec<u8>>,
    /// Whether a filter, `ident` or an encoding applies.
    pub is_rewritten: bool,
    pub line_ends: LineEnds,
}

/// What becomes of a carriage return before a line feed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineEnds {
    Kept,
    /// Dropped, unless the file looks binary or the index's has such line ends too.
    Guessed,
    Converted,
}

impl Attributes {
    /// Whether git takes these bytes as they are.
    pub fn leave_alone(&self, bytes: &[u8]) -> bool {
        !self.is_rewritten && (self.line_ends == LineEnds::Kept || !bytes.contains(&b'\r'))
    }

    /// From the attributes that `NAMES` has.
    fn new(all: [Attribute; 7], settings: &GitSettings) -> Self {
        let [diff, filter, ident, encoding, text, crlf, eol] = all;
        let filter = match filter {
            Attribute::Value(name) if settings.filters.contains_key(&name) => Some(name),
            _ => None,
        };
        let asked_for = |attribute| match attribute {
            Attribute::Set => Some(LineEnds::Converted),
            Attribute::Unset => Some(LineEnds::Kept),
            Attribute::Value(word) if word == b"input" => Some(LineEnds::Converted),
            Attribute::Value(word) if word == b"auto" => Some(LineEnds::Guessed),
            _ => None,
        };
        let has_eol = matches!(&eol, Attribute::Value(word) if word == b"lf" || word == b"crlf");
        let line_ends = asked_for(text).or(asked_for(crlf)).unwrap_or(match has_eol {
            true => LineEnds::Converted,
            false if settings.guesses_line_ends => LineEnds::Guessed,
            false => LineEnds::Kept,
        });
        let is_encoded = matches!(encoding, Attribute::Set | Attribute::Value(_));
        let is_rewritten = filter.is_some() || ident == Attribute::Set || is_encoded;
        Self { diff, filter, is_rewritten, line_ends }
    }
}

/// One for each path.
pub fn read(
    paths: &[&[u8]],
    indexed: &IndexedFiles,
    backends: &Backends,
) -> Result<Vec<Attributes>> {
    // Git reads our side of a conflicted attributes file, and only the first side is known here.
    let has_conflict = indexed.iter().any(|(.., state)| *state == PathState::Conflicted);
    let all = match backends.settings.is_understood && !has_conflict {
        true => from_files(paths, indexed, backends)?,
        false => by_git(paths, backends)?,
    };
    ensure!(all.len() == paths.len() * NAMES.len(), "some of the attributes are missing");
    let of_path = |own: &[Attribute; 7]| Attributes::new(own.clone(), backends.settings);
    Ok(all.as_chunks().0.iter().map(of_path).collect())
}

fn from_files(
    paths: &[&[u8]],
    indexed: &IndexedFiles,
    backends: &Backends,
) -> Result<Vec<Attribute>> {
    let settings = backends.settings;
    let text_of = |file: &Path| read_bytes(file, MAX_FILE_BYTES).ok();
    let outside = |file: &Vec<u8>| Some((FILE.into(), text_of(path_of(file))?));
    // The file that wins comes last.
    let mut files = Vec::from_iter(settings.attribute_files[1..].iter().rev().filter_map(outside));
    let folders: BTreeSet<_> =
        paths.iter().flat_map(|path| path_of(path).ancestors().skip(1)).collect();
    for name in folders.into_iter().map(|folder| folder.join(FILE)) {
        let file = settings.root().join(&name);
        let in_index = || indexed.iter().find(|(path, ..)| path_of(path) == name);
        let text = match text_of(&file).filter(|_| !file.is_symlink()) {
            // Git can open a folder of that name, and takes it for an empty file.
            None if cfg!(unix) && file.is_dir() && !file.is_symlink() => None,
            None => in_index().map(|&(_, id, _)| backends.blob(id, MAX_FILE_BYTES)).transpose()?,
            found => found,
        };
        files.extend(text.map(|text| (name, text)));
    }
    files.extend(outside(&settings.attribute_files[0]));

    let mut known = MetadataCollection::default();
    let mut search = Search::new_globals([""; 0], &mut Vec::new(), &mut known)?;
    for (name, text) in files {
        let may_define_macros = name == Path::new(FILE);
        search.add_patterns_buffer(
            &text,
            name,
            Some("".as_ref()),
            &mut known,
            may_define_macros,
        )?;
    }
    let case = if settings.ignores_case { Case::Fold } else { Case::Sensitive };
    let (mut found, mut all) = (Outcome::default(), Vec::new());
    found.initialize_with_selection(&known, NAMES);
    for &path in paths {
        found.reset();
        search.pattern_matching_relative_path(path.into(), case, Some(false), &mut found);
        all.extend(found.iter_selected().map(|it| match it.assignment.state {
            StateRef::Unspecified => Attribute::Unspecified,
            StateRef::Set => Attribute::Set,
            StateRef::Unset => Attribute::Unset,
            StateRef::Value(value) => Attribute::Value(value.as_bstr().to_vec()),
        }));
    }
    Ok(all)
}

fn by_git(paths: &[&[u8]], backends: &Backends) -> Result<Vec<Attribute>> {
    let git = backends.git()?;
    let input = paths.iter().flat_map(|&path| [path, b"\0"].concat()).collect();
    let mut command = git.command();
    let printed =
        output(git.finish(command.args(["check-attr", "-z", "--stdin"]).args(NAMES), input)?)?;
    let fields: Vec<_> = printed.split(|&byte| byte == 0).collect();
    let attribute = |[_, _, value]: &[&[u8]; 3]| match *value {
        b"unspecified" => Attribute::Unspecified,
        b"set" => Attribute::Set,
        b"unset" => Attribute::Unset,
        value => Attribute::Value(value.to_vec()),
    };
    Ok(fields.as_chunks().0.iter().map(attribute).collect())
}
