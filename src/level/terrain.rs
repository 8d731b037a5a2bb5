//! Rolling ground with water standing in it. Each tile is two triangles.
//!
//! A body's feet are on the ground under its middle, and no part of it is over a tile that is too
//! steep or too deep for it.

use std::hash::Hasher;

use glam::IVec2;

use super::collision::{Collision, Contents, Hull, earlier};
use super::faces::{Faces, slab};
use super::strata::Strata;
use super::surface::{self, Barrier, Surface};
use crate::geometry::{Aabb, CellWalk, Cells, Contact, Triangle, Vec2, Vec3, between};

/// A larger terrain is drawn more coarsely than it is.
const MOST_DRAWN_ACROSS: i32 = 512;
const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y];

pub struct Terrain {
    tiles: Cells,
    /// At the tiles' corners, so a row holds one more than there are tiles.
    heights: Vec<f32>,
    water: f64,
    cell: f64,
    highest: f64,
}

impl Terrain {
    /// `cells` is the number of navcells to the side of a tile.
    pub fn new(tiles: Cells, heights: Vec<f32>, water: f64, cells: u32) -> Self {
        let highest = heights.iter().copied().map(f64::from).fold(water, f64::max);
        Self { tiles, heights, water, cell: tiles.side / f64::from(cells), highest }
    }

    fn corner_heights(&self, tile: IVec2) -> [f64; 4] {
        let across = self.tiles.size.x as usize + 1;
        CORNERS.map(|corner| {
            let at = (tile + corner).as_usizevec2();
            f64::from(self.heights[at.y * across + at.x])
        })
    }

    /// Each goes anticlockwise, seen from above.
    fn triangles(&self, tile: IVec2) -> [[Vec3; 3]; 2] {
        let heights = self.corner_heights(tile);
        let corner =
            |index: usize| self.tiles.place((tile + CORNERS[index]).as_dvec2()).extend(heights[index]);
        [[0, 1, 2].map(corner), [0, 2, 3].map(corner)]
    }

    fn rises_to(&self, tile: IVec2, height: f64) -> bool {
        self.tiles.holds(tile) && self.corner_heights(tile).iter().any(|&corner| corner >= height)
    }

    fn ground(&self, point: Vec2) -> f64 {
        let tile = self.tiles.under(point).clamp(IVec2::ZERO, self.tiles.size - 1);
        let Vec2 { x, y } = (self.tiles.locate(point) - tile.as_dvec2()).clamp(Vec2::ZERO, Vec2::ONE);
        let [a, b, c, d] = self.corner_heights(tile);
        if x >= y { a + (b - a) * x + (c - b) * y } else { a + (c - d) * x + (d - a) * y }
    }
}

impl Surface for Terrain {
    fn tiles(&self) -> Cells {
        self.tiles
    }

    fn cell(&self) -> f64 {
        self.cell
    }

    fn barrier(&self, hull: &Hull, tile: IVec2) -> Option<Barrier> {
        let heights @ [a, b, c, d] = self.corner_heights(tile);
        let depths = heights.map(|height| self.water - height);
        if hull.draught > 0.0 {
            return depths.iter().any(|&depth| depth < hull.draught - hull.skin).then_some(Barrier::Shallows);
        } else if depths.iter().any(|&depth| depth > hull.wade + hull.skin) {
            return Some(Barrier::DeepWater);
        }
        let rise = Vec2::new(b - a, c - b).length_squared().max(Vec2::new(c - d, d - a).length_squared());
        let flatness = self.tiles.side / (self.tiles.side.powi(2) + rise).sqrt();
        (flatness < hull.min_flatness).then(|| Barrier::Steep(flatness.acos().to_degrees()))
    }

    fn height(&self, hull: &Hull, point: Vec2) -> f64 {
        if hull.draught > 0.0 { self.water } else { self.ground(point) }
    }

    fn is_wet(&self, point: Vec2) -> bool {
        self.ground(point) < self.water
    }
}

impl Collision for Terrain {
    fn bounds(&self) -> Aabb {
        Aabb { min: Vec3::ZERO, max: self.tiles.place(self.tiles.size.as_dvec2()).extend(self.highest) }
    }

