//! A flat level of square tiles: a floor at height 0, and walls without end above it.

use std::hash::Hasher;

use glam::IVec2;

use super::collision::{Collision, Contents, Hull, earlier};
use super::faces::{Faces, runs, slab};
use super::strata::Strata;
use super::surface::{self, Barrier, Surface};
use crate::geometry::{Aabb, Bits, CellWalk, Cells, Contact, Vec2, Vec3, between};

pub struct Tiles {
    tiles: Cells,
    floor: Bits,
}

impl Tiles {
    pub fn new(origin: Vec2, side: f64, floor: Bits) -> Self {
        Self { tiles: Cells { origin, side, size: floor.size() }, floor }
    }

    fn is_wall(&self, tile: IVec2) -> bool {
        !self.floor.get(tile)
    }
}

impl Surface for Tiles {
    fn tiles(&self) -> Cells {
        self.tiles
    }

    fn cell(&self) -> f64 {
        self.tiles.side
    }

    fn barrier(&self, _: &Hull, tile: IVec2) -> Option<Barrier> {
        self.is_wall(tile).then_some(Barrier::Wall)
    }

    fn height(&self, _: &Hull, _: Vec2) -> f64 {
        0.0
    }
}

impl Collision for Tiles {
    fn bounds(&self) -> Aabb {
        Aabb {
            min: self.tiles.origin.extend(0.0),
            max: self.tiles.place(self.tiles.size.as_dvec2()).extend(0.0),
        }
    }

    fn faces(&self, visit: Faces) {
        for ([first, last], ()) in runs(self.floor.ones().map(|tile| (tile, ()))) {
            let [low, high] = [first, last + 1].map(|corner| self.tiles.place(corner.as_dvec2()));
            visit(&slab(low, high, 0.0), Contents::WALL);
        }
    }

    fn fingerprint(&self) -> u64 {
        let mut hash = fnv::FnvHasher::default();
        let Cells { origin, side, size } = self.tiles;
        for number in [origin.x, origin.y, side, f64::from(size.x)] {
            hash.write(&number.to_le_bytes());
        }
        between(IVec2::ZERO, size - 1).for_each(|tile| hash.write(&[u8::from(self.is_wall(tile))]));
        hash.finish()
    }

    fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        surface::sweep(self, hull, feet, motion, surface::meet_plane(0.0, hull, feet, motion))
    }

    fn fits(&self, hull: &Hull, feet: Vec3) -> bool {
        surface::fits(self, hull, feet)
    }

    fn hazards(&self, _: &Hull, _: Vec3) -> Contents {
        Contents::empty()
    }

    fn ray(&self, from: Vec3, to: Vec3) -> Option<Contact> {
        let motion = to - from;
        let floor = (to.z < -1e-9)
            .then(|| Contact { fraction: (from.z / -motion.z).clamp(0.0, 1.0), normal: Vec3::Z });
        // Ends are drawn in a little, so that one on a wall's face is not in the wall.
        let inset = motion.truncate().normalize_or_zero() * 1e-7;
        let mut previous: Option<IVec2> = None;
        let [start, end] = [from, to].map(|point| self.tiles.locate(point.truncate()));
        for (tile, fraction) in CellWalk::new(start + inset, end - inset) {
            let last = previous.replace(tile).unwrap_or(tile);
            let beside = [IVec2::new(last.x, tile.y), IVec2::new(tile.x, last.y)];
            if self.is_wall(tile) || beside.iter().all(|&side| self.is_wall(side)) {
                let normal = (last - tile).as_dvec2().extend(0.0).normalize_or(-motion.normalize_or_zero());
                return Some(earlier(floor, Contact { fraction, normal }, motion));
            }
        }
        floor
    }

    fn strata(&self, hull: &Hull, strata: &mut Strata) {
        surface::strata(self, hull, strata);
    }

    fn surface(&self) -> Option<&dyn Surface> {
        Some(self)
    }
}
