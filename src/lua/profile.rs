//! Where real time goes.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::sampling::FunctionSample;

/// Code that is made at run time could have any number of sites, and of functions.
const MAX_SITES: usize = 10_000;
const MAX_FUNCTIONS_PER_SITE: usize = 1000;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Runs from a resume to the next wait; or ticks.
    pub turns: u64,
    pub total: Duration,
    pub worst: Duration,
}

impl Usage {
    pub fn add(&mut self, time: Duration) {
        *self = Self { turns: self.turns + 1, total: self.total + time, worst: self.worst.max(time) };
    }
}

/// The tasks whose function is defined on one line.
#[derive(Default)]
struct Site {
    usage: Usage,
    /// By file and line: the name of each function that was sampled, and the time that its samples stand for.
    functions: FxHashMap<(String, u32), (Option<String>, Duration)>,
}

pub struct FunctionRow {
    pub at: String,
    pub name: Option<String>,
    pub total: Duration,
}

#[derive(Default)]
pub struct Profile {
    sites: FxHashMap<Rc<str>, Site>,
    /// The world's own part of each tick, less its planning.
    pub moving: Usage,
    /// For each tick that made plans, with those that scripts have had made since the one before.
    planning: Usage,
    /// The world's planning time, as far as it has been counted.
    planned: Duration,
    /// The simulated time at which counting began.
    pub since: f64,
}

impl Profile {
    /// Forgets all that has been counted.
    pub fn reset(&mut self, now: f64) {
        *self = Self { since: now, planned: self.planned, ..Self::default() };
    }

    pub fn add(&mut self, site: &Rc<str>, time: Duration, mut samples: Vec<FunctionSample>) {
        if self.sites.len() >= MAX_SITES && !self.sites.contains_key(site) {
            return;
        }
        let Site { usage, functions } = self.sites.entry(site.clone()).or_default();
        usage.add(time);
        let count: u32 = samples.iter().map(|sample| sample.count).sum();
        if let Some(first) = samples.first_mut() {
            first.time += time / count;
        }
        for FunctionSample { file, line, name, time, .. } in samples {
            if functions.len() < MAX_FUNCTIONS_PER_SITE {
                let (known_name, total) = functions.entry((file, line)).or_default();
                *known_name = known_name.take().or(name);
                *total += time;
            }
        }
    }

    /// Counts the planning since the last call, given the world's total.
    pub fn count_planning(&mut self, total: Duration) {
        if total > self.planned {
            self.planning.add(total - self.planned);
            self.planned = total;
        }
    }

    /// The slowest first.
    pub fn by_task(&self) -> Vec<(String, Usage)> {
        let tasks = self.sites.iter().map(|(at, site)| (site_name(at), site.usage));
        let mut rows: Vec<_> = tasks.chain(self.of_world()).collect();
        rows.sort_by(|a, b| b.1.total.cmp(&a.1.total).then_with(|| a.0.cmp(&b.0)));
        rows
    }

    /// The slowest first. Each task's time is shared out among its functions as its samples were.
    pub fn by_function(&self) -> Vec<FunctionRow> {
        let mut rows = BTreeMap::<String, (Option<String>, Duration)>::new();
        for (at, Site { usage, functions }) in &self.sites {
            let sampled: Duration = functions.values().map(|&(_, time)| time).sum();
            if sampled.is_zero() {
                rows.entry(site_name(at)).or_default().1 += usage.total;
                continue;
            }
            for ((file, line), (name, time)) in functions {
                let (known_name, total) = rows.entry(format!("{file}:{line}")).or_default();
                *known_name = known_name.take().or_else(|| name.clone());
                *total += usage.total.mul_f64(time.div_duration_f64(sampled));
            }
        }
        rows.extend(self.of_world().map(|(at, usage)| (at, (None, usage.total))));
        let mut rows: Vec<_> =
            rows.into_iter().map(|(at, (name, total))| FunctionRow { at, name, total }).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.total));
        rows
    }

    fn of_world(&self) -> [(String, Usage); 2] {
        [("(moving the bots)".into(), self.moving), ("(planning)".into(), self.planning)]
    }
}

fn site_name(site: &str) -> String {
    if site.is_empty() { "(Waypost's own Lua)" } else { site }.into()
}
