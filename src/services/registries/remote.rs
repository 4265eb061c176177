//! What the registries' clients share: requests for JSON, and a cache of the schemas.

use std::time::Instant;

use base64::Engine;
use indexmap::IndexMap;
use serde::de::DeserializeOwned;

use crate::component::records::Reference;
use crate::net;
use crate::prelude::*;
use crate::record::{Identity, Schema};
use crate::services::tls::SSLContextProvider;

/// The servers of one registry, which are tried in turn.
#[derive(Default)]
pub struct Servers {
    urls: Vec<String>,
    headers: Vec<(String, String)>,
    agent: Option<ureq::Agent>,
}

impl Servers {
    pub fn new(urls: &str, tls: Option<&Service<dyn SSLContextProvider>>, timeout: Duration) -> Result<Self, Cause> {
        let urls: Vec<String> = urls.split(',').map(|url| url.trim().trim_end_matches('/').into()).collect();
        if !urls.iter().all(|url| url.starts_with("http://") || url.starts_with("https://")) {
            return Err(Cause::invalid("a registry's URL is not HTTP", "start each with http:// or https://"));
        }
        let tls = tls.map(|service| service.tls().clone()).unwrap_or_default();
        // A redirect would take the headers, which may be credentials, to another host.
        let agent = net::agent(net::agent_config().timeout_global(Some(timeout)).max_redirects(0), &tls);
        Ok(Self { urls, headers: Vec::new(), agent: Some(agent) })
    }

    pub fn are_secure(&self) -> bool {
        self.urls.iter().all(|url| url.starts_with("https"))
    }

    pub fn add_header(&mut self, name: &str, value: &str) {
        self.headers.push((name.into(), value.into()));
    }

    pub fn log_in(&mut self, user: &str, password: &Secret) {
        let pair = base64::engine::general_purpose::STANDARD.encode(format!("{user}:{}", password.expose()));
        self.add_header("Authorization", &format!("Basic {pair}"));
    }

    /// It is the data's fault only if every server says that there is no such thing.
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        serde_json::from_slice(&self.fetch(path)?)
            .map_err(|error| Error::outside(format_args!("the schema registry's answer is not understood: {error}")))
    }

    fn fetch(&self, path: &str) -> Result<Vec<u8>> {
        let agent = self.agent.as_ref().ok_or_else(|| Error::Contract("the registry is not prepared".into()))?;
        let mut trouble = None;
        for url in &self.urls {
            let mut request = agent.get(format!("{url}{path}")).header("Accept", "application/json");
            for (name, value) in &self.headers {
                request = request.header(name.as_str(), value.as_str());
            }
            match request.call().and_then(|mut reply| Ok((reply.status(), reply.body_mut().read_to_vec()?))) {
                Ok((status, body)) if status.is_success() => return Ok(body),
                Ok((status, _)) if matches!(status.as_u16(), 404 | 422) => {}
                Ok((status, _)) => trouble = Some(format!("it answered {status}")),
                Err(error) => trouble = Some(net::explain(&error)),
            }
        }
        Err(match trouble {
            Some(cause) => Error::outside(format_args!("cannot ask the schema registry for {path}: {cause}")),
            None => Error::data(format_args!("the schema registry has no {path}")),
        })
    }
}

#[derive(PartialEq, Eq, Hash)]
pub enum Wanted {
    Named { name: Text, version: Option<i32>, branch: Option<Text> },
    Referred(Reference),
}

properties! {
    pub Caching {
        /// How many schemas are kept. The one that was fetched longest ago goes first.
        size: u32 = key("Cache Size").formerly("cache-size").default("1000"),
        /// How long a schema is kept before it is fetched again.
        age: Duration = key("Cache Expiration").formerly("cache-expiration").default("1 hour"),
    }
}

#[derive(Default)]
pub struct Cache(Mutex<IndexMap<Wanted, (Instant, Arc<Schema>)>>);

impl Cache {
    pub fn get(
        &self,
        limits: &Caching,
        wanted: Wanted,
        fetch: &dyn Fn() -> Result<Arc<Schema>>,
    ) -> Result<Arc<Schema>> {
        if let Some((fetched, schema)) = self.0.lock().get(&wanted)
            && fetched.elapsed() < limits.age
        {
            return Ok(schema.clone());
        }
        let schema = fetch()?;
        let mut kept = self.0.lock();
        kept.shift_remove(&wanted);
        kept.insert(wanted, (Instant::now(), schema.clone()));
        if kept.len() > limits.size as usize {
            kept.shift_remove_index(0);
        }
        Ok(schema)
    }
}

/// The schema of this Avro text, with what the registry says of it.
pub fn registered(text: &str, known: Identity) -> Result<Arc<Schema>> {
    let schema = Schema::from_avro(text)
        .map_err(|error| Error::data(format_args!("the registry's schema is not that of an Avro record: {error}")))?;
    let Identity { name, namespace, .. } = schema.identity().clone();
    Ok(schema.with_identity(Identity { name, namespace, text: Some(text.into()), ..known }))
}
