//! Squads of eight on real levels, by each means, beside DetourCrowd.

use waypost::bench::Vec3;
use waypost::{NewBot, OrderOptions, Point, Via, World};

use super::navmesh::recast;
use super::scene::{Scene, for_peer};

const SQUADS: usize = 50;
const SIZE: usize = 8;
const MAX_SECONDS: f64 = 180.0;
const STEP: f64 = 0.25;
/// In body widths: how far apart a squad starts, and how near to its goal a bot has to end.
const SPACING: f64 = 1.2;
const RANGE: f64 = 5.0;
const SEED: u64 = 2027;
const MEANS: [Via; 4] = [Via::Waypoints, Via::Navmesh, Via::Grid, Via::Flow];
const MESHES: [&str; 4] = ["dungeon", "nav_test", "three-level", "undulating"];

struct Trip {
    starts: Vec<Vec3>,
    goal: Vec3,
}

/// Of the bots that had a route.
#[derive(Clone, Copy, Default)]
struct Tally {
    sent: usize,
    arrived: usize,
    dead: usize,
}

pub fn run() {
    let Some(maps) = super::data_files("nexuiz", "bsp") else { return };
    println!("| Levels | Means | Sent | Arrived | Dead |\n| --- | --- | --- | --- | --- |");
    report("Nexuiz", &maps, "nexuiz");
    report("Meshes", &MESHES.map(|name| format!("meshes/{name}.obj")), "human");
}

fn report(name: &str, levels: &[String], class: &str) {
    let mut tallies = [Tally::default(); MEANS.len()];
    let mut detour = Tally::default();
    for mut scene in levels.iter().filter_map(|level| Scene::open((level, class))) {
        scene.random.seed(SEED);
        let trips: Vec<_> = (0..SQUADS).map(|_| Trip::random(&mut scene)).collect();
        let mut world = scene.with_generated_graph(trips[0].goal);
        for (tally, via) in tallies.iter_mut().zip(MEANS) {
            trips.iter().for_each(|trip| trip.run(&mut world, &scene, via, tally));
        }
        if class == "human" {
            run_in_detour(&scene, &trips, &mut detour);
        }
    }
    let rows =
        MEANS.iter().map(|via| format!("{via:?}")).zip(tallies).chain([("DetourCrowd".into(), detour)]);
    for (means, Tally { sent, arrived, dead }) in rows.filter(|(_, tally)| tally.sent > 0) {
        println!("| {name} | {means} | {sent} | {:.2}% | {dead} |", 100.0 * arrived as f64 / sent as f64);
    }
}

impl Trip {
    /// The squad starts in a block, or as near to that as the walls allow.
    fn random(scene: &mut Scene) -> Self {
        let [from, goal] = [(); 2].map(|()| scene.random_floor_point());
        let spacing = SPACING * scene.physics.class.width;
        let start = |index: usize| {
            let place = from + Vec3::new((index % 3) as f64 - 1.0, (index / 3) as f64 - 1.0, 0.0) * spacing;
            scene
                .physics
                .level
                .frame
                .to_internal(scene.world.walk(scene.point(from), scene.point(place)).unwrap().end)
        };
        Self { starts: (0..SIZE).map(start).collect(), goal }
    }

    fn run(&self, world: &mut World, scene: &Scene, via: Via, tally: &mut Tally) {
        let squad: Vec<_> =
            self.starts.iter().map(|&pos| world.add_bot(NewBot::at(scene.point(pos))).unwrap()).collect();
        let mut options = OrderOptions::default();
        (options.via, options.timeout) = (Some(via), Some(MAX_SECONDS));
        world.group_head_for(&squad, scene.point(self.goal), options).unwrap();
        // A refusal that comes later is a bot that has lost its way, and counts against it.
        let first = world.tick(STEP, &[]).unwrap();
        let mut intents = first.clone();
        while intents.iter().any(|intent| intent.status == "moving") {
            intents = world.tick(STEP, &[]).unwrap();
        }
        let range = RANGE * scene.physics.class.width;
        let is_near = |pos: Point| scene.physics.level.frame.to_internal(pos).distance(self.goal) <= range;
        for (_, last) in first.iter().zip(intents).filter(|(first, _)| first.status != "no_route") {
            tally.sent += 1;
            tally.arrived += usize::from(last.status == "arrived" && last.pos.is_some_and(is_near));
            tally.dead += usize::from(last.status == "died");
        }
        squad.into_iter().for_each(|bot| world.remove_bot(bot).unwrap());
    }
}

/// Only the trips that Detour has a path for are sent.
fn run_in_detour(scene: &Scene, trips: &[Trip], tally: &mut Tally) -> Option<()> {
    let mut peer = recast(scene)?;
    let class = &scene.physics.class;
    let words = |pos: Vec3| for_peer(pos).map(|number| number.to_string()).join(" ");
    for Trip { starts, goal } in trips {
        if starts.iter().all(|&start| peer.ask(format!("trip {} {}", words(start), words(*goal))) >= 0.0) {
            peer.tell("squad");
            peer.tell_points(starts.iter().copied().map(for_peer));
            tally.sent += SIZE;
            tally.arrived +=
                peer.ask(format!("{} {} {} {MAX_SECONDS}", words(*goal), class.speed, RANGE * class.width))
                    as usize;
        }
    }
    Some(())
}
