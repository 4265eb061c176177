//! PostgreSQL's types, by their identifiers in `pg_type`.

use crate::component::database::{Column, SqlType};
use crate::record::Value;

const BIT: i32 = 1560;

/// Each type, the type of its arrays, and what JDBC calls it. A parameter gets the first of its kind.
const TYPES: [(i32, i32, SqlType); 21] = [
    (16, 1000, SqlType::Bit),
    (21, 1005, SqlType::SmallInt),
    (23, 1007, SqlType::Integer),
    (20, 1016, SqlType::BigInt),
    (26, 1028, SqlType::BigInt),
    (700, 1021, SqlType::Real),
    (701, 1022, SqlType::Double),
    (1700, 1231, SqlType::Numeric),
    (1043, 1015, SqlType::Varchar),
    (25, 1009, SqlType::Varchar),
    (19, 1003, SqlType::Varchar),
    (1042, 1014, SqlType::Char),
    (17, 1001, SqlType::Binary),
    (1082, 1182, SqlType::Date),
    (1083, 1183, SqlType::Time),
    (1266, 1270, SqlType::Time),
    (1114, 1115, SqlType::Timestamp),
    (1184, 1185, SqlType::Timestamp),
    (2950, 2951, SqlType::Other),
    (114, 199, SqlType::Other),
    (3802, 3807, SqlType::Other),
];

/// A column of this type and modifier.
pub fn column(type_id: i32, modifier: i32) -> Column {
    let (kind, element) = match TYPES.iter().find(|(plain, array, _)| [*plain, *array].contains(&type_id)) {
        Some((plain, _, kind)) if *plain == type_id => (*kind, *kind),
        Some((_, _, kind)) => (SqlType::Array, *kind),
        None if type_id == BIT && modifier == 1 => (SqlType::Bit, SqlType::Bit),
        None => (SqlType::Other, SqlType::Other),
    };
    let digits = if element == SqlType::Numeric { (modifier - 4).max(0) as u32 } else { 0 };
    // The scale has eleven bits, and may be negative.
    let scale = if digits & 0x400 == 0 { digits & 0x3ff } else { 0 };
    Column { kind, element, precision: digits >> 16, scale, ..Column::default() }
}

/// As in JDBC, dates and times are left to the server, which knows whether a zone is wanted. Zero does that.
pub fn of_parameter(kind: SqlType, loose_strings: bool) -> i32 {
    let kind = match kind {
        SqlType::Date | SqlType::Time | SqlType::Timestamp | SqlType::Array | SqlType::Other => return 0,
        _ if kind.is_text() && loose_strings => return 0,
        _ if kind.is_text() => SqlType::Varchar,
        SqlType::Boolean => SqlType::Bit,
        SqlType::TinyInt => SqlType::SmallInt,
        SqlType::Decimal => SqlType::Numeric,
        other => other,
    };
    TYPES.iter().find(|(_, _, known)| *known == kind).map_or(0, |(plain, _, _)| *plain)
}

#[inline]
pub fn read(column: &Column, text: &str) -> Value {
    match column.kind {
        SqlType::Array => array(column.element, text),
        kind => kind.read(text),
    }
}

/// Reads `{1,NULL,"a \"b\""}`, and arrays of those. Bounds before it are dropped.
fn array(element: SqlType, text: &str) -> Value {
    let (mut open, mut item, mut was_quoted) = (Vec::<Vec<Value>>::new(), String::new(), false);
    let mut chars = text.chars().skip_while(|c| *c != '{');
    while let Some(c) = chars.next() {
        match c {
            '{' => open.push(Vec::new()),
            '"' => {
                was_quoted = true;
                while let Some(c) = chars.next().filter(|c| *c != '"') {
                    item.extend(if c == '\\' { chars.next() } else { Some(c) });
                }
            }
            ',' | '}' => {
                let Some(items) = open.last_mut() else { break };
                if was_quoted || !item.is_empty() {
                    items.push(if !was_quoted && item == "NULL" { Value::Null } else { element.read(&item) });
                }
                (item, was_quoted) = (String::new(), false);
                if c == '}' {
                    let closed = Value::Array(open.pop().unwrap_or_default());
                    match open.last_mut() {
                        Some(outer) => outer.push(closed),
                        None => return closed,
                    }
                }
            }
            other => item.push(other),
        }
    }
    text.into()
}
