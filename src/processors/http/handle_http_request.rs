use std::sync::mpsc::{RecvTimeoutError, sync_channel};

use super::site::{self, Site};
use super::{CONTEXT_ID, request_attributes};
use crate::component::{Inbox, Port};
use crate::flowfile::new_uuid;
use crate::java::charset::Charset;
use crate::java::regex::Regex;
use crate::net::http::{Call, Reply, charset};
use crate::net::{ClientAuth, Listener};
use crate::prelude::*;
use crate::services::http::HttpContextMap;

processor! {
    /// Makes a FlowFile of each HTTP request, or of each part of a form, and keeps the client waiting for
    /// HandleHttpResponse.
    ///
    /// Only the response acknowledges a request: a client that gets none, or 503, should send it again.
    ///
    /// A request that is refused gets a line of text where NiFi sends a page. `http.locale` is set only if the client
    /// names a language.
    HandleHttpRequest = spec(STANDARD)
        .source()
        .writes(CONTEXT_ID, "What HandleHttpResponse finds the request by.")
        .writes(MIME_TYPE, "The request's `Content-Type`.")
        .writes("http.method", "The method.")
        .writes("http.request.uri", "The path, as it was sent.")
        .writes("http.query.string", "The query, decoded.")
        .writes("http.query.param.*", "Each value in the query.")
        .writes("http.headers.*", "Each header's first value.")
        .writes("http.cookie.*.value", "Each cookie.")
        .writes("http.remote.addr", "The client's address.")
        .writes("http.subject.dn", "The subject of the client's certificate.")
        .writes("http.multipart.*", "A part's name, filename, size, media type and number.");
    properties {
        /// The port.
        port: Env<Port> = key("Listening Port").default("80"),
        /// The address to listen on. Without one, all of them.
        host: Option<Text> = key("Hostname").non_empty(),
        site: Site = group(),
        /// Keeps the requests open.
        map: Service<dyn HttpContextMap> = key("HTTP Context Map"),
        /// The paths that are served. Any other gets 404.
        paths: Option<Regex> = key("Allowed Paths"),
        /// The character set of a query, where the request names none.
        charset: Charset = key("Default URL Character Set").default("UTF-8"),
        /// Whether GET is served. A method that is not gets 405.
        get: bool = key("Allow GET").default("true"),
        /// Whether POST is served.
        post: bool = key("Allow POST").default("true"),
        /// Whether PUT is served.
        put: bool = key("Allow PUT").default("true"),
        /// Whether DELETE is served.
        delete: bool = key("Allow DELETE").default("true"),
        /// Whether HEAD is served.
        head: bool = key("Allow HEAD").default("false"),
        /// Whether OPTIONS is served.
        options: bool = key("Allow OPTIONS").default("false"),
        /// It has no effect: each connection has a thread.
        _threads: NonZeroU32 = key("Maximum Threads").default("200"),
        /// Further methods to serve, with commas between.
        methods: Option<Text> = key("Additional HTTP Methods").non_empty(),
        /// Whether clients show a certificate.
        clients: Clients = key("Client Authentication").default("No Authentication"),
        /// How many requests may wait to enter the flow. Any further one gets 503.
        queue_size: NonZeroU32 = key("Container Queue Size").formerly("container-queue-size").default("50"),
        /// The fields of a query or a multipart form that become `http.param.NAME`, with commas between.
        parameters: Option<Text> = key("Parameters to Attributes").formerly("parameters-to-attributes").non_empty(),
        context: Arc<Context> = group(),
    }
    relationships {
        /// Every request that is served.
        SUCCESS = "success",
    }
    state {
        open: Option<(Arc<Desk>, Listener)>,
    }
}

choices!(Clients {
    /// They are not asked.
    None = "No Authentication",
    /// They are asked, and may have none.
    Wanted = "Want Authentication",
    /// They must.
    Required = "Need Authentication",
});

impl HandleHttpRequest {
    fn clients(&self) -> ClientAuth {
        match self.clients {
            Clients::None => ClientAuth::None,
            Clients::Wanted => ClientAuth::Wanted,
            Clients::Required => ClientAuth::Required,
        }
    }
}

