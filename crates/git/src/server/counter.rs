//! The thread that keeps the snapshot and answers, and the one beside it that counts diffs.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use plimsoll_api::{Result, Store};

use super::pace::Pace;
use super::schedule::SweepSchedule;
use super::sources::Sources;
use super::transport::{self, Question, Stream};
use crate::counts::{Reply, Status, WantedDiffs};
use crate::diffs::{self, Plans};
use crate::engine::{Changes, Snapshot, threads_for};
use crate::saved::{SNAPSHOT, SavedTree, TIME_LIMIT};

const IDLE_LIMIT: Duration = Duration::from_secs(600);
/// How long the render that started the server is waited for, so that one scan serves it too.
const FIRST_RENDER_TIME: Duration = Duration::from_millis(50);
/// From here on, a sweep at every render is worth telling the user of.
const SLOW_SWEEP: Duration = Duration::from_millis(20);
const SLOW_SWEEP_FILE: &str = "slow";
const PACE_FILE: &str = "pace";

pub struct Render {
    pub question: Question,
    pub stream: Stream,
}

pub enum Message {
    Asked(Render),
    /// So many orders for diffs have been carried out.
    Counted(usize),
}

/// Diffs to count, and the renders that wait for them.
type Order = (Plans, Vec<Stream>);

pub struct Counter {
    tree: SavedTree,
    stays: bool,
    cache: Store,
    /// `None` until it is first needed, and after a failure.
    snapshot: Option<Snapshot>,
    is_saved: bool,
    sources: Sources,
    pace: Pace,
    schedule: SweepSchedule,
    orders: Sender<Order>,
    open_orders: usize,
}

/// How long a sweep takes, if the tree's server has no source of changes and its sweeps are slow.
pub fn slow_sweep_time(tree: &SavedTree, cache: &Store) -> Option<Duration> {
    cache.load(&tree.file(SLOW_SWEEP_FILE))
}

impl Counter {
    pub fn new(
        tree: SavedTree,
        stays: bool,
        cache: Store,
        to_self: Sender<Message>,
    ) -> Result<Self> {
        let (orders, received) = mpsc::channel();
        let (own_tree, own_cache) = (tree.clone(), cache.clone());
        thread::Builder::new()
            .spawn(move || count_diffs(&own_tree, &own_cache, &received, &to_self))?;
        let earlier_pace = (!stays).then(|| cache.load(&tree.file(PACE_FILE))).flatten();
        Ok(Self {
            sources: if stays { Sources::of(&tree.location, &cache) } else { Sources::default() },
            tree,
            stays,
            cache,
            snapshot: None,
            is_saved: true,
            pace: earlier_pace.unwrap_or_default(),
            schedule: SweepSchedule::new(Instant::now()),
            orders,
            open_orders: 0,
        })
    }

    /// Answers renders until none has come for long, or if it is not to stay, until none is waiting.
    pub fn serve(mut self, first_diffs: WantedDiffs, messages: &Receiver<Message>) {
        let first = messages.recv_timeout(FIRST_RENDER_TIME).ok();
        let renders = self.take_in(first.into_iter().chain(messages.try_iter()));
        self.answer(renders, first_diffs);
        loop {
            let patience = match self.stays || self.open_orders > 0 {
                true => IDLE_LIMIT,
                false => Duration::ZERO,
            };
            let Ok(message) = messages.recv_timeout(patience) else { return self.save() };
            let renders = self.take_in([message].into_iter().chain(messages.try_iter()));
            if !renders.is_empty() {
                self.answer(renders, WantedDiffs::default());
            }
        }
    }

    fn take_in(&mut self, messages: impl Iterator<Item = Message>) -> Vec<Render> {
        let render = |message| match message {
            Message::Asked(render) => Some(render),
            Message::Counted(orders) => {
                self.open_orders -= orders;
                None
            }
        };
        messages.filter_map(render).collect()
    }

