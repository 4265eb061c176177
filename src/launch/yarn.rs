//! Submits a continuous flow to YARN's services API.

use std::time::Duration;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use ureq::http::Uri;

use super::{Error, Result};
use crate::flow::origin::excerpt;
use crate::net::{self, Tls, path_segment};

/// Carries the configuration into the containers.
///
/// YARN splits a command at commas, expands `{{ }}` and `${ }`, and shows the command to every user of the host. So the
/// configuration travels in the environment, as Base64.
pub const VARIABLE: &str = "HEADRACE_CONFIGURATION";
/// Docker reads the environment from a file, whose lines may have 64 KiB.
const MAX_ENCODED: usize = 60 << 10;
const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Service<'a> {
    pub image: &'a str,
    pub name: &'a str,
    pub containers: u32,
    pub cpus: u32,
    pub memory_mb: u32,
    pub queue: Option<&'a str>,
    pub user: &'a str,
}

impl Service<'_> {
    /// Gives the answer of the ResourceManager at `url`, once it has accepted the service.
    pub fn submit(&self, url: &str, configuration: &[u8]) -> Result<String> {
        let encoded = URL_SAFE_NO_PAD.encode(configuration);
        if encoded.len() > MAX_ENCODED {
            let limit = (MAX_ENCODED >> 10) * 3 / 4;
            return Err(Error::Configuration(format!("the configuration is over YARN's limit of {limit} KiB")));
        }
        let uri = url.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri = uri.ok_or_else(|| Error::Configuration("YARN's address is not an http or https URL".into()))?;
        let host = uri.authority().and_then(|authority| authority.as_str().rsplit('@').next()).unwrap_or_default();
        let unreachable = |error| Error::Failed(format!("YARN at {host} cannot be reached: {}", net::explain(&error)));

        // A standby ResourceManager redirects, and the secrets go only where the user said.
        let config = net::agent_config().accept("application/json").max_redirects(0).timeout_global(Some(TIMEOUT));
        let url = format!("{}/app/v1/services?user.name={}", url.trim_end_matches('/'), path_segment(self.user));
        let request = net::agent(config, &Tls::default()).post(url).content_type("application/json");
        let mut response = request.send(self.specification(&encoded).to_string()).map_err(unreachable)?;
        // A refusal can quote the specification.
        let answer = response.body_mut().read_to_string().map_err(unreachable)?.replace(&encoded, "********");
        if response.status().is_success() {
            return Ok(answer);
        }
        let status = serde_json::from_str::<Value>(&answer).unwrap_or_default();
        let location = response.headers().get("location").and_then(|location| location.to_str().ok());
        let said = excerpt(location.or(status["diagnostics"].as_str()).unwrap_or(&answer));
        Err(Error::Failed(format!("YARN at {host} answered {}: {said}", response.status())))
    }

    fn specification(&self, encoded: &str) -> Value {
        let mut service = json!({
            "name": self.name,
            "version": "1.0.0",
            "description": "A stateless flow on Headrace",
            "components": [{
                "name": "flow",
                "number_of_containers": self.containers,
                "artifact": { "id": self.image, "type": "DOCKER" },
                "launch_command": "RunFromRegistry,Continuous,--from-environment",
                "resource": { "cpus": self.cpus, "memory": self.memory_mb.to_string() },
                "configuration": {
                    // The first keeps the image's entry point, and makes the command its arguments.
                    "env": { "YARN_CONTAINER_RUNTIME_DOCKER_RUN_OVERRIDE_DISABLE": "true", VARIABLE: encoded },
                },
            }],
        });
        if let Some(queue) = self.queue {
            service["queue"] = queue.into();
        }
        service
    }
}

/// The configuration that [`Service::submit`] gave this container.
pub fn inherited_configuration() -> Result<Vec<u8>> {
    let decoded = std::env::var(VARIABLE).ok().and_then(|encoded| URL_SAFE_NO_PAD.decode(encoded).ok());
    decoded.ok_or_else(|| Error::Configuration(format!("{VARIABLE} is not set to URL-safe Base64 without padding")))
}
