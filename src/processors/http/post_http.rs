use std::collections::HashMap;

use super::OCTET_STREAM;
use super::old_client::OldClient;
use crate::flowfile::new_uuid;
use crate::java::regex::Regex;
use crate::net::http::{Client, Request, Response, Url, gzip};
use crate::prelude::*;
use crate::processors::packaging::{Effort, Version};

processor! {
    /// Posts each FlowFile's content or, to a ListenHTTP, whole FlowFiles.
    ///
    /// NiFi 2 has removed this type. It first asks each server, with HEAD, what that takes.
    PostHTTP = spec(STANDARD).needs_input();
    properties {
        /// The URL.
        url: Expr<Url> = key("URL"),
        /// How much content one request may have, when FlowFiles are sent whole.
        largest: DataSize = key("Max Batch Size").default("100 MB"),
        /// Not supported.
        _rate: Option<DataSize> = key("Max Data to Post per Second")
            .check(|_| Err(Cause::unsupported("the rate cannot be limited here", "unset it, and add a ControlRate"))),
        /// Whether attributes go too, in one of NiFi's packages.
        whole: bool = key("Send as FlowFile").default("false"),
        /// Whether the body goes in chunks, with no length ahead.
        chunked: Option<bool> = key("Use Chunked Encoding"),
        /// The level of gzip, for a server that takes it. With 0, none.
        level: Effort = key("Compression Level").default("0"),
        /// The attributes to send as headers, beside plain content.
        sent: Option<Regex> = key("Attributes to Send as HTTP Headers (Regex)"),
        /// The media type of plain content. Where it is blank, `application/octet-stream`.
        media_type: Expr<Text> = key("Content-Type").default("${mime.type}"),
        settings: OldClient = group(),
    }
    relationships {
        /// The server has it.
        SUCCESS = "success",
        /// It could not be sent, or the server refused it.
        FAILURE = "failure",
    }
    state {
        client: Option<Client>,
        offers: Mutex<HashMap<String, Offer>>,
    }
}

/// What a server takes.
#[derive(Clone, Copy)]
struct Offer {
    package: Option<Version>,
    gzip: bool,
}

impl Processor for PostHTTP {
    fn start(&mut self, context: &Context) -> Result<()> {
        self.client = Some(self.settings.client(false, context));
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let mut files = session.take_up_to(1);
        if files.is_empty() {
            return Ok(());
        }
        let outcome = self.deliver(session, &mut files);
        for file in files {
            match &outcome {
                Ok(url) => {
                    session.report(TransitKind::Send, &file, url);
                    session.route(file, SUCCESS);
                }
                Err(cause) => session.fail_penalized(file, cause),
            }
        }
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        (self.client, self.offers) = Default::default();
    }
}

impl PostHTTP {
    /// Sends the FlowFile, and any that it takes to go with it.
    fn deliver(&self, session: &mut Session, files: &mut Vec<FlowFile>) -> Result<Url> {
        let url = self.url.eval(&files[0])?;
        let (offer, mut request) = (self.offer(&url)?, self.settings.request("POST", &url));
        let body = if self.whole {
            let version = offer.package.ok_or_else(|| Error::outside("the server does not take FlowFiles"))?;
            if version != Version::V1 {
                self.gather(session, &url, files);
            }
            request.headers.set("Content-Type", version.mime_type());
            Content::write(|package| version.pack(files, session.now(), package))?
        } else {
            self.describe(&files[0], &mut request)?;
            files[0].content().clone()
        };
        let (zips, transaction) = (self.level.0 > 0 && offer.gzip, new_uuid());
        if zips {
            let (name, value) = if self.whole { ("flowfile-gzipped", "true") } else { ("Content-Encoding", "gzip") };
            request.headers.set(name, value);
        }
        request.headers.set("x-prefer-acknowledge-uri", "true");
        request.headers.set("x-nifi-transfer-protocol-version", "3");
        request.headers.set("x-nifi-transaction-id", &transaction);
        request.body = Some(if zips { gzip(&body, self.level.0)? } else { body });
        request.chunked = self.chunked == Some(true) || self.whole || self.level.0 > 0;

        let mut response = self.send(request)?;
        if response.status == 303
            && response.headers.lists("x-location-uri-intent", "flowfile-hold")
            && let Some(place) = response.headers.get("Location")
        {
            let mut confirmation = self.settings.request("DELETE", &hold(&url, place)?);
            confirmation.headers.set("x-nifi-transaction-id", transaction);
            response = self.send(confirmation)?;
        }
        if response.is_success() {
            Ok(url)
        } else {
            Err(Error::Outside(format!("the server answered {}", response.summary())))
        }
    }

    fn send(&self, request: Request) -> Result<Response> {
        Ok(self.client.as_ref().expect("it has been started").send(request)?)
    }

    fn offer(&self, url: &Url) -> Result<Offer> {
        if let Some(offer) = self.offers.lock().get(&url.origin()) {
            return Ok(*offer);
        }
        let Response { status, headers, .. } = self.send(self.settings.request("HEAD", url))?;
        let newer = [Version::V3, Version::V2].into_iter().find(|version| headers.lists("Accept", version.mime_type()));
        let offer = match status {
            200 => Offer { package: newer.or(Some(Version::V1)), gzip: headers.lists("Accept-Encoding", "gzip") },
            405 => Offer { package: Some(Version::V1), gzip: false },
            // Any other status may pass, so it is not held against a server that is to take FlowFiles.
            _ if self.whole => return Ok(Offer { package: None, gzip: false }),
            _ => Offer { package: None, gzip: false },
        };
        self.offers.lock().insert(url.origin(), offer);
        Ok(offer)
    }

    fn gather(&self, session: &mut Session, url: &Url, files: &mut Vec<FlowFile>) {
        let mut size = files[0].size();
        while let Some(file) = session.take() {
            size += file.size();
            if size > self.largest.0 || !self.url.eval(&file).is_ok_and(|own| own == *url) {
                return session.put_back(file);
            }
            files.push(file);
        }
    }

    fn describe(&self, file: &FlowFile, request: &mut Request) -> Result<()> {
        for (name, value) in file.attributes().iter() {
            if self.sent.as_ref().map_or(Ok(false), |pattern| pattern.matches(name))? {
                request.headers.set(name, value);
            }
        }
        let media_type = self.media_type.eval(file)?;
        request.headers.set("Content-Type", if media_type.trim().is_empty() { OCTET_STREAM } else { &media_type });
        Ok(())
    }
}

/// Where a hold is confirmed. A proxy may have put ListenHTTP's usual path under another.
fn hold(url: &Url, place: &str) -> Result<Url> {
    let hold = match place.strip_prefix("/contentListener/") {
        Some(rest) => url.join(&format!("{}/{rest}", url.path.trim_end_matches('/'))),
        None => url.join(place),
    }?;
    if hold.origin() == url.origin() { Ok(hold) } else { Err(Error::outside("the server's hold is on another server")) }
}
