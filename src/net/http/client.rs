//! A client that does what NiFi's, OkHttp, does unasked: it pools, follows redirects and takes gzip.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use parking_lot::Mutex;

use super::wire::{self, Body, Framing};
use super::{Cache, Cookies, Headers, Url, digest};
use crate::flowfile::{Content, ContentWriter, Text};
use crate::net::{Credentials, Dialer, Names, Proxy, ProxyKind, Socket};

const MOST_FOLLOW_UPS: usize = 20;
/// A connection that has been idle for longer is looked at before it is used.
const SURELY_OPEN: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Request {
    pub method: Text,
    pub url: Url,
    pub headers: Headers,
    pub body: Option<Content>,
    pub chunked: bool,
    /// How much of the response's body is read.
    pub wanted: u64,
}

impl Request {
    pub fn new(method: &str, url: Url) -> Self {
        Self { method: method.into(), url, headers: Headers::default(), body: None, chunked: false, wanted: u64::MAX }
    }

    pub fn with_body(mut self, media_type: &str, body: impl Into<Content>) -> Self {
        self.headers.set("Content-Type", media_type);
        Self { body: Some(body.into()), ..self }
    }
}

#[derive(Clone)]
pub struct Response {
    pub status: u16,
    pub reason: Text,
    pub headers: Headers,
    pub body: Content,
    /// After any redirects.
    pub url: Url,
    pub peer: Option<Arc<Names>>,
}

impl Response {
    pub fn is_success(&self) -> bool {
        self.status / 100 == 2
    }

    /// The status and the start of the body, for a message.
    pub fn summary(&self) -> String {
        let start = self.body.slice(0..self.body.len().min(300)).bytes().unwrap_or_default();
        format!("{} {} {}", self.status, self.reason, String::from_utf8_lossy(&start).trim()).trim_end().into()
    }
}

/// Credentials go only to the origin that a request began at.
pub enum Login {
    Basic(Credentials),
    Digest(Credentials),
    /// Basic or digest, once the server has asked.
    Either(Credentials),
}

pub struct Client {
    pub dialer: Dialer,
    pub follows_redirects: bool,
    pub login: Option<Login>,
    pub cookies: Option<Cookies>,
    pub cache: Option<Cache>,
    pub most_idle: usize,
    pub idle_timeout: Duration,
    /// Ends the reading of a body.
    pub cancelled: Arc<AtomicBool>,
    idle: Mutex<Vec<Connection>>,
}

struct Connection {
    origin: String,
    socket: BufReader<Socket>,
    peer: Option<Arc<Names>>,
    used: Instant,
}

impl Client {
    pub fn new(dialer: Dialer) -> Self {
        Self {
            dialer,
            follows_redirects: true,
            login: None,
            cookies: None,
            cache: None,
            most_idle: 5,
            idle_timeout: Duration::from_secs(300),
            cancelled: Arc::default(),
            idle: Mutex::default(),
        }
    }

    pub fn close_idle(&self) {
        self.idle.lock().clear();
    }

