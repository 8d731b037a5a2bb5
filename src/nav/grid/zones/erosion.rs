//! The floors on which a body can stand, but over which it cannot safely be steered. A body strays from its
//! line by up to a cell at a turn, and the cells show the floor only at their centers.

use std::f64::consts::SQRT_2;

use super::floor_links::FloorLinks;
use crate::body::Physics;
use crate::geometry::{Vec3, horizontal_distance};
use crate::nav::navcells::{FloorId, Floors, Navcells};

/// The share of its width that a body keeps back from the last floor before a ledge.
const LEDGE_MARGIN: f64 = 0.4;
/// In cells. Keeps a whole number of cells from being rounded down to one less.
const ROUNDING_SLACK: f64 = 1e-6;
/// In cells. A floor that rises by this much more than it did over the last cell has a step in it.
const MIN_RISER: f64 = 0.25;

/// Says for each floor, by its slot, whether the grid leaves it out.
pub fn erode(navcells: &Navcells, links: &FloorLinks) -> Vec<bool> {
    let floors = links.floors;
    let mut is_eroded = vec![false; links.slot_count()];
    let depth =
        (LEDGE_MARGIN * navcells.physics.class.width / floors.cells.cell_size + ROUNDING_SLACK) as usize;
    if depth == 0 {
        return is_eroded;
    }
    let physics = navcells.physics.unobstructed();
    let mut ledges = Vec::new();
    let mut traps = Vec::new();
    for (id, floor) in links.all_floors() {
        if floor.is_ledge {
            ledges.push(id);
        }
        if !floor.is_open {
            traps.extend(cliff_end(links, id).into_iter().flatten());
            traps.extend(cliff_across_corner(&physics, links, id).into_iter().flatten());
        }
        for (next, behind) in steps_up(links, id, floor.z) {
            if has_crack(&physics, floors.pos(id), floors.pos(next)) {
                traps.extend([id, next]);
            } else if behind.is_some_and(|behind| is_narrow_tread(&physics, floors, [behind, id, next])) {
                traps.push(id);
            }
        }
    }
    for _ in 0..depth {
        ledges.retain(|&id| !std::mem::replace(&mut is_eroded[links.slot(id)], true));
        ledges = ledges.into_iter().flat_map(|id| links.neighbors(id)).collect();
    }
    for id in traps {
        is_eroded[links.slot(id)] = true;
    }
    is_eroded
}

/// Four floors round the end of a cliff, such as where a stair's open side grows too high to step over: no
/// step leads to the next column, and yet three steps round do. A body that strays there is on the wrong side.
fn cliff_end(links: &FloorLinks, id: FloorId) -> Option<[FloorId; 4]> {
    let way_round = |side: usize, turn: usize| {
        let first = links.step(id, (side + turn) % 4)?;
        let second = links.step(first, side)?;
        Some([id, first, second, links.step(second, (side + turn + 2) % 4)?])
    };
    let mut barred = (0..4).filter(|&side| links.step(id, side).is_none());
    barred.find_map(|side| way_round(side, 1).or_else(|| way_round(side, 3)))
}

/// Three floors round a corner, whose two steps are together too high to take at once on the diagonal.
fn cliff_across_corner(physics: &Physics, links: &FloorLinks, id: FloorId) -> Option<[FloorId; 3]> {
    let floors = links.floors;
    // On coarse cells a diagonal spans two treads of an ordinary stair, so twice the slope is allowed.
    let max_rise = physics.max_height_change(2.0 * floors.cells.cell_size * SQRT_2);
    (0..4).find_map(|side| {
        let [a, b] = [links.step(id, side)?, links.step(id, (side + 1) % 4)?];
        let rise = (links.height(a) - links.height(b)).abs();
        (rise > max_rise + physics.hull.skin).then_some([a, id, b])
    })
}

/// Each neighbour that is a step up from a floor, and not just further up a slope; with the floor on the
/// opposite side.
fn steps_up(links: &FloorLinks, id: FloorId, z: f64) -> impl Iterator<Item = (FloorId, Option<FloorId>)> {
    let min_riser = MIN_RISER * links.floors.cells.cell_size;
    let around: [_; 4] = std::array::from_fn(|side| links.step(id, side));
    let rises = around.map(|next| next.map_or(0.0, |next| links.height(next) - z));
    let max_rise = links.floors.max_step;
    (0..4).filter_map(move |side| {
        let back = (side + 2) % 4;
        let is_step = rises[side] + rises[back].min(0.0) > min_riser || rises[side] - rises[back] > max_rise;
        Some((around[side].filter(|_| is_step)?, around[back]))
    })
}

/// Where a body that goes level from one floor towards a higher one meets the step between them.
fn foot_of_step(physics: &Physics, low: Vec3, high: Vec3) -> Option<Vec3> {
    let (foot, contact) = physics.sweep(low, (high - low).with_z(0.0));
    contact.is_some_and(|face| face.normal.z < physics.hull.min_normal_z).then_some(foot)
}

/// Whether a gap too narrow to hold a cell lies before a step. A body that the step holds up falls through.
fn has_crack(physics: &Physics, low: Vec3, high: Vec3) -> bool {
    let depth = Vec3::NEG_Z * physics.max_height_change(horizontal_distance(low, high));
    foot_of_step(physics, low, high).is_some_and(|foot| physics.sweep(foot, depth).1.is_none())
}

/// Whether a body that runs down three floors in a row may miss the middle one, and so fall too far.
fn is_narrow_tread(physics: &Physics, floors: &Floors, row: [FloorId; 3]) -> bool {
    let [low, middle, high] = row.map(|id| floors.pos(id));
    // A row may cross the tread at an angle, and so make it seem wider.
    let min_width = (SQRT_2 * physics.class.speed * physics.tick).min(floors.cells.cell_size);
    let width = || {
        Some(horizontal_distance(foot_of_step(physics, low, middle)?, foot_of_step(physics, middle, high)?))
    };
    high.z - low.z > floors.max_step && width().is_some_and(|width| width < min_width)
}
