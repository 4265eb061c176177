//! Expressions of one row. SQLite does the logic and the comparing, once both sides have one type.

use super::select::renumbered;
use super::{Callable, MAX_SIZE, Planner, Relation, Term, joined};
use crate::sql::functions::{Function, cast, dates, numbers};
use crate::sql::syntax::{Expr, Query};
use crate::sql::types::Type;
use crate::sql::{Error, Result};

impl Planner {
    pub(super) fn terms(&mut self, expressions: &[Expr]) -> Result<Vec<Term>> {
        expressions.iter().map(|expression| self.term(expression)).collect()
    }

    pub(super) fn term(&mut self, expression: &Expr) -> Result<Term> {
        let mark = self.scope().ungrouped.len();
        let term = match expression {
            Expr::Literal(value, kind) => Ok(self.parameter(Some(value.clone()), kind.clone())),
            Expr::Column(table, name) => self.named_value(table.as_deref(), name),
            Expr::Call(name, arguments) => self.call_on(name, arguments),
            Expr::Cast(value, kind) => {
                self.cast_operand(value, kind).map(|value| Term { from_field: false, ..self.cast(value, kind) })
            }
            Expr::Case(subject, branches, otherwise) => self.case(subject.as_deref(), branches, otherwise),
            Expr::Aggregate(aggregate) => self.aggregate(aggregate),
            Expr::Scalar(query) => self.scalar(query),
            Expr::Exists(query) => self.subquery(query).map(|rows| truth(format!("EXISTS ({})", rows.sql), &[])),
            Expr::In(values, query) => self.among_rows(values, query),
        }?;
        if self.scope().group_keys.contains(&term.sql) {
            self.scope().ungrouped.truncate(mark);
        }
        bounded(term)
    }

    pub(super) fn condition(&mut self, expression: &Expr) -> Result<String> {
        boolean(&self.term(expression)?).map(str::to_owned)
    }

    /// Calcite leaves out the text on a number's way to an integer, so a fraction is cut off and does not fail.
    fn cast_operand(&mut self, operand: &Expr, target: &Type) -> Result<Term> {
        match (operand, target) {
            (Expr::Cast(value, Type::Varchar(None)), Type::Integer(_)) if !matches!(**value, Expr::Literal(..)) => {
                let value = self.term(value)?;
                Ok(if value.kind.is_number() { value } else { self.cast(value, &Type::TEXT) })
            }
            _ => self.term(operand),
        }
    }

    fn named_value(&mut self, table: Option<&str>, name: &str) -> Result<Term> {
        match self.column(table, name) {
            Err(_) if table.is_none() && name.eq_ignore_ascii_case("PI") => self.call("PI", Vec::new()),
            column => column.map(|column| column.term),
        }
    }

    fn call_on(&mut self, name: &str, arguments: &[Expr]) -> Result<Term> {
        let mut terms = self.terms(arguments)?;
        if let ("TIMESTAMPADD", [Expr::Literal(unit, _), _, _]) = (name, arguments)
            && terms[2].kind == Type::Date
            && matches!(dates::span(&unit.to_string())?, (..86_400_000, Type::Millis))
        {
            terms[2] = self.cast(terms[2].clone(), &Type::Timestamp);
        }
        self.call(name, terms)
    }

    pub(super) fn call(&mut self, name: &str, terms: Vec<Term>) -> Result<Term> {
        Ok(match (name, terms.as_slice()) {
            ("AND" | "OR", _) => {
                truth(terms.iter().map(boolean).collect::<Result<Vec<_>>>()?.join(&format!(" {name} ")), &terms)
            }
            ("NOT", [term]) => truth(format!("NOT {}", boolean(term)?), &terms),
            ("IS NULL", [term]) => truth(format!("{} IS NULL", term.sql), &[]),
            ("IS TRUE" | "IS FALSE", [term]) => truth(format!("{} {name}", boolean(term)?), &[]),
            ("=" | "<>" | "<" | "<=" | ">" | ">=" | "IS DISTINCT FROM", [a, b]) => self.compare(name, a, b)?,
            ("BETWEEN", [value, low, high]) => {
                let bounds = vec![self.compare(">=", value, low)?, self.compare("<=", value, high)?];
                self.call("AND", bounds)?
            }
            ("BETWEEN SYMMETRIC", [value, a, b]) => {
                let ways = [[value, a, b], [value, b, a]].map(|way| self.call("BETWEEN", way.map(Term::clone).into()));
                self.call("OR", ways.into_iter().collect::<Result<_>>()?)?
            }
            ("IN", [value, options @ ..]) => {
                let kind = comparable(&value.kind, &common(options)?)?;
                let (value, options) =
                    (self.compared(value, &kind), joined(options, |option| self.compared(option, &kind)));
                truth(format!("{value} IN ({options})"), &terms)
            }
            ("NULLIF", [a, b]) => {
                let sql = format!("CASE WHEN {} THEN NULL ELSE {} END", self.compare("=", a, b)?.sql, a.sql);
                Term { sql, nullable: true, ..a.clone() }
            }
            ("COALESCE", [_, ..]) => {
                let (kind, nullable) = (common(&terms)?, terms.iter().all(|term| term.nullable));
                let sql = format!("coalesce({}, NULL)", joined(terms, |term| self.coerce(term, &kind).sql));
                Term::new(sql, kind, nullable)
            }
            ("CURRENT_DATE", []) => self.parameter(None, Type::Date),
            ("CURRENT_TIME" | "LOCALTIME", [] | [_]) => self.parameter(None, Type::Time),
            ("CURRENT_TIMESTAMP" | "LOCALTIMESTAMP", [] | [_]) => self.parameter(None, Type::Timestamp),
            ("+", [a, b]) if a.kind.is_interval() && b.kind.is_temporal() => {
                self.call(name, vec![b.clone(), a.clone()])?
            }
            _ => self.function(name, terms)?,
        })
    }

