//! Telling from a file's metadata that it has not changed.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

use borsh::{BorshDeserialize, BorshSerialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::platform::{Found, Stat, Time};

/// Two writes this close together may get the same timestamp, and may still be under way.
pub const TICK: Duration = Duration::from_millis(100);
/// The same where timestamps have no fraction: FAT counts in twos of seconds.
const COARSE_TICK: Duration = Duration::from_millis(2100);

/// A digest of metadata. The default equals that of no file, present or absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct StatDigest(u64);

impl StatDigest {
    pub fn of(found: &Found<Stat>) -> Self {
        match found {
            Found::Absent => Self(1),
            Found::Denied => Self(2),
            Found::Present(stat) => {
                Self::digest(stat.modified, stat.changed, stat.inode, [stat.size, stat.mode.into()])
            }
        }
    }

    /// Of only what the index records, cut to the 32 bits that it has for each. The upper half
    /// does not depend on the fractions of seconds.
    pub fn as_indexed(modified: Time, changed: Time, inode: u64, size: u64) -> Self {
        let cut = |number: u64| u64::from(number as u32);
        let whole = |(seconds, _): Time| (i64::from(seconds as u32), 0);
        let coarse = Self::digest(whole(modified), whole(changed), cut(inode), [cut(size), 0]).0;
        let fractions = xxh3_64([modified.1, changed.1].map(u32::to_le_bytes).as_flattened());
        Self(coarse ^ cut(fractions))
    }

    /// Whether a file is as the index records it, but perhaps for fractions of a second.
    pub fn is_indexed_to_the_second(self, stat: &Stat) -> bool {
        self.0 >> 32 == Self::as_indexed(stat.modified, stat.changed, stat.inode, stat.size).0 >> 32
    }

    fn digest(modified: Time, changed: Time, inode: u64, rest: [u64; 2]) -> Self {
        let nanos = u64::from(modified.1) << 32 | u64::from(changed.1);
        let words = [modified.0 as u64, changed.0 as u64, nanos, inode, rest[0], rest[1]];
        Self(xxh3_64(words.map(u64::to_le_bytes).as_flattened()))
    }

    /// Takes in what was found, and says whether it may have changed since the last time. A file
    /// that could change again without a trace will seem changed the next time too.
    pub fn update(&mut self, found: &Found<Stat>, dirty: &DirtyFlag) -> bool {
        let now = Self::of(found);
        let has_changed = *self != now;
        if has_changed {
            *self = if is_recent(found) { Self::default() } else { now };
            dirty.set();
        }
        has_changed
    }
}

/// Whether another write could still leave the timestamps as they are.
pub fn is_recent(found: &Found<Stat>) -> bool {
    let Found::Present(stat) = found else { return false };
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    [stat.changed, stat.modified].into_iter().any(|(seconds, nanos)| {
        let tick = if nanos == 0 { COARSE_TICK } else { TICK };
        now.abs_diff(Duration::new(seconds.max(0).cast_unsigned(), nanos)) < tick
    })
}

/// Whether a refresh has learned anything, so that the snapshot is worth saving.
#[derive(Default)]
pub struct DirtyFlag(AtomicBool);

impl DirtyFlag {
    pub fn set(&self) {
        if !self.is_set() {
            self.0.store(true, Relaxed);
        }
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::Kind;

    fn written(ago: Duration, keep_nanos: bool) -> Found<Stat> {
        let then = SystemTime::UNIX_EPOCH.elapsed().unwrap() - ago;
        let time =
            (then.as_secs().cast_signed(), (then.subsec_nanos() | 1) * u32::from(keep_nanos));
        let (kind, has_other_links) = (Kind::File, false);
        let (modified, changed) = ((5, 5), time);
        Found::Present(Stat {
            kind,
            mode: 0,
            size: 1,
            inode: 1,
            has_other_links,
            modified,
            changed,
        })
    }

    #[test]
    fn a_file_that_could_change_within_the_same_tick_is_not_trusted() {
        for (file, is_trusted) in [
            (written(Duration::ZERO, false), false),
            (written(Duration::from_secs(1), true), true),
            (written(Duration::from_secs(4), false), true),
        ] {
            let mut stamp = StatDigest::default();
            assert!(stamp.update(&file, &DirtyFlag::default()));
            assert_eq!(stamp.update(&file, &DirtyFlag::default()), !is_trusted);
        }
    }
}
