//! The requests that a client makes: their headers, the login, and what a refusal means.

use std::time::Duration;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use ureq::http::{Method, Request, Response, StatusCode};
use ureq::{Agent, Body, SendBody};

use super::credentials::Login;
use super::{Answer, Credentials, Settings, VERSION, code, header};
use crate::net;

/// How much of a refusal that is plain text is quoted.
const QUOTED: usize = 200;

/// Why an exchange did not come about.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the port's destination is full")]
    Full,
    #[error("{0}")]
    Other(String),
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        Self::Other(net::explain(&error))
    }
}

pub(super) struct Link {
    agent: Agent,
    /// What each request says of the batch and of compression.
    handshake: Vec<(&'static str, String)>,
    login: Option<Login>,
    token: Mutex<Option<String>>,
}

impl Link {
    pub fn new(settings: &Settings, Credentials { tls, login }: Credentials) -> Self {
        let timeout = Some(settings.timeout).filter(|timeout| !timeout.is_zero());
        let config = net::agent_config().proxy(settings.proxy.clone()).max_redirects(0);
        let config = config.timeout_connect(timeout).timeout_per_read(timeout).timeout_per_write(timeout);
        let handshake = [
            (header::VERSION, Some(VERSION.to_owned())),
            (header::COMPRESSION, settings.compressed.then(|| true.to_string())),
            (header::BATCH_COUNT, settings.batch.count.map(|count| count.to_string())),
            (header::BATCH_SIZE, settings.batch.bytes.map(|bytes| bytes.to_string())),
            (header::BATCH_DURATION, settings.batch.duration.map(|duration| duration.as_millis().to_string())),
        ];
        Self {
            agent: net::agent(config, &tls),
            handshake: handshake.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(),
            login: login.filter(|login| settings.targets.contains(&login.api)),
            token: Mutex::default(),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, url: &str) -> Result<T, Failure> {
        json(self.call(Method::GET, url)?)
    }

    /// A request with no body. If it is refused for want of a login, it is made again with one.
    pub fn call(&self, method: Method, url: &str) -> Result<Response<Body>, Failure> {
        let send = || self.agent.run(self.request(method.clone(), url, "application/json").body(())?);
        let mut response = send()?;
        if let Some(login) = self.login.as_ref().filter(|_| response.status() == StatusCode::UNAUTHORIZED) {
            self.log_in(login)?;
            response = send()?;
        }
        accept(response)
    }

    pub fn upload(&self, url: &str, body: &mut dyn std::io::Read) -> Result<Response<Body>, Failure> {
        let request = self.request(Method::POST, url, "text/plain").header("content-type", "application/octet-stream");
        accept(self.agent.run(request.body(SendBody::from_reader(body)).map_err(ureq::Error::from)?)?)
    }

    /// A `DELETE` whose answer does not matter.
    pub fn abandon(&self, url: &str, patience: Duration) {
        if let Ok(request) = self.request(Method::DELETE, url, "application/json").body(()) {
            drop(self.agent.run(self.agent.configure_request(request).timeout_global(Some(patience)).build()));
        }
    }

    fn request(&self, method: Method, url: &str, accept: &str) -> ureq::http::request::Builder {
        // NiFi offers FlowFiles under one type only, and its other answers under several.
        let accept = if method == Method::GET && url.ends_with("/flow-files") { "*/*" } else { accept };
        let request = Request::builder().method(method).uri(url).header("accept", accept);
        let bearer = self.token.lock().as_ref().map(|token| ("authorization", format!("Bearer {token}")));
        self.handshake.iter().chain(&bearer).fold(request, |request, (name, value)| request.header(*name, value))
    }

    fn log_in(&self, Login { api, username, password }: &Login) -> Result<(), Failure> {
        let form = [("username", username.as_str()), ("password", password.as_str())];
        let mut response = self.agent.post(format!("{api}/access/token")).send_form(form)?;
        if !response.status().is_success() {
            return Err(Failure::Other(format!("the login as {username:?} was refused ({})", response.status())));
        }
        *self.token.lock() = Some(response.body_mut().read_to_string()?.trim().to_owned());
        Ok(())
    }
}

pub(super) fn json<T: DeserializeOwned>(mut response: Response<Body>) -> Result<T, Failure> {
    let parsed = serde_json::from_slice(&response.body_mut().read_to_vec()?);
    parsed.map_err(|_| Failure::Other("its answer is not Site-to-Site's".into()))
}

fn accept(mut response: Response<Body>) -> Result<Response<Body>, Failure> {
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let text = response.body_mut().read_to_string().unwrap_or_default();
    let Answer { response_code, message, .. } = serde_json::from_str(&text).unwrap_or_default();
    let said: String = message.unwrap_or(text).lines().next().unwrap_or_default().chars().take(QUOTED).collect();
    Err(Failure::Other(match response_code {
        code::DESTINATION_FULL => return Err(Failure::Full),
        code::BAD_CHECKSUM => "the checksums differ, so it keeps the FlowFiles".into(),
        _ if status == StatusCode::UNAUTHORIZED => format!("it wants a client certificate or a login ({status})"),
        _ => format!("it answered {status}: {said}"),
    }))
}
