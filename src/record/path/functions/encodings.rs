//! Bytes, Base64 and hashes.

use super::prelude::*;
use crate::java::base64;
use crate::java::charset::Charset;
use crate::java::digest::{self, Algorithm};

pub const FUNCTIONS: &[Function] = &[
    Function::new("toString", |n| n == 2, Each(to_string)),
    Function::new("toBytes", |n| n == 2, Each(to_bytes)),
    Function::new(
        "base64Encode",
        |n| n == 1,
        Each(|subject, arguments| recode(subject, arguments, |bytes| Some(base64::encode(bytes).into_bytes()))),
    ),
    Function::new("base64Decode", |n| n == 1, Each(|subject, arguments| recode(subject, arguments, base64::decode))),
    Function::new("hash", |n| n == 2, Each(hash)),
    Function::new("uuid5", |n| n == 1 || n == 2, EachOrNull(uuid5)),
];

fn charset(arguments: &Arguments) -> Result<Charset> {
    let named = |name: &str| match name {
        "" => Ok(Charset::UTF_8),
        name => Charset::for_name(name).map_err(|error| arguments.refuse(error)),
    };
    Ok(arguments.compiled(1, named)?.map_or(Charset::UTF_8, |charset| *charset))
}

fn to_string(subject: &mut Selected, arguments: &Arguments) -> Result<()> {
    let (value, charset) = (subject.value(), charset(arguments)?);
    let text = match (value.as_bytes(), &*value) {
        (Some(bytes), _) => Text::new(charset.decode(&bytes)),
        (None, Value::Array(_)) => return Err(arguments.refuse("an array must hold bytes")),
        (None, other) => other.to_string().into(),
    };
    subject.put_typed(text, DataType::String);
    Ok(())
}

fn to_bytes(subject: &mut Selected, arguments: &Arguments) -> Result<()> {
    let value = subject.value();
    let text = value.as_str().ok_or_else(|| arguments.refuse("the value must be a string"))?;
    let bytes = charset(arguments)?.encode(text).into_owned();
    subject.put_typed(bytes, DataType::bytes());
    Ok(())
}

/// Text gives text, and bytes give bytes.
fn recode(subject: &mut Selected, arguments: &Arguments, code: fn(&[u8]) -> Option<Vec<u8>>) -> Result<()> {
    let code = |bytes: &[u8]| {
        arguments.check_size(bytes.len())?;
        code(bytes).ok_or_else(|| arguments.refuse("the value is not Base64"))
    };
    let recoded: Value = match &*subject.value() {
        Value::String(text) => String::from_utf8_lossy(&code(text.as_bytes())?).as_ref().into(),
        Value::Bytes(bytes) => code(bytes)?.into(),
        _ => return Err(arguments.refuse("the value must be a string or bytes")),
    };
    subject.put(recoded);
    Ok(())
}

fn hash(subject: &mut Selected, arguments: &Arguments) -> Result<()> {
    let Some(name) = arguments.non_empty(1)? else {
        return Ok(());
    };
    let unknown = || arguments.refuse(format_args!("{name:.40?} is not an algorithm such as MD5, SHA-256 or SHA3-512"));
    let algorithm = arguments.compiled(1, |name| Algorithm::for_name(name).ok_or_else(unknown))?;
    subject.map_text(|text| Ok(algorithm.map(|algorithm| hex::encode(algorithm.digest(text.as_bytes())))))
}

fn uuid5(subject: &mut Selected, arguments: &Arguments) -> Result<()> {
    let namespace = match arguments.first(1)?.map(Selected::into_value) {
        Some(Value::String(text)) if !subject.is_null() => {
            digest::parse_uuid(&text).ok_or_else(|| arguments.refuse("the namespace is not a UUID"))?
        }
        _ => 0,
    };
    let name = subject.value().non_null().map(Value::to_string).unwrap_or_default();
    subject.put(digest::uuid5(namespace, &name).to_string());
    Ok(())
}
