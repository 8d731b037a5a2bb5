//! What the agents round one do to it: a push from those that it overlaps, and a swerve for those that it is about to meet.

use std::f64::consts::TAU;

use super::agent::{Agent, Role};
use crate::geometry::Vec2;

/// The share of an overlap that is undone in a tick. Much more, and a packed crowd would shake.
const STIFFNESS: f64 = 0.5;
/// At this share of overlap with a bot straight ahead, a bot is down to its lowest speed.
const FULL_BRAKING_OVERLAP: f64 = 0.25;
const MIN_SPEED_SHARE: f64 = 0.12;
/// Of two bots that make for one gap, the one in front counts as this many times as heavy, or they would wedge in it.
const LEADER_WEIGHT: f32 = 3.0;
/// The share of its stride that a bot steps aside for one that it meets head on.
const SIDESTEP: f64 = 0.7;
/// Two bots meet head on if the cosine between their headings is below the first, and go one way if it is above the second.
const HEAD_ON_COSINE: f64 = -0.3;
pub const SAME_WAY_COSINE: f64 = 0.6;
/// A direction clearly leans to one side of a heading if the sine between them is beyond this.
const LEAN_SINE: f64 = 0.35;
/// At this share of overlap, a standing bot is moved aside as fast as it can be.
const FULL_YIELDING_OVERLAP: f64 = 0.25;
/// Two bots are on one spot if they are no further apart than this share of their radii.
const SAME_SPOT_SHARE: f64 = 1e-6;
/// In the sum of two radii, how near two bots are to meet. A game's solid boxes get no nearer than 1.42.
pub const MEETING_RANGE: f64 = 1.5;
/// In the sum of two radii, how far apart two bots mean to pass.
const PASSING_DISTANCE: f64 = 1.1;
/// A bot loses this share of its speed if it would pass nearer than that share of the radii, within this share of the time
/// that it looks ahead.
const CAUTION: f64 = 0.6;
const COLLISION_COURSE: f64 = 0.55;
const LAST_CHANCE: f64 = 0.55;

#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    pub push: Vec2,
    /// For a tick. Found only if the agent `has_looked` ahead in this one.
    pub swerve: Vec2,
    pub has_looked: bool,
    /// The share of its speed that the agent loses.
    pub braking: f64,
    /// The deepest overlap, as a share of the sum of the two radii.
    pub depth: f64,
    /// The latest among the agents that are met, and among those of them that go the same way.
    pub last_progress_tick: u32,
    pub barred_tick: u32,
    pub is_pushed: bool,
    /// Whether a moving agent is just ahead, and whether any agent ahead is not simply in the same queue.
    pub is_hemmed_in: bool,
    pub is_confronted: bool,
    /// Whether one of those goes before the agent: it [precedes](Agent::precedes) it, or has an order while the agent has none.
    pub is_led: bool,
    /// Whether the agent touches another of its own group, and whether any such other has arrived.
    pub touches_group: bool,
    pub touches_arrived: bool,
}

impl Contact {
    #[inline]
    pub(super) fn add_overlap(&mut self, agent: &Agent, other: &Agent) {
        let offset = (agent.pos - other.pos).truncate();
        let reach = agent.radius + other.radius;
        let distance = offset.length();
        let away = if distance > reach * SAME_SPOT_SHARE {
            offset / distance
        } else {
            separation_direction(agent.slot, other.slot)
        };
        let ahead = -away.dot(agent.heading);
        let depth = 1.0 - distance / reach;
        self.depth = self.depth.max(depth);
        let lead = lead_over(agent, other, away);
        let share = share_of(
            agent,
            other,
            lead.map_or(1.0, |leads| if leads { LEADER_WEIGHT } else { 1.0 / LEADER_WEIGHT }),
        );
        self.push += away * ((reach - distance) * STIFFNESS * share);

        if ahead > 0.0 && other.role.is_moving() {
            let braking = ahead * depth * 2.0 * share.min(share_of(agent, other, 1.0)) / FULL_BRAKING_OVERLAP;
            self.braking = self.braking.max(braking).min(1.0 - MIN_SPEED_SHARE);
            if lead.is_none() && agent.heading.dot(other.heading) < HEAD_ON_COSINE {
                self.push += sideways(agent.heading, away)
                    * (ahead * SIDESTEP * share * 2.0 * f64::from(agent.stride));
            }
        } else if !agent.role.is_moving() && away.dot(other.heading) > 0.0 {
            // A standing bot that was pushed only from behind would be carried along.
            let urgency = depth.min(FULL_YIELDING_OVERLAP) / FULL_YIELDING_OVERLAP;
            self.push += sideways(other.heading, away) * (urgency * share * f64::from(other.stride));
        }
        let is_same_group = other.is_in(agent.group);
        let has_arrived = is_same_group && other.has_arrived();
        if ahead > 0.0 && !has_arrived {
            self.meet(agent, other);
        }
        self.last_progress_tick = self.last_progress_tick.max(other.last_progress_tick);
        self.touches_group |= is_same_group;
        self.touches_arrived |= has_arrived;
    }

