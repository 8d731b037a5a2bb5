//! Links for a body that is slower or faster than its class, at whose speed they were proved.

use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::dispatch::{prove_leg, prove_straight};
use super::leg::{Leg, Move};
use crate::body::physics::Physics;

/// A body that is slower than this share of its class's speed is tried at that, or its proofs would take for ever.
const MIN_SPEED_SHARE: f64 = 0.05;
/// When this many answers are kept, they are forgotten.
const MAX_KEPT: usize = 1 << 15;

/// The bits of a leg's ends and of a speed, and the leg's kind.
type Key = ([[u64; 3]; 2], u64, &'static str);

/// The proofs that have been made at other speeds, for one class.
#[derive(Default)]
pub struct OtherSpeeds(RwLock<FxHashMap<Key, Option<Move>>>);

impl OtherSpeeds {
    /// The move that takes a body along a proved leg at `speed`, if any does.
    pub fn move_at(&self, physics: &Physics, leg: Leg, speed: f64) -> Option<Move> {
        let ratio = physics.class.speed / speed;
        match leg.movement {
            movement @ Move::Custom(_) => return Some(movement),
            movement if ratio == 1.0 => return Some(movement),
            // A faster body holds back to the speed of the proof.
            Move::Drop { speed_share } if ratio < 1.0 => {
                return Some(Move::Drop { speed_share: speed_share * ratio });
            }
            Move::Jump { speed_share, run_up, tucks } if ratio < 1.0 => {
                return Some(Move::Jump { speed_share: speed_share * ratio, run_up, tucks });
            }
            movement if ratio < 1.0 => return Some(movement),
            _ => {}
        }
        let key = (
            [leg.from, leg.to].map(|end| end.to_array().map(f64::to_bits)),
            speed.to_bits(),
            leg.movement.kind(),
        );
        if let Some(&known) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return known;
        }
        let mut slow = physics.clone();
        slow.class.speed = speed.max(MIN_SPEED_SHARE * physics.class.speed);
        let another_leap =
            || leg.movement.is_on_foot().then(|| prove_straight(&slow, leg.from, leg.to).ok()).flatten();
        let movement = prove_leg(&slow, leg).ok().or_else(another_leap).map(|proof| proof.movement);
        let mut kept = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if kept.len() >= MAX_KEPT {
            kept.clear();
        }
        kept.insert(key, movement);
        movement
    }
}
