//! The push that an agent gets from the agents that it overlaps.

use std::f64::consts::TAU;

use super::agent::{Agent, Role};
use crate::geometry::Vec2;

/// The share of an overlap that is undone in a tick. Much more, and a packed crowd would shake.
const STIFFNESS: f64 = 0.5;
/// At this share of overlap with a bot straight ahead, a bot is down to its lowest speed.
const FULL_BRAKING_OVERLAP: f64 = 0.25;
const MIN_SPEED_SHARE: f64 = 0.12;
/// The share of its stride that a bot steps aside for one that it meets head on.
const SIDESTEP: f64 = 0.7;
/// Two bots meet head on if the cosine between their headings is below this.
const HEAD_ON_COSINE: f64 = -0.3;
/// A direction clearly leans to one side of a heading if the sine between them is beyond this.
const LEAN_SINE: f64 = 0.35;
/// At this share of overlap, a standing bot is moved aside as fast as it can be.
const FULL_YIELDING_OVERLAP: f64 = 0.25;
/// Two bots are on one spot if they are no further apart than this share of their radii.
const SAME_SPOT_SHARE: f64 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub struct CrowdContact {
    pub push: Vec2,
    /// The share of its speed at which the agent can go on.
    pub speed_share: f64,
    pub is_pushed: bool,
    /// Whether the agent touches another of its own group, and whether any such other has arrived.
    pub touches_group: bool,
    pub touches_arrived: bool,
    /// The latest among the agents that are touched.
    pub last_progress_tick: u32,
}

impl Default for CrowdContact {
    fn default() -> Self {
        Self {
            push: Vec2::ZERO,
            speed_share: 1.0,
            is_pushed: false,
            touches_group: false,
            touches_arrived: false,
            last_progress_tick: 0,
        }
    }
}

impl CrowdContact {
    #[inline]
    pub(super) fn add(&mut self, agent: &Agent, other: &Agent) {
        let offset = (agent.pos - other.pos).truncate();
        let reach = agent.radius + other.radius;
        let distance = offset.length();
        let away = if distance > reach * SAME_SPOT_SHARE {
            offset / distance
        } else {
            separation_direction(agent.slot, other.slot)
        };
        let weight = if other.role == Role::Unpushable { f32::MAX } else { other.weight };
        let share = f64::from(weight / (agent.weight + weight));
        self.push += away * ((reach - distance) * STIFFNESS * share);

        let ahead = -away.dot(agent.heading);
        let depth = 1.0 - distance / reach;
        if ahead > 0.0 && other.role.is_moving() {
            let braking = ahead * depth * 2.0 * share / FULL_BRAKING_OVERLAP;
            self.speed_share = self.speed_share.min(1.0 - braking).max(MIN_SPEED_SHARE);
            if agent.heading.dot(other.heading) < HEAD_ON_COSINE {
                self.push += sideways(agent.heading, away)
                    * (ahead * SIDESTEP * share * 2.0 * f64::from(agent.stride));
            }
        } else if !agent.role.is_moving() && away.dot(other.heading) > 0.0 {
            // A standing bot that was pushed only from behind would be carried along.
            let urgency = depth.min(FULL_YIELDING_OVERLAP) / FULL_YIELDING_OVERLAP;
            self.push += sideways(other.heading, away) * (urgency * share * f64::from(other.stride));
        }
        self.last_progress_tick = self.last_progress_tick.max(other.last_progress_tick);
        let is_same_group = agent.group.is_some() && agent.group == other.group;
        self.touches_group |= is_same_group;
        self.touches_arrived |= is_same_group && other.role.is_standing();
    }
}

/// A direction across `heading`: towards `away` if that clearly leans one way, else to the side that all bots
/// take.
#[inline]
fn sideways(heading: Vec2, away: Vec2) -> Vec2 {
    if heading.perp_dot(away) < -LEAN_SINE { -heading.perp() } else { heading.perp() }
}

/// Opposite directions for two bots on one spot.
fn separation_direction(own: u32, other: u32) -> Vec2 {
    let seed = u64::from(own.min(other)) << 32 | u64::from(own.max(other));
    Vec2::from_angle(fastrand::Rng::with_seed(seed).f64() * TAU) * if own < other { 1.0 } else { -1.0 }
}
