mod request;

use std::io::ErrorKind;
use std::time::Instant;

use self::request::{Asking, has_body};
use crate::flowfile::new_uuid;
use crate::java::charset::Charset;
use crate::net::http::{Cache, Client, Cookies, Login, Response, Url, charset};
use crate::prelude::*;
use crate::services::http::{OwnProxy, Reach, credentials};

const STATUS: &str = "invokehttp.status.code";
const REASON: &str = "invokehttp.status.message";
const BODY: &str = "invokehttp.response.body";
const REQUEST_URL: &str = "invokehttp.request.url";
const DURATION: &str = "invokehttp.request.duration";
const RESPONSE_URL: &str = "invokehttp.response.url";
const TRANSACTION: &str = "invokehttp.tx.id";
const REMOTE_DN: &str = "invokehttp.remote.dn";
const ERROR_CLASS: &str = "invokehttp.java.exception.class";
const ERROR: &str = "invokehttp.java.exception.message";

processor! {
    /// Makes an HTTP request for each FlowFile or, with no incoming connection, on its schedule.
    ///
    /// It speaks HTTP/1.1, whatever `HTTP/2 Disabled` says. Its cache asks the server every time whether a response has
    /// changed. Unlike in NiFi, gzip compresses a whole form, and not only the content in it.
    InvokeHTTP = spec(STANDARD)
        .writes(STATUS, "The response's status.")
        .writes(REASON, "The words after the status.")
        .writes(BODY, "On a request that did not succeed, the start of the response's body.")
        .writes(REQUEST_URL, "The URL that was asked.")
        .writes(DURATION, "How many milliseconds the exchange took.")
        .writes(RESPONSE_URL, "The URL that answered, after any redirects.")
        .writes(TRANSACTION, "An identifier that a request shares with its response.")
        .writes(REMOTE_DN, "The subject of the server's certificate.")
        .writes(ERROR_CLASS, "On failure, the Java exception that is nearest to the cause.")
        .writes(ERROR, "On failure, the cause.");
    properties {
        asking: Asking = group(),
        /// It has no effect.
        _http2_disabled: bool = key("HTTP/2 Disabled").formerly("disable-http2").default("False"),
        reach: Reach = group(),
        /// How long connecting may take.
        connect_timeout: Duration = key("Connection Timeout").default("5 secs"),
        /// How long the server may be silent.
        read_timeout: Duration = key("Socket Read Timeout").formerly("Read Timeout").default("15 secs"),
        /// How long the server may take nothing.
        write_timeout: Duration = key("Socket Write Timeout").default("15 secs"),
        /// How long an unused connection may be used again.
        idle_timeout: Duration = key("Socket Idle Timeout").formerly("idle-timeout").default("5 mins"),
        /// How many unused connections are kept.
        most_idle: u32 = key("Socket Idle Connections").formerly("max-idle-connections").default("5"),
        /// When the token is replaced.
        refresh: Refresh = key("OAuth2 Access Token Refresh Strategy").default("ON_TOKEN_EXPIRATION"),
        /// The user to log in as.
        user: Option<Text> = key("Request Username").formerly("Basic Authentication Username"),
        /// That user's password.
        password: Option<Secret> = key("Request Password").formerly("Basic Authentication Password"),
        /// Whether the login is by digest, and not basic.
        digest: bool = key("Request Digest Authentication Enabled").formerly("Digest Authentication").default("false"),
        /// Whether what goes to `No Retry` is penalized.
        penalizes: bool = key("Request Failure Penalization Enabled").formerly("Penalize on \"No Retry\"").default("false"),
        /// Puts the response's body in this attribute of the request, and makes no FlowFile of it.
        body_attribute: Option<Expr<Text>> = key("Response Body Attribute Name").formerly("Put Response Body In Attribute"),
        /// How many bytes of the body that attribute gets.
        attribute_size: NonZeroU32 = key("Response Body Attribute Size")
            .formerly("Max Length To Put In Attribute")
            .default("256")
            .depends_on_any("Response Body Attribute Name"),
        /// Whether the response's body is left unread.
        ignores_body: bool = key("Response Body Ignored").formerly("ignore-response-content").default("false"),
        /// Whether responses with an `ETag` or a `Last-Modified` are kept.
        caches: bool = key("Response Cache Enabled").formerly("use-etag").default("false"),
        /// How much is kept.
        cache_size: DataSize = key("Response Cache Size").formerly("etag-max-cache-size").default("10MB"),
        /// What becomes of cookies.
        cookies: CookieStrategy = key("Response Cookie Strategy").formerly("cookie-strategy").default("DISABLED"),
        /// Whether every response becomes a FlowFile, whatever its status.
        always_responds: bool = key("Response Generation Required").formerly("Always Output Response").default("false"),
        /// The response's `filename`.
        naming: Naming = key("Response FlowFile Naming Strategy").formerly("flow-file-naming-strategy").default("RANDOM"),
        /// Whether the request gets the response's headers as attributes too.
        copies_headers: bool = key("Response Header Request Attributes Enabled")
            .formerly("Add Response Headers to Request")
            .default("false"),
        /// What the names of those attributes begin with.
        prefix: Option<Expr<Text>> = key("Response Header Request Attributes Prefix"),
        /// Whether redirects are followed, up to 20.
        follows: bool = key("Response Redirects Enabled").formerly("Follow Redirects").default("True"),
        own_proxy: OwnProxy = group(),
        /// That proxy's protocol, which must be `http`.
        proxy_type: Env<Text> = key("Proxy Type").default("http").depends_on_any("Proxy Host"),
        /// The user to log in to that proxy as.
        proxy_user: Option<Env<Text>> = key("invokehttp-proxy-user").depends_on_any("Proxy Host"),
        /// That user's password.
        proxy_password: Option<Env<Secret>> = key("invokehttp-proxy-password").depends_on_any("Proxy Host"),
    }
    relationships {
        /// The request, after a status of 2xx.
        ORIGINAL = "Original",
        /// The response, with its headers as attributes.
        RESPONSE = "Response",
        /// The request, after a status of 5xx.
        RETRY = "Retry",
        /// The request, after any other status.
        NO_RETRY = "No Retry",
        /// The request, if no response came.
        FAILURE = "Failure",
    }
    state {
        client: Option<Client>,
        has_input: bool,
        concurrent: bool,
    }
}

