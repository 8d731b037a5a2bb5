//! A game's step: bodies in, intents out.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::arguments::{self, invalid};
use super::handles::{OpenWorld, typed_call, waypost_world};
use super::vector::waypost_vec;
use crate::app::commands::fixtures::FixturePose;
use crate::app::commands::stepping::Body;
use crate::bots::BotId;
use crate::protocol::RpcError;

/// In a body's flags: its velocity is given.
pub const WAYPOST_HAS_VELOCITY: u32 = 1;
/// Its facing is given.
pub const WAYPOST_HAS_FACING: u32 = 2;
/// It stands on something. With neither this nor the next, that is judged by its height.
pub const WAYPOST_GROUNDED: u32 = 4;
pub const WAYPOST_AIRBORNE: u32 = 8;
/// It is crouched. With neither this nor the next, it is wherever it has no room to stand.
pub const WAYPOST_CROUCHED: u32 = 16;
pub const WAYPOST_UPRIGHT: u32 = 32;
const BODY_FLAGS: u32 = 63;

/// In an intent's flags: jump now.
pub const WAYPOST_JUMP: u32 = 1;
/// Crouch.
pub const WAYPOST_CROUCH: u32 = 2;
/// The bot is on a ladder or in water, and wants the upward speed `rise`.
pub const WAYPOST_RISE: u32 = 4;
/// Put the body at `pos`: a script has moved it, or the game has never said where it is.
pub const WAYPOST_WARP: u32 = 8;

/// Where the game has a bot's body. With no flags, only `id` and `pos` count.
#[repr(C)]
pub struct waypost_body {
    pub id: u64,
    pub pos: waypost_vec,
    pub velocity: waypost_vec,
    pub facing: waypost_vec,
    pub flags: u32,
}

/// Where the game has a door, a lift or another mover. Waypost no longer moves that one itself.
#[repr(C)]
pub struct waypost_fixture {
    /// The fixture's name; or in a BSP, the entity's model, as in "*3".
    pub name: *const c_char,
    /// In a BSP, the entity's origin. Elsewhere, the offset from where the level's file has the fixture.
    pub origin: waypost_vec,
    /// Pitch, yaw and roll, in degrees.
    pub angles: waypost_vec,
    /// Not 0 if it has been broken.
    pub broken: u32,
}

/// How a bot's last order stands.
#[repr(C)]
pub enum waypost_status {
    WAYPOST_IDLE,
    WAYPOST_MOVING,
    WAYPOST_ARRIVED,
    WAYPOST_NO_ROUTE,
    WAYPOST_STUCK,
    WAYPOST_DIED,
    WAYPOST_CANCELLED,
}

/// What a bot asks of its body for the coming step.
#[repr(C)]
pub struct waypost_intent {
    pub id: u64,
    /// Across the ground.
    pub velocity: waypost_vec,
    /// Where to look, as a unit vector.
    pub facing: waypost_vec,
    /// With WAYPOST_WARP.
    pub pos: waypost_vec,
    /// With WAYPOST_RISE.
    pub rise: f64,
    /// The kind of the leg that the bot is on, or null.
    pub link: *const c_char,
    /// The name of a fixture to press, shoot or break, or null.
    pub uses: *const c_char,
    pub status: waypost_status,
    pub flags: u32,
}

/// Takes the bodies and the movers as the game has them, and runs the bots and the script for the next `dt` seconds,
/// which may be up to 10. A body whose bot has gone is passed over.
///
/// Writes as many intents as fit, in order of id. Returns how many bots there are, or -1 on an error. If that is more
/// than `capacity`, as when a script has added some, waypost_last_intents gives them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_tick(
    world: *mut waypost_world,
    dt: f64,
    bodies: *const waypost_body,
    body_count: i32,
    fixtures: *const waypost_fixture,
    fixture_count: i32,
    intents: *mut waypost_intent,
    capacity: i32,
    error: *mut *mut c_char,
) -> i32 {
    // SAFETY: by the header's rules.
    unsafe {
        typed_call(world, error, -1, |opened| {
            let bodies = arguments::array("bodies", bodies, body_count)?;
            bodies.iter().try_for_each(check_flags)?;
            let bodies: Vec<_> = bodies.iter().map(read_body).collect();
            let fixtures = arguments::array("fixtures", fixtures, fixture_count)?;
            let poses = fixtures.iter().map(|fixture| read_pose(fixture)).collect::<Result<Vec<_>, _>>()?;
            let intents = arguments::room("intents", intents, capacity)?;
            opened.last_intents = opened.world.tick_with(dt, &bodies, &poses)?;
            Ok(write_intents(opened, intents))
        })
    }
}

