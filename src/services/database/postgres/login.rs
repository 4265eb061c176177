//! From a URL to a connection that is signed in.

use std::io::{Read, Write};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use md5::{Digest, Md5};
use ring::rand::{SecureRandom, SystemRandom};
use ring::{digest, hmac, pbkdf2};
use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection, StreamOwned};

use super::super::pool::Driver;
use super::super::url::Url;
use super::super::{CONNECT_TIMEOUT, SOCKET_TIMEOUT};
use super::Postgres;
use super::wire::{Body, Wire, garbled, put_string};
use crate::component::database::{Connection, Patience, SqlError, SqlResult};
use crate::component::{Cause, Error};
use crate::java::datetime::Zone;
use crate::net::{Dialer, Identity, Scrutiny, Socket, Tls, pem_certificates};

const OPTIONS: &str = "ssl sslmode sslrootcert sslcert sslkey sslpassword sslfactory ApplicationName currentSchema \
    options connectTimeout loginTimeout socketTimeout stringtype \
    reWriteBatchedInserts preferQueryMode prepareThreshold preparedStatementCacheQueries defaultRowFetchSize \
    binaryTransfer tcpKeepAlive loggerLevel useSSL useUnicode characterEncoding serverTimezone assumeMinServerVersion";
const VERSION: i32 = 3 << 16;
const TLS_REQUEST: [u8; 8] = [0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f];
const SCRAM: &str = "SCRAM-SHA-256";
/// A server that asks for more would keep a thread busy for long.
const MOST_ITERATIONS: u32 = 10_000_000;

pub struct Settings {
    url: Url,
    /// `None` never asks for TLS.
    scrutiny: Option<Scrutiny>,
    needs_tls: bool,
    connect_timeout: Duration,
    socket_timeout: Duration,
}

impl Settings {
    pub fn of(url: &Url) -> Result<Self, Cause> {
        url.refuse_other_options(OPTIONS)?;
        let by_flag = if matches!(url.option("ssl"), Some("" | "true")) { "verify-full" } else { "prefer" };
        let (mut scrutiny, needs_tls) = match url.option("sslmode").unwrap_or(by_flag) {
            "disable" => (None, false),
            "allow" | "prefer" => (Some(Scrutiny::None), false),
            "require" => (Some(Scrutiny::None), true),
            "verify-ca" => (Some(Scrutiny::Chain), true),
            "verify-full" => (Some(Scrutiny::Full), true),
            other => return Err(Cause::malformed(other, "an sslmode, such as require or verify-full")),
        };
        match url.option("sslfactory") {
            None | Some("org.postgresql.ssl.LibPQFactory") => {}
            Some("org.postgresql.ssl.NonValidatingFactory") => scrutiny = scrutiny.and(Some(Scrutiny::None)),
            Some(other) => return Err(url.refusal(&format!("sslfactory={other}"))),
        }
        let seconds = |name| url.period(name, Duration::from_secs(1));
        let connect_timeout = seconds("connectTimeout")?.or(seconds("loginTimeout")?).unwrap_or(CONNECT_TIMEOUT);
        let socket_timeout = seconds("socketTimeout")?.unwrap_or(SOCKET_TIMEOUT);
        Ok(Self { url: url.clone(), scrutiny, needs_tls, connect_timeout, socket_timeout })
    }

