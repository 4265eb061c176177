//! Operators, from the loosest to the tightest, and their operands.

use super::Expr;
use super::lexer::{Kind, Parser};
use crate::record::{Value, decimal};
use crate::sql::types::Type;
use crate::sql::{Error, Result};

impl Parser<'_> {
    pub fn expressions(&mut self) -> Result<Vec<Expr>> {
        self.list(Self::expression)
    }

    pub fn expression(&mut self) -> Result<Expr> {
        self.connected("OR", |parser| parser.connected("AND", Self::predicate))
    }

    fn connected(&mut self, word: &str, operand: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let mut operands = vec![operand(self)?];
        while self.eat(word) {
            operands.push(operand(self)?);
        }
        Ok(if operands.len() == 1 { operands.remove(0) } else { Expr::call(word, operands) })
    }

    fn predicate(&mut self) -> Result<Expr> {
        let depth = self.depth;
        self.descend()?;
        let mut left = if self.eat("NOT") { self.predicate()?.negated_if(true) } else { self.sum()? };
        loop {
            left = if let Some(operator) = self.eat_any(&["=", "<>", "<", "<=", ">", ">="]) {
                self.comparison(operator, left)?
            } else if self.eat("IS") {
                self.test(left)?
            } else {
                let negated = self.eat("NOT");
                match self.eat_any(&["IN", "BETWEEN", "LIKE", "SIMILAR TO", "ILIKE", "RLIKE"]) {
                    Some(operator) => self.membership(operator, left)?.negated_if(negated),
                    None if negated => return Err(self.expected("IN, BETWEEN, LIKE or SIMILAR TO")),
                    None => break,
                }
            };
            self.descend()?;
        }
        self.depth = depth;
        Ok(left)
    }

    fn comparison(&mut self, operator: &str, left: Expr) -> Result<Expr> {
        match (operator, self.eat_any(&["ANY", "SOME", "ALL"])) {
            ("=" | "<>", None) if left.row().len() > 1 => Ok(self.row_equal_to(&left)?.negated_if(operator == "<>")),
            (_, None) => Ok(Expr::call(operator, [left, self.sum()?])),
            ("=", Some("ANY" | "SOME")) => self.membership("IN", left),
            ("<>", Some("ALL")) => Ok(self.membership("IN", left)?.negated_if(true)),
            (_, Some(quantifier)) => Err(Error::unsupported(format_args!("{operator} {quantifier}"))),
        }
    }

    /// Reads a row, and gives the condition that it equals another.
    fn row_equal_to(&mut self, left: &Expr) -> Result<Expr> {
        let right = self.bracketed(Self::expressions)?;
        if right.len() != left.row().len() {
            return Err(Error::invalid("rows that are compared differ in their number of values"));
        }
        let equalities = left.row().iter().zip(right).map(|(a, b)| Expr::call("=", [a.clone(), b]));
        Ok(Expr::call("AND", equalities.collect::<Vec<_>>()))
    }

    fn test(&mut self, left: Expr) -> Result<Expr> {
        let negated = self.eat("NOT");
        let test = match self.eat_any(&["NULL", "UNKNOWN", "TRUE", "FALSE", "DISTINCT FROM"]) {
            Some("NULL" | "UNKNOWN") => Expr::call("IS NULL", [left]),
            Some("DISTINCT FROM") => Expr::call("IS DISTINCT FROM", [left, self.sum()?]),
            Some(truth) => Expr::call(&format!("IS {truth}"), [left]),
            None => return Err(self.expected("NULL, TRUE, FALSE or DISTINCT FROM")),
        };
        Ok(test.negated_if(negated))
    }

    fn membership(&mut self, operator: &str, left: Expr) -> Result<Expr> {
        let mut operands = vec![left];
        match operator {
            "IN" if self.sees_query() => {
                return Ok(Expr::In(operands[0].row().into(), self.bracketed(Self::query)?.into()));
            }
            "IN" if operands[0].row().len() > 1 => {
                let options = self.bracketed(|parser| parser.list(|parser| parser.row_equal_to(&operands[0])))?;
                return Ok(Expr::call("OR", options));
            }
            "IN" => operands.extend(self.bracketed(Self::expressions)?),
            "BETWEEN" => {
                let symmetric = self.eat_any(&["SYMMETRIC", "ASYMMETRIC"]) == Some("SYMMETRIC");
                operands.push(self.sum()?);
                self.expect("AND")?;
                operands.push(self.sum()?);
                return Ok(Expr::call(if symmetric { "BETWEEN SYMMETRIC" } else { operator }, operands));
            }
            _ => {
                operands.push(self.sum()?);
                operands.extend(self.after("ESCAPE", Self::sum)?);
            }
        }
        Ok(Expr::call(operator, operands))
    }

    pub fn sum(&mut self) -> Result<Expr> {
        self.chain(&["+", "-"], |parser| parser.chain(&["*", "/", "||"], Self::signed))
    }

    fn chain(&mut self, operators: &[&'static str], operand: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let (depth, mut left) = (self.depth, operand(self)?);
        while let Some(operator) = self.eat_any(operators) {
            self.descend()?;
            left = Expr::call(operator, [left, operand(self)?]);
        }
        self.depth = depth;
        Ok(left)
    }

    fn signed(&mut self) -> Result<Expr> {
        let depth = self.depth;
        self.descend()?;
        let mut operand = match self.eat_any(&["-", "+"]) {
            Some(sign) if self.ahead(0).kind == Kind::Number => self.number(sign)?,
            Some(sign) => Expr::call(sign, [self.signed()?]),
            None => self.operand()?,
        };
        while self.eat("[") {
            self.descend()?;
            operand = Expr::call("[]", [operand, self.expression()?]);
            self.expect("]")?;
        }
        self.depth = depth;
        Ok(operand)
    }

    fn number(&mut self, sign: &str) -> Result<Expr> {
        let text = format!("{sign}{}", self.ahead(0).text);
        let value = match text.parse::<i64>() {
            Ok(long) => Some(i32::try_from(long).map_or(Value::Long(long), Value::Int)),
            Err(_) if text.contains(['e', 'E']) => text.parse().ok().map(Value::Double),
            Err(_) => decimal::parse(&text).map(Value::from),
        };
        let value = value.ok_or_else(|| self.expected("a shorter number"))?;
        self.at += 1;
        let kind = Type::of_value(&value);
        Ok(Expr::Literal(value, kind))
    }

    fn operand(&mut self) -> Result<Expr> {
        match self.ahead(0).kind {
            Kind::Number => return self.number(""),
            Kind::Text => return Ok(Expr::text(&self.advance().text)),
            _ if self.sees_query() => return Ok(Expr::Scalar(self.bracketed(Self::query)?.into())),
            _ if self.sees("(") => {
                return match <[Expr; 1]>::try_from(self.bracketed(Self::expressions)?) {
                    Ok(_)
                        if ["YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"].iter().any(|unit| self.sees(unit)) =>
                    {
                        Err(Error::unsupported("the interval (a - b) DAY, for which there is TIMESTAMPDIFF,"))
                    }
                    Ok([inner]) => Ok(inner),
                    Err(row) if ["=", "<>", "IN", "NOT IN"].iter().any(|next| self.sees(next)) => {
                        Ok(Expr::call("ROW", row))
                    }
                    Err(_) => Err(Error::unsupported("a row of values, other than before =, <> or IN,")),
                };
            }
            _ => {}
        }
        if let Some(special) = self.special()? {
            return Ok(special);
        }
        if self.ahead(0).kind == Kind::Word && self.ahead(1).key == "(" {
            return self.call();
        }
        let name = self.name().map_err(|_| self.expected("a value"))?;
        let column = match self.after(".", Self::name)? {
            Some(column) => Expr::Column(Some(name), column),
            None => Expr::Column(None, name),
        };
        // Calcite parses `f.who.name`, but a record has no fields that it knows of.
        match self.after(".", Self::name)? {
            Some(field) => Ok(Expr::call(".", [column, Expr::text(&field)])),
            None => Ok(column),
        }
    }
}
