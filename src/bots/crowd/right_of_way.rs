//! Who goes first where two cannot pass.
//!
//! A bot that is held up makes a [`Claim`]. Those in its way back off, and pass the claim on to those in theirs; those
//! that go its way take it up. The oldest claim wins, so one side of a lane empties. A claim that gains no ground
//! in a narrow place lapses, which lets the other side out of a dead end. This is priority inheritance, as in PIBT, without a grid.

use super::agent::{Agent, Role};
use super::claim::Claim;
use super::contact::{MEETING_RANGE, SAME_WAY_COSINE, sideways};
use super::neighbors::{Crowd, Neighbors};
use super::wish::{Priority, Wish};
use crate::geometry::Vec2;

/// Seconds for which a bot is held up before it makes a claim, where there is no room to pass. Elsewhere pushing does
/// better, so it waits until all round it have been jammed for the second time, or it alone held up for the third.
const CLAIM_DELAY: f64 = 0.4;
const JAM_DELAY: f64 = 1.5;
const LONG_DELAY: f64 = 10.0;
/// In radii, the room to one side that a bot needs to pass another, and that streams need to pass each other.
const PASSING_ROOM: f64 = 1.6;
const STREAM_ROOM: f64 = 4.0;
/// Seconds after which a claim that has gained no ground lapses.
const CLAIM_LIFETIME: f64 = 2.0;
/// Seconds for which a claim is passed on, once nobody presses it. It travels one bot a tick.
const ECHO_SECONDS: f64 = 0.6;
/// A bot that is this many times as impatient as another ignores a claim that the other only passes on.
const OVERRULING_IMPATIENCE: f32 = 2.0;
/// Seconds for which the bots whose claim has lapsed leave it to the other side to make one.
const LAPSE_PAUSE: f64 = 1.5;
/// Seconds for which a bot stands aside, after it was last in the way.
const ASIDE_SECONDS: f64 = 0.3;
/// In the sum of two radii, how far to the side of another's line a bot is in its way, and is in its queue.
const IN_WAY_WIDTH: f64 = 1.0;
const QUEUE_WIDTH: f64 = 0.8;

pub enum Verdict {
    GoOn,
    /// The motion for this tick, which is zero once the bot is out of the way.
    MakeWay(Vec2),
}

/// A neighbour whose claim a bot has to obey.
#[derive(Clone, Copy)]
struct Claimant {
    claim: Claim,
    /// From the claimant to the bot, in the sum of their radii.
    offset: Vec2,
    is_blocked: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct RightOfWay {
    pub claim: Option<Claim>,
    /// While the bot presses a claim, how far its goal was when it last gained ground.
    mark: f32,
    /// The last tick in which the bot was told to yield, and in which a claim of its own came to nothing.
    yield_tick: u32,
    lapse_tick: Option<u32>,
    /// The last tick in which a claim that it had yielded to came to nothing.
    vain_yield_tick: Option<u32>,
    /// The latest progress among the claimants that it has met.
    pub last_progress_tick: u32,
}

impl RightOfWay {
    /// Claims the way for a bot that is on a link, and cannot turn aside.
    pub fn insist(&mut self, agent: &Agent, direction: Vec2, now: u32) {
        let rank = self.pressed_claim().map_or((now, agent.slot), |claim| claim.rank);
        let is_urgent = true;
        self.claim = Some(Claim::pressed(rank, now, direction, is_urgent));
    }

    pub fn is_yielding(&self) -> bool {
        self.claim.is_some_and(|claim| claim.is_yielding)
    }

    /// Whether the bot has just had no room to make way, as in a dead end. Then those that lead it have to let it out.
    pub fn has_yielded_in_vain(&self, crowd: &Crowd) -> bool {
        self.vain_yield_tick.is_some_and(|tick| crowd.seconds_since(tick) < LAPSE_PAUSE)
    }

    fn pressed_claim(&self) -> Option<Claim> {
        self.claim.filter(|claim| !claim.is_yielding)
    }

