//! Finds and parses the files of a theme, in the order in which they apply.

use std::borrow::Cow;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use plimsoll_core::{expand_home, read_text};
use serde_json::{Map, Value as Json};
use toml::de::DeTable;

use crate::diagnostic::{At, Diagnostic, Mistakes, Position, unknown};
use crate::{TOP_LEVEL, project};

/// Where in a project its theme is.
pub const PROJECT_THEME: &str = ".claude/plimsoll.toml";

const FORMAT_VERSION: u64 = 1;
/// The most that one file of a theme may hold.
pub const MAX_FILE_BYTES: u64 = 256 << 10;
const MAX_EXTENDS_DEPTH: usize = 16;
/// The most files that a theme may have, presets included.
pub const MAX_FILES: usize = 64;

/// A theme file that is built into the binary.
#[derive(Clone, Copy, Debug)]
pub struct Preset {
    /// What `extends` and `--theme` call it.
    pub name: &'static str,
    /// What it changes.
    pub kind: PresetKind,
    /// The file.
    pub text: &'static str,
}

/// The three things that presets change, each without touching the other two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PresetKind {
    /// The palette and styles.
    Colors,
    /// The joins and glyphs.
    Shape,
    /// The rows.
    Layout,
    /// All three: the preset `default`, which lies under every theme.
    Base,
}

/// Where the user's theme comes from.
#[derive(Clone, Debug, Default)]
pub enum Source {
    /// Nowhere: the default preset alone.
    #[default]
    Default,
    /// A preset's name or a file's path, as typed. It must exist.
    Named(String),
    /// A file that need not exist.
    File(PathBuf),
    /// Text that is not saved yet, and the path that it would have.
    Text(PathBuf, String),
}

/// Everything that a theme is loaded from.
#[derive(Clone, Debug, Default)]
pub struct Sources<'a> {
    /// The built-in presets.
    pub presets: &'a [Preset],
    /// The user's theme.
    pub user: Source,
    /// The project whose `.claude/plimsoll.toml` may refine it.
    pub project: Option<&'a Path>,
    /// What `~/` means in `extends`.
    pub home: Option<&'a Path>,
}

/// One parsed file.
pub(crate) struct Layer {
    name: String,
    text: Cow<'static, str>,
    pub root: Map<String, Json>,
    /// Whether it came with the project, and so may not be the user's own work.
    pub is_projects: bool,
}

/// The files of a theme, and what was wrong with them as files.
#[derive(Default)]
pub(crate) struct Layers {
    all: Vec<Layer>,
    /// Indices into `all`; later ones win.
    order: Vec<usize>,
    unreadable: Vec<Diagnostic>,
}

impl Layers {
    pub fn load(sources: &Sources, mistakes: &mut Mistakes) -> Self {
        let mut loader = Loader {
            sources,
            mistakes,
            layers: Self::default(),
            open: Vec::new(),
            project: None,
            project_budget: project::Budget::default(),
            max_files: MAX_FILES,
        };
        loader.named("default", None, None);
        match &sources.user {
            Source::Default => {}
            Source::Named(name) => loader.named(name, None, None),
            Source::File(path) => loader.file_if_present(path),
            Source::Text(path, text) => loader.text(path, Some(path), text.clone().into()),
        }
        if let Some(project) = sources.project {
            loader.project = Some(project);
            loader.max_files = loader.layers.count() + project::MAX_FILES;
            loader.file_if_present(&project.join(PROJECT_THEME));
        }
        loader.layers
    }

    fn count(&self) -> usize {
        self.all.len() + self.unreadable.len()
    }

    /// The paths of those that are not presets.
    pub fn files(&self) -> Vec<String> {
        let is_file = |layer: &&Layer| matches!(layer.text, Cow::Owned(_));
        self.all.iter().filter(is_file).map(|layer| layer.name.clone()).collect()
    }

    pub fn is_projects(&self, at: &At) -> bool {
        self.all[at.layer].is_projects
    }

    /// What each file gives for a top-level key, in order.
    pub fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = (At, &'a Json)> {
        let value = move |&layer: &usize| {
            self.all[layer].root.get(key).map(|value| (At::root(layer).value(key), value))
        };
        self.order.iter().filter_map(value)
    }

