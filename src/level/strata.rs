//! What a hull meets on each of a square of evenly spaced upright lines.

use glam::DVec4;
use smallvec::SmallVec;

use super::collision::Hull;
use crate::geometry::{Convex, Vec2, Vec3};

/// A run of heights on one line at which a hull's feet cannot, or should not, be.
#[derive(Clone, Copy, Debug)]
pub struct Stratum {
    pub bottom: f64,
    pub top: f64,
    /// Whether its top is safe and flat enough to stand on.
    pub is_floor: bool,
    pub hazard: bool,
}

pub struct Strata {
    first: Vec2,
    spacing: f64,
    pub side: usize,
    skin: f64,
    min_flatness: f64,
    /// Row by row.
    lines: Vec<SmallVec<[Stratum; 3]>>,
    shaft: Shaft,
}

/// A value that changes evenly from line to line.
#[derive(Clone, Copy)]
struct Ramp {
    first: f64,
    per_column: f64,
    per_row: f64,
}

/// A grown solid's planes. Of each kind the least binds, so `lefts` and `undersides` are negated.
#[derive(Default)]
struct Shaft {
    /// In columns.
    lefts: Vec<Ramp>,
    rights: Vec<Ramp>,
    /// In heights.
    flat_tops: Vec<Ramp>,
    steep_tops: Vec<Ramp>,
    undersides: Vec<Ramp>,
}

/// The least of the ramps, on four lines of a row at once.
#[inline]
fn least(ramps: &[Ramp], columns: DVec4, row: f64) -> DVec4 {
    let at = |ramp: &Ramp| columns * ramp.per_column + (ramp.first + row * ramp.per_row);
    ramps.iter().map(at).fold(DVec4::INFINITY, DVec4::min)
}

impl Strata {
    pub fn new(first: Vec2, spacing: f64, side: usize, hull: &Hull) -> Self {
        let (lines, shaft) = (vec![SmallVec::new(); side * side], Shaft::default());
        Self { first, spacing, side, skin: hull.skin, min_flatness: hull.min_flatness, lines, shaft }
    }

    pub fn spot(&self, column: usize, row: usize) -> Vec2 {
        self.first + Vec2::new(column as f64, row as f64) * self.spacing
    }

    /// Row by row, each with its lowest first.
    pub fn into_lines(mut self) -> Vec<SmallVec<[Stratum; 3]>> {
        self.lines.iter_mut().for_each(|line| line.sort_unstable_by(|a, b| a.bottom.total_cmp(&b.bottom)));
        self.lines
    }

    /// Most overlap one that is there already, and only widen it.
    #[inline]
    pub(super) fn add(&mut self, column: usize, row: usize, new: Stratum) {
        let (line, skin) = (&mut self.lines[row * self.side + column], self.skin);
        let overlaps = |known: &&mut Stratum| {
            (known.hazard == new.hazard) & (new.bottom < known.top - skin) & (known.bottom < new.top - skin)
        };
        let Some(known) = line.iter_mut().find(overlaps) else { return line.push(new) };
        let rise = new.top - known.top;
        known.is_floor = known.is_floor & (rise <= skin / 2.0) | new.is_floor & (rise > -skin / 2.0);
        known.top = if rise > 0.0 { new.top } else { known.top };
        known.bottom = if new.bottom < known.bottom { new.bottom } else { known.bottom };
    }

    /// Adds a solid that lies between two values of y, grown by a box whose centre is `lift` above the feet.
    pub(super) fn add_solid(
        &mut self,
        solid: &impl Convex,
        ys: [f64; 2],
        (half, lift): (Vec3, f64),
        hazard: bool,
    ) {
        let shaft = self.shaft_of(solid, half, lift);
        let [low, high] = [ys[0] - half.y, ys[1] + half.y].map(|y| (y - self.first.y) / self.spacing);
        for row in (low + 1.0) as usize..((high + 1.0) as usize).min(self.side) {
            let (y, side) = (row as f64, self.side as f64);
            let [left, right] = [&shaft.lefts, &shaft.rights].map(|walls| least(walls, DVec4::ZERO, y).x);
            let end = self.side.saturating_sub((side - right) as usize);
            for start in ((1.0 - left) as usize..end).step_by(4) {
                let columns = DVec4::new(0.0, 1.0, 2.0, 3.0) + start as f64;
                let [flat, steep, under] = [&shaft.flat_tops, &shaft.steep_tops, &shaft.undersides]
                    .map(|ramps| least(ramps, columns, y));
                let (bottoms, tops) = (-under, flat.min(steep));
                for lane in 0..(end - start).min(4) {
                    let (bottom, top, is_floor) =
                        (bottoms[lane], tops[lane], !hazard & (flat[lane] <= steep[lane]));
                    if bottom + self.skin < top {
                        self.add(start + lane, row, Stratum { bottom, top, is_floor, hazard });
                    }
                }
            }
        }
        self.shaft = shaft;
    }

    fn shaft_of(&mut self, solid: &impl Convex, half: Vec3, lift: f64) -> Shaft {
        let mut shaft = std::mem::take(&mut self.shaft);
        let Shaft { lefts, rights, flat_tops, steep_tops, undersides } = &mut shaft;
        [&mut *lefts, rights, flat_tops, steep_tops, undersides].into_iter().for_each(Vec::clear);
        solid.all_planes(|plane| {
            let (room, fall) = (-plane.clearance(self.first.extend(lift), half), plane.normal * self.spacing);
            let (kind, room, per_column, unit) = match plane.normal.z {
                up if up.abs() < 1e-6 => {
                    let walls = if fall.x < 0.0 { &mut *lefts } else { &mut *rights };
                    (walls, room - self.skin, 0.0, fall.x.abs().max(1e-30))
                }
                up if up < 0.0 => (&mut *undersides, room, -fall.x, -up),
                up if up < self.min_flatness => (&mut *steep_tops, room, -fall.x, up),
                up => (&mut *flat_tops, room, -fall.x, up),
            };
            kind.push(Ramp { first: room / unit, per_column: per_column / unit, per_row: -fall.y / unit });
            true
        });
        shaft
    }
}
