//! The bot that a tab follows, now or at a time in the trace: its route, its reasons, its script's lines and its history.

use serde_json::{Value, json};

use super::draw_list::{DrawList, Pen, Style};
use super::legs::{draw_route, link_curve};
use crate::authoring::explain;
use crate::bots::{BotId, Status};
use crate::geometry::round_for_display;
use crate::lua::Runtime;
use crate::picture::palette;
use crate::trace::{BotTrack, Event, LineId, Trace, Whereabouts};
use crate::waypoints::Route;

const MAX_JOBS: usize = 8;
const MAX_HISTORY: usize = 40;
/// The most changes of status that the timeline is given.
const MAX_STATUSES: usize = 1000;
/// Seconds of a bot's way that are drawn behind it; and in the past, ahead of it.
const TRAIL_SECONDS: f64 = 10.0;
const ROUTE: Pen = Style::Ribbon.pen("the bot's route", palette::MARK);

pub fn now(runtime: &Runtime, id: BotId, list: &mut DrawList) -> Value {
    let activities = runtime.bot_activities(id);
    let session = runtime.session();
    let (world, trace) = (&session.world, session.tracer.trace());
    let Some((bot, class_nav)) = world.bot_with_class(id) else { return then(trace, id, world.time(), list) };
    let flow_route = bot.flow_plan().and_then(|plan| {
        let path = plan.path_from(bot.zoned_pos(), class_nav.router())?;
        Some(Route::along(&bot.physics.class, bot.body.pos, path.legs()))
    });
    if let Some(route) = bot.route().map(|(route, _)| route).or(flow_route.as_ref()) {
        draw_route(route, &class_nav.nav.mesh, ROUTE, list);
    }
    let jobs = activities
        .iter()
        .take(MAX_JOBS)
        .map(|job| job_json(trace, job.line, format!("{} waits {}", job.at, job.waits)));
    let mut data = trace.bot(id.0).map_or(json!({}), |track| history(trace, track, world.time(), list));
    data["name"] = bot.name.clone().into();
    data["team"] = bot.team.clone().into();
    data["text"] = explain::bot::describe(class_nav, bot).into();
    data["jobs"] = jobs.collect();
    data
}

pub fn then(trace: &Trace, id: BotId, time: f64, list: &mut DrawList) -> Value {
    let Some(track) = trace.bot(id.0) else { return Value::Null };
    let moment = trace.moment(track, time);
    if moment.pos.is_some() && !matches!(moment.status, Status::Arrived | Status::Idle) {
        for ([from, to], kind) in moment.legs() {
            list.path(ROUTE, &link_curve(from, to, kind));
        }
        if let Some(goal) = moment.goal() {
            list.add(Style::Disc.pen("", palette::MARK), [goal]);
            list.label(goal, "goal", palette::MARK);
        }
    }
    for (_, trail) in Whereabouts::new(trace, Some(id.0), [time, time + TRAIL_SECONDS]).trails {
        list.path(Style::ThinLine.pen("where it went next", palette::INK), &trail);
    }
    let job = moment.script.and_then(|entry| {
        let action = if let Event::Waits(_) = entry.event { "began to wait" } else { "gave the order" };
        let words =
            format!("{} {action} at {} s", trace.line(entry.line)?.place(), round_for_display(entry.time));
        Some(job_json(trace, entry.line, words))
    });
    let mut data = history(trace, track, time, list);
    data["name"] = track.info.name.clone().into();
    data["team"] = track.team_at(time).into();
    data["text"] = moment.describe().join("\n").into();
    data["jobs"] = job.into_iter().collect();
    data
}

fn job_json(trace: &Trace, line: Option<LineId>, words: String) -> Value {
    json!({ "text": words, "line": trace.line(line).map(|line| &line.text) })
}

/// Draws the bot's trail, and gives its last entries, and the times at which its status changed.
fn history(trace: &Trace, track: &BotTrack, time: f64, list: &mut DrawList) -> Value {
    for (_, trail) in Whereabouts::new(trace, Some(track.id), [time - TRAIL_SECONDS, time]).trails {
        list.path(Style::Line.pen("where it came from", palette::TRAIL), &trail);
    }
    let entries = track.entries_until(time).rev().take(MAX_HISTORY).map(|entry| trace.entry_json(entry));
    let changes = track
        .entries_until(f64::INFINITY)
        .filter_map(|entry| Some((entry.time, entry.event.new_status()?.name())));
    let mut statuses: Vec<_> = changes.collect();
    statuses.dedup_by_key(|&mut (_, status)| status);
    let statuses: Vec<_> = statuses.iter().step_by(statuses.len() / MAX_STATUSES + 1).collect();
    json!({ "history": entries.collect::<Value>(), "statuses": statuses })
}
