//! Combines parsed fields into a date and a time, as Java's `ResolverStyle.SMART` does.

use std::ops::RangeInclusive;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{AmbiguousOffset, Offset};
use jiff::{SignedDuration, Timestamp};

use super::field::{CYCLE_SECONDS, DAY_PERIODS, Field, JULIAN_EPOCH, in_day_period};
use super::{Error, Result, Zone};

const YEARS: RangeInclusive<i64> = -9999..=9999;
const CONFLICT: Error = Error::Impossible("combination of fields");
const OUT_OF_RANGE: Error = Error::Impossible("year");

/// The fields as they were read.
#[derive(Debug, Clone, Default)]
pub(super) struct Fields {
    values: [Option<i64>; Field::COUNT],
    /// How many times 400 years were taken off the years, to bring them within the range of a `Date`.
    cycles: i64,
    offset: Option<i64>,
    pub zone: Option<Zone>,
}

impl Fields {
    /// Fails if the field has another value already.
    pub fn set(&mut self, field: Field, value: i64) -> Option<()> {
        (*self.values[field as usize].get_or_insert(value) == value).then_some(())
    }

    pub fn set_offset(&mut self, seconds: i64) -> Option<()> {
        (*self.offset.get_or_insert(seconds) == seconds).then_some(())
    }

    fn get(&self, field: Field) -> Option<i64> {
        self.values[field as usize]
    }

    fn take(&mut self, field: Field) -> Option<i64> {
        self.values[field as usize].take()
    }

    fn derive(&mut self, field: Field, value: i64) -> Result<()> {
        self.set(field, value).ok_or(CONFLICT)
    }

    /// Checks the fields as they stand, where resolving would move 30 February to the month's end.
    pub fn is_real(&self, zone: Option<&Zone>) -> Option<()> {
        use Field::*;
        let (Some(month), Some(day)) = (self.get(Month), self.get(DayOfMonth)) else {
            return Some(());
        };
        let year = self.get(Year).or(self.get(YearOfEra)).unwrap_or(2000);
        let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        let half_day = self.get(HourOfAmPm).or(self.get(ClockHourOfAmPm).map(|hour| hour % 12));
        let hour = self.get(Hour).or(half_day.map(|hour| hour.saturating_add(12 * self.get(AmPm).unwrap_or(0))));
        let (Some(zone), Some(hour)) = (zone, hour) else {
            return Some(());
        };
        let time = time_of(hour, self.get(Minute).unwrap_or(0), self.get(Second).unwrap_or(0), 0).ok()?;
        let offset = zone.rules().to_ambiguous_timestamp(date.to_datetime(time)).offset();
        (!matches!(offset, AmbiguousOffset::Gap { .. })).then_some(())
    }

    pub fn resolve(mut self) -> Result<Parsed> {
        let mut date = self.resolve_date()?;
        let (time, next_day) = self.resolve_time()?.unzip();
        if let Some(date) = &mut date {
            let differs = |field: &Field| self.get(*field).is_some_and(|value| field.of_date(*date, 0) != Some(value));
            if Field::OF_DATE.iter().any(differs) {
                return Err(CONFLICT);
            }
            if next_day == Some(true) {
                *date = add_days(*date, 1)?;
            }
        }
        let offset = self.offset.map(|seconds| super::zone::offset(seconds).ok_or(Error::Impossible("offset")));
        Ok(Parsed { date, time, offset: offset.transpose()?, fields: self })
    }

