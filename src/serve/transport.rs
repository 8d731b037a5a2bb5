//! Lines to and from clients. Each client has a thread for each direction, so none can hold the world up.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::app::Error;

/// The id of the client on stdin and stdout. TCP clients count up from it.
pub const STDIO: u64 = 0;
pub const MAX_LINE_BYTES: usize = 8 << 20;
/// A client that has left so many bytes unread is sent no notifications, and is not listened to.
const MAX_UNREAD: usize = 8 << 20;
const MAX_CLIENTS: usize = 64;
/// The time between checks of how much a client has left unread.
const POLL: Duration = Duration::from_millis(5);
const HTTP_METHODS: [&str; 9] =
    ["GET ", "POST ", "PUT ", "HEAD ", "OPTIONS ", "DELETE ", "PATCH ", "CONNECT ", "PRI "];

pub enum ClientEvent {
    Connected(u64, Outbox),
    /// `None` for a line that is too long. The next line is read when the `Sender` is dropped.
    Line(u64, Option<Vec<u8>>, Sender<()>),
    Disconnected(u64),
}

pub type OnEvent = Arc<dyn Fn(ClientEvent) + Send + Sync>;

/// The queue of lines to one client.
pub struct Outbox {
    lines: Sender<String>,
    unread: Arc<AtomicUsize>,
    writer: JoinHandle<io::Result<()>>,
}

impl Outbox {
    pub fn send(&self, line: String) {
        self.unread.fetch_add(line.len(), Ordering::Relaxed);
        self.lines.send(line).ok();
    }

    pub fn notify(&self, line: &str) {
        if self.unread.load(Ordering::Relaxed) < MAX_UNREAD {
            self.send(line.into());
        }
    }

    /// Waits until all has been written, or it is too late.
    pub fn flush_until(&self, deadline: Instant) {
        while self.unread.load(Ordering::Relaxed) > 0 && Instant::now() < deadline {
            thread::sleep(POLL);
        }
    }

    /// Waits until all has been written. A reader that has gone is no error.
    pub fn drain(self) -> io::Result<()> {
        drop(self.lines);
        self.writer.join().unwrap_or(Ok(()))
    }
}

/// A bare port is on this machine.
pub fn parse_address(text: &str) -> Result<SocketAddr, Error> {
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok(SocketAddr::from(([127, 0, 0, 1], port)));
    }
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| {
        Error::InvalidRequest(format!("`{text}` is not a port, or an address such as 127.0.0.1:7878"))
    })
}

pub fn serve_stdio(on_event: OnEvent) {
    thread::spawn(move || serve_client(STDIO, io::stdin(), io::stdout(), &on_event));
}

pub fn serve_tcp(listener: TcpListener, on_event: OnEvent) {
    thread::spawn(move || {
        let mut threads: Vec<JoinHandle<()>> = Vec::new();
        for (client, stream) in (STDIO + 1..).zip(listener.incoming()) {
            threads.retain(|thread| !thread.is_finished());
            if threads.len() < MAX_CLIENTS
                && let Ok(input) = stream
                && input.set_nodelay(true).is_ok()
                && let Ok(output) = input.try_clone()
            {
                let on_event = on_event.clone();
                threads.push(thread::spawn(move || serve_client(client, input, output, &on_event)));
            }
        }
    });
}

fn is_hang_up(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset)
}

/// Starts the thread that writes to a client.
fn spawn_writer(client: u64, mut output: impl Write + Send + 'static, on_event: OnEvent) -> Outbox {
    let (lines, queue) = channel::<String>();
    let unread = Arc::new(AtomicUsize::new(0));
    let queued_bytes = unread.clone();
    let writer = thread::spawn(move || {
        let mut written = Ok(());
        for mut line in queue {
            line.push('\n');
            // After an error, what is left is thrown away.
            if written.is_ok() {
                written = output.write_all(line.as_bytes()).and_then(|()| output.flush());
                if client == STDIO && written.as_ref().is_err_and(|error| !is_hang_up(error)) {
                    on_event(ClientEvent::Disconnected(client));
                }
            }
            queued_bytes.fetch_sub(line.len() - 1, Ordering::Relaxed);
        }
        written.or_else(|error| if is_hang_up(&error) { Ok(()) } else { Err(error) })
    });
    Outbox { lines, unread, writer }
}

fn serve_client(client: u64, input: impl Read, output: impl Write + Send + 'static, on_event: &OnEvent) {
    let outbox = spawn_writer(client, output, on_event.clone());
    let unread = outbox.unread.clone();
    on_event(ClientEvent::Connected(client, outbox));
    let mut input = BufReader::with_capacity(1 << 16, input);
    loop {
        let mut line = Vec::new();
        let Ok(1..) = input.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line) else {
            break;
        };
        // Any web page can have a browser send HTTP here, with JSON-RPC in its body.
        if client != STDIO && HTTP_METHODS.iter().any(|method| line.starts_with(method.as_bytes())) {
            break;
        }
        let is_whole = line.len() <= MAX_LINE_BYTES || line.ends_with(b"\n");
        let (done, wait) = channel();
        on_event(ClientEvent::Line(client, is_whole.then_some(line), done));
        wait.recv().ok();
        if !is_whole {
            input.skip_until(b'\n').ok();
        }
        while unread.load(Ordering::Relaxed) >= MAX_UNREAD {
            thread::sleep(POLL);
        }
    }
    on_event(ClientEvent::Disconnected(client));
}
