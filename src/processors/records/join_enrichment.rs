use indexmap::IndexMap;

use super::fork_enrichment::{GROUP, ROLE};
use crate::component::records::{
    DecimalDefaults, RECORD_COUNT, RecordReaderFactory, RecordSet, RecordSetWriterFactory,
};
use crate::prelude::*;
use crate::record::path::RecordPath;
use crate::record::{DataType, Field, Record, RecordReader, Schema};
use crate::sql::{Query, Table};

const STRATEGY: &str = "Join Strategy";

processor! {
    /// Waits for both FlowFiles of a pair from ForkEnrichment, and joins their records.
    ///
    /// Unlike NiFi, a FlowFile that finds no room among the waiting ones is not queued again: the oldest goes to
    /// `timeout`. And with no original records, `Insert Enrichment Fields` gives an empty result instead of failing.
    JoinEnrichment = spec(STANDARD)
        .needs_input()
        .auto_terminates(ORIGINAL)
        .writes(RECORD_COUNT, "How many records the join gave.")
        .writes(MIME_TYPE, "The writer's media type.");
    properties {
        /// Reads the FlowFile whose role is `ORIGINAL`.
        original: Service<dyn RecordReaderFactory> = key("Original Record Reader"),
        /// Reads the FlowFile whose role is `ENRICHMENT`.
        enrichment: Service<dyn RecordReaderFactory> = key("Enrichment Record Reader"),
        /// Writes the joined records.
        writer: Service<dyn RecordSetWriterFactory> = key("Record Writer"),
        /// How records are matched and put together.
        strategy: Strategy = key(STRATEGY).default("Wrapper"),
        /// A query of the tables `original` and `enrichment`. Expressions see the attributes of both FlowFiles, and
        /// the enrichment's where they differ.
        query: Option<Expr<Query>> = key("SQL")
            .default("SELECT original.*, enrichment.* \nFROM original \nLEFT OUTER JOIN enrichment \nON original.id = enrichment.id")
            .required()
            .depends_on(STRATEGY, ["SQL"]),
        decimals: DecimalDefaults = group(),
        /// The records, within each original record, that receive the enrichment's fields.
        insertion: Option<Expr<RecordPath>> = key("Insertion Record Path")
            .default("/")
            .required()
            .depends_on(STRATEGY, ["Insert Enrichment Fields"]),
        /// How many FlowFiles may wait for their partners.
        most_waiting: NonZeroU32 = key("Maximum Number of Bins").formerly("Maximum number of Bins").default("10000"),
        /// How long a FlowFile waits for its partner.
        timeout: Duration = key("Timeout").default("10 min"),
    }
    relationships {
        /// The joined records, with the attributes that both FlowFiles share.
        JOINED = "joined",
        /// Both FlowFiles, once they have been joined.
        ORIGINAL = "original",
        /// A FlowFile whose partner did not come.
        TIMEOUT = "timeout",
        /// Both FlowFiles, when they could not be joined.
        FAILURE = "failure",
    }
    state {
        waiting: Mutex<IndexMap<Text, (Timestamp, Held)>>,
    }
}

choices!(Strategy {
    /// Pair records by position, as the fields `original` and `enrichment` of a new record.
    Wrapper = "Wrapper",
    /// Run a query on the two sets of records.
    Sql = "SQL",
    /// Pair records by position, and put the enrichment's fields into the original.
    Insert = "Insert Enrichment Fields",
});

impl Processor for JoinEnrichment {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let (mut waiting, now) = (self.waiting.lock(), session.now());
        let deadline = now.saturating_add(self.timeout).unwrap_or(Timestamp::MAX);
        for file in session.take_batch() {
            let group = Text::from(file.get(GROUP).unwrap_or_default());
            match waiting.shift_remove(&group) {
                Some((_, partner)) => {
                    let pair = [session.resume(partner), file];
                    self.settle(session, pair)?;
                }
                None => _ = waiting.insert(group, (deadline, session.hold(file))),
            }
        }
        let ended = session.supply() == Supply::Ended && session.waiting() == 0;
        let due = waiting.partition_point(|_, (deadline, _)| ended || *deadline <= now);
        let due = due.max(waiting.len().saturating_sub(self.most_waiting.get() as usize));
        for (_, (_, held)) in waiting.drain(..due) {
            let file = session.resume(held);
            session.log_about(Level::Warn, &file, "the other FlowFile of its pair has not come");
            session.route(file, TIMEOUT);
        }
        if let Some((_, (deadline, _))) = waiting.first() {
            session.wake_at(*deadline);
        }
        Ok(())
    }
}