    /// Leaves behind the fields that it has not used up, to be checked against the date.
    fn resolve_date(&mut self) -> Result<Option<Date>> {
        use Field::*;
        if let Some(year) = self.take(YearOfEra) {
            let before_christ = match self.take(Era) {
                Some(era) => within(era, 0..=1, "era")? == 0,
                None => self.get(Year).is_some_and(|year| year <= 0),
            };
            within(year, 1..=i64::MAX, "year")?;
            self.derive(Year, if before_christ { 1 - year } else { year })?;
        }
        if let Some(year) = self.get(Year).or(self.get(WeekYear)).filter(|year| !YEARS.contains(year)) {
            self.cycles = within(year, -999_999_999..=999_999_999, "year")? / 400 - 10 * year.signum();
            for field in [Year, WeekYear] {
                self.values[field as usize] = self.get(field).map(|year| year.saturating_sub(400 * self.cycles));
            }
        }
        if let Some(day) = self.take(LocalDayOfWeek) {
            self.derive(DayOfWeek, (within(day, 1..=7, "day of the week")? + 5) % 7 + 1)?;
        }
        let first = |year, month| {
            Ok(Date::constant(within(year, YEARS, "year")? as i16, within(month, 1..=12, "month")? as i8, 1))
        };
        let in_week = |first: Date, week: i64, weekday: i64| {
            let since_sunday = within(weekday, 1..=7, "day of the week")? % 7;
            add_days(first, (week - 1) * 7 + since_sunday - i64::from(first.weekday().to_sunday_zero_offset()))
        };
        let (year, month, weekday) = (self.get(Year), self.get(Month), self.get(DayOfWeek));
        let date = if let (Some(year), Some(month), Some(day)) = (year, month, self.get(DayOfMonth)) {
            self.take(DayOfMonth);
            let first = first(year, month)?;
            Date::constant(first.year(), first.month(), first.days_in_month().min(within(day, 1..=31, "day")? as i8))
        } else if let (Some(year), Some(day)) = (year, self.get(DayOfYear)) {
            add_days(first(year, 1)?, within(day, 1..=366, "day")? - 1)?
        } else if let (Some(year), Some(month), Some(week), Some(weekday)) =
            (year, month, self.get(AlignedWeek), weekday)
        {
            let start = add_days(first(year, month)?, (within(week, 1..=5, "week")? - 1) * 7)?;
            let ahead = within(weekday, 1..=7, "day of the week")? - i64::from(start.weekday().to_monday_one_offset());
            for used in [Year, Month, AlignedWeek] {
                self.take(used);
            }
            add_days(start, ahead.rem_euclid(7))?
        } else if let (Some(year), Some(week), Some(weekday)) = (self.get(WeekYear), self.get(WeekOfYear), weekday) {
            self.take(WeekOfYear);
            let date = in_week(first(year, 1)?, within(week, 1..=53, "week")?, weekday)?;
            if WeekYear.of_date(date, 0) == Some(year) { date } else { add_days(date, -7)? }
        } else if let (Some(year), Some(month), Some(week), Some(weekday)) =
            (year, month, self.get(WeekOfMonth), weekday)
        {
            for used in [Year, Month, WeekOfMonth] {
                self.take(used);
            }
            in_week(first(year, month)?, within(week, 0..=6, "week")?, weekday)?
        } else if let Some(day) = self.get(JulianDay) {
            add_days(JULIAN_EPOCH, day)?
        } else {
            return Ok(None);
        };
        Ok(Some(date))
    }

    /// The time, and whether it was written as 24:00.
    fn resolve_time(&mut self) -> Result<Option<(Time, bool)>> {
        use Field::*;
        if let Some(hour) = self.take(ClockHour) {
            self.derive(Hour, within(hour, 0..=24, "hour")? % 24)?;
        }
        if let Some(hour) = self.take(ClockHourOfAmPm) {
            self.derive(HourOfAmPm, within(hour, 0..=12, "hour")? % 12)?;
        }
        if let (Some(half), Some(hour)) = (self.get(AmPm), self.get(HourOfAmPm)) {
            self.derive(Hour, within(half, 0..=1, "half of the day")? * 12 + within(hour, 0..=11, "hour")?)?;
        }
        for (field, unit) in [(NanoOfDay, 1), (MilliOfDay, 1_000_000)] {
            if let Some(count) = self.take(field) {
                let nanos = within(count, 0..=86_400_000_000_000 / unit - 1, "time of day")? * unit;
                let seconds = nanos / 1_000_000_000;
                let fraction = self.get(Nano).filter(|finer| finer / unit == nanos % 1_000_000_000 / unit);
                self.derive(Hour, seconds / 3600)?;
                self.derive(Minute, seconds / 60 % 60)?;
                self.derive(Second, seconds % 60)?;
                self.derive(Nano, fraction.unwrap_or(nanos % 1_000_000_000))?;
            }
        }
        let period = self.get(DayPeriod);
        if let (Some(period), Some(hour)) = (period, self.get(HourOfAmPm)) {
            let afternoon = within(hour, 0..=11, "hour")? + 12;
            let minute = within(self.get(Minute).unwrap_or(0), 0..=59, "minute")?;
            self.derive(Hour, if in_day_period(period, afternoon * 60 + minute) { afternoon } else { hour })?;
        }
        let (hour, minute, second, nano) = match [Hour, Minute, Second, Nano].map(|field| self.get(field)) {
            [None, None, None, None] => {
                let middle = |period| DAY_PERIODS[period as usize].0.midpoint(DAY_PERIODS[period as usize].1);
                match period.map(middle).or(self.get(AmPm).map(|half| half.saturating_mul(720).saturating_add(360))) {
                    Some(minutes) => (minutes / 60, minutes % 60, 0, 0),
                    None => return Ok(None),
                }
            }
            [None, ..] | [_, None, Some(_), _] | [_, _, None, Some(_)] => return Ok(None),
            [Some(hour), minute, second, nano] => (hour, minute.unwrap_or(0), second.unwrap_or(0), nano.unwrap_or(0)),
        };
        let next_day = (hour, minute, second, nano) == (24, 0, 0, 0);
        let time = time_of(if next_day { 0 } else { hour }, minute, second, nano)?;
        let differs = |field: Field| self.get(field).is_some_and(|value| field.of_time(time) != Some(value));
        if differs(AmPm)
            || differs(HourOfAmPm)
            || period.is_some_and(|period| !in_day_period(period, hour * 60 + minute))
        {
            return Err(CONFLICT);
        }
        Ok(Some((time, next_day)))
    }
}

