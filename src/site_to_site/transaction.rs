//! A client's side of one transaction.

use std::io::BufReader;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use ureq::Body;
use ureq::http::{Method, Response, StatusCode};

use super::client::Peer;
use super::link::{Failure, Link, json};
use super::{Answer, Encoder, Settings, code, decode, header};
use crate::flowfile::FlowFile;

/// A cancellation that does not get through in this time is left to the server, where the transaction expires.
const CANCEL_PATIENCE: Duration = Duration::from_secs(2);

/// It is kept from expiring for as long as it lives. Dropped before its end, it is cancelled.
pub struct Transaction {
    pub peer: Peer,
    /// The port's identifier at the peer.
    pub port: String,
    link: Arc<Link>,
    url: String,
    compressed: bool,
    checksum: u32,
    /// `None` once it has ended. The thread that extends the transaction ends with it.
    alive: Option<Sender<()>>,
}

impl Transaction {
    pub(super) fn open(link: &Arc<Link>, settings: &Settings, peer: &Peer, port: &str) -> Result<Self, Failure> {
        let transactions = settings.kind.transactions(&peer.api(), port);
        let response = link.call(Method::POST, &transactions)?;
        // Only the identifier is taken from the location, so that no credential follows it elsewhere.
        let id = text(&response, "location").and_then(|location| location.rsplit('/').next());
        let (Some(id), Some(Ok(ttl))) = (id, text(&response, header::TTL).map(str::parse::<u32>)) else {
            return Err(Failure::Other("it opened no transaction".into()));
        };
        let url = format!("{transactions}/{id}");
        // Reading the answer frees its connection for the next request.
        json::<Answer>(response)?;

        let (alive, ended) = mpsc::channel();
        let (extending, extended, period) = (link.clone(), url.clone(), Duration::from_secs(ttl.max(1).into()) / 3);
        let extend = move || {
            while ended.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                drop(extending.call(Method::PUT, &extended).and_then(json::<Answer>));
            }
        };
        thread::Builder::new().name("headrace-site-to-site".into()).spawn(extend).map_err(ureq::Error::from)?;
        let (peer, port, compressed) = (peer.clone(), port.to_owned(), settings.compressed);
        Ok(Self { peer, port, link: link.clone(), url, compressed, checksum: 0, alive: Some(alive) })
    }

    /// Where the FlowFiles cross, for provenance.
    pub fn transit_uri(&self) -> String {
        format!("{}/flow-files", self.url)
    }

    /// Sends FlowFiles, and returns once the peer has stored them. Says whether its destination is full now.
    pub fn send(&mut self, files: &mut dyn Iterator<Item = FlowFile>) -> Result<bool, Failure> {
        let mut body = Encoder::new(files, self.compressed);
        let theirs = self.link.upload(&self.transit_uri(), &mut body)?.body_mut().read_to_string()?;
        if theirs.trim() != body.checksum().to_string() {
            drop(self.end(code::BAD_CHECKSUM, ""));
            return Err(Failure::Other("the checksums differ, so the FlowFiles stay here".into()));
        }
        match self.end(code::CONFIRM, "")? {
            code::FINISHED => Ok(false),
            code::FINISHED_BUT_FULL => Ok(true),
            other => Err(unconfirmed(other)),
        }
    }

    /// Receives FlowFiles. The peer keeps them until [`Transaction::confirm`].
    pub fn receive(&mut self) -> Result<Vec<FlowFile>, Failure> {
        let mut response = self.link.call(Method::GET, &self.transit_uri())?;
        if response.status() != StatusCode::ACCEPTED {
            self.alive = None;
            return Ok(Vec::new());
        }
        let decoded = decode(&mut BufReader::new(response.body_mut().as_reader()), self.compressed);
        let decoded = decoded.map_err(|error| Failure::Other(error.to_string()))?;
        self.checksum = decoded.checksum;
        if !decoded.files.is_empty() {
            let extended = self.link.call(Method::PUT, &self.url)?;
            if text(&extended, header::CHECKSUM).is_some_and(|theirs| theirs != self.checksum.to_string()) {
                return Err(Failure::Other("the checksums differ, so it keeps the FlowFiles".into()));
            }
            json::<Answer>(extended)?;
        }
        Ok(decoded.files)
    }

    /// Tells the peer that what was received is safe. It lets go of that if the checksums agree.
    pub fn confirm(&mut self) -> Result<(), Failure> {
        match self.end(code::CONFIRM, &format!("&checksum={}", self.checksum))? {
            code::CONFIRM => Ok(()),
            other => Err(unconfirmed(other)),
        }
    }

    fn end(&mut self, code: u8, more: &str) -> Result<u8, Failure> {
        self.alive = None;
        let response = self.link.call(Method::DELETE, &format!("{}?responseCode={code}{more}", self.url))?;
        Ok(json::<Answer>(response)?.response_code)
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if self.alive.take().is_some() {
            self.link.abandon(&format!("{}?responseCode={}", self.url, code::CANCEL), CANCEL_PATIENCE);
        }
    }
}

fn text<'a>(response: &'a Response<Body>, header: &str) -> Option<&'a str> {
    response.headers().get(header)?.to_str().ok()
}

fn unconfirmed(code: u8) -> Failure {
    Failure::Other(format!("it answered the confirmation with response code {code}"))
}
