use std::collections::HashMap;

use super::paths::{self, require_one};
use crate::component::lookup::{Coordinates, LookupService};
use crate::component::records::{Finished, RECORD_COUNT, RecordIo, RecordSet, each_record};
use crate::java::text::hash_order;
use crate::prelude::*;
use crate::record::path::{Place, RecordPath, Selected};
use crate::record::{DataType, Record, Schema, Value};

const UPDATE_STRATEGY: &str = "Record Update Strategy";

processor! {
    /// Looks each record's values up in a service, and puts what is found into the record.
    ///
    /// The writer's schema, if it is inherited, is that of the first record that matches, after its update. When values
    /// are replaced it is the reader's. A FlowFile with no records gives no output.
    LookupRecord = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(RECORD_COUNT, "How many records were written.")
        .writes(MIME_TYPE, "The writer's media type.");
    properties {
        records: RecordIo = group(),
        /// The service.
        service: Service<dyn LookupService> = key("Lookup Service").formerly("lookup-service"),
        /// A RecordPath to nested records, or arrays of them. Each is then looked up, and the other paths start from it.
        root: Option<Expr<RecordPath>> = key("Root Record Path"),
        /// Where the records go.
        routing: Routing = key("Routing Strategy").formerly("routing-strategy").default("route-to-success"),
        /// How a record that is found is stored.
        contents: Contents = key("Record Result Contents").formerly("result-contents").default("insert-entire-record"),
        /// Where what is found is stored.
        update: Update = key(UPDATE_STRATEGY).formerly("record-update-strategy").default("use-property"),
        /// The fields that get what is found. Without it, records are only routed.
        result: Option<Expr<RecordPath>> =
            key("Result RecordPath").formerly("result-record-path").depends_on(UPDATE_STRATEGY, [Update::AtResult]),
        /// How many answers are remembered within one FlowFile.
        cache_size: Env<u32> = key("Cache Size").formerly("record-path-lookup-miss-result-cache-size").default("0"),
        /// One coordinate: the key is its name, usually `key`, and the value is a RecordPath.
        coordinates: Dynamic<Expr<RecordPath>> = dynamic(),
    }
    relationships {
        /// All the records.
        SUCCESS = "success",
        /// The records for which every lookup found something.
        MATCHED = "matched",
        /// The other records.
        UNMATCHED = "unmatched",
        /// The FlowFile as it came, when a record could not be read, looked up or written.
        FAILURE = "failure",
    }
}

choices!(Routing {
    /// All to `success`.
    Together = "route-to-success" shown "Route to 'success'",
    /// Each to `matched` or `unmatched`.
    Apart = "route-to-matched-unmatched" shown "Route to 'matched' or 'unmatched'",
});

choices!(Contents {
    /// As the field's value. For the path `/`, that is a new field named `root`.
    Whole = "insert-entire-record" shown "Insert Entire Record",
    /// Its fields join those of the record that is there.
    Fields = "record-fields" shown "Insert Record Fields",
});

choices!(Update {
    /// Each value that a path selects is looked up by itself, and replaced.
    InPlace = "replace-existing-values" shown "Replace Existing Values",
    /// The paths give the coordinates of one lookup, and Result RecordPath the place.
    AtResult = "use-property" shown "Use \"Result RecordPath\" Property",
});

impl Processor for LookupRecord {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        require_one(&self.coordinates[..])?;
        let required = self.service.required_keys();
        let missing = required.iter().find(|&&key| self.coordinates.iter().all(|given| given.name != key));
        match (self.update, missing) {
            (Update::InPlace, _) if required.len() != 1 => Err(Cause::invalid(
                "values can be replaced only by a service that takes one coordinate",
                "store the answer at a Result RecordPath",
            )),
            (Update::AtResult, Some(key)) => Err(Cause::invalid(
                format_args!("the lookup service needs the coordinate {key:?}"),
                "add a property of that name, whose value is a RecordPath",
            )),
            _ => Ok(()),
        }
    }

    fn relationships(&self, _: Vec<Relationship>) -> Vec<Relationship> {
        match self.routing {
            Routing::Together => vec![SUCCESS, FAILURE],
            Routing::Apart => vec![MATCHED, UNMATCHED, FAILURE],
        }
    }

    fn is_pure(&self, _: bool) -> bool {
        self.service.is_pure()
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let sets = match self.enrich(session, &file) {
            Ok(sets) => sets,
            Err(error) => return session.fail_unless_cancelled(file, error),
        };
        file.share();
        for (relationship, set) in sets {
            session.count(Text::new_static("Records Processed"), set.count as i64);
            session.count(format!("Records Routed to {relationship}").into(), set.count as i64);
            session.route(set.fill(file.child("")), relationship);
        }
        session.remove(file);
        Ok(())
    }
}

