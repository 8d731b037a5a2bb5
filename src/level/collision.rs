//! The few questions that every kind of level answers.

use std::ops::Range;

use crate::geometry::{Aabb, Contact, Vec2, Vec3, raised};

bitflags::bitflags! {
    /// What a part of a level does to bodies and to sight.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Contents: u8 {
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
        /// Is kept out of where it would cover the eyes.
        const WATER = 1 << 6;

        const WALL = Self::SOLID.bits() | Self::OPAQUE.bits();
        const DEADLY = Self::HARMFUL.bits() | Self::CAUSTIC.bits();
        const HAZARD = Self::DEADLY.bits() | Self::WATER.bits();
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
        if hazard.contains(Contents::HARMFUL) {
            let reach = if hazard.intersects(self.stopped_by) { speck } else { Vec3::ZERO };
            (self.half + reach, self.half.z)
        } else if hazard.contains(Contents::CAUSTIC) {
            (speck, speck.z)
        } else {
            (speck, self.eye)
        }
    }
}

/// A square of evenly spaced upright lines.
pub struct Lattice {
    pub first: Vec2,
    pub spacing: f64,
    pub side: usize,
}

impl Lattice {
    pub fn spot(&self, column: usize, row: usize) -> Vec2 {
        self.first + Vec2::new(column as f64, row as f64) * self.spacing
    }

    /// The columns and rows whose lines pass through a rectangle.
    pub(super) fn covering(&self, min: Vec2, max: Vec2) -> [Range<usize>; 2] {
        let low = ((min - self.first) / self.spacing).ceil();
        let high = ((max - self.first) / self.spacing).floor() + 1.0;
        [0, 1].map(|axis| low[axis] as usize..(high[axis] as usize).min(self.side))
    }
}

/// A run of heights in one column at which a hull's feet cannot, or should not, be.
#[derive(Clone, Copy, Debug)]
pub struct Stratum {
    pub bottom: f64,
    pub top: f64,
    /// The upward share of the normal at the top.
    pub flatness: f64,
    pub hazard: bool,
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

    /// Reports the strata on each line of a lattice, by column and row, in any order.
    fn strata(&self, hull: &Hull, lattice: &Lattice, report: &mut dyn FnMut(usize, usize, Stratum));
}

/// Of two contacts the earlier; at a tie, the one that faces the motion more squarely.
pub(super) fn earlier(known: Option<Contact>, new: Contact, motion: Vec3) -> Contact {
    let heading = motion.normalize_or_zero();
    let rank = |contact: &Contact| contact.fraction + 1e-9 * contact.normal.dot(heading);
    known.filter(|known| rank(known) <= rank(&new)).unwrap_or(new)
}
