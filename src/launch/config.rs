//! The JSON that describes a launch. No message quotes a value, since any of them may be a secret.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Map, Value};

use super::git::GitFile;
use super::source::Source;
use super::{Coordinates, Error, Result};
use crate::component::{Value as _, closest};
use crate::engine::stateless::Input;
use crate::flow::Parameters;
use crate::flowfile::{Attributes, Content};
use crate::net::{Store, StoreError, StoreType, Tls};

const CONTENT: &str = "nifi_content";
const REGISTRY: &[&str] = &["registryUrl", "nifi_registry"];
const BUCKET: &[&str] = &["bucketId", "nifi_bucket"];
const FLOW: &[&str] = &["flowId", "nifi_flow"];
const METRICS_PERIOD: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Launch {
    pub(super) source: Source,
    pub(super) ssl: Ssl,
    pub(super) parameters: Parameters,
    pub(super) failure_ports: Vec<String>,
    pub(super) input_port: Option<String>,
    pub(super) materialize: bool,
    pub flow_files: Vec<Input>,
    pub(super) logs: Option<Box<Launch>>,
    pub(super) metrics: Option<Box<Launch>>,
    pub(super) provenance: Option<Box<Launch>>,
    pub(super) metrics_period: Duration,
}

impl Launch {
    pub const MAX_BYTES: usize = 64 << 20;

    pub fn parse(json: &[u8]) -> Result<Self> {
        Self::read(Keys::parse(json)?, None)
    }

    /// A flow that takes reports inherits the Registry, the bucket and `ssl` from the one that it reports on.
    fn read(mut keys: Keys, subject: Option<&Self>) -> Result<Self> {
        let source = source(&mut keys, subject)?;
        let ssl = keys.object("ssl")?.map(Ssl::read).transpose()?;
        let ssl = ssl.or_else(|| subject.map(|subject| subject.ssl.clone())).unwrap_or_default();
        let parameters = parameters(keys.object("parameters")?)?;
        let mut launch = Self {
            failure_ports: keys.list("failurePortIds", "a list of strings", |item| scalar(&item))?,
            input_port: keys.text(&["inputPort"])?,
            materialize: keys
                .parsed("materializeContent", "true or false", |text| bool::parse(text).ok())?
                .unwrap_or(true),
            flow_files: keys.list("flowFiles", "a list of objects", |item| item.as_object().map(input))?,
            metrics_period: METRICS_PERIOD,
            logs: None,
            metrics: None,
            provenance: None,
            source,
            ssl,
            parameters,
        };
        // Only the top flow has reports, so that none can feed back into itself.
        if subject.is_none() {
            launch.logs = launch.reporter(&mut keys, "logsFlow")?;
            launch.metrics = launch.reporter(&mut keys, "metricsFlow")?;
            launch.provenance = launch.reporter(&mut keys, "provenanceFlow")?;
            let period = |text: &str| Duration::parse(text).ok().filter(|period| !period.is_zero());
            launch.metrics_period =
                keys.parsed("metricsPeriod", "a period such as 30 sec", period)?.unwrap_or(METRICS_PERIOD);
        }
        keys.finish();
        Ok(launch)
    }

    fn reporter(&self, keys: &mut Keys, key: &'static str) -> Result<Option<Box<Self>>> {
        if let Some(id @ Value::String(_)) = keys.fields.get_mut(key) {
            *id = serde_json::json!({ "flowId": id.take() });
        }
        keys.object(key)?.map(|keys| Self::read(keys, Some(self)).map(Box::new)).transpose()
    }
}

fn source(keys: &mut Keys, subject: Option<&Launch>) -> Result<Source> {
    let mut sources = Vec::new();
    sources.extend(keys.text(&["flowPath"])?.map(|path| Source::File(path.into())));
    sources.extend(keys.text(&["flowUrl"])?.map(Source::Url));
    if let Some(mut git) = keys.object("git")? {
        let (url, path) = (git.required(&["url"], None)?, git.required(&["path"], None)?);
        sources.push(Source::Git(GitFile {
            url,
            path,
            revision: git.text(&["ref"])?.unwrap_or_else(|| "HEAD".into()),
        }));
        git.finish();
    }
    if sources.is_empty() || FLOW.iter().any(|key| keys.has(key)) {
        let (url, bucket) = match subject.map(|subject| &subject.source) {
            Some(Source::Registry { url, at }) => (Some(url), Some(&at.bucket)),
            _ => (None, None),
        };
        let (url, bucket, flow) =
            (keys.required(REGISTRY, url)?, keys.required(BUCKET, bucket)?, keys.required(FLOW, None)?);
        let version = keys.parsed("flowVersion", "a version from 1 up, or -1 for the latest", Coordinates::version)?;
        sources.push(Source::Registry { url, at: Coordinates { bucket, flow, version: version.flatten() } });
    }
    let several = || wrong("the configuration names several flows: give one of flowId, flowPath, flowUrl and git");
    sources.pop().filter(|_| sources.is_empty()).ok_or_else(several)
}

