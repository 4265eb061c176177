use std::fs;
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;

use crate::component::{Resource, Watched};
use crate::prelude::*;

const DICTIONARY: &str = "Dictionary File";
const TERM: &str = "matching.term";
const REFRESH: Duration = Duration::from_secs(60);

processor! {
    /// Routes by whether the content holds any term of a dictionary. The file is checked for changes once a minute.
    ///
    /// Unlike NiFi, it reads on past an empty line in the dictionary.
    ScanContent = spec(STANDARD).needs_input().pure().writes(TERM, "The term that was found first.");
    properties {
        /// The file of terms.
        path: PathBuf = key(DICTIONARY),
        /// How the file holds them.
        format: Format = key("Dictionary Encoding").default("text"),
    }
    relationships {
        /// A term was found.
        MATCHED = "matched",
        /// None was.
        UNMATCHED = "unmatched",
    }
    state {
        dictionary: Option<Watched<Dictionary>>,
    }
}

choices!(Format {
    /// One term to a line, in UTF-8.
    Text = "text",
    /// Each term follows its length, in four bytes with the highest first.
    Binary = "binary",
});

struct Dictionary {
    terms: Vec<Vec<u8>>,
    searcher: AhoCorasick,
}

impl Dictionary {
    fn load(path: &Path, format: Format) -> Result<Self, Cause> {
        let mut terms = match format {
            Format::Text => Resource::File(path.into()).load()?.split(['\n', '\r']).map(Vec::from).collect(),
            Format::Binary => binary_terms(&fs::read(path).map_err(Error::at(path)).map_err(Resource::unreadable)?)
                .ok_or_else(|| Cause::invalid("the dictionary ends within a term", "check Dictionary Encoding"))?,
        };
        terms.retain(|term| !term.is_empty());
        let searcher =
            AhoCorasick::new(&terms).map_err(|error| Cause::unsupported(error, "use a smaller dictionary"))?;
        Ok(Self { terms, searcher })
    }

    fn find(&self, content: &Content) -> Result<Option<&[u8]>> {
        let found = match content.as_slice() {
            Some(bytes) => self.searcher.find(bytes),
            None if self.terms.is_empty() => None,
            None => self.searcher.stream_find_iter(content.reader()?).next().transpose()?,
        };
        Ok(found.map(|found| self.terms[found.pattern()].as_slice()))
    }
}

fn binary_terms(mut bytes: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut terms = Vec::new();
    while !bytes.is_empty() {
        let (length, rest) = bytes.split_first_chunk()?;
        let (term, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        terms.push(term.into());
        bytes = rest;
    }
    Some(terms)
}

impl Processor for ScanContent {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        let (path, format) = (self.path.clone(), self.format);
        let watched =
            Watched::new(Resource::File(self.path.clone()), REFRESH, move |_| Dictionary::load(&path, format));
        self.dictionary = config.accept(Some(DICTIONARY), watched);
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let (Some(dictionary), Some(file)) = (&self.dictionary, session.take()) else {
            return Ok(());
        };
        match dictionary.get(session).find(file.content())? {
            Some(term) => session.route(file.with(TERM, String::from_utf8_lossy(term)), MATCHED),
            None => session.route(file, UNMATCHED),
        }
        Ok(())
    }
}
