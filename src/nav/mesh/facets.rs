//! The first stage: the convex pieces of floor in one tile.
//!
//! The facets are the walkable tops of the grown solids, less the other solids that stand on them or hang over
//! them. Two facets that still overlap are either within a step of each other, or a storey apart.

use super::grown::{GrownSolids, Role, SWING_MARGIN};
use super::slope::Slope;
use crate::body::Physics;
use crate::geometry::{Aabb, Bvh, ConvexPolygon, HalfPlane, Holes, Vec2, Vec3};

/// A convex piece of floor in one plane.
#[derive(Clone)]
pub struct Facet {
    /// Where the body's feet rest on this piece.
    pub area: ConvexPolygon,
    /// The part of `area` that keeps a margin from the solid's edges. May be empty.
    pub core: ConvexPolygon,
    pub slope: Slope,
    /// The solid is nowhere higher, though the slope may be at its rim.
    pub top: f64,
}

/// A part of a facet that a solid overhead, or a low step, blocks. The facet would lift a body into that solid, so
/// lower floors within a step are blocked there too, unless the body can step from them onto the solid's `top`.
struct LowCeiling {
    area: ConvexPolygon,
    slope: Slope,
    top: f64,
}

/// The facets within a rectangle. `overlap` is how far neighbouring pieces reach into each other.
pub fn find_facets(physics: &Physics, rect: [Vec2; 2], overlap: f64) -> Vec<Facet> {
    let solids = GrownSolids::new(physics, rect, overlap);
    let tree = Bvh::rough(&solids.all.iter().map(|solid| solid.bounds).collect::<Vec<_>>());
    let mut cutter = Cutter { physics, holes: Holes::default(), sides: Vec::new(), low_ceilings: Vec::new() };
    let mut parts = Vec::new();
    let mut unblocked = Vec::new();
    for (index, solid) in solids.all.iter().enumerate().filter(|(_, solid)| solid.role == Role::Ground) {
        for (area, slope) in solids.walkable_tops(solid) {
            if cutter.find_blocked(&solids, &tree, index, &area, slope) != Blocked::All {
                cutter.holes.subtract_from(area, overlap, &mut parts);
                unblocked.extend(parts.drain(..).map(|area| (solid, area, slope)));
            }
        }
    }

    let ceilings =
        Bvh::rough(&cutter.low_ceilings.iter().map(|low| low.slope.bounds(&low.area)).collect::<Vec<_>>());
    let mut facets = Vec::with_capacity(unblocked.len());
    for (solid, area, slope) in unblocked {
        cutter.find_low_ceilings(&ceilings, &area, slope);
        cutter.holes.subtract_from(area, overlap, &mut parts);
        for area in parts.drain(..) {
            facets.push(Facet {
                core: solids.core(solid, &area, slope),
                area,
                slope,
                top: solid.bounds.max.z,
            });
        }
    }
    facets
}

#[derive(PartialEq)]
enum Blocked {
    All,
    ByHoles,
}

/// Finds the holes in one piece of floor at a time.
struct Cutter<'a> {
    physics: &'a Physics,
    holes: Holes,
    /// Kept between solids to save allocations.
    sides: Vec<HalfPlane>,
    low_ceilings: Vec<LowCeiling>,
}

impl Cutter<'_> {
    /// Finds where other solids block a top of the solid `own`, and notes the low ceilings over it.
    fn find_blocked(
        &mut self,
        solids: &GrownSolids,
        tree: &Bvh,
        own: usize,
        area: &ConvexPolygon,
        slope: Slope,
    ) -> Blocked {
        let Physics { class, hull, .. } = self.physics;
        let bounds = slope.bounds(area);
        let reach = bounds.size() / 2.0 + Vec2::splat(SWING_MARGIN * class.width).extend(0.0) + hull.skin;
        let mut blocked = Blocked::ByHoles;
        self.holes.clear();
        tree.sweep(bounds.center(), reach, Vec3::ZERO, |index| {
            let solid = &solids.all[index];
            // A clip hull is cut into slices, and one that lies on a top is over it, however thin it is.
            let is_slice = solid.role == Role::Ground && solid.bounds.min.z > bounds.max.z - class.step;
            let max_step = solids.max_step(solid, slope);
            let min_rise = if is_slice { 4.0 * hull.skin } else { max_step };
            if index == own || solid.bounds.max.z <= bounds.min.z + min_rise {
                return 1.0;
            }
            self.sides.clear();
            for side in solids.blocking_sides(solid, slope, min_rise) {
                let excess = area.excess_range(side);
                if excess.start >= 0.0 {
                    return 1.0;
                } else if excess.end > 0.0 {
                    self.sides.push(side);
                }
            }
            let hole = area.clone().clipped(self.sides.iter().copied());
            if hole.is_empty() {
                return 1.0;
            }
            // The margin round a low step must not lay bare a floor that this one covers.
            let blocks_lower = solids.is_low_step(solid, slope) || solids.is_overhead(solid, &hole, slope);
            if self.sides.is_empty() && !blocks_lower {
                blocked = Blocked::All;
                return -1.0;
            }
            if solid.bounds.max.z > bounds.min.z + max_step {
                self.holes.add(&hole, &self.sides);
            }
            if blocks_lower {
                let top = if solid.role == Role::Ground { solid.bounds.max.z } else { f64::from(f32::MAX) };
                self.low_ceilings.push(LowCeiling { area: hole, slope, top });
            }
            1.0
        });
        blocked
    }

    /// Finds where the low ceilings over higher facets block an area.
    fn find_low_ceilings(&mut self, tree: &Bvh, area: &ConvexPolygon, slope: Slope) {
        let skin = self.physics.hull.skin;
        let step = self.physics.class.step + skin;
        let Aabb { min, max } = slope.bounds(area);
        let above = Aabb { min: min + Vec3::new(-skin, -skin, skin), max: max + Vec3::new(skin, skin, step) };
        self.holes.clear();
        tree.sweep(above.center(), above.size() / 2.0, Vec3::ZERO, |index| {
            let low = &self.low_ceilings[index];
            let is_higher = slope.below(skin, low.slope);
            let is_within_a_step = slope.below(step, low.slope).flipped();
            let is_top_too_high = slope.below(step, Slope::flat(low.top));
            if !low.area.is_outside(is_higher) {
                let hole = low.area.clone().clipped([is_higher, is_within_a_step, is_top_too_high]);
                let hole = hole.grown(skin);
                self.sides.clear();
                self.sides.extend(hole.sides());
                self.holes.add(&hole, &self.sides);
            }
            1.0
        });
    }
}
