//! The options that make `headrace serve` a cluster's node.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use ureq::http::Uri;

use super::Stop;
use super::remote::{failed, identity, trusted, variable};
use crate::cluster::Options;
use crate::component::Value;
use crate::net::Tls;

const SECRET: &str = "HEADRACE_CLUSTER_SECRET";
const SHORTEST_SECRET: usize = 12;

#[derive(Args)]
#[command(next_help_heading = "Cluster (HEADRACE_CLUSTER_SECRET holds the secret that nodes share)")]
pub struct NodeOptions {
    /// Join the cluster that etcd keeps; commas part its members' URLs, and a path names one of several clusters
    #[arg(long, value_name = "URL", value_delimiter = ',')]
    etcd: Vec<String>,
    /// Where the other nodes reach this one, if not at --host and --port
    #[arg(long, value_name = "URL", requires = "etcd")]
    advertise: Option<String>,
    /// How long a node may be silent before the others go on without it
    #[arg(long, value_name = "PERIOD", default_value = "10 sec", value_parser = Duration::parse, requires = "etcd")]
    node_timeout: Duration,
    /// The authorities behind the other nodes' certificates [default: --tls-client-ca, or the system's]
    #[arg(long, value_name = "FILE", requires = "etcd")]
    node_ca: Option<PathBuf>,
    /// The authorities behind etcd's certificate, if not the system's
    #[arg(long, value_name = "FILE", requires = "etcd")]
    etcd_ca: Option<PathBuf>,
    /// The certificate to show etcd: PEM, or a PKCS12 or JKS keystore
    #[arg(long, value_name = "FILE", requires = "etcd")]
    etcd_certificate: Option<PathBuf>,
    /// That certificate's private key as PEM, if it is in a file of its own
    #[arg(long, value_name = "FILE", requires = "etcd_certificate")]
    etcd_key: Option<PathBuf>,
}

impl NodeOptions {
    /// `server` has the server's certificate, and the authorities that it trusts for clients.
    pub(super) fn resolve(
        &self,
        server: Tls,
        listens_on: SocketAddr,
        key_file: Option<PathBuf>,
    ) -> Result<Option<Options>, Stop> {
        if self.etcd.is_empty() {
            return Ok(None);
        }
        let (secret, timeout) = (variable(SECRET), self.node_timeout);
        match &secret {
            None if server.trusted.is_none() => {
                return Err(failed(format!(
                    "nodes need a way to trust each other: set {SECRET}, or give --tls-certificate and --tls-client-ca"
                )));
            }
            Some(secret) if secret.len() < SHORTEST_SECRET => {
                return Err(failed(format!("{SECRET} must have at least {SHORTEST_SECRET} characters")));
            }
            _ => {}
        }
        if !(2..=3600).contains(&timeout.as_secs()) || timeout.subsec_nanos() != 0 {
            return Err(failed("--node-timeout must be whole seconds, from 2 seconds to an hour"));
        }
        self.address("http", listens_on)?;
        let tls = Tls {
            identity: server.identity.filter(|_| secret.is_none()),
            trusted: self.node_ca.as_deref().map(trusted).transpose()?.or(server.trusted),
            ..Tls::default()
        };
        let etcd_tls = Tls {
            identity: self.etcd_certificate.as_deref().map(|it| identity(it, self.etcd_key.as_deref())).transpose()?,
            trusted: self.etcd_ca.as_deref().map(trusted).transpose()?,
            ..Tls::default()
        };
        Ok(Some(Options { etcd: self.etcd.clone(), etcd_tls, secret, tls, timeout, key_file }))
    }

    /// The URL at which the other nodes reach this one.
    pub(super) fn address(&self, scheme: &str, listens_on: SocketAddr) -> Result<String, Stop> {
        let Some(url) = self.advertise.as_deref().map(|url| url.trim_end_matches('/')) else {
            if listens_on.ip().is_unspecified() {
                return Err(failed(
                    "--host names no one address, so --advertise must say where other nodes reach this one",
                ));
            }
            return Ok(format!("{scheme}://{listens_on}"));
        };
        let is_root =
            |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.path() == "/" && uri.query().is_none();
        match url.parse().is_ok_and(is_root) {
            true => Ok(url.to_owned()),
            false => Err(failed("--advertise must be an http or https URL with no path")),
        }
    }
}