    fn answer(&mut self, renders: Vec<Render>, mut wanted: WantedDiffs) {
        let mut is_idle = !renders.is_empty();
        for Render { question, .. } in &renders {
            wanted = std::array::from_fn(|index| wanted[index] || question.diffs[index]);
            is_idle &= self.pace.is_idle(question.session);
        }
        if is_idle && self.pace.must_rest(SystemTime::now()) {
            reply(&renders, Status::Resting);
            return;
        }
        let (is_first, started) = (self.snapshot.is_none(), Instant::now());
        let threads = self.refresh(renders, wanted);
        self.pace.charge(started.elapsed() * threads, is_idle, SystemTime::now());
        if !self.stays {
            let _ = self.cache.save(&self.tree.file(PACE_FILE), &self.pace);
        } else if !is_first {
            self.note_if_slow(started.elapsed());
        }
        if self.stays && self.schedule.is_due(!is_idle, Instant::now()) {
            self.sources.distrust();
            self.refresh(Vec::new(), WantedDiffs::default());
        }
        if is_first || !self.stays {
            self.save();
        }
    }

    /// Replies to the renders, and returns how many threads that may have kept busy.
    fn refresh(&mut self, mut renders: Vec<Render>, wanted: WantedDiffs) -> u32 {
        let (tree, cache) = (&self.tree, &self.cache);
        let known = self.snapshot.take().or_else(|| tree.load(cache, SNAPSHOT)).unwrap_or_default();
        let changes = self.sources.changes(known.root());
        let is_sweep = changes.suspects.is_none();
        let refresh = tree.pass(changes, Instant::now() + TIME_LIMIT, cache);
        match known.refreshed(&tree.location, &refresh) {
            Err(error) => reply(&renders, refresh.status(Err(error))),
            Ok(mut snapshot) => {
                reply(&renders, Status::Current(snapshot.counts()));
                renders.retain(|render| render.question.diffs.contains(&true));
                if wanted.contains(&true) {
                    let plans = diffs::plan(tree, &mut snapshot, wanted, &refresh);
                    let waiting = renders.into_iter().map(|render| render.stream).collect();
                    self.open_orders += usize::from(self.orders.send((plans, waiting)).is_ok());
                }
                tree.save_last_counts(cache, snapshot.counts());
                self.snapshot = Some(snapshot);
            }
        }
        self.is_saved &= !refresh.dirty.is_set();
        match &self.snapshot {
            // The saved snapshot knows nothing of the changes that have just been used up.
            None => self.sources.distrust(),
            Some(snapshot) if is_sweep => {
                self.sources.end_sweep();
                self.schedule.note_sweep(Instant::now());
                return threads_for(snapshot.size()) as u32;
            }
            Some(_) => {}
        }
        1
    }

    fn save(&mut self) {
        if let Some(snapshot) = self.snapshot.as_ref().filter(|_| !self.is_saved) {
            self.tree.save(&self.cache, SNAPSHOT, snapshot);
            self.is_saved = true;
        }
    }

    fn note_if_slow(&self, took: Duration) {
        let file = self.tree.file(SLOW_SWEEP_FILE);
        let _ = match !self.sources.has_any() && took >= SLOW_SWEEP {
            true => self.cache.save(&file, &took),
            false => self.cache.path(&file).map(|path| drop(fs::remove_file(path))),
        };
    }
}

/// A render that has gone away is no concern of the server's.
fn reply(renders: &[Render], counts: Status) {
    let reply = Reply::Counts(counts);
    renders.iter().for_each(|render| drop(transport::send(&render.stream, &reply)));
}

/// Of the orders that have come meanwhile, only the latest plan of each kind is counted.
fn count_diffs(
    tree: &SavedTree,
    cache: &Store,
    orders: &Receiver<Order>,
    counter: &Sender<Message>,
) {
    while let Ok((mut plans, mut waiting)) = orders.recv() {
        let mut count = 1;
        for (mut later, more) in orders.try_iter() {
            plans = std::array::from_fn(|index| later[index].take().or(plans[index].take()));
            waiting.extend(more);
            count += 1;
        }
        let refresh = tree.pass(Changes::anywhere(), Instant::now() + TIME_LIMIT, cache);
        let reply = Reply::Diffs(diffs::count(tree, plans, &refresh, cache));
        waiting.iter().for_each(|render| drop(transport::send(render, &reply)));
        let _ = counter.send(Message::Counted(count));
    }
}
