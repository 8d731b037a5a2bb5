//! A leg, which is one stretch of a route, and the move by which a body travels it.

use crate::geometry::{Vec2, Vec3, round_to};

/// A kind of link with its parameters, which the methods of the same names explain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Walk,
    Drop { speed_share: f64 },
    Jump { speed_share: f64, run_up: f64, tucks: bool },
    Pad { aim_point: Vec3, coast: f64 },
    Teleport { aim_point: Vec3, coast: f64 },
    Ladder { aim_point: Vec3 },
    Swim,
    Lift { aim_point: Vec3 },
    Door,
    Crouch,
    Platform { aim_point: Vec3 },
    Button { aim_point: Vec3 },
    Break,
    Hurt,
    Custom(&'static str),
}

impl Move {
    /// The share of the class's speed to go at.
    pub fn speed_share(self) -> f64 {
        match self {
            Self::Drop { speed_share } | Self::Jump { speed_share, .. } => speed_share,
            _ => 1.0,
        }
    }

    /// How far from the start of the leg the body leaves the ground. If negative, it leaves at the start, and backs up this far first.
    pub fn run_up(self) -> Option<f64> {
        if let Self::Jump { run_up, .. } = self { Some(run_up) } else { None }
    }

    /// The same jump, with its take-off sooner by a `distance`.
    pub(super) fn taking_off_early(self, distance: f64) -> Option<Self> {
        let Self::Jump { speed_share, run_up, tucks } = self else { return None };
        Some(Self::Jump { speed_share, run_up: (run_up - distance).max(run_up.min(0.0)), tucks })
    }

    /// Whether a path over the grid may have the move.
    pub fn is_on_grid(self) -> bool {
        matches!(self, Self::Walk | Self::Drop { .. } | Self::Jump { .. })
    }

    /// Whether the body crouches in the air.
    pub fn tucks(self) -> bool {
        matches!(self, Self::Jump { tucks: true, .. })
    }

    /// The spot on a fixture that the body heads for.
    pub fn aim_point(self) -> Option<Vec3> {
        match self {
            Self::Pad { aim_point, .. }
            | Self::Teleport { aim_point, .. }
            | Self::Ladder { aim_point }
            | Self::Lift { aim_point }
            | Self::Platform { aim_point }
            | Self::Button { aim_point } => Some(aim_point),
            _ => None,
        }
    }

    /// Seconds for which the body does not steer after a trigger throws it. `None` if the move has no trigger.
    pub fn coast(self) -> Option<f64> {
        match self {
            Self::Pad { coast, .. } | Self::Teleport { coast, .. } => Some(coast),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub from: Vec3,
    pub to: Vec3,
    pub movement: Move,
}

impl Leg {
    /// What the body first heads for: the spot on the fixture, or else the end.
    pub fn aim(&self) -> Vec3 {
        self.movement.aim_point().unwrap_or(self.to)
    }

    /// The direction in which the body sets out.
    pub fn heading(&self) -> Vec2 {
        (self.aim() - self.from).truncate().normalize_or(Vec2::X)
    }

    /// The straight length, without the part that a teleporter skips.
    pub fn length(&self) -> f64 {
        let end = if let Move::Teleport { aim_point, .. } = self.movement { aim_point } else { self.to };
        self.from.distance(end)
    }

    /// How far along the leg a position is, as seen from above.
    pub(super) fn along(&self, pos: Vec3) -> f64 {
        (pos - self.from).truncate().dot(self.heading())
    }
}

pub fn total_length<'a>(legs: impl IntoIterator<Item = &'a Leg>) -> f64 {
    // `sum` gives -0.0 for no legs, which would be printed.
    legs.into_iter().fold(0.0, |sum, leg| sum + leg.length())
}

/// The move with which a simulated body travelled a leg, and the time that it took.
#[derive(Clone, Copy, Debug)]
pub struct Proof {
    pub movement: Move,
    pub seconds: f64,
}

impl Proof {
    pub(super) fn plus(self, surcharge: f64) -> Self {
        if surcharge > 0.0 { Self { seconds: round_to(self.seconds + surcharge, 3), ..self } } else { self }
    }
}
