//! The part of a picture that shows one storey, and where a position in the level falls on it.

use std::ops::Range;

use super::palette::Color;
use super::scene::{Rect, Scene};
use super::subject::Subject;
use crate::geometry::{Aabb, Vec2, Vec3};

pub struct Panel<'a> {
    pub subject: &'a Subject<'a>,
    pub extent: Aabb,
    pub heights: Range<f64>,
    /// Pixels to a unit.
    pub scale: f64,
    /// The top left pixel.
    pub corner: Vec2,
}

impl Panel<'_> {
    pub fn pixel(&self, pos: Vec3) -> Vec2 {
        let down = if self.subject.world.level.is_y_down {
            pos.y - self.extent.min.y
        } else {
            self.extent.max.y - pos.y
        };
        self.corner + Vec2::new(pos.x - self.extent.min.x, down) * self.scale
    }

    pub fn is_on_storey(&self, pos: Vec3) -> bool {
        self.heights.contains(&pos.z)
    }

    /// Whether a position is on this storey, and inside the frame.
    pub fn shows(&self, pos: Vec3) -> bool {
        self.is_on_storey(pos) && self.extent.contains(pos.with_z(self.extent.min.z))
    }

    pub fn label(&self, pos: Vec3, offset: Vec2, text: &str, color: Color, scene: &mut Scene) {
        const SIZE: f64 = 12.0;
        let right = self.corner.x + self.extent.size().x * self.scale;
        let width = text.chars().count() as f64 * SIZE * Scene::LETTER_WIDTH;
        let mut start = self.pixel(pos) + offset;
        if start.x + width > right {
            start.x -= width + 2.0 * offset.x;
        }
        scene.text(start, text, SIZE, color);
    }

    /// A closed line through `corners`, in pixels.
    pub fn ring(&self, corners: &[Vec2]) -> Vec<Vec2> {
        corners.iter().chain(corners.first()).map(|corner| self.pixel(corner.extend(0.0))).collect()
    }

    /// A small square at a position, `side` pixels wide.
    pub fn dot(&self, pos: Vec3, side: f64) -> Rect {
        Rect { corner: self.pixel(pos).round() - (side / 2.0).floor(), size: Vec2::splat(side) }
    }

    /// The side that two neighbouring navcells share, `width` pixels thick.
    pub fn edge(&self, a: Vec3, b: Vec3, width: f64) -> Rect {
        let (a, b) = (self.pixel(a), self.pixel(b));
        let size = (b - a).perp().abs().ceil().max(Vec2::splat(width));
        Rect { corner: (a.midpoint(b) - size / 2.0).round(), size }
    }
}
