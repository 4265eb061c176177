//! Flow definitions: downloading a group, uploading one, and replacing one.

use axum::http::header;
use serde_json::{Value, json};

use super::components::edited;
use crate::engine::durable::{Canvas, Contexts, Id, Kind, Upload};
use crate::flow::definition::MAX_BYTES;
use crate::flow::{Definition, Parameters};
use crate::server::call::{Result, created, invalid, joined, ok, text};
use crate::server::dto::View;
use crate::server::dto::revisions::{self, Revision};
use crate::server::requests::{self, Ticket};
use crate::server::{Answer, Call, Reply, Route, multipart};

const STRATEGY: &str = "parameterContextHandlingStrategy";

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        Route::new("GET /process-groups/{id}/download", "Gives a group's flow definition", download)
            .query(&["includeComponentState", "includeReferencedServices"]),
        Route::new("POST /process-groups/{id}/process-groups/upload", "Adds a file's flow as a new group", upload)
            .takes("multipart/form-data")
            .query(&[STRATEGY])
            .limit(MAX_BYTES),
        Route::new("POST /process-groups/{id}/process-groups/import", "Adds a flow as a new group", import)
            .query(&[STRATEGY])
            .limit(MAX_BYTES),
        Route::new("POST /process-groups/{id}/replace-requests", "Makes a group match a flow", request_replacement)
            .limit(MAX_BYTES),
        Route::new("PUT /process-groups/{id}/flow-contents", "Makes a group match a flow", |call| {
            ok(json!({"processGroupRevision": replace(call)?}))
        })
        .limit(MAX_BYTES),
    ];
    routes.extend(requests::routes("/process-groups/replace-requests", "a replacement"));
    routes
}

fn download(call: &Call) -> Answer {
    let (with_state, with_services) = (call.flag("includeComponentState"), call.flag("includeReferencedServices"));
    Ok(as_file(&call.canvas().export(call.id(), with_state, with_services)?))
}

pub fn as_file(flow: &Value) -> Reply {
    let name: String = text(&flow["flowContents"]["name"]).replace(char::is_whitespace, "_");
    Reply::json(flow).attachment(&format!("{name}.json"))
}

fn upload(call: &Call) -> Answer {
    let body = call.body.bytes()?;
    let form = multipart::fields(call.header(header::CONTENT_TYPE), &body);
    let form = form.ok_or_else(|| invalid("the body is not whole multipart/form-data"))?;
    let field = |name: &str| form.get(name).map(|bytes| String::from_utf8_lossy(bytes));
    let coordinate = |name: &str| {
        let number = field(name).map_or(Some(0.0), |text| text.trim().parse::<f64>().ok().filter(|it| it.is_finite()));
        number.ok_or_else(|| invalid(format!("{name} is not a number")))
    };
    let position = json!({"x": coordinate("positionX")?, "y": coordinate("positionY")?});
    let definition = Definition::from_bytes(form.get("file").ok_or_else(|| invalid("the form has no file"))?)?;
    let revision = Revision::from_dto(&json!({"version": 0, "clientId": field("clientId")}))?;
    answer(call, &revision, &definition, placing(&json!(field("groupName")), &position))
}

fn import(call: &Call) -> Answer {
    let mut body = call.json()?;
    let revision = Revision::from_dto(&json!({"version": 0, "clientId": body["revisionDTO"]["clientId"]}))?;
    let definition = Definition::from_json(body["flowSnapshot"].take())?;
    answer(call, &revision, &definition, placing(&body["groupName"], &body["positionDTO"]))
}

/// The fields of a new group that the client has chosen.
pub fn placing(name: &Value, position: &Value) -> Value {
    let name = (!text(name).trim().is_empty()).then(|| ("name", name.clone()));
    let position = position["x"].as_f64().zip(position["y"].as_f64());
    name.into_iter().chain(position.map(|(x, y)| ("position", json!({"x": x, "y": y})))).collect()
}

fn answer(call: &Call, revision: &Revision, definition: &Definition, fields: Value) -> Answer {
    let mut canvas = call.canvas();
    let id = add(call, &mut canvas, definition, fields)?;
    created(edited(View::after(call, canvas), revision, &id)?)
}

/// Uploads into the call's group.
pub fn add(call: &Call, canvas: &mut Canvas, definition: &Definition, fields: Value) -> Result<Id> {
    let contexts = match call.query(STRATEGY) {
        None | Some("KEEP_EXISTING") => Contexts::Keep,
        Some("REPLACE") => Contexts::Separate,
        Some(_) => return Err(invalid(format!("{STRATEGY} must be KEEP_EXISTING or REPLACE"))),
    };
    Ok(canvas.upload(call.id(), Upload { definition, fields, contexts, parameters: &Parameters::default() })?)
}

fn request_replacement(call: &Call) -> Answer {
    let (revision, ticket) = (replace(call)?, Ticket::new(call, "/process-groups/replace-requests"));
    let request = joined(ticket.complete(), json!({"processGroupId": call.id()}));
    ticket.finish(call, json!({"request": request, "processGroupRevision": revision}))
}

/// Gives the group's new revision.
fn replace(call: &Call) -> Result<Value> {
    let mut body = call.json()?;
    let revision = Revision::from_dto(&body["processGroupRevision"])?;
    let definition = &Definition::from_json(body["versionedFlowSnapshot"].take())?;
    let mut canvas = call.canvas();
    let group = canvas.get_as(Kind::ProcessGroup, call.id())?.clone();
    revision.check(call, &group)?;
    let parameters = &Parameters::default();
    canvas.replace(&group.id, Upload { definition, fields: json!({}), contexts: Contexts::Keep, parameters })?;
    revision.record(call, &canvas, &group.id);
    Ok(revisions::dto(call, canvas.get(&group.id)?))
}
