//! Amounts and times, as NiFi writes them for people.

use std::time::Duration;

use indicatif::HumanCount;

use crate::engine::durable::{Moment, Size};

pub fn count(count: u64) -> String {
    HumanCount(count).to_string()
}

pub fn bytes(bytes: u64) -> String {
    let units = [(40, "TB"), (30, "GB"), (20, "MB"), (10, "KB")];
    let Some((shift, unit)) = units.into_iter().find(|(shift, _)| bytes > 1_u64 << shift) else {
        return format!("{} bytes", count(bytes));
    };
    let hundredths = (bytes as f64 * 100.0 / (1_u64 << shift) as f64).round_ties_even() as u64;
    let fraction = format!(".{:02}", hundredths % 100);
    format!("{}{} {unit}", count(hundredths / 100), fraction.trim_end_matches('0').trim_end_matches('.'))
}

/// `3 (1.5 KB)`
pub fn size(size: Size) -> String {
    format!("{} ({})", count(size.files), bytes(size.bytes))
}

/// `3 / 1.5 KB`
pub fn ratio(size: Size) -> String {
    format!("{} / {}", count(size.files), bytes(size.bytes))
}

pub fn duration(duration: Duration) -> String {
    let seconds = duration.as_secs();
    format!("{:02}:{:02}:{:02}.{:03}", seconds / 3600, seconds / 60 % 60, seconds % 60, duration.subsec_millis())
}

pub fn millis(duration: Duration) -> u64 {
    duration.as_millis() as u64
}

pub fn epoch_millis(moment: Moment) -> i64 {
    moment.timestamp().as_millisecond()
}

pub fn time(moment: Moment) -> String {
    moment.timestamp().strftime("%H:%M:%S UTC").to_string()
}

pub fn date_time(moment: Moment) -> String {
    moment.timestamp().strftime("%m/%d/%Y %H:%M:%S%.3f UTC").to_string()
}

pub fn iso(moment: Moment) -> String {
    format!("{:.3}", moment.timestamp())
}