    /// Any status is a response. A request that cannot be written gives [`ErrorKind::InvalidInput`].
    pub fn send(&self, mut request: Request) -> io::Result<Response> {
        if request.method.is_empty() || !request.method.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(io::Error::new(ErrorKind::InvalidInput, format!("{:?} is not a method", request.method)));
        }
        if let Some(Login::Basic(login)) = &self.login {
            request.headers.set("Authorization", login.basic());
        }
        let (origin, mut previous) = (request.url.origin(), 0);
        for _ in 0..=MOST_FOLLOW_UPS {
            let response = match &self.cache {
                Some(cache) => cache.through(&request, |request| self.exchange(request)),
                None => self.exchange(&request),
            }?;
            let is_new = std::mem::replace(&mut previous, response.status) != response.status;
            let again = match response.status {
                300..=303 | 307 | 308 => self.follows_redirects && redirect(&mut request, &response),
                401 => is_new && request.url.origin() == origin && self.log_in(&mut request, &response),
                408 => is_new && response.headers.get("Retry-After").is_none_or(|delay| delay == "0"),
                503 => is_new && response.headers.get("Retry-After") == Some("0"),
                _ => false,
            };
            if !again {
                return Ok(response);
            }
        }
        Err(io::Error::new(ErrorKind::InvalidData, format!("there are more than {MOST_FOLLOW_UPS} redirects")))
    }

    fn log_in(&self, request: &mut Request, response: &Response) -> bool {
        let digest = |login| digest::answer(login, &response.headers, &request.method, &request.url.target());
        let answer = match &self.login {
            Some(Login::Digest(login)) => digest(login),
            Some(Login::Either(login)) => digest(login).or_else(|| Some(login.basic())),
            _ => None,
        };
        answer.map(|answer| request.headers.set("Authorization", answer)).is_some()
    }

    /// The proxy that takes the request itself, and needs no tunnel.
    fn forwarder(&self, url: &Url) -> Option<&Proxy> {
        self.dialer.proxy.as_ref().filter(|proxy| proxy.kind == ProxyKind::Http && !url.secure)
    }

    fn exchange(&self, request: &Request) -> io::Result<Response> {
        let unzips = ["Accept-Encoding", "Range"].iter().all(|name| request.headers.get(name).is_none());
        let head = self.head(request, unzips)?;
        if let Some(mut connection) = self.reuse(&request.url) {
            match connection.ask(&head, request) {
                Ok(()) => return self.receive(connection, request, unzips),
                Err(error) if error.kind() == ErrorKind::TimedOut => return Err(error),
                // The server has closed it meanwhile, which only using it could show.
                Err(_) => {}
            }
        }
        let mut connection = self.connect(&request.url)?;
        connection.ask(&head, request)?;
        self.receive(connection, request, unzips)
    }

    fn head(&self, Request { method, url, headers, body, chunked, .. }: &Request, unzips: bool) -> io::Result<Vec<u8>> {
        let mut headers = headers.clone();
        headers.remove("Content-Length");
        headers.remove("Transfer-Encoding");
        match body {
            Some(_) if *chunked => headers.add("Transfer-Encoding", "chunked"),
            Some(body) => headers.add("Content-Length", body.len()),
            None => {}
        }
        let (authority, agent) = (url.authority(), concat!("Headrace/", env!("CARGO_PKG_VERSION")));
        for (name, value) in [("Host", authority.as_str()), ("Connection", "Keep-Alive"), ("User-Agent", agent)] {
            if headers.get(name).is_none() {
                headers.add(name, value);
            }
        }
        if unzips {
            headers.add("Accept-Encoding", "gzip");
        }
        if let Some(cookies) = self.cookies.as_ref().and_then(|jar| jar.header(url)) {
            headers.set("Cookie", cookies);
        }
        let forwarder = self.forwarder(url);
        if let Some(login) = forwarder.and_then(|proxy| proxy.credentials.as_ref()) {
            headers.set("Proxy-Authorization", login.basic());
        }
        headers.check()?;
        let target = if forwarder.is_some() { url.to_string() } else { url.target() };
        Ok(headers.head(format_args!("{method} {target} HTTP/1.1")))
    }

    fn reuse(&self, url: &Url) -> Option<Connection> {
        let (mut idle, origin) = (self.idle.lock(), url.origin());
        idle.retain(|connection| connection.used.elapsed() < self.idle_timeout);
        let place = idle.iter().rposition(|connection| connection.origin == origin)?;
        let mut connection = idle.remove(place);
        let is_open = connection.used.elapsed() < SURELY_OPEN
            || matches!(connection.socket.get_mut().read_now(&mut [0]), Ok(None));
        is_open.then_some(connection)
    }

    fn connect(&self, url: &Url) -> io::Result<Connection> {
        let socket = match self.forwarder(url) {
            Some(proxy) => Socket::Plain(self.dialer.reach(&proxy.host, proxy.port)?),
            None => self.dialer.dial(&url.host, url.port, url.secure)?,
        };
        let peer = socket.peer().map(Arc::new);
        Ok(Connection { origin: url.origin(), socket: BufReader::new(socket), peer, used: Instant::now() })
    }

    fn receive(&self, mut connection: Connection, request: &Request, unzips: bool) -> io::Result<Response> {
        let wire::ResponseHead { status, reason, mut headers, keep_alive } =
            wire::read_response_head(&mut connection.socket)?;
        let mut framing = match request.method == "HEAD" || [101, 204, 304].contains(&status) {
            true => Framing::DONE,
            false => Framing::of(&headers)?.unwrap_or(Framing::UntilClose),
        };
        let is_zipped = unzips && framing != Framing::DONE && headers.lists("Content-Encoding", "gzip");
        let mut raw = Body { reader: &mut connection.socket, framing: &mut framing };
        let body = if is_zipped {
            headers.remove("Content-Encoding");
            headers.remove("Content-Length");
            self.download(&mut MultiGzDecoder::new(raw), request.wanted)
        } else {
            self.download(&mut raw, request.wanted)
        }?;
        self.cookies.iter().for_each(|jar| jar.remember(&request.url, &headers));
        let peer = connection.peer.clone();
        let closes = !keep_alive || status == 101 || request.headers.lists("Connection", "close");
        if !closes && framing == Framing::DONE && connection.socket.buffer().is_empty() {
            let mut idle = self.idle.lock();
            idle.push(Connection { used: Instant::now(), ..connection });
            let excess = idle.len().saturating_sub(self.most_idle);
            idle.drain(..excess);
        }
        Ok(Response { status, reason, headers, body, url: request.url.clone(), peer })
    }

    fn download(&self, body: &mut dyn Read, wanted: u64) -> io::Result<Content> {
        Content::read_from(&mut Watched(body, &self.cancelled).take(wanted))
    }
}

