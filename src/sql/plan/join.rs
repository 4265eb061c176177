//! The conditions of joins, written so that SQLite can index them and need not compare every pair of rows.

use super::expression::comparable;
use super::{Column, Planner, Term, Visible, clause, find};
use crate::flowfile::Text;
use crate::sql::syntax::{Condition, Expr};
use crate::sql::{Error, Result};

/// A table as it joins those before it.
#[derive(Default)]
pub(super) struct Joining {
    sql: String,
    alias: String,
    /// What must hold of a pair of rows.
    conditions: Vec<String>,
    /// The expressions of this table alone that are compared for equality, as columns.
    computed: Vec<String>,
    /// The other side's columns that must equal one of this table's.
    pub merge_keys: Vec<String>,
}

impl Joining {
    pub fn new(sql: String, alias: String) -> Self {
        Self { sql, alias, ..Self::default() }
    }

    /// SQLite indexes only stored columns. `OFFSET` makes it store the computed ones.
    pub fn table(&self) -> String {
        let Self { sql, alias, computed, .. } = self;
        match computed.join(", ").as_str() {
            "" => format!("{sql} AS {alias}"),
            keys => format!("(SELECT *, {keys} FROM {sql} AS {alias} LIMIT -1 OFFSET 0) AS {alias}"),
        }
    }

    pub fn after(&self, earlier: &str, kind: &str) -> String {
        format!("{earlier} {kind} JOIN {}{}", self.table(), clause("ON", &self.conditions.join(" AND ")))
    }

    /// SQLite indexes no `RIGHT` or `FULL` join. So the pairs of places are found first, and then the rows at them.
    pub fn after_by_places(&self, earlier: &str, kind: &str, [left, right]: &[String; 2]) -> String {
        let (table, pairs) = (self.table(), format!("pairs_{}", self.alias));
        let (matched, inner) =
            (self.after(earlier, if kind == "FULL" { "LEFT" } else { "INNER" }), self.after(earlier, "INNER"));
        format!(
            "(SELECT {left} AS l, {right} AS r FROM {matched} \
             UNION ALL SELECT NULL, {right} FROM {table} WHERE {right} NOT IN (SELECT {right} FROM {inner})) AS {pairs} \
             LEFT JOIN {earlier} ON {left} = {pairs}.l LEFT JOIN {table} ON {right} = {pairs}.r"
        )
    }

    /// Whether an expression is computed from this table's columns and no others. Only a column has a point in it.
    fn computes(&self, sql: &str) -> bool {
        let own = sql.matches(&format!("{}.", self.alias)).count();
        own > 0
            && own == sql.matches('.').count()
            && sql.contains('(')
            && !sql.contains("SELECT")
            && !self.sql.starts_with("elements")
    }
}

impl Planner {
    /// `left` of the visible columns come from earlier tables.
    pub(super) fn join_condition(&mut self, condition: &Condition, left: usize, joining: &mut Joining) -> Result<()> {
        match condition {
            Condition::None => Ok(()),
            Condition::On(Expr::Call(name, parts)) if name == "AND" => {
                parts.iter().try_for_each(|part| self.on(part, left, joining))
            }
            Condition::On(single) => self.on(single, left, joining),
            Condition::Using(names) => self.using(names, left, joining),
            Condition::Natural => {
                let (earlier, own) = self.scope().visible.split_at(left);
                let names = earlier.iter().filter(|visible| !visible.merged).map(|visible| visible.column.name.clone());
                let names: Vec<_> = names.filter(|name| matches!(find(own, None, name), Ok(Some(_)))).collect();
                self.using(&names, left, joining)
            }
        }
    }

    fn on(&mut self, condition: &Expr, left: usize, joining: &mut Joining) -> Result<()> {
        joining.merge_keys.extend(left_key(condition, &self.scope().visible[..left]));
        match condition {
            Expr::Call(name, sides) if name == "=" => {
                let sides = [self.term(&sides[0])?, self.term(&sides[1])?];
                self.equate(sides, joining)
            }
            other => self.condition(other).map(|sql| joining.conditions.push(sql)),
        }
    }

    fn equate(&mut self, sides: [Term; 2], joining: &mut Joining) -> Result<()> {
        let kind = comparable(&sides[0].kind, &sides[1].kind)?;
        let [a, b] = sides.map(|side| {
            let mut side = self.coerce(side, &kind);
            if joining.computes(&side.sql) {
                let name = format!("k{}", joining.computed.len());
                joining.computed.push(format!("{} AS {name}", side.sql));
                side.sql = format!("{}.{name}", joining.alias);
            }
            side.key()
        });
        joining.conditions.push(format!("{a} = {b}"));
        Ok(())
    }

    /// Each pair of columns becomes one, which comes first.
    fn using(&mut self, names: &[Text], left: usize, joining: &mut Joining) -> Result<()> {
        let mut merged = Vec::new();
        for name in names {
            let (earlier, own) = self.scope().visible.split_at(left);
            let pair = find(earlier, None, name)?.zip(find(own, None, name)?);
            let (a, b) =
                pair.ok_or_else(|| Error::invalid(format_args!("only one side of a join has a column {name}")))?;
            let [a, b] = [a, left + b].map(|at| {
                self.scope().visible[at].merged = true;
                self.mention(self.scopes.len() - 1, at)
            });
            self.equate([a.term.clone(), b.term.clone()], joining)?;
            joining.merge_keys.push(a.term.key());
            let column = Column { term: self.call("COALESCE", vec![a.term.clone(), b.term])?, ..a };
            merged.push(Visible { table: Text::default(), column, source: None, merged: false });
        }
        self.scope().visible.splice(..0, merged);
        Ok(())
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
