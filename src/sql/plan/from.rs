//! The tables of a `FROM` clause.

use super::join::Joining;
use super::{Column, Planner, Relation, Term, Visible, joined};
use crate::flowfile::Text;
use crate::java::text::equals_ignore_case;
use crate::sql::syntax::{Alias, Expr, Join, Table};
use crate::sql::types::Type;
use crate::sql::{Error, Result};

/// A `FROM` clause, with the order in which Calcite gives its rows.
#[derive(Default)]
pub(super) struct Tables {
    pub sql: String,
    /// The keys on which Calcite would merge the last join.
    pub merge_keys: Vec<String>,
    /// Each row's place in each source.
    pub places: Vec<String>,
}

impl Planner {
    pub(super) fn tables(&mut self, joins: &[Join]) -> Result<Tables> {
        let mut tables = Tables::default();
        for (number, join) in joins.iter().enumerate() {
            let left = self.scope().visible.len();
            let mut joining = self.table(join, &mut tables.places)?;
            if number == 0 {
                tables.sql = joining.table();
                continue;
            }
            self.rescans |= !matches!(join.table, Table::Unnest { .. });
            for (at, visible) in self.scope().visible.iter_mut().enumerate() {
                visible.column.term.nullable |=
                    join.kind == "FULL" || join.kind == if at < left { "RIGHT" } else { "LEFT" };
            }
            self.join_condition(&join.condition, left, &mut joining)?;
            tables.sql = match (join.kind, &join.table, tables.places.first_chunk()) {
                // CROSS keeps SQLite from putting the elements of an array before the rows that hold it.
                ("INNER", Table::Unnest { .. }, _) => joining.after(&tables.sql, "CROSS"),
                ("RIGHT" | "FULL", Table::Named(_), Some(places)) if number == 1 => {
                    joining.after_by_places(&tables.sql, join.kind, places)
                }
                _ => joining.after(&tables.sql, join.kind),
            };
            tables.merge_keys = if matches!(join.kind, "INNER" | "LEFT") { joining.merge_keys } else { Vec::new() };
        }
        Ok(tables)
    }

    /// Makes a table's columns visible.
    fn table(&mut self, join: &Join, places: &mut Vec<String>) -> Result<Joining> {
        self.aliases += 1;
        let (alias, mut source) = (format!("a{}", self.aliases), None);
        let Relation { sql, mut columns } = match &join.table {
            Table::Named(name) => match self.named.iter().rfind(|(known, _)| equals_ignore_case(known, name)) {
                Some((_, relation)) => relation.clone(),
                None => {
                    let (at, relation) = self.source(name)?;
                    source = Some(at);
                    relation
                }
            },
            Table::Derived(query) => {
                // It sees the queries around this one, but not the tables beside it.
                let own = self.scopes.pop();
                let relation = self.query(query)?;
                self.scopes.extend(own);
                Relation { sql: format!("({})", relation.sql), ..relation }
            }
            Table::Unnest { array, numbered } => self.unnest(array, *numbered, &join.alias.name)?,
        };
        rename(&mut columns, &join.alias)?;
        match join.table {
            Table::Unnest { .. } => places.push(format!("{alias}.c1")),
            _ => places.extend(source.map(|_| format!("{alias}.place"))),
        }
        self.scope().visible.extend(columns.into_iter().enumerate().map(|(at, mut column)| {
            column.term.sql = format!("{alias}.c{at}");
            Visible { table: join.alias.name.clone(), column, source: source.map(|source| (source, at)), merged: false }
        }));
        Ok(Joining::new(sql, alias))
    }

    fn source(&self, name: &str) -> Result<(usize, Relation)> {
        let schemas = &self.plan.schemas;
        let at = schemas.iter().position(|(known, _)| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::invalid(format_args!("there is no table {name}, only {}", joined(schemas, |table| table.0.into())))
        })?;
        let columns = schemas[at].1.fields().iter().map(|field| {
            let term =
                Term { from_field: true, ..Term::new(String::new(), Type::of_field(&field.data_type), field.nullable) };
            Column { name: field.name.clone(), origin: Some(field.name.clone()), term }
        });
        Ok((at, Relation { sql: format!("t{at}"), columns: columns.collect() }))
    }

    fn unnest(&mut self, array: &Expr, numbered: bool, name: &Text) -> Result<Relation> {
        let array = self.term(array)?;
        let Type::Array(element) = array.kind else {
            return Err(Error::unsupported(format_args!("UNNEST of {}", array.kind)));
        };
        let sql = format!("elements{}({})", self.plan.unnested.len(), array.sql);
        self.plan.unnested.push((*element).clone());
        let columns =
            [(name.clone(), *element), ("ORDINALITY".into(), Type::INT)].into_iter().take(1 + usize::from(numbered));
        let columns =
            columns.map(|(name, kind)| Column { name, origin: None, term: Term::new(String::new(), kind, true) });
        Ok(Relation { sql, columns: columns.collect() })
    }
}

pub(super) fn rename(columns: &mut [Column], alias: &Alias) -> Result<()> {
    if !alias.columns.is_empty() && alias.columns.len() != columns.len() {
        return Err(Error::invalid(format_args!("{} must name {} columns", alias.name, columns.len())));
    }
    columns.iter_mut().zip(&alias.columns).for_each(|(column, name)| column.name = name.clone());
    Ok(())
}
