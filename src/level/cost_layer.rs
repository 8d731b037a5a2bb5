//! A layer of cost: patches of ground that are dearer to those who heed the layer, and that fade together.
//!
//! A search pays for each patch that it meets. So where many overlap, a new one only adds its weight to a like one, in a pile.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rstar::{AABB, RTree, RTreeObject};

use super::patch::Patch;
use crate::geometry::Vec2;

/// A patch that has faded to this share of plain ground's cost is dropped.
const MIN_EXCESS: f64 = 0.01;
/// Weights grow as the strength falls, so they are scaled back after this many half-lives.
const MAX_HALF_LIVES: f64 = 32.0;
/// A cache that has missed more changes than this starts afresh.
const MAX_CHANGES: usize = 256;
/// Towards a layer's limit, a viewshed counts as this many patches.
const VIEWSHED_SIZE: usize = 100;
/// A patch joins a pile if so many cover its center.
const CROWD: usize = 6;

/// An id is never reused, in any layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PatchId(pub u64);

/// What one patch has added to a pile, which has the id of its first patch.
#[derive(Clone, Copy)]
struct Share {
    pile: PatchId,
    weight: f64,
}

#[derive(Clone)]
struct Pile {
    /// With the weight of all the shares.
    patch: Arc<Patch>,
    count: usize,
}

#[derive(Clone)]
struct Entry(PatchId, Arc<Patch>);

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl RTreeObject for Entry {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        envelope(self.1.bounds(0.0))
    }
}

fn envelope([min, max]: [Vec2; 2]) -> AABB<[f64; 2]> {
    AABB::from_corners(min.into(), max.into())
}

#[derive(Clone)]
pub struct CostLayer {
    pub name: String,
    /// Tells this layer from all others, for caches.
    pub key: u64,
    /// Layers with the same revision have the same patches.
    pub revision: u64,
    /// In seconds, and infinite for a layer that never fades.
    half_life: f64,
    /// The time at which the strength was 1.
    epoch: f64,
    shares: BTreeMap<PatchId, Share>,
    piles: BTreeMap<PatchId, Pile>,
    by_position: RTree<Entry>,
    /// No patch weighs less.
    min_weight: f64,
    size: usize,
    /// The latest changes, oldest first: the revision before each, and the ground that it touched.
    changes: VecDeque<(u64, [Vec2; 2])>,
}

impl PartialEq for CostLayer {
    fn eq(&self, other: &Self) -> bool {
        self.revision == other.revision
    }
}

impl fmt::Debug for CostLayer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "CostLayer({:?})", self.name)
    }
}

impl CostLayer {
    /// Layers are outside the scripts' memory limit, so they need a limit of their own.
    pub const MAX_PATCHES: usize = 100_000;

    pub fn new(name: String) -> Self {
        Self {
            name,
            key: unique_number(),
            revision: unique_number(),
            half_life: f64::INFINITY,
            epoch: 0.0,
            shares: BTreeMap::new(),
            piles: BTreeMap::new(),
            by_position: RTree::new(),
            min_weight: f64::INFINITY,
            size: 0,
            changes: VecDeque::new(),
        }
    }

    /// A layer that never fades, for the use of one search.
    pub fn of(patches: impl IntoIterator<Item = Patch>) -> Self {
        let mut layer = Self::new(String::new());
        for (id, patch) in (0..).map(PatchId).zip(patches) {
            layer.add(id, patch, 0.0);
        }
        layer
    }

    pub fn is_empty(&self) -> bool {
        self.piles.is_empty()
    }

    pub fn has_room_for(&self, patch: &Patch) -> bool {
        self.size + room_taken(patch) <= Self::MAX_PATCHES
    }

    /// What every patch's weight is multiplied by at a time.
    pub fn strength(&self, now: f64) -> f64 {
        ((self.epoch - now) / self.half_life).exp2()
    }

    /// Oldest first.
    pub fn patches(&self) -> impl Iterator<Item = &Patch> {
        self.piles.values().map(|pile| &*pile.patch)
    }

    /// The patches that may overlap a box.
    pub fn near(&self, bounds: [Vec2; 2]) -> impl Iterator<Item = &Patch> {
        self.by_position.locate_in_envelope_intersecting(envelope(bounds)).map(|entry| &*entry.1)
    }

    /// The ground that has changed since a revision. `None` if that is no longer known.
    pub fn changes_since(&self, revision: u64) -> Option<impl Iterator<Item = [Vec2; 2]>> {
        let first = self.changes.iter().position(|change| change.0 == revision);
        let first = first.or((revision == self.revision).then_some(self.changes.len()))?;
        Some(self.changes.range(first..).map(|change| change.1))
    }

