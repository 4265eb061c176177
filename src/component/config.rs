//! One component's settings on their way from a flow definition into its fields.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::{
    Blueprint, Catalog, Cause, Context, Problem, PropertySpec, ServiceHandle, Services, Setting, Spec, closest,
};
use crate::expression::{Bindings, parameter_references};
use crate::flowfile::Text;

/// What a flow says about one component.
#[derive(Clone, Default)]
pub struct Configuration {
    /// The properties that are set, by key as it is written.
    pub properties: IndexMap<Text, Text>,
    /// The keys that the flow's own descriptors call fixed properties of the type.
    pub fixed_keys: IndexSet<Text>,
    /// The keys that the flow's own descriptors call sensitive.
    pub sensitive_keys: IndexSet<Text>,
    pub annotation_data: Option<String>,
    pub bindings: Arc<Bindings>,
    pub services: Services,
    /// The definition's "concurrent tasks", or 0 where it says nothing.
    pub concurrent_tasks: usize,
    /// Whether a connection from another component leads here.
    pub has_input: bool,
    /// The relationships at which a FlowFile ends, with no connection and no further attempt.
    pub dead_ends: Vec<String>,
}

/// Reads a [`Configuration`] against a [`Spec`], and collects every problem on the way.
pub struct Config<'a> {
    spec: &'a Spec,
    configuration: &'a Configuration,
    context: &'a Arc<Context>,
    problems: Vec<Problem>,
    failed: bool,
    used: RefCell<HashMap<String, Arc<Blueprint>>>,
    /// For a service or a native processor: the catalog that it came from.
    pub catalog: Option<Catalog>,
}

impl<'a> Config<'a> {
    /// Builds a component, or lists why it cannot be built. The list is empty if the reasons lie with another.
    pub fn build<T>(
        spec: &'a Spec,
        configuration: &'a Configuration,
        context: &'a Arc<Context>,
        build: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Result<T, Vec<Problem>> {
        let (problems, used) = Default::default();
        let mut config = Self { spec, configuration, context, problems, used, failed: false, catalog: None };
        config.conceal_secrets();
        config.refuse_unknown_keys();
        let built = build(&mut config);
        built.filter(|_| !config.failed).ok_or(config.problems)
    }

    pub fn spec(&self) -> &'a Spec {
        self.spec
    }

