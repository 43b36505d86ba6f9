use plimsoll_api::prelude::*;

use crate::platform;

/// Who runs the session, and on which machine.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct UserHostSegment {}

impl Segment for UserHostSegment {
    const NAME: &str = "user_host";
    const PRIORITY: u8 = 35;
    const ICON: &str = "\u{f007}";
    const FORMAT: &[&str] = &["($user[@](muted))$host", "$host"];
    const VALUES: &[(&str, &str)] =
        &[("user", "The login name"), ("host", "The machine's name, up to its first dot")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(Some(output(platform::user_name(cx), platform::host_name(cx))))
    }

    fn sample(&self, _: &Context) -> Result<Option<Output>> {
        Ok(Some(output(Some("dev".into()), Some("laptop.local".into()))))
    }
}

fn output(user: Option<String>, host: Option<String>) -> Output {
    let name = |name: &str| Span::text(name).with_cut(Cut::Middle);
    let short_host = host.as_deref().and_then(|host| host.split('.').next());
    Output::new().set("user", user.as_deref().map(name)).set("host", short_host.map(name))
}
