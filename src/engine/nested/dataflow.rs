//! Where ExecuteStateless's flow is kept.

use std::fs;
use std::path::{Path, PathBuf};

use md5::Digest as _;

use crate::component::Catalog;
use crate::flow::Definition;
use crate::flow::origin::{self, Registry, Source};
use crate::net::Tls;
use crate::prelude::*;
use crate::services::tls::SSLContextProvider;

const STRATEGY: &str = "Dataflow Specification Strategy";

choices!(pub Strategy {
    /// A file, or an HTTP or HTTPS address.
    File = "Use Local File" shown "Use Local File or URL" formerly "Use Local File or URL",
    /// A flow in a NiFi Registry, found by its name.
    Registry = "Use NiFi Registry",
});

properties! {
    pub Place {
        /// Where the flow comes from. It is read each time that the processor starts.
        strategy: Strategy = key(STRATEGY).default("Use Local File"),
        /// The flow definition's path or URL.
        file: Option<Text> = key("Dataflow File").required().non_blank().depends_on(STRATEGY, ["Use Local File", "Use Local File or URL"]),
        /// The Registry's address.
        url: Option<Text> = key("Registry URL").required().non_blank().depends_on(STRATEGY, [Strategy::Registry]),
        /// The keys and the trust for the Registry.
        registry_tls: Option<Service<dyn SSLContextProvider>> = key("Registry SSL Context Service").depends_on(STRATEGY, [Strategy::Registry]),
        /// How long the Registry may take over a request.
        timeout: Duration = key("Communications Timeout").default("15 secs").depends_on(STRATEGY, [Strategy::Registry]),
        /// The bucket's name.
        bucket: Option<Text> = key("Registry Bucket").required().non_empty().depends_on(STRATEGY, [Strategy::Registry]),
        /// The flow's name.
        flow: Option<Text> = key("Flow Name").required().non_empty().depends_on(STRATEGY, [Strategy::Registry]),
        /// The flow's version. Without it, the latest.
        version: Option<NonZeroU32> = key("Flow Version").depends_on(STRATEGY, [Strategy::Registry]),
        /// The keys and the trust for a flow's URL, the Registries of its nested groups, and its Site-to-Site.
        tls: Option<Service<dyn SSLContextProvider>> = key("Stateless SSL Context Service"),
        /// Its folder `dataflow-cache` keeps a copy of a downloaded flow, without sensitive values. The copy runs if a
        /// later download fails.
        work: PathBuf = key("Work Directory").default("./work"),
    }
}

impl Place {
    pub fn check(&self) -> Result<(), Cause> {
        match self.path() {
            Some(path) if !path.is_file() => {
                Err(Cause::environment(format!("there is no flow file {}", path.display()), "correct Dataflow File"))
            }
            _ => Ok(()),
        }
    }

    pub fn load(&self, catalog: &Catalog, context: &Context) -> Result<Definition> {
        let tls = tls_of(self.tls.as_ref());
        if let Some(path) = self.path() {
            return Source::File(path.into()).load(&tls).map_err(Error::outside);
        }
        let downloaded = match self.strategy {
            Strategy::File => Source::Url(text(self.file.as_ref()).into()).load(&tls),
            Strategy::Registry => self.ask_registry(),
        };
        let copy = self.copy_path();
        match downloaded {
            Ok(definition) => {
                if let Err(error) = keep(&definition.to_json(catalog).to_string(), &copy) {
                    context
                        .log(Level::Warn, format_args!("no copy of the flow is kept in {}: {error}", copy.display()));
                }
                Ok(definition)
            }
            Err(error) => {
                let definition = Definition::read(&copy).map_err(|_| Error::outside(&error))?;
                context.log(Level::Warn, format_args!("it runs the copy in {}: {error}", copy.display()));
                Ok(definition)
            }
        }
    }

    /// What the inner flow's Remote Process Groups use, in place of the engine's own.
    pub fn tls(&self) -> Option<Arc<Tls>> {
        self.tls.as_ref().map(|service| Arc::new(service.tls().clone()))
    }

    fn path(&self) -> Option<&Path> {
        let file = self.file.as_deref()?.trim();
        let is_url = file.starts_with("http://") || file.starts_with("https://");
        (!is_url).then(|| Path::new(file.strip_prefix("file://").or(file.strip_prefix("file:")).unwrap_or(file)))
    }

    fn ask_registry(&self) -> origin::Result<Definition> {
        let (url, tls) = (text(self.url.as_ref()), tls_of(self.registry_tls.as_ref()));
        let registry = Registry::with_timeout(url, &tls, self.timeout)?;
        let at = registry.find(text(self.bucket.as_ref()), text(self.flow.as_ref()), self.version)?;
        let top = registry.fetch(&at)?;
        Source::Registry { url: url.into(), at }.assemble(top, &tls)
    }

    /// Named after the place, so that another flow's copy never runs.
    fn copy_path(&self) -> PathBuf {
        let place = serde_json::json!([self.file, self.url, self.bucket, self.flow, self.version]).to_string();
        let name = uuid::Builder::from_md5_bytes(md5::Md5::digest(place).into()).into_uuid();
        self.work.join("dataflow-cache").join(format!("{name}.json"))
    }
}

fn text(property: Option<&Text>) -> &str {
    property.map_or("", |text| text.trim())
}

fn tls_of(service: Option<&Service<dyn SSLContextProvider>>) -> Tls {
    service.map(|service| service.tls().clone()).unwrap_or_default()
}

fn keep(json: &str, path: &Path) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut partial = tempfile::NamedTempFile::new_in(folder)?;
    partial.write_all(json.as_bytes())?;
    Ok(partial.persist(path).map(drop)?)
}
