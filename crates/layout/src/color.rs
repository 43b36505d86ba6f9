//! Reducing colours to what the host passes on, and keeping text readable on a block.

use anstyle::{Ansi256Color, RgbColor};
use plimsoll_api::Color;

/// How many colours reach the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// No colour or other style.
    None,
    /// The terminal's own palette.
    Ansi16,
    /// The 256 indexed colours.
    Ansi256,
    /// 24-bit colour.
    True,
}

/// What WCAG asks of ordinary text.
const READABLE: f64 = 4.5;

/// Stand-ins for the terminal's own colours, whose real values cannot be known.
const SIXTEEN: [u8; 16] =
    [16, 167, 71, 178, 68, 134, 37, 252, 241, 210, 114, 222, 111, 177, 80, 231];

impl Depth {
    /// The nearest colour at this depth. The host's own reduction is coarser: it makes one grey
    /// of most dark colours.
    fn reduce(self, color: Color) -> Color {
        match (self, color) {
            (Self::Ansi256, Color::Rgb(r, g, b)) => {
                Color::Indexed(anstyle_lossy::rgb_to_xterm(RgbColor(r, g, b)).0)
            }
            (Self::Ansi16, Color::Rgb(..) | Color::Indexed(16..)) => Color::Indexed(by_hue(color)),
            _ => color,
        }
    }

    /// `text`, reduced, and lightened or darkened as far as it takes to read on `background`.
    fn readable(self, text: Color, background: Color) -> Color {
        let [black, white] = [Color::Rgb(0, 0, 0), Color::Rgb(255, 255, 255)];
        let behind = brightness(background);
        let is_dark = ratio(brightness(white), behind) > ratio(brightness(black), behind);
        let extreme = if is_dark { white } else { black };
        let steps = (0..10).map(|step| self.reduce(mix(text, extreme, f64::from(step) / 10.0)));
        let mut readable = steps.filter(|&color| ratio(brightness(color), behind) >= READABLE);
        readable.next().unwrap_or_else(|| self.reduce(extreme))
    }
}

/// The colours of one drawing, each worked out once: a line has many spans and few colours.
pub(crate) struct ColorCache {
    depth: Depth,
    /// A colour, any background that it must be readable on, and what it became.
    known: Vec<(Color, Option<Color>, Color)>,
}

impl ColorCache {
    pub fn new(depth: Depth) -> Self {
        Self { depth, known: Vec::new() }
    }

    pub fn reduce(&mut self, color: Color) -> Color {
        self.find(color, None)
    }

    pub fn readable(&mut self, text: Color, background: Color) -> Color {
        self.find(text, Some(background))
    }

    fn find(&mut self, color: Color, behind: Option<Color>) -> Color {
        let mut recent = self.known.iter().rev().take(32);
        if let Some(&(.., found)) = recent.find(|known| (known.0, known.1) == (color, behind)) {
            return found;
        }
        let found = match behind {
            Some(behind) => self.depth.readable(color, behind),
            None => self.depth.reduce(color),
        };
        self.known.push((color, behind, found));
        found
    }
}

/// Pale colours are all nearest to white, so go by hue, which keeps ok, warn and critical apart.
fn by_hue(color: Color) -> u8 {
    let channels = rgb(color).map(u32::from);
    let low = channels.into_iter().min().unwrap_or(0);
    let high = channels.into_iter().max().unwrap_or(0);
    if high - low < 40 {
        return match high {
            0..90 => 0,
            90..160 => 8,
            160..230 => 7,
            _ => 15,
        };
    }
    let is_lit = |channel: u32| (channel - low) * 9 >= (high - low) * 5;
    let [red, green, blue] = channels.map(|channel| u8::from(is_lit(channel)));
    red | green << 1 | blue << 2
}

/// A colour's red, green and blue; for the terminal's own 16, typical ones.
pub fn rgb(color: Color) -> [u8; 3] {
    match color {
        Color::Rgb(r, g, b) => [r, g, b],
        Color::Indexed(index) => {
            let fixed = Ansi256Color(*SIXTEEN.get(usize::from(index)).unwrap_or(&index));
            let RgbColor(r, g, b) = anstyle_lossy::xterm_to_rgb(fixed, Default::default());
            [r, g, b]
        }
    }
}

/// The colour that lies `share` of the way from one to the other.
pub(crate) fn mix(from: Color, to: Color, share: f64) -> Color {
    let (from, to) = (rgb(from).map(f64::from), rgb(to).map(f64::from));
    let [r, g, b] = [0, 1, 2].map(|i| (from[i] + (to[i] - from[i]) * share).round() as u8);
    Color::Rgb(r, g, b)
}

/// The WCAG contrast ratio, from 1 to 21.
pub fn contrast(a: Color, b: Color) -> f64 {
    ratio(brightness(a), brightness(b))
}

fn ratio(a: f64, b: f64) -> f64 {
    a.max(b) / a.min(b)
}

/// Relative luminance, plus what WCAG allows for glare.
fn brightness(color: Color) -> f64 {
    let linear = |channel: u8| match f64::from(channel) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    };
    let [red, green, blue] = rgb(color).map(linear);
    0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dark_neighbours_still_differ_in_256_colours() {
        let reduced = [Color::Rgb(0x1e, 0x1e, 0x2e), Color::Rgb(0x31, 0x32, 0x44)]
            .map(|color| Depth::Ansi256.reduce(color));
        assert_eq!(reduced, [Color::Indexed(235), Color::Indexed(237)]);
    }

    #[test]
    fn pastels_keep_their_hue_in_16_colours() {
        let pastels = [
            Color::Rgb(0xf3, 0x8b, 0xa8),
            Color::Rgb(0xa6, 0xe3, 0xa1),
            Color::Rgb(0xf9, 0xe2, 0xaf),
        ];
        assert_eq!(pastels.map(|color| Depth::Ansi16.reduce(color)), [1, 2, 3].map(Color::Indexed));
    }

    #[test]
    fn any_text_can_be_read_on_any_background() {
        for depth in [Depth::Ansi16, Depth::Ansi256, Depth::True] {
            for (text, behind) in (0..=255).flat_map(|a| [(a, a), (a, 255 - a), (4, a)]) {
                let behind = depth.reduce(Color::Indexed(behind));
                let text = depth.readable(Color::Indexed(text), behind);
                assert!(contrast(text, behind) >= READABLE, "{text:?} on {behind:?}");
            }
        }
    }
}
