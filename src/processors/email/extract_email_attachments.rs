use mailparse::{MailHeaderMap, ParsedMail};

use super::{attachments, email_spec, parse, raw};
use crate::prelude::*;

const PARENT_FILENAME: &str = "email.attachment.parent.filename";
const PARENT_UUID: &str = "email.attachment.parent.uuid";

processor! {
    /// Makes a FlowFile of each part of an email message, its text included.
    ExtractEmailAttachments = email_spec()
        .writes(FILENAME, "The part's name, if it has one. The sender chose it.")
        .writes(MIME_TYPE, "The part's Content-Type, with its parameters.")
        .writes(PARENT_FILENAME, "The message's `filename`.")
        .writes(PARENT_UUID, "The message's `uuid`.");
    properties {}
    relationships {
        /// The parts, decoded.
        ATTACHMENTS = "attachments",
        /// The message.
        ORIGINAL = "original",
        /// It is no email message, or a part cannot be decoded.
        FAILURE = "failure",
    }
}

impl Processor for ExtractEmailAttachments {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else {
            return Ok(());
        };
        match split(&file) {
            Ok(parts) => {
                parts.into_iter().for_each(|part| session.route(part, ATTACHMENTS));
                session.route(file, ORIGINAL);
            }
            Err(cause) => session.fail(file, cause),
        }
        Ok(())
    }
}

fn split(file: &FlowFile) -> Result<Vec<FlowFile>> {
    let bytes = file.content().bytes()?;
    let message = parse(&bytes)?;
    attachments(&message).into_iter().map(|part| extract(part, file, !message.subparts.is_empty())).collect()
}

/// As in NiFi, a message that is itself the attachment keeps its own name.
fn extract(part: &ParsedMail, parent: &FlowFile, renames: bool) -> Result<FlowFile> {
    let mut file = parent
        .child(part.get_body_raw().map_err(Error::data)?)
        .with(MIME_TYPE, part.headers.get_first_header("Content-Type").map_or_else(|| part.ctype.mimetype.clone(), raw))
        .with(PARENT_FILENAME, parent.get(FILENAME).unwrap_or_default())
        .with(PARENT_UUID, parent.uuid());
    let disposition = part.get_content_disposition();
    let name = disposition.params.get("filename").or(part.ctype.params.get("name"));
    if let Some(name) = name.filter(|name| renames && !name.trim().is_empty()) {
        file.set(FILENAME, name);
    }
    Ok(file)
}
