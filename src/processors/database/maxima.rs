//! The greatest values that have been read from a table, kept in state under NiFi's keys.

use std::cmp::Ordering;

use super::{POOL, optional};
use crate::component::Spec;
use crate::component::database::{
    Column, Connection, DBCPService, DatabaseType, Dialect, Lease, Lexicon, Patience, SqlResult, SqlType, check_name,
    listed,
};
use crate::prelude::*;
use crate::record::{Value, decimal};

pub const DELIMITER: &str = "@!@";
const INITIAL: &str = "initial.maxvalue.";

properties! {
    /// Which rows of which table are wanted.
    pub Fetch {
        /// The database.
        pool: Service<dyn DBCPService> = key(POOL),
        database: DatabaseType = group(),
        /// The table, as a statement would name it. What an expression gives must be no more than a name.
        table: Expr<Text> = key("Table Name").non_empty(),
        /// The columns, with commas between them. Without it, all.
        columns: Option<Expr<Text>> = key("Columns to Return").non_empty(),
        /// A further condition on the rows.
        condition: Option<Expr<Text>> = key("Additional WHERE Clause").formerly("db-fetch-where-clause")
            .formerly("Additional WHERE clause").non_empty(),
        /// Columns that grow with each new row. The first must pass its greatest value so far, and the others reach theirs.
        maximum_columns: Option<Expr<Text>> = key("Maximum-value Columns").non_empty(),
        /// How long the database may take to answer. Zero leaves it to the pool.
        timeout: Expr<Duration> = key("Max Wait Time").default("0 seconds"),
        /// `initial.maxvalue.COLUMN`: the value that counts as seen while the state has none.
        initial: Dynamic<Expr<Text>> = dynamic(),
    }
}

impl Fetch {
    pub fn described(spec: Spec) -> Spec {
        spec.keeps_state(
            StateScope::Cluster,
            "The greatest value of each column, under `table@!@column` in lower case.",
        )
    }

    pub fn connect(&self, session: &Session, input: Option<&FlowFile>) -> SqlResult<Lease> {
        let attributes = input.map(FlowFile::attributes).cloned().unwrap_or_default();
        self.pool.connect(&attributes, Patience::of(session.context(), *self.timeout.eval_with(input)?))
    }

    /// The user's own condition, in parentheses.
    pub fn condition(&self, input: Option<&FlowFile>) -> Result<Option<String>> {
        Ok(optional(&self.condition, input)?.map(|condition| format!("({condition})")))
    }

    /// The state as it applies to the table, or to a query that stands for it.
    pub fn maxima(
        &self,
        session: &Session,
        connection: &mut dyn Connection,
        query: Option<&str>,
        input: Option<&FlowFile>,
    ) -> SqlResult<Maxima> {
        let (table, dialect) = (check_name(&self.table, input)?, self.database.dialect);
        let source = query.map_or_else(|| table.to_string(), |query| dialect.derived(query, &table));
        let mut state = StateMap::clone(&session.state(StateScope::Cluster));
        for property in &self.initial {
            if let Some(column) = property.name.strip_prefix(INITIAL).map(str::to_lowercase) {
                let value = state.get(&column).cloned().unwrap_or(property.value.eval_with(input)?.to_string());
                state.entry(state_key(&table, &column)).or_insert(value);
            }
        }
        let names = optional(&self.maximum_columns, input)?;
        let (names, mut columns) = (listed(names.as_deref()), Vec::new());
        if !names.is_empty() {
            let described = connection.query(&format!("SELECT {} FROM {source} WHERE 1 = 0", names.join(", ")), &[])?;
            for (name, Column { kind, .. }) in names.into_iter().zip(described.columns) {
                let key = state_key(&table, name);
                // The oldest releases kept a value under the column's name alone.
                let former = state.get(&bare(name)).filter(|_| self.table.constant().is_some());
                let seen = state.get(&key).or(former).filter(|text| !text.is_empty()).map(|text| kind.read(text));
                columns.push(Maximum { name: name.to_owned(), key, kind, seen });
            }
        }
        Ok(Maxima { table, source, columns, state, dialect, lexicon: connection.lexicon() })
    }
}

