use std::path::PathBuf;

use super::report;
use super::source::Source;
use crate::component::Resource;
use crate::prelude::*;

processor! {
    /// Makes a FlowFile of one file, each time it is triggered. The file stays.
    ///
    /// Unlike NiFi, a file that cannot be read fails the run, where NiFi sends an empty FlowFile.
    GetFileResource = spec(STANDARD).source();
    properties {
        /// The file's path, or its `file:` URL.
        file: Existing = key("File Resource"),
        /// The FlowFile's `mime.type`.
        mime_type: Option<Text> = key("MIME Type").non_empty(),
        /// An attribute of the FlowFile.
        attributes: Dynamic<Expr<Text>> = dynamic().environment_only(),
    }
    relationships {
        /// The FlowFile.
        SUCCESS = "success",
    }
}

struct Existing(PathBuf);

impl Value for Existing {
    fn parse(text: &str) -> Result<Self, Cause> {
        match Resource::parse(text) {
            Ok(Resource::File(path)) => Ok(Self(path)),
            Err(cause) if !matches!(cause.kind(), crate::component::ProblemKind::Environment) => Err(cause),
            _ => Err(Cause::environment(format!("there is no file {text:?}"), "create it, or name another")),
        }
    }
}

impl Processor for GetFileResource {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Existing(path) = &self.file;
        let mut file = FlowFile::new(Source::read(path).map_err(Error::at(path))?.1);
        for attribute in &self.attributes {
            file.set(&attribute.name, &*attribute.value.eval_with(&Attributes::default())?);
        }
        self.mime_type.as_ref().inspect(|&mime_type| file.set(MIME_TYPE, mime_type));
        report(session, TransitKind::Receive, &file, path);
        session.route(file, SUCCESS);
        Ok(())
    }
}
