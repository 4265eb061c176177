//! Watching a flow cheaply. NiFi has no such routes.

use std::io::Read;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use crate::engine::durable::Totals;
use crate::server::call::{invalid, ok};
use crate::server::{Answer, Call, Reply, Route};

const SAMPLE_WAIT: Duration = Duration::from_secs(1);
const SAMPLE_BYTES: u64 = 1 << 20;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /flow/process-groups/{id}/totals", "Gets the running totals of what is in a group", totals)
            .query(&["recursive"]),
        Route::new("GET /flowfile-queues/{id}/sample", "Waits a second for a FlowFile to enter, and shows it", sample)
            .query(&["bytes"]),
    ]
}

fn totals(call: &Call) -> Answer {
    let (mut canvas, status, bulletins) = (call.canvas(), call.engine().status(), call.api.bulletins());
    let totals = Totals::of(&mut canvas, &status, &bulletins, call.id(), call.flag("recursive"))?;
    drop(canvas);
    Ok(Reply::new("application/json", serde_json::to_vec(&totals).expect("totals are plain data")))
}

fn sample(call: &Call) -> Answer {
    let most = call.number("bytes")?.unwrap_or(1024);
    if most > SAMPLE_BYTES {
        return Err(invalid(format!("bytes is over the limit of {SAMPLE_BYTES}")));
    }
    let Some((attributes, content)) = call.engine().sample(&call.id().into(), SAMPLE_WAIT)? else {
        return ok(json!({"flowFile": null}));
    };
    let mut head = Vec::new();
    content.reader()?.take(most).read_to_end(&mut head)?;
    let attributes: Value = attributes.iter().map(|(name, it)| (name.to_string(), json!(it))).collect();
    let (size, head) = (content.len(), BASE64_STANDARD.encode(head));
    ok(json!({"flowFile": {"uuid": attributes["uuid"], "size": size, "attributes": attributes, "content": head}}))
}
