//! The lookups in configuration files.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::path::PathBuf;

use super::table::{Entries, Table};
use super::{BUNDLE, PACKAGE, properties_file, xml_file};
use crate::component::lookup::{Coordinates, LookupService, StringLookupService};
use crate::prelude::*;
use crate::record::Value;

properties! {
    Source {
        /// The file. It is read again when it changes.
        file: Env<PathBuf> = key("Configuration File").formerly("configuration-file"),
    }
}

/// A key that has several values has the text of a Java list.
fn joined<S: Borrow<str>>(values: &[S]) -> Option<Value> {
    match values {
        [] => None,
        [one] => Some(Value::String(one.borrow().into())),
        _ => Some(Value::String(format!("[{}]", values.join(", ")).into())),
    }
}

fn entries(pairs: Vec<(String, String)>) -> Entries {
    let mut lists = HashMap::<_, Vec<_>>::new();
    for (key, value) in pairs {
        lists.entry(key).or_default().push(value);
    }
    lists.into_iter().filter_map(|(key, list)| Some((key.into(), joined(&list)?))).collect()
}

service! {
    /// Looks the coordinate `key` up in a Java properties file.
    ///
    /// Unlike NiFi, which always takes the file for ISO-8859-1, it reads one that is valid UTF-8 as that, as Java's
    /// resource bundles do. It refuses `include` lines.
    PropertiesFileLookupService = spec(PACKAGE).bundle(BUNDLE);
    provides [dyn LookupService, dyn StringLookupService];
    properties {
        source: Source = group(),
    }
    state {
        table: Table,
    }
}

impl ControllerService for PropertiesFileLookupService {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.table = Table::load(&self.source.file, config, |bytes| properties_file::parse(&bytes).map(entries))?;
        Ok(())
    }
}

impl StringLookupService for PropertiesFileLookupService {}

impl LookupService for PropertiesFileLookupService {
    fn lookup(&self, coordinates: Coordinates, _: &Attributes) -> Result<Option<Value>> {
        self.table.get(coordinates)
    }
}

service! {
    /// Looks the coordinate `key` up in an XML file, as a path below the root: `db.host`, `db.user(1)` or `db[@port]`.
    ///
    /// The file may use no entities but XML's own.
    XMLFileLookupService = spec(PACKAGE).bundle(BUNDLE);
    provides [dyn LookupService, dyn StringLookupService];
    properties {
        source: Source = group(),
    }
    state {
        table: Table<xml_file::Node>,
    }
}

impl ControllerService for XMLFileLookupService {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.table = Table::load(&self.source.file, config, |bytes| xml_file::Node::parse(&bytes))?;
        Ok(())
    }
}

impl StringLookupService for XMLFileLookupService {}

impl LookupService for XMLFileLookupService {
    fn lookup(&self, coordinates: Coordinates, _: &Attributes) -> Result<Option<Value>> {
        let key = coordinates.key()?;
        Ok(self.table.current().and_then(|root| joined(&root.values(&key))))
    }
}
