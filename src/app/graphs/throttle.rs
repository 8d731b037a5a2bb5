//! Limits how often drafts are written, so that editing a large graph stays quick.

use std::time::{Duration, Instant};

/// The least time between drafts of the edits that are made during ticks.
const MIN_INTERVAL: Duration = Duration::from_millis(250);
/// Once a burst of edits has spent `MAX_BURST` on drafts, drafts get one part in `TIME_DIVISOR` of the time.
const MAX_BURST: Duration = Duration::from_secs(1);
const TIME_DIVISOR: u32 = 5;

/// How soon unsaved edits must be in a draft.
#[derive(Clone, Copy, PartialEq)]
pub enum DraftDeadline {
    /// Between ticks.
    Soon,
    /// A person is about to be told that an edit is done.
    BeforeAnswer,
    /// The run is ending.
    Now,
}

#[derive(Default)]
pub struct DraftThrottle {
    last_write: Option<Instant>,
    /// When the time spent on writes so far will be back within its share.
    within_budget_at: Option<Instant>,
}

impl DraftThrottle {
    pub fn allows(&self, deadline: DraftDeadline) -> bool {
        let is_due = self.last_write.is_none_or(|last| last.elapsed() >= MIN_INTERVAL);
        let has_budget =
            self.within_budget_at.is_none_or(|at| at <= Instant::now() + MAX_BURST * TIME_DIVISOR);
        match deadline {
            DraftDeadline::Soon => is_due && has_budget,
            DraftDeadline::BeforeAnswer => has_budget,
            DraftDeadline::Now => true,
        }
    }

    /// Counts a write that began at `start` and has just ended.
    pub fn count_write(&mut self, start: Instant) {
        let from = self.within_budget_at.unwrap_or(start).max(start);
        self.within_budget_at = Some(from + start.elapsed() * TIME_DIVISOR);
        self.last_write = Some(Instant::now());
    }
}
