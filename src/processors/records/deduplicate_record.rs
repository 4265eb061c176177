use std::collections::HashSet;

use sha2::{Digest, Sha256, Sha512};

use super::paths;
use crate::component::cache::{Change, Claims, DistributedMapCacheClient};
use crate::component::records::{Finished, RECORD_COUNT, RecordIo, each_record};
use crate::expression;
use crate::prelude::*;
use crate::record::Record;
use crate::record::path::RecordPath;

const STRATEGY: &str = "Deduplication Strategy";
const CACHE: &str = "Distributed Map Cache Client";
const FILTER: &str = "Filter Type";
const SEPARATOR: char = '~';

processor! {
    /// Divides records into the first of each kind and the repeats.
    ///
    /// Unlike NiFi, it takes a null in a whole record for a value rather than failing, and its Bloom filter never
    /// mistakes a new record for a repeat. Within one FlowFile it also tells apart values that differ only in where a
    /// `~` stands.
    DeduplicateRecord = spec(STANDARD).needs_input().writes(RECORD_COUNT, "How many records were written.");
    properties {
        /// Where repeats are looked for.
        strategy: Strategy = key(STRATEGY).formerly("deduplication-strategy").default("single"),
        /// The cache that holds the keys of the records seen.
        cache: Option<Service<dyn DistributedMapCacheClient>> =
            key(CACHE).formerly("distributed-map-cache").depends_on(STRATEGY, [Strategy::Multiple]).required(),
        /// The key in the cache, where the record's own is `${record.hash.value}`.
        cache_key: Option<Expr<Text>> =
            key("Cache Identifier").formerly("cache-identifier").depends_on(STRATEGY, [Strategy::Multiple]),
        /// Whether new keys are added to the cache, rather than left to a later step.
        remember: bool = key("Cache Entry Identifier").formerly("put-cache-identifier").depends_on_any(CACHE).default("false"),
        records: RecordIo = group(),
        /// Whether a set with no records is sent on.
        include_empty: bool = key("Include Zero Record FlowFiles").formerly("include-zero-record-flowfiles").default("true"),
        /// What is kept of a record's key.
        hashing: Hashing = key("Record Hashing Algorithm").formerly("record-hashing-algorithm").default("SHA-256"),
        /// How the keys of one FlowFile are kept.
        filter: Filter = key(FILTER).formerly("filter-type").depends_on(STRATEGY, [Strategy::Single]).default("hash-set"),
        /// Has no effect: the filter grows as it must.
        _capacity: i32 =
            key("Filter Capacity Hint").formerly("filter-capacity-hint").depends_on(FILTER, [Filter::Bloom]).default("25000"),
        /// The share of new records that may be taken for repeats, from 0 to 1. None are.
        tolerance: f64 = key("Bloom Filter Certainty").formerly("bloom-filter-certainty").default("0.10"),
        /// A RecordPath to a part of the key. Without any, the key is the whole record.
        parts: Dynamic<Expr<RecordPath>> = dynamic(),
    }
    relationships {
        /// The repeats.
        DUPLICATE = "duplicate",
        /// The first record of each kind.
        NON_DUPLICATE = "non-duplicate",
        /// The FlowFile as it came.
        ORIGINAL = "original",
        /// A record could not be read or written, or the cache could not be reached.
        FAILURE = "failure",
    }
}

choices!(Strategy {
    /// In the same FlowFile.
    Single = "single" shown "Single File",
    /// In a cache.
    Multiple = "multiple" shown "Multiple Files",
});

choices!(Hashing {
    /// All of it.
    None = "none" shown "None",
    Sha256 = "SHA-256",
    Sha512 = "SHA-512",
});

choices!(Filter {
    /// As Record Hashing Algorithm says.
    Exact = "hash-set" shown "HashSet",
    /// As 16 bytes of a hash.
    Bloom = "bloom-filter" shown "BloomFilter",
});

