//! Serves an axum router from a thread of its own, so that its owner needs no async runtime.
//!
//! Handlers share that one thread. Whatever blocks goes through `tokio::task::spawn_blocking`.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::DefaultBodyLimit;
use axum::http::{Request, StatusCode};
use axum::response::IntoResponse;
use http_body_util::Limited;
use hyper::body::{Body as _, Incoming};
use hyper::server::conn::http1;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use hyper_util::service::TowerToHyperService;
use rustls::ServerConfig;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use super::Names;

/// Idle threads take requests in turn, so with a long life a steady poller would keep all those of a past burst.
const THREAD_IDLE: Duration = Duration::from_millis(500);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// The pause after a failure to accept, such as having no descriptor left.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Listen {
    pub address: SocketAddr,
    /// From [`Tls::server`](super::Tls::server).
    pub tls: Option<Arc<ServerConfig>>,
    /// A body that declares more bytes gets 413 at once, and one that turns out to have more fails as it is read.
    pub max_body: usize,
    /// Further connections wait to be accepted.
    pub max_connections: usize,
    /// How long a connection may go without sending a request's head.
    pub idle: Duration,
    /// How long requests in progress may take once the server is dropped.
    pub grace: Duration,
}

impl Listen {
    pub fn on(address: SocketAddr) -> Self {
        let (idle, grace) = (Duration::from_secs(60), Duration::from_secs(10));
        Self { address, tls: None, max_body: 16 << 20, max_connections: 512, idle, grace }
    }
}

/// Who sent a request. A handler takes it as `Extension<Peer>`.
#[derive(Debug, Clone)]
pub struct Peer {
    pub address: SocketAddr,
    pub secure: bool,
    /// The names in the client's certificate, which has been verified.
    pub certificate: Option<Arc<Names>>,
}

/// A running server. Dropping it closes the port and waits for the requests in progress.
pub struct Server {
    address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// The port is open when this returns.
    pub fn start(router: Router, listen: Listen) -> io::Result<Self> {
        let refused =
            |error: io::Error| io::Error::new(error.kind(), format!("cannot listen on {}: {error}", listen.address));
        let listener = std::net::TcpListener::bind(listen.address).map_err(refused)?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let runtime =
            tokio::runtime::Builder::new_current_thread().thread_keep_alive(THREAD_IDLE).enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            TcpListener::from_std(listener)?
        };
        let site = Site { router: TowerToHyperService::new(router.layer(DefaultBodyLimit::disable())), listen };
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().name(format!("http {}", address.port())).spawn(move || {
            runtime.block_on(Arc::new(site).accept(listener, stopped));
            runtime.shutdown_background();
        })?;
        Ok(Self { address, running: Some((stop, thread)) })
    }

    /// With the port that the system chose, if 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

struct Site {
    router: TowerToHyperService<Router>,
    listen: Listen,
}

/// Plain or TLS, so that hyper is compiled once.
trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

impl Site {
    async fn accept(self: Arc<Self>, listener: TcpListener, mut stopped: oneshot::Receiver<()>) {
        let (connections, places) = (GracefulShutdown::new(), Arc::new(Semaphore::new(self.listen.max_connections)));
        loop {
            let next = async { (places.clone().acquire_owned().await, listener.accept().await) };
            let (place, accepted) = tokio::select! {
                next = next => next,
                _ = &mut stopped => break,
            };
            let Ok((socket, address)) = accepted else {
                sleep(ACCEPT_PAUSE).await;
                continue;
            };
            let serving = self.clone().serve(socket, address, connections.watcher());
            tokio::spawn(async move {
                if let Err(error) = serving.await {
                    tracing::debug!("the connection from {address} ended: {error}");
                }
                drop(place);
            });
        }
        drop(listener);
        let _ = timeout(self.listen.grace, connections.shutdown()).await;
    }

    async fn serve(self: Arc<Self>, socket: TcpStream, address: SocketAddr, watcher: Watcher) -> io::Result<()> {
        socket.set_nodelay(true)?;
        let mut peer = Peer { address, secure: self.listen.tls.is_some(), certificate: None };
        let stream: Box<dyn Stream> = match self.listen.tls.clone() {
            None => Box::new(socket),
            Some(tls) => {
                let stream = timeout(HANDSHAKE_TIMEOUT, TlsAcceptor::from(tls).accept(socket)).await??;
                let leaf = stream.get_ref().1.peer_certificates().and_then(<[_]>::first);
                peer.certificate = leaf.and_then(|leaf| Names::of(leaf).ok()).map(Arc::new);
                Box::new(stream)
            }
        };
        let (idle, limit) = (self.listen.idle, self.listen.max_body);
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(peer.clone());
            let fits = request.body().size_hint().lower() <= limit as u64;
            let answer = fits.then(|| self.router.call(request.map(|body| Body::new(Limited::new(body, limit)))));
            async move {
                let Some(answer) = answer else {
                    let refusal = format!("the body is over the limit of {limit} bytes\n");
                    return Ok((StatusCode::PAYLOAD_TOO_LARGE, refusal).into_response());
                };
                answer.await
            }
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(idle);
        watcher.watch(http.serve_connection(TokioIo::new(stream), service)).await.map_err(io::Error::other)
    }
}