    pub fn configuration(&self) -> &'a Configuration {
        self.configuration
    }

    pub fn bindings(&self) -> &'a Bindings {
        &self.configuration.bindings
    }

    pub fn context(&self) -> &'a Arc<Context> {
        self.context
    }

    /// The service with this identifier.
    pub fn service(&self, id: &str) -> Result<ServiceHandle, Cause> {
        let service = self.configuration.services.find(id)?;
        self.context.conceal_those_of(service.context());
        self.used.borrow_mut().extend(service.blueprint.clone().map(|blueprint| (id.to_owned(), blueprint)));
        Ok(service)
    }

    /// The services that have been asked for so far, by the identifier that was asked.
    pub fn services_used(&self) -> HashMap<String, Blueprint> {
        self.used.borrow().iter().map(|(id, blueprint)| (id.clone(), Blueprint::clone(blueprint))).collect()
    }

    /// The parameters that these texts refer to, and no others.
    pub fn parameters_in<'t>(&self, texts: impl Iterator<Item = &'t Text>) -> HashMap<String, Option<String>> {
        let value = |name: String| Some((name.clone(), self.bindings().parameters.get(&name)?.value.clone()));
        texts.flat_map(|text| parameter_references(text)).filter_map(value).collect()
    }

    /// A property's text as the flow has it, under its key or a former one. No default is applied.
    pub fn written(&self, key: &str) -> Option<&'a Text> {
        let properties = &self.configuration.properties;
        properties.get(key).or_else(|| self.spec.property(key)?.former_names.iter().find_map(|key| properties.get(key)))
    }

    /// A property's text with its default applied and its parameters substituted.
    pub fn text(&self, key: &str) -> Option<String> {
        let text = self.written(key).or_else(|| self.spec.property(key)?.default.as_ref())?;
        self.bindings().substitute(text).ok()
    }

    /// Whether the property's dependencies are met.
    pub fn is_active(&self, property: &PropertySpec) -> bool {
        property.dependencies.iter().all(|dependency| {
            let wanted = |value: String| dependency.values.is_empty() || dependency.values.contains(&value.into());
            self.text(&dependency.property).is_some_and(wanted)
                && self.spec.property(&dependency.property).is_none_or(|other| self.is_active(other))
        })
    }

    /// The keys that the user made up, in order.
    pub fn dynamic_names(&self) -> Vec<Text> {
        let mut names: Vec<_> = self.undeclared_keys().filter(|key| !self.is_fixed_in_nifi(key)).cloned().collect();
        names.sort();
        names
    }

    /// Compiles one property: `Some(None)` if it is rightly unset, and `None` once a problem is reported.
    pub fn read<S: Setting>(&mut self, property: &PropertySpec) -> Option<Option<S>> {
        let setting = match self.written(&property.name).or(property.default.as_ref()) {
            Some(text) => self.compile(text, property).map(Some),
            None if !property.required => Ok(None),
            None if property.sensitive => Err(Cause::MissingSecret),
            None => Err(Cause::Required),
        };
        self.accept(Some(&property.name), setting)
    }

    fn compile<S: Setting>(&self, text: &str, property: &PropertySpec) -> Result<S, Cause> {
        let compiled = S::compile(text, property, self).and_then(|setting| {
            if !property.checks.is_empty() {
                let text = self.bindings().substitute(text)?;
                property.checks.iter().try_for_each(|check| check(&text))?;
            }
            Ok(setting)
        });
        let secret = || self.is_sensitive(&property.name) || self.sensitive_parameters(text).next().is_some();
        compiled.map_err(|cause| match cause.kind() {
            super::ProblemKind::Invalid if secret() => {
                Cause::invalid("the value, which is sensitive and not shown, is not valid", "correct the value")
            }
            _ => cause,
        })
    }

    /// The value, or `None` once the cause is reported.
    pub fn accept<T>(&mut self, property: Option<&str>, result: Result<T, Cause>) -> Option<T> {
        result.map_err(|cause| self.report(property, cause)).ok()
    }

    /// Reports a problem, with one property or with the whole component.
    pub fn report(&mut self, property: Option<&str>, cause: Cause) {
        self.failed = true;
        let cause = match cause {
            Cause::Reported => return,
            Cause::Stated { kind, problem, fix } => {
                Cause::stated(kind, self.context.redact(problem), self.context.redact(fix))
            }
            cause => cause,
        };
        self.problems
            .push(Problem { property: property.map(Text::from), ..Problem::new(self.context.component(), cause) });
    }

    fn undeclared_keys(&self) -> impl Iterator<Item = &'a Text> + use<'a> {
        let spec = self.spec;
        self.configuration
            .properties
            .keys()
            .filter(|key| spec.property(key).is_none() && !spec.ignored_keys.contains(key))
    }

    /// Whether NiFi's own type declares the key. A Python type is the same here as there, so it is its own judge.
    fn is_fixed_in_nifi(&self, key: &Text) -> bool {
        !self.spec.package.is_empty() && self.configuration.fixed_keys.contains(key)
    }

    fn refuse_unknown_keys(&mut self) {
        for key in self.undeclared_keys() {
            if self.is_fixed_in_nifi(key) {
                let problem = "the NiFi that wrote this flow has this property, and Headrace does not";
                self.report(Some(key), Cause::unsupported(problem, "unset it, if the flow can do without"));
            } else if self.spec.dynamic_property().is_none() {
                let suggestion = closest(key, self.spec.properties.iter().map(|property| &property.name)).cloned();
                self.report(Some(key), Cause::UnknownProperty { suggestion });
            }
        }
    }

    fn is_sensitive(&self, key: &str) -> bool {
        self.spec.is_sensitive(key) || self.configuration.sensitive_keys.contains(key)
    }

    fn sensitive_parameters(&self, text: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let parameters = &self.bindings().parameters;
        let referenced = parameter_references(text).into_iter().filter_map(|name| parameters.get(&name));
        referenced.filter(|parameter| parameter.sensitive).filter_map(|parameter| parameter.value.as_deref())
    }

    fn conceal_secrets(&self) {
        for (key, text) in &self.configuration.properties {
            self.sensitive_parameters(text).for_each(|secret| self.context.conceal(secret));
            if self.is_sensitive(key)
                && let Ok(secret) = self.bindings().substitute(text)
            {
                self.context.conceal(&secret);
            }
        }
    }
}
