//! A link, which leads one way between two waypoints, and its cost.

use std::iter::Sum;
use std::ops::Add;

use crate::body::{Class, Move, Proof};
use crate::geometry::Vec3;

/// A time in whole microseconds. Sums are exact, so equal routes tie however they were found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cost(pub u64);

impl Cost {
    pub const UNLIMITED: Self = Self(u64::MAX);
    const PER_SECOND: f64 = 1e6;

    pub fn from_seconds(seconds: f64) -> Self {
        Self((seconds * Self::PER_SECOND).round() as u64)
    }

    pub fn for_walk(class: &Class, from: Vec3, to: Vec3) -> Self {
        Self::from_seconds(from.distance(to) / class.speed)
    }

    pub fn seconds(self) -> f64 {
        self.0 as f64 / Self::PER_SECOND
    }

    pub fn times(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor) as u64)
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self(0), Add::add)
    }
}

/// Who made a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkOrigin {
    /// Found and proved by Waypost, which may drop it again.
    Found,
    /// Asked for, and proved.
    Hand,
    /// Asked for, and taken on trust.
    Forced,
    /// Read from another program's file, with no level to prove it by yet.
    Unproved,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub movement: Move,
    pub cost: Cost,
    pub origin: LinkOrigin,
    /// Whether the link failed its last proof. It is kept for when the level or the class is put right.
    pub is_closed: bool,
}

impl Link {
    /// No link is free, so that no route can hold a loop.
    pub fn new(movement: Move, cost: Cost, origin: LinkOrigin) -> Self {
        Self { movement, cost: cost.max(Cost(1)), origin, is_closed: false }
    }

    pub fn proved(proof: Proof, origin: LinkOrigin) -> Self {
        let origin = if origin == LinkOrigin::Unproved { LinkOrigin::Found } else { origin };
        Self::new(proof.movement, Cost::from_seconds(proof.seconds), origin)
    }

    pub fn closed(self) -> Self {
        Self { is_closed: true, ..self }
    }

    pub fn walk(class: &Class, from: Vec3, to: Vec3, origin: LinkOrigin) -> Self {
        Self::new(Move::Walk, Cost::for_walk(class, from, to), origin)
    }
}
