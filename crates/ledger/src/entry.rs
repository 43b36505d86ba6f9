//! One line of the ledger. This is the user's data: every later release must read each version.

use jiff::civil::Date;
use plimsoll_api::CostDoubt;
use serde::{Deserialize, Serialize};

pub const VERSION: u8 = 2;

/// Millionths of a US dollar, so that sums are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Micros(pub u64);

impl Micros {
    pub(crate) fn from_dollars(dollars: f64) -> Self {
        Self((dollars * 1e6).round() as u64)
    }

    /// The amount in US dollars.
    pub fn dollars(self) -> f64 {
        self.0 as f64 / 1e6
    }

    pub(crate) fn above(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl std::ops::AddAssign for Micros {
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.saturating_add(other.0);
    }
}

/// What one render saw. It is stored as a JSON array of these fields, in this order.
#[derive(Clone, Copy, Deserialize)]
pub struct LedgerEntry<'a> {
    pub version: u8,
    /// The local date.
    pub day: Date,
    /// Seconds since the Unix epoch.
    pub time: u64,
    /// A hash of the session's id.
    pub session: &'a str,
    /// Claude Code's process id, or 0 if it gave none.
    pub process: u32,
    /// The total in the previous entry for this session and process, if the writer knew it.
    pub previous: Option<Micros>,
    pub total: Micros,
    /// How many seconds the session had run.
    pub age: Option<u64>,
    /// Whether a prompt had been sent since the session was started, cleared or resumed.
    pub is_prompted: bool,
    /// Not in version 1.
    #[serde(default)]
    pub doubt: Option<CostDoubt>,
}

impl<'a> LedgerEntry<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        serde_json::from_slice(line)
            .ok()
            .filter(|entry: &Self| (1..=VERSION).contains(&entry.version))
    }

    /// Whether its writer recorded every return to a session, even at an unchanged total.
    pub fn records_openings(&self) -> bool {
        self.version >= 2
    }

    /// Whether the session has had replies in this run that its total leaves out. 0.2.0 also wrote
    /// `missing` before the first prompt of a session that had only inherited a conversation.
    pub fn has_unpriced_replies(&self) -> bool {
        // A client that sends no process id never says that it was prompted either.
        self.doubt == Some(CostDoubt::Missing) && (self.is_prompted || self.process == 0)
    }

    /// The line break comes first, so that a line which a full disk cut short spoils no other.
    pub fn to_line(self) -> serde_json::Result<Vec<u8>> {
        let Self { version, day, time, session, process, previous, total, age, is_prompted, doubt } =
            self;
        let fields =
            (version, day, time, session, process, previous, total, age, is_prompted, doubt);
        let mut line = b"\n".to_vec();
        serde_json::to_writer(&mut line, &fields)?;
        Ok(line)
    }
}
