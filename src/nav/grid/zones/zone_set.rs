//! All the zones of one class, and steps from cell to cell across them.

use std::sync::OnceLock;

use glam::IVec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashMap;

use super::cell::{Cell, Layer, Seam};
use super::components::run_starts;
use super::regions::Regions;
use super::window::Window;
use super::zone::Zone;
use crate::body::Physics;
use crate::geometry::{BitGrid, CARDINALS, CellGrid, NEIGHBORS, SortByNumber, Vec2, Vec3, cells_in_word};

/// The cells that count as passable: a [`Layer`], or a search's `WorkingCopy`.
pub trait CellSet: Copy {
    /// One zone's cells, in local coordinates.
    fn rows<'a>(&'a self, zones: &'a Zones, zone: u32) -> &'a BitGrid;
    /// The transpose of `rows`, if one is kept.
    fn columns<'a>(&'a self, zones: &'a Zones, zone: u32) -> Option<&'a BitGrid>;
}

impl CellSet for Layer {
    #[inline]
    fn rows<'a>(&'a self, zones: &'a Zones, zone: u32) -> &'a BitGrid {
        zones.zones[zone as usize].bits(*self)
    }

    #[inline]
    fn columns<'a>(&'a self, zones: &'a Zones, zone: u32) -> Option<&'a BitGrid> {
        (*self == Self::Free).then(|| &zones.zones[zone as usize].free.columns.free)
    }
}

pub struct Zones {
    pub cells: CellGrid,
    /// The columns that the zones were built from. Each window numbers its zones for itself.
    pub window: Window,
    pub physics: Physics,
    pub(super) zones: Vec<Zone>,
    by_bounds: RTree<GeomWithData<Rectangle<[f64; 2]>, u32>>,
    seams: Vec<Seam>,
    /// For a cell on a seam and the direction of the seam, the zone on the other side.
    zone_across: FxHashMap<(Cell, IVec2), u32>,
    /// Computed when first asked for after a change.
    regions: OnceLock<Regions>,
    /// Counts changes to the free cells.
    pub(super) revision: u64,
    /// The revision at which a chunk last changed, by zone and chunk.
    pub(super) chunk_revisions: FxHashMap<(u32, IVec2), u64>,
}

impl Zones {
    pub(super) fn join(
        physics: Physics,
        cells: CellGrid,
        window: Window,
        mut zones: Vec<Zone>,
        mut seams: Vec<Seam>,
    ) -> Self {
        // A cell has at most one neighbour on each side, so a seam that would give it two is dropped.
        let mut zone_across = FxHashMap::default();
        seams.retain(|&[a, b]| {
            let has_neighbor = |from: Cell, to: Cell| {
                zones[from.zone as usize].has(Layer::All, to.at)
                    || zone_across.contains_key(&(from, to.at - from.at))
            };
            if has_neighbor(a, b) || has_neighbor(b, a) {
                return false;
            }
            zone_across.insert((a, b.at - a.at), b.zone);
            zone_across.insert((b, a.at - b.at), a.zone);
            true
        });
        for cell in seams.iter().flatten() {
            let zone = &mut zones[cell.zone as usize];
            zone.has_seams = true;
            zone.free.set_mark(cell.at, true);
            // A diagonal step may cross a seam that its start is only beside.
            for side in CARDINALS {
                zone.free.set_mark(cell.at + side, true);
            }
        }
        let entry = |(index, zone): (u32, &Zone)| {
            let [low, high] = zone.bounds().map(|corner| corner.as_dvec2().into());
            GeomWithData::new(Rectangle::from_corners(low, high), index)
        };
        Self {
            cells,
            window,
            physics,
            by_bounds: RTree::bulk_load((0..).zip(&zones).map(entry).collect()),
            zones,
            seams,
            zone_across,
            regions: OnceLock::new(),
            revision: 0,
            chunk_revisions: FxHashMap::default(),
        }
    }

    pub(super) fn set_free(&mut self, cells: &[Cell], is_free: bool) {
        let changed: Vec<_> =
            cells.iter().copied().filter(|&cell| self.has(Layer::Free, cell) != is_free).collect();
        for run in changed.chunk_by(|a, b| a.zone == b.zone) {
            let zone = run[0].zone;
            self.revision += 1;
            for chunk in self.zones[zone as usize].set_free(run.iter().map(|cell| cell.at), is_free) {
                self.chunk_revisions.insert((zone, chunk), self.revision);
            }
            self.regions.take();
        }
    }

    pub fn all(&self) -> &[Zone] {
        &self.zones
    }

    #[inline]
    pub fn zone(&self, cell: Cell) -> &Zone {
        &self.zones[cell.zone as usize]
    }

    /// A zone's number for use outside the grid, which only the whole level's zones have.
    #[inline]
    pub fn level_zone(&self, zone: u32) -> Option<u32> {
        self.window.is_whole().then_some(zone)
    }

    pub fn seams(&self) -> &[Seam] {
        &self.seams
    }

    /// Every cell of a layer, zone by zone.
    pub fn cells_in(&self, layer: Layer) -> impl Iterator<Item = Cell> {
        let numbered = (0..).zip(&self.zones);
        numbered.flat_map(move |(index, zone)| zone.cells(layer).map(move |at| Cell { zone: index, at }))
    }

    #[inline]
    pub fn has(&self, set: impl CellSet, cell: Cell) -> bool {
        set.rows(self, cell.zone).get(cell.at.wrapping_sub(self.zone(cell).origin))
    }

    /// The height of the floor at a point in a cell.
    pub fn height(&self, cell: Cell, point: Vec2) -> f64 {
        match self.physics.level.tile_map() {
            Some(tile_map) => tile_map.floor_height(&self.physics.hull, point),
            None => self.zone(cell).height(cell.at),
        }
    }

