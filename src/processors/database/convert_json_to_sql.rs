use serde_json::Value as Json;

use super::{content_text, optional};
use crate::component::database::{
    DBCPService, Dialect, Matching, Naming, Operation, Pairs, Patience, Place, PlaceProperties, Recent, SqlError,
    SqlResult, SqlType, Table, TableColumn, UnmatchedColumn, UnmatchedField, is_plain_name, listed,
};
use crate::component::{FRAGMENT_COUNT, FRAGMENT_ID, FRAGMENT_INDEX};
use crate::flowfile::new_uuid;
use crate::prelude::*;
use crate::record::Value;

processor! {
    /// Turns a JSON object, or each of an array's, into a statement with parameters for PutSQL. NiFi 2 has dropped it.
    ///
    /// As in NiFi, a text is cut to the size of its column. Unlike in NiFi, a key is never cut, an `UPDATE` names its
    /// key columns as the table does and needs them all, and a `statement.type` that names no statement fails, where
    /// NiFi deletes.
    ConvertJSONToSQL = spec(STANDARD).needs_input()
        .writes("sql.args.N.type", "The number of the parameter's JDBC type.")
        .writes("sql.args.N.value", "Its value, unless that is null.")
        .writes("sql.table", "The table.")
        .writes("sql.catalog", "Its catalog, if one is named.")
        .writes(FRAGMENT_ID, "The same for all statements of one FlowFile.")
        .writes(FRAGMENT_INDEX, "The statement's place among them, from 0.")
        .writes(FRAGMENT_COUNT, "How many they are.")
        .writes(MIME_TYPE, "`text/plain`.");
    properties {
        /// The database, which is asked for the table's columns.
        pool: Service<dyn DBCPService> = key("JDBC Connection Pool"),
        /// The statement that is written.
        statement: Statement = key("Statement Type"),
        place: PlaceProperties = group(),
        /// Whether names match in any letter case, and without underscores.
        translates: bool = key("Translate Field Names").default("true"),
        /// What a field with no column leads to.
        fields: UnmatchedField = key("Unmatched Field Behavior").default("Ignore Unmatched Fields"),
        /// What a required column with no field leads to.
        columns: UnmatchedColumn = key("Unmatched Column Behavior").default("Fail on Unmatched Columns"),
        /// The columns that find a row, with commas between them. Without it, the primary key.
        keys: Option<Expr<Text>> = key("Update Keys").non_empty(),
        /// Whether the columns' names are quoted. One that is no plain word always is.
        quotes_columns: bool = key("jts-quoted-identifiers").default("false"),
        /// Whether the table's name is.
        quotes_table: bool = key("jts-quoted-table-identifiers").default("false"),
        /// What the attributes' names start with.
        prefix: Expr<Text> = key("jts-sql-param-attr-prefix").default("sql").non_empty(),
        /// How many tables' columns are remembered.
        cache_size: u32 = key("table-schema-cache-size").default("100"),
    }
    relationships {
        /// The statements.
        SQL = "sql",
        /// The FlowFile that they were made from.
        ORIGINAL = "original",
        /// It is not JSON, or does not fit the table.
        _FAILURE = "failure",
    }
    state {
        tables: Recent<(Text, Place), Arc<Table>>,
    }
}

choices!(Statement {
    Update = "UPDATE",
    Insert = "INSERT",
    Delete = "DELETE",
    /// The attribute names one of those.
    ByAttribute = "Use statement.type Attribute",
});

impl Processor for ConvertJSONToSQL {
    fn start(&mut self, _: &Context) -> Result<()> {
        self.tables.clear();
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let statements = match self.convert(session.context(), &file) {
            Ok(statements) => statements,
            Err(error) => return session.fail_unless_cancelled(file, error.into()),
        };
        let (id, count) = (new_uuid(), statements.len());
        let mark = |file: FlowFile| file.with(FRAGMENT_ID, &id).with(FRAGMENT_COUNT, count);
        for (index, statement) in statements.into_iter().enumerate() {
            session.route(mark(statement).with(FRAGMENT_INDEX, index), SQL);
        }
        session.route(mark(file), ORIGINAL);
        Ok(())
    }
}

