//! A layer of cost: patches of ground that are dearer to those who heed the layer, and that fade together.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rstar::{AABB, RTree, RTreeObject};

use super::viewshed::Viewshed;
use crate::geometry::{Footprint, Vec2, Vec3};

/// A patch that has faded to this share of plain ground's cost is dropped.
const MIN_EXCESS: f64 = 0.01;
/// Weights grow as the strength falls, so they are scaled back after this many half-lives.
const MAX_HALF_LIVES: f64 = 32.0;
/// A cache that has missed more changes than this starts afresh.
const MAX_CHANGES: usize = 64;
/// Towards a layer's limit, a viewshed counts as this many patches.
const VIEWSHED_SIZE: usize = 100;

#[derive(Clone)]
pub struct Patch {
    pub footprint: Footprint,
    /// The height of the floor that the patch was put on.
    pub floor: f64,
    /// The heights of the feet between which a body is on the patch.
    pub heights: Range<f64>,
    /// The one zone of a room that the patch lies in.
    pub zone: Option<u32>,
    /// If set, only the floor that this sees is dear.
    pub viewshed: Option<Arc<Viewshed>>,
    /// What the patch adds to plain ground's cost of 1, when the layer's strength is 1.
    pub weight: f64,
}

impl Patch {
    /// A disc on the floor at `pos`, which reaches `reach` up and down.
    pub fn disc(pos: Vec3, radius: f64, reach: f64, weight: f64) -> Self {
        let footprint = Footprint::circle(pos.truncate(), radius);
        Self {
            footprint,
            floor: pos.z,
            heights: pos.z - reach..pos.z + reach,
            zone: None,
            viewshed: None,
            weight,
        }
    }

    pub fn pos(&self) -> Vec3 {
        self.footprint.center.extend(self.floor)
    }

    pub fn covers(&self, pos: Vec3, zone: Option<u32>) -> bool {
        self.heights.contains(&pos.z)
            && self.footprint.contains(pos.truncate())
            && self.zone.zip(zone).is_none_or(|(own, other)| own == other)
            && self.viewshed.as_ref().is_none_or(|viewshed| viewshed.sees(pos))
    }

    /// Gives `visit` the fractions of a segment between which it is on the patch.
    #[inline]
    pub fn clip(&self, [from, to]: [Vec3; 2], mut visit: impl FnMut(Range<f64>)) {
        let inside = self.footprint.clip(from.truncate(), to.truncate());
        if inside.is_empty() || !self.heights.contains(&from.lerp(to, inside.start.midpoint(inside.end)).z) {
            return;
        }
        match &self.viewshed {
            Some(viewshed) => viewshed.clip([from, to], inside, visit),
            None => visit(inside),
        }
    }

    fn size(&self) -> usize {
        if self.viewshed.is_some() { VIEWSHED_SIZE } else { 1 }
    }
}

/// An id is never reused, in any layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PatchId(pub u64);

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
        envelope(self.1.footprint.bounds(0.0))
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
    by_id: BTreeMap<PatchId, Arc<Patch>>,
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
            by_id: BTreeMap::new(),
            by_position: RTree::new(),
            min_weight: f64::INFINITY,
            size: 0,
            changes: VecDeque::new(),
        }
    }

    /// A layer that never fades, for the use of one search.
    pub fn of(patches: impl IntoIterator<Item = Patch>) -> Self {
        let mut layer = Self::new(String::new());
        layer.replace((0..).map(PatchId).zip(patches).collect());
        layer
    }

    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub fn has_room_for(&self, patch: &Patch) -> bool {
        self.size + patch.size() <= Self::MAX_PATCHES
    }

    pub fn half_life(&self) -> f64 {
        self.half_life
    }

    /// What every patch's weight is multiplied by at a time.
    pub fn strength(&self, now: f64) -> f64 {
        ((self.epoch - now) / self.half_life).exp2()
    }

    /// Oldest first.
    pub fn patches(&self) -> impl Iterator<Item = &Patch> {
        self.by_id.values().map(|patch| &**patch)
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
        self.size += patch.size();
        self.note_change(&patch);
        let patch = Arc::new(patch);
        self.by_id.insert(id, patch.clone());
        self.by_position.insert(Entry(id, patch));
    }

    pub fn remove(&mut self, id: PatchId) -> bool {
        let Some(patch) = self.by_id.remove(&id) else { return false };
        self.size -= patch.size();
        self.note_change(&patch);
        self.by_position.remove(&Entry(id, patch));
        true
    }

    pub fn clear(&mut self) {
        self.replace(Vec::new());
    }

    pub fn may_have_faded(&self, now: f64) -> bool {
        self.half_life.is_finite() && !self.is_empty() && self.min_weight * self.strength(now) < MIN_EXCESS
    }

    pub fn drop_faded(&mut self, now: f64) {
        let strength = self.strength(now);
        let faded = self.by_id.iter().filter(|(_, patch)| patch.weight * strength < MIN_EXCESS);
        for id in faded.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.remove(id);
        }
        self.min_weight = self.patches().map(|patch| patch.weight).fold(f64::INFINITY, f64::min);
    }

    fn restart_clock(&mut self, now: f64) {
        let strength = self.strength(now);
        self.epoch = now;
        if !self.is_empty() {
            let scaled = |patch: &Patch| Patch { weight: patch.weight * strength, ..patch.clone() };
            self.replace(self.by_id.iter().map(|(&id, patch)| (id, scaled(patch))).collect());
        }
    }

    fn replace(&mut self, patches: Vec<(PatchId, Patch)>) {
        self.by_id = patches.into_iter().map(|(id, patch)| (id, Arc::new(patch))).collect();
        self.by_position =
            RTree::bulk_load(self.by_id.iter().map(|(&id, patch)| Entry(id, patch.clone())).collect());
        self.min_weight = self.patches().map(|patch| patch.weight).fold(f64::INFINITY, f64::min);
        self.size = self.patches().map(Patch::size).sum();
        self.revision = unique_number();
        self.changes.clear();
    }

    fn note_change(&mut self, patch: &Patch) {
        if self.changes.len() == MAX_CHANGES {
            self.changes.pop_front();
        }
        self.changes.push_back((self.revision, patch.footprint.bounds(0.0)));
        self.revision = unique_number();
    }
}

/// Above 0, which caches keep for paint.
fn unique_number() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(1);
    LAST.fetch_add(1, Ordering::Relaxed)
}
