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

pub(super) fn expiration(connection: &Connection) -> Result<Option<Duration>, Cause> {
    let period = connection.flow_file_expiration.as_ref().map(|text| Duration::parse(text.as_str())).transpose()?;
    Ok(period.filter(|period| !period.is_zero()))
}

pub(super) fn check_nested_group(group: &Group) -> Result<(), Cause> {
    if group.is_only_coordinates() {
        let problem = "its content was left in a flow registry";
        let fix = "run the flow with `headrace stateless`, or download it from NiFi's canvas, with its nested groups";
        return Err(Cause::unsupported(problem, fix));
    }
    Ok(())
}

/// How a group that works as one unit takes FlowFiles in and lets them out.
#[derive(Debug, Clone, Copy)]
pub enum Regime {
    /// The Stateless execution engine.
    Transactions { timeout: Duration, tasks: usize },
    /// FlowFile Concurrency: one FlowFile or one batch is inside at a time.
    Turns { whole_batch: bool, batch_output: bool },
}

impl Regime {
    /// For a group whose engine is Stateless.
    pub fn stateless(group: &Group) -> Result<Self, Cause> {
        let timeout = Duration::parse(group.stateless_flow_timeout.as_ref().map_or("1 min", Text::as_str))?;
        let tasks = u32::parse(group.max_concurrent_tasks.as_ref().map_or("1", Text::as_str))?;
        Ok(Self::Transactions { timeout, tasks: tasks.max(1) as usize })
    }

    /// For any other. As in NiFi, the Outbound Policy counts only where the concurrency has a bound.
    pub(super) fn standard(group: &Group) -> Result<Option<Self>, Cause> {
        let batch_output = match group.flow_file_outbound_policy.as_deref() {
            None | Some("STREAM_WHEN_AVAILABLE") => false,
            Some("BATCH_OUTPUT") => true,
            Some(other) => return Err(Cause::malformed(other, "STREAM_WHEN_AVAILABLE or BATCH_OUTPUT")),
        };
        let whole_batch = match group.flow_file_concurrency.as_deref() {
            None | Some("UNBOUNDED") => return Ok(None),
            Some("SINGLE_FLOWFILE_PER_NODE") => false,
            Some("SINGLE_BATCH_PER_NODE") => true,
            Some(other) => {
                return Err(Cause::malformed(other, "UNBOUNDED, SINGLE_FLOWFILE_PER_NODE or SINGLE_BATCH_PER_NODE"));
            }
        };
        Ok(Some(Self::Turns { whole_batch, batch_output }))
    }
}
