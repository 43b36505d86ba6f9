//! A segment with its type erased.

use std::panic::catch_unwind;

use anyhow::anyhow;
use schemars::{JsonSchema, Schema, generate::SchemaSettings};
use serde_json::Value as Json;

use super::options::{self, OptionError, Setting};
use crate::{Context, Output, ProjectMay, Result, Segment};

type Configure = fn(&[Setting]) -> (Result<Box<dyn Configured>>, Vec<OptionError>);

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
    pub icon: &'static str,
    /// The schema of the options, with no references in it.
    pub schema: fn() -> Schema,
    /// Every option, with its default.
    pub defaults: fn() -> Json,
    /// Builds the segment from those of the options that are right, unless it refuses them.
    pub configure: Configure,
    /// Its sample under the default options.
    pub example: fn(&Context) -> Result<Option<Output>>,
}

/// A segment that has its options.
pub trait Configured: Send + Sync {
    fn output(&self, cx: &Context) -> Result<Option<Output>>;
}

impl<S: Segment> Configured for S {
    fn output(&self, cx: &Context) -> Result<Option<Output>> {
        if cx.is_sample() { self.sample(cx) } else { self.render(cx) }
    }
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
            icon: S::ICON,
            schema: schema_of::<S>,
            defaults: || serde_json::to_value(S::default()).unwrap_or_default(),
            configure: configure::<S>,
            example: |cx| S::default().sample(cx),
        }
    }
}

/// A type's schema, with no references in it.
pub fn schema_of<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>()
}

fn configure<S: Segment>(settings: &[Setting]) -> (Result<Box<dyn Configured>>, Vec<OptionError>) {
    let configure = || {
        let (mut segment, mut errors) = options::apply::<S>(settings);
        // Only now one by one, since options may be valid together that are not alone.
        if segment.validate().is_err() {
            (segment, errors) = options::apply_keeping(settings, S::validate);
        }
        (segment.validate().map(|()| Box::new(segment) as _), errors)
    };
    // `default`, `deserialize` and `validate` are the segment's own code too.
    catch_unwind(configure).unwrap_or_else(|_| (Err(anyhow!("it panicked")), Vec::new()))
}
