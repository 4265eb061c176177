//! The server's side of Site-to-Site: the ports that allow remote access, and transactions on them.

mod directory;
mod transactions;
mod transfer;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::http::{HeaderName, StatusCode};
use serde_json::json;

use self::transactions::Transactions;
use super::{Call, Refusal, Reply, Route};
use crate::engine::durable;
use crate::site_to_site::{Answer, PortKind, VERSION, code, header};

type Outcome = Result<Reply, Declined>;
type Step = fn(&Call, &Transactions, PortKind) -> Outcome;

/// A transaction that hears nothing for `ttl` is cancelled.
pub fn routes(ttl: Duration) -> io::Result<Vec<Route>> {
    if ttl < Duration::from_secs(2) {
        // Clients are told whole seconds, and NiFi's extends a transaction after half of them.
        return Err(io::Error::other("a transaction's time to live must be 2 seconds or more"));
    }
    let transactions = Transactions::start(ttl)?;
    let route = |line: &str, summary: &str, kind: PortKind, step: Step| {
        let transactions = Arc::clone(&transactions);
        Route::new(line, summary, move |call| {
            let reply = step(call, &transactions, kind).unwrap_or_else(Declined::into_reply);
            let reply = reply.header(HeaderName::from_static(header::VERSION), VERSION);
            Ok(reply.header(HeaderName::from_static(header::TTL), &ttl.as_secs().to_string()))
        })
        .bodiless()
        .unlogged()
    };
    let mut routes = vec![
        Route::new("GET /site-to-site", "Lists the ports that allow remote access", directory::details),
        Route::new("GET /site-to-site/peers", "Names the one node that exchanges FlowFiles", directory::peers),
    ];
    for kind in [PortKind::Input, PortKind::Output] {
        let all = format!("/data-transfer/{}-ports/{{portId}}/transactions", kind.word());
        let one = format!("{all}/{{transactionId}}");
        routes.extend([
            route(&format!("POST {all}"), "Opens a transaction", kind, transfer::open),
            route(&format!("PUT {one}"), "Keeps a transaction from expiring", kind, transfer::extend),
            route(&format!("DELETE {one}"), "Confirms or cancels a transaction", kind, transfer::end)
                .query(&["responseCode", "checksum"]),
            match kind {
                PortKind::Input => route(&format!("POST {one}/flow-files"), "Takes FlowFiles", kind, transfer::receive)
                    .takes("application/octet-stream")
                    .limit(u64::MAX),
                PortKind::Output => route(&format!("GET {one}/flow-files"), "Gives FlowFiles", kind, transfer::send),
            },
        ]);
    }
    Ok(routes)
}

fn answer(response_code: u8, flow_file_sent: usize, message: Option<String>) -> Reply {
    Reply::json(&json!(Answer { flow_file_sent, response_code, message }))
}

/// A refusal with the response code by which a client decides what to do next.
struct Declined {
    status: StatusCode,
    code: u8,
    message: String,
}

impl Declined {
    fn new(status: StatusCode, code: u8, message: impl ToString) -> Self {
        Self { status, code, message: message.to_string() }
    }

    fn invalid(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, code::ABORT, message)
    }

    fn into_reply(self) -> Reply {
        answer(self.code, 0, Some(self.message)).status(self.status)
    }
}

impl From<durable::Error> for Declined {
    fn from(error: durable::Error) -> Self {
        let Refusal { status, message } = error.into();
        match status {
            StatusCode::NOT_FOUND => Self::new(status, code::UNKNOWN_PORT, message),
            _ if status.is_client_error() => {
                Self::new(StatusCode::SERVICE_UNAVAILABLE, code::PORT_NOT_RUNNING, message)
            }
            _ => Self::new(status, code::ABORT, message),
        }
    }
}

impl From<io::Error> for Declined {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::InvalidData {
            Self::invalid(error)
        } else {
            durable::Error::from(error).into()
        }
    }
}
