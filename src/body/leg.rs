//! One stretch of a way, and the means by which it is travelled.

use super::Body;
use super::physics::Physics;
use crate::geometry::{Vec2, Vec3};
use crate::level::Contents;

/// The share of its speed that a body may carry sideways into a leg. Proofs allow for this much.
pub(super) const SIDEWAYS_SHARE: f64 = 0.4;

/// `pace` is the share of the class's speed to go at. `via` is the spot on a fixture that the body makes for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Walk,
    Drop {
        pace: f64,
    },
    /// Leaves the ground `run_up` from the start of the leg.
    Jump {
        pace: f64,
        run_up: f64,
    },
    /// Does not steer for `coast` seconds after it is thrown.
    Pad {
        via: Vec3,
        coast: f64,
    },
    Teleport {
        via: Vec3,
        coast: f64,
    },
    Ladder {
        via: Vec3,
    },
    Swim,
    Lift {
        via: Vec3,
    },
    Door,
    /// A script moves the body.
    Custom(&'static str),
}

impl Move {
    pub const KINDS: [&str; 9] =
        ["walk", "drop", "jump", "pad", "teleport", "ladder", "swim", "lift", "door"];

    /// Names are kept for good, so that a move stays a plain value. That is why there are at most 256.
    pub fn custom(name: &str) -> Result<Self, String> {
        static NAMES: std::sync::Mutex<Vec<&str>> = std::sync::Mutex::new(Vec::new());
        let mut names = NAMES.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if Self::KINDS.contains(&name) {
            return Err(format!("`{name}` is a built-in kind of link"));
        } else if !(1..=64).contains(&name.len()) {
            return Err("the name of a kind of link has from 1 to 64 bytes".into());
        } else if !names.contains(&name) && names.len() < 256 {
            names.push(name.to_owned().leak());
        }
        let known = names.iter().find(|&&known| known == name);
        known.map(|&name| Self::Custom(name)).ok_or_else(|| "there are already 256 kinds of link".into())
    }

    /// With nothing known of how it is steered but that it begins at `start`.
    pub fn of_kind(name: &str, start: Vec3) -> Result<Self, String> {
        let (via, pace, coast) = (start, 1.0, 0.0);
        let on_foot =
            [Self::Walk, Self::Drop { pace }, Self::Jump { pace, run_up: 0.0 }, Self::Swim, Self::Door];
        let carried = [
            Self::Pad { via, coast },
            Self::Teleport { via, coast },
            Self::Ladder { via },
            Self::Lift { via },
        ];
        on_foot.into_iter().chain(carried).find(|by| by.kind() == name).map_or_else(|| Self::custom(name), Ok)
    }

    pub fn kind(self) -> &'static str {
        match self {
            Self::Walk => "walk",
            Self::Drop { .. } => "drop",
            Self::Jump { .. } => "jump",
            Self::Pad { .. } => "pad",
            Self::Teleport { .. } => "teleport",
            Self::Ladder { .. } => "ladder",
            Self::Swim => "swim",
            Self::Lift { .. } => "lift",
            Self::Door => "door",
            Self::Custom(name) => name,
        }
    }

    pub fn pace(self) -> f64 {
        match self {
            Self::Drop { pace } | Self::Jump { pace, .. } => pace,
            _ => 1.0,
        }
    }

    pub fn run_up(self) -> Option<f64> {
        if let Self::Jump { run_up, .. } = self { Some(run_up) } else { None }
    }

    pub fn via(self) -> Option<Vec3> {
        match self {
            Self::Pad { via, .. }
            | Self::Teleport { via, .. }
            | Self::Ladder { via }
            | Self::Lift { via } => Some(via),
            _ => None,
        }
    }

    /// For a move in which a trigger takes hold of the body.
    pub fn coast(self) -> Option<f64> {
        match self {
            Self::Pad { coast, .. } | Self::Teleport { coast, .. } => Some(coast),
            _ => None,
        }
    }

    pub fn is_on_foot(self) -> bool {
        matches!(self, Self::Walk | Self::Drop { .. } | Self::Jump { .. })
    }

    /// The hazards that are part of it.
    pub(super) fn braves(self, physics: &Physics) -> Contents {
        let water = if physics.can_swim() { Contents::WATER } else { Contents::empty() };
        match self {
            Self::Pad { .. } | Self::Teleport { .. } => Contents::PAD | Contents::TELEPORTER | water,
            Self::Lift { .. } => Contents::LIFT | water,
            Self::Ladder { .. } | Self::Swim => water,
            _ => Contents::empty(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub from: Vec3,
    pub to: Vec3,
    pub by: Move,
}

impl Leg {
    /// The way that it sets out.
    pub fn heading(&self) -> Vec2 {
        (self.by.via().unwrap_or(self.to) - self.from).truncate().normalize_or(Vec2::X)
    }

    /// A teleporter's leap does not count.
    pub fn length(&self) -> f64 {
        self.from.distance(if let Move::Teleport { via, .. } = self.by { via } else { self.to })
    }

    /// How far along the leg a position is, as seen from above.
    pub fn along(&self, pos: Vec3) -> f64 {
        (pos - self.from).truncate().dot(self.heading())
    }

    /// The ways in which a body may come into the leg from the one before: at rest, at a run,
    /// and off centre to either side while still turning.
    pub fn entries(&self, physics: &Physics) -> impl Iterator<Item = Body> {
        let (from, heading, speed) = (self.from, self.heading(), physics.class.speed * self.by.pace());
        let turning = [1.0, -1.0].into_iter().map(move |side| {
            let outward = heading.perp() * side;
            let beside = physics.stride(from, from.truncate() + outward * reach(physics) / 2.0);
            let pos = beside.ok().filter(|&pos| physics.check_margin(pos).is_ok()).unwrap_or(from);
            (pos, (outward * SIDEWAYS_SHARE + heading * (1.0 - SIDEWAYS_SHARE.powi(2)).sqrt()) * speed)
        });
        [(from, Vec2::ZERO), (from, heading * speed)]
            .into_iter()
            .chain(turning)
            .map(|(pos, velocity)| Body { velocity: velocity.extend(0.0), ..Body::standing(pos) })
    }
}

/// How near its end a body must come for a leg to be done, when another follows.
pub(super) fn reach(physics: &Physics) -> f64 {
    (physics.class.width / 4.0).max(physics.class.size() / 64.0)
}