    fn faces(&self, visit: Faces) {
        let stride = (self.tiles.size.max_element() - 1) / MOST_DRAWN_ACROSS + 1;
        for tile in between(IVec2::ZERO, (self.tiles.size - 1) / stride) {
            let points = CORNERS
                .map(|corner| self.tiles.place(((tile + corner) * stride).min(self.tiles.size).as_dvec2()));
            visit(&points.map(|point| point.extend(self.ground(point))), Contents::WALL);
        }
        if self.heights.iter().any(|&height| f64::from(height) < self.water) {
            visit(&slab(Vec2::ZERO, self.bounds().max.truncate(), self.water), Contents::WATER);
        }
    }

    fn fingerprint(&self) -> u64 {
        let mut hash = fnv::FnvHasher::default();
        for number in [f64::from(self.tiles.size.x), self.tiles.side, self.water] {
            hash.write(&number.to_le_bytes());
        }
        self.heights.iter().for_each(|height| hash.write(&height.to_le_bytes()));
        hash.finish()
    }

    fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        if hull.draught > 0.0 {
            return surface::sweep(
                self,
                hull,
                feet,
                motion,
                surface::meet_plane(self.water, hull, feet, motion),
            );
        }
        let reach = Aabb::around([feet, feet + motion]).grown(Vec3::splat(hull.skin));
        let ground = self
            .tiles
            .touching(reach.min.truncate(), reach.max.truncate())
            .filter(|&tile| self.rises_to(tile, reach.min.z))
            .flat_map(|tile| self.triangles(tile))
            .filter_map(|corners| land_on(corners, feet, motion, hull.skin));
        surface::sweep(self, hull, feet, motion, ground)
    }

    fn fits(&self, hull: &Hull, feet: Vec3) -> bool {
        surface::fits(self, hull, feet)
    }

    fn hazards(&self, _: &Hull, _: Vec3) -> Contents {
        Contents::empty()
    }

    fn ray(&self, from: Vec3, to: Vec3) -> Option<Contact> {
        let [start, end] = [from, to].map(|point| self.tiles.locate(point.truncate()));
        // A point far off the map would otherwise be walked to, tile by tile.
        let shares = clip(start, end, self.tiles.size.as_dvec2())?;
        let mut under = CellWalk::new(start.lerp(end, shares.0), start.lerp(end, shares.1))
            .map(|(tile, _)| tile)
            .filter(|&tile| self.rises_to(tile, from.z.min(to.z)));
        under.find_map(|tile| {
            let hits = self
                .triangles(tile)
                .into_iter()
                .filter_map(|corners| Triangle::new(corners)?.ray(from, to - from));
            hits.fold(None, |first, hit| Some(earlier(first, hit, to - from)))
        })
    }

    fn strata(&self, hull: &Hull, strata: &mut Strata) {
        surface::strata(self, hull, strata);
    }

    fn surface(&self) -> Option<&dyn Surface> {
        Some(self)
    }
}

/// Where a moving point goes down through a triangle.
fn land_on(corners: [Vec3; 3], point: Vec3, motion: Vec3, skin: f64) -> Option<Contact> {
    let [a, b, c] = corners;
    let normal = (b - a).cross(c - a).normalize();
    let (above, approach) = (normal.dot(point - a), -normal.dot(motion));
    if approach <= skin * 1e-6 || above - approach >= -skin / 4.0 {
        return None;
    }
    let fraction = (above / approach).max(0.0);
    let landing = (point + motion * fraction).truncate();
    let inside = |(from, to): (Vec3, Vec3)| {
        (to - from).truncate().normalize().perp_dot(landing - from.truncate()) >= -skin / 4.0
    };
    [(a, b), (b, c), (c, a)].into_iter().all(inside).then_some(Contact { fraction, normal })
}

/// The shares of a line that lie between the origin and `size`.
fn clip(from: Vec2, to: Vec2, size: Vec2) -> Option<(f64, f64)> {
    let span = to - from;
    let span = Vec2::select(span.cmpeq(Vec2::ZERO), Vec2::splat(1e-30), span);
    let (a, b) = ((-1e-9 - from) / span, (size + 1e-9 - from) / span);
    let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element().min(1.0));
    (enters <= leaves).then_some((enters, leaves))
}
