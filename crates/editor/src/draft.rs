//! The theme that is being edited, with its history.

use anyhow::Result;
use plimsoll_core::{RegistryLookup, SegmentKind, UserFile};
use plimsoll_theme::{Diagnostic, Layers, Palette, ThemeFile};

use crate::Pipeline;

pub struct Draft<'a> {
    pub pipeline: &'a dyn Pipeline,
    pub file: ThemeFile,
    pub layers: Layers,
    /// The file as it was last read or written.
    pub saved: ThemeFile,
    pub has_saved: bool,
    /// Shown until the next key.
    pub message: Option<StatusMessage>,
    on_disk: UserFile,
    past: Vec<ThemeFile>,
    undone: Vec<ThemeFile>,
}

pub enum StatusMessage {
    Note(String),
    Error(String),
}

impl<'a> Draft<'a> {
    pub fn new(pipeline: &'a dyn Pipeline, file: ThemeFile) -> Result<Self> {
        Ok(Self {
            pipeline,
            layers: file.layers(),
            saved: file.clone(),
            has_saved: false,
            message: None,
            on_disk: file.on_disk()?,
            past: Vec::new(),
            undone: Vec::new(),
            file,
        })
    }

    /// The file as it would be after a change.
    pub fn with(&self, change: impl FnOnce(&mut ThemeFile) -> Result<()>) -> Result<ThemeFile> {
        let mut file = self.file.clone();
        change(&mut file).map(|()| file)
    }

    /// Keeps a change, or shows why there is none. Returns whether it was kept.
    pub fn keep(&mut self, changed: Result<ThemeFile>) -> bool {
        match changed {
            Ok(file) if file.text() == self.file.text() => {}
            Ok(file) => {
                let before = self.replace(file);
                self.past.push(before);
                self.undone.clear();
            }
            Err(error) => return self.refuse(&error),
        }
        true
    }

    fn refuse(&mut self, error: &anyhow::Error) -> bool {
        self.message = Some(StatusMessage::Error(format!("{error:#}")));
        false
    }

    pub fn undo(&mut self) {
        let before = self.past.pop().map(|file| self.replace(file));
        self.note(if before.is_some() { "Undone. U redoes it." } else { "Nothing to undo." });
        self.undone.extend(before);
    }

    pub fn redo(&mut self) {
        let before = self.undone.pop().map(|file| self.replace(file));
        self.note(if before.is_some() { "Redone." } else { "Nothing to redo." });
        self.past.extend(before);
    }

    fn replace(&mut self, file: ThemeFile) -> ThemeFile {
        self.layers = file.layers();
        std::mem::replace(&mut self.file, file)
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.message = Some(StatusMessage::Note(text.into()));
    }

    pub fn is_changed(&self) -> bool {
        self.file.text() != self.saved.text()
    }

    /// Whether something else has written the file meanwhile.
    pub fn has_changed_on_disk(&self) -> bool {
        !self.on_disk.is_unchanged()
    }

    /// Returns whether it worked.
    pub fn save(&mut self) -> bool {
        // By now the user has agreed to replace any change from outside.
        let stored = self.file.on_disk();
        match stored.and_then(|mut stored| self.file.save(&mut stored).map(|()| stored)) {
            Ok(stored) => {
                (self.on_disk, self.saved, self.has_saved) = (stored, self.file.clone(), true);
                let is_sound = self.mistakes(&self.file).is_empty();
                self.note(if is_sound { "Saved." } else { "Saved, with mistakes still in it." });
                true
            }
            Err(error) => self.refuse(&error),
        }
    }

    pub fn mistakes(&self, file: &ThemeFile) -> Vec<Diagnostic> {
        self.pipeline.load_theme(file.source()).diagnostics
    }

    pub fn palette(&self) -> Palette {
        self.pipeline.load_theme(self.file.source()).palette
    }

    /// The type of the segment that goes by this name.
    pub fn kind(&self, name: &str) -> Option<&'a SegmentKind> {
        self.pipeline.registry().kind(self.layers.type_of(name))
    }
}
