use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use plimsoll_api::anyhow::Context as _;
use plimsoll_api::prelude::*;

/// The local time.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ClockSegment {
    /// How to write it, as for `strftime`: `"%a %-I:%M%P"` gives `Fri 2:30pm`.
    pub time_format: TimeFormat,
}

impl Segment for ClockSegment {
    const NAME: &str = "clock";
    const PRIORITY: u8 = 10;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&["time_format"]);
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f017}";
    const FORMAT: &[&str] = &["$time"];
    const VALUES: &[(&str, &str)] = &[("time", "The time, by `TZ` or else the system's zone")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        self.show(&cx.local(cx.now())?)
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        self.show(&Timestamp::try_from(cx.now())?.to_zoned_datetime(TimeZone::UTC))
    }

    fn validate(&self) -> Result<()> {
        self.time_format.validate()
    }
}

impl ClockSegment {
    fn show(&self, time: &ZonedDateTime) -> Result<Option<Output>> {
        Ok(Some(Output::new().set("time", self.time_format.write(time)?)))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TimeFormat(String);

const DEFAULT_FORMAT: &str = "%H:%M";

impl Default for TimeFormat {
    fn default() -> Self {
        Self(DEFAULT_FORMAT.into())
    }
}

impl TimeFormat {
    pub fn write(&self, time: &ZonedDateTime) -> Result<String> {
        Ok(jiff::fmt::strtime::format(&self.0, time)?)
    }

    pub fn validate(&self) -> Result<()> {
        // Every render checks its options, and most never need to write a time.
        if self.0 == DEFAULT_FORMAT {
            return Ok(());
        }
        self.write(&ZonedDateTime::default()).map(drop).context("`time_format` is wrong")
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::Harness;

    use super::*;

    fn clock(format: &str) -> ClockSegment {
        ClockSegment { time_format: TimeFormat(format.into()) }
    }

    #[test]
    fn follows_tz_however_it_is_given() {
        let time = |zone| Harness::new().env("TZ", zone).forms(&ClockSegment::default()).remove(0);
        let zones =
            ["UTC", "Asia/Kolkata", ":America/New_York", "NZST-12NZDT,M9.5.0,M4.1.0/3", "Atlantis"];
        assert_eq!(zones.map(time), ["12:00", "17:30", "07:00", "01:00", "12:00"]);
    }

    #[test]
    fn the_format_is_checked() {
        assert_eq!(Harness::new().env("TZ", "UTC").forms(&clock("%a %-I:%M%P")), ["Fri 12:00pm"]);
        assert!(clock("%H:%").validate().is_err());
    }
}
