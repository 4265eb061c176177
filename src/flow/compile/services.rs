//! Controller services, scoped by group.
//!
//! A service is built when something first asks for it. That yields dependency order, and spares a flow the problems
//! of the services that it does not use.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;

use super::configuration::{check_secrets, configuration};
use super::{Options, named};
use crate::component::{Cause, Configuration, Context, Problem, ServiceHandle, ServiceType, Services};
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
    /// The names, by identifier, of services that the export left out.
    external: HashMap<String, String>,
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
    /// `None` for a type that Headrace lacks.
    service_type: Option<&'static ServiceType>,
    configuration: Configuration,
    context: Arc<Context>,
    outcome: Mutex<Option<Result<ServiceHandle, Cause>>>,
}

impl Registry {
    pub fn new(flow: &Flow) -> Self {
        let ledger = Ledger { external: flow.external_services.clone(), ..Ledger::default() };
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
        for definition in definitions {
            let component = named(&definition.type_name, &definition.name, &definition.identifier);
            let service_type = options.catalog.service(&definition.type_name);
            // A download refers to a service by its identifier, and a whole canvas by its instance identifier.
            for id in definition.instance_identifier.iter().chain([&definition.identifier]) {
                ledger.declared.insert(id.clone());
                by_id.entry(id.clone()).or_insert(slots.len());
            }
            slots.push(Slot {
                service_type: service_type.map_err(|cause| ledger.problems.push(Problem::new(&component, cause))).ok(),
                configuration: configuration(definition, bindings),
                context: Context::new(component, &options.host),
                outcome: Mutex::default(),
            });
        }
        let scope = Arc::new(Scope { slots, by_id, outer: outer.cloned(), ledger: Arc::clone(&self.ledger) });
        self.scopes.push(Arc::clone(&scope));
        scope
    }

    /// The services in use, each after those that it uses.
    pub fn finish(self, problems: &mut Vec<Problem>) -> Vec<ServiceHandle> {
        // A service with no interface, such as a cache server, is there to run although nothing names it.
        let is_server = |slot: &&Slot| slot.service_type.is_some_and(|it| (it.spec)().provides.is_empty());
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
        let service_type = slot.service_type.ok_or(Cause::Reported)?;
        self.ledger.lock().enter(&slot.context)?;
        let configuration = Configuration { services: self.services(), ..slot.configuration.clone() };
        let built = service_type.configure(&configuration, &slot.context);

        let mut ledger = self.ledger.lock();
        ledger.chain.pop();
        ledger.problems.extend(check_secrets(&(service_type.spec)(), &configuration, slot.context.component()));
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
        let service = ledger.external.get(id).map_or_else(|| format!("{id:?}"), |name| format!("{name:?} ({id})"));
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
