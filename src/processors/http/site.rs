//! What the two HTTP listeners share.

use std::io;

use rustls::ServerConfig;

use crate::net::http::multipart::{self, Part};
use crate::net::http::{Call, Reply, serve};
use crate::net::{Acceptor, ClientAuth, Listener, bind};
use crate::prelude::*;
use crate::services::http::{Protocols, not_only_http2};
use crate::services::tls::{SSLContextProvider, server_config};

/// How long a client may be silent.
const IDLE: Duration = Duration::from_secs(30);

properties! {
    pub Site {
        /// The key for HTTPS, and the trust for clients' certificates.
        tls: Option<Service<dyn SSLContextProvider>> = key("SSL Context Service"),
        /// The versions of HTTP.
        _protocols: Protocols =
            key("HTTP Protocols").default("HTTP_1_1").depends_on_any("SSL Context Service").check(not_only_http2),
        /// A request with more headers gets 431.
        longest_head: DataSize = key("Request Header Maximum Size").default("8 KB"),
        /// A larger multipart request is refused. Other requests have no limit.
        largest_form: DataSize = key("Multipart Request Max Size").formerly("multipart-request-max-size").default("1 MB"),
        /// It has no effect: large content always goes to disk.
        _buffer: DataSize = key("Multipart Read Buffer Size").formerly("multipart-read-buffer-size").default("512 KB"),
    }
}

impl Site {
    pub fn tls(&self, clients: ClientAuth) -> Result<Option<Arc<ServerConfig>>, Cause> {
        server_config(self.tls.as_deref(), clients)
    }

    pub fn open(
        &self,
        (host, port): (Option<&str>, u16),
        clients: ClientAuth,
        context: &Arc<Context>,
        handle: impl Fn(&mut Call) -> Reply + Send + Sync + 'static,
    ) -> Result<Listener> {
        let (context, longest_head) = (context.clone(), self.longest_head.0);
        let acceptor = Acceptor {
            tls: self.tls(clients).map_err(Error::outside)?,
            idle: Some(IDLE),
            serve: Box::new(move |socket, ends| serve(socket, ends, longest_head, &handle)),
            complain: Box::new(move |cause| context.log(Level::Warn, cause)),
        };
        Ok(Listener::start(bind(host, port, true)?, acceptor)?)
    }
}

/// The parts, if the request is a form.
pub fn parts(call: &mut Call, limit: u64) -> io::Result<Option<Vec<Part>>> {
    match call.headers.get("Content-Type").filter(|text| text.contains("multipart/form-data")).map(String::from) {
        Some(media_type) => multipart::split(&media_type, &call.body(limit)?).map(Some),
        None => Ok(None),
    }
}

/// A FlowFile for each part.
pub fn files_of(parts: &[Part]) -> Vec<FlowFile> {
    let file_of = |(part, number): (&Part, usize)| {
        let mut file = FlowFile::new(part.content.clone())
            .with("http.multipart.size", part.content.len())
            .with("http.multipart.fragments.sequence.number", number)
            .with("http.multipart.fragments.total.number", parts.len());
        for (name, value) in part.headers.firsts() {
            file.set(format!("http.headers.multipart.{}", name.to_ascii_lowercase()), value);
        }
        let media_type = part.headers.get("Content-Type").map(String::from);
        let facts = [
            ("content.type", media_type),
            ("name", part.disposition("name")),
            ("filename", part.disposition("filename")),
        ];
        for (name, value) in facts {
            value.into_iter().for_each(|value| file.set(format!("http.multipart.{name}"), value));
        }
        file
    };
    parts.iter().zip(1..).map(file_of).collect()
}

/// The URL that a request was made to, without its query.
pub fn url_of(call: &Call) -> String {
    let local = crate::net::authority(&crate::net::java_address(call.ends.local), call.ends.local.port());
    let scheme = if call.ends.secure { "https" } else { "http" };
    format!("{scheme}://{}{}", call.headers.get("Host").unwrap_or(&local), call.path)
}
