//! Aggregates and window functions.

use super::{Callable, Planner, Term, clause, joined};
use crate::java::text::equals_ignore_case;
use crate::record::Value;
use crate::sql::functions::{Function, numbers};
use crate::sql::syntax::{Aggregate, SortKey, Window};
use crate::sql::types::Type;
use crate::sql::{Error, Result};

/// Which rows an aggregate sees, as the text around its arguments.
#[derive(Clone)]
struct Rows {
    distinct: &'static str,
    order: String,
    suffix: String,
}

impl Rows {
    fn call(&self, name: &str, arguments: &str, kind: Type) -> Term {
        let Self { distinct, order, suffix } = self;
        Term::new(format!("{name}({distinct}{arguments}{order}){suffix}"), kind, true)
    }

    fn count(&self, argument: &str) -> Term {
        Term { nullable: false, ..self.call("count", argument, Type::LONG) }
    }
}

impl Planner {
    pub(super) fn aggregate(&mut self, aggregate: &Aggregate) -> Result<Term> {
        let Aggregate { name, arguments, distinct, order, filter, over } = aggregate;
        let mark = self.scope().ungrouped.len();
        let terms = self.terms(arguments)?;
        let mut conditions = Vec::from_iter(filter.as_ref().map(|filter| self.condition(filter)).transpose()?);
        if matches!(name.as_str(), "COLLECT" | "ARG_MAX" | "ARG_MIN") {
            conditions.extend(terms.iter().map(|term| format!("{} IS NOT NULL", term.sql)));
        }
        let filter = Some(conditions.join(" AND ")).filter(|filter| !filter.is_empty());
        let mut rows = Rows {
            distinct: if *distinct || name == "APPROX_COUNT_DISTINCT" { "DISTINCT " } else { "" },
            order: clause("ORDER BY", &self.sort_keys(order)?),
            suffix: filter.map(|filter| format!(" FILTER (WHERE {filter})")).unwrap_or_default(),
        };
        if let Some(window) = over {
            rows.suffix += &self.window(window)?;
            self.scope().windowed = true;
        } else {
            self.scope().ungrouped.truncate(mark);
            self.scope().aggregated = true;
        }
        self.over_rows(name, &terms, &rows)
    }

    fn over_rows(&mut self, name: &str, terms: &[Term], rows: &Rows) -> Result<Term> {
        let like = |term: &Term, result: Term| Term { from_field: term.from_field, ..result };
        Ok(match (name, terms) {
            ("COUNT" | "APPROX_COUNT_DISTINCT", []) => rows.count("*"),
            ("COUNT" | "APPROX_COUNT_DISTINCT", [term]) => rows.count(&term.key()),
            ("COUNT", _) => {
                let given: Vec<_> = terms.iter().map(|term| format!("{} IS NOT NULL", term.sql)).collect();
                rows.count(&format!("nullif({}, 0)", given.join(" AND ")))
            }
            ("MIN" | "EVERY", [term]) => like(term, rows.call("min", &term.key(), term.kind.clone())),
            ("MAX" | "SOME" | "ANY_VALUE", [term]) => like(term, rows.call("max", &term.key(), term.kind.clone())),
            ("SUM", [term]) => like(term, self.sum(term, rows)?),
            ("AVG", [term]) => {
                let sum = self.sum(term, rows)?;
                let kind = sum.kind.clone();
                let mean = self.call("/", vec![sum, rows.count(&term.key())])?;
                like(term, if kind == Type::Decimal(0, 0) { mean } else { self.cast(mean, &kind) })
            }
            ("STDDEV" | "STDDEV_POP" | "STDDEV_SAMP" | "VARIANCE" | "VAR_POP" | "VAR_SAMP", [term]) => {
                self.spread(name, term, rows)?
            }
            ("COLLECT", [term]) => self.gather(term, rows),
            ("ARG_MAX" | "ARG_MIN", [term, key]) => {
                let direction = if name == "ARG_MAX" { "DESC" } else { "ASC" };
                let rows = Rows { order: format!(" ORDER BY {} {direction}", key.key()), ..rows.clone() };
                let operands = vec![self.gather(term, &rows), self.parameter(Some(Value::Int(1)), Type::INT)];
                self.call("[]", operands)?
            }
            // SQLite's own takes no separator together with DISTINCT.
            ("LISTAGG", [term, separator]) if !rows.distinct.is_empty() => {
                let text = self.cast(term.clone(), &Type::TEXT);
                let texts = self.gather(&text, rows);
                self.call("{JOIN}", vec![texts, separator.clone()])?
            }
            ("LISTAGG", [_] | [_, _]) => {
                let texts = joined(terms, |term| self.cast(term.clone(), &Type::TEXT).sql);
                rows.call("group_concat", &texts, Type::TEXT)
            }
            ("ROW_NUMBER" | "RANK" | "DENSE_RANK", []) | ("NTILE", [_]) => {
                Term { nullable: false, ..rows.call(name, &joined(terms, Term::key), Type::LONG) }
            }
            ("PERCENT_RANK" | "CUME_DIST", []) => rows.call(name, "", Type::Double),
            ("LAG" | "LEAD", [term, offset, default]) => {
                let default = self.coerce(default.clone(), &term.kind);
                rows.call(name, &joined([term, offset, &default], Term::key), term.kind.clone())
            }
            ("LAG" | "LEAD" | "FIRST_VALUE" | "LAST_VALUE" | "NTH_VALUE", [term, ..]) => {
                rows.call(name, &joined(terms, Term::key), term.kind.clone())
            }
            _ => return Err(Error::invalid(format_args!("{name} does not take {} arguments", terms.len()))),
        })
    }