    /// Takes the agent's share of what two moving agents have to do to miss each other, as ORCA does, if they would
    /// meet within `ticks`.
    #[inline]
    pub(super) fn add_approach(&mut self, agent: &Agent, other: &Agent, ticks: f64) {
        let offset = (other.pos - agent.pos).truncate();
        let reach = agent.radius + other.radius;
        if offset.length_squared() < (MEETING_RANGE * reach).powi(2)
            && offset.dot(agent.heading) > 0.5 * reach
        {
            self.meet(agent, other);
        }
        let closing = agent.course() - other.course();
        let time = offset.dot(closing) / closing.length_squared();
        let squared_miss = offset.distance_squared(closing * time);
        if (time > 0.0) & (time < ticks) & (squared_miss < (PASSING_DISTANCE * reach).powi(2)) {
            let aside = sideways(closing.normalize(), -offset / (reach / 4.0));
            let share = if other.is_waiting { 1.0 } else { share_of(agent, other, 1.0) };
            self.swerve +=
                aside * ((PASSING_DISTANCE * reach - squared_miss.sqrt()) * share / time.max(ticks / 3.0));
            // Two that have not got clear by now have no room to, and should not run into each other.
            if time < LAST_CHANCE * ticks && squared_miss < (COLLISION_COURSE * reach).powi(2) {
                self.braking = self.braking.max(CAUTION * (2.0 * share).min(1.0));
            }
        }
    }

    #[inline]
    fn meet(&mut self, agent: &Agent, other: &Agent) {
        self.is_hemmed_in = true;
        self.is_led |= !other.has_arrived() && (agent.has_arrived() || other.precedes(agent) == Some(true));
        let is_same_way = agent.heading.dot(other.heading) >= SAME_WAY_COSINE;
        self.is_confronted |= !is_same_way;
        if is_same_way || other.is_in(agent.group) {
            self.barred_tick = self.barred_tick.max(other.barred_tick);
        }
        self.last_progress_tick = self.last_progress_tick.max(other.last_progress_tick);
    }
}

/// For two moving agents that make for the same gap, whether `agent` is the one in front. It lies `away` from the other.
#[inline]
fn lead_over(agent: &Agent, other: &Agent, away: Vec2) -> Option<bool> {
    if agent.has_arrived() || other.has_arrived() {
        None
    } else if let Some(leads) = agent.precedes(other) {
        Some(leads)
    } else {
        let is_in_front = (away.dot(agent.heading + other.heading), other.slot) > (0.0, agent.slot);
        (agent.heading.dot(other.heading) >= HEAD_ON_COSINE).then_some(is_in_front)
    }
}

/// How much of the way apart `agent` goes, if its weight counts `factor` times.
#[inline]
fn share_of(agent: &Agent, other: &Agent, factor: f32) -> f64 {
    if other.role == Role::Committed {
        1.0
    } else if agent.role == Role::Firm && matches!(other.role, Role::Standing | Role::Pushable) {
        0.0
    } else {
        let others_weight = other.weight * other.impatience;
        f64::from(others_weight / (factor * agent.weight * agent.impatience + others_weight))
    }
}

/// A direction across `heading`: towards `away` if that clearly leans one way, else to the side that all bots
/// take.
#[inline]
pub(super) fn sideways(heading: Vec2, away: Vec2) -> Vec2 {
    if heading.perp_dot(away) < -LEAN_SINE { -heading.perp() } else { heading.perp() }
}

/// Opposite directions for two bots on one spot.
fn separation_direction(own: u32, other: u32) -> Vec2 {
    let seed = u64::from(own.min(other)) << 32 | u64::from(own.max(other));
    Vec2::from_angle(fastrand::Rng::with_seed(seed).f64() * TAU) * if own < other { 1.0 } else { -1.0 }
}
