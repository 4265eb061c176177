//! Dates from text and as text. A value or a pattern that does not fit leaves the value as it is.

use std::borrow::Cow;

use super::prelude::*;
use crate::java::datetime::{DatePattern, Moment, Zone};

pub const FUNCTIONS: &[Function] = &[
    Function::new("toDate", |n| n == 2 || n == 3, Each(to_date)),
    Function::new("format", |n| n == 2 || n == 3, Each(format)),
];

fn pattern<'a>(arguments: &Arguments<'_, 'a>) -> Result<Cow<'a, Option<DatePattern>>> {
    let compile = |text: &str| Ok(DatePattern::new(text).ok().filter(|_| !text.is_empty()));
    Ok(arguments.compiled(1, compile)?.unwrap_or_default())
}

fn zone<'a>(arguments: &Arguments<'_, 'a>) -> Result<Cow<'a, Option<Zone>>> {
    Ok(arguments.compiled(2, |id| Ok((!id.is_empty()).then(|| Zone::of_legacy(id))))?.unwrap_or_default())
}

/// As in NiFi, the zone is the argument's or the machine's, even if the text has an offset.
fn to_date(subject: &mut Selected, arguments: &Arguments) -> Result<()> {
    let (pattern, zone) = (pattern(arguments)?, zone(arguments)?);
    let parse = || {
        let parsed = Option::as_ref(&pattern)?.parse(subject.value().as_str()?).ok()?;
        let local = parsed.date().ok()?.to_datetime(parsed.time().unwrap_or_default());
        let instant = Option::as_ref(&zone).unwrap_or(Zone::system()).rules().to_timestamp(local).ok()?;
        jiff::Timestamp::from_millisecond(Value::Timestamp(instant).epoch_millis()?).ok()
    };
    if let Some(instant) = parse() {
        subject.put_typed(instant, DataType::Timestamp);
    }
    Ok(())
}

fn format(subject: &mut Selected, arguments: &Arguments) -> Result<()> {
    let (pattern, zone, value) = (pattern(arguments)?, zone(arguments)?, subject.value());
    let zone = if arguments.nodes.len() == 2 { Some(Zone::system()) } else { Option::as_ref(&zone) };
    if let (Some(pattern), Some(zone), Some(millis)) = (&*pattern, zone, value.epoch_millis().or(value.as_long())) {
        let text = pattern.format(&Moment::from_millis(millis, zone)).map_err(|error| arguments.refuse(error))?;
        subject.put_typed(text, DataType::String);
    }
    Ok(())
}
