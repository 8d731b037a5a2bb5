//! Recast's `dungeon.obj`, as Waypost and as its peers read it.

use std::path::PathBuf;

use waypost::bench::{Navcells, Vec3};

pub struct Dungeon {
    pub path: PathBuf,
    /// Three corners to a triangle, in the file's own axes.
    pub corners: Vec<[f32; 3]>,
    pub navcells: Navcells,
    floor: Vec<Vec3>,
    random: fastrand::Rng,
}

impl Dungeon {
    pub fn open() -> Option<Self> {
        let path = super::data("meshes/dungeon.obj")?;
        let navcells = super::open(&path).world.classes[0].nav.navcells.clone();
        let floor = navcells.region(&[]).into_iter().map(|spot| navcells.floors.pos(spot)).collect();
        let corners = read_corners(&std::fs::read_to_string(&path).unwrap());
        Some(Self { path, corners, navcells, floor, random: fastrand::Rng::with_seed(1) })
    }

    /// A point on the main floor.
    pub fn random_floor_point(&mut self) -> Vec3 {
        self.floor[self.random.usize(..self.floor.len())]
    }

    pub fn to_external(&self, point: Vec3) -> [f32; 3] {
        self.navcells.physics.level.frame.to_external(point).map(|coordinate| coordinate as f32)
    }
}

/// The file holds only triangles.
fn read_corners(text: &str) -> Vec<[f32; 3]> {
    let rows = |keyword: &'static str| {
        let words =
            text.lines().filter_map(move |line| line.strip_prefix(keyword)).map(str::split_whitespace);
        words.map(|mut words| [(); 3].map(|()| words.next().unwrap().split('/').next().unwrap()))
    };
    let vertices: Vec<_> = rows("v ").map(|row| row.map(|word| word.parse().unwrap())).collect();
    rows("f ").flatten().map(|word| vertices[word.parse::<usize>().unwrap() - 1]).collect()
}