    /// The point on the floor at a cell's center.
    pub fn center(&self, cell: Cell) -> Vec3 {
        let center = self.cells.center(cell.at);
        center.extend(self.height(cell, center))
    }

    /// The zones whose bounds overlap a rectangle of cells, in order.
    pub fn overlapping(&self, low: IVec2, high: IVec2) -> Vec<u32> {
        let area = AABB::from_corners(low.as_dvec2().into(), high.as_dvec2().into());
        let mut zones: Vec<_> =
            self.by_bounds.locate_in_envelope_intersecting(area).map(|entry| entry.data).collect();
        zones.sort_unstable();
        zones
    }

    /// The cells of one column, obstructed or not.
    pub fn column(&self, at: IVec2) -> impl Iterator<Item = Cell> {
        let cells = self.overlapping(at, at).into_iter().map(move |zone| Cell { zone, at });
        cells.filter(|&cell| self.has(Layer::All, cell))
    }

    /// The cell that a zone has in a column. Where a room's zones share a cell, one of them owns it.
    pub fn in_zone(&self, zone: u32, at: IVec2) -> Option<Cell> {
        let owner = match &self.physics.level.room {
            Some(room) => room.owner(zone as usize, room.cells.cell_at(self.cells.center(at))) as u32,
            None => zone,
        };
        let cell = Cell { zone: owner, at };
        self.has(Layer::All, cell).then_some(cell)
    }

    /// The neighbour to one of the four sides, which may be across a seam.
    #[inline]
    pub fn step(&self, set: impl CellSet, cell: Cell, side: IVec2) -> Option<Cell> {
        let mut next = Cell { at: cell.at + side, ..cell };
        if self.has(set, next) {
            return Some(next);
        }
        if !self.zone(cell).has_seams {
            return None;
        }
        next.zone = *self.zone_across.get(&(cell, side))?;
        self.has(set, next).then_some(next)
    }

    /// The neighbour in any of the eight directions. A diagonal needs both the cells beside it.
    pub fn neighbor(&self, set: impl CellSet, cell: Cell, direction: IVec2) -> Option<Cell> {
        if direction.x == 0 || direction.y == 0 {
            return self.step(set, cell, direction);
        }
        let two_steps = |first, second| self.step(set, self.step(set, cell, first)?, second);
        let (x, y) = (direction.with_y(0), direction.with_x(0));
        let next = two_steps(x, y)?;
        (two_steps(y, x)? == next).then_some(next)
    }

    /// Whether all eight cells round a cell are free, in its own zone.
    pub fn is_in_the_open(&self, cell: Cell) -> bool {
        let zone = self.zone(cell);
        let local = cell.at - zone.origin;
        (local.y - 1..=local.y + 1).all(|y| zone.bits(Layer::Free).is_range_set(y, local.x - 1, local.x + 1))
    }

    /// The free cells in a rectangle that touch a convex corner of the blocked ones, each with the
    /// diagonal that leads from the cell to that corner.
    pub fn convex_corners(&self, low: IVec2, high: IVec2) -> Vec<(Cell, IVec2)> {
        let mut corners = Vec::new();
        for zone in self.overlapping(low, high) {
            for cell in self.zones[zone as usize].jump_points(low, high).map(|at| Cell { zone, at }) {
                let is_free = |direction| self.neighbor(Layer::Free, cell, direction).is_some();
                for &diagonal in &NEIGHBORS[4..] {
                    if is_free(diagonal.with_x(0)) && is_free(diagonal.with_y(0)) && !is_free(diagonal) {
                        corners.push((cell, diagonal));
                    }
                }
            }
        }
        corners
    }

    /// A number that two free cells share if a body can walk from one to the other. The number is valid
    /// until the next change.
    pub fn region(&self, cell: Cell) -> u32 {
        self.regions().of(&self.zones, cell)
    }

    fn regions(&self) -> &Regions {
        self.regions.get_or_init(|| Regions::new(&self.zones, &self.seams))
    }

    /// The free cell nearest to a position, of those whose region `is_wanted`.
    pub fn nearest_in_regions(&self, pos: Vec3, is_wanted: impl Fn(u32) -> bool) -> Option<Cell> {
        let point = self.cells.to_grid(pos.truncate());
        let mut chunks = Vec::new();
        for (index, chunk) in self.regions().chunks_in(&self.zones, &is_wanted) {
            let low = (self.zones[index as usize].origin + chunk * 64).as_dvec2();
            chunks.push((point.distance(point.clamp(low, low + 64.0)) * self.cells.cell_size, index, chunk));
        }
        chunks.sort_by_number(|it| it.0);

        let mut nearest = None;
        let mut nearest_distance = f64::INFINITY;
        for (chunk_distance, index, chunk) in chunks {
            if chunk_distance > nearest_distance {
                break;
            }
            let zone = &self.zones[index as usize];
            for y in chunk.y * 64..chunk.y * 64 + 64 {
                let word = zone.bits(Layer::Free).word(chunk.x, y);
                let run_ends = cells_in_word(word & !(word >> 1), chunk.x, y);
                for (start, end) in cells_in_word(run_starts(word), chunk.x, y).zip(run_ends) {
                    let at = point.floor().as_ivec2().clamp(zone.origin + start, zone.origin + end);
                    let cell = Cell { zone: index, at };
                    let distance = self.center(cell).distance(pos);
                    if distance < nearest_distance && is_wanted(self.region(cell)) {
                        nearest = Some(cell);
                        nearest_distance = distance;
                    }
                }
            }
        }
        nearest
    }
}
