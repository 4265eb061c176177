use serde::Deserialize;

use super::remote::{Cache, Caching, Servers, Wanted, registered};
use crate::component::records::{Confluent, Reference, SchemaReferenceReader, SchemaReferenceWriter, SchemaRegistry};
use crate::net::path_segment;
use crate::prelude::*;
use crate::record::{Identity, Schema};
use crate::services::tls::SSLContextProvider;

const PACKAGE: &str = "org.apache.nifi.confluent.schemaregistry";
const BUNDLE: &str = "nifi-confluent-platform-nar";
const AUTHENTICATION: &str = "Authentication Type";

service! {
    /// Fetches Avro schemas from a Confluent Schema Registry, by subject or by id. A schema of another type, or one that
    /// refers to other subjects, fails the data that needs it.
    ///
    /// Unlike NiFi, it tries the next URL when one does not answer. It is tested against a mock that is written from
    /// the API's documentation.
    ConfluentSchemaRegistry = spec(PACKAGE).bundle(BUNDLE);
    provides [dyn SchemaRegistry];
    properties {
        /// The registry's servers, with commas between them.
        urls: Env<Text> = key("Schema Registry URLs").formerly("url").default("http://localhost:8081"),
        /// Whom to trust, and the client's certificate.
        tls: Option<Service<dyn SSLContextProvider>> = key("SSL Context Service").formerly("ssl-context"),
        /// How long one request may take.
        timeout: Duration = key("Communications Timeout").formerly("timeout").default("30 secs"),
        caching: Caching = group(),
        /// How to log in.
        _authentication: Authentication = key(AUTHENTICATION).formerly("authentication-type").default("NONE"),
        /// The user, or an API key.
        user: Option<Text> = key("Username").formerly("username").required().depends_on(AUTHENTICATION, [Authentication::Basic]),
        /// The password, or the API key's secret.
        password: Option<Secret> = key("Password").formerly("password").required().depends_on(AUTHENTICATION, [Authentication::Basic]),
        /// A header of every request. The key is `request.header.` and its name.
        headers: Dynamic<Text> = dynamic().non_empty(),
    }
    state {
        servers: Servers,
        cache: Cache,
    }
}

choices!(Authentication {
    /// With a user and a password.
    Basic = "BASIC",
    /// Not at all.
    None = "NONE",
});

#[derive(Deserialize, Default)]
#[serde(default)]
struct Version {
    subject: Option<Text>,
    version: Option<i32>,
    id: Option<i64>,
    schema: String,
}

impl Version {
    fn parse(self) -> Result<Arc<Schema>> {
        let Self { subject, version, id, schema } = self;
        registered(&schema, Identity { registered_as: subject, version, version_id: id, ..Identity::default() })
    }
}

impl ControllerService for ConfluentSchemaRegistry {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        self.servers = Servers::new(&self.urls, self.tls.as_ref(), self.timeout)?;
        if self.tls.is_some() && !self.servers.are_secure() {
            return Err(Cause::invalid("there is an SSL Context Service, and a URL is not https", "use https"));
        }
        for header in &self.headers {
            let name = header.name.strip_prefix("request.header.").filter(|name| !name.is_empty());
            let unknown = || Cause::invalid(format!("{:?} is no property", header.name), "name it request.header.NAME");
            self.servers.add_header(name.ok_or_else(unknown)?, &header.value);
        }
        if let (Some(user), Some(password)) = (&self.user, &self.password) {
            self.servers.log_in(user, password);
        }
        Ok(())
    }
}

impl SchemaRegistry for ConfluentSchemaRegistry {
    fn retrieve(&self, name: &str, version: Option<i32>, _: Option<&str>) -> Result<Arc<Schema>> {
        self.cache.get(&self.caching, Wanted::Named { name: name.into(), version, branch: None }, &|| {
            let version = version.map_or_else(|| "latest".to_owned(), |number| number.to_string());
            self.servers.get::<Version>(&format!("/subjects/{}/versions/{version}", path_segment(name)))?.parse()
        })
    }

    fn resolve(&self, reference: Reference) -> Result<Arc<Schema>> {
        let Reference::VersionId(id) = reference else {
            return Err(Error::data("a Confluent registry finds a schema by one id, not by an id and a version"));
        };
        self.cache.get(&self.caching, Wanted::Referred(reference), &|| {
            let Version { schema, .. } = self.servers.get(&format!("/schemas/ids/{id}"))?;
            // Only a writer needs the subject, and an older registry or a user with few rights cannot list it.
            let uses: Vec<Version> = self.servers.get(&format!("/schemas/ids/{id}/versions")).unwrap_or_default();
            Version { id: Some(id), schema, ..uses.into_iter().next().unwrap_or_default() }.parse()
        })
    }
}

service! {
    /// Reads the reference that Confluent's serializers put before a message: a zero, and the schema's id in four bytes.
    ConfluentEncodedSchemaReferenceReader = spec(PACKAGE).bundle(BUNDLE);
    provides [dyn SchemaReferenceReader];
    properties {}
}

impl ControllerService for ConfluentEncodedSchemaReferenceReader {}

impl SchemaReferenceReader for ConfluentEncodedSchemaReferenceReader {
    fn take(&self, content: &mut Content) -> Result<Reference> {
        Confluent.take(content)
    }
}

service! {
    /// Writes the reference that Confluent's deserializers expect before a message. The schema must come from a registry.
    ConfluentEncodedSchemaReferenceWriter = spec(PACKAGE).bundle(BUNDLE);
    provides [dyn SchemaReferenceWriter];
    properties {}
}

impl ControllerService for ConfluentEncodedSchemaReferenceWriter {}

impl SchemaReferenceWriter for ConfluentEncodedSchemaReferenceWriter {
    fn header(&self, schema: &Identity) -> Result<Vec<u8>> {
        Confluent.header(schema)
    }
}
