//! Keeps a group in step with the flow that `headrace serve` is given.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::engine::durable::{Canvas, Contexts, Error, Item, Kind, Result, Upload};
use crate::flow::origin::remove_state;
use crate::flow::{Definition, Parameters, single};

/// The group's note of what it was last started from. It is empty until a start has succeeded.
const SERVED: &str = "served";

/// Uploads and starts the flow the first time, and replaces and starts it when it or its parameters have changed.
pub fn deploy(canvas: &mut Canvas, definition: &Definition, parameters: &Parameters) -> Result<()> {
    let mut snapshot = definition.clone().into_snapshot();
    remove_state(&mut snapshot["flowContents"]);
    let digest = digest(&json!([snapshot, single::supplied(definition.flow(), parameters)]));
    let noted = |digest: &str| json!({Item::NOTES: {SERVED: digest}});
    let upload = Upload { definition, fields: noted(""), contexts: Contexts::Overwrite, parameters };

    let served = canvas.all(Kind::ProcessGroup).find(|group| group.definition[Item::NOTES][SERVED].is_string());
    let group = match served.cloned() {
        Some(group) if group.definition[Item::NOTES][SERVED] == digest => return Ok(()),
        Some(group) => {
            tracing::info!("the flow has changed, and replaces {}", group.component());
            // The state in the data directory is newer than any in the file.
            let stateless = Definition::from_json(snapshot).map_err(|error| Error::Invalid(error.to_string()))?;
            canvas.replace(&group.id, Upload { definition: &stateless, ..upload })?;
            group.id.clone()
        }
        None => canvas.upload("root", upload)?,
    };
    canvas.start_group(&group)?;
    canvas.update(&group, noted(&digest))
}

pub(super) fn digest(json: &Value) -> String {
    hex::encode(Sha256::digest(json.to_string()))
}
