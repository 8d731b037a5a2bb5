//! The pages and the socket, on a thread of their own. A page can run Lua, so only this machine
//! is listened to, and only those who know the token are answered.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::JoinHandle;

use axum::Router;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use futures_util::{SinkExt, StreamExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::outbox::TabOutbox;
use super::request::Envelope;
use crate::app::Error;
use crate::app::token::{is_token, new_token};

macro_rules! pages {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../page/", $name)))),*] };
}

const PAGES: &[(&str, &str)] = pages!(
    "index.html" "style.css" "camera.js" "connection.js" "console.js" "debug.js" "dom.js" "drafts.js" "edit.js" "jobs.js"
    "labels.js" "layers.js" "main.js" "messages.js" "navigation.js" "picking.js" "renderer.js" "shaders.js"
    "bots.js" "notices.js" "problems.js" "route.js" "sound.js" "state.js" "timeline.js" "toolbar.js" "vector.js" "walk.js"
);
const MAX_MESSAGE_BYTES: usize = 256 << 10;
/// A tab is not listened to while so many of its requests wait for the world.
const MAX_WAITING: usize = 64;
const CONTENT_POLICY: &str =
    "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; form-action 'none'";

/// What a tab does. Each connection has its own number.
pub enum ViewerEvent {
    Connected(u64, Arc<TabOutbox>),
    Request(u64, Envelope, OwnedSemaphorePermit),
    Disconnected(u64),
}

struct ServerState {
    port: u16,
    token: String,
    next_tab: AtomicU64,
    on_event: Box<dyn Fn(ViewerEvent) + Send + Sync>,
}

/// The server runs for as long as this lives.
pub struct Listener(Option<(oneshot::Sender<()>, JoinHandle<()>)>);

/// Waits for the thread, so that the port is free again.
impl Drop for Listener {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}

/// Starts the server's thread, and gives the page's address.
pub fn start(
    port: u16,
    on_event: impl Fn(ViewerEvent) + Send + Sync + 'static,
) -> Result<(String, Listener), Error> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| match error.kind() {
        std::io::ErrorKind::AddrInUse => {
            Error::System(format!("port {port} is in use; name another, or `--port 0` for any that is free"))
        }
        _ => Error::System(format!("cannot listen on port {port}: {error}")),
    })?;
    let serve = || {
        let port = listener.local_addr()?.port();
        let token = new_token()?;
        let address = format!("http://127.0.0.1:{port}/{token}/");
        let server =
            Arc::new(ServerState { port, token, next_tab: AtomicU64::new(0), on_event: Box::new(on_event) });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let listener = axum::serve::ListenerExt::tap_io(listener, |stream| _ = stream.set_nodelay(true));
        runtime.spawn(async { axum::serve(listener, routes(server)).await });
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::Builder::new().spawn(move || _ = runtime.block_on(stopped))?;
        Ok((address, Listener(Some((stop, thread)))))
    };
    serve().map_err(|error: std::io::Error| Error::System(format!("cannot start the viewer: {error}")))
}

fn routes(server: Arc<ServerState>) -> Router {
    Router::new()
        .route("/{token}", get(async |Path(token): Path<String>| Redirect::to(&format!("/{token}/"))))
        .route("/{token}/", get(async || page("index.html")))
        .route("/{token}/socket", get(upgrade))
        .route("/{token}/{name}", get(async |Path((_, name)): Path<(String, String)>| page(&name)))
        .layer(from_fn_with_state(server.clone(), authorize))
        .with_state(server)
}

async fn authorize(State(server): State<Arc<ServerState>>, request: Request, next: Next) -> Response {
    let is_own = |value: &HeaderValue, scheme: &str| {
        ["127.0.0.1", "localhost"].iter().any(|name| *value == format!("{scheme}{name}:{}", server.port))
    };
    let headers = request.headers();
    let token = request.uri().path().split('/').nth(1).unwrap_or_default();
    if !headers.get(header::HOST).is_some_and(|host| is_own(host, ""))
        || !headers.get_all(header::ORIGIN).iter().all(|origin| is_own(origin, "http://"))
    {
        (StatusCode::FORBIDDEN, "The viewer answers only its own page.").into_response()
    } else if !is_token(token, &server.token) {
        (StatusCode::FORBIDDEN, "Use the whole address that waypost printed.").into_response()
    } else {
        next.run(request).await
    }
}

fn page(name: &str) -> Response {
    let Some(&(_, text)) = PAGES.iter().find(|(known, _)| *known == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "text/javascript; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, text).into_response()
}

async fn upgrade(State(server): State<Arc<ServerState>>, upgrade: WebSocketUpgrade) -> Response {
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    upgrade.on_upgrade(|socket| serve_socket(server, socket))
}

/// Reading does not wait for writing, so an edit arrives even from a tab that reads nothing.
async fn serve_socket(server: Arc<ServerState>, socket: WebSocket) {
    let tab = server.next_tab.fetch_add(1, Ordering::Relaxed);
    let outbox = Arc::new(TabOutbox::default());
    let permits = Arc::new(Semaphore::new(MAX_WAITING));
    let (mut sink, mut stream) = socket.split();
    (server.on_event)(ViewerEvent::Connected(tab, outbox.clone()));
    let writer =
        tokio::spawn(async move { while sink.send(Message::Binary(outbox.next().await)).await.is_ok() {} });
    while let Ok(permit) = permits.clone().acquire_owned().await
        && let Some(Ok(message)) = stream.next().await
    {
        match message {
            Message::Text(text) if let Ok(envelope) = serde_json::from_str(&text) => {
                (server.on_event)(ViewerEvent::Request(tab, envelope, permit))
            }
            Message::Ping(_) | Message::Pong(_) => {}
            _ => break,
        }
    }
    writer.abort();
    (server.on_event)(ViewerEvent::Disconnected(tab));
}
