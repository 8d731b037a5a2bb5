//! The key and the scale bar under a picture.

use super::scene::Scene;
use super::{Colour, Subject, palette};
use crate::body::Move;
use crate::geometry::Vec2;

pub const HEIGHT: f64 = 36.0;
const TEXT: f64 = 14.0;

enum Sample {
    Dot,
    Diamond,
    /// Of this width.
    Line(f64),
}

/// `scale` is pixels to a unit.
pub fn draw(subject: &Subject, start: Vec2, scale: f64, scene: &mut Scene) {
    let kinds = [Move::Walk, Move::Drop { pace: 1.0 }, Move::Jump { pace: 1.0, run_up: 0.0 }];
    let mut entries: Vec<(Sample, Colour, &str)> = vec![(Sample::Dot, palette::INK, "waypoint")];
    entries.extend(kinds.map(|by| (Sample::Line(2.0), palette::link(by), by.kind())));
    entries.push((Sample::Diamond, palette::PLACE, "place"));
    entries.push((Sample::Line(3.5), palette::ROUTE, "route"));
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
