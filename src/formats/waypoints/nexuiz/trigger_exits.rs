//! Where each game puts the waypoint at the far end of a teleporter or a jump pad.

use super::game::{Game, ORIGIN_HEIGHT};
use super::tracer::{PLAYER, Tracer, WITHOUT_CLIPS};
use crate::body::Physics;
use crate::geometry::{Aabb, Vec3, offset_up};
use crate::level::{Contents, JumpPad, Launch, Teleporter};

/// How far above a pad's top the origin of a tossed box starts. The engine's bounds are 1 larger than the model's.
const NEXUIZ_TOSS_HEIGHT: f64 = 1.0 + ORIGIN_HEIGHT;
const XONOTIC_TOSS_HEIGHT: f64 = NEXUIZ_TOSS_HEIGHT - 7.0;
// The rest are Xonotic's alone.
const WITH_CLIPS: Contents = Contents::SOLID.union(Contents::BOT_CLIP);
/// How far an exit is dropped, and a tossed box before that.
const EXIT_DROP: f64 = 3000.0;
const TOSS_DROP: f64 = 1500.0;
/// A later toss wins over an earlier one if it lands this much higher.
const BETTER_LANDING: f64 = 50.0;
/// A box that lands within this height above its own pad has gone nowhere.
const PAD_HEADROOM: f64 = 50.0;

pub fn exit_point(physics: &Physics, game: Game, teleporter: &Teleporter) -> Vec3 {
    settle(physics, game, offset_up(teleporter.exit, ORIGIN_HEIGHT - 1.0))
}

/// `early_gravity` is as for [`Tracer::toss`].
pub fn landing_point(physics: &Physics, game: Game, pad: &JumpPad, early_gravity: f64) -> Option<Vec3> {
    let toss = PadToss { physics, pad, early_gravity };
    let end = match game {
        Game::Nexuiz => toss.in_nexuiz(),
        Game::Xonotic => toss.in_xonotic(),
    };
    Some(settle(physics, game, end?))
}

/// Xonotic drops a point to the floor, from the first height at which a player fits. Both games then push it off the walls.
fn settle(physics: &Physics, game: Game, mut origin: Vec3) -> Vec3 {
    let tracer = Tracer(physics);
    if game == Game::Xonotic {
        let starts = [0.0, 0.5, 1.0].map(|share| offset_up(origin, 1.0 + share * ORIGIN_HEIGHT));
        let start = starts.into_iter().find(|&start| tracer.has_room_for_player(start));
        let floor = start.map(|start| (start, tracer.drop(PLAYER, start, EXIT_DROP, WITH_CLIPS)));
        origin =
            floor.filter(|&(start, end)| end != offset_up(start, -EXIT_DROP)).map_or(origin, |(_, end)| end);
    }
    tracer.push_out_of_walls(origin).unwrap_or(origin)
}

struct PadToss<'a> {
    physics: &'a Physics,
    pad: &'a JumpPad,
    early_gravity: f64,
}

impl PadToss<'_> {
    fn start(&self, height: f64) -> Vec3 {
        let bounds = self.pad.trigger.bounds;
        bounds.center().with_z(bounds.max.z + height)
    }

    fn velocity(&self, origin: Vec3) -> Option<Vec3> {
        self.pad.launch_velocity(offset_up(origin, -ORIGIN_HEIGHT), self.physics.class.gravity)
    }

    fn toss(&self, origin: Vec3, velocity: Vec3, stopped_by: Contents) -> Vec3 {
        Tracer(self.physics).toss(origin, velocity, self.early_gravity, stopped_by)
    }

    fn in_nexuiz(&self) -> Option<Vec3> {
        let start = self.start(NEXUIZ_TOSS_HEIGHT);
        Some(self.toss(start, self.velocity(start)?, WITHOUT_CLIPS))
    }

    fn in_xonotic(&self) -> Option<Vec3> {
        let start = self.start(XONOTIC_TOSS_HEIGHT);
        let end = match self.pad.launch {
            Launch::Fixed(velocity) | Launch::Push(velocity) => self.toss(start, velocity, WITH_CLIPS),
            Launch::Aimed => self.best_landing(start)?,
        };
        let Aabb { min, max } = self.pad.trigger.bounds.expanded(Vec3::ONE);
        let own_pad = Aabb { min: min - PLAYER.max, max: offset_up(max, PAD_HEADROOM) - PLAYER.min };
        (!own_pad.contains(end)).then_some(end)
    }

    /// Xonotic tosses from the pad's middle, and then at no less than a run from its front and its back.
    fn best_landing(&self, middle: Vec3) -> Option<Vec3> {
        let forward = (self.pad.target - middle).with_z(0.0).try_normalize()?;
        let reach = self.pad.trigger.bounds.size().truncate().min_element() / 2.0 + 1.0;
        let run = forward * self.physics.class.speed;
        let mut best: Option<Vec3> = None;
        for offset in [0.0, reach, -reach] {
            let start = middle + forward * offset;
            let Some(velocity) = self.velocity(start) else { continue };
            let is_slow = velocity.with_z(0.0).length() < run.length();
            let end = if is_slow && offset != 0.0 {
                self.landing(start, run, false)
            } else {
                self.landing(start, velocity, is_slow)
            };
            if end.is_some_and(|end| best.is_none_or(|best| end.z > best.z + BETTER_LANDING)) {
                best = end;
            }
        }
        best
    }

    /// If the pad's target is the top of its arc, the toss starts there instead, and a slow one a step higher.
    fn landing(&self, mut start: Vec3, mut velocity: Vec3, is_slow: bool) -> Option<Vec3> {
        let tracer = Tracer(self.physics);
        if !tracer.has_room_for_player(start) {
            return None;
        }
        if self.pad.arc == 0.0 {
            let lift = if is_slow { self.physics.class.step } else { 0.0 };
            let tops = [1.0, 0.5, 0.0].map(|share| offset_up(self.pad.target, ORIGIN_HEIGHT + share * lift));
            start = tops.into_iter().find(|&top| tracer.has_room_for_player(top))?;
            velocity.z = 0.0;
        }
        Some(tracer.drop(PLAYER, self.toss(start, velocity, WITH_CLIPS), TOSS_DROP, WITH_CLIPS))
    }
}
