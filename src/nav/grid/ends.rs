//! Joining the ends of a path to the grid.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::class_grid::Pathfinder;
use super::path::{Located, NoPath};
use super::zones::{Cell, Layer, Station};
use crate::geometry::{SIDES, across};
use crate::nav::navcells::Direction;

/// In body widths, how far an end may be from the nearest free cell.
const MAX_JOIN_DISTANCE: f64 = 4.0;
/// A search for a free cell gives up after this many cells.
const MAX_CELLS_SEARCHED: usize = 1_000_000;

/// The start or the end of a path, joined to the grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footing {
    /// Where the body stands.
    pub end: Located,
    /// The nearest point at which the free cells alone show that the body fits.
    pub station: Station,
}

impl Footing {
    /// `clearance` is how far, in cells, the grid point has to be from blocked cells.
    pub fn new(grid: &Pathfinder, given: Located, which: Direction, clearance: f64) -> Result<Self, NoPath> {
        let physics = grid.physics();
        let class = &physics.class;
        let feet = physics.stand(given.pos).map_err(|error| NoPath::NoFooting(which, given.pos, error))?;
        let standing = Located { pos: feet, ..given };
        let cell = nearest_free_cell(grid, standing, MAX_JOIN_DISTANCE * class.size(), |_| true)
            .ok_or(NoPath::OffGrid(which, given.pos))?;

        // A body of no width still has a tiny hull, which standing moves off the very edge of a wall.
        let shift = across(given.pos, feet);
        let is_in_place = shift == 0.0 || class.width == 0.0 && shift <= class.size() / 64.0;
        let is_level = (given.pos.z - feet.z).abs() <= class.step.max(physics.hull.skin) / 4.0;
        let pos =
            if is_in_place { given.pos.with_z(if is_level { given.pos.z } else { feet.z }) } else { feet };
        let point = Station { zone: cell.zone, at: grid.zones.cells.locate(pos.truncate()) };
        let is_clear = point.cell() == cell && grid.zones.sees(point, point, clearance);
        let station = if is_clear { point } else { Station::within(cell, point.at, clearance) };
        Ok(Self { end: Located { pos, zone: Some(cell.zone) }, station })
    }

    pub(super) fn at_center(grid: &Pathfinder, cell: Cell) -> Self {
        Self { end: grid.center(cell), station: cell.into() }
    }
}

/// The nearest free cell that `is_wanted` and can be walked to. A body may leave obstructed cells, but never
/// goes back onto them.
pub fn nearest_free_cell(
    grid: &Pathfinder,
    from: Located,
    range: f64,
    is_wanted: impl Fn(Cell) -> bool,
) -> Option<Cell> {
    let zones = &grid.zones;
    let first = grid.cell_under(from)?;
    if zones.has(Layer::Free, first) && is_wanted(first) {
        return Some(first);
    }
    let from = Located { zone: Some(first.zone), ..from };
    let mut seen = FxHashSet::from_iter([first]);
    let mut open_list = BinaryHeap::from([Reverse((0, first.sort_key()))]);
    while seen.len() < MAX_CELLS_SEARCHED {
        let Reverse((_, (zone, y, x))) = open_list.pop()?;
        let cell = Cell { zone, at: IVec2::new(x, y) };
        let is_free = zones.has(Layer::Free, cell);
        if is_free && is_wanted(cell) {
            return Some(cell);
        }
        let layer = if is_free { Layer::Free } else { Layer::Ground };
        for next in SIDES.into_iter().filter_map(|side| zones.step(layer, cell, side)) {
            let distance = zones.cells.middle(next.at).distance(from.pos.truncate());
            let can_enter =
                || is_free || !zones.has(Layer::Free, next) || grid.reaches(from, zones.middle(next));
            if distance <= range && !seen.contains(&next) && can_enter() {
                seen.insert(next);
                open_list.push(Reverse((distance.to_bits(), next.sort_key())));
            }
        }
    }
    None
}
