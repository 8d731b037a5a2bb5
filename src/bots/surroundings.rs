//! What a bot's mind has to go on.

use super::crowd::{Contact, Crowd, Gathering, Halt};
use crate::body::{Body, Physics};
use crate::geometry::Vec3;
use crate::nav::grid::{Square, ZonedPos};
use crate::waypoints::Router;

/// A bot that is being followed.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub at: ZonedPos,
    /// Its radius added to the follower's.
    pub contact: f64,
}

pub struct Surroundings<'a> {
    pub router: Router<'a>,
    pub crowd: &'a Crowd,
    pub target: Option<Target>,
    /// What other bots did to it in this tick.
    pub contact: Contact,
    /// Why its march stopped in this tick, and the gathering that it was making for.
    pub halt: Option<(Halt, Option<Gathering>)>,
}

impl<'a> Surroundings<'a> {
    pub fn new(router: Router<'a>, crowd: &'a Crowd) -> Self {
        Self { router, crowd, target: None, contact: Contact::default(), halt: None }
    }

    /// Those of the standing bots within range that are in its way, but for one that is being made for.
    pub(super) fn squares(&self, walker: &Walker, range: f64) -> Vec<Square> {
        let mut squares = Vec::new();
        self.crowd.blockers(walker.body.pos.truncate(), range + walker.radius, walker.gathering, |other| {
            if self.target.is_none_or(|target| target.at.pos.distance(other.pos) > other.radius / 2.0) {
                let center = ZonedPos { pos: other.pos, zone: Some(other.zone) };
                squares.push(Square { center, half_side: other.radius + walker.radius });
            }
        });
        squares
    }
}

/// The bot itself.
#[derive(Clone, Copy)]
pub struct Walker<'a> {
    pub physics: &'a Physics,
    pub body: &'a Body,
    pub radius: f64,
    pub zone: Option<u32>,
    pub gathering: Option<Gathering>,
}

impl Walker<'_> {
    /// Whether the bot that it follows has gone far from where it was `then`.
    pub fn has_lost_track(&self, then: Option<Vec3>, around: &Surroundings) -> bool {
        then.zip(around.target).is_some_and(|(then, now)| {
            then.distance(now.at.pos)
                > self.physics.class.size().max(self.body.pos.distance(now.at.pos) / 4.0)
        })
    }

    pub fn located(&self) -> ZonedPos {
        ZonedPos { pos: self.body.pos, zone: self.zone }
    }
}
