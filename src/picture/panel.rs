//! A level is sliced into storeys, so that few floors hide others. A panel is the part of a picture that shows one.

use std::ops::Range;

use super::canvas::{Canvas, Rect};
use super::palette::{self, Color};
use super::subject::Subject;
use crate::geometry::{Aabb, Vec2, Vec3};

const LABEL_SIZE: f64 = 12.0;

const MAX_CUTS: usize = 3;
/// A cut must uncover at least this share of the floor to be worth a panel.
const MIN_UNCOVERED_SHARE: f64 = 0.04;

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

    pub fn label(&self, pos: Vec3, offset: Vec2, text: &str, color: Color, canvas: &mut Canvas) {
        canvas.text(self.place_label(pos, offset, text).0, text, LABEL_SIZE, color);
    }

    /// A label on a dark ground, which can be read over anything.
    pub fn tag(&self, pos: Vec3, offset: Vec2, text: &str, color: Color, canvas: &mut Canvas) {
        let (start, width) = self.place_label(pos, offset, text);
        let ground = Rect {
            corner: (start - Vec2::new(2.0, LABEL_SIZE)).round(),
            size: Vec2::new(width, LABEL_SIZE).round() + 4.0,
        };
        canvas.rects(vec![ground], palette::BACKGROUND);
        canvas.text(start, text, LABEL_SIZE, color);
    }

    /// Where a label starts, and its width.
    fn place_label(&self, pos: Vec3, offset: Vec2, text: &str) -> (Vec2, f64) {
        let right = self.corner.x + self.extent.size().x * self.scale;
        let width = text.chars().count() as f64 * LABEL_SIZE * Canvas::LETTER_WIDTH;
        let mut start = self.pixel(pos) + offset;
        if start.x + width > right {
            start.x -= width + 2.0 * offset.x;
        }
        (start, width)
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

/// The heights of each storey, lowest first. A cut keeps `clearance` below the floor above it.
pub fn split_storeys(floor: &[Vec3], clearance: f64) -> Vec<Range<f64>> {
    let mut sorted = floor.to_vec();
    sorted.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)).then(a.z.total_cmp(&b.z)));
    let stacked = sorted.windows(2).filter(|pair| pair[0].truncate() == pair[1].truncate());
    let mut hidden: Vec<_> =
        stacked.map(|pair| pair[0].z..pair[1].z - clearance).filter(|gap| !gap.is_empty()).collect();

    let mut cuts = vec![f64::NEG_INFINITY, f64::INFINITY];
    for _ in 0..MAX_CUTS {
        let Some((cut, uncovered)) = best_cut(&hidden) else { break };
        if (uncovered as f64) < MIN_UNCOVERED_SHARE * floor.len() as f64 {
            break;
        }
        hidden.retain(|gap| !(gap.start < cut && cut <= gap.end));
        cuts.push(cut);
    }
    cuts.sort_by(f64::total_cmp);
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// The height that lies in the most gaps, and how many that is.
fn best_cut(gaps: &[Range<f64>]) -> Option<(f64, i64)> {
    let mut edges: Vec<_> = gaps.iter().flat_map(|gap| [(gap.start, 1), (gap.end, -1)]).collect();
    edges.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let counts = edges.into_iter().scan(0, |open, (height, change)| {
        let before = *open;
        *open += change;
        Some((height, before))
    });
    counts.max_by_key(|&(_, count)| count)
}
