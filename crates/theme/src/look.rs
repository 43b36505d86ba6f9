//! How one segment looks.

use plimsoll_api::{Color, Role, Span, Style};
use plimsoll_core::{ColorOrigin, Form, HasNotes};
use plimsoll_layout::{Block, contrast};

/// Style words, as a theme gave them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ThemeStyle {
    pub style: Style,
    pub origin: ColorOrigin,
    /// `bg:level`. The style's own background is then for a segment that has no level.
    pub has_level_background: bool,
}

/// How one segment looks.
#[derive(Clone, Debug)]
pub struct Look {
    pub(crate) roles: Vec<(Role, ThemeStyle)>,
    /// Its `style` key.
    pub(crate) whole: ThemeStyle,
    /// By position, and never empty.
    pub(crate) blocks: Vec<ThemeStyle>,
    /// The background of a block that names none.
    pub(crate) surface: Option<Color>,
}

/// A segment, or a part of one that stands alone, in its final styles.
#[derive(Clone, Debug, Default)]
pub struct Styled {
    /// Widest first. With none, it is hidden.
    pub forms: Vec<Form>,
    /// Its block, by position.
    pub blocks: Vec<Block>,
    /// Whether it goes on a new row, with all that follows it.
    pub begins_row: bool,
}

impl Look {
    /// Gives the forms and their block the styles that suit their level.
    pub fn apply(&self, forms: Vec<Form>) -> Styled {
        let level = forms.first().and_then(|form| self.level_style(form));
        let whole = self.whole.at_level(level);
        let block = |block: &ThemeStyle| {
            let ThemeStyle { mut style, origin, .. } = block.at_level(level);
            style.background = whole.style.background.or(style.background).or(self.surface);
            Block { style, is_text_chosen: origin != ColorOrigin::Preset }
        };
        let form = |form: Form| form.into_iter().map(|span| self.styled(span, whole)).collect();
        Styled {
            forms: forms.into_iter().map(form).collect(),
            blocks: self.blocks.iter().map(block).collect(),
            begins_row: false,
        }
    }

    fn of_role(&self, role: Role) -> ThemeStyle {
        self.roles.iter().find(|(own, _)| *own == role).map(|(_, it)| *it).unwrap_or_default()
    }

    fn level_style(&self, form: &[Span]) -> Option<Style> {
        let is_there = |role: &Role| form.iter().any(|span| span.role() == *role);
        let worst = [Role::Critical, Role::Warn, Role::Ok].into_iter().find(is_there)?;
        Some(self.of_role(worst).style)
    }

    fn styled(&self, span: Span, whole: ThemeStyle) -> Span {
        let own = ThemeStyle {
            style: span.style(),
            origin: ColorOrigin::UserForSegment,
            has_level_background: false,
        };
        let layers = [self.of_role(span.role()), whole, own];
        let style = layers.iter().fold(Style::default(), |below, it| below.under(it.style));
        let coloured = layers.iter().rfind(|it| it.style.foreground.is_some());
        let mut span = span.with_style(style);
        span.notes_mut().color_origin = coloured.map(|it| it.origin).unwrap_or_default();
        span
    }
}

impl ThemeStyle {
    /// On a level's colour, text in that colour would vanish, so it is black or white.
    fn at_level(mut self, level: Option<Style>) -> Self {
        let Some(of_level) = level.filter(|_| self.has_level_background) else { return self };
        let Some(level) = of_level.background.or(of_level.foreground) else { return self };
        self.style.background = Some(level);
        // A level that has both colours has chosen them to go together.
        self.style.foreground =
            of_level.background.and(of_level.foreground).or(self.style.foreground);
        if self.style.foreground.is_none() {
            let [black, white] = [16, 231].map(Color::Indexed);
            let is_dark = contrast(white, level) > contrast(black, level);
            self.style.foreground = Some(if is_dark { white } else { black });
            self.origin = ColorOrigin::Preset;
        }
        self
    }
}
