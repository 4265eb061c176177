//! The texts that Avro defines: a schema's canonical form and fingerprint, and an item as its library prints it.

use std::collections::HashSet;
use std::fmt::Write;

use serde_json::{Value as Json, json};

use super::{Id, Kind, Layout};
use crate::flowfile::Text;
use crate::record::Value;

impl Layout {
    /// The specification's Parsing Canonical Form, which is equal for schemas that read the same bytes.
    pub fn canonical_form(&self) -> String {
        self.canonical(self.root, &mut HashSet::new()).to_string()
    }

    fn canonical(&self, id: Id, defined: &mut HashSet<Id>) -> Json {
        let name = &self[id].name;
        match &self[id].kind {
            _ if !defined.insert(id) => json!(name),
            Kind::Fixed(size) => json!({"name": name, "type": "fixed", "size": size}),
            Kind::Enum(symbols) => json!({"name": name, "type": "enum", "symbols": **symbols}),
            Kind::Array(element) => json!({"type": "array", "items": self.canonical(*element, defined)}),
            Kind::Map(element) => json!({"type": "map", "values": self.canonical(*element, defined)}),
            Kind::Record(schema, ids) => {
                let fields = schema.fields().iter().zip(ids);
                let fields =
                    fields.map(|(field, id)| json!({"name": field.name, "type": self.canonical(*id, defined)}));
                json!({"name": name, "type": "record", "fields": fields.collect::<Json>()})
            }
            Kind::Union(branches, null) => {
                let mut branches: Vec<Json> = branches.iter().map(|(_, id)| self.canonical(*id, defined)).collect();
                if let Some(position) = null {
                    branches.insert(*position, json!("null"));
                }
                branches.into()
            }
            _ => json!(name),
        }
    }
}

/// The specification's CRC-64-AVRO, a Rabin fingerprint.
pub fn crc_64(bytes: &[u8]) -> [u8; 8] {
    const EMPTY: u64 = 0xc15d_213a_a4d7_a795;
    let shift = |bits: u64, _| bits >> 1 ^ EMPTY & (bits & 1).wrapping_neg();
    bytes.iter().fold(EMPTY, |bits, byte| (0..8).fold(bits ^ u64::from(*byte), shift)).to_le_bytes()
}

/// Appends an item from [`super::Items::next_plain`] as the JSON of Java's `GenericData.toString`.
pub fn print(value: &Value, out: &mut String) {
    match value {
        Value::String(text) => quote(text.chars(), out),
        Value::Bytes(bytes) => quote(bytes.iter().map(|byte| char::from(*byte)), out),
        Value::Float(_) | Value::Double(_) if !value.as_double().is_some_and(f64::is_finite) => {
            quote(value.to_string().chars(), out);
        }
        Value::Array(items) => list("[", items.iter().map(|item| (None, item)), "]", out),
        Value::Map(map) => list("{", map.iter().map(|(key, item)| (Some(key), item)), "}", out),
        Value::Record(record) => {
            let names = record.schema().fields().iter().map(|field| Some(&field.name));
            list("{", names.zip(record.values()), "}", out);
        }
        other => other.push_to(out),
    }
}

fn list<'a>(open: &str, items: impl Iterator<Item = (Option<&'a Text>, &'a Value)>, close: &str, out: &mut String) {
    out.push_str(open);
    for (index, (name, item)) in items.enumerate() {
        out.push_str(if index == 0 { "" } else { ", " });
        if let Some(name) = name {
            quote(name.chars(), out);
            out.push_str(": ");
        }
        print(item, out);
    }
    out.push_str(close);
}

fn quote(text: impl Iterator<Item = char>, out: &mut String) {
    out.push('"');
    for c in text {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            '\x08' => out.push_str("\\b"),
            '\x0c' => out.push_str("\\f"),
            '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2000}'..='\u{20ff}' => _ = write!(out, "\\u{:04X}", u32::from(c)),
            _ => out.push(c),
        }
    }
    out.push('"');
}
