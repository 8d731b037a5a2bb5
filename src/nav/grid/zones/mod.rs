//! One class's navcells as flat sheets of bits.
//!
//! A [`Zone`] never lies over itself, and any two of its cells that are side by side can be walked
//! between. Seams join one zone's edge to another's, so [`Zones::step`] leads over the whole level.

mod costs;
mod cover;
mod derive;
mod drawn;
mod lanes;
mod regions;
mod sight;
#[cfg(test)]
mod tests;
mod working_copy;
mod zone;

use std::sync::OnceLock;

use glam::IVec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashMap;

pub use cover::Cover;
pub use sight::Station;
pub use working_copy::WorkingCopy;
pub use zone::{FreeCells, Zone};

use crate::body::Physics;
use crate::geometry::{Bits, Cells, NEIGHBOURS, SIDES, Vec2, Vec3};
use crate::level::Obstruction;
use crate::nav::navcells::{Ground, TooLarge};
use costs::Costs;
use regions::Regions;

/// One navcell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub zone: u32,
    pub at: IVec2,
}

impl Cell {
    /// Its place in the order that settles ties.
    pub fn rank(self) -> (u32, i32, i32) {
        (self.zone, self.at.y, self.at.x)
    }
}

/// Which navcells count as passable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layer {
    /// Those of the level as it was built.
    Ground,
    /// Those that no obstruction rules out.
    Free,
}

/// The cells that count as passable: a [`Layer`], or a search's [`WorkingCopy`].
pub trait CellSet: Copy {
    /// One zone's cells, counted from its corner.
    fn rows<'a>(&'a self, zones: &'a Zones, zone: u32) -> &'a Bits;
    /// The same with the axes swapped, if that is kept.
    fn columns<'a>(&'a self, zones: &'a Zones, zone: u32) -> Option<&'a Bits>;
}

impl CellSet for Layer {
    #[inline]
    fn rows<'a>(&'a self, zones: &'a Zones, zone: u32) -> &'a Bits {
        zones.zones[zone as usize].bits(*self)
    }

    #[inline]
    fn columns<'a>(&'a self, zones: &'a Zones, zone: u32) -> Option<&'a Bits> {
        (*self == Self::Free).then(|| &zones.zones[zone as usize].free.columns.free)
    }
}

/// Two neighbours in different zones.
type Seam = [Cell; 2];

pub struct Zones {
    pub cells: Cells,
    pub costs: Costs,
    physics: Physics,
    zones: Vec<Zone>,
    by_place: RTree<GeomWithData<Rectangle<[f64; 2]>, u32>>,
    seams: Vec<Seam>,
    /// The zone that a step to one side of a cell leads into.
    across: FxHashMap<(Cell, IVec2), u32>,
    /// Numbered when first asked for after a change.
    regions: OnceLock<Regions>,
    /// Counts changes to the free cells.
    revision: u64,
    /// When each chunk last changed, by zone and chunk.
    chunk_revisions: FxHashMap<(u32, IVec2), u64>,
}

impl Zones {
    /// Refuses a level of more than `most_cells` columns.
    pub fn new(ground: &Ground, most_cells: usize) -> Result<Self, TooLarge> {
        let (physics, cells) = (&ground.physics, ground.floors.cells);
        if cells.count() > most_cells {
            // Rounding out to whole cells adds a few at each edge.
            let (columns, shrink) =
                (cells.size.as_dvec2(), (cells.count() as f64 / most_cells as f64).sqrt());
            let fits =
                |times: &f64| (columns / *times + 4.0).element_product() <= most_cells as f64 || *times > 1e9;
            let times = std::iter::successors(Some(shrink), |times| Some(times * 1.01)).find(fits);
            return Err(TooLarge::new(physics, columns, cells.side * times.unwrap_or(shrink)));
        }
        let (zones, seams) = match (&physics.level.room, physics.level.surface()) {
            (Some(room), _) => drawn::zones(room, cells),
            (None, Some(surface)) => (vec![derive::sheet(surface, physics, cells)], Vec::new()),
            (None, None) => derive::zones(ground),
        };
        let mut all = Self::of(physics.clone(), cells, zones, seams);
        if physics.level.room.is_some() {
            all.keep_clear_of_walls();
        }
        for obstruction in physics.level.obstructions().all() {
            all.set_free(&all.ruled_out_by(&obstruction), false);
        }
        all.repaint([IVec2::ZERO, cells.size]);
        Ok(all)
    }

