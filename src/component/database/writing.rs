//! Records into a table.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Connection, Dialect, Matching, Parameter, SqlError, SqlResult, SqlType, TableColumn};
use crate::component::{Error, Result, choices};
use crate::record::{DataType, Formats, Record, RecordReader, Schema, Value, excerpt};

/// No batch holds more rows than this, whatever is asked.
const LARGEST_BATCH: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Insert,
    Update,
    Upsert,
    InsertIgnore,
    Delete,
}

impl Operation {
    pub const ALL: [Self; 5] = [Self::Insert, Self::Update, Self::Upsert, Self::InsertIgnore, Self::Delete];

    pub fn name(self) -> &'static str {
        ["INSERT", "UPDATE", "UPSERT", "INSERT_IGNORE", "DELETE"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|operation| operation.name().eq_ignore_ascii_case(name))
    }
}

choices!(pub BinaryFormat {
    Utf8 = "UTF-8",
    Hexadecimal = "Hexadecimal",
    Base64 = "Base64",
});

/// One statement, for the records of one schema.
struct Plan<'a> {
    operation: Operation,
    schema: Arc<Schema>,
    sql: String,
    /// For each parameter: the field's position, and its column or else `None`, for whether the field is null.
    parameters: Vec<(usize, Option<&'a TableColumn>)>,
}

/// Sends records in batches, in their order. The caller has begun a transaction.
pub struct TableWriter<'a> {
    pub dialect: Dialect,
    pub update_keys: Vec<&'a str>,
    pub delete_keys: Vec<&'a str>,
    pub binary: BinaryFormat,
    /// Zero sets no limit.
    pub batch_size: usize,
    /// How many records each of [`Operation::ALL`] has had.
    pub counts: [u64; 5],
    pub batches: u64,
    matching: Matching<'a>,
    /// The first is the one that `waiting` is for.
    plans: Vec<Plan<'a>>,
    waiting: Vec<Vec<Parameter>>,
}

impl<'a> TableWriter<'a> {
    pub fn new(matching: Matching<'a>) -> Self {
        let (update_keys, delete_keys, counts, plans, waiting) = Default::default();
        let (dialect, binary) = (Dialect::Generic, BinaryFormat::Utf8);
        Self { matching, dialect, binary, update_keys, delete_keys, counts, plans, waiting, batch_size: 0, batches: 0 }
    }

    /// Does one operation with all of a reader's records, and flushes.
    pub fn write_all(
        &mut self,
        connection: &mut dyn Connection,
        operation: Operation,
        reader: &mut dyn RecordReader,
    ) -> SqlResult<()> {
        let mut record = Record::default();
        let mut has_more = reader.read(&mut record)?;
        while has_more {
            self.prepare(connection, operation, record.schema())?;
            let loadable = |(_, column): &(usize, Option<&TableColumn>)| column.is_some_and(|column| column.loadable);
            has_more = if operation == Operation::Insert && self.plans[0].parameters.iter().all(loadable) {
                self.load(connection, &mut record, reader)?
            } else {
                self.write(connection, operation, &record)?;
                reader.read(&mut record)?
            };
        }
        self.flush(connection)
    }

    pub fn write(&mut self, connection: &mut dyn Connection, operation: Operation, record: &Record) -> SqlResult<()> {
        self.prepare(connection, operation, record.schema())?;
        let parameter = |(position, column): &(usize, Option<&TableColumn>)| match column {
            Some(column) => self.fit(record.at(*position), column).map(|value| Parameter::from(value.into_owned())),
            None => Ok(Parameter { value: Value::Int(record.at(*position).is_null().into()), kind: SqlType::Integer }),
        };
        let row = self.plans[0].parameters.iter().map(parameter).collect::<Result<_>>()?;
        self.waiting.push(row);
        self.counts[operation as usize] += 1;
        if self.waiting.len() == self.batch_size || self.waiting.len() == LARGEST_BATCH {
            self.flush(connection)?;
        }
        Ok(())
    }

    pub fn flush(&mut self, connection: &mut dyn Connection) -> SqlResult<()> {
        if self.matching.context.is_cancelled() {
            return Err(Error::Cancelled.into());
        }
        if !self.waiting.is_empty() {
            connection.execute_many(&self.plans[0].sql, &self.waiting)?;
            self.waiting.clear();
            self.batches += 1;
        }
        Ok(())
    }

