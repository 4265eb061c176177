//! Tables and joins.

use super::{Column, Planner, Relation, Term, Visible, clause, find, joined};
use crate::flowfile::Text;
use crate::java::text::equals_ignore_case;
use crate::sql::syntax::{Alias, Condition, Expr, Join, Table};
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
        for join in joins {
            let left = self.scope().visible.len();
            let sql = self.table(join, &mut tables.places)?;
            if tables.sql.is_empty() {
                tables.sql = sql;
                continue;
            }
            self.rescans |= !matches!(join.table, Table::Unnest { .. });
            for (at, visible) in self.scope().visible.iter_mut().enumerate() {
                visible.column.term.nullable |=
                    join.kind == "FULL" || join.kind == if at < left { "RIGHT" } else { "LEFT" };
            }
            let (condition, keys) = self.join_condition(join, left)?;
            // CROSS keeps SQLite from putting the elements of an array before the rows that hold it.
            let kind =
                if matches!(join.table, Table::Unnest { .. }) && join.kind == "INNER" { "CROSS" } else { join.kind };
            tables.sql += &format!(" {kind} JOIN {sql}{}", clause("ON", &condition));
            tables.merge_keys = if matches!(kind, "INNER" | "LEFT") { keys } else { Vec::new() };
        }
        Ok(tables)
    }

    /// Makes a table's columns visible, and returns its SQL.
    fn table(&mut self, join: &Join, places: &mut Vec<String>) -> Result<String> {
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
        Ok(format!("{sql} AS {alias}"))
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

    /// The condition, and the left side's keys if it has equalities. `left` columns come from earlier tables.
    fn join_condition(&mut self, join: &Join, left: usize) -> Result<(String, Vec<String>)> {
        match &join.condition {
            Condition::None => Ok(Default::default()),
            Condition::On(condition) => {
                let parts = match condition {
                    Expr::Call(name, parts) if name == "AND" => parts.as_slice(),
                    single => std::slice::from_ref(single),
                };
                let earlier = &self.scope().visible[..left];
                let keys = parts.iter().filter_map(|part| left_key(part, earlier)).collect();
                Ok((self.condition(condition)?, keys))
            }
            Condition::Using(names) => self.using(names, left),
            Condition::Natural => {
                let (earlier, own) = self.scope().visible.split_at(left);
                let names = earlier.iter().filter(|visible| !visible.merged).map(|visible| visible.column.name.clone());
                let names: Vec<_> = names.filter(|name| matches!(find(own, None, name), Ok(Some(_)))).collect();
                self.using(&names, left)
            }
        }
    }

    /// Each pair of columns becomes one, which comes first.
    fn using(&mut self, names: &[Text], left: usize) -> Result<(String, Vec<String>)> {
        let (mut equalities, mut keys, mut merged) = (Vec::new(), Vec::new(), Vec::new());
        for name in names {
            let (earlier, own) = self.scope().visible.split_at(left);
            let pair = find(earlier, None, name)?.zip(find(own, None, name)?);
            let (a, b) =
                pair.ok_or_else(|| Error::invalid(format_args!("only one side of a join has a column {name}")))?;
            let [a, b] = [a, left + b].map(|at| {
                self.scope().visible[at].merged = true;
                self.mention(self.scopes.len() - 1, at)
            });
            equalities.push(self.compare("=", &a.term, &b.term)?.sql);
            keys.push(a.term.key());
            let column = Column { term: self.call("COALESCE", vec![a.term.clone(), b.term])?, ..a };
            merged.push(Visible { table: Text::default(), column, source: None, merged: false });
        }
        self.scope().visible.splice(..0, merged);
        Ok((equalities.join(" AND "), keys))
    }
}

fn left_key(condition: &Expr, earlier: &[Visible]) -> Option<String> {
    let key = |side: &Expr| match side {
        Expr::Column(table, name) => Some(earlier[find(earlier, table.as_deref(), name).ok()??].column.term.key()),
        _ => None,
    };
    match condition {
        Expr::Call(name, sides) if name == "=" && sides.iter().all(|side| matches!(side, Expr::Column(..))) => {
            sides.iter().find_map(key)
        }
        _ => None,
    }
}

pub(super) fn rename(columns: &mut [Column], alias: &Alias) -> Result<()> {
    if !alias.columns.is_empty() && alias.columns.len() != columns.len() {
        return Err(Error::invalid(format_args!("{} must name {} columns", alias.name, columns.len())));
    }
    columns.iter_mut().zip(&alias.columns).for_each(|(column, name)| column.name = name.clone());
    Ok(())
}
