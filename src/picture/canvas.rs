//! A picture as plain shapes, in pixels, for either format to render.

use super::palette::{self, Color};
use crate::geometry::Vec2;

#[derive(Clone, Copy)]
pub struct Rect {
    pub corner: Vec2,
    pub size: Vec2,
}

pub enum Drawable {
    /// Drawn without anti-aliasing, so that no seam shows between neighbours.
    Rects(Vec<Rect>),
    Line {
        points: Vec<Vec2>,
        width: f64,
        opacity: f64,
    },
    Polygon(Vec<Vec2>),
    Disc {
        center: Vec2,
        radius: f64,
    },
    /// `start` is on the baseline.
    Text {
        start: Vec2,
        text: String,
        size: f64,
    },
}

pub struct Canvas {
    pub size: Vec2,
    pub drawables: Vec<(Drawable, Color)>,
}

impl Canvas {
    /// The width of a letter, as a share of the text's size. The font is monospaced.
    pub const LETTER_WIDTH: f64 = 0.6;

    pub fn new(size: Vec2) -> Self {
        let mut canvas = Self { size: size.ceil(), drawables: Vec::new() };
        canvas.rects(vec![Rect { corner: Vec2::ZERO, size: canvas.size }], palette::BACKGROUND);
        canvas
    }

    pub fn rects(&mut self, rects: Vec<Rect>, color: Color) {
        self.drawables.push((Drawable::Rects(rects), color));
    }

    pub fn line(&mut self, points: impl Into<Vec<Vec2>>, width: f64, opacity: f64, color: Color) {
        self.drawables.push((Drawable::Line { points: points.into(), width, opacity }, color));
    }

    pub fn polygon(&mut self, corners: Vec<Vec2>, color: Color) {
        self.drawables.push((Drawable::Polygon(corners), color));
    }

    pub fn disc(&mut self, center: Vec2, radius: f64, color: Color) {
        self.drawables.push((Drawable::Disc { center, radius }, color));
    }

    pub fn diamond(&mut self, center: Vec2, radius: f64, color: Color) {
        let corners = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|corner| center + corner * radius);
        self.polygon(corners.into(), color);
    }

    /// The sign of an error.
    pub fn cross(&mut self, center: Vec2, color: Color) {
        for arm in [Vec2::new(7.0, 7.0), Vec2::new(7.0, -7.0)] {
            self.line([center - arm, center + arm], 3.5, 1.0, color);
        }
    }

    /// The sign of a warning.
    pub fn triangle(&mut self, center: Vec2, color: Color) {
        self.arrowhead(center - Vec2::Y * 8.0, Vec2::NEG_Y, 14.0, color);
    }

    pub fn arrowhead(&mut self, tip: Vec2, direction: Vec2, length: f64, color: Color) {
        let back = direction.normalize_or_zero() * -length;
        self.polygon(vec![tip, tip + back + back.perp() * 0.4, tip + back - back.perp() * 0.4], color);
    }

    pub fn text(&mut self, start: Vec2, text: &str, size: f64, color: Color) {
        let text = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).collect();
        self.drawables.push((Drawable::Text { start, text, size }, color));
    }
}
