//! What the clients of a running server share: its address, the login, and finding a group.

use std::fmt::Display;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use clap::Args;
use serde_json::{Value, json};
use ureq::http::{Request, Response, Uri};
use ureq::{Agent, Body};

use super::Stop;
use crate::flow::definition::MAX_BYTES;
use crate::net::{self, Certificate, Identity, Store, StoreType, Tls};
use crate::server::{PREFIX, USER};

pub const PASSWORD: &str = "HEADRACE_PASSWORD";
const TLS_PASSWORD: &str = "HEADRACE_TLS_PASSWORD";
/// An upload is answered once its Python environments are installed.
const TIMEOUT: Duration = Duration::from_secs(900);
const STOP_WAIT: Duration = Duration::from_secs(60);

pub(super) fn failed(cause: impl Display) -> Stop {
    Stop::Failed(cause.to_string())
}

pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn store(path: &Path, password: &str) -> Result<Store, Stop> {
    let is_java =
        path.extension().is_some_and(|it| ["p12", "pfx", "jks"].iter().any(|java| it.eq_ignore_ascii_case(java)));
    Store::open(path, if is_java { StoreType::Java } else { StoreType::Pem }, password).map_err(failed)
}

pub(super) fn identity(certificate: &Path, key: Option<&Path>) -> Result<Identity, Stop> {
    let password = variable(TLS_PASSWORD).unwrap_or_default();
    let Some(key) = key else { return store(certificate, &password)?.identity(&password).map_err(failed) };
    let read =
        |path: &Path| fs::read_to_string(path).map_err(|it| failed(format!("cannot read {}: {it}", path.display())));
    Identity::from_pem(&format!("{}\n{}", read(certificate)?, read(key)?), &password).map_err(failed)
}

pub(super) fn trusted(path: &Path) -> Result<Vec<Certificate>, Stop> {
    store(path, &variable(TLS_PASSWORD).unwrap_or_default())?.trusted().map_err(failed)
}

#[derive(Args)]
#[command(next_help_heading = "Server (HEADRACE_PASSWORD holds the password)")]
pub struct RemoteOptions {
    /// The server's address [default: HEADRACE_URL, or http://127.0.0.1:8080]
    #[arg(long)]
    url: Option<String>,
    /// Who logs in
    #[arg(long, default_value = USER)]
    user: String,
    /// Trust these authorities, and not the system's
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// Log in with this certificate: PEM, or a PKCS12 or JKS keystore
    #[arg(long, value_name = "FILE")]
    tls_certificate: Option<PathBuf>,
    /// The certificate's private key as PEM, if it is in a file of its own
    #[arg(long, value_name = "FILE", requires = "tls_certificate")]
    tls_key: Option<PathBuf>,
    /// Send the password over plain HTTP to another machine
    #[arg(long)]
    allow_plain_http: bool,
}

impl RemoteOptions {
    pub(super) fn connect(&self) -> Result<Remote, Stop> {
        let url = self.url.clone().or_else(|| variable("HEADRACE_URL")).unwrap_or("http://127.0.0.1:8080".into());
        let uri = url.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri = uri.ok_or_else(|| failed("the server's address is not an http or https URL"))?;
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        if uri.scheme_str() == Some("http") && !is_local && !self.allow_plain_http {
            return Err(failed("the password would cross the network in the clear: use https, or --allow-plain-http"));
        }
        let identity = self.tls_certificate.as_deref().map(|it| identity(it, self.tls_key.as_deref())).transpose()?;
        let tls = Tls { identity, trusted: self.tls_ca.as_deref().map(trusted).transpose()?, ..Tls::default() };
        let config = net::agent_config().timeout_global(Some(TIMEOUT)).max_redirects(0);
        let agent = net::agent(if is_local { config.proxy(None) } else { config }, &tls);
        let api = format!("{}{PREFIX}", url.trim_end_matches('/').trim_end_matches(PREFIX));
        let address = uri.port().map_or(host.to_owned(), |port| format!("{host}, port {port},"));
        let mut remote = Remote { agent, api, address, token: None };
        if tls.identity.is_none() {
            let password =
                variable(PASSWORD).ok_or_else(|| failed(format!("set {PASSWORD} to the server's password")))?;
            let login = remote.agent.post(format!("{}/access/token", remote.api));
            let form = [("username", self.user.as_str()), ("password", password.as_str())];
            let token = remote.answer(login.send_form(form))?;
            remote.token = Some(String::from_utf8_lossy(&token).into_owned());
        }
        Ok(remote)
    }
}

/// A server that has been logged in to.
pub struct Remote {
    agent: Agent,
    api: String,
    /// For messages, without any password that the URL has.
    address: String,
    token: Option<String>,
}

