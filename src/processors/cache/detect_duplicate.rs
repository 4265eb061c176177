use super::{CACHE, Cache, ENTRY, conclude, identifier};
use crate::component::cache::{Change, Claims};
use crate::prelude::*;

const DESCRIPTION: &str = "original.flowfile.description";

processor! {
    /// Tells the first FlowFile with a key from the later ones, by keeping the keys in a map cache.
    ///
    /// Unlike NiFi, it takes a key out of the cache again if the FlowFile that brought it is rolled back.
    DetectDuplicate = spec(STANDARD).needs_input().writes(DESCRIPTION, "On a duplicate, the first one's description.");
    properties {
        /// The key.
        identifier: Expr<Text> = key(ENTRY).default("${hash.value}"),
        /// What the duplicates of this FlowFile will be told about it.
        description: Expr<Text> = key("FlowFile Description").default(""),
        /// How long a key counts.
        lifetime: Option<Duration> = key("Age Off Duration"),
        /// The cache.
        cache: Cache = key(CACHE),
        /// Whether a new key is added to the cache, rather than left to a later step.
        remember: bool = key("Cache The Entry Identifier").default("true"),
    }
    relationships {
        /// The key is in the cache.
        DUPLICATE = "duplicate",
        /// It was not.
        NON_DUPLICATE = "non-duplicate",
        /// The key is blank, or the cache could not be reached.
        FAILURE = "failure",
    }
}

impl Processor for DetectDuplicate {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let mut claims = Claims::new(&self.cache);
        for mut file in session.take_batch() {
            let outcome = self.check(session, &mut file, &mut claims);
            conclude(session, file, outcome)?;
        }
        claims.keep_on_commit(session);
        Ok(())
    }
}

impl DetectDuplicate {
    /// An entry is eight bytes of time and then the description. A shorter one, from another processor, has neither.
    fn check(&self, session: &mut Session, file: &mut FlowFile, claims: &mut Claims) -> Result<Relationship> {
        let (key, description) = (identifier(&self.identifier, file)?, self.description.eval(file)?);
        let (now, mut original) = (session.now().as_millisecond(), None);
        let is_current = |time: [u8; 8]| {
            let age = i128::from(now) - i128::from(i64::from_be_bytes(time));
            self.lifetime.is_none_or(|lifetime| age < lifetime.as_millis() as i128)
        };
        self.cache.claim(&key, &file.uuid(), &mut |found| {
            original = found.and_then(|entry| match entry.split_first_chunk() {
                Some((time, text)) => is_current(*time).then(|| String::from_utf8_lossy(text).into_owned()),
                None => Some(String::new()),
            });
            Ok(match original {
                Some(_) => Change::Keep,
                None if self.remember => Change::Put([&now.to_be_bytes()[..], description.as_bytes()].concat()),
                None => Change::Remove,
            })
        })?;
        if let Some(original) = original {
            file.set(DESCRIPTION, original);
            session.count(Text::new_static("Duplicates Detected"), 1);
            return Ok(DUPLICATE);
        }
        if self.remember {
            claims.add(key);
        }
        session.count(Text::new_static("Non-Duplicate Files Processed"), 1);
        Ok(NON_DUPLICATE)
    }
}
