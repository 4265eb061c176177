//! The functions on dates. Patterns are those of Java's `DateTimeFormatter`.

use jiff::Timestamp;

use super::{Number, long};
use crate::java::datetime::{DatePattern, Moment, Zone};
use crate::json::Value;

pub fn now(args: &[Value]) -> Option<Value> {
    let [pattern, zone] = strings(args)?[..] else { return None };
    format(Timestamp::now(), pattern, zone)
}

pub fn from_epoch(subject: &Value) -> Option<Value> {
    let (millis, pattern, zone) = match subject.as_array() {
        None => (subject, "yyyy-MM-dd'T'HH:mm:ssX", "UTC"),
        Some([millis, pattern, zone]) => (millis, pattern.as_str()?, zone.as_str()?),
        Some(_) => return None,
    };
    format(Timestamp::from_millisecond(Number::of(millis)?.long()).ok()?, pattern, zone)
}

pub fn to_epoch(args: &[Value]) -> Option<Value> {
    let [date, pattern, zone] = strings(args)?[..] else { return None };
    Some(long(parse(date, pattern, zone)?.as_millisecond()))
}

pub fn reformat(args: &[Value]) -> Option<Value> {
    let (date, from, to, from_zone, to_zone) = match strings(args)?[..] {
        [date, from, to] => (date, from, to, "Z", "Z"),
        [date, from, to, zone] => (date, from, to, zone, zone),
        [date, from, to, from_zone, to_zone] => (date, from, to, from_zone, to_zone),
        _ => return None,
    };
    format(parse(date, from, from_zone)?, to, to_zone)
}

/// Moves a date by an ISO 8601 duration, on the zone's wall clock.
pub fn shift(args: &[Value], direction: i64) -> Option<Value> {
    let [date, pattern, duration, zone_id] = strings(args)?[..] else { return None };
    let span = jiff::fmt::temporal::SpanParser::new().parse_span(duration).ok()?;
    let zone = Zone::of(zone_id).ok()?;
    let local = zone.rules().to_datetime(parse(date, pattern, zone_id)?);
    let moved = local.checked_add(span.checked_mul(direction).ok()?).ok()?;
    format(zone.rules().to_timestamp(moved).ok()?, pattern, zone_id)
}

fn strings(args: &[Value]) -> Option<Vec<&str>> {
    args.iter().map(Value::as_str).collect()
}

fn format(instant: Timestamp, pattern: &str, zone: &str) -> Option<Value> {
    DatePattern::new(pattern).ok()?.format(&Moment::new(instant, &Zone::of(zone).ok()?)).ok().map(Value::from)
}

/// A date without a time is the start of that day.
fn parse(date: &str, pattern: &str, zone: &str) -> Option<Timestamp> {
    let (parsed, zone) = (DatePattern::new(pattern).ok()?.parse(date).ok()?, Zone::of(zone).ok()?);
    match parsed.time() {
        Ok(_) => parsed.instant(&zone).ok(),
        Err(_) => zone.rules().to_timestamp(parsed.date().ok()?.into()).ok(),
    }
}