impl Processor for HandleHttpRequest {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        self.site.tls(self.clients()).map(drop)
    }

    fn start(&mut self, context: &Context) -> Result<()> {
        let usual = ["GET", "POST", "PUT", "DELETE", "HEAD", "OPTIONS"].into_iter();
        let allowed = usual.zip([self.get, self.post, self.put, self.delete, self.head, self.options]);
        let allowed = allowed.filter(|(_, allowed)| *allowed).map(|(method, _)| method);
        let desk = Arc::new(Desk {
            methods: allowed.chain(listed(self.methods.as_ref())).map(str::to_uppercase).collect(),
            parameters: listed(self.parameters.as_ref()).map(String::from).collect(),
            paths: self.paths.clone(),
            charset: self.charset,
            largest_form: self.site.largest_form.0,
            map: self.map.clone(),
            inbox: Inbox::new(self.queue_size.get() as usize, context),
            context: self.context.clone(),
        });
        let (address, served) = ((self.host.as_deref(), self.port.0.0), desk.clone());
        let listener = self.site.open(address, self.clients(), &self.context, move |call| served.answer(call))?;
        self.open = Some((desk, listener));
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some((desk, _)) = &self.open else { return Ok(()) };
        for Arrival { files, url, .. } in desk.inbox.take(session.batch_size(), session) {
            for file in files {
                session.report(TransitKind::Receive, &file, &url);
                session.route(file, SUCCESS);
            }
        }
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        if let Some((desk, _listener)) = self.open.take() {
            desk.inbox.close().iter().for_each(|arrival| drop(self.map.remove(&arrival.id)));
        }
    }
}

fn listed(list: Option<&Text>) -> impl Iterator<Item = &str> {
    list.into_iter().flat_map(|list| list.split(',')).map(str::trim).filter(|item| !item.is_empty())
}

struct Arrival {
    id: Text,
    url: String,
    files: Vec<FlowFile>,
}

/// What the connections' threads work with.
struct Desk {
    methods: Vec<String>,
    parameters: Vec<String>,
    paths: Option<Regex>,
    charset: Charset,
    largest_form: u64,
    map: Service<dyn HttpContextMap>,
    inbox: Arc<Inbox<Arrival>>,
    context: Arc<Context>,
}

impl Desk {
    fn answer(&self, call: &mut Call) -> Reply {
        self.pass_on(call).unwrap_or_else(|(status, why)| {
            let (method, path, client) = (&call.method, &call.path, request_attributes::address(call.ends.remote));
            self.context.log(Level::Warn, format_args!("{method} {path} from {client} got {status}: {why}"));
            Reply::text(status, why)
        })
    }

    fn pass_on(&self, call: &mut Call) -> Result<Reply, (u16, String)> {
        if !self.methods.contains(&call.method.to_uppercase()) {
            return Err((405, "the method is not allowed".into()));
        }
        if self.paths.as_ref().is_some_and(|paths| !paths.matches(&call.plain_path()).unwrap_or(false)) {
            return Err((404, "the path is not served".into()));
        }
        let id = new_uuid();
        let status_for = |error: &std::io::Error| if Reply::refusal(error).status == 503 { 503 } else { 400 };
        let files = self.files(call, &id).map_err(|error| (status_for(&error), error.to_string()))?;
        let (client, replies) = sync_channel(1);
        if !self.map.register(id.clone(), client) {
            return Err((503, "too many requests are open".into()));
        }
        let reply = match self.inbox.offer(Arrival { id: id.clone(), url: site::url_of(call), files }) {
            false => Err((503, "too many requests are waiting")),
            true => replies.recv_timeout(self.map.expiration()).map_err(|error| match error {
                RecvTimeoutError::Timeout => (503, "the request has expired"),
                RecvTimeoutError::Disconnected => (503, "the flow has given the request up"),
            }),
        };
        reply.map_err(|(status, why)| {
            self.inbox.withdraw(|arrival| arrival.id == id);
            self.map.remove(&id);
            (status, why.into())
        })
    }

    fn files(&self, call: &mut Call, id: &Text) -> std::io::Result<Vec<FlowFile>> {
        let charset = charset(&call.headers).unwrap_or(self.charset);
        let query = call.query.as_deref().unwrap_or_default();
        let mut fields: Vec<_> = request_attributes::pairs(query, charset).collect();
        let mut files = match site::parts(call, self.largest_form)? {
            None => vec![FlowFile::new(call.body(u64::MAX)?)],
            Some(parts) if parts.is_empty() => return Err(std::io::Error::other("the form has no parts")),
            Some(parts) => {
                for part in parts.iter().filter(|part| part.disposition("filename").is_none()) {
                    if let Some(name) = part.disposition("name").filter(|name| self.parameters.contains(name)) {
                        fields.push((name, charset.decode(&part.content.bytes()?).into_owned()));
                    }
                }
                site::files_of(&parts)
            }
        };
        let mut attributes = request_attributes::of(call, self.charset);
        attributes.set(CONTEXT_ID, id);
        let wanted = fields.into_iter().rev().filter(|(name, _)| self.parameters.contains(name));
        attributes.extend(wanted.map(|(name, value)| (format!("http.param.{name}"), value)));
        for file in &mut files {
            attributes.iter().for_each(|(name, value)| file.set(name, value));
        }
        Ok(files)
    }
}
