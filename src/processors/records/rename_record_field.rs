use super::paths::Target;
use crate::component::records::RecordIo;
use crate::prelude::*;

processor! {
    /// Gives fields of each record new names. It fails a FlowFile in which a new name is taken.
    ///
    /// An inherited schema is that of the first record. If a predicate or an index renames a field in only some
    /// records, give the writer a schema that has both names.
    ///
    /// Unlike NiFi, it renames null fields too, so that later records keep their values when the first has none.
    RenameRecordField = RecordIo::rewriting(spec(STANDARD)).pure();
    properties {
        records: RecordIo = group(),
        /// The key is a RecordPath to the fields, and the value is their new name. Its expressions also see
        /// `field.name`, `field.type`, `field.value` and `record.index`.
        names: Dynamic<Expr<Text>> = dynamic(),
    }
    relationships {
        /// The records with their new names.
        SUCCESS = "success",
        /// The FlowFile as it came, when a record could not be read, changed or written.
        FAILURE = "failure",
    }
    state {
        targets: Vec<Target>,
    }
}

impl Processor for RenameRecordField {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.targets = Target::all(&self.names, config)?;
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        let (mut renames, mut variables, mut number) = (Vec::new(), Attributes::default(), 0);
        self.records.rewrite(session, file, Target::order(&self.targets), move |record, file| {
            number += 1;
            for target in &self.targets {
                for field in target.path.probe(record)? {
                    renames.push((field.place(), target.text(&field, number, file, &mut variables)?));
                }
                let reach = target.path.reach();
                renames.drain(..).try_for_each(|(place, name)| place.rename(record, &name, reach))?;
            }
            Ok(())
        })
    }
}
