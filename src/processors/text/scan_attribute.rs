use std::collections::HashSet;
use std::path::PathBuf;

use crate::component::{Resource, Watched};
use crate::java::regex::Regex;
use crate::java::text;
use crate::prelude::*;

const DICTIONARY: &str = "Dictionary File";
const REFRESH: Duration = Duration::from_secs(1);

processor! {
    /// Routes by whether attributes' values are in a dictionary. The file is checked for changes once a second.
    ScanAttribute = spec(STANDARD).needs_input().pure();
    properties {
        /// A UTF-8 file with one term to a line.
        path: Env<PathBuf> = key(DICTIONARY),
        /// Chooses the attributes, by their whole names.
        names: Regex = key("Attribute Pattern").default(".*"),
        /// How many of them must be in the dictionary.
        criterion: Criterion = key("Match Criteria").default("At Least 1 Must Match"),
        /// Chooses the dictionary's lines. If it has a group, the term is what that captures.
        filter: Option<Regex> = key("Dictionary Filter Pattern"),
    }
    relationships {
        /// The criterion is met.
        MATCHED = "matched",
        /// It is not.
        UNMATCHED = "unmatched",
    }
    state {
        dictionary: Option<Watched<HashSet<Text>>>,
    }
}

choices!(Criterion {
    /// One or more.
    Any = "At Least 1 Must Match",
    /// Every one, which holds too if none is chosen.
    All = "All Must Match",
});

fn load(file: &Resource, filter: Option<&Regex>) -> Result<HashSet<Text>, Cause> {
    let mut terms = HashSet::new();
    for line in file.load()?.split(['\n', '\r']).filter(|line| !text::is_blank(line)) {
        let term = match filter {
            Some(filter) => filter.captures_whole(line)?.and_then(|captures| captures.get(filter.group_count())),
            None => Some(line),
        };
        terms.extend(term.map(Text::new));
    }
    Ok(terms)
}

impl Processor for ScanAttribute {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        let filter = self.filter.clone();
        if filter.as_ref().is_some_and(|filter| filter.group_count() > 1) {
            return Err(Cause::invalid(
                "the Dictionary Filter Pattern has several groups",
                "write (?:...) for all but one",
            ));
        }
        let watched =
            Watched::new(Resource::File(self.path.0.clone()), REFRESH, move |file| load(file, filter.as_ref()));
        self.dictionary = config.accept(Some(DICTIONARY), watched);
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let (Some(dictionary), Some(file)) = (&self.dictionary, session.take()) else {
            return Ok(());
        };
        let terms = dictionary.get(session);
        let (mut known, mut unknown) = (false, false);
        for (name, value) in file.attributes().iter() {
            if self.names.matches(name)? {
                *if terms.contains(value) { &mut known } else { &mut unknown } = true;
            }
        }
        let met = if self.criterion == Criterion::Any { known } else { !unknown };
        session.route(file, if met { MATCHED } else { UNMATCHED });
        Ok(())
    }
}
