//! The types that a flow can use, and how one becomes a configured processor.

use std::path::PathBuf;
use std::sync::Arc;

use super::{
    Blueprint, Cause, Config, Configuration, Context, Kind, Problem, Processor, Relationship, Remote, ServiceHandle,
    ServiceType, Spec, absent, closest, remote,
};

/// Makes the processor at one place in a flow, as often as it is needed. It is dropped when the flow is closed.
pub trait Factory: Send + Sync {
    /// What the type declares. A Python type's answer may depend on the configuration.
    fn spec(&self, configuration: &Configuration) -> Result<Spec, Cause>;

    /// The processor or, once the reasons are reported to `config`, `None`.
    fn read(&self, config: &mut Config) -> Option<Box<dyn Processor>>;

    /// Whether triggers must run on the thread that started the run, as code under a debugger must.
    fn needs_caller_thread(&self) -> bool {
        false
    }
}

/// Processor types that are not native: a user's own, and those that ship as Python.
pub trait Extensions: Send + Sync {
    /// Every type, as far as it is known without importing it.
    fn types(&self) -> Vec<Spec>;

    /// A new instance, or `None` if there is no such type. Dependencies are installed only if `install` allows it.
    fn instantiate(
        &self,
        name: &str,
        version: Option<&str>,
        context: &Arc<Context>,
        install: bool,
    ) -> Option<Result<Arc<dyn Factory>, Cause>>;

    /// The shipped type that has or had this simple or full name.
    fn shipped(&self, class: &str) -> Option<Spec>;

    /// As [`Extensions::instantiate`], for a shipped type.
    fn instantiate_shipped(
        &self,
        class: &str,
        context: &Arc<Context>,
        install: bool,
    ) -> Option<Result<Arc<dyn Factory>, Cause>>;

    /// Checks the settings of a shipped service, and gives the way to call it. It installs and starts nothing.
    fn shipped_service(&self, config: &mut Config) -> Option<Arc<dyn Remote>>;

    /// As [`Catalog::remote`].
    fn remote(&self, class: &str, requirements: &[String], context: &Arc<Context>) -> Result<Arc<dyn Remote>, Cause>;

    /// The types in other folders, run in the same way as these. `None` if there can be no others.
    fn elsewhere(&self, _folders: Vec<PathBuf>) -> Option<Arc<dyn Extensions>> {
        None
    }
}

/// A native processor type, as [`processor!`](super::processor) declares it.
#[derive(Clone, Copy)]
pub struct ProcessorType {
    pub name: &'static str,
    pub spec: fn() -> Spec,
    pub read: fn(&mut Config) -> Option<Box<dyn Processor>>,
}

impl Factory for ProcessorType {
    fn spec(&self, _: &Configuration) -> Result<Spec, Cause> {
        Ok((self.spec)())
    }

    fn read(&self, config: &mut Config) -> Option<Box<dyn Processor>> {
        (self.read)(config)
    }
}

/// A native type, with the catalog in which it was found.
struct Native(&'static ProcessorType, Catalog);

impl Factory for Native {
    fn spec(&self, configuration: &Configuration) -> Result<Spec, Cause> {
        Factory::spec(self.0, configuration)
    }

    fn read(&self, config: &mut Config) -> Option<Box<dyn Processor>> {
        config.catalog = Some(self.1.clone());
        Factory::read(self.0, config)
    }
}

/// All that it takes to make one processor of a flow.
pub struct Recipe {
    pub factory: Arc<dyn Factory>,
    pub spec: Spec,
    pub configuration: Configuration,
    pub context: Arc<Context>,
}

impl Recipe {
    pub fn new(factory: Arc<dyn Factory>, configuration: Configuration, context: Arc<Context>) -> Result<Self, Cause> {
        Ok(Self { spec: factory.spec(&configuration)?, factory, configuration, context })
    }

    pub fn relationships(&self, processor: &dyn Processor) -> Vec<Relationship> {
        processor.relationships(self.spec.relationships.iter().map(|declared| declared.name.clone()).collect())
    }

    /// A processor that has not run yet, or why there can be none. An empty list means that a service has the problems.
    pub fn build(&self) -> Result<Box<dyn Processor>, Vec<Problem>> {
        Config::build(&self.spec, &self.configuration, &self.context, |config| {
            let mut processor = self.factory.read(config)?;
            let prepared = processor.prepare(config);
            config.accept(None, prepared).map(|()| processor)
        })
    }
}

/// A service type, be it native or Python.
pub struct FoundService {
    pub spec: Spec,
    native: Option<&'static ServiceType>,
    catalog: Catalog,
}

impl FoundService {
    pub fn configure(
        &self,
        configuration: &Configuration,
        context: &Arc<Context>,
    ) -> Result<ServiceHandle, Vec<Problem>> {
        Config::build(&self.spec, configuration, context, |config| {
            config.catalog = Some(self.catalog.clone());
            let mut service = match self.native {
                Some(native) => (native.read)(config)?,
                None => remote::handle(self.catalog.extensions.as_ref()?.shipped_service(config)?, config),
            };
            service.blueprint = Some(Arc::new(Blueprint::of(config)));
            Some(service)
        })
    }
}

#[derive(Clone)]
pub struct Catalog {
    processors: &'static [&'static [ProcessorType]],
    services: &'static [&'static [ServiceType]],
    extensions: Option<Arc<dyn Extensions>>,
    /// Further Python types, which come first.
    further: Vec<Arc<dyn Extensions>>,
    /// How many flows lie around the one that this is for.
    depth: usize,
    install: bool,
}

