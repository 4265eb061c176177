//! Cron schedules, in NiFi 1's dialect (Quartz) and NiFi 2's (Spring).

use std::sync::Arc;

use croner::parser::{CronParser, Seconds};
use jiff::Timestamp;
use jiff::tz::TimeZone;

#[derive(Debug, Clone)]
pub struct Cron(Arc<croner::Cron>);

impl Cron {
    /// Sunday is 1 in Quartz, and 0 or 7 in Spring. An expression is Quartz's if its processor comes from a NiFi 1
    /// bundle, or if it has a year, which Spring lacks.
    pub fn parse(expression: &str, bundle_version: &str) -> Option<Self> {
        let quartz = bundle_version.starts_with("1.") || expression.split_whitespace().count() == 7;
        let parser = CronParser::builder()
            .seconds(if expression.starts_with('@') { Seconds::Optional } else { Seconds::Required })
            .sloppy_ranges(true)
            .dom_and_dow(true)
            .alternative_weekdays(quartz);
        parser.build().parse(expression).ok().map(|cron| Self(Arc::new(cron)))
    }

    /// The first time that it fires after this one, by the machine's time zone.
    pub fn after(&self, moment: Timestamp) -> Option<Timestamp> {
        self.after_in(moment, TimeZone::system())
    }

    fn after_in(&self, moment: Timestamp, zone: TimeZone) -> Option<Timestamp> {
        let second = Timestamp::from_second(moment.as_second()).ok()?;
        self.0.find_next_occurrence(&second.to_zoned_datetime(zone), false).ok().map(|next| next.timestamp())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 2024-05-01 was a Wednesday.
    #[rstest::rstest]
    #[case("0 0/5 * * * ?", "2.6.0", "2024-05-01T10:05:00Z")]
    #[case("* * * * * ?", "2.6.0", "2024-05-01T10:00:01Z")]
    #[case("0 0 6 ? * 1", "2.6.0", "2024-05-06T06:00:00Z")]
    #[case("0 0 6 ? * 1", "1.28.1", "2024-05-05T06:00:00Z")]
    #[case("0 0 6 ? * MON-FRI", "1.28.1", "2024-05-02T06:00:00Z")]
    #[case("0 0 6 ? * 6#3", "1.28.1", "2024-05-17T06:00:00Z")]
    #[case("0 0 6 ? * 1 2025", "", "2025-01-05T06:00:00Z")]
    #[case("0 0 0 13 * FRI", "2.6.0", "2024-09-13T00:00:00Z")]
    #[case("0 15 10 L * ?", "2.6.0", "2024-05-31T10:15:00Z")]
    #[case("@daily", "2.6.0", "2024-05-02T00:00:00Z")]
    fn fires_as_its_dialect_says(#[case] expression: &str, #[case] version: &str, #[case] expected: Timestamp) {
        let now = "2024-05-01T10:00:00.5Z".parse().unwrap();
        assert_eq!(Cron::parse(expression, version).unwrap().after_in(now, TimeZone::UTC), Some(expected));
    }

    #[test]
    fn five_fields_are_not_enough() {
        assert!(Cron::parse("0 6 * * *", "2.6.0").is_none());
    }
}
