//! The functions that can end a path, such as `.length()`.

use std::borrow::Cow;

use smol_str::SmolStr;

use super::walk::Scope;
use super::{Path, PathError};
use crate::json::{ParseError, Value};

/// Jayway reports an unknown name or a malformed argument only when a document reaches the call.
#[derive(Debug, Clone)]
pub(super) struct Call {
    pub name: SmolStr,
    pub arguments: Vec<Argument>,
}

#[derive(Debug, Clone)]
pub(super) enum Argument {
    Path(Path),
    Json(Result<Value, ParseError>),
}

impl Call {
    pub fn apply(&self, subject: &Value, scope: Scope<'_, '_>) -> Result<Value, PathError> {
        let arguments = self.arguments.iter().map(|argument| match argument {
            Argument::Path(path) => scope.read(path, scope.root),
            Argument::Json(Ok(value)) => Ok(Cow::Borrowed(value)),
            Argument::Json(Err(error)) => Err(PathError::Failed(format!("an argument of {}() is {error}", self.name))),
        });
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        // An argument that is an array stands for its items.
        let spread = || arguments.iter().flat_map(|value| value.as_array().unwrap_or(std::slice::from_ref(value)));
        let items = subject.as_array().unwrap_or_default();
        let failed = |cause: &str| PathError::Failed(format!("{}() {cause}", self.name));

        let aggregate = |combine: fn(&[f64]) -> f64| {
            let numbers: Vec<_> = items.iter().chain(spread()).filter_map(Value::as_f64).collect();
            if numbers.is_empty() { Err(failed("found no numbers")) } else { Ok(combine(&numbers).into()) }
        };
        let item = |index: i64| {
            let index = usize::try_from(if index < 0 { index.saturating_add(items.len() as i64) } else { index });
            index.ok().and_then(|index| items.get(index)).cloned().ok_or_else(|| failed("found no such item"))
        };
        match self.name.as_str() {
            "sum" => aggregate(sum),
            "avg" => aggregate(|numbers| sum(numbers) / numbers.len() as f64),
            "min" => aggregate(|numbers| numbers.iter().copied().fold(f64::INFINITY, f64::min)),
            "max" => aggregate(|numbers| numbers.iter().copied().fold(f64::NEG_INFINITY, f64::max)),
            "stddev" => aggregate(|numbers| {
                let (count, total) = (numbers.len() as f64, sum(numbers));
                (numbers.iter().map(|number| number * number).sum::<f64>() / count - total * total / count / count)
                    .sqrt()
            }),
            "first" => item(0),
            "last" => item(-1),
            "index" => item(spread().find_map(Value::as_f64).ok_or_else(|| failed("needs a number"))? as i64),
            "length" | "size" => Ok(match (self.arguments.first(), arguments.first()) {
                // Of several matches, it is their contents that are counted.
                (Some(Argument::Path(path)), Some(found)) if !path.definite => {
                    found.as_array().unwrap_or_default().iter().filter_map(length).sum::<usize>().into()
                }
                (_, found) => length(found.map_or(subject, |found| found)).into(),
            }),
            "keys" => {
                Ok(subject.as_object().map(|members| Value::from_iter(members.keys().map(SmolStr::as_str))).into())
            }
            "concat" => {
                let strings = items.iter().filter(|item| item.as_str().is_some());
                let parts = strings.chain(spread().filter(|value| !value.is_null())).map(Value::to_java_string);
                Ok(Value::String(parts.collect::<Vec<_>>().concat().into()))
            }
            "append" if subject.as_array().is_none() => Ok(subject.clone()),
            "append" => Ok(items.iter().cloned().chain(arguments.iter().cloned().map(Cow::into_owned)).collect()),
            unknown => Err(PathError::Inapplicable(format!("there is no function {unknown}()"))),
        }
    }
}

fn sum(numbers: &[f64]) -> f64 {
    numbers.iter().fold(0.0, |total, number| total + number)
}

fn length(value: &Value) -> Option<usize> {
    value.as_array().map(<[_]>::len).or_else(|| Some(value.as_object()?.len()))
}
