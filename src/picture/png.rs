//! A canvas as PNG.

use ab_glyph::{Font, FontRef, OutlineCurve, Point};
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

use super::canvas::{Canvas, Drawable, Rect};
use super::palette::Color;
use crate::geometry::Vec2;

/// `None` for a canvas with no area.
pub fn render(canvas: &Canvas) -> Option<Vec<u8>> {
    let mut pixmap = Pixmap::new(canvas.size.x as u32, canvas.size.y as u32)?;
    let font = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the font is built in");
    for &(ref drawable, Color(red, green, blue)) in &canvas.drawables {
        let mut paint = Paint::default();
        paint.set_color_rgba8(red, green, blue, 255);
        let filled = match drawable {
            Drawable::Rects(rects) => {
                paint.anti_alias = false;
                for Rect { corner, size } in rects {
                    let (corner, size) = (corner.as_vec2(), size.as_vec2());
                    if let Some(rect) = tiny_skia::Rect::from_xywh(corner.x, corner.y, size.x, size.y) {
                        pixmap.fill_rect(rect, &paint, Transform::identity(), None);
                    }
                }
                continue;
            }
            Drawable::Line { points, width, opacity } => {
                paint.set_color_rgba8(red, green, blue, (opacity * 255.0) as u8);
                let stroke = Stroke {
                    width: *width as f32,
                    line_cap: LineCap::Round,
                    line_join: LineJoin::Round,
                    ..Stroke::default()
                };
                if let Some(path) = polyline(points) {
                    pixmap.stroke_path(&path, &paint, &stroke, Transform::identity(), None);
                }
                continue;
            }
            Drawable::Polygon(points) => polyline(points),
            Drawable::Disc { center, radius } => {
                PathBuilder::from_circle(center.x as f32, center.y as f32, *radius as f32)
            }
            Drawable::Text { start, text, size } => text_outline(&font, *start, text, *size),
        };
        if let Some(path) = filled {
            pixmap.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
        }
    }
    Some(pixmap.encode_png().expect("any pixmap can be encoded"))
}

fn polyline(points: &[Vec2]) -> Option<Path> {
    let mut path = PathBuilder::new();
    path.move_to(points.first()?.x as f32, points.first()?.y as f32);
    for point in &points[1..] {
        path.line_to(point.x as f32, point.y as f32);
    }
    path.finish()
}

fn text_outline(font: &FontRef, start: Vec2, text: &str, size: f64) -> Option<Path> {
    let scale = size as f32 / font.units_per_em()?;
    let mut path = PathBuilder::new();
    for (index, letter) in text.chars().enumerate() {
        let left = (start.x + index as f64 * size * Canvas::LETTER_WIDTH) as f32;
        let pixel = |point: Point| (left + point.x * scale, start.y.round() as f32 - point.y * scale);
        let mut pen = None;
        for curve in font.outline(font.glyph_id(letter)).into_iter().flat_map(|outline| outline.curves) {
            let [from, first, second, to] = match curve {
                OutlineCurve::Line(a, b) => [a, a, b, b].map(pixel),
                OutlineCurve::Quad(a, b, c) => {
                    let control_point =
                        |end: Point| Point { x: (end.x + 2.0 * b.x) / 3.0, y: (end.y + 2.0 * b.y) / 3.0 };
                    [a, control_point(a), control_point(c), c].map(pixel)
                }
                OutlineCurve::Cubic(a, b, c, d) => [a, b, c, d].map(pixel),
            };
            if pen != Some(from) {
                path.move_to(from.0, from.1);
            }
            path.cubic_to(first.0, first.1, second.0, second.1, to.0, to.1);
            pen = Some(to);
        }
    }
    path.finish()
}
