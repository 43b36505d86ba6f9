use std::collections::BTreeMap;

use plimsoll_api::ModelName;
use plimsoll_api::prelude::*;

/// The model in use.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ModelSegment {
    /// Your own names for models, by id or display name: `{ "Opus 5.6" = "Big" }`.
    pub aliases: BTreeMap<String, String>,
}

impl Segment for ModelSegment {
    const NAME: &str = "model";
    const PRIORITY: u8 = 80;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&[]);
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f06a9}";
    const FORMAT: &[&str] = &["$name", "$short_name"];
    const VALUES: &[(&str, &str)] = &[
        ("name", "The alias, else the display name; an id in its place shortens to `Opus 4.5`"),
        ("bare_name", "The name without a last remark in brackets, such as `(1M context)`"),
        ("short_name", "The alias, else the family: `Opus`"),
        ("id", "The model's id"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let model = &cx.payload().model;
        let Some(name) = model.display_name.as_ref().or(model.id.as_ref()) else { return Ok(None) };
        let alias = model.id.iter().chain([name]).find_map(|key| self.aliases.get(key));
        // With some providers, the display name is the id.
        let from_id = ModelName::from_id(name).filter(|_| alias.is_none());
        let family = match &from_id {
            Some(from_id) => Some(from_id.family.as_str()),
            None => name
                .split_whitespace()
                .find(|word| *word != "Claude" && !word.starts_with(char::is_numeric)),
        };
        let short_name = alias.map(String::as_str).or(family).unwrap_or(name);
        let readable = from_id.as_ref().map(|from_id| Span::accent(&from_id.full));
        let bare_name = name.split_once(" (").filter(|_| name.ends_with(')')).map(|(bare, _)| bare);
        let output = Output::new()
            .set("bare_name", Span::accent(alias.map(String::as_str).or(bare_name).unwrap_or(name)))
            .set("name", Value::from(Span::accent(alias.unwrap_or(name))).or(readable))
            .set("short_name", Span::accent(short_name).with_cut(Cut::Middle))
            .set("id", model.id.as_ref().map(|id| Span::accent(id).with_cut(Cut::Middle)));
        Ok(Some(output))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn shows_any_model_as_it_came() {
        let forms =
            |model| Harness::new().payload(json!({"model": model})).forms(&ModelSegment::default());
        assert_eq!(forms(json!({"display_name": "Opus 5.6"})), ["Opus 5.6", "Opus"]);
        assert_eq!(
            forms(json!({"display_name": "Claude 3.5 Haiku"})),
            ["Claude 3.5 Haiku", "Haiku"]
        );
        assert_eq!(forms(json!({"id": "llama-9"})), ["llama-9"]);
        let id = "global.anthropic.claude-opus-4-5-20251101-v1:0";
        assert_eq!(forms(json!({"display_name": id})), [id, "Opus 4.5", "Opus"]);
        assert!(forms(json!(null)).is_empty());
    }

    #[test]
    fn an_alias_goes_by_id_or_name() {
        let payload = json!({"model": {"id": "claude-opus-5-6", "display_name": "Opus 5.6"}});
        for key in ["claude-opus-5-6", "Opus 5.6"] {
            let model = ModelSegment { aliases: [(key.into(), "Big one".into())].into() };
            assert_eq!(Harness::new().payload(payload.clone()).forms(&model), ["Big one"]);
        }
    }
}