fn parameters(keys: Option<Keys>) -> Result<Parameters> {
    let mut parameters = Parameters::from_environment();
    for (name, given) in keys.map(|keys| keys.fields).unwrap_or_default() {
        let malformed =
            || wrong(format!("parameter {name:?} must be a value, or an object with \"value\" and \"sensitive\""));
        let (value, sensitive) = match &given {
            Value::Null => continue,
            Value::Object(_) if given["sensitive"].is_null() => (&given["value"], false),
            Value::Object(_) => {
                let sensitive = scalar(&given["sensitive"]).and_then(|text| bool::parse(&text).ok());
                (&given["value"], sensitive.ok_or_else(malformed)?)
            }
            plain => (plain, false),
        };
        let value = scalar(value).ok_or_else(malformed)?;
        if sensitive {
            parameters.mark_sensitive(&name);
        }
        parameters.set(name, value);
    }
    Ok(parameters)
}

/// A FlowFile: `nifi_content` is its content, and every other key an attribute. What is no string becomes its JSON.
pub(super) fn input(fields: &Map<String, Value>) -> Input {
    let mut input = Input { attributes: Attributes::default(), content: Content::default() };
    for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match key.as_str() {
            CONTENT => input.content = text.into(),
            _ => input.attributes.set(key.as_str(), text),
        }
    }
    input
}

/// Where a flow is committed. Without a flow's identifier, a new flow is made.
pub struct Destination {
    pub registry: super::Registry,
    pub bucket: String,
    pub flow: Option<String>,
}

impl Destination {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let mut keys = Keys::parse(json)?;
        let (url, bucket, flow) = (keys.required(REGISTRY, None)?, keys.required(BUCKET, None)?, keys.text(FLOW)?);
        let tls = keys.object("ssl")?.map(Ssl::read).transpose()?.unwrap_or_default().load()?;
        Ok(Self { registry: super::Registry::new(&url, &tls)?, bucket, flow })
    }
}

/// The stores' names. They are opened anew for each attempt, so that a replaced file is noticed.
#[derive(Clone, Default)]
pub(super) struct Ssl {
    keystore: Option<StoreFile>,
    key_password: Option<String>,
    truststore: Option<StoreFile>,
}

#[derive(Clone)]
struct StoreFile {
    path: PathBuf,
    kind: StoreType,
    password: String,
}

impl Ssl {
    fn read(mut keys: Keys) -> Result<Self> {
        let keystore = StoreFile::read(&mut keys, ["keystoreFile", "keystore"], "keystorePass", "keystoreType")?;
        let truststore =
            StoreFile::read(&mut keys, ["truststoreFile", "truststore"], "truststorePass", "truststoreType")?;
        let key_password = keys.text(&["keyPass"])?;
        keys.finish();
        Ok(Self { keystore, key_password, truststore })
    }

    pub fn load(&self) -> Result<Tls> {
        let identity = self
            .keystore
            .as_ref()
            .map(|file| file.open()?.identity(self.key_password.as_ref().unwrap_or(&file.password)));
        let trusted = self.truststore.as_ref().map(|file| file.open()?.trusted());
        Ok(Tls {
            identity: identity.transpose().map_err(|error| Error::Failed(format!("the keystore {error}")))?,
            trusted: trusted.transpose().map_err(|error| Error::Failed(format!("the truststore {error}")))?,
            ..Tls::default()
        })
    }
}