    /// Weighs the bot's claim against its neighbours'. A standing bot has no `wish`.
    pub fn settle(
        &mut self,
        wish: Option<&Wish>,
        neighbors: &Neighbors,
        slide: &impl Fn(Vec2) -> Vec2,
    ) -> Verdict {
        let Neighbors { agent, crowd, .. } = *neighbors;
        let is_held = wish.is_none_or(|wish| wish.seconds_held > CLAIM_DELAY);
        if let Some(claim) = self.claim
            && crowd.seconds_since(claim.renewed_tick) > CLAIM_LIFETIME
        {
            self.claim = None;
            self.lapse_tick = (is_held && !claim.is_yielding).then_some(crowd.now);
            self.vain_yield_tick = (is_held && claim.is_yielding).then_some(crowd.now);
        }
        let mut strongest: Option<Claimant> = None;
        if neighbors.has_claimants() {
            neighbors.visit_claimants(|other, claim| {
                let is_echo = crowd.seconds_since(claim.pressed_tick) > ECHO_SECONDS;
                if is_echo || crowd.seconds_since(claim.renewed_tick) > CLAIM_LIFETIME {
                    return;
                }
                if let Some(own) = self.claim.as_mut().filter(|own| own.rank == claim.rank) {
                    own.renewed_tick = own.renewed_tick.max(claim.renewed_tick);
                    own.pressed_tick = own.pressed_tick.max(claim.pressed_tick);
                }
                if let Some(claimant) = self.meet(wish, is_held, agent, other, claim) {
                    self.last_progress_tick = self.last_progress_tick.max(other.last_progress_tick);
                    strongest = Some(strongest.map_or(claimant, |known| known.or_stronger(claimant)));
                }
            });
        }

        if let Some(claimant) = strongest {
            let last_direction =
                self.claim.filter(|own| own.is_yielding).map_or(Vec2::ZERO, |own| own.direction);
            let motion =
                if claimant.is_blocked { claimant.way_off(agent, last_direction, slide) } else { Vec2::ZERO };
            let direction = motion.normalize_or_zero();
            let own = self.claim.filter(|own| own.rank == claimant.claim.rank);
            let pressed_tick = own.unwrap_or(claimant.claim).pressed_tick;
            self.claim =
                Some(Claim { direction, is_yielding: true, is_urgent: true, pressed_tick, ..claimant.claim });
            self.yield_tick = crowd.now;
            return Verdict::MakeWay(motion);
        }
        match (&mut self.claim, wish) {
            (Some(claim), _) if claim.is_yielding && crowd.seconds_since(self.yield_tick) < ASIDE_SECONDS => {
                claim.direction = Vec2::ZERO;
                return Verdict::MakeWay(Vec2::ZERO);
            }
            (Some(claim), Some(wish)) if !claim.is_yielding && !wish.is_queuing => {
                let gain = f64::from(self.mark) - wish.left;
                if gain > agent.radius.min(f64::from(agent.stride) / crowd.tick) / 2.0 {
                    if !has_room(wish, STREAM_ROOM * agent.radius, slide) {
                        claim.renewed_tick = crowd.now;
                    }
                    self.mark = wish.left as f32;
                } else if gain < -4.0 * agent.radius {
                    self.mark = wish.left as f32;
                }
                claim.pressed_tick = crowd.now;
                claim.direction = wish.heading;
                claim.is_urgent = false;
            }
            _ => self.claim = None,
        }
        Verdict::GoOn
    }

    /// Makes a claim for a bot that others hold up, if it is time to. It `is_urgent` if those others stand.
    pub fn press(
        &mut self,
        wish: &Wish,
        neighbors: &Neighbors,
        is_urgent: bool,
        slide: &impl Fn(Vec2) -> Vec2,
    ) {
        let Neighbors { agent, crowd, .. } = *neighbors;
        let seconds_held = wish.seconds_held.min(crowd.seconds_since(self.yield_tick) - ASIDE_SECONDS);
        let is_due = || match wish.priority {
            Priority::Low => false,
            Priority::Normal if !is_urgent => {
                let is_jammed = wish.seconds_jammed > JAM_DELAY || seconds_held > LONG_DELAY;
                seconds_held > CLAIM_DELAY
                    && (is_jammed || !has_room(wish, PASSING_ROOM * agent.radius, slide))
            }
            Priority::Normal | Priority::High => true,
        };
        let may_claim = self.lapse_tick.is_none_or(|tick| crowd.seconds_since(tick) > LAPSE_PAUSE);
        if let Some(claim) = &mut self.claim {
            claim.is_urgent = is_urgent;
        } else if may_claim && !wish.is_queuing && is_due() {
            self.claim = Some(Claim::pressed((crowd.now, agent.slot), crowd.now, wish.heading, is_urgent));
            self.mark = wish.left as f32;
        }
    }

