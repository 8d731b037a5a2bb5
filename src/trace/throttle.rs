//! Thinning out what comes too quickly to be kept, such as a new order in every tick.

use super::entry::{Entry, Event};

/// A plan counts as one more entry for each so many points.
const POINTS_PER_ENTRY: f64 = 10.0;

/// A token bucket that may go into debt.
#[derive(Clone, Copy)]
pub struct Allowance {
    tokens: f64,
    time: f64,
    burst: f64,
    per_second: f64,
}

impl Allowance {
    pub const fn new(burst: f64, per_second: f64) -> Self {
        Self { tokens: burst, time: 0.0, burst, per_second }
    }

    pub fn has_room(&mut self, now: f64) -> bool {
        self.tokens = (self.tokens + (now - self.time) * self.per_second).min(self.burst);
        self.time = now;
        self.tokens >= 1.0
    }

    pub fn spend(&mut self, tokens: f64) {
        self.tokens -= tokens;
    }
}

/// Holds back one bot's orders and plans while it is over its allowance. A newer one then replaces the older, so what
/// the bot ends up doing is always kept.
pub struct Throttle {
    allowance: Allowance,
    held: Vec<Entry>,
}

impl Default for Throttle {
    fn default() -> Self {
        Self { allowance: Allowance::new(60.0, 3.0), held: Vec::new() }
    }
}

impl Throttle {
    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    /// Gives `keep` the entries that are to be kept now.
    pub fn add(&mut self, mut entry: Entry, mut keep: impl FnMut(Entry)) {
        let may_wait = match entry.event {
            Event::Order { .. } | Event::Plan { .. } | Event::Waits(_) => true,
            Event::Ended { .. } => self.is_holding(),
            _ => false,
        };
        if !may_wait || self.allowance.has_room(entry.time) {
            self.release(&mut keep);
            self.allowance.spend(weight(&entry));
            return keep(entry);
        }
        if let Event::Order { skipped, .. } = &mut entry.event {
            // The end of an order that has been kept must stay.
            let first = self.held.iter().position(|held| matches!(held.event, Event::Order { .. }));
            for held in self.held.drain(first.unwrap_or(self.held.len())..) {
                if let Event::Order { skipped: before, .. } = held.event {
                    *skipped = before.saturating_add(1);
                }
            }
        } else if !matches!(entry.event, Event::Ended { .. }) {
            let kind = std::mem::discriminant(&entry.event);
            self.held.retain(|held| std::mem::discriminant(&held.event) != kind);
        }
        self.held.push(entry);
    }

    pub fn release_if_due(&mut self, now: f64, keep: impl FnMut(Entry)) {
        if self.allowance.has_room(now) {
            self.release(keep);
        }
    }

    pub fn release(&mut self, mut keep: impl FnMut(Entry)) {
        for entry in self.held.drain(..) {
            self.allowance.spend(weight(&entry));
            keep(entry);
        }
    }
}

fn weight(entry: &Entry) -> f64 {
    match &entry.event {
        Event::Plan { points, .. } => 0.5 + points.len() as f64 / POINTS_PER_ENTRY,
        Event::Order { .. } | Event::Waits(_) => 0.5,
        _ => 0.0,
    }
}
