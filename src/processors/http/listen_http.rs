use std::collections::HashMap;
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::time::Instant;

use flate2::read::MultiGzDecoder;

use super::request_attributes::address;
use super::site::{self, Site};
use crate::component::records::{RecordReaderFactory, RecordSetWriterFactory};
use crate::component::{Inbox, Port};
use crate::flowfile::new_uuid;
use crate::java::regex::Regex;
use crate::net::http::{Call, Headers, Reply};
use crate::net::{ClientAuth, Listener};
use crate::prelude::*;
use crate::processors::packaging::{Version, expand};
use crate::record::Record;

/// How many requests may wait to enter the flow, and for how long.
const MOST_WAITING: usize = 1000;
const LONGEST_WAIT: Duration = Duration::from_secs(5);
const ACCEPTED: &str =
    "application/flowfile-v3,application/flowfile-v2,application/flowfile-v1,application/flowfile,*/*;q=0.8";

processor! {
    /// Makes FlowFiles of what is posted to it, and answers once they are committed.
    ///
    /// It takes plain content, multipart forms, and FlowFiles in NiFi's packages, with or without gzip. While the flow
    /// has no room, a request waits five seconds and then gets 503. `GET BASE/healthcheck` answers `OK`. A request that
    /// cannot be read gets 400 or 413, and one that cannot be stored 503, where NiFi says 500.
    ListenHTTP = spec(STANDARD)
        .source()
        .unscheduled()
        .writes("restlistener.remote.source.host", "The client's address.")
        .writes("restlistener.request.uri", "The path.")
        .writes("restlistener.remote.user.dn", "The subject of the client's certificate, or `none`.")
        .writes("restlistener.remote.issuer.dn", "The issuer of that certificate, or `none`.");
    properties {
        /// The path to post to, with no slash at either end.
        base: Env<Text> = key("Base Path").default("contentListener").check(is_bare),
        /// The port, on all addresses.
        port: Env<Port> = key("Listening Port"),
        /// A further port that serves only the health check, and asks for no certificate.
        health_port: Option<Env<Port>> = key("Listening Port for Health Check Requests").formerly("health-check-port"),
        site: Site = group(),
        /// Whether clients show a certificate.
        clients: Clients = key("Client Authentication").formerly("client-authentication").default("AUTO"),
        /// The subjects that may post. Any other certificate gets 403.
        subjects: Regex = key("Authorized Subject DN Pattern").formerly("Authorized DN Pattern").default(".*"),
        /// The issuers whose subjects may post.
        issuers: Regex = key("Authorized Issuer DN Pattern").formerly("authorized-issuer-dn-pattern").default(".*"),
        /// How long FlowFiles wait for a client that has asked to confirm them, as PostHTTP does.
        hold_time: Duration = key("Max Unconfirmed Flowfile Time").default("60 secs"),
        /// The headers that become attributes.
        kept: Option<Regex> = key("HTTP Headers for Attributes").formerly("HTTP Headers to receive as Attributes (Regex)"),
        /// The status of success.
        status: u32 = key("Return Code").default("200"),
        /// It has no effect: each connection has a thread.
        _threads: NonZeroU32 = key("Maximum Thread Pool Size").formerly("max-thread-pool-size").default("200"),
        /// Reads plain content as records. What it cannot read gets 400.
        reader: Option<Service<dyn RecordReaderFactory>> = key("Record Reader").formerly("record-reader"),
        /// Writes those records.
        writer: Option<Service<dyn RecordSetWriterFactory>> =
            key("Record Writer").formerly("record-writer").depends_on_any("Record Reader").required(),
        /// Not supported, as in NiFi 2.
        _rate: Option<DataSize> = key("Max Data to Receive per Second")
            .check(|_| Err(Cause::unsupported("the rate cannot be limited here", "unset it, and add a ControlRate"))),
        context: Arc<Context> = group(),
    }
    relationships {
        /// All that was posted.
        SUCCESS = "success",
    }
    state {
        open: Option<(Arc<Desk>, Vec<Listener>)>,
    }
}

choices!(Clients {
    /// They must if the SSL service has a trust store.
    Auto = "AUTO",
    /// They are asked, and may have none.
    Wanted = "WANT",
    /// They must.
    Required = "REQUIRED",
    /// They are not asked.
    None = "NONE",
});

fn is_bare(path: &str) -> Result<(), Cause> {
    if path.trim_matches('/') == path {
        Ok(())
    } else {
        Err(Cause::malformed(path, "a path with no slash at its ends"))
    }
}

impl ListenHTTP {
    fn clients(&self) -> ClientAuth {
        match self.clients {
            Clients::Auto if self.site.tls.as_ref().is_some_and(|it| it.tls().trusted.is_some()) => {
                ClientAuth::Required
            }
            Clients::Auto | Clients::None => ClientAuth::None,
            Clients::Wanted => ClientAuth::Wanted,
            Clients::Required => ClientAuth::Required,
        }
    }
}

