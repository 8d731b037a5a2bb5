//! All the bots, now or at a time in the trace: a frame to draw them from, and a list of them.

use std::f64::consts::TAU;

use axum::body::Bytes;
use serde_json::{Value, json};

use super::draw_list::pack;
use super::request::Topic;
use super::state::ViewerState;
use crate::app::Session;
use crate::bots::Status;
use crate::geometry::{Vec2, Vec3};
use crate::picture::palette::{self, Color, TeamColors};
use crate::trace::Sample;

const MAX_LISTED: usize = 1000;

struct ShownBot<'a> {
    id: u64,
    name: &'a str,
    team: Option<&'a str>,
    status: Status,
    pos: Vec3,
    facing: Vec2,
    radius: f64,
    height: f64,
}

fn bots_at(session: &Session, time: Option<f64>) -> Vec<ShownBot<'_>> {
    let Some(time) = time else {
        let bots = session.world.bots().map(|(id, bot)| {
            let class = &bot.physics.class;
            ShownBot {
                id: id.0,
                name: &bot.name,
                team: bot.team.as_deref(),
                status: bot.status(),
                pos: bot.body.pos,
                facing: bot.facing,
                radius: bot.radius,
                height: if bot.is_crouched() { class.crouched().height } else { class.height },
            }
        });
        return bots.collect();
    };
    let bots = session.tracer.trace().moments(time).filter_map(|moment| {
        let info = &moment.track.info;
        Some(ShownBot {
            id: moment.track.id,
            name: &info.name,
            team: moment.track.team_at(time),
            status: moment.status,
            pos: moment.pos?,
            facing: moment.pose.map_or(Vec2::X, |pose| pose.facing()),
            radius: info.radius.into(),
            height: info.heights[usize::from(moment.pose.is_some_and(|pose| pose.is_crouched))].into(),
        })
    });
    bots.collect()
}

/// The trace's bots come first, so that a team keeps its colour at every time.
fn team_colors<'a>(session: &'a Session, bots: &[ShownBot<'a>]) -> TeamColors<'a> {
    let traced = session.tracer.trace().bots().map(|track| track.info.team.as_deref());
    TeamColors::new(traced.chain(bots.iter().map(|bot| bot.team)))
}

/// For each bot, 24 bytes: its position; its id; its radius and height, as shares of the frame's
/// `scale`; its colour; and the way that it faces, in 256ths of a turn.
pub fn frame(state: &ViewerState, session: &Session, time: Option<f64>) -> Bytes {
    let (world, trace) = (&session.world, session.tracer.trace());
    let bots = bots_at(session, time);
    let colors = team_colors(session, &bots);
    let walker = state.walker.bot.map(|id| id.0);
    let dimensions = |bot: &ShownBot| {
        let radius = if bot.radius > 0.0 { bot.radius } else { 0.4 * trace.header.body_width };
        [radius, bot.height.max(radius)]
    };
    let scale = bots.iter().flat_map(dimensions).fold(0.0, f64::max);
    let mut body = Vec::new();
    for bot in &bots {
        let Color(red, green, blue) = match bot.status {
            Status::Died => palette::BUILDING,
            _ if Some(bot.id) == walker => palette::ROUTE,
            _ => colors.of(bot.team),
        };
        let turns = state.axes.turn(bot.facing.extend(0.0)).truncate().to_angle() / TAU;
        body.extend(state.axes.to_page(bot.pos).into_iter().flat_map(f32::to_le_bytes));
        body.extend((bot.id as u32).to_le_bytes());
        for size in dimensions(bot) {
            body.extend(((size / scale * f64::from(u16::MAX)) as u16).to_le_bytes());
        }
        body.extend([red, green, blue, (turns * 256.0).round() as i32 as u8]);
    }
    let sample = time.map_or_else(|| Sample::of_movers(world), |time| trace.sample_at(time));
    let transforms = sample.transforms(&world.level.fixtures).into_iter();
    let movers: Vec<_> = transforms.map(|transform| transform.map(|it| state.axes.matrix(it))).collect();
    let data = json!({ "scale": scale, "walker": walker, "movers": movers });
    pack(&json!({ "topic": Topic::Frame, "data": data }), &body)
}

/// In a great crowd, the bots that are in trouble are listed first.
pub fn roster(session: &Session, time: Option<f64>) -> Value {
    let mut bots = bots_at(session, time);
    let colors = team_colors(session, &bots);
    if bots.len() > MAX_LISTED {
        bots.sort_by_key(|bot| !matches!(bot.status, Status::Stuck | Status::NoRoute));
    }
    let rows = bots.iter().take(MAX_LISTED).map(|bot| {
        let color = colors.of(bot.team).to_hex();
        json!({ "id": bot.id, "name": bot.name, "team": bot.team, "status": bot.status.name(), "color": color })
    });
    json!({ "bots": rows.collect::<Value>(), "count": bots.len() })
}
