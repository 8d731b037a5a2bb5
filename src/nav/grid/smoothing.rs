//! Turning a chain of grid points into a few straight legs.

use super::class_grid::{CostedGrid, Grid};
use super::ends::PathEnd;
use super::path::{Path, ZonedPos};
use super::square::Square;
use super::zones::{CellSet, EPSILON, GridPoint, Layer, Zones};
use crate::nav::navcells::string_pull;

/// The smoothed walk through some grid points. The first and last are those of `start` and `end`.
pub fn smooth_path(grid: &CostedGrid, start: &PathEnd, points: Vec<GridPoint>, end: &PathEnd) -> Path {
    let corners = smooth(grid, Layer::Free, points);
    Path::walk(with_ends(grid, [Some(start), Some(end)], &corners, grid.steering_clearance(), &[]))
}

/// Drops the points that a body can cut past. Each point must see the next. Each part of the chain that lies
/// on ground of one cost is smoothed by itself.
pub fn smooth(grid: &CostedGrid, free: impl CellSet, mut points: Vec<GridPoint>) -> Vec<GridPoint> {
    points.dedup();
    if grid.zones.costs.is_uniform() {
        return pull_both_ways(grid, free, &points);
    }
    let cost = |point: &GridPoint| grid.zones.costs.of(point.cell());
    points.chunk_by(|a, b| cost(a) == cost(b)).flat_map(|part| pull_both_ways(grid, free, part)).collect()
}

/// One pass of string pulling turns only past each corner, after it has lost sight. A pass back along the
/// result brings the turns to the corners.
fn pull_both_ways(grid: &CostedGrid, free: impl CellSet, points: &[GridPoint]) -> Vec<GridPoint> {
    let zones = &grid.zones;
    let clearance = grid.steering_clearance();
    let is_clear = |from, to: GridPoint| {
        zones.sweep(free, from, to.at, clearance) == Some(to.zone)
            && zones.has_uniform_cost(free, from, to.at)
    };
    let pull_and_reverse = |points: &[GridPoint]| -> Vec<_> {
        let kept = string_pull(points.len(), |from, to| is_clear(points[from], points[to]));
        kept.into_iter().rev().map(|index| points[index]).collect()
    };
    match *points {
        [first, .., last] if is_clear(first, last) => vec![first, last],
        _ => pull_and_reverse(&subdivide(zones, free, &pull_and_reverse(points))),
    }
}

/// The same path, with a point in about every cell.
fn subdivide(zones: &Zones, free: impl CellSet, corners: &[GridPoint]) -> Vec<GridPoint> {
    let length: f64 = corners.windows(2).map(|leg| (leg[1].at - leg[0].at).abs().max_element().ceil()).sum();
    let mut points = Vec::with_capacity(length as usize + corners.len());
    points.push(corners[0]);
    for leg in corners.windows(2) {
        let steps = (leg[1].at - leg[0].at).abs().max_element().ceil();
        for step in 1..steps as u32 {
            let at = leg[0].at.lerp(leg[1].at, f64::from(step) / steps);
            // A point whose zone is in doubt is left out.
            if let Some(point) = zones.advance(free, points[points.len() - 1], at) {
                points.push(point);
            }
        }
        points.push(leg[1]);
    }
    points
}

/// Converts a walk's corners to positions, and adds its true start and end where they are given. An end
/// replaces its own grid point if the body can go straight between the end and the next corner.
pub fn with_ends(
    grid: &Grid,
    ends: [Option<&PathEnd>; 2],
    corners: &[GridPoint],
    clearance: f64,
    squares: &[Square],
) -> Vec<ZonedPos> {
    let mut points: Vec<_> = corners.iter().map(|&corner| snap_to_floor(grid, corner)).collect();
    let slack = clearance - grid.clearance() + EPSILON;
    // The points are reversed after each end, so that the end in hand is always at the front.
    for path_end in ends {
        if let Some(&PathEnd { end, point }) = path_end {
            let offset = (grid.zones.cells.to_grid(end.pos.truncate()) - point.at).abs().max_element();
            let can_walk_to = |next: ZonedPos| {
                grid.can_walk(end, next.pos)
                    && !squares.iter().any(|square| square.crosses(end, next, grid.physics()))
            };
            if points.len() > 1 && (offset <= slack || can_walk_to(points[1])) {
                points[0] = end;
            } else {
                points.insert(0, end);
            }
        }
        points.reverse();
    }
    points
}

/// Where a body at a grid point stands.
fn snap_to_floor(grid: &Grid, point: GridPoint) -> ZonedPos {
    let xy = grid.zones.cells.to_world(point.at);
    let mut pos = xy.extend(grid.zones.height(point.cell(), xy));
    if !grid.physics().level.has_one_floor() {
        pos = grid.physics().walk_step(grid.zones.center(point.cell()), xy).unwrap_or(pos);
    }
    ZonedPos { pos, zone: grid.zones.level_zone(point.zone) }
}
