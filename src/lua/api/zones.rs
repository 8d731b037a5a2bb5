//! `zones`, and what a bot can tell of its own.

use mlua::{MultiValue, Result};

use super::Binding;
use super::grid::give_verdict;
use crate::formats::suggestion;
use crate::lua::arg::Arg;
use crate::lua::call::Call;
use crate::nav::grid::ZonedPos;

pub const FUNCTIONS: &[Binding] = &[("at", at), ("all", all), ("get", get), ("pick", pick)];
pub const METHODS: &[Binding] = &[("zone", own_zone), ("may_be_at", may_be_at)];

fn give_zones(call: &Call, class: usize, zones: impl IntoIterator<Item = u32>) -> Result<MultiValue> {
    let tables = zones.into_iter().map(|zone| call.context.zone_of(call.lua, class, zone));
    call.give(tables.collect::<Result<Vec<_>>>()?)
}

fn count(call: &Call, class: usize) -> Result<u32> {
    Ok(call.grid(class)?.zones.all().len() as u32)
}

fn at(call: &Call) -> Result<MultiValue> {
    let point = call.arg(0, "pos");
    let (at, class) = (point.located()?, call.options(1, &["class"])?.class_for(&point)?);
    let zones = call.grid(class)?.zones_under(at);
    give_zones(call, class, zones)
}

fn all(call: &Call) -> Result<MultiValue> {
    let class = call.class(0)?;
    give_zones(call, class, 0..count(call, class)?)
}

fn get(call: &Call) -> Result<MultiValue> {
    let (name, class) = (call.arg(0, "name").text()?, call.class(1)?);
    let level = call.session().world.level.clone();
    let names: Vec<_> = (0..count(call, class)?).map(|zone| level.zone_name(zone)).collect();
    match names.iter().position(|known| *known == name) {
        Some(zone) => call.give(call.context.zone_of(call.lua, class, zone as u32)?),
        None => call.none(format!(
            "no zone is named `{name}`; {}",
            suggestion(&name, names.iter().map(String::as_str))
        )),
    }
}

/// A bot's class, and where it is. From now on, every bot's zone is kept up to date.
fn whereabouts(call: &Call, bot: &Arg) -> Result<(usize, ZonedPos)> {
    let id = bot.bot()?;
    let class = call.session().world.class_of(id).unwrap_or(0);
    call.grid(class)?;
    call.session().world.track_zones();
    Ok((class, bot.located()?))
}

fn pick(call: &Call) -> Result<MultiValue> {
    let (pos, (class, bot)) = (call.arg(0, "pos").position()?, whereabouts(call, &call.arg(1, "bot"))?);
    let picked = call.grid(class)?.floor_under(pos, bot.zone);
    match picked {
        Some(point) => call.give(call.located(point)?),
        None => call.none(format!("no zone has floor at {}", call.context.frame.format_position(pos))),
    }
}

fn own_zone(call: &Call) -> Result<MultiValue> {
    match whereabouts(call, &call.arg(0, "self"))? {
        (class, ZonedPos { zone: Some(zone), .. }) => call.give(call.context.zone_of(call.lua, class, zone)?),
        _ => call.none("it has not stood on a navcell yet"),
    }
}

fn may_be_at(call: &Call) -> Result<MultiValue> {
    let ((class, bot), pos) = (whereabouts(call, &call.arg(0, "self"))?, call.arg(1, "pos").position()?);
    let verdict = call.grid(class)?.stand_from(bot, pos).err();
    give_verdict(call, class, pos.into(), verdict)
}
