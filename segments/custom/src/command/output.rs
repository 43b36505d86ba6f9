//! What a command printed, as a value.

use plimsoll_api::anyhow::Context as _;
use plimsoll_api::prelude::*;
use serde_json::Value as Json;

use super::escapes::{self, Reading};

pub const MAX_BYTES: usize = 16 << 10;
const MAX_FORMS: usize = 16;

/// Text with its meaning, in a command's JSON.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "text, or an object with `text`")]
struct JsonPiece {
    text: String,
    #[serde(default)]
    role: Role,
    link: Option<String>,
}

/// Reads a command's output: a JSON object that has `text` or `forms`, or else text as a terminal
/// would show it. Only a mistake in such an object is an error.
pub fn parse_output(bytes: &[u8]) -> Result<Value> {
    parse_output_as(bytes, Reading::ONE_ROW)
}

pub fn parse_output_as(bytes: &[u8], reading: Reading) -> Result<Value> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let json: Json = serde_json::from_str(text).unwrap_or_default();
    let value = match (json.get("forms"), json.get("text")) {
        (Some(forms), _) => read_forms(forms),
        (None, Some(_)) => read_form(&json).map(Value::from),
        (None, None) => {
            let mut rows: Vec<_> =
                escapes::rows(text, reading).into_iter().map(shortenable).collect();
            return Ok(if rows.len() > 1 { Value::rows(rows) } else { rows.pop().into() });
        }
    };
    value.context("the command's JSON is wrong")
}

/// Lone text may lose its end. With several spans, nobody knows which of them are names.
fn shortenable(spans: Vec<Span>) -> Vec<Span> {
    match <[Span; 1]>::try_from(spans) {
        Ok([lone]) => vec![lone.with_cut(Cut::End)],
        Err(several) => several,
    }
}

fn read_forms(json: &Json) -> Result<Value> {
    let forms = json.as_array().filter(|forms| forms.len() <= MAX_FORMS);
    let forms = forms.with_context(|| format!("`forms` must be a list of at most {MAX_FORMS}"))?;
    forms.iter().try_fold(Value::default(), |wider, form| Ok(wider.or(read_form(form)?)))
}

fn read_form(json: &Json) -> Result<Vec<Span>> {
    let pieces = json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice);
    pieces.iter().map(read_piece).collect()
}

fn read_piece(json: &Json) -> Result<Span> {
    if let Some(text) = json.as_str() {
        return Ok(Span::text(text));
    }
    let JsonPiece { text, role, link } = JsonPiece::deserialize(json)?;
    Ok(Span::new(text, role).with_link(link.as_deref().unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Value {
        parse_output(text.as_bytes()).unwrap()
    }

    #[test]
    fn json_gives_roles_links_and_forms() {
        let linked = r#"{"text": "prod", "role": "critical", "link": "https://example.com"}"#;
        assert_eq!(parse(linked), Span::critical("prod").with_link("https://example.com").into());
        let forms = r#"{"forms": [["CI ", {"text": "passed", "role": "ok"}], "CI"]}"#;
        assert_eq!(parse(forms), Value::from([Span::text("CI "), Span::ok("passed")]).or("CI"));
        assert_eq!(parse(r#"{"forms": []}"#), Value::default());
    }

    #[test]
    fn other_json_is_text_and_bytes_are_read_as_people_save_them() {
        for text in ["42", r#"{"a": 1}"#, r#"["text"]"#, "{text"] {
            assert_eq!(parse(text), Span::text(text).with_cut(Cut::End).into());
        }
        assert_eq!(parse("\u{feff}ok\r\n"), parse("ok"));
        assert_eq!(parse_output(b"caf\xe9 au lait").unwrap(), parse("caf\u{fffd} au lait"));
    }

    #[test]
    fn a_mistake_in_the_json_is_named() {
        let error = parse_output(br#"{"text": "a", "role": "warning"}"#).unwrap_err();
        assert!(format!("{error:#}").contains("unknown variant `warning`"), "{error:#}");
        assert!(parse_output(br#"{"forms": "a"}"#).is_err());
    }
}
