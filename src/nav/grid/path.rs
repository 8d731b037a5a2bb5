//! A path over the grid, and the reasons that there may be none.

use crate::body::{Leg, Move, Physics, StandError};
use crate::geometry::{Vec3, horizontal_distance, path_length, round_for_display};
use crate::nav::costs::ALL_WAYS_AVOIDED;
use crate::nav::navcells::RouteEnd;

/// A position, and its zone if known. The zone tells floors apart where height does not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ZonedPos {
    pub pos: Vec3,
    pub zone: Option<u32>,
}

impl ZonedPos {
    /// Where a body stands at this point, if it fits there without being moved aside.
    pub fn stand_exactly(self, physics: &Physics) -> Result<Vec3, StandError> {
        let (Some(room), Some(zone)) = (&physics.level.room, self.zone) else {
            return physics.stand_exactly(self.pos);
        };
        let feet = physics.in_zone(zone).stand_exactly(self.pos)?;
        let is_in_zone = room.zones_at(self.pos.truncate()).any(|under| under == zone);
        if is_in_zone { Ok(feet) } else { Err(StandError::OutOfZone) }
    }
}

impl From<Vec3> for ZonedPos {
    fn from(pos: Vec3) -> Self {
        Self { pos, zone: None }
    }
}

#[derive(Clone, Debug)]
pub struct Path {
    /// The start, the corners and the end, each with its zone.
    pub points: Vec<ZonedPos>,
    /// The move from each point to the next.
    pub moves: Vec<Move>,
    /// The length from cell to cell before smoothing, seen from above.
    pub cost: f64,
    /// Why the path starts or ends only as near as can be, if it does.
    pub shortfall: Option<PathError>,
}

impl Path {
    pub fn walk(points: Vec<ZonedPos>) -> Self {
        let cost = points.windows(2).map(|pair| horizontal_distance(pair[0].pos, pair[1].pos)).sum();
        Self { moves: vec![Move::Walk; points.len() - 1], points, cost, shortfall: None }
    }

    pub fn length(&self) -> f64 {
        path_length(&self.points.iter().map(|point| point.pos).collect::<Vec<_>>())
    }

    pub fn end(&self) -> ZonedPos {
        self.points[self.points.len() - 1]
    }

    pub fn legs(&self) -> impl Iterator<Item = Leg> {
        self.points.windows(2).zip(&self.moves).map(|(pair, &movement)| Leg {
            from: pair[0].pos,
            to: pair[1].pos,
            movement,
        })
    }
}

/// Why there is no path.
#[derive(Clone, Copy, Debug)]
pub enum PathError {
    CannotStand(RouteEnd, Vec3, StandError),
    /// The body can stand here, but cannot step from here onto a navcell.
    OffGrid(RouteEnd, Vec3),
    /// No navcells lead from the first position to the second.
    Unreachable(Vec3, Vec3),
    /// Nowhere that the body can stand is in range of this position.
    NoneInRange(Vec3),
    /// No path stays within this distance of the start.
    OutOfRange(f64),
    BotsInTheWay,
    /// Every path passes a spot that is to be avoided.
    Avoided,
    /// The answer may depend on navcells outside the grid's window, so a larger one has to be asked.
    PastWindow,
}

impl PathError {
    pub fn describe(self, physics: &Physics) -> String {
        let frame = physics.level.frame;
        let name = &physics.class.name;
        match self {
            Self::CannotStand(end, pos, error) => {
                format!("the {} {}", end.name(), error.message(pos, physics))
            }
            Self::OffGrid(end, pos) => {
                let pos = frame.format_position(pos);
                format!("the {} {pos} is in too tight a spot: no navcell is a step from it", end.name())
            }
            Self::Unreachable(from, to) => {
                let (from, to) = (frame.format_position(from), frame.format_position(to));
                format!("the goal {to} is unreachable: no navcells of a {name} lead there from {from}")
            }
            Self::NoneInRange(pos) => {
                format!("a {name} can stand nowhere in range and in sight of {}", frame.format_position(pos))
            }
            Self::OutOfRange(range) => {
                format!("no way stays within the range of {} from the start", round_for_display(range))
            }
            Self::BotsInTheWay => "bots stand in the way".into(),
            Self::Avoided => ALL_WAYS_AVOIDED.into(),
            Self::PastWindow => "the way may lead past the navcells that were searched".into(),
        }
    }
}
