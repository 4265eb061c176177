use super::POOL;
use crate::component::database::{Connection, DBCPService, Patience, Place, SqlResult, TableEntry, listed};
use crate::component::records::{RECORD_COUNT, RecordSetWriterFactory};
use crate::prelude::*;
use crate::record::{DataType, Field, Record, Schema, Value};

/// Each fact's attribute, and its field in a record.
const FACTS: [(&str, &str); 7] = [
    ("db.table.name", "tableName"),
    ("db.table.catalog", "catalog"),
    ("db.table.schema", "schemaName"),
    ("db.table.fullname", "fullName"),
    ("db.table.type", "tableType"),
    ("db.table.remarks", "remarks"),
    ("db.table.count", "rowCount"),
];

processor! {
    /// Lists the tables of a database that it has not listed yet.
    ListDatabaseTables = spec(STANDARD).source()
        .keeps_state(StateScope::Cluster, "Under each table's full name, when it was listed, in epoch milliseconds.")
        .writes(FACTS[0].0, "The table's name.")
        .writes(FACTS[1].0, "Its catalog, if it has one.")
        .writes(FACTS[2].0, "Its schema, if it has one.")
        .writes(FACTS[3].0, "All three, with dots between them.")
        .writes(FACTS[4].0, "Such as `TABLE` or `VIEW`.")
        .writes(FACTS[5].0, "Its comment.")
        .writes(FACTS[6].0, "How many rows it has, if that is asked for.")
        .writes(RECORD_COUNT, "With a writer, how many tables are listed.");
    properties {
        /// The database.
        pool: Service<dyn DBCPService> = key(POOL).formerly("list-db-tables-db-connection"),
        /// The catalog, which MySQL calls a database.
        catalog: Option<Text> = key("Catalog").formerly("list-db-tables-catalog"),
        /// The schemas, as a pattern for `LIKE`.
        schemas: Option<Like> = key("Schema Pattern").formerly("list-db-tables-schema-pattern"),
        /// The tables, as a pattern for `LIKE`.
        names: Option<Like> = key("Table Name Pattern").formerly("list-db-tables-name-pattern"),
        /// The kinds of table, with commas between them.
        kinds: Text = key("Table Types").formerly("list-db-tables-types").default("TABLE"),
        /// Whether rows are counted, which reads each table.
        counts: bool = key("Include Count").formerly("list-db-include-count").default("false"),
        /// Writes one FlowFile with a record for each table, in place of a FlowFile for each.
        writer: Option<Service<dyn RecordSetWriterFactory>> = key("Record Writer").formerly("record-writer"),
        /// After how long a table is listed again. Zero is never.
        refresh: Duration = key("Refresh Interval").formerly("list-db-refresh-interval").default("0 sec"),
    }
    relationships {
        /// The tables.
        SUCCESS = "success",
    }
}

struct Like(regex::Regex);

impl crate::component::Value for Like {
    fn parse(text: &str) -> Result<Self, Cause> {
        let (mut pattern, mut chars) = (String::new(), text.chars());
        while let Some(c) = chars.next() {
            pattern += &match c {
                '%' => ".*".to_owned(),
                '_' => ".".to_owned(),
                '\\' => regex::escape(&chars.next().unwrap_or(c).to_string()),
                other => regex::escape(&other.to_string()),
            };
        }
        let pattern = if text.is_empty() { String::new() } else { format!("(?s)^{pattern}$") };
        regex::Regex::new(&pattern).map(Self).map_err(|error| Cause::invalid(error, "shorten the pattern"))
    }
}

impl Processor for ListDatabaseTables {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let (none, now) = (Attributes::default(), session.now().as_millisecond());
        let mut connection = self.pool.connect(&none, Patience::of(session.context(), Duration::ZERO))?;
        let mut tables = connection.tables()?;
        tables.retain(|table| self.is_wanted(table));
        tables
            .sort_by_key(|table| (table.kind.clone(), table.catalog.clone(), table.schema.clone(), table.name.clone()));
        let (mut state, mut listing) = (StateMap::clone(&session.state(StateScope::Cluster)), Vec::new());
        for TableEntry { catalog, schema, name, kind, remarks } in tables {
            let place = Place { catalog, schema, name };
            let age = state.get(&place.to_string()).and_then(|then| Some(now.saturating_sub(then.parse().ok()?)));
            if age.is_some_and(|age| self.refresh.is_zero() || i128::from(age) < self.refresh.as_millis() as i128) {
                continue;
            }
            let count = match self.counts.then(|| count(&mut **connection, &place)).transpose() {
                Err(error) if !error.is_transient() && !error.is_cancellation() => {
                    session.log(Level::Error, format_args!("cannot count the rows of {place}: {error}"));
                    continue;
                }
                count => count?.flatten(),
            };
            state.insert(place.to_string(), now.to_string());
            let full = Text::from(place.to_string());
            let texts = [Some(place.name), place.catalog, place.schema, Some(full), Some(kind), remarks];
            listing.push(texts.into_iter().map(Value::from).chain([count.into()]).collect());
        }
        if listing.is_empty() {
            return Ok(());
        }
        for file in self.flowfiles(listing)? {
            session.report(TransitKind::Receive, &file, self.pool.url(&none));
            session.route(file, SUCCESS);
        }
        session.set_state(StateScope::Cluster, state);
        Ok(())
    }
}

impl ListDatabaseTables {
    /// As in JDBC, a database with no catalogs or no schemas ignores that filter.
    fn is_wanted(&self, table: &TableEntry) -> bool {
        let fits = |pattern: &Option<Like>, name: &str| pattern.iter().all(|pattern| pattern.0.is_match(name));
        self.catalog.iter().zip(&table.catalog).all(|(wanted, own)| wanted.is_empty() || wanted == own)
            && table.schema.iter().all(|schema| fits(&self.schemas, schema))
            && fits(&self.names, &table.name)
            && listed(Some(&self.kinds)).iter().any(|kind| kind.eq_ignore_ascii_case(&table.kind))
    }

    fn flowfiles(&self, listing: Vec<Vec<Value>>) -> Result<Vec<FlowFile>> {
        let Some(writer) = &self.writer else {
            let file = |facts: &Vec<Value>| {
                let known = FACTS.iter().zip(facts).filter(|(_, fact)| !fact.is_null());
                known.fold(FlowFile::new(""), |file, ((name, _), fact)| file.with(*name, fact.to_string()))
            };
            return Ok(listing.iter().map(file).collect());
        };
        let field = |name| Field::new(name, if name == "rowCount" { DataType::Long } else { DataType::String });
        let (schema, mut file) = (Schema::new(FACTS.map(|(_, name)| field(name)))?, FlowFile::new(""));
        let mut records = writer.create(file.attributes(), schema.clone())?;
        listing.into_iter().try_for_each(|facts| records.write(&Record::new(schema.clone(), facts)))?;
        records.finish_into(&mut file)?;
        Ok(vec![file])
    }
}

fn count(connection: &mut dyn Connection, place: &Place) -> SqlResult<Option<i64>> {
    let table = place.join(|part| connection.lexicon().quote(part));
    Ok(connection.query(&format!("SELECT COUNT(1) FROM {table}"), &[])?.first_value().and_then(Value::as_long))
}