    fn open_at(&self, host: &str, port: u16, patience: &Patience) -> SqlResult<Postgres> {
        let limit = [self.connect_timeout, self.socket_timeout].into_iter().filter(|it| !it.is_zero()).min();
        let limit = limit.unwrap_or_default();
        let mut wire = Wire::new(self.dial(host, port, limit)?, patience.clone(), limit)?;
        let user = self.url.option("user").ok_or_else(|| SqlError::outside("Database User is not set"))?;
        let parameters = [
            ("user", Some(user)),
            ("database", Some(self.url.path.as_str()).filter(|name| !name.is_empty())),
            ("client_encoding", Some("UTF8")),
            ("DateStyle", Some("ISO")),
            ("TimeZone", Zone::system().rules().iana_name().or(Some("UTC"))),
            ("application_name", self.url.option("ApplicationName").or(Some("Headrace"))),
            ("search_path", self.url.option("currentSchema")),
            ("options", self.url.option("options")),
        ];
        wire.put(None, |out| {
            out.extend(VERSION.to_be_bytes());
            for (name, value) in parameters {
                value.iter().flat_map(|value| [name, value]).for_each(|text| put_string(out, text));
            }
            out.push(0);
        });
        self.authenticate(&mut wire, user)?;
        let mut connection = Postgres::new(wire, self.url.option("stringtype") == Some("unspecified"));
        connection.drain(&mut ())?;
        connection.wire.limit = self.socket_timeout;
        Ok(connection)
    }

    fn dial(&self, host: &str, port: u16, limit: Duration) -> SqlResult<Socket> {
        let socket = Dialer::new(None, limit).dial(host, port, false)?;
        let (Some(scrutiny), mut stream) = (self.scrutiny, socket.tcp().try_clone()?) else { return Ok(socket) };
        let mut answer = [0];
        let asked = stream.write_all(&TLS_REQUEST).and_then(|()| stream.read_exact(&mut answer));
        asked.map_err(|error| SqlError::outside(format_args!("{host} does not answer: {}", error.kind())))?;
        match &answer {
            b"S" => {}
            b"N" if !self.needs_tls => return Ok(socket),
            b"N" => return Err(SqlError::outside("the server has no TLS, and the URL asks for it")),
            _ => return Err(garbled()),
        }
        let name = ServerName::try_from(host.to_owned()).map_err(SqlError::outside)?;
        let mut tls = ClientConnection::new(self.tls(scrutiny)?, name).map_err(SqlError::outside)?;
        tls.complete_io(&mut stream)?;
        Ok(Socket::Client(Box::new(StreamOwned::new(tls, stream))))
    }

    fn tls(&self, scrutiny: Scrutiny) -> SqlResult<Arc<ClientConfig>> {
        let read = |path: PathBuf| std::fs::read(&path).map_err(Error::at(&path));
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        let usual = |name: &str| std::env::home_dir().map(|home| home.join(".postgresql").join(name));
        let given = |option| self.url.option(option).map(PathBuf::from);
        let mut tls = Tls::default();
        if scrutiny != Scrutiny::None
            && let Some(path) = given("sslrootcert").or(usual("root.crt").filter(|path| path.exists()))
        {
            tls.trusted = Some(pem_certificates(&text(read(path)?)).map_err(SqlError::outside)?);
        }
        if given("sslcert").or(given("sslkey")).is_some() {
            let file = |option, name| {
                given(option).or(usual(name)).ok_or_else(|| SqlError::outside(format!("the URL has no {option}")))
            };
            let (certificate, key) =
                (read(file("sslcert", "postgresql.crt")?)?, read(file("sslkey", "postgresql.pk8")?)?);
            let password = self.url.option("sslpassword").unwrap_or_default();
            let label = if password.is_empty() { "PRIVATE KEY" } else { "ENCRYPTED PRIVATE KEY" };
            // JDBC's usual key is PKCS #8 in DER, which starts with a sequence.
            let key = match key.first() {
                Some(0x30) => format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", BASE64.encode(key)),
                _ => text(key),
            };
            let both = format!("{}\n{key}", text(certificate));
            tls.identity = Some(Identity::from_pem(&both, password).map_err(SqlError::outside)?);
        }
        tls.client_with(scrutiny).map_err(SqlError::outside)
    }

