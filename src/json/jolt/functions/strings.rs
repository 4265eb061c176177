//! The functions on text.

use super::{each, integer};
use crate::java::regex::Regex;
use crate::java::text;
use crate::json::Value;

pub fn concat(values: &[Value]) -> Value {
    values.iter().filter(|value| !value.is_null()).map(Value::to_java_string).collect::<Vec<_>>().concat().into()
}

/// Null and empty values are left out. When the last value is one of them, the text ends with the separator.
pub fn join(separator: &Value, values: &[Value]) -> Option<Value> {
    let (separator, mut joined) = (separator.as_str()?, String::new());
    for (count, value) in (1..).zip(values) {
        if !value.is_null() && value.as_str() != Some("") {
            joined.extend([value.to_java_string().as_str(), if count < values.len() { separator } else { "" }]);
        }
    }
    Some(joined.into())
}

pub fn split(separator: &Value, mut values: Vec<Value>) -> Option<Value> {
    let separator = separator.as_str()?;
    if matches!(&values[..], [Value::Array(items)] if items.is_empty()) {
        return values.pop();
    }
    // Most separators are plain text, for which no pattern need be compiled.
    let plain = separator.strip_prefix('\\').filter(|rest| rest.len() == 1 && !rest.starts_with(char::is_alphanumeric));
    let plain =
        plain.or(Some(separator).filter(|it| !it.is_empty() && !it.contains(|next| r"\^$.|?*+()[{".contains(next))));
    match plain {
        Some(plain) => each(values, |value| Some(text::split(value.as_str()?, plain).into_iter().collect())),
        None => {
            let pattern = Regex::new(separator).ok()?;
            each(values, |value| Some(pattern.split(value.as_str()?, 0).ok()?.into_iter().collect()))
        }
    }
}

pub fn substring(args: &[Value]) -> Option<Value> {
    let [Value::String(string), start, end] = args else { return None };
    let (start, end) = (integer(start)?.try_into().ok()?, integer(end)?.try_into().ok()?);
    text::substring(string, start, end).filter(|_| start < end).map(|part| part.as_ref().into())
}

pub fn pad(args: &[Value], attach: fn(&str, &str) -> String) -> Option<Value> {
    let [Value::String(string), width, Value::String(filler), ..] = args else { return None };
    let width = integer(width).filter(|width| (1..=500).contains(width) && text::length(filler) == 1)?;
    Some(attach(string, &filler.repeat((width as usize).saturating_sub(text::length(string)))).into())
}

pub fn replace(args: &[Value]) -> Option<Value> {
    let [Value::String(string), Value::String(old), Value::String(new)] = args else { return None };
    Some(string.replace(old.as_str(), new).into())
}

pub fn replace_all(args: &[Value]) -> Option<Value> {
    let [Value::String(string), Value::String(pattern), Value::String(new)] = args else { return None };
    Some(Regex::new(pattern).ok()?.replace_all(string, new).ok()?.as_ref().into())
}

/// The matches are counted only if the result could be large.
pub fn cost_of_replace_all(args: &[Value]) -> Option<usize> {
    let [Value::String(string), Value::String(pattern), Value::String(new)] = args else { return None };
    if string.len().saturating_mul(new.len()) < 1 << 20 {
        return None;
    }
    let matches = Regex::new(pattern).ok()?.find_iter(string).map_while(Result::ok).count();
    Some(matches * new.len() + new.matches('$').count() * string.len())
}