    /// Inserts this record and those that follow with its schema. True if `record` is then one with another.
    fn load(
        &mut self,
        connection: &mut dyn Connection,
        record: &mut Record,
        reader: &mut dyn RecordReader,
    ) -> SqlResult<bool> {
        let (plan, table) = (&self.plans[0], self.matching.table);
        let pairs: Vec<_> = plan.parameters.iter().filter_map(|(at, column)| Some((*at, (*column)?))).collect();
        let names: Vec<_> = pairs.iter().map(|(_, column)| table.lexicon.quote(&column.name)).collect();
        let (mut loader, mut count) = (connection.loader(&table.name, &names.join(", "))?, 0_u64);
        let has_more = loop {
            for (position, column) in &pairs {
                loader.value(&*self.fit(record.at(*position), column)?);
            }
            loader.end_row()?;
            count += 1;
            let has_more = reader.read(record)?;
            if !has_more || !has_same_names(record.schema(), &plan.schema) {
                break has_more;
            }
        };
        loader.finish()?;
        self.counts[Operation::Insert as usize] += count;
        self.batches += if self.batch_size == 0 { 1 } else { count.div_ceil(self.batch_size as u64) };
        Ok(has_more)
    }

    /// Brings the plan for such records to the front.
    fn prepare(
        &mut self,
        connection: &mut dyn Connection,
        operation: Operation,
        schema: &Arc<Schema>,
    ) -> SqlResult<()> {
        let known =
            self.plans.iter().position(|plan| plan.operation == operation && has_same_names(schema, &plan.schema));
        if known != Some(0) {
            self.flush(connection)?;
            let plan = match known {
                Some(at) => self.plans.remove(at),
                None => self.plan(operation, schema).map_err(SqlError::from)?,
            };
            self.plans.insert(0, plan);
            self.plans.truncate(Operation::ALL.len());
        }
        Ok(())
    }

