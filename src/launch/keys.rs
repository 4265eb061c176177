//! Takes a configuration's JSON apart. No message quotes a value, since any of them may be a secret.

use serde_json::{Map, Value};

use super::{Error, Launch, Result};
use crate::component::closest;
use crate::flow::origin::scalar;

/// An object whose keys are taken one by one. Null and the empty string count as absent.
pub(super) struct Keys {
    pub(super) fields: Map<String, Value>,
    /// What leads here, as in `ssl.`.
    prefix: String,
    known: Vec<&'static str>,
}

impl Keys {
    pub(super) fn parse(json: &[u8]) -> Result<Self> {
        if json.len() > Launch::MAX_BYTES {
            return Err(wrong(format!("the configuration is over the limit of {} MiB", Launch::MAX_BYTES >> 20)));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(json);
        match serde_json::from_str(&text) {
            _ if malformed => Err(wrong("the configuration is not UTF-8 text")),
            _ if text.trim().is_empty() => Err(wrong("the configuration is empty")),
            Ok(Value::Object(fields)) => Ok(Self { fields, prefix: String::new(), known: Vec::new() }),
            Ok(_) => Err(wrong("the configuration is not a JSON object")),
            Err(error) => Err(wrong(format!("the configuration is not valid JSON: {error}"))),
        }
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.fields.get(key).is_some_and(|value| !value.is_null() && value != "")
    }

    pub(super) fn take(&mut self, key: &'static str) -> Option<Value> {
        self.known.push(key);
        let present = self.has(key);
        self.fields.shift_remove(key).filter(|_| present)
    }

    pub(super) fn parsed<T>(
        &mut self,
        key: &'static str,
        expected: &str,
        parse: fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let parsed = self.take(key).map(|value| scalar(&value).as_deref().and_then(parse));
        parsed.map(|parsed| parsed.ok_or_else(|| self.must_be(key, expected))).transpose()
    }

    /// The value under the first of a key's spellings that has one.
    pub(super) fn text(&mut self, spellings: &[&'static str]) -> Result<Option<String>> {
        let mut found = None;
        for key in spellings {
            found = found.or(self.parsed(key, "a string", |text| Some(text.to_owned()))?);
        }
        Ok(found)
    }

    pub(super) fn required(&mut self, spellings: &[&'static str], inherited: Option<&String>) -> Result<String> {
        self.text(spellings)?.or_else(|| inherited.cloned()).ok_or_else(|| {
            let names: Vec<_> = spellings.iter().map(|key| format!("{}{key}", self.prefix)).collect();
            wrong(format!("the configuration has no {}", names.join(" or ")))
        })
    }

    pub(super) fn object(&mut self, key: &'static str) -> Result<Option<Self>> {
        match self.take(key) {
            None => Ok(None),
            Some(Value::Object(fields)) => {
                Ok(Some(Self { fields, prefix: format!("{}{key}.", self.prefix), known: Vec::new() }))
            }
            Some(_) => Err(self.must_be(key, "an object")),
        }
    }

    pub(super) fn list<T>(
        &mut self,
        key: &'static str,
        expected: &str,
        item: fn(Value) -> Option<T>,
    ) -> Result<Vec<T>> {
        let items = match self.take(key) {
            None => Some(Vec::new()),
            Some(Value::Array(items)) => items.into_iter().map(item).collect(),
            Some(_) => None,
        };
        items.ok_or_else(|| self.must_be(key, expected))
    }

    fn must_be(&self, key: &str, expected: &str) -> Error {
        wrong(format!("{}{key} must be {expected}", self.prefix))
    }

    /// NiFi passes over a key that it does not know, so one is no error here.
    pub(super) fn finish(self) {
        for key in self.fields.keys() {
            let hint = closest(key, &self.known).map(|known| format!("; did you mean {known:?}?"));
            tracing::warn!("the key {:?} is not used{}", format!("{}{key}", self.prefix), hint.unwrap_or_default());
        }
    }
}

pub(super) fn wrong(message: impl Into<String>) -> Error {
    Error::Configuration(message.into())
}
