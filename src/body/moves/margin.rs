//! Whether a proved flight has room for error. A game's physics are never quite Waypost's, so one that only just works costs more.

use super::kind::Kind;
use super::leg::Leg;
use super::trial::{SECONDS_PER_LIFE, Trial};
use crate::body::obstacle::Obstacle;
use crate::body::physics::{Body, Physics};
use crate::level::Contents;

/// The step of the clumsiest game that is allowed for, in seconds.
const GAME_STEP: f64 = 0.05;
/// The share of its jump that such a game's body keeps.
const JUMP_SHARE: f64 = 0.98;
/// The seconds that a flight costs more if a clumsy body falls and lives, and if that body is only held up.
const FALL_SURCHARGE: f64 = 3.0;
const DELAY_SURCHARGE: f64 = 0.5;

/// The seconds to add to a proved leg's cost. 0 if it has a margin.
pub(super) fn surcharge(physics: &Physics, leg: Leg, kind: &Kind) -> f64 {
    let stride = physics.class.speed * leg.movement.speed_share() * GAME_STEP;
    let early = match leg.movement {
        movement if movement.is_flight() => movement.taking_off_early(stride),
        _ => return 0.0,
    };
    let mut clumsy = physics.clone();
    clumsy.is_loose = true;
    clumsy.class.jump *= JUMP_SHARE;
    // A game may move a bot as a player, who cannot land on a rim of bot clip.
    clumsy.hull.stopped_by -= Contents::BOT_CLIP;
    // The step decides when a body takes off. Steering, in a game too, goes by Waypost's own tick.
    let coarse = clumsy.with_tick(GAME_STEP.max(physics.tick));
    let early = early.map(|movement| (&clumsy, Leg { movement, ..leg }));
    let surcharge_of =
        |(physics, leg): (&Physics, Leg)| match Trial::run(physics, leg, kind, Body::standing(leg.from))
            .failure(physics)
            .map(|it| it.obstacle)
        {
            None => 0.0,
            Some(Obstacle::Wall | Obstacle::Step(_) | Obstacle::Slope(_) | Obstacle::LowCeiling) => {
                DELAY_SURCHARGE
            }
            Some(Obstacle::Harm | Obstacle::Drop(None)) => SECONDS_PER_LIFE,
            Some(_) => FALL_SURCHARGE,
        };
    [(&coarse, leg)].into_iter().chain(early).map(surcharge_of).fold(0.0, f64::max)
}
