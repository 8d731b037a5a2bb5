//! Ways over the navcells: long ones by jump point search, and exact short ones from corner to corner.
//!
//! [`Pathfinder::path`] and [`Pathfinder::pov`] are where to start.

mod approach;
mod ends;
mod leaps;
mod long;
mod pov;
mod search;
mod square;
#[cfg(test)]
mod tests;
pub mod zones;

use std::hash::{Hash, Hasher};
use std::ops::Range;

pub use approach::Approach;
pub use ends::Footing;
pub use long::PathOptions;
pub use pov::PovOptions;
pub use square::Square;

use super::navcells::{Direction, Ground, TooLarge};
use super::pool::Pool;
use crate::body::{Leg, Move, NoFooting, Physics};
use crate::geometry::{Vec3, across, amount, path_length};
use crate::level::Obstruction;
use leaps::Leaps;
use long::Scratch;
use zones::{Station, Zones};

/// In cells. A body with no width still keeps this far from walls.
const LEAST_CLEARANCE: f64 = 1.0 / 32.0;

/// A position with the zone that it is meant to be in, where its height leaves that open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Located {
    pub pos: Vec3,
    pub zone: Option<u32>,
}

impl From<Vec3> for Located {
    fn from(pos: Vec3) -> Self {
        Self { pos, zone: None }
    }
}

/// Where a path is to end.
#[derive(Clone, Debug)]
pub enum Aim {
    At(Located),
    Near(Approach),
}

impl Hash for Aim {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::At(goal) => (goal.pos.to_array().map(f64::to_bits), goal.zone).hash(state),
            Self::Near(approach) => approach.hash(state),
        }
    }
}

impl Aim {
    /// Within a range of distances from a position.
    pub fn around(goal: Located, range: Range<f64>, physics: &Physics) -> Self {
        let pos = physics.unobstructed().stand(goal.pos).map_or(goal.pos, |feet| goal.pos.with_z(feet.z));
        Self::Near(Approach::to_point(Located { pos, ..goal }, range))
    }

    pub fn pos(&self) -> Vec3 {
        match self {
            Self::At(goal) => goal.pos,
            Self::Near(approach) => approach.pos(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Path {
    /// Its start, its corners and its end, each with its zone.
    pub points: Vec<Located>,
    /// How each point is left for the next.
    pub moves: Vec<Move>,
    /// The length from cell to cell before it was straightened, seen from above.
    pub cost: f64,
    /// Why it starts or ends only as near as can be, if it does.
    pub shortfall: Option<NoPath>,
}

impl Path {
    pub fn walk(points: Vec<Located>) -> Self {
        let cost = points.windows(2).map(|pair| across(pair[0].pos, pair[1].pos)).sum();
        Self { moves: vec![Move::Walk; points.len() - 1], points, cost, shortfall: None }
    }

    pub fn length(&self) -> f64 {
        path_length(&Vec::from_iter(self.points.iter().map(|point| point.pos)))
    }

    pub fn end(&self) -> Located {
        self.points[self.points.len() - 1]
    }

    /// What is left of it for a body at `here`, on this leg.
    pub fn onward_from(&self, leg: usize, here: Located) -> Self {
        let points = [here].into_iter().chain(self.points[leg + 1..].iter().copied()).collect();
        Self { moves: self.moves[leg..].into(), shortfall: self.shortfall, ..Self::walk(points) }
    }

    /// `next` starts where this ends.
    pub fn then(mut self, next: Self) -> Self {
        self.points.extend(&next.points[1..]);
        self.moves.extend(next.moves);
        Self { cost: self.cost + next.cost, shortfall: next.shortfall, ..self }
    }

    pub fn legs(&self) -> impl Iterator<Item = Leg> {
        self.points.windows(2).zip(&self.moves).map(|(pair, &by)| Leg {
            from: pair[0].pos,
            to: pair[1].pos,
            by,
        })
    }
}

/// Each end is named by the direction of travel there: the start is the one that is left.
#[derive(Clone, Copy, Debug)]
pub enum NoPath {
    NoFooting(Direction, Vec3, NoFooting),
    /// The body can stand here, but cannot step from here onto a navcell.
    OffGrid(Direction, Vec3),
    Apart(Vec3, Vec3),
    /// Nowhere that the body can stand is in range of this.
    NoneInRange(Vec3),
    /// There is no way that stays within this distance of the start.
    OutOfRange(f64),
    BotsInTheWay,
}

impl NoPath {
    pub fn describe(self, physics: &Physics) -> String {
        let (frame, name) = (physics.level.frame, &physics.class.name);
        match self {
            Self::NoFooting(end, pos, why) => format!("the {} {}", end.end_name(), why.of(pos, physics)),
            Self::OffGrid(end, pos) => {
                format!(
                    "the {} {} is in too tight a spot: no navcell is a step from it",
                    end.end_name(),
                    frame.show(pos)
                )
            }
            Self::Apart(from, to) => {
                format!(
                    "the goal {} is unreachable: no navcells of a {name} lead there from {}",
                    frame.show(to),
                    frame.show(from)
                )
            }
            Self::NoneInRange(pos) => {
                format!("a {name} can stand nowhere in range and in sight of {}", frame.show(pos))
            }
            Self::OutOfRange(range) => {
                format!("no way stays within the range of {} from the start", amount(range))
            }
            Self::BotsInTheWay => "bots stand in the way".into(),
        }
    }
}

/// One class's navcells, and all that searches over them keep.
pub struct Pathfinder {
    ground: Ground,
    pub zones: Zones,
    scratch: Pool<Scratch>,
    leaps: Leaps,
}

impl Pathfinder {
    /// Refuses a level of more than `most_cells` columns.
    pub fn new(ground: Ground, most_cells: usize) -> Result<Self, TooLarge> {
        let zones = Zones::new(&ground, most_cells)?;
        Ok(Self { scratch: Pool::default(), leaps: Leaps::new(&zones), zones, ground })
    }

    pub fn physics(&self) -> &Physics {
        &self.ground.physics
    }

    /// Takes note of an obstruction that has come or gone.
    pub fn redo(&mut self, changed: &Obstruction) {
        self.zones.redo(changed);
        self.leaps.forget_reach();
    }

    /// In cells, how far the middle of a body has to keep from blocked cells. A cell is free if the
    /// body fits at its middle, and the rest of the body's width has been allowed for in that.
    pub fn clearance(&self) -> f64 {
        (self.ground.physics.class.width / self.zones.cells.side).min(1.0) / 2.0
    }

    /// The same for a path that a body is to be steered along.
    pub fn steering_clearance(&self) -> f64 {
        self.clearance().max(LEAST_CLEARANCE)
    }

    /// Where a body at a station stands.
    pub fn standing_at(&self, station: Station) -> Located {
        let (cell, point) = (station.cell(), self.zones.cells.place(station.at));
        let mut pos = point.extend(self.zones.height(cell, point));
        if self.ground.physics.level.surface().is_none() {
            pos = self.ground.physics.stride(self.zones.middle(cell), point).unwrap_or(pos);
        }
        Located { pos, zone: Some(station.zone) }
    }
}
