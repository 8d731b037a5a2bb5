//! Telling a queue that moves from one that never will.

/// Seconds in which neither a bot nor any that holds it up gets anywhere, after which it is stuck.
const MAX_QUEUE_WAIT: f64 = 8.0;
/// Seconds in which the bot itself gets nowhere, after which it is stuck however well the others do.
const MAX_OWN_WAIT: f64 = 120.0;

#[derive(Clone, Copy, Debug)]
pub struct StuckTimer {
    min_left: f64,
    own_progress_tick: u32,
    /// Counts the progress of the bots that hold this one up, too.
    pub last_progress_tick: u32,
}

impl StuckTimer {
    pub fn new(now: u32) -> Self {
        Self { min_left: f64::INFINITY, own_progress_tick: now, last_progress_tick: now }
    }

    /// Call this when the way has changed, so that the distance left cannot be compared with earlier ones.
    pub fn forget_distance(&mut self) {
        self.min_left = f64::INFINITY;
    }

    /// `left` is how far the bot still has to go. That has to fall by `min_gain` to count as progress.
    #[inline]
    pub fn update(&mut self, now: u32, left: f64, min_gain: f64, neighbors_tick: u32) {
        if left < self.min_left - min_gain {
            if self.min_left.is_finite() {
                self.own_progress_tick = now;
            }
            self.min_left = left;
        }
        self.last_progress_tick = self.last_progress_tick.max(neighbors_tick).max(self.own_progress_tick);
    }

    /// Seconds since the bot itself last made progress.
    #[inline]
    pub fn seconds_waited(&self, now: u32, tick: f64) -> f64 {
        f64::from(now - self.own_progress_tick) * tick
    }

    #[inline]
    pub fn has_run_out(&self, now: u32, tick: f64) -> bool {
        f64::from(now.saturating_sub(self.last_progress_tick)) * tick > MAX_QUEUE_WAIT
            || self.seconds_waited(now, tick) > MAX_OWN_WAIT
    }
}
