//! Controller services, scoped by group.
//!
//! A service is built when something first asks for it. That yields dependency order, and spares a flow the problems
//! of the services that it does not use.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;

use super::configuration::{check_secrets, configuration, restore_state};
use super::{Options, ServiceStandIn};
use crate::component::{Cause, ComponentRef, Configuration, Context, FoundService, Problem, ServiceHandle, Services};
use crate::expression::Bindings;
use crate::flow::definition::model::{Component, Flow};

/// The longest chain of services that each use the next.
const MAX_CHAIN: usize = 32;

/// All the services of one flow.
pub(super) struct Registry {
    ledger: Arc<Mutex<Ledger>>,
    scopes: Vec<Arc<Scope>>,
}

#[derive(Default)]
struct Ledger {
    /// The identifiers of every group's services.
    declared: HashSet<String>,
    /// The names, by identifier, of services that the export left out. `None` where there is no flow.
    external: Option<HashMap<String, String>>,
    /// The services being built, each at the request of the one before.
    chain: Vec<Arc<Context>>,
    built: Vec<ServiceHandle>,
    problems: Vec<Problem>,
}

/// The services of one group, in front of those of the groups around it.
pub(super) struct Scope {
    slots: Vec<Slot>,
    by_id: HashMap<String, usize>,
    outer: Option<Arc<Scope>>,
    ledger: Arc<Mutex<Ledger>>,
}

struct Slot {
    service_type: Result<FoundService, Cause>,
    configuration: Configuration,
    context: Arc<Context>,
    outcome: Mutex<Option<Result<ServiceHandle, Cause>>>,
}

/// Builds services that are in no flow. Gives the way to find them, those that were built, and the others' problems.
pub fn services_alone(
    definitions: &[Component],
    bindings: &Arc<Bindings>,
    options: &Options,
) -> (Services, Vec<ServiceHandle>, Vec<Problem>) {
    let (mut registry, mut problems) = (Registry::new(None), Vec::new());
    let scope = registry.scope(definitions, bindings, None, options);
    scope.slots.iter().for_each(|slot| drop(scope.build(slot)));
    let built = registry.finish(&mut problems);
    (scope.services(), built, problems)
}

impl Registry {
    pub fn new(flow: Option<&Flow>) -> Self {
        let ledger = Ledger { external: flow.map(|flow| flow.external_services.clone()), ..Ledger::default() };
        Self { ledger: Arc::new(Mutex::new(ledger)), scopes: Vec::new() }
    }

    /// Adds one group's services.
    pub fn scope(
        &mut self,
        definitions: &[Component],
        bindings: &Arc<Bindings>,
        outer: Option<&Arc<Scope>>,
        options: &Options,
    ) -> Arc<Scope> {
        let mut ledger = self.ledger.lock();
        let (mut slots, mut by_id) = (Vec::new(), HashMap::new());
        let stand_ins = options.stand_ins.as_deref();
        let added = stand_ins.filter(|_| outer.is_none()).into_iter().flat_map(|all| &all.added_services);
        let added: Vec<_> =
            added.map(|id| Component { identifier: id.clone(), name: id.clone(), ..Component::default() }).collect();
        for definition in definitions.iter().chain(&added) {
            let (substitute, ready) = match stand_ins.and_then(|all| all.services.get(&definition.identifier)) {
                Some(ServiceStandIn::Configured(substitute)) => (Some(substitute.for_component(definition)), None),
                Some(ServiceStandIn::Ready(handle)) => (None, Some(Ok(handle.clone()))),
                None => (None, None),
            };
            let definition = substitute.as_ref().unwrap_or(definition);
            let component = ComponentRef::of_class(&definition.type_name, &definition.name, &definition.identifier);
            let mut service_type = options.catalog.service(&definition.type_name);
            if let (Err(cause), None) = (&mut service_type, stand_ins) {
                ledger.problems.push(Problem::new(&component, std::mem::replace(cause, Cause::Reported)));
            }
            // A download refers to a service by its identifier, and a whole canvas by its instance identifier.
            for id in definition.instance_identifier.iter().chain([&definition.identifier]) {
                ledger.declared.insert(id.clone());
                by_id.entry(id.clone()).or_insert(slots.len());
            }
            let context = Context::new(component, &options.host);
            ledger.problems.extend(restore_state(definition, &context));
            slots.push(Slot {
                service_type,
                configuration: configuration(definition, bindings),
                context,
                outcome: Mutex::new(ready),
            });
        }
        let scope = Arc::new(Scope { slots, by_id, outer: outer.cloned(), ledger: Arc::clone(&self.ledger) });
        self.scopes.push(Arc::clone(&scope));
        scope
    }

