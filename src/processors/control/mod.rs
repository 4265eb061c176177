//! Processors that make, multiply, pace, order and loop FlowFiles.

mod control_rate;
mod debug_flow;
mod distribute_load;
mod duplicate_flowfile;
mod enforce_order;
mod generate_flowfile;
pub mod laps;
mod retry_flowfile;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    control_rate::ControlRate::TYPE,
    debug_flow::DebugFlow::TYPE,
    distribute_load::DistributeLoad::TYPE,
    duplicate_flowfile::DuplicateFlowFile::TYPE,
    enforce_order::EnforceOrder::TYPE,
    generate_flowfile::GenerateFlowFile::TYPE,
    retry_flowfile::RetryFlowFile::TYPE,
];
