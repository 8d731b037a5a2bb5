//! The one way round other bots: from what a bot would do alone, to what it does among them.
//!
//! In order of precedence, it makes way for a stronger claim, goes round standing bots, and swerves for moving ones.
//! Whatever overlap is left, pushing undoes. All of it reads only the bot's neighbours and the ground just round it.

use super::blockers::Blockers;
use super::claim::Claim;
use super::contact::Contact;
use super::neighbors::Neighbors;
use super::right_of_way::{RightOfWay, Verdict};
use super::way_round::WayRound;
use super::wish::{Priority, Wish};
use crate::geometry::Vec2;

/// Seconds without getting nearer, after which a bot that is held up at its goal takes itself to be there. One that has
/// to get within a range tries for longer.
const SETTLE_SECONDS: f64 = 0.75;
const SETTLE_IN_RANGE_SECONDS: f64 = 3.0;
/// Seconds for which standing bots may fail to make way, before a bot looks for another way.
const MAKE_WAY_SECONDS: f64 = 3.0;
/// Once firm bots have barred a crowd's way: the seconds for which its shuffling counts as no progress, and those for
/// which it asks nobody to make way.
const IN_VAIN_SECONDS: f64 = 3.0;
const NO_CLAIM_SECONDS: f64 = 15.0;
/// Where the ground leaves others no room to yield, a jam lasts so many seconds. Then the bot that made the claim squeezes
/// past: it brakes no more, and heeds only this share of their pushes, until it overlaps one by this share.
const SQUEEZE_SECONDS: f64 = 4.0;
const SQUEEZE_PUSH_SHARE: f64 = 0.25;
const MAX_SQUEEZE_DEPTH: f64 = 0.45;
/// In radii, how far from the point that it steers for a bot begins to swerve less.
const SWERVE_FADE: f64 = 4.0;

/// Why a bot can get no nearer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    /// It is at its goal, but is jostled too much to stand on the very spot.
    AtGoal,
    /// It has joined the bots that were sent to the same goal.
    JoinedGroup,
    /// Another bot stands on its goal.
    GoalTaken,
    /// Bots that do not make way close this way.
    Barred,
}

#[derive(Clone, Copy, Default)]
pub struct Steering {
    /// The bot's own motion in this tick, and what others add to it.
    pub motion: Vec2,
    pub push: Vec2,
    /// False if the bot can do just as it would alone.
    pub is_disturbed: bool,
    /// The last tick in which the bots that hold this one up got anywhere.
    pub last_progress_tick: u32,
    /// Whether the bot goes round others or backs out, which gets it no nearer but is no jam.
    pub is_getting_on: bool,
    pub halt: Option<Halt>,
}

/// What a bot remembers of its neighbours from tick to tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Avoidance {
    /// As others are to see them.
    pub heading: Vec2,
    pub distance: f32,
    pub is_waiting: bool,
    pub barred_tick: u32,
    /// What the last look ahead found.
    swerve: Vec2,
    caution: f32,
    is_hemmed_in: bool,
    is_confronted: bool,
    is_led: bool,
    way_round: WayRound,
    right_of_way: RightOfWay,
}

impl Avoidance {
    #[inline]
    pub fn claim(&self) -> Option<Claim> {
        self.right_of_way.claim
    }

    /// Whether nobody is near enough to change the bot's course before it next looks ahead.
    #[inline]
    pub fn has_clear_run(&self) -> bool {
        !self.is_hemmed_in && self.claim().is_none() && self.way_round.is_idle()
    }

    /// Whether other bots have had a say in the bot's last step.
    pub fn is_among_others(&self) -> bool {
        self.is_waiting || self.is_confronted || self.is_led || self.caution > 0.0 || !self.has_clear_run()
    }

    /// For a bot on a link, which keeps its course whoever is in the way.
    pub fn insist(&mut self, heading: Vec2, neighbors: &Neighbors) {
        *self = Self { heading, right_of_way: self.right_of_way, ..Self::default() };
        self.right_of_way.insist(neighbors.agent, heading, neighbors.crowd.now);
    }

    /// Call this when the bot has been given a way round the bots that barred its last.
    pub fn forget_blockers(&mut self) {
        self.way_round = WayRound::default();
        self.barred_tick = 0;
    }

    /// For a bot with nowhere to go: `None` unless it has to make way. `slide` gives what the ground leaves of a motion.
    pub fn make_way(
        &mut self,
        neighbors: &Neighbors,
        contact: &Contact,
        blockers: &Blockers,
        slide: impl Fn(Vec2) -> Vec2,
    ) -> Option<Steering> {
        *self = Self { right_of_way: self.right_of_way, ..Self::default() };
        let verdict =
            self.right_of_way.settle(None, neighbors, &|motion| blockers.unless_firm(slide(motion)));
        let Verdict::MakeWay(motion) = verdict else { return None };
        Some(Steering { motion, push: contact.push, is_disturbed: true, ..Steering::default() })
    }