impl Processor for ListenHTTP {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.health_port.as_deref() == Some(&*self.port) {
            return Err(Cause::invalid("the health check has the same port as the data", "give it another, or none"));
        }
        if !(200..1000).contains(&self.status) {
            return Err(Cause::invalid("Return Code is not a status", "give one from 200 to 999"));
        }
        self.site.tls(self.clients()).map(drop)
    }

    fn start(&mut self, context: &Context) -> Result<()> {
        let desk = Arc::new(Desk {
            base: if self.base.is_empty() { String::new() } else { format!("/{}", *self.base) },
            allowed: (self.subjects.clone(), self.issuers.clone()),
            kept: self.kept.clone(),
            status: self.status as u16,
            largest_form: self.site.largest_form.0,
            records: self.reader.clone().zip(self.writer.clone()),
            hold_time: self.hold_time,
            holds: Mutex::default(),
            inbox: Inbox::new(MOST_WAITING, context),
            context: self.context.clone(),
        });
        let (served, checked) = (desk.clone(), desk.clone());
        let answer = move |call: &mut Call| served.health(call).unwrap_or_else(|| served.answer(call));
        let mut listeners = vec![self.site.open((None, self.port.0.0), self.clients(), &self.context, answer)?];
        if let Some(&Port(port)) = self.health_port.as_deref() {
            let refusal = || Reply::text(405, "this port serves only the health check");
            let answer = move |call: &mut Call| checked.health(call).unwrap_or_else(refusal);
            listeners.push(self.site.open((None, port), ClientAuth::None, &self.context, answer)?);
        }
        self.open = Some((desk, listeners));
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some((desk, _)) = &self.open else { return Ok(()) };
        desk.holds.lock().retain(|_, (since, _)| since.elapsed() < self.hold_time);
        for Arrival { files, url, committed, .. } in desk.inbox.take(session.batch_size(), session) {
            for file in files {
                session.report(TransitKind::Receive, &file, &url);
                session.route(file, SUCCESS);
            }
            session.on_commit(move || {
                // A client that has gone will send it again.
                committed.try_send(()).ok();
                Ok(())
            });
        }
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        if let Some((desk, _listeners)) = self.open.take() {
            desk.inbox.close();
        }
    }
}

struct Arrival {
    id: Text,
    url: String,
    files: Vec<FlowFile>,
    committed: SyncSender<()>,
}

type Records = (Service<dyn RecordReaderFactory>, Service<dyn RecordSetWriterFactory>);

/// What the connections' threads work with.
struct Desk {
    base: String,
    allowed: (Regex, Regex),
    kept: Option<Regex>,
    status: u16,
    largest_form: u64,
    records: Option<Records>,
    hold_time: Duration,
    holds: Mutex<HashMap<Text, (Instant, Vec<FlowFile>)>>,
    inbox: Arc<Inbox<Arrival>>,
    context: Arc<Context>,
}

impl Desk {
    fn health(&self, call: &Call) -> Option<Reply> {
        let is_asked = call.plain_path().strip_prefix(&self.base) == Some("/healthcheck");
        (is_asked && (call.method == "GET" || call.method == "HEAD")).then(|| Reply::text(200, "OK"))
    }

    fn answer(&self, call: &mut Call) -> Reply {
        let (path, (subjects, issuers)) = (call.plain_path(), &self.allowed);
        let hold = path.strip_prefix(&self.base).and_then(|rest| rest.strip_prefix("/holds/"));
        let matches = |pattern: &Regex, name: &str| pattern.matches(name).unwrap_or(false);
        let is_stranger =
            call.ends.peer.as_ref().is_some_and(|it| !matches(subjects, &it.subject) || !matches(issuers, &it.issuer));
        let reply = match (call.method.as_str(), hold) {
            (_, None) if path != self.base && !self.base.is_empty() => {
                return Reply::text(404, "the path is not served");
            }
            ("HEAD", None) => {
                let offer =
                    [("Accept-Encoding", "gzip"), ("Accept", ACCEPTED), ("x-nifi-transfer-protocol-version", "3")];
                Reply { status: 200, headers: Headers::from_iter(offer), body: Content::default() }
            }
            ("POST", None) | ("DELETE", Some(_)) if is_stranger => Reply::text(403, "the certificate is not allowed"),
            ("POST", None) => self.receive(call),
            ("DELETE", Some(id)) => {
                let held = self.holds.lock().remove(id).filter(|(since, _)| since.elapsed() < self.hold_time);
                held.map_or_else(
                    || Reply::text(404, "there is no such hold"),
                    |(_, files)| self.commit(call, files, 200),
                )
            }
            _ => return Reply::text(405, "the method is not allowed"),
        };
        if reply.status >= 400 && reply.status != self.status {
            let why = reply.body.bytes().unwrap_or_default();
            let (client, why) = (address(call.ends.remote), String::from_utf8_lossy(&why));
            self.context.log(Level::Warn, format_args!("a request from {client} got {}: {why}", reply.status));
        }
        reply
    }

