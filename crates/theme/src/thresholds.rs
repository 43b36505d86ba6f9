//! A warning that could never be given.

use plimsoll_core::SegmentKind;

use crate::Problem;
use crate::layers::TableEntry;
use crate::mistakes::Mistakes;

/// For a segment whose defaults show that higher is worse. Its `validate` cannot tell a `warn_at`
/// that the theme set from the default, which a low `critical_at` may rightly pass.
pub fn check(kind: &SegmentKind, options: &[&TableEntry], mistakes: &mut Mistakes) {
    let given = |key| options.iter().rfind(|entry| entry.key == key);
    let Some(entry) = given("warn_at") else { return };
    let defaults = (kind.defaults)();
    let critical = given("critical_at").map_or(&defaults["critical_at"], |entry| entry.value);
    let numbers = [&defaults["warn_at"], &defaults["critical_at"], entry.value, critical];
    if let [Some(usual_warn), Some(usual_critical), Some(warn), Some(critical)] =
        numbers.map(|number| number.as_f64())
        && usual_warn < usual_critical
        && warn > critical
    {
        let cause = format!("`warn_at` is above `critical_at`, which is {critical}");
        mistakes.add(entry.at(), Problem::new(cause, "lower it, or raise `critical_at`"));
    }
}