    /// The services in use, each after those that it uses.
    pub fn finish(self, problems: &mut Vec<Problem>) -> Vec<ServiceHandle> {
        // A service with no interface, such as a cache server, is there to run although nothing names it.
        let is_server = |slot: &&Slot| slot.service_type.as_ref().is_ok_and(|it| it.spec.provides.is_empty());
        for scope in &self.scopes {
            scope.slots.iter().filter(is_server).for_each(|slot| drop(scope.build(slot)));
        }
        let mut ledger = self.ledger.lock();
        problems.append(&mut ledger.problems);
        std::mem::take(&mut ledger.built)
    }
}

impl Scope {
    pub fn services(self: &Arc<Self>) -> Services {
        let scope = Arc::clone(self);
        Services::new(move |id| match scope.find(id) {
            Some((home, slot)) => home.build(slot),
            None => Err(scope.missing(id)),
        })
    }

    /// Checks the services that a component of an unknown type seems to use, so that their problems are listed too.
    pub fn build_any_named_in(self: &Arc<Self>, configuration: &Configuration) {
        for (home, slot) in configuration.properties.values().filter_map(|value| self.find(value)) {
            drop(home.build(slot));
        }
    }

    fn find<'a>(self: &'a Arc<Self>, id: &str) -> Option<(&'a Arc<Self>, &'a Slot)> {
        let mut scopes = std::iter::successors(Some(self), |scope| scope.outer.as_ref());
        scopes.find_map(|scope| Some((scope, &scope.slots[*scope.by_id.get(id)?])))
    }

    fn build(self: &Arc<Self>, slot: &Slot) -> Result<ServiceHandle, Cause> {
        if let Some(outcome) = slot.outcome.lock().clone() {
            return outcome;
        }
        let service_type = match &slot.service_type {
            Ok(service_type) => service_type,
            Err(Cause::Reported) => return Err(Cause::Reported),
            Err(cause) => {
                self.ledger.lock().problems.push(Problem::new(slot.context.component(), cause.clone()));
                return slot.outcome.lock().insert(Err(Cause::Reported)).clone();
            }
        };
        self.ledger.lock().enter(&slot.context)?;
        let configuration = Configuration { services: self.services(), ..slot.configuration.clone() };
        let built = service_type.configure(&configuration, &slot.context);

        let mut ledger = self.ledger.lock();
        ledger.chain.pop();
        ledger.problems.extend(check_secrets(&service_type.spec, &configuration, slot.context.component()));
        ledger.built.extend(built.as_ref().ok().cloned());
        let outcome = built.map_err(|problems| {
            ledger.problems.extend(problems);
            Cause::Reported
        });
        slot.outcome.lock().insert(outcome).clone()
    }

    fn missing(&self, id: &str) -> Cause {
        let ledger = self.ledger.lock();
        if ledger.declared.contains(id) {
            let problem = format!("controller service {id:?} is in a group that this component is not inside");
            return Cause::invalid(problem, "move the service to this group or to one around it");
        }
        let Some(external) = &ledger.external else {
            return Cause::invalid(format!("no service has the id {id:?}"), "list it in `services`");
        };
        let service = external.get(id).map_or_else(|| format!("{id:?}"), |name| format!("{name:?} ({id})"));
        let fix = "download the flow from NiFi \"With external services\", or add the service to it";
        Cause::environment(format!("controller service {service} is not in the flow"), fix)
    }
}

impl Ledger {
    fn enter(&mut self, service: &Arc<Context>) -> Result<(), Cause> {
        if let Some(start) = self.chain.iter().position(|waiting| Arc::ptr_eq(waiting, service)) {
            let cycle: Vec<_> =
                self.chain[start..].iter().chain([service]).map(|it| it.component().to_string()).collect();
            let problem = format!("controller services use each other in a cycle: {}", cycle.join(" uses "));
            return Err(Cause::invalid(problem, "remove one of the references"));
        }
        if self.chain.len() == MAX_CHAIN {
            let problem = format!("controller services use each other in a chain longer than the limit of {MAX_CHAIN}");
            return Err(Cause::unsupported(problem, "shorten the chain"));
        }
        self.chain.push(Arc::clone(service));
        Ok(())
    }
}
