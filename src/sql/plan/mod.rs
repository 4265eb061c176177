//! Resolves a query's names and types, and writes the statement that SQLite runs.

mod aggregate;
mod expression;
mod from;
mod join;
mod select;

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::functions::Function;
use super::syntax::{Query, Window};
use super::types::Type;
use super::{Error, Result};
use crate::flowfile::Text;
use crate::java::text::equals_ignore_case;
use crate::record::{Schema, Value};

/// The most bytes of one expression. Some forms repeat their operands, which nesting would compound.
const MAX_SIZE: usize = 1 << 20;
/// SQLite's limit on a table's columns, less the one that the engine adds.
const MAX_FIELDS: usize = 1999;

/// A statement and all that it refers to: the parameters `?1`…, the functions `f0`…, and the tables `source0`… and
/// `elements0`….
#[derive(Default)]
pub struct Plan {
    pub sql: String,
    pub columns: Vec<Column>,
    pub schemas: Vec<(&'static str, Arc<Schema>)>,
    /// By a key that makes equal expressions come out as equal text. `None` is the time at which the query runs.
    pub parameters: IndexMap<String, (Option<Value>, Type)>,
    pub functions: IndexMap<String, Callable>,
    /// The type of the elements of each array that is unnested.
    pub unnested: Vec<Type>,
    /// Whether a window has a frame, which rows may leave again.
    pub sliding: bool,
}

pub enum Callable {
    Scalar(Function),
    /// An aggregate that folds its values with a function of two.
    Fold(Function),
    /// An aggregate that makes an array of its values, which have this type.
    Gather(Type),
    /// The place of a group in Java's `HashMap`, from the number of groups and its keys, which have these types.
    Bucket(Vec<Type>),
}

/// An expression in SQLite's language.
#[derive(Debug, Clone)]
pub struct Term {
    sql: String,
    pub kind: Type,
    pub nullable: bool,
    /// Whether its type is that of a record's field, which Calcite treats apart from the same type in SQL.
    from_field: bool,
}

#[derive(Debug, Clone)]
pub struct Column {
    pub name: Text,
    /// The record's field that it is, if it is no more than that.
    pub origin: Option<Text>,
    pub term: Term,
}

/// A `SELECT` whose columns are `c0`, `c1` and so on.
#[derive(Clone)]
struct Relation {
    sql: String,
    columns: Vec<Column>,
}

/// A column that an expression can name.
#[derive(Clone)]
struct Visible {
    table: Text,
    column: Column,
    /// The source and the position in it, if it is read straight from one.
    source: Option<(usize, usize)>,
    /// Whether `USING` has merged it into another, so that only its table's name reaches it.
    merged: bool,
}

/// What is known about the `SELECT` that is being planned.
#[derive(Default)]
struct Scope {
    visible: Vec<Visible>,
    windows: Vec<(Text, Window)>,
    /// The items of the select list, which `ORDER BY` may name.
    aliases: Vec<Column>,
    group_keys: Vec<String>,
    /// The columns that have been used outside any aggregate and any key of the grouping.
    ungrouped: Vec<Text>,
    aggregated: bool,
    windowed: bool,
}

#[derive(Default)]
struct Planner {
    plan: Plan,
    scopes: Vec<Scope>,
    /// What `WITH` has named.
    named: Vec<(Text, Relation)>,
    /// The source and the position of each field that the query uses.
    used: BTreeSet<(usize, usize)>,
    aliases: usize,
    /// Whether SQLite may go through a source more than once.
    rescans: bool,
}

impl Plan {
    pub fn new(query: &Query, schemas: Vec<(&'static str, Arc<Schema>)>) -> Result<Self> {
        if schemas.iter().any(|(_, schema)| schema.fields().len() > MAX_FIELDS) {
            return Err(Error::unsupported(format_args!("a table of more than {MAX_FIELDS} columns")));
        }
        let mut planner = Planner { plan: Self { schemas, ..Self::default() }, ..Planner::default() };
        let Relation { sql, columns } = planner.query(query)?;
        // A source is a stream. To go through it again, or to index it, SQLite keeps the columns that are used.
        let keeping = if planner.rescans { "MATERIALIZED" } else { "NOT MATERIALIZED" };
        let sources = joined(0..planner.plan.schemas.len(), |source| {
            let used = planner.used.range((source, 0)..(source + 1, 0));
            let fields: String = used.map(|(_, at)| format!(", c{at}")).collect();
            format!("t{source} AS {keeping} (SELECT rowid AS place{fields} FROM source{source})")
        });
        Ok(Self { sql: format!("WITH {sources} {sql}"), columns, ..planner.plan })
    }
}

impl Term {
    fn new(sql: String, kind: Type, nullable: bool) -> Self {
        Self { sql, kind, nullable, from_field: false }
    }

