//! A path over the grid, and the reasons that there may be none.

use crate::body::{Leg, Move, NoFooting, Physics};
use crate::geometry::{Vec3, across, amount, path_length};
use crate::nav::navcells::Direction;

/// A position, and its zone if known. The zone tells floors apart where height does not.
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

#[derive(Clone, Debug)]
pub struct Path {
    /// The start, the corners and the end, each with its zone.
    pub points: Vec<Located>,
    /// The move from each point to the next.
    pub moves: Vec<Move>,
    /// The length from cell to cell before smoothing, seen from above.
    pub cost: f64,
    /// Why the path starts or ends only as near as can be, if it does.
    pub shortfall: Option<NoPath>,
}

impl Path {
    pub fn walk(points: Vec<Located>) -> Self {
        let cost = points.windows(2).map(|pair| across(pair[0].pos, pair[1].pos)).sum();
        Self { moves: vec![Move::Walk; points.len() - 1], points, cost, shortfall: None }
    }

    pub fn length(&self) -> f64 {
        path_length(&self.points.iter().map(|point| point.pos).collect::<Vec<_>>())
    }

    pub fn end(&self) -> Located {
        self.points[self.points.len() - 1]
    }

    /// The rest of the path for a body at `here`, on this leg.
    pub fn onward_from(&self, leg: usize, here: Located) -> Self {
        let points = [here].into_iter().chain(self.points[leg + 1..].iter().copied()).collect();
        Self { moves: self.moves[leg..].into(), shortfall: self.shortfall, ..Self::walk(points) }
    }

    /// Appends `next`, which starts where this path ends.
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

/// Why there is no path.
#[derive(Clone, Copy, Debug)]
pub enum NoPath {
    NoFooting(Direction, Vec3, NoFooting),
    /// The body can stand here, but cannot step from here onto a navcell.
    OffGrid(Direction, Vec3),
    /// No navcells lead from the first position to the second.
    Apart(Vec3, Vec3),
    /// Nowhere that the body can stand is in range of this position.
    NoneInRange(Vec3),
    /// No path stays within this distance of the start.
    OutOfRange(f64),
    BotsInTheWay,
}

impl NoPath {
    pub fn describe(self, physics: &Physics) -> String {
        let frame = physics.level.frame;
        let name = &physics.class.name;
        match self {
            Self::NoFooting(end, pos, error) => format!("the {} {}", end.end_name(), error.of(pos, physics)),
            Self::OffGrid(end, pos) => {
                let pos = frame.show(pos);
                format!("the {} {pos} is in too tight a spot: no navcell is a step from it", end.end_name())
            }
            Self::Apart(from, to) => {
                let (from, to) = (frame.show(from), frame.show(to));
                format!("the goal {to} is unreachable: no navcells of a {name} lead there from {from}")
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
