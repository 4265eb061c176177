//! Dates, which count milliseconds, and instants, which count nanoseconds.

use std::sync::LazyLock;

use jiff::{Span, Timestamp};

use super::prelude::*;
use crate::expression::clock;
use crate::java::datetime::{self, DatePattern, Moment, Zone};

const ZONE: Kind = Zone::CHECKED;
const INSTANT: Kind = Kind::Only(&[Type::Instant]);

pub const FUNCTIONS: &[Function] = &[
    Function::subjectless("now", &[], Type::Date, |_| Ok(Value::Date(clock::now().as_millisecond()))),
    Function::new("toDate", &[Lenient::CHECKED, ZONE], Type::Date, to_date).on(NUMBER).needs(0),
    Function::new("format", &[DatePattern::CHECKED, ZONE], Type::String, format).on(NUMBER).needs(1),
    Function::new("isValidDate", &[Lenient::CHECKED, ZONE], Type::Boolean, is_valid_date).needs(1),
    Function::new("plusDuration", &[Amount::CHECKED, ZONE], Type::Date, shift_date::<1>).on(NUMBER).needs(1),
    Function::new("minusDuration", &[Amount::CHECKED, ZONE], Type::Date, shift_date::<-1>).on(NUMBER).needs(1),
    Function::new("toInstant", &[DatePattern::UNCHECKED, Zone::UNCHECKED], Type::Instant, to_instant)
        .on(NUMBER)
        .needs_none_or_all(),
    Function::new("formatInstant", &[DatePattern::UNCHECKED, Zone::UNCHECKED], Type::String, format_instant).on(NUMBER),
    Function::new("isValidInstant", &[], Type::Boolean, |subject, _| {
        map_text_or(subject, false, |text| Ok(Instant::parse(text::trim(text)).is_some()))
    }),
    Function::new("plusInstantDuration", &[Amount::CHECKED], Type::Instant, shift_instant::<1>).on(NUMBER),
    Function::new("minusInstantDuration", &[Amount::CHECKED], Type::Instant, shift_instant::<-1>).on(NUMBER),
    Function::new("toMicros", &[], Type::Number, since_epoch::<1_000_000>).on(INSTANT),
    Function::new("toNanos", &[], Type::Number, since_epoch::<NANOS>).on(INSTANT),
];

const NANOS: i64 = 1_000_000_000;

macro_rules! patterns {
    ($($name:ident = $make:ident($pattern:literal);)+) => {$(
        static $name: LazyLock<DatePattern> = LazyLock::new(|| DatePattern::$make($pattern).expect("a valid pattern"));
    )+};
}

patterns! {
    PRINTED_DATE = lenient("EEE MMM dd HH:mm:ss zzz y");
    SLASHED_DATE = new("yyyy/MM/dd HH:mm:ss[.SSS]");
    PRINTED_INSTANT = new("uuuu-MM-dd'T'HH:mm:ss");
    ISO_INSTANT = new("uuuu-MM-dd'T'HH:mm[:ss]XXXXX");
    RFC_1123 = lenient("[EEE, ]d MMM uuuu HH:mm[:ss] xx");
}

impl From<datetime::Error> for EvalError {
    fn from(error: datetime::Error) -> Self {
        Self::new(error)
    }
}

impl Compile for DatePattern {
    fn compile(text: &str) -> Result<Self, Refusal> {
        Self::new(text).map_err(|error| Refusal::new(error, false))
    }
}

struct Lenient(DatePattern);

impl Compile for Lenient {
    fn compile(text: &str) -> Result<Self, Refusal> {
        DatePattern::lenient(text).map(Self).map_err(|error| Refusal::new(error, false))
    }
}

impl Compile for Zone {
    fn compile(text: &str) -> Result<Self, Refusal> {
        Self::of(text).map_err(|error| Refusal::new(error, false))
    }
}

/// Java's `Instant`, whose range is far wider than a `Timestamp`'s.
#[derive(Clone, Copy)]
pub struct Instant {
    seconds: i64,
    nanos: u32,
}

impl Instant {
    fn from_millis(millis: i64) -> Self {
        Self { seconds: millis.div_euclid(1000), nanos: millis.rem_euclid(1000) as u32 * 1_000_000 }
    }

    fn total_nanos(self) -> i128 {
        i128::from(self.seconds) * i128::from(NANOS) + i128::from(self.nanos)
    }

    pub fn millis(self) -> Result<i64> {
        self.total_nanos().div_euclid(1_000_000).try_into().map_err(|_| out_of_range())
    }

