//! Writes a date by a compiled pattern.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};

use super::field::{CYCLE_SECONDS, Field};
use super::pattern::{Digits, Item, Number, OffsetForm};
use super::{Error, Result, Zone};

/// What a pattern can format: an instant in a zone, or a date, a time or both with no zone.
#[derive(Debug, Clone, Copy, Default)]
pub struct Moment<'z> {
    date: Option<Date>,
    /// How many times 400 years to add to `date`, whose own range is narrower than Java's.
    cycles: i64,
    time: Option<Time>,
    zone: Option<(&'z Zone, Timestamp)>,
}

impl<'z> Moment<'z> {
    pub fn new(instant: Timestamp, zone: &'z Zone) -> Self {
        Self { zone: Some((zone, instant)), ..zone.rules().to_datetime(instant).into() }
    }

    pub fn from_millis(millis: i64, zone: &'z Zone) -> Self {
        Self::from_epoch(millis.div_euclid(1000), millis.rem_euclid(1000) as u32 * 1_000_000, zone)
    }

    /// The instant `seconds` and `nanos` (less than a second) after the start of 1970.
    pub fn from_epoch(seconds: i64, nanos: u32, zone: &'z Zone) -> Self {
        let cycles = seconds / CYCLE_SECONDS;
        let cycles = cycles - cycles.clamp(-10, 10);
        let instant = Timestamp::new(seconds - cycles * CYCLE_SECONDS, nanos.min(999_999_999) as i32);
        Self { cycles, ..Self::new(instant.expect("within 4400 years of 1970"), zone) }
    }

    fn get(&self, field: Field) -> Result<i64> {
        match field.is_of_date() {
            true => self.date.and_then(|date| field.of_date(date, self.cycles)).ok_or(Error::Lacks("date")),
            false => self.time.and_then(|time| field.of_time(time)).ok_or(Error::Lacks("time of day")),
        }
    }

    fn zone(&self) -> Result<(&'z Zone, Timestamp)> {
        self.zone.ok_or(Error::Lacks("time zone"))
    }

    fn offset(&self) -> Result<i32> {
        self.zone().map(|(zone, instant)| zone.rules().to_offset(instant).seconds())
    }
}

impl From<Date> for Moment<'_> {
    fn from(date: Date) -> Self {
        Self { date: Some(date), ..Self::default() }
    }
}

impl From<Time> for Moment<'_> {
    fn from(time: Time) -> Self {
        Self { time: Some(time), ..Self::default() }
    }
}

impl From<DateTime> for Moment<'_> {
    fn from(local: DateTime) -> Self {
        Self { date: Some(local.date()), time: Some(local.time()), ..Self::default() }
    }
}

pub(super) fn write(items: &[Item], moment: &Moment, output: &mut String) -> Result<()> {
    for item in items {
        let start = output.len();
        match item {
            Item::Literal(c) => output.push(*c),
            Item::Number(number) => write_number(number, moment.get(number.field)?, output),
            Item::Name(field, style) => {
                let value = moment.get(*field)?;
                output.extend(field.names(*style).find_map(|(named, name)| (named == value).then_some(name)));
            }
            Item::Offset(form) => write_offset(*form, moment.offset()?, output),
            Item::GmtOffset { full } => {
                output.push_str("GMT");
                let form = OffsetForm { minutes_always: *full, zero: "", ..OffsetForm::ID };
                write_offset(form, moment.offset()?, output);
                if !full && output[start..].get(4..5) == Some("0") {
                    output.remove(start + 4);
                }
            }
            Item::ZoneId => output.push_str(moment.zone()?.0.id()),
            Item::ZoneName { full, generic } => {
                let (zone, instant) = moment.zone()?;
                output.push_str(zone.name(*full, (!generic).then_some(instant)));
            }
            Item::Optional(items) => match write(items, moment, output) {
                Err(Error::Lacks(_)) => output.truncate(start),
                other => other?,
            },
            Item::Padded(width, item) => {
                write(std::slice::from_ref(item), moment, output)?;
                let too_wide = || Error::Pattern("padding that is narrower than its value".into());
                output.insert_str(start, &" ".repeat(width.checked_sub(output.len() - start).ok_or_else(too_wide)?));
            }
        }
    }
    Ok(())
}

fn write_number(number: &Number, value: i64, output: &mut String) {
    let value = match number.digits {
        Digits::TwoDigitYear => value.abs() % 100,
        Digits::Fraction => value / 10_i64.pow(9 - number.max as u32),
        _ => value,
    };
    if value < 0 {
        output.push('-');
    } else if number.digits == Digits::SignedWhenWide && value.checked_ilog10() >= Some(number.min as u32) {
        output.push('+');
    }
    write_padded(value.unsigned_abs(), number.min, output);
}

fn write_padded(value: u64, width: usize, output: &mut String) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value);
    output.extend(std::iter::repeat_n('0', width.saturating_sub(digits.len())));
    output.push_str(digits);
}

pub(super) fn write_offset(form: OffsetForm, offset: i32, output: &mut String) {
    let total = u64::from(offset.unsigned_abs());
    let (hours, minutes, seconds) = (total / 3600, total / 60 % 60, if form.seconds { total % 60 } else { 0 });
    if hours + minutes + seconds == 0 {
        return output.push_str(form.zero);
    }
    output.push(if offset < 0 { '-' } else { '+' });
    write_padded(hours, 2, output);
    for (part, shown) in [(minutes, form.minutes_always || minutes + seconds > 0), (seconds, seconds > 0)] {
        if shown {
            output.extend(form.colon.then_some(':'));
            write_padded(part, 2, output);
        }
    }
}
