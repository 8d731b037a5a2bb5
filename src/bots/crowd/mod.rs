//! What bots do to each other, and how those on a flow field move.
//!
//! Each tick, [`Crowd::sort`] takes a copy of every [`Member`]. A bot's [`Contact`] and its
//! [`March`] then read only that copy, so bots can be stepped in any order and on any thread.

mod buckets;
mod contact;
mod march;
mod patience;
mod room;
#[cfg(test)]
mod tests;

use std::num::NonZeroU32;

use rustc_hash::FxHashMap;

pub use contact::Contact;
pub use march::{Halt, March, Terrain};
pub use patience::Patience;
pub use room::{Blockers, slides};

use crate::body::Physics;
use crate::geometry::{Vec2, Vec3};
use crate::nav::grid::{Grid, ZonedPos};
use buckets::Buckets;

/// Bots to a job. A crowd of no more is stepped on the calling thread.
pub const BATCH: usize = 1024;
/// Seconds without getting nearer, after which a bot that is held up at its goal takes itself to be there.
const SETTLES: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Dead, or in the air.
    Absent,
    /// Others go round it.
    Standing,
    /// It stands, but others may push it out of their way.
    Obliging,
    Moving,
    /// It is in the middle of a leap or a ride. It pushes, and is not pushed.
    Firm,
}

impl Role {
    pub fn is_moving(self) -> bool {
        matches!(self, Self::Moving | Self::Firm)
    }

    pub fn is_standing(self) -> bool {
        matches!(self, Self::Standing | Self::Obliging)
    }
}

/// Bots that were sent to one spot have the same. Those that are there already make room for the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gathering(NonZeroU32);

impl Gathering {
    /// At one of the ends of the field with this key.
    pub fn of(field: u64, goal: u32) -> Self {
        Self(NonZeroU32::MIN | (field as u32).wrapping_add(goal << 1))
    }
}

/// A bot, as the others find it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Member {
    pub pos: Vec3,
    pub radius: f64,
    /// The way that it wants to go; zero if it stands.
    pub heading: Vec2,
    /// How far it goes in a tick.
    pub stride: f32,
    pub weight: f32,
    pub height: f32,
    pub slot: u32,
    pub zone: u32,
    pub gathering: Option<Gathering>,
    /// The last tick in which it, or any bot that it is held up by, got somewhere.
    pub hope: u32,
    pub role: Role,
}

impl Member {
    pub const ABSENT: Self = Self {
        pos: Vec3::ZERO,
        radius: 0.0,
        heading: Vec2::ZERO,
        stride: 0.0,
        weight: 1.0,
        height: 0.0,
        slot: 0,
        zone: 0,
        gathering: None,
        hope: 0,
        role: Role::Absent,
    };

    /// The quick half of [`Self::is_level_with`].
    #[inline]
    pub fn shares_floor_with(&self, other: &Self) -> bool {
        self.pos.z == other.pos.z && self.zone == other.zone
    }

    /// Whether the two are on one floor. In a room that is a matter of zones; elsewhere, of height.
    #[inline]
    pub fn is_level_with(&self, other: &Self, physics: &Physics, grid: Option<&Grid>) -> bool {
        if self.shares_floor_with(other) {
            true
        } else if let Some(grid) = grid.filter(|_| physics.level.room.is_some()) {
            grid.zone_after(ZonedPos { pos: self.pos, zone: Some(self.zone) }, other.pos) == Some(other.zone)
        } else {
            let height = f64::from(if self.pos.z < other.pos.z { self.height } else { other.height });
            physics.level.tile_map().is_some()
                || (self.pos.z - other.pos.z).abs()
                    < height.max(physics.max_height_change(self.radius + other.radius))
        }
    }

    /// Whether a bot that moves has to go round this one.
    pub fn blocks(&self, gathering: Option<Gathering>) -> bool {
        self.role == Role::Standing && (gathering.is_none() || self.gathering != gathering)
    }
}

/// Where everyone was at the start of the tick.
pub struct Crowd {
    pub pushing: bool,
    pub tick: u32,
    moving: Buckets,
    standing: Buckets,
    /// For each gathering, the sum of the squared radii of those that stand at it.
    gathered: FxHashMap<Gathering, f64>,
    /// By slot, for those that move; and those of them that touch anyone.
    contacts: Vec<Contact>,
    touched: Vec<(u32, Contact)>,
}

impl Default for Crowd {
    fn default() -> Self {
        let (moving, standing, gathered, contacts, touched) = Default::default();
        Self { pushing: true, tick: 0, moving, standing, gathered, contacts, touched }
    }
}

impl Crowd {
    /// Those that stand are sorted again only if any of them has changed.
    pub fn sort(&mut self, members: &[Member], standing_changed: bool) {
        let pushing = self.pushing;
        self.moving.fill(members, |member| pushing && member.role.is_moving());
        if standing_changed {
            self.standing.fill(members, |member| member.role.is_standing());
            self.gathered.clear();
            for member in self.standing.tiers().flatten() {
                member
                    .gathering
                    .inspect(|&at| *self.gathered.entry(at).or_default() += member.radius.powi(2));
            }
        }
    }

    /// Visits the standing bots within `range` of a point, along both axes, that are in a mover's way.
    #[inline]
    pub fn blockers(
        &self,
        point: Vec2,
        range: f64,
        gathering: Option<Gathering>,
        mut visit: impl FnMut(&Member),
    ) {
        self.standing.near(point, range, |other| {
            if other.blocks(gathering) {
                visit(other);
            }
        });
    }

    /// Whether a bot that has `left` to go, and has `waited` so many seconds, is as near to its goal as the others allow.
    #[inline]
    pub fn has_gathered(
        &self,
        gathering: Option<Gathering>,
        radius: f64,
        contact: &Contact,
        left: f64,
        waited: f64,
    ) -> bool {
        // Those that are there already would just fill this circle.
        let room = || {
            gathering
                .and_then(|own| self.gathered.get(&own))
                .map_or(radius / 2.0, |taken| taken.sqrt() + radius)
        };
        contact.is_in_company && left <= room()
            || waited > SETTLES && (contact.meets_arrivals || contact.is_jostled && left <= radius)
    }
}
