//! A box against a convex solid. Each plane of the solid is moved out by the box's extent,
//! which leaves a point to be clipped against them.

use super::{Vec2, Vec3};

/// The solid side is where `normal · p <= distance`.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub normal: Vec3,
    pub distance: f64,
}

impl Plane {
    /// How far outside the plane a box is.
    fn clearance(&self, centre: Vec3, half: Vec3) -> f64 {
        self.normal.dot(centre) - self.distance - self.normal.abs().dot(half)
    }
}

/// Where a moving box first touches a solid.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// The share of the move that is free.
    pub fraction: f64,
    pub normal: Vec3,
}

/// A solid whose planes include the bevels that a box needs.
///
/// `skin` is the depth of overlap that still counts as touching, so that a box can rest exactly
/// on a floor or slide along a wall whatever the rounding.
pub trait Convex {
    /// Shows planes to `visit` while it returns true, and says whether it always did.
    fn all_planes(&self, visit: impl FnMut(Plane) -> bool) -> bool;

    fn overlaps(&self, centre: Vec3, half: Vec3, skin: f64) -> bool {
        self.all_planes(|plane| plane.clearance(centre, half) < -skin)
    }

    fn sweep(&self, centre: Vec3, half: Vec3, motion: Vec3, skin: f64) -> Option<Contact> {
        let mut entry = Contact { fraction: f64::NEG_INFINITY, normal: Vec3::Z };
        let mut exit = 1.0_f64;
        let (mut shallowest, mut way_out) = (f64::NEG_INFINITY, Vec3::Z);
        let noise = skin * 1e-6;
        let crossed = self.all_planes(|plane| {
            let start = plane.clearance(centre, half);
            let approach = -plane.normal.dot(motion);
            if start > shallowest {
                (shallowest, way_out) = (start, plane.normal);
            }
            if start >= -skin {
                if approach <= noise || start - approach >= -skin / 2.0 {
                    return false;
                }
                if start / approach > entry.fraction {
                    entry = Contact { fraction: start / approach, normal: plane.normal };
                }
            } else if start - approach > -skin {
                exit = exit.min((start + skin) / approach);
            }
            true
        });
        if !crossed {
            None
        } else if shallowest < -skin {
            // A box that starts inside may leave, but go no deeper.
            (way_out.dot(motion) < -noise).then_some(Contact { fraction: 0.0, normal: way_out })
        } else {
            let fraction = entry.fraction.max(0.0);
            (fraction < exit).then_some(Contact { fraction, ..entry })
        }
    }
}

impl Convex for [Plane] {
    fn all_planes(&self, visit: impl FnMut(Plane) -> bool) -> bool {
        self.iter().copied().all(visit)
    }
}

/// A solid made ready for many upright lines to be put through it.
#[derive(Default)]
pub struct Shaft {
    walls: Vec<Plane>,
    slopes: Vec<Plane>,
}

impl Shaft {
    /// Takes on `solid`, grown by a box whose centre is `lift` above the point that is tested.
    pub fn load(&mut self, solid: &(impl Convex + ?Sized), half: Vec3, lift: f64) {
        self.walls.clear();
        self.slopes.clear();
        solid.all_planes(|plane| {
            let grown = Plane { distance: -plane.clearance(Vec3::Z * lift, half), ..plane };
            let upright = plane.normal.z.abs() < 1e-6;
            if upright { &mut self.walls } else { &mut self.slopes }.push(grown);
            true
        });
    }

    /// The heights at `spot` that are inside: bottom, top, and the upward share of the top's normal.
    pub fn pierce(&self, spot: Vec2, skin: f64) -> Option<(f64, f64, f64)> {
        let room = |plane: &Plane| plane.distance - plane.normal.truncate().dot(spot);
        if self.walls.iter().any(|wall| room(wall) <= skin) {
            return None;
        }
        let (mut bottom, mut top, mut flatness) = (f64::NEG_INFINITY, f64::INFINITY, 1.0);
        for plane in &self.slopes {
            let height = room(plane) / plane.normal.z;
            if plane.normal.z < 0.0 {
                bottom = bottom.max(height);
            } else if height < top {
                (top, flatness) = (height, plane.normal.z);
            }
        }
        (bottom + skin < top).then_some((bottom, top, flatness))
    }
}
