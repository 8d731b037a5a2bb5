//! Why a body got no further.

use super::physics::Physics;
use crate::geometry::{Vec3, round_for_display};
use crate::level::{Contents, FixtureId, TileBlocker};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    Wall,
    FalseFloor,
    /// A ledge of this height.
    Step(f64),
    LowCeiling,
    /// Ground that is this many degrees steep.
    Slope(f64),
    /// The floor falls away by this much, if there is any floor below.
    Drop(Option<f64>),
    /// The way runs along the very edge of a drop.
    Edge,
    Harm,
    DeepWater,
    Shallows,
    Pad,
    Teleporter,
    Lift,
    /// A volume that harms a body but need not kill it, or that bots are to keep out of.
    Hurt,
    /// The space that a mover passes through; or on a level of tiles, any fixture's.
    Machinery,
    /// A mover is in the way.
    Mover(FixtureId),
    /// The body waited for a mover in vain.
    Stalled(FixtureId),
    /// The script that was to move the body left it elsewhere.
    Script(&'static str),
    /// A game does not move its body on, though the level leaves the way open.
    Unknown,
    Obstruction,
    /// A bot that stands still.
    Bot,
    /// The way ends this far below the goal; above it, if negative.
    OtherFloor(f64),
    NoRoom,
}

impl Obstacle {
    pub fn from_hazards(hazards: Contents) -> Option<Self> {
        let kinds = [
            (Contents::DEADLY, Self::Harm),
            (Contents::PAD, Self::Pad),
            (Contents::TELEPORTER, Self::Teleporter),
            (Contents::LIFT, Self::Lift),
            (Contents::SWEPT, Self::Machinery),
            (Contents::HURTING, Self::Hurt),
            (Contents::FALSE_FLOOR, Self::FalseFloor),
            (Contents::WATER, Self::DeepWater),
        ];
        kinds.into_iter().find(|&(contents, _)| hazards.intersects(contents)).map(|(_, obstacle)| obstacle)
    }

    pub(super) fn slope(normal: Vec3) -> Self {
        Self::Slope(normal.z.acos().to_degrees())
    }

    pub fn describe(self, physics: &Physics) -> String {
        let (class, fixtures) = (&physics.class, &physics.level.fixtures);
        let name = &class.name;
        match self {
            Self::FalseFloor => "the only floor is a bot clip, which a player falls through".into(),
            Self::Wall => "a wall is in the way".into(),
            Self::Unknown => {
                "the game does not move its body on, though the level has nothing in the way".into()
            }
            Self::Step(height) if height <= class.max_climb() => {
                format!("a step of {} is too high to walk up, and needs a jump", round_for_display(height))
            }
            Self::Step(height) => format!(
                "a step of {} is too high: a {name} steps up {} and jumps up {}",
                round_for_display(height),
                round_for_display(class.step),
                round_for_display(class.max_climb())
            ),
            Self::LowCeiling => {
                format!("the ceiling is too low for a {name}, who needs {}", round_for_display(class.height))
            }
            Self::Slope(degrees) => {
                format!("a slope of {degrees:.0} degrees is too steep: a {name} manages {}", class.slope)
            }
            Self::Drop(Some(depth)) if depth > class.max_drop => {
                format!(
                    "a drop of {} is too deep: a {name} falls at most {}",
                    round_for_display(depth),
                    round_for_display(class.max_drop)
                )
            }
            Self::Drop(Some(depth)) => format!("the floor drops by {}", round_for_display(depth)),
            Self::Drop(None) => "the floor ends".into(),
            Self::Edge => "the way runs along the very edge of a drop".into(),
            Self::Harm => "the ground is harmful".into(),
            Self::DeepWater => "the water is too deep".into(),
            Self::Shallows => format!("there is too little water for a {name} to float in"),
            Self::Pad => "a jump pad would throw the body".into(),
            Self::Teleporter => "a teleporter would take the body".into(),
            Self::Lift => "a lift would carry the body off".into(),
            Self::Hurt => "the way is harmful, or is marked for bots to keep out".into(),
            Self::Machinery => "a fixture moves through there".into(),
            // The level may have been read again since.
            Self::Mover(id) | Self::Stalled(id) if id.0 >= fixtures.movers.len() => {
                "a fixture was in the way".into()
            }
            Self::Mover(id) => format!("{} is in the way", fixtures.describe(id)),
            Self::Stalled(id) => format!("the body waited in vain for {}", fixtures.describe(id)),
            Self::Script(kind) => format!("no script took the body along a link of the kind `{kind}`"),
            Self::Obstruction => "an obstruction is in the way".into(),
            Self::Bot => "a bot stands in the way".into(),
            Self::OtherFloor(rise) => {
                let side = if rise > 0.0 { "above" } else { "below" };
                format!("the goal is on another floor, {} {side}", round_for_display(rise.abs()))
            }
            Self::NoRoom => format!("there is no room for a {name} to stand"),
        }
    }
}

impl From<TileBlocker> for Obstacle {
    fn from(barrier: TileBlocker) -> Self {
        match barrier {
            TileBlocker::Wall => Self::Wall,
            TileBlocker::Steep(degrees) => Self::Slope(degrees),
            TileBlocker::DeepWater => Self::DeepWater,
            TileBlocker::Shallows => Self::Shallows,
            TileBlocker::Hurt => Self::Hurt,
            TileBlocker::Fixture => Self::Machinery,
        }
    }
}

/// An obstacle, and where the body stood on meeting it.
#[derive(Clone, Copy, Debug)]
pub struct Blocked {
    pub obstacle: Obstacle,
    pub pos: Vec3,
}

impl Blocked {
    pub fn describe(&self, physics: &Physics) -> String {
        format!("at {} {}", physics.level.frame.format_position(self.pos), self.obstacle.describe(physics))
    }
}
