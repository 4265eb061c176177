//! The services of HTTP clients and servers.

mod context_map;
mod jwt_bearer;
mod oauth2;
mod proxy;
mod reach;
mod record_sink;
mod rest_lookup;
mod token;
mod web_client;

pub use context_map::HttpContextMap;
pub use reach::{OwnProxy, Protocols, Reach, credentials, not_only_http2};
pub use web_client::WebClientServiceProvider;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ServiceType] = &[
    context_map::StandardHttpContextMap::TYPE,
    jwt_bearer::JWTBearerOAuth2AccessTokenProvider::TYPE,
    oauth2::StandardOauth2AccessTokenProvider::TYPE,
    proxy::StandardProxyConfigurationService::TYPE,
    record_sink::HttpRecordSink::TYPE,
    rest_lookup::RestLookupService::TYPE,
    web_client::StandardWebClientServiceProvider::TYPE,
];
