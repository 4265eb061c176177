use super::{CACHE, Cache, ENTRY, conclude, identifier};
use crate::java::charset::Charset;
use crate::java::text;
use crate::prelude::*;

const SEVERAL_KEYS: &str = "there are several keys, and only one content";

processor! {
    /// Puts an entry of a map cache into a FlowFile's content, or entries into its attributes.
    ///
    /// Unlike NiFi, it sets no attribute unless every key is found.
    FetchDistributedMapCache = spec(STANDARD).needs_input();
    properties {
        /// The key, or several with commas between them.
        keys: Expr<Text> = key(ENTRY).default("${hash.value}"),
        /// The cache.
        cache: Cache = key(CACHE),
        /// The attribute that gets the value. With several keys, a dot and the key are added to its name.
        attribute: Option<Expr<Text>> = key("Put Cache Value In Attribute"),
        /// How many characters an attribute gets at most.
        longest: NonZeroU32 = key("Max Length To Put In Attribute").default("256"),
        /// The encoding of a value that goes into an attribute.
        charset: Charset = key("Character Set").default("UTF-8"),
    }
    relationships {
        /// Every key was found.
        SUCCESS = "success",
        /// A key was not.
        NOT_FOUND = "not-found",
        /// A key is blank, or the cache could not be reached.
        FAILURE = "failure",
    }
}

impl Processor for FetchDistributedMapCache {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.attribute.is_none() && self.keys.constant().is_some_and(|keys| keys.contains(',')) {
            return Err(Cause::invalid(SEVERAL_KEYS, "set Put Cache Value In Attribute"));
        }
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let outcome = self.fetch(&mut file);
        conclude(session, file, outcome)
    }
}

impl FetchDistributedMapCache {
    fn fetch(&self, file: &mut FlowFile) -> Result<Relationship> {
        let written = identifier(&self.keys, file)?;
        let mut keys: Vec<_> = written.split(',').filter(|key| !key.is_empty()).map(text::trim).collect();
        if keys.contains(&"") {
            return Err(Error::data("one of its identifiers is blank"));
        }
        if keys.len() <= 1 {
            keys = vec![written.as_str()];
        }
        let mut values = Vec::new();
        for key in &keys {
            match self.cache.get(key)?.filter(|value| !value.is_empty()) {
                Some(value) => values.push(value),
                None => return Ok(NOT_FOUND),
            }
        }
        match &self.attribute {
            None if keys.len() > 1 => return Err(Error::data(SEVERAL_KEYS)),
            None => file.set_content(values.swap_remove(0)),
            Some(attribute) => {
                let name = attribute.eval(file)?;
                for (key, value) in keys.iter().zip(&values) {
                    let value = self.charset.decode(value);
                    let cut = text::substring(&value, 0, self.longest.get() as usize);
                    let name = if keys.len() > 1 { format!("{name}.{key}") } else { name.to_string() };
                    file.set(name, cut.as_deref().unwrap_or(&value));
                }
            }
        }
        Ok(SUCCESS)
    }
}
