//! Joining the ends of a path to the grid.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::class_grid::Grid;
use super::path::{PathError, ZonedPos};
use super::zones::{Cell, GridPoint, Layer};
use crate::geometry::{CARDINALS, horizontal_distance};
use crate::nav::navcells::RouteEnd;

/// In body widths, how far an end may be from the nearest free cell.
const MAX_JOIN_DISTANCE: f64 = 4.0;
/// In body widths, how far standing may shift a body of no width that still counts as in place.
const MAX_POINT_SHIFT: f64 = 1.0 / 64.0;
/// A search for a free cell gives up after this many cells.
const MAX_CELLS_SEARCHED: usize = 1_000_000;

/// The start or the end of a path, joined to the grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathEnd {
    /// Where the body stands.
    pub end: ZonedPos,
    /// The nearest point at which the free cells alone show that the body fits.
    pub point: GridPoint,
}

impl PathEnd {
    /// `clearance` is how far, in cells, the grid point has to be from blocked cells.
    pub fn new(grid: &Grid, given: ZonedPos, which: RouteEnd, clearance: f64) -> Result<Self, PathError> {
        let physics = grid.physics();
        let class = &physics.class;
        let feet =
            physics.stand(given.pos).map_err(|error| PathError::CannotStand(which, given.pos, error))?;
        let standing = ZonedPos { pos: feet, ..given };
        let cell = nearest_free_cell(grid, standing, MAX_JOIN_DISTANCE * class.size(), |_| true)?
            .ok_or(PathError::OffGrid(which, given.pos))?;

        // A body of no width still has a tiny hull, which standing moves off the very edge of a wall.
        let shift = horizontal_distance(given.pos, feet);
        let is_in_place = shift == 0.0 || class.width == 0.0 && shift <= MAX_POINT_SHIFT * class.size();
        let is_level = (given.pos.z - feet.z).abs() <= class.step.max(physics.hull.skin) / 4.0;
        let pos =
            if is_in_place { given.pos.with_z(if is_level { given.pos.z } else { feet.z }) } else { feet };
        let point = GridPoint { zone: cell.zone, at: grid.zones.cells.to_grid(pos.truncate()) };
        let is_clear = point.cell() == cell && grid.zones.is_sweep_clear(point, point, clearance);
        let point = if is_clear { point } else { GridPoint::clamped_to(cell, point.at, clearance) };
        Ok(Self { end: ZonedPos { pos, zone: grid.zones.level_zone(cell.zone) }, point })
    }

    pub(super) fn at_center(grid: &Grid, cell: Cell) -> Self {
        Self { end: grid.center(cell), point: cell.into() }
    }
}

/// The nearest free cell that `is_wanted` and can be walked to. A body may leave obstructed cells, but never
/// goes back onto them.
pub fn nearest_free_cell(
    grid: &Grid,
    from: ZonedPos,
    range: f64,
    is_wanted: impl Fn(Cell) -> bool,
) -> Result<Option<Cell>, PathError> {
    let zones = &grid.zones;
    let Some(first) = grid.cell_under(from) else { return Ok(None) };
    if zones.has(Layer::Free, first) && is_wanted(first) {
        return Ok(Some(first));
    }
    let from = ZonedPos { zone: Some(first.zone), ..from };
    let mut seen = FxHashSet::from_iter([first]);
    let mut open_list = BinaryHeap::from([Reverse((0, first.sort_key()))]);
    let trusted = zones.window.shrunk((grid.physics().class.size() / zones.cells.cell_size) as i32);
    while seen.len() < MAX_CELLS_SEARCHED
        && let Some(Reverse((_, (zone, y, x)))) = open_list.pop()
    {
        let cell = Cell { zone, at: IVec2::new(x, y) };
        if !trusted.contains(cell.at) {
            return Err(PathError::PastWindow);
        }
        let is_free = zones.has(Layer::Free, cell);
        if is_free && is_wanted(cell) {
            return Ok(Some(cell));
        }
        let layer = if is_free { Layer::Free } else { Layer::All };
        for next in CARDINALS.into_iter().filter_map(|side| zones.step(layer, cell, side)) {
            let distance = zones.cells.center(next.at).distance(from.pos.truncate());
            let can_enter =
                || is_free || !zones.has(Layer::Free, next) || grid.can_walk(from, zones.center(next));
            if distance <= range && !seen.contains(&next) && can_enter() {
                seen.insert(next);
                open_list.push(Reverse((distance.to_bits(), next.sort_key())));
            }
        }
    }
    Ok(None)
}
