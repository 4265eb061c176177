//! What PostgreSQL says of its tables.

use super::types;
use crate::component::database::{Connection, Lexicon, Place, SqlResult, SqlType, Table, TableColumn, TableEntry};
use crate::record::Value;

/// `COPY` differs from `INSERT` for views, rules, row security, triggers, and identities that may not be given.
const COLUMNS: &str = "
    SELECT n.nspname::text, a.attname::text,
        (CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.oid END)::int8,
        (CASE t.typtype WHEN 'd' THEN t.typtypmod ELSE a.atttypmod END)::int8,
        t.typcategory = 'A', NOT a.attnotnull, a.atthasdef OR a.attidentity <> '',
        EXISTS (SELECT 1 FROM pg_index i WHERE i.indrelid = c.oid AND i.indisprimary AND a.attnum = ANY (i.indkey)),
        c.relkind IN ('r', 'p') AND NOT c.relhasrules AND NOT c.relrowsecurity AND a.attidentity <> 'a'
            AND NOT EXISTS (SELECT 1 FROM pg_trigger g WHERE g.tgrelid = c.oid AND NOT g.tgisinternal)
            AND version() LIKE 'PostgreSQL%'
    FROM pg_class c
        JOIN pg_namespace n ON n.oid = c.relnamespace
        JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
        JOIN pg_type t ON t.oid = a.atttypid
    WHERE c.relname = ? AND c.relkind IN ('r', 'p', 'v', 'f', 'm')
        AND COALESCE(n.nspname = COALESCE(?::text, NULLIF(?::text, current_database())), pg_table_is_visible(c.oid))
    ORDER BY a.attnum";

const TABLES: &str = "
    SELECT NULL, n.nspname::text, c.relname::text,
        CASE WHEN n.nspname ~ '^pg_temp_' THEN 'TEMPORARY '
            WHEN n.nspname ~ '^pg_' OR n.nspname = 'information_schema' THEN 'SYSTEM ' ELSE '' END
        || CASE c.relkind WHEN 'r' THEN 'TABLE' WHEN 'p' THEN 'PARTITIONED TABLE' WHEN 'v' THEN 'VIEW'
            WHEN 'm' THEN 'MATERIALIZED VIEW' WHEN 'f' THEN 'FOREIGN TABLE' WHEN 'S' THEN 'SEQUENCE' ELSE 'INDEX' END,
        obj_description(c.oid, 'pg_class')
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f', 'S', 'i')";

/// With no schema, a catalog that is not the connection's database is taken for one, as it is in a statement.
pub fn table(connection: &mut dyn Connection, place: &Place) -> SqlResult<Option<Table>> {
    let parameters = [place.name.clone().into(), place.schema.clone().into(), place.catalog.clone().into()];
    let (found, lexicon) = (connection.query(COLUMNS, &parameters)?.rows, Lexicon::PostgreSql);
    let Some(schema) = found.first().and_then(|row| row[0].as_str()) else { return Ok(None) };
    // What the search path found is left to it, since that may differ from one connection or FlowFile to the next.
    let is_named = place.schema.is_some() || place.catalog.as_deref() == Some(schema);
    let name = Place { schema: is_named.then(|| schema.into()), ..place.clone() };
    let name = Place { catalog: place.schema.as_ref().and(place.catalog.clone()), ..name };
    let columns = found.iter().map(|row| column(row)).collect();
    Ok(Some(Table { name: name.join(|part| lexicon.quote(part)), columns, lexicon }))
}

fn column(row: &[Value]) -> TableColumn {
    let (number, holds) = (|at: usize| row[at].as_long().unwrap_or_default(), |at: usize| row[at] == true.into());
    let kind = if holds(4) { SqlType::Array } else { types::column(number(2) as i32, number(3) as i32).kind };
    TableColumn {
        name: row[1].as_str().unwrap_or_default().into(),
        kind,
        size: usize::try_from(number(3) - 4).ok().filter(|_| kind.is_text()),
        nullable: holds(5),
        has_default: holds(6),
        is_key: holds(7),
        loadable: holds(8),
    }
}

pub fn tables(connection: &mut dyn Connection) -> SqlResult<Vec<TableEntry>> {
    Ok(connection.query(TABLES, &[])?.rows.iter().map(|row| TableEntry::of(row)).collect())
}