    /// Reads ISO 8601 with an offset, or RFC 1123.
    fn parse(text: &str) -> Option<Self> {
        let mut text = text.to_ascii_uppercase().replace("T23:59:60", "T23:59:59");
        if let [.., b'+' | b'-', _, _] = text.as_bytes() {
            text += ":00";
        }
        let (head, tail) =
            text.split_once('.').filter(|(head, _)| head.matches(':').count() == 2).unwrap_or((&text, ""));
        let (fraction, offset) = tail.split_at(tail.bytes().take(9).take_while(u8::is_ascii_digit).count());
        let parsed =
            ISO_INSTANT.parse(&[head, offset].concat()).or_else(|_| RFC_1123.parse(&text.replace(" GMT", " +0000")));
        let (seconds, _) = parsed.ok()?.epoch_with_defaults(&Zone::UTC).ok()?;
        Some(Self { seconds, nanos: format!("{fraction:0<9}").parse().ok()? })
    }

    pub fn print(self) -> Text {
        let seconds = PRINTED_INSTANT.format(&Moment::from_epoch(self.seconds, 0, &Zone::UTC)).unwrap_or_default();
        let fraction = format!(".{:09}", self.nanos);
        smol_str::format_smolstr!("{seconds}{}Z", fraction.trim_end_matches("000").trim_end_matches('.'))
    }
}

fn out_of_range() -> EvalError {
    EvalError::new("the date is out of range")
}

pub fn print_date(millis: i64) -> Text {
    PRINTED_DATE.format(&Moment::from_millis(millis, Zone::system())).unwrap_or_default().into()
}

fn unsigned(text: &str) -> Option<i64> {
    text.parse().ok().filter(|_| !text.starts_with(['+', '-']))
}

/// The implicit conversion to a date. As in NiFi, an instant becomes null.
fn date(value: &Value) -> Result<Option<i64>> {
    let text = match value {
        Value::Text(text) => text::trim(text),
        Value::Instant(_) => return Ok(None),
        other => return other.whole(),
    };
    let parse = || {
        let is_printed = matches!(text.as_bytes(), [_, _, _, b' ', _, _, _, b' ', _, _, b' ', .., b' ', _, _, _, _]);
        let parsed = if is_printed { &PRINTED_DATE } else { &SLASHED_DATE }.parse(text);
        parsed.and_then(|parsed| parsed.millis_with_defaults(Zone::system())).ok()
    };
    unsigned(text).or_else(parse).map(Some).ok_or_else(|| EvalError::expected("a date; read it with toDate", text))
}

/// The implicit conversion to an instant. As in NiFi, a date becomes null.
fn instant(value: &Value) -> Result<Option<Instant>> {
    let text = match value {
        Value::Text(text) => text::trim(text),
        Value::Instant(instant) => return Ok(Some(*instant)),
        Value::Date(_) => return Ok(None),
        other => return Ok(other.whole()?.map(Instant::from_millis)),
    };
    let instant = unsigned(text).map(Instant::from_millis).or_else(|| Instant::parse(text));
    instant.map(Some).ok_or_else(|| EvalError::expected("an instant; read it with toInstant", text))
}

/// Works in the zone that the second argument names, or else in the machine's.
fn in_zone<T>(arguments: &Arguments, work: impl FnOnce(&Zone) -> Result<T>) -> Result<T> {
    work(arguments.compiled::<Zone>(1)?.as_deref().unwrap_or(Zone::system()))
}

fn to_date(subject: Value, arguments: &Arguments) -> Result<Value> {
    let millis = match &subject {
        Value::Text(text) if arguments.count() > 0 => match arguments.compiled::<Lenient>(0)? {
            Some(pattern) => Some(in_zone(arguments, |zone| Ok(pattern.0.parse(text)?.millis_with_defaults(zone)?))?),
            None => None,
        },
        other => other.whole()?,
    };
    Ok(millis.map_or(Value::Null, Value::Date))
}

fn to_instant(subject: Value, arguments: &Arguments) -> Result<Value> {
    let text = match &subject {
        Value::Text(text) if arguments.count() > 0 => text,
        other => return Ok(other.whole()?.map(Instant::from_millis).into()),
    };
    let Some(pattern) = arguments.compiled::<DatePattern>(0)? else {
        return Ok(Value::Null);
    };
    let parsed = pattern.parse(text)?;
    parsed.datetime()?;
    let (seconds, nanos) = parsed.epoch_with_defaults(&*arguments.required(1, Arguments::compiled::<Zone>)?)?;
    Ok(Instant { seconds, nanos }.into())
}