fn within(value: i64, range: RangeInclusive<i64>, what: &'static str) -> Result<i64> {
    if range.contains(&value) { Ok(value) } else { Err(Error::Impossible(what)) }
}

fn add_days(date: Date, days: i64) -> Result<Date> {
    date.checked_add(SignedDuration::from_secs(days.saturating_mul(86_400))).map_err(|_| OUT_OF_RANGE)
}

fn time_of(hour: i64, minute: i64, second: i64, nano: i64) -> Result<Time> {
    Ok(Time::constant(
        within(hour, 0..=23, "hour")? as i8,
        within(minute, 0..=59, "minute")? as i8,
        within(second, 0..=59, "second")? as i8,
        within(nano, 0..=999_999_999, "fraction of a second")? as i32,
    ))
}

/// What a text said about a moment. Each method is one of the ways in which NiFi asks for it.
#[derive(Debug, Clone)]
pub struct Parsed {
    date: Option<Date>,
    time: Option<Time>,
    offset: Option<Offset>,
    fields: Fields,
}

impl Parsed {
    /// `LocalDate.from`.
    pub fn date(&self) -> Result<Date> {
        let date = self.date.ok_or(Error::Incomplete("a year, a month and a day"))?;
        if self.fields.cycles == 0 { Ok(date) } else { Err(OUT_OF_RANGE) }
    }

    /// `LocalTime.from`.
    pub fn time(&self) -> Result<Time> {
        self.time.ok_or(Error::Incomplete("a time of day"))
    }

    /// `LocalDateTime.from`, which ignores any zone.
    pub fn datetime(&self) -> Result<DateTime> {
        Ok(self.date()?.to_datetime(self.time()?))
    }

    /// Whether the text had a zone or an offset.
    pub fn has_zone(&self) -> bool {
        self.offset.is_some() || self.fields.zone.is_some()
    }

    /// `ZonedDateTime.from`, in `zone` if the text had none. Both the date and the time must be there.
    pub fn instant(&self, zone: &Zone) -> Result<Timestamp> {
        let local = self.datetime()?;
        self.offset_at(local, zone).to_timestamp(local).map_err(|_| OUT_OF_RANGE)
    }

    /// Seconds and nanoseconds since 1970, as Expression Language works them out: what the text left out is taken
    /// from the start of 1970, in `zone`.
    pub fn epoch_with_defaults(&self, zone: &Zone) -> Result<(i64, u32)> {
        let cycles = if self.date.is_some() || self.fields.get(Field::Year).is_some() { self.fields.cycles } else { 0 };
        let field = |field, default| self.fields.get(field).unwrap_or(default);
        let date = match self.date {
            Some(date) => date,
            None => Date::new(
                within(field(Field::Year, 1970), YEARS, "year")? as i16,
                within(field(Field::Month, 1), 1..=12, "month")? as i8,
                within(field(Field::DayOfMonth, 1), 1..=31, "day")? as i8,
            )
            .map_err(|_| Error::Impossible("day"))?,
        };
        let time = match self.time {
            Some(time) => time,
            None => {
                let nano = self.fields.get(Field::Second).map_or(0, |_| field(Field::Nano, 0));
                time_of(field(Field::Hour, 0), field(Field::Minute, 0), field(Field::Second, 0), nano)?
            }
        };
        let local = date.to_datetime(time);
        let days = date.duration_since(Date::constant(1970, 1, 1)).as_secs();
        let seconds = cycles * CYCLE_SECONDS + days + time.duration_since(Time::midnight()).as_secs();
        Ok((seconds - i64::from(self.offset_at(local, zone).seconds()), time.subsec_nanosecond() as u32))
    }

    /// Like [`Self::epoch_with_defaults`], in milliseconds.
    pub fn millis_with_defaults(&self, zone: &Zone) -> Result<i64> {
        let (seconds, nanos) = self.epoch_with_defaults(zone)?;
        i64::try_from(i128::from(seconds) * 1000 + i128::from(nanos / 1_000_000)).map_err(|_| OUT_OF_RANGE)
    }

    /// Around a change of clocks, Java takes the offset from before it.
    fn offset_at(&self, local: DateTime, zone: &Zone) -> Offset {
        let rules = self.fields.zone.as_ref().unwrap_or(zone).rules();
        self.offset.unwrap_or_else(|| match rules.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset,
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
        })
    }
}
