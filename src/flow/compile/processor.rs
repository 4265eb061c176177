//! Builds one processor, and checks that it is connected as its type demands.

use super::configuration::{check_secrets, configuration, restore_state};
use super::layout::Site;
use super::{Options, Wiring, settings};
use crate::component::{
    Cause, ComponentRef, Configuration, Context, Input, Problem, Recipe, Relationship, Spec, closest,
};
use crate::flow::definition::model::Component;
use crate::flow::{Role, Settings, Station};

/// The bundle that NiFi gives every Python type.
const PYTHON_BUNDLE: &str = "python-extensions";

/// The processor's role or, once the reasons are among the problems, `None`.
pub(super) fn compile(
    Site { definition, surroundings }: &Site,
    component: &ComponentRef,
    wiring: &Wiring,
    options: &Options,
    problems: &mut Vec<Problem>,
) -> Option<Role> {
    let class = class_of(definition);
    let context = Context::new(component.clone(), &surroundings.host);
    let version = Some(definition.bundle.version.as_str()).filter(|version| !version.is_empty());
    let find_type = || options.catalog.processor(&class, version, &context);
    if definition.scheduled_state.as_deref() == Some("DISABLED") {
        // It never runs, so a Python type is neither imported nor installed.
        let is_java = class.contains('.') && !class.starts_with("python.");
        let is_unknown = is_java && options.catalog.built_in(&class).is_none();
        problems.extend(is_unknown.then(find_type).and_then(Result::err).map(|cause| Problem::new(component, cause)));
        return Some(Role::Disabled);
    }

    problems.extend(restore_state(definition, &context));
    let (settings, concurrent_tasks) = settings::of_processor(definition, &surroundings.bindings, component, problems);
    let configuration = Configuration {
        services: surroundings.scope.services(),
        concurrent_tasks,
        has_input: wiring.has_input,
        ..configuration(definition, &surroundings.bindings)
    };
    let recipe = match find_type().and_then(|factory| Recipe::new(factory, configuration.clone(), context.clone())) {
        Ok(recipe) => recipe,
        Err(cause) => {
            problems.push(Problem::new(component, cause));
            surroundings.scope.build_any_named_in(&configuration);
            return None;
        }
    };
    station(recipe, settings, definition, wiring, problems).map(|station| Role::Processor(Box::new(station)))
}

/// The processor, if it can be built. It may run only if it adds no problems.
pub(super) fn station(
    mut recipe: Recipe,
    settings: Settings,
    definition: &Component,
    wiring: &Wiring,
    problems: &mut Vec<Problem>,
) -> Option<Station> {
    let component = &recipe.context.component().clone();
    problems.extend(check_secrets(&recipe.spec, &recipe.configuration, component));

    let leads_on = |name: &String| {
        wiring.selected.contains(&Relationship::named(name)) || definition.retried_relationships.contains(name)
    };
    recipe.configuration.dead_ends =
        definition.auto_terminated_relationships.iter().filter(|name| !leads_on(name)).cloned().collect();

    let mut causes = Vec::from_iter(check_input(&recipe.spec, definition, wiring));
    let station = match recipe.build() {
        Ok(processor) => {
            let schedule = if recipe.spec.unscheduled { Settings::default().schedule } else { settings.schedule };
            let station = Station::new(recipe, processor, Settings { schedule, ..settings });
            causes.extend(check_relationships(&station.relationships, &station.recipe.spec, definition, wiring));
            Some(station)
        }
        Err(found) => {
            problems.extend(found);
            causes.extend(check_unbuilt_relationships(&recipe.spec, definition, wiring));
            None
        }
    };
    problems.extend(causes.into_iter().map(|cause| Problem::new(component, cause)));
    station
}

/// A Python type keeps its prefix, so that a built-in type of the same name is never taken for it.
pub(super) fn class_of(definition: &Component) -> String {
    let class = &definition.type_name;
    if definition.bundle.artifact == PYTHON_BUNDLE && !class.contains('.') {
        format!("python.{class}")
    } else {
        class.clone()
    }
}

fn check_input(spec: &Spec, definition: &Component, wiring: &Wiring) -> Option<Cause> {
    let primary_only = definition.execution_node.as_deref() == Some("PRIMARY");
    let (problem, fix) = match (spec.input, wiring.has_input) {
        (Input::Required, false) => ("it needs an incoming connection, and has none", "connect something to it"),
        (Input::Forbidden, true) => ("it is a source, and takes no incoming connection", "remove the connection"),
        (_, true) if primary_only => ("only a source can run on the primary node alone", "let it run on all nodes"),
        _ => return None,
    };
    Some(Cause::invalid(problem, fix))
}

fn check_relationships(
    relationships: &[Relationship],
    spec: &Spec,
    definition: &Component,
    wiring: &Wiring,
) -> Vec<Cause> {
    let terminated = &definition.auto_terminated_relationships;
    let is_handled = |relationship: &Relationship| {
        wiring.selected.contains(relationship)
            || terminated.iter().any(|name| name == relationship.name())
            || spec.relationships.iter().any(|declared| declared.auto_terminated && declared.name == *relationship)
    };
    let unhandled = relationships.iter().filter(|relationship| !is_handled(relationship)).map(|relationship| {
        let mentioned = wiring.selected.iter().map(Relationship::name).chain(terminated.iter().map(String::as_str));
        let unknown = mentioned.filter(|name| relationships.iter().all(|known| known.name() != *name));
        let name = relationship.name();
        let fix = match closest(name, unknown) {
            Some(misspelt) => format!("the flow names a relationship {misspelt:?}; did you mean {name:?}?"),
            None => "connect it, or auto-terminate it".to_owned(),
        };
        Cause::invalid(format!("relationship {name:?} is neither connected nor auto-terminated"), fix)
    });
    unhandled.collect()
}

/// Only a built processor can say what its relationships are, so this reports no more than its spec makes plain.
fn check_unbuilt_relationships(spec: &Spec, definition: &Component, wiring: &Wiring) -> Vec<Cause> {
    let declared: Vec<_> = spec.relationships.iter().map(|declared| declared.name.clone()).collect();
    let depend_on_properties = spec.relationships_vary || !spec.package.is_empty() && spec.dynamic_property().is_some();
    let untouched = !wiring.has_output && definition.auto_terminated_relationships.is_empty();
    if !depend_on_properties {
        check_relationships(&declared, spec, definition, wiring)
    } else if untouched && !declared.is_empty() {
        let names: Vec<_> = declared.iter().map(Relationship::name).collect();
        let problem = format!("no relationship is connected or auto-terminated; its type declares {names:?}");
        vec![Cause::invalid(problem, "connect each one, or auto-terminate it")]
    } else {
        Vec::new()
    }
}
