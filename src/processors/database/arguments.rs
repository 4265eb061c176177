//! A statement's parameters, as the attributes `sql.args.N.type`, `.value` and `.format` give them.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};

use crate::component::database::{Parameter, SqlType};
use crate::java::datetime::{DatePattern, Zone};
use crate::prelude::*;
use crate::record::{DataType, Formats, Value, excerpt};

pub fn arguments(attributes: &Attributes) -> Result<Vec<Parameter>> {
    let mut numbered = BTreeMap::new();
    for (name, code) in attributes.iter() {
        let number = name.strip_prefix("sql.args.").and_then(|rest| rest.strip_suffix(".type")?.parse::<usize>().ok());
        let Some(number) = number else { continue };
        let code =
            code.parse().map_err(|_| Error::data(format_args!("{name} is {code:?}, and not a JDBC type's number")))?;
        let (kind, part) = (SqlType::from_code(code), |part| attributes.get(&format!("sql.args.{number}.{part}")));
        let unreadable =
            |text| Error::data(format_args!("sql.args.{number}.value is {:?}, which is no {kind:?}", excerpt(text)));
        let value = part("value")
            .map(|text| read(text, kind, part("format").unwrap_or_default()).ok_or_else(|| unreadable(text)));
        numbered.insert(number, Parameter { value: value.transpose()?.into(), kind });
    }
    match (1..=numbered.len()).find(|number| !numbered.contains_key(number)) {
        Some(number) => Err(Error::data(format_args!("there is no sql.args.{number}.type"))),
        None => Ok(numbered.into_values().collect()),
    }
}

fn read(text: &str, kind: SqlType, format: &str) -> Option<Value> {
    let number = |target| Value::parse(text, &target, Formats::none()).ok().filter(|value| !value.is_null());
    match kind {
        SqlType::Bit => Some(["1", "t", "true"].iter().any(|it| text.eq_ignore_ascii_case(it)).into()),
        SqlType::Boolean => Some(text.eq_ignore_ascii_case("true").into()),
        SqlType::TinyInt => number(DataType::Byte),
        SqlType::SmallInt => number(DataType::Short),
        SqlType::Integer => number(DataType::Int),
        SqlType::BigInt => number(DataType::Long),
        SqlType::Real => number(DataType::Float),
        SqlType::Double => number(DataType::Double),
        SqlType::Numeric | SqlType::Decimal => number(DataType::Decimal { precision: 0, scale: 0 }),
        SqlType::Date => moment(text, &DataType::Date, format),
        SqlType::Time => moment(text, &DataType::Time, format),
        SqlType::Timestamp => moment(text, &DataType::Timestamp, format),
        SqlType::Binary => match format {
            "" | "ascii" => text.is_ascii().then(|| text.as_bytes().to_vec().into()),
            "hex" => hex::decode(text).ok().map(Value::from),
            "base64" => BASE64.decode(text).ok().map(Value::from),
            _ => None,
        },
        _ => Some(text.into()),
    }
}

/// As in NiFi, an offset or a zone in the text is ignored, and the time is taken to be the machine's.
fn moment(text: &str, target: &DataType, format: &str) -> Option<Value> {
    let local = |datetime| Zone::system().rules().to_timestamp(datetime).ok().map(Value::Timestamp);
    let pattern = match format {
        "" if text.parse::<i64>().is_ok() => return Value::parse(text, target, Formats::none()).ok(),
        "ISO_INSTANT" => return Value::Timestamp(text.parse().ok()?).convert(target, Formats::none()).ok(),
        "BASIC_ISO_DATE" => "yyyyMMdd",
        "ISO_ORDINAL_DATE" => "yyyy-DDD",
        "ISO_WEEK_DATE" => return text.parse::<jiff::civil::ISOWeekDate>().ok().map(|week| week.date().into()),
        "RFC_1123_DATE_TIME" => "EEE, d MMM yyyy HH:mm:ss z",
        _ if format.is_empty() || format.starts_with("ISO_") => {
            let text = text.strip_suffix('Z').unwrap_or(text);
            return match target {
                DataType::Date => text.get(..10)?.parse().ok().map(Value::Date),
                DataType::Time => text.parse().ok().map(Value::Time),
                _ => local(text.parse().ok()?),
            };
        }
        pattern => pattern,
    };
    let parsed = DatePattern::new(pattern).ok()?.parse(text).ok()?;
    match target {
        DataType::Date => parsed.date().ok().map(Value::Date),
        DataType::Time => parsed.time().ok().map(Value::Time),
        _ => local(parsed.datetime().ok()?),
    }
}
