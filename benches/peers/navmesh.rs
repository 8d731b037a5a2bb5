//! The navmesh beside Recast and Detour, on real levels.

use waypost::bench::{FloorSampler, MeshOptions, NavMesh, Navcells, Vec3, session};
use waypost::{Obstruction, World};

use super::native::Peer;
use super::scene::{DUNGEON, LEVELS, Scene, for_peer};
use super::shortest::Shortest;
use super::timing::{Row, compare};

const TRIPS: usize = 2000;
/// The trips that are measured against the exact shortest, and those that get an obstruction.
const EXACT_TRIPS: usize = 100;
const OBSTRUCTED_TRIPS: usize = 100;
/// In body widths, the side of an obstruction.
const OBSTRUCTION_SIDE: f64 = 3.0;

type Trip = [[f64; 3]; 2];

pub fn recast(scene: &Scene) -> Option<Peer> {
    let mut peer =
        Peer::start("recast", "librecast-dev", &["Recast", "DetourCrowd", "Detour", "DetourTileCache"])?;
    let class = &scene.physics.class;
    peer.tell_points(scene.corners.iter().copied());
    peer.tell(&format!("{} {} {} {} {}", class.cell(), class.width, class.height, class.step, class.slope));
    Some(peer)
}

pub fn navcells() -> Option<Vec<Row>> {
    let scene = Scene::open(DUNGEON)?;
    let mut peer = recast(&scene)?;
    let extract = || {
        let navcells = Navcells::new(scene.physics.clone()).unwrap();
        navcells.floors.extract_within([[0, 0].into(), navcells.floors.cells.size - 1]);
        navcells
    };
    let floors = extract().floors;
    let cells = (0..floors.cells.size.y).flat_map(|y| (0..floors.cells.size.x).map(move |x| [x, y].into()));
    let ours = cells.map(|cell| floors.column(cell).len()).sum::<usize>();
    let theirs = peer.ask("erode");
    // To Waypost a triangle is solid from both sides, so it finds the roofs too.
    assert!((1.0..3.0).contains(&(ours as f64 / theirs)), "{ours} floors against {theirs}");
    let row = compare("Navcells from `dungeon.obj`", 1, extract, "Recast", || peer.ask("erode"));
    Some(vec![row.with_note(format!("{ours} floors against {theirs}"))])
}

pub fn building() -> Option<Vec<Row>> {
    let row = |level| {
        let scene = Scene::open(level)?;
        let mut peer = recast(&scene)?;
        let build = || {
            let mesh = NavMesh::new(Navcells::new(scene.physics.clone()).unwrap());
            mesh.islands().unwrap().all().iter().map(Vec::len).sum::<usize>()
        };
        let note = format!("{} polygons against {}", build(), peer.ask("build"));
        Some(
            compare(&format!("The navmesh of `{}`", scene.name), 1, build, "Recast", || peer.ask("build"))
                .with_note(note),
        )
    };
    Some(LEVELS.into_iter().filter_map(row).collect())
}

pub fn queries() -> Option<Vec<Row>> {
    Some(
        LEVELS
            .into_iter()
            .filter_map(|level| Some(Queries::new(Scene::open(level)?)?.rows()))
            .flatten()
            .collect(),
    )
}

/// One level, with trips that both sides can walk.
struct Queries {
    scene: Scene,
    peer: Peer,
    ends: Vec<[Vec3; 2]>,
    trips: Vec<Trip>,
    /// Detour's, seen from above.
    peer_lengths: Vec<f64>,
}

impl Queries {
    fn new(mut scene: Scene) -> Option<Self> {
        let mut peer = recast(&scene)?;
        let (mut ends, mut peer_lengths) = (Vec::new(), Vec::new());
        while ends.len() < TRIPS {
            let pair = [(); 2].map(|()| scene.random_floor_point());
            if session(&scene.world).world.classes[0]
                .nav
                .mesh
                .path(pair[0], pair[1], &MeshOptions::WALKS)
                .is_ok()
            {
                let length = peer.ask(format!(
                    "trip {}",
                    pair.map(for_peer)
                        .as_flattened()
                        .iter()
                        .map(f32::to_string)
                        .collect::<Vec<_>>()
                        .join(" ")
                ));
                if length >= 0.0 {
                    ends.push(pair);
                    peer_lengths.push(length);
                }
            }
        }
        let trips = ends.iter().map(|pair| pair.map(|end| scene.point(end))).collect();
        Some(Self { scene, peer, ends, trips, peer_lengths })
    }

    fn rows(mut self) -> Vec<Row> {
        let graph = self.scene.with_generated_graph(self.ends[0][0]);
        session(&graph).world.classes[0].route_cache.set_limit(0);
        let mut rows = vec![
            self.routes("navmesh", None),
            self.routes("waypoints", Some(&graph)),
            self.floors(),
            self.walks(),
        ];
        rows.extend([
            self.unreachable("navmesh", None),
            self.unreachable("waypoints", Some(&graph)),
            self.obstructions(),
        ]);
        rows
    }