choices!(Refresh {
    /// When it has expired.
    Expired = "ON_TOKEN_EXPIRATION",
    /// After a status of 401 as well.
    Refused = "ON_UNAUTHORIZED_RESPONSE",
});

choices!(CookieStrategy {
    /// They are ignored.
    Disabled = "DISABLED",
    /// They are kept in memory, and sent back.
    AcceptAll = "ACCEPT_ALL",
});

choices!(Naming {
    /// The request's, or a random one.
    Random = "RANDOM",
    /// After a GET, the last segment of the URL's path.
    UrlPath = "URL_PATH",
});

fn is_written(name: &str) -> bool {
    [STATUS, REASON, BODY, REQUEST_URL, DURATION, RESPONSE_URL, TRANSACTION, REMOTE_DN, ERROR_CLASS, ERROR]
        .contains(&name)
}

impl Processor for InvokeHTTP {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        self.has_input = config.configuration().has_input;
        self.concurrent = self.has_input && config.configuration().concurrent_tasks > 1;
        if self.asking.tokens.is_some() && (self.user.is_some() || self.password.is_some()) {
            return Err(Cause::invalid("it has both a token provider and a user", "unset one of them"));
        }
        if !self.proxy_type.eq_ignore_ascii_case("http") {
            return Err(Cause::unsupported("only a proxy of type http can be named here", "use a proxy service"));
        }
        self.asking.prepare(config)
    }

    fn is_pure(&self, _: bool) -> bool {
        self.concurrent
    }

    fn start(&mut self, context: &Context) -> Result<()> {
        let mut dialer = self.reach.dialer(self.connect_timeout, self.read_timeout);
        dialer.write_timeout = self.write_timeout;
        let proxy_login = credentials(self.proxy_user.as_deref(), self.proxy_password.as_deref());
        dialer.proxy = dialer.proxy.or(self.own_proxy.proxy(proxy_login));
        let client = self.client.insert(Client::new(dialer));
        let login = credentials(self.user.as_ref(), self.password.as_ref());
        client.login = login.map(if self.digest { Login::Digest } else { Login::Basic });
        client.cookies = (self.cookies == CookieStrategy::AcceptAll).then(Cookies::default);
        client.cache = self.caches.then(|| Cache::new(self.cache_size.0));
        (client.follows_redirects, client.cancelled) = (self.follows, context.cancellation());
        (client.most_idle, client.idle_timeout) = (self.most_idle as usize, self.idle_timeout);
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let (mut file, is_input) = match session.take() {
            Some(file) => (file, true),
            None if self.has_input => return Ok(()),
            None if self.body_attribute.is_some() => (FlowFile::new(""), false),
            None => return self.poll(session),
        };
        if !is_input && has_body(&self.asking.method(&file)?) {
            return Ok(());
        }
        match self.exchange(session, &mut file, true).map(|response| response.status) {
            Ok(200..300) => session.route(file, ORIGINAL),
            Ok(500..600) => session.route_penalized(file, RETRY),
            Ok(_) if self.penalizes => session.route_penalized(file, NO_RETRY),
            Ok(_) => session.route(file, NO_RETRY),
            Err(_) if session.is_cancelled() => return Err(Error::Cancelled),
            Err(error) => {
                file.set(ERROR_CLASS, java_class(&error));
                file.set(ERROR, session.context().redact(error.to_string()));
                session.log_about(Level::Error, &file, error);
                session.route_penalized(file, FAILURE);
            }
        }
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        self.client = None;
    }
}