    fn of(physics: Physics, cells: Cells, zones: Vec<Zone>, mut seams: Vec<Seam>) -> Self {
        let entry = |(index, zone): (u32, &Zone)| {
            let [low, high] = zone.bounds().map(|corner| corner.as_dvec2().into());
            GeomWithData::new(Rectangle::from_corners(low, high), index)
        };
        let by_place = RTree::bulk_load((0..).zip(&zones).map(entry).collect());
        // A cell has at most one neighbour on each side.
        let mut across = FxHashMap::default();
        seams.retain(|&[a, b]| {
            let ways = [(a, b), (b, a)].map(|(from, to)| ((from, to.at - from.at), to.zone));
            let is_new = |&((from, side), _): &((Cell, IVec2), u32)| {
                !zones[from.zone as usize].has(Layer::Ground, from.at + side)
                    && !across.contains_key(&(from, side))
            };
            let kept = ways.iter().all(is_new);
            across.extend(ways.into_iter().filter(|_| kept));
            kept
        });
        let mut all = Self {
            cells,
            costs: Costs::default(),
            physics,
            zones,
            by_place,
            seams,
            across,
            regions: OnceLock::new(),
            revision: 0,
            chunk_revisions: FxHashMap::default(),
        };
        // A diagonal step may cross a seam that its start is only beside.
        let beside =
            |cell: &Cell| SIDES.map(|side| Cell { at: cell.at + side, ..*cell }).into_iter().chain([*cell]);
        let marked: Vec<_> = all.seams.iter().flatten().flat_map(beside).collect();
        marked.into_iter().for_each(|cell| _ = all.zones[cell.zone as usize].free.set_mark(cell.at, true));
        all.seams.iter().flatten().for_each(|cell| all.zones[cell.zone as usize].has_seams = true);
        all
    }

    pub fn all(&self) -> &[Zone] {
        &self.zones
    }

    #[inline]
    pub fn zone(&self, cell: Cell) -> &Zone {
        &self.zones[cell.zone as usize]
    }

    pub fn seams(&self) -> &[Seam] {
        &self.seams
    }

    #[inline]
    pub fn has(&self, layer: impl CellSet, cell: Cell) -> bool {
        layer.rows(self, cell.zone).get(cell.at.wrapping_sub(self.zone(cell).corner))
    }

    /// The height of the floor at a point in a cell.
    pub fn height(&self, cell: Cell, point: Vec2) -> f64 {
        match self.physics.level.surface() {
            Some(surface) => surface.height(&self.physics.hull, point),
            None => self.zone(cell).height(cell.at),
        }
    }

    pub fn middle(&self, cell: Cell) -> Vec3 {
        let middle = self.cells.middle(cell.at);
        middle.extend(self.height(cell, middle))
    }

    /// The zones whose bounds reach into a rectangle of cells, in order.
    pub fn reaching(&self, low: IVec2, high: IVec2) -> Vec<u32> {
        let area = AABB::from_corners(low.as_dvec2().into(), high.as_dvec2().into());
        let mut zones: Vec<_> =
            self.by_place.locate_in_envelope_intersecting(area).map(|entry| entry.data).collect();
        zones.sort_unstable();
        zones
    }

    /// The cells of one column, obstructed or not.
    pub fn column(&self, at: IVec2) -> impl Iterator<Item = Cell> {
        let cells = self.reaching(at, at).into_iter().map(move |zone| Cell { zone, at });
        cells.filter(|&cell| self.has(Layer::Ground, cell))
    }

    /// The cell that a zone has in a column, or shares with another there.
    pub fn in_zone(&self, zone: u32, at: IVec2) -> Option<Cell> {
        let owner =
            self.physics.level.room.as_ref().map_or(zone, |room| {
                room.owner(zone as usize, room.cells.under(self.cells.middle(at))) as u32
            });
        Some(Cell { zone: owner, at }).filter(|&cell| self.has(Layer::Ground, cell))
    }

    /// The neighbour to one of the four sides.
    #[inline]
    pub fn step(&self, layer: impl CellSet, cell: Cell, side: IVec2) -> Option<Cell> {
        let (own, at) = (self.zone(cell), cell.at + side);
        if self.has(layer, Cell { at, ..cell }) {
            return Some(Cell { at, ..cell });
        }
        let zone = *own.has_seams.then(|| self.across.get(&(cell, side)))??;
        Some(Cell { zone, at }).filter(|&next| self.has(layer, next))
    }

