//! A segment's type, erased.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde_json::Value as Json;

use crate::catch_panic;
use crate::evaluate::Instance;
use crate::options::{self, OptionError, Setting};
use crate::promised::{ProjectMay, Segment};
use crate::ticket::SegmentSpec;

type Configure = fn(&[Setting]) -> (Result<Instance>, Vec<OptionError>);

/// What a `Segment` declares; see there for the meaning of each field.
#[derive(Clone, Copy)]
pub struct SegmentKind {
    pub name: &'static str,
    pub format: &'static [&'static str],
    pub values: &'static [(&'static str, &'static str)],
    pub priority: u8,
    pub may_block: bool,
    pub project_may: ProjectMay,
    pub stand_in: Option<&'static str>,
    pub attach: bool,
    pub shows_vim_mode: bool,
    pub icon: &'static str,
    /// The schema of the options, with no references in it.
    pub schema: fn() -> Schema,
    /// Every option, with its default.
    pub defaults: fn() -> Json,
    /// Builds the segment from those of the options that are right, unless it refuses them.
    pub configure: Configure,
    /// The segment under its default options, whether or not it would accept them.
    pub with_defaults: fn() -> Instance,
}

impl SegmentKind {
    pub fn of<S: Segment>() -> Self {
        Self {
            name: S::NAME,
            format: S::FORMAT,
            values: S::VALUES,
            priority: S::PRIORITY,
            may_block: S::MAY_BLOCK,
            project_may: S::PROJECT_MAY,
            stand_in: S::STAND_IN,
            attach: S::ATTACH,
            shows_vim_mode: S::SHOWS_VIM_MODE,
            icon: S::ICON,
            schema: schema_of::<S>,
            defaults: || serde_json::to_value(S::default()).unwrap_or_default(),
            configure: configure::<S>,
            with_defaults: || instance(S::default(), &[]),
        }
    }

    pub fn has_option(&self, key: &str) -> bool {
        (self.defaults)().get(key).is_some()
    }

    /// Whether that key of its table is the framework's.
    pub fn is_common_key(&self, key: &str) -> bool {
        options::COMMON_KEYS.contains(&key)
            || (options::YIELDING_KEYS.contains(&key) && !self.has_option(key))
    }

    /// Why it cannot have this key, if one of its own options has that name too.
    pub fn clash_with(&self, key: &str) -> Option<String> {
        let is_option = options::COMMON_KEYS.contains(&key) && self.has_option(key);
        let name = self.name;
        is_option.then(|| {
            format!("`{key}` is a key of every segment, so `{name}` must rename its option `{key}`")
        })
    }
}

/// A type's schema, with no references in it.
pub fn schema_of<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>()
}

fn configure<S: Segment>(settings: &[Setting]) -> (Result<Instance>, Vec<OptionError>) {
    let configure = || {
        let (mut segment, mut errors) = options::apply::<S>(settings);
        // Only now one by one, since options may be valid together that are not alone.
        if segment.validate().is_err() {
            (segment, errors) = options::apply_keeping(settings, S::validate);
        }
        (segment.validate().map(|()| instance(segment, settings)), errors)
    };
    // `default`, `deserialize` and `validate` are the segment's own code too.
    catch_panic(configure).unwrap_or_else(|_| (Err(anyhow!("it panicked")), Vec::new()))
}

fn instance<S: Segment>(segment: S, settings: &[Setting]) -> Instance {
    let options = settings.iter().map(|&(key, value)| (key.to_owned(), value.clone())).collect();
    let spec = SegmentSpec { kind: S::NAME.to_owned(), options };
    Instance { segment: Box::new(segment), spec: Arc::new(spec) }
}
