use crate::component::records::{
    Finished, RECORD_COUNT, RecordIo, RecordSetWriterFactory, SchemaAccess, each_record, strategy,
};
use crate::java::text;
use crate::prelude::*;
use crate::record::ReadOptions;
use crate::record::validate::{Findings, Rules};

const READER_SCHEMA: &str = "reader-schema";

processor! {
    /// Sorts a FlowFile's records into those that follow a schema and those that do not. Both are written as they were
    /// read, where the writer's format allows.
    ///
    /// Unlike NiFi, it accepts a UUID under strict type checking, and a null in an array whose elements may be null.
    /// Without strict checking it accepts text for bytes, where NiFi fails.
    /// Where a record is not written as the text that it came in, its fields have the names and the order of the reader's
    /// schema, and not those of the input or of a hash table.
    ValidateRecord = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(RECORD_COUNT, "How many records the FlowFile has.")
        .writes(MIME_TYPE, "The writer's media type.");
    properties {
        records: RecordIo = group(),
        /// Writes the invalid records, for when the Record Writer's format cannot hold them.
        invalid_writer: Option<Service<dyn RecordSetWriterFactory>> =
            key("Record Writer for Invalid Records").formerly("invalid-record-writer"),
        schema: SchemaAccess = SchemaAccess::offering(READER_SCHEMA, [
            strategy(READER_SCHEMA, "Use Reader's Schema", "Validate against the schema of the Record Reader."),
            strategy("schema-name-property", "Use 'Schema Name' Property (NiFi 1)", "The same as `schema-name`."),
        ]),
        /// Whether a record may have fields that the schema lacks.
        extra_fields: bool = key("Allow Extra Fields").formerly("allow-extra-fields").default("true"),
        /// Whether a value must have its field's type already. If not, it is enough that it could be converted.
        strict: bool = key("Strict Type Checking").formerly("strict-type-checking").default("true"),
        /// Whether the reader first converts each value to the type in its own schema. One that it cannot convert
        /// fails the FlowFile.
        coerce: bool = key("Force Types From Reader Schema").formerly("coerce-types").formerly("Force Types From Reader's Schema").default("false"),
        /// An attribute in which to say what is wrong with the invalid records.
        details_attribute: Option<Expr<Text>> =
            key("Validation Details Attribute Name").formerly("validation-details-attribute-name").non_empty(),
        /// The most characters in that attribute.
        details_length: Expr<NonZeroU32> =
            key("Maximum Validation Details Length").formerly("maximum-validation-details-length").default("1024"),
    }
    relationships {
        /// The records that follow the schema, if there are any.
        VALID = "valid",
        /// The others, if there are any.
        INVALID = "invalid",
        /// The FlowFile as it came, when a record could not be read or written.
        FAILURE = "failure",
    }
}

impl Processor for ValidateRecord {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let sorted = match self.sort(session, &file) {
            Ok(sorted) => sorted,
            Err(error) => return session.fail_unless_cancelled(file, error),
        };
        for (records, (relationship, counter)) in
            sorted.into_iter().zip([(VALID, "Records Found Valid"), (INVALID, "Records Found Invalid")])
        {
            let count = records.as_ref().map_or(0, |records| records.count as i64);
            session.count(Text::new_static("Records Validated"), count);
            session.count(Text::new_static(counter), count);
            if let Some(records) = records {
                session.route(records.fill(file.child(Content::default())), relationship);
            }
        }
        session.remove(file);
        Ok(())
    }
}

impl ValidateRecord {
    /// The valid records and the invalid ones.
    fn sort(&self, session: &Session, file: &FlowFile) -> Result<[Option<Finished>; 2]> {
        let mut reader =
            self.records.reader.open_with(file, ReadOptions { coerce: self.coerce, drop_unknown: false })?;
        let schema = self.schema.given(file.attributes())?.unwrap_or_else(|| reader.schema().clone());
        let rules = Rules { extra_fields: self.extra_fields, strict: self.strict };
        let invalid_writer = self.invalid_writer.as_ref().unwrap_or(&self.records.writer);
        let (mut valid, mut invalid, mut findings) = (None, None, Findings::default());
        each_record(session, &mut *reader, |record| {
            let (set, writer, schema) = match rules.check(record, &schema, &mut findings) {
                true => (&mut valid, &self.records.writer, &schema),
                false => (&mut invalid, invalid_writer, record.schema()),
            };
            match set {
                Some(set) => set,
                None => set.insert(writer.create(file.attributes(), schema.clone())?),
            }
            .write_raw(record)
        })?;
        let mut invalid = invalid.map(Finished::of).transpose()?;
        if let (Some(invalid), Some(name)) = (&mut invalid, &self.details_attribute) {
            let (details, longest) = (details(findings), self.details_length.eval(file)?.get() as usize);
            invalid
                .written
                .attributes
                .set(name.eval(file)?, text::substring(&details, 0, longest).unwrap_or(details.as_str().into()));
        }
        Ok([valid.map(Finished::of).transpose()?, invalid])
    }
}

/// Flows match on this text, so it is NiFi's to the letter.
fn details(findings: Findings) -> String {
    let mut details = String::from("Records in this FlowFile were invalid for the following reasons: ");
    for (fields, separator, fault) in [
        (findings.missing, "", "were missing"),
        (findings.extra, "; ", "were present in the Record but not in the schema"),
        (findings.mistyped, "; ", "had values whose type did not match the schema"),
    ] {
        let mut fields = Vec::from_iter(fields);
        text::hash_order(&mut fields, String::as_str);
        if !fields.is_empty() {
            details += &format!("{separator}The following {} fields {fault}: [{}]", fields.len(), fields.join(", "));
        }
    }
    details
}
