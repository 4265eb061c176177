//! Processors that query and change databases.

mod arguments;
mod convert_json_to_sql;
mod execute_sql;
mod execute_sql_record;
mod execution;
mod generate_table_fetch;
mod list_database_tables;
mod maxima;
mod output;
mod polling;
mod put_database_record;
mod put_sql;
mod query_database_table;
mod query_database_table_record;
mod update_database_table;

use crate::component::database::{SqlError, SqlResult};
use crate::expression;
use crate::prelude::*;

const POOL: &str = "Database Connection Pooling Service";

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    convert_json_to_sql::ConvertJSONToSQL::TYPE,
    execute_sql::ExecuteSQL::TYPE,
    execute_sql_record::ExecuteSQLRecord::TYPE,
    generate_table_fetch::GenerateTableFetch::TYPE,
    list_database_tables::ListDatabaseTables::TYPE,
    put_database_record::PutDatabaseRecord::TYPE,
    put_sql::PutSQL::TYPE,
    query_database_table::QueryDatabaseTable::TYPE,
    query_database_table_record::QueryDatabaseTableRecord::TYPE,
    update_database_table::UpdateDatabaseTable::TYPE,
];

/// An optional property's text. What evaluates to nothing counts as unset.
fn optional<'a>(property: &Option<Expr<Text>>, input: impl Into<expression::Context<'a>>) -> Result<Option<Text>> {
    let text = property.as_ref().map(|property| property.eval_with(input)).transpose()?;
    Ok(text.as_deref().filter(|text| !text.trim().is_empty()).cloned())
}

fn content_text(file: &FlowFile) -> SqlResult<String> {
    let bytes = file.content().bytes()?;
    Ok(str::from_utf8(&bytes).map_err(SqlError::data)?.trim_start_matches('\u{feff}').to_owned())
}

/// Whether `retry` is a way out. NiFi seldom takes it, so many flows end it and look only at `failure`.
#[derive(Default, Clone, Copy)]
struct Retry(bool);

impl Retry {
    fn of(config: &Config) -> Self {
        Self(!config.configuration().dead_ends.iter().any(|name| name == "retry"))
    }

    /// Logs the error, and routes to `retry` if a later attempt may succeed, and otherwise to `failure`.
    fn or_fail(self, session: &mut Session, file: FlowFile, error: &SqlError) {
        if self.0 && error.is_transient() {
            session.log_about(Level::Error, &file, error);
            session.route_penalized(file, Relationship::fixed("retry"));
        } else {
            session.fail(file, error);
        }
    }
}
