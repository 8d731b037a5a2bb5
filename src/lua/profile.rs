//! Where real time goes.

use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashMap;

/// Code that is made at run time could have any number of sites.
const MAX_SITES: usize = 10_000;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Runs from a resume to the next wait.
    pub turns: u64,
    pub total: Duration,
    pub worst: Duration,
}

impl Usage {
    pub fn add(&mut self, time: Duration) {
        *self = Self { turns: self.turns + 1, total: self.total + time, worst: self.worst.max(time) };
    }
}

#[derive(Default)]
pub struct Profile {
    /// By where each task's function is defined.
    pub scripts: FxHashMap<Rc<str>, Usage>,
    /// The world's own part of each tick.
    pub moving: Usage,
    /// The simulated time at which counting began.
    pub since: f64,
}

impl Profile {
    pub fn add(&mut self, site: &Rc<str>, time: Duration) {
        if self.scripts.len() < MAX_SITES || self.scripts.contains_key(site) {
            self.scripts.entry(site.clone()).or_default().add(time);
        }
    }

    /// The slowest first.
    pub fn rows(&self) -> Vec<(String, Usage)> {
        let name = |site: &str| if site.is_empty() { "(Waypost's own Lua)" } else { site }.to_owned();
        let mut rows: Vec<_> = self.scripts.iter().map(|(site, usage)| (name(site), *usage)).collect();
        rows.push(("(moving the bots)".into(), self.moving));
        rows.sort_by(|a, b| b.1.total.cmp(&a.1.total).then_with(|| a.0.cmp(&b.0)));
        rows
    }
}