    /// The patches stay as dear as they are `now`.
    pub fn set_half_life(&mut self, half_life: f64, now: f64) {
        if half_life != self.half_life {
            self.restart_clock(now);
            self.half_life = half_life;
        }
    }

    /// The patch's `weight` is what it adds `now`.
    pub fn add(&mut self, id: PatchId, mut patch: Patch, now: f64) {
        if self.is_empty() || now - self.epoch > MAX_HALF_LIVES * self.half_life {
            self.restart_clock(now);
        }
        patch.weight /= self.strength(now);
        self.min_weight = self.min_weight.min(patch.weight);
        self.size += room_taken(&patch);
        let (pile, weight) = (self.pile_for(&patch).unwrap_or(id), patch.weight);
        self.shares.insert(id, Share { pile, weight });
        let Some(old) = self.take_pile(pile) else { return self.put_pile(pile, patch, 1) };
        // The heavier of the two gives its shape.
        let shape = if weight > old.patch.weight { &patch } else { &old.patch };
        self.put_pile(pile, Patch { weight: old.patch.weight + weight, ..shape.clone() }, old.count + 1);
    }

    pub fn remove(&mut self, id: PatchId) -> bool {
        let Some(Share { pile, weight }) = self.shares.remove(&id) else { return false };
        let Pile { patch, count } = self.take_pile(pile).expect("a pile lasts as long as its shares");
        self.size -= room_taken(&patch);
        if count > 1 {
            self.put_pile(
                pile,
                Patch { weight: (patch.weight - weight).max(0.0), ..(*patch).clone() },
                count - 1,
            );
        }
        true
    }

    pub fn clear(&mut self) {
        *self =
            Self { key: self.key, half_life: self.half_life, ..Self::new(std::mem::take(&mut self.name)) };
    }

    pub fn may_have_faded(&self, now: f64) -> bool {
        self.half_life.is_finite() && !self.is_empty() && self.min_weight * self.strength(now) < MIN_EXCESS
    }

    pub fn drop_faded(&mut self, now: f64) {
        let strength = self.strength(now);
        let faded = self.shares.iter().filter(|(_, share)| share.weight * strength < MIN_EXCESS);
        for id in faded.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.remove(id);
        }
        self.min_weight = self.shares.values().map(|share| share.weight).fold(f64::INFINITY, f64::min);
    }

    fn restart_clock(&mut self, now: f64) {
        let strength = self.strength(now);
        self.epoch = now;
        self.min_weight *= if self.is_empty() { 1.0 } else { strength };
        self.shares.values_mut().for_each(|share| share.weight *= strength);
        for pile in self.piles.values_mut() {
            Arc::make_mut(&mut pile.patch).weight *= strength;
        }
        self.by_position =
            RTree::bulk_load(self.piles.iter().map(|(&id, pile)| Entry(id, pile.patch.clone())).collect());
        if !self.is_empty() {
            self.revision = unique_number();
            self.changes.clear();
        }
    }

    /// The nearest like pile, if the ground is crowded.
    fn pile_for(&self, patch: &Patch) -> Option<PatchId> {
        if !patch.may_be_piled() {
            return None;
        }
        let near = self.by_position.locate_in_envelope_intersecting(envelope([patch.footprint.center; 2]));
        let covering: Vec<_> = near.filter(|entry| entry.1.covers(patch.pos(), patch.zone)).collect();
        let like = covering.iter().filter(|entry| covering.len() >= CROWD && patch.is_like(&entry.1));
        like.min_by_key(|entry| (entry.1.pos().distance_squared(patch.pos()).to_bits(), entry.0))
            .map(|entry| entry.0)
    }

    fn take_pile(&mut self, id: PatchId) -> Option<Pile> {
        let pile = self.piles.remove(&id)?;
        self.note_change(&pile.patch);
        self.by_position.remove(&Entry(id, pile.patch.clone()));
        Some(pile)
    }

    fn put_pile(&mut self, id: PatchId, patch: Patch, count: usize) {
        self.note_change(&patch);
        let patch = Arc::new(patch);
        self.by_position.insert(Entry(id, patch.clone()));
        self.piles.insert(id, Pile { patch, count });
    }

    fn note_change(&mut self, patch: &Patch) {
        if self.changes.len() == MAX_CHANGES {
            self.changes.pop_front();
        }
        self.changes.push_back((self.revision, patch.bounds(0.0)));
        self.revision = unique_number();
    }
}

fn room_taken(patch: &Patch) -> usize {
    if patch.viewshed.is_some() { VIEWSHED_SIZE } else { 1 }
}

/// Above 0, which caches keep for paint.
fn unique_number() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(1);
    LAST.fetch_add(1, Ordering::Relaxed)
}
