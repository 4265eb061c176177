//! Choosing among fields, and making arrays, maps, records and JSON of them.

use super::prelude::*;
use crate::java::{base64, text};
use crate::json;
use crate::record::json::{Decoder, MAX_DEPTH};
use crate::record::path::evaluate::Scope;
use crate::record::{Field, Map, Record, Schema};

pub const FUNCTIONS: &[Function] = &[
    Function::new("fieldName", |n| n == 1, EachOrNull(field_name)),
    Function::new("replaceNull", |n| n == 2, EachOrNull(replace_null)),
    Function::new("coalesce", |_| true, Whole(coalesce)),
    Function::new("anchored", |n| n == 2, Whole(anchored)),
    Function::new("arrayOf", |_| true, Whole(array_of)),
    Function::new("mapOf", |n| n.is_multiple_of(2), Whole(map_of)),
    Function::new("recordOf", |n| n.is_multiple_of(2), Whole(record_of)),
    Function::new("escapeJson", |n| n == 1, Each(escape_json)),
    Function::new("unescapeJson", |n| n >= 1, Each(unescape_json)),
];

fn field_name(subject: &mut Selected, _: &Arguments) -> Result<()> {
    subject.put(Text::new(subject.name()));
    Ok(())
}

fn replace_null(subject: &mut Selected, arguments: &Arguments) -> Result<()> {
    if subject.is_null() {
        subject.put(arguments.first(1)?.map(Selected::into_value));
    }
    Ok(())
}

fn coalesce<'a>(arguments: &Arguments<'_, 'a>, out: &mut Selection<'a>) -> Result<()> {
    for index in 0..arguments.nodes.len() {
        if let Some(found) = arguments.first(index)?.filter(|found| !found.is_null()) {
            out.push(found);
            break;
        }
    }
    Ok(())
}

/// As in NiFi, an array anchors nothing unless its elements are selected, with `[*]`.
fn anchored<'a>(arguments: &Arguments<'_, 'a>, out: &mut Selection<'a>) -> Result<()> {
    let anchors = arguments.nodes[0].all(arguments.scope)?;
    let repeats = arguments.scope.repeated(anchors.len())?.repeats;
    for anchor in anchors {
        if let Some(record) = anchor.value().as_record() {
            let found = arguments.nodes[1].all(&Scope { record, current: None, probing: false, repeats })?;
            out.extend(found.into_iter().map(Selected::detach));
        }
    }
    Ok(())
}

fn array_of<'a>(arguments: &Arguments<'_, 'a>, out: &mut Selection<'a>) -> Result<()> {
    let (items, types): (Vec<_>, Vec<_>) = arguments.rest(0)?.into_iter().map(Selected::into_typed).unzip();
    if let Some(element) = types.into_iter().reduce(|merged, next| merged.merge(&next)) {
        out.push(arguments.result(items, DataType::array(element)));
    }
    Ok(())
}

fn pairs<'a>(arguments: &Arguments<'_, 'a>) -> Result<Vec<(Text, Selected<'a>)>> {
    let pair = |index| Ok((arguments.required(index)?.value().to_string().into(), arguments.required(index + 1)?));
    (0..arguments.nodes.len()).step_by(2).map(pair).collect()
}

fn map_of<'a>(arguments: &Arguments<'_, 'a>, out: &mut Selection<'a>) -> Result<()> {
    let distinct: Map =
        pairs(arguments)?.into_iter().map(|(key, found)| (key, found.value().to_string().into())).collect();
    let mut entries = Vec::from_iter(distinct);
    text::hash_order(&mut entries, |(key, _)| key);
    out.push(arguments.result(Map::from_iter(entries), DataType::map(DataType::String)));
    Ok(())
}

fn record_of<'a>(arguments: &Arguments<'_, 'a>, out: &mut Selection<'a>) -> Result<()> {
    let member = |(name, found): (Text, Selected)| (Field::new(name, found.data_type().clone()), found.into_value());
    let (fields, values): (Vec<_>, _) = pairs(arguments)?.into_iter().map(member).unzip();
    let schema = Schema::new(fields).map_err(|error| arguments.refuse(error))?;
    out.push(arguments.result(Record::new(schema.clone(), values), DataType::Record(schema)));
    Ok(())
}

fn escape_json(subject: &mut Selected, arguments: &Arguments) -> Result<()> {
    let text = to_tree(&subject.value()).to_string();
    arguments.check_size(text.len())?;
    subject.put_typed(text, DataType::String);
    Ok(())
}

/// A value as Jackson writes it.
fn to_tree(value: &Value) -> json::Value {
    let member = |name: &Text, value| (name.clone(), to_tree(value));
    match value {
        Value::Null => json::Value::Null,
        Value::Boolean(flag) => json::Value::Bool(*flag),
        Value::Double(number) => json::Value::Double(*number),
        Value::Timestamp(_) | Value::Date(_) => value.epoch_millis().map_or(json::Value::Null, json::Value::Int),
        Value::Bytes(bytes) => json::Value::String(base64::encode(bytes).into()),
        Value::Array(items) => json::Value::Array(items.iter().map(to_tree).collect()),
        Value::Map(map) => json::Value::Object(map.iter().map(|(key, value)| member(key, value)).collect()),
        Value::Record(record) => {
            json::Value::Object(record.iter().map(|(field, value)| member(&field.name, value)).collect())
        }
        number if number.as_double().is_some_and(f64::is_finite) => json::Value::Big(number.to_string().into()),
        other => json::Value::String(other.to_string().into()),
    }
}

/// Objects become maps or, if the second argument is true, records.
fn unescape_json(subject: &mut Selected, arguments: &Arguments) -> Result<()> {
    let value = subject.value();
    let text = value.as_str().ok_or_else(|| arguments.refuse("the value must be a string"))?;
    let tree = json::parse(text).map_err(|error| arguments.refuse(error))?;
    let as_records = arguments.text(1)?.is_some_and(|flag| flag.eq_ignore_ascii_case("true"));
    let parsed = from_tree(&tree, as_records, 0)
        .ok_or_else(|| arguments.refuse(format_args!("the JSON nests more than {MAX_DEPTH} deep")))?;
    if as_records {
        let data_type = parsed.data_type();
        subject.put_typed(parsed, data_type);
    } else {
        subject.put(parsed);
    }
    Ok(())
}

fn from_tree(tree: &json::Value, as_records: bool, depth: usize) -> Option<Value> {
    let inner = |tree| from_tree(tree, as_records, depth + 1);
    Some(match tree {
        _ if depth > MAX_DEPTH => return None,
        json::Value::Array(items) => Value::Array(items.iter().map(inner).collect::<Option<_>>()?),
        json::Value::Object(members) => {
            let map: Map =
                members.iter().map(|(name, member)| Some((name.clone(), inner(member)?))).collect::<Option<_>>()?;
            if as_records { Record::from_pairs(map).into() } else { map.into() }
        }
        scalar => Decoder::from_tree(scalar),
    })
}
