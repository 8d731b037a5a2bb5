//! How a long job tells of its progress, and hears that it is no longer wanted.

use std::ops::ControlFlow;

/// Takes the parts that are done, and their total. After a `Break` the job stops early, and its result is of no use.
pub type ProgressCallback<'a> = &'a mut dyn FnMut(usize, usize) -> ControlFlow<()>;

/// A callback for a job that nobody watches.
pub fn ignore_progress(_done: usize, _total: usize) -> ControlFlow<()> {
    ControlFlow::Continue(())
}
