//! What a panel draws over its floor: obstructions, the graph, routes, bots, and what a check found.

use super::canvas::Canvas;
use super::grid_layer::GridLayer;
use super::palette::{self, TeamColors};
use super::panel::Panel;
use super::subject::{Mark, PictureLayer, Subject, View};
use crate::geometry::{Vec2, Vec3};
use crate::trace::Figure;

// Things are labelled only when there are no more than so many of their kind.
const MAX_WAYPOINT_LABELS: usize = 80;
const MAX_PROBLEM_LABELS: usize = 40;
/// For places, and for bots.
const MAX_NAME_LABELS: usize = 20;
/// With more bots than this, their routes are left out.
const MAX_BOT_ROUTES: usize = 80;
const OTHER_STOREY_OPACITY: f64 = 0.25;

pub fn draw(panel: &Panel, canvas: &mut Canvas) {
    let shows_graph = panel.subject.view.layer == PictureLayer::Waypoints;
    draw_obstructions(panel, canvas);
    if let Some(grid) = panel.subject.grid() {
        GridLayer::new(panel.subject, &grid).draw(panel, canvas);
    }
    draw_trail(panel, canvas);
    if shows_graph {
        draw_links(panel, canvas);
    }
    draw_connections(panel, canvas);
    draw_routes(panel, canvas);
    draw_marks(panel, panel.subject.marks, canvas);
    draw_places(panel, canvas);
    if shows_graph {
        draw_waypoints(panel, canvas);
    }
    draw_bots(panel, canvas);
    draw_findings(panel, canvas);
}

fn draw_obstructions(panel: &Panel, canvas: &mut Canvas) {
    for obstruction in panel.subject.world.level.obstructions().all() {
        if obstruction.ground.start < panel.heights.end && obstruction.ground.end >= panel.heights.start {
            draw_obstruction(panel, &obstruction.footprint.outline(), canvas);
        }
    }
}

/// The edge is drawn too, since a fence has no area.
pub fn draw_obstruction(panel: &Panel, outline: &[Vec2], canvas: &mut Canvas) {
    let ring = panel.ring(outline);
    canvas.polygon(ring.clone(), palette::BUILDING);
    canvas.line(ring, 1.5, 1.0, palette::INK);
}

fn draw_connections(panel: &Panel, canvas: &mut Canvas) {
    let legs = panel.subject.world.connections().iter().map(|connection| connection.leg);
    for leg in legs.filter(|leg| panel.is_on_storey(leg.from) || panel.is_on_storey(leg.to)) {
        let (start, end) = (panel.pixel(leg.from), panel.pixel(leg.to));
        canvas.line([start, end], 1.5, 1.0, palette::link(leg.movement));
        canvas.arrowhead(end, end - start, 7.0, palette::link(leg.movement));
    }
}

fn draw_trail(panel: &Panel, canvas: &mut Canvas) {
    // A longer stride than this is a respawn.
    let max_stride = panel.subject.class_nav.class().speed / 2.0;
    let is_joined =
        |a: &Vec3, b: &Vec3| panel.is_on_storey(*a) && panel.is_on_storey(*b) && a.distance(*b) <= max_stride;
    for stretch in panel.subject.view.trail.chunk_by(is_joined).filter(|stretch| stretch.len() > 1) {
        let points: Vec<_> = stretch.iter().map(|&pos| panel.pixel(pos)).collect();
        canvas.line(points, 1.0, 0.45, palette::TRAIL);
    }
}

fn draw_links(panel: &Panel, canvas: &mut Canvas) {
    let graph = &panel.subject.class_nav.graph;
    for ((from, to), link) in graph.open_and_closed_links() {
        let ends = [graph.pos(from), graph.pos(to)];
        let is_two_way = graph.is_two_way((from, to));
        if !ends.iter().any(|&end| panel.is_on_storey(end)) || (is_two_way && from >= to) {
            continue;
        }
        let [start, end] = ends.map(|end| panel.pixel(end));
        let color = if link.is_closed { palette::CLOSED } else { palette::link(link.movement) };
        let opacity = if ends.iter().all(|&end| panel.is_on_storey(end)) { 0.8 } else { 0.45 };
        let bend = link.movement.aim_point().map(|point| panel.pixel(point));
        let points: Vec<_> = [start].into_iter().chain(bend).chain([end]).collect();
        canvas.line(points, 1.3, opacity, color);
        if !is_two_way && panel.is_on_storey(ends[0]) {
            let tail = bend.unwrap_or(start);
            let tip = tail.move_towards(end, (tail.distance(end) * 0.7).min(26.0));
            canvas.arrowhead(tip, end - tail, 8.0, color);
        }
    }
}