impl Catalog {
    pub fn new(processors: &'static [&[ProcessorType]], services: &'static [&[ServiceType]]) -> Self {
        Self { processors, services, extensions: None, further: Vec::new(), depth: 0, install: false }
    }

    pub fn with_extensions(self, extensions: Arc<dyn Extensions>) -> Self {
        Self { extensions: Some(extensions), ..self }
    }

    /// Puts further Python types ahead of those that it has.
    pub fn preferring(mut self, extensions: Arc<dyn Extensions>) -> Self {
        self.further.insert(0, extensions);
        self
    }

    /// Lets extensions install their dependencies, as a run may and a validation may not.
    pub fn installing(self) -> Self {
        Self { install: true, ..self }
    }

    /// A catalog that installs nothing.
    pub fn inspecting(self) -> Self {
        Self { install: false, ..self }
    }

    /// The catalog for a flow that a processor runs, with the Python types in these folders too.
    pub fn for_inner_flow(&self, folders: Vec<PathBuf>) -> Result<Self, Cause> {
        const DEEPEST: usize = 8;
        if self.depth == DEEPEST {
            let problem = format!("flows run each other deeper than the limit of {DEEPEST}");
            return Err(Cause::invalid(problem, "see that no flow runs itself"));
        }
        let inner = Self { depth: self.depth + 1, ..self.clone() };
        if folders.is_empty() {
            return Ok(inner);
        }
        let found = self.all_extensions().next().and_then(|extensions| extensions.elsewhere(folders));
        let refusal = || Cause::unsupported("this engine reads no further folders", "name them as its extensions");
        Ok(inner.preferring(found.ok_or_else(refusal)?))
    }

    /// Every type's spec, in the order of their names.
    pub fn specs(&self) -> Vec<Spec> {
        let processors = self.processors().map(|native| (native.spec)());
        let services = self.services().map(|native| (native.spec)());
        let extensions = self.extension_types();
        let mut specs: Vec<_> = processors.chain(services).chain(extensions).collect();
        specs.retain(|spec| spec.package != super::INTERNAL);
        specs.sort_by(|a, b| a.name.cmp(&b.name));
        specs
    }

