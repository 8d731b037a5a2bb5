//! Looking ahead to the end of a flight that is under way.

use super::follow::{FollowStatus, LegFollower};
use super::pad::MAX_FLIGHT;
use crate::body::physics::{Body, Physics};

impl LegFollower {
    /// Whether a body that goes on as this follower steers it gets to the end of the leg alive.
    pub fn would_land(mut self, physics: &Physics, mut body: Body) -> bool {
        for _ in 0..(MAX_FLIGHT / physics.tick) as usize {
            match self.advance(physics, &body) {
                FollowStatus::Going(intent) => physics.step(&mut body, intent),
                status => return matches!(status, FollowStatus::Done),
            }
            if physics.in_stance_of(&body).is_dead(body.pos) {
                break;
            }
        }
        false
    }
}
