//! `zones`, and the methods of a bot that concern zones.

use mlua::{MultiValue, Result};

use super::grid::return_can_stand;
use crate::formats::suggestion;
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};
use crate::nav::grid::ZonedPos;

pub const FUNCTIONS: &[Binding] = &[("at", at), ("all", all), ("get", get), ("pick", pick)];
pub const METHODS: &[Binding] = &[("zone", bot_zone), ("may_be_at", may_be_at)];

fn return_zones(call: &Call, class: usize, zones: impl IntoIterator<Item = u32>) -> Result<MultiValue> {
    call.returns_list(zones.into_iter().map(|zone| call.context.lua_zone(call.lua, class, zone)))
}

fn count(call: &Call, class: usize) -> Result<u32> {
    Ok(call.grid(class)?.zones.all().len() as u32)
}

fn at(call: &Call) -> Result<MultiValue> {
    let point = call.arg(0, "pos");
    let at = point.zoned_pos()?;
    let class = call.options(1, &["class"])?.class_for(&point)?;
    let zones = call.grid(class)?.zones_under(at);
    return_zones(call, class, zones)
}

fn all(call: &Call) -> Result<MultiValue> {
    let class = call.class(0)?;
    return_zones(call, class, 0..count(call, class)?)
}

fn get(call: &Call) -> Result<MultiValue> {
    let name = call.arg(0, "name").text()?;
    let class = call.class(1)?;
    let level = call.session().world.level.clone();
    let names: Vec<_> = (0..count(call, class)?).map(|zone| level.zone_name(zone)).collect();
    match names.iter().position(|known| *known == name) {
        Some(zone) => call.returns(call.context.lua_zone(call.lua, class, zone as u32)?),
        None => {
            let hint = suggestion(&name, names.iter().map(String::as_str));
            call.returns_nil(format!("no zone is named `{name}`; {hint}"))
        }
    }
}

/// A bot's class, and where it is. From now on, every bot's zone is kept up to date.
fn locate_bot(call: &Call, bot: &Arg) -> Result<(usize, ZonedPos)> {
    let id = bot.bot()?;
    let class = call.session().world.bot_class_index(id).unwrap_or(0);
    call.grid(class)?;
    call.session().world.track_zones();
    Ok((class, bot.zoned_pos()?))
}

fn pick(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(0, "pos").position()?;
    let (class, bot) = locate_bot(call, &call.arg(1, "bot"))?;
    let picked = call.grid(class)?.floor_under(pos, bot.zone);
    match picked {
        Some(point) => call.returns(call.zoned_vector(point)?),
        None => call.returns_nil(format!("no zone has floor at {}", call.context.frame.format_position(pos))),
    }
}

fn bot_zone(call: &Call) -> Result<MultiValue> {
    match locate_bot(call, &call.arg(0, "self"))? {
        (class, ZonedPos { zone: Some(zone), .. }) => {
            call.returns(call.context.lua_zone(call.lua, class, zone)?)
        }
        _ => call.returns_nil("it has not stood on a navcell yet"),
    }
}

fn may_be_at(call: &Call) -> Result<MultiValue> {
    let (class, bot) = locate_bot(call, &call.arg(0, "self"))?;
    let pos = call.arg(1, "pos").position()?;
    let error = call.grid(class)?.stand_from(bot, pos).err();
    return_can_stand(call, class, pos.into(), error)
}
