//! A flow as NiFi saves it: the document itself, kept whole for saving, and a typed view of the parts that run.

mod envelope;
mod legacy;
pub mod model;
pub mod remote;
mod secrets;
mod source;
mod unreadable;

use std::path::Path;

use serde_json::Value;

use self::model::Flow;
pub(super) use self::secrets::is_encrypted;
pub use self::unreadable::Unreadable;
use crate::component::{Catalog, Problem};
use crate::net::Tls;

/// The largest definition, both as stored and decompressed.
pub const MAX_BYTES: u64 = 256 << 20;
/// The deepest nesting of JSON values or XML elements. Each level of process groups takes two.
const MAX_DEPTH: usize = 127;

/// A flow definition. It has no `Debug`, because it may hold sensitive values.
#[derive(Clone)]
pub struct Definition {
    document: Value,
    flow: Flow,
}

impl Definition {
    /// Reads a path, or downloads a URL.
    pub fn load(source: &Path) -> Result<Self, Problem> {
        let text = source.to_string_lossy();
        match ["http://", "https://"].iter().any(|scheme| text.starts_with(scheme)) {
            // A URL may carry a password or a token, so it is not repeated.
            true => Ok(Self::fetch(&text, &Tls::default())?),
            false => Self::read(source).map_err(|unreadable| {
                let mut problem = Problem::from(unreadable);
                problem.component.name = text.as_ref().into();
                problem
            }),
        }
    }

    /// Reads a file in any of the formats that [`Self::from_bytes`] takes.
    pub fn read(path: &Path) -> Result<Self, Unreadable> {
        Self::from_bytes(&source::read(path)?)
    }

    /// Downloads a definition over HTTP or HTTPS.
    pub fn fetch(url: &str, tls: &Tls) -> Result<Self, Unreadable> {
        Self::from_bytes(&source::fetch(url, tls)?)
    }

    /// Parses JSON or NiFi 1.x XML, gzipped or not.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Unreadable> {
        let bytes = source::decompress(bytes)?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let document = match text.trim_start().chars().next() {
            None => return Err(Unreadable::Empty),
            Some('{' | '[') => serde_json::from_str(&text).map_err(Unreadable::from_syntax)?,
            Some('<') => legacy::convert(&text)?,
            Some(_) => return Err(Unreadable::NotAFlow("it is neither JSON nor XML")),
        };
        // Checked after parsing, so that a file cut in the middle of a character is reported as cut off.
        if malformed {
            let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER));
            return Err(Unreadable::Encoding { line: line.unwrap_or(0) + 1 });
        }
        Self::from_json(document)
    }

    /// Takes a download, a Registry snapshot or a whole canvas that is already parsed.
    pub fn from_json(document: Value) -> Result<Self, Unreadable> {
        let flow = envelope::open(&document)?;
        Ok(Self { document, flow })
    }

    /// The name of the top process group.
    pub fn name(&self) -> &str {
        &self.flow.root.name
    }

    /// JSON that [`Self::from_bytes`] makes the same definition of. Sensitive values stay.
    pub fn to_text(&self) -> String {
        self.document.to_string()
    }

    /// The document as it was read, unknown fields and key order included, less every sensitive value.
    ///
    /// If a Python type will not load, each of its values that has no descriptor counts as sensitive.
    pub fn to_json(&self, catalog: &Catalog) -> Value {
        let mut document = self.document.clone();
        secrets::remove(&mut document, catalog);
        document
    }

    /// As [`Definition::to_json`], but it fails rather than leave out a value that may not be sensitive.
    pub fn to_complete_json(&self, catalog: &Catalog) -> Result<Value, Problem> {
        let mut document = self.document.clone();
        secrets::remove(&mut document, catalog).into_iter().next().map_or(Ok(document), Err)
    }

    /// The flow as a Registry's snapshot has it, whichever kind of document it came in. Sensitive values stay.
    pub fn into_snapshot(self) -> Value {
        envelope::snapshot(self.document)
    }

    /// The top group and the parameter contexts as JSON, sensitive values included and null fields left out.
    /// As in the typed view, connected remote ports are among the processors.
    pub fn parts(&self) -> (Value, Vec<Value>) {
        envelope::parts(&self.document)
    }

    /// The typed view.
    pub fn flow(&self) -> &Flow {
        &self.flow
    }
}