    fn function(&mut self, name: &str, terms: Vec<Term>) -> Result<Term> {
        let kinds: Vec<_> = terms.iter().map(|term| term.kind.clone()).collect();
        let arithmetic = matches!(name, "+" | "-" | "*" | "/");
        let from_field = arithmetic && terms.iter().any(|term| term.from_field && term.kind.is_approximate());
        let result = self.apply(name, Function::find(name, &kinds)?, terms);
        Ok(match from_field && kinds.iter().any(|kind| matches!(kind, Type::Decimal(..))) {
            true => self.apply("expansion", numbers::expansion(), vec![result]),
            false => Term { from_field, ..result },
        })
    }

    fn apply(&mut self, name: &str, function: Function, terms: Vec<Term>) -> Term {
        let (kind, nullable) = (function.result.clone(), function.partial || terms.iter().any(|term| term.nullable));
        let arguments = joined(terms.into_iter().zip(&function.parameters), |(term, kind)| self.coerce(term, kind).sql);
        let name = self.declare(format!("{name} {:?} {kind:?}", function.parameters), Callable::Scalar(function));
        Term::new(format!("{name}({arguments})"), kind, nullable)
    }

    pub(super) fn cast(&mut self, term: Term, target: &Type) -> Term {
        let is_free = match (&term.kind, target) {
            (Type::Null, _) | (Type::Char(_) | Type::Varchar(_), Type::Varchar(None)) => true,
            (Type::Decimal(..), Type::Decimal(0, _)) | (Type::Real | Type::Float, Type::Double) => true,
            (Type::Integer(narrow), Type::Integer(wide)) => narrow <= wide,
            // Arithmetic may have given a decimal more digits than its type declares.
            (kind, _) => kind == target && !matches!(kind, Type::Decimal(..)),
        };
        if is_free {
            return Term { kind: target.clone(), ..term };
        }
        let kind = target.clone();
        let function =
            Function::new(std::slice::from_ref(&term.kind), target.clone(), move |x| cast(x[0].clone(), &kind));
        let name = self.declare(format!("CAST {:?} {target:?}", term.kind), Callable::Scalar(function));
        Term::new(format!("{name}({})", term.sql), target.clone(), term.nullable)
    }

    /// A cast that is implied, and so leaves alone what has the type already.
    pub(super) fn coerce(&mut self, term: Term, target: &Type) -> Term {
        if term.kind == *target { term } else { self.cast(term, target) }
    }

    fn compared(&mut self, term: &Term, kind: &Type) -> String {
        self.coerce(term.clone(), kind).key()
    }

    pub(super) fn compare(&mut self, operator: &str, a: &Term, b: &Term) -> Result<Term> {
        let kind = comparable(&a.kind, &b.kind)?;
        let sql = format!("{} {operator} {}", self.compared(a, &kind), self.compared(b, &kind));
        Ok(Term { nullable: a.nullable || b.nullable, ..truth(sql, &[]) })
    }

