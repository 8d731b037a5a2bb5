//! Buildings, fences and whatever else is put into a level while it runs.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use glam::IVec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::hull::Hull;
use crate::geometry::{CellGrid, Convex, Footprint, Plane, Vec2, Vec3, clip_line};

/// An id is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObstructionId(pub u64);

/// What ground costs to cross, against 1 for plain ground.
#[derive(Clone, Debug)]
pub struct Paint {
    pub cost: f32,
    /// The one class that pays the cost. `None` means every class.
    pub class: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Obstruction {
    pub id: ObstructionId,
    pub footprint: Footprint,
    /// The heights of the lowest and the highest ground under the footprint.
    pub ground: Range<f64>,
    pub height: f64,
    pub blocks_sight: bool,
    /// The one zone of a room that the obstruction stands in. `None` means every zone.
    pub zone: Option<u32>,
    /// An obstruction with paint stops nobody, and only changes what the ground under it costs.
    pub paint: Option<Paint>,
    /// Whether it stands for a door that is open at rest, and has shut.
    pub is_door: bool,
    sides: Box<[Plane]>,
}

impl Obstruction {
    pub fn new(id: ObstructionId, footprint: Footprint, ground: Range<f64>, height: f64) -> Self {
        let sides = footprint.planes().into();
        Self {
            id,
            footprint,
            ground,
            height,
            blocks_sight: false,
            zone: None,
            paint: None,
            is_door: false,
            sides,
        }
    }

    /// The same obstruction on other ground.
    pub fn moved(&self, footprint: Footprint, ground: Range<f64>) -> Self {
        Self { footprint, ground, sides: footprint.planes().into(), paint: self.paint.clone(), ..*self }
    }

    pub fn pos(&self) -> Vec3 {
        self.footprint.center.extend(self.ground.start)
    }

    pub fn cost_for(&self, class: &str) -> Option<f32> {
        let paint = self.paint.as_ref()?;
        paint.class.as_ref().is_none_or(|own| own == class).then_some(paint.cost)
    }

    /// Whether a hull collides with the obstruction. A body ignores one that is no higher than its step.
    pub fn stops(&self, hull: &Hull) -> bool {
        hull.is_obstructable
            && self.height > hull.step_height
            && self.zone.is_none_or(|zone| hull.zone == Some(zone))
    }

    /// The heights of the feet at which a body is neither over nor under the obstruction.
    pub fn blocked_heights(&self, hull: &Hull) -> Range<f64> {
        self.ground.start + hull.skin - 2.0 * hull.half_size.z..self.ground.end + self.height - hull.skin
    }

    /// Whether a body with its feet anywhere in `heights` is neither over nor under the obstruction.
    pub fn overlaps_heights(&self, hull: &Hull, heights: Range<f64>) -> bool {
        let blocked = self.blocked_heights(hull);
        heights.start < blocked.end && heights.end > blocked.start
    }

    /// Whether the obstruction leaves a body no room to stand at `feet`.
    pub fn blocks_at(&self, hull: &Hull, feet: Vec3) -> bool {
        self.stops(hull) && self.overlaps(hull.center(feet), hull.half_size, hull.skin)
    }

    /// The navcells that the obstruction blocks, seen from above. `width` is at least a cell, so a
    /// fence of no thickness still leaves no gap.
    pub fn blocked_cells(&self, cells: &CellGrid, width: f64, skin: f64) -> Vec<IVec2> {
        let footprint = self.footprint.with_min_thickness(4.0 * skin);
        cells.overlapping_convex(&footprint.planes(), footprint.bounds(0.0), width / 2.0 - skin).collect()
    }

    /// The fractions of a 2D segment over which a square with half-side `half` overlaps the obstruction.
    pub fn clip_segment(&self, from: Vec2, to: Vec2, half: f64) -> Option<Range<f64>> {
        let fractions = clip_line(&self.sides, half, from, to - from, 0.0..1.0);
        if fractions.is_empty() { None } else { Some(fractions) }
    }

    fn cheap_entry(&self) -> Option<(u32, ObstructionId)> {
        self.paint.as_ref().filter(|paint| paint.cost < 1.0).map(|paint| (paint.cost.to_bits(), self.id))
    }

