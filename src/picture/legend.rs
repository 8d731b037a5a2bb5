//! The key and the scale bar under a picture.

use super::canvas::{Canvas, Rect};
use super::floor::TiledFloor;
use super::navmesh_layer::NavmeshLayer;
use super::palette::{self, Color};
use super::subject::{PictureLayer, Subject};
use crate::body::Move;
use crate::geometry::Vec2;

pub const HEIGHT: f64 = 36.0;
const TEXT_SIZE: f64 = 14.0;

const PAINTS: [(Color, &str); 11] = [
    (palette::IN_SIGHT, "in sight"),
    (palette::SHADOW_EDGE, "shadow's edge"),
    (palette::COMPUTED, "worked out"),
    (palette::CHEAP, "cheap"),
    (palette::COSTLY, "dear"),
    (palette::VERY_COSTLY, "10 or more"),
    (palette::TOO_TIGHT, "too tight"),
    (palette::OBSTRUCTED, "obstructed"),
    (palette::STEEP, "too steep"),
    (palette::WATER, "water"),
    (palette::DEEP_WATER, "too deep"),
];

pub enum Swatch {
    Cross,
    Triangle,
    Square,
    Dot,
    Diamond,
    /// A line of this width, in pixels.
    Line(f64),
}

/// `scale` is pixels to a unit.
pub fn draw(entries: Vec<(Swatch, Color, &str)>, start: Vec2, scale: f64, canvas: &mut Canvas) {
    let mut cursor = start;
    let caption = |cursor: Vec2, text: &str, canvas: &mut Canvas| {
        canvas.text(cursor + Vec2::new(8.0, 5.0), text, TEXT_SIZE, palette::FAINT_INK);
        cursor + Vec2::X * (text.len() as f64 * TEXT_SIZE * Canvas::LETTER_WIDTH + 32.0)
    };
    for (swatch, color, name) in entries {
        let end = cursor + Vec2::X * if matches!(swatch, Swatch::Line(_)) { 24.0 } else { 8.0 };
        match swatch {
            Swatch::Square => {
                let corner = (cursor - Vec2::new(3.0, 7.0)).round();
                canvas.rects(vec![Rect { corner, size: Vec2::splat(14.0) }], color);
            }
            Swatch::Cross => canvas.cross(cursor.midpoint(end), color),
            Swatch::Triangle => canvas.triangle(cursor.midpoint(end), color),
            Swatch::Dot => canvas.disc(cursor.midpoint(end), 3.5, color),
            Swatch::Diamond => canvas.diamond(cursor.midpoint(end), 5.5, color),
            Swatch::Line(width) => canvas.line([cursor, end], width, 1.0, color),
        }
        cursor = caption(end, name, canvas);
    }

    let length = 10f64.powi((240.0 / scale).log10().floor() as i32);
    let end = cursor + Vec2::X * length * scale;
    let tick = Vec2::Y * -5.0;
    canvas.line([cursor + tick, cursor, end, end + tick], 1.5, 1.0, palette::FAINT_INK);
    caption(end, &length.to_string(), canvas);
}

pub fn entries(
    subject: &Subject,
    floor: &TiledFloor,
    navmesh: &NavmeshLayer,
) -> Vec<(Swatch, Color, &'static str)> {
    let mut moves: Vec<_> = match subject.view.layer {
        PictureLayer::Navmesh => navmesh.links.iter().map(|link| link.movement).collect(),
        _ => subject.class_nav.graph.links().map(|(.., link)| link.movement).collect(),
    };
    moves.sort_by_key(|movement| {
        (Move::KINDS.iter().position(|&kind| kind == movement.kind()), movement.kind())
    });
    moves.dedup_by_key(|movement| movement.kind());
    let mut entries = Vec::new();
    match subject.view.layer {
        PictureLayer::Waypoints => {
            entries.push((Swatch::Dot, palette::INK, "waypoint"));
            for movement in moves {
                entries.push((Swatch::Line(2.0), palette::link(movement), movement.kind()));
            }
            if subject.class_nav.graph.closed_count() > 0 {
                entries.push((Swatch::Line(2.0), palette::CLOSED, "closed"));
            }
        }
        PictureLayer::Navmesh => {
            entries.push((Swatch::Line(1.2), palette::EDGE, "edge"));
            entries.push((Swatch::Line(0.8), palette::FAINT_INK, "portal"));
            entries.extend(
                moves
                    .into_iter()
                    .map(|movement| (Swatch::Line(1.2), palette::link(movement), movement.kind())),
            );
        }
        PictureLayer::Navcells => entries.push((Swatch::Square, palette::floor(0.5), "free")),
        PictureLayer::Zones => entries.push((Swatch::Line(3.0), palette::INK, "transition")),
        PictureLayer::Regions | PictureLayer::Costs | PictureLayer::Sight => {}
        PictureLayer::Arrows => entries.push((Swatch::Line(1.2), palette::EDGE, "straight at the goal")),
        PictureLayer::Portals => entries
            .extend([(Swatch::Line(1.2), palette::EDGE, "portal"), (Swatch::Dot, palette::INK, "gate")]),
        PictureLayer::Pov => entries.push((Swatch::Line(1.2), palette::EDGE, "edge")),
    }
    let painted =
        PAINTS.into_iter().filter(|&(color, _)| floor.tiles.iter().any(|tile| tile.paint == Some(color)));
    entries.extend(painted.map(|(color, name)| (Swatch::Square, color, name)));
    entries.push((Swatch::Diamond, palette::PLACE, "place"));
    if subject.view.findings.is_some() {
        entries.push((Swatch::Square, palette::ERROR, "error"));
        entries.push((Swatch::Square, palette::WARNING, "warning"));
    } else {
        entries.push((Swatch::Line(3.5), palette::ROUTE, "route"));
    }
    if !subject.view.trail.is_empty() {
        entries.push((Swatch::Line(1.0), palette::TRAIL, "the recorded walk"));
    }
    entries
}