    /// The native processor type with this simple or full name.
    pub fn native(&self, class: &str) -> Option<&'static ProcessorType> {
        find(self.processors(), class, |native| (native.name, native.spec))
    }

    /// The spec of a type that comes with Headrace, be it native or Python.
    pub fn built_in(&self, class: &str) -> Option<Spec> {
        self.native_spec(class).or_else(|| self.extensions.as_ref()?.shipped(class))
    }

    /// The spec of a native processor or service.
    pub fn native_spec(&self, class: &str) -> Option<Spec> {
        let native = self.native(class).map(|native| native.spec);
        let native = native.or_else(|| self.native_service(class).map(|native| native.spec));
        native.map(|spec| spec())
    }

    /// What is known of a Python type without importing it.
    pub fn extension(&self, name: &str) -> Option<Spec> {
        self.extension_types().find(|spec| spec.name == name).or_else(|| self.extensions.as_ref()?.shipped(name))
    }

    /// The factory for one processor. `class` is a Java class, a native type's simple name, or a Python type's name.
    pub fn processor(
        &self,
        class: &str,
        version: Option<&str>,
        context: &Arc<Context>,
    ) -> Result<Arc<dyn Factory>, Cause> {
        let bare = class.strip_prefix("python.").unwrap_or(class);
        let maybe_python = !bare.contains('.');
        let mut extensions = self.all_extensions();
        if maybe_python
            && let Some(factory) = extensions.find_map(|it| it.instantiate(bare, version, context, self.install))
        {
            return factory;
        }
        if let Some(native) = self.native(class) {
            return Ok(Arc::new(Native(native, self.clone())));
        }
        match self.extensions.as_ref().and_then(|it| it.instantiate_shipped(class, context, self.install)) {
            Some(factory) => factory,
            None if !class.contains('.') && self.service(class).is_ok() => Err(Cause::environment(
                format!("{class} is a controller service, not a processor"),
                "give it to a property of a processor that uses it",
            )),
            None if maybe_python && absent::advice(class).is_none() => Err(Cause::environment(
                format!("there is no built-in or Python processor type {bare:?}"),
                self.advice(Kind::Processor, bare, "name its folder with --extensions, or `extensions=` in Python"),
            )),
            None => Err(self.unsupported(Kind::Processor, class)),
        }
    }

    pub fn service(&self, class: &str) -> Result<FoundService, Cause> {
        let native = self.native_service(class);
        let shipped = || self.extensions.as_ref()?.shipped(class).filter(|spec| spec.kind == Kind::Service);
        let spec = native.map(|native| (native.spec)()).or_else(shipped);
        let spec = spec.ok_or_else(|| self.unsupported(Kind::Service, class))?;
        Ok(FoundService { spec, native, catalog: self.clone() })
    }

    /// An unlisted shipped service with no properties, whose first call installs these packages.
    pub fn remote(
        &self,
        class: &str,
        requirements: &[String],
        context: &Arc<Context>,
    ) -> Result<Arc<dyn Remote>, Cause> {
        let extensions = self.extensions.as_ref().ok_or_else(|| self.unsupported(Kind::Service, class))?;
        extensions.remote(class, requirements, context)
    }

    fn all_extensions(&self) -> impl Iterator<Item = &Arc<dyn Extensions>> {
        self.further.iter().chain(&self.extensions)
    }

    fn extension_types(&self) -> impl Iterator<Item = Spec> {
        self.all_extensions().flat_map(|extensions| extensions.types())
    }

    fn native_service(&self, class: &str) -> Option<&'static ServiceType> {
        find(self.services(), class, |native| (native.name, native.spec))
    }

    fn processors(&self) -> impl Iterator<Item = &'static ProcessorType> + Clone + use<> {
        self.processors.iter().copied().flatten()
    }

    fn services(&self) -> impl Iterator<Item = &'static ServiceType> + Clone + use<> {
        self.services.iter().copied().flatten()
    }

    fn unsupported(&self, kind: Kind, class: &str) -> Cause {
        let (noun, fix) = match kind {
            Kind::Processor => {
                ("processor", "replace it with a type that `headrace components` lists, or with a Python processor")
            }
            Kind::Service => ("controller service", "replace it with a type that `headrace components` lists"),
        };
        let fix = match absent::advice(class) {
            Some(advice) => advice.to_owned(),
            None if class.contains('.') => fix.to_owned(),
            None => self.advice(kind, class, fix),
        };
        Cause::unsupported(format!("Headrace has no {noun} type {class}"), fix)
    }

    fn advice(&self, kind: Kind, name: &str, otherwise: &str) -> String {
        match closest(name, self.specs().into_iter().filter(|spec| spec.kind == kind).map(|spec| spec.name)) {
            Some(suggestion) => format!("did you mean {suggestion:?}? If not, {otherwise}"),
            None => otherwise.to_owned(),
        }
    }
}

/// Third parties reuse NiFi's simple names, so a full name must be one that the type really has or had.
fn find<T>(
    types: impl Iterator<Item = &'static T> + Clone,
    class: &str,
    parts: impl Fn(&T) -> (&'static str, fn() -> Spec),
) -> Option<&'static T> {
    let simple_name = class.rsplit('.').next()?;
    let current = |native: &&T| {
        let (name, spec) = parts(native);
        name == simple_name && (name == class || spec().class() == class)
    };
    let former = |native: &&T| {
        let is_named = |former: &crate::flowfile::Text| former == class || former.rsplit('.').next() == Some(class);
        parts(native).1().former_classes.iter().any(is_named)
    };
    types.clone().find(current).or_else(|| types.clone().find(former))
}
