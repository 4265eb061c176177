//! The steps of a transaction.

use std::io::Write;
use std::time::Duration;

use axum::http::header::LOCATION;
use axum::http::{HeaderName, StatusCode};

use super::transactions::{Stage, Terms, Transaction, Transactions};
use super::{Declined, Outcome, answer, directory};
use crate::engine::durable::{Error, Id, Kind, Scheduled, Size};
use crate::flowfile::{Content, FlowFile};
use crate::server::{Call, Reply};
use crate::site_to_site::{Decoded, Encoder, PortKind, code, decode, header, stamp};

/// The most that an output port gives in one transaction, whatever the client asks for.
const BATCH: Size = Size { files: 10_000, bytes: 64 << 20 };

pub(super) fn open(call: &Call, transactions: &Transactions, kind: PortKind) -> Outcome {
    if given(call, header::VERSION).parse::<u32>().unwrap_or(0) == 0 {
        return Err(Declined::invalid(format!("the request needs a version in {}", header::VERSION)));
    }
    let files = requested(call, header::BATCH_COUNT, BATCH.files)?;
    let batch = Size { files, bytes: requested(call, header::BATCH_SIZE, BATCH.bytes)? };
    let port = running_port(call, kind)?;
    if kind == PortKind::Input && !call.engine().await_room(&port, Duration::ZERO)? {
        let message = "the port's destination is full";
        return Err(Declined::new(StatusCode::SERVICE_UNAVAILABLE, code::DESTINATION_FULL, message));
    }
    let compressed = given(call, header::COMPRESSION).eq_ignore_ascii_case("true");
    let id = transactions.open(Terms { port, kind, user: call.user.clone(), compressed, batch })?;
    let reply = answer(code::PROPERTIES_OK, 0, None).status(StatusCode::CREATED);
    let reply = reply.header(HeaderName::from_static(header::LOCATION_INTENT), "transaction-url");
    Ok(reply.header(LOCATION, &url(call, kind, &id)))
}

pub(super) fn extend(call: &Call, transactions: &Transactions, kind: PortKind) -> Outcome {
    let reply = answer(code::CONTINUE, 0, None);
    transactions.with(call, kind, |transaction| match transaction.stage {
        Stage::Sent { checksum, .. } => reply.header(HeaderName::from_static(header::CHECKSUM), &checksum.to_string()),
        _ => reply,
    })
}

/// Answers with the checksum. The FlowFiles enter the flow only when the client has confirmed it.
pub(super) fn receive(call: &Call, transactions: &Transactions, kind: PortKind) -> Outcome {
    exchange(call, transactions, kind, |terms| {
        let Decoded { mut files, checksum } = decode(&mut call.body.reader()?, terms.compressed)?;
        if files.is_empty() {
            return Err(Declined::invalid("the request has no FlowFile"));
        }
        let address = call.peer.address.ip().to_canonical();
        let host = dns_lookup::lookup_addr(&address).unwrap_or_else(|_| address.to_string());
        files.iter_mut().for_each(|file| stamp(file, &host, call.peer.address.port()));
        Ok((Reply::text(checksum).status(StatusCode::ACCEPTED), Some(Stage::Received(files))))
    })
}

/// Answers with FlowFiles. They go back to their queue unless the client confirms them.
pub(super) fn send(call: &Call, transactions: &Transactions, kind: PortKind) -> Outcome {
    exchange(call, transactions, kind, |terms| {
        let Some(delivery) = call.engine().take(&terms.port, terms.batch, Duration::ZERO)? else {
            // A client that is given nothing does not end its transaction.
            return Ok((Reply::text(""), None));
        };
        let mut encoder = Encoder::new(delivery.files().map(FlowFile::snapshot), terms.compressed);
        let body = Content::write(|body| {
            loop {
                match &encoder.next_block()?[..] {
                    [] => return Ok::<_, std::io::Error>(()),
                    block => body.write_all(block)?,
                }
            }
        })?;
        let checksum = encoder.checksum();
        drop(encoder);
        let reply = Reply::new("application/octet-stream", body).status(StatusCode::ACCEPTED);
        Ok((reply, Some(Stage::Sent { delivery, checksum })))
    })
}

