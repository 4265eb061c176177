//! Processors that run a program of this machine.

mod arguments;
mod child;
mod execute_process;
mod execute_stream_command;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    execute_process::ExecuteProcess::TYPE,
    execute_stream_command::ExecuteStreamCommand::TYPE,
];
