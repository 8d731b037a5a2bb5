//! The tops of bot clips that have no real floor under them.
//!
//! A game may move a bot as a player, whom these clips do not stop. A route that keeps off them serves either way.

use glam::IVec2;

use crate::geometry::{Aabb, Convex, Vec2, Vec3, cells_in_rect};
use crate::level::{Collision, Contents, Hull, Solid, Solids, merge_runs};

/// In Quake's units: the side of the squares in which a clip is examined, and how far under its top a real floor may be.
const CELL: f64 = 24.0;
const MAX_DEPTH: f64 = 32.0;
/// How far a hazard reaches past its square, so that no rim is left for a body to stand on.
const MARGIN: Vec3 = Vec3::new(4.0, 4.0, 16.0);
/// A clip with more squares than this is a lid on the level.
const MAX_CELLS: f64 = 4096.0;

const PROBE: Hull = Hull::probe(Vec3::new(CELL / 2.0, CELL / 2.0, 0.5), Contents::SOLID);

/// The hazards to add to the world's solids.
pub fn false_floors(world: &[Solid]) -> Vec<Solid> {
    let is_clip =
        |solid: &&Solid| solid.contents & (Contents::BOT_CLIP | Contents::SOLID) == Contents::BOT_CLIP;
    if !world.iter().any(|solid| is_clip(&solid)) {
        return Vec::new();
    }
    let real =
        Solids::new(world.iter().filter(|solid| solid.contents.contains(Contents::SOLID)).cloned().collect());
    world.iter().filter(is_clip).flat_map(|clip| hazards_on(clip, &real)).collect()
}

fn hazards_on(clip: &Solid, real: &Solids) -> Vec<Solid> {
    let bounds = clip.bounds();
    let counts = (bounds.size().truncate() / CELL).ceil().max(Vec2::ONE);
    if counts.element_product() > MAX_CELLS {
        return Vec::new();
    }
    let corner = |cell: Vec2| bounds.min.truncate() + bounds.size().truncate() * cell / counts;
    let false_top = |cell: IVec2| {
        let above = corner(cell.as_dvec2() + 0.5).extend(bounds.max.z + 1.0);
        let down = Vec3::NEG_Z * (bounds.size().z + 2.0);
        let contact =
            clip.sweep(above, Vec3::ZERO, down, PROBE.skin).filter(|it| it.normal.z >= PROBE.min_normal_z)?;
        let top = above + down * contact.fraction;
        let is_false = real.fits(&PROBE, top + Vec3::Z)
            && real.sweep(&PROBE, top + Vec3::Z, Vec3::NEG_Z * MAX_DEPTH).is_none();
        is_false.then_some((cell, top.z.round()))
    };
    let runs = merge_runs(cells_in_rect(IVec2::ZERO, counts.as_ivec2() - 1).filter_map(false_top));
    let hazard = |([first, last], z): ([IVec2; 2], f64)| {
        let ends = [first, last + 1].map(|cell| corner(cell.as_dvec2()).extend(z));
        Solid::cuboid(Aabb::from_points(ends).expanded(MARGIN), Contents::FALSE_FLOOR)
    };
    runs.into_iter().map(hazard).collect()
}
