//! Lines to and from clients. Each has a thread for each direction, so none can hold the world up.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// The number of the client on stdin and stdout.
pub const STDIO: u64 = 0;
pub const LONGEST_LINE: usize = 8 << 20;
/// A client that has left so many bytes unread is sent no notifications, and is not listened to.
const MAX_UNREAD: usize = 8 << 20;
const MAX_CLIENTS: usize = 64;
/// Between looks at how much a client has left unread.
const POLL: Duration = Duration::from_millis(5);
const HTTP: [&str; 9] =
    ["GET ", "POST ", "PUT ", "HEAD ", "OPTIONS ", "DELETE ", "PATCH ", "CONNECT ", "PRI "];

pub enum ClientEvent {
    Came(u64, Outlet),
    /// `None` for a line that is too long. The next is read when the sender has been dropped.
    Said(u64, Option<Vec<u8>>, Sender<()>),
    Left(u64),
}

pub type Tell = Arc<dyn Fn(ClientEvent) + Send + Sync>;

pub struct Outlet {
    lines: Sender<String>,
    unread: Arc<AtomicUsize>,
    writer: JoinHandle<io::Result<()>>,
}

impl Outlet {
    pub fn answer(&self, line: String) {
        self.unread.fetch_add(line.len(), Ordering::Relaxed);
        self.lines.send(line).ok();
    }

    pub fn notify(&self, line: &str) {
        if self.unread.load(Ordering::Relaxed) < MAX_UNREAD {
            self.answer(line.into());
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

pub fn serve_stdio(tell: Tell) {
    thread::spawn(move || converse(STDIO, std::io::stdin(), std::io::stdout(), &tell));
}

pub fn serve_tcp(listener: TcpListener, tell: Tell) {
    thread::spawn(move || {
        let present = Arc::new(());
        for (client, stream) in (1..).zip(listener.incoming()) {
            let pair = stream.and_then(|stream| {
                stream.set_nodelay(true).and(stream.try_clone()).map(|copy| (stream, copy))
            });
            if let Some((input, output)) = pair.ok().filter(|_| Arc::strong_count(&present) <= MAX_CLIENTS) {
                let (tell, seat) = (tell.clone(), present.clone());
                thread::spawn(move || {
                    converse(client, input, output, &tell);
                    drop(seat);
                });
            }
        }
    });
}

fn is_hang_up(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset)
}

fn converse(client: u64, input: impl Read, mut output: impl Write + Send + 'static, tell: &Tell) {
    let ((lines, queue), unread) = (channel::<String>(), Arc::new(AtomicUsize::new(0)));
    let left = unread.clone();
    let writer_tell = tell.clone();
    let writer = thread::spawn(move || {
        let mut written = Ok(());
        for mut line in queue {
            line.push('\n');
            // After an error, what is left is thrown away.
            if written.is_ok() {
                written = output.write_all(line.as_bytes()).and_then(|()| output.flush());
                if client == STDIO && written.as_ref().is_err_and(|error| !is_hang_up(error)) {
                    writer_tell(ClientEvent::Left(client));
                }
            }
            left.fetch_sub(line.len() - 1, Ordering::Relaxed);
        }
        written.or_else(|error| if is_hang_up(&error) { Ok(()) } else { Err(error) })
    });
    tell(ClientEvent::Came(client, Outlet { lines, unread: unread.clone(), writer }));
    let (mut input, mut line) = (BufReader::with_capacity(1 << 16, input), Vec::new());
    while input
        .by_ref()
        .take(LONGEST_LINE as u64 + 1)
        .read_until(b'\n', &mut line)
        .is_ok_and(|length| length > 0)
    {
        // Any web page can have a browser send this, with requests in its body.
        if client != STDIO && HTTP.iter().any(|method| line.starts_with(method.as_bytes())) {
            break;
        }
        let is_whole = line.len() <= LONGEST_LINE || line.ends_with(b"\n");
        let (done, wait) = channel();
        tell(ClientEvent::Said(client, Some(std::mem::take(&mut line)).filter(|_| is_whole), done));
        wait.recv().ok();
        if !is_whole {
            input.skip_until(b'\n').ok();
        }
        while unread.load(Ordering::Relaxed) >= MAX_UNREAD {
            thread::sleep(POLL);
        }
    }
    tell(ClientEvent::Left(client));
}
