//! What a processor or a service has for as long as it is on the canvas, and whether it is valid.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::{Canvas, Item, Kind, Scheduled};
use crate::component::{Cause, Context, Factory, Host, Level, ServiceHandle, Services};
use crate::engine::durable::bulletins::Poster;
use crate::engine::durable::{Activity, Error, Id, Result};
use crate::flow::Station;
use crate::flow::definition::model::Component;
use crate::flow::single::{self, Site, Verdict};

pub(super) struct Instance {
    pub context: Arc<Context>,
    /// Set when it is terminated, for good.
    pub cancelled: Arc<AtomicBool>,
    /// A service has one while it is enabled.
    pub service: Option<ServiceHandle>,
    /// Why a service's latest attempt to enable failed.
    pub failure: Option<String>,
    /// Kept until something changes that it depends on.
    pub verdict: Option<Arc<Verdict>>,
    /// A Python processor's instance, and so its environment, lives as long as this.
    factory: Option<Arc<dyn Factory>>,
    poster: Arc<Poster>,
    /// The type and the bundle that it was made for.
    made_for: serde_json::Value,
}

/// What a component that is valid compiles to.
pub(super) enum Compiled {
    Processor(Box<Station>),
    Service(ServiceHandle),
}

impl Canvas {
    /// A processor's or service's spec, relationships and problems.
    pub fn verdict(&mut self, id: &str) -> Result<Arc<Verdict>> {
        let item = self.get(id)?.clone();
        if self.instance(&item)?.verdict.is_none() {
            self.compile(&item)?;
        }
        Ok(self.instance(&item)?.verdict.clone().unwrap_or_default())
    }

    /// Makes the instances of new processors, with their environments. A failure is a problem in the verdict.
    pub(super) fn instantiate(&mut self, ids: &[Id]) {
        for id in ids {
            if self.get_as(Kind::Processor, id).is_ok_and(|item| item.scheduled != Scheduled::Disabled) {
                drop(self.verdict(id));
            }
        }
    }

    /// Validates afresh.
    pub(super) fn compile(&mut self, item: &Item) -> Result<Option<Compiled>> {
        let definition: Component = item.parse()?;
        let (bindings, services, wiring) = (self.bindings(item)?, self.services(item), self.wiring(&item.id));
        let catalog = self.options.catalog.clone();
        let instance = self.instance(item)?;
        let site = Site { definition: &definition, context: &instance.context, bindings, services };
        let (verdict, compiled) = if item.kind == Kind::Processor {
            let factory =
                instance.factory.clone().map_or_else(|| single::factory(&definition, site.context, &catalog), Ok);
            instance.factory = factory.clone().ok();
            let (verdict, station) = site.processor(factory, &wiring);
            (verdict, station.map(|station| Compiled::Processor(Box::new(station))))
        } else {
            let (verdict, service) = site.service(&catalog);
            (verdict, service.map(Compiled::Service))
        };
        instance.verdict = Some(Arc::new(verdict));
        Ok(compiled)
    }

    pub(super) fn instance(&mut self, item: &Item) -> Result<&mut Instance> {
        if self.closed {
            return Err(Error::Closed);
        }
        if !item.kind.is_configurable() {
            return Err(Error::NotFound(format!("processor or controller service {}", item.id)));
        }
        Ok(self.any_instance(item))
    }

    /// A stateless group has one too, for its log and its termination.
    pub(super) fn any_instance(&mut self, item: &Item) -> &mut Instance {
        if !self.instances.contains_key(&item.id) {
            self.instances.insert(item.id.clone(), self.new_instance(item));
        }
        self.instances.get_mut(&item.id).expect("it has just been made")
    }

    /// Gives a component a new instance. The old one goes only then, so that a Python type keeps its environment.
    pub(super) fn renew(&mut self, item: &Item) {
        let former = self.instances.remove(&item.id);
        self.instantiate(std::slice::from_ref(&item.id));
        drop(former);
    }

    /// Brings the instances up to date with an edit. `changed` has the items that work differently, before and after.
    pub(super) fn refresh(&mut self, changed: &[Arc<Item>]) {
        let tree = self.tree.clone();
        self.instances.retain(|id, _| tree.0.contains_key(id));
        let (mut touched, mut touches_all) = (HashSet::new(), false);
        for item in changed {
            match item.kind {
                Kind::Processor => touched.extend([item.id.as_str()]),
                Kind::Connection => touched.extend([item.end("source"), item.end("destination")]),
                Kind::ControllerService | Kind::ParameterContext | Kind::ProcessGroup => touches_all = true,
                Kind::InputPort | Kind::OutputPort | Kind::Funnel | Kind::Label => {}
            }
        }
        self.forget_verdicts(|id, _| touches_all || touched.contains(id.as_str()));
        for item in tree.items() {
            let Some(instance) = self.instances.get(&item.id) else { continue };
            *instance.poster.level.lock() = bulletin_level(item);
            if *instance.context.component() != item.component() || instance.made_for != type_of(item) {
                self.renew(item);
            }
        }
    }

