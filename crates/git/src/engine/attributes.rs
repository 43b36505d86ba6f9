//! Reading attributes: by libgit2 where that is sure to agree with git, and otherwise by git.

use anyhow::{Context as _, ensure};
use git2::{AttrCheckFlags, AttrValue, IndexEntry, IndexTime, Oid, Repository};
use memchr::memmem;
use plimsoll_api::Result;

use super::backends::Backends;
use super::index::Index;
use super::plain_attributes::rules_for;
use super::record::{Blob, FILE_MODE};
use crate::platform::path_of;
use crate::program::output;

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Attribute {
    #[default]
    Unspecified,
    Set,
    Unset,
    Value(Vec<u8>),
}

impl Attribute {
    pub fn value(&self) -> Option<&[u8]> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    /// Whether it is set, with or without a value.
    pub fn is_given(&self) -> bool {
        matches!(self, Self::Set | Self::Value(_))
    }
}

pub struct AttributeReader<'a> {
    backends: &'a Backends<'a>,
    /// With the text of the rules.
    libgit2: Option<(Repository, Vec<u8>)>,
}

impl<'a> AttributeReader<'a> {
    /// For these paths and no others.
    pub fn new(paths: &[&[u8]], index: &Index, backends: &'a Backends<'a>) -> Self {
        let open = || {
            let repository = backends.open()?;
            let rules = rules_for(paths, index, &repository, backends.settings)?;
            set_index(&repository, index, &[])?;
            anyhow::Ok((repository, rules))
        };
        Self { backends, libgit2: open().ok() }
    }

    pub fn by_git(backends: &'a Backends<'a>) -> Self {
        Self { backends, libgit2: None }
    }

    /// One that reads them as git does.
    pub fn repository(&self) -> Option<&Repository> {
        self.libgit2.as_ref().map(|(repository, _)| repository)
    }

    /// For each path, those of these names.
    pub fn read<const N: usize>(
        &self,
        paths: &[&[u8]],
        names: [&str; N],
    ) -> Result<Vec<[Attribute; N]>> {
        let Some((repository, rules)) = &self.libgit2 else { return self.ask_git(paths, names) };
        // Each look-up goes over the files again, so none is made for what no rule mentions.
        let mentions = |word: &str| memmem::find(rules, word.as_bytes()).is_some();
        let by_macro = |name| matches!(name, "diff" | "text") && mentions("binary");
        let mut all = vec![std::array::from_fn(|_| Attribute::Unspecified); paths.len()];
        for (place, name) in names.into_iter().enumerate() {
            if !mentions(name) && !by_macro(name) {
                continue;
            }
            for (path, own) in paths.iter().zip(&mut all) {
                let value =
                    repository.get_attr_bytes(path_of(path), name, AttrCheckFlags::default())?;
                own[place] = match AttrValue::always_bytes(value) {
                    AttrValue::True => Attribute::Set,
                    AttrValue::False => Attribute::Unset,
                    AttrValue::Bytes(value) => Attribute::Value(value.to_vec()),
                    _ => Attribute::Unspecified,
                };
            }
        }
        Ok(all)
    }

    fn ask_git<const N: usize>(
        &self,
        paths: &[&[u8]],
        names: [&str; N],
    ) -> Result<Vec<[Attribute; N]>> {
        let git = self.backends.git()?;
        let input = paths.iter().flat_map(|&path| [path, b"\0"].concat()).collect();
        let mut command = git.command();
        let printed =
            output(git.finish(command.args(["check-attr", "-z", "--stdin"]).args(names), input)?)?;
        let fields: Vec<_> = printed.split(|&byte| byte == 0).collect();
        let attribute = |[_, _, value]: &[&[u8]; 3]| match *value {
            b"unspecified" => Attribute::Unspecified,
            b"set" => Attribute::Set,
            b"unset" => Attribute::Unset,
            value => Attribute::Value(value.to_vec()),
        };
        let all: Vec<_> = fields.as_chunks().0.iter().map(attribute).collect();
        ensure!(all.len() == paths.len() * N, "git did not give every file's attributes");
        Ok(all.as_chunks().0.to_vec())
    }
}

/// Gives it an index in memory of only these files and the attributes files, since the real one
/// takes nearly as long to load as a sweep.
pub fn set_index(repository: &Repository, index: &Index, files: &[(&[u8], Blob)]) -> Result<()> {
    let mut small = git2::Index::new_ext(repository.object_format())?;
    for &(ref path, id) in &index.attribute_files {
        add_entry(&mut small, path, Blob { id, mode: FILE_MODE })?;
    }
    files.iter().try_for_each(|&(path, blob)| add_entry(&mut small, path, blob))?;
    Ok(repository.set_index(&mut small)?)
}

/// With no metadata, so that libgit2 reads the file.
fn add_entry(index: &mut git2::Index, path: &[u8], Blob { id, mode }: Blob) -> Result<()> {
    let never = IndexTime::new(0, 0);
    let entry = IndexEntry {
        path: path.to_vec(),
        id: Oid::from_bytes(id.as_bytes())?,
        mode,
        ctime: never,
        mtime: never,
        dev: 0,
        ino: 0,
        uid: 0,
        gid: 0,
        file_size: 0,
        flags: 0,
        flags_extended: 0,
    };
    index.add(&entry).context("libgit2 refuses the path")
}