    /// The expression as it is compared, grouped and sorted. A decimal is text to SQLite.
    fn key(&self) -> String {
        match self.kind {
            Type::Decimal(..) => format!("({} COLLATE decimal)", self.sql),
            _ => self.sql.clone(),
        }
    }
}

impl Planner {
    fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("an expression lies in a query")
    }

    fn parameter(&mut self, value: Option<Value>, kind: Type) -> Term {
        let nullable = value == Some(Value::Null);
        let (at, _) = self.plan.parameters.insert_full(format!("{value:?} {kind:?}"), (value, kind.clone()));
        Term::new(format!("?{}", at + 1), kind, nullable)
    }

    /// The name under which SQLite knows a function.
    fn declare(&mut self, key: String, callable: Callable) -> String {
        format!("f{}", self.plan.functions.insert_full(key, callable).0)
    }

    fn column(&mut self, table: Option<&str>, name: &str) -> Result<Column> {
        for depth in (0..self.scopes.len()).rev() {
            let scope = &self.scopes[depth];
            if let Some(alias) =
                scope.aliases.iter().find(|alias| table.is_none() && equals_ignore_case(&alias.name, name))
            {
                return Ok(alias.clone());
            }
            if let Some(at) = find(&scope.visible, table, name)? {
                return Ok(self.mention(depth, at));
            }
        }
        let table = table.map(|table| format!("{table}.")).unwrap_or_default();
        let known = joined(self.scope().visible.iter().take(20), |visible| visible.column.name.to_string());
        Err(Error::invalid(format_args!("there is no column {table}{name} among [{known}]")))
    }

    fn mention(&mut self, depth: usize, at: usize) -> Column {
        let scope = &mut self.scopes[depth];
        let Visible { column, source, .. } = &scope.visible[at];
        self.used.extend(*source);
        if !scope.group_keys.contains(&column.term.sql) {
            scope.ungrouped.push(column.name.clone());
        }
        column.clone()
    }
}

/// Names match in any case, quoted or not. Among a table's fields that differ only in case, the exact one is meant.
fn find(visible: &[Visible], table: Option<&str>, name: &str) -> Result<Option<usize>> {
    let reaches = |known: &Visible| table.map_or(!known.merged, |table| equals_ignore_case(table, &known.table));
    let mut found: Vec<_> = (0..visible.len())
        .filter(|at| reaches(&visible[*at]) && equals_ignore_case(&visible[*at].column.name, name))
        .collect();
    if found.iter().any(|at| visible[*at].table != visible[found[0]].table) {
        return Err(Error::invalid(format_args!(
            "more than one table has a column {name}; put the table's name before it"
        )));
    }
    found.sort_by_key(|at| visible[*at].column.name != name);
    Ok(found.first().copied())
}

fn joined<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

/// A clause, or nothing if it has no content.
fn clause(words: &str, content: &str) -> String {
    if content.is_empty() { String::new() } else { format!(" {words} {content}") }
}
