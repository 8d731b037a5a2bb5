//! Learning from what goes wrong, and knowing when to give up.

use super::{Failure, Journey, Turn};
use crate::body::{Blocked, Obstacle};
use crate::bots::status::Status;
use crate::bots::surroundings::Walker;
use crate::geometry::Vec3;
use crate::waypoints::WaypointId;

/// A bot gives up after this many setbacks in a row that left it no nearer to its goal.
const MAX_SETBACKS: u32 = 6;
/// A link is avoided, for the rest of the order, once it has failed this often.
const TRIES_PER_LINK: usize = 2;
/// Seconds in which a bot has to get a body's width, even in a queue.
const LONGEST_HALT: f64 = 60.0;

/// Where a bot was some time ago. Unlike its patience, this outlasts each plan, so a world that
/// keeps changing cannot keep it hoping for ever.
#[derive(Clone, Copy)]
pub struct Milestone {
    pos: Vec3,
    /// The seconds into the journey by which it has to be elsewhere.
    pub due: f64,
}

impl Milestone {
    pub fn at(pos: Vec3, elapsed: f64) -> Self {
        Self { pos, due: elapsed + LONGEST_HALT }
    }
}

impl Journey {
    pub(super) fn check_headway(&mut self, walker: &Walker) -> Result<(), Failure> {
        let (pos, class) = (walker.body.pos, &walker.physics.class);
        let least = class.size().max(2.0 * walker.radius).min(class.speed * LONGEST_HALT / 8.0);
        let Some(last) = self.milestone.filter(|last| self.elapsed >= last.due - 1e-9) else { return Ok(()) };
        if last.pos.distance(pos) >= least {
            self.milestone = Some(Milestone::at(pos, self.elapsed));
        } else if self.marching.is_some() || self.jostling.is_some() {
            return Err(held_up(walker));
        }
        Ok(())
    }

    /// Learns from a stage that failed, so that the next plan differs.
    pub(super) fn suffer(
        &mut self,
        walker: &Walker,
        stop: Blocked,
        link: Option<(WaypointId, WaypointId)>,
    ) -> Result<Turn, Failure> {
        (self.plan, self.last_stop) = (None, Some(stop));
        self.setbacks += 1;
        self.options.cut = Some(false);
        // A way onto or off the graph that keeps failing is given up for the nearest waypoints'.
        if link.is_none() && self.setbacks > 2 {
            self.options.ends = Some(1);
        }
        if let Some(link) = link {
            self.failed_links.push(link);
            if self.failed_links.iter().filter(|&&failed| failed == link).count() >= TRIES_PER_LINK {
                self.options.avoid.links.insert(link);
            }
        }
        if self.setbacks > MAX_SETBACKS {
            return Err((Status::Stuck, stop.describe(&walker.physics.class, walker.physics.level.frame)));
        }
        Ok(Turn::Wait)
    }
}

pub(super) fn held_up(Walker { physics, body, .. }: &Walker) -> Failure {
    (
        Status::Stuck,
        Blocked { obstacle: Obstacle::Bot, pos: body.pos }.describe(&physics.class, physics.level.frame),
    )
}
