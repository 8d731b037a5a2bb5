//! The solids near a tile, each grown by the body's box so that the body is a point.

use std::ops::Range;

use super::slope::Slope;
use crate::body::Physics;
use crate::geometry::{Aabb, ConvexPolygon, HalfPlane, Plane, Vec2, Vec3};
use crate::level::NearSolid;

/// In body widths, how far the floor keeps from hazards, and from where the body would slip off a ledge.
/// `Physics::check_margin` asks for the same.
pub const MARGIN: f64 = 0.25;
/// In body widths, how far it keeps from a bank, or the side of a stair or a ramp. A body that swings wide of its
/// line could ride up those, and then fall. It keeps only a skin from a wall, so that a doorway which is just wide
/// enough stays open.
pub const SWING_MARGIN: f64 = 0.2;
/// In body widths, the widest steep face that a body steps over, whichever way it comes at it.
const MAX_NOSE: f64 = 0.125;
/// A triangle that is no steeper than this is grown as a prism, without the small bevels round its rim.
const MAX_GENTLE_GRADIENT: f64 = 0.15;
/// A plane whose normal has less z than the first of these is vertical, and than the second is a wall and no bank.
const MAX_VERTICAL_Z: f64 = 1e-6;
const MAX_WALL_Z: f64 = 0.25;
/// Planes whose gradients differ by less than this are parallel.
const MIN_GRADIENT_CHANGE: f64 = 1e-7;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Its walkable tops are floor.
    Ground,
    /// A steep face. Its top edge is no floor, or a bank of small triangles would be a flight of stairs.
    Bank,
    Wall,
    Hazard,
}

/// A convex solid. Its planes bound where the feet cannot be.
pub struct GrownSolid {
    /// Indices of planes: first the walkable tops, and from `first_side` all the others.
    planes: Range<usize>,
    first_side: usize,
    pub bounds: Aabb,
    /// How far above a floor the solid's top may be, and still be stepped onto.
    max_step: f64,
    pub role: Role,
}

pub struct GrownSolids<'a> {
    physics: &'a Physics,
    rect: [Vec2; 2],
    /// How far a solid's neighbouring tops reach into each other.
    overlap: f64,
    planes: Vec<Plane>,
    pub all: Vec<GrownSolid>,
}

impl<'a> GrownSolids<'a> {
    pub fn new(physics: &'a Physics, rect: [Vec2; 2], overlap: f64) -> Self {
        let mut solids = Self { physics, rect, overlap, planes: Vec::new(), all: Vec::new() };
        let margin = MARGIN * physics.class.width;
        let area = [rect[0] - margin, rect[1] + margin];
        physics.level.collision.geometry.solids_near(&physics.hull, area, &mut |solid| solids.grow(solid));
        solids
    }

    /// The parts of a solid's top that are flat enough to walk on, within the tile.
    pub fn walkable_tops(&self, solid: &GrownSolid) -> impl Iterator<Item = (ConvexPolygon, Slope)> {
        let tops = (solid.planes.start..solid.first_side).map(|top| self.face(solid, top, self.rect));
        tops.filter(|(area, _)| !area.is_empty())
    }

    /// The part of a solid's top that would still bear a body half as wide.
    pub fn core(&self, solid: &GrownSolid, area: &ConvexPolygon, slope: Slope) -> ConvexPolygon {
        let margin = MARGIN * self.physics.class.width;
        let sink = margin * slope.gradient.abs().element_sum();
        area.clone().clipped(self.sides(solid).iter().map(|&Plane { normal, distance }| {
            let distance = distance - margin * normal.truncate().abs().element_sum();
            slope.behind(-sink, Plane { normal, distance })
        }))
    }

    /// How far above a slope a solid's top may be. A body that steps off it also runs downhill in that tick.
    #[inline]
    pub fn max_step(&self, solid: &GrownSolid, slope: Slope) -> f64 {
        let Physics { class, hull, tick, .. } = self.physics;
        let descent = class.speed * tick * slope.gradient.abs().element_sum();
        (solid.max_step - descent).max(solid.max_step / 2.0) + hull.skin
    }

