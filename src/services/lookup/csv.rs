//! The lookups in a CSV file.

use std::path::PathBuf;

use super::table::{Entries, Table};
use super::{BUNDLE, PACKAGE};
use crate::component::Choice;
use crate::component::lookup::{Coordinates, LookupService, RecordLookupService, StringLookupService};
use crate::java::charset::Charset;
use crate::java::text::{hash_order, is_blank};
use crate::prelude::*;
use crate::record::csv::{Dialect, Rows};
use crate::record::{Record, Schema, Value, Warning, excerpt};
use crate::services::records::csv_format::{Format, Mark, QuoteMode, custom};

choices!(Alias {
    /// Commas and double quotes.
    Default = "default" shown "Default Format" formerly "Default",
    /// The same as `rfc-4180`.
    Rfc4180 = "RFC4180",
});

/// CSVReader's formats, two of which have a second name here.
struct LookupFormat(Format);

impl crate::component::Value for LookupFormat {
    fn parse(text: &str) -> Result<Self, Cause> {
        let format = match Alias::parse(text) {
            Ok(Alias::Default) => Ok(Format::InformixCsv),
            Ok(Alias::Rfc4180) => Ok(Format::Rfc4180),
            Err(_) => Format::parse(text),
        };
        format.map(Self).map_err(|_| Cause::NotAChoice { value: text.into(), choices: Self::choices() })
    }

    fn choices() -> Vec<Choice> {
        [Format::choices(), Alias::choices()].concat()
    }
}

properties! {
    Source {
        /// The file, whose first line names the columns. It is read again when it changes.
        file: Env<PathBuf> = key("CSV File").formerly("csv-file"),
        /// The dialect, as for CSVReader.
        format: LookupFormat = key("CSV Format").formerly("csv-format").default("default"),
        /// The file's encoding.
        charset: Env<Charset> = key("Character Set").default("UTF-8"),
        /// The column that holds the keys.
        key_column: Env<Text> = key("Lookup Key Column").formerly("lookup-key-column").non_empty(),
        /// Whether the last of the rows that share a key counts, with a warning, rather than the file being refused.
        ignore_duplicates: bool = key("Ignore Duplicates").formerly("ignore-duplicates").default("true"),
        /// The character between values.
        separator: Env<Mark> = custom("Value Separator").default(",").non_empty(),
        /// The character around a value that holds special characters.
        quote: Env<Mark> = custom("Quote Character").default("\"").non_empty(),
        /// Has no effect on reading.
        _quoting: QuoteMode = custom("Quote Mode").default("MINIMAL"),
        /// A line that starts with this character is a comment.
        comment: Option<Env<Mark>> = custom("Comment Marker").non_empty(),
        /// The character that takes the meaning from a special one after it. Empty for none.
        escape: Env<Mark> = custom("Escape Character").default("\\"),
        /// Whether white space is taken off both ends of every value.
        trim: bool = custom("Trim Fields").default("true"),
    }
}

/// Makes a row's value from its cells.
type Extract = Box<dyn Fn(&[&str]) -> Value>;

impl Source {
    fn dialect(&self) -> Dialect {
        let dialect = self.format.0.dialect().unwrap_or_else(|| Dialect {
            separator: self.separator.character().unwrap_or(','),
            quote: self.quote.character(),
            escape: self.escape.character(),
            comment: self.comment.as_ref().and_then(|mark| mark.character()),
            trim: self.trim,
            ..Dialect::custom()
        });
        Dialect { charset: *self.charset, ..dialect }
    }

