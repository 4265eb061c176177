//! Reading and changing JSON.

use smol_str::ToSmolStr;

use super::prelude::*;
use crate::json::{self, JsonPath, PathError, Value as Json};

const PATH: Kind = JsonPath::CHECKED;
const SCALAR: Kind = Kind::Except(&[Type::Date, Type::Instant]);

pub const FUNCTIONS: &[Function] = &[
    Function::new("isJson", &[], Type::Boolean, |subject, _| map_text_or(subject, false, |text| Ok(is_json(text)))),
    Function::new("jsonPath", &[PATH], Type::String, read),
    Function::new("jsonPathDelete", &[PATH], Type::String, |subject, arguments| {
        change(subject, arguments, |path, document, _| path.delete(document))
    }),
    Function::new("jsonPathSet", &[PATH, SCALAR], Type::String, |subject, arguments| {
        change(subject, arguments, JsonPath::set)
    }),
    Function::new("jsonPathAdd", &[PATH, SCALAR], Type::String, |subject, arguments| {
        change(subject, arguments, JsonPath::add)
    }),
    Function::new("jsonPathPut", &[PATH, SCALAR, SCALAR], Type::String, put),
];

impl Compile for JsonPath {
    fn compile(text: &str) -> Result<Self, Refusal> {
        Self::compile(text).map_err(|error| Refusal::new(error, false))
    }
}

fn is_json(text: &str) -> bool {
    let text = text::trim(text);
    matches!(text.as_bytes(), [b'[', .., b']'] | [b'{', .., b'}']) && json::parse(text).is_ok()
}

fn document(subject: Value) -> Result<Json> {
    let text = subject.text().ok_or_else(|| EvalError::new("the subject is missing"))?;
    match json::parse(&text) {
        Ok(Json::Null) => Err(EvalError::new("the subject is JSON's null")),
        parsed => parsed.map_err(|error| EvalError::new(format_args!("the subject is not JSON: {error}"))),
    }
}

fn scalar(value: Value) -> Json {
    match value {
        Value::Boolean(truth) => truth.into(),
        Value::Whole(whole) => whole.into(),
        Value::Decimal(decimal) => decimal.into(),
        other => other.text().map_or(Json::Null, Json::String),
    }
}

fn within_limits<T>(outcome: Result<T, PathError>) -> Result<Result<T, PathError>> {
    PathError::unless_excessive(outcome).map_err(EvalError::new)
}

fn read(subject: Value, arguments: &Arguments) -> Result<Value> {
    let document = document(subject)?;
    let found = within_limits(arguments.required(0, Arguments::compiled::<JsonPath>)?.read(&document))?;
    let found = found.unwrap_or_default();
    let mut found = &*found;
    while let Some([only]) = found.as_array() {
        found = only;
    }
    Ok(if found.is_null() { Text::default() } else { found.to_text() }.into())
}

fn change(
    subject: Value,
    arguments: &Arguments,
    apply: fn(&JsonPath, &mut Json, &Json) -> Result<(), PathError>,
) -> Result<Value> {
    let mut document = document(subject)?;
    let path = arguments.required(0, Arguments::compiled)?;
    Ok(match within_limits(apply(&path, &mut document, &scalar(arguments.value(1)?)))? {
        Ok(()) | Err(PathError::NotFound) => document.to_smolstr().into(),
        Err(_) => "".into(),
    })
}

fn put(subject: Value, arguments: &Arguments) -> Result<Value> {
    let mut document = document(subject)?;
    let path = arguments.required(0, Arguments::compiled::<JsonPath>)?;
    let (key, value) =
        (arguments.required(1, Arguments::text)?, arguments.value(2)?.text().map_or(Json::Null, Json::String));
    Ok(within_limits(path.put(&mut document, &key, &value))?.map(|()| document.to_smolstr()).unwrap_or_default().into())
}
