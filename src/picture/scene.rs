//! A picture as plain shapes, in pixels, for either format to render.

use crate::geometry::Vec2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Color(pub u8, pub u8, pub u8);

impl Color {
    /// Reads `#rrggbb`.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6)?;
        let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
        Some(Self(red, green, blue))
    }
}

pub enum Shape {
    /// Corner and size. They are drawn without smoothing, so that they tile.
    Tiles(Vec<(Vec2, Vec2)>),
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

pub struct Scene {
    pub size: Vec2,
    pub shapes: Vec<(Shape, Color)>,
}

impl Scene {
    /// The width of a letter, as a share of the text's size. The font is monospaced.
    pub const LETTER_WIDTH: f64 = 0.6;

    pub fn new(size: Vec2) -> Self {
        let size = size.ceil();
        Self { size, shapes: vec![(Shape::Tiles(vec![(Vec2::ZERO, size)]), super::palette::PAPER)] }
    }

    pub fn tiles(&mut self, tiles: Vec<(Vec2, Vec2)>, colour: Color) {
        self.shapes.push((Shape::Tiles(tiles), colour));
    }

    pub fn line(&mut self, points: impl Into<Vec<Vec2>>, width: f64, opacity: f64, colour: Color) {
        self.shapes.push((Shape::Line { points: points.into(), width, opacity }, colour));
    }

    pub fn polygon(&mut self, corners: Vec<Vec2>, colour: Color) {
        self.shapes.push((Shape::Polygon(corners), colour));
    }

    pub fn disc(&mut self, center: Vec2, radius: f64, colour: Color) {
        self.shapes.push((Shape::Disc { center, radius }, colour));
    }

    pub fn diamond(&mut self, center: Vec2, radius: f64, colour: Color) {
        let corners = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|corner| center + corner * radius);
        self.polygon(corners.into(), colour);
    }

    pub fn arrowhead(&mut self, tip: Vec2, direction: Vec2, length: f64, colour: Color) {
        let back = direction.normalize_or_zero() * -length;
        self.polygon(vec![tip, tip + back + back.perp() * 0.4, tip + back - back.perp() * 0.4], colour);
    }

    pub fn text(&mut self, start: Vec2, text: &str, size: f64, colour: Color) {
        let text = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).collect();
        self.shapes.push((Shape::Text { start, text, size }, colour));
    }
}
