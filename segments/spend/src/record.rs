//! Writing to the ledger, which every render does if it has anything new.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use plimsoll_api::{Context, CostDoubt, Result, Store};
use xxhash_rust::xxh3::xxh3_64;

use crate::entry::{Entry, Micros, VERSION};
use crate::ledger;
use crate::memo::{MEMOS, Memo};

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
    let (total, doubt) = (Micros::from_dollars(dollars), payload.cost_doubt());
    let is_prompted = payload.prompt_id.is_some();
    let state = cx.state();
    let memos = state.open(MEMOS)?;
    let run = xxh3_64(format!("{process}:{session}").as_bytes());
    let last_total = Memo::find(&memos, run)?;
    let previous = last_total.value.map(Micros);

    // Each is a slot, and the value that it has once this render is recorded.
    let mut facts = vec![(last_total, total.0)];
    if process != 0 && (!is_prompted || previous.is_none()) {
        // Coming back to a session is recorded even at its old total. Containers share their ids.
        let host = cx.env("HOSTNAME").unwrap_or_default();
        facts.push((Memo::find(&memos, xxh3_64(format!("{process}@{host}").as_bytes()))?, run));
    }
    if doubt == Some(CostDoubt::Missing) {
        // Where the total stays at zero, a reply shows only in the time that it took.
        let waited = payload.cost.total_api_duration_ms.unwrap_or(0);
        facts.push((Memo::find(&memos, !run)?, waited));
    }
    if facts.iter().all(|(memo, value)| memo.value == Some(*value)) {
        return Ok(());
    }

    let entry = Entry {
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
    Ok(facts.into_iter().try_for_each(|(memo, value)| memo.set(value, entry.time))?)
}
