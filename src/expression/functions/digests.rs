//! Hashes, and the UUIDs that are made from them.

use super::prelude::*;
use crate::java::digest::{Algorithm, parse_uuid, uuid3, uuid5};

pub const FUNCTIONS: &[Function] = &[
    Function::new("hash", &[Algorithm::UNCHECKED], Type::String, hash),
    Function::new("UUID3", &[ANY], Type::String, |subject, arguments| name_based(subject, arguments, uuid3)),
    Function::new("UUID5", &[ANY], Type::String, |subject, arguments| name_based(subject, arguments, uuid5)),
];

impl Compile for Algorithm {
    fn compile(name: &str) -> Result<Self, Refusal> {
        Self::for_name(name)
            .ok_or_else(|| Refusal::expected("a hash algorithm, such as MD5, SHA-256 or SHA3-512", name))
    }
}

fn hash(subject: Value, arguments: &Arguments) -> Result<Value> {
    map_text(subject, |text| {
        Ok(hex::encode(arguments.required(0, Arguments::compiled::<Algorithm>)?.digest(text.as_bytes())))
    })
}

fn name_based(subject: Value, arguments: &Arguments, make: fn(u128, &str) -> uuid::Uuid) -> Result<Value> {
    map_text(subject, |name| {
        let namespace = match arguments.text(0)? {
            Some(text) => parse_uuid(&text).ok_or_else(|| EvalError::expected("a UUID", &text))?,
            None => 0,
        };
        Ok(make(namespace, name).to_string())
    })
}
