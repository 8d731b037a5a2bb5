//! The graph, and what is found out about it.

use serde_json::{Value, json};

use super::draw_list::{DrawList, Style};
use super::state::{RouteQuery, ViewerState};
use crate::app::Error;
use crate::app::commands::options::RouteOptions;
use crate::app::commands::routing::{self, RouteRequest};
use crate::app::report::CheckReport;
use crate::body::Move;
use crate::bots::Goal;
use crate::geometry::{Vec3, horizontal_distance, offset_up};
use crate::nav::mesh::NavMesh;
use crate::picture::{Color, palette};
use crate::waypoints::{Route, Waypoint};
use crate::world::{ClassNav, World};

const MAX_SIGHT_LINES: usize = 32;
const MAX_PROBLEMS: usize = 500;

/// A move through the air is drawn as an arc, so that it stands apart from the walks between the same ends.
fn link_curve(from: Vec3, to: Vec3, movement: Move) -> Vec<Vec3> {
    let bulge = match movement {
        Move::Jump { .. } | Move::Drop { .. } | Move::Pad { .. } => {
            0.12 * horizontal_distance(from, to) + 0.25 * (from.z - to.z).abs()
        }
        _ => return vec![from, to],
    };
    (0..=8)
        .map(|step| f64::from(step) / 8.0)
        .map(|t| offset_up(from.lerp(to, t), 4.0 * bulge * t * (1.0 - t)))
        .collect()
}

pub fn graph(class_nav: &ClassNav, list: &mut DrawList) -> Value {
    let graph = &class_nav.graph;
    for ((from, to), link) in graph.open_and_closed_links() {
        let is_two_way = graph.is_two_way((from, to));
        let (name, color) = if link.is_closed {
            ("closed link", palette::CLOSED)
        } else if class_nav.route_cache.find_blocker(&class_nav.nav.navcells, graph, (from, to)).is_some() {
            ("obstructed link", palette::BUILDING)
        } else {
            (link.movement.kind(), palette::link(link.movement))
        };
        let points = link_curve(graph.pos(from), graph.pos(to), link.movement);
        if !is_two_way || from < to {
            list.path(Style::Line.pen(name, color), &points);
        }
        if !is_two_way {
            let last = points.len() * 3 / 4;
            let tail = points[last - 1];
            list.add(Style::Arrow.pen(name, color), [tail, tail.lerp(points[last], 0.7)]);
        }
    }
    let mut waypoints = Vec::new();
    for waypoint in graph.waypoints() {
        let Waypoint { id, pos, tags, .. } = waypoint;
        let (style, name) =
            if waypoint.by_hand { (Style::Square, "waypoint, by hand") } else { (Style::Disc, "waypoint") };
        list.add(style.pen(name, palette::INK), [*pos]);
        if !tags.is_empty() {
            list.label(*pos, &tags.iter().cloned().collect::<Vec<_>>().join(", "), palette::INK);
        }
        let links = graph.open_and_closed_links_from(*id).into_iter();
        let links: Vec<_> = links.map(|(to, link)| (to.0, link.movement.kind(), link.is_closed)).collect();
        let at = class_nav.physics().level.frame.format_position(*pos);
        let pos = list.axes.to_page(*pos);
        waypoints.push(json!({ "id": id.0, "pos": pos, "at": at, "tags": tags, "links": links }));
    }
    json!({
        "waypoints": waypoints,
        "links": graph.link_count(),
        "closed": graph.closed_count(),
        "lastId": graph.last_id(),
    })
}

pub fn draw_route(route: &Route, mesh: &NavMesh, name: &'static str, color: Color, list: &mut DrawList) {
    for leg in route.legs_over_ground(mesh) {
        list.path(Style::Ribbon.pen(name, color), &link_curve(leg.from, leg.to, leg.movement));
    }
}

/// Finds the route that the page asked for, again whenever the graph or the obstructions change.
pub fn route(state: &ViewerState, world: &World, list: &mut DrawList) -> Result<Value, Error> {
    let Some(RouteQuery { from, to, through, via }) = state.route_query else { return Ok(Value::Null) };
    let options = RouteOptions { via, ..RouteOptions::default() };
    let request =
        RouteRequest { class: 0, from: Goal::Position(from.into()), to: Goal::Position(to.into()), options };
    let answer = routing::route(world, &request)?;
    if let Some(route) = answer.route(world) {
        draw_route(&route, &world.classes[0].nav.mesh, "route", palette::ROUTE, list);
    }
    for (pos, name) in [from, to].into_iter().chain(through).zip(["from", "to", "through"]) {
        list.add(Style::Disc.pen("", palette::ROUTE), [pos]);
        list.label(pos, name, palette::ROUTE);
    }
    Ok(json!({ "text": answer.explain(world, through.map(Into::into)) }))
}

pub fn findings(state: &ViewerState, class_nav: &ClassNav, list: &mut DrawList) -> Value {
    let Some((findings, revision)) = &state.findings else { return Value::Null };
    let problems = findings.problems.iter().take(MAX_PROBLEMS).map(|problem| {
        let pen = if problem.kind.is_error() {
            Style::Cross.pen("error", palette::ERROR)
        } else {
            Style::Triangle.pen("warning", palette::WARNING)
        };
        list.add(pen, [problem.pos]);
        json!({ "severity": problem.kind.severity(), "message": problem.message, "pos": list.axes.to_page(problem.pos) })
    });
    let mut report = json!(CheckReport::new(findings, class_nav));
    report["problems"] = problems.collect();
    report["stale"] = (*revision != class_nav.graph.revision()).into();
    report
}

pub fn blocked_link(state: &ViewerState, list: &mut DrawList) {
    if let Some([from, blocked, to]) = state.blocked_link {
        list.add(Style::Ribbon.pen("", palette::ERROR), [from, blocked]);
        list.add(Style::ThinLine.pen("", palette::ERROR), [blocked, to]);
        list.add(Style::Cross.pen("the body was stopped", palette::ERROR), [blocked]);
        list.label(blocked, "stopped here", palette::ERROR);
    }
}

pub fn sight(state: &ViewerState, world: &World, list: &mut DrawList) {
    let Some(feet) = state.walker.pos(world) else { return };
    let class_nav = &world.classes[0];
    for (_, pos) in class_nav.router().visible(feet, class_nav.class().sight).take(MAX_SIGHT_LINES) {
        list.add(Style::Line.pen("in sight", palette::PLACE), [feet, pos]);
    }
}