impl InvokeHTTP {
    /// A request that no FlowFile stands for.
    fn poll(&self, session: &mut Session) -> Result<()> {
        let mut nothing = FlowFile::restored(Attributes::default(), Content::default(), crate::flowfile::Dates::now());
        if has_body(&self.asking.method(&nothing)?) {
            return Ok(());
        }
        match self.exchange(session, &mut nothing, false) {
            Ok(response) if response.is_success() => return Ok(()),
            Ok(_) if self.always_responds => {}
            Ok(response) => session.log(Level::Warn, format_args!("the server answered {}", response.summary())),
            Err(error) => session.log(Level::Error, error),
        }
        session.back_off();
        Ok(())
    }

    /// Makes the request, notes the outcome on the FlowFile, and routes the response if there is to be one.
    fn exchange(&self, session: &mut Session, file: &mut FlowFile, is_real: bool) -> Result<Response> {
        let url = Text::new(self.asking.url.eval(file)?.trim());
        let mut request = self.asking.request(&url, file, is_real, session.now())?;
        let size = u64::from(self.attribute_size.get());
        if self.ignores_body {
            request.wanted = 0;
        } else if self.body_attribute.is_some() && !self.always_responds {
            request.wanted = size;
        }
        let (is_get, sends, began) = (request.method == "GET", request.body.is_some(), Instant::now());
        let response = self.client.as_ref().expect("it has been started").send(request)?;
        if sends {
            session.report(TransitKind::Send, file, &url);
        }
        if let Some(tokens) = self.asking.tokens.as_ref().filter(|_| self.refresh == Refresh::Refused)
            && response.status == 401
        {
            tokens.refresh()?;
        }

        let outcome = [
            (STATUS, u32::from(response.status).into_text()),
            (REASON, response.reason.clone()),
            (REQUEST_URL, url.clone()),
            (DURATION, (began.elapsed().as_millis() as u64).into_text()),
            (RESPONSE_URL, response.url.to_string().into()),
            (TRANSACTION, new_uuid()),
        ];
        outcome.iter().for_each(|(name, value)| file.set(*name, value));
        let made = (self.always_responds || (response.is_success() && self.body_attribute.is_none())).then(|| {
            let body = response.body.clone();
            let mut made = if is_real { file.child(body) } else { FlowFile::new(body) };
            outcome.into_iter().for_each(|(name, value)| made.set(name, value));
            self.describe(&mut made, &response, Some(url.as_str()).filter(|_| is_get));
            made
        });
        if !self.ignores_body && (!response.is_success() || self.body_attribute.is_some()) {
            let name = self.body_attribute.as_ref().map(|name| name.eval(file)).transpose()?;
            let start = response.body.slice(0..response.body.len().min(size)).bytes()?;
            file.set(name.unwrap_or(BODY.into()), charset(&response.headers).unwrap_or(Charset::UTF_8).decode(&start));
        }
        if self.copies_headers {
            let prefix = self.prefix.as_ref().map(|prefix| prefix.eval(file)).transpose()?;
            copy_headers(file, &response, prefix.unwrap_or_default().trim());
        }
        if let Some(made) = made {
            session.report(if is_real { TransitKind::Fetch } else { TransitKind::Receive }, &made, &url);
            session.route(made, RESPONSE);
        }
        Ok(response)
    }

    fn describe(&self, made: &mut FlowFile, response: &Response, got: Option<&str>) {
        copy_headers(made, response, "");
        if let Some(Ok(Url { path, .. })) = got.filter(|_| self.naming == Naming::UrlPath).map(Url::parse)
            && let Some((_, name)) = path.strip_suffix('/').unwrap_or(&path).rsplit_once('/')
        {
            made.set(FILENAME, name);
        }
        if let Some(media_type) = response.headers.all("Content-Type").last().filter(|text| text.contains('/'))
            && !self.ignores_body
        {
            made.set(MIME_TYPE, media_type);
        }
    }
}

fn copy_headers(file: &mut FlowFile, response: &Response, prefix: &str) {
    for (name, _) in response.headers.firsts() {
        file.set(format!("{prefix}{name}"), response.headers.all(name).collect::<Vec<_>>().join(", "));
    }
    if let Some(peer) = &response.peer {
        file.set(REMOTE_DN, crate::net::compact_name(&peer.subject));
    }
}

/// Flows route on it.
fn java_class(error: &Error) -> &'static str {
    let Error::Io(error) = error else { return "org.apache.nifi.processor.exception.ProcessException" };
    match error.kind() {
        _ if crate::net::is_tls_failure(error) => "javax.net.ssl.SSLHandshakeException",
        ErrorKind::InvalidInput => "java.lang.IllegalArgumentException",
        ErrorKind::NotFound => "java.net.UnknownHostException",
        ErrorKind::ConnectionRefused => "java.net.ConnectException",
        ErrorKind::TimedOut => "java.net.SocketTimeoutException",
        ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => "java.net.SocketException",
        ErrorKind::InvalidData => "java.net.ProtocolException",
        _ => "java.io.IOException",
    }
}
