//! Finds and parses the files of a theme, in the order in which they apply.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use plimsoll_core::{expand_home, if_present, native, read_text};
use serde_json::{Map, Value as Json};

use crate::appearance::{self, APPEARANCE};
use crate::diagnostic::{Diagnostic, Excerpt};
use crate::keys::TOP_LEVEL;
use crate::layers::{Layer, Layers, strings};
use crate::mistakes::{KeyPath, Mistakes};
use crate::{Preset, Problem, project};

/// Where in a project its theme is.
pub const PROJECT_THEME: &str = ".claude/plimsoll.toml";

const FORMAT_VERSION: u64 = 1;
/// The most that one file of a theme may hold.
pub const MAX_FILE_BYTES: u64 = 256 << 10;
const MAX_EXTENDS_DEPTH: usize = 16;
/// The most files that a theme may have, presets included.
const MAX_FILES: usize = 64;

/// Where the user's theme comes from.
#[derive(Clone, Debug, Default)]
pub enum ThemeSource {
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
    pub presets: &'static [Preset],
    /// The user's theme.
    pub user: ThemeSource,
    /// The project whose `.claude/plimsoll.toml` may refine it.
    pub project: Option<&'a Path>,
    /// What `~/` means in `extends`.
    pub home: Option<&'a Path>,
    /// `dark` or `light`, if it is known which Claude Code's own theme is.
    pub appearance: Option<String>,
}

impl Sources<'_> {
    /// Its files as they are written.
    pub fn layers(&self) -> Layers {
        load(self, &mut Mistakes::default())
    }
}

pub fn load(sources: &Sources, mistakes: &mut Mistakes) -> Layers {
    let mut loader = Loader {
        sources,
        mistakes,
        layers: Layers::default(),
        open: Vec::new(),
        project: None,
        project_budget: project::Budget::default(),
        max_files: MAX_FILES,
    };
    loader.named("default", None, None);
    match &sources.user {
        ThemeSource::Default => {}
        ThemeSource::Named(name) => loader.named(name, None, None),
        ThemeSource::File(path) => loader.file_if_present(path),
        ThemeSource::Text(path, text) => loader.text(LayerOrigin::File(path), text.clone().into()),
    }
    if let Some(project) = sources.project {
        loader.project = Some(project);
        loader.max_files = loader.layers.count() + project::MAX_FILES;
        loader.file_if_present(&native(project.join(PROJECT_THEME)));
    }
    loader.layers
}

enum LayerOrigin<'a> {
    File(&'a Path),
    Preset(&'static Preset),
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
    fn named(&mut self, name: &str, folder: Option<&Path>, from: Option<KeyPath>) {
        let presets = self.sources.presets;
        if let Some(preset) = Preset::find(presets, name) {
            return self.text(LayerOrigin::Preset(preset), preset.text.into());
        }
        let path = folder.unwrap_or(Path::new("")).join(expand_home(name, self.sources.home));
        let outcome = if name.contains(['/', '\\', '.']) || path.is_file() {
            self.file(&path)
        } else {
            Err(Problem::unknown("preset", name, presets.iter().map(|preset| preset.name)))
        };
        match (outcome, from) {
            (Ok(()), _) => {}
            (Err(problem), Some(at)) => self.mistakes.add(at, problem),
            (Err(problem), None) => self.unreadable(&path, None, problem),
        }
    }

    fn file_if_present(&mut self, path: &Path) {
        if !matches!(if_present(path.symlink_metadata()), Ok(None))
            && let Err(problem) = self.file(path)
        {
            self.unreadable(path, None, problem);
        }
    }

    fn file(&mut self, path: &Path) -> Result<(), Problem> {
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
            let cycle = names.collect::<Vec<_>>().join(" -> ");
            return Err(format!("`extends` is a cycle: {cycle}").into());
        }
        self.text(LayerOrigin::File(path), text.into());
        Ok(())
    }

    fn text(&mut self, origin: LayerOrigin, text: Cow<'static, str>) {
        let (name, file, preset) = match origin {
            LayerOrigin::File(path) => (path, Some(path), None),
            LayerOrigin::Preset(preset) => (Path::new(preset.name), None, Some(preset)),
        };
        let root: Map<String, Json> = match toml::from_str(&text) {
            Ok(root) => root,
            Err(error) => {
                let excerpt = error.span().map(|bytes| Excerpt::new(&text, bytes));
                let mut problem = Problem::from(error.message());
                if excerpt.as_ref().is_some_and(Excerpt::follows_backslash_in_quotes) {
                    problem = problem.or_fix("put text with backslashes in single quotes");
                }
                return self.unreadable(name, excerpt, problem);
            }
        };
        let is_projects = self.project.is_some();
        if is_projects
            && file.is_some()
            && let Err(limit) = self.project_budget.spend(&root)
        {
            return self.unreadable(name, None, limit.into());
        }
        let index = self.layers.all.len();
        let at = KeyPath::root(index);
        self.check_top_level(&at, &root);
        let extends = root.get("extends").cloned();
        let Sources { presets, appearance, .. } = self.sources;
        let colors = root.get(APPEARANCE).and_then(|table| {
            appearance::preset(
                (&at.value(APPEARANCE), table),
                appearance.as_deref(),
                presets,
                self.mistakes,
            )
        });
        self.layers.all.push(Layer {
            name: name.display().to_string(),
            preset,
            text,
            root,
            is_projects,
        });

        self.open.extend(file.map(Path::to_owned));
        let parents =
            extends.as_ref().map(|list| strings(&at.value("extends"), list, self.mistakes));
        let mut parents = parents.unwrap_or_default();
        if let Some(colors) = colors {
            parents.retain(|(_, name)| {
                Preset::find(presets, name).is_none_or(|it| !it.is_rival_of(colors))
            });
            parents.insert(0, (at.value(APPEARANCE), colors.name));
        }
        for (at, parent) in parents {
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
        if file.is_some() {
            self.open.pop();
        }
        self.layers.order.push(index);
    }

    fn check_top_level(&mut self, at: &KeyPath, root: &Map<String, Json>) {
        for key in root.keys().filter(|key| !TOP_LEVEL.contains(&key.as_str())) {
            self.mistakes
                .add(at.value(key).key(), Problem::unknown("key", key, TOP_LEVEL.iter().copied()));
        }
        if root.get("version").is_some_and(|version| *version != FORMAT_VERSION) {
            let message = format!("this Plimsoll reads themes of `version = {FORMAT_VERSION}`");
            self.mistakes.add(at.value("version"), message);
        }
    }

    fn unreadable(&mut self, file: &Path, excerpt: Option<Excerpt>, problem: Problem) {
        self.layers.unreadable.push(Diagnostic::new(&file.to_string_lossy(), excerpt, &problem));
    }
}
