//! A client of NiFi Registry's REST API.

use std::fmt::{self, Display};
use std::num::NonZeroU32;
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::{Response, StatusCode, Uri};
use ureq::{Agent, Body};

use super::{Error, Result, excerpt};
use crate::component::Catalog;
use crate::flow::Definition;
use crate::flow::definition::MAX_BYTES;
use crate::net::{self, Tls, path_segment};

const API: &str = "/nifi-registry-api";
const WEB_PAGE: &str = "/nifi-registry";
const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Coordinates {
    pub bucket: String,
    pub flow: String,
    /// `None` is the latest.
    pub version: Option<NonZeroU32>,
}

impl Coordinates {
    /// Reads a version as the Registry writes it, where -1 is the latest.
    pub fn version(text: &str) -> Option<Option<NonZeroU32>> {
        if text == "-1" { Some(None) } else { text.parse().ok().map(Some) }
    }
}

impl Display for Coordinates {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.version.map_or(Ok(()), |version| write!(formatter, "version {version} of "))?;
        write!(formatter, "flow {:?} in bucket {:?}", self.flow, self.bucket)
    }
}

pub struct Registry {
    agent: Agent,
    api: String,
    /// For messages, which leave out the rest of the URL, as it may hold a password.
    host: String,
}

impl Registry {
    /// `url` is the server's, that of its web page, or any under its API.
    pub fn new(url: &str, tls: &Tls) -> Result<Self> {
        Self::with_timeout(url, tls, TIMEOUT)
    }

    /// `timeout` is for each request.
    pub fn with_timeout(url: &str, tls: &Tls, timeout: Duration) -> Result<Self> {
        let url = url.trim().split(['#', '?']).next().unwrap_or_default().trim_end_matches('/');
        let uri = url.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri =
            uri.ok_or_else(|| Error::Configuration("the Registry's address is not an http or https URL".into()))?;
        let host = uri.authority().and_then(|authority| authority.as_str().rsplit('@').next()).unwrap_or_default();
        let path = uri.path().trim_end_matches('/');
        let prefix = path.split_once(API).map(|(prefix, _)| prefix).or(path.strip_suffix(WEB_PAGE)).unwrap_or(path);
        let api = format!("{}{prefix}{API}", url.strip_suffix(path).unwrap_or(url));
        let agent = net::agent(net::agent_config().accept("application/json").timeout_global(Some(timeout)), tls);
        Ok(Self { agent, api, host: host.to_owned() })
    }

    /// One version, as it is stored: a nested group under version control is only its coordinates.
    pub fn fetch(&self, at: &Coordinates) -> Result<Definition> {
        let version = at.version.map_or_else(|| "latest".into(), |version| version.to_string());
        let url = format!("{}/{}/versions/{version}", self.flows(&at.bucket), path_segment(&at.flow));
        let snapshot = self.answer(self.agent.get(url).call(), &format!("get {at}"))?;
        let unreadable = |error| Error::Failed(format!("the Registry at {} gave no flow: {error}", self.host));
        Definition::from_bytes(&snapshot).map_err(unreadable)
    }

    /// The buckets, a bucket's flows, or a flow's versions.
    pub fn list(&self, bucket: Option<&str>, flow: Option<&str>) -> Result<Value> {
        let (url, what) = match (bucket, flow) {
            (None, _) => (format!("{}/buckets", self.api), "buckets"),
            (Some(bucket), None) => (self.flows(bucket), "flows"),
            (Some(bucket), Some(flow)) => {
                (format!("{}/{}/versions", self.flows(bucket), path_segment(flow)), "versions")
            }
        };
        let listed = self.answer(self.agent.get(url).call(), &format!("list {what}"))?;
        serde_json::from_slice(&listed).ok().filter(Value::is_array).ok_or_else(|| self.stranger())
    }

    /// The coordinates of the flow that has this name, in the bucket that has that one.
    pub fn find(&self, bucket: &str, flow: &str, version: Option<NonZeroU32>) -> Result<Coordinates> {
        let bucket = self.identifier(None, "bucket", bucket)?;
        Ok(Coordinates { flow: self.identifier(Some(bucket.as_str()), "flow", flow)?, bucket, version })
    }

