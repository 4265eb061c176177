//! Describes the table of routes in OpenAPI 3.

use serde_json::{Value, json};

use super::{PREFIX, Route};

pub fn document(routes: &[Route]) -> Value {
    let mut paths = json!({});
    for route in routes.iter().filter(|route| !route.is_for_nodes() && !route.is_page) {
        paths[&route.path][route.method.as_str().to_lowercase()] = operation(route);
    }
    json!({
        "openapi": "3.0.3",
        "info": {
            "title": "Headrace",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "The routes of Apache NiFi's REST API that Headrace serves. Bodies are NiFi's entities.",
        },
        "paths": paths,
        "security": [{"token": []}, {"password": []}],
        "components": {"securitySchemes": {
            "token": {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"},
            "password": {"type": "http", "scheme": "basic"},
        }},
    })
}

fn operation(route: &Route) -> Value {
    let segments: Vec<_> = route.path.trim_start_matches(PREFIX).split('/').skip(1).collect();
    let parameter = |name: &str, place: &str| json!({"name": name, "in": place, "required": place == "path", "schema": {"type": "string"}});
    let in_path = segments.iter().filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let in_query = route.query.iter().map(|name| parameter(name, "query"));
    let parameters: Value = in_path.map(|name| parameter(name, "path")).chain(in_query).collect();
    let name = format!("{}-{}", route.method.as_str().to_lowercase(), segments.join("-")).replace(['{', '}'], "");
    let mut operation = json!({
        "operationId": name,
        "tags": [segments[0]],
        "summary": route.summary,
        "parameters": parameters,
        "responses": {
            "2XX": {"description": "It was done."},
            "default": {"description": "Why it was refused.", "content": {"text/plain": {"schema": {"type": "string"}}}},
        },
    });
    if let Some(media_type) = route.takes {
        operation["requestBody"] = json!({"required": true, "content": {media_type: {"schema": {"type": "object"}}}});
    }
    if !route.needs_login {
        operation["security"] = json!([]);
    }
    operation
}