    fn case(&mut self, subject: Option<&Expr>, branches: &[(Expr, Expr)], otherwise: &Expr) -> Result<Term> {
        let subject = subject.map(|subject| self.term(subject)).transpose()?;
        let results = branches.iter().map(|(_, result)| result).chain([otherwise]);
        let results = results.map(|result| self.term(result)).collect::<Result<Vec<_>>>()?;
        let mut case = Term::new("CASE".into(), common(&results)?, results.iter().any(|result| result.nullable));
        for (at, result) in results.into_iter().enumerate() {
            let result = self.coerce(result, &case.kind).sql;
            case.sql += &match (branches.get(at), &subject) {
                (Some((Expr::Call(name, options), _)), Some(subject)) => {
                    let operands = [vec![subject.clone()], self.terms(options)?].concat();
                    format!(" WHEN {} THEN {result}", self.call(name, operands)?.sql)
                }
                (Some((condition, _)), _) => format!(" WHEN {} THEN {result}", self.condition(condition)?),
                (None, _) => format!(" ELSE {result} END"),
            };
            case = bounded(case)?;
        }
        Ok(case)
    }

    pub(super) fn subquery(&mut self, query: &Query) -> Result<Relation> {
        self.rescans = true;
        self.query(query)
    }

    /// A query that must have so many columns, and those columns.
    fn with_columns(&mut self, query: &Query, count: usize) -> Result<(String, Vec<Term>)> {
        let Relation { sql, columns } = self.subquery(query)?;
        if columns.len() != count {
            return Err(Error::invalid(format_args!("a subquery has {} columns in place of {count}", columns.len())));
        }
        Ok((sql, renumbered(&columns).into_iter().map(|column| column.term).collect()))
    }

    /// SQLite would take the first of several rows, where SQL has an error.
    fn scalar(&mut self, query: &Query) -> Result<Term> {
        let (rows, mut columns) = self.with_columns(query, 1)?;
        let refuse = Function::new(&[], Type::Null, |_| Err(Error::data("a subquery gives more than one row")));
        let refuse = self.apply("several rows", Function { random: true, ..refuse }, Vec::new()).sql;
        let sql = format!("(SELECT CASE WHEN count(*) > 1 THEN {refuse} ELSE max(c0) END FROM ({rows}))");
        Ok(Term { sql, nullable: true, ..columns.remove(0) })
    }

    fn among_rows(&mut self, values: &[Expr], query: &Query) -> Result<Term> {
        let (values, (rows, columns)) = (self.terms(values)?, self.with_columns(query, values.len())?);
        let kinds = values.iter().zip(&columns).map(|(value, column)| comparable(&value.kind, &column.kind));
        let kinds = kinds.collect::<Result<Vec<_>>>()?;
        let [left, right] =
            [&values, &columns].map(|side| joined(side.iter().zip(&kinds), |(term, kind)| self.compared(term, kind)));
        Ok(truth(format!("({left}) IN (SELECT {right} FROM ({rows}))"), &[values, columns].concat()))
    }
}

fn bounded(term: Term) -> Result<Term> {
    if term.sql.len() <= MAX_SIZE { Ok(term) } else { Err(Error::unsupported("an expression of this size")) }
}

fn truth(sql: String, operands: &[Term]) -> Term {
    Term::new(format!("({sql})"), Type::Boolean, operands.iter().any(|operand| operand.nullable))
}

fn boolean(term: &Term) -> Result<&str> {
    match &term.kind {
        Type::Boolean | Type::Null => Ok(&term.sql),
        other => Err(Error::invalid(format_args!("a condition must be BOOLEAN, not {other}"))),
    }
}

pub(super) fn common<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Result<Type> {
    terms
        .into_iter()
        .try_fold(Type::Null, |kind, term| kind.unify(&term.kind).ok_or_else(|| mismatch(&kind, &term.kind)))
}

/// The type in which two values are compared. Text gives way to the other side.
pub(super) fn comparable(a: &Type, b: &Type) -> Result<Type> {
    let kind = match (a, b) {
        (Type::Real, Type::Decimal(..)) | (Type::Decimal(..), Type::Real) => Type::Real,
        (Type::Boolean, number) | (number, Type::Boolean) if number.is_number() => Type::Boolean,
        (Type::Any, other) | (other, Type::Any) if other.is_number() => Type::Decimal(0, 0),
        (Type::Any, other) | (other, Type::Any) => {
            if other.is_text() {
                Type::TEXT
            } else {
                other.clone()
            }
        }
        (text, other) | (other, text) if text.is_text() && !other.is_text() && *other != Type::Null => other.clone(),
        _ => a.unify(b).ok_or_else(|| mismatch(a, b))?,
    };
    Ok(if matches!(kind, Type::Decimal(..)) { Type::Decimal(0, 0) } else { kind })
}

fn mismatch(a: &Type, b: &Type) -> Error {
    Error::invalid(format_args!("{a} and {b} do not go together; CAST one of them"))
}