/// Gives the intents of the last waypost_tick again, in the same way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_last_intents(
    world: *mut waypost_world,
    intents: *mut waypost_intent,
    capacity: i32,
    error: *mut *mut c_char,
) -> i32 {
    // SAFETY: by the header's rules.
    unsafe {
        typed_call(world, error, -1, |opened| {
            Ok(write_intents(opened, arguments::room("intents", intents, capacity)?))
        })
    }
}

fn check_flags(&waypost_body { id, flags, .. }: &waypost_body) -> Result<(), RpcError> {
    let has_all = |pair| flags & pair == pair;
    if flags > BODY_FLAGS
        || has_all(WAYPOST_GROUNDED | WAYPOST_AIRBORNE)
        || has_all(WAYPOST_CROUCHED | WAYPOST_UPRIGHT)
    {
        return Err(invalid(format!(
            "the body of bot {id} has the flags {flags}, which are unknown or at odds"
        )));
    }
    Ok(())
}

fn read_body(body: &waypost_body) -> Body {
    let has = |flags| body.flags & flags != 0;
    Body {
        id: BotId(body.id),
        pos: body.pos.into(),
        velocity: has(WAYPOST_HAS_VELOCITY).then_some(body.velocity.into()),
        facing: has(WAYPOST_HAS_FACING).then_some(body.facing.into()),
        grounded: has(WAYPOST_GROUNDED | WAYPOST_AIRBORNE).then_some(has(WAYPOST_GROUNDED)),
        crouched: has(WAYPOST_CROUCHED | WAYPOST_UPRIGHT).then_some(has(WAYPOST_CROUCHED)),
    }
}

unsafe fn read_pose(fixture: &waypost_fixture) -> Result<FixturePose, RpcError> {
    // SAFETY: by the header's rules.
    let name = unsafe { arguments::text("a fixture's name", fixture.name) }?.into();
    Ok(FixturePose {
        name,
        origin: fixture.origin.into(),
        angles: fixture.angles.into(),
        broken: fixture.broken != 0,
    })
}

fn write_intents(opened: &mut OpenWorld, slots: &mut [MaybeUninit<waypost_intent>]) -> i32 {
    let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
    for (slot, intent) in slots.iter_mut().zip(&opened.last_intents) {
        slot.write(waypost_intent {
            id: intent.id.0,
            velocity: intent.velocity.into(),
            facing: intent.facing.into(),
            pos: intent.pos.unwrap_or_default().into(),
            rise: intent.rise.unwrap_or_default(),
            link: opened.names.get(intent.link),
            uses: opened.names.get(intent.uses.as_deref()),
            status: status(intent.status),
            flags: flag(intent.jump, WAYPOST_JUMP)
                | flag(intent.crouch, WAYPOST_CROUCH)
                | flag(intent.rise.is_some(), WAYPOST_RISE)
                | flag(intent.pos.is_some(), WAYPOST_WARP),
        });
    }
    opened.last_intents.len() as i32
}

fn status(name: &str) -> waypost_status {
    match name {
        "moving" => waypost_status::WAYPOST_MOVING,
        "arrived" => waypost_status::WAYPOST_ARRIVED,
        "no_route" => waypost_status::WAYPOST_NO_ROUTE,
        "stuck" => waypost_status::WAYPOST_STUCK,
        "died" => waypost_status::WAYPOST_DIED,
        "cancelled" => waypost_status::WAYPOST_CANCELLED,
        _ => waypost_status::WAYPOST_IDLE,
    }
}