    fn identifier(&self, bucket: Option<&str>, kind: &str, name: &str) -> Result<String> {
        let listed = self.list(bucket, None)?;
        let missing = || Error::NotFound(format!("the Registry at {} has no {kind} named {name:?}", self.host));
        let found = listed.as_array().into_iter().flatten().find(|item| item["name"] == name).ok_or_else(missing)?;
        found["identifier"].as_str().map(str::to_owned).ok_or_else(|| self.stranger())
    }

    /// Makes a flow that has no version yet, and gives its identifier.
    pub fn create_flow(&self, bucket: &str, name: &str) -> Result<String> {
        let flow = json!({ "name": name, "bucketIdentifier": bucket, "type": "Flow", "revision": { "version": 0 } });
        let created = self.post(self.flows(bucket), &flow, &format!("create flow {name:?} in bucket {bucket:?}"))?;
        created["identifier"].as_str().map(str::to_owned).ok_or_else(|| self.stranger())
    }

    /// Stores a flow's next version, without components' state or sensitive values, and gives its number.
    pub fn commit(
        &self,
        bucket: &str,
        flow: &str,
        definition: &Definition,
        catalog: &Catalog,
        comments: &str,
    ) -> Result<u64> {
        let document = definition.to_complete_json(catalog).map_err(Error::failed)?;
        let mut snapshot = Definition::from_json(document).map_err(Error::failed)?.into_snapshot();
        remove_state(&mut snapshot["flowContents"]);
        if let Some(top) = snapshot["flowContents"].as_object_mut() {
            top.shift_remove("versionedFlowCoordinates");
        }
        snapshot["flowEncodingVersion"] = "1.0".into();
        // With -1 the Registry picks the number, so two commits cannot ask for the same one.
        snapshot["snapshotMetadata"] =
            json!({ "bucketIdentifier": bucket, "flowIdentifier": flow, "version": -1, "comments": comments });
        let url = format!("{}/{}/versions", self.flows(bucket), path_segment(flow));
        let stored = self.post(url, &snapshot, &format!("commit to flow {flow:?} in bucket {bucket:?}"))?;
        stored["snapshotMetadata"]["version"].as_u64().ok_or_else(|| self.stranger())
    }

    fn flows(&self, bucket: &str) -> String {
        format!("{}/buckets/{}/flows", self.api, path_segment(bucket))
    }

    fn post(&self, url: String, body: &Value, action: &str) -> Result<Value> {
        let response = self.agent.post(url).content_type("application/json").send(body.to_string());
        serde_json::from_slice(&self.answer(response, action)?).map_err(|_| self.stranger())
    }

    fn answer(&self, response: Result<Response<Body>, ureq::Error>, action: &str) -> Result<Vec<u8>> {
        let message = |cause: String| format!("cannot {action}: the Registry at {} {cause}", self.host);
        let unreachable = |error| Error::Failed(message(format!("cannot be reached: {}", net::explain(&error))));
        let mut response = response.map_err(unreachable)?;
        let body = response.body_mut().with_config().limit(MAX_BYTES).read_to_vec().map_err(unreachable)?;
        let status = response.status();
        if status.is_success() {
            return Ok(body);
        }
        // The Registry explains itself in plain text. A page of HTML is a proxy's.
        let said =
            Some(excerpt(&String::from_utf8_lossy(&body))).filter(|said| !said.is_empty() && !said.starts_with('<'));
        let refusal = message(format!("answered {status}{}", said.map(|said| format!(": {said}")).unwrap_or_default()));
        Err(if status == StatusCode::NOT_FOUND { Error::NotFound(refusal) } else { Error::Failed(refusal) })
    }

    fn stranger(&self) -> Error {
        Error::Failed(format!("the server at {} does not answer as a NiFi Registry does", self.host))
    }
}

/// Takes the state out of a group and the groups in it.
pub fn remove_state(group: &mut Value) {
    for key in ["processors", "controllerServices"] {
        for component in members(group, key).filter_map(Value::as_object_mut) {
            component.shift_remove("componentState");
        }
    }
    members(group, "processGroups").for_each(remove_state);
}

/// The items of one of a group's lists.
pub(super) fn members<'a>(group: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    group.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}
