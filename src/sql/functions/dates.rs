//! Dates, times and intervals. Their fields are those of the machine's zone, as everywhere in records.

use jiff::{SignedDuration, Span, civil};

use super::{Function, long, text};
use crate::java::datetime::Zone;
use crate::record::Value;
use crate::sql::types::Type;
use crate::sql::{Error, Result};

const DAY: i64 = 86_400_000;
const EPOCH: civil::DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// A unit as an interval.
pub fn span(unit: &str) -> Result<(i64, Type)> {
    Ok(match unit {
        "YEAR" => (12, Type::Months),
        "QUARTER" => (3, Type::Months),
        "MONTH" => (1, Type::Months),
        "WEEK" => (7 * DAY, Type::Millis),
        "DAY" => (DAY, Type::Millis),
        "HOUR" => (3_600_000, Type::Millis),
        "MINUTE" => (60_000, Type::Millis),
        "SECOND" => (1000, Type::Millis),
        "MILLISECOND" => (1, Type::Millis),
        _ => return Err(Error::unsupported(format_args!("the unit {unit}"))),
    })
}

pub fn civil_of(value: &Value) -> Option<civil::DateTime> {
    match value {
        Value::Date(date) => Some((*date).into()),
        Value::Time(time) => Some(EPOCH.date().to_datetime(*time)),
        Value::Timestamp(instant) => Some(Zone::system().rules().to_datetime(*instant)),
        _ => None,
    }
}

pub fn value_at(moment: civil::DateTime, kind: &Type) -> Result<Value> {
    Ok(match kind {
        Type::Date => moment.date().into(),
        Type::Time => moment.time().into(),
        _ => Zone::system().rules().to_timestamp(moment)?.into(),
    })
}

fn moment(value: &Value) -> civil::DateTime {
    civil_of(value).unwrap_or(EPOCH)
}

pub fn find(name: &str, types: &[Type]) -> Option<Function> {
    let temporal = |kind: &Type| if kind.is_temporal() { kind.clone() } else { Type::Timestamp };
    Some(match (name, types) {
        ("+" | "-", [kind, interval]) if kind.is_temporal() && interval.is_interval() => {
            let (sign, kind, interval) = (if name == "+" { 1 } else { -1 }, kind.clone(), interval.clone());
            Function::new(types, kind.clone(), move |x| {
                let count = long(&x[1]).saturating_mul(sign);
                let count = if kind == Type::Date && interval == Type::Millis { count / DAY * DAY } else { count };
                value_at(add(moment(&x[0]), count, &interval)?, &kind)
            })
        }
        ("*", [Type::Integer(_), interval] | [interval, Type::Integer(_)]) if interval.is_interval() => {
            Function::new(types, interval.clone(), |x| Ok(long(&x[0]).saturating_mul(long(&x[1])).into()))
        }
        ("EXTRACT", [_, kind]) => {
            Function::new(&[Type::TEXT, temporal(kind)], Type::LONG, |x| extract(text(&x[0]), moment(&x[1])))
        }
        ("YEAR" | "QUARTER" | "MONTH" | "WEEK" | "HOUR" | "MINUTE" | "SECOND", [kind])
        | ("DAYOFYEAR" | "DAYOFMONTH" | "DAYOFWEEK", [kind]) => {
            let unit = name.to_owned();
            Function::new(&[temporal(kind)], Type::LONG, move |x| extract(&unit, moment(&x[0])))
        }
        ("LAST_DAY", [kind]) => {
            Function::new(&[temporal(kind)], Type::Date, |x| Ok(moment(&x[0]).date().last_of_month().into()))
        }
        ("FLOOR" | "CEIL" | "CEILING", [kind, _]) => {
            let (kind, up) = (temporal(kind), name != "FLOOR");
            Function::new(&[kind.clone(), Type::TEXT], kind.clone(), move |x| {
                let (exact, (size, interval)) = (moment(&x[0]), span(text(&x[1]))?);
                let floor = floor(exact, size, &interval)?;
                value_at(if up && floor < exact { add(floor, size, &interval)? } else { floor }, &kind)
            })
        }
        ("TIMESTAMPADD", [_, _, kind]) => {
            let kind = temporal(kind);
            Function::new(&[Type::TEXT, Type::LONG, kind.clone()], kind.clone(), move |x| {
                let (size, interval) = span(text(&x[0]))?;
                value_at(add(moment(&x[2]), long(&x[1]).saturating_mul(size), &interval)?, &kind)
            })
        }
        ("TIMESTAMPDIFF", [_, from, to]) => {
            Function::new(&[Type::TEXT, temporal(from), temporal(to)], Type::INT, |x| {
                let (from, to) = (moment(&x[1]), moment(&x[2]));
                let count = match span(text(&x[0]))? {
                    (size, Type::Months) => months_between(from, to) / size,
                    (size, _) => from.duration_until(to).as_millis() as i64 / size,
                };
                super::cast(count.into(), &Type::INT)
            })
        }
        _ => return None,
    })
}

fn add(moment: civil::DateTime, count: i64, interval: &Type) -> Result<civil::DateTime> {
    Ok(match interval {
        Type::Months => moment.checked_add(Span::new().try_months(count)?)?,
        _ => moment.checked_add(SignedDuration::from_millis(count))?,
    })
}

fn months_between(from: civil::DateTime, to: civil::DateTime) -> i64 {
    if to < from {
        return -months_between(to, from);
    }
    let months = i64::from(to.year() - from.year()) * 12 + i64::from(to.month() - from.month());
    months - i64::from((to.day(), to.time()) < (from.day(), from.time()))
}

fn floor(moment: civil::DateTime, size: i64, interval: &Type) -> Result<civil::DateTime> {
    if *interval == Type::Months {
        return add(moment.first_of_year().start_of_day(), i64::from(moment.month() - 1) / size * size, interval);
    }
    // Counting from a Sunday makes weeks begin on one.
    let origin = civil::datetime(1970, 1, 4, 0, 0, 0, 0);
    add(origin, (origin.duration_until(moment).as_millis() as i64).div_euclid(size) * size, interval)
}

fn extract(unit: &str, moment: civil::DateTime) -> Result<Value> {
    let (year, second) = (i64::from(moment.year()), i64::from(moment.second()));
    Ok(Value::Long(match unit {
        "MILLENNIUM" => (year + 999) / 1000,
        "CENTURY" => (year + 99) / 100,
        "DECADE" => year / 10,
        "YEAR" => year,
        "ISOYEAR" => moment.date().iso_week_date().year().into(),
        "QUARTER" => (i64::from(moment.month()) + 2) / 3,
        "MONTH" => moment.month().into(),
        "WEEK" => moment.date().iso_week_date().week().into(),
        "DAY" | "DAYOFMONTH" => moment.day().into(),
        "DOY" | "DAYOFYEAR" => moment.day_of_year().into(),
        "DOW" | "DAYOFWEEK" => moment.weekday().to_sunday_one_offset().into(),
        "ISODOW" => moment.weekday().to_monday_one_offset().into(),
        "HOUR" => moment.hour().into(),
        "MINUTE" => moment.minute().into(),
        "SECOND" => second,
        "MILLISECOND" => second * 1000 + i64::from(moment.millisecond()),
        "EPOCH" => EPOCH.duration_until(moment).as_secs(),
        _ => return Err(Error::unsupported(format_args!("the unit {unit}"))),
    }))
}