    fn work(&self, work: &str) -> String {
        format!("{work}, `{}`", self.scene.name)
    }

    fn routes(&mut self, means: &str, with_graph: Option<&World>) -> Row {
        let world = with_graph.unwrap_or(&self.scene.world);
        let frame = self.scene.physics.level.frame;
        let across =
            |&[a, b]: &[[f64; 3]; 2]| (frame.to_internal(b) - frame.to_internal(a)).truncate().length();
        let length = |&[from, to]: &Trip| {
            world.route(from, to).unwrap().points.array_windows().map(across).sum::<f64>()
        };
        let ratio = self.trips.iter().map(length).sum::<f64>() / self.peer_lengths.iter().sum::<f64>();
        let mut note = format!("{ratio:.3} times as long as Detour's");
        if with_graph.is_none() {
            note += &format!("; walks are {:.4} times the shortest", self.over_shortest());
        }
        let work = self.work(&format!("A route by {means}"));
        compare(
            &work,
            TRIPS,
            || self.trips.iter().map(length).sum::<f64>(),
            "Detour",
            || self.peer.ask("route"),
        )
        .with_note(note)
    }

    /// The mean ratio of a walk's length to the exact shortest.
    fn over_shortest(&self) -> f64 {
        let mesh = &session(&self.scene.world).world.classes[0].nav.mesh;
        let mut shortest = Shortest::new(mesh.tiles(), self.ends.iter().map(|pair| pair[0]));
        let ratios = self.ends[..EXACT_TRIPS].iter().map(|&[from, to]| {
            let legs = mesh.path(from, to, &MeshOptions::WALKS).unwrap().legs;
            let length: f64 = legs.iter().map(|leg| (leg.to - leg.from).truncate().length()).sum();
            length / shortest.length(from, to, length)
        });
        ratios.sum::<f64>() / EXACT_TRIPS as f64
    }

    fn floors(&mut self) -> Row {
        let ours = || self.trips.iter().filter_map(|trip| self.scene.world.floor(trip[0])).count();
        assert_eq!((ours(), self.peer.ask("floor")), (TRIPS, TRIPS as f64));
        compare(&self.work("The floor under a point"), TRIPS, ours, "`findNearestPoly`", || {
            self.peer.ask("floor")
        })
    }

    fn walks(&mut self) -> Row {
        let ours = || {
            self.trips
                .iter()
                .filter(|&&[from, to]| self.scene.world.walk(from, to).unwrap().has_arrived)
                .count()
        };
        let note = format!("{} arrive against {}", ours(), self.peer.ask("walk"));
        let work = self.work("A straight walk");
        compare(&work, TRIPS, ours, "`findNearestPoly` and `raycast`", || self.peer.ask("walk"))
            .with_note(note)
    }

    /// From the trips' starts to floor that none of them leads to, beside the trips themselves.
    fn unreachable(&mut self, means: &str, with_graph: Option<&World>) -> Row {
        let world = with_graph.unwrap_or(&self.scene.world);
        let mut random = fastrand::Rng::with_seed(2);
        let mut hopeless = Vec::new();
        let everywhere = {
            let mesh = &session(world).world.classes[0].nav.mesh;
            FloorSampler::new(mesh.tiles(), mesh.islands().unwrap().all().concat())
        };
        while hopeless.len() < TRIPS {
            let goal =
                everywhere.sample(session(world).world.classes[0].nav.mesh.tiles(), &mut random).unwrap();
            let trip = [self.trips[hopeless.len()][0], self.scene.point(goal)];
            if world.route(trip[0], trip[1]).is_err() {
                hopeless.push(trip);
            }
        }
        let count =
            |trips: &[Trip]| trips.iter().filter(|&&[from, to]| world.route(from, to).is_ok()).count();
        compare(
            &self.work(&format!("No route by {means}")),
            TRIPS,
            || count(&hopeless),
            "A route",
            || count(&self.trips),
        )
    }

    /// Each obstruction is put at the next trip's start, and then taken away. A route follows each change.
    fn obstructions(&mut self) -> Row {
        let side = OBSTRUCTION_SIDE * self.scene.physics.class.width;
        let work = self.work("An obstruction comes or goes, and a route");
        let world = &mut self.scene.world;
        let ours = || {
            for &[[from, to], [site, _]] in self.trips[..=OBSTRUCTED_TRIPS].array_windows() {
                let id = world.obstruct(Obstruction::rectangle(site, side, side, 0.0)).unwrap();
                std::hint::black_box(world.route(from, to).is_ok());
                world.unobstruct(id);
                world.route(from, to).unwrap();
            }
        };
        let question = format!("obstruct {OBSTRUCTED_TRIPS} {side}");
        assert!(
            self.peer.ask(&question) >= 0.8 * OBSTRUCTED_TRIPS as f64,
            "the tile cache finds too few routes"
        );
        compare(&work, 2 * OBSTRUCTED_TRIPS, ours, "Detour's tile cache", || self.peer.ask(&question))
    }
}
