//! Queries: `WITH`, `SELECT`, `VALUES` and the set operations, with their order and limit.

use std::collections::HashSet;

use super::aggregate::sorted;
use super::expression::common;
use super::from::{Tables, rename};
use super::{Callable, Column, Planner, Relation, Scope, Term, Visible, clause, find, joined};
use crate::flowfile::Text;
use crate::java::text::equals_ignore_case;
use crate::record::Value;
use crate::sql::syntax::{Body, CLOCKS, Expr, Item, Query, Select, SortKey};
use crate::sql::{Error, Result};

impl Planner {
    pub(super) fn query(&mut self, query: &Query) -> Result<Relation> {
        let (outer, mut definitions) = (self.named.len(), Vec::new());
        for (alias, definition) in &query.with {
            let Relation { sql, mut columns } = self.query(definition)?;
            rename(&mut columns, alias)?;
            self.aliases += 1;
            definitions.push(format!("w{} AS ({sql})", self.aliases));
            self.named.push((alias.name.clone(), Relation { sql: format!("w{}", self.aliases), columns }));
        }
        self.scopes.push(Scope::default());
        let Relation { mut sql, columns } = match &query.body {
            Body::Select(select) => self.select(select, &query.order),
            Body::Values(rows) => self.values(rows).and_then(|rows| self.ordered(rows, &query.order)),
            Body::Set(operator, sides) => self.set(operator, sides).and_then(|rows| self.ordered(rows, &query.order)),
            Body::Nested(inner) => self.query(inner).and_then(|rows| self.ordered(rows, &query.order)),
        }?;
        self.scopes.pop();
        self.named.truncate(outer);
        if query.limit.is_some() || query.offset > 0 {
            sql += &format!(" LIMIT {} OFFSET {}", query.limit.map_or(-1, i64::from), query.offset);
        }
        if !definitions.is_empty() {
            sql = format!("SELECT * FROM (WITH {} {sql})", definitions.join(", "));
        }
        Ok(Relation { sql, columns })
    }

    fn select(&mut self, select: &Select, order: &[SortKey]) -> Result<Relation> {
        let mut tables = self.tables(&select.from)?;
        let filter = select.filter.as_ref().map(|filter| self.condition(filter)).transpose()?.unwrap_or_default();
        let mut keys = self.terms(select.group.as_deref().unwrap_or_default())?;
        let scope = self.scope();
        if scope.aggregated || scope.windowed {
            return Err(Error::invalid("an aggregate cannot stand in ON, WHERE or GROUP BY; use HAVING or a subquery"));
        }
        scope.ungrouped.clear();
        scope.group_keys = keys.iter().map(|key| key.sql.clone()).collect();
        scope.windows = select.windows.clone();

        let columns = self.items(&select.items)?;
        tables.merge_keys.extend(self.sought_key(select, &filter, &columns));
        let having = select.having.as_ref().map(|having| self.condition(having)).transpose()?.unwrap_or_default();
        let mut order = self.order(order, &columns, select.distinct)?;
        let Scope { aggregated, windowed, ref ungrouped, .. } = *self.scope();
        let grouped = aggregated || select.group.is_some() || select.having.is_some();
        if grouped && let Some(name) = ungrouped.first() {
            return Err(Error::invalid(format_args!("the column {name} is neither in GROUP BY nor in an aggregate")));
        }

        let mut distinct = if select.distinct { "DISTINCT " } else { "" };
        if select.distinct && !grouped && !windowed && !columns.is_empty() {
            (distinct, keys) = ("", columns.iter().map(|column| column.term.clone()).collect());
        }
        if !windowed && distinct.is_empty() && (!grouped || !keys.is_empty()) {
            order.extend(self.usual_order(&keys, &tables, !order.is_empty()));
        }
        // With no keys, SQLite makes one group only if the select list has an aggregate.
        let whole = if grouped && keys.is_empty() { ", count(*)" } else { "" };
        let sql = [
            format!("SELECT {distinct}{}{whole}", list(columns.iter().map(|column| &column.term))),
            clause("FROM", &tables.sql),
            clause("WHERE", &filter),
            clause("GROUP BY", &joined(&keys, Term::key)),
            clause("HAVING", &having),
            clause("ORDER BY", &order.join(", ")),
        ];
        Ok(Relation { sql: sql.concat(), columns })
    }

