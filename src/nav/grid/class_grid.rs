//! One class's grid, and finding positions on it.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use glam::IVec2;

use super::jump_point_search::Search;
use super::landmarks::Landmarks;
use super::leaps::Leaps;
use super::path::ZonedPos;
use super::zones::{Cell, CellMask, CostedZones, GridPoint, Layer, POINT_CLEARANCE, Window, Zones};
use crate::body::{Physics, StandError};
use crate::geometry::{SortByNumber, Vec2, Vec3, cells_in_rect};
use crate::level::{Level, Obstruction};
use crate::nav::costs::Costs;
use crate::nav::navcells::Navcells;
use crate::nav::pool::Pool;

/// In cells. A steered body with no width still keeps this far from walls.
const MIN_STEERING_CLEARANCE: f64 = 1.0 / 32.0;

/// In body widths. Cells this near to a window's edge may differ from the whole grid's, or be too near to
/// that edge for a path's end to be joined.
const WINDOW_MARGIN: f64 = 6.0;

/// One class's navcells in a window, laid out for searching. Any number of threads may query a grid at once.
pub struct Grid {
    pub(super) navcells: Navcells,
    pub zones: Zones,
    pub(super) searches: Pool<Search>,
    pub(super) leaps: Leaps,
    /// By zone.
    pub(super) landmarks: Vec<OnceLock<Option<Landmarks>>>,
    pub(super) pin: GridPin,
}

/// A grid, with what its cells cost to one query.
pub struct CostedGrid<'a> {
    grid: &'a Grid,
    pub zones: CostedZones<'a>,
}

impl Deref for CostedGrid<'_> {
    type Target = Grid;

    #[inline]
    fn deref(&self) -> &Grid {
        self.grid
    }
}

/// Keeps a window's grid from being dropped, for as long as a copy of this lives.
#[derive(Clone, Default)]
pub struct GridPin(Arc<()>);