impl ConvertJSONToSQL {
    fn convert(&self, context: &Context, file: &FlowFile) -> SqlResult<Vec<FlowFile>> {
        let (attributes, prefix) = (file.attributes(), self.prefix.eval(file)?);
        let place = self.place.evaluate(file)?;
        let table = self.tables.get_or((self.pool.choice(attributes), place.clone()), self.cache_size, || {
            place.find(&mut **self.pool.connect(attributes, Patience::of(context, Duration::ZERO))?)
        })?;
        let objects = match serde_json::from_str(&content_text(file)?).map_err(SqlError::data)? {
            Json::Array(objects) => objects,
            object => vec![object],
        };
        let naming = Naming::translating(self.translates);
        let matching = Matching { table: &table, naming, fields: self.fields, columns: self.columns, context };
        let name = place.join(|part| spell(&table, part, self.quotes_table));
        let convert = |object: &Json| -> SqlResult<FlowFile> {
            let members: Vec<_> = object.as_object().into_iter().flatten().collect();
            let pairs = matching.pair(members.iter().map(|(name, _)| name.as_str()))?;
            let (sql, [values, keys]) = self.write(&matching, &name, pairs, file)?;
            let mut statement =
                file.child(sql).with(MIME_TYPE, "text/plain").with(format!("{prefix}.table"), &place.name);
            place.catalog.iter().for_each(|catalog| statement.set(format!("{prefix}.catalog"), catalog));
            for (at, (position, column)) in values.iter().chain(&keys).enumerate() {
                let (name, size) = (format!("{prefix}.args.{}", at + 1), column.size.filter(|_| at < values.len()));
                statement.set(format!("{name}.type"), column.kind as i32);
                match text(members[*position].1, column.kind, size) {
                    Some(text) => statement.set(format!("{name}.value"), text),
                    None => statement.unset(&format!("{name}.value")),
                }
            }
            Ok(statement)
        };
        objects.iter().map(convert).collect()
    }

    /// The statement, with the pairs that give it values and those that find its rows.
    fn write<'a>(
        &self,
        matching: &Matching<'a>,
        table: &str,
        pairs: Pairs<'a>,
        file: &FlowFile,
    ) -> Result<(String, [Pairs<'a>; 2])> {
        let names = |pairs: &[(usize, &TableColumn)]| -> Vec<_> {
            pairs.iter().map(|(_, column)| spell(matching.table, &column.name, self.quotes_columns)).collect()
        };
        let kind = match self.statement {
            Statement::ByAttribute => file.get("statement.type").unwrap_or_default().into(),
            fixed => fixed.into_text(),
        };
        match Operation::named(&kind) {
            Some(Operation::Insert) => {
                matching.check_required(&pairs)?;
                Ok((Dialect::insert(table, &names(&pairs)), [pairs, Vec::new()]))
            }
            Some(Operation::Update) => {
                let [values, keys] = matching.split_by_keys(&listed(optional(&self.keys, file)?.as_deref()), pairs)?;
                let (set, condition) = (names(&values).join(" = ?, "), names(&keys).join(" = ? AND "));
                Ok((format!("UPDATE {table} SET {set} = ? WHERE {condition} = ?"), [values, keys]))
            }
            Some(Operation::Delete) => {
                matching.check_required(&pairs)?;
                Ok((format!("DELETE FROM {table} WHERE {} = ?", names(&pairs).join(" = ? AND ")), [Vec::new(), pairs]))
            }
            _ => Err(Error::data(format_args!("statement.type is {kind:?}, and not INSERT, UPDATE or DELETE"))),
        }
    }
}

fn spell(table: &Table, name: &str, quotes: bool) -> String {
    if quotes || !is_plain_name(name) { table.lexicon.quote(name) } else { name.to_owned() }
}

/// Where NiFi gives an empty text for an object or an array, this gives its JSON.
fn text(json: &Json, kind: SqlType, size: Option<usize>) -> Option<String> {
    let text = match json {
        Json::Null => return None,
        Json::Bool(truth) if kind == SqlType::Bit || kind.is_integer() || kind.is_fractional() => {
            u8::from(*truth).to_string()
        }
        Json::Array(_) | Json::Object(_) => json.to_string(),
        scalar => Value::from_json(scalar).to_string(),
    };
    Some(match size.filter(|_| kind.is_text()) {
        Some(size) => text.chars().take(size).collect(),
        None => text,
    })
}