/// The answer to a confirmation waits until its outcome is on disk.
pub(super) fn end(call: &Call, transactions: &Transactions, kind: PortKind) -> Outcome {
    let asked = call.query("responseCode").and_then(|code| code.parse().ok());
    let asked = asked.filter(|asked| [code::CONFIRM, code::CANCEL, code::BAD_CHECKSUM].contains(asked));
    let asked = asked.ok_or_else(|| Declined::invalid("responseCode must be 12, 15 or 19"))?;
    let Transaction { terms, stage, .. } = transactions.remove(call, kind)?;
    let uri = url(call, kind, &call.parts[1]) + "/flow-files";
    match stage {
        _ if asked != code::CONFIRM => Ok(answer(code::CANCEL, 0, Some("the transaction is cancelled".into()))),
        Stage::Opened | Stage::Busy => Err(Declined::invalid("the transaction has no FlowFiles to confirm")),
        Stage::Received(files) => {
            let count = files.len();
            call.engine().send(&terms.port, files, &uri)?;
            let has_room = call.engine().await_room(&terms.port, Duration::ZERO).unwrap_or(false);
            Ok(answer(if has_room { code::FINISHED } else { code::FINISHED_BUT_FULL }, count, None))
        }
        Stage::Sent { checksum, .. } if call.query("checksum") != Some(checksum.to_string().as_str()) => {
            let message = format!("the checksum of what was sent is {checksum}; the FlowFiles stay here");
            Err(Declined::new(StatusCode::BAD_REQUEST, code::BAD_CHECKSUM, message))
        }
        Stage::Sent { delivery, .. } => {
            let count = delivery.files().len();
            delivery.acknowledge(&uri);
            call.engine().sync()?;
            Ok(answer(code::CONFIRM, count, None))
        }
    }
}

/// Does a transaction's one transfer. If that fails, or gives no next stage, the transaction is over.
fn exchange(
    call: &Call,
    transactions: &Transactions,
    kind: PortKind,
    transfer: impl FnOnce(Terms) -> Result<(Reply, Option<Stage>), Declined>,
) -> Outcome {
    let terms = transactions.with(call, kind, |transaction| {
        matches!(transaction.stage, Stage::Opened).then(|| {
            transaction.stage = Stage::Busy;
            transaction.terms.clone()
        })
    })?;
    match transfer(terms.ok_or_else(|| Declined::invalid("the transaction has had its FlowFiles already"))?) {
        Ok((reply, Some(stage))) => {
            transactions.with(call, kind, |transaction| transaction.stage = stage).map(|()| reply)
        }
        over => {
            drop(transactions.remove(call, kind));
            over.map(|(reply, _)| reply)
        }
    }
}

fn running_port(call: &Call, kind: PortKind) -> Result<Id, Error> {
    let canvas = call.canvas();
    let port = canvas.get_as(if kind == PortKind::Input { Kind::InputPort } else { Kind::OutputPort }, call.id())?;
    if !directory::is_public(port) {
        return Err(Error::NotFound(format!("port {} that allows remote access", port.id)));
    }
    let problem = match (kind, canvas.connections("source", &port.id).next()) {
        _ if port.scheduled != Scheduled::Running => "is not running",
        (PortKind::Input, None) => "has no connection that leads on",
        (PortKind::Output, Some(_)) => "has a connection that takes its FlowFiles",
        _ => return Ok(port.id.clone()),
    };
    Err(Error::Conflict(format!("{} {problem}", port.component())))
}

/// A batch setting, where zero or none asks for the most.
fn requested(call: &Call, name: &'static str, most: u64) -> Result<u64, Declined> {
    match given(call, name) {
        "" | "0" => Ok(most),
        text => text.parse::<u64>().map(|asked| asked.clamp(1, most)).map_err(|_| {
            Declined::new(StatusCode::BAD_REQUEST, code::ILLEGAL_PROPERTY, format!("{name} is not a number"))
        }),
    }
}

fn given<'a>(call: &'a Call, name: &'static str) -> &'a str {
    call.header(HeaderName::from_static(name))
}

fn url(call: &Call, kind: PortKind, transaction: &str) -> String {
    let all = kind.transactions(&directory::base(call), call.id());
    format!("{all}/{transaction}")
}
