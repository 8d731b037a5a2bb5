//! The level, and what scripts have put in it.

use serde_json::{Value, json};

use super::draw_list::{DrawList, Pen, Style};
use super::state::ViewerOptions;
use crate::app::Session;
use crate::body::Move;
use crate::geometry::{Aabb, Vec3, offset_up};
use crate::level::{Contents, MoverKind};
use crate::picture::{Color, Mark, palette};
use crate::trace::{Figure, Header, Site};
use crate::waypoints::Connection;

const STONE: Color = Color(0x88, 0x90, 0x9e);
const MAX_LABELS: usize = 2000;
/// With this many places, their bounds are taken for the playable part of a level.
const MIN_PLACES: usize = 8;
/// The name and colour of a face, by the first of these contents that it has.
const TRANSLUCENT: [(Contents, &str, Color); 8] = [
    (Contents::CAUSTIC, "lava or slime", palette::VERY_COSTLY),
    (Contents::HARMFUL, "harmful", palette::ERROR),
    (Contents::HURTING, "hurts, or keep out", palette::WARNING),
    (Contents::WATER, "water", palette::SHADOW_EDGE),
    (Contents::PAD, "jump pad", palette::INK),
    (Contents::TELEPORTER, "teleporter", Color(0x9d, 0x7b, 0xff)),
    (Contents::LADDER, "ladder", Color(0xc8, 0xb4, 0x8c)),
    (Contents::empty(), "see-through", palette::FAINT_INK),
];

pub fn level(session: &Session, options: ViewerOptions, list: &mut DrawList) -> Value {
    let level = &session.world.level;
    let physics = session.world.classes[0].physics();
    let wall = if level.render_mesh.is_empty() { Style::Solid } else { Style::OneSided };
    let mut extent = Aabb::EMPTY;
    level.faces(&mut |polygon, contents| {
        let look = TRANSLUCENT.iter().find(|(flag, ..)| contents.contains(*flag));
        match look.filter(|(flag, ..)| !flag.is_empty() || !contents.contains(Contents::OPAQUE)) {
            Some(&(_, name, color)) => list.polygon(Style::Translucent.pen(name, color), polygon),
            None => {
                extent = extent.union(Aabb::from_points(polygon.iter().copied()));
                list.polygon(wall.pen("", STONE), polygon);
            }
        }
    });
    let parts =
        level.fixtures.movers.iter().flat_map(|mover| mover.parts.iter().map(move |part| (mover, part)));
    for (index, (mover, part)) in parts.enumerate() {
        let pen = match mover.kind {
            MoverKind::Trigger => Style::Translucent.pen("trigger", palette::link(Move::Door)),
            MoverKind::Button => Style::Solid.pen("button", palette::link(Move::Door)),
            _ => Style::Solid.pen("moving fixture", palette::FIXTURE),
        };
        part.shape.faces(&mut |polygon, _| list.polygon(Pen { mover: Some(index), ..pen }, polygon));
    }
    for drawing in level.drawn_zones() {
        for polygon in drawing.holes.iter().chain([&drawing.outline]) {
            let corners = polygon.corners().iter().chain(polygon.corners().first());
            let corners: Vec<_> = corners.map(|corner| corner.extend(0.0)).collect();
            list.path(Style::ThinLine.pen("zone outline", palette::INK), &corners);
        }
    }
    let places: Vec<_> =
        level.places.iter().map(|place| physics.stand(place.pos).unwrap_or(place.pos)).collect();
    for (place, &pos) in level.places.iter().zip(&places) {
        list.add(Style::Diamond.pen("place", palette::PLACE), [pos]);
        list.label(pos, &place.name, palette::PLACE);
    }

    let class = &physics.class;
    let axes = list.axes;
    let is_valid = extent.min.is_finite() && extent.size().min_element() >= 0.0;
    let extent = if is_valid { extent } else { level.collision.bounds() };
    let corners = |bounds: Aabb| [bounds.min, bounds.max].map(|corner| axes.to_page(corner));
    // A sky box can be far larger than the part that is playable in.
    let playable = Aabb::from_points(places.iter().copied()).expanded(Vec3::splat(6.0 * class.size()));
    let has_sky_box = places.len() >= MIN_PLACES && extent.size().length() > 1.5 * playable.size().length();
    let has_roofs = !level.render_mesh.is_empty() && places.len() >= MIN_PLACES;
    json!({
        "title": session.sources.level.file_name().unwrap_or_default().to_string_lossy(),
        "bounds": corners(extent),
        "initial_view": corners(if has_sky_box { playable } else { extent }),
        "slice": has_roofs.then(|| axes.to_page(offset_up(playable.max, -3.5 * class.size()))[2]),
        "ground": axes.to_world(Vec3::ZERO).z,
        "flat": level.has_one_floor(),
        "class": class.name,
        "classes": session.config.class_names(),
        "size": class.size(),
        "eye": physics.hull.eye_height,
        "forRecording": options.is_for_recording,
    "kind": options.kind,
    })
}

