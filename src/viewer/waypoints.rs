//! The graph, and what is found out about it.

use serde_json::{Value, json};

use super::draw_list::{DrawList, Style};
use super::legs::link_curve;
use super::state::ViewerState;
use crate::app::report::CheckReport;
use crate::picture::palette;
use crate::waypoints::Waypoint;
use crate::world::{ClassNav, World};

const MAX_SIGHT_LINES: usize = 32;
const MAX_PROBLEMS: usize = 500;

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
        let points = link_curve(graph.pos(from), graph.pos(to), link.movement.kind());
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
        let touching = graph.open_and_closed_links_touching(*id);
        if touching.iter().all(|(.., link)| link.is_closed) && graph.len() > 1 {
            list.add(Style::Triangle.pen("waypoint with no links", palette::WARNING), [*pos]);
        }
        let (links, incoming): (Vec<_>, Vec<_>) = touching.into_iter().partition(|(from, ..)| from == id);
        let [links, incoming] = [links, incoming].map(|links| {
            let rows = links.into_iter().map(|(from, to, link)| {
                (if from == *id { to.0 } else { from.0 }, link.movement.kind(), link.is_closed)
            });
            rows.collect::<Vec<_>>()
        });
        let at = class_nav.physics().level.frame.format_position(*pos);
        let pos = list.axes.to_page(*pos);
        waypoints.push(
            json!({ "id": id.0, "pos": pos, "at": at, "tags": tags, "links": links, "incoming": incoming }),
        );
    }
    list.add(
        Style::Dot.pen("deleted, and not generated again", palette::CLOSED),
        graph.deleted().iter().map(|spot| spot.pos()),
    );
    json!({
        "waypoints": waypoints,
        "links": graph.link_count(),
        "closed": graph.closed_count(),
        "lastId": graph.last_id(),
    })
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