    fn plan(&self, operation: Operation, schema: &Arc<Schema>) -> Result<Plan<'a>> {
        let (matching, table) = (&self.matching, self.matching.table);
        let quoted = |column: &TableColumn| table.lexicon.quote(&column.name);
        let names =
            |pairs: &[(usize, &TableColumn)]| pairs.iter().map(|(_, column)| quoted(column)).collect::<Vec<_>>();
        let mut pairs = matching.pair(schema.fields().iter().map(|field| field.name.as_str()))?;
        if operation != Operation::Update {
            matching.check_required(&pairs)?;
        }
        let sql = match operation {
            Operation::Insert => Dialect::insert(&table.name, &names(&pairs)),
            Operation::Upsert | Operation::InsertIgnore => {
                let keys: Vec<_> = matching.keys(&self.update_keys, &pairs)?.into_iter().map(quoted).collect();
                let statement = if operation == Operation::Upsert { Dialect::upsert } else { Dialect::insert_ignore };
                statement(self.dialect, &table.name, &names(&pairs), &keys)?
            }
            Operation::Update => {
                let [others, keys] = matching.split_by_keys(&self.update_keys, pairs)?;
                let (set, condition) = (names(&others).join(" = ?, "), names(&keys).join(" = ? AND "));
                pairs = [others, keys].concat();
                format!("UPDATE {} SET {set} = ? WHERE {condition} = ?", table.name)
            }
            Operation::Delete => return self.plan_deletion(schema, pairs),
        };
        let parameters = pairs.into_iter().map(|(position, column)| (position, Some(column))).collect();
        Ok(Plan { operation, schema: schema.clone(), sql, parameters })
    }

    fn plan_deletion(&self, schema: &Arc<Schema>, mut pairs: Vec<(usize, &'a TableColumn)>) -> Result<Plan<'a>> {
        let is_field = |at: usize, key: &str| schema.fields()[at].name == key;
        // With a key left out, more rows would go than were meant.
        if let Some(key) = self.delete_keys.iter().find(|key| !pairs.iter().any(|(at, _)| is_field(*at, key))) {
            return Err(Error::data(format_args!("the delete key {key:?} is no field that matches a column")));
        }
        pairs.retain(|(at, _)| self.delete_keys.is_empty() || self.delete_keys.iter().any(|key| is_field(*at, key)));
        let (table, mut conditions, mut parameters) = (self.matching.table, Vec::new(), Vec::new());
        for (position, column) in pairs {
            let name = table.lexicon.quote(&column.name);
            parameters.push((position, Some(column)));
            if column.nullable {
                parameters.push((position, None));
                conditions.push(format!("({name} = ? OR {name} IS NULL AND 1 = ?)"));
            } else {
                conditions.push(format!("{name} = ?"));
            }
        }
        let sql = format!("DELETE FROM {} WHERE {}", table.name, conditions.join(" AND "));
        Ok(Plan { operation: Operation::Delete, schema: schema.clone(), sql, parameters })
    }

    /// Converts as NiFi does. What a database reads by itself is left to it.
    #[inline]
    fn fit<'v>(&self, value: &'v Value, column: &TableColumn) -> Result<Cow<'v, Value>> {
        let kind = column.kind;
        let target = match (value, kind) {
            (Value::Null, _) => return Ok(Cow::Borrowed(value)),
            (_, SqlType::Binary) => return self.bytes(value, column).map(|bytes| Cow::Owned(bytes.into())),
            (Value::Array(_), SqlType::Other) => return Ok(Cow::Owned(value.to_json().to_string().into())),
            (Value::String(_), _) if kind.is_text() || kind == SqlType::Other => return Ok(Cow::Borrowed(value)),
            (Value::String(text), _) if text.trim().is_empty() => return Ok(Cow::Owned(Value::Null)),
            (Value::String(text), SqlType::Date | SqlType::Timestamp) if starts_with_date(text) => {
                return Ok(Cow::Borrowed(value));
            }
            (Value::String(text), SqlType::Time) if text.contains(':') => return Ok(Cow::Borrowed(value)),
            (Value::String(_), SqlType::Bit | SqlType::Boolean) => {
                return Ok(value.coerce(&DataType::Boolean, Formats::none()).unwrap_or(Cow::Borrowed(value)));
            }
            (Value::Int(_) | Value::Long(_) | Value::BigInt(_) | Value::Boolean(_), _) if kind.is_integer() => {
                return Ok(Cow::Borrowed(value));
            }
            (_, SqlType::Date) => DataType::Date,
            (_, SqlType::Time) => DataType::Time,
            (_, SqlType::Timestamp) => DataType::Timestamp,
            _ if kind.is_integer() => DataType::Long,
            _ if kind.is_text() => DataType::String,
            _ => return Ok(Cow::Borrowed(value)),
        };
        value.coerce(&target, Formats::none()).map_err(|_| misfit(value, column))
    }

    fn bytes(&self, value: &Value, column: &TableColumn) -> Result<Vec<u8>> {
        use base64::Engine;
        let bytes = match (value.as_str(), self.binary) {
            (Some(text), BinaryFormat::Utf8) => Some(text.into()),
            (Some(text), BinaryFormat::Hexadecimal) => hex::decode(text).ok(),
            (Some(text), BinaryFormat::Base64) => base64::prelude::BASE64_STANDARD.decode(text).ok(),
            (None, _) => value.as_bytes().map(Cow::into_owned),
        };
        bytes.ok_or_else(|| misfit(value, column))
    }
}

#[inline]
fn has_same_names(a: &Arc<Schema>, b: &Arc<Schema>) -> bool {
    Arc::ptr_eq(a, b) || a.fields().iter().map(|field| &field.name).eq(b.fields().iter().map(|field| &field.name))
}

/// Any other form would leave the order of day and month to the database's settings.
fn starts_with_date(text: &str) -> bool {
    matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _, ..])
}

#[cold]
fn misfit(value: &Value, column: &TableColumn) -> Error {
    let advice = match column.kind {
        SqlType::Date | SqlType::Time | SqlType::Timestamp => ": give the reader the format of its dates and times",
        _ => "",
    };
    let (value, name, kind) = (value.to_string(), &column.name, column.kind);
    Error::data(format_args!("{:?} does not fit the {kind:?} column {name:?}{advice}", excerpt(&value)))
}