impl StoreFile {
    fn read(
        keys: &mut Keys,
        path: [&'static str; 2],
        password: &'static str,
        kind: &'static str,
    ) -> Result<Option<Self>> {
        let store_type = |name: &str| match name.to_ascii_uppercase().as_str() {
            "JKS" | "PKCS12" => Some(StoreType::Java),
            "PEM" => Some(StoreType::Pem),
            _ => None,
        };
        let (password, kind) = (keys.text(&[password])?, keys.parsed(kind, "JKS, PKCS12 or PEM", store_type)?);
        let path =
            if password.is_some() || kind.is_some() { Some(keys.required(&path, None)?) } else { keys.text(&path)? };
        let (password, kind) = (password.unwrap_or_default(), kind.unwrap_or(StoreType::Java));
        Ok(path.map(|path| Self { path: path.into(), kind, password }))
    }

    fn open(&self) -> Result<Store, StoreError> {
        Store::open(&self.path, self.kind, &self.password)
    }
}

/// An object whose keys are taken one by one. Null and the empty string count as absent.
struct Keys {
    fields: Map<String, Value>,
    /// What leads here, as in `ssl.`.
    prefix: String,
    known: Vec<&'static str>,
}

impl Keys {
    fn parse(json: &[u8]) -> Result<Self> {
        if json.len() > Launch::MAX_BYTES {
            return Err(wrong(format!("the configuration is over the limit of {} MiB", Launch::MAX_BYTES >> 20)));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(json);
        match serde_json::from_str(&text) {
            _ if malformed => Err(wrong("the configuration is not UTF-8 text")),
            _ if text.trim().is_empty() => Err(wrong("the configuration is empty")),
            Ok(Value::Object(fields)) => Ok(Self { fields, prefix: String::new(), known: Vec::new() }),
            Ok(_) => Err(wrong("the configuration is not a JSON object")),
            Err(error) => Err(wrong(format!("the configuration is not valid JSON: {error}"))),
        }
    }

    fn has(&self, key: &str) -> bool {
        self.fields.get(key).is_some_and(|value| !value.is_null() && value != "")
    }

    fn take(&mut self, key: &'static str) -> Option<Value> {
        self.known.push(key);
        let present = self.has(key);
        self.fields.shift_remove(key).filter(|_| present)
    }

    fn parsed<T>(&mut self, key: &'static str, expected: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>> {
        let parsed = self.take(key).map(|value| scalar(&value).as_deref().and_then(parse));
        parsed.map(|parsed| parsed.ok_or_else(|| self.must_be(key, expected))).transpose()
    }

    /// The value under the first of a key's spellings that has one.
    fn text(&mut self, spellings: &[&'static str]) -> Result<Option<String>> {
        let mut found = None;
        for key in spellings {
            found = found.or(self.parsed(key, "a string", |text| Some(text.to_owned()))?);
        }
        Ok(found)
    }

    fn required(&mut self, spellings: &[&'static str], inherited: Option<&String>) -> Result<String> {
        self.text(spellings)?.or_else(|| inherited.cloned()).ok_or_else(|| {
            let names: Vec<_> = spellings.iter().map(|key| format!("{}{key}", self.prefix)).collect();
            wrong(format!("the configuration has no {}", names.join(" or ")))
        })
    }

    fn object(&mut self, key: &'static str) -> Result<Option<Self>> {
        match self.take(key) {
            None => Ok(None),
            Some(Value::Object(fields)) => {
                Ok(Some(Self { fields, prefix: format!("{}{key}.", self.prefix), known: Vec::new() }))
            }
            Some(_) => Err(self.must_be(key, "an object")),
        }
    }

    fn list<T>(&mut self, key: &'static str, expected: &str, item: fn(Value) -> Option<T>) -> Result<Vec<T>> {
        let items = match self.take(key) {
            None => Some(Vec::new()),
            Some(Value::Array(items)) => items.into_iter().map(item).collect(),
            Some(_) => None,
        };
        items.ok_or_else(|| self.must_be(key, expected))
    }

    fn must_be(&self, key: &str, expected: &str) -> Error {
        wrong(format!("{}{key} must be {expected}", self.prefix))
    }

    /// NiFi passes over a key that it does not know, so one is no error here.
    fn finish(self) {
        for key in self.fields.keys() {
            let hint = closest(key, &self.known).map(|known| format!("; did you mean {known:?}?"));
            tracing::warn!("the key {:?} is not used{}", format!("{}{key}", self.prefix), hint.unwrap_or_default());
        }
    }
}

/// A string, or a number or a boolean written in its place.
pub(super) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

fn wrong(message: impl Into<String>) -> Error {
    Error::Configuration(message.into())
}
