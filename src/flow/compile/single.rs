//! Compiles one component at a time, for a flow that changes while it runs.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::bindings::{Binder, declared_parameters, follow_aliases};
use super::configuration::{check_secrets, configuration};
use super::{Wiring, processor, settings};
use crate::component::{
    Catalog, Cause, Configuration, Context, Factory, Problem, Recipe, Relationship, ServiceHandle, Services, Spec,
};
use crate::expression::{Bindings, Parameter};
use crate::flow::definition::model::{Component, Flow, ParameterContext};
use crate::flow::{Parameters, Station};

/// A component's definition, with what its place in the flow gives it.
pub struct Site<'a> {
    pub definition: &'a Component,
    pub context: &'a Arc<Context>,
    pub bindings: Arc<Bindings>,
    pub services: Services,
}

/// What compiling found out about a component.
#[derive(Clone, Default)]
pub struct Verdict {
    /// `None` if the type is unknown, or cannot be loaded.
    pub spec: Option<Spec>,
    pub relationships: Vec<Relationship>,
    pub problems: Vec<Problem>,
}

/// The parameters that a group with this context sees.
pub fn parameters(contexts: &HashMap<String, ParameterContext>, context: Option<&str>) -> HashMap<String, Parameter> {
    let mut parameters = declared_parameters(contexts, context);
    follow_aliases(&mut parameters);
    parameters
}

/// The supplied value of each parameter that the flow declares or refers to.
pub fn supplied(flow: &Flow, parameters: &Parameters) -> BTreeMap<String, String> {
    Binder::new(flow, parameters).supplied.into_iter().map(|(name, value)| (name, value.to_owned())).collect()
}

pub fn factory(definition: &Component, context: &Arc<Context>, catalog: &Catalog) -> Result<Arc<dyn Factory>, Cause> {
    let version = Some(definition.bundle.version.as_str()).filter(|version| !version.is_empty());
    catalog.processor(&processor::class_of(definition), version, context)
}

impl Site<'_> {
    /// The verdict and, if that has no problems, the processor.
    pub fn processor(self, factory: Result<Arc<dyn Factory>, Cause>, wiring: &Wiring) -> (Verdict, Option<Station>) {
        let (component, mut verdict) = (self.context.component(), Verdict::default());
        let (settings, concurrent_tasks) =
            settings::of_processor(self.definition, &self.bindings, component, &mut verdict.problems);
        let configuration = Configuration { concurrent_tasks, has_input: wiring.has_input, ..self.configuration() };
        let recipe = factory.and_then(|factory| Recipe::new(factory, configuration, self.context.clone()));
        let Ok(recipe) = recipe.map_err(|cause| verdict.problems.push(Problem::new(component, cause))) else {
            return (verdict, None);
        };
        verdict.relationships = recipe.spec.relationships.iter().map(|declared| declared.name.clone()).collect();
        verdict.spec = Some(recipe.spec.clone());
        let station = processor::station(recipe, settings, self.definition, wiring, &mut verdict.problems);
        station.iter().for_each(|station| verdict.relationships.clone_from(&station.relationships));
        let station = station.filter(|_| verdict.problems.is_empty());
        (verdict, station)
    }

    /// The verdict and, if that has no problems, the service.
    pub fn service(self, catalog: &Catalog) -> (Verdict, Option<ServiceHandle>) {
        let (component, mut verdict) = (self.context.component(), Verdict::default());
        let service_type = catalog.service(&self.definition.type_name);
        let Ok(service_type) = service_type.map_err(|cause| verdict.problems.push(Problem::new(component, cause)))
        else {
            return (verdict, None);
        };
        let (spec, configuration) = (verdict.spec.insert(service_type.spec.clone()), self.configuration());
        verdict.problems = check_secrets(spec, &configuration, component);
        let service = service_type.configure(&configuration, self.context);
        let service = service.map_err(|problems| verdict.problems.extend(problems)).ok();
        let service = service.filter(|_| verdict.problems.is_empty());
        (verdict, service)
    }

    fn configuration(&self) -> Configuration {
        Configuration { services: self.services.clone(), ..configuration(self.definition, &self.bindings) }
    }
}