    /// `plan` is given the header and the position of the key.
    fn load(
        &self,
        config: &Config,
        plan: impl Fn(&[Text], usize) -> Result<Extract> + Send + Sync + 'static,
    ) -> Result<Table, Cause> {
        let (dialect, key_column, lenient) = (self.dialect(), self.key_column.0.clone(), self.ignore_duplicates);
        dialect.check().map_err(|clash| Cause::invalid(clash, "change one of them"))?;
        let context = config.context().clone();
        let warning = Warning::new(move |message| context.log(Level::Warn, message));
        Table::load(&self.file, config, move |bytes| {
            let (mut rows, mut entries) = (Rows::new(&bytes.into(), &dialect, warning.clone())?, Entries::new());
            let (mut repeated, mut uneven) = (warning.clone(), warning.clone());
            if !rows.advance(0)? {
                warning.clone().once(|| "the file is empty".into());
                return Ok(entries);
            }
            let header: Vec<Text> = rows.cells().map(Text::from).collect();
            let key_position = column(&header, &key_column)?;
            let extract = plan(&header, key_position)?;
            while rows.advance(header.len())? {
                let cells: Vec<_> = rows.cells().collect();
                let at = |cause: &str| format!("line {}: {cause}", rows.line());
                let key = match cells.get(key_position) {
                    Some(key) if !is_blank(key) => *key,
                    _ if cells.iter().all(|cell| is_blank(cell)) => continue,
                    _ => return Err(Error::Data(at("the key is empty"))),
                };
                if cells.len() != header.len() {
                    uneven
                        .once(|| at(&format!("{} values for {} columns; check the quotes", cells.len(), header.len())));
                }
                if entries.insert(key.into(), extract(&cells)).is_some() {
                    let message = || at(&format!("the key {:?} is repeated", excerpt(key)));
                    if !lenient {
                        return Err(Error::Data(message()));
                    }
                    repeated.once(message);
                }
            }
            entries.retain(|_, value| !value.is_null());
            Ok(entries)
        })
    }
}

fn column(header: &[Text], name: &str) -> Result<usize> {
    header.iter().rposition(|known| known == name).ok_or_else(|| {
        let names = excerpt(&header.join("\", \""));
        Error::data(format_args!("line 1 has no column {name:?}, only \"{names}\"; check CSV Format and Character Set"))
    })
}

fn cell(cells: &[&str], position: usize) -> Value {
    cells.get(position).map_or(Value::Null, |&text| Value::String(text.into()))
}

service! {
    /// Looks the coordinate `key` up in one column of a CSV file, and gives the text of another.
    SimpleCsvFileLookupService = spec(PACKAGE).bundle(BUNDLE);
    provides [dyn LookupService, dyn StringLookupService];
    properties {
        source: Source = group(),
        /// The column that holds the values.
        value_column: Env<Text> = key("Lookup Value Column").formerly("lookup-value-column").non_empty(),
    }
    state {
        table: Table,
    }
}

impl ControllerService for SimpleCsvFileLookupService {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        let name = self.value_column.0.clone();
        self.table = self.source.load(config, move |header, _| {
            let position = column(header, &name)?;
            Ok(Box::new(move |cells: &[&str]| cell(cells, position)))
        })?;
        Ok(())
    }
}

impl StringLookupService for SimpleCsvFileLookupService {}

impl LookupService for SimpleCsvFileLookupService {
    fn lookup(&self, coordinates: Coordinates, _: &Attributes) -> Result<Option<Value>> {
        self.table.get(coordinates)
    }
}

service! {
    /// Looks the coordinate `key` up in one column of a CSV file, and gives the other columns as a record of strings.
    ///
    /// The fields are in NiFi's order, which is that of a Java hash table and not the file's.
    CSVRecordLookupService = spec(PACKAGE).bundle(BUNDLE);
    provides [dyn LookupService, dyn RecordLookupService];
    properties {
        source: Source = group(),
    }
    state {
        table: Table,
    }
}

impl ControllerService for CSVRecordLookupService {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.table = self.source.load(config, |header, key_position| {
            let mut columns: Vec<_> = header.iter().cloned().enumerate().collect();
            let is_last = |position: usize, name: &Text| !header[position + 1..].contains(name);
            columns
                .retain(|(position, name)| *position != key_position && !name.is_empty() && is_last(*position, name));
            hash_order(&mut columns, |(_, name)| name.as_str());
            let schema = Schema::of_strings(columns.iter().map(|(_, name)| name.clone()))?;
            Ok(Box::new(move |cells: &[&str]| {
                Record::new(schema.clone(), columns.iter().map(|(position, _)| cell(cells, *position)).collect()).into()
            }))
        })?;
        Ok(())
    }
}

impl RecordLookupService for CSVRecordLookupService {}

impl LookupService for CSVRecordLookupService {
    fn lookup(&self, coordinates: Coordinates, _: &Attributes) -> Result<Option<Value>> {
        self.table.get(coordinates)
    }
}
