//! Recast's `dungeon.obj`, as Waypost and as its peers read it.

use std::path::PathBuf;

use waypost::bench::{Navcells, Vec3};

pub struct Dungeon {
    pub path: PathBuf,
    /// Three to a triangle, in the file's own axes.
    pub corners: Vec<[f32; 3]>,
    pub ground: Navcells,
    floor: Vec<Vec3>,
    random: fastrand::Rng,
}

impl Dungeon {
    pub fn open() -> Option<Self> {
        let path = super::data("meshes/dungeon.obj")?;
        let ground = super::open(&path).world.classes[0].nav.navcells.clone();
        let floor = ground.region(&[]).into_iter().map(|spot| ground.floors.pos(spot)).collect();
        let corners = corners_of(&std::fs::read_to_string(&path).unwrap());
        Some(Self { path, corners, ground, floor, random: fastrand::Rng::with_seed(1) })
    }

    /// On the main floor.
    pub fn random_spot(&mut self) -> Vec3 {
        self.floor[self.random.usize(..self.floor.len())]
    }

    pub fn outward(&self, point: Vec3) -> [f32; 3] {
        self.ground.physics.level.frame.to_external(point).map(|coordinate| coordinate as f32)
    }
}

/// The file holds only triangles.
fn corners_of(text: &str) -> Vec<[f32; 3]> {
    let rows = |keyword: &'static str| {
        let words =
            text.lines().filter_map(move |line| line.strip_prefix(keyword)).map(str::split_whitespace);
        words.map(|mut words| [(); 3].map(|()| words.next().unwrap().split('/').next().unwrap()))
    };
    let vertices: Vec<_> = rows("v ").map(|row| row.map(|word| word.parse().unwrap())).collect();
    rows("f ").flatten().map(|word| vertices[word.parse::<usize>().unwrap() - 1]).collect()
}
