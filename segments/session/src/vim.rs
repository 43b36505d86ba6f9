use plimsoll_api::prelude::*;

/// The editor's vim mode. While a theme shows it, `plimsoll install` hides Claude Code's own indicator.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct VimSegment {}

impl Segment for VimSegment {
    const NAME: &str = "vim";
    const PRIORITY: u8 = 75;
    const MAY_BLOCK: bool = false;
    const SHOWS_VIM_MODE: bool = true;
    const ICON: &str = "\u{e62b}";
    const FORMAT: &[&str] = &["$mode", "$letter"];
    const VALUES: &[(&str, &str)] =
        &[("mode", "`INSERT`, `NORMAL`, `VISUAL` or `VISUAL LINE`"), ("letter", "Its initials")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(mode) = cx.payload().vim.mode.as_deref() else { return Ok(None) };
        let role = match mode {
            "INSERT" => Role::Ok,
            "NORMAL" => Role::Accent,
            _ => Role::Warn,
        };
        let initials: String = mode.split(' ').filter_map(|word| word.chars().next()).collect();
        Ok(Some(
            Output::new()
                .set("mode", Span::new(mode, role).routine())
                .set("letter", Span::new(initials, role).routine()),
        ))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn each_mode_has_its_initials_and_role() {
        let harness = |mode| Harness::new().payload(json!({"vim": {"mode": mode}}));
        assert_eq!(harness("VISUAL LINE").forms(&VimSegment {}), ["VISUAL LINE", "VL"]);
        let roles =
            ["INSERT", "NORMAL", "VISUAL"].map(|mode| harness(mode).role(&VimSegment {}, "mode"));
        assert_eq!(roles, [Role::Ok, Role::Accent, Role::Warn].map(Some));
        assert!(Harness::new().forms(&VimSegment {}).is_empty());
    }
}