fn format(subject: Value, arguments: &Arguments) -> Result<Value> {
    let Some(millis) = date(&subject)? else {
        return Ok(Value::Null);
    };
    let pattern = arguments.required(0, Arguments::compiled::<DatePattern>)?;
    in_zone(arguments, |zone| Ok(pattern.format(&Moment::from_millis(millis, zone))?.into()))
}

fn format_instant(subject: Value, arguments: &Arguments) -> Result<Value> {
    let Some(Instant { seconds, nanos }) = instant(&subject)? else {
        return Ok(Value::Null);
    };
    let pattern = arguments.required(0, Arguments::compiled::<DatePattern>)?;
    let zone = arguments.required(1, Arguments::compiled::<Zone>)?;
    Ok(pattern.format(&Moment::from_epoch(seconds, nanos, &zone))?.into())
}

fn is_valid_date(subject: Value, arguments: &Arguments) -> Result<Value> {
    map_text_or(subject, false, |text| {
        Ok(match (arguments.compiled::<Lenient>(0), arguments.compiled::<Zone>(1)) {
            (Ok(Some(pattern)), Ok(zone)) => pattern.0.is_real_date(text::trim(text), zone.as_deref()),
            _ => false,
        })
    })
}

fn since_epoch<const PER_SECOND: i64>(subject: Value, _: &Arguments) -> Result<Value> {
    let units = instant(&subject)?.map(|instant| i64::try_from(instant.total_nanos() / i128::from(NANOS / PER_SECOND)));
    Ok(units.transpose().map_err(|_| out_of_range())?.into())
}

/// A length of time such as `2 weeks`.
enum Amount {
    Nanos(i128),
    Days(i64),
    Months(i64),
}

impl Compile for Amount {
    fn compile(text: &str) -> Result<Self, Refusal> {
        let parse = || {
            let [count, unit] = text.split_ascii_whitespace().collect::<Vec<_>>()[..] else { return None };
            let (count, unit) = (unsigned(count)?, unit.to_ascii_lowercase());
            let seconds = |each: i128| Self::Nanos(i128::from(count) * each * i128::from(NANOS));
            Some(match unit.strip_suffix('s').unwrap_or(&unit) {
                "nanosecond" => Self::Nanos(count.into()),
                "second" => seconds(1),
                "minute" => seconds(60),
                "hour" => seconds(3600),
                "day" => Self::Days(count),
                "week" => Self::Days(count.saturating_mul(7)),
                "month" => Self::Months(count),
                "year" => Self::Months(count.saturating_mul(12)),
                _ => return None,
            })
        };
        parse().ok_or_else(|| Refusal::expected("an amount of time, such as \"2 weeks\"", text))
    }
}

impl Amount {
    fn shift(&self, instant: Instant, sign: i64, zone: &Zone) -> Result<Instant> {
        let span = match *self {
            Self::Nanos(nanos) => {
                let total = instant.total_nanos() + i128::from(sign) * nanos;
                let millis = i64::try_from(total.div_euclid(1_000_000)).map_err(|_| out_of_range())?;
                return Ok(Instant { nanos: total.rem_euclid(NANOS.into()) as u32, ..Instant::from_millis(millis) });
            }
            Self::Days(days) => Span::new().try_days(sign * days),
            Self::Months(months) => Span::new().try_months(sign * months),
        };
        let shifted = span.and_then(|span| {
            let start = Timestamp::from_second(instant.seconds)?.to_zoned_datetime(zone.rules().clone());
            // Where the new time of day occurs twice, Java keeps the offset that it started with.
            let local = start.datetime().checked_add(span)?;
            jiff::tz::OffsetConflict::PreferOffset.resolve(local, start.offset(), zone.rules().clone())?.compatible()
        });
        Ok(Instant { seconds: shifted.map_err(|_| out_of_range())?.timestamp().as_second(), ..instant })
    }
}

fn shift_date<const SIGN: i64>(subject: Value, arguments: &Arguments) -> Result<Value> {
    let Some(start) = date(&subject)?.map(Instant::from_millis) else {
        return Ok(Value::Null);
    };
    let amount = arguments.required(0, Arguments::compiled::<Amount>)?;
    in_zone(arguments, |zone| amount.shift(start, SIGN, zone)?.millis().map(Value::Date))
}

fn shift_instant<const SIGN: i64>(subject: Value, arguments: &Arguments) -> Result<Value> {
    let shift = |start| arguments.required(0, Arguments::compiled::<Amount>)?.shift(start, SIGN, &Zone::UTC);
    Ok(instant(&subject)?.map(shift).transpose()?.into())
}
