//! A client of etcd's JSON gateway: transactions, leases and a watch. Keys are given without the cluster's prefix.

use std::io::{BufRead, BufReader};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use ureq::http::{StatusCode, Uri};
use ureq::{Agent, Body};

use super::{Error, Result};
use crate::net::{self, Tls};

/// A watch is opened afresh after this long, since a dead connection is as silent as a quiet cluster.
const WATCH: Duration = Duration::from_secs(20);
const TIMEOUT: Duration = Duration::from_secs(10);

pub type Lease = i64;

pub struct Etcd {
    agent: Agent,
    endpoints: Vec<String>,
    /// The endpoint to try first.
    current: AtomicUsize,
    prefix: String,
}

#[derive(Clone)]
pub struct Entry {
    pub key: String,
    pub value: Vec<u8>,
    pub created: i64,
    pub modified: i64,
    pub lease: Lease,
}

pub enum Guard<'a> {
    /// The key was last written at this revision or, for 0, is not there.
    Modified(&'a str, i64),
    Leased(&'a str, Lease),
}

pub enum Step<'a> {
    /// With the lease 0, the key stays for good.
    Put(&'a str, &'a [u8], Lease),
    Delete(&'a str),
    /// The key, unless it was last written at this revision or before.
    Get(&'a str, i64),
    /// The same of all keys under a prefix that ends in `/`.
    List(&'a str, i64),
}

/// A transaction whose guards held.
pub struct Done {
    pub revision: i64,
    pub entries: Vec<Entry>,
}

impl Etcd {
    /// A path is the prefix, on whichever of the URLs it stands.
    pub fn new(urls: &[String], tls: &Tls) -> Result<Self> {
        let parse = |url: &String| {
            let uri = url.trim().parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
            match uri.as_ref().and_then(|uri| Some((uri.scheme()?, uri.authority()?, uri.path()))) {
                None => Err(Error::invalid("etcd's address is not an http or https URL")),
                Some((_, authority, _)) if authority.as_str().contains('@') => {
                    Err(Error::invalid("etcd's users and passwords are not supported; use a client certificate"))
                }
                Some((scheme, authority, path)) => {
                    Ok((format!("{scheme}://{authority}"), path.trim_matches('/').into()))
                }
            }
        };
        let (endpoints, paths): (Vec<_>, Vec<String>) = urls.iter().map(parse).collect::<Result<_>>()?;
        let mut names = paths.iter().map(String::as_str).filter(|path| !path.is_empty());
        let name = names.next().unwrap_or("headrace");
        if let Some(other) = names.find(|other| *other != name) {
            return Err(Error::invalid(format!("etcd's URLs name two clusters, {name} and {other}")));
        }
        let prefix = format!("/{name}/");
        let agent = net::agent(net::agent_config().proxy(None).max_redirects(0), tls);
        Ok(Self { agent, endpoints, current: AtomicUsize::new(0), prefix })
    }

    /// `None` if a guard does not hold.
    pub fn transact(&self, guards: &[Guard], steps: &[Step]) -> Result<Option<Done>> {
        let compare = guards.iter().map(|guard| match guard {
            Guard::Modified(key, revision) => json!({"key": self.key(key), "target": "MOD", "mod_revision": revision}),
            Guard::Leased(key, lease) => json!({"key": self.key(key), "target": "LEASE", "lease": lease.to_string()}),
        });
        let success = steps.iter().map(|step| match step {
            Step::Put(key, value, lease) => {
                json!({"request_put": {"key": self.key(key), "value": STANDARD.encode(value), "lease": lease.to_string()}})
            }
            Step::Delete(key) => json!({"request_delete_range": {"key": self.key(key)}}),
            Step::Get(key, since) => json!({"request_range": {"key": self.key(key), "min_mod_revision": since + 1}}),
            Step::List(under, since) => {
                json!({"request_range": {"key": self.key(under), "range_end": self.end(under), "min_mod_revision": since + 1}})
            }
        });
        let request = json!({"compare": compare.collect::<Value>(), "success": success.collect::<Value>()});
        let answer = self.call("kv/txn", &request, TIMEOUT)?;
        let found = members(&answer["responses"]).flat_map(|response| members(&response["response_range"]["kvs"]));
        let (revision, entries) = (number(&answer["header"]["revision"]), found.map(|it| self.entry(it)).collect());
        Ok((answer["succeeded"] == true).then_some(Done { revision, entries }))
    }

    pub fn run(&self, step: Step) -> Result<Done> {
        self.transact(&[], &[step])?.ok_or_else(|| Error::Unavailable("--etcd does not answer as etcd does".into()))
    }

    pub fn get(&self, key: &str) -> Result<Option<Entry>> {
        Ok(self.run(Step::Get(key, 0))?.entries.pop())
    }

    /// Gives the key to a lease, unless another has it. Says whether this one has it now.
    pub fn claim(&self, key: &str, value: &[u8], lease: Lease) -> Result<bool> {
        let put = |guard| Ok(self.transact(&[guard], &[Step::Put(key, value, lease)])?.is_some());
        if put(Guard::Modified(key, 0))? { Ok(true) } else { put(Guard::Leased(key, lease)) }
    }

    pub fn release(&self, key: &str, lease: Lease) -> Result<()> {
        self.transact(&[Guard::Leased(key, lease)], &[Step::Delete(key)]).map(drop)
    }

    pub fn grant(&self, life: Duration) -> Result<Lease> {
        Ok(number(&self.call("lease/grant", &json!({"TTL": life.as_secs()}), TIMEOUT)?["ID"]))
    }

    /// Says whether the lease is still there.
    pub fn renew(&self, lease: Lease, timeout: Duration) -> Result<bool> {
        let answer = self.call("lease/keepalive", &json!({"ID": lease.to_string()}), timeout)?;
        let renewed = answer.get("result").ok_or_else(|| Error::Unavailable("etcd cannot renew a lease now".into()))?;
        Ok(number(&renewed["TTL"]) > 0)
    }

    pub fn revoke(&self, lease: Lease) -> Result<()> {
        self.call("lease/revoke", &json!({"ID": lease.to_string()}), TIMEOUT / 5).map(drop)
    }

    /// Tells of the keys that change from now on, after telling of none when it has begun, and ends after a while.
    ///
    /// It asks for no past revision, so a compaction cannot cancel it.
    pub fn watch(&self, mut tell: impl FnMut(Vec<String>) -> ControlFlow<()>) -> Result<()> {
        let request = json!({"create_request": {"key": self.key(""), "range_end": self.end("")}});
        for line in BufReader::new(self.post("watch", &request, WATCH)?.into_reader()).lines().map_while(Result::ok) {
            let message: Value = serde_json::from_str(&line).unwrap_or_default();
            let keys = members(&message["result"]["events"]).map(|event| self.entry(&event["kv"]).key);
            if tell(keys.collect()).is_break() {
                break;
            }
        }
        Ok(())
    }

    fn call(&self, path: &str, request: &Value, timeout: Duration) -> Result<Value> {
        let answer = serde_json::from_reader(BufReader::new(self.post(path, request, timeout)?.into_reader()));
        answer.map_err(|error| Error::Unavailable(format!("etcd's answer cannot be read: {error}")))
    }

    /// Tries each endpoint once.
    fn post(&self, path: &str, request: &Value, timeout: Duration) -> Result<Body> {
        let (request, first, mut cause) = (request.to_string(), self.current.load(Ordering::Relaxed), String::new());
        for index in (first..).take(self.endpoints.len()).map(|index| index % self.endpoints.len()) {
            // A member that is cut off from its leader then refuses, and ends its watches.
            let call = self.agent.post(format!("{}/v3/{path}", self.endpoints[index]));
            let call = call.header("Grpc-Metadata-hasleader", "true").config().timeout_global(Some(timeout)).build();
            let problem = match call.send(&request) {
                Ok(response) if response.status() == StatusCode::OK => {
                    self.current.store(index, Ordering::Relaxed);
                    return Ok(response.into_body());
                }
                Ok(mut response) => {
                    let body = response.body_mut().read_to_vec().unwrap_or_default();
                    let refusal: Value = serde_json::from_slice(&body).unwrap_or_default();
                    refusal["message"].as_str().map_or_else(|| response.status().to_string(), str::to_owned)
                }
                Err(error) => net::explain(&error),
            };
            if problem.contains("request is too large") || problem.contains("larger than max") {
                return Err(Error::invalid("compressed, it is more than etcd takes; raise its --max-request-bytes"));
            }
            cause = format!("etcd at {} failed: {problem}", self.endpoints[index]);
        }
        Err(Error::Unavailable(cause))
    }

    fn key(&self, key: &str) -> String {
        STANDARD.encode(format!("{}{key}", self.prefix))
    }

    /// `0` is the character after `/`.
    fn end(&self, under: &str) -> String {
        STANDARD.encode(format!("{}0", format!("{}{under}", self.prefix).trim_end_matches('/')))
    }

    fn entry(&self, pair: &Value) -> Entry {
        let bytes = |field: &str| STANDARD.decode(pair[field].as_str().unwrap_or_default()).unwrap_or_default();
        Entry {
            key: String::from_utf8_lossy(bytes("key").get(self.prefix.len()..).unwrap_or_default()).into_owned(),
            value: bytes("value"),
            created: number(&pair["create_revision"]),
            modified: number(&pair["mod_revision"]),
            lease: number(&pair["lease"]),
        }
    }
}

/// The gateway writes 64-bit numbers as text, and leaves out a zero.
fn number(value: &Value) -> i64 {
    value.as_str().and_then(|digits| digits.parse().ok()).unwrap_or(0)
}

fn members(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
