//! A bot's speed, stance and gaze.

use mlua::{IntoLua, MultiValue, Result};

use crate::bots::Gaze;
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};

pub const METHODS: &[Binding] =
    &[("set_speed", set_speed), ("set_stance", set_stance), ("look_at", look_at), ("face", face)];
pub const INTERNALS: &[Binding] = &[("bot_field", field)];

const STANCES: [&str; 2] = ["stand", "crouch"];

fn set_speed(call: &Call) -> Result<MultiValue> {
    let speed = call.arg(1, "speed").optional(Arg::positive)?;
    call.returns(call.with_bot_mut(|bot| bot.set_speed(speed))?)
}

/// Whether a stance is a crouch, which the class must be able to.
pub fn is_crouch(stance: &Arg, class: usize) -> Result<bool> {
    let crouches = STANCES[stance.choice(&STANCES)?] == "crouch";
    let class_nav = stance.call.class_nav(class);
    if crouches && !class_nav.class().can_crouch() {
        let name = &class_nav.class().name;
        return Err(stance.call.error(format!(
            "a {name} cannot crouch; set `crouch_height` under [classes.{name}] in the config"
        )));
    }
    Ok(crouches)
}

fn set_stance(call: &Call) -> Result<MultiValue> {
    let id = call.self_bot()?;
    let class = call.check(call.session().class_for(None, Some(id)))?;
    let crouches = is_crouch(&call.arg(1, "stance"), class)?;
    call.returns(call.with_bot_mut(|bot| bot.set_crouching(crouches))?)
}

fn look_at(call: &Call) -> Result<MultiValue> {
    let id = call.self_bot()?;
    let read = |target: &Arg| Ok(target.bot_if_any()?.map_or(Gaze::Position(target.position()?), Gaze::Bot));
    let gaze = call.arg(1, "target").optional(read)?;
    call.session().world.set_gaze(id, gaze);
    call.returns(())
}

fn face(call: &Call) -> Result<MultiValue> {
    let (id, pos) = (call.self_bot()?, call.arg(1, "pos").position()?);
    call.session().world.set_gaze(id, None);
    call.returns(
        call.with_bot_mut(|bot| bot.facing = (pos - bot.body.pos).truncate().normalize_or(bot.facing))?,
    )
}

/// One of the fields that the world keeps.
fn field(call: &Call) -> Result<MultiValue> {
    let (lua, name) = (call.lua, call.arg(1, "name").text()?);
    call.returns(call.with_bot(|bot| match name.as_str() {
        "speed" => bot.gait.top_speed().into_lua(lua),
        "stance" => STANCES[usize::from(bot.gait.crouches())].into_lua(lua),
        "radius" => bot.radius.into_lua(lua),
        "weight" => bot.weight.into_lua(lua),
        _ => bot.gives_way.into_lua(lua),
    })??)
}
