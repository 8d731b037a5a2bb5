//! The graph, and what is found out about it.

use serde_json::{Value, json};

use super::desk::{Desk, Question};
use super::sketch::{Sketch, Style};
use crate::app::Error;
use crate::app::commands::options::RouteOptions;
use crate::app::commands::routing::{self, RouteRequest};
use crate::app::report::CheckReport;
use crate::body::Move;
use crate::bots::Goal;
use crate::geometry::{Vec3, horizontal_distance, offset_up};
use crate::picture::palette;
use crate::waypoints::Route;
use crate::world::{ClassNav, World};

const MAX_SIGHT_LINES: usize = 32;
const MAX_PROBLEMS: usize = 500;

/// What goes through the air is bowed, so that it stands apart from the walks between the same ends.
fn course(from: Vec3, to: Vec3, by: Move) -> Vec<Vec3> {
    let bow = match by {
        Move::Jump { .. } | Move::Drop { .. } | Move::Pad { .. } => {
            0.12 * horizontal_distance(from, to) + 0.25 * (from.z - to.z).abs()
        }
        _ => return vec![from, to],
    };
    (0..=8)
        .map(|step| f64::from(step) / 8.0)
        .map(|t| offset_up(from.lerp(to, t), 4.0 * bow * t * (1.0 - t)))
        .collect()
}

pub fn graph(class_nav: &ClassNav, sketch: &mut Sketch) -> Value {
    let (graph, frame, axes) = (&class_nav.graph, class_nav.physics().level.frame, sketch.axes);
    for ((from, to), link) in graph.open_and_closed_links() {
        let is_two_way = graph.is_two_way((from, to));
        let (name, colour) = if link.is_closed {
            ("closed link", palette::CLOSED)
        } else if class_nav.route_cache.blocker_of(&class_nav.nav.navcells, graph, (from, to)).is_some() {
            ("obstructed link", palette::BUILDING)
        } else {
            (link.movement.kind(), palette::link(link.movement))
        };
        let points = course(graph.pos(from), graph.pos(to), link.movement);
        if !is_two_way || from < to {
            sketch.path(Style::Line.pen(name, colour), &points);
        }
        if !is_two_way {
            let last = points.len() * 3 / 4;
            sketch.add(
                Style::Arrow.pen(name, colour),
                [points[last - 1], points[last - 1].lerp(points[last], 0.7)],
            );
        }
    }
    let waypoints = graph.waypoints().map(|waypoint| {
        let pen = if waypoint.by_hand { Style::Square.pen("waypoint, by hand", palette::INK) } else { Style::Disc.pen("waypoint", palette::INK) };
        sketch.add(pen, [waypoint.pos]);
        if !waypoint.tags.is_empty() {
            sketch.label(waypoint.pos, &Vec::from_iter(waypoint.tags.iter().cloned()).join(", "), palette::INK);
        }
        let links = graph.open_and_closed_links_from(waypoint.id);
        let links = links.into_iter().map(|(to, link)| (to.0, link.movement.kind(), link.is_closed));
        json!({ "id": waypoint.id.0, "pos": axes.outward(waypoint.pos), "at": frame.format_position(waypoint.pos), "tags": waypoint.tags, "links": Vec::from_iter(links) })
    });
    json!({ "waypoints": Vec::from_iter(waypoints), "links": graph.link_count(), "closed": graph.closed_count(), "lastId": graph.last_id() })
}

pub fn ribbon(route: &Route, name: &'static str, colour: crate::picture::Color, sketch: &mut Sketch) {
    for stage in &route.stages {
        sketch
            .path(Style::Ribbon.pen(name, colour), &course(stage.leg.from, stage.leg.to, stage.leg.movement));
    }
}

/// It is asked again whenever the graph or the ground changes.
pub fn route(desk: &Desk, world: &World, sketch: &mut Sketch) -> Result<Value, Error> {
    let Some(Question { from, to, through, via }) = desk.question else { return Ok(Value::Null) };
    let options = RouteOptions { via, ..RouteOptions::default() };
    let request =
        RouteRequest { class: 0, from: Goal::Position(from.into()), to: Goal::Position(to.into()), options };
    let answer = routing::route(world, &request)?;
    if let Some(route) = answer.route(world) {
        ribbon(&route, "route", palette::ROUTE, sketch);
    }
    for (pos, name) in [from, to].into_iter().chain(through).zip(["from", "to", "through"]) {
        sketch.add(Style::Disc.pen("", palette::ROUTE), [pos]);
        sketch.label(pos, name, palette::ROUTE);
    }
    Ok(json!({ "text": answer.explain(world, through.map(Into::into)) }))
}

pub fn findings(desk: &Desk, class_nav: &ClassNav, sketch: &mut Sketch) -> Value {
    let Some((findings, revision)) = &desk.findings else { return Value::Null };
    let problems = findings.problems.iter().take(MAX_PROBLEMS).map(|problem| {
        let pen = if problem.kind.is_error() { Style::Cross.pen("error", palette::ERROR) } else { Style::Triangle.pen("warning", palette::WARNING) };
        sketch.add(pen, [problem.pos]);
        json!({ "severity": problem.kind.severity(), "message": problem.message, "pos": sketch.axes.outward(problem.pos) })
    });
    let mut report = json!(CheckReport::new(findings, class_nav));
    report["problems"] = problems.collect();
    report["stale"] = (*revision != class_nav.graph.revision()).into();
    report
}

pub fn stop(desk: &Desk, sketch: &mut Sketch) {
    if let Some([from, stop, to]) = desk.stop {
        sketch.add(Style::Ribbon.pen("", palette::ERROR), [from, stop]);
        sketch.add(Style::Thread.pen("", palette::ERROR), [stop, to]);
        sketch.add(Style::Cross.pen("the body was stopped", palette::ERROR), [stop]);
        sketch.label(stop, "stopped here", palette::ERROR);
    }
}

pub fn sight(desk: &Desk, world: &World, sketch: &mut Sketch) {
    let (class_nav, Some(feet)) = (&world.classes[0], desk.walker.pos(world)) else { return };
    for (_, pos) in class_nav.router().visible(feet, class_nav.class().sight).take(MAX_SIGHT_LINES) {
        sketch.add(Style::Line.pen("in sight", palette::PLACE), [feet, pos]);
    }
}