    /// Takes up the claim of a neighbour that goes the same way, or gives the neighbour back if the bot must yield to it.
    fn meet(
        &mut self,
        wish: Option<&Wish>,
        is_held: bool,
        agent: &Agent,
        other: &Agent,
        claim: &Claim,
    ) -> Option<Claimant> {
        let offset = (agent.pos - other.pos).truncate() / (agent.radius + other.radius);
        let aside = claim.direction.perp_dot(offset).abs();
        let is_blocked = claim.direction.dot(offset) > 0.0 && aside < IN_WAY_WIDTH;
        let claimant = Claimant { claim: *claim, offset, is_blocked };
        let is_stronger = self.claim.is_none_or(|own| claim.rank < own.rank);
        let is_same = self.claim.is_some_and(|own| claim.rank == own.rank);
        let Some(wish) = wish else {
            // One that comes to join the bot's own group finds its place by pushing.
            let is_joining = !claim.is_yielding && other.is_in(agent.group);
            let is_asked = match agent.role {
                Role::Moving => true,
                Role::Pushable => !is_joining,
                _ => claim.is_urgent && !is_joining,
            };
            return (is_asked && is_blocked && (is_stronger || is_same)).then_some(claimant);
        };

        // In a packed crowd some claim is always being passed round, so these would never get their turn.
        let is_pressing =
            wish.priority == Priority::High || agent.impatience > OVERRULING_IMPATIENCE * other.impatience;
        if is_pressing && claim.is_yielding {
            return None;
        }
        let agreement = wish.heading.dot(claim.direction);
        let leads = is_blocked && agreement > 0.0 && wish.heading.dot(offset) > 0.0;
        if !wish.is_queuing && (agreement > SAME_WAY_COSINE || leads) && !self.is_yielding() {
            if is_stronger && !claim.is_yielding && aside < QUEUE_WIDTH && wish.priority != Priority::Low {
                self.claim = Some(Claim { is_urgent: false, ..*claim });
                self.mark = wish.left as f32;
            }
            return None;
        }
        // If the bot that made a claim gave way to it, a ring of bots round one corner would all stand still.
        let is_own = claim.rank.1 == agent.slot;
        let loses_tie =
            self.is_yielding() || is_held && !is_own && (claim.is_yielding || other.slot < agent.slot);
        let gets_by = agent.weight > other.weight && !is_held && wish.priority != Priority::Low;
        let would_cut_in = !claim.is_yielding && agreement < 0.0 && wish.heading.dot(offset) < 0.0;
        ((is_stronger || is_same && loses_tie) && !gets_by && (is_blocked || would_cut_in))
            .then_some(claimant)
    }
}

/// Whether the ground lets a bot step so far to either side of its heading.
fn has_room(wish: &Wish, distance: f64, slide: &impl Fn(Vec2) -> Vec2) -> bool {
    let aside = wish.heading.perp() * distance;
    [aside, -aside].into_iter().any(|aside| slide(aside).dot(aside) > 0.9 * distance * distance)
}

impl Claimant {
    fn or_stronger(self, other: Self) -> Self {
        let order =
            |it: &Self| (!it.is_blocked, it.claim.rank, it.claim.is_yielding, it.offset.length_squared());
        if order(&other) < order(&self) { other } else { self }
    }

    /// The stride that best takes a bot off the claimant's line or, where the ground has no room for that, along it.
    fn way_off(&self, agent: &Agent, last_direction: Vec2, slide: &impl Fn(Vec2) -> Vec2) -> Vec2 {
        let line = self.claim.direction;
        let side = sideways(line, self.offset * 4.0);
        let worth = |step: Vec2| {
            let end = self.offset + step / 2.0;
            let gain = end.length() - self.offset.length() + line.perp_dot(end).abs()
                - line.perp_dot(self.offset).abs();
            gain + step.dot(0.1 * line + 0.05 * side + 0.1 * last_direction)
        };
        let mut ways = [line, line + side, side, side - line, line - side, -side]
            .map(|way| way.normalize())
            .map(|way| (worth(way), way));
        ways.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut best = (0.0, Vec2::ZERO);
        // The ground can only make a way worse, so most need not be tried.
        for (at_best, way) in ways {
            if at_best > best.0 {
                let step = slide(way * agent.radius) / agent.radius;
                best = if worth(step) > best.0 { (worth(step), step) } else { best };
            }
        }
        let haste = (4.0 * (MEETING_RANGE - self.offset.length())).clamp(0.0, 1.0);
        best.1.normalize_or_zero() * f64::from(agent.stride) * haste
    }
}
