//! Controller services: what several processors share, behind an interface.

use std::any::{Any, type_name};
use std::ops::Deref;
use std::sync::Arc;

use super::{Blueprint, Cause, Config, Context, PropertySpec, Result, Setting, Spec};

/// One configured service. It lives as long as its flow, through any number of runs.
pub trait ControllerService: Send + Sync {
    /// Checks the properties against each other, and derives what its users need. It contacts nothing.
    fn prepare(&mut self, _config: &mut Config) -> Result<(), Cause> {
        Ok(())
    }

    /// Called before a run, after the services that this one uses.
    fn enable(&self, _context: &Context) -> Result<()> {
        Ok(())
    }

    fn disable(&self, _context: &Context) {}
}

/// A native service type, as [`service!`](super::service) declares it.
#[derive(Clone, Copy)]
pub struct ServiceType {
    pub name: &'static str,
    pub spec: fn() -> Spec,
    pub read: fn(&mut Config) -> Option<ServiceHandle>,
}

/// A configured service, with each interface that it provides.
#[derive(Clone)]
pub struct ServiceHandle {
    service: Arc<dyn ControllerService>,
    context: Arc<Context>,
    interfaces: Vec<Arc<dyn Any + Send + Sync>>,
    /// A stand-in has none.
    pub blueprint: Option<Arc<Blueprint>>,
}

impl ServiceHandle {
    pub fn new(service: Arc<dyn ControllerService>, context: Arc<Context>) -> Self {
        Self { service, context, interfaces: Vec::new(), blueprint: None }
    }

    pub fn providing<I: ?Sized + Send + Sync + 'static>(mut self, interface: Arc<I>) -> Self {
        self.interfaces.push(Arc::new(Service(interface)));
        self
    }

    pub fn interface<I: ?Sized + 'static>(&self) -> Option<Service<I>> {
        self.interfaces.iter().find_map(|interface| interface.downcast_ref()).cloned()
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn enable(&self) -> Result<()> {
        self.service.enable(&self.context)
    }

    pub fn disable(&self) {
        self.service.disable(&self.context);
    }
}

/// The services that one component can see, by identifier.
#[derive(Clone)]
pub struct Services(Arc<Finder>);

type Finder = dyn Fn(&str) -> Result<ServiceHandle, Cause> + Send + Sync;

impl Services {
    /// `find` answers [`Cause::Reported`] for a service that exists and has problems of its own.
    pub fn new(find: impl Fn(&str) -> Result<ServiceHandle, Cause> + Send + Sync + 'static) -> Self {
        Self(Arc::new(find))
    }

    pub fn find(&self, id: &str) -> Result<ServiceHandle, Cause> {
        self.0(id)
    }
}

impl Default for Services {
    fn default() -> Self {
        Self::new(|id| Err(Cause::environment(format!("there is no controller service {id:?}"), "add the service")))
    }
}

/// A property that names a service with the interface `I`.
pub struct Service<I: ?Sized>(Arc<I>);

impl<I: ?Sized> Service<I> {
    /// The interface's name, without its path.
    pub fn interface() -> &'static str {
        type_name::<I>().rsplit("::").next().unwrap_or_default()
    }
}

impl<I: ?Sized> Clone for Service<I> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<I: ?Sized> Deref for Service<I> {
    type Target = I;

    fn deref(&self) -> &I {
        &self.0
    }
}

impl<I: ?Sized + 'static> Setting for Service<I> {
    fn describe(property: &mut PropertySpec) {
        property.service = Some(Self::interface().into());
    }

    fn compile(text: &str, _: &PropertySpec, config: &Config) -> Result<Self, Cause> {
        let handle = config.service(&config.bindings().substitute(text)?)?;
        handle.interface().ok_or_else(|| {
            let problem = format!("{} is not a {}", handle.context.component(), Self::interface());
            Cause::invalid(problem, "name a service of that kind")
        })
    }
}
