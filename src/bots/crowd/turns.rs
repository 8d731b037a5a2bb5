//! Taking turns at links. A bot on a link keeps exactly to its proof, so only one may set out on it at a time.

use super::agent::Agent;
use crate::body::{Leg, Move, Physics};
use crate::geometry::{Vec3, horizontal_distance};

/// In body widths, how far from a link's start the queue for it begins.
const QUEUE_DISTANCE: f64 = 2.5;
/// In the sum of two radii, how far apart two bots set out, and how near two ends are to count as one.
const SPACING: f64 = 1.5;
/// A bot this impatient, which takes about half a minute, goes first. A crush may keep it from the head of the queue.
const OVERDUE_IMPATIENCE: f32 = 25.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TurnState {
    /// Not yet answered. The bot goes on meanwhile, so one that is alone never waits.
    Asked,
    Refused,
    Granted,
    /// The bot is on the link.
    Taken,
}

#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub leg: Leg,
    pub state: TurnState,
    pub asked_tick: u32,
    /// How far the bot has to walk to the link.
    pub distance: f64,
}

/// How far from a link's start a bot with this radius waits for its turn.
pub fn queue_distance(physics: &Physics, radius: f64) -> f64 {
    QUEUE_DISTANCE * physics.class.size().max(2.0 * radius)
}

pub struct TurnRequest {
    pub slot: u32,
    pub turn: Turn,
    pos: Vec3,
    radius: f64,
    height: f64,
    /// A corner of the lift or the ladder that the link uses, which tells it from the others.
    shaft: Option<Vec3>,
    /// After any that are overdue, those at the head of a queue go in the order in which they came, and those behind them nearest first.
    place: (bool, u64, u32),
}

impl TurnRequest {
    pub fn new(agent: &Agent, turn: Turn, physics: &Physics) -> Self {
        let &Agent { slot, pos, radius, .. } = agent;
        let fixtures = &physics.level.fixtures;
        let shaft = match turn.leg.movement {
            Move::Lift { aim_point } => fixtures
                .movers
                .iter()
                .find(|lift| lift.contains_xy(aim_point))
                .map(|lift| lift.shape.bounds.min),
            Move::Ladder { aim_point } => {
                let ladders = fixtures.ladders.iter();
                ladders
                    .min_by_key(|ladder| ladder.center().distance(aim_point).to_bits())
                    .map(|ladder| ladder.min)
            }
            _ => None,
        };
        let is_patient = agent.impatience < OVERDUE_IMPATIENCE;
        let place =
            (is_patient, turn.distance.max(1.2 * queue_distance(physics, radius)).to_bits(), turn.asked_tick);
        Self { slot, turn, pos, radius, height: physics.class.height, shaft, place }
    }

    fn has_turn(&self) -> bool {
        matches!(self.turn.state, TurnState::Granted | TurnState::Taken)
    }

    /// Whether this bot has to wait for one that comes before it.
    fn waits_for(&self, other: &Self) -> bool {
        let (own, its) = (self.turn.leg, other.turn.leg);
        let spacing = SPACING * (self.radius + other.radius);
        let is_near =
            |a: Vec3, b: Vec3| horizontal_distance(a, b) < spacing && (a.z - b.z).abs() <= other.height;
        let is_on_link = other.turn.state == TurnState::Taken;
        if self.shaft.is_some() && self.shaft == other.shaft {
            // A lift leaves as soon as one body is on it. A ladder has room for more, if they go one way.
            let climbs_ahead = matches!(own.movement, Move::Ladder { .. })
                && (own.to.z > own.from.z) == (its.to.z > its.from.z)
                && (other.pos.z - own.from.z).abs() > other.height;
            !(is_on_link && climbs_ahead)
        } else if is_near(own.from, its.from) {
            !is_on_link || is_near(own.from, other.pos)
        } else {
            is_near(own.from, its.to) && is_near(own.to, its.from)
        }
    }
}

/// Grants or refuses each turn that is not yet granted.
pub fn grant_turns(requests: &mut [TurnRequest]) {
    requests.sort_by_key(|request| (!request.has_turn(), request.place, request.slot));
    for index in requests.partition_point(TurnRequest::has_turn)..requests.len() {
        let must_wait = requests[..index].iter().any(|other| requests[index].waits_for(other));
        requests[index].turn.state = if must_wait { TurnState::Refused } else { TurnState::Granted };
    }
}
