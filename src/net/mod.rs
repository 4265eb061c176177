//! TLS, an HTTP client and an HTTP server: the only place that configures rustls, ureq or hyper.
//!
//! A [`Store`] file gives an [`Identity`] or trusted certificates. Those make a [`Tls`], from which come an [`agent`]
//! for requests and a [`Server`] for an axum router. Processors have blocking ones of their own, in [`http`], over a
//! [`Dialer`] or a [`Listener`].

mod client;
mod duplex;
pub mod http;
mod listener;
mod outlet;
mod proxy;
mod scrutiny;
mod server;
mod socket;
mod stores;
#[cfg(test)]
mod tests;
mod tls;
pub mod websocket;

pub use client::{agent, agent_config, explain, path_segment};
pub use listener::{Acceptor, Ends, Listener, bind, java_address};
pub use outlet::Outlet;
pub use proxy::{Credentials, Proxy, ProxyKind};
pub use scrutiny::Scrutiny;
pub use server::{Listen, Peer, Server};
pub use socket::{Dialer, Socket, authority, is_tls_failure};
pub use stores::{
    Certificate, Identity, Names, PrivateKey, Store, StoreError, StoreType, compact_name, pem_certificates,
};
pub use tls::{ClientAuth, Protocol, Tls};