    fn authenticate(&self, wire: &mut Wire, user: &str) -> SqlResult<()> {
        let missing = || SqlError::outside("the server asks for a password, and Password is not set");
        let password = || self.url.option("password").ok_or_else(missing);
        loop {
            match request(wire)? {
                (0, _) => return Ok(()),
                (3, _) => {
                    let password = password()?;
                    wire.put(b'p', |out| put_string(out, password));
                }
                (5, salt) => {
                    let inner = hex::encode(Md5::digest([password()?, user].concat()));
                    let outer = hex::encode(Md5::digest([inner.as_bytes(), &salt].concat()));
                    wire.put(b'p', |out| put_string(out, &format!("md5{outer}")));
                }
                (10, _) => scram(wire, password()?)?,
                _ => {
                    return Err(SqlError::outside(
                        "the server asks for Kerberos or SSPI, which Headrace does not have",
                    ));
                }
            }
        }
    }
}

impl Driver for Settings {
    fn open(&self, patience: &Patience) -> SqlResult<Box<dyn Connection>> {
        let local = [("localhost".to_owned(), None)];
        let (hosts, mut failure) = (if self.url.hosts.is_empty() { &local[..] } else { &self.url.hosts }, garbled());
        for (host, port) in hosts {
            match self.open_at(host, port.unwrap_or(5432), patience) {
                Ok(connection) => return Ok(Box::new(connection)),
                Err(error) if error.is_cancellation() => return Err(error),
                Err(error) => failure = error,
            }
        }
        // A refusal to sign in is no fault of the data's.
        Err(SqlError { cause: Error::outside(&failure.cause), ..failure })
    }
}

/// Sends what is queued, and gives the server's next step in signing in.
fn request(wire: &mut Wire) -> SqlResult<(i32, Vec<u8>)> {
    wire.send()?;
    match wire.receive()? {
        (b'R', mut body) => Ok((body.int()?, body.0.to_vec())),
        (b'E', body) => Err(Body::error(body)),
        _ => Err(garbled()),
    }
}

/// RFC 5802 and 7677, without channel binding.
fn scram(wire: &mut Wire, password: &str) -> SqlResult<()> {
    let mut random = [0; 18];
    SystemRandom::new().fill(&mut random).map_err(|_| SqlError::outside("the system gives no random numbers"))?;
    let own_nonce = BASE64.encode(random);
    let first = format!("n=,r={own_nonce}");
    wire.put(b'p', |out| {
        put_string(out, SCRAM);
        out.extend((first.len() as i32 + 3).to_be_bytes());
        out.extend(["n,,", &first].concat().bytes());
    });
    let (11, challenge) = request(wire)? else { return Err(garbled()) };
    let challenge = String::from_utf8_lossy(&challenge);
    let field = |name: &str| challenge.split(',').find_map(|field| field.strip_prefix(name));
    let nonce = field("r=").filter(|nonce| nonce.starts_with(&own_nonce)).ok_or_else(garbled)?;
    let salt = field("s=").and_then(|salt| BASE64.decode(salt).ok()).ok_or_else(garbled)?;
    let rounds = field("i=").and_then(|rounds| rounds.parse::<NonZeroU32>().ok());
    let rounds = rounds.filter(|rounds| rounds.get() <= MOST_ITERATIONS).ok_or_else(garbled)?;

    let sign = |key: &[u8], text: &str| hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), text.as_bytes());
    let mut salted = [0; 32];
    pbkdf2::derive(pbkdf2::PBKDF2_HMAC_SHA256, rounds, &salt, password.as_bytes(), &mut salted);
    let (key, last) = (sign(&salted, "Client Key"), format!("c=biws,r={nonce}"));
    let exchange = format!("{first},{challenge},{last}");
    let signature = sign(digest::digest(&digest::SHA256, key.as_ref()).as_ref(), &exchange);
    let proof: Vec<_> = key.as_ref().iter().zip(signature.as_ref()).map(|(a, b)| a ^ b).collect();
    wire.put(b'p', |out| out.extend(format!("{last},p={}", BASE64.encode(proof)).bytes()));

    let expected = format!("v={}", BASE64.encode(sign(sign(&salted, "Server Key").as_ref(), &exchange)));
    match request(wire)? {
        (12, verifier) if verifier == expected.as_bytes() => Ok(()),
        _ => Err(SqlError::outside("the server could not prove that it knows the password")),
    }
}
