//! The one user's password, tokens, and clients' certificates.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, StatusCode, header};
use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use jiff::Timestamp;
use parking_lot::Mutex;
use ring::{hmac, pbkdf2};
use serde_json::{Value, json};

use super::Refusal;
use super::call::{Result, header_text};
use crate::cluster::{self, Cluster, Credential};
use crate::entropy::random;
use crate::net::Peer;
use crate::platform::files::sync_folder;

pub const USER: &str = "admin";

const FILE: &str = "credential";
const SCHEME: &str = "pbkdf2-sha512";
const ROUNDS: NonZeroU32 = NonZeroU32::new(220_000).unwrap();
const TOKEN_SECONDS: i64 = 8 * 3600;
/// An address may fail this often in a window, and this many addresses may.
const FAILURES: u32 = 10;
const FAILING_ADDRESSES: usize = 100;
const WINDOW: Duration = Duration::from_secs(60);

pub struct Login {
    /// Its key is made at each start, so a new password ends every session. A cluster's is made with the password.
    own: Mutex<Arc<Credential>>,
    cluster: Option<Arc<Cluster>>,
    /// The subjects of the certificates that may log in. If there are none, each that TLS has accepted may.
    subjects: Vec<String>,
    attempts: Mutex<Attempts>,
}

#[derive(Default)]
struct Attempts {
    failures: HashMap<IpAddr, (Instant, u32)>,
    /// A key, and the password's tag under it once that is known, so that a scraper that sends it each time costs no
    /// slow hash.
    known: Option<([u8; 32], hmac::Tag)>,
}

impl Login {
    /// Stores `password`'s hash in the data directory or, without one, reads it. If there is neither, a password is
    /// made up, and given back to be shown this once.
    pub fn open(data: &Path, password: Option<String>, subjects: Vec<String>) -> io::Result<(Self, Option<String>)> {
        let path = data.join(FILE);
        let generated = (password.is_none() && !path.exists()).then(|| hex::encode(random::<16>()));
        let (key, password) = (random::<32>(), password.or(generated.clone()));
        let hash = match &password {
            Some(password) => Hash::of(password).store(data)?,
            None => Hash::parse(&fs::read_to_string(&path)?).ok_or_else(|| {
                io::Error::other(format!("{} is damaged; set HEADRACE_PASSWORD to replace it", path.display()))
            })?,
        };
        let credential = Credential { hash: hash.line(), key, revoked: HashMap::new() };
        Ok((Self::new(Arc::new(credential), password, subjects), generated))
    }

    /// The same for a node, which goes by its cluster's password unless there is none or `password` is another.
    pub fn join(
        cluster: Arc<Cluster>,
        data: &Path,
        password: Option<String>,
        subjects: Vec<String>,
    ) -> cluster::Result<(Self, Option<String>)> {
        let is_kept = |shared: &Credential| password.as_ref().is_none_or(|password| is_password(shared, password));
        if let Some(shared) = cluster.credential().filter(|shared| is_kept(shared)) {
            return Ok((Self { cluster: Some(cluster), ..Self::new(shared, password, subjects) }, None));
        }
        let (login, generated) = Self::open(data, password.clone(), subjects)?;
        let own = login.credential();
        cluster
            .revise_credential(&|shared| (!shared.is_some_and(|it| is_kept(&it))).then(|| Credential::clone(&own)))?;
        let generated = generated.filter(|_| cluster.credential().is_some_and(|shared| shared.key == own.key));
        Ok((Self { cluster: Some(cluster), ..login }, generated))
    }

    fn new(credential: Arc<Credential>, password: Option<String>, subjects: Vec<String>) -> Self {
        let key = credential.key;
        let known = password.map(|password| (key, hmac::sign(&signer(&key), &labelled(&password))));
        let attempts = Mutex::new(Attempts { known, ..Attempts::default() });
        Self { own: Mutex::new(credential), cluster: None, subjects, attempts }
    }

    fn credential(&self) -> Arc<Credential> {
        self.cluster.as_ref().and_then(|cluster| cluster.credential()).unwrap_or_else(|| self.own.lock().clone())
    }

    /// Who sent a request, by its `Authorization` header or else by its certificate.
    pub(super) fn identify(&self, peer: &Peer, headers: &HeaderMap) -> Result<String> {
        let refuse = |message: &str| Refusal::new(StatusCode::UNAUTHORIZED, message);
        let Some(authorization) = header_text(headers, header::AUTHORIZATION) else {
            let names = peer.certificate.as_ref().ok_or_else(|| refuse("log in first: POST /nifi-api/access/token"))?;
            if !self.subjects.is_empty() && !self.subjects.contains(&names.subject) {
                return Err(Refusal::new(StatusCode::FORBIDDEN, format!("{:?} may not log in", names.subject)));
            }
            return Ok(names.subject.clone());
        };
        let is_valid = match authorization.split_once(' ') {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => self.expiry(token).is_some(),
            Some((scheme, encoded)) if scheme.eq_ignore_ascii_case("basic") => {
                let pair = String::from_utf8(STANDARD.decode(encoded).unwrap_or_default()).unwrap_or_default();
                let (user, password) = pair.split_once(':').unwrap_or_default();
                self.check(peer, user, password)?
            }
            _ => false,
        };
        is_valid.then(|| USER.to_owned()).ok_or_else(|| refuse("the token or password is not valid; log in again"))
    }

