//! What an engine shows to remote instances, and whom it trusts. As in NiFi, no flow has a say in it.

use std::path::Path;

use super::api_url;
use crate::net::{Store, StoreType, Tls};

const PREFIX: &str = "HEADRACE_S2S_";

pub struct Credentials {
    pub(super) tls: Tls,
    pub(super) login: Option<Login>,
}

pub(super) struct Login {
    /// The one instance that the password is for.
    pub api: String,
    pub username: String,
    pub password: String,
}

impl Credentials {
    /// Reads the environment. Settings that the engine was given take the place of the stores named there.
    pub fn load(given: Option<&Tls>) -> Result<Self, String> {
        let login = match ["LOGIN_URL", "USERNAME", "PASSWORD"].map(variable) {
            [None, None, None] => None,
            [Some(url), Some(username), Some(password)] => {
                let api = api_url(&url).ok_or_else(|| format!("{PREFIX}LOGIN_URL is not an http or https URL"))?;
                Some(Login { api, username, password })
            }
            _ => return Err(format!("a login needs {PREFIX}LOGIN_URL, {PREFIX}USERNAME and {PREFIX}PASSWORD")),
        };
        Ok(Self { tls: given.cloned().map_or_else(stores, Ok)?, login })
    }
}

fn stores() -> Result<Tls, String> {
    let key_password = variable("KEY_PASSWORD").or_else(|| variable("KEYSTORE_PASSWORD")).unwrap_or_default();
    let identity = open("KEYSTORE")?.map(|store| store.identity(&key_password)).transpose();
    let trusted = open("TRUSTSTORE")?.map(|store| store.trusted()).transpose();
    Ok(Tls {
        identity: identity.map_err(|error| format!("{PREFIX}KEYSTORE {error}"))?,
        trusted: trusted.map_err(|error| format!("{PREFIX}TRUSTSTORE {error}"))?,
        ..Tls::default()
    })
}

fn open(store: &str) -> Result<Option<Store>, String> {
    let Some(path) = variable(store) else { return Ok(None) };
    let kind = match variable(&format!("{store}_TYPE")).map(|kind| kind.to_ascii_uppercase()).as_deref() {
        None | Some("JKS" | "PKCS12") => StoreType::Java,
        Some("PEM") => StoreType::Pem,
        Some(_) => return Err(format!("{PREFIX}{store}_TYPE must be JKS, PKCS12 or PEM")),
    };
    let password = variable(&format!("{store}_PASSWORD")).unwrap_or_default();
    Store::open(Path::new(&path), kind, &password).map(Some).map_err(|error| format!("{PREFIX}{store} {error}"))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(format!("{PREFIX}{name}")).ok().filter(|value| !value.is_empty())
}