    /// What runs keeps its verdict, since nothing that it depends on can change meanwhile.
    pub(super) fn forget_verdicts(&mut self, outdated: impl Fn(&Id, &Verdict) -> bool) {
        let board = self.shared.board.lock();
        for (id, instance) in self.instances.iter_mut().filter(|(_, instance)| instance.service.is_none()) {
            instance.verdict.take_if(|verdict| outdated(id, verdict) && board.activity(id) == Activity::Stopped);
        }
    }

    fn new_instance(&self, item: &Item) -> Instance {
        let (bulletins, log) = (self.bulletins.clone(), self.options.log.clone());
        let poster = Arc::new(Poster { bulletins, level: Mutex::new(bulletin_level(item)), log });
        let host = Host { logs: poster.clone(), ..Host::default() };
        let context = Context::new(item.component(), &host);
        let (id, shared, cancelled) = (item.id.clone(), Arc::downgrade(&self.shared), host.cancelled.clone());
        context.state().keep_with(self.state(&item.id), move |state| {
            if let Some(shared) = shared.upgrade().filter(|_| !cancelled.load(Ordering::Relaxed)) {
                shared.change(|board| board.keep_state(&id, state));
            }
        });
        self.share_state(&context, &host.cancelled);
        let (cancelled, made_for) = (host.cancelled, type_of(item));
        Instance { context, cancelled, service: None, failure: None, verdict: None, factory: None, poster, made_for }
    }

    /// In a cluster, gives an instance the cluster-scoped state, and takes it from the one before.
    fn share_state(&self, context: &Context, cancelled: &Arc<AtomicBool>) {
        let (id, mut states) = (&context.component().id, self.shared.cluster_states.lock());
        let (commons, unshared) = {
            let sharing = &self.shared.board.lock().sharing;
            (sharing.commons.clone(), sharing.unshared.get(id).map(|unshared| unshared.state.clone()))
        };
        let Some(commons) = commons else { return };
        let state = states.entry(id.clone()).or_default();
        *state = Arc::new(state.renewed(unshared));
        let (writer, shared) = ((id.clone(), cancelled.clone()), Arc::downgrade(&self.shared));
        let (id, cancelled) = writer.clone();
        let keep = move |state| {
            if let Some(shared) = shared.upgrade().filter(|_| !cancelled.load(Ordering::Relaxed)) {
                shared.board.lock().share_state(&id, state, true);
            }
        };
        let (id, cancelled) = writer;
        let swap = move |version, state| !cancelled.load(Ordering::Relaxed) && commons.swap(&id, version, state);
        context.state().share(state.clone(), keep, swap);
    }

    /// The services that a component can use: those of the groups around it that are enabled.
    fn services(&self, item: &Item) -> Services {
        let answer = |service: &Arc<Item>| {
            let is_in_sight = self.ancestors(item).any(|group| service.group.as_ref() == Some(&group.id));
            let name = service.component();
            let answer = match self.instances.get(&service.id) {
                _ if !is_in_sight => Err(Cause::invalid(
                    format!("{name} is in a group that this component is not inside"),
                    "move it to a group around this",
                )),
                Some(Instance { service: Some(handle), .. }) => Ok(handle.clone()),
                Some(Instance { failure: Some(cause), .. }) if service.scheduled == Scheduled::Running => {
                    Err(Cause::environment(format!("{name} could not be enabled: {cause}"), "remove that cause"))
                }
                _ => Err(Cause::invalid(format!("{name} is disabled"), "enable it")),
            };
            (service.id.clone(), answer)
        };
        let answers: HashMap<_, _> = self.all(Kind::ControllerService).map(answer).collect();
        Services::new(move |id| answers.get(id).cloned().unwrap_or_else(|| Services::default().find(id)))
    }
}

fn type_of(item: &Item) -> serde_json::Value {
    serde_json::json!([item.definition["type"], item.definition["bundle"]])
}

fn bulletin_level(item: &Item) -> Option<Level> {
    match item.text("bulletinLevel") {
        "NONE" => None,
        "TRACE" => Some(Level::Trace),
        "DEBUG" => Some(Level::Debug),
        "INFO" => Some(Level::Info),
        "ERROR" => Some(Level::Error),
        _ => Some(Level::Warn),
    }
}
