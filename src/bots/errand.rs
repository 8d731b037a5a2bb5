//! The short walks that a bot with no order takes for the sake of others. They leave its status alone.

use super::corridor::{Corridor, Manner, Outcome};
use super::crowd::{Halt, Priority, Role};
use super::progress::Progress;
use super::route_follower::{Corners, RouteFollower, RouteStatus};
use super::walker::{Restraint, Step, Walker};
use crate::geometry::{Vec2, Vec3};

/// Seconds for which a bot that has made way waits for more to come, before it goes back.
const LINGER_SECONDS: f64 = 1.0;
/// A bot that goes back asks nobody to make way, or two could displace each other for ever.
const GOING_BACK: Manner = Manner { range: 0.0, priority: Priority::Low, may_take_links: false };

#[derive(Clone)]
pub enum Errand {
    /// Off the site of an obstruction.
    Leaving(Box<RouteFollower>),
    /// Out of another bot's way. `post` is where to go back to.
    MakingWay {
        post: Option<Vec3>,
        last_tick: u32,
    },
    GoingBack(Box<Corridor>, Box<Progress>),
}

impl Errand {
    pub fn role(&self) -> Role {
        if let Self::Leaving(_) = self { Role::Committed } else { Role::Moving }
    }

    /// Sets a standing bot going, if another has a claim on its place.
    pub fn make_way(walker: &mut Walker) -> Option<(Self, Step)> {
        let step = step_aside(walker)?;
        let post = (walker.neighbors.agent.role == Role::Standing).then_some(walker.bot.body.pos);
        Some((Self::MakingWay { post, last_tick: walker.neighbors.crowd.now }, step))
    }

    /// `None` once the errand is over.
    pub fn advance(&mut self, walker: &mut Walker) -> Option<Step> {
        let crowd = walker.neighbors.crowd;
        match self {
            Self::Leaving(follower) => {
                match follower.steer(walker.bot.physics, walker.bot.body, Corners::AtSpeed, 0) {
                    RouteStatus::Going(intent) => {
                        Some(Step { intent, push: Vec2::ZERO, restraint: Restraint::Ledges })
                    }
                    _ => None,
                }
            }
            Self::MakingWay { post, last_tick } => {
                if let Some(step) = step_aside(walker) {
                    *last_tick = crowd.now;
                    return Some(step);
                }
                let post = (*post)?;
                if crowd.seconds_since(*last_tick) > LINGER_SECONDS {
                    let corridor = Corridor::towards(post, walker)?;
                    *self = Self::GoingBack(corridor.into(), Progress::new(crowd.now).into());
                }
                Some(walker.rest())
            }
            Self::GoingBack(corridor, progress) => match corridor.advance(walker, progress, GOING_BACK) {
                Outcome::Step(step, None | Some(Halt::AtGoal)) if !progress.is_stuck() => Some(step),
                _ => None,
            },
        }
    }
}

fn step_aside(walker: &mut Walker) -> Option<Step> {
    let ground = &walker.ground;
    let steering =
        walker
            .avoidance
            .make_way(&walker.neighbors, walker.contact, &walker.blockers, |motion| ground.clip(motion))?;
    Some(walker.jostle(&steering))
}
