//! The tools that are known, and how each is recognised.

use std::path::{Path, PathBuf};

use plimsoll_core::Folders;
use serde_json::Value as Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Ccstatusline,
    Hud,
    Powerline,
}

const ALL: [Tool; 3] = [Tool::Ccstatusline, Tool::Hud, Tool::Powerline];

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ccstatusline => "ccstatusline",
            Self::Hud => "claude-hud",
            Self::Powerline => "claude-powerline",
        }
    }

    /// The one that a shell command runs: as a package, a program or a script in its folder.
    pub fn run_by(command: &str) -> Option<Self> {
        let words = || command.split(|c: char| c.is_whitespace() || "'\"=|;&()`".contains(c));
        ALL.into_iter().find(|tool| words().any(|word| tool.is_named_by(word)))
    }

    fn is_named_by(self, word: &str) -> bool {
        let mut parts = word.rsplit(['/', '\\']);
        let file = parts.next().unwrap_or_default();
        let (stem, suffix) = file.split_once(['@', '.']).unwrap_or((file, ""));
        let is_program =
            file.contains('@') || ["", "js", "mjs", "ts", "cmd", "exe"].contains(&suffix);
        let is_huds_launcher = self == Self::Hud
            && matches!(file, "statusline.mjs" | "statusline.cmd")
            && parts.clone().find(|part| !part.is_empty()) == Some(self.name());
        // What else lies in a folder of that name, such as a wrapper script, is the user's.
        let is_entry_point = matches!(stem, "" | "*" | "index" | "cli");
        let is_named = stem == self.name() || (is_entry_point && parts.any(|it| it == self.name()));
        is_huds_launcher || (is_program && is_named)
    }

    /// The one that has most of a file's keys, if that is at least half of them.
    pub fn of_config(config: &Json) -> Option<Self> {
        let keys = config.as_object()?;
        let known =
            |tool: &Self| keys.iter().filter(|(key, value)| tool.has_key(key, value)).count();
        // Any tool may have a version.
        let telling =
            keys.keys().filter(|key| !matches!(key.as_str(), "version" | "$schema")).count();
        ALL.into_iter()
            .max_by_key(known)
            .filter(|tool| known(tool) > 0 && known(tool) * 2 >= telling)
    }

    fn has_key(self, key: &str, value: &Json) -> bool {
        let is_one_of = |names: &str, key: &str| names.split_whitespace().any(|name| name == key);
        let mut inner = value.as_object().into_iter().flatten();
        match (self, key) {
            (Self::Ccstatusline, _) => is_one_of(CCSTATUSLINE_KEYS, key),
            (Self::Hud, "display") => {
                inner.any(|(key, _)| !is_one_of(POWERLINE_DISPLAY_KEYS, key))
                    && value.get("lines").is_none()
            }
            (Self::Hud, "colors") => inner.any(|(_, color)| !color.is_object()),
            (Self::Hud, "layout") => {
                value == "default" || value == "separators" || value.get("lineLayout").is_some()
            }
            (Self::Hud, _) => is_one_of(HUD_KEYS, key),
            (Self::Powerline, "display") => {
                inner.any(|(key, _)| is_one_of(POWERLINE_DISPLAY_KEYS, key))
            }
            (Self::Powerline, "colors") => inner.any(|(_, colors)| colors.is_object()),
            (Self::Powerline, _) => is_one_of("theme budget modelContextLimits", key),
        }
    }

    /// The files that it takes its configuration from. A later one is laid over an earlier one.
    pub fn config_files(self, folders: &Folders, project: &Path) -> Vec<PathBuf> {
        let present = self.config_paths(folders, project).into_iter().filter(|path| path.exists());
        match self {
            Self::Hud => present.collect(),
            Self::Ccstatusline | Self::Powerline => present.take(1).collect(),
        }
    }

    /// Where it looks for its configuration, in order.
    fn config_paths(self, folders: &Folders, project: &Path) -> Vec<PathBuf> {
        let in_claude = |path| Some(folders.claude.as_ref()?.join(path));
        let in_home = |path| Some(folders.home.as_ref()?.join(path));
        let paths = match self {
            Self::Ccstatusline => vec![in_home(".config/ccstatusline/settings.json")],
            Self::Hud => {
                vec![in_claude("plugins/claude-hud/config.json"), in_claude("claude-hud.json")]
            }
            Self::Powerline => vec![
                Some(project.join(".claude-powerline.json")),
                in_home(".claude/claude-powerline.json"),
                in_home(".config/claude-powerline/config.json"),
            ],
        };
        paths.into_iter().flatten().map(plimsoll_core::native).collect()
    }
}

const CCSTATUSLINE_KEYS: &str = "lines flexMode compactThreshold colorLevel defaultSeparator \
    defaultPadding defaultPaddingSide inheritSeparatorColors overrideBackgroundColor \
    overrideForegroundColor globalBold minimalistMode powerline numberFormat installation \
    updatemessage gitCacheTtlSeconds";
const HUD_KEYS: &str = "lineLayout showSeparators pathLevels gitStatus jjStatus elementOrder \
    projectLineOrder language maxWidth forceMaxWidth usage";
const POWERLINE_DISPLAY_KEYS: &str =
    "lines segments style charset colorCompatibility autoWrap padding showIcons tui";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_is_known_however_it_is_started_and_a_wrapper_is_not() {
        for (command, tool) in [
            ("npx -y ccstatusline@latest", Some(Tool::Ccstatusline)),
            (r"C:\npm\ccstatusline.cmd --config x.json", Some(Tool::Ccstatusline)),
            ("bunx @owloops/claude-powerline@1.2.3 --style=capsule", Some(Tool::Powerline)),
            (
                "node ~/.claude/plugins/cache/claude-hud/claude-hud/0.1/dist/index.js",
                Some(Tool::Hud),
            ),
            (
                r#"bash -c 'node "$(ls -td ~/cache/claude-hud/*/ | head -1)dist/index.js"'"#,
                Some(Tool::Hud),
            ),
            (
                "'/usr/bin/node' '/home/a b/.claude/plugins/claude-hud/statusline.mjs'",
                Some(Tool::Hud),
            ),
            (
                "'/bin/bun' --env-file /dev/null '/h/.claude/plugins/claude-hud/statusline.mjs'",
                Some(Tool::Hud),
            ),
            (
                r#"exec "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins/claude-hud/statusline.cmd""#,
                Some(Tool::Hud),
            ),
            (
                r#"C:\Windows\System32\cmd.exe /d /s /c ""C:\Program Files\node.exe" "C:\Users\a\.claude\plugins\claude-hud\statusline.mjs"""#,
                Some(Tool::Hud),
            ),
            ("bash ~/.claude/plugins/claude-hud/statusline.sh", None),
            ("node ~/.claude/statusline.mjs", None),
            ("~/.claude/ccstatusline.sh", None),
            ("bash ~/.config/ccstatusline/index.sh", None),
            ("npx ccstatusline-usage", None),
        ] {
            assert_eq!(Tool::run_by(command), tool, "{command}");
        }
    }
}
