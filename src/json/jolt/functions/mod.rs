//! The functions of the `modify` operations. One that cannot use its arguments yields nothing.

mod dates;
mod math;
mod strings;

pub(super) use math::Number;
use math::long;

use crate::flowfile::new_uuid;
use crate::java::text;
use crate::json::Value;

pub(super) type Function = fn(Vec<Value>) -> Option<Value>;
/// About how many bytes a call makes or works through, where that can be the product of its arguments' sizes.
pub(super) type Cost = fn(&[Value]) -> usize;

pub(super) fn cost(name: &str) -> Cost {
    fn spread(args: &[Value]) -> &[Value] {
        if let [Value::Array(items)] = args { items } else { args }
    }
    match name {
        "join" => |args| match spread(args) {
            [Value::String(separator), values @ ..] => separator.len() * spread(values).len(),
            _ => 0,
        },
        "replace" => |args| match spread(args) {
            [Value::String(text), Value::String(old), Value::String(new)] => text.matches(&**old).count() * new.len(),
            _ => 0,
        },
        "replaceAll" => |args| strings::cost_of_replace_all(spread(args)).unwrap_or(0),
        "multiply" | "multiplyAndRound" => |args| {
            let digits = spread(args).iter().map(|it| if let Value::Big(digits) = it { digits.len() } else { 0 });
            digits.sum::<usize>().saturating_pow(2)
        },
        _ => |_| 0,
    }
}

pub(super) fn named(name: &str) -> Option<Function> {
    Some(match name {
        "toLower" => |args| each(args, |value| Some(value.as_str()?.to_lowercase().into())),
        "toUpper" => |args| each(args, |value| Some(value.as_str()?.to_uppercase().into())),
        "trim" => |args| each(args, |value| Some(text::trim(value.as_str()?).into())),
        "concat" => |args| Some(strings::concat(&list(args)?)),
        "join" => |args| led(args, |separator, values| strings::join(separator, &list_or_empty(values)?)),
        "split" => |args| led(args, strings::split),
        "substring" => |args| strings::substring(&list(args)?),
        "leftPad" => |args| strings::pad(&list(args)?, |text, padding| [padding, text].concat()),
        "rightPad" => |args| strings::pad(&list(args)?, |text, padding| [text, padding].concat()),
        "replace" => |args| strings::replace(&list(args)?),
        "replaceAll" => |args| strings::replace_all(&list(args)?),

        "min" => |args| math::extreme(subject(args)?, std::cmp::Ordering::Less),
        "max" => |args| math::extreme(subject(args)?, std::cmp::Ordering::Greater),
        "abs" => |args| each(args, math::abs),
        "avg" => |args| math::average(&list(args)?),
        "intSum" => |args| Some(Number::Int(math::sum(&list(args)?) as i32).into()),
        "longSum" => |args| Some(long(math::sum(&list(args)?))),
        "doubleSum" => |args| Some(math::double_sum(&list(args)?).into()),
        "intSubtract" => |args| math::subtract(&list(args)?).filter(|it| matches!(it, Number::Int(_))).map(Into::into),
        "longSubtract" => {
            |args| math::subtract(&list(args)?).filter(|it| matches!(it, Number::Long(_))).map(Into::into)
        }
        "doubleSubtract" => {
            |args| math::subtract(&list(args)?).filter(|it| matches!(it, Number::Double(_))).map(Into::into)
        }
        "multiply" => |args| math::multiply(&list(args)?),
        "multiplyAndRound" => |args| math::multiply_and_round(&list(args)?),
        "divide" => |args| math::divide(&list(args)?).map(Value::Double),
        "divideAndRound" => |args| math::divide_and_round(&list(args)?),

        "toInteger" => |args| each(args, |value| Some(Number::Int(Number::read(value)?.int()).into())),
        "toLong" => |args| each(args, |value| Some(long(Number::read(value)?.long()))),
        "toDouble" => |args| each(args, |value| Some(Number::read(value)?.double().into())),
        "toBoolean" => |args| each(args, |value| boolean(&value.to_text())),
        "toString" => |args| each(args, |value| Some(Value::String(value.to_java_string()))),
        "size" => |args| size(&args),
        "squashNulls" => |args| subject(args).map(|value| squash_nulls(value, false)),
        "recursivelySquashNulls" => |args| subject(args).map(|value| squash_nulls(value, true)),
        "squashDuplicates" => |args| subject(args).map(squash_duplicates),

        "noop" => |_| None,
        "isPresent" => |args| args.into_iter().next(),
        "notNull" => |args| args.into_iter().next().filter(|value| !value.is_null()),
        "isNull" => |args| args.into_iter().next().filter(Value::is_null),
        "uuid" => |_| Some(Value::String(new_uuid())),

        "firstElement" => |args| list(args)?.into_iter().next(),
        "lastElement" => |args| list(args)?.pop(),
        "elementAt" => |args| led(args, |at, values| list(values)?.into_iter().nth(integer(at)?.try_into().ok()?)),
        "toList" => |args| subject(args).map(|it| if it.as_array().is_some() { it } else { Value::Array(vec![it]) }),
        "sort" => |args| sort(subject(args)?),

        "now" => |args| dates::now(&list(args)?),
        "nowEpochMillis" => |_| Some(jiff::Timestamp::now().as_millisecond().into()),
        "fromEpochMilli" => |args| dates::from_epoch(&subject(args)?),
        "toEpochMilli" => |args| dates::to_epoch(&list(args)?),
        "formatDate" => |args| dates::reformat(&list(args)?),
        "dateAdd" => |args| dates::shift(&list(args)?, 1),
        "dateSubstract" => |args| dates::shift(&list(args)?, -1),
        _ => return None,
    })
}

