use super::CONTEXT_ID;
use crate::java::regex::Regex;
use crate::net::http::{Headers, Reply};
use crate::prelude::*;
use crate::services::http::HttpContextMap;

processor! {
    /// Answers a request from HandleHttpRequest with the FlowFile's content.
    ///
    /// Unlike in NiFi, the response leaves only once the FlowFile is committed, so `success` does not say that the
    /// client has read it. A header that is not printable ASCII is a failure.
    HandleHttpResponse = spec(STANDARD).needs_input();
    properties {
        /// The status.
        status: Expr<u32> = key("HTTP Status Code"),
        /// Has the open requests.
        map: Service<dyn HttpContextMap> = key("HTTP Context Map"),
        /// The attributes to send as headers.
        sent: Option<Regex> = key("Attributes for HTTP Response").formerly("Attributes to add to the HTTP Response (Regex)"),
        /// A header. One that is blank is left out.
        headers: Dynamic<Expr<Text>> = dynamic(),
    }
    relationships {
        /// The request was answered.
        SUCCESS = "success",
        /// The request is not open, or the status or a header is not valid.
        FAILURE = "failure",
    }
}

impl Processor for HandleHttpResponse {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(file) = session.take() else { return Ok(()) };
        match self.respond(session, &file) {
            Ok(()) => session.route(file, SUCCESS),
            Err(cause) => {
                session.log_about(Level::Error, &file, cause);
                session.route(file, FAILURE);
            }
        }
        Ok(())
    }
}

impl HandleHttpResponse {
    fn respond(&self, session: &mut Session, file: &FlowFile) -> Result<()> {
        let id = file.get(CONTEXT_ID).ok_or_else(|| Error::data(format_args!("it has no attribute {CONTEXT_ID}")))?;
        let status = match self.status.eval(file)? {
            status @ 200..1000 => status as u16,
            other => return Err(Error::data(format_args!("{other} cannot be the status of a response"))),
        };
        let reply = Reply { status, headers: self.headers(file)?, body: file.content().clone() };
        let client = self.map.remove(id).ok_or_else(|| Error::data("its request has been answered, or has expired"))?;
        session.report(TransitKind::Send, file, file.get("http.request.url").unwrap_or_default());
        session.on_commit(move || {
            // The request may have expired meanwhile, and then its client has been told so.
            drop(client.try_send(reply));
            Ok(())
        });
        Ok(())
    }

    fn headers(&self, file: &FlowFile) -> Result<Headers> {
        let mut headers = Headers::default();
        let mut set = |name: &str, value: &str| {
            if !value.trim().is_empty() {
                headers.set(name, value.trim());
            }
        };
        for header in &self.headers {
            set(&header.name, &header.value.eval(file)?);
        }
        if let Some(pattern) = &self.sent {
            for (name, value) in file.attributes().iter() {
                if pattern.matches(name)? {
                    set(name, value);
                }
            }
        }
        headers.check()?;
        Ok(headers)
    }
}
