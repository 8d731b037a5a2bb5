//! Small levels for the unit tests.

use std::sync::Arc;

use crate::body::Physics;
use crate::formats::config::Config;
use crate::formats::levels::read_level;
use crate::geometry::{Triangle, Vec3};
use crate::level::{Contents, Level, Solid, Solids};
use crate::nav::navcells::Navcells;
use crate::world::ClassNav;

pub fn at(x: f64, y: f64, z: f64) -> Vec3 {
    Vec3::new(x, y, z)
}

pub fn quad(corners: [Vec3; 4]) -> Vec<Triangle> {
    let [a, b, c, d] = corners;
    [[a, b, c], [a, c, d]].into_iter().filter_map(Triangle::new).collect()
}

pub fn block(min: Vec3, max: Vec3) -> Vec<Triangle> {
    let corner = |bits: u8| Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), max, min);
    let faces = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    faces.into_iter().flat_map(|face| quad(face.map(corner))).collect()
}

/// A floor twenty metres square, with its top at height 0.
pub fn floor() -> Vec<Triangle> {
    block(at(0.0, 0.0, -1.0), at(20.0, 20.0, 0.0))
}

pub fn mesh(parts: &[Vec<Triangle>]) -> Level {
    let solids = parts.iter().flatten().map(|&triangle| Solid::triangle(triangle, Contents::WALL)).collect();
    Level::new(Solids::new(solids), "human")
}

/// A grid map, in which `.` is floor and `@` is wall.
pub fn drawn(rows: &[&str]) -> Level {
    let text =
        format!("type octile\nheight {}\nwidth {}\nmap\n{}", rows.len(), rows[0].len(), rows.join("\n"));
    read_level(text.as_bytes(), "map", &Config::read("").unwrap(), &|_| unreachable!()).unwrap()
}

/// The physics of the level's default class, under the built-in settings.
pub fn physics(level: Level) -> Physics {
    let config = Config::read("").unwrap();
    let class = config.class(level.default_class).unwrap();
    Physics::new(Arc::new(level), class, 1.0 / config.sim.tick_rate)
}

pub fn class_nav(level: Level) -> ClassNav {
    ClassNav::new(Navcells::new(physics(level)).unwrap(), Config::read("").unwrap().nav_settings())
}

pub fn point_within(random: &mut fastrand::Rng, size: Vec3) -> Vec3 {
    at(random.f64(), random.f64(), random.f64()) * size
}

/// The floor, strewn with boxes of all heights, some of them overhead.
pub fn cluttered(random: &mut fastrand::Rng) -> Level {
    mesh(&clutter(random))
}

/// As [`cluttered`], with two ramps up to a deck that lies over half of the floor.
pub fn decked(random: &mut fastrand::Rng) -> Level {
    let ramp =
        |y: f64| quad([at(3.0, y, 0.0), at(10.0, y, 4.5), at(10.0, y + 3.0, 4.5), at(3.0, y + 3.0, 0.0)]);
    let mut parts = clutter(random);
    parts.extend([ramp(2.0), ramp(14.0), block(at(10.0, 0.0, 4.4), at(20.0, 20.0, 4.5))]);
    mesh(&parts)
}

fn clutter(random: &mut fastrand::Rng) -> Vec<Vec<Triangle>> {
    let boxes = (0..25).map(|index| {
        let corner = point_within(random, at(18.0, 18.0, if index % 4 == 0 { 3.0 } else { 0.0 }));
        block(corner, corner + point_within(random, at(3.0, 3.0, 1.2)) + 0.02)
    });
    boxes.chain([floor()]).collect()
}
