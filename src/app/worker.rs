//! Long jobs on threads of their own, which leave the world free to tick.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::console::{Console, ProgressBar, Sink};
use super::error::Error;
use crate::trace::MessageKind;

/// Lua lets calls through Rust nest 200 deep, which a thread's usual stack may not hold.
pub const STACK_BYTES: usize = 64 << 20;
/// While a job is waited for, its lines and progress are passed on this often.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// How far a job that runs in the background has come.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done, such as `"generating"`.
    pub task: String,
    /// The share of the job's current stage that is done, from 0 to 1.
    pub share: f64,
    /// How long the job has run.
    pub seconds: f64,
}

/// What a job's two threads share.
struct Status {
    task: String,
    started: Instant,
    /// The parts done, and their total.
    parts: Mutex<(usize, usize)>,
    is_cancelled: AtomicBool,
}

impl Status {
    fn parts(&self) -> (usize, usize) {
        *self.parts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// All of a session's jobs, whoever has started them.
#[derive(Default)]
pub struct Workers(Vec<Weak<Status>>);

impl Workers {
    /// The job's console leads to the one that [`Worker::poll`] is given, and closes when the job is cancelled.
    pub fn start<T: Send + 'static>(
        &mut self,
        task: impl Into<String>,
        job: impl FnOnce(Console) -> Result<T, Error> + Send + 'static,
    ) -> Worker<T> {
        let status = Arc::new(Status {
            task: task.into(),
            started: Instant::now(),
            parts: Mutex::new((0, 1)),
            is_cancelled: AtomicBool::new(false),
        });
        self.0.retain(|status| status.strong_count() > 0);
        self.0.push(Arc::downgrade(&status));
        let (line_sender, lines) = channel();
        let (outcome_sender, outcomes) = channel();
        let sink = WorkerSink { status: status.clone(), lines: line_sender };
        // In the global pool, a tick could take up part of the job. One thread fewer leaves the world a core.
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads((rayon::current_num_threads() - 1).max(1))
            .stack_size(STACK_BYTES)
            .panic_handler(drop)
            .build();
        match pool {
            Ok(pool) => pool.spawn(move || _ = outcome_sender.send(job(Console::new(sink)))),
            Err(error) => {
                _ = outcome_sender.send(Err(Error::System(format!("cannot start a thread: {error}"))))
            }
        }
        Worker { status, lines, outcomes, outcome: None, bar: None }
    }

    /// Oldest first.
    pub fn progress(&self) -> Vec<Progress> {
        let progress = |status: Arc<Status>| {
            let (done, total) = status.parts();
            let share = done as f64 / total.max(1) as f64;
            Progress { task: status.task.clone(), share, seconds: status.started.elapsed().as_secs_f64() }
        };
        self.running().map(progress).collect()
    }

    /// Cancels the oldest job. False if there is none.
    pub fn cancel(&self) -> bool {
        self.running().next().inspect(|status| status.cancel()).is_some()
    }

    fn running(&self) -> impl Iterator<Item = Arc<Status>> {
        self.0.iter().filter_map(Weak::upgrade).filter(|status| !status.is_cancelled())
    }
}

/// A job that is under way. Dropping this cancels it.
pub struct Worker<T> {
    status: Arc<Status>,
    lines: Receiver<(MessageKind, String)>,
    outcomes: Receiver<Result<T, Error>>,
    outcome: Option<Result<T, Error>>,
    bar: Option<ProgressBar>,
}

impl<T> Worker<T> {
    /// Passes on the job's lines and progress, and gives its outcome once it has one.
    pub fn poll(&mut self, console: &mut Console) -> Option<Result<T, Error>> {
        self.receive(Duration::ZERO, console);
        self.outcome.take()
    }

    /// Returns when [`Self::poll`] has an outcome to give.
    pub fn wait(&mut self, console: &mut Console) {
        while self.outcome.is_none() {
            self.receive(POLL_INTERVAL, console);
        }
    }

    /// Cancels the job, and gives the error that it ends with.
    pub fn cancel(self) -> Error {
        Error::Cancelled(self.status.task.clone())
    }

    fn receive(&mut self, timeout: Duration, console: &mut Console) {
        let task = &self.status.task;
        if self.status.is_cancelled() {
            self.outcome = Some(Err(Error::Cancelled(task.clone())));
        } else if self.outcome.is_none() {
            self.outcome = match self.outcomes.recv_timeout(timeout) {
                Ok(outcome) => Some(outcome),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => {
                    Some(Err(Error::System(format!("{task} ended in a panic"))))
                }
            };
            if self.outcome.is_some() {
                self.bar = None;
            } else {
                let (done, total) = self.status.parts();
                _ = self.bar.get_or_insert_with(|| console.sink.progress_bar(task))(done, total);
            }
            for (kind, line) in self.lines.try_iter() {
                console.pass_on(kind, &line);
            }
        }
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        self.status.cancel();
    }
}

/// Freeing a level's navmesh takes longer than a frame.
pub fn drop_in_background(value: impl Send + 'static) {
    std::thread::Builder::new().spawn(move || drop(value)).ok();
}

struct WorkerSink {
    status: Arc<Status>,
    lines: Sender<(MessageKind, String)>,
}

impl Sink for WorkerSink {
    fn write(&mut self, kind: MessageKind, line: &str) {
        self.lines.send((kind, line.into())).ok();
    }

    fn is_closed(&self) -> bool {
        self.status.is_cancelled()
    }

    fn progress_bar(&self, _label: &str) -> ProgressBar {
        let status = self.status.clone();
        Box::new(move |done, total| {
            *status.parts.lock().unwrap_or_else(PoisonError::into_inner) = (done, total);
            if status.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }
}
