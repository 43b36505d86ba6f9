//! Writing to the ledger. Every render does this, so an unchanged total costs one small read.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use plimsoll_api::{Context, Result, Store};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::entry::{Entry, LEDGER, Micros, VERSION};

/// Whether the ledger has this render's total.
pub struct Recorded(pub Result<()>);

pub fn once(cx: &Context) -> Arc<Recorded> {
    cx.shared(|| Recorded(if cx.is_live() { record(cx) } else { Ok(()) }))
}

fn record(cx: &Context) -> Result<()> {
    let payload = cx.payload();
    let (Some(session), Some(dollars)) = (&payload.session_id, payload.cost.total_cost_usd) else {
        return Ok(());
    };
    let process: u32 = cx.env("CLAUDE_PID").and_then(|id| id.parse().ok()).unwrap_or(0);
    let total = Micros::from_dollars(dollars);
    let state = cx.state();
    let key = xxh3_64_with_seed(session.as_bytes(), process.into());
    let memo = Memo::find(state.open(MEMOS)?, key)?;
    if memo.total == Some(total) {
        return Ok(());
    }

    let entry = Entry {
        version: VERSION,
        day: cx.local(cx.now())?.date(),
        time: cx.now().duration_since(UNIX_EPOCH)?.as_secs(),
        session: &Store::key(session),
        process,
        previous: memo.total,
        total,
        age: payload.cost.total_duration_ms.map(|milliseconds| milliseconds / 1000),
        is_prompted: payload.prompt_id.is_some(),
    };
    // In this order, a kill between the two only makes the next render repeat the entry.
    state.append(LEDGER, &entry.to_line()?)?;
    Ok(memo.set(total, entry.time)?)
}

/// A hash table of fixed size, of the total last recorded for each session and process. Losing a
/// slot to a race or to a newer session costs one needless entry.
const MEMOS: &str = "spend-last-totals";
const BUCKETS: u64 = 256;
const SLOTS_IN_BUCKET: usize = 16;

/// A key, a total and a time.
type Slot = [[u8; 8]; 3];

struct Memo {
    file: File,
    offset: u64,
    key: u64,
    total: Option<Micros>,
}

impl Memo {
    /// The key's slot, or else the oldest in its bucket.
    fn find(mut file: File, key: u64) -> io::Result<Self> {
        let mut bucket = [Slot::default(); SLOTS_IN_BUCKET];
        let start = key % BUCKETS * size_of_val(&bucket) as u64;
        file.seek(SeekFrom::Start(start))?;
        // What lies past the end of the file is empty slots.
        let _ = file.read(bucket.as_flattened_mut().as_flattened_mut())?;
        let slots = bucket.map(|slot| slot.map(u64::from_le_bytes));
        let own = slots.iter().position(|[other, ..]| *other == key);
        let oldest = || (0..SLOTS_IN_BUCKET).min_by_key(|&index| slots[index][2]);
        let offset = start + (own.or_else(oldest).unwrap_or(0) * size_of::<Slot>()) as u64;
        Ok(Self { file, offset, key, total: own.map(|index| Micros(slots[index][1])) })
    }

    fn set(mut self, total: Micros, time: u64) -> io::Result<()> {
        let slot: Slot = [self.key, total.0, time].map(u64::to_le_bytes);
        self.file.seek(SeekFrom::Start(self.offset))?;
        self.file.write_all(slot.as_flattened())
    }
}
