//! A canvas as SVG.

use super::canvas::{Canvas, Element, Rect};
use super::palette::Color;
use crate::geometry::Vec2;

pub fn render(canvas: &Canvas) -> String {
    let Vec2 { x: width, y: height } = canvas.size;
    let elements: String =
        canvas.elements.iter().map(|(element, color)| markup(element, *color) + "\n").collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"Hack, monospace\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n{elements}</svg>\n"
    )
}

fn markup(element: &Element, color: Color) -> String {
    let color = color.to_hex();
    let list = |points: &[Vec2]| {
        points.iter().map(|point| format!("{:.1},{:.1}", point.x, point.y)).collect::<Vec<_>>().join(" ")
    };
    match element {
        Element::Rects(rects) => {
            let outline = |Rect { corner, size }: &Rect| {
                format!("M{:.0} {:.0}h{:.0}v{:.0}h-{2:.0}z", corner.x, corner.y, size.x, size.y)
            };
            let path: String = rects.iter().map(outline).collect();
            format!(r#"<path d="{path}" fill="{color}" shape-rendering="crispEdges"/>"#)
        }
        Element::Line { points, width, opacity } => {
            let stroke = format!(r#"stroke="{color}" stroke-width="{width}" opacity="{opacity}""#);
            format!(r#"<polyline points="{}" fill="none" {stroke}/>"#, list(points))
        }
        Element::Polygon(points) => format!(r#"<polygon points="{}" fill="{color}"/>"#, list(points)),
        Element::Disc { center, radius } => {
            format!(r#"<circle cx="{:.1}" cy="{:.1}" r="{radius}" fill="{color}"/>"#, center.x, center.y)
        }
        Element::Text { start: Vec2 { x, y }, text, size } => {
            let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            format!(r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" fill="{color}">{text}</text>"#)
        }
    }
}
