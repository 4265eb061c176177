//! The JSON that describes a launch. No message quotes a value, since any of them may be a secret.

use std::time::Duration;

use serde_json::{Map, Value};

use super::Result;
use super::keys::{Keys, wrong};
use super::ssl::Ssl;
use crate::component::Value as _;
use crate::engine::stateless::Input;
use crate::flow::Parameters;
use crate::flow::origin::{Coordinates, GitFile, Registry, Source, scalar};
use crate::flowfile::{Attributes, Content};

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
    pub registry: Registry,
    pub bucket: String,
    pub flow: Option<String>,
}

impl Destination {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let mut keys = Keys::parse(json)?;
        let (url, bucket, flow) = (keys.required(REGISTRY, None)?, keys.required(BUCKET, None)?, keys.text(FLOW)?);
        let tls = keys.object("ssl")?.map(Ssl::read).transpose()?.unwrap_or_default().load()?;
        Ok(Self { registry: Registry::new(&url, &tls)?, bucket, flow })
    }
}
