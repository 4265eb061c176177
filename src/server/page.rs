//! Serves the web canvas. Its files hold no data, so they need no login.

use std::fs;
use std::path::Path;

use axum::http::{StatusCode, header};

use super::call::missing;
use super::{Answer, Reply, Route};

/// The page runs its own script and no other, talks to this server alone, and can turn no text into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const FILES: [(&str, &str, &str); 5] = [
    ("", "index.html", "text/html; charset=utf-8"),
    ("/canvas.js", "canvas.js", "text/javascript; charset=utf-8"),
    ("/canvas.css", "canvas.css", "text/css; charset=utf-8"),
    ("/icon.svg", "icon.svg", "image/svg+xml"),
    ("/licenses.txt", "licenses.txt", "text/plain; charset=utf-8"),
];

/// `folder` holds the built files.
pub fn routes(folder: &Path) -> Vec<Route> {
    let files = FILES.map(|(path, name, media_type)| {
        let file = folder.join(name);
        Route::new(&format!("GET {path}"), "", move |_| serve(&file, media_type))
    });
    let where_nifi_has_it =
        Route::new("GET /nifi", "", |_| Ok(Reply::text("").status(StatusCode::FOUND).header(header::LOCATION, "/")));
    files
        .into_iter()
        .chain([where_nifi_has_it])
        .map(|route| Route { is_page: true, ..route.open().outside() })
        .collect()
}

fn serve(file: &Path, media_type: &str) -> Answer {
    let body = fs::read(file).map_err(|_| missing("canvas in this installation"))?;
    Ok(Reply::new(media_type, body)
        .header(header::CONTENT_SECURITY_POLICY, POLICY)
        .header(header::REFERRER_POLICY, "same-origin"))
}
