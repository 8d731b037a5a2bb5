//! Building the zones of each kind of level: a room, a surface or a mesh.

use glam::IVec2;
use rayon::prelude::*;

use super::cell::{Cell, Layer};
use super::partition::partition;
use super::window::Window;
use super::zone::Zone;
use super::zone_set::Zones;
use crate::body::Physics;
use crate::geometry::{BitGrid, CARDINALS, CellGrid, NEIGHBORS};
use crate::level::{Room, TileMap};
use crate::nav::navcells::{Navcells, TooLargeError};

impl Zones {
    /// A room's window must be whole.
    pub fn new(navcells: &Navcells, window: Window) -> Self {
        let physics = &navcells.physics;
        let cells = navcells.floors.cells;
        let columns = window.columns(cells);
        let join = |zones, seams| Self::join(physics.clone(), cells, window, zones, seams);
        let mut zones = if let Some(room) = &physics.level.room {
            erode(from_room(room, physics, cells))
        } else if let Some(tile_map) = physics.level.tile_map() {
            join(vec![from_surface(tile_map, physics, cells, columns)], Vec::new())
        } else {
            let (zones, seams) = partition(navcells, columns);
            join(zones, seams)
        };
        zones.block_fixtures(columns);
        for obstruction in physics.level.obstructions().all() {
            zones.block(&obstruction);
        }

        zones
    }
}

/// The refusal of a level that has more than `max_cells` columns.
pub fn too_large(navcells: &Navcells, max_cells: usize) -> TooLargeError {
    let cells = navcells.floors.cells;
    TooLargeError::new(&navcells.physics, cells.size.as_dvec2(), min_cell_side(cells, max_cells))
}

/// The smallest side of a cell with which the level has at most `max_cells` columns.
fn min_cell_side(cells: CellGrid, max_cells: usize) -> f64 {
    const GROWTH: f64 = 1.01;
    const MAX_SCALE: f64 = 1e9;
    let mut scale = (cells.count() as f64 / max_cells as f64).sqrt();
    // Rounding out to whole cells adds a few at each edge.
    while (cells.size.as_dvec2() / scale + 4.0).element_product() > max_cells as f64 && scale <= MAX_SCALE {
        scale *= GROWTH;
    }
    cells.cell_size * scale
}

/// The one zone of a level that has one floor to a column.
fn from_surface(tile_map: &dyn TileMap, physics: &Physics, cells: CellGrid, [low, high]: [IVec2; 2]) -> Zone {
    let hull = physics.hull.with_width(physics.class.size());
    let size = high - low + 1;
    let mut bits = BitGrid::new(size + 2);
    let rows: Vec<_> = (0..size.y).zip(bits.rows_mut().skip(1)).collect();
    rows.into_par_iter().for_each(|(y, row)| {
        for x in 0..size.x {
            let is_free = tile_map.blocker_under(&hull, cells.center(low + IVec2::new(x, y))).is_none();
            row[(x as usize + 1) / 64] |= u64::from(is_free) << ((x + 1) % 64);
        }
    });
    Zone::new(low - 1, bits)
}

/// The zones that a room's author drew, as they are for a body with no width.
fn from_room(room: &Room, physics: &Physics, cells: CellGrid) -> Zones {
    let column = |cell: IVec2| cells.cell_at(room.cells.center(cell));
    let navcell = |zone: usize, cell: IVec2| Cell { zone: room.owner(zone, cell) as u32, at: column(cell) };
    let zones = room.floors.iter().enumerate().map(|(zone, floor)| {
        flat_zone(floor.ones().filter(|&cell| room.owner(zone, cell) == zone).map(column))
    });
    let mut seams = Vec::new();
    for (zone, cell) in room.shared_cells() {
        for next in CARDINALS.map(|side| cell + side) {
            if room.floors[zone].get(next) && room.owner(zone, cell) != room.owner(zone, next) {
                seams.push([navcell(zone, cell), navcell(zone, next)]);
            }
        }
    }
    Zones::join(physics.clone(), cells, Window::WHOLE, zones.collect(), seams)
}

fn flat_zone(cells: impl Iterator<Item = IVec2>) -> Zone {
    let floors: Vec<_> = cells.map(|at| (at, 0.0)).collect();
    Zone::from_floors(floors.into_iter())
}

/// Removes the cells in which the body would reach past the floor's edge. The zones are joined first, so
/// that a small overlap between two still lets a wide body through.
fn erode(mut zones: Zones) -> Zones {
    let hull = zones.physics.hull;
    let overhang = (hull.half_size.x - hull.skin) / zones.cells.cell_size - 0.5;
    let mut edge: Vec<_> = zones.cells_in(Layer::Free).collect();
    for _ in 0..overhang.ceil() as usize {
        let around = |&cell: &Cell| NEIGHBORS.map(|direction| zones.neighbor(Layer::Free, cell, direction));
        edge.retain(|&cell| NEIGHBORS.iter().any(|&to| zones.neighbor(Layer::Free, cell, to).is_none()));
        let mut inner: Vec<_> = edge.iter().flat_map(around).flatten().collect();
        zones.set_free(&edge, false);
        inner.retain(|&cell| zones.has(Layer::Free, cell));
        inner.sort_unstable_by_key(|cell| cell.sort_key());
        inner.dedup();
        edge = inner;
    }
    let eroded = zones.all().iter().map(|zone| flat_zone(zone.cells(Layer::Free))).collect();
    let seams = zones.seams().iter().filter(|seam| seam.iter().all(|&cell| zones.has(Layer::Free, cell)));
    Zones::join(zones.physics.clone(), zones.cells, zones.window, eroded, seams.copied().collect())
}
