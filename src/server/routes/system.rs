//! The server itself: its health, its version and its machine.

use std::sync::atomic::Ordering;

use axum::http::StatusCode;
use serde_json::json;

use crate::engine::durable::Moment;
use crate::platform::files::disk_space;
use crate::server::call::ok;
use crate::server::dto::units;
use crate::server::{Answer, Call, NIFI_VERSION, Refusal, Reply, Route, openapi};

const BUILD: &str = concat!("headrace-", env!("CARGO_PKG_VERSION"));

pub fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /health/live", "Answers while the process serves", |_| Ok(Reply::text("live\n")))
            .open()
            .outside(),
        Route::new("GET /health/ready", "Answers 200 once the flow runs and can commit", ready).open().outside(),
        Route::new("GET /openapi.json", "Describes these routes", |call| ok(openapi::document(&call.api.routes))),
        Route::new("GET /flow/about", "Names the server and the API's version", |call| {
            let uri = format!("{}/", call.base);
            ok(
                json!({"about": {"title": "Headrace", "version": NIFI_VERSION, "buildTag": BUILD, "uri": uri, "timezone": "UTC"}}),
            )
        }),
        Route::new("GET /system-diagnostics", "Describes the machine", diagnostics),
    ]
}

/// It does without the canvas, which is held for as long as a Python environment takes to install.
fn ready(call: &Call) -> Answer {
    let refuse = |why: &str| Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, why));
    if !call.api.ready.load(Ordering::Relaxed) {
        refuse("the flow is starting or stopping\n")
    } else if call.engine().status().commits.trouble.is_some() {
        refuse("the data directory cannot be written\n")
    } else if call.api.cluster.as_ref().is_some_and(|cluster| !cluster.is_wanted()) {
        refuse("this node has been disconnected from its cluster\n")
    } else {
        Ok(Reply::text("ready\n"))
    }
}

fn diagnostics(call: &Call) -> Answer {
    let ((free, total), now) = (disk_space(call.engine().path())?, Moment::now());
    let used = total.saturating_sub(free);
    let mut storage = json!({"identifier": "default", "utilization": format!("{}.0%", used * 100 / total.max(1))});
    for (name, bytes) in [("freeSpace", free), ("totalSpace", total), ("usedSpace", used)] {
        storage[name] = units::bytes(bytes).into();
        storage[format!("{name}Bytes")] = bytes.into();
    }
    let version = json!({
        "niFiVersion": NIFI_VERSION,
        "buildTag": BUILD,
        "osName": std::env::consts::OS,
        "osArchitecture": std::env::consts::ARCH,
    });
    let snapshot = json!({
        "availableProcessors": std::thread::available_parallelism().map_or(1, usize::from),
        "uptime": units::duration(now.since(call.api.started)),
        "statsLastRefreshed": units::time(now),
        "flowFileRepositoryStorageUsage": storage,
        "contentRepositoryStorageUsage": [storage],
        "provenanceRepositoryStorageUsage": [storage],
        "garbageCollection": [],
        "versionInfo": version,
    });
    ok(json!({"systemDiagnostics": {"aggregateSnapshot": snapshot}}))
}
