//! Works out the parameters and variables that each process group sees.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::expression::{Bindings, Parameter, parameter_references};
use crate::flow::Parameters;
use crate::flow::definition::model::{Flow, Group, ParameterContext, Text, sole_reference};

/// Gives each group of one flow its [`Bindings`]. Groups with the same context and no variables share theirs.
pub(super) struct Binder<'a> {
    flow: &'a Flow,
    /// The supplied value of each name that the flow declares or refers to.
    pub supplied: HashMap<String, &'a str>,
    /// Names that any context declares sensitive. A value supplied for one is a secret in every group.
    sensitive: HashSet<&'a str>,
    supplied_as_sensitive: &'a HashSet<String>,
    by_context: HashMap<Option<&'a str>, Arc<Bindings>>,
}

impl<'a> Binder<'a> {
    pub fn new(flow: &'a Flow, parameters: &'a Parameters) -> Self {
        let declared = || flow.contexts.values().flat_map(|context| &context.parameters);
        let mut names: HashSet<_> = declared().map(|parameter| parameter.name.clone()).collect();
        names.extend(declared().filter_map(|it| sole_reference(it.value.as_ref()?.as_str())).map(str::to_owned));
        add_references(&flow.root, &mut names);
        for name in parameters.argument_names().filter(|name| !names.contains(*name)) {
            tracing::warn!("flow {:?} has no parameter {name:?}, so its value is not used", flow.root.name);
        }
        Self {
            flow,
            supplied: names.into_iter().filter_map(|name| parameters.get(&name).map(|value| (name, value))).collect(),
            sensitive: declared().filter(|it| it.sensitive).map(|it| it.name.as_str()).collect(),
            supplied_as_sensitive: &parameters.sensitive,
            by_context: HashMap::new(),
        }
    }

    /// As in NiFi, a group inherits its parent's variables but not its parameter context.
    pub fn bind(&mut self, group: &'a Group, parent: Option<&Bindings>) -> Arc<Bindings> {
        let context = group.parameter_context_name.as_deref();
        if !self.by_context.contains_key(&context) {
            let bindings = Bindings { parameters: self.parameters(context), ..Bindings::default() };
            self.by_context.insert(context, Arc::new(bindings));
        }
        let mut bindings = Arc::clone(&self.by_context[&context]);
        let inherited = parent.into_iter().flat_map(|parent| &parent.variables).map(|(name, it)| (name, it.as_str()));
        for (name, value) in inherited.chain(group.variables.iter().map(|(name, it)| (name, it.as_str()))) {
            Arc::make_mut(&mut bindings).variables.insert(name.clone(), value.to_owned());
        }
        bindings
    }

    fn parameters(&self, context: Option<&str>) -> HashMap<String, Parameter> {
        let mut parameters = declared_parameters(&self.flow.contexts, context);
        for (name, &value) in &self.supplied {
            let undeclared = Parameter { value: None, sensitive: self.sensitive.contains(name.as_str()) };
            let parameter = parameters.entry(name.clone()).or_insert(undeclared);
            parameter.value = Some(value.to_owned());
            parameter.sensitive |= self.supplied_as_sensitive.contains(name);
        }
        follow_aliases(&mut parameters);
        parameters
    }
}

/// A context's own parameters win over inherited ones, and an earlier inherited context over a later one.
pub(super) fn declared_parameters(
    contexts: &HashMap<String, ParameterContext>,
    context: Option<&str>,
) -> HashMap<String, Parameter> {
    let mut parameters = HashMap::new();
    let (mut pending, mut seen) = (Vec::from_iter(context), HashSet::new());
    while let Some(name) = pending.pop() {
        let Some(context) = contexts.get(name).filter(|_| seen.insert(name)) else { continue };
        for declared in &context.parameters {
            let value = declared.value.as_ref().and_then(Text::unencrypted).map(str::to_owned);
            parameters.entry(declared.name.clone()).or_insert(Parameter { value, sensitive: declared.sensitive });
        }
        pending.extend(context.inherited_parameter_contexts.iter().rev().map(String::as_str));
    }
    parameters
}

/// A parameter whose whole value is `#{other}` takes the other's value, one step only, if both are equally sensitive.
pub(super) fn follow_aliases(parameters: &mut HashMap<String, Parameter>) {
    let aliases = parameters.iter().filter_map(|(name, alias)| {
        let other = parameters.get(sole_reference(alias.value.as_ref()?)?)?;
        (other.sensitive == alias.sensitive).then(|| (name.clone(), other.clone()))
    });
    let resolved: Vec<_> = aliases.collect();
    parameters.extend(resolved);
}

fn add_references(group: &Group, names: &mut HashSet<String>) {
    for component in group.processors.iter().chain(&group.controller_services) {
        let values = component.properties.values().chain(&component.scheduling_period).map(Text::as_str);
        names.extend(values.chain(component.annotation_data.as_deref()).flat_map(parameter_references));
    }
    group.process_groups.iter().for_each(|child| add_references(child, names));
}
