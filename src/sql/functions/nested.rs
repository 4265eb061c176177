//! Functions that reach into records, arrays, maps and JSON text.

use super::{Compiled, Function, cast, long, text};
use crate::json::{self, JsonPath};
use crate::record::path::{RecordPath, Selected};
use crate::record::{DataType, Field, Record, Schema, Value};
use crate::sql::types::Type;
use crate::sql::{Error, Result};

pub fn find(name: &str, types: &[Type]) -> Option<Function> {
    let function = match (name, types) {
        ("[]", [array @ Type::Array(element), _]) => {
            Function::new(&[array.clone(), Type::INT], (**element).clone(), |x| {
                let at = usize::try_from(long(&x[1]) - 1).ok();
                Ok(x[0].as_array().zip(at).and_then(|(items, at)| items.get(at).cloned()).into())
            })
        }
        ("[]", [map @ Type::Map(element), _]) => Function::new(&[map.clone(), Type::TEXT], (**element).clone(), |x| {
            Ok(if let Value::Map(map) = &x[0] { map.get(text(&x[1])).cloned().into() } else { Value::Null })
        }),
        ("CARDINALITY", [Type::Array(_) | Type::Map(_)]) => Function::new(types, Type::INT, |x| match &x[0] {
            Value::Map(map) => Ok((map.len() as i32).into()),
            other => Ok(other.as_array().map(|items| items.len() as i32).into()),
        }),
        ("{JOIN}", [_, _]) => Function::new(&[types[0].clone(), Type::TEXT], Type::TEXT, |x| {
            let items = x[0].as_array().unwrap_or_default();
            let texts: Vec<_> = items.iter().filter_map(Value::as_str).collect();
            Ok(if texts.is_empty() { Value::Null } else { texts.join(text(&x[1])).into() })
        }),
        ("JSON_VALUE" | "JSON_QUERY" | "JSON_EXISTS", [_, _]) => json_function(name),
        (_, [subject, _]) => record_path(name, subject)?,
        _ => return None,
    };
    Some(function.partial())
}

fn record_path(name: &str, subject: &Type) -> Option<Function> {
    let kind = match name {
        "RPATH" => Type::Any,
        "RPATH_STRING" => Type::TEXT,
        "RPATH_INT" => Type::INT,
        "RPATH_LONG" | "RPATH_DATE" => Type::LONG,
        "RPATH_FLOAT" => Type::Real,
        "RPATH_DOUBLE" => Type::Double,
        _ => return None,
    };
    let paths = Compiled::new();
    Some(Function::new(&[subject.clone(), Type::TEXT], kind.clone(), move |x| {
        let path = paths.get(text(&x[1]), || RecordPath::parse(text(&x[1])).map_err(Error::data))?;
        let mut found = Vec::new();
        select(&path, &x[0], &mut found)?;
        found.retain(|value| kind == Type::Any || !value.is_null());
        match (found.len(), &kind) {
            (0, _) => Ok(Value::Null),
            (1, Type::Varchar(_)) => Ok(found[0].to_string().into()),
            (1, _) => cast(found.remove(0), &kind),
            (_, Type::Any) => Ok(found.into()),
            _ => Err(Error::data(format_args!("the RecordPath {:?} selects more than one value", path.as_str()))),
        }
    }))
}

fn select(path: &RecordPath, subject: &Value, found: &mut Vec<Value>) -> Result<()> {
    match subject {
        Value::Null => {}
        Value::Record(record) => found.extend(path.select(record)?.into_iter().map(Selected::into_value)),
        Value::Array(items) => items.iter().try_for_each(|item| select(path, item, found))?,
        Value::Map(_) => {
            // A map is the field `root` of a record, and `.` stands for it.
            let field = Field::new("root", DataType::map(DataType::String));
            let record = Record::new(Schema::new([field])?, vec![subject.clone()]);
            let root = RecordPath::parse("/root").map_err(Error::data)?;
            let (current, mut selection) = (root.select(&record)?, Default::default());
            path.select_into(&record, current.first(), &mut selection)?;
            found.extend(selection.into_iter().map(Selected::into_value));
        }
        _ => return Err(Error::data("RPATH needs a record, a map or an array of records")),
    }
    Ok(())
}

/// Text that is not JSON, and a path that finds nothing, give null.
fn json_function(name: &str) -> Function {
    let (exists, scalar, paths) = (name == "JSON_EXISTS", name == "JSON_VALUE", Compiled::new());
    Function::new(&[Type::TEXT, Type::TEXT], if exists { Type::Boolean } else { Type::TEXT }, move |x| {
        let source = text(&x[1]).trim().trim_start_matches("lax ").trim_start_matches("strict ");
        let path = paths.get(source, || JsonPath::compile(source).map_err(Error::data))?;
        let document = json::parse(text(&x[0])).unwrap_or_default();
        let found = json::PathError::unless_excessive(path.read(&document)).map_err(Error::data)?;
        Ok(match found.ok().filter(|found| !found.is_null()) {
            found if exists => found.is_some().into(),
            Some(found) if found.is_scalar() == scalar => found.to_text().into(),
            _ => Value::Null,
        })
    })
}