    /// The half-planes of the area in which a solid is in the way of a body on a slope. The body
    /// steps onto a top that is within `max_step`, but gains no height from a steep side.
    #[inline]
    pub fn blocking_sides(
        &self,
        solid: &GrownSolid,
        slope: Slope,
        max_step: f64,
    ) -> impl Iterator<Item = HalfPlane> {
        let Physics { class, hull, .. } = self.physics;
        let tops = self.tops(solid).iter().map(move |&top| {
            // Where a step grows too high, as along the side of a ramp, a ledge begins.
            let side = slope.behind(max_step, top);
            let sooner =
                (MARGIN * class.width * side.normal.abs().element_sum()).min(top.normal.z * max_step / 2.0);
            HalfPlane { distance: side.distance + sooner, ..side }
        });
        let clearance =
            if self.may_lift(solid, slope) { hull.skin.max(SWING_MARGIN * class.width) } else { hull.skin };
        let sides = self.sides(solid).iter().map(move |&Plane { normal, distance }| {
            let grown = clearance * (normal.x.abs() + normal.y.abs()) + hull.skin * normal.z.min(0.0);
            slope.behind(0.0, Plane { normal, distance: distance + grown })
        });
        tops.chain(sides)
    }

    /// Whether a body that runs along a solid might get onto it: a bank, a ramp, or one of a stair's low steps.
    #[inline]
    fn may_lift(&self, solid: &GrownSolid, slope: Slope) -> bool {
        let is_ramp = || self.tops(solid).iter().any(|top| top.normal.z < 1.0 - MAX_VERTICAL_Z);
        solid.role == Role::Bank
            || (solid.role == Role::Ground && is_ramp())
            || self.is_low_step(solid, slope)
    }

    /// Whether a solid is ground within two steps of a slope.
    #[inline]
    pub fn is_low_step(&self, solid: &GrownSolid, slope: Slope) -> bool {
        let rise = solid.bounds.max.z - slope.at(solid.bounds.center().truncate());
        solid.role == Role::Ground && rise <= 2.0 * self.physics.class.step
    }

    /// Whether a body that is a step below some of an area would pass under a solid.
    pub fn is_overhead(&self, solid: &GrownSolid, area: &ConvexPolygon, slope: Slope) -> bool {
        let step = self.physics.class.step;
        let mut undersides = self.sides(solid).iter().filter(|side| side.normal.z < -MAX_VERTICAL_Z);
        undersides.any(|&underside| !area.is_inside(slope.behind(-step, underside)))
    }

    #[inline]
    fn tops(&self, solid: &GrownSolid) -> &[Plane] {
        &self.planes[solid.planes.start..solid.first_side]
    }

    #[inline]
    fn sides(&self, solid: &GrownSolid) -> &[Plane] {
        &self.planes[solid.first_side..solid.planes.end]
    }

    fn grow(&mut self, NearSolid { planes, bounds, triangle_normal, mut body, is_hazard }: NearSolid) {
        let Physics { hull, class, .. } = self.physics;
        if is_hazard {
            body.half_size += Vec2::splat(MARGIN * class.width).extend(0.0);
        }
        let gentle =
            triangle_normal.filter(|normal| normal.truncate().abs().element_sum() <= MAX_GENTLE_GRADIENT);
        let kept = planes.iter().filter(|plane| {
            gentle.is_none_or(|own| plane.normal.z.abs() < MAX_VERTICAL_Z || plane.normal.abs() == own.abs())
        });
        let grown = kept.map(|&Plane { normal, distance }| Plane {
            normal,
            distance: distance + normal.abs().dot(body.half_size) - normal.z * body.center_height,
        });
        let (role, max_step) = match triangle_normal {
            _ if is_hazard => (Role::Hazard, 0.0),
            Some(normal) if normal.z.abs() < hull.min_normal_z => self.steep_face(normal),
            _ => (Role::Ground, class.step),
        };
        let Aabb { min, max } = bounds.expanded(body.half_size);
        let to_feet = Vec3::NEG_Z * body.center_height;
        self.add(grown, Aabb { min: min + to_feet, max: max + to_feet }, role, max_step);
        if role == Role::Ground && gentle.is_none() {
            self.add_banks(self.all.len() - 1, triangle_normal.is_some());
        }
    }

