//! The services that help a client to reach a server.

use std::sync::Arc;

use jiff::Timestamp;

use super::Result;
use crate::net::Proxy;

pub trait ProxyConfigurationService: Send + Sync {
    /// `None` for a direct connection.
    fn proxy(&self) -> Option<&Proxy>;
}

/// What an authorization server granted. It has no `Debug` to leak through.
pub struct AccessToken {
    pub access_token: String,
    pub refresh_token: Option<String>,
    /// Its lifetime in seconds, if the server gave one.
    pub expires_in: Option<i64>,
    pub fetched: Timestamp,
}

pub trait OAuth2AccessTokenProvider: Send + Sync {
    /// A token that has not expired. It asks the server only when it has none.
    fn token(&self) -> Result<Arc<AccessToken>>;

    /// Replaces the token, as after a server has refused it.
    fn refresh(&self) -> Result<()>;
}
