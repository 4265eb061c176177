//! Lookups in a table.

use crate::component::database::{DBCPService, Patience, Recent, Rows, check_name, listed};
use crate::component::lookup::{Coordinates, LookupService, RecordLookupService, StringLookupService};
use crate::component::records::DecimalDefaults;
use crate::prelude::*;
use crate::record::{Field, Record, Schema, Value};

const PACKAGE: &str = "org.apache.nifi.lookup.db";
const BUNDLE: &str = "nifi-lookup-services-nar";

/// By the database, the statement and the key: when it was found, and what.
type Cache = Recent<[Text; 3], (Timestamp, Value)>;

properties! {
    Search {
        /// The database.
        pool: Service<dyn DBCPService> = key("Database Connection Pooling Service").formerly("dbrecord-lookup-dbcp-service"),
        /// The table. What an expression gives must be no more than a name.
        table: Expr<Text> = key("Table Name").formerly("dbrecord-lookup-table-name").non_empty(),
        /// The column that holds the keys.
        column: Env<Text> = key("Lookup Key Column").formerly("dbrecord-lookup-key-column").non_empty(),
        /// How many found values are remembered.
        cache_size: Env<u32> = key("Cache Size").formerly("dbrecord-lookup-cache-size").default("0"),
        /// Whether they are forgotten when the service is enabled.
        clears: bool = key("Clear Cache on Enabled").formerly("dbrecord-lookup-clear-cache-on-enabled").default("true"),
        /// How long a value is remembered.
        expiry: Option<Env<Duration>> = key("Cache Expiration"),
        context: Arc<Context> = group(),
    }
}

impl Search {
    fn enable(&self, cache: &Cache) -> Result<()> {
        if self.clears {
            cache.clear();
        }
        Ok(())
    }

    /// `read` is given the first row, if there is one.
    fn find(
        &self,
        cache: &Cache,
        columns: &str,
        coordinates: Coordinates,
        attributes: &Attributes,
        read: impl FnOnce(Rows) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        let (key, now) = (coordinates.key()?, self.context.now());
        if key.trim().is_empty() {
            return Ok(None);
        }
        let sql = format!("SELECT {columns} FROM {} WHERE {} = ?", check_name(&self.table, attributes)?, *self.column);
        let entry = [self.pool.choice(attributes), Text::new(&sql), key.clone()];
        let expiry = self.expiry.as_deref().filter(|expiry| !expiry.is_zero());
        let is_fresh = |since: Timestamp| expiry.is_none_or(|it| now.duration_since(since).unsigned_abs() < *it);
        if let Some((_, known)) = cache.get(&entry).filter(|(since, _)| is_fresh(*since)) {
            return Ok(Some(known));
        }
        let (key, mut rows) = (coordinates.get(crate::component::lookup::KEY).cloned(), Rows::first_only());
        let mut connection = self.pool.connect(attributes, Patience::of(&self.context, Duration::ZERO))?;
        connection.execute(&sql, &[key.into()], &mut rows)?;
        Ok(read(rows)?.inspect(|found| cache.put(entry, (now, found.clone()), *self.cache_size)))
    }
}

service! {
    /// Finds the first row of a table whose key column has the coordinate `key`, as a record.
    DatabaseRecordLookupService = spec(PACKAGE).bundle(BUNDLE);
    provides [dyn LookupService, dyn RecordLookupService];
    properties {
        search: Search = group(),
        /// The record's columns, with commas between them. Without it, all.
        columns: Option<Expr<Text>> = key("Lookup Value Columns").formerly("dbrecord-lookup-value-columns").non_empty(),
        decimals: DecimalDefaults = group(),
    }
    state {
        cache: Cache,
    }
}

impl ControllerService for DatabaseRecordLookupService {
    fn enable(&self, _: &Context) -> Result<()> {
        self.search.enable(&self.cache)
    }
}

impl RecordLookupService for DatabaseRecordLookupService {}

impl LookupService for DatabaseRecordLookupService {
    fn lookup(&self, coordinates: Coordinates, attributes: &Attributes) -> Result<Option<Value>> {
        let named = self.columns.as_ref().map(|columns| columns.eval_with(attributes)).transpose()?;
        let named = listed(named.as_deref().map(Text::as_str)).join(",");
        self.search.find(
            &self.cache,
            if named.is_empty() { "*" } else { &named },
            coordinates,
            attributes,
            |mut found| {
                let Some(values) = found.rows.pop() else { return Ok(None) };
                let digits = self.decimals.digits(attributes)?;
                let fields = found.columns.iter().map(|it| Field::new(it.name.clone(), it.data_type(true, digits)));
                Ok(Some(Record::new(Schema::new(fields)?, values).into()))
            },
        )
    }

    fn is_pure(&self) -> bool {
        false
    }
}

service! {
    /// Finds one column of the first row of a table whose key column has the coordinate `key`, as text.
    SimpleDatabaseLookupService = spec(PACKAGE).bundle(BUNDLE);
    provides [dyn LookupService, dyn StringLookupService];
    properties {
        search: Search = group(),
        /// The column that holds the values.
        column: Env<Text> = key("Lookup Value Column").formerly("lookup-value-column").non_empty(),
    }
    state {
        cache: Cache,
    }
}

impl ControllerService for SimpleDatabaseLookupService {
    fn enable(&self, _: &Context) -> Result<()> {
        self.search.enable(&self.cache)
    }
}

impl StringLookupService for SimpleDatabaseLookupService {}

impl LookupService for SimpleDatabaseLookupService {
    fn lookup(&self, coordinates: Coordinates, attributes: &Attributes) -> Result<Option<Value>> {
        let text = |found: Rows| Ok(found.first_value().map(|value| value.to_string().into()));
        self.search.find(&self.cache, &self.column, coordinates, attributes, text)
    }

    fn is_pure(&self) -> bool {
        false
    }
}
