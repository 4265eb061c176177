//! Takes a request from the server's one async thread to a handler that may block, and its reply back.

use std::io::{self, Read};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::Extension;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use axum::response::Response;
use hyper::body::Frame;
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

use super::call::{Result, header_text, missing};
use super::incoming::Incoming;
use super::{Answer, Api, Call, PREFIX, Refusal, Reply, Route, cluster, guard};
use crate::flowfile::{Content, new_uuid};
use crate::net::Peer;

const CHUNK: u64 = 256 << 10;
/// No answer is cached, framed or run by a browser. FlowFiles' content is anybody's.
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'; sandbox"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::X_FRAME_OPTIONS, "DENY"),
];

pub async fn serve(State(api): State<Arc<Api>>, Extension(peer): Extension<Peer>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let answer = spawn_blocking(move || answer(&api, peer, head, body)).await;
    let failed = |_| Err(Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "the request failed; see the server's log"));
    respond(answer.unwrap_or_else(failed).unwrap_or_else(|refusal| {
        let reply = Reply::text(&refusal).status(refusal.status);
        match refusal.status {
            StatusCode::UNAUTHORIZED => reply.header(header::WWW_AUTHENTICATE, "Bearer"),
            _ => reply,
        }
    }))
}

fn answer(api: &Arc<Api>, peer: Peer, mut head: Parts, body: Body) -> Answer {
    let found = find(&api.routes, &head.method, head.uri.path());
    if found.as_ref().is_ok_and(|(route, _)| route.is_page) {
        // Another site may link to the canvas.
        head.headers.remove("sec-fetch-site");
    }
    let node = api.cluster.as_ref().map_or(Ok(None), |cluster| cluster::sender(cluster, &peer, &head))?;
    let passed_on = |name: &str| header_text(&head.headers, name).filter(|_| node.is_some());
    let base = match node {
        Some(_) => passed_on(cluster::BASE).unwrap_or(PREFIX).to_owned(),
        None => format!("{}{PREFIX}", guard::own_origin(&head.headers, peer.secure, &api.hosts)?),
    };
    let ticket = passed_on(cluster::TICKET).map_or_else(new_uuid, Into::into);
    let is_open = found.as_ref().is_ok_and(|(route, _)| !route.needs_login);
    let user = if is_open || node.is_some() { String::new() } else { api.login.identify(&peer, &head.headers)? };
    let (route, parts) = found?;
    if route.is_for_nodes() && node.is_none() {
        return Err(Refusal::new(StatusCode::FORBIDDEN, "only another node of the cluster may call this"));
    }
    let query = form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
    let mut stream = Incoming::new(body);
    let body = if route.streamed { Content::default() } else { stream.whole(route.limit)? };
    let (headers, stream) = (head.headers, stream.into());
    let call = Call { api: api.clone(), peer, user, base, headers, parts, query, body, stream, node, ticket };
    let answer = match api.cluster.as_deref().filter(|_| call.node.is_none()) {
        Some(cluster) => {
            let target = head.uri.path_and_query().map_or("", |it| it.as_str());
            cluster::Spread { cluster, route, call: &call, target }.answer()
        }
        None => (route.handler)(&call),
    };
    if head.method != Method::GET && !is_open && call.node.is_none() && route.logged {
        let status = answer.as_ref().map_or_else(|refusal| refusal.status, |reply| reply.status);
        tracing::info!(user = call.user, status = status.as_u16(), "{} {}", head.method, head.uri.path());
    }
    answer
}

/// Of the routes that match, the one with the fewest braces.
fn find<'a>(routes: &'a [Route], method: &Method, path: &str) -> Result<(&'a Route, Vec<String>)> {
    let matching: Vec<_> = routes.iter().filter_map(|route| Some((route, route.parts(path)?))).collect();
    if matching.is_empty() {
        return Err(missing(format!("route {path} in Headrace; {PREFIX}/openapi.json lists those that it has")));
    }
    let allowed = matching.into_iter().filter(|(route, _)| route.method == *method);
    let refusal = || Refusal::new(StatusCode::METHOD_NOT_ALLOWED, format!("Headrace has no {method} for {path}"));
    allowed.min_by_key(|(_, parts)| parts.len()).ok_or_else(refusal)
}

fn respond(Reply { status, mut headers, body }: Reply) -> Response {
    headers.insert(header::CONTENT_LENGTH, body.len().into());
    for (name, value) in HEADERS {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
    let mut response = Response::new(match body.as_slice() {
        Some(bytes) => Body::from(bytes.to_vec()),
        None => Body::new(Chunks::of(body)),
    });
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    response
}

/// Content in a file, read as fast as the client takes it.
struct Chunks(mpsc::Receiver<io::Result<Bytes>>);

impl Chunks {
    fn of(content: Content) -> Self {
        let (sender, receiver) = mpsc::channel(2);
        spawn_blocking(move || {
            let send_all = || -> io::Result<()> {
                let mut reader = content.reader()?;
                loop {
                    let mut chunk = Vec::new();
                    let length = reader.by_ref().take(CHUNK).read_to_end(&mut chunk)?;
                    if length == 0 || sender.blocking_send(Ok(Bytes::from(chunk))).is_err() {
                        return Ok(());
                    }
                }
            };
            if let Err(error) = send_all() {
                drop(sender.blocking_send(Err(error)));
            }
        });
        Self(receiver)
    }
}

impl hyper::body::Body for Chunks {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        self.0.poll_recv(context).map(|chunk| chunk.map(|chunk| chunk.map(Frame::data)))
    }
}
