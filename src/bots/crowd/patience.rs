//! Telling a queue that moves from one that never will.

/// Seconds in which neither a bot nor any that holds it up gets anywhere, after which it is stuck.
const HOPELESS: f64 = 8.0;
/// The same for the bot alone, however well the others do.
const LONGEST: f64 = 120.0;

#[derive(Clone, Copy, Debug)]
pub struct Patience {
    least_left: f64,
    /// In ticks.
    gained_at: u32,
    pub hope: u32,
}

impl Patience {
    pub fn new(now: u32) -> Self {
        Self { least_left: f64::INFINITY, gained_at: now, hope: now }
    }

    /// For when the way has changed.
    pub fn start_afresh(&mut self) {
        self.least_left = f64::INFINITY;
    }

    /// `left` is how far it still has to go, and `step` how much less that must be to count. `hope` is its neighbours'.
    #[inline]
    pub fn note(&mut self, now: u32, left: f64, step: f64, hope: u32) {
        if left < self.least_left - step {
            self.gained_at = if self.least_left.is_finite() { now } else { self.gained_at };
            self.least_left = left;
        }
        self.hope = self.hope.max(hope).max(self.gained_at);
    }

    /// Seconds since it last got anywhere itself.
    #[inline]
    pub fn waited(&self, now: u32, tick: f64) -> f64 {
        f64::from(now - self.gained_at) * tick
    }

    #[inline]
    pub fn has_run_out(&self, now: u32, tick: f64) -> bool {
        f64::from(now.saturating_sub(self.hope)) * tick > HOPELESS || self.waited(now, tick) > LONGEST
    }
}
