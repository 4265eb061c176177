//! How a node comes by its id and the cluster's key.
//!
//! The first node makes the key. With a secret, etcd holds the key, sealed by that. Without one, a node hands it to
//! whoever shows a certificate that may log in, and each keeps it in its data directory.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::etcd::{Etcd, Guard, Step};
use super::key::Key;
use super::members::{LIVE, Presence};
use super::{Error, KEY_ROUTE, Options, Result, peers};
use crate::engine::durable::Cipher;
use crate::flowfile::{Text, new_uuid};
use crate::net;
use crate::platform::files::sync_folder;

const CHARTER: &str = "charter";
/// The version of all that is in etcd.
const FORMAT: u32 = 1;
pub(super) const FILE: &str = "node";

/// What the first node writes, in the clear.
#[derive(Serialize, Deserialize)]
struct Charter {
    format: u32,
    salt: String,
    /// The salt's signature, by which a key is known to be the right one.
    check: String,
    sealed_key: Option<String>,
}

/// The file in the data directory.
#[derive(Serialize, Deserialize)]
struct Identity {
    id: Text,
    /// Sealed by the data directory's key. None is forgotten: after a mistyped `--etcd`, it may be the only way back.
    keys: Vec<String>,
}

pub fn admit(etcd: &Etcd, data: &Path, options: &Options) -> Result<(Text, Key)> {
    let cipher = Cipher::load(options.key_file.as_ref().unwrap_or(&data.join("key")), false)?;
    let mut identity = match fs::read(data.join(FILE)) {
        Ok(json) => serde_json::from_slice(&json).map_err(|_| Error::invalid("the file `node` is damaged"))?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => Identity { id: new_uuid(), keys: Vec::new() },
        Err(error) => return Err(error.into()),
    };
    let open = |sealed: &String| Key::from_hex(&cipher.open(FILE, hex::decode(sealed).ok()?).ok()?);
    let kept: Vec<Key> = identity.keys.iter().filter_map(open).collect();
    let mut keep = |key: &Key| {
        if options.secret.is_none() && kept.iter().all(|it| it.0 != key.0) {
            identity.keys.push(hex::encode(cipher.seal(FILE, &hex::encode(key.0))));
        }
        store(data, &identity)
    };
    let key = loop {
        if let Some(entry) = etcd.get(CHARTER)? {
            let charter = serde_json::from_slice(&entry.value).ok().filter(|it: &Charter| it.format == FORMAT);
            let charter = charter.ok_or_else(|| Error::invalid("this Headrace cannot read the cluster; upgrade it"))?;
            let key = obtain(etcd, &charter, &kept, options)?;
            keep(&key)?;
            break key;
        }
        // Kept first, or a crash could leave a cluster whose key nobody has.
        let key = Key::new();
        keep(&key)?;
        if found(etcd, &key, options)? {
            break key;
        }
    };
    Ok((identity.id, key))
}

fn found(etcd: &Etcd, key: &Key, options: &Options) -> Result<bool> {
    let salt = new_uuid().to_string();
    let sealed = options.secret.as_ref().map(|secret| Key::from_secret(secret, &salt).seal(CHARTER, &key.0));
    let charter = Charter { format: FORMAT, check: key.sign(&salt), salt, sealed_key: sealed.map(hex::encode) };
    let charter = serde_json::to_vec(&charter).expect("it has only text and numbers");
    Ok(etcd.transact(&[Guard::Modified(CHARTER, 0)], &[Step::Put(CHARTER, &charter, 0)])?.is_some())
}

fn obtain(etcd: &Etcd, charter: &Charter, kept: &[Key], options: &Options) -> Result<Key> {
    let is_right = |key: &Key| key.verify(&charter.salt, &charter.check);
    match (&charter.sealed_key, &options.secret) {
        (Some(sealed), Some(secret)) => {
            let key = Key::from_secret(secret, &charter.salt).open(CHARTER, &hex::decode(sealed).unwrap_or_default());
            key.map(Key).ok_or_else(|| Error::invalid("HEADRACE_CLUSTER_SECRET is not the secret of this cluster"))
        }
        (Some(_), None) => Err(Error::invalid("this cluster has a secret; set HEADRACE_CLUSTER_SECRET to it")),
        (None, Some(_)) => Err(Error::invalid("this cluster trusts by mutual TLS; unset HEADRACE_CLUSTER_SECRET")),
        (None, None) => {
            kept.iter().find(|&key| is_right(key)).cloned().map_or_else(|| fetch(etcd, options, &is_right), Ok)
        }
    }
}

fn fetch(etcd: &Etcd, options: &Options, is_right: &dyn Fn(&Key) -> bool) -> Result<Key> {
    let (agent, mut cause) = (peers::agent(&options.tls), "none of them is running".to_owned());
    for entry in etcd.run(Step::List(LIVE, 0))?.entries {
        let Ok(Presence { address, .. }) = serde_json::from_slice(&entry.value) else { continue };
        let call = agent.post(format!("{address}{KEY_ROUTE}")).config().https_only(true);
        let call = call.timeout_global(Some(Duration::from_secs(10))).build();
        let answer = call.send_empty().and_then(|mut response| response.body_mut().read_to_string());
        let answer = answer.unwrap_or_else(|error| net::explain(&error));
        match Key::from_hex(&answer) {
            Some(key) if is_right(&key) => return Ok(key),
            Some(_) => cause = format!("{address} is in another cluster"),
            None => cause = format!("{address}: {answer:.200}"),
        }
    }
    Err(Error::Unavailable(format!("no node of the cluster admits this one: {cause}")))
}

fn store(data: &Path, identity: &Identity) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(data)?;
    file.write_all(&serde_json::to_vec(identity)?)?;
    file.as_file().sync_all()?;
    file.persist(data.join(FILE))?;
    sync_folder(data)
}
