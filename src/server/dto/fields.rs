//! The fields that a DTO and a flow definition have in common, and what each may hold.

use serde_json::{Value, json};

use self::Shape::{Choice, Count, Flag, Number, Point, Points, Style, Text, Texts};
use crate::engine::durable::{Item, Kind};
use crate::server::call::{Result, invalid};

#[derive(Clone, Copy)]
enum Shape {
    Text,
    Texts,
    Count,
    Flag,
    Number,
    Point,
    Points,
    Style,
    Choice(&'static [&'static str]),
}

pub struct Fields(&'static [(&'static str, Shape)]);

const LEVEL: Shape = Choice(&["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "NONE"]);

/// What a processor has under `config`.
pub const CONFIG: Fields = Fields(&[
    ("comments", Text),
    ("annotationData", Text),
    ("schedulingStrategy", Choice(&["TIMER_DRIVEN", "CRON_DRIVEN"])),
    ("schedulingPeriod", Text),
    ("executionNode", Choice(&["ALL", "PRIMARY"])),
    ("concurrentlySchedulableTaskCount", Count),
    ("runDurationMillis", Count),
    ("penaltyDuration", Text),
    ("yieldDuration", Text),
    ("bulletinLevel", LEVEL),
    ("autoTerminatedRelationships", Texts),
    ("retriedRelationships", Texts),
    ("retryCount", Count),
    ("backoffMechanism", Choice(&["PENALIZE_FLOWFILE", "YIELD_PROCESSOR"])),
    ("maxBackoffPeriod", Text),
]);

impl Fields {
    pub fn of(kind: Kind) -> Self {
        Self(match kind {
            Kind::ProcessGroup => &[
                ("name", Text),
                ("comments", Text),
                ("position", Point),
                ("flowfileConcurrency", Text),
                ("flowfileOutboundPolicy", Text),
                ("defaultFlowFileExpiration", Text),
                ("defaultBackPressureObjectThreshold", Count),
                ("defaultBackPressureDataSizeThreshold", Text),
                ("executionEngine", Choice(&["INHERITED", "STANDARD", "STATELESS"])),
                ("maxConcurrentTasks", Count),
                ("statelessFlowTimeout", Text),
            ],
            Kind::Processor => &[("name", Text), ("position", Point), ("style", Style)],
            Kind::ControllerService => {
                &[("name", Text), ("comments", Text), ("annotationData", Text), ("bulletinLevel", LEVEL)]
            }
            Kind::InputPort | Kind::OutputPort => &[
                ("name", Text),
                ("comments", Text),
                ("position", Point),
                ("concurrentlySchedulableTaskCount", Count),
                ("allowRemoteAccess", Flag),
                ("portFunction", Choice(&["STANDARD", "FAILURE"])),
            ],
            Kind::Funnel => &[("position", Point)],
            Kind::Label => &[
                ("label", Text),
                ("position", Point),
                ("width", Number),
                ("height", Number),
                ("style", Style),
                ("zIndex", Count),
                ("getzIndex", Count),
            ],
            Kind::Connection => &[
                ("name", Text),
                ("bends", Points),
                ("labelIndex", Count),
                ("zIndex", Count),
                ("getzIndex", Count),
                ("selectedRelationships", Texts),
                ("backPressureObjectThreshold", Count),
                ("backPressureDataSizeThreshold", Text),
                ("flowFileExpiration", Text),
                ("prioritizers", Texts),
                (
                    "loadBalanceStrategy",
                    Choice(&["DO_NOT_LOAD_BALANCE", "PARTITION_BY_ATTRIBUTE", "ROUND_ROBIN", "SINGLE_NODE"]),
                ),
                ("loadBalancePartitionAttribute", Text),
                (
                    "loadBalanceCompression",
                    Choice(&["DO_NOT_COMPRESS", "COMPRESS_ATTRIBUTES_ONLY", "COMPRESS_ATTRIBUTES_AND_CONTENT"]),
                ),
            ],
            Kind::ParameterContext => &[("name", Text), ("description", Text)],
        })
    }

    /// A patch for a definition. As in NiFi, a field that is null stays as it is.
    pub fn read(&self, dto: &Value) -> Result<Value> {
        let given = self.0.iter().filter(|(name, _)| !dto[name].is_null());
        let read = given.map(|(name, shape)| match shape.fits(&dto[name]) {
            true => Ok((stored_name(name), dto[name].clone())),
            false => Err(invalid(format!("{name} must be {}", shape.description()))),
        });
        read.collect()
    }

    pub fn write(&self, item: &Item) -> Value {
        let written = self.0.iter().filter_map(|(name, shape)| match (&item.definition[stored_name(name)], shape) {
            (Value::Null, Text) if ["name", "comments"].contains(name) => Some((*name, json!(""))),
            (Value::Null, _) => None,
            (value, _) => Some((*name, value.clone())),
        });
        written.collect()
    }
}

fn stored_name(name: &str) -> &str {
    match name {
        "flowfileConcurrency" => "flowFileConcurrency",
        "flowfileOutboundPolicy" => "flowFileOutboundPolicy",
        "loadBalancePartitionAttribute" => "partitioningAttribute",
        // NiFi's OpenAPI document has this name, and so have the clients that are made from it.
        "getzIndex" => "zIndex",
        name => name,
    }
}

impl Shape {
    fn fits(self, value: &Value) -> bool {
        let all = |shape: Self| value.as_array().is_some_and(|members| members.iter().all(|it| shape.fits(it)));
        match self {
            Text => value.is_string(),
            Texts => all(Text),
            Count => value.is_u64() || value.as_str().is_some_and(|digits| digits.parse::<u64>().is_ok()),
            Flag => value.is_boolean(),
            Number => value.is_number(),
            Point => value["x"].is_number() && value["y"].is_number(),
            Points => all(Point),
            Style => value.as_object().is_some_and(|style| style.values().all(|it| it.is_string() || it.is_null())),
            Choice(choices) => value.as_str().is_some_and(|chosen| choices.contains(&chosen)),
        }
    }

    fn description(self) -> String {
        match self {
            Text => "a string".into(),
            Texts => "a list of strings".into(),
            Count => "a whole number that is not negative".into(),
            Flag => "true or false".into(),
            Number => "a number".into(),
            Point => "an object with the numbers x and y".into(),
            Points => "a list of objects with the numbers x and y".into(),
            Style => "an object of strings".into(),
            Choice(choices) => format!("one of {}", choices.join(", ")),
        }
    }
}
