//! Turning a chain of grid points into a few straight legs.

use super::class_grid::Pathfinder;
use super::ends::Footing;
use super::path::{Located, Path};
use super::square::Square;
use super::zones::{CellSet, Layer, Station, Zones};
use crate::nav::navcells::string_pull;

/// The smoothed walk through some grid points. The first and last are those of `start` and `end`.
pub fn smooth_path(grid: &Pathfinder, start: &Footing, points: Vec<Station>, end: &Footing) -> Path {
    let corners = smooth(grid, Layer::Free, points);
    Path::walk(with_ends(grid, [Some(start), Some(end)], &corners, grid.steering_clearance(), &[]))
}

/// Drops the points that a body can cut past. Each point must see the next. Each part of the chain that lies
/// on ground of one cost is smoothed by itself.
pub fn smooth(grid: &Pathfinder, free: impl CellSet, mut points: Vec<Station>) -> Vec<Station> {
    points.dedup();
    let cost = |point: &Station| grid.zones.costs.of(point.cell());
    points.chunk_by(|a, b| cost(a) == cost(b)).flat_map(|part| pull_both_ways(grid, free, part)).collect()
}

/// One pass of string pulling turns only past each corner, after it has lost sight. A pass back along the
/// result brings the turns to the corners.
fn pull_both_ways(grid: &Pathfinder, free: impl CellSet, points: &[Station]) -> Vec<Station> {
    let zones = &grid.zones;
    let clearance = grid.steering_clearance();
    let is_clear = |from, to: Station| {
        zones.slide(free, from, to.at, clearance) == Some(to.zone)
            && zones.has_uniform_cost(free, from, to.at)
    };
    let pull_and_reverse = |points: &[Station]| -> Vec<_> {
        let kept = string_pull(points.len(), |from, to| is_clear(points[from], points[to]));
        kept.into_iter().rev().map(|index| points[index]).collect()
    };
    match *points {
        [first, .., last] if is_clear(first, last) => vec![first, last],
        _ => pull_and_reverse(&subdivide(zones, free, &pull_and_reverse(points))),
    }
}

/// The same path, with a point in about every cell.
fn subdivide(zones: &Zones, free: impl CellSet, corners: &[Station]) -> Vec<Station> {
    let mut points = vec![corners[0]];
    for leg in corners.windows(2) {
        let steps = (leg[1].at - leg[0].at).abs().max_element().ceil();
        for step in 1..steps as u32 {
            let at = leg[0].at.lerp(leg[1].at, f64::from(step) / steps);
            // A point whose zone is in doubt is left out.
            points.extend(zones.advance(free, points[points.len() - 1], at));
        }
        points.push(leg[1]);
    }
    points
}

/// Converts a walk's corners to positions, and adds its true start and end where they are given. An end
/// replaces its own grid point if the body can go straight between the end and the next corner.
pub fn with_ends(
    grid: &Pathfinder,
    ends: [Option<&Footing>; 2],
    corners: &[Station],
    clearance: f64,
    squares: &[Square],
) -> Vec<Located> {
    let mut points: Vec<_> = corners.iter().map(|&corner| snap_to_floor(grid, corner)).collect();
    let slack = clearance - grid.clearance() + 1e-9;
    // The points are reversed after each end, so that the end in hand is always at the front.
    for path_end in ends {
        if let Some(&Footing { end, station }) = path_end {
            let offset = (grid.zones.cells.locate(end.pos.truncate()) - station.at).abs().max_element();
            let can_walk_to = |next: Located| {
                grid.reaches(end, next.pos)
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
fn snap_to_floor(grid: &Pathfinder, point: Station) -> Located {
    let xy = grid.zones.cells.place(point.at);
    let mut pos = xy.extend(grid.zones.height(point.cell(), xy));
    if grid.physics().level.surface().is_none() {
        pos = grid.physics().stride(grid.zones.middle(point.cell()), xy).unwrap_or(pos);
    }
    Located { pos, zone: Some(point.zone) }
}