pub struct Maxima {
    pub table: Text,
    /// What follows `FROM`.
    pub source: String,
    pub columns: Vec<Maximum>,
    state: StateMap,
    dialect: Dialect,
    lexicon: Lexicon,
}

pub struct Maximum {
    pub name: String,
    key: String,
    kind: SqlType,
    seen: Option<Value>,
}

impl Maxima {
    pub fn is_blank(&self) -> bool {
        self.state.is_empty()
    }

    /// The conditions that select the rows that are new.
    pub fn beyond(&self) -> Vec<String> {
        self.compared(|at| if at == 0 { ">" } else { ">=" })
    }

    /// The conditions that leave out the rows that are newer still.
    pub fn within(&self) -> Vec<String> {
        self.compared(|_| "<=")
    }

    /// A list of columns that gives each one's greatest value.
    pub fn greatest(&self) -> Vec<String> {
        self.columns.iter().map(|column| format!("MAX({})", column.name)).collect()
    }

    /// Notes a value for each column.
    pub fn note_all(&mut self, values: &[Value]) -> Result<()> {
        self.columns.iter_mut().zip(values).try_for_each(|(column, value)| column.note(value))
    }

    pub fn into_state(mut self) -> StateMap {
        self.state.extend(self.columns.into_iter().filter_map(|column| Some((column.key, text(&column.seen?)))));
        self.state
    }

    fn compared(&self, operator: impl Fn(usize) -> &'static str) -> Vec<String> {
        let compare = |(at, column): (usize, &Maximum)| {
            Some(format!("{} {} {}", column.name, operator(at), self.literal(column.seen.as_ref()?)))
        };
        self.columns.iter().enumerate().filter_map(compare).collect()
    }

    fn literal(&self, value: &Value) -> String {
        let is_typed = self.dialect.is_oracle() || self.dialect == Dialect::Phoenix;
        let prefix = match value {
            _ if value.is_number() => return text(value),
            Value::Date(_) if is_typed => "date ",
            Value::Time(_) if is_typed => "time ",
            Value::Timestamp(_) if is_typed => "timestamp ",
            _ => "",
        };
        format!("{prefix}{}", self.lexicon.literal(&text(value)))
    }
}

impl Maximum {
    pub fn is(&self, column: &Column) -> bool {
        bare(&self.name) == bare(&column.name)
    }

    /// Whether a query that starts from here finds this value, which is the next in the column's order.
    pub fn leaves_for_later(&self, value: &Value) -> bool {
        !value.is_null() && self.seen.as_ref().is_some_and(|seen| seen != value)
    }

    pub fn note(&mut self, value: &Value) -> Result<()> {
        let order = match (value, &self.seen) {
            (Value::Null, _) => return Ok(()),
            (Value::Boolean(_) | Value::Bytes(_) | Value::Array(_), _) => {
                return Err(Error::data(format_args!(
                    "the {:?} column {} has no greatest value",
                    self.kind, self.name
                )));
            }
            (_, None) => Some(Ordering::Greater),
            (Value::Int(_) | Value::Long(_), Some(seen @ (Value::Int(_) | Value::Long(_)))) => {
                Some(value.as_long().cmp(&seen.as_long()))
            }
            (Value::String(text), Some(Value::String(seen))) => Some(text.encode_utf16().cmp(seen.encode_utf16())),
            (_, Some(seen)) if value.is_number() => {
                value.as_decimal().partial_cmp(&seen.as_decimal().or_else(|| decimal::parse(seen.as_str()?)))
            }
            (_, Some(seen)) => value.instant().partial_cmp(&seen.instant()),
        };
        if order == Some(Ordering::Greater) {
            self.seen = Some(value.clone());
        }
        Ok(())
    }
}

/// A value as NiFi's state has it. A float is widened, so that the database finds it equal.
fn text(value: &Value) -> String {
    match value {
        Value::Float(number) => Value::Double((*number).into()).to_string(),
        Value::Time(time) if time.microsecond() == 0 => time.strftime("%T%.3f").to_string(),
        Value::Time(time) => time.to_string(),
        other => other.to_string(),
    }
}

fn bare(name: &str) -> String {
    name.to_lowercase().replace(['"', '`', '[', ']'], "")
}

fn state_key(table: &str, column: &str) -> String {
    [bare(table), bare(column)].join(DELIMITER)
}
