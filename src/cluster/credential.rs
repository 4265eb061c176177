//! What makes a password, and a token, good on every node.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::etcd::{Guard, Step};
use super::{Cluster, Result};

pub(super) const CREDENTIAL: &str = "members/credential";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Credential {
    /// The password's hash.
    pub hash: String,
    /// Signs tokens.
    pub key: [u8; 32],
    /// Tokens that were logged out, with when they expire.
    pub revoked: HashMap<String, i64>,
}

impl Cluster {
    pub fn credential(&self) -> Option<Arc<Credential>> {
        self.members.lock().credential.clone()
    }

    /// Replaces the credential, if `revise` gives another. It is asked again if another node has come between.
    pub fn revise_credential(&self, revise: &dyn Fn(Option<Credential>) -> Option<Credential>) -> Result<()> {
        loop {
            let entry = self.etcd.get(CREDENTIAL)?;
            let guard = Guard::Modified(CREDENTIAL, entry.as_ref().map_or(0, |entry| entry.modified));
            let Some(revised) = revise(entry.and_then(|entry| self.key.open(CREDENTIAL, &entry.value))) else { break };
            if self
                .etcd
                .transact(&[guard], &[Step::Put(CREDENTIAL, &self.key.seal(CREDENTIAL, &revised), 0)])?
                .is_some()
            {
                break;
            }
        }
        self.refresh()
    }
}
