//! Finding a table, and the column for each of a record's fields.

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::{Connection, SqlError, SqlResult, Table, TableColumn};
use crate::component::{Context, Error, Expr, Level, Result, choices, key, properties};
use crate::expression;
use crate::flowfile::Text;
use crate::java::regex::Regex;

const TRANSLATE: &str = "Translate Field Names";
const STRATEGY: &str = "Column Name Translation Strategy";

/// Which table is meant.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub catalog: Option<Text>,
    pub schema: Option<Text>,
    pub name: Text,
}

impl Place {
    /// An empty catalog or schema counts as none.
    pub fn evaluate<'a>(
        catalog: Option<&Expr<Text>>,
        schema: Option<&Expr<Text>>,
        name: &Expr<Text>,
        input: impl Into<expression::Context<'a>> + Copy,
    ) -> Result<Self> {
        let part = |part: Option<&Expr<Text>>| -> Result<Option<Text>> {
            let text = part.map(|part| part.eval_with(input)).transpose()?;
            Ok(text.as_deref().filter(|text| !text.is_empty()).cloned())
        };
        let name = part(Some(name))?.ok_or_else(|| Error::data("Table Name is empty"))?;
        Ok(Self { catalog: part(catalog)?, schema: part(schema)?, name })
    }

    /// Its parts with dots between them.
    pub fn join(&self, write: impl Fn(&str) -> String) -> String {
        let parts = self.catalog.iter().chain(&self.schema).chain([&self.name]);
        parts.map(|part| write(part)).collect::<Vec<_>>().join(".")
    }

    pub fn find(&self, connection: &mut dyn Connection) -> SqlResult<Arc<Table>> {
        let advice = "the names of the catalog, the schema and the table must be exactly as the database has them";
        let missing = || SqlError::data(format_args!("there is no table {self}: {advice}"));
        connection.table(self)?.map(Arc::new).ok_or_else(missing)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.join(str::to_owned))
    }
}

properties! {
    pub PlaceProperties {
        /// The table's catalog, which MySQL calls a database.
        catalog: Option<Expr<Text>> = key("Catalog Name")
            .formerly("updatedatabasetable-catalog-name").formerly("db-record-sink-catalog-name").non_empty(),
        /// The table's schema.
        schema: Option<Expr<Text>> = key("Schema Name")
            .formerly("updatedatabasetable-schema-name").formerly("db-record-sink-schema-name").non_empty(),
        /// The table, spelled as the database has it.
        name: Expr<Text> = key("Table Name")
            .formerly("updatedatabasetable-table-name").formerly("db-record-sink-table-name").non_empty(),
    }
}

impl PlaceProperties {
    pub fn evaluate<'a>(&self, input: impl Into<expression::Context<'a>> + Copy) -> Result<Place> {
        Place::evaluate(self.catalog.as_ref(), self.schema.as_ref(), &self.name, input)
    }
}

/// A cache that forgets its oldest entries.
pub struct Recent<K, V>(Mutex<IndexMap<K, V>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Recent<K, V> {
    pub fn get(&self, key: &K) -> Option<V> {
        self.0.lock().get(key).cloned()
    }

    /// Forgets an eighth of the entries when there are more than `most`.
    pub fn put(&self, key: K, value: V, most: u32) {
        let (mut entries, most) = (self.0.lock(), most as usize);
        entries.insert(key, value);
        if entries.len() > most {
            entries.drain(..=most / 8);
        }
    }

    pub fn get_or<E>(&self, key: K, most: u32, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        match self.get(&key) {
            Some(known) => Ok(known),
            None => make().inspect(|made| self.put(key, made.clone(), most)),
        }
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}

choices!(pub Strategy {
    Underscores = "REMOVE_UNDERSCORE" shown "Remove Underscore",
    Spaces = "REMOVE_SPACE" shown "Remove Space",
    Both = "REMOVE_UNDERSCORE_AND_SPACE" shown "Remove Underscores and Spaces",
    /// All but ASCII letters and digits.
    Special = "REMOVE_ALL_SPECIAL_CHAR" shown "Remove Regular Expression Characters",
    /// What the pattern matches.
    Pattern = "PATTERN" shown "Regular Expression",
});

properties! {
    pub Translation {
        /// Whether names match in any letter case, and without what the strategy removes.
        enabled: bool = key(TRANSLATE).formerly("put-db-record-translate-field-names")
            .formerly("updatedatabasetable-translate-field-names").default("true"),
        /// What is removed from names before they are compared.
        strategy: Strategy = key(STRATEGY).default("REMOVE_UNDERSCORE").depends_on(TRANSLATE, [true]),
        /// What is removed, as a regular expression.
        pattern: Option<Regex> = key("Column Name Translation Pattern").required().depends_on(STRATEGY, [Strategy::Pattern]),
    }
}

impl Translation {
    pub fn naming(&self) -> Naming<'_> {
        Naming { strategy: self.enabled.then_some(self.strategy), pattern: self.pattern.as_ref() }
    }
}

/// How names are compared.
#[derive(Clone, Copy)]
pub struct Naming<'a> {
    strategy: Option<Strategy>,
    pattern: Option<&'a Regex>,
}

