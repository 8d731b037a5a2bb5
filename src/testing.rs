//! Small levels for the unit tests.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use crate::body::Physics;
use crate::formats::config::Config;
use crate::formats::levels::read_level;
use crate::geometry::{Triangle, Vec2, Vec3};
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
    Level::new(Solids::new(solids).with_closed_solids(Vec::new()), "human")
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

/// The floor, which has no walls, with a random structure in each quarter: stairs, ramps, ledges or rims.
/// Half of them lie along the axes, and the rest at any angle.
pub fn random_architecture(random: &mut fastrand::Rng) -> Level {
    let mut parts = vec![floor()];
    for center in [(5.0, 5.0), (15.0, 5.0), (5.0, 15.0), (15.0, 15.0)].map(Vec2::from) {
        let build = [switchback_stairs, ramp_to_catwalk, ledges, rimmed_terrace][random.usize(..4)];
        let angle = if random.bool() { f64::from(random.u8(..4)) * FRAC_PI_2 } else { random.f64() * TAU };
        let place =
            |corner: Vec3| (center + Vec2::from_angle(angle).rotate(corner.truncate())).extend(corner.z);
        let triangles = build(random).into_iter().flatten();
        parts.push(triangles.filter_map(|triangle| Triangle::new(triangle.corners.map(place))).collect());
    }
    mesh(&parts)
}

fn between(random: &mut fastrand::Rng, low: f64, high: f64) -> f64 {
    low + random.f64() * (high - low)
}

/// One or two storeys, each of two flights with no rail between them. The treads may be open.
fn switchback_stairs(random: &mut fastrand::Rng) -> Vec<Vec<Triangle>> {
    let steps = random.u8(7..10);
    let tread = between(random, 0.26, 0.36);
    let rise = between(random, 0.16, 0.22);
    let thickness = if random.bool() { 0.05 } else { rise + 0.1 };
    let inner = between(random, 0.0, 0.2);
    let outer = inner + between(random, 1.0, 1.5);
    let end = tread * f64::from(steps) / 2.0;
    let mut parts = Vec::new();
    let mut z = 0.0;
    for side in [1.0, -1.0].repeat(random.usize(1..3)) {
        let mut add = |low: Vec3, high: Vec3| {
            let [a, b] = [low, high].map(|corner| corner * at(side, side, 1.0));
            parts.push(block(a.min(b), a.max(b)));
        };
        for step in 0..steps {
            let x = tread * f64::from(step) - end;
            z += rise;
            add(at(x, inner, z - thickness), at(x + tread, outer, z));
        }
        add(at(end, -outer, z - 0.1), at(end + 1.6, outer, z));
    }
    parts
}

/// A ramp with open sides, a landing, and a catwalk that leads back beside the ramp.
fn ramp_to_catwalk(random: &mut fastrand::Rng) -> Vec<Vec<Triangle>> {
    let top = between(random, 0.8, 3.6);
    let width = between(random, 0.8, 2.0);
    let gap = between(random, 0.0, 0.8);
    let catwalk = gap + between(random, 0.3, 1.2);
    vec![
        quad([at(-3.0, 0.0, 0.0), at(1.0, 0.0, top), at(1.0, width, top), at(-3.0, width, 0.0)]),
        block(at(1.0, -catwalk, top - 0.1), at(3.0, width, top)),
        block(at(-3.0, -catwalk, top - 0.1), at(1.0, -gap, top)),
    ]
}

/// Blocks side by side, whose tops differ by a little less or a little more than a step.
fn ledges(random: &mut fastrand::Rng) -> Vec<Vec<Triangle>> {
    let mut parts = Vec::new();
    for x in [-3.0, -1.5, 0.0, 1.5] {
        let mut top = 0.0;
        for y in [-3.0, -1.5, 0.0, 1.5] {
            top += between(random, 0.1, 0.55);
            parts.push(block(at(x, y, -0.5), at(x + 1.5, y + 1.5, top)));
        }
    }
    parts
}

/// A terrace with a step up to it, and a thin rim of any height along three sides.
fn rimmed_terrace(random: &mut fastrand::Rng) -> Vec<Vec<Triangle>> {
    let top = between(random, 0.3, 0.75);
    let half = between(random, 1.2, 2.5);
    let inner = half - between(random, 0.05, 0.4);
    let mut rim = |low: (f64, f64), high: (f64, f64)| {
        block(at(low.0, low.1, top - 0.1), at(high.0, high.1, top + between(random, 0.05, 0.7)))
    };
    vec![
        rim((inner, -half), (half, half)),
        rim((-half, inner), (inner, half)),
        rim((-half, -half), (inner, -inner)),
        block(at(-half, -half, -0.5), at(half, half, top)),
        block(at(-half - 0.4, -0.6, -0.5), at(-half, 0.6, top / 2.0)),
    ]
}
