//! A path over the navmesh, and the reasons that there may be none.

use super::crossings::Crossing;
use super::links::leap_penalty;
use super::tiling::Tiling;
use crate::body::{Class, Leg, Move, Physics, StandError, total_length};
use crate::geometry::{Vec3, horizontal_distance, round_for_display};
use crate::nav::access::Impassable;
use crate::nav::costs::ALL_WAYS_AVOIDED;
use crate::nav::navcells::{RouteEnd, TooLargeError};

#[derive(Clone, Debug)]
pub struct MeshPath {
    /// Where the body stands at the start.
    pub start: Vec3,
    pub legs: Vec<Leg>,
    /// The seconds that each leg which is not a walk took in its proof.
    pub link_seconds: Vec<f64>,
    /// The length of a walk on plain ground that is as good, seen from above.
    pub cost: f64,
    /// Why the path starts or ends only as near as can be, if it does.
    pub shortfall: Option<MeshError>,
}

impl MeshPath {
    pub(super) fn new(start: Vec3, cost: f64) -> Self {
        Self { start, legs: Vec::with_capacity(16), link_seconds: Vec::new(), cost, shortfall: None }
    }

    pub(super) fn walk_to(&mut self, to: Vec3) {
        let from = self.end();
        if to.truncate() != from.truncate() {
            self.legs.push(Leg { from, to, movement: Move::Walk });
        }
    }

    pub(super) fn add_crossings(&mut self, crossings: impl IntoIterator<Item = Crossing>) {
        for Crossing { leg, seconds } in crossings {
            self.legs.push(leg);
            if leg.movement != Move::Walk {
                self.link_seconds.push(seconds);
            }
        }
    }

    pub fn end(&self) -> Vec3 {
        self.legs.last().map_or(self.start, |leg| leg.to)
    }

    /// For each leg, the length of a walk that is as good, if all ground is plain.
    pub(super) fn efforts(&self, class: &Class) -> impl Iterator<Item = f64> {
        let mut link_seconds = self.link_seconds.iter();
        self.legs.iter().map(move |leg| match leg.movement {
            Move::Walk => horizontal_distance(leg.from, leg.to),
            movement => link_seconds
                .next()
                .map_or(0.0, |seconds| seconds * class.speed + leap_penalty(class, movement)),
        })
    }

    pub(super) fn effort(&self, class: &Class) -> f64 {
        self.efforts(class).sum()
    }

    pub fn length(&self) -> f64 {
        total_length(&self.legs)
    }
}

/// Why there is no path.
#[derive(Clone, Copy, Debug)]
pub enum MeshError {
    CannotStand(RouteEnd, Vec3, StandError),
    /// The body can stand here, but the spot is too tight or too near an edge to be on the mesh.
    OffMesh(RouteEnd, Vec3),
    /// No walks and links lead from the first position to the second.
    Unreachable(Vec3, Vec3),
    Impassable(Impassable),
    /// Every path passes a spot that is to be avoided.
    Avoided,
    /// The level has more tiles than the mesh may have.
    TooLarge,
}

/// The most tiles that a search, or a survey, may have to build.
pub const MAX_TILES: f64 = (1 << 18) as f64;

impl From<Impassable> for MeshError {
    fn from(impassable: Impassable) -> Self {
        Self::Impassable(impassable)
    }
}

impl MeshError {
    pub fn describe(self, physics: &Physics) -> String {
        let frame = physics.level.frame;
        match self {
            Self::CannotStand(end, pos, error) => {
                format!("the {} {}", end.name(), error.message(pos, physics))
            }
            Self::OffMesh(end, pos) => {
                format!(
                    "the {} {} is in too tight a spot: no safe floor is a step from it",
                    end.name(),
                    frame.format_position(pos)
                )
            }
            Self::Unreachable(from, to) => {
                let (from, to) = (frame.format_position(from), frame.format_position(to));
                format!(
                    "the goal {to} is unreachable: no floor leads a {} there from {from}",
                    physics.class.name
                )
            }
            Self::Impassable(it) => it.describe(&physics.level.fixtures),
            Self::Avoided => ALL_WAYS_AVOIDED.into(),
            Self::TooLarge => too_large(physics).0,
        }
    }
}

pub fn too_large(physics: &Physics) -> TooLargeError {
    let side = round_for_display(MAX_TILES.sqrt() * Tiling::new(physics).side());
    TooLargeError(format!(
        "the level spans {}, and the navmesh of the class `{}` covers at most the area of a square {side} wide: \
         check `level.scale`",
        physics.level.format_bounds(),
        physics.class.name
    ))
}
