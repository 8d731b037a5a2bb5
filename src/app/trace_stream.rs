//! Writing a trace file on a thread of its own, so that no tick waits for the disk.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::error::Error;
use super::files;
use super::writer::Lock;
use crate::formats::trace::Encoder;
use crate::trace::{Header, Record};

/// Records reach the file at least this often in real time, even if the world hangs or is not ticked.
const FLUSH_INTERVAL: Duration = Duration::from_millis(200);
/// And this often in simulated seconds, however fast the world runs.
const FLUSH_SECONDS: f64 = 0.5;

pub struct TraceStream {
    path: PathBuf,
    records: Sender<Record>,
    thread: JoinHandle<io::Result<()>>,
    flush_time: f64,
    /// The revision of the last graph that was sent, and when the graph was last looked at.
    pub graph_revision: u64,
    pub graph_time: f64,

    _lock: Option<Lock>,
}

impl TraceStream {
    pub fn start(path: &Path, (file, lock): (File, Option<Lock>), header: &Header) -> Result<Self, Error> {
        let (records, receiver) = channel();
        let thread = Encoder::new(BufWriter::new(file), header)
            .and_then(|encoder| thread::Builder::new().spawn(move || write(encoder, &receiver)))
            .map_err(|error| files::io_error(path, "write", &error))?;
        Ok(Self {
            path: path.into(),
            records,
            thread,
            flush_time: 0.0,
            graph_revision: 0,
            graph_time: 0.0,
            _lock: lock,
        })
    }

    /// If writing has failed, [`Self::finish`] says so.
    pub fn send(&self, record: Record) {
        self.records.send(record).ok();
    }

    pub fn sender(&self) -> Sender<Record> {
        self.records.clone()
    }

    /// Has the records written, if that is due at this simulated time. False if writing has failed.
    pub fn flush_when_due(&mut self, time: f64) -> bool {
        if time < self.flush_time + FLUSH_SECONDS {
            return true;
        }
        self.flush_time = time;
        self.thread.thread().unpark();
        !self.thread.is_finished()
    }

    /// Waits until all is written. Every [`Self::sender`] must have been dropped.
    pub fn finish(self) -> Result<(), Error> {
        drop(self.records);
        self.thread.thread().unpark();
        let outcome = self.thread.join().unwrap_or_else(|_| Err(io::Error::other("its thread has failed")));
        outcome.map_err(|error| files::io_error(&self.path, "write", &error))
    }
}

/// The thread parks instead of waiting on the channel, where each record would cost the world a system call to wake it.
fn write(mut encoder: Encoder<BufWriter<File>>, records: &Receiver<Record>) -> io::Result<()> {
    loop {
        match records.try_recv() {
            Ok(record) => encoder.add(record)?,
            Err(TryRecvError::Disconnected) => return encoder.finish(),
            Err(TryRecvError::Empty) => {
                encoder.flush()?;
                thread::park_timeout(FLUSH_INTERVAL);
            }
        }
    }
}
