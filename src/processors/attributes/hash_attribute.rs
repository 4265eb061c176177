use md5::{Digest, Md5};

use crate::java::regex::Regex;
use crate::java::text;
use crate::prelude::*;

processor! {
    /// Writes one MD5 hash of the names and values of several attributes, as a key to group FlowFiles by.
    ///
    /// NiFi 2 has removed this type.
    HashAttribute = spec(STANDARD).needs_input().pure();
    properties {
        /// The attribute that gets the hash.
        target: Text = key("Hash Value Attribute Key").non_empty(),
        /// One attribute: the key is its name, and the value a pattern that all of it must match. If the pattern has a
        /// group, only that is hashed.
        patterns: Dynamic<Regex> = dynamic(),
    }
    relationships {
        /// The FlowFile, with its hash.
        SUCCESS = "success",
        /// An attribute is missing or does not match.
        FAILURE = "failure",
    }
}

impl Processor for HashAttribute {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        for pattern in self.patterns.iter().filter(|pattern| pattern.value.group_count() > 1) {
            config.report(Some(&pattern.name), Cause::invalid("it has several groups", "write the others as (?:...)"));
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let outcome = self.hash(&file).map(|hash| file.set(self.target.clone(), hash));
        session.route_or_fail(file, outcome.map(|()| SUCCESS));
        Ok(())
    }
}

impl HashAttribute {
    fn hash(&self, file: &FlowFile) -> Result<String> {
        let mut patterns: Vec<_> = self.patterns.iter().collect();
        patterns.sort_by(|a, b| text::compare(&a.name, &b.name));
        let mut digest = Md5::new();
        for pattern in patterns {
            let (name, pattern) = (pattern.name.as_str(), &pattern.value);
            let value: &str = file.get(name).ok_or_else(|| Error::Data(format!("it has no attribute {name:?}")))?;
            let part = match pattern.captures_whole(value).map_err(Error::data)? {
                // In NiFi this one pattern takes line breaks too.
                _ if pattern.as_str() == ".*" => value,
                Some(found) => found.get(pattern.group_count()).unwrap_or_default(),
                None => return Err(Error::Data(format!("the attribute {name:?} does not match its pattern"))),
            };
            digest.update(name);
            digest.update(if text::is_blank(part) { "EMPTY" } else { part });
        }
        Ok(hex::encode(digest.finalize()))
    }
}
