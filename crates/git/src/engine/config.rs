//! Git's configuration, as libgit2 or git itself reads it.

use std::path::PathBuf;

use plimsoll_api::Result;
use plimsoll_core::expand_home;

use super::environment::home;
use crate::platform::path_of;
use crate::program::Git;

/// Every setting, with the one that wins last.
#[derive(Default)]
pub struct Config {
    pub entries: Vec<ConfigEntry>,
    /// The files that git said it read.
    pub origins: Vec<PathBuf>,
}

pub struct ConfigEntry {
    pub key: Vec<u8>,
    /// `None` for a key with no `=`, which means true.
    pub value: Option<Vec<u8>>,
    /// Whether it may have come with the repository, and so from anyone.
    pub is_repositorys: bool,
}

impl ConfigEntry {
    /// The name, if its key is `SECTION.NAME.KEY`.
    pub fn name_in(&self, section: &str, key: &str) -> Option<&[u8]> {
        let rest = self.key.strip_prefix(section.as_bytes())?.strip_prefix(b".")?;
        rest.strip_suffix(key.as_bytes())?.strip_suffix(b".")
    }

    pub fn is_in(&self, sections: &[&str]) -> bool {
        let own = self.key.split(|&byte| byte == b'.').next().unwrap_or_default();
        sections.iter().any(|section| section.as_bytes() == own)
    }

    /// From git's `KEY<newline>VALUE`.
    fn parse(printed: &[u8], is_repositorys: bool) -> Self {
        let mut parts = printed.splitn(2, |&byte| byte == b'\n').map(<[u8]>::to_vec);
        Self { key: parts.next().unwrap_or_default(), value: parts.next(), is_repositorys }
    }
}

impl Config {
    pub fn by_libgit2(config: &git2::Config) -> Result<Self> {
        let mut entries = Vec::new();
        config.entries(None)?.for_each(|entry| {
            let level = entry.level() as i32;
            let setting = ConfigEntry {
                key: entry.name_bytes().to_vec(),
                value: entry.has_value().then(|| entry.value_bytes().to_vec()),
                is_repositorys: level >= git2::ConfigLevel::Local as i32,
            };
            entries.push((level, setting));
        })?;
        entries.sort_by_key(|(level, _)| *level);
        let entries = entries.into_iter().map(|(_, setting)| setting).collect();
        Ok(Self { entries, origins: Vec::new() })
    }

    pub fn by_git(git: &Git) -> Result<Self> {
        // Before 2.26 git does not say whose a setting is, so any may be the repository's.
        Self::listed(git, &["--show-scope"]).or_else(|_| Self::listed(git, &[]))
    }

    /// As `git config --list` prints it with these options.
    pub fn listed(git: &Git, options: &[&str]) -> Result<Self> {
        let printed = git.run(&[&["config", "-z", "--list", "--show-origin"], options].concat())?;
        let fields: Vec<_> = printed.split(|&byte| byte == 0).collect();
        let fields_each = 2 + usize::from(options.contains(&"--show-scope"));
        let mut config = Self::default();
        for record in fields.chunks_exact(fields_each) {
            let [scope @ .., origin, setting] = record else { continue };
            let is_users = matches!(scope, [b"system" | b"global" | b"command"]);
            config.entries.push(ConfigEntry::parse(setting, !is_users));
            config.origins.extend(origin.strip_prefix(b"file:").map(|it| path_of(it).to_owned()));
        }
        config.origins.dedup();
        Ok(config)
    }

    pub fn has_section(&self, start: &str) -> bool {
        self.entries.iter().any(|setting| setting.key.starts_with(start.as_bytes()))
    }

    /// The key's section and name must be in lower case.
    pub fn text(&self, key: &str) -> Option<&[u8]> {
        let setting = self.entries.iter().rfind(|setting| setting.key == key.as_bytes())?;
        Some(setting.value.as_deref().unwrap_or(b"true"))
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        git2::Config::parse_bool(self.text(key)?).ok()
    }

    pub fn path(&self, key: &str) -> Option<PathBuf> {
        self.text(key).map(expanded)
    }

    /// The name and value of each `SECTION.NAME.KEY`.
    pub fn named<'a>(
        &'a self,
        section: &'a str,
        key: &'a str,
    ) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        self.entries.iter().filter_map(|it| it.name_in(section, key).zip(it.value.as_deref()))
    }

    /// Every file that is included or could be, as it was written.
    pub fn includes(&self) -> impl Iterator<Item = &[u8]> {
        let plain = self.entries.iter().filter(|setting| setting.key == b"include.path");
        let conditional = self.named("includeif", "path").map(|(_, path)| path);
        plain.filter_map(|setting| setting.value.as_deref()).chain(conditional)
    }
}

/// A path in the configuration.
pub fn expanded(path: &[u8]) -> PathBuf {
    expand_home(path_of(path), home().as_deref())
}
