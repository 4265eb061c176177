//! The table of routes, by subject.

mod access;
mod balance;
mod components;
mod definitions;
mod flow;
mod live;
mod metrics;
mod monitoring;
mod provenance;
mod queues;
mod registries;
mod remote_groups;
mod running;
mod system;
mod trials;
mod types;
pub(super) mod versions;

pub(super) use self::definitions::as_file;
pub(super) use self::running::state_map;
use super::Route;

pub fn all() -> Vec<Route> {
    let subjects = [
        access::routes,
        super::cluster::routes::routes,
        components::routes,
        definitions::routes,
        flow::routes,
        live::routes,
        metrics::routes,
        monitoring::routes,
        provenance::routes,
        queues::routes,
        balance::routes,
        registries::routes,
        remote_groups::routes,
        running::routes,
        system::routes,
        trials::routes,
        types::routes,
        versions::routes,
    ];
    subjects.into_iter().flat_map(|routes: fn() -> Vec<Route>| routes()).collect()
}