impl LookupRecord {
    fn enrich(&self, session: &Session, file: &FlowFile) -> Result<Vec<(Relationship, Finished)>> {
        let path = |property: &Option<Expr<RecordPath>>| property.as_ref().map(|path| path.eval(file)).transpose();
        let mut ordered = Vec::from_iter(&self.coordinates);
        hash_order(&mut ordered, |property| property.name.as_str());
        let mut pass = Pass {
            processor: self,
            attributes: file.attributes(),
            root: path(&self.root)?,
            result: path(&self.result)?,
            names: ordered.iter().map(|property| property.name.clone()).collect(),
            paths: paths::evaluate(ordered, file)?,
            answers: HashMap::new(),
            changes: Vec::new(),
        };
        let mut reader = self.records.reader.open(file)?;
        let schema = match self.update {
            Update::AtResult if pass.result.is_some() => self.enriched_schema(session, file, &mut pass)?,
            _ => None,
        };
        let schema = schema.unwrap_or_else(|| reader.schema().clone());
        let mut sets: [Option<RecordSet>; 2] = [None, None];
        each_record(session, &mut *reader, |record| {
            let tally = pass.apply(record)?;
            let unmatched = self.routing == Routing::Apart && (tally.missed > 0 || tally.found == 0);
            match &mut sets[usize::from(unmatched)] {
                Some(set) => set.write(record),
                empty => empty.insert(self.records.writer.open(file.attributes(), &schema)?).write(record),
            }
        })?;
        let relationships = [if self.routing == Routing::Apart { MATCHED } else { SUCCESS }, UNMATCHED];
        let written = relationships.into_iter().zip(sets).filter_map(|(relationship, set)| Some((relationship, set?)));
        written.map(|(relationship, set)| Ok((relationship, Finished::of(set)?))).collect()
    }

    fn enriched_schema(&self, session: &Session, file: &FlowFile, pass: &mut Pass) -> Result<Option<Arc<Schema>>> {
        let (mut reader, mut record) = (self.records.reader.open(file)?, Record::default());
        while !session.is_cancelled() && reader.read(&mut record)? {
            if pass.apply(&mut record)?.found > 0 {
                return Ok(Some(record.schema().clone()));
            }
        }
        Ok(None)
    }
}

/// The work on one FlowFile.
struct Pass<'a> {
    processor: &'a LookupRecord,
    attributes: &'a Attributes,
    root: Option<RecordPath>,
    result: Option<RecordPath>,
    names: Vec<Text>,
    paths: Vec<RecordPath>,
    answers: HashMap<String, Option<Value>>,
    /// What is to be stored, once nothing borrows the record.
    changes: Vec<(Place, Value, DataType)>,
}

/// How many of a record's subjects, itself or those at the root path, matched in full, and how many did not.
#[derive(Default)]
struct Tally {
    found: usize,
    missed: usize,
}

impl Pass<'_> {
    fn apply(&mut self, record: &mut Record) -> Result<Tally> {
        let mut tally = Tally::default();
        let mut count = |found| *(if found { &mut tally.found } else { &mut tally.missed }) += 1;
        match self.root.clone() {
            None => count(self.visit(record, &Place::default())?),
            Some(root) => {
                for field in root.select(record)? {
                    match &*field.value() {
                        Value::Record(nested) => count(self.visit(nested, &field.place())?),
                        Value::Array(items) => {
                            for (index, item) in items.iter().enumerate() {
                                if let Some(nested) = item.as_record() {
                                    count(self.visit(nested, &field.place().element(index))?);
                                }
                            }
                        }
                        _ => {}
                    }
                }
            }
        }
        for (place, value, data_type) in self.changes.drain(..) {
            place.set(record, value, &data_type)?;
        }
        Ok(tally)
    }

    fn visit(&mut self, subject: &Record, at: &Place) -> Result<bool> {
        match self.processor.update {
            Update::InPlace => self.replace(subject, at),
            Update::AtResult => self.insert(subject, at),
        }
    }

    fn replace(&mut self, subject: &Record, at: &Place) -> Result<bool> {
        let (name, mut all_found) = (Text::new(self.processor.service.required_keys()[0]), true);
        for index in 0..self.paths.len() {
            let path = self.paths[index].clone();
            let fields = path.select(subject)?;
            if !fields.is_empty() && fields.iter().all(Selected::is_null) {
                return Ok(false);
            }
            for field in fields.iter().filter(|field| !field.is_null()) {
                match self.ask(&[(name.clone(), field.value().into_owned())])? {
                    Some(value) => self.changes.push(change(at.join(&field.place()), value)),
                    None => all_found = false,
                }
            }
        }
        Ok(all_found)
    }

    fn insert(&mut self, subject: &Record, at: &Place) -> Result<bool> {
        let mut coordinates = Vec::with_capacity(self.paths.len());
        for (name, path) in self.names.iter().zip(&self.paths) {
            let mut values = path.select(subject)?.into_iter().filter(|field| !field.is_null());
            let (Some(only), None) = (values.next(), values.next()) else {
                return Ok(false);
            };
            coordinates.push((name.clone(), only.into_value()));
        }
        let Some(value) = self.ask(&coordinates)? else {
            return Ok(false);
        };
        let Some(result) = &self.result else {
            return Ok(true);
        };
        for target in result.select(subject)? {
            let place = at.join(&target.place());
            match value.as_record() {
                Some(found) if self.processor.contents == Contents::Fields && target.record().is_some() => {
                    for (field, member) in found.iter() {
                        self.changes.push((place.member(field.name.clone()), member.clone(), field.data_type.clone()));
                    }
                }
                _ if place == *at => self.changes.push(change(place.member("root".into()), value.clone())),
                _ => self.changes.push(change(place, value.clone())),
            }
        }
        Ok(true)
    }

    fn ask(&mut self, coordinates: &[(Text, Value)]) -> Result<Option<Value>> {
        let lookup = || self.processor.service.lookup(Coordinates(coordinates), self.attributes);
        let capacity = *self.processor.cache_size as usize;
        if capacity == 0 {
            return lookup();
        }
        let question = format!("{coordinates:?}");
        if let Some(answer) = self.answers.get(&question) {
            return Ok(answer.clone());
        }
        let answer = lookup()?;
        if self.answers.len() == capacity {
            self.answers.clear();
        }
        self.answers.insert(question, answer.clone());
        Ok(answer)
    }
}

fn change(place: Place, value: Value) -> (Place, Value, DataType) {
    let data_type = value.data_type();
    (place, value, data_type)
}
