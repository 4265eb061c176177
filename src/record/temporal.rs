//! Dates and times in records. As in NiFi, they are local to the machine's zone wherever a zone matters.

use std::sync::LazyLock;

use jiff::{Timestamp, civil};

use super::convert::mismatch;
use super::{DataType, Result, Value};
use crate::java::datetime::{DatePattern, Moment, Zone};
use crate::java::text::trim;

/// The patterns in which dates and times are read and written. One that has none is in epoch milliseconds.
#[derive(Debug, Clone, Default)]
pub struct Formats {
    pub date: Option<DatePattern>,
    pub time: Option<DatePattern>,
    pub timestamp: Option<DatePattern>,
}

impl Formats {
    pub fn none() -> &'static Self {
        static NONE: Formats = Formats { date: None, time: None, timestamp: None };
        &NONE
    }

    /// What NiFi uses where no reader or writer is at hand: `yyyy-MM-dd`, `HH:mm:ss` and the two together.
    pub fn standard() -> &'static Self {
        static STANDARD: LazyLock<Formats> = LazyLock::new(|| {
            let [date, time, timestamp] =
                ["yyyy-MM-dd", "HH:mm:ss", "yyyy-MM-dd HH:mm:ss"].map(|text| DatePattern::new(text).ok());
            Formats { date, time, timestamp }
        });
        &STANDARD
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.date.is_none() && self.time.is_none() && self.timestamp.is_none()
    }

    pub fn pattern(&self, data_type: &DataType) -> Option<&DatePattern> {
        match data_type {
            DataType::Date => self.date.as_ref(),
            DataType::Time => self.time.as_ref(),
            DataType::Timestamp => self.timestamp.as_ref(),
            _ => None,
        }
    }

    /// Whether the type has a pattern, and the text is a value of it.
    pub fn matches(&self, text: &str, data_type: &DataType) -> bool {
        self.by_pattern(text, data_type).is_some()
    }

    /// The type in whose pattern the text is written.
    pub fn recognize(&self, text: &str) -> Option<&'static DataType> {
        static TYPES: [DataType; 3] = [DataType::Timestamp, DataType::Date, DataType::Time];
        TYPES.iter().find(|data_type| self.matches(text, data_type))
    }

    /// Whether there are patterns for dates, and the text looks like a date but is in none of them.
    #[inline]
    pub fn misses_date(&self, text: &str) -> bool {
        static DATE: LazyLock<regex::Regex> = LazyLock::new(|| {
            let month = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
            let digits = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d";
            let words = format!(r"\d\d?[- ]{month}[- ]\d{{2,4}}|{month} \d\d?, \d{{4}}");
            regex::Regex::new(&format!(r"(?i-u)^({digits}|{words})($|[ T]\d\d?:)")).expect("a valid pattern")
        });
        (self.date.is_some() || self.timestamp.is_some()) && DATE.is_match(text) && self.recognize(text).is_none()
    }

    fn by_pattern(&self, text: &str, target: &DataType) -> Option<Value> {
        let parsed = self.pattern(target)?.parse(text).ok()?;
        match target {
            DataType::Date => parsed.date().ok().map(Value::Date),
            DataType::Time => parsed.time().ok().map(time_of_day),
            _ => parsed.instant(Zone::system()).ok().map(Value::Timestamp),
        }
    }

    /// Reads a date, a time or a timestamp. A timestamp may be a number even when it has a pattern.
    pub fn parse(&self, text: &str, target: &DataType) -> Result<Value> {
        let (text, pattern) = (trim(text), self.pattern(target));
        if text.is_empty() {
            return Ok(Value::Null);
        }
        let number = || match target {
            DataType::Timestamp if text.contains('.') => text.parse().ok().map(Value::Double),
            _ if *target == DataType::Timestamp || pattern.is_none() => text.parse().ok().map(Value::Long),
            _ => None,
        };
        self.by_pattern(text, target).or_else(|| number()?.to_temporal(target)).ok_or_else(|| {
            let property = match target {
                DataType::Date => "Date Format",
                DataType::Time => "Time Format",
                _ => "Timestamp Format",
            };
            mismatch(&text.into(), target).advise(match pattern {
                Some(pattern) => format!("{property} is {:?}", pattern.as_str()),
                None => format!("set {property}, without which it must be epoch milliseconds"),
            })
        })
    }

    /// A date or a time as text. `None` for any other value.
    pub fn format(&self, value: &Value) -> Option<String> {
        value.instant().and_then(|_| self.format_as(value, &value.data_type()))
    }

    /// A date or a time in the pattern of the given type.
    pub fn format_as(&self, value: &Value, data_type: &DataType) -> Option<String> {
        let instant = value.instant()?;
        match self.pattern(data_type) {
            Some(pattern) => pattern.format(&Moment::new(instant, Zone::system())).ok(),
            None => Some(millis(instant).to_string()),
        }
    }
}

impl Value {
    /// The instant of a timestamp, of a date's midnight, or of a time on the first day of 1970.
    pub fn instant(&self) -> Option<Timestamp> {
        let local = match self {
            Self::Timestamp(instant) => return Some(*instant),
            Self::Date(date) => date.to_datetime(civil::Time::midnight()),
            Self::Time(time) => civil::date(1970, 1, 1).to_datetime(*time),
            _ => return None,
        };
        Zone::system().rules().to_timestamp(local).ok()
    }

    pub fn epoch_millis(&self) -> Option<i64> {
        self.instant().map(millis)
    }

    /// A number or another kind of date, as a date, a time or a timestamp.
    pub(super) fn to_temporal(&self, target: &DataType) -> Option<Self> {
        // NiFi takes a timestamp's fraction for seconds, and a count beyond the year 10000 for microseconds.
        const YEAR_10000: i64 = 253_402_300_800_000;
        let instant = match (self, target) {
            (Self::Float(_) | Self::Double(_), DataType::Timestamp) => {
                let micros = self.as_double()?.fract() * 1e6;
                Timestamp::from_microsecond(self.as_long()?.checked_mul(1_000_000)?.checked_add(micros as i64)?).ok()
            }
            (Self::Long(micros), DataType::Timestamp) if *micros > YEAR_10000 => {
                Timestamp::from_microsecond(*micros).ok()
            }
            _ => self.instant().or_else(|| Timestamp::from_millisecond(self.as_long()?).ok()),
        }?;
        Some(match target {
            DataType::Date => Self::Date(local(instant).date()),
            DataType::Time => time_of_day(local(instant).time()),
            _ => Self::Timestamp(instant),
        })
    }
}

pub(super) fn local(instant: Timestamp) -> civil::DateTime {
    Zone::system().rules().to_datetime(instant)
}

fn millis(instant: Timestamp) -> i64 {
    instant.as_nanosecond().div_euclid(1_000_000) as i64
}

/// Java's SQL time keeps only milliseconds.
fn time_of_day(time: civil::Time) -> Value {
    Value::Time(time.with().microsecond(0).nanosecond(0).build().unwrap_or(time))
}
