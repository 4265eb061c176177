//! A reader and a writer that stand for one of several others.

use crate::component::records::{RecordReaderFactory, RecordSet, RecordSetWriterFactory, SERIALIZATION_BUNDLE};
use crate::prelude::*;
use crate::record::{ReadOptions, RecordReader, Schema};

const PACKAGE: &str = "org.apache.nifi.lookup";

service! {
    /// Chooses a reader for each FlowFile by its attributes.
    ReaderLookup = spec(PACKAGE).bundle(SERIALIZATION_BUNDLE);
    provides [dyn RecordReaderFactory];
    properties {
        /// The name of the reader to use.
        choice: Expr<Text> = key("Service to Use").default("${recordreader.name}").non_empty(),
        /// One reader: the key is its name here.
        readers: Dynamic<Service<dyn RecordReaderFactory>> = dynamic(),
    }
}

impl ControllerService for ReaderLookup {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        check(&self.choice, &self.readers)
    }
}

impl RecordReaderFactory for ReaderLookup {
    fn open_with(&self, file: &FlowFile, options: ReadOptions) -> Result<Box<dyn RecordReader>> {
        choose(&self.choice, &self.readers, file.attributes())?.open_with(file, options)
    }
}

service! {
    /// Chooses a writer for each FlowFile by its attributes.
    RecordSetWriterLookup = spec(PACKAGE).bundle(SERIALIZATION_BUNDLE);
    provides [dyn RecordSetWriterFactory];
    properties {
        /// The name of the writer to use.
        choice: Expr<Text> = key("Service to Use").default("${recordsetwriter.name}").non_empty(),
        /// One writer: the key is its name here.
        writers: Dynamic<Service<dyn RecordSetWriterFactory>> = dynamic(),
    }
}

impl ControllerService for RecordSetWriterLookup {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        check(&self.choice, &self.writers)
    }
}

impl RecordSetWriterFactory for RecordSetWriterLookup {
    fn schema(&self, attributes: &Attributes, read: &Arc<Schema>) -> Result<Arc<Schema>> {
        choose(&self.choice, &self.writers, attributes)?.schema(attributes, read)
    }

    fn create(&self, attributes: &Attributes, schema: Arc<Schema>) -> Result<RecordSet> {
        choose(&self.choice, &self.writers, attributes)?.create(attributes, schema)
    }
}

fn check<S>(choice: &Expr<Text>, services: &Dynamic<S>) -> Result<(), Cause> {
    let fix = "add a property for each service, with the name by which it is chosen";
    match choice.constant() {
        _ if services.is_empty() => Err(Cause::invalid("there is no service to choose", fix)),
        Some(name) if services.iter().all(|service| service.name != *name) => {
            Err(Cause::invalid(format_args!("no service is named {name:?}"), fix))
        }
        _ => Ok(()),
    }
}

fn choose<'a, S>(choice: &Expr<Text>, services: &'a Dynamic<S>, attributes: &Attributes) -> Result<&'a S> {
    let name = choice.eval_with(attributes)?;
    let found = services.iter().find(|service| service.name == *name).map(|service| &service.value);
    found.ok_or_else(|| Error::data(format_args!("Service to Use gives {:?}, and no service has that name", *name)))
}
