//! A flat level of square tiles: a floor at height 0, and walls without end above it.

use std::hash::Hasher;

use glam::IVec2;

use super::collision::earlier;
use super::{Collision, Contents, Hull, Lattice, Stratum};
use crate::geometry::{Aabb, CellWalk, Contact, Convex, Plane, Vec2, Vec3};

const FLOOR: [Plane; 1] = [Plane { normal: Vec3::Z, distance: 0.0 }];

pub struct Tiles {
    size: IVec2,
    walls: Vec<bool>,
}

impl Tiles {
    /// `walls` holds whole rows of `width` tiles, starting at y = 0.
    pub fn new(width: usize, walls: Vec<bool>) -> Self {
        Self { size: IVec2::new(width as i32, (walls.len() / width) as i32), walls }
    }

    /// All that lies outside the map is wall.
    fn is_wall(&self, tile: IVec2) -> bool {
        let inside = tile.cmpge(IVec2::ZERO).all() && tile.cmplt(self.size).all();
        !inside || self.walls[tile.y as usize * self.size.x as usize + tile.x as usize]
    }

    fn walls_in(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = IVec2> {
        let [low, high] = [min, max].map(|corner| corner.floor().as_ivec2().clamp(-IVec2::ONE, self.size));
        (low.y..=high.y)
            .flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
            .filter(|&tile| self.is_wall(tile))
    }

    fn has_room(&self, hull: &Hull, spot: Vec2) -> bool {
        let half = (hull.half.truncate() - hull.skin).max(Vec2::ZERO);
        self.walls_in(spot - half, spot + half).next().is_none()
    }
}

fn sides(tile: IVec2) -> [Plane; 4] {
    let low = tile.as_dvec2();
    [(Vec3::X, low.x + 1.0), (-Vec3::X, -low.x), (Vec3::Y, low.y + 1.0), (-Vec3::Y, -low.y)]
        .map(|(normal, distance)| Plane { normal, distance })
}

impl Collision for Tiles {
    fn bounds(&self) -> Aabb {
        Aabb { min: Vec3::ZERO, max: self.size.as_dvec2().extend(0.0) }
    }

    fn fingerprint(&self) -> u64 {
        let mut hash = fnv::FnvHasher::default();
        hash.write(&self.size.x.to_le_bytes());
        self.walls.iter().for_each(|&wall| hash.write(&[u8::from(wall)]));
        hash.finish()
    }

    fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        let centre = hull.centre(feet);
        let reach = Aabb::around([centre, centre + motion]).grown(hull.half);
        self.walls_in(reach.min.truncate(), reach.max.truncate())
            .filter_map(|tile| sides(tile).sweep(centre, hull.half, motion, hull.skin))
            .chain(FLOOR.sweep(centre, hull.half, motion, hull.skin))
            .fold(None, |first, contact| Some(earlier(first, contact, motion)))
    }

    fn fits(&self, hull: &Hull, feet: Vec3) -> bool {
        feet.z >= -hull.skin && self.has_room(hull, feet.truncate())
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
        for (tile, fraction) in CellWalk::new(from.truncate() + inset, to.truncate() - inset) {
            let last = previous.replace(tile).unwrap_or(tile);
            let beside = [IVec2::new(last.x, tile.y), IVec2::new(tile.x, last.y)];
            if self.is_wall(tile) || beside.iter().all(|&side| self.is_wall(side)) {
                let normal = (last - tile).as_dvec2().extend(0.0).normalize_or(-motion.normalize_or_zero());
                return Some(earlier(floor, Contact { fraction, normal }, motion));
            }
        }
        floor
    }

    fn strata(&self, hull: &Hull, lattice: &Lattice, report: &mut dyn FnMut(usize, usize, Stratum)) {
        for row in 0..lattice.side {
            for column in 0..lattice.side {
                if self.has_room(hull, lattice.spot(column, row)) {
                    report(
                        column,
                        row,
                        Stratum { bottom: f64::NEG_INFINITY, top: 0.0, flatness: 1.0, hazard: false },
                    );
                }
            }
        }
    }
}
