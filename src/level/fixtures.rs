//! The parts of a level that carry a body, or get out of its way.

use std::hash::Hasher;

use super::collision::{Contents, Hull, earlier};
use super::faces::Faces;
use super::solids::Solid;
use crate::geometry::{Aabb, Contact, Convex, Vec2, Vec3, raised};

#[derive(Default)]
pub struct Fixtures {
    pub pads: Vec<Pad>,
    pub teleporters: Vec<Teleporter>,
    pub movers: Vec<Mover>,
    /// A body that touches one may climb.
    pub ladders: Vec<Aabb>,
    /// The bounds of each body of water.
    pub waters: Vec<Aabb>,
    /// Those that cannot work: where each is, and what is wrong with it.
    pub faults: Vec<(Vec3, String)>,
}

impl Fixtures {
    /// With the ladders and the waters of another.
    pub fn beside(self, other: Self) -> Self {
        Self { ladders: other.ladders, waters: other.waters, ..self }
    }

    /// A hash of what they do. Their shapes are part of the level's collision.
    pub fn fingerprint(&self) -> u64 {
        let pads = self.pads.iter().map(|pad| (pad.target, pad.arc));
        let exits = self.teleporters.iter().map(|gate| (gate.exit, gate.heading.to_angle()));
        let movers = self.movers.iter().map(|mover| (mover.travel, mover.seconds));
        let ladders = self.ladders.iter().flat_map(|ladder| [(ladder.min, 0.0), (ladder.max, 0.0)]);
        pads.chain(exits).chain(movers).chain(ladders).fold(0, |sum: u64, (point, number)| {
            let mut hash = fnv::FnvHasher::default();
            point.extend(number).to_array().iter().for_each(|&part| hash.write(&(part as f32).to_le_bytes()));
            sum.wrapping_add(hash.finish())
        })
    }
}

/// A few solids that act as one.
pub struct Volume {
    solids: Vec<Solid>,
    pub bounds: Aabb,
}

impl Volume {
    pub fn new(solids: Vec<Solid>) -> Option<Self> {
        let bounds = solids.iter().map(Solid::bounds).reduce(Aabb::union)?;
        Some(Self { solids, bounds })
    }

    pub fn faces(&self, visit: Faces) {
        self.solids.iter().for_each(|solid| solid.faces(visit));
    }

    pub fn touches(&self, hull: &Hull, feet: Vec3) -> bool {
        let centre = hull.centre(feet);
        self.bounds.grown(hull.half).contains(centre)
            && self.solids.iter().any(|solid| solid.overlaps(centre, hull.half, hull.skin))
    }

    pub fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        let centre = hull.centre(feet);
        self.bounds.grown(hull.half + motion.abs() + hull.skin).contains(centre).then_some(())?;
        let contacts =
            self.solids.iter().filter_map(|solid| solid.sweep(centre, hull.half, motion, hull.skin));
        contacts.fold(None, |first, contact| Some(earlier(first, contact, motion)))
    }

    /// The middle of its upper face.
    pub fn deck(&self) -> Vec3 {
        let (middle, depth) = (self.bounds.centre().truncate(), self.bounds.size().z + 2.0);
        let above = middle.extend(self.bounds.max.z + 1.0);
        let hits = self
            .solids
            .iter()
            .filter_map(|solid| solid.sweep(above, Vec3::splat(1e-3), Vec3::NEG_Z * depth, 0.0));
        let tops = hits.map(|hit| above.z - depth * hit.fraction);
        middle.extend(tops.reduce(f64::max).map_or(self.bounds.max.z, |top| top.min(self.bounds.max.z)))
    }
}

/// A jump pad. Its points are where a body's feet would be.
pub struct Pad {
    pub trigger: Volume,
    pub middle: Vec3,
    pub target: Vec3,
    /// How far the top of the arc is above the higher of its ends. If negative, it comes after the target.
    pub arc: f64,
    /// For one that throws every body alike. Its target is then only the top of the usual arc.
    pub velocity: Option<Vec3>,
}

impl Pad {
    /// The velocity that takes a body through the target, if there is one.
    pub fn throw(&self, start: Vec3, gravity: f64) -> Option<Vec3> {
        if self.velocity.is_some() {
            return self.velocity;
        }
        let span = self.target - start;
        let upward = (2.0 * gravity * (self.arc.abs() + span.z.max(0.0))).sqrt();
        let upward = if self.arc < 0.0 && span.z < 0.0 { -upward } else { upward };
        let at_target = (upward * upward - 2.0 * gravity * span.z).max(0.0).sqrt();
        let seconds =
            (upward + if self.arc < 0.0 && span.z > 0.0 { -at_target } else { at_target }) / gravity;
        (seconds > 1e-3).then(|| (span.truncate() / seconds).extend(upward))
    }
}

pub struct Teleporter {
    pub trigger: Volume,
    /// Where the feet come out, and the way that the body then moves.
    pub exit: Vec3,
    pub heading: Vec2,
}

/// What sets a mover going.
#[derive(Clone, Copy, PartialEq)]
pub enum Drive {
    /// A body that stands on it.
    Lift,
    /// A body within this distance.
    Door(f64),
}

/// It goes out, waits until nobody has set it going for a while, and comes back.
pub struct Mover {
    pub drive: Drive,
    /// At rest.
    pub shape: Volume,
    pub travel: Vec3,
    /// For one way.
    pub seconds: f64,
    /// Endless for one that stays out.
    pub wait: f64,
}

impl Mover {
    /// How far it is from rest, so long after it was set going.
    pub fn offset(&self, phase: f64) -> Vec3 {
        let left = if phase.is_finite() { 2.0 * self.seconds + self.wait - phase } else { 0.0 };
        self.travel * (phase.min(left) / self.seconds).clamp(0.0, 1.0)
    }

    pub fn is_over(&self, point: Vec3) -> bool {
        self.shape.bounds.contains(point.with_z(self.shape.bounds.min.z))
    }

    /// For a lift, the space above it at rest, which routes keep out of.
    pub fn warning_zone(&self) -> Option<Solid> {
        let (Aabb { min, max }, margin) = (self.shape.bounds, self.travel.z / 32.0);
        let slab = Aabb { min: min.with_z(self.shape.deck().z - margin), max: raised(max, margin) };
        (self.drive == Drive::Lift).then(|| Solid::cuboid(slab, Contents::LIFT))
    }
}
