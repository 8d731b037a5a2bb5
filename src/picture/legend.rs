//! The key and the scale bar under a picture.

use super::floor::Floor;
use super::scene::{Color, Scene};
use super::{Layer, Subject, palette};
use crate::body::Move;
use crate::geometry::Vec2;

pub const HEIGHT: f64 = 36.0;
const TEXT: f64 = 14.0;

const PAINTS: [(Color, &str); 11] = [
    (palette::IN_SIGHT, "in sight"),
    (palette::SHADOW_EDGE, "shadow's edge"),
    (palette::COMPUTED, "worked out"),
    (palette::CHEAP, "cheap"),
    (palette::DEAR, "dear"),
    (palette::VERY_DEAR, "10 or more"),
    (palette::TOO_TIGHT, "too tight"),
    (palette::OBSTRUCTED, "obstructed"),
    (palette::STEEP, "too steep"),
    (palette::WATER, "water"),
    (palette::DEEP_WATER, "too deep"),
];

enum Sample {
    Patch,
    Dot,
    Diamond,
    /// Of this width.
    Line(f64),
}

/// `scale` is pixels to a unit.
pub fn draw(subject: &Subject, floor: &Floor, start: Vec2, scale: f64, scene: &mut Scene) {
    let mut kinds: Vec<_> = subject.class_nav.graph.links().map(|(.., link)| link.movement).collect();
    kinds.sort_by_key(|by| (Move::KINDS.iter().position(|&kind| kind == by.kind()), by.kind()));
    kinds.dedup_by_key(|by| by.kind());
    let mut entries: Vec<(Sample, Color, &str)> = Vec::new();
    match subject.layer {
        Layer::Waypoints => {
            entries.push((Sample::Dot, palette::INK, "waypoint"));
            entries.extend(kinds.into_iter().map(|by| (Sample::Line(2.0), palette::link(by), by.kind())));
            if subject.class_nav.graph.closed_count() > 0 {
                entries.push((Sample::Line(2.0), palette::CLOSED, "closed"));
            }
        }
        Layer::Navcells => entries.push((Sample::Patch, palette::floor(0.5), "free")),
        Layer::Zones => entries.push((Sample::Line(3.0), palette::INK, "transition")),
        Layer::Regions | Layer::Costs | Layer::Sight => {}
        Layer::Arrows => entries.push((Sample::Line(1.2), palette::EDGE, "straight at the goal")),
        Layer::Portals => entries
            .extend([(Sample::Line(1.2), palette::EDGE, "portal"), (Sample::Dot, palette::INK, "gate")]),
        Layer::Pov => entries.push((Sample::Line(1.2), palette::EDGE, "edge")),
    }
    let painted =
        PAINTS.into_iter().filter(|&(colour, _)| floor.tiles.iter().any(|tile| tile.paint == Some(colour)));
    entries.extend(painted.map(|(colour, name)| (Sample::Patch, colour, name)));
    entries.push((Sample::Diamond, palette::PLACE, "place"));
    match subject.findings {
        Some(_) => entries
            .extend([(Sample::Patch, palette::ERROR, "error"), (Sample::Patch, palette::WARNING, "warning")]),
        None => entries.push((Sample::Line(3.5), palette::ROUTE, "route")),
    }
    entries.extend((!subject.trail.is_empty()).then_some((
        Sample::Line(1.0),
        palette::TRAIL,
        "the recorded walk",
    )));

    let mut at = start;
    let caption = |at: Vec2, text: &str, scene: &mut Scene| {
        scene.text(at + Vec2::new(8.0, 5.0), text, TEXT, palette::FAINT_INK);
        at + Vec2::X * (text.len() as f64 * TEXT * Scene::LETTER_WIDTH + 32.0)
    };
    for (sample, colour, name) in entries {
        let end = at + Vec2::X * if matches!(sample, Sample::Line(_)) { 24.0 } else { 8.0 };
        match sample {
            Sample::Patch => {
                scene.tiles(vec![((at - Vec2::new(3.0, 7.0)).round(), Vec2::splat(14.0))], colour)
            }
            Sample::Dot => scene.disc(at.midpoint(end), 3.5, colour),
            Sample::Diamond => scene.diamond(at.midpoint(end), 5.5, colour),
            Sample::Line(width) => scene.line([at, end], width, 1.0, colour),
        }
        at = caption(end, name, scene);
    }

    let length = 10f64.powi((240.0 / scale).log10().floor() as i32);
    let (end, tick) = (at + Vec2::X * length * scale, Vec2::Y * -5.0);
    scene.line([at + tick, at, end, end + tick], 1.5, 1.0, palette::FAINT_INK);
    caption(end, &format!("{length}"), scene);
}
