//! NiFi's REST API over a durable engine.
//!
//! | File | Knows |
//! |---|---|
//! | `routes` | what each route does; `openapi` describes the same table |
//! | `dto` | NiFi's JSON for what is on the canvas, in both directions |
//! | `dispatch`, `route`, `call`, `incoming` | how a request finds its handler, which runs on a thread that may block |
//! | `guard`, `login` | who may call |
//! | `cluster` | how any node answers for its cluster |
//! | `page` | the web canvas's files |
//! | `requests` | work whose outcome a client comes back for |
//! | `served` | the flow that `headrace serve` is given |
//! | `site_to_site` | transactions on the ports that allow remote access |
//!
//! Another module adds routes by handing its own [`Route`]s to [`start`]. They get the same guard, login and limits.

mod call;
mod cluster;
mod dispatch;
mod dto;
mod guard;
mod incoming;
mod login;
mod multipart;
mod openapi;
pub mod page;
mod requests;
mod route;
mod routes;
mod served;
pub mod site_to_site;

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use parking_lot::Mutex;

pub use self::call::{Answer, Call, Refusal, Reply};
pub use self::login::{Login, USER};
use self::requests::Requests;
pub use self::route::Route;
pub use self::served::deploy;
use crate::cluster::Cluster;
use crate::engine::durable::{Engine, Id, Moment};
use crate::net::{Listen, Server};

pub const PREFIX: &str = "/nifi-api";
/// The release whose API this is. Clients choose their calls by it.
const NIFI_VERSION: &str = "2.11.0";

/// What all requests share.
pub struct Api {
    pub engine: Arc<Engine>,
    pub cluster: Option<Arc<Cluster>>,
    login: Login,
    /// The names that the server goes by, besides `localhost` and addresses.
    hosts: Vec<String>,
    routes: Vec<Route>,
    requests: Requests,
    /// The client that last changed each item, with the revision that this gave it.
    editors: Mutex<HashMap<Id, (String, u64)>>,
    /// Each component's bulletins are hidden up to this moment.
    cleared: Mutex<HashMap<Id, Moment>>,
    started: Moment,
    ready: AtomicBool,
}

impl Api {
    /// Decides what the readiness check answers.
    pub fn set_ready(&self, ready: bool) {
        self.ready.store(ready, Ordering::Relaxed);
    }
}

/// Serves NiFi's routes and `more`, until the server is dropped.
pub fn start(
    engine: Arc<Engine>,
    cluster: Option<Arc<Cluster>>,
    login: Login,
    hosts: Vec<String>,
    more: Vec<Route>,
    listen: Listen,
) -> io::Result<(Arc<Api>, Server)> {
    let routes: Vec<_> = routes::all().into_iter().chain(more).collect();
    let max_body = routes.iter().map(|route| route.limit).max().unwrap_or(0).try_into().unwrap_or(usize::MAX);
    let (requests, editors, cleared, ready) = Default::default();
    let api = Arc::new(Api {
        engine,
        cluster,
        login,
        hosts,
        routes,
        requests,
        editors,
        cleared,
        started: Moment::now(),
        ready,
    });
    let router = Router::new().fallback(dispatch::serve).with_state(api.clone());
    Ok((api, Server::start(router, Listen { max_body, ..listen })?))
}