impl JoinEnrichment {
    fn settle(&self, session: &mut Session, pair: [FlowFile; 2]) -> Result<()> {
        match self.join(session, &pair) {
            Ok((joined, count)) => {
                session.count(Text::new_static("Records Written"), count as i64);
                session.route(joined, JOINED);
                pair.into_iter().for_each(|file| session.route(file, ORIGINAL));
            }
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => pair.into_iter().for_each(|file| session.fail(file, &error)),
        }
        Ok(())
    }

    fn join(&self, session: &Session, pair: &[FlowFile; 2]) -> Result<(FlowFile, u64)> {
        let with_role = |role| {
            let file = pair.iter().find(|file| file.get(ROLE) == Some(role));
            file.ok_or_else(|| Error::data(format_args!("neither FlowFile of the pair has the {ROLE} {role}")))
        };
        let (original, enrichment) = (with_role("ORIGINAL")?, with_role("ENRICHMENT")?);
        let mut attributes = original.attributes().clone();
        enrichment.attributes().iter().for_each(|(name, value)| attributes.set(name.clone(), value.clone()));
        let readers = [self.original.open(original)?, self.enrichment.open(enrichment)?];
        let records = match (self.strategy, &self.query) {
            (Strategy::Sql, Some(query)) => self.by_query(session, query, &attributes, readers)?,
            _ => self.by_position(session, &attributes, readers)?,
        };
        let shared = Attributes::common(pair.iter().map(FlowFile::attributes));
        let mut joined = FlowFile::join(pair, shared, Content::default());
        records.finish_into(&mut joined).map(|count| (joined, count))
    }

    /// As in NiFi, the writer's own schema only gives types to the columns that it names.
    fn by_query(
        &self,
        session: &Session,
        query: &Expr<Query>,
        attributes: &Attributes,
        [original, enrichment]: [Box<dyn RecordReader>; 2],
    ) -> Result<RecordSet> {
        let known = self.writer.schema(attributes, &original.schema().merge(enrichment.schema()))?;
        let run = self.decimals.run(session, attributes, &known)?;
        let tables =
            vec![Table { name: "ORIGINAL", reader: original }, Table { name: "ENRICHMENT", reader: enrichment }];
        query.eval_with(attributes)?.run(
            tables,
            &run,
            |schema| self.writer.create(attributes, schema.clone()),
            RecordSet::write,
        )
    }

    /// The first joined record gives the schema.
    fn by_position(
        &self,
        session: &Session,
        attributes: &Attributes,
        [mut originals, mut enrichments]: [Box<dyn RecordReader>; 2],
    ) -> Result<RecordSet> {
        let insertion = self.insertion.as_ref().map(|path| path.eval_with(attributes)).transpose()?;
        let mut wrapper = None;
        let mut next = || -> Result<Option<Record>> {
            Ok(match (originals.next_record()?, enrichments.next_record()?, &insertion) {
                (None, None, _) | (None, _, Some(_)) => None,
                (Some(original), Some(enrichment), Some(path)) => Some(insert(original, &enrichment, path)?),
                (original, _, Some(_)) => original,
                (original, enrichment, None) => Some(wrap([original, enrichment], &mut wrapper)?),
            })
        };
        let mut joined = next()?;
        let schema = joined.as_ref().map_or_else(Schema::empty, |first| first.schema().clone());
        let mut records = self.writer.create(attributes, schema)?;
        while let Some(record) = joined {
            if session.is_cancelled() {
                return Err(Error::Cancelled);
            }
            records.write(&record)?;
            joined = next()?;
        }
        Ok(records)
    }
}

/// The first pair makes the schema, which has a field for each side that has records at all.
fn wrap(pair: [Option<Record>; 2], schema: &mut Option<Arc<Schema>>) -> Result<Record> {
    let sides = ["original", "enrichment"].into_iter().zip(pair);
    let schema = match schema {
        Some(schema) => schema,
        None => {
            let field =
                |(name, side): (_, Option<Record>)| Some(Field::new(name, DataType::Record(side?.schema().clone())));
            schema.insert(Schema::new(sides.clone().filter_map(field))?)
        }
    };
    let values = sides.filter(|(name, _)| schema.position(name).is_some()).map(|(_, side)| side.into());
    Ok(Record::new(schema.clone(), values.collect()))
}

fn insert(mut original: Record, enrichment: &Record, path: &RecordPath) -> Result<Record> {
    let selection = path.select(&original)?;
    let targets: Vec<_> = selection.into_iter().filter(|at| at.record().is_some()).map(|at| at.place()).collect();
    for place in targets {
        enrichment.iter().try_for_each(|(field, value)| place.put(&mut original, field, value.clone()))?;
    }
    Ok(original)
}