impl GridPin {
    pub(super) fn is_held(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

/// In cells, how far inside a window a question and its answer must lie.
pub(super) fn window_margin(navcells: &Navcells) -> i32 {
    (WINDOW_MARGIN * navcells.physics.class.size() / navcells.floors.cells.cell_size).ceil() as i32
}

impl Grid {
    pub fn new(navcells: Navcells, window: Window) -> Self {
        let zones = Zones::new(&navcells, window);
        Self {
            searches: Pool::default(),
            leaps: Leaps::new(&zones),
            landmarks: zones.all().iter().map(|_| OnceLock::new()).collect(),
            pin: GridPin::default(),
            zones,
            navcells,
        }
    }

    /// Finds all that paths would when they first need it: landmarks, regions and leaps.
    pub fn prepare(&self) {
        for ((number, zone), landmarks) in (0..).zip(self.zones.all()).zip(&self.landmarks) {
            landmarks.get_or_init(|| Landmarks::new(zone));
            if let Some(at) = zone.cells(Layer::Free).next() {
                self.zones.region(Cell { zone: number, at });
            }
            if !self.physics().level.has_one_floor() {
                self.leaps.find_from(&self.navcells, &self.zones, number);
            }
        }
    }

    /// Goes by the obstructions of a copy of the level from now on. The caller has to tell of each that differs.
    pub fn move_to(&mut self, level: &Arc<Level>) {
        self.navcells.physics.level = level.clone();
        self.zones.physics.level = level.clone();
    }

    pub fn costed<'a>(&'a self, costs: Costs<'a>) -> CostedGrid<'a> {
        CostedGrid { grid: self, zones: CostedZones::new(&self.zones, costs) }
    }

    pub fn pin(&self) -> GridPin {
        self.pin.clone()
    }

    pub fn physics(&self) -> &Physics {
        &self.navcells.physics
    }

    /// Updates the cells under an obstruction that has been added or removed.
    pub fn obstruction_changed(&mut self, changed: &Obstruction) {
        self.zones.obstruction_changed(changed);
        self.leaps.invalidate_regions();
    }

    /// In cells, how far a body's center has to keep from blocked cells. A cell is free if the body fits
    /// at the cell's center, so the rest of the body's width is already allowed for.
    pub fn clearance(&self) -> f64 {
        (self.physics().class.width / self.zones.cells.cell_size).min(1.0) / 2.0
    }

    /// The clearance of a path that a body is to be steered along.
    pub fn steering_clearance(&self) -> f64 {
        self.clearance().max(MIN_STEERING_CLEARANCE)
    }

    /// The cell that a body stands in, obstructed or not; or else the nearest that it can step to.
    pub fn cell_under(&self, ZonedPos { pos, zone }: ZonedPos) -> Option<Cell> {
        let zones = &self.zones;
        let zone = zone.and_then(|zone| zones.level_zone(zone));
        let column = zones.cells.cell_at(pos.truncate());
        let is_level = |cell: &Cell, pos: Vec3| {
            (zones.height(*cell, pos.truncate()) - pos.z).abs() <= self.navcells.floors.max_step
        };
        if let Some(cell) = zone.and_then(|zone| zones.in_zone(zone, column))
            && is_level(&cell, pos)
        {
            return Some(cell);
        }
        if let Some(cell) = zones.column(column).find(|cell| is_level(cell, pos)) {
            return Some(cell);
        }
        let reach = IVec2::splat((self.physics().class.size() / zones.cells.cell_size).ceil() as i32 + 1);
        let (low, high) = (column.saturating_sub(reach), column.saturating_add(reach));
        let mut near = Vec::new();
        for zone in zones.overlapping(low, high) {
            let cells = cells_in_rect(low, high).map(|at| Cell { zone, at });
            near.extend(cells.filter(|&cell| zones.has(Layer::All, cell)));
        }
        near.sort_by_cached_key(|&cell| {
            (zones.center(cell).distance(pos).to_bits(), Some(cell.zone) != zone)
        });
        near.into_iter().find(|&cell| {
            self.physics().walk_step(pos, zones.cells.center(cell.at)).is_ok_and(|end| is_level(&cell, end))
        })
    }

    /// The floor in a point's column: that of `zone` if it has floor there, or else the nearest in height.
    pub fn floor_under(&self, pos: Vec3, zone: Option<u32>) -> Option<ZonedPos> {
        let zones = &self.zones;
        let point = pos.truncate();
        let at = zones.cells.cell_at(point);
        let nearest =
            || zones.column(at).min_by_key(|&cell| (zones.height(cell, point) - pos.z).abs().to_bits());
        let cell = zone.and_then(|zone| zones.in_zone(zone, at)).or_else(nearest)?;
        Some(ZonedPos { pos: point.extend(zones.height(cell, point)), zone: Some(cell.zone) })
    }

    /// The zones that have floor in a point's column: its own first, and then by nearness in height.
    pub fn zones_under(&self, point: ZonedPos) -> Vec<u32> {
        let pos = point.pos;
        if let Some(room) = &self.physics().level.room {
            let mut under: Vec<_> = room.zones_at(pos.truncate()).collect();
            under.sort_by_key(|&zone| Some(zone) != point.zone);
            return under;
        }
        let mut under: Vec<_> = self.zones.column(self.zones.cells.cell_at(pos.truncate())).collect();
        under.sort_by_number(|&cell| (self.zones.center(cell).z - pos.z).abs());
        let feet = self.physics().unobstructed().stand(pos).ok();
        let own = feet.and_then(|pos| self.cell_under(ZonedPos { pos, ..point })).map(|cell| cell.zone);
        own.into_iter().chain(under.iter().map(|cell| cell.zone).filter(|&zone| Some(zone) != own)).collect()
    }

    /// Where a body would stand at `pos`, if that is in the body's zone or a straight line leads there.
    pub fn stand_from(&self, body: ZonedPos, pos: Vec3) -> Result<ZonedPos, StandError> {
        let zones = &self.zones;
        let point = pos.truncate();
        let from = self.cell_under(body).ok_or(StandError::NoFloor)?;
        let at = zones.cells.cell_at(point);
        let mut cell = zones.in_zone(from.zone, at);
        if cell.is_none() && zones.cells.contains(at) {
            cell = self.zone_after(body, pos).map(|zone| Cell { zone, at });
        }
        let cell = cell.ok_or(StandError::OutOfZone)?;
        let pos = self.physics_in(Some(cell.zone)).stand_exactly(point.extend(zones.height(cell, point)))?;
        Ok(ZonedPos { pos, zone: Some(cell.zone) })
    }

    /// One short step of a body in a zone.
    pub fn stride_in(&self, zone: u32, from: Vec3, to: Vec2) -> Option<Vec3> {
        match self.physics().level.room {
            Some(_) => self.physics_in(Some(zone)).walk_step(from, to).ok(),
            None => self.physics().walk_step(from, to).ok(),
        }
    }

    /// Whether a standing body can walk straight to a standing spot, changing zones only by transitions.
    pub fn can_walk(&self, from: ZonedPos, to: Vec3) -> bool {
        if !self.physics().level.has_drawn_zones() {
            return self.navcells.can_walk(from.pos, to);
        }
        let navcells = Navcells { physics: self.physics_in(from.zone), floors: self.navcells.floors.clone() };
        self.zone_after(from, to).is_some() && navcells.can_walk(from.pos, to)
    }

    /// The zone that a body is in after a straight move, if the move stays on the navcells.
    pub fn zone_after(&self, from: ZonedPos, to: Vec3) -> Option<u32> {
        let [start, end] = [from.pos, to].map(|pos| self.zones.cells.to_grid(pos.truncate()));
        let start = GridPoint::clamped_to(self.cell_under(from)?, start, POINT_CLEARANCE);
        self.zones.sweep(Layer::All, start, end, POINT_CLEARANCE)
    }

    /// Runs a search in which some free cells count as blocked.
    pub(super) fn search_without<T>(&self, blocked: &CellMask, action: impl FnOnce(&mut Search) -> T) -> T {
        let new_search = || Search::new(&self.zones);
        self.searches.with(new_search, |search| {
            search.free.update(&self.zones);
            search.free.toggle(blocked);
            let found = action(search);
            search.free.toggle(blocked);
            found
        })
    }

    pub(super) fn center(&self, cell: Cell) -> ZonedPos {
        ZonedPos { pos: self.zones.center(cell), zone: self.zones.level_zone(cell.zone) }
    }

    pub(super) fn physics_in(&self, zone: Option<u32>) -> Physics {
        zone.map_or_else(|| self.physics().clone(), |zone| self.physics().in_zone(zone))
    }
}