    fn gather(&mut self, term: &Term, rows: &Rows) -> Term {
        let name = self.declare(format!("COLLECT {:?}", term.kind), Callable::Gather(term.kind.clone()));
        rows.call(&name, &term.key(), Type::Array(term.kind.clone().into()))
    }

    /// A sum has the type of what it adds, and adds in the order of the rows, unlike SQLite's own.
    fn sum(&mut self, term: &Term, rows: &Rows) -> Result<Term> {
        let kind = numbers::numeric(&term.kind, &Type::Null);
        let kind = kind.ok_or_else(|| Error::invalid(format_args!("{} values cannot be added up", term.kind)))?;
        let result = match kind {
            Type::Decimal(1.., scale) => Type::decimal(u32::MAX, scale),
            _ => kind.clone(),
        };
        let add = Function { result: result.clone(), ..Function::find("+", &[kind.clone(), kind.clone()])? };
        let name = self.declare(format!("SUM {kind:?}"), Callable::Fold(add));
        Ok(rows.call(&name, &self.coerce(term.clone(), &kind).key(), result))
    }

    /// Calcite's own formula, so that the last digits agree.
    fn spread(&mut self, name: &str, term: &Term, rows: &Rows) -> Result<Term> {
        let value = self.cast(term.clone(), &Type::Double);
        let square = self.call("*", vec![value.clone(), value.clone()])?;
        let (sum, squares, count) = (self.sum(&value, rows)?, self.sum(&square, rows)?, rows.count(&value.sql));
        let squared = self.call("*", vec![sum.clone(), sum])?;
        let correction = self.call("/", vec![squared, count.clone()])?;
        let deviation = self.call("-", vec![squares, correction])?;
        let freedom = format!("nullif({} - {}, 0)", count.sql, u8::from(!name.ends_with("_POP")));
        let mut result = self.call("/", vec![deviation, Term { sql: freedom, ..count }])?;
        if name.starts_with("STDDEV") {
            let zero = self.parameter(Some(Value::Double(0.0)), Type::Double);
            result = self.call("SQRT", vec![Term { sql: format!("max({}, {})", result.sql, zero.sql), ..result }])?;
        }
        Ok(if term.kind.is_number() { self.coerce(result, &term.kind) } else { result })
    }

    fn window(&mut self, window: &Window) -> Result<String> {
        let mut base = Window::default();
        if let Some(name) = &window.base {
            let windows = &mut self.scope().windows;
            let at = windows.iter().position(|(known, base)| equals_ignore_case(known, name) && base.base.is_none());
            base = windows[at.ok_or_else(|| Error::invalid(format_args!("there is no window {name}")))?].1.clone();
        }
        // Hiding the named windows keeps one from being defined by itself.
        let windows = std::mem::take(&mut self.scope().windows);
        let partition = joined(&self.terms(&[base.partition, window.partition.clone()].concat())?, Term::key);
        let order = self.sort_keys(&[base.order, window.order.clone()].concat())?;
        self.scope().windows = windows;
        self.plan.sliding |= !base.frame.is_empty() || !window.frame.is_empty();
        let (partition, order) = (clause("PARTITION BY", &partition), clause("ORDER BY", &order));
        Ok(format!(" OVER ({partition}{order} {}{})", base.frame, window.frame))
    }

    fn sort_keys(&mut self, keys: &[SortKey]) -> Result<String> {
        let keys = keys.iter().map(|key| Ok(sorted(&self.term(&key.key)?, key)));
        Ok(keys.collect::<Result<Vec<_>>>()?.join(", "))
    }
}

pub(super) fn sorted(term: &Term, key: &SortKey) -> String {
    let (direction, nulls) =
        (if key.descending { "DESC" } else { "ASC" }, if key.nulls_first { "FIRST" } else { "LAST" });
    format!("{} {direction} NULLS {nulls}", term.key())
}
