//! Rasterizes solids into spans, as Recast's heightfield does, with two differences: each solid is first
//! expanded by the hull, so nothing needs eroding, and each column is sampled exactly, on one vertical line.
//!
//! Make an empty [`Spans`], fill it with `Collision::rasterize`, and read it with [`Spans::into_columns`].

use glam::DVec4;
use smallvec::SmallVec;

use super::hull::{BodyBox, Hull};
use crate::geometry::{Aabb, Convex, NEAR_ZERO, Vec2};

/// A plane whose normal has less z than this is vertical.
const MAX_VERTICAL_Z: f64 = 1e-6;
/// Merging only saves room, so a new span is tried against this many of the latest, however tall the column.
const MAX_MERGE_TRIES: usize = 8;

/// A range of heights in one column at which a hull's feet cannot, or should not, be.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub bottom: f64,
    pub top: f64,
    /// Whether the top is safe and flat enough to stand on.
    pub is_floor: bool,
    pub is_hazard: bool,
}

/// A square grid of columns, each with its spans. `x` and `y` index the columns.
pub struct Spans {
    /// The position of column (0, 0).
    origin: Vec2,
    spacing: f64,
    /// The number of columns along each side.
    pub(super) size: usize,
    skin: f64,
    min_normal_z: f64,
    /// In row-major order.
    columns: Vec<SmallVec<[Span; 3]>>,
    /// Kept between solids to save allocations.
    scratch: SolidLimits,
}

/// A plane, as a linear function of a column's `x` and `y`.
#[derive(Clone, Copy)]
struct Limit {
    at_origin: f64,
    per_x: f64,
    per_y: f64,
}

/// An expanded solid's planes, by kind. The minimum of each kind is the one that bounds the solid, so
/// `lefts` and `undersides` are negated.
#[derive(Default)]
struct SolidLimits {
    // Vertical planes, which give values of `x`.
    lefts: Vec<Limit>,
    rights: Vec<Limit>,
    // All other planes, which give heights.
    flat_tops: Vec<Limit>,
    steep_tops: Vec<Limit>,
    undersides: Vec<Limit>,
}

/// The minimum of the limits, for four columns of a row at once.
#[inline]
fn min_limit(limits: &[Limit], xs: DVec4, y: f64) -> DVec4 {
    let at = |limit: &Limit| xs * limit.per_x + (limit.at_origin + y * limit.per_y);
    limits.iter().map(at).fold(DVec4::INFINITY, DVec4::min)
}

impl Spans {
    pub fn new(origin: Vec2, spacing: f64, size: usize, hull: &Hull) -> Self {
        let columns = vec![SmallVec::new(); size * size];
        let scratch = SolidLimits::default();
        Self { origin, spacing, size, skin: hull.skin, min_normal_z: hull.min_normal_z, columns, scratch }
    }

    pub(super) fn position(&self, x: usize, y: usize) -> Vec2 {
        self.origin + Vec2::new(x as f64, y as f64) * self.spacing
    }

    /// The columns in row-major order, each with its lowest span first.
    pub fn into_columns(mut self) -> Vec<SmallVec<[Span; 3]>> {
        for column in &mut self.columns {
            column.sort_unstable_by(|a, b| a.bottom.total_cmp(&b.bottom));
        }
        self.columns
    }

    /// Adds a span to a column. A new span usually overlaps an old one, so this tries merging first.
    #[inline]
    pub(super) fn add(&mut self, x: usize, y: usize, new: Span) {
        let column = &mut self.columns[y * self.size + x];
        let recent = column.len().saturating_sub(MAX_MERGE_TRIES);
        let skin = self.skin;
        let overlaps = |old: &&mut Span| {
            (old.is_hazard == new.is_hazard) & (new.bottom < old.top - skin) & (old.bottom < new.top - skin)
        };
        let Some(old) = column[recent..].iter_mut().find(overlaps) else { return column.push(new) };
        // The higher top decides whether the span is a floor. If the tops are level, either can make it one.
        let rise = new.top - old.top;
        old.is_floor = old.is_floor & (rise <= skin / 2.0) | new.is_floor & (rise > -skin / 2.0);
        old.top = if rise > 0.0 { new.top } else { old.top };
        old.bottom = if new.bottom < old.bottom { new.bottom } else { old.bottom };
    }

    /// Adds the spans in which `body` would overlap a solid with these `bounds`.
    pub(super) fn add_solid(&mut self, solid: &impl Convex, bounds: Aabb, body: BodyBox, is_hazard: bool) {
        let limits = self.expanded_limits(solid, body);
        let low = (bounds.min.y - body.half_size.y - self.origin.y) / self.spacing;
        let high = (bounds.max.y + body.half_size.y - self.origin.y) / self.spacing;
        for y in (low + 1.0) as usize..((high + 1.0) as usize).min(self.size) {
            let left = min_limit(&limits.lefts, DVec4::ZERO, y as f64).x;
            let right = min_limit(&limits.rights, DVec4::ZERO, y as f64).x;
            let end = self.size.saturating_sub((self.size as f64 - right) as usize);
            for x in ((1.0 - left) as usize..end).step_by(4) {
                let xs = DVec4::new(0.0, 1.0, 2.0, 3.0) + x as f64;
                let flat = min_limit(&limits.flat_tops, xs, y as f64);
                let steep = min_limit(&limits.steep_tops, xs, y as f64);
                let bottoms = -min_limit(&limits.undersides, xs, y as f64);
                let tops = flat.min(steep);
                for lane in 0..(end - x).min(4) {
                    let is_floor = !is_hazard & (flat[lane] <= steep[lane]);
                    let span = Span { bottom: bottoms[lane], top: tops[lane], is_floor, is_hazard };
                    if span.bottom + self.skin < span.top {
                        self.add(x + lane, y, span);
                    }
                }
            }
        }
        self.scratch = limits;
    }

    fn expanded_limits(&mut self, solid: &impl Convex, body: BodyBox) -> SolidLimits {
        let mut limits = std::mem::take(&mut self.scratch);
        let SolidLimits { lefts, rights, flat_tops, steep_tops, undersides } = &mut limits;
        for kind in [&mut *lefts, rights, flat_tops, steep_tops, undersides] {
            kind.clear();
        }
        solid.all_planes(|plane| {
            // How far behind the plane the body is at the origin, and how much less with each column.
            let depth = -plane.clearance(self.origin.extend(body.center_height), body.half_size);
            let step = plane.normal * self.spacing;
            let (kind, depth, per_x, unit) = match plane.normal.z {
                up if up.abs() < MAX_VERTICAL_Z => {
                    let walls = if step.x < 0.0 { &mut *lefts } else { &mut *rights };
                    (walls, depth - self.skin, 0.0, step.x.abs().max(NEAR_ZERO))
                }
                up if up < 0.0 => (&mut *undersides, depth, -step.x, -up),
                up if up < self.min_normal_z => (&mut *steep_tops, depth, -step.x, up),
                up => (&mut *flat_tops, depth, -step.x, up),
            };
            kind.push(Limit { at_origin: depth / unit, per_x: per_x / unit, per_y: -step.y / unit });
            true
        });
        limits
    }
}
