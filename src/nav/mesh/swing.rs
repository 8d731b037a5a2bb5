//! Room for the swing that a body makes as it runs into a leg.
//!
//! A wall only guides a swinging body. The side of a stair lifts it, and lets it fall as it comes back to the
//! line, so there the corner is moved until the whole swing is on the mesh.

use std::cell::LazyCell;
use std::f64::consts::TAU;

use super::locate::MeshPoint;
use super::tiles::Tiles;
use crate::geometry::{SortByNumber, Vec2, horizontal_distance};

/// In body widths: how far from the line a swing goes, and how far along it the swing is looked at.
const SWING_WIDTH: f64 = 0.16;
const SWING_STATIONS: [f64; 6] = [0.05, 0.25, 0.5, 0.8, 1.1, 1.5];
/// The share of a step by which ground beside the line must differ, to be more than a slope.
const UNEVEN_SHARE: f64 = 0.28;
/// In body widths, how far a corner may be moved. The nearest that serves is taken.
const SHIFTS: [f64; 3] = [0.25, 0.5, 1.0];
const DIRECTIONS: u32 = 12;

/// Moves the corners of a walk, given with its two ends, from which a swing would be unsafe. The start cannot
/// move, so it gains a corner instead. A corner with no better place stays.
pub fn make_room_to_swing(tiles: &Tiles, points: &mut Vec<MeshPoint>) {
    if tiles.physics.level.has_one_floor() {
        return;
    }
    for index in 0..points.len() - 1 {
        let [corner, next] = [points[index], points[index + 1]];
        if can_swing(tiles, corner, next) {
            continue;
        }
        let previous = points[index.saturating_sub(1)];
        match safer_corner(tiles, [previous, corner, next]) {
            Some(safer) if index == 0 => {
                points.insert(1, safer);
                return make_room_to_swing(tiles, points);
            }
            Some(safer) => points[index] = safer,
            None => {}
        }
    }
}

fn safer_corner(tiles: &Tiles, [previous, corner, next]: [MeshPoint; 3]) -> Option<MeshPoint> {
    let is_safe = |from, to| tiles.is_straight_walk(from, to) && can_swing(tiles, from, to);
    let length = |by: &MeshPoint| previous.pos.distance(by.pos) + by.pos.distance(next.pos);
    SHIFTS.into_iter().find_map(|shift| {
        let around = (0..DIRECTIONS).filter_map(|turn| {
            let direction = Vec2::from_angle(TAU * f64::from(turn) / f64::from(DIRECTIONS));
            let target = corner.pos.truncate() + direction * shift * tiles.physics.class.width;
            let (spot, has_arrived) = tiles.walk_towards(corner, target);
            has_arrived.then_some(spot)
        });
        let mut spots: Vec<_> = around.collect();
        spots.sort_by_number(|spot| length(spot));
        spots.into_iter().find(|&spot| is_safe(spot, next) && is_safe(previous, spot))
    })
}

/// Whether a swing to either side stays on even ground, or else on the mesh.
fn can_swing(tiles: &Tiles, from: MeshPoint, to: MeshPoint) -> bool {
    if from.polygon.is_spot() {
        return true;
    }
    let layer = tiles.layer(from.polygon);
    if layer.is_flat() {
        return true;
    }
    let (width, step) = (tiles.physics.class.width, tiles.physics.class.step);
    let length = horizontal_distance(from.pos, to.pos);
    let heading = (to.pos - from.pos).truncate().normalize_or_zero();
    let stations = SWING_STATIONS.map(|along| from.pos.truncate() + heading * (along * width).min(length));
    let aside = heading.perp() * SWING_WIDTH * width;
    let physics = &tiles.physics;
    let uneven = UNEVEN_SHARE * step..=step;
    // The sides that have not yet been found to be uneven.
    let mut sides = [Some(aside), Some(-aside)];
    for station in stations {
        let rough = layer.rough_height(physics, station);
        let exact = LazyCell::new(|| layer.height(physics, station));
        let is_uneven = |&mut aside: &mut Vec2| {
            let beside = layer.rough_height(physics, station + aside);
            let rise = || Some(layer.height(physics, station + aside)? - (*exact)?);
            (beside.height - rough.height).abs() + beside.error + rough.error >= *uneven.start()
                && rise().is_some_and(|rise| uneven.contains(&rise.abs()))
        };
        let mut found = sides.iter_mut().filter_map(|side| side.take_if(is_uneven));
        if !found.all(|aside| is_swing_on_mesh(tiles, from, stations, aside)) {
            return false;
        }
    }
    true
}

/// Whether the mesh has a walk out to the side of the stations, along them, and back to the line.
fn is_swing_on_mesh(tiles: &Tiles, from: MeshPoint, [first, .., last]: [Vec2; 6], aside: Vec2) -> bool {
    let end = [first + aside, last + aside, last].into_iter().try_fold(from, |point, target| {
        let (next, has_arrived) = tiles.walk_towards(point, target);
        has_arrived.then_some(next)
    });
    end.is_some_and(|end| tiles.is_straight_walk(from, end))
}
