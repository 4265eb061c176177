use serde::Deserialize;

use super::remote::{Cache, Caching, Servers, Wanted, registered};
use crate::component::records::{Reference, SchemaRegistry};
use crate::net::path_segment;
use crate::prelude::*;
use crate::record::{Identity, Schema};
use crate::services::tls::SSLContextProvider;

const TIMEOUT: Duration = Duration::from_secs(30);
const TLS: &str = "ssl-context-service";
const KERBEROS: [&str; 3] = ["kerberos-credentials-service", "kerberos-principal", "kerberos-password"];

service! {
    /// Fetches Avro schemas from a Hortonworks or Cloudera Schema Registry, by name or by reference. NiFi 2 has dropped it.
    ///
    /// Kerberos is refused. A request may take 30 seconds. It is tested against a mock that is written from the API's
    /// documentation.
    HortonworksSchemaRegistry = spec("org.apache.nifi.schemaregistry.hortonworks")
        .bundle("nifi-hwx-schema-registry-nar")
        .ignores(KERBEROS[0])
        .ignores(KERBEROS[1])
        .ignores(KERBEROS[2]);
    provides [dyn SchemaRegistry];
    properties {
        /// The registry's API, such as `http://localhost:7788/api/v1`, or several with commas between them.
        urls: Env<Text> = key("url"),
        caching: Caching = group(),
        /// Whom to trust, and the client's certificate.
        tls: Option<Service<dyn SSLContextProvider>> = key(TLS),
        /// The user.
        user: Option<Text> = key("basic-auth-username").depends_on_any(TLS),
        /// The user's password.
        password: Option<Secret> = key("basic-auth-password").depends_on_any(TLS),
    }
    state {
        servers: Servers,
        cache: Cache,
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    id: i64,
    schema_metadata_id: Option<i64>,
    name: Option<Text>,
    version: i32,
    schema_text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: i64,
    schema_metadata: Metadata,
}

#[derive(Deserialize)]
struct Metadata {
    name: Text,
}

impl ControllerService for HortonworksSchemaRegistry {
    fn prepare(&mut self, config: &mut Config) -> Result<(), Cause> {
        if let Some(key) = KERBEROS.into_iter().find(|key| config.written(key).is_some_and(|text| !text.is_empty())) {
            let problem = format!("{key} asks for Kerberos, which Headrace does not speak");
            return Err(Cause::unsupported(problem, "log in with a password or a client certificate"));
        }
        self.servers = Servers::new(&self.urls, self.tls.as_ref(), TIMEOUT)?;
        if let (Some(user), Some(password)) = (&self.user, &self.password) {
            self.servers.log_in(user, password);
        }
        Ok(())
    }
}

impl HortonworksSchemaRegistry {
    fn version_of(&self, entry: Entry, version: Option<i32>, branch: Option<&str>) -> Result<Arc<Schema>> {
        let which = match (version, branch) {
            (Some(version), _) => version.to_string(),
            (None, Some(branch)) => format!("latest?branch={}", path_segment(branch)),
            (None, None) => "latest".into(),
        };
        let name = entry.schema_metadata.name;
        let found = self.servers.get(&format!("/schemaregistry/schemas/{}/versions/{which}", path_segment(&name)))?;
        Version { schema_metadata_id: Some(entry.id), name: Some(name), ..found }.parse(branch)
    }
}

impl Version {
    fn parse(self, branch: Option<&str>) -> Result<Arc<Schema>> {
        let known = Identity {
            registered_as: self.name,
            version: Some(self.version),
            branch: branch.map(Text::from),
            schema_id: self.schema_metadata_id,
            version_id: Some(self.id),
            ..Identity::default()
        };
        registered(&self.schema_text, known)
    }
}

impl SchemaRegistry for HortonworksSchemaRegistry {
    fn retrieve(&self, name: &str, version: Option<i32>, branch: Option<&str>) -> Result<Arc<Schema>> {
        let wanted = Wanted::Named { name: name.into(), version, branch: branch.map(Text::from) };
        self.cache.get(&self.caching, wanted, &|| {
            let entry = self.servers.get(&format!("/schemaregistry/schemas/{}", path_segment(name)))?;
            self.version_of(entry, version, branch)
        })
    }

    fn resolve(&self, reference: Reference) -> Result<Arc<Schema>> {
        self.cache.get(&self.caching, Wanted::Referred(reference), &|| match reference {
            Reference::VersionId(id) => {
                self.servers.get::<Version>(&format!("/schemaregistry/schemas/versionsById/{id}"))?.parse(None)
            }
            Reference::Version { schema_id, version } => {
                let entry = self.servers.get(&format!("/schemaregistry/schemasById/{schema_id}"))?;
                self.version_of(entry, Some(version), None)
            }
        })
    }
}