    /// SQL leaves open the order of rows that no `ORDER BY` tells apart, but flows come to rely on Calcite's: groups
    /// as Java's `HashMap` holds them, a join by its keys, and otherwise as they were read.
    fn usual_order(&mut self, keys: &[Term], tables: &Tables, is_sorted: bool) -> Vec<String> {
        /// SQLite's limit on a function's arguments lies far above this.
        const MOST_KEYS: usize = 100;
        if keys.is_empty() {
            let is_natural = !is_sorted && (!self.rescans || tables.places.len() < 2) && tables.merge_keys.is_empty();
            let keys = tables.merge_keys.iter().chain(&tables.places).filter(|_| !is_natural);
            return keys.map(|key| format!("{key} NULLS LAST")).collect();
        }
        let keys = &keys[..keys.len().min(MOST_KEYS)];
        let kinds: Vec<_> = keys.iter().map(|key| key.kind.clone()).collect();
        let bucket = self.declare(format!("bucket {kinds:?}"), Callable::Bucket(kinds));
        let bucket = format!("{bucket}(count(*) OVER (), {})", joined(keys, |key| key.sql.clone()));
        [bucket].into_iter().chain(tables.places.iter().map(|place| format!("min({place})"))).collect()
    }

    /// The column of a filter that is only `column [NOT] IN (SELECT …)`, if Calcite merges on it: when the subquery
    /// does not refer to the table, and the filter has `NOT` or the query keeps all the table's columns.
    fn sought_key(&mut self, select: &Select, filter: &str, columns: &[Column]) -> Option<String> {
        let (condition, is_negated) = match select.filter.as_ref().filter(|_| select.from.len() == 1)? {
            Expr::Call(name, operands) if name == "NOT" => (operands.first()?, true),
            plain => (plain, false),
        };
        let Expr::In(values, query) = condition else {
            return None;
        };
        let ([Expr::Column(table, name)], Body::Select(_)) = (&values[..], &query.body) else {
            return None;
        };
        let visible = &self.scope().visible;
        let key = &visible[find(visible, table.as_deref(), name).ok()??].column.term;
        let is_kept = |own: &Term| own.sql == key.sql || columns.iter().any(|column| column.term.sql == own.sql);
        let is_alone = filter.matches(key.sql.split_inclusive('.').next()?).count() == 1;
        (is_alone && (is_negated || visible.iter().all(|own| is_kept(&own.column.term)))).then(|| key.key())
    }

    fn items(&mut self, items: &[Item]) -> Result<Vec<Column>> {
        let (mut columns, mut taken) = (Vec::new(), HashSet::new());
        for item in items {
            match item {
                Item::All(table) => {
                    for mut column in self.all_columns(table.as_deref())? {
                        // Calcite numbers a name that `*` repeats: id, id0, id1.
                        let numbered = (0..).map(|number| format!("{}{number}", column.name).into());
                        let mut names = [column.name.clone()].into_iter().chain(numbered);
                        column.name = names.find(|name: &Text| !taken.contains(name)).unwrap_or_default();
                        taken.insert(column.name.clone());
                        columns.push(column);
                    }
                }
                Item::One(expression, alias) => {
                    let term = self.term(expression)?;
                    let (name, origin) = match expression {
                        Expr::Column(table, name) => {
                            (name.clone(), self.column(table.as_deref(), name).ok().and_then(|column| column.origin))
                        }
                        Expr::Call(name, arguments) if arguments.is_empty() && CLOCKS.contains(&name.as_str()) => {
                            (name.clone(), None)
                        }
                        _ => (unnamed(columns.len()), None),
                    };
                    let name = alias.clone().unwrap_or(name);
                    taken.insert(name.clone());
                    columns.push(Column { name, origin, term });
                }
            }
        }
        Ok(columns)
    }

    fn all_columns(&mut self, table: Option<&str>) -> Result<Vec<Column>> {
        let wanted =
            |visible: &Visible| table.map_or(!visible.merged, |table| equals_ignore_case(table, &visible.table));
        let visible = &self.scope().visible;
        let places: Vec<_> = (0..visible.len()).filter(|at| wanted(&visible[*at])).collect();
        match table {
            Some(table)
                if places.is_empty() && !self.plan.schemas.iter().any(|(_, schema)| schema.fields().is_empty()) =>
            {
                Err(Error::invalid(format_args!("there is no table {table}")))
            }
            _ => Ok(places.into_iter().map(|at| self.mention(self.scopes.len() - 1, at)).collect()),
        }
    }