    /// The entries of each file's table of that name, in order.
    pub fn entries<'a>(&'a self, key: &'a str, mistakes: &mut Mistakes) -> Vec<Entry<'a>> {
        self.values(key).flat_map(|(at, table)| entries(&at, table, mistakes)).collect()
    }

    /// Gives each mistake its position, in the order of the files and their lines.
    pub fn diagnose(self, mistakes: Mistakes) -> Vec<Diagnostic> {
        let mut diagnostics = self.unreadable;
        for (index, layer) in self.all.iter().enumerate() {
            let mut own = mistakes.0.iter().filter(|mistake| mistake.at.layer == index).peekable();
            let Some(Ok(root)) = own.peek().map(|_| DeTable::parse(&layer.text)) else { continue };
            let mut located: Vec<_> = own.map(|m| (m.at.bytes_in(root.get_ref()), m)).collect();
            located.sort_by_key(|(bytes, _)| bytes.as_ref().map(|bytes| bytes.start));
            for (bytes, mistake) in located {
                let position = bytes.map(|bytes| Position::new(&layer.text, bytes));
                let mut diagnostic = Diagnostic::new(&layer.name, position, &mistake.message);
                diagnostic.missing_segment.clone_from(&mistake.missing_segment);
                if !diagnostics.contains(&diagnostic) {
                    diagnostics.push(diagnostic);
                }
            }
        }
        diagnostics
    }
}

/// A key of some file's table, with its value.
#[derive(Clone)]
pub(crate) struct Entry<'a> {
    pub table: At,
    pub key: &'a str,
    pub value: &'a Json,
}

impl Entry<'_> {
    pub fn at(&self) -> At {
        self.table.value(self.key)
    }
}

/// The entries of what should be a table.
pub(crate) fn entries<'a>(at: &At, table: &'a Json, mistakes: &mut Mistakes) -> Vec<Entry<'a>> {
    let table =
        mistakes.check(|| at.clone(), table.as_object().ok_or_else(|| "expected a table".into()));
    let entry = |(key, value): (&'a String, _)| Entry { table: at.clone(), key, value };
    table.into_iter().flatten().map(entry).collect()
}

/// The strings of what should be one string or a list of them.
pub(crate) fn strings<'a>(at: &At, value: &'a Json, mistakes: &mut Mistakes) -> Vec<(At, &'a str)> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let string = |(index, item): (usize, &'a Json)| {
        let at = at.value(index);
        mistakes.check(|| at.clone(), text(item)).map(|text| (at, text))
    };
    items.iter().enumerate().filter_map(string).collect()
}

/// What should be a string.
pub(crate) fn text(value: &Json) -> Result<&str, String> {
    value.as_str().ok_or_else(|| "expected text in quotes".into())
}

struct Loader<'a> {
    sources: &'a Sources<'a>,
    mistakes: &'a mut Mistakes,
    layers: Layers,
    /// The chain of files that led here.
    open: Vec<PathBuf>,
    /// Set while loading the project's files, which may not leave this folder.
    project: Option<&'a Path>,
    project_budget: project::Budget,
    max_files: usize,
}

