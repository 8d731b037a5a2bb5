//! The bots: all of them in each frame, and one in detail.

use std::f64::consts::TAU;

use axum::body::Bytes;
use serde_json::{Value, json};

use super::desk::Desk;
use super::sketch::{Sketch, pack};
use super::topics::Topic;
use super::waypoints::ribbon;
use crate::app::files;
use crate::authoring::explain;
use crate::bots::{Bot, BotId};
use crate::lua::Runtime;
use crate::picture::{Color, palette};
use crate::waypoints::Route;
use crate::world::World;

/// For each bot, 24 bytes: its position; its id; its radius and height, as shares of the frame's
/// `scale`; its colour; and the way that it faces, in 256ths of a turn.
pub fn frame(desk: &Desk, world: &World) -> Bytes {
    let size_of = |bot: &Bot| {
        let class = &bot.physics.class;
        let radius = if bot.radius > 0.0 { bot.radius } else { 0.4 * class.size() };
        [radius, class.height.max(radius)]
    };
    let scale = world.bots().flat_map(|(_, bot)| size_of(bot)).fold(0.0, f64::max);
    let (mut body, mut teams) = (Vec::new(), Vec::new());
    for (id, bot) in world.bots() {
        if teams.len() < 32 && !teams.contains(&&bot.team) {
            teams.push(&bot.team);
        }
        let Color(red, green, blue) = match teams.iter().position(|&team| *team == bot.team) {
            _ if !bot.is_alive() => palette::BUILDING,
            _ if Some(id) == desk.walker.bot => palette::ROUTE,
            team => palette::team(team.unwrap_or(0)),
        };
        let turns = desk.axes.turn(bot.facing.extend(0.0)).truncate().to_angle() / TAU;
        body.extend(desk.axes.outward(bot.body.pos).into_iter().flat_map(f32::to_le_bytes));
        body.extend((id.0 as u32).to_le_bytes());
        body.extend(
            size_of(bot).into_iter().flat_map(|size| ((size / scale * 65535.0) as u16).to_le_bytes()),
        );
        body.extend([red, green, blue, (turns * 256.0).round() as i32 as u8]);
    }
    let movers = Vec::from_iter(world.mover_offsets().map(|offset| desk.axes.turn(offset).to_array()));
    let facts = json!({ "scale": scale, "walker": desk.walker.bot.map(|id| id.0), "movers": movers });
    pack(&json!({ "topic": Topic::Frame, "facts": facts }), &body)
}

pub fn followed(runtime: &Runtime, id: BotId, sketch: &mut Sketch) -> Value {
    let jobs = runtime.activities_of(id).into_iter().take(8);
    let jobs: Vec<_> = jobs
        .map(|job| json!({ "line": source_at(runtime, &job.at), "at": job.at, "waits": job.waits }))
        .collect();
    let session = runtime.session();
    let Some((bot, class_nav)) = session.world.bot_with_class(id) else { return Value::Null };
    let marched = bot.marching().and_then(|marching| {
        let path = marching.path_from(bot.zoned_pos(), &class_nav.nav)?;
        Some(Route::along(&bot.physics.class, bot.body.pos, path.legs()))
    });
    bot.route()
        .map(|(route, _)| route)
        .or(marched.as_ref())
        .inspect(|route| ribbon(route, "the bot's route", palette::MARK, sketch));
    json!({ "name": bot.name, "team": bot.team, "text": explain::bot::describe(class_nav.router(), bot), "jobs": jobs })
}

/// A chunk may call itself anything, so only the files that the world was loaded from are read.
fn source_at(runtime: &Runtime, place: &str) -> Option<String> {
    let (name, line) = place.rsplit_once(':')?;
    let (path, _) = runtime.sources().into_iter().find(|(path, _)| {
        path.extension().is_some_and(|ending| ending == "lua")
            && path.to_string_lossy().ends_with(name.trim_start_matches("..."))
    })?;
    Some(
        files::read_text(&path).ok()?.lines().nth(line.parse::<usize>().ok()?.checked_sub(1)?)?.trim().into(),
    )
}
