//! Segment crates: writing a new one, and building the binary with those that the user has added.

mod cargo;
mod list;
mod origin;
mod project;
mod rebuild;
mod scaffold;
mod trial;

pub use list::{AddedCrate, CrateList, CrateSource, suggest_rebuild};
pub use origin::StockSource;
pub use rebuild::Rebuild;
pub use scaffold::write_crate;
pub use trial::{LinkedCrate, TRIAL_ARGUMENT, segments_by_crate};
