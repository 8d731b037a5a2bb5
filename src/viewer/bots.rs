//! The bots: all of them in each frame, and one in detail.

use std::f64::consts::TAU;

use axum::body::Bytes;
use serde_json::{Value, json};

use super::draw_list::{DrawList, pack};
use super::request::Topic;
use super::state::ViewerState;
use super::waypoints::draw_route;
use crate::app::files;
use crate::authoring::explain;
use crate::body::Phase;
use crate::bots::{Bot, BotId};
use crate::lua::Runtime;
use crate::picture::{Color, palette};
use crate::waypoints::Route;
use crate::world::World;

const MAX_TEAMS: usize = 32;
const MAX_JOBS: usize = 8;

/// For each bot, 24 bytes: its position; its id; its radius and height, as shares of the frame's
/// `scale`; its colour; and the way that it faces, in 256ths of a turn.
pub fn frame(state: &ViewerState, world: &World) -> Bytes {
    let dimensions = |bot: &Bot| {
        let class = &bot.physics.class;
        let radius = if bot.radius > 0.0 { bot.radius } else { 0.4 * class.size() };
        [radius, if bot.is_crouched() { class.crouched().height } else { class.height }.max(radius)]
    };
    let scale = world.bots().flat_map(|(_, bot)| dimensions(bot)).fold(0.0, f64::max);
    let mut body = Vec::new();
    let colors = palette::TeamColors::new(world.bots().map(|(_, bot)| bot.team.as_deref()));
    for (id, bot) in world.bots() {
        let Color(red, green, blue) = match () {
            _ if !bot.is_alive() => palette::BUILDING,
            _ if Some(id) == state.walker.bot => palette::ROUTE,
            _ => colors.of(bot.team.as_deref()),
        };
        let turns = state.axes.turn(bot.facing.extend(0.0)).truncate().to_angle() / TAU;
        body.extend(state.axes.to_page(bot.body.pos).into_iter().flat_map(f32::to_le_bytes));
        body.extend((id.0 as u32).to_le_bytes());
        for size in dimensions(bot) {
            body.extend(((size / scale * f64::from(u16::MAX)) as u16).to_le_bytes());
        }
        body.extend([red, green, blue, (turns * 256.0).round() as i32 as u8]);
    }
    let movers = world.level.fixtures.movers.iter().zip(world.fixture_states().movers());
    let transforms = movers.flat_map(|(mover, state)| {
        let parts = mover.parts.iter().enumerate();
        parts.map(move |(index, part)| {
            (state.phase != Phase::Broken).then(|| part.transform(state.pose(mover, index)))
        })
    });
    let movers: Vec<_> = transforms.map(|transform| transform.map(|it| state.axes.matrix(it))).collect();
    let data = json!({ "scale": scale, "walker": state.walker.bot.map(|id| id.0), "movers": movers });
    pack(&json!({ "topic": Topic::Frame, "data": data }), &body)
}

pub fn followed(runtime: &Runtime, id: BotId, list: &mut DrawList) -> Value {
    let jobs = runtime.bot_activities(id).into_iter().take(MAX_JOBS);
    let jobs: Vec<_> = jobs
        .map(|job| json!({ "line": source_at(runtime, &job.at), "at": job.at, "waits": job.waits }))
        .collect();
    let session = runtime.session();
    let Some((bot, class_nav)) = session.world.bot_with_class(id) else { return Value::Null };
    let flow_route = bot.flow_plan().and_then(|plan| {
        let path = plan.path_from(bot.zoned_pos(), class_nav.router())?;
        Some(Route::along(&bot.physics.class, bot.body.pos, path.legs()))
    });
    if let Some(route) = bot.route().map(|(route, _)| route).or(flow_route.as_ref()) {
        draw_route(route, &class_nav.nav.mesh, "the bot's route", palette::MARK, list);
    }
    json!({ "name": bot.name, "team": bot.team, "text": explain::bot::describe(class_nav.router(), bot), "jobs": jobs })
}

/// The Lua at `file:line`. A chunk may claim any name, so only the world's own source files are read.
fn source_at(runtime: &Runtime, location: &str) -> Option<String> {
    let (name, line) = location.rsplit_once(':')?;
    let (path, _) = runtime.watched_files().into_iter().find(|(path, _)| {
        path.extension().is_some_and(|extension| extension == "lua")
            && path.to_string_lossy().ends_with(name.trim_start_matches("..."))
    })?;
    let index = line.parse::<usize>().ok()?.checked_sub(1)?;
    Some(files::read_text(&path).ok()?.lines().nth(index)?.trim().into())
}
