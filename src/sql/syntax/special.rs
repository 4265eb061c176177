//! Calls, and the forms that have words of their own: `CASE`, `CAST`, `TRIM`, `INTERVAL` and the like.

use super::lexer::{Kind, Parser};
use super::{Aggregate, Expr};
use crate::record::Value;
use crate::sql::functions::{AGGREGATES, UNSUPPORTED, cast, dates};
use crate::sql::types::Type;
use crate::sql::{Error, Result};

/// The functions that are written without brackets.
pub const CLOCKS: &[&str] = &["CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP"];

/// JDBC's functions, each with its name in SQL where that is another.
const ESCAPED: &str = "ABS ACOS ASCII ASIN ATAN ATAN2 CBRT CEILING CONCAT=|| COS COT CURDATE=CURRENT_DATE \
    CURTIME=LOCALTIME DAYOFMONTH DAYOFWEEK DAYOFYEAR DEGREES EXP FLOOR HOUR IFNULL=COALESCE LCASE=LOWER LEFT={LEFT} \
    LENGTH=CHAR_LENGTH LOCATE=POSITION LOG=LN LOG10 LTRIM={LTRIM} MINUTE MOD MONTH NOW=CURRENT_TIMESTAMP PI POWER \
    QUARTER RADIANS REPLACE RIGHT={RIGHT} ROUND RTRIM={RTRIM} SECOND SIGN SIN SQRT SUBSTRING TAN TIMESTAMPADD \
    TIMESTAMPDIFF TRUNCATE UCASE=UPPER WEEK YEAR";