/// The only argument, or all of them as an array. Null and an empty array count as none.
fn subject(mut args: Vec<Value>) -> Option<Value> {
    let value = if args.len() == 1 { args.pop()? } else { Value::Array(args) };
    (!value.is_null() && !matches!(value.as_array(), Some([]))).then_some(value)
}

/// Several arguments, or the items of the only one.
fn list(args: Vec<Value>) -> Option<Vec<Value>> {
    list_or_empty(args).filter(|items| !items.is_empty())
}

fn list_or_empty(mut args: Vec<Value>) -> Option<Vec<Value>> {
    match &mut args[..] {
        [Value::Array(items)] => Some(std::mem::take(items)),
        [_] => None,
        _ => Some(args),
    }
}

/// Converts a lone value, or each of several. Among several, one that cannot be converted is kept.
fn each(args: Vec<Value>, convert: impl Fn(&Value) -> Option<Value>) -> Option<Value> {
    match subject(args)? {
        Value::Array(items) => Some(items.into_iter().map(|item| convert(&item).unwrap_or(item)).collect()),
        value => convert(&value),
    }
}

/// Calls a function whose first argument says what to do with the others.
fn led(args: Vec<Value>, function: fn(&Value, Vec<Value>) -> Option<Value>) -> Option<Value> {
    let mut args = list(args).filter(|args| args.len() >= 2)?;
    function(&args.remove(0), args)
}

/// A Java `Integer`, with no conversion.
fn integer(value: &Value) -> Option<i32> {
    if let Number::Int(number) = Number::of(value)? { Some(number) } else { None }
}

pub(super) fn boolean(text: &str) -> Option<Value> {
    text.to_ascii_lowercase().parse().ok().map(Value::Bool)
}

fn size(args: &[Value]) -> Option<Value> {
    Some(Value::from(match args {
        [Value::Array(items)] => items.len(),
        [Value::Object(members)] => members.len(),
        [Value::String(string)] => text::length(string),
        [] | [_] => return None,
        several => several.len(),
    }))
}

fn squash_nulls(mut value: Value, deeply: bool) -> Value {
    fn keep(value: &mut Value, levels: usize) -> bool {
        match value {
            Value::Array(items) if levels > 0 => items.retain_mut(|item| keep(item, levels - 1)),
            Value::Object(members) if levels > 0 => members.retain(|_, member| keep(member, levels - 1)),
            _ => {}
        }
        !value.is_null()
    }
    keep(&mut value, if deeply { usize::MAX } else { 1 });
    value
}

fn squash_duplicates(mut value: Value) -> Value {
    if let Value::Array(items) = &mut value {
        let mut seen = std::collections::HashSet::new();
        items.retain(|item| {
            // Objects are equal in any order, so each is known by its sorted form.
            let mut sorted = item.clone();
            super::sort(&mut sorted);
            seen.insert(format!("{sorted:?}"))
        });
    }
    value
}

/// Java compares only values of one class.
fn sort(mut value: Value) -> Option<Value> {
    let compare = |left: &Value, right: &Value| match (left, right) {
        (Value::String(left), Value::String(right)) => Some(text::compare(left, right)),
        (Value::Bool(left), Value::Bool(right)) => Some(left.cmp(right)),
        _ => Number::of(left)?.compare_alike(&Number::of(right)?),
    };
    if let Value::Array(items) = &mut value {
        items.windows(2).try_for_each(|pair| compare(&pair[0], &pair[1]).map(drop))?;
        items.sort_by(|left, right| compare(left, right).unwrap_or(std::cmp::Ordering::Equal));
    }
    Some(value)
}
