//! The settings that are not properties: schedules, retries, and those of connections and groups.
//!
//! Like NiFi's stateless engine, a run ignores back pressure, prioritizers, load balancing and run duration.

use std::time::Duration;

use super::problem_with;
use crate::component::{Cause, ComponentRef, Problem, Relationship, Value};
use crate::expression::Bindings;
use crate::flow::definition::model::{Component, Connection, Group, Text};
use crate::flow::{Cron, Retry, Schedule, Settings};

const DEFAULT_RETRIES: u32 = 10;
const DEFAULT_LONGEST_PAUSE: Duration = Duration::from_secs(600);

/// A processor's settings and its number of concurrent tasks. A bad one is reported, and its default stands in.
pub(super) fn of_processor(
    definition: &Component,
    bindings: &Bindings,
    component: &ComponentRef,
    problems: &mut Vec<Problem>,
) -> (Settings, usize) {
    let mut reader = Reader { component, problems };
    let defaults = Settings::default();
    let settings = Settings {
        schedule: reader.accept("Run Schedule", schedule(definition, bindings)).unwrap_or(defaults.schedule),
        penalty: reader.parse("Penalty Duration", &definition.penalty_duration).unwrap_or(defaults.penalty),
        yield_duration: reader.parse("Yield Duration", &definition.yield_duration).unwrap_or(defaults.yield_duration),
        retry: retry(definition, &mut reader),
    };
    let tasks: Option<u32> = reader.parse("Concurrent Tasks", &definition.concurrently_schedulable_task_count);
    (settings, tasks.unwrap_or(0) as usize)
}

fn schedule(definition: &Component, bindings: &Bindings) -> Result<Schedule, Cause> {
    let Some(written) = definition.scheduling_period.as_ref().map(Text::as_str) else {
        return Ok(Settings::default().schedule);
    };
    // Messages quote the period as it is written, since a parameter in it may be sensitive.
    let period = bindings.substitute(written)?;
    match definition.scheduling_strategy.as_deref().unwrap_or("TIMER_DRIVEN") {
        "TIMER_DRIVEN" | "EVENT_DRIVEN" | "PRIMARY_NODE_ONLY" => Duration::parse(&period)
            .map(Schedule::Every)
            .map_err(|_| Cause::malformed(written, "a time period, such as 30 sec")),
        "CRON_DRIVEN" => Cron::parse(&period, definition.bundle.version.as_str())
            .map(Schedule::Cron)
            .ok_or_else(|| Cause::malformed(written, "a cron expression of six fields, such as 0 0 6 * * ?")),
        other => Err(Cause::malformed(other, "TIMER_DRIVEN or CRON_DRIVEN")),
    }
}

fn retry(definition: &Component, reader: &mut Reader) -> Option<Retry> {
    if definition.retried_relationships.is_empty() {
        return None;
    }
    let yields = match definition.backoff_mechanism.as_deref() {
        None | Some("PENALIZE_FLOWFILE") => Ok(false),
        Some("YIELD_PROCESSOR") => Ok(true),
        Some(other) => Err(Cause::malformed(other, "PENALIZE_FLOWFILE or YIELD_PROCESSOR")),
    };
    let longest_pause = reader.parse("Retry Maximum Back Off Period", &definition.max_backoff_period);
    Some(Retry {
        relationships: definition.retried_relationships.iter().map(|it| Relationship::named(it.as_str())).collect(),
        attempts: reader.parse("Number of Retry Attempts", &definition.retry_count).unwrap_or(DEFAULT_RETRIES),
        yields: reader.accept("Retry Back Off Policy", yields).unwrap_or(false),
        longest_pause: longest_pause.unwrap_or(DEFAULT_LONGEST_PAUSE),
    })
}

struct Reader<'a> {
    component: &'a ComponentRef,
    problems: &'a mut Vec<Problem>,
}

impl Reader<'_> {
    fn parse<T: Value>(&mut self, setting: &str, text: &Option<Text>) -> Option<T> {
        self.accept(setting, T::parse(text.as_ref()?.as_str()))
    }

    fn accept<T>(&mut self, setting: &str, result: Result<T, Cause>) -> Option<T> {
        result.map_err(|cause| self.problems.push(problem_with(self.component, setting, cause))).ok()
    }
}

pub(super) fn check_connection(connection: &Connection) -> Result<(), Cause> {
    match connection.flow_file_expiration.as_ref().map(|text| Duration::parse(text.as_str())).transpose()? {
        None | Some(Duration::ZERO) => Ok(()),
        Some(_) => Err(Cause::unsupported("Headrace does not expire FlowFiles", "set FlowFile Expiration to 0 sec")),
    }
}

/// The top group is exempt: its policies act through its ports, which a stateless run never triggers.
pub(super) fn check_nested_group(group: &Group) -> Result<(), Cause> {
    if group.is_only_coordinates() {
        let problem = "its content was left in a flow registry";
        let fix = "run the flow with `headrace stateless`, or download it from NiFi's canvas, with its nested groups";
        return Err(Cause::unsupported(problem, fix));
    }
    let policies = [
        ("FlowFile Concurrency", &group.flow_file_concurrency, "UNBOUNDED"),
        ("Outbound Policy", &group.flow_file_outbound_policy, "STREAM_WHEN_AVAILABLE"),
    ];
    for (name, policy, supported) in policies {
        if let Some(policy) = policy.as_deref().filter(|policy| *policy != supported) {
            return Err(Cause::unsupported(
                format!("Headrace has no {name} {policy}"),
                format!("set it to {supported}"),
            ));
        }
    }
    Ok(())
}