impl Processor for DeduplicateRecord {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.strategy == Strategy::Single && !(0.0..=1.0).contains(&self.tolerance) {
            return Err(Cause::invalid("Bloom Filter Certainty is out of range", "give a number from 0 to 1"));
        }
        Ok(())
    }

    fn is_pure(&self, _: bool) -> bool {
        self.cache.is_none()
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let sets = match self.divide(session, &file) {
            Ok(sets) => sets,
            Err(error) => return session.fail_unless_cancelled(file, error),
        };
        file.share();
        for (set, relationship) in sets.into_iter().zip([DUPLICATE, NON_DUPLICATE]) {
            session.count(Text::new_static("Records Processed"), set.count as i64);
            if self.include_empty || set.count > 0 {
                session.route(set.fill(file.child("")), relationship);
            }
        }
        session.route(file, ORIGINAL);
        Ok(())
    }
}

impl DeduplicateRecord {
    /// The repeats, and the others.
    fn divide(&self, session: &mut Session, file: &FlowFile) -> Result<[Finished; 2]> {
        let mut reader = self.records.reader.open(file)?;
        let open = || self.records.writer.open(file.attributes(), reader.schema());
        let (mut repeats, mut firsts) = (open()?, open()?);
        let ordered = paths::in_nifi_order(&self.parts[..]);
        let parts: Vec<_> =
            ordered.iter().map(|part| &part.name).zip(paths::evaluate(ordered.clone(), file)?).collect();
        let (mut key, mut seen) = (String::new(), HashSet::new());
        let mut claims = self.cache.as_ref().map(Claims::new);
        each_record(session, &mut *reader, |record| {
            self.write_key(record, &parts, &mut key)?;
            let is_new = match (&self.cache, &mut claims) {
                (Some(cache), Some(claims)) => self.is_new_to(&**cache, &key, file, claims)?,
                _ if self.filter == Filter::Bloom => seen.insert(Sha256::digest(&key)[..16].to_vec()),
                _ => seen.insert(self.digest(&key).unwrap_or_else(|| key.as_bytes().to_vec())),
            };
            if is_new { firsts.write(record) } else { repeats.write(record) }
        })?;
        let sets = [Finished::of(repeats)?, Finished::of(firsts)?];
        claims.into_iter().for_each(|claims| claims.keep_on_commit(session));
        Ok(sets)
    }

    /// A key in a cache is spelled as NiFi spells it, since other steps may share it.
    fn write_key(&self, record: &Record, parts: &[(&Text, RecordPath)], key: &mut String) -> Result<()> {
        let end_piece = |key: &mut String, start: usize| {
            if self.cache.is_none() {
                let length = key.len() - start;
                key.push(SEPARATOR);
                key.push_str(itoa::Buffer::new().format(length));
            }
            key.push(SEPARATOR);
        };
        key.clear();
        for (_, value) in record.iter().filter(|_| parts.is_empty()) {
            let start = key.len();
            if value.is_null() {
                key.push('\0');
            } else {
                value.push_to(key);
            }
            end_piece(key, start);
        }
        for (name, path) in parts {
            key.push_str(name);
            key.push(SEPARATOR);
            for field in path.select(record)?.iter().filter(|field| !field.is_null()) {
                let start = key.len();
                field.value().push_to(key);
                end_piece(key, start);
            }
        }
        key.pop();
        Ok(())
    }

    fn digest(&self, key: &str) -> Option<Vec<u8>> {
        match self.hashing {
            Hashing::None => None,
            Hashing::Sha256 => Some(Sha256::digest(key).to_vec()),
            Hashing::Sha512 => Some(Sha512::digest(key).to_vec()),
        }
    }

    fn is_new_to(
        &self,
        cache: &dyn DistributedMapCacheClient,
        key: &str,
        file: &FlowFile,
        claims: &mut Claims,
    ) -> Result<bool> {
        let mut key = self.digest(key).map_or_else(|| key.to_owned(), hex::encode);
        if let Some(cache_key) = &self.cache_key {
            let variables = Attributes::from_iter([("record.hash.value", key)]);
            key = cache_key.eval_with(expression::Context { variables: Some(&variables), ..file.into() })?.to_string();
        }
        if !self.remember {
            return Ok(cache.get(&key)?.is_none());
        }
        let mut is_new = false;
        cache.claim(&key, &file.uuid(), &mut |found| {
            is_new = found.is_none();
            Ok(if is_new { Change::Put(Vec::new()) } else { Change::Keep })
        })?;
        if is_new {
            claims.add(key);
        }
        Ok(is_new)
    }
}
