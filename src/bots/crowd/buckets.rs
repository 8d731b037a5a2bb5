//! Bots sorted by where they stand, so that those near a point are quick to find.

use std::ops::Range;

use super::agent::Agent;
use crate::geometry::Vec2;

/// Where more agents than this share a few buckets, an agent meets only a sample of them in each tick.
const MAX_NEIGHBORS: usize = 24;

/// Bots of about one size. Rows of buckets wrap round one table, so its size follows their number and not the map's.
#[derive(Default)]
struct Tier {
    max_radius: f64,
    buckets_per_unit: f64,
    row_length: usize,
    /// Where each bucket begins, and where the last ends.
    starts: Vec<u32>,
    agents: Vec<Agent>,
}

/// The exponent without its lowest bit, so radii that differ by less than about four times share a class.
fn classify_size(radius: f64) -> i32 {
    (radius.to_bits() >> 53) as i32
}

impl Tier {
    /// A counting sort, which keeps the order of the agents in one bucket.
    fn fill(&mut self, all: &[Agent], slots: &[u32]) {
        let size = (2 * slots.len()).next_power_of_two().max(64);
        self.max_radius = slots.iter().map(|&slot| all[slot as usize].radius).fold(0.0, f64::max);
        self.buckets_per_unit = 0.5 / self.max_radius;
        self.row_length = (size.isqrt() * 13 / 10) | 1;
        self.starts.clear();
        self.starts.resize(size + 1, 0);
        let bucket = |slot: &u32| self.bucket(self.locate(all[*slot as usize].pos.truncate())) as u32;
        let buckets: Vec<_> = slots.iter().map(bucket).collect();
        for &bucket in &buckets {
            self.starts[bucket as usize] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.agents.resize(slots.len(), Agent::default());
        for (&slot, &bucket) in slots.iter().zip(&buckets).rev() {
            self.starts[bucket as usize] -= 1;
            self.agents[self.starts[bucket as usize] as usize] = all[slot as usize];
        }
    }

    /// Rounding is towards zero, so the point is first moved well clear of it.
    #[inline]
    fn locate(&self, point: Vec2) -> [usize; 2] {
        (point * self.buckets_per_unit + (1u64 << 44) as f64).to_array().map(|place| place as i64 as usize)
    }

    #[inline]
    fn bucket(&self, [x, y]: [usize; 2]) -> usize {
        x.wrapping_add(y.wrapping_mul(self.row_length)) & (self.starts.len() - 2)
    }

    /// Visits each run of agents that may reach to within `range` of a point, and each agent once.
    #[inline]
    fn visit_runs(&self, point: Vec2, range: f64, mut visit: impl FnMut(&[Agent])) {
        let reach = range + self.max_radius;
        let size = self.starts.len() - 1;
        let across = 2.0 * reach * self.buckets_per_unit + 2.0;
        if across * self.row_length as f64 >= size as f64 {
            return visit(&self.agents);
        }
        let [low, high] = [point - reach, point + reach].map(|corner| self.locate(corner));
        let run =
            |buckets: Range<usize>| self.starts[buckets.start] as usize..self.starts[buckets.end] as usize;
        for y in low[1]..=high[1] {
            let first = self.bucket([low[0], y]);
            let end = first + (high[0] - low[0]) + 1;
            visit(&self.agents[run(first..end.min(size))]);
            if end > size {
                visit(&self.agents[run(0..end - size)]);
            }
        }
    }
}

#[derive(Default)]
pub struct Buckets {
    tiers: Vec<Tier>,
}

impl Buckets {
    /// Leaves out agents of no size.
    pub fn fill(&mut self, all: &[Agent], is_wanted: impl Fn(&Agent) -> bool) {
        let mut by_size: Vec<(i32, Vec<u32>)> = Vec::new();
        for agent in all.iter().filter(|agent| agent.radius > 0.0 && is_wanted(agent)) {
            let size_class = classify_size(agent.radius);
            match by_size.iter_mut().find(|(known, _)| *known == size_class) {
                Some((_, slots)) => slots.push(agent.slot),
                None => by_size.push((size_class, vec![agent.slot])),
            }
        }
        self.tiers.resize_with(by_size.len(), Tier::default);
        for (tier, (_, slots)) in self.tiers.iter_mut().zip(by_size) {
            tier.fill(all, &slots);
        }
    }

    pub fn tiers(&self) -> impl Iterator<Item = &[Agent]> {
        self.tiers.iter().map(|tier| &tier.agents[..])
    }

    /// Visits the agents that reach to within `range` of a point along both axes.
    #[inline]
    pub fn visit_near(&self, point: Vec2, range: f64, mut visit: impl FnMut(&Agent)) {
        let is_near =
            |other: &&Agent| (other.pos.truncate() - point).abs().max_element() <= range + other.radius;
        for tier in &self.tiers {
            tier.visit_runs(point, range, |run| run.iter().filter(is_near).for_each(&mut visit));
        }
    }

    /// Visits the others that an agent overlaps, seen from above. In a crush, `sample_seed` picks which ones.
    #[inline]
    pub fn visit_touching(&self, agent: &Agent, sample_seed: usize, mut visit: impl FnMut(&Agent)) {
        let point = agent.pos.truncate();
        for tier in &self.tiers {
            let max_run =
                MAX_NEIGHBORS * (1 + (agent.radius * tier.buckets_per_unit) as usize).saturating_pow(2);
            tier.visit_runs(point, agent.radius, |run| {
                let is_crush = run.len() > max_run && tier.agents.len() > 4 * MAX_NEIGHBORS;
                let spare = if is_crush { run.len() - max_run } else { 0 };
                let first = if spare > 0 { sample_seed % (spare + 1) } else { 0 };
                for other in &run[first..run.len() - spare + first] {
                    let reach = agent.radius + other.radius;
                    let overlaps = other.pos.truncate().distance_squared(point) < reach * reach;
                    if overlaps && other.slot != agent.slot {
                        visit(other);
                    }
                }
            });
        }
    }
}
