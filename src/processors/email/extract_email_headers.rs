use jiff::fmt::rfc2822::DateTimeParser;
use mailparse::MailHeaderMap;

use super::{addresses, attachments, email_spec, parse, raw, sender};
use crate::java::datetime::{DatePattern, Moment, Zone};
use crate::prelude::*;

const COUNT: &str = "email.attachment_count";

processor! {
    /// Puts the headers of an email message into attributes.
    ExtractEmailHeaders = email_spec()
        .writes("email.headers.from.*", "Each sender, numbered from 0. Likewise `to`, `cc` and `bcc`.")
        .writes("email.headers.message-id", "The message's identifier.")
        .writes("email.headers.sent_date", "Its date, as Java prints one.")
        .writes("email.headers.subject", "Its subject, decoded.")
        .writes(COUNT, "How many FlowFiles ExtractEmailAttachments would make.");
    properties {
        /// More headers, with colons between them. Each is copied as it is written, to `email.headers.NAME`.
        additional: Text = key("Additional Header List").formerly("CAPTURED_HEADERS").default("x-mailer").non_empty(),
        /// Whether a malformed address fails the FlowFile.
        strict: bool = key("Email Address Parsing").formerly("STRICT_ADDRESS_PARSING").default("true"),
    }
    relationships {
        /// The message, with the attributes.
        SUCCESS = "success",
        /// It is no email message, or an address is malformed.
        FAILURE = "failure",
    }
}

impl Processor for ExtractEmailHeaders {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let outcome = self.extract(&mut file).map(|()| SUCCESS);
        session.route_or_fail(file, outcome);
        Ok(())
    }
}

impl ExtractEmailHeaders {
    fn extract(&self, file: &mut FlowFile) -> Result<()> {
        let bytes = file.content().bytes()?;
        let message = parse(&bytes)?;
        let (headers, mut found) = (&message.headers, Vec::new());
        for header in headers {
            let name = header.get_key().to_lowercase();
            if self.additional.split(':').any(|wanted| wanted.eq_ignore_ascii_case(&name)) {
                found.push((name, raw(header)));
            }
        }
        found.extend(headers.get_first_header("Message-ID").map(|header| ("message-id".into(), raw(header))));
        found.extend(headers.get_first_value("Subject").map(|subject| ("subject".into(), subject)));
        found.extend(headers.get_first_value("Date").and_then(|date| Some(("sent_date".into(), java_date(&date)?))));
        found.retain(|(_, value)| !value.trim().is_empty());
        for (name, header) in
            [("from", sender(&message).unwrap_or_default()), ("to", "To"), ("cc", "Cc"), ("bcc", "Bcc")]
        {
            let lists: Vec<_> = headers.get_all_headers(header).into_iter().map(raw).collect();
            let listed = addresses::parse(&lists.join(","), self.strict).ok_or_else(|| {
                Error::data(format_args!("an address in {header} is malformed; Email Address Parsing can allow that"))
            })?;
            found.extend(listed.into_iter().enumerate().map(|(index, address)| (format!("{name}.{index}"), address)));
        }
        found.into_iter().for_each(|(name, value)| file.set(format!("email.headers.{name}"), value));
        file.set(COUNT, attachments(&message).len());
        Ok(())
    }
}

fn java_date(header: &str) -> Option<String> {
    let instant = DateTimeParser::new().relaxed_weekday(true).parse_timestamp(header).ok()?;
    DatePattern::new("EEE MMM dd HH:mm:ss zzz y").ok()?.format(&Moment::new(instant, Zone::system())).ok()
}
