//! `show` and `hide`, which save the theme and then draw it.

use super::breadth::subcommand;
use super::home::ScratchHome;
use super::measure::compare;

const THEME: &str = ".config/plimsoll/theme.toml";

pub fn run() {
    let place = ScratchHome::new();
    let own_rows = "# Mine.\nrows = [\n  ['model', 'dir'],  # who\n  ['context', 'cost'],\n]\n";
    let case = |theme: &'static str, line, expected| {
        let place = &place;
        subcommand(place, line)
            .expect(expected)
            .before_each(move || drop(place.write(THEME, theme)))
    };
    compare(
        "Changing the rows of a preset",
        [
            place.cat(&place.payload()),
            case("extends = 'nord'\n", "show clock", "Added `clock`"),
            case("extends = 'nord'\n", "hide cost", "Removed `cost`"),
        ],
    );
    compare(
        "Changing the theme's own rows",
        [
            place.cat(&place.payload()),
            case(own_rows, "show clock --after model", "Added `clock`"),
            case(own_rows, "hide cost", "Removed `cost`"),
        ],
    );
}