    /// The neighbour in any of the eight directions. A diagonal needs both the cells beside it.
    pub fn neighbour(&self, layer: impl CellSet, cell: Cell, way: IVec2) -> Option<Cell> {
        if way.x == 0 || way.y == 0 {
            return self.step(layer, cell, way);
        }
        let round = |first, second| self.step(layer, self.step(layer, cell, first)?, second);
        let (along, up) = (way.with_y(0), way.with_x(0));
        round(along, up).filter(|&next| round(up, along) == Some(next))
    }

    /// Whether all eight cells round one are free, in its own zone.
    pub fn is_in_the_open(&self, cell: Cell) -> bool {
        let (zone, own) = (self.zone(cell), cell.at - self.zone(cell).corner);
        (own.y - 1..=own.y + 1).all(|y| zone.free.rows.free.all(y, own.x - 1, own.x + 1))
    }

    /// The free cells that an obstruction leaves no room in.
    pub fn ruled_out_by(&self, obstruction: &Obstruction) -> Vec<Cell> {
        let Physics { hull, class, .. } = &self.physics;
        if !obstruction.stops(&crate::level::Hull { zone: obstruction.zone, ..*hull }) {
            return Vec::new();
        }
        self.cells_under(obstruction, &obstruction.cells(&self.cells, class.size(), hull.skin))
    }

    /// Of the cells in some columns, those on the floor that an obstruction stands on.
    fn cells_under(&self, obstruction: &Obstruction, columns: &[IVec2]) -> Vec<Cell> {
        let Physics { hull, level, .. } = &self.physics;
        if let Some(zone) = obstruction.zone {
            return columns.iter().filter_map(|&at| self.in_zone(zone, at)).collect();
        }
        let [low, high] = self.span_of(obstruction);
        let is_level = |cell: Cell| {
            let height = self.zone(cell).height(cell.at);
            obstruction.is_level_with(hull, height..height)
        };
        let one_sheet = level.surface().is_some();
        let cells = self
            .reaching(low, high)
            .into_iter()
            .flat_map(|zone| columns.iter().map(move |&at| Cell { zone, at }));
        cells.filter(|&cell| self.has(Layer::Ground, cell) && (one_sheet || is_level(cell))).collect()
    }

    /// Redoes the cells that an obstruction touches, now that it has come or gone.
    pub fn redo(&mut self, changed: &Obstruction) {
        if changed.paint.is_some() {
            return self.repaint(self.span_of(changed));
        }
        let (level, touched) = (self.physics.level.clone(), self.ruled_out_by(changed));
        if level.obstructions().get(changed.id).is_some() {
            self.set_free(&touched, false);
            return;
        }
        self.set_free(&touched, true);
        let [low, high] = changed.footprint.bounds(0.0);
        for other in level.obstructions().near(low, high, 2.0 * self.physics.class.size()) {
            self.set_free(&self.ruled_out_by(&other), false);
        }
    }

    fn set_free(&mut self, cells: &[Cell], free: bool) {
        let changed: Vec<_> =
            cells.iter().copied().filter(|&cell| self.has(Layer::Free, cell) != free).collect();
        for run in changed.chunk_by(|a, b| a.zone == b.zone) {
            let zone = run[0].zone;
            self.revision += 1;
            for chunk in self.zones[zone as usize].set_free(run.iter().map(|cell| cell.at), free) {
                self.chunk_revisions.insert((zone, chunk), self.revision);
            }
            self.regions.take();
        }
    }

    /// The free cells in a rectangle that a corner of the blocked ones touches, each with the
    /// diagonal that leads from the cell to that corner.
    pub fn corners(&self, low: IVec2, high: IVec2) -> Vec<(Cell, IVec2)> {
        let stops = |zone: u32| self.zones[zone as usize].stops(low, high).map(move |at| Cell { zone, at });
        let is_corner = |&(cell, way): &(Cell, IVec2)| {
            [way.with_x(0), way.with_y(0)].iter().all(|&side| self.step(Layer::Free, cell, side).is_some())
                && self.neighbour(Layer::Free, cell, way).is_none()
        };
        let cells = self.reaching(low, high).into_iter().flat_map(stops);
        cells.flat_map(|cell| NEIGHBOURS[4..].iter().map(move |&way| (cell, way))).filter(is_corner).collect()
    }
}