    /// Whether these are the user's name and password. Attempts take turns, so none slips past the limit.
    pub(super) fn check(&self, peer: &Peer, user: &str, password: &str) -> Result<bool> {
        let (address, mut attempts) = (network(peer.address.ip()), self.attempts.lock());
        attempts.failures.retain(|_, (since, _)| since.elapsed() < WINDOW);
        let is_barred = match attempts.failures.get(&address) {
            Some((_, count)) => *count >= FAILURES,
            None => attempts.failures.len() >= FAILING_ADDRESSES,
        };
        if is_barred {
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, "too many logins have failed; wait a minute"));
        }
        let credential = self.credential();
        let matches = match attempts.known.as_ref().filter(|(key, _)| *key == credential.key) {
            Some((key, tag)) => hmac::verify(&signer(key), &labelled(password), tag.as_ref()).is_ok(),
            None => is_password(&credential, password),
        };
        if matches && user == USER {
            attempts.known = Some((credential.key, hmac::sign(&signer(&credential.key), &labelled(password))));
            return Ok(true);
        }
        attempts.failures.entry(address).or_insert((Instant::now(), 0)).1 += 1;
        tracing::warn!("a login from {} failed", peer.address.ip());
        Ok(false)
    }

    /// A JSON Web Token, as NiFi's is, since clients read its expiry.
    pub(super) fn token(&self) -> String {
        let (now, id) = (Timestamp::now().as_second(), hex::encode(random::<16>()));
        let claims =
            json!({"sub": USER, "preferred_username": USER, "iat": now, "exp": now + TOKEN_SECONDS, "jti": id});
        let signed = [json!({"alg": "HS256"}), claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        format!("{signed}.{}", URL_SAFE_NO_PAD.encode(hmac::sign(&signer(&self.credential().key), signed.as_bytes())))
    }

    pub(super) fn revoke(&self, token: &str) -> Result<()> {
        let Some(expiry) = self.expiry(token) else { return Ok(()) };
        let revoke = |mut credential: Credential| {
            credential.revoked.retain(|_, expiry| *expiry > Timestamp::now().as_second());
            credential.revoked.insert(token.to_owned(), expiry);
            credential
        };
        if let Some(cluster) = &self.cluster {
            return Ok(cluster.revise_credential(&|shared| shared.map(revoke))?);
        }
        let mut own = self.own.lock();
        *own = Arc::new(revoke(Credential::clone(&own)));
        Ok(())
    }

    /// When a token expires, if it is good now.
    fn expiry(&self, token: &str) -> Option<i64> {
        let ((signed, signature), credential) = (token.rsplit_once('.')?, self.credential());
        hmac::verify(&signer(&credential.key), signed.as_bytes(), &URL_SAFE_NO_PAD.decode(signature).ok()?).ok()?;
        let claims: Value = serde_json::from_slice(&URL_SAFE_NO_PAD.decode(signed.split_once('.')?.1).ok()?).ok()?;
        let is_current = |expiry: &i64| *expiry > Timestamp::now().as_second();
        claims["exp"].as_i64().filter(is_current).filter(|_| !credential.revoked.contains_key(token))
    }
}

struct Hash {
    rounds: NonZeroU32,
    salt: Vec<u8>,
    derived: Vec<u8>,
}

impl Hash {
    fn of(password: &str) -> Self {
        let (salt, mut derived) = (random::<16>().to_vec(), vec![0; 64]);
        pbkdf2::derive(pbkdf2::PBKDF2_HMAC_SHA512, ROUNDS, &salt, password.as_bytes(), &mut derived);
        Self { rounds: ROUNDS, salt, derived }
    }

    fn parse(line: &str) -> Option<Self> {
        let [SCHEME, rounds, salt, derived] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let derived = hex::decode(derived).ok().filter(|derived| derived.len() == 64)?;
        Some(Self { rounds: rounds.parse().ok()?, salt: hex::decode(salt).ok()?, derived })
    }

    fn line(&self) -> String {
        format!("{SCHEME} {} {} {}", self.rounds, hex::encode(&self.salt), hex::encode(&self.derived))
    }

    fn store(self, data: &Path) -> io::Result<Self> {
        let mut file = tempfile::NamedTempFile::new_in(data)?;
        writeln!(file, "{}", self.line())?;
        file.as_file().sync_all()?;
        file.persist(data.join(FILE))?;
        sync_folder(data).map(|()| self)
    }

    fn matches(&self, password: &str) -> bool {
        pbkdf2::verify(pbkdf2::PBKDF2_HMAC_SHA512, self.rounds, &self.salt, password.as_bytes(), &self.derived).is_ok()
    }
}

fn is_password(credential: &Credential, password: &str) -> bool {
    Hash::parse(&credential.hash).is_some_and(|hash| hash.matches(password))
}

fn signer(key: &[u8; 32]) -> hmac::Key {
    hmac::Key::new(hmac::HMAC_SHA256, key)
}

/// No token has a space, so a password's tag signs none.
fn labelled(password: &str) -> Vec<u8> {
    format!("password {password}").into_bytes()
}

/// One machine commonly has a whole /64 of IPv6.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & (u128::MAX << 64)).into(),
        address => address,
    }
}
