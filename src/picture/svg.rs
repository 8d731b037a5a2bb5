//! A canvas as SVG.

use super::canvas::{Canvas, Drawable, Rect};
use super::palette::Color;
use crate::geometry::Vec2;

pub fn render(canvas: &Canvas) -> String {
    let Vec2 { x: width, y: height } = canvas.size;
    let drawables: String =
        canvas.drawables.iter().map(|(drawable, color)| markup(drawable, *color) + "\n").collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"Hack, monospace\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n{drawables}</svg>\n"
    )
}

fn markup(drawable: &Drawable, color: Color) -> String {
    let color = color.to_hex();
    let list = |points: &[Vec2]| {
        points.iter().map(|point| format!("{:.1},{:.1}", point.x, point.y)).collect::<Vec<_>>().join(" ")
    };
    match drawable {
        Drawable::Rects(rects) => {
            let outline = |Rect { corner, size }: &Rect| {
                format!("M{:.0} {:.0}h{:.0}v{:.0}h-{2:.0}z", corner.x, corner.y, size.x, size.y)
            };
            let path: String = rects.iter().map(outline).collect();
            format!(r#"<path d="{path}" fill="{color}" shape-rendering="crispEdges"/>"#)
        }
        Drawable::Line { points, width, opacity } => {
            let stroke = format!(r#"stroke="{color}" stroke-width="{width}" opacity="{opacity}""#);
            format!(r#"<polyline points="{}" fill="none" {stroke}/>"#, list(points))
        }
        Drawable::Polygon(points) => format!(r#"<polygon points="{}" fill="{color}"/>"#, list(points)),
        Drawable::Disc { center, radius } => {
            format!(r#"<circle cx="{:.1}" cy="{:.1}" r="{radius}" fill="{color}"/>"#, center.x, center.y)
        }
        Drawable::Text { start: Vec2 { x, y }, text, size } => {
            let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            format!(r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" fill="{color}">{text}</text>"#)
        }
    }
}
