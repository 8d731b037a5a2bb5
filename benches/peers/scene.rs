//! A real level, as Waypost and as its peers read it.

use std::path::{Path, PathBuf};
use std::process::Command;

use waypost::bench::{FloorSampler, Physics, Vec3, session};
use waypost::{Options, World};

/// Each level's file, and its class.
pub const DUNGEON: (&str, &str) = ("meshes/dungeon.obj", "human");
pub const LEVELS: [(&str, &str); 4] = [
    DUNGEON,
    ("meshes/nav_test.obj", "human"),
    ("nexuiz/toxic.bsp", "nexuiz"),
    ("large/Archipelago.obj", "human"),
];

pub struct Scene {
    pub name: String,
    pub path: PathBuf,
    /// It has no waypoints.
    pub world: World,
    pub physics: Physics,
    /// Three corners to a triangle, in the peers' axes.
    pub corners: Vec<[f32; 3]>,
    floor: FloorSampler,
    pub random: fastrand::Rng,
}

impl Scene {
    pub fn open((file, class): (&str, &str)) -> Option<Self> {
        let path = super::data(file)?;
        let world = World::open(&path, Options::default().class(class)).unwrap();
        let (physics, floor) = {
            let mesh = &session(&world).world.classes[0].nav.mesh;
            let physics = mesh.physics().clone();
            let spawns = physics.level.spawns().filter_map(|spawn| physics.stand(spawn.pos).ok());
            let floor = FloorSampler::new(mesh.tiles(), mesh.tiles().floor_around(spawns));
            (physics, floor)
        };
        let mut corners = Vec::new();
        physics.level.collision.geometry.faces(&mut |face, contents| {
            if contents.intersects(physics.hull.stopped_by) {
                corners.extend(face[1..].array_windows().flat_map(|&[b, c]| [face[0], b, c].map(for_peer)));
            }
        });
        let name = path.file_name()?.to_string_lossy().into();
        Some(Self { name, path, world, physics, corners, floor, random: fastrand::Rng::with_seed(1) })
    }

    /// A point on the floor round the spawns, or else on the largest floor.
    pub fn random_floor_point(&mut self) -> Vec3 {
        self.floor.sample(session(&self.world).world.classes[0].nav.mesh.tiles(), &mut self.random).unwrap()
    }

    /// Writes the graph of the floor that `start` leads to.
    pub fn generate(&self, start: Vec3, graph: &Path) {
        let start = self.point(start).map(|coordinate| coordinate.to_string()).join(",");
        let mut generate = Command::new(env!("CARGO_BIN_EXE_waypost"));
        generate.arg("generate").arg(&self.path).args([
            "--class",
            &self.physics.class.name,
            &format!("--from={start}"),
        ]);
        super::run_for_peak_memory(generate.arg("--waypoints").arg(graph));
    }

    pub fn with_generated_graph(&self, start: Vec3) -> World {
        let folder = tempfile::tempdir().unwrap();
        let graph = folder.path().join("graph.toml");
        self.generate(start, &graph);
        World::open(&self.path, Options::default().class(&self.physics.class.name).waypoints(graph)).unwrap()
    }

    /// In the level's own axes, as the public API takes it.
    pub fn point(&self, pos: Vec3) -> [f64; 3] {
        self.physics.level.frame.to_external(pos)
    }
}

/// The peers have Y up.
pub fn for_peer(pos: Vec3) -> [f32; 3] {
    [pos.x, pos.z, -pos.y].map(|coordinate| coordinate as f32)
}