impl Naming<'_> {
    /// For the components that offer no strategy.
    pub fn translating(enabled: bool) -> Self {
        Self { strategy: enabled.then_some(Strategy::Underscores), pattern: None }
    }

    /// The name without what the strategy removes.
    pub fn strip(self, name: &str) -> String {
        match (self.strategy, self.pattern) {
            (Some(Strategy::Underscores), _) => name.replace('_', ""),
            (Some(Strategy::Spaces), _) => name.replace(' ', ""),
            (Some(Strategy::Both), _) => name.replace(['_', ' '], ""),
            (Some(Strategy::Special), _) => name.replace(|c: char| !c.is_ascii_alphanumeric(), ""),
            (Some(Strategy::Pattern), Some(pattern)) => {
                pattern.split(name, -1).map_or_else(|_| name.to_owned(), |parts| parts.concat())
            }
            _ => name.to_owned(),
        }
    }

    pub fn normalize(self, name: &str) -> String {
        if self.strategy.is_some() { self.strip(name).trim().to_uppercase() } else { name.to_owned() }
    }

    /// Of two columns that match, the one with the very name wins.
    pub fn column<'t>(self, table: &'t Table, name: &str) -> Option<&'t TableColumn> {
        table.columns.iter().find(|column| column.name == name).or_else(|| {
            let name = self.normalize(name);
            table.columns.iter().rfind(|column| self.normalize(&column.name) == name)
        })
    }
}

choices!(pub UnmatchedField {
    Ignore = "Ignore Unmatched Fields",
    Fail = "Fail on Unmatched Fields" formerly "Fail",
});

choices!(pub UnmatchedColumn {
    Ignore = "Ignore Unmatched Columns",
    Warn = "Warn on Unmatched Columns",
    Fail = "Fail on Unmatched Columns",
});

/// The rules by which fields meet one table's columns.
#[derive(Clone, Copy)]
pub struct Matching<'a> {
    pub table: &'a Table,
    pub naming: Naming<'a>,
    pub fields: UnmatchedField,
    pub columns: UnmatchedColumn,
    pub context: &'a Context,
}

impl<'a> Matching<'a> {
    /// The position of each field that has a column, with that column. There is at least one.
    pub fn pair<'n>(&self, fields: impl Iterator<Item = &'n str>) -> Result<Vec<(usize, &'a TableColumn)>> {
        let table = self.table;
        let known = || table.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ");
        let mut pairs = Vec::new();
        for (position, name) in fields.enumerate() {
            match self.naming.column(table, name) {
                Some(column) => pairs.push((position, column)),
                None if self.fields == UnmatchedField::Ignore => {}
                None => {
                    let problem =
                        format!("the field {name:?} matches no column of {}, which has {}", table.name, known());
                    return Err(Error::Data(problem));
                }
            }
        }
        if pairs.is_empty() {
            return Err(Error::data(format_args!(
                "no field matches a column of {}, which has {}",
                table.name,
                known()
            )));
        }
        Ok(pairs)
    }

    /// Sees that each column that can be neither null nor left out has a field.
    pub fn check_required(&self, pairs: &[(usize, &TableColumn)]) -> Result<()> {
        let required = self.table.columns.iter().filter(|column| !column.nullable && !column.has_default);
        self.check_present("required", required, pairs)
    }

    /// The columns that are named, or else those of the primary key.
    pub fn keys(&self, named: &[&str], pairs: &[(usize, &TableColumn)]) -> Result<Vec<&'a TableColumn>> {
        let table = self.table;
        let find = |name: &&str| {
            let missing = || Error::data(format_args!("the key {name:?} is no column of {}", table.name));
            self.naming.column(table, name).ok_or_else(missing)
        };
        let keys: Vec<_> = match named {
            [] => table.columns.iter().filter(|column| column.is_key).collect(),
            named => named.iter().map(find).collect::<Result<_>>()?,
        };
        if keys.is_empty() {
            return Err(Error::data(format_args!("{} has no primary key, and Update Keys is not set", table.name)));
        }
        self.check_present("key", keys.iter().copied(), pairs)?;
        Ok(keys)
    }

    fn check_present<'c>(
        &self,
        role: &str,
        columns: impl Iterator<Item = &'c TableColumn>,
        pairs: &[(usize, &TableColumn)],
    ) -> Result<()> {
        for column in columns.filter(|column| pairs.iter().all(|(_, paired)| paired.name != column.name)) {
            let problem = format!("there is no field for the {role} column {:?}", column.name);
            match self.columns {
                UnmatchedColumn::Fail => return Err(Error::Data(problem)),
                UnmatchedColumn::Warn => self.context.log(Level::Warn, problem),
                UnmatchedColumn::Ignore => {}
            }
        }
        Ok(())
    }

    /// For an `UPDATE`: the pairs that it sets, and those by which it finds the row. Neither is empty.
    pub fn split_by_keys(&self, named: &[&str], pairs: Vec<(usize, &'a TableColumn)>) -> Result<[Pairs<'a>; 2]> {
        let keys = self.keys(named, &pairs)?;
        let is_key = |(_, column): &(usize, &TableColumn)| keys.iter().any(|key| key.name == column.name);
        let (found, others): (Vec<_>, Vec<_>) = pairs.into_iter().partition(is_key);
        if found.is_empty() || others.is_empty() {
            return Err(Error::data("an UPDATE needs a field for a key, and one for another column"));
        }
        // With a part of the key left out, more rows would change than were meant.
        match keys.iter().find(|key| found.iter().all(|(_, column)| column.name != key.name)) {
            Some(key) => Err(Error::data(format_args!("there is no field for the key column {:?}", key.name))),
            None => Ok([others, found]),
        }
    }
}

/// Fields by their positions, each with its column.
pub type Pairs<'a> = Vec<(usize, &'a TableColumn)>;