impl Loader<'_> {
    /// Loads a preset or a file that `from` names, or else the user did.
    fn named(&mut self, name: &str, folder: Option<&Path>, from: Option<At>) {
        let presets = self.sources.presets;
        if let Some(preset) = presets.iter().find(|preset| preset.name.eq_ignore_ascii_case(name)) {
            return self.text(Path::new(preset.name), None, preset.text.into());
        }
        let path = folder.unwrap_or(Path::new("")).join(expand_home(name, self.sources.home));
        let outcome = if name.contains(['/', '\\', '.']) || path.is_file() {
            self.file(&path)
        } else {
            Err(unknown("preset", name, presets.iter().map(|preset| preset.name)))
        };
        match (outcome, from) {
            (Ok(()), _) => {}
            (Err(message), Some(at)) => self.mistakes.add(at, message),
            (Err(message), None) => self.unreadable(&path, None, &message),
        }
    }

    fn file_if_present(&mut self, path: &Path) {
        let is_absent = |error: std::io::Error| {
            matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        };
        if !path.symlink_metadata().is_err_and(is_absent)
            && let Err(message) = self.file(path)
        {
            self.unreadable(path, None, &message);
        }
    }

    fn file(&mut self, path: &Path) -> Result<(), String> {
        let cannot_read = |error| format!("cannot read {}: {error}", path.display());
        if let Some(project) = self.project {
            let [real, project] = [path, project].map(Path::canonicalize);
            if !real.map_err(cannot_read)?.starts_with(project.map_err(cannot_read)?) {
                return Err("a project's theme cannot use files outside the project".into());
            }
        }
        let is_same = |open: &PathBuf| open.canonicalize().ok() == path.canonicalize().ok();
        let max_bytes =
            if self.project.is_some() { project::MAX_FILE_BYTES } else { MAX_FILE_BYTES };
        let text = read_text(path, max_bytes).map_err(cannot_read)?;
        if let Some(start) = self.open.iter().position(is_same) {
            let chain = self.open[start..].iter().map(PathBuf::as_path).chain([path]);
            let names = chain.map(|file| file.file_name().unwrap_or_default().to_string_lossy());
            return Err(format!(
                "`extends` is a cycle: {}",
                names.collect::<Vec<_>>().join(" -> ")
            ));
        }
        self.text(path, Some(path), text.into());
        Ok(())
    }

    fn text(&mut self, name: &Path, file: Option<&Path>, text: Cow<'static, str>) {
        let root: Map<String, Json> = match toml::from_str(&text) {
            Ok(root) => root,
            Err(error) => {
                let position = error.span().map(|bytes| Position::new(&text, bytes));
                let is_escape =
                    ["unicode", "escape"].iter().any(|word| error.message().contains(word));
                let hint =
                    if is_escape { ": put text with backslashes in single quotes" } else { "" };
                return self.unreadable(name, position, &format!("{}{hint}", error.message()));
            }
        };
        let is_projects = self.project.is_some();
        if is_projects
            && file.is_some()
            && let Err(limit) = self.project_budget.spend(&root)
        {
            return self.unreadable(name, None, &limit);
        }
        let index = self.layers.all.len();
        let at = At::root(index);
        self.check_top_level(&at, &root);
        let extends = root.get("extends").cloned();
        self.layers.all.push(Layer { name: name.display().to_string(), text, root, is_projects });

        self.open.extend(file.map(Path::to_owned));
        let parents =
            extends.as_ref().map(|list| strings(&at.value("extends"), list, self.mistakes));
        for (at, parent) in parents.into_iter().flatten() {
            if self.open.len() > MAX_EXTENDS_DEPTH {
                self.mistakes.add(at, format!("`extends` is more than {MAX_EXTENDS_DEPTH} deep"));
            } else if self.layers.count() >= self.max_files {
                let (whose, most) = match self.project {
                    Some(_) => ("a project's theme", project::MAX_FILES),
                    None => ("a theme", MAX_FILES),
                };
                self.mistakes.add(at, format!("{whose} can have at most {most} files"));
                break;
            } else {
                self.named(parent, file.and_then(Path::parent), Some(at));
            }
        }
        self.open.truncate(self.open.len() - usize::from(file.is_some()));
        self.layers.order.push(index);
    }

    fn check_top_level(&mut self, at: &At, root: &Map<String, Json>) {
        for key in root.keys().filter(|key| !TOP_LEVEL.contains(&key.as_str())) {
            self.mistakes.add(at.value(key).key(), unknown("key", key, TOP_LEVEL.iter().copied()));
        }
        if root.get("version").is_some_and(|version| *version != FORMAT_VERSION) {
            let message = format!("this Plimsoll reads themes of `version = {FORMAT_VERSION}`");
            self.mistakes.add(at.value("version"), message);
        }
    }

    fn unreadable(&mut self, file: &Path, position: Option<Position>, message: &str) {
        self.layers.unreadable.push(Diagnostic::new(&file.to_string_lossy(), position, message));
    }
}
