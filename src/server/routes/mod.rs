//! The table of routes, by subject.

mod access;
mod components;
mod definitions;
mod flow;
mod metrics;
mod monitoring;
mod provenance;
mod queues;
mod registries;
mod remote_groups;
mod running;
mod system;
mod types;
pub(super) mod versions;

use super::Route;

pub fn all() -> Vec<Route> {
    let subjects = [
        access::routes,
        components::routes,
        definitions::routes,
        flow::routes,
        metrics::routes,
        monitoring::routes,
        provenance::routes,
        queues::routes,
        registries::routes,
        remote_groups::routes,
        running::routes,
        system::routes,
        types::routes,
        versions::routes,
    ];
    subjects.into_iter().flat_map(|routes: fn() -> Vec<Route>| routes()).collect()
}
