//! Time periods and data sizes, as NiFi spells them.

use std::time::Duration;

use super::{Cause, Value};

/// A number of bytes, written as `10 MB`. Units go by 1024.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DataSize(pub u64);

impl Value for DataSize {
    fn parse(text: &str) -> Result<Self, Cause> {
        let bytes = quantity(text).and_then(|(number, unit)| {
            let power = ["b", "kb", "mb", "gb", "tb"].iter().position(|known| *known == unit)?;
            Some(number * 1024_f64.powi(power as i32))
        });
        bytes.map(|bytes| Self(bytes as u64)).ok_or_else(|| Cause::malformed(text, "a data size, such as 10 MB"))
    }
}

impl Value for Duration {
    fn parse(text: &str) -> Result<Self, Cause> {
        let nanoseconds = quantity(text).and_then(|(number, unit)| {
            let scale = match unit.as_str() {
                "ns" | "nano" | "nanos" | "nanosecond" | "nanoseconds" => 1.0,
                "ms" | "milli" | "millis" | "millisecond" | "milliseconds" => 1e6,
                "s" | "sec" | "secs" | "second" | "seconds" => 1e9,
                "m" | "min" | "mins" | "minute" | "minutes" => 60e9,
                "h" | "hr" | "hrs" | "hour" | "hours" => 3_600e9,
                "d" | "day" | "days" => 86_400e9,
                "w" | "wk" | "wks" | "week" | "weeks" => 604_800e9,
                _ => return None,
            };
            Some((number * scale).round() as u64)
        });
        nanoseconds.map(Self::from_nanos).ok_or_else(|| Cause::malformed(text, "a time period, such as 30 sec"))
    }
}

/// A plain decimal number, and the unit after it in lower case.
fn quantity(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    Some((number.parse().ok()?, unit.trim_start().to_ascii_lowercase()))
}

/// A whole number from 0 to 100.
#[derive(Clone, Copy)]
pub struct Percentage(pub u32);

impl Value for Percentage {
    fn parse(text: &str) -> Result<Self, Cause> {
        let percent = text.parse().ok().filter(|percent| *percent <= 100);
        percent.map(Self).ok_or_else(|| Cause::malformed(text, "a whole number from 0 to 100"))
    }
}

/// A TCP or UDP port. To a listener, 0 means any that is free.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Port(pub u16);

impl Value for Port {
    fn parse(text: &str) -> Result<Self, Cause> {
        text.trim().parse().map(Self).map_err(|_| Cause::malformed(text, "a port, from 0 to 65535"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[rstest::rstest]
    #[case("30 sec", Some(30_000))]
    #[case("1.5 Mins", Some(90_000))]
    #[case("2d", Some(172_800_000))]
    #[case("30", None)]
    #[case("-1 sec", None)]
    #[case("1 fortnight", None)]
    fn periods(#[case] text: &str, #[case] milliseconds: Option<u64>) {
        assert_eq!(Duration::parse(text).ok(), milliseconds.map(Duration::from_millis));
    }

    #[rstest::rstest]
    #[case("0B", Some(0))]
    #[case("1.5 kb", Some(1536))]
    #[case("1 GB", Some(1 << 30))]
    #[case("1024", None)]
    fn sizes(#[case] text: &str, #[case] bytes: Option<u64>) {
        assert_eq!(DataSize::parse(text).ok(), bytes.map(DataSize));
    }
}
