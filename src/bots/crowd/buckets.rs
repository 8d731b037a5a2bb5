//! Bots sorted by where they stand, so that those near a point are quick to find.

use std::ops::Range;

use super::Member;
use crate::geometry::Vec2;

/// Where more than this many share a few buckets, a bot meets only a sample of them in each tick.
const MAX_MET: usize = 24;

/// Bots of about one size. Rows of buckets wrap round one table, so its size follows their number and not the map's.
struct Tier {
    /// Radii that differ by less than about four times have the same.
    rank: i32,
    widest: f64,
    buckets_to_a_unit: f64,
    row: usize,
    /// Where each bucket begins, and where the last ends.
    starts: Vec<u32>,
    members: Vec<Member>,
}

fn rank_of(radius: f64) -> i32 {
    (radius.to_bits() >> 53) as i32
}

impl Tier {
    fn new(rank: i32) -> Self {
        Self { rank, widest: 0.0, buckets_to_a_unit: 0.0, row: 0, starts: Vec::new(), members: Vec::new() }
    }

    /// A counting sort, which keeps the order of those in one bucket.
    fn fill(&mut self, all: &[Member], slots: &[u32]) {
        let size = (2 * slots.len()).next_power_of_two().max(64);
        self.widest = slots.iter().map(|&slot| all[slot as usize].radius).fold(0.0, f64::max);
        (self.buckets_to_a_unit, self.row) = (0.5 / self.widest, (size.isqrt() * 13 / 10) | 1);
        self.starts.clear();
        self.starts.resize(size + 1, 0);
        let bucket = |slot: &u32| self.bucket(self.locate(all[*slot as usize].pos.truncate())) as u32;
        let buckets: Vec<_> = slots.iter().map(bucket).collect();
        buckets.iter().for_each(|&bucket| self.starts[bucket as usize] += 1);
        self.starts.iter_mut().fold(0, |before, count| {
            *count += before;
            *count
        });
        self.members.resize(slots.len(), Member::ABSENT);
        for (&slot, &bucket) in slots.iter().zip(&buckets).rev() {
            self.starts[bucket as usize] -= 1;
            self.members[self.starts[bucket as usize] as usize] = all[slot as usize];
        }
    }

    /// Rounding is towards zero, so the point is first moved well clear of it.
    #[inline]
    fn locate(&self, point: Vec2) -> [usize; 2] {
        (point * self.buckets_to_a_unit + (1u64 << 44) as f64).to_array().map(|place| place as i64 as usize)
    }

    #[inline]
    fn bucket(&self, [x, y]: [usize; 2]) -> usize {
        x.wrapping_add(y.wrapping_mul(self.row)) & (self.starts.len() - 2)
    }

    /// Gives each run of members that may reach to within `range` of a point, and each member once.
    #[inline]
    fn runs(&self, point: Vec2, range: f64, mut visit: impl FnMut(&[Member])) {
        let (reach, size) = (range + self.widest, self.starts.len() - 1);
        let across = 2.0 * reach * self.buckets_to_a_unit + 2.0;
        if across * self.row as f64 >= size as f64 {
            return visit(&self.members);
        }
        let [low, high] = [point - reach, point + reach].map(|corner| self.locate(corner));
        let run =
            |buckets: Range<usize>| self.starts[buckets.start] as usize..self.starts[buckets.end] as usize;
        for y in low[1]..=high[1] {
            let first = self.bucket([low[0], y]);
            let end = first + (high[0] - low[0]) + 1;
            visit(&self.members[run(first..end.min(size))]);
            if end > size {
                visit(&self.members[run(0..end - size)]);
            }
        }
    }
}

#[derive(Default)]
pub struct Buckets {
    tiers: Vec<Tier>,
}

impl Buckets {
    /// Leaves out those of no size.
    pub fn fill(&mut self, all: &[Member], is_wanted: impl Fn(&Member) -> bool) {
        let mut by_rank: Vec<(i32, Vec<u32>)> = Vec::new();
        for member in all.iter().filter(|member| member.radius > 0.0 && is_wanted(member)) {
            match by_rank.iter_mut().find(|(rank, _)| *rank == rank_of(member.radius)) {
                Some((_, slots)) => slots.push(member.slot),
                None => by_rank.push((rank_of(member.radius), vec![member.slot])),
            }
        }
        let mut spare = std::mem::take(&mut self.tiers);
        for (rank, slots) in by_rank {
            let mut tier =
                spare.extract_if(.., |tier| tier.rank == rank).next().unwrap_or_else(|| Tier::new(rank));
            tier.fill(all, &slots);
            self.tiers.push(tier);
        }
    }

    pub fn tiers(&self) -> impl Iterator<Item = &[Member]> {
        self.tiers.iter().map(|tier| &tier.members[..])
    }

    /// Visits those that reach to within `range` of a point along both axes.
    #[inline]
    pub fn near(&self, point: Vec2, range: f64, mut visit: impl FnMut(&Member)) {
        let is_near =
            |other: &&Member| (other.pos.truncate() - point).abs().max_element() <= range + other.radius;
        for tier in &self.tiers {
            tier.runs(point, range, |run| run.iter().filter(is_near).for_each(&mut visit));
        }
    }

    /// Visits the others that a member overlaps, seen from above. `turn` picks the sample of a heap.
    #[inline]
    pub fn touching(&self, member: &Member, turn: usize, mut visit: impl FnMut(&Member)) {
        let point = member.pos.truncate();
        for tier in &self.tiers {
            let most = MAX_MET * (1 + (member.radius * tier.buckets_to_a_unit) as usize).saturating_pow(2);
            tier.runs(point, member.radius, |run| {
                let spare =
                    if run.len() > most && tier.members.len() > 4 * MAX_MET { run.len() - most } else { 0 };
                let first = if spare > 0 { turn % (spare + 1) } else { 0 };
                for other in &run[first..run.len() - spare + first] {
                    let reach = member.radius + other.radius;
                    if other.pos.truncate().distance_squared(point) < reach * reach
                        && other.slot != member.slot
                    {
                        visit(other);
                    }
                }
            });
        }
    }
}
