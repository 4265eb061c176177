//! The clauses of a query.

use super::lexer::{Kind, Parser};
use super::{Alias, Body, Condition, Item, Join, Query, Select, SortKey, Table, Window};
use crate::flowfile::Text;
use crate::sql::{Error, Result};

pub fn parse(source: &str) -> Result<Query> {
    let mut parser = Parser::new(source);
    let query = parser.query()?;
    parser.take(Kind::End, "the end of the query").map(|_| query)
}

impl Query {
    fn of(body: Body) -> Self {
        Self { with: Vec::new(), body, order: Vec::new(), limit: None, offset: 0 }
    }
}

impl Parser<'_> {
    pub fn sees_query(&self) -> bool {
        ["( SELECT", "( WITH", "( VALUES"].iter().any(|start| self.sees(start))
    }

    pub fn query(&mut self) -> Result<Query> {
        let depth = self.depth;
        // A query takes much more of the stack than an operator does.
        (0..4).try_for_each(|_| self.descend())?;
        let named = |parser: &mut Self| {
            let alias = Alias { name: parser.name()?, columns: parser.column_names()? };
            parser.expect("AS")?;
            Ok((alias, parser.bracketed(Self::query)?))
        };
        let with = self.after("WITH", |parser| parser.list(named))?.unwrap_or_default();
        let intersection = |parser: &mut Self| parser.sets(&["INTERSECT"], Self::simple_query);
        let body = self.sets(&["UNION ALL", "UNION", "EXCEPT"], intersection)?;
        let order = self.order()?;
        let mut limit = if self.eat("LIMIT ALL") { None } else { self.after("LIMIT", Self::count)? };
        let offset = self.after("OFFSET", Self::count)?.inspect(|_| _ = self.eat_any(&["ROWS", "ROW"]));
        if limit.is_none() && self.eat_any(&["FETCH FIRST", "FETCH NEXT"]).is_some() {
            limit = Some(self.count()?);
            self.eat_any(&["ROWS ONLY", "ROW ONLY"]).ok_or_else(|| self.expected("ROWS ONLY"))?;
        }
        self.depth = depth;
        Ok(Query { with, body, order, limit, offset: offset.unwrap_or(0) })
    }

    fn sets(&mut self, operators: &[&'static str], operand: impl Fn(&mut Self) -> Result<Body>) -> Result<Body> {
        let mut left = operand(self)?;
        while let Some(operator) = self.eat_any(operators) {
            if self.sees("ALL") {
                return Err(Error::unsupported(format_args!("{operator} ALL")));
            }
            self.eat("DISTINCT");
            self.descend()?;
            left = Body::Set(operator, Box::new([left, operand(self)?].map(Query::of)));
        }
        Ok(left)
    }

    fn simple_query(&mut self) -> Result<Body> {
        if self.sees("(") {
            return Ok(Body::Nested(self.bracketed(Self::query)?.into()));
        }
        if self.eat("VALUES") {
            let row = |parser: &mut Self| match parser.eat("ROW") || parser.sees("(") {
                true => parser.bracketed(Self::expressions),
                false => Ok(vec![parser.expression()?]),
            };
            return self.list(row).map(Body::Values);
        }
        self.expect("SELECT")?;
        let group = |parser: &mut Self| if parser.eat("( )") { Ok(Vec::new()) } else { parser.expressions() };
        let window = |parser: &mut Self| Ok((parser.name()?, parser.expect("AS").and_then(|()| parser.window())?));
        Ok(Body::Select(Box::new(Select {
            distinct: self.eat_any(&["DISTINCT", "ALL"]) == Some("DISTINCT"),
            items: self.list(Self::item)?,
            from: self.after("FROM", Self::joins)?.unwrap_or_default(),
            filter: self.after("WHERE", Self::expression)?,
            group: self.after("GROUP BY", group)?,
            having: self.after("HAVING", Self::expression)?,
            windows: self.after("WINDOW", |parser| parser.list(window))?.unwrap_or_default(),
        })))
    }

    fn item(&mut self) -> Result<Item> {
        if self.eat("*") {
            return Ok(Item::All(None));
        }
        if self.ahead(1).key == "." && self.ahead(2).key == "*" {
            return Ok(Item::All(Some(self.name()?))).inspect(|_| self.at += 2);
        }
        Ok(Item::One(self.expression()?, self.alias()?))
    }

    fn alias(&mut self) -> Result<Option<Text>> {
        (self.eat("AS") || self.sees_name()).then(|| self.name()).transpose()
    }

    fn column_names(&mut self) -> Result<Vec<Text>> {
        if self.sees("(") { self.bracketed(|parser| parser.list(Self::name)) } else { Ok(Vec::new()) }
    }

    fn joins(&mut self) -> Result<Vec<Join>> {
        let mut joins = vec![self.table("INNER")?];
        loop {
            if self.eat_any(&[",", "CROSS JOIN"]).is_some() {
                joins.push(self.table("INNER")?);
                continue;
            }
            let (natural, kind) = (self.eat("NATURAL"), self.eat_any(&["INNER", "LEFT", "RIGHT", "FULL"]));
            if !natural && kind.is_none() && !self.sees("JOIN") {
                return Ok(joins);
            }
            self.eat("OUTER");
            self.expect("JOIN")?;
            let join = self.table(kind.unwrap_or("INNER"))?;
            let condition = match self.eat_any(&["ON", "USING"]) {
                None if natural => Condition::Natural,
                Some("ON") => Condition::On(self.expression()?),
                Some(_) => Condition::Using(self.column_names()?),
                None => return Err(self.expected("ON or USING")),
            };
            joins.push(Join { condition, ..join });
        }
    }

    fn table(&mut self, kind: &'static str) -> Result<Join> {
        let table = if self.eat("UNNEST") {
            Table::Unnest { array: self.bracketed(Self::expression)?, numbered: self.eat("WITH ORDINALITY") }
        } else if self.sees_query() || self.sees("( (") {
            let mut query = self.bracketed(Self::query)?;
            // A table has no order, so Calcite sorts one only to choose its rows.
            if query.limit.is_none() && query.offset == 0 {
                query.order.clear();
            }
            Table::Derived(query.into())
        } else if self.sees("(") {
            return Err(Error::unsupported("a join in brackets"));
        } else {
            Table::Named(self.name()?)
        };
        if let Some(word) = self.eat_any(&["PIVOT", "UNPIVOT"]) {
            return Err(Error::unsupported(word));
        }
        let alias = match (self.alias()?, &table) {
            (Some(name), _) => Alias { name, columns: self.column_names()? },
            (None, Table::Named(name)) => Alias { name: name.clone(), columns: Vec::new() },
            (None, _) => Alias::default(),
        };
        Ok(Join { kind, table, alias, condition: Condition::None })
    }

    /// Null is higher than any value, unless the key says where it goes.
    pub fn order(&mut self) -> Result<Vec<SortKey>> {
        let key = |parser: &mut Self| {
            let (key, descending) = (parser.expression()?, parser.eat_any(&["ASC", "DESC"]) == Some("DESC"));
            let nulls = parser.eat_any(&["NULLS FIRST", "NULLS LAST"]);
            Ok(SortKey { key, descending, nulls_first: nulls.map_or(descending, |nulls| nulls == "NULLS FIRST") })
        };
        Ok(self.after("ORDER BY", |parser| parser.list(key))?.unwrap_or_default())
    }

    pub fn window(&mut self) -> Result<Window> {
        if !self.sees("(") {
            return Ok(Window { base: Some(self.name()?), ..Window::default() });
        }
        self.bracketed(|parser| {
            let base = parser.sees_name().then(|| parser.advance().text);
            let partition = parser.after("PARTITION BY", Self::expressions)?.unwrap_or_default();
            let order = parser.order()?;
            let frame = match parser.eat_any(&["ROWS", "RANGE"]) {
                Some(unit) if parser.eat("BETWEEN") => {
                    let start = parser.bound(unit)?;
                    parser.expect("AND")?;
                    format!("{unit} BETWEEN {start} AND {}", parser.bound(unit)?)
                }
                Some(unit) => format!("{unit} {}", parser.bound(unit)?),
                None => String::new(),
            };
            Ok(Window { base, partition, order, frame })
        })
    }

    fn bound(&mut self, unit: &str) -> Result<String> {
        if let Some(bound) = self.eat_any(&["CURRENT ROW", "UNBOUNDED PRECEDING", "UNBOUNDED FOLLOWING"]) {
            return Ok(bound.into());
        }
        if unit == "RANGE" {
            return Err(Error::unsupported("a RANGE frame with an offset"));
        }
        let count = self.count()?;
        let side = self.eat_any(&["PRECEDING", "FOLLOWING"]).ok_or_else(|| self.expected("PRECEDING or FOLLOWING"))?;
        Ok(format!("{count} {side}"))
    }
}
