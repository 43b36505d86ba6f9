//! A Plimsoll segment that forecasts the session's weather.

use plimsoll_api::prelude::*;

/// What `plimsoll add` calls.
pub fn register(registry: &mut Registry) {
    registry.segment::<Weather>();
}

/// The session's weather, which worsens as the context fills.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Weather {
    /// The percentage of the context from which it is cloudy.
    pub cloudy_at: f64,
    /// The percentage from which it is stormy.
    pub stormy_at: f64,
}

impl Default for Weather {
    fn default() -> Self {
        Self { cloudy_at: 40.0, stormy_at: 75.0 }
    }
}

impl Segment for Weather {
    const NAME: &str = "weather";
    const MAY_BLOCK: bool = false;
    const FORMAT: &[&str] = &["$symbol $outlook", "$symbol"];
    const VALUES: &[(&str, &str)] =
        &[("symbol", "A sun, a cloud or an umbrella"), ("outlook", "The same in words")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let Some(used) = cx.payload().context_window.used_percentage else { return Ok(None) };
        let role = Role::at_level(used, self.cloudy_at, self.stormy_at);
        let (symbol, outlook) = match role {
            Role::Critical => (cx.glyphs().pick("☂", "!"), "stormy"),
            Role::Warn => (cx.glyphs().pick("☁", "="), "cloudy"),
            _ => (cx.glyphs().pick("☀", "*"), "clear skies"),
        };
        Ok(Some(Output::new().set("symbol", Span::new(symbol, role)).set("outlook", outlook)))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn it_worsens_as_the_context_fills() {
        let at =
            |used| Harness::new().payload(json!({"context_window": {"used_percentage": used}}));
        let weather = Weather::default();
        assert_eq!(at(10).forms(&weather), ["☀ clear skies", "☀"]);
        assert_eq!(at(90).role(&weather, "symbol"), Some(Role::Critical));
        assert!(Harness::new().forms(&weather).is_empty());
    }
}
