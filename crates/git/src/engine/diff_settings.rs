//! The configuration that bears on a diff's counts.

use borsh::{BorshDeserialize, BorshSerialize};

use super::config::Config;

#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub struct DiffSettings {
    pub algorithm: Algorithm,
    pub renames: Renames,
    /// The drivers that say what is binary, or choose an algorithm.
    pub own_minded_drivers: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Algorithm {
    #[default]
    Myers,
    Minimal,
    Patience,
    /// Histogram, or any under a setting that libgit2 does not follow.
    OnlyGits,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Renames {
    Off,
    #[default]
    On,
    Copies,
}

impl DiffSettings {
    pub fn read(config: &Config) -> Self {
        let word = |key| config.text(key).map(<[u8]>::to_ascii_lowercase);
        let is_unusual =
            word("core.bigfilethreshold").is_some() || config.flag("diff.context") == Some(false);
        let drivers = config.entries.iter().filter_map(|entry| {
            entry.name_in("diff", "binary").or(entry.name_in("diff", "algorithm"))
        });
        Self {
            algorithm: match word("diff.algorithm").as_deref() {
                _ if is_unusual => Algorithm::OnlyGits,
                None | Some(b"myers" | b"default") => Algorithm::Myers,
                Some(b"minimal") => Algorithm::Minimal,
                Some(b"patience") => Algorithm::Patience,
                Some(_) => Algorithm::OnlyGits,
            },
            renames: match word("diff.renames").as_deref() {
                Some(b"copies" | b"copy") => Renames::Copies,
                _ if config.flag("diff.renames") == Some(false) => Renames::Off,
                _ => Renames::On,
            },
            own_minded_drivers: drivers.map(<[u8]>::to_vec).collect(),
        }
    }
}
