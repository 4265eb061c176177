//! The Avro schema of a file that was written without one.

use parquet::basic::{ConvertedType, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::schema::types::Type;
use serde_json::{Value as Json, json};

use super::damaged;
use super::plan::{is_element, only_child, repetition};
use crate::record::Result;

/// With `element_records`, each element of a list stays in the record of one field that Parquet wraps it in.
pub fn to_avro(root: &Type, element_records: bool) -> Result<Json> {
    Converter { element_records, names: <_>::default() }.record(root)
}

struct Converter {
    element_records: bool,
    names: std::collections::HashMap<String, usize>,
}

impl Converter {
    fn named(&mut self, kind: &str, column: &Type) -> Json {
        let name = column.name().replace(|c: char| !c.is_alphanumeric(), "_");
        let count = *self.names.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        let mut json = json!({"type": kind, "name": name});
        if count > 1 {
            json["namespace"] = format!("{name}{count}").into();
        }
        json
    }

    fn record(&mut self, group: &Type) -> Result<Json> {
        let mut json = self.named("record", group);
        let fields = group.get_fields().iter().map(|column| {
            let mut field = json!({"name": column.name(), "type": self.field(column)?});
            if repetition(column) == Repetition::OPTIONAL {
                field["default"] = Json::Null;
            }
            Ok(field)
        });
        json["fields"] = fields.collect::<Result<_>>()?;
        Ok(json)
    }

    fn field(&mut self, column: &Type) -> Result<Json> {
        let json = self.value(column)?;
        Ok(match repetition(column) {
            Repetition::REQUIRED => json,
            Repetition::OPTIONAL => json!(["null", json]),
            Repetition::REPEATED => json!({"type": "array", "items": json}),
        })
    }

    fn value(&mut self, column: &Type) -> Result<Json> {
        if column.is_primitive() {
            return Ok(self.primitive(column));
        }
        match column.get_basic_info().converted_type() {
            ConvertedType::LIST => {
                let repeated = only_child(column)?;
                let items = if self.element_records || is_element(repeated) {
                    self.value(repeated)?
                } else {
                    self.field(only_child(repeated)?)?
                };
                Ok(json!({"type": "array", "items": items}))
            }
            ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE => match super::plan::children(only_child(column)?) {
                [_, value] => Ok(json!({"type": "map", "values": self.field(value)?})),
                _ => Err(damaged(format_args!("the map {:?} has no key and value", column.name()))),
            },
            _ => self.record(column),
        }
    }

    fn primitive(&mut self, column: &Type) -> Json {
        let info = column.get_basic_info();
        let logical = |kind: &str, logical: &str| json!({"type": kind, "logicalType": logical});
        let decimal = |precision: i32, scale: i32| json!({"type": "bytes", "logicalType": "decimal", "precision": precision, "scale": scale});
        let mut fixed = |size: i32| {
            let mut json = self.named("fixed", column);
            json["size"] = size.into();
            json
        };
        match (info.logical_type_ref(), info.converted_type(), column.get_physical_type()) {
            (Some(LogicalType::Uuid), ..) => logical("string", "uuid"),
            (Some(LogicalType::Timestamp(time)), ..) => {
                let unit = match time.unit {
                    TimeUnit::MILLIS => "millis",
                    TimeUnit::MICROS => "micros",
                    TimeUnit::NANOS => "nanos",
                };
                logical("long", &format!("{}timestamp-{unit}", if time.is_adjusted_to_u_t_c { "" } else { "local-" }))
            }
            (_, ConvertedType::DECIMAL, _) => decimal(column.get_precision(), column.get_scale()),
            (_, ConvertedType::UTF8 | ConvertedType::ENUM | ConvertedType::JSON, _) => json!("string"),
            (_, ConvertedType::DATE, _) => logical("int", "date"),
            (_, ConvertedType::TIME_MILLIS, _) => logical("int", "time-millis"),
            (_, ConvertedType::TIME_MICROS, _) => logical("long", "time-micros"),
            (_, ConvertedType::TIMESTAMP_MILLIS, _) => logical("long", "timestamp-millis"),
            (_, ConvertedType::TIMESTAMP_MICROS, _) => logical("long", "timestamp-micros"),
            (_, ConvertedType::UINT_64, _) => decimal(20, 0),
            (_, ConvertedType::UINT_32, _) | (.., Physical::INT64) => json!("long"),
            (.., Physical::BOOLEAN) => json!("boolean"),
            (.., Physical::INT32) => json!("int"),
            (.., Physical::FLOAT) => json!("float"),
            (.., Physical::DOUBLE) => json!("double"),
            (.., Physical::BYTE_ARRAY) => json!("bytes"),
            (.., Physical::INT96) => fixed(12),
            (.., Physical::FIXED_LEN_BYTE_ARRAY) => match column {
                Type::PrimitiveType { type_length, .. } => fixed(*type_length),
                Type::GroupType { .. } => json!("bytes"),
            },
        }
    }
}
