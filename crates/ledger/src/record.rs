//! Writing to the ledger, which every render does if it has anything new.

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use plimsoll_api::{Context, CostDoubt, Result, Store};
use plimsoll_core::FileTable;
use xxhash_rust::xxh3::xxh3_64;

use crate::entry::{LedgerEntry, Micros, VERSION};
use crate::ledger;

/// What was last recorded, so that an unchanged total costs one small read and no line.
const LAST_TOTALS: &str = "spend-last-totals";

/// Sees that the ledger has this render's total.
pub fn record_once(cx: &Context) -> Arc<Result<()>> {
    cx.shared(|| if cx.is_live() { record(cx) } else { Ok(()) })
}

fn record(cx: &Context) -> Result<()> {
    let payload = cx.payload();
    let (Some(session), Some(dollars)) = (&payload.session_id, payload.cost.total_cost_usd) else {
        return Ok(());
    };
    let process: u32 = cx.env("CLAUDE_PID").and_then(|id| id.parse().ok()).unwrap_or(0);
    let (total, doubt) = (Micros::from_dollars(dollars), payload.cost_doubt());
    let is_prompted = payload.prompt_id.is_some();
    let state = cx.state();
    let file = Arc::new(state.open(LAST_TOTALS)?);
    let mut last = load(&file)?;
    let run = xxh3_64(format!("{process}:{session}").as_bytes());
    let previous = last.get(run).map(|[total, ..]| Micros(total));

    // Each is a key, and the value that it has once this render is recorded.
    let mut facts = vec![(run, total.0)];
    if process != 0 && (!is_prompted || previous.is_none()) {
        // Coming back to a session is recorded even at its old total. Containers share their ids.
        let host = cx.env("HOSTNAME").unwrap_or_default();
        facts.push((xxh3_64(format!("{process}@{host}").as_bytes()), run));
    }
    if doubt == Some(CostDoubt::Missing) {
        // Where the total stays at zero, a reply shows only in the time that it took.
        let waited = payload.cost.total_api_duration_ms.unwrap_or(0);
        facts.push((!run, waited));
    }
    if facts.iter().all(|&(key, value)| last.get(key) == Some([value, 0, 0])) {
        return Ok(());
    }

    let entry = LedgerEntry {
        version: VERSION,
        day: cx.local(cx.now())?.date(),
        time: cx.now().duration_since(UNIX_EPOCH)?.as_secs(),
        session: &Store::key(session),
        process,
        previous,
        total,
        age: payload.cost.total_duration_ms.map(|milliseconds| milliseconds / 1000),
        is_prompted,
        doubt,
    };
    // In this order, a kill between the two only makes the next render repeat the entry.
    ledger::append(&state, &entry.to_line()?)?;
    // It is read again, since another session may have written meanwhile.
    let _lock = state.lock(LAST_TOTALS);
    let mut last = load(&file)?;
    for (key, value) in facts {
        last.set(key, [value, 0, 0]);
    }
    file.set_len(last.bytes())?;
    Ok(last.store(&file, 0)?)
}

/// One that is missing or damaged is empty, which costs needless lines and no more.
fn load(file: &Arc<File>) -> io::Result<FileTable> {
    Ok(FileTable::stored(Arc::clone(file), 0, file.metadata()?.len()).unwrap_or_default())
}