    fn receive(&self, call: &mut Call) -> Reply {
        let files = match self.files(call) {
            Ok(files) => files,
            Err(Error::Io(error)) => return Reply::refusal(&error),
            Err(error) => return Reply::text(400, self.context.redact(error.to_string())),
        };
        if !call.headers.lists("x-prefer-acknowledge-uri", "true") {
            return self.commit(call, files, self.status);
        }
        let (mut holds, id) = (self.holds.lock(), new_uuid());
        holds.retain(|_, (since, _)| since.elapsed() < self.hold_time);
        if holds.len() >= MOST_WAITING {
            return Reply::text(503, "too many requests wait to be confirmed");
        }
        let place = format!("{}/holds/{id}", self.base);
        let mut reply = Reply::text(303, &place);
        reply.headers.add("Location", place);
        reply.headers.add("x-location-uri-intent", "flowfile-hold");
        holds.insert(id, (Instant::now(), files));
        reply
    }

    fn commit(&self, call: &Call, files: Vec<FlowFile>, status: u16) -> Reply {
        let (id, (committed, outcome)) = (new_uuid(), sync_channel(1));
        let full = || Reply::text(503, "the flow has no room");
        if !self.inbox.offer(Arrival { id: id.clone(), url: site::url_of(call), files, committed }) {
            return full();
        }
        let is_safe = match outcome.recv_timeout(LONGEST_WAIT) {
            Err(RecvTimeoutError::Timeout) if self.inbox.withdraw(|arrival| arrival.id == id) => return full(),
            Err(RecvTimeoutError::Timeout) => outcome.recv().is_ok(),
            outcome => outcome.is_ok(),
        };
        if is_safe { Reply::text(status, "") } else { Reply::text(500, "the data was not committed") }
    }

    fn files(&self, call: &mut Call) -> Result<Vec<FlowFile>> {
        let mut files = match site::parts(call, self.largest_form)? {
            Some(parts) => site::files_of(&parts),
            None => {
                let body = call.body(u64::MAX)?;
                self.unpack(&call.headers, body)?
            }
        };
        let peer = call.ends.peer.as_ref();
        for file in &mut files {
            for (name, value) in call.headers.firsts() {
                if self.kept.as_ref().map_or(Ok(false), |pattern| pattern.matches(name))? {
                    file.set(name, value);
                }
            }
            file.set("restlistener.remote.source.host", address(call.ends.remote));
            file.set("restlistener.request.uri", &call.path);
            file.set("restlistener.remote.user.dn", peer.map_or("none", |peer| &peer.subject));
            file.set("restlistener.remote.issuer.dn", peer.map_or("none", |peer| &peer.issuer));
        }
        Ok(files)
    }

    fn unpack(&self, headers: &Headers, mut body: Content) -> Result<Vec<FlowFile>> {
        if headers.lists("flowfile-gzipped", "true") || headers.lists("Content-Encoding", "gzip") {
            body = Content::write(|plain| expand(&body, &mut MultiGzDecoder::new(body.reader()?), 0, plain))?;
        }
        let media_type = headers.get("Content-Type").unwrap_or_default();
        let version = [Version::V3, Version::V2].into_iter().find(|version| version.mime_type() == media_type);
        let entries = match version.or(media_type.starts_with("application/flowfile").then_some(Version::V1)) {
            Some(version) => {
                version.unpack(&body)?.into_iter().map(|entry| (entry.attributes, entry.content)).collect()
            }
            None => vec![(Attributes::default(), self.convert(body)?)],
        };
        let name = headers.get(FILENAME).filter(|name| !name.trim().is_empty());
        let file_of = |(mut attributes, content): (Attributes, Content)| {
            if attributes.get(FILENAME).is_none_or(|own| own.trim().is_empty()) {
                attributes.extend(name.map(|name| (FILENAME, name)));
            }
            FlowFile::from_parts(attributes, content)
        };
        Ok(entries.into_iter().map(file_of).collect())
    }

    fn convert(&self, body: Content) -> Result<Content> {
        let Some((reader, writer)) = &self.records else { return Ok(body) };
        let file = FlowFile::new(body);
        let (mut reader, mut record) = (reader.open(&file)?, Record::default());
        let mut records = writer.create(file.attributes(), reader.schema().clone())?;
        while reader.read(&mut record)? {
            records.write(&record)?;
        }
        Ok(records.finish()?.content)
    }
}
