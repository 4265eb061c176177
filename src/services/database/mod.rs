//! Pools of connections, their drivers, and the services that use a database.

mod bridge;
mod lookups;
mod pool;
mod pools;
mod postgres;
mod sink;
mod sqlite;
mod url;

use std::time::Duration;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a server may be silent, where the URL does not say. JDBC would wait for ever.
const SOCKET_TIMEOUT: Duration = Duration::from_secs(3600);

#[rustfmt::skip]
pub const TYPES: &[crate::component::ServiceType] = &[
    lookups::DatabaseRecordLookupService::TYPE,
    lookups::SimpleDatabaseLookupService::TYPE,
    pools::DBCPConnectionPool::TYPE,
    pools::DBCPConnectionPoolLookup::TYPE,
    pools::HikariCPConnectionPool::TYPE,
    sink::DatabaseRecordSink::TYPE,
];
