//! Which reference the configuration makes each branch's upstream.

use std::collections::{BTreeMap, HashMap};

use borsh::{BorshDeserialize, BorshSerialize};

use super::config::Config;

/// Where git looks for a short name, in order.
const NAMESPACES: [&str; 4] = ["refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];

/// By a branch's short name.
#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub struct Upstreams(BTreeMap<Vec<u8>, String>);

impl Upstreams {
    pub fn read(config: &Config) -> Self {
        let remotes: HashMap<_, _> = config.named("branch", "remote").collect();
        let refspecs: Vec<_> = config.named("remote", "fetch").collect();
        // Of several branches to merge, the first is the upstream.
        let merged: HashMap<_, _> =
            config.named("branch", "merge").collect::<Vec<_>>().into_iter().rev().collect();
        let upstream = |(branch, merged): (&[u8], &[u8])| {
            let (remote, merged) = (*remotes.get(branch)?, String::from_utf8_lossy(merged));
            let own = refspecs.iter().filter(|(name, _)| *name == remote);
            let own: Vec<_> = own.map(|(_, refspec)| String::from_utf8_lossy(refspec)).collect();
            let name = match remote {
                b"." => merged.into_owned(),
                _ => own.iter().find_map(|refspec| fetched_as(&merged, refspec))?,
            };
            Some((branch.to_vec(), name))
        };
        Self(merged.into_iter().filter_map(upstream).collect())
    }

    /// The names in full of which the first that exists is the upstream of a branch, named in full.
    pub fn of(&self, branch: &str) -> Vec<String> {
        match branch.strip_prefix("refs/heads/").and_then(|short| self.0.get(short.as_bytes())) {
            None => Vec::new(),
            Some(name) if name.starts_with("refs/") => vec![name.clone()],
            Some(short) => NAMESPACES.map(|namespace| format!("{namespace}{short}")).into(),
        }
    }
}

/// Where a refspec puts the remote's reference of that name.
fn fetched_as(name: &str, refspec: &str) -> Option<String> {
    let (source, destination) = refspec.trim_start_matches('+').split_once(':')?;
    match source.split_once('*') {
        Some((start, end)) => {
            Some(destination.replacen('*', name.strip_prefix(start)?.strip_suffix(end)?, 1))
        }
        None => (source == name).then(|| destination.to_owned()),
    }
}
