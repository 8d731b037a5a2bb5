//! The level, and what scripts have put in it.

use serde_json::{Value, json};

use super::sketch::{Pen, Sketch, Style};
use crate::app::Session;
use crate::geometry::{Aabb, Vec3, offset_up};
use crate::level::Contents;
use crate::picture::{Color, Figure, Mark, palette};
use crate::world::World;

const STONE: Color = Color(0x88, 0x90, 0x9e);
const MAX_LABELS: usize = 2000;
/// The first that a face has decides.
const VEILS: [(Contents, &str, Color); 7] = [
    (Contents::CAUSTIC, "lava or slime", palette::VERY_DEAR),
    (Contents::HARMFUL, "harmful", palette::ERROR),
    (Contents::WATER, "water", palette::SHADOW_EDGE),
    (Contents::PAD, "jump pad", palette::INK),
    (Contents::TELEPORTER, "teleporter", Color(0x9d, 0x7b, 0xff)),
    (Contents::LADDER, "ladder", Color(0xc8, 0xb4, 0x8c)),
    (Contents::empty(), "see-through", palette::FAINT_INK),
];

pub fn level(session: &Session, is_for_recording: bool, sketch: &mut Sketch) -> Value {
    let (level, physics) = (&session.world.level, session.world.classes[0].physics());
    let (wall, mut extent) =
        (if level.render_mesh.is_empty() { Style::Solid } else { Style::Facade }, Aabb::EMPTY);
    level.faces(&mut |polygon, contents| {
        let veil = VEILS.iter().find(|(flag, ..)| contents.contains(*flag));
        match veil.filter(|(flag, ..)| !flag.is_empty() || !contents.contains(Contents::OPAQUE)) {
            Some(&(_, name, colour)) => sketch.polygon(Style::Veil.pen(name, colour), polygon),
            None => {
                extent = extent.union(Aabb::from_points(polygon.iter().copied()));
                sketch.polygon(wall.pen("", STONE), polygon);
            }
        }
    });
    for (index, mover) in level.fixtures.movers.iter().enumerate() {
        let pen = Pen { mover: Some(index), ..Style::Solid.pen("door or lift", palette::DEAR) };
        mover.shape.faces(&mut |polygon, _| sketch.polygon(pen, polygon));
    }
    for drawing in level.room.iter().flat_map(|room| &room.zone_shapes) {
        for polygon in drawing.holes.iter().chain([&drawing.outline]) {
            let corners = polygon.corners().iter().chain(polygon.corners().first());
            sketch.path(
                Style::Thread.pen("zone outline", palette::INK),
                &Vec::from_iter(corners.map(|corner| corner.extend(0.0))),
            );
        }
    }
    let places: Vec<_> =
        level.places.iter().map(|place| physics.stand(place.pos).unwrap_or(place.pos)).collect();
    sketch.add(Style::Diamond.pen("place", palette::PLACE), places.iter().copied());
    level.places.iter().zip(&places).for_each(|(place, &pos)| sketch.label(pos, &place.name, palette::PLACE));

    let (class, axes) = (&physics.class, sketch.axes);
    let extent = if extent.min.is_finite() && extent.size().min_element() >= 0.0 {
        extent
    } else {
        level.collision.bounds()
    };
    let corners = |bounds: Aabb| [bounds.min, bounds.max].map(|corner| axes.outward(corner));
    // A sky box can be far larger than the part that is played in.
    let played = Aabb::from_points(places.iter().copied()).expanded(Vec3::splat(6.0 * class.size()));
    let is_swamped = places.len() >= 8 && extent.size().length() > 1.5 * played.size().length();
    json!({
        "title": session.sources.level.file_name().unwrap_or_default().to_string_lossy(),
        "bounds": corners(extent),
        "interest": corners(if is_swamped { played } else { extent }),
        "slice": (!level.render_mesh.is_empty() && places.len() >= 8).then(|| axes.outward(offset_up(played.max, -3.5 * class.size()))[2]),
        "ground": axes.inward(Vec3::ZERO).z,
        "flat": level.tile_map().is_some(),
        "class": class.name,
        "classes": session.config.class_names(),
        "size": class.size(),
        "eye": physics.hull.eye_height,
        "forRecording": is_for_recording,
    })
}

pub fn obstructions(world: &World, sketch: &mut Sketch) {
    let tallest = 3.0 * world.classes[0].class().size();
    for site in world.level.obstructions_and_paints() {
        let outline = site.footprint.outline();
        let ring = |z: f64| Vec::from_iter(outline.iter().map(|corner| corner.extend(z)));
        if let Some(paint) = &site.paint {
            let name = if paint.cost < 1.0 { "cheap ground" } else { "dear ground" };
            palette::cost(paint.cost.into())
                .inspect(|&colour| sketch.polygon(Style::Tint.pen(name, colour), &ring(site.ground.end)));
            continue;
        }
        let height = if site.height < 100.0 * tallest { site.height } else { tallest };
        let (pen, foot, top) = (
            Style::Solid.pen("obstruction", palette::OBSTRUCTED),
            ring(site.ground.start),
            ring(site.ground.end + height),
        );
        sketch.polygon(pen, &top);
        for (a, b) in (0..top.len()).map(|a| (a, (a + 1) % top.len())) {
            sketch.polygon(pen, &[foot[a], foot[b], top[b], top[a]]);
            sketch.add(Style::Thread.pen("", palette::OBSTRUCTED), [top[a], top[b]]);
        }
    }
}

pub fn marks(marks: &[Mark], sketch: &mut Sketch) {
    for (age, Mark { pos, figure, colour, .. }) in marks.iter().rev().enumerate() {
        let colour = colour.unwrap_or(palette::MARK);
        match figure {
            Figure::Point => sketch.add(Style::Disc.pen("", colour), [*pos]),
            Figure::LineTo(end) => sketch.add(Style::Line.pen("", colour), [*pos, *end]),
            Figure::Text(text) if age < MAX_LABELS => sketch.label(*pos, text, colour),
            Figure::Text(_) => {}
        }
    }
}
