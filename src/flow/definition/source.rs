//! Gets a definition's bytes from a file, a URL or a gzip stream, never more than the limit.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use flate2::read::MultiGzDecoder;
use ureq::http::Uri;

use super::{MAX_BYTES, Unreadable};
use crate::net::{self, Tls};

const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(30);
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Unreadable> {
    let failed = |cause| Unreadable::File { path: path.to_owned(), cause };
    read_bounded(File::open(path).map_err(failed)?, failed)
}

pub(super) fn fetch(url: &str, tls: &Tls) -> Result<Vec<u8>, Unreadable> {
    let url: Uri = url.parse().map_err(|_| Unreadable::Url)?;
    let (Some("http" | "https"), Some(host)) = (url.scheme_str(), url.host()) else {
        return Err(Unreadable::Url);
    };
    // Only the host is named, because the rest of a URL may hold a password or a token.
    let failed = |cause: String| Unreadable::Download { host: host.to_owned(), cause };
    let config = net::agent_config().http_status_as_error(true).timeout_global(Some(DOWNLOAD_TIMEOUT));
    let response = net::agent(config, tls).get(&url).call().map_err(|error| failed(net::explain(&error)))?;
    read_bounded(response.into_body().into_reader(), |error| failed(error.to_string()))
}

pub(super) fn decompress(bytes: &[u8]) -> Result<Cow<'_, [u8]>, Unreadable> {
    if bytes.len() as u64 > MAX_BYTES {
        Err(Unreadable::TooLarge)
    } else if bytes.starts_with(GZIP_MAGIC) {
        read_bounded(MultiGzDecoder::new(bytes), Unreadable::Gzip).map(Cow::Owned)
    } else {
        Ok(Cow::Borrowed(bytes))
    }
}

fn read_bounded(reader: impl Read, failed: impl FnOnce(io::Error) -> Unreadable) -> Result<Vec<u8>, Unreadable> {
    let mut bytes = Vec::new();
    let length = reader.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
    if length as u64 > MAX_BYTES { Err(Unreadable::TooLarge) } else { Ok(bytes) }
}
