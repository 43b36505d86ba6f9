use std::time::{Duration, SystemTime};

use plimsoll_api::prelude::*;

use crate::tip;

/// The commit that is checked out.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct CommitSegment {}

impl Segment for CommitSegment {
    const NAME: &str = "commit";
    const PRIORITY: u8 = 25;
    const ICON: &str = "\u{f417}";
    const FORMAT: &[&str] = &["$hash( $age [ago](muted))", "$hash"];
    const VALUES: &[(&str, &str)] = &[
        ("hash", "Its id, as git abbreviates it"),
        ("age", "How long ago it was committed, unless its date is in the future"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        tip::output(cx, |_, tip| Ok(output(&tip.short_id, age(cx, tip.committed_at))))
    }

    fn sample(&self, _: &Context) -> Result<Option<Output>> {
        Ok(Some(output("3f9c2ab", Some(Duration::from_mins(42)))))
    }
}

fn age(cx: &Context, committed_at: i64) -> Option<Duration> {
    let since_1970 = Duration::from_secs(committed_at.try_into().ok()?);
    cx.now().duration_since(SystemTime::UNIX_EPOCH.checked_add(since_1970)?).ok()
}

fn output(hash: &str, age: Option<Duration>) -> Output {
    Output::new().set("hash", hash).set("age", age.map(|age| units::ticking(age, Role::Muted)))
}
