//! Claude-powerline's colours, a pair for each segment.

use plimsoll_theme::is_hex_color;

use crate::draft::Draft;
use crate::options::Options;

/// What the pairs of a theme are for, in order.
const SLOTS: &str = "directory git model session block today context contextWarning contextCritical metrics \
    version env weekly agent thinking cacheTimer";

/// The colours of claude-powerline's themes (MIT), as `text/background`. The first is the default.
#[rustfmt::skip]
const THEMES: [(&str, &str); 6] = [
    ("dark", "ffffff/8b4513 ffffff/404040 ffffff/2d2d2d 00ffff/202020 87ceeb/2a2a2a \
        98fb98/1a1a1a cbd5e0/4a5568 fbbf24/92400e fca5a5/991b1b d1d5db/374151 b8b8d0/3a3a4a \
        d0a0d0/2d2d3d a0c4e8/2a2a3a b0a8e0/2a2a4a c792ea/2a2a3a 90ee90/1f3a1f"),
    ("light", "ffffff/ff6b47 ffffff/4fb3d9 000000/87ceeb ffffff/da70d6 ffffff/6366f1 \
        ffffff/10b981 ffffff/718096 ffffff/d97706 ffffff/dc2626 ffffff/6b7280 ffffff/8b7dd8 \
        ffffff/d45dbf ffffff/4f46e5 ffffff/7c3aed ffffff/7c3aed ffffff/059669"),
    ("nord", "d8dee9/434c5e a3be8c/3b4252 81a1c1/4c566a 88c0d0/2e3440 81a1c1/3b4252 \
        8fbcbb/2e3440 eceff4/5e81ac 2e3440/d08770 eceff4/bf616a 2e3440/b48ead 88c0d0/434c5e \
        b48ead/3b4252 88c0d0/3b4252 b48ead/4c566a b48ead/3b4252 a3be8c/3b4252"),
    ("tokyo-night", "82aaff/2f334d c3e88d/1e2030 fca7ea/191b29 86e1fc/222436 7aa2f7/2d3748 \
        4fd6be/1a202c c0caf5/414868 1a1b26/ff9e64 1a1b26/f7768e c0caf5/3d59a1 bb9af7/292e42 \
        fca7ea/24283b 7dcfff/24283b bb9af7/2d2b55 bb9af7/2f2a3d 9ece6a/1f2e2a"),
    ("rose-pine", "c4a7e7/26233a 9ccfd8/1f1d2e ebbcba/191724 f6c177/26233a eb6f92/2a273f \
        9ccfd8/232136 e0def4/393552 191724/f6c177 191724/eb6f92 e0def4/524f67 c4a7e7/2a273f \
        eb6f92/21202e c4a7e7/21202e c4a7e7/2a273f c4a7e7/26223a 9ccfd8/1f2d2e"),
    ("gruvbox", "ebdbb2/504945 b8bb26/3c3836 83a598/665c54 8ec07c/282828 83a598/3c3836 \
        fabd2f/282828 ebdbb2/458588 282828/d79921 ebdbb2/cc241d 282828/d3869b 8ec07c/504945 \
        d3869b/3c3836 8ec07c/3c3836 d3869b/504945 d3869b/3c3046 b8bb26/3c3836"),
];

pub struct Colors {
    /// Each slot with its style words.
    styles: Vec<(&'static str, String)>,
}

impl Colors {
    /// Without blocks, only the text is coloured.
    pub fn read(options: &mut Options, has_blocks: bool, draft: &mut Draft) -> Self {
        let names: Vec<_> = THEMES.iter().map(|(name, _)| *name).chain(["custom"]).collect();
        let name = options.choice("theme", &names);
        let (_, pairs) = THEMES.iter().find(|(known, _)| *known == name).unwrap_or(&THEMES[0]);
        draft.color_preset = Some(name);
        let mut all_own = options.table("colors");
        let mut own = if name == "custom" { all_own.table(name) } else { Options::default() };
        for key in all_own.left_over() {
            draft.note(format!(
                "`{key}` is left out, since claude-powerline does not use it with this theme either"
            ));
        }

        let mut styles = Vec::new();
        for (slot, pair) in SLOTS.split_whitespace().zip(pairs.split_whitespace()) {
            let (text, background) = pair.split_once('/').unwrap_or_default();
            let mut own = own.table(slot);
            let text = color(&mut own, "fg", text, draft);
            if !has_blocks {
                own.ignore("bg");
            }
            let background = color(&mut own, "bg", background, draft);
            let bold = if own.flag("bold", false) { "bold " } else { "" };
            let background = if has_blocks { format!(" bg:{background}") } else { String::new() };
            styles.push((slot, format!("{bold}{text}{background}")));
            own.lose_the_rest(draft);
        }
        own.ignore("tmux");
        own.lose_the_rest(draft);
        Self { styles }
    }

    pub fn of(&self, slot: &str) -> &str {
        self.styles.iter().find(|(name, _)| *name == slot).map_or("", |(_, words)| words)
    }
}

fn color(own: &mut Options, key: &str, usual: &str, draft: &mut Draft) -> String {
    match own.text(key) {
        Some(color) if is_hex_color(&color) => return color.to_lowercase(),
        Some(other) => draft.lose(format!("the colour `{other}`: `#{usual}` stands there")),
        None => {}
    }
    format!("#{usual}")
}
