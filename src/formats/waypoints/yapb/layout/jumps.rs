//! Finding the take-off for a jump, by simulating YaPB's bot.
//!
//! That bot comes to about the node, is given the link's velocity, jumps, ducks in the air, and holds its course for the next node.

use super::ground::{Ground, MAX_RISE, REACH};
use crate::body::{Body, Intent, Leg, Obstacle, Physics};
use crate::geometry::{Vec2, Vec3, horizontal_distance};

/// The speed with the heaviest rifle. A bot that is given much more than its weapon allows is slowed as it jumps.
const RIFLE_SPEED: f64 = 210.0;
const SPEED_SHARES: [f64; 5] = [1.0, 0.85, 0.7, 0.5, 0.3];
/// On a link that rises by more than [`MAX_RISE`], the bot ignores the link's velocity, and has this speed along the line.
const OWN_SPEED: f64 = 220.0;
/// How far behind the proof's take-off the node may be.
const SETBACKS: [f64; 6] = [0.0, 10.0, 20.0, 32.0, 48.0, -12.0];
/// How far from the node a bot may be as it jumps: ahead, and to the left.
const ERRORS: [Vec2; 4] =
    [Vec2::new(8.0, 0.0), Vec2::new(-8.0, 0.0), Vec2::new(0.0, 8.0), Vec2::new(0.0, -8.0)];
const MAX_FLIGHT: f64 = 3.0;
/// A bot that lands this near the next node is there.
const ARRIVAL: f64 = 16.0;

pub struct TakeOff {
    pub feet: Vec3,
    pub velocity: Vec3,
    /// Whether the jump works from every one of the [`ERRORS`], and for a bot that flies on past the end.
    pub is_sure: bool,
}

/// The take-off that most often gets a bot to the end of a jump, if one works from the node itself.
pub fn take_off(ground: Ground, leg: Leg) -> Option<TakeOff> {
    let heading = leg.heading();
    let mut best: Option<((usize, f64), TakeOff)> = None;
    for setback in SETBACKS {
        let spot = leg.from + heading.extend(0.0) * (leg.movement.run_up().unwrap_or(0.0) - setback);
        let feet = ground.mesh().walk_towards(leg.from, spot);
        let line = leg.to - feet;
        let own_speed = (OWN_SPEED * line.normalize_or_zero().truncate().length()).min(RIFLE_SPEED);
        let speeds = if line.z > MAX_RISE {
            vec![own_speed]
        } else {
            SPEED_SHARES.map(|share| share * RIFLE_SPEED).into()
        };
        for velocity in speeds.into_iter().map(|speed| (heading * speed).extend(0.0)) {
            let Some(miss) = landing_miss(ground, feet, velocity, leg.to, 0.0) else { continue };
            let works = |error: &&Vec2| {
                let start = ground.physics().walk_step(feet, feet.truncate() + heading.rotate(**error));
                // A wall keeps a bot from erring that way, and an edge does not.
                start.map_or_else(
                    |obstacle| obstacle == Obstacle::Wall,
                    |start| landing_miss(ground, start, velocity, leg.to, 0.0).is_some(),
                )
            };
            let may_fly_on = landing_miss(ground, feet, velocity, leg.to, REACH).is_some();
            let count = usize::from(may_fly_on) + ERRORS.iter().filter(works).count();
            if best.as_ref().is_none_or(|(score, _)| (count, -miss) > *score) {
                best = Some(((count, -miss), TakeOff { feet, velocity, is_sure: count > ERRORS.len() }));
            }
        }
    }
    best.map(|(_, take_off)| take_off)
}

/// How far from `to` the bot lands. `None` if it cannot walk there from where it does.
fn landing_miss(ground: Ground, from: Vec3, velocity: Vec3, to: Vec3, reach: f64) -> Option<f64> {
    let physics = ground.physics();
    let landing = fly(physics, Body { velocity, ..Body::standing(from) }, to, reach)?;
    let miss = horizontal_distance(landing, to);
    let is_there = miss <= ARRIVAL && (landing.z - to.z).abs() <= physics.class.step;
    // The bot may be on the very edge, which the navmesh leaves out.
    let walks_on = || {
        let step = physics.crouched().walk_step(landing, landing.move_towards(to, ARRIVAL).truncate());
        step.is_ok_and(|feet| ground.mesh().can_walk(feet, to) || ground.can_crawl(feet, to))
    };
    (is_there || walks_on()).then_some(miss)
}

/// Whether a bot that jumps with a link's velocity comes down at the link's end.
pub fn lands_at(physics: &Physics, from: Vec3, velocity: Vec3, to: Vec3) -> bool {
    let landing = fly(physics, Body { velocity: velocity.with_z(0.0), ..physics.body_at(from) }, to, 0.0);
    landing.is_some_and(|it| horizontal_distance(it, to) <= 2.0 * REACH && it.z >= to.z - physics.class.step)
}

/// Where a bot lands that steers for `to` until it is within `reach` of it.
fn fly(physics: &Physics, mut body: Body, to: Vec3, reach: f64) -> Option<Vec3> {
    let mut has_reached = false;
    for tick in 0..(MAX_FLIGHT / physics.tick) as u32 {
        has_reached |= body.pos.distance(to) < reach;
        let direction =
            if has_reached { body.velocity } else { to - body.pos }.truncate().normalize_or_zero();
        let intent =
            Intent { direction, speed: RIFLE_SPEED, jump: tick == 0, crouch: tick > 0, ..Intent::default() };
        physics.step(&mut body, intent);
        if body.is_carried || physics.in_stance_of(&body).is_dead(body.pos) {
            return None;
        } else if body.is_grounded {
            return Some(body.pos);
        }
    }
    None
}
