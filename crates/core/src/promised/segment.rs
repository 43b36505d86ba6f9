//! The trait that every segment implements.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Context, Output};

/// One piece of the status line.
///
/// The implementing struct holds the options: its fields are the keys of `[segments.NAME]` in a
/// theme, [`Default`] gives their defaults, and its doc comments are what users read in
/// `plimsoll segments`. The keys `type`, `format`, `priority`, `icon`, `attach`, `style` and
/// `when` belong to the framework, and an option of such a name is an error. An option must be
/// written when the default is serialised, so do not use `skip_serializing_if`.
pub trait Segment:
    Default + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static
{
    /// The name that themes use. A later registration shadows an earlier one of the same name.
    const NAME: &'static str;

    /// How the values become text, widest form first: `$name`, `${name}`, `[text](style)`,
    /// `(shown only if a value inside is there)` and `\` to escape. Keep these ASCII, and put
    /// symbols in values, where they can follow [`Context::glyphs`].
    const FORMAT: &'static [&'static str];

    /// The name and meaning of every value that [`render`](Self::render) can set.
    const VALUES: &'static [(&'static str, &'static str)];

    /// When room runs out, lower priorities are shortened and dropped first.
    const PRIORITY: u8 = 50;

    /// Whether rendering may wait on files or programs. Such a segment gets a thread when it needs one.
    const MAY_BLOCK: bool = true;

    /// Which options a project's `.claude/plimsoll.toml` may set.
    const PROJECT_MAY: ProjectMay = ProjectMay::SetNothing;

    /// Give this if showing nothing says something, as no git status says "clean". When the
    /// segment is late or fails, this label then stands in for it, with `…` or `–`; it may be
    /// empty. If the segment is attached, it also stays on the line as long as its neighbour does.
    const STAND_IN: Option<&'static str> = None;

    /// Whether to join the segment before this one with a space instead of a separator.
    const ATTACH: bool = false;

    /// A Nerd Font glyph, shown by themes that use that glyph set.
    const ICON: &'static str = "";

    /// Whether it shows the vim mode, so that `plimsoll install` hides Claude Code's own indicator.
    const SHOWS_VIM_MODE: bool = false;

    /// Called before the segments that may block are rendered, to tell others what this one will ask
    /// of a fact that they [share](Context::shared). It must not block, and may come late or not at all.
    fn announce(&self, _: &Context) {}

    /// Works out the values, or `None` when there is nothing to show.
    ///
    /// An error, a panic or a missed deadline costs this segment and no other: it is hidden, or
    /// its [`STAND_IN`](Self::STAND_IN) shows, and `plimsoll explain` gives the reason. Standard
    /// output is the status line itself, so never print to it.
    fn render(&self, cx: &Context) -> Result<Option<Output>>;

    /// What previews and the reference show. The context holds a made-up session, and refuses to
    /// run a command or start a job.
    ///
    /// Unless this is given, a segment that [may block](Self::MAY_BLOCK) is not rendered at all,
    /// and each value shows as its own name: `<state>`.
    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        if !Self::MAY_BLOCK {
            return self.render(cx);
        }
        let mut output = Output::new();
        for (name, _) in Self::VALUES {
            output = output.set(name, format!("<{name}>"));
        }
        Ok(Some(output))
    }

    /// Refuses options that have the right types but make no sense. The error is reported as a
    /// mistake in the theme, and the option at fault keeps its default if that mends it.
    fn validate(&self) -> Result<()> {
        Ok(())
    }
}

/// What a project's theme, which comes with a repository, may do to a segment's options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProjectMay {
    /// Set none. Once the user has set any, a project cannot decide when the segment runs either.
    SetNothing,
    /// Set these. List only those that change the look: no figure, program, file or variable.
    Set(&'static [&'static str]),
    /// Set them all, unless the user has set any: the options are all that the segment shows.
    Define,
}
