//! The user's time zone.

use std::path::Path;

use jiff::tz::TimeZone;

use crate::read_bytes;

const DATABASE: &str = "/usr/share/zoneinfo";
const MAX_BYTES: u64 = 1 << 20;

/// The zone that `TZ` names, else the system's, else UTC.
///
/// Jiff lists the whole database before it opens one zone, which takes longer than a render, so
/// it is asked only on Windows, where there are no such files.
pub(crate) fn local(tz: Option<&str>, database: Option<&str>) -> TimeZone {
    let name = tz.map_or("/etc/localtime", |tz| tz.trim_start_matches(':'));
    let ask_jiff = || TimeZone::try_system_with_tz_env(tz.map(str::as_bytes)).ok();
    from_file(&Path::new(database.unwrap_or(DATABASE)).join(name))
        .or_else(|| TimeZone::posix(name).ok())
        .or_else(|| cfg!(windows).then(ask_jiff)?)
        .unwrap_or(TimeZone::UTC)
}

fn from_file(path: &Path) -> Option<TimeZone> {
    TimeZone::tzif("Local", &read_bytes(path, MAX_BYTES).ok()?).ok()
}