impl Remote {
    pub(super) fn get(&self, path: &str) -> Result<Value, Stop> {
        self.send("GET", path, &Value::Null)
    }

    pub(super) fn send(&self, method: &str, path: &str, body: &Value) -> Result<Value, Stop> {
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.api));
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let response = match body {
            Value::Null => self.agent.run(request.body(()).map_err(failed)?),
            body => self
                .agent
                .run(request.header("Content-Type", "application/json").body(body.to_string()).map_err(failed)?),
        };
        serde_json::from_slice(&self.answer(response)?)
            .map_err(|_| failed("the server does not answer as NiFi's API does"))
    }

    /// The id of the group with this name or id.
    pub(super) fn group(&self, wanted: &str) -> Result<String, Stop> {
        let status = self.get("/flow/process-groups/root/status?recursive=true")?;
        let (mut groups, mut next) = (vec![&status["processGroupStatus"]["aggregateSnapshot"]], 0);
        while let Some(&group) = groups.get(next) {
            let children = group["processGroupStatusSnapshots"].as_array().into_iter().flatten();
            groups.extend(children.map(|child| &child["processGroupStatusSnapshot"]));
            next += 1;
        }
        let named: Vec<_> = match wanted {
            "root" => vec![&groups[0]],
            _ => groups.iter().filter(|group| group["id"] == wanted || group["name"] == wanted).collect(),
        };
        let all = |groups: Vec<&&Value>, field: &str| {
            groups.iter().map(|it| it[field].to_string()).collect::<Vec<_>>().join(", ")
        };
        match named[..] {
            [only] => Ok(only["id"].as_str().unwrap_or_default().to_owned()),
            [] => Err(failed(format!(
                "the server has no group {wanted:?}; it has {}",
                all(groups.iter().collect(), "name")
            ))),
            _ => Err(failed(format!("more than one group is named {wanted:?}; give one of {}", all(named, "id")))),
        }
    }

    /// Enables a group's services, and starts its processors and ports unless one is invalid.
    pub(super) fn start(&self, group: &str) -> Result<(), Stop> {
        self.schedule(group, "/controller-services", "ENABLED")?;
        let processors = self.get(&format!("/process-groups/{group}/processors?includeDescendantGroups=true"))?;
        let processors = components(&processors["processors"]).filter(|processor| processor["state"] != "DISABLED");
        let invalid: String = processors.flat_map(problems).collect();
        if invalid.is_empty() {
            return self.schedule(group, "", "RUNNING");
        }
        let within = "includeAncestorGroups=false&includeDescendantGroups=true";
        let services = self.get(&format!("/flow/process-groups/{group}/controller-services?{within}"))?;
        let causes: String = components(&services["controllerServices"]).flat_map(problems).collect();
        Err(failed(format!("the group is there, but was not started; correct it on the canvas:{causes}{invalid}")))
    }

    /// Stops a group, waits for its processors, and disables its services.
    pub(super) fn stop(&self, group: &str) -> Result<(), Stop> {
        self.schedule(group, "", "STOPPED")?;
        let (began, status) = (Instant::now(), format!("/flow/process-groups/{group}/status"));
        while self.get(&status)?["processGroupStatus"]["aggregateSnapshot"]["activeThreadCount"] != 0 {
            if began.elapsed() > STOP_WAIT {
                return Err(failed("a processor has not stopped within a minute"));
            }
            thread::sleep(Duration::from_millis(100));
        }
        self.schedule(group, "/controller-services", "DISABLED")
    }

    fn schedule(&self, group: &str, what: &str, state: &str) -> Result<(), Stop> {
        self.send("PUT", &format!("/flow/process-groups/{group}{what}"), &json!({"id": group, "state": state}))
            .map(drop)
    }

    fn answer(&self, response: Result<Response<Body>, ureq::Error>) -> Result<Vec<u8>, Stop> {
        let unreachable = |error: ureq::Error| {
            failed(format!("the server at {} cannot be reached: {}", self.address, net::explain(&error)))
        };
        let mut response = response.map_err(unreachable)?;
        let body = response.body_mut().with_config().limit(MAX_BYTES).read_to_vec().map_err(unreachable)?;
        match response.status() {
            status if status.is_success() => Ok(body),
            status => {
                Err(failed(format!("the server answered {status}: {:.2000}", String::from_utf8_lossy(&body).trim())))
            }
        }
    }
}

fn components(entities: &Value) -> impl Iterator<Item = &Value> {
    entities.as_array().into_iter().flatten().map(|entity| &entity["component"])
}

/// A line for each of a component's validation errors.
fn problems(component: &Value) -> impl Iterator<Item = String> {
    let errors = component["validationErrors"].as_array().into_iter().flatten().filter_map(Value::as_str);
    errors.map(move |error| format!("\n  {}: {error}", component["name"]))
}
