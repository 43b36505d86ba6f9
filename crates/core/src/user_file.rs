//! Changing a file that belongs to the user, and keeping all else that it was.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::file::{BYTE_ORDER_MARK, if_present, read_text_as_stored};
use crate::platform;

/// A text file as it was read, or the place for a new one.
#[derive(Clone)]
pub struct UserFile {
    path: PathBuf,
    stored: Option<String>,
}

/// Who may read a file that is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readers {
    Owner,
    /// Whoever may read the user's other files.
    Usual,
}

/// Something else has written the file since it was read.
#[derive(Debug)]
pub struct ChangedMeanwhile;

impl std::fmt::Display for ChangedMeanwhile {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("another program is changing it, so try again")
    }
}

impl std::error::Error for ChangedMeanwhile {}

impl UserFile {
    pub fn read(path: &Path, max_bytes: u64) -> io::Result<Self> {
        let stored = if_present(read_text_as_stored(path, max_bytes))?;
        Ok(Self { path: path.to_owned(), stored })
    }

    /// What to say when a file that was to be changed cannot be read or understood.
    pub fn left_alone(path: &Path) -> String {
        format!("{} is left as it is, since it cannot be read", path.display())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Exactly what it held, or `None` if it did not exist.
    pub fn stored(&self) -> Option<&str> {
        self.stored.as_deref()
    }

    /// The same, without a byte order mark.
    pub fn text(&self) -> Option<&str> {
        self.stored().map(|text| text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text))
    }

    /// Whether it still holds what was read.
    pub fn is_unchanged(&self) -> bool {
        Self::read(&self.path, u64::MAX).is_ok_and(|now| now.stored == self.stored)
    }

    /// Gives it this text, which must stay valid with spaces after it, unless it has
    /// [`ChangedMeanwhile`].
    ///
    /// It is written in place. A new file in its stead would lose its owner, links and access
    /// lists, and cannot take the place of a mount.
    pub fn write(&mut self, text: &str, readers: Readers) -> Result<()> {
        let has_mark = self.stored().is_some_and(|old| old.starts_with(BYTE_ORDER_MARK));
        let text = format!("{}{text}", if has_mark { BYTE_ORDER_MARK } else { "" });
        let path = self.path.clone();
        self.overwrite(text, readers).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Writes it, and first keeps what it held in a new file beside it, where relative paths still
    /// hold: `theme.old.toml`, then `theme.old-2.toml`. Returns that file, if there was anything to keep.
    pub fn write_keeping_old(&mut self, text: &str, readers: Readers) -> Result<Option<PathBuf>> {
        let Some(old) = self.stored.clone() else {
            return self.write(text, readers).map(|()| None);
        };
        let extension = self.path.extension().unwrap_or("toml".as_ref()).display();
        let name = |number| match number {
            1 => self.path.with_extension(format!("old.{extension}")),
            _ => self.path.with_extension(format!("old-{number}.{extension}")),
        };
        let path = (1..).map(name).find(|it| it.symlink_metadata().is_err()).unwrap_or_default();
        let mut copy = Self { path, stored: None };
        // The old text may hold a secret.
        copy.overwrite(old, Readers::Owner)
            .with_context(|| format!("cannot keep a copy in {}", copy.path.display()))?;
        let written = self.write(text, readers);
        if written.is_err() && Self::read(&self.path, u64::MAX)?.stored == copy.stored {
            fs::remove_file(&copy.path)?;
        }
        written.map(|()| Some(copy.path))
    }

    fn overwrite(&mut self, text: String, readers: Readers) -> Result<()> {
        ensure!(self.is_unchanged(), ChangedMeanwhile);
        let mut file = match &self.stored {
            Some(stored) => {
                ensure!(!self.path.metadata()?.permissions().readonly(), "it is read-only");
                let file = File::options().read(true).write(true).open(&self.path)?;
                // Another file may have taken its place just now.
                ensure!(io::read_to_string(&file)? == *stored, ChangedMeanwhile);
                file
            }
            None => create(&self.path, readers)?,
        };
        // Stopped between any two steps, as by a full disk, it holds the old text or the new.
        let old_length = file.seek(io::SeekFrom::End(0))?;
        let growth = text.len().saturating_sub(old_length as usize);
        if let Err(error) = file.write_all(" ".repeat(growth).as_bytes()) {
            match self.stored {
                Some(_) => file.set_len(old_length)?,
                None => fs::remove_file(dunce::canonicalize(&self.path)?)?,
            }
            return Err(error.into());
        }
        let padding = " ".repeat((old_length as usize).saturating_sub(text.len()));
        file.rewind()?;
        file.write_all(format!("{text}{padding}").as_bytes())?;
        file.set_len(text.len() as u64)?;
        self.stored = Some(text);
        // A program that replaces files may have put its own there after this one was opened.
        ensure!(self.is_unchanged(), ChangedMeanwhile);
        Ok(file.sync_all()?)
    }
}

/// Makes a folder for a [`UserFile`], and any above it.
pub fn create_user_dir(folder: &Path) -> io::Result<()> {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
    let missing: Vec<_> = folder.ancestors().take_while(is_missing).collect();
    fs::create_dir_all(folder)?;
    missing.into_iter().rev().for_each(platform::share_owner_of_folder);
    Ok(())
}

/// Through a symbolic link that leads nowhere yet, as dotfile managers make, it makes the target.
fn create(path: &Path, readers: Readers) -> Result<File> {
    let folder = |path: &Path| path.parent().unwrap_or(Path::new("")).to_owned();
    let path = path.read_link().map_or(path.to_owned(), |target| folder(path).join(target));
    create_user_dir(&folder(&path))?;
    let mut options =
        if readers == Readers::Owner { platform::private_file() } else { File::options() };
    let file = match options.write(true).create_new(true).open(&path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Err(ChangedMeanwhile)?,
        opened => opened?,
    };
    platform::share_owner_of_folder(&path);
    Ok(file)
}
