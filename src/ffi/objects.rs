//! Bots, their orders, and obstructions, for a game that would rather not read JSON.

use std::ffi::c_char;

use serde::de::DeserializeOwned;
use serde_json::json;

use super::arguments::{self, options_request};
use super::handles::{typed_call, waypost_world};
use super::vector::waypost_vec;
use crate::app::commands::checks::{self, Point};
use crate::bots::BotId;
use crate::geometry::Frame;
use crate::level::ObstructionId;
use crate::protocol::RpcError;

/// Adds a bot, and returns its id, or 0 on an error. The options are those of the method "add_bot".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_add_bot(
    world: *mut waypost_world,
    pos: waypost_vec,
    options_json: *const c_char,
    error: *mut *mut c_char,
) -> u64 {
    // SAFETY: by the header's rules.
    unsafe {
        typed_call(world, error, 0, |opened| Ok(opened.world.add_bot(placed_at(pos, options_json)?)?.0))
    }
}

/// Sends a bot to a goal. It may be given the same goal in every frame. The options are those of the method "head_for".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_head_for(
    world: *mut waypost_world,
    bot: u64,
    goal: waypost_vec,
    options_json: *const c_char,
    error: *mut *mut c_char,
) -> bool {
    // SAFETY: by the header's rules.
    unsafe {
        typed_call(world, error, false, |opened| {
            opened.world.head_for_with(BotId(bot), Point::from(goal), arguments::options(options_json)?)?;
            Ok(true)
        })
    }
}

/// Puts up an obstruction, and returns its id, or 0 on an error. The options are those of the method
/// "add_obstruction", such as {"radius": 1} or {"width": 4, "depth": 2}.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_add_obstruction(
    world: *mut waypost_world,
    pos: waypost_vec,
    options_json: *const c_char,
    error: *mut *mut c_char,
) -> u64 {
    // SAFETY: by the header's rules.
    unsafe {
        typed_call(world, error, 0, |opened| Ok(opened.world.obstruct(placed_at(pos, options_json)?)?.0))
    }
}

/// Moves an obstruction or a paint. A rectangle is turned to `angle` degrees, anticlockwise as seen from above.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_move_obstruction(
    world: *mut waypost_world,
    obstruction: u64,
    pos: waypost_vec,
    angle: f64,
    error: *mut *mut c_char,
) -> bool {
    // SAFETY: by the header's rules.
    unsafe {
        typed_call(world, error, false, |opened| {
            opened.world.move_obstruction(ObstructionId(obstruction), pos.into(), Some(angle))?;
            Ok(true)
        })
    }
}

/// Reads a request whose `pos` is an argument of its own.
unsafe fn placed_at<T: DeserializeOwned>(
    pos: waypost_vec,
    options_json: *const c_char,
) -> Result<T, RpcError> {
    // JSON would turn a number that is not finite into null.
    checks::position("pos", pos.into(), Frame::ZUp)?;
    // SAFETY: by the header's rules.
    let params = unsafe { options_request(options_json) }?.loose_params(&[])?;
    params.with("pos", json!(Point::from(pos))).rest()
}