    /// `slide` gives what the ground leaves of a motion.
    #[inline]
    pub fn steer(
        &mut self,
        wish: &Wish,
        neighbors: &Neighbors,
        contact: &Contact,
        blockers: &Blockers,
        slide: impl Fn(Vec2) -> Vec2,
    ) -> Steering {
        let Neighbors { agent, crowd, .. } = *neighbors;
        if contact.is_pushed || contact.has_looked {
            (self.swerve, self.is_hemmed_in) = (contact.swerve, contact.is_hemmed_in);
            (self.is_confronted, self.is_led) = (contact.is_confronted, contact.is_led);
            self.caution = if contact.has_looked { contact.braking as f32 } else { 0.0 };
        }
        (self.heading, self.distance) = (wish.heading, wish.distance as f32);
        self.barred_tick = self.barred_tick.max(contact.barred_tick);
        let was_barred_within =
            |seconds| self.barred_tick > 0 && crowd.seconds_since(self.barred_tick) < seconds;
        let (is_in_vain, has_hope) =
            (was_barred_within(IN_VAIN_SECONDS), !was_barred_within(NO_CLAIM_SECONDS));
        self.is_waiting = wish.is_queuing || wish.priority == Priority::Low && self.is_led;
        let mut steering = Steering {
            push: contact.push,
            is_disturbed: contact.is_pushed || self.is_hemmed_in || wish.is_queuing,
            last_progress_tick: if is_in_vain { 0 } else { contact.last_progress_tick },
            halt: settle(wish, neighbors, contact),
            ..Steering::default()
        };

        if (self.claim().is_some() || neighbors.has_claimants())
            && let Verdict::MakeWay(motion) =
                self.right_of_way.settle(Some(wish), neighbors, &|motion| blockers.unless_firm(slide(motion)))
        {
            self.is_waiting = true;
            if !is_in_vain {
                steering.last_progress_tick =
                    steering.last_progress_tick.max(self.right_of_way.last_progress_tick);
                steering.is_getting_on = motion.length() > f64::from(agent.stride) / 2.0;
            }
            return Steering { motion, is_disturbed: true, ..steering };
        } else if self.is_waiting {
            return steering;
        }

        let mut stride = f64::from(agent.stride);
        let may_squeeze = wish.seconds_jammed > SQUEEZE_SECONDS && contact.depth < MAX_SQUEEZE_DEPTH;
        if may_squeeze && self.claim().is_some_and(|claim| claim.rank.1 == agent.slot) {
            steering.push *= SQUEEZE_PUSH_SHARE;
        } else {
            stride *= 1.0 - contact.braking.max(self.caution.into());
        }
        steering.motion = wish.heading * stride;
        if (!blockers.is_empty() || !self.way_round.is_idle())
            && let Some(way) = self.way_round.steer(agent, wish, blockers, crowd, &slide)
        {
            steering.motion = way * stride;
            steering.is_disturbed = true;
            steering.halt = steering.halt.or(self.halt_at(blockers, wish));
            steering.is_getting_on = !self.way_round.is_barred() && has_hope;
            if self.way_round.is_barred() && blockers.are_all_firm() {
                self.barred_tick = crowd.now;
            }
        } else if self.swerve != Vec2::ZERO {
            let swerve = self.swerve * (wish.distance / (SWERVE_FADE * agent.radius)).min(1.0);
            steering.motion = (steering.motion + swerve.clamp_length_max(stride)).clamp_length_max(stride);
            steering.is_disturbed = true;
        }

        let is_barred = self.way_round.is_barred() && !blockers.are_all_firm();
        let is_led = self.is_led && !self.right_of_way.has_yielded_in_vain(crowd);
        let is_held_up =
            self.is_confronted && !is_led || self.is_hemmed_in && wish.priority == Priority::High;
        if (is_barred || is_held_up) && has_hope {
            self.right_of_way.press(wish, neighbors, is_barred, &slide);
        }
        steering
    }

    fn halt_at(&self, blockers: &Blockers, wish: &Wish) -> Option<Halt> {
        let is_barred = self.way_round.is_barred();
        let is_last_stretch = wish.left <= wish.distance * (1.0 + 1e-6);
        let goal = wish.heading * wish.distance;
        if let Some(circle) = blockers.circles.iter().find(|circle| is_last_stretch && circle.contains(goal))
        {
            let touches = circle.offset.length() <= 1.1 * circle.radius;
            (touches || is_barred || wish.seconds_held > SETTLE_SECONDS).then_some(Halt::GoalTaken)
        } else {
            (is_barred && (wish.seconds_held > MAKE_WAY_SECONDS || blockers.are_all_firm()))
                .then_some(Halt::Barred)
        }
    }
}

/// Whether a bot is as near to its goal as the others allow.
#[inline]
fn settle(wish: &Wish, neighbors: &Neighbors, contact: &Contact) -> Option<Halt> {
    let Neighbors { agent, crowd, .. } = *neighbors;
    let is_in_huddle = || {
        let radius =
            crowd.group_radius(agent.group).map_or(agent.radius / 2.0, |filled| filled + agent.radius);
        wish.left <= radius && radius > wish.range
    };
    let is_held = wish.seconds_held > if wish.range > 0.0 { SETTLE_IN_RANGE_SECONDS } else { SETTLE_SECONDS };
    if contact.touches_group && is_in_huddle() || is_held && contact.touches_arrived {
        Some(Halt::JoinedGroup)
    } else if is_held && wish.left <= agent.radius {
        Some(if contact.touches_group { Halt::JoinedGroup } else { Halt::AtGoal })
    } else {
        None
    }
}
