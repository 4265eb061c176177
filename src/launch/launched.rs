//! A flow that has been fetched, and what is needed to run it.

use std::sync::Arc;

use super::{Error, Launch, Reports, Result};
use crate::component::{Catalog, Host};
use crate::engine::stateless::{Input, Run, RunOptions};
use crate::flow::{Definition, Graph, Options, compile};

pub struct Launched {
    definition: Definition,
    options: Options,
    input_port: Option<String>,
    materialize: bool,
    pub reports: Reports,
}

impl Launched {
    /// Fetches the flow, and starts the flows that take its reports.
    pub fn load(launch: &Launch, catalog: &Catalog) -> Result<Self> {
        let tls = launch.ssl.load()?;
        let definition = launch.source.load(&tls)?;
        let tls = (tls.identity.is_some() || tls.trusted.is_some()).then(|| Arc::new(tls));
        let options = Options {
            parameters: launch.parameters.clone(),
            failure_ports: launch.failure_ports.clone(),
            host: Host { tls, ..Host::default() },
            ..Options::new(catalog.clone().installing())
        };
        let reports = Reports::start(launch, definition.name(), catalog)?;
        Ok(Self {
            definition,
            options,
            input_port: launch.input_port.clone(),
            materialize: launch.materialize,
            reports,
        })
    }

    /// A graph with processors and state of its own.
    pub fn compile(&self) -> Result<Arc<Graph>> {
        let host = Host { logs: self.reports.log_sink(), tls: self.options.host.tls.clone(), ..Host::default() };
        let options = Options { host, ..self.options.clone() };
        let graph = compile(&self.definition, &options).map_err(Error::Invalid)?;
        self.input_port.as_deref().map(|port| graph.input_port(Some(port))).transpose()?;
        Ok(Arc::new(graph))
    }

    pub fn run_options(&self) -> RunOptions {
        let provenance = self.reports.wants_provenance();
        RunOptions {
            read_once: !self.materialize,
            trace: provenance,
            trace_on_commit: provenance,
            ..RunOptions::default()
        }
    }

    /// Gives a run all the input that it will get.
    pub fn feed(&self, run: &Run, graph: &Graph, inputs: Vec<Input>) -> Result<()> {
        if !inputs.is_empty() {
            run.feed().push(self.entrance(graph)?, inputs);
        }
        run.feed().close();
        Ok(())
    }

    pub fn entrance(&self, graph: &Graph) -> Result<crate::flow::NodeId> {
        Ok(graph.input_port(self.input_port.as_deref())?)
    }
}
