use std::collections::HashMap;

use super::jolt::{BUNDLE, JoltProperties, PACKAGE, Transforms};
use crate::component::records::{RECORD_COUNT, RecordReaderFactory, RecordSetWriterFactory};
use crate::json::jolt::Transform;
use crate::json::{Map, Value as Json};
use crate::prelude::*;
use crate::record::{Record, Value, decimal};

processor! {
    /// Reshapes each record with a Jolt specification, as a stream.
    ///
    /// A result that is an array becomes a record for each item, and a null result becomes none. A writer that inherits
    /// its schema takes it from the first result. Jolt differs from NiFi's as described for JoltTransformJSON.
    ///
    /// Unlike NiFi, a null result for the first record is skipped like any other, instead of failing the FlowFile.
    JoltTransformRecord = spec(PACKAGE)
        .bundle(BUNDLE)
        .formerly("org.apache.nifi.processors.jolt.record.JoltTransformRecord")
        .needs_input()
        .pure()
        .writes(RECORD_COUNT, "How many records were written.")
        .writes(MIME_TYPE, "The writer's media type.");
    properties {
        jolt: JoltProperties = group(),
        /// Reads the incoming records.
        reader: Service<dyn RecordReaderFactory> = key("Record Reader").formerly("jolt-record-record-reader"),
        /// Writes the results.
        writer: Service<dyn RecordSetWriterFactory> = key("Record Writer").formerly("jolt-record-record-writer"),
    }
    relationships {
        /// The results.
        SUCCESS = "success",
        /// The FlowFile as it came, when a record could not be read, transformed or written.
        FAILURE = "failure",
        /// The FlowFile as it came, when all went well.
        ORIGINAL = "original",
    }
    state {
        transforms: Transforms,
    }
}

impl Processor for JoltTransformRecord {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.transforms = self.jolt.prepare(config);
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        match self.transform(&file, session) {
            Ok(results) => {
                session.route(results, SUCCESS);
                session.route(file, ORIGINAL);
            }
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(cause) => session.fail(file, cause),
        }
        Ok(())
    }
}

impl JoltTransformRecord {
    fn transform(&self, file: &FlowFile, session: &Session) -> Result<FlowFile> {
        let transform = self.jolt.transform(&self.transforms, file)?;
        let (mut reader, mut record, mut output) = (self.reader.open_ahead(file)?, Record::default(), None);
        while reader.read(&mut record)? {
            if session.is_cancelled() {
                return Err(Error::Cancelled);
            }
            for result in apply(&transform, &record)? {
                match &mut output {
                    Some(output) => output,
                    None => output.insert(self.writer.open(file.attributes(), result.schema())?),
                }
                .write(&result)?;
            }
        }
        let output = output.map_or_else(|| self.writer.open(file.attributes(), reader.schema()), Ok)?;
        let mut results = file.child(Content::default());
        output.finish_into(&mut results).map(|_| results)
    }
}

fn apply(transform: &Transform, record: &Record) -> Result<Vec<Record>> {
    let mut typed = Typed::default();
    let results = match transform.apply(typed.object(record)).map_err(Error::data)? {
        Json::Array(results) => results,
        result => vec![result],
    };
    let record = |result| match result {
        Json::Object(members) => Ok(typed.record(members)),
        _ => Err(Error::data("the Jolt transform must yield objects, as each becomes a record")),
    };
    results.into_iter().filter(|result| !result.is_null()).map(record).collect()
}

/// The values of one record that JSON has no type for, such as dates and floats. Each passes through Jolt as its
/// unquoted text, by which it is found again afterwards.
#[derive(Default)]
struct Typed<'a>(HashMap<Text, &'a Value>);

impl<'a> Typed<'a> {
    fn object(&mut self, record: &'a Record) -> Json {
        Json::Object(record.iter().map(|(field, value)| (field.name.clone(), self.json(value))).collect())
    }

    fn json(&mut self, value: &'a Value) -> Json {
        match value {
            Value::Null => Json::Null,
            Value::Boolean(flag) => Json::Bool(*flag),
            Value::Int(number) => Json::Int((*number).into()),
            Value::Double(number) => Json::Double(*number),
            Value::String(text) => Json::String(text.clone()),
            Value::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Map(map) => Json::Object(map.iter().map(|(key, value)| (key.clone(), self.json(value))).collect()),
            Value::Record(record) => self.object(record),
            _ => {
                let text =
                    Text::from(if let Value::Bytes(bytes) = value { format!("{bytes:?}") } else { value.to_string() });
                self.0.insert(text.clone(), value);
                Json::Big(text)
            }
        }
    }

    fn record(&self, members: Map) -> Record {
        Record::from_pairs(members.into_iter().map(|(name, member)| (name, self.value(member))))
    }

    fn value(&self, json: Json) -> Value {
        match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Boolean(flag),
            Json::Int(number) => i32::try_from(number).map_or(Value::Long(number), Value::Int),
            Json::Double(number) => Value::Double(number),
            Json::String(text) => Value::String(text),
            Json::Array(items) => Value::Array(items.into_iter().map(|item| self.value(item)).collect()),
            Json::Object(members) => self.record(members).into(),
            Json::Big(text) => match self.0.get(&text) {
                Some(&value) => value.clone(),
                None => text.parse().map(Value::Long).ok().or_else(|| decimal::narrowest(&text)).unwrap_or_default(),
            },
        }
    }
}