impl Parser<'_> {
    pub fn special(&mut self) -> Result<Option<Expr>> {
        let (word, next) = (self.ahead(0).key.clone(), self.ahead(1).clone());
        self.at += 1;
        Ok(Some(match word.as_str() {
            "NULL" => Expr::NULL,
            "UNKNOWN" => Expr::Literal(Value::Null, Type::Boolean),
            "TRUE" | "FALSE" => Expr::Literal((word == "TRUE").into(), Type::Boolean),
            "CASE" => self.case()?,
            "EXISTS" => Expr::Exists(self.bracketed(Self::query)?.into()),
            "INTERVAL" => self.interval()?,
            "DATE" | "TIME" | "TIMESTAMP" if next.kind == Kind::Text => {
                self.at -= 1;
                let kind = self.data_type()?;
                Expr::Literal(cast(self.advance().text.into(), &kind)?, kind)
            }
            "ARRAY" | "MAP" if next.key == "[" || next.key == "(" => {
                return Err(Error::unsupported(format_args!("the {word} constructor")));
            }
            "{" => self.escape()?,
            _ if next.kind == Kind::Text && matches!(word.as_str(), "X" | "N" | "E") || word.starts_with("_UTF") => {
                return Err(Error::unsupported("a literal with a prefix"));
            }
            "CURRENT_USER" | "SESSION_USER" | "SYSTEM_USER" | "USER" | "CURRENT_CATALOG" | "CURRENT_PATH"
            | "CURRENT_ROLE" | "CURRENT_SCHEMA" => return Err(Error::unsupported(word)),
            _ if CLOCKS.contains(&word.as_str()) && next.key != "(" => Expr::call(&word, []),
            _ => {
                self.at -= 1;
                return Ok(None);
            }
        }))
    }

    /// JDBC's `{fn LENGTH(name)}` and `{d '2024-01-31'}`, after the opening brace.
    fn escape(&mut self) -> Result<Expr> {
        let kind = match self.eat_any(&["D", "T", "TS"]) {
            Some("D") => Some(Type::Date),
            Some("T") => Some(Type::Time),
            other => other.map(|_| Type::Timestamp),
        };
        let value = if let Some(kind) = kind {
            Expr::Literal(cast(self.take(Kind::Text, "a date or a time")?.into(), &kind)?, kind)
        } else {
            self.expect("FN")?;
            let written = self.take(Kind::Word, "a function")?.to_uppercase();
            let name = ESCAPED.split(' ').find_map(|entry| {
                let (escaped, own) = entry.split_once('=').unwrap_or((entry, entry));
                (escaped == written).then_some(own)
            });
            let name = name.ok_or_else(|| Error::unsupported(format_args!("{{fn {written}}}")))?;
            self.bracketed(|parser| parser.scalar(name))?
        };
        self.expect("}").map(|()| value)
    }

    fn case(&mut self) -> Result<Expr> {
        let subject = (!self.sees("WHEN")).then(|| self.expression()).transpose()?;
        let mut branches = Vec::new();
        while branches.is_empty() || self.sees("WHEN") {
            self.expect("WHEN")?;
            let condition = match subject {
                Some(_) => Expr::call("IN", self.expressions()?),
                None => self.expression()?,
            };
            self.expect("THEN")?;
            branches.push((condition, self.expression()?));
        }
        let otherwise = self.after("ELSE", Self::expression)?.unwrap_or(Expr::NULL);
        self.expect("END").map(|()| Expr::Case(subject.map(Box::new), branches, otherwise.into()))
    }

    fn interval(&mut self) -> Result<Expr> {
        let sign = self.eat_any(&["-", "+"]).unwrap_or("");
        let text =
            if self.ahead(0).kind == Kind::Number { self.advance().text } else { self.take(Kind::Text, "a count")? };
        let (size, kind) = dates::span(self.take(Kind::Word, "a unit")?.to_uppercase().trim_end_matches('S'))?;
        if self.sees("(") {
            self.bracketed(|parser| parser.list(Self::count))?;
        }
        let count = format!("{sign}{}", text.trim()).parse::<i32>().ok().filter(|_| !self.sees("TO"));
        let count = count.ok_or_else(|| Error::unsupported("an INTERVAL that is not a whole number of one unit"))?;
        Ok(Expr::Literal(Value::Long(i64::from(count) * size), kind))
    }

    fn data_type(&mut self) -> Result<Type> {
        let mut name = self.take(Kind::Word, "a type")?.to_uppercase();
        if self.eat_any(&["PRECISION", "VARYING"]) == Some("VARYING") {
            name = "VARCHAR".into();
        }
        let sizes = if self.sees("(") { self.bracketed(|parser| parser.list(Self::count))? } else { Vec::new() };
        if self.eat_any(&["WITH", "ARRAY"]).is_some() {
            return Err(Error::unsupported("CAST to an array or to a type with a time zone"));
        }
        Type::named(&name, &sizes)
    }

    pub fn call(&mut self) -> Result<Expr> {
        let name = self.advance().key;
        if UNSUPPORTED.split(' ').any(|function| function == name) {
            return Err(Error::unsupported(format_args!("the function {name}")));
        }
        if !AGGREGATES.split(' ').any(|function| function == name) {
            return self.bracketed(|parser| parser.scalar(&name));
        }
        self.expect("(")?;
        let distinct = self.eat_any(&["DISTINCT", "ALL"]) == Some("DISTINCT");
        let arguments = if !distinct && (name == "COUNT" && self.eat("*") || self.sees(")")) {
            vec![]
        } else {
            self.expressions()?
        };
        self.expect(")")?;
        let condition = |parser: &mut Self| parser.expect("WHERE").and_then(|()| parser.expression());
        let order = self.after("WITHIN GROUP", |parser| parser.bracketed(Self::order))?.unwrap_or_default();
        let filter = self.after("FILTER", |parser| parser.bracketed(condition))?;
        let over = self.after("OVER", Self::window)?;
        if over.is_some() && (distinct || !order.is_empty() || name.starts_with("ARG_")) {
            return Err(Error::unsupported("OVER with DISTINCT, WITHIN GROUP, ARG_MIN or ARG_MAX"));
        }
        if distinct && name == "COUNT" && arguments.len() > 1 {
            return Err(Error::unsupported("COUNT(DISTINCT a, b)"));
        }
        Ok(Expr::Aggregate(Box::new(Aggregate { name, arguments, distinct, order, filter, over })))
    }

    /// What lies between a function's brackets.
    fn scalar(&mut self, name: &str) -> Result<Expr> {
        let arguments = match name {
            "CAST" => {
                let value = self.expression()?;
                self.expect("AS")?;
                return Ok(Expr::Cast(value.into(), self.data_type()?));
            }
            "RAND" | "RAND_INTEGER" => {
                let arguments = if self.sees(")") { Vec::new() } else { self.expressions()? };
                if arguments.len() > usize::from(name == "RAND_INTEGER") {
                    return Err(Error::unsupported(format_args!("{name} with a seed")));
                }
                arguments
            }
            "EXTRACT" | "TIMESTAMPADD" | "TIMESTAMPDIFF" => {
                let unit = self.unit()?;
                self.expect(if name == "EXTRACT" { "FROM" } else { "," })?;
                [vec![unit], self.expressions()?].concat()
            }
            "FLOOR" | "CEIL" | "CEILING" => {
                [Some(self.expression()?), self.after("TO", Self::unit)?].into_iter().flatten().collect()
            }
            "TRIM" => {
                let side = Expr::text(self.eat_any(&["BOTH", "LEADING", "TRAILING"]).unwrap_or("BOTH"));
                self.eat("FROM");
                let first = self.expression()?;
                match self.after("FROM", Self::expression)? {
                    Some(text) => vec![text, side, first],
                    None => vec![first, side, Expr::text(" ")],
                }
            }
            "POSITION" | "SUBSTRING" | "OVERLAY" => {
                let mut arguments = vec![self.sum()?];
                while self.eat_any(&["IN", "PLACING", "FROM", "FOR", ","]).is_some() {
                    arguments.push(self.sum()?);
                }
                arguments
            }
            _ if self.sees(")") => Vec::new(),
            _ => self.expressions()?,
        };
        if name.starts_with("JSON_") && !self.sees(")") {
            return Err(Error::unsupported(format_args!("a clause after the path of {name}")));
        }
        Ok(Expr::call(name, arguments))
    }

    fn unit(&mut self) -> Result<Expr> {
        Ok(Expr::text(self.take(Kind::Word, "a unit of time")?.to_uppercase().trim_start_matches("SQL_TSI_")))
    }
}
