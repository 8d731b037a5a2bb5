//! A scene as SVG.

use super::scene::{Color, Scene, Shape};
use crate::geometry::Vec2;

pub fn render(scene: &Scene) -> String {
    let Vec2 { x: width, y: height } = scene.size;
    let elements: String =
        scene.shapes.iter().map(|(shape, colour)| element(shape, *colour) + "\n").collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"Hack, monospace\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n{elements}</svg>\n"
    )
}

fn element(shape: &Shape, Color(red, green, blue): Color) -> String {
    let colour = format!("#{red:02x}{green:02x}{blue:02x}");
    let list = |points: &[Vec2]| {
        points.iter().map(|point| format!("{:.1},{:.1}", point.x, point.y)).collect::<Vec<_>>().join(" ")
    };
    match shape {
        Shape::Tiles(tiles) => {
            let tile = |(corner, size): &(Vec2, Vec2)| {
                format!("M{:.0} {:.0}h{:.0}v{:.0}h-{2:.0}z", corner.x, corner.y, size.x, size.y)
            };
            format!(
                r#"<path d="{}" fill="{colour}" shape-rendering="crispEdges"/>"#,
                tiles.iter().map(tile).collect::<String>()
            )
        }
        Shape::Line { points, width, opacity } => {
            format!(
                r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="{width}" opacity="{opacity}"/>"#,
                list(points)
            )
        }
        Shape::Polygon(points) => format!(r#"<polygon points="{}" fill="{colour}"/>"#, list(points)),
        Shape::Disc { center, radius } => {
            format!(r#"<circle cx="{:.1}" cy="{:.1}" r="{radius}" fill="{colour}"/>"#, center.x, center.y)
        }
        Shape::Text { start, text, size } => {
            let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            format!(
                r#"<text x="{:.1}" y="{:.1}" font-size="{size}" fill="{colour}">{text}</text>"#,
                start.x, start.y
            )
        }
    }
}