    fn add(&mut self, planes: impl Iterator<Item = Plane>, bounds: Aabb, role: Role, max_step: f64) {
        let start = self.planes.len();
        let mut first_side = start;
        for plane in planes {
            self.planes.push(plane);
            if plane.normal.z >= self.physics.hull.min_normal_z {
                let last = self.planes.len() - 1;
                self.planes.swap(first_side, last);
                first_side += 1;
            }
        }
        self.all.push(GrownSolid { planes: start..self.planes.len(), first_side, bounds, max_step, role });
    }

    /// What a face that is too steep to walk on is, and how high it may be for a body to step over it.
    fn steep_face(&self, normal: Vec3) -> (Role, f64) {
        let class = &self.physics.class;
        let role = if normal.z.abs() <= MAX_WALL_Z { Role::Wall } else { Role::Bank };
        (role, class.step.min(MAX_NOSE * class.size() * normal.truncate().length() / normal.z.abs()))
    }

    /// Makes a solid of each steep face of a solid, since one that is low enough to step onto may still have a
    /// side too wide to step over. A ramp's rim, once grown, is such a side.
    fn add_banks(&mut self, solid: usize, is_triangle: bool) {
        let Physics { class, hull, level, .. } = self.physics;
        let Aabb { min, max } = self.all[solid].bounds;
        for side in self.all[solid].first_side..self.all[solid].planes.end {
            let plane = self.planes[side];
            if plane.normal.z <= MAX_VERTICAL_Z {
                continue;
            }
            let (area, slope) = self.face(&self.all[solid], side, [min, max].map(Vec3::truncate));
            let Some(center) = area.center() else { continue };
            let face = slope.bounds(&area);
            // A body steps over a low rim, and most others are buried in the next triangle.
            let is_exposed = |&corner: &Vec2| {
                let point = center.lerp(corner, 0.8);
                level.collision.geometry.fits(&hull.sole(), point.extend(slope.at(point)))
            };
            if !is_triangle || (face.size().z > class.step && area.corners().iter().any(is_exposed)) {
                let bounds = Aabb { min: face.min.with_z(face.min.z - class.step), ..face };
                let walls = area
                    .sides()
                    .map(|side| Plane { normal: side.normal.extend(0.0), distance: side.distance });
                let (role, max_step) = self.steep_face(plane.normal);
                self.add(walls.chain(bounds.planes()).chain([plane]), bounds, role, max_step);
            }
        }
    }

    /// Where one of a solid's planes is its top, within a rectangle. Of equal planes, only the first has an area.
    fn face(&self, solid: &GrownSolid, plane: usize, rect: [Vec2; 2]) -> (ConvexPolygon, Slope) {
        let slope = Slope::of(self.planes[plane]);
        let Aabb { min, max } = solid.bounds;
        let mut area = ConvexPolygon::rectangle([min.truncate().max(rect[0]), max.truncate().min(rect[1])]);
        for other in (solid.planes.start..solid.first_side).filter(|&other| other != plane) {
            let below = slope.below(0.0, Slope::of(self.planes[other]));
            if below.normal.abs().max_element() >= MIN_GRADIENT_CHANGE {
                area.clip(below.grown(self.overlap));
            } else if below.excess(min.truncate()) > if other < plane { -self.overlap } else { self.overlap }
            {
                return (ConvexPolygon::default(), slope);
            }
        }
        let others = (solid.first_side..solid.planes.end).filter(|&other| other != plane);
        (area.clipped(others.map(|other| slope.behind(0.0, self.planes[other]))), slope)
    }
}
