//! The few questions that every kind of level answers.

use super::faces::Faces;
use super::strata::Strata;
use super::surface::Surface;
use crate::geometry::{Aabb, Contact, Vec3, raised};

bitflags::bitflags! {
    /// What a part of a level does to bodies and to sight.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Contents: u16 {
        /// Stops every body.
        const SOLID = 1;
        /// Stops sight.
        const OPAQUE = 1 << 1;
        /// Stops the bodies of games that honour bot clips.
        const BOT_CLIP = 1 << 2;
        /// Stops the bodies of games in which a `func_static` is solid.
        const STATIC_MODEL = 1 << 3;
        /// Kills a body that touches it.
        const HARMFUL = 1 << 4;
        /// Kills a body whose feet are in it: lava or slime.
        const CAUSTIC = 1 << 5;
        /// Is kept out of where it is too deep to wade.
        const WATER = 1 << 6;
        /// These three are kept out of, except by a link that means to use them.
        const PAD = 1 << 7;
        const TELEPORTER = 1 << 8;
        const LIFT = 1 << 9;
        /// A lift or a door, at rest. It stops every body.
        const MOVER = 1 << 10;
        /// Can be climbed.
        const LADDER = 1 << 11;
        /// Holds up what is dropped or thrown, as glass does and a player clip does not.
        const TANGIBLE = 1 << 12;

        const WALL = Self::SOLID.bits() | Self::OPAQUE.bits();
        const DEADLY = Self::HARMFUL.bits() | Self::CAUSTIC.bits();
        const TRIGGER = Self::PAD.bits() | Self::TELEPORTER.bits();
        const HAZARD = Self::DEADLY.bits() | Self::WATER.bits() | Self::TRIGGER.bits() | Self::LIFT.bits();
    }
}

/// A body's box. Its position is the middle of its underside.
#[derive(Clone, Copy, Debug)]
pub struct Hull {
    pub half: Vec3,
    pub eye: f64,
    /// The depth of overlap that still counts as touching.
    pub skin: f64,
    pub stopped_by: Contents,
    pub step: f64,
    /// The least upward share of a floor's normal.
    pub min_flatness: f64,
    /// The deepest water that it walks in.
    pub wade: f64,
    /// The depth of water that it floats in. 0 if it walks.
    pub draught: f64,
    /// Whether obstructions stop it, and the zone of a room whose obstructions do.
    pub obstructable: bool,
    pub zone: Option<u32>,
}

impl Hull {
    pub fn centre(&self, feet: Vec3) -> Vec3 {
        raised(feet, self.half.z)
    }

    pub fn with_width(self, width: f64) -> Self {
        Self { half: Vec3::new(width / 2.0, width / 2.0, self.half.z), ..self }
    }

    /// Its underside alone.
    pub fn sole(self) -> Self {
        Self { half: self.half.with_z(2.0 * self.skin), ..self }
    }

    /// The part of the body that a hazard acts on: its half size, and its centre's height.
    pub(super) fn exposed_to(&self, hazard: Contents) -> (Vec3, f64) {
        let speck = Vec3::splat(2.0 * self.skin);
        if hazard.intersects(Contents::HARMFUL | Contents::TRIGGER) {
            let reach = if hazard.intersects(self.stopped_by) { speck } else { Vec3::ZERO };
            (self.half + reach, self.half.z)
        } else if hazard.intersects(Contents::CAUSTIC | Contents::LIFT) {
            (speck, speck.z)
        } else {
            (speck, self.wade + speck.z)
        }
    }
}

pub trait Collision: Send + Sync {
    fn bounds(&self) -> Aabb;

    /// A hash of all that stops or harms a body.
    fn fingerprint(&self) -> u64;

    /// The first thing that a hull meets when it moves by `motion`.
    fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact>;

    fn fits(&self, hull: &Hull, feet: Vec3) -> bool;

    /// The hazards that act on a hull.
    fn hazards(&self, hull: &Hull, feet: Vec3) -> Contents;

    /// The first opaque thing on a segment.
    fn ray(&self, from: Vec3, to: Vec3) -> Option<Contact>;

    /// The same question as [`Self::ray`], where any hit will do.
    fn hides(&self, from: Vec3, to: Vec3) -> bool {
        self.ray(from, to).is_some()
    }

    /// The same for many ends at once.
    fn hides_each(&self, from: Vec3, ends: &[Vec3]) -> Vec<bool> {
        ends.iter().map(|&to| self.hides(from, to)).collect()
    }

    /// Adds what a hull meets on each line.
    fn strata(&self, hull: &Hull, strata: &mut Strata);

    /// Its shape, to be drawn.
    fn faces(&self, visit: Faces);

    /// The level as one sheet, if it has no floor above another.
    fn surface(&self) -> Option<&dyn Surface> {
        None
    }
}

/// Of two contacts the earlier; at a tie, the one that faces the motion more squarely.
pub(super) fn earlier(known: Option<Contact>, new: Contact, motion: Vec3) -> Contact {
    let heading = motion.normalize_or_zero();
    let rank = |contact: &Contact| contact.fraction + 1e-9 * contact.normal.dot(heading);
    known.filter(|known| rank(known) <= rank(&new)).unwrap_or(new)
}
