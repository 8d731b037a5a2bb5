//! Fixtures: the parts of a level that carry a body, or get out of its way.
//!
//! Each kind has a list in [`Fixtures`], and a term in [`Fixtures::fingerprint`].

use super::collision::hash_bytes;
use super::contents::Contents;
use super::faces::FaceVisitor;
use super::hull::Hull;
use super::solids::Solid;
use crate::geometry::{Aabb, Contact, Convex, Vec2, Vec3, earliest_contact, offset_up};

/// Seconds. A pad whose target is reached sooner than this throws nobody.
const MIN_FLIGHT: f64 = 1e-3;
/// Half the size of the box that feels for a volume's top.
const PROBE_HALF_SIZE: Vec3 = Vec3::splat(1e-3);

#[derive(Clone, Default)]
pub struct Fixtures {
    pub pads: Vec<JumpPad>,
    pub teleporters: Vec<Teleporter>,
    pub movers: Vec<Mover>,
    /// A body that touches a ladder may climb.
    pub ladders: Vec<Aabb>,
    /// The bounds of each body of water.
    pub waters: Vec<Aabb>,
    /// The fixtures that cannot work: where each is, and what is wrong with it.
    pub faults: Vec<(Vec3, String)>,
}

impl Fixtures {
    /// A hash of what the fixtures do. Their shapes are part of the level's collision.
    pub fn fingerprint(&self) -> u64 {
        let pads = self.pads.iter().map(|pad| (pad.target, pad.arc));
        let exits =
            self.teleporters.iter().map(|teleporter| (teleporter.exit, teleporter.heading.to_angle()));
        let movers = self.movers.iter().map(|mover| (mover.travel, mover.travel_time));
        let ladders = self.ladders.iter().flat_map(|ladder| [(ladder.min, 0.0), (ladder.max, 0.0)]);
        let hash = |(point, number): (Vec3, f64)| {
            hash_bytes(point.extend(number).as_vec4().to_array().into_iter().flat_map(f32::to_le_bytes))
        };
        pads.chain(exits).chain(movers).chain(ladders).map(hash).fold(0, u64::wrapping_add)
    }
}

/// A jump pad. Its points are where a body's feet would be.
#[derive(Clone)]
pub struct JumpPad {
    pub trigger: Volume,
    pub center: Vec3,
    pub target: Vec3,
    /// How far the top of the arc is above the higher of its ends. If negative, the top comes after the target.
    pub arc: f64,
    /// Set if the pad gives every body the same velocity. `target` is then only the top of a typical arc.
    pub velocity: Option<Vec3>,
}

impl JumpPad {
    /// The velocity that takes a body through the target, if there is one.
    pub fn launch_velocity(&self, start: Vec3, gravity: f64) -> Option<Vec3> {
        if self.velocity.is_some() {
            return self.velocity;
        }
        let delta = self.target - start;
        let upward = (2.0 * gravity * (self.arc.abs() + delta.z.max(0.0))).sqrt();
        let upward = if self.arc < 0.0 && delta.z < 0.0 { -upward } else { upward };
        let speed_at_target = (upward * upward - 2.0 * gravity * delta.z).max(0.0).sqrt();
        let is_rising_at_target = self.arc < 0.0 && delta.z > 0.0;
        let seconds =
            (upward + if is_rising_at_target { -speed_at_target } else { speed_at_target }) / gravity;
        (seconds > MIN_FLIGHT).then(|| (delta.truncate() / seconds).extend(upward))
    }
}

#[derive(Clone)]
pub struct Teleporter {
    pub trigger: Volume,
    /// Where the feet come out.
    pub exit: Vec3,
    /// The direction in which the body then moves.
    pub heading: Vec2,
}

/// The kinds of mover, by what sets them going.
#[derive(Clone, Copy, PartialEq)]
pub enum MoverKind {
    /// Set going by a body that stands on it.
    Lift,
    /// Set going by a body within this distance.
    Door(f64),
}

/// A solid that moves out, waits until nobody has set it going for a while, and comes back.
#[derive(Clone)]
pub struct Mover {
    pub kind: MoverKind,
    /// The shape at rest.
    pub shape: Volume,
    /// The offset from rest when fully out.
    pub travel: Vec3,
    /// Seconds to travel one way.
    pub travel_time: f64,
    /// Seconds to wait before coming back. Infinite for a mover that stays out.
    pub wait_time: f64,
}

impl Mover {
    /// The offset from rest, `phase` seconds after the mover was set going.
    pub fn offset(&self, phase: f64) -> Vec3 {
        let remaining = if phase.is_finite() { 2.0 * self.travel_time + self.wait_time - phase } else { 0.0 };
        self.travel * (phase.min(remaining) / self.travel_time).clamp(0.0, 1.0)
    }

    /// Whether a point is within the mover's bounds, seen from above.
    pub fn contains_xy(&self, point: Vec3) -> bool {
        self.shape.bounds.contains(point.with_z(self.shape.bounds.min.z))
    }

    /// For a lift, the space above it at rest, which routes keep out of.
    pub fn hazard_volume(&self) -> Option<Solid> {
        let Aabb { min, max } = self.shape.bounds;
        let margin = self.travel.z / 32.0;
        let bounds =
            Aabb { min: min.with_z(self.shape.top_center().z - margin), max: offset_up(max, margin) };
        (self.kind == MoverKind::Lift).then(|| Solid::cuboid(bounds, Contents::LIFT))
    }
}

/// The shape of a trigger or a mover: a few solids that act as one.
#[derive(Clone)]
pub struct Volume {
    solids: Vec<Solid>,
    pub bounds: Aabb,
}

impl Volume {
    pub fn new(solids: Vec<Solid>) -> Option<Self> {
        let bounds = solids.iter().map(Solid::bounds).reduce(Aabb::union)?;
        Some(Self { solids, bounds })
    }

    pub fn faces(&self, visit: FaceVisitor) {
        for solid in &self.solids {
            solid.faces(visit);
        }
    }

    pub fn touches(&self, hull: &Hull, feet: Vec3) -> bool {
        let center = hull.center(feet);
        self.bounds.expanded(hull.half_size).contains(center)
            && self.solids.iter().any(|solid| solid.overlaps(center, hull.half_size, hull.skin))
    }

    pub fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        let center = hull.center(feet);
        if !self.bounds.expanded(hull.half_size + motion.abs() + hull.skin).contains(center) {
            return None;
        }
        let contacts =
            self.solids.iter().filter_map(|solid| solid.sweep(center, hull.half_size, motion, hull.skin));
        earliest_contact(contacts, motion)
    }

    /// The point on the upper face above the center, found by a sweep from above.
    pub fn top_center(&self) -> Vec3 {
        let center = self.bounds.center().truncate();
        let depth = self.bounds.size().z + 2.0;
        let above = center.extend(self.bounds.max.z + 1.0);
        let sweep_down = |solid: &Solid| solid.sweep(above, PROBE_HALF_SIZE, Vec3::NEG_Z * depth, 0.0);
        let tops = self.solids.iter().filter_map(sweep_down).map(|hit| above.z - depth * hit.fraction);
        center.extend(tops.reduce(f64::max).map_or(self.bounds.max.z, |top| top.min(self.bounds.max.z)))
    }
}