    /// A key is a column's number, or an expression in which the select list's names come first.
    fn order(&mut self, keys: &[SortKey], columns: &[Column], distinct: bool) -> Result<Vec<String>> {
        self.scope().aliases = columns.into();
        let key = |key: &SortKey| {
            let term = match &key.key {
                Expr::Literal(Value::Int(number), _) => {
                    let column = usize::try_from(*number).ok().and_then(|number| columns.get(number.checked_sub(1)?));
                    column
                        .ok_or_else(|| Error::invalid(format_args!("there is no column {number} to sort by")))?
                        .term
                        .clone()
                }
                other => self.term(other)?,
            };
            match distinct && columns.iter().all(|column| column.term.sql != term.sql) {
                true => Err(Error::invalid("with DISTINCT, each key of ORDER BY must be in the select list")),
                false => Ok(sorted(&term, key)),
            }
        };
        keys.iter().map(key).collect()
    }

    fn ordered(&mut self, rows: Relation, order: &[SortKey]) -> Result<Relation> {
        let columns = renumbered(&rows.columns);
        let order = self.order(order, &columns, false)?.join(", ");
        Ok(Relation { sql: format!("SELECT * FROM ({}){}", rows.sql, clause("ORDER BY", &order)), columns })
    }

    fn values(&mut self, rows: &[Vec<Expr>]) -> Result<Relation> {
        let rows = rows.iter().map(|row| self.terms(row)).collect::<Result<Vec<_>>>()?;
        let (rows, terms) = self.align(rows)?;
        let columns = terms.into_iter().enumerate().map(|(at, term)| Column { name: unnamed(at), origin: None, term });
        let columns: Vec<_> = columns.collect();
        let names = joined(1..=columns.len(), |number| format!("column{number} AS c{}", number - 1));
        let rows = joined(&rows, |row| format!("({})", joined(row, Term::key)));
        Ok(Relation { sql: format!("SELECT {names} FROM (VALUES {rows})"), columns })
    }

    fn set(&mut self, operator: &str, [left, right]: &[Query; 2]) -> Result<Relation> {
        let sides = [self.subquery(left)?, self.subquery(right)?];
        let rows = sides.iter().map(|side| renumbered(&side.columns).into_iter().map(|column| column.term).collect());
        let (rows, terms) = self.align(rows.collect())?;
        let selects = [0, 1].map(|at| format!("SELECT {} FROM ({})", list(&rows[at]), sides[at].sql));
        let columns = sides[0].columns.iter().zip(terms).map(|(column, term)| Column {
            name: column.name.clone(),
            origin: None,
            term,
        });
        Ok(Relation { sql: selects.join(&format!(" {operator} ")), columns: columns.collect() })
    }

    /// Casts rows to the same types, and describes their columns.
    fn align(&mut self, mut rows: Vec<Vec<Term>>) -> Result<(Vec<Vec<Term>>, Vec<Term>)> {
        if rows.iter().any(|row| row.len() != rows[0].len()) {
            return Err(Error::invalid(
                "the rows of VALUES, UNION, INTERSECT or EXCEPT differ in their number of columns",
            ));
        }
        let mut columns = Vec::new();
        for at in 0..rows[0].len() {
            let kind = common(rows.iter().map(|row| &row[at]))?;
            rows.iter_mut().for_each(|row| row[at] = self.coerce(row[at].clone(), &kind));
            columns.push(Term::new(String::new(), kind, rows.iter().any(|row| row[at].nullable)));
        }
        Ok((rows, columns))
    }
}

fn unnamed(position: usize) -> Text {
    format!("EXPR${position}").into()
}

/// The columns as a query around their own sees them.
pub(super) fn renumbered(columns: &[Column]) -> Vec<Column> {
    let mut columns = columns.to_vec();
    columns.iter_mut().enumerate().for_each(|(at, column)| column.term.sql = format!("c{at}"));
    columns
}

/// A select list. SQLite needs a column even where the records have no field.
fn list<'a>(terms: impl IntoIterator<Item = &'a Term>) -> String {
    let list = joined(terms.into_iter().enumerate(), |(at, term)| format!("{} AS c{at}", term.key()));
    if list.is_empty() { "NULL".into() } else { list }
}
