//! A box against a convex solid. Each plane of the solid is moved out by the box's extent,
//! which leaves a point to be clipped against them.

use std::ops::Range;

use super::vector::{Vec2, Vec3};

/// An approach of less than this share of the skin is only rounding.
pub const NOISE_SHARE: f64 = 1e-6;
/// Contacts whose fractions differ by less than this may count as tied.
const TIE_FRACTION: f64 = 1e-9;

/// The solid side is where `normal · p <= distance`.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub normal: Vec3,
    pub distance: f64,
}

impl Plane {
    pub fn signed_distance(&self, point: Vec3) -> f64 {
        self.normal.dot(point) - self.distance
    }

    /// How far outside the plane a box is.
    pub fn clearance(&self, center: Vec3, half: Vec3) -> f64 {
        self.signed_distance(center) - self.normal.abs().dot(half)
    }
}

/// Where a moving box first touches a solid.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// The fraction of the move that is made before the contact.
    pub fraction: f64,
    pub normal: Vec3,
}

/// The earlier of two contacts. At a tie, the one that faces the motion more squarely.
pub fn earlier_contact(known: Option<Contact>, new: Contact, motion: Vec3) -> Contact {
    let heading = motion.normalize_or_zero();
    let rank = |contact: Contact| contact.fraction + TIE_FRACTION * contact.normal.dot(heading);
    match known {
        Some(known) if rank(known) <= rank(new) => known,
        _ => new,
    }
}

pub fn earliest_contact(contacts: impl Iterator<Item = Contact>, motion: Vec3) -> Option<Contact> {
    contacts.fold(None, |first, contact| Some(earlier_contact(first, contact, motion)))
}

/// A solid whose planes include the bevels that a box needs.
///
/// `skin` is the depth of overlap that still counts as touching, so that a box can rest exactly
/// on a floor or slide along a wall whatever the rounding.
pub trait Convex {
    /// Whether `visit` returns true for every plane. Stops at the first false, as [`Iterator::all`] does.
    fn all_planes(&self, visit: impl FnMut(Plane) -> bool) -> bool;

    fn overlaps(&self, center: Vec3, half: Vec3, skin: f64) -> bool {
        self.all_planes(|plane| plane.clearance(center, half) < -skin)
    }

    fn sweep(&self, center: Vec3, half: Vec3, motion: Vec3, skin: f64) -> Option<Contact> {
        let mut entry = Contact { fraction: f64::NEG_INFINITY, normal: Vec3::Z };
        let mut exit = 1.0_f64;
        // The plane that the box starts least deep behind.
        let mut max_clearance = f64::NEG_INFINITY;
        let mut way_out = Vec3::Z;
        let noise = skin * NOISE_SHARE;
        let may_hit = self.all_planes(|plane| {
            let start = plane.clearance(center, half);
            let approach = -plane.normal.dot(motion);
            if start > max_clearance {
                max_clearance = start;
                way_out = plane.normal;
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
        if !may_hit {
            None
        } else if max_clearance < -skin {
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

/// Narrows `range` to the values of `t` for which a square at `from + motion * t` overlaps the shape with
/// these vertical `sides`. `half` is half the square's side. A miss gives an empty range.
#[inline]
pub fn clip_line(sides: &[Plane], half: f64, from: Vec2, motion: Vec2, mut range: Range<f64>) -> Range<f64> {
    for side in sides {
        let normal = side.normal.truncate();
        let depth = side.distance + normal.abs().element_sum() * half - normal.dot(from);
        match normal.dot(motion) {
            rate if rate > 0.0 => range.end = range.end.min(depth / rate),
            rate if rate < 0.0 => range.start = range.start.max(depth / rate),
            _ if depth <= 0.0 => return 0.0..0.0,
            _ => {}
        }
    }
    range
}
