//! Processors that report on the FlowFiles that pass.

mod level;
mod log_attribute;
mod log_message;
mod monitor_activity;
mod update_counter;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    log_attribute::LogAttribute::TYPE,
    log_message::LogMessage::TYPE,
    monitor_activity::MonitorActivity::TYPE,
    update_counter::UpdateCounter::TYPE,
];
