//! Ccstatusline's powerline mode.

use plimsoll_layout::is_solid_on_the_right;

use super::colors::{Colors, Level};
use crate::draft::Draft;
use crate::options::Options;

const ARROW: &str = "\u{e0b0}";

/// The colours of ccstatusline's themes (MIT): the name, our preset of the same family, and
/// `text/background` for each block in 16, 256 and all colours.
#[rustfmt::skip]
const THEMES: &[(&str, Option<&str>, [&str; 3])] = &[
    ("nord", Some("nord"), [
        "0/14 15/8 15/4 0/11 0/10", "16/73 254/239 231/25 231/96 16/152",
        "#2e3440/#88c0d0 #d8dee9/#4c566a #fdf6e3/#5e81ac #2e3440/#b48ead #2e3440/#a3be8c",
    ]),
    ("nord-aurora", Some("nord"), [
        "15/1 0/11 0/12 0/2 0/13", "231/131 16/220 231/68 16/108 16/176",
        "#eceff4/#bf616a #2e3440/#ebcb8b #fdf6e3/#5e81ac #2e3440/#a3be8c #2e3440/#b48ead",
    ]),
    ("monokai", None, [
        "0/10 15/8 0/11 7/5 0/14", "235/148 255/238 235/186 16/141 235/81",
        "#272822/#a6e22e #f8f8f2/#49483e #272822/#e6db74 #272822/#ae81ff #272822/#66d9ef",
    ]),
    ("solarized", Some("solarized-dark"), [
        "15/4 0/11 15/8 0/6 0/15", "231/33 234/136 254/240 16/37 234/254",
        "#073642/#268bd2 #073642/#b58900 #fdf6e3/#586e75 #073642/#2aa198 #073642/#eee8d5",
    ]),
    ("minimal", None, [
        "15/8 0/15 7/0 0/7 0/15", "255/240 232/251 255/233 232/248 252/236",
        "#ffffff/#585858 #1c1c1c/#d0d0d0 #ffffff/#1a1a1a #1c1c1c/#a8a8a8 #e4e4e4/#303030",
    ]),
    ("dracula", Some("dracula"), [
        "15/5 0/15 15/1 0/14 7/8", "235/141 235/253 235/204 235/117 231/236",
        "#282a36/#bd93f9 #282a36/#f8f8f2 #282a36/#ff5555 #282a36/#8be9fd #f8f8f2/#44475a",
    ]),
    ("catppuccin", Some("catppuccin-mocha"), [
        "0/13 15/8 0/10 15/4 0/11", "235/176 255/238 235/150 235/210 235/111",
        "#1e1e2e/#cba6f7 #cdd6f4/#45475a #1e1e2e/#a6e3a1 #1e1e2e/#f38ba8 #cdd6f4/#585b70",
    ]),
    ("gruvbox", Some("gruvbox"), [
        "15/1 0/11 0/15 15/4 0/10", "16/167 235/214 235/246 16/109 235/142",
        "#ebdbb2/#cc241d #282828/#fabd2f #282828/#a89984 #fdf6e3/#458588 #282828/#98971a",
    ]),
    ("onedark", None, [
        "0/12 15/8 0/10 15/1 0/11", "235/75 251/237 235/114 16/204 235/180",
        "#282c34/#61afef #abb2bf/#3e4452 #282c34/#98c379 #282c34/#e06c75 #282c34/#e5c07b",
    ]),
    ("tokyonight", Some("tokyo-night"), [
        "15/4 0/15 15/5 0/11 0/14", "16/111 234/248 16/176 234/221 234/80",
        "#1a1b26/#7aa2f7 #1a1b26/#d5d6db #1a1b26/#bb9af7 #1a1b26/#e0af68 #1a1b26/#7dcfff",
    ]),
];

/// Says whether it is on.
pub fn read(mut options: Options, colors: &mut Colors, draft: &mut Draft) -> bool {
    if !options.flag("enabled", false) {
        return false;
    }
    draft.shape_preset = Some("powerline");
    // It counts only without blocks.
    colors.background_of_all = None;
    let separator = set_glyph(&mut options, "separators", "block_separator", ARROW, draft);
    set_glyph(&mut options, "startCaps", "start_cap", "", draft);
    set_glyph(&mut options, "endCaps", "end_cap", ARROW, draft);
    let is_inverted =
        options.list("separatorInvertBackground").is_some_and(|it| it.contains(&true.into()));
    // Plimsoll inverts those that point left, and no others.
    if is_inverted && !is_solid_on_the_right(&separator) {
        draft.lose("`powerline.separatorInvertBackground`");
    }
    draft.set_layout("align", options.flag("autoAlign", false));
    draft.set_layout("continue_blocks", options.flag("continueThemeAcrossLines", false));

    let name = options.text("theme").filter(|name| name != "custom");
    match THEMES.iter().find(|(known, ..)| name.as_deref() == Some(known)) {
        Some(&(_, preset, levels)) => {
            (draft.color_preset, colors.are_by_position) = (preset, true);
            set_block_colors(levels, colors, draft);
        }
        None => {
            // The preset's own blocks would show where an item has no background.
            draft.set_style("block", "bg:surface");
            name.into_iter()
                .for_each(|name| draft.lose(format!("the unknown powerline theme `{name}`")));
        }
    }
    options.lose_the_rest(draft);
    true
}

/// Returns the one that is used.
fn set_glyph(
    options: &mut Options,
    list: &str,
    key: &str,
    ours: &str,
    draft: &mut Draft,
) -> String {
    let unset = if list == "separators" { vec![ARROW.to_owned()] } else { Vec::new() };
    let glyphs = options.texts(list).unwrap_or(unset);
    let first = glyphs.first().cloned().unwrap_or_default();
    if glyphs.iter().any(|glyph| *glyph != first) {
        draft.lose(format!("all but the first of `powerline.{list}`"));
    }
    if first != ours {
        draft.set_layout(key, first.as_str());
    }
    first
}

fn set_block_colors([sixteen, indexed, all]: [&str; 3], colors: &mut Colors, draft: &mut Draft) {
    let pairs = match colors.level {
        Level::None => return,
        Level::Sixteen => sixteen,
        Level::Indexed => indexed,
        Level::True => all,
    };
    let text_of_all = colors.foreground_of_all.clone().and_then(|name| colors.word(&name, draft));
    let block = |(text, behind)| format!("{} bg:{behind}", text_of_all.as_deref().unwrap_or(text));
    let blocks: Vec<_> =
        pairs.split(' ').filter_map(|pair| pair.split_once('/')).map(block).collect();
    draft.set_style("block", blocks);
}
