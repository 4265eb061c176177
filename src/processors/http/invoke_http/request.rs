//! What InvokeHTTP sends.

use crate::component::OAuth2AccessTokenProvider;
use crate::java::regex::Regex;
use crate::net::http::multipart::{self, Part};
use crate::net::http::{Request, Url, date, gzip};
use crate::prelude::*;
use crate::processors::http::OCTET_STREAM;

const FORM_FIELD: &str = "post:form:";

properties! {
    pub Asking {
        /// The method. POST, PUT and PATCH have a body.
        method: Expr<Text> = key("HTTP Method").default("GET"),
        /// The URL. What cannot stand in one, such as a space, is escaped.
        url: Expr<Text> = key("HTTP URL").formerly("Remote URL"),
        /// Gives the bearer token of each request.
        tokens: Option<Service<dyn OAuth2AccessTokenProvider>> =
            key("Request OAuth2 Access Token Provider").formerly("oauth2-access-token-provider"),
        /// Whether the content is the body.
        sends_content: bool = key("Request Body Enabled").formerly("send-message-body").default("true"),
        /// Sends the content as the form field of this name.
        field: Option<Expr<Text>> = key("Request Multipart Form-Data Name").formerly("form-body-form-name"),
        /// Whether that field has the FlowFile's `filename`.
        names_file: bool = key("Request Multipart Form-Data Filename Enabled").formerly("set-form-filename").default("true"),
        /// Whether the body goes in chunks, with no length ahead.
        chunked: bool = key("Request Chunked Transfer-Encoding Enabled").formerly("Use Chunked Encoding").default("false"),
        /// How the body is compressed.
        encoding: Encoding = key("Request Content-Encoding").formerly("Content-Encoding").default("DISABLED"),
        /// The body's media type. Where it is blank, `application/octet-stream`.
        media_type: Expr<Text> = key("Request Content-Type").formerly("Content-Type").default("${mime.type}"),
        /// Whether there is a `Date` header.
        dated: bool = key("Request Date Header Enabled").formerly("Include Date Header").default("True"),
        /// The attributes to send as headers.
        sent: Option<Regex> = key("Request Header Attributes Pattern").formerly("Attributes to Send"),
        /// The `User-Agent` header, which is otherwise empty.
        agent: Option<Expr<Text>> = key("Request User-Agent").formerly("Useragent"),
        /// A header or, under the key `post:form:NAME`, a form field.
        extras: Dynamic<Expr<Text>> = dynamic(),
    }
}

choices!(pub Encoding {
    /// Not at all.
    Disabled = "DISABLED",
    /// With gzip.
    Gzip = "GZIP",
});

pub fn has_body(method: &str) -> bool {
    ["POST", "PUT", "PATCH"].contains(&method)
}

impl Asking {
    pub fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        // Where a flow has both keys, NiFi's migration lets the old one win.
        let old = key("Content-Type");
        if config.configuration().properties.contains_key(&old.name) {
            self.media_type = config.read(&old).flatten().ok_or(Cause::Reported)?;
        }
        if let Some(url) = self.url.constant() {
            config.accept(Some("HTTP URL"), <Url as Value>::parse(url));
        }
        let has_fields = self.extras.iter().any(|extra| extra.name.starts_with(FORM_FIELD));
        match (self.sends_content, self.field.is_some()) {
            (true, false) if has_fields => Err(Cause::invalid(
                "the form has no field for the content",
                "set Request Multipart Form-Data Name, or turn Request Body Enabled off",
            )),
            (false, true) => Err(Cause::invalid(
                "the form has a field for content that is not sent",
                "unset Request Multipart Form-Data Name, or turn Request Body Enabled on",
            )),
            _ => Ok(()),
        }
    }

    pub fn method(&self, file: &FlowFile) -> Result<String> {
        Ok(self.method.eval_with(file)?.trim().to_uppercase())
    }

    /// `is_input` is false for a FlowFile that only stands in for one.
    pub fn request(&self, url: &str, file: &FlowFile, is_input: bool, now: Timestamp) -> Result<Request> {
        let mut request = Request::new(&self.method(file)?, Url::parse(url)?);
        let headers = &mut request.headers;
        if let Some(tokens) = &self.tokens {
            headers.add("Authorization", format!("Bearer {}", tokens.token()?.access_token));
        }
        headers.add("User-Agent", self.agent.as_ref().map(|agent| agent.eval(file)).transpose()?.unwrap_or_default());
        if self.dated {
            headers.add("Date", date(now));
        }
        for header in self.extras.iter().filter(|extra| !extra.name.starts_with(FORM_FIELD)) {
            headers.add(&header.name, header.value.eval(file)?);
        }
        if let Some(pattern) = self.sent.as_ref().filter(|pattern| is_input && !pattern.as_str().is_empty()) {
            for (name, value) in file.attributes().iter() {
                let is_own = name == PATH || (name != super::DURATION && super::is_written(name));
                if !is_own && pattern.matches(name.trim())? {
                    headers.add(name.trim(), value.trim());
                }
            }
        }
        if has_body(&request.method) { self.with_body(request, file) } else { Ok(request) }
    }

    fn with_body(&self, mut request: Request, file: &FlowFile) -> Result<Request> {
        let mut parts = Vec::new();
        for extra in &self.extras {
            if let Some(name) = extra.name.strip_prefix(FORM_FIELD) {
                parts.push(Part::new(name, None, None, extra.value.eval(file)?.as_str().into()));
            }
        }
        let media_type = self.media_type.eval(file)?;
        let media_type = if media_type.trim().is_empty() { OCTET_STREAM } else { media_type.trim() };
        // NiFi leaves out what is no media type.
        let media_type = Some(media_type).filter(|text| text.contains('/') && !text.contains(char::is_control));
        let field = self.field.as_ref().map(|name| name.eval(file)).transpose()?.unwrap_or_default();
        let body = if !parts.is_empty() || !field.is_empty() {
            let filename = file.get(FILENAME).filter(|_| self.names_file);
            parts.extend(self.sends_content.then(|| Part::new(&field, filename, media_type, file.content().clone())));
            let (media_type, body) = multipart::join(&parts)?;
            request.headers.set("Content-Type", media_type);
            body
        } else if self.sends_content {
            media_type.into_iter().for_each(|media_type| request.headers.set("Content-Type", media_type));
            file.content().clone()
        } else {
            Content::default()
        };
        let zips = self.encoding == Encoding::Gzip;
        if zips {
            request.headers.add("Content-Encoding", "gzip");
        }
        request.chunked = self.sends_content && (self.chunked || zips);
        request.body = Some(if zips { gzip(&body, 6)? } else { body });
        Ok(request)
    }
}
