//! Turns what a definition says about a processor or a service into the [`Configuration`] that its type reads.

use std::sync::Arc;

use super::problem_with;
use crate::component::{Cause, ComponentRef, Configuration, Problem};
use crate::expression::Bindings;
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

/// A whole canvas holds its secrets encrypted.
pub(super) fn check_secrets(definition: &Component, component: &ComponentRef) -> Vec<Problem> {
    let cause = Cause::environment(
        "the value is encrypted with the key of the NiFi that wrote this flow",
        Cause::MissingSecret.remedy(),
    );
    let encrypted = definition.properties.iter().filter(|(_, value)| value.unencrypted().is_none());
    encrypted.map(|(key, _)| problem_with(component, key, cause.clone())).collect()
}