    fn entry(&self) -> IndexEntry {
        let [min, max] = self.footprint.bounds(0.0).map(Into::into);
        IndexEntry::new(Rectangle::from_corners(min, max), self.id)
    }
}

impl Convex for Obstruction {
    fn all_planes(&self, visit: impl FnMut(Plane) -> bool) -> bool {
        let top = Plane { normal: Vec3::Z, distance: self.ground.end + self.height };
        let bottom = Plane { normal: Vec3::NEG_Z, distance: -self.ground.start };
        self.sides.iter().copied().chain([top, bottom]).all(visit)
    }
}

type IndexEntry = GeomWithData<Rectangle<[f64; 2]>, ObstructionId>;

#[derive(Default)]
struct Index {
    by_id: BTreeMap<ObstructionId, Arc<Obstruction>>,
    by_position: RTree<IndexEntry>,
    /// The bits of each paint's cost that is below 1, which sort as the cost does.
    cheap: BTreeSet<(u32, ObstructionId)>,
}

/// A level's current obstructions. Every body shares one level, so the set is behind a lock; only
/// `World` changes it, between ticks.
#[derive(Default)]
pub struct Obstructions {
    /// Most levels have no obstructions, and this flag lets their queries skip the lock.
    has_any: AtomicBool,
    index: RwLock<Index>,
}

impl Obstructions {
    /// Obstructions are outside the scripts' memory limit, so they need a limit of their own.
    pub const MAX_COUNT: usize = 100_000;

    pub fn is_empty(&self) -> bool {
        !self.has_any.load(Ordering::Relaxed)
    }

    pub fn len(&self) -> usize {
        self.read().by_id.len()
    }

    pub fn get(&self, id: ObstructionId) -> Option<Arc<Obstruction>> {
        self.read().by_id.get(&id).cloned()
    }

    /// The least that any ground costs, to any class.
    pub fn min_cost(&self) -> f64 {
        self.read().cheap.first().map_or(1.0, |&(bits, _)| f32::from_bits(bits).into())
    }

    /// Every obstruction, in order of id.
    pub fn all(&self) -> Vec<Arc<Obstruction>> {
        self.read().by_id.values().cloned().collect()
    }

    /// The obstructions that may come within `margin` of the box between two points, in order of id.
    pub fn near(&self, a: Vec2, b: Vec2, margin: f64) -> Vec<Arc<Obstruction>> {
        if self.is_empty() {
            return Vec::new();
        }
        let index = self.read();
        let area = AABB::from_corners((a.min(b) - margin).into(), (a.max(b) + margin).into());
        let entries = index.by_position.locate_in_envelope_intersecting(area);
        let mut near: Vec<_> = entries.map(|entry| index.by_id[&entry.data].clone()).collect();
        near.sort_unstable_by_key(|obstruction| obstruction.id);
        near
    }

    /// The first obstruction that leaves a body no room to stand at `feet`.
    pub fn blocking_at(&self, hull: &Hull, feet: Vec3) -> Option<Arc<Obstruction>> {
        let near = self.near(feet.truncate(), feet.truncate(), hull.half_size.x);
        near.into_iter().find(|obstruction| obstruction.blocks_at(hull, feet))
    }

    pub fn insert(&self, obstruction: Arc<Obstruction>) {
        let mut index = self.index.write().unwrap_or_else(PoisonError::into_inner);
        index.by_position.insert(obstruction.entry());
        index.cheap.extend(obstruction.cheap_entry());
        index.by_id.insert(obstruction.id, obstruction);
        self.has_any.store(true, Ordering::Relaxed);
    }

    pub fn remove(&self, id: ObstructionId) -> Option<Arc<Obstruction>> {
        let mut index = self.index.write().unwrap_or_else(PoisonError::into_inner);
        let obstruction = index.by_id.remove(&id)?;
        index.by_position.remove(&obstruction.entry());
        if let Some(entry) = obstruction.cheap_entry() {
            index.cheap.remove(&entry);
        }
        self.has_any.store(!index.by_id.is_empty(), Ordering::Relaxed);
        Some(obstruction)
    }

    fn read(&self) -> RwLockReadGuard<'_, Index> {
        self.index.read().unwrap_or_else(PoisonError::into_inner)
    }
}
