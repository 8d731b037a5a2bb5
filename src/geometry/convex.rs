//! A box against a convex solid. Each plane of the solid is moved out by the box's extent,
//! which leaves a point to be clipped against them.

use super::Vec3;

/// The solid side is where `normal · p <= distance`.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub normal: Vec3,
    pub distance: f64,
}

impl Plane {
    pub fn height_of(&self, point: Vec3) -> f64 {
        self.normal.dot(point) - self.distance
    }

    /// How far outside the plane a box is.
    pub fn clearance(&self, centre: Vec3, half: Vec3) -> f64 {
        self.height_of(centre) - self.normal.abs().dot(half)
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