impl Connection {
    /// Sends the request, and waits for the response to begin.
    fn ask(&mut self, head: &[u8], request: &Request) -> io::Result<()> {
        let (body, chunked) = (request.body.clone().unwrap_or_default(), request.chunked && request.body.is_some());
        let sent = wire::send(self.socket.get_mut(), head, &body, chunked);
        // A server may refuse a request, and close, before it has all of it.
        let was_cut = |error: &io::Error| [ErrorKind::BrokenPipe, ErrorKind::ConnectionReset].contains(&error.kind());
        if sent.as_ref().is_err_and(|error| !was_cut(error)) {
            return sent;
        }
        match self.socket.fill_buf()? {
            [] => Err(io::Error::new(ErrorKind::UnexpectedEof, "the server closed the connection without a response")),
            _ => Ok(()),
        }
    }
}

struct Watched<'a>(&'a mut dyn Read, &'a AtomicBool);

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.load(Ordering::Relaxed) {
            Err(io::Error::other("the run was cancelled"))
        } else {
            self.0.read(buffer)
        }
    }
}

/// Turns the request into the one that the response asks for, if it names a place.
fn redirect(request: &mut Request, response: &Response) -> bool {
    let Some(url) = response.headers.get("Location").and_then(|place| request.url.join(place).ok()) else {
        return false;
    };
    if response.status < 307 && !["GET", "HEAD", "PROPFIND"].contains(&request.method.as_str()) {
        (request.method, request.body) = ("GET".into(), None);
        request.headers.remove("Content-Type");
    }
    if url.origin() != request.url.origin() {
        request.headers.remove("Authorization");
    }
    request.url = url;
    true
}

pub fn gzip(content: &Content, level: u32) -> io::Result<Content> {
    let mut encoder = GzEncoder::new(ContentWriter::default(), Compression::new(level));
    content.copy_to(&mut encoder)?;
    encoder.finish()?.finish()
}
