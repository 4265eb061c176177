//! A `DBCPService` on behalf of a Python processor. `headrace._host.jdbc` gives it JDBC's methods.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value as Json, json};

use super::services::Offer;
use crate::component::database::{Column, DBCPService, Lease, Parameter, Patience, Rows, SqlType, push_text};
use crate::prelude::*;
use crate::record::Value;

pub struct Connections {
    pool: Service<dyn DBCPService>,
    patience: Patience,
    lent: Mutex<HashMap<u64, Arc<Mutex<Lease>>>>,
    count: AtomicU64,
}

impl Connections {
    pub fn new(pool: Service<dyn DBCPService>, context: &Context) -> Self {
        Self { pool, patience: Patience::of(context, Duration::ZERO), lent: Mutex::default(), count: AtomicU64::new(0) }
    }
}

impl Offer for Connections {
    fn call(&self, method: &str, arguments: &[Json]) -> Result<Json> {
        if let ("open", [Json::Object(attributes)]) = (method, arguments) {
            let attributes =
                attributes.iter().filter_map(|(name, it)| Some((Text::new(name), Text::new(it.as_str()?))));
            let connection = self.pool.connect(&attributes.collect(), self.patience.clone())?;
            let number = self.count.fetch_add(1, Ordering::Relaxed);
            self.lent.lock().insert(number, Arc::new(Mutex::new(connection)));
            return Ok(number.into());
        }
        let number = arguments.first().and_then(Json::as_u64).unwrap_or(u64::MAX);
        let lease = self.lent.lock().get(&number).cloned().ok_or_else(|| Error::data("the connection is closed"))?;
        let mut connection = lease.lock();
        match (method, &arguments[1..]) {
            ("close", []) => drop(self.lent.lock().remove(&number)),
            ("begin", []) => connection.begin(None)?,
            ("commit", []) => connection.commit()?,
            ("rollback", []) => connection.rollback()?,
            ("execute", [Json::String(sql), Json::Array(parameters), timeout]) => {
                let mut patience = self.patience.clone();
                patience.timeout = Duration::from_secs(timeout.as_u64().unwrap_or_default());
                connection.set_patience(patience);
                return Ok(result(&connection.query(sql, &parameters.iter().map(parameter).collect::<Vec<_>>())?));
            }
            _ => return Err(Error::data(format_args!("a connection has no method {method} with these arguments"))),
        }
        Ok(Json::Null)
    }
}

/// From its JDBC type's number, and its text or null.
fn parameter(json: &Json) -> Parameter {
    let kind = SqlType::from_code(json[0].as_i64().unwrap_or_default() as i32);
    Parameter { value: json[1].as_str().map(|text| kind.read(text)).into(), kind }
}

fn result(found: &Rows) -> Json {
    let column = |it: &Column| json!([it.name, it.kind as i32, it.precision, it.scale]);
    let cell = |value: &Value| {
        let mut text = String::new();
        match value {
            Value::Null => return Json::Null,
            Value::Timestamp(_) => text = value.to_string(),
            other => push_text(other, &mut text),
        }
        text.into()
    };
    let rows: Json = found.rows.iter().map(|row| row.iter().map(cell).collect::<Json>()).collect();
    json!({"columns": found.columns.iter().map(column).collect::<Json>(), "rows": rows, "changed": found.changed})
}