fn draw_routes(panel: &Panel, canvas: &mut Canvas) {
    let Subject { world, view: View { routes, .. }, .. } = panel.subject;
    let mut routes: Vec<_> = routes.iter().collect();
    if world.bots().count() <= MAX_BOT_ROUTES {
        routes.extend(world.bots().filter_map(|(_, bot)| Some(bot.route()?.0)));
    }
    for route in routes {
        for leg in route.stages.iter().map(|stage| stage.leg) {
            let (start, end) = (panel.pixel(leg.from), panel.pixel(leg.to));
            let is_on_storey = panel.is_on_storey(leg.from) || panel.is_on_storey(leg.to);
            let opacity = if is_on_storey { 1.0 } else { OTHER_STOREY_OPACITY };
            canvas.line([start, end], 3.5, opacity, palette::ROUTE);
            if is_on_storey && start.distance(end) > 30.0 {
                let tip = start.midpoint(end).move_towards(end, 7.0);
                canvas.arrowhead(tip, end - start, 14.0, palette::ROUTE);
            }
        }
        for pos in [route.start, route.end()].into_iter().filter(|&pos| panel.is_on_storey(pos)) {
            canvas.disc(panel.pixel(pos), 6.0, palette::ROUTE);
        }
    }
}

fn draw_waypoints(panel: &Panel, canvas: &mut Canvas) {
    let graph = &panel.subject.class_nav.graph;
    for waypoint in graph.waypoints().filter(|waypoint| panel.is_on_storey(waypoint.pos)) {
        canvas.disc(panel.pixel(waypoint.pos), 4.2, palette::BACKGROUND);
        canvas.disc(panel.pixel(waypoint.pos), 3.0, palette::INK);
        if graph.len() <= MAX_WAYPOINT_LABELS
            || panel.subject.view.routes.iter().any(|route| route.ids.contains(&waypoint.id))
        {
            panel.label(waypoint.pos, Vec2::new(6.0, -5.0), &waypoint.id.to_string(), palette::INK, canvas);
        }
    }
}

pub fn draw_places(panel: &Panel, canvas: &mut Canvas) {
    let places = &panel.subject.world.level.places;
    for place in places {
        let pos = panel.subject.class_nav.physics().snap_to_floor(place.pos).unwrap_or(place.pos);
        if panel.shows(pos) {
            canvas.diamond(panel.pixel(pos), 5.5, palette::PLACE);
            if places.len() <= MAX_NAME_LABELS {
                panel.label(pos, Vec2::new(8.0, 14.0), &place.name, palette::PLACE, canvas);
            }
        }
    }
}

pub fn draw_marks(panel: &Panel, marks: &[Mark], canvas: &mut Canvas) {
    for mark in marks {
        let color = mark.color.unwrap_or(palette::MARK);
        match &mark.figure {
            Figure::LineTo(end) if panel.is_on_storey(mark.pos) || panel.is_on_storey(*end) => {
                canvas.line([panel.pixel(mark.pos), panel.pixel(*end)], 3.0, 1.0, color);
            }
            Figure::Point if panel.is_on_storey(mark.pos) => canvas.disc(panel.pixel(mark.pos), 4.5, color),
            Figure::Text(text) if panel.is_on_storey(mark.pos) => {
                panel.label(mark.pos, Vec2::new(8.0, 4.0), text, color, canvas)
            }
            _ => {}
        }
    }
}

fn draw_bots(panel: &Panel, canvas: &mut Canvas) {
    let has_labels = panel.subject.world.bots().count() <= MAX_NAME_LABELS;
    let colors = TeamColors::new(panel.subject.world.bots().map(|(_, bot)| bot.team.as_deref()));
    for (_, bot) in panel.subject.world.bots().filter(|(_, bot)| panel.is_on_storey(bot.body.pos)) {
        let center = panel.pixel(bot.body.pos);
        let facing = (panel.pixel(bot.body.pos + bot.facing.extend(0.0)) - center).normalize_or_zero();
        let color = colors.of(bot.team.as_deref());
        if has_labels {
            canvas.disc(center, (bot.radius * panel.scale).max(9.0), palette::BACKGROUND);
            canvas.arrowhead(center + facing * 9.0, facing, 15.0, color);
            panel.label(bot.body.pos, Vec2::new(11.0, -9.0), &bot.name, palette::INK, canvas);
            continue;
        }
        // A crowd is drawn at its true size.

        let radius = (bot.radius * panel.scale).max(1.5);
        canvas.disc(center, radius, color);
        if radius >= 4.0 && bot.is_going() {
            canvas.arrowhead(center + facing * radius * 0.8, facing, radius * 1.2, palette::BACKGROUND);
        }
    }
}

fn draw_findings(panel: &Panel, canvas: &mut Canvas) {
    let Some(findings) = panel.subject.view.findings else { return };
    let uncovered = findings.uncovered.iter().filter(|&&pos| panel.shows(pos));
    canvas.rects(uncovered.map(|&pos| panel.dot(pos, 4.0)).collect(), palette::WARNING);
    for problem in findings.problems.iter().rev().filter(|problem| panel.is_on_storey(problem.pos)) {
        let center = panel.pixel(problem.pos);
        let color = if problem.kind.is_error() { palette::ERROR } else { palette::WARNING };
        if problem.kind.is_error() {
            canvas.cross(center, color);
        } else {
            canvas.triangle(center, color);
        }
        if findings.problems.len() <= MAX_PROBLEM_LABELS {
            panel.label(problem.pos, Vec2::new(10.0, 4.0), problem.kind.name(), color, canvas);
        }
    }
}
