//! Processors that take an email message apart.

mod addresses;
mod extract_email_attachments;
mod extract_email_headers;

use mailparse::{DispositionType, MailHeader, MailHeaderMap, ParsedMail};

use crate::component::Spec;
use crate::prelude::*;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    extract_email_attachments::ExtractEmailAttachments::TYPE,
    extract_email_headers::ExtractEmailHeaders::TYPE,
];

fn email_spec() -> Spec {
    spec("org.apache.nifi.processors.email").bundle("nifi-email-nar").needs_input().pure()
}

fn parse(bytes: &[u8]) -> Result<ParsedMail<'_>> {
    let message =
        mailparse::parse_mail(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes)).map_err(Error::data)?;
    sender(&message).ok_or_else(|| Error::data("it is no email message: it has neither From nor Sender"))?;
    Ok(message)
}

/// The header that names the sender.
fn sender(message: &ParsedMail) -> Option<&'static str> {
    ["From", "Sender"].into_iter().find(|name| message.headers.get_first_header(name).is_some())
}

/// A header's value as it is written, with CRLF where it is folded.
fn raw(header: &MailHeader) -> String {
    String::from_utf8_lossy(header.get_value_raw()).lines().collect::<Vec<_>>().join("\r\n")
}

/// As in NiFi, every part of a multipart message counts, its text too.
fn attachments<'a>(message: &'a ParsedMail<'a>) -> Vec<&'a ParsedMail<'a>> {
    if message.subparts.is_empty() && message.get_content_disposition().disposition != DispositionType::Attachment {
        return Vec::new();
    }
    message.parts().filter(|part| part.subparts.is_empty()).collect()
}