/// Now, or at a time in the trace. A trace has no links of a script's own.
pub fn obstructions(session: &Session, time: Option<f64>, list: &mut DrawList) {
    let (world, trace) = (&session.world, session.tracer.trace());
    if let Some(time) = time {
        return trace.sites_at(time).for_each(|site| draw_site(site, &trace.header, list));
    }
    for Connection { leg, .. } in world.connections().iter() {
        for style in [Style::Line, Style::Arrow] {
            list.add(style.pen(leg.movement.kind(), palette::link(leg.movement)), [leg.from, leg.to]);
        }
    }
    for obstruction in world.level.obstructions_and_paints() {
        draw_site(&Site::of(&obstruction, &trace.header), &trace.header, list);
    }
}

fn draw_site(site: &Site, header: &Header, list: &mut DrawList) {
    let ring = |height: f64| {
        site.outline.iter().map(|&corner| offset_up(header.pos(corner), height)).collect::<Vec<_>>()
    };
    let ground = ring(site.rise.into());
    if let Some(cost) = site.cost {
        let name = if cost < 1.0 { "cheap ground" } else { "dear ground" };
        if let Some(color) = palette::cost(cost.into()) {
            list.polygon(Style::Tint.pen(name, color), &ground);
        }
        return;
    }
    let default_height = 3.0 * header.body_width;
    let height = Some(f64::from(site.height))
        .filter(|&height| height < 100.0 * default_height)
        .unwrap_or(default_height);
    let pen = Style::Solid.pen("obstruction", palette::OBSTRUCTED);
    let (bottom, top) = (ring(0.0), ring(f64::from(site.rise) + height));
    list.polygon(pen, &top);
    // Where the slice has taken the top off, this keeps the inside from looking like open floor.
    list.polygon(pen, &ring(f64::from(site.rise) + 0.1 * height.min(header.body_width)));
    for (a, b) in (0..top.len()).map(|a| (a, (a + 1) % top.len())) {
        list.polygon(pen, &[bottom[a], bottom[b], top[b], top[a]]);
        list.add(Style::ThinLine.pen("", palette::OBSTRUCTED), [top[a], top[b]]);
    }
}

/// Now, or at a time in the trace.
pub fn marks(session: &Session, time: Option<f64>, list: &mut DrawList) {
    let trace = session.tracer.trace();
    let traced: Option<Vec<_>> =
        time.map(|time| trace.marks_at(time).map(|mark| Mark::from_trace(mark, &trace.header)).collect());
    let marks = traced.as_deref().unwrap_or(session.marks.all());
    for (age, Mark { pos, figure, color, .. }) in marks.iter().rev().enumerate() {
        let color = color.unwrap_or(palette::MARK);
        match figure {
            Figure::Point => list.add(Style::Disc.pen("", color), [*pos]),
            Figure::LineTo(end) => list.add(Style::Line.pen("", color), [*pos, *end]),
            Figure::Text(text) if age < MAX_LABELS => list.label(*pos, text, color),
            Figure::Text(_) => {}
        }
    }
}
