//! Bots sorted by where they stand, so that those near a point are quick to find.

use std::ops::Range;

use glam::Vec4;

use super::agent::Agent;
use crate::geometry::Vec2;

/// The side of a bucket, in the largest radius. The bots that one touches then lie in two rows of two.
const BUCKET_SIDE: f64 = 4.0;
/// Where more bots than this share a few buckets, a bot that takes a sample meets only so many in each tick.
const MAX_NEIGHBORS: usize = 64;
/// Bots are compared this many at a time.
const LANES: usize = 4;
/// The share of a distance that single precision may be off by.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// Bots of about one size. Rows of buckets wrap round one table, so its size follows their number and not the map's.
#[derive(Default)]
struct Tier {
    size_class: i32,
    max_radius: f64,
    /// The bots as they were added.
    added: Vec<(Vec2, u32)>,
    buckets_per_unit: f64,
    row_length: usize,
    /// Where each bucket begins, and where the last ends.
    starts: Vec<u32>,
    /// The bots by bucket, and then some padding. Positions are from `origin`.
    origin: Vec2,
    xs: Vec<f32>,
    ys: Vec<f32>,
    slots: Vec<u32>,
}

/// The exponent without its lowest bit, so radii that differ by less than about four times share a class.
#[inline]
fn classify_size(radius: f64) -> i32 {
    (radius.to_bits() >> 53) as i32
}

impl Tier {
    /// A counting sort, which keeps the order of the bots in one bucket.
    fn sort(&mut self) {
        let count = self.added.len();
        let size = count.next_power_of_two().max(64);
        self.buckets_per_unit = (BUCKET_SIDE * self.max_radius).recip();
        self.row_length = (size.isqrt() * 13 / 10) | 1;
        self.origin = self.added[0].0;
        self.starts.clear();
        self.starts.resize(size + 1, 0);
        let buckets: Vec<_> =
            self.added.iter().map(|&(point, _)| self.bucket(self.locate(point)) as u32).collect();
        for &bucket in &buckets {
            self.starts[bucket as usize] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.xs.resize(count + LANES, 0.0);
        self.ys.resize(count + LANES, 0.0);
        self.slots.resize(count + LANES, 0);
        for (&(point, slot), &bucket) in self.added.iter().zip(&buckets).rev() {
            self.starts[bucket as usize] -= 1;
            let index = self.starts[bucket as usize] as usize;
            [self.xs[index], self.ys[index]] = (point - self.origin).as_vec2().to_array();
            self.slots[index] = slot;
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

    #[inline(always)]
    fn visit(&self, search: &Search, reach: f64, visit: &mut impl FnMut(u32)) {
        let local = (search.center - self.origin).as_vec2();
        let limit =
            Vec4::splat((reach as f32 + ROUNDING * (local.abs().element_sum() + reach as f32)).powi(2));
        let [low, high] = [search.center - reach, search.center + reach].map(|corner| self.locate(corner));
        let [columns, rows] = [0, 1].map(|axis| high[axis].wrapping_sub(low[axis]).saturating_add(1));
        let size = self.starts.len() - 1;
        let has_all = columns > self.row_length || rows.saturating_mul(self.row_length) > size;
        let (mut row, mut wrapped) = (0, 0);
        // Each turn takes one run of buckets: a row, the part of it that wraps round, or the whole table.
        while wrapped > 0 || row < if has_all { 1 } else { rows } {
            let buckets = if wrapped > 0 {
                0..std::mem::take(&mut wrapped)
            } else {
                let first = if has_all { 0 } else { self.bucket([low[0], low[1] + row]) };
                let end = first + if has_all { size } else { columns };
                (row, wrapped) = (row + 1, end.saturating_sub(size));
                first..end.min(size)
            };
            let run = self.sample(
                search,
                reach,
                self.starts[buckets.start] as usize..self.starts[buckets.end] as usize,
            );
            let mut first = run.start;
            loop {
                let dx = Vec4::from_slice(&self.xs[first..first + LANES]) - local.x;
                let dy = Vec4::from_slice(&self.ys[first..first + LANES]) - local.y;
                let slots = &self.slots[first..first + LANES];
                let own =
                    (0..LANES).fold(0, |mask, lane| mask | u32::from(slots[lane] == search.except) << lane);
                let in_run = (1 << (run.end - first).min(LANES)) - 1;
                let mut near = (dx * dx + dy * dy).cmple(limit).bitmask() & in_run & !own;
                while near != 0 {
                    visit(slots[near.trailing_zeros() as usize]);
                    near &= near - 1;
                }
                first += LANES;
                if first >= run.end {
                    break;
                }
            }
        }
    }

    /// A part of a run that holds a crush, if the search takes samples.
    #[inline(always)]
    fn sample(&self, search: &Search, reach: f64, run: Range<usize>) -> Range<usize> {
        let Some(seed) = search.sample_seed.filter(|_| run.len() > MAX_NEIGHBORS) else { return run };
        let max_run = MAX_NEIGHBORS
            .saturating_mul(((2.0 * reach * self.buckets_per_unit) as usize).max(1).saturating_pow(2));
        let spare = if self.added.len() > 2 * MAX_NEIGHBORS { run.len().saturating_sub(max_run) } else { 0 };
        let first = run.start + seed % (spare + 1);
        first..first + run.len() - spare
    }
}

/// Asks for the bots that are within `range` of a point, with their radii `scale` times as large.
pub struct Search {
    pub center: Vec2,
    pub range: f64,
    pub scale: f64,
    /// The slot of the bot that asks.
    pub except: u32,
    /// In a crush, picks which of them will do.
    pub sample_seed: Option<usize>,
}

impl Search {
    /// For the bots that are nearer to one than `scale` times the sum of the two radii.
    #[inline]
    pub fn round(agent: &Agent, scale: f64) -> Self {
        Self {
            center: agent.pos.truncate(),
            range: scale * agent.radius,
            scale,
            except: agent.slot,
            sample_seed: None,
        }
    }
}

#[derive(Default)]
pub struct Buckets {
    tiers: Vec<Tier>,
}

impl Buckets {
    /// Leaves out agents of no size.
    pub fn fill<'a>(&mut self, agents: impl Iterator<Item = &'a Agent>) {
        for tier in &mut self.tiers {
            tier.added.clear();
            tier.max_radius = 0.0;
        }
        for agent in agents.filter(|agent| agent.radius > 0.0) {
            let size_class = classify_size(agent.radius);
            let index =
                self.tiers.iter().position(|tier| tier.size_class >= size_class).unwrap_or(self.tiers.len());
            if self.tiers.get(index).is_none_or(|tier| tier.size_class != size_class) {
                self.tiers.insert(index, Tier { size_class, ..Tier::default() });
            }
            let tier = &mut self.tiers[index];
            tier.added.push((agent.pos.truncate(), agent.slot));
            if agent.radius > tier.max_radius {
                tier.max_radius = agent.radius;
            }
        }
        self.tiers.retain(|tier| !tier.added.is_empty());
        self.tiers.iter_mut().for_each(Tier::sort);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.tiers.is_empty()
    }

    /// Visits the agents that a search asks for, as seen from above. `agents` are by slot.
    #[inline(always)]
    pub fn visit(&self, agents: &[Agent], search: &Search, mut visit: impl FnMut(&Agent)) {
        for tier in &self.tiers {
            tier.visit(search, search.range + search.scale * tier.max_radius, &mut |slot| {
                let other = &agents[slot as usize];
                let reach = search.range + search.scale * other.radius;
                if other.pos.truncate().distance_squared(search.center) < reach * reach {
                    visit(other);
                }
            });
        }
    }
}
