//! Taking turns at links. A bot on a link keeps exactly to its proof, so only one may set out on it at a time.

use super::agent::Agent;
use super::neighbors::Crowd;
use crate::body::{Leg, Move, Physics, seat_rows};
use crate::geometry::{Vec3, horizontal_distance};
use crate::level::FixtureId;

/// In body widths, how far from a link's start the queue for it begins.
const QUEUE_DISTANCE: f64 = 2.5;
/// In the sum of two radii, how far apart two bots set out, and how near two ends are to count as one.
const SPACING: f64 = 1.5;
/// A bot this impatient, which takes about half a minute, goes first. A crush may keep it from the head of the queue.
const OVERDUE_IMPATIENCE: f32 = 25.0;
/// So many bots are a jam, if each is this impatient, which takes about two seconds.
const JAM_SIZE: usize = 6;
const JAM_IMPATIENCE: f32 = 1.01;
/// Seconds between the turns that a link grants in spite of a jam, so that its queue never stands for good.
const JAM_TURN_SECONDS: f64 = 5.0;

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
    /// Where the bot is to stand on a platform.
    pub seat: u8,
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
    queue_distance: f64,
    /// The lift, the platform or the ladder that the link uses; and how many bodies it carries, if it is a platform.
    shaft: Option<FixtureId>,
    seats: u8,
    /// How many may be on the link at once.
    pub capacity: usize,
    /// After any that are overdue, those at the head of a queue go in the order in which they came, and those behind them nearest first.
    place: (bool, u64, u32),
}

impl TurnRequest {
    pub fn new(agent: &Agent, turn: Turn, physics: &Physics) -> Self {
        let &Agent { slot, pos, radius, .. } = agent;
        let is_shared =
            matches!(turn.leg.movement, Move::Lift { .. } | Move::Ladder { .. } | Move::Platform { .. });
        let shaft = is_shared.then(|| physics.fixtures_on(&turn.leg).first().copied()).flatten();
        let deck = shaft
            .filter(|_| matches!(turn.leg.movement, Move::Platform { .. }))
            .map(|id| physics.level.fixtures.get(id).bounds());
        let seats =
            deck.map_or(0, |deck| seat_rows(physics, deck).element_product().min(u8::MAX.into()) as u8);
        let is_patient = agent.impatience < OVERDUE_IMPATIENCE;
        let queue_distance = queue_distance(physics, radius);
        let place = (is_patient, turn.distance.max(1.2 * queue_distance).to_bits(), turn.asked_tick);
        Self {
            slot,
            turn,
            pos,
            radius,
            height: physics.class.height,
            queue_distance,
            shaft,
            seats,
            capacity: usize::MAX,
            place,
        }
    }

    fn has_turn(&self) -> bool {
        matches!(self.turn.state, TurnState::Granted | TurnState::Taken)
    }

    /// Back-pressure: whether the link ends in a jam that is worse than the one at its start. Feeding that jam would slow its
    /// ways out. The comparison keeps links from waiting for each other in a ring.
    fn leads_into_jam(&self, crowd: &Crowd) -> bool {
        let held_up_at = |spot: Vec3| {
            let mut count = 0;
            crowd.visit_moving(spot.truncate(), self.queue_distance, |other| {
                let is_level = (other.pos.z - spot.z).abs() <= self.height;
                count += usize::from(is_level && other.impatience >= JAM_IMPATIENCE);
            });
            count
        };
        let at_end = held_up_at(self.turn.leg.to);
        at_end >= JAM_SIZE && at_end > held_up_at(self.turn.leg.from)
    }

    /// Whether this bot has to wait for one that comes before it.
    fn waits_for(&self, other: &Self) -> bool {
        let (own, its) = (self.turn.leg, other.turn.leg);
        let spacing = SPACING * (self.radius + other.radius);
        let is_near =
            |a: Vec3, b: Vec3| horizontal_distance(a, b) < spacing && (a.z - b.z).abs() <= other.height;
        let is_on_link = other.turn.state == TurnState::Taken;
        if matches!(own.movement, Move::Custom(_)) && own.movement == its.movement && is_on_link {
            // A script may keep a body at the start, so only the capacity counts.
            false
        } else if self.seats > 0 && self.shaft == other.shaft {
            // Those who go the other way get off as these get on.
            is_near(own.from, its.from) && (!is_on_link || is_near(own.from, other.pos))
        } else if self.shaft.is_some() && self.shaft == other.shaft {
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
pub fn grant_turns(requests: &mut [TurnRequest], crowd: &Crowd) {
    requests.sort_by_key(|request| (!request.has_turn(), request.place, request.slot));
    let heeds_jams = !crowd.now.is_multiple_of((JAM_TURN_SECONDS / crowd.tick).ceil() as u32);
    for index in requests.partition_point(TurnRequest::has_turn)..requests.len() {
        let (earlier, request) = (&requests[..index], &requests[index]);
        let is_free = |&seat: &u8| {
            !earlier.iter().any(|it| {
                it.has_turn()
                    && it.shaft == request.shaft
                    && it.turn.seat == seat
                    && it.turn.leg.to == request.turn.leg.to
            })
        };
        let seat = if request.seats > 0 { (0..request.seats).find(is_free) } else { Some(0) };
        let ends = |it: &TurnRequest| [it.turn.leg.from, it.turn.leg.to];
        let shares_link =
            |it: &&TurnRequest| it.has_turn() && ends(it).iter().all(|end| ends(request).contains(end));
        let is_full =
            request.capacity < usize::MAX && earlier.iter().filter(shares_link).count() >= request.capacity;
        let must_wait = is_full
            || seat.is_none()
            || earlier.iter().any(|other| request.waits_for(other))
            || heeds_jams && request.leads_into_jam(crowd);
        requests[index].turn.seat = seat.unwrap_or(0);
        requests[index].turn.state = if must_wait { TurnState::Refused } else { TurnState::Granted };
    }
}
