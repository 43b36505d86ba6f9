//! The last real payload from each project, kept for `plimsoll explain`.

use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use plimsoll_api::{Context, Store, paths};
use serde::Deserialize;
use serde_json::Value as Json;

use super::screen::TerminalSize;
use super::session::Session;

const PREFIX: &str = "last-payload-";

/// A render that Claude Code asked for.
pub struct LastRender {
    pub time: SystemTime,
    pub terminal: TerminalSize,
    pub session: Session,
    /// Whether the session is in the folder that was asked about.
    pub is_here: bool,
}

/// Writes in place, which costs a tenth of replacing the file. What a longer payload left at the
/// end is never read.
pub fn remember(cx: &Context, terminal: TerminalSize) -> Result<()> {
    let payload = cx.payload();
    if payload.session_id.is_none() {
        return Ok(());
    }
    let project = payload.workspace.project_dir.as_ref().or(payload.cwd.as_ref());
    let name = format!("{PREFIX}{}", Store::key(project.map_or("", String::as_str)));
    let mut bytes = Vec::with_capacity(2048);
    serde_json::to_writer(&mut bytes, &(cx.now(), terminal, cx.json()))?;
    Ok(cx.cache().open(&name)?.write_all(&bytes)?)
}

/// The latest render of the sessions nearest to this folder, from it upwards, or else of any.
pub fn recall(cache: &Store, folder: &Path) -> Option<LastRender> {
    let read = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| name.starts_with(PREFIX))?;
        let bytes = cache.read(&name)?;
        let (time, terminal, json): (SystemTime, TerminalSize, Json) =
            Deserialize::deserialize(&mut serde_json::Deserializer::from_slice(&bytes)).ok()?;
        let session = Session::replay(json);
        let depth = depth_around(folder, &session);
        let written = entry.metadata().and_then(|file| file.modified()).ok();
        let render = LastRender { time, terminal, session, is_here: depth.is_some() };
        Some(((depth, time, written), render))
    };
    let renders = cache.dir().ok()?.read_dir().ok()?.flatten().filter_map(read);
    renders.max_by_key(|(rank, _)| *rank).map(|(_, render)| render)
}

/// The length of the session's deepest folder that holds this one.
fn depth_around(folder: &Path, session: &Session) -> Option<usize> {
    let current = session.json["workspace"]["current_dir"].as_str().map(Into::into);
    let own = session.project_dir().into_iter().chain(current);
    let around = own.filter_map(|dir| dunce::canonicalize(dir).ok());
    around
        .filter(|dir| paths::below(dir, folder).is_some())
        .map(|dir| dir.components().count())
        .max()
}
