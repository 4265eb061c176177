//! Turns what a definition says about a processor or a service into the [`Configuration`] that its type reads.

use std::sync::Arc;

use super::problem_with;
use crate::component::{Cause, ComponentRef, Configuration, Context, Problem, Spec};
use crate::expression::{Bindings, parameter_references};
use crate::flow::definition::is_encrypted;
use crate::flow::definition::model::{Component, Descriptor};

pub(super) fn configuration(definition: &Component, bindings: &Arc<Bindings>) -> Configuration {
    let keys = |wanted: fn(&Descriptor) -> bool| {
        definition.property_descriptors.iter().filter(|(_, it)| wanted(it)).map(|(key, _)| key.into()).collect()
    };
    Configuration {
        properties: definition.properties.iter().map(|(key, value)| (key.into(), value.as_str().into())).collect(),
        fixed_keys: keys(|descriptor| descriptor.dynamic == Some(false)),
        sensitive_keys: keys(|descriptor| descriptor.sensitive),
        annotation_data: definition.annotation_data.clone(),
        bindings: Arc::clone(bindings),
        ..Configuration::default()
    }
}

/// Gives a component the state that an export carries for it.
pub(super) fn restore_state(definition: &Component, context: &Context) -> Option<Problem> {
    match definition.component_state.as_ref()?.for_one_node() {
        Ok(state) => {
            context.state().restore(Arc::new(state));
            None
        }
        Err(nodes) => {
            let problem = format!("it has local state from {nodes} nodes, and a run has one");
            let fix = "leave one entry in its localNodeStates, or export the flow without state";
            Some(Problem::new(context.component(), Cause::invalid(problem, fix)))
        }
    }
}

/// Finds secrets that cannot be read, and those that a property would let out into attributes, content or logs.
pub(super) fn check_secrets(spec: &Spec, configuration: &Configuration, component: &ComponentRef) -> Vec<Problem> {
    let is_secret = |name: &String| configuration.bindings.parameters.get(name).is_some_and(|it| it.sensitive);
    let problems = configuration.properties.iter().filter_map(|(key, value)| {
        let cause = if is_encrypted(value) {
            let problem = "the value is encrypted with the key of the NiFi that wrote this flow";
            Cause::environment(problem, Cause::MissingSecret.remedy())
        } else if spec.is_sensitive(key) || configuration.sensitive_keys.contains(key) {
            return None;
        } else {
            let secret = parameter_references(value).into_iter().find(is_secret)?;
            let problem = format!("parameter {secret:?} is sensitive, and this property is not");
            Cause::invalid(problem, "refer to a parameter that is not sensitive")
        };
        Some(problem_with(component, key, cause))
    });
    problems.collect()
}
