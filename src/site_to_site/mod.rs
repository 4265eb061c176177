//! NiFi's Site-to-Site protocol over HTTP: what both ends share, and the client.
//!
//! A transaction is three requests. `POST` opens it, `…/flow-files` carries the FlowFiles, and `DELETE` ends it with a
//! [`code`]. Both ends work out a CRC-32 of the FlowFiles, and nothing counts unless the two agree.

mod chunks;
mod client;
mod codec;
mod credentials;
mod link;
mod transaction;

use serde::{Deserialize, Serialize};

pub use self::client::{Batch, Client, Settings, api_url};
pub use self::codec::{Decoded, Encoder, decode};
pub use self::credentials::Credentials;
pub use self::link::Failure;
pub use self::transaction::Transaction;
use crate::flowfile::FlowFile;

/// The only version of the HTTP transport that there is.
pub const VERSION: &str = "1";

pub mod header {
    pub const VERSION: &str = "x-nifi-site-to-site-protocol-version";
    /// In seconds.
    pub const TTL: &str = "x-nifi-site-to-site-server-transaction-ttl";
    pub const COMPRESSION: &str = "x-nifi-site-to-site-use-compression";
    pub const BATCH_COUNT: &str = "x-nifi-site-to-site-batch-count";
    pub const BATCH_SIZE: &str = "x-nifi-site-to-site-batch-size";
    /// In milliseconds.
    pub const BATCH_DURATION: &str = "x-nifi-site-to-site-batch-duration";
    pub const LOCATION_INTENT: &str = "x-location-uri-intent";
    /// Headrace's own: the checksum of what a server has sent, so that a client can check it before it commits.
    pub const CHECKSUM: &str = "x-headrace-checksum";
}

/// NiFi's response codes.
pub mod code {
    pub const PROPERTIES_OK: u8 = 1;
    pub const CONTINUE: u8 = 10;
    pub const CONFIRM: u8 = 12;
    pub const FINISHED: u8 = 13;
    pub const FINISHED_BUT_FULL: u8 = 14;
    pub const CANCEL: u8 = 15;
    pub const BAD_CHECKSUM: u8 = 19;
    pub const UNKNOWN_PORT: u8 = 200;
    pub const PORT_NOT_RUNNING: u8 = 201;
    pub const DESTINATION_FULL: u8 = 202;
    pub const ILLEGAL_PROPERTY: u8 = 231;
    pub const ABORT: u8 = 250;
}

/// The body of an answer about a transaction. NiFi's client refuses any further field.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Answer {
    pub flow_file_sent: usize,
    pub response_code: u8,
    pub message: Option<String>,
}

/// The kind of a server's port: clients send to an input port, and receive from an output port.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum PortKind {
    #[serde(rename = "input-ports")]
    Input,
    #[serde(rename = "output-ports")]
    Output,
}

impl PortKind {
    /// The URL of a port's transactions.
    pub fn transactions(self, api: &str, port: &str) -> String {
        format!("{api}/data-transfer/{}-ports/{}/transactions", self.word(), crate::net::path_segment(port))
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Output => "output",
        }
    }
}

/// Notes on a FlowFile that has arrived which peer it came from.
pub fn stamp(file: &mut FlowFile, host: &str, port: u16) {
    file.set("s2s.host", host);
    file.set("s2s.address", format!("{host}:{port}"));
}
