//! Crowds: two halves that are mixed together, and march through each other to opposite sides of a map.

use std::path::Path;
use std::process::Command;

use waypost::bench::{Bot, Goal, Order, PathGoal, PathOptions, Status, Vec3, Via, World};

use super::native::Peer;
use super::timing::{Row, compare, microseconds};

const SIDE: usize = 1024;
const BLOCK: usize = 8;
const RADIUS: f64 = 0.4;
const CELLS_PER_BOT: f64 = 6.0;
const WARM_UP_TICKS: usize = 30;
const TICKS: usize = 10;

struct Army {
    world: World,
    /// Each bot's start and goal.
    trips: Vec<[Vec3; 2]>,
}

impl Army {
    fn spawn(map: &Path, count: usize) -> Self {
        let mut world = super::open(map).world;
        let mut random = fastrand::Rng::with_seed(3);
        let center = Vec3::new(512.0, 512.0, 0.0);
        let span = (count as f64 * CELLS_PER_BOT).sqrt();
        let physics = world.classes[0].physics().clone();
        let grid = world.classes[0].nav.grid().unwrap();
        let goals = [4.0, 1020.0].map(|x| {
            let options = PathOptions { nearest: true, ..PathOptions::default() };
            let path =
                grid.path(Vec3::new(4.0, 4.0, 0.0).into(), &PathGoal::At(center.with_x(x).into()), &options);
            path.unwrap().points.last().unwrap().pos
        });
        let scatter = || center + Vec3::new(random.f64() - 0.5, random.f64() - 0.5, 0.0) * span;
        let rows = std::fs::read_to_string(map).unwrap();
        let rows: Vec<_> = rows.lines().skip(4).map(str::as_bytes).collect();
        let starts =
            std::iter::repeat_with(scatter).filter(|pos| rows[pos.y as usize][pos.x as usize] == b'.');
        let trips: Vec<_> =
            starts.zip(goals.into_iter().cycle()).take(count).map(<[Vec3; 2]>::from).collect();
        for &[start, _] in &trips {
            let mut bot = Bot::new(format!("#{}", world.next_bot_id().0), physics.clone(), start).unwrap();
            bot.radius = RADIUS;
            world.spawn(bot, 0, None);
        }
        Self { world, trips }
    }

    fn marching(map: &Path, count: usize) -> Self {
        let mut army = Self::spawn(map, count);
        let ids: Vec<_> = army.world.bots().map(|(id, _)| id).collect();
        for (id, &[_, goal]) in ids.into_iter().zip(&army.trips) {
            army.world
                .give_order(id, Order { via: Some(Via::Flow), ..Order::to(Goal::Position(goal.into())) });
        }
        army.run(WARM_UP_TICKS);
        army
    }

    fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.world.tick();
        }
    }

    /// The mean speed. Fails unless nearly all are moving, since a halted crowd is cheap.
    fn speed(&self) -> f64 {
        let moving = self.world.bots().filter(|(_, bot)| bot.status() == Status::Moving);
        assert!(moving.count() * 100 >= self.trips.len() * 99);
        self.world.bots().map(|(_, bot)| bot.body.velocity.length()).sum::<f64>() / self.trips.len() as f64
    }

    fn copied_to_detour(&self, map: &Path) -> Option<Peer> {
        let mut peer = Peer::start("detour_crowd", "librecast-dev", &["DetourCrowd", "Detour"])?;
        let physics = self.world.classes[0].physics();
        peer.tell(&format!("{} {BLOCK}", SIDE / BLOCK));
        for row in std::fs::read_to_string(map).unwrap().lines().skip(4).step_by(BLOCK) {
            peer.tell(&String::from_iter(row.chars().step_by(BLOCK)));
        }
        peer.tell(&format!("{} {RADIUS} {}", self.trips.len(), physics.class.speed));
        for [from, to] in &self.trips {
            peer.tell(&format!("{} {} {} {}", from.x, from.y, to.x, to.y));
        }
        peer.tell(&physics.tick.to_string());
        peer.ask(WARM_UP_TICKS);
        Some(peer)
    }
}

fn on_map<T>(work: impl FnOnce(&Path) -> T) -> T {
    work(&super::grids::blocks(tempfile::tempdir().unwrap().path(), SIDE))
}

pub fn beside_detour() -> Option<Vec<Row>> {
    on_map(|map| {
        let mut army = Army::marching(map, 10_000);
        let mut peer = army.copied_to_detour(map)?;
        let alone =
            compare("A tick of 10,000 bots", TICKS, || army.run(TICKS), "DetourCrowd", || peer.ask(TICKS));
        let all_cores = rayon::ThreadPoolBuilder::new().build().unwrap();
        let run_in_parallel = || all_cores.install(|| army.run(TICKS));
        let parallel =
            compare("The same, on all cores", TICKS, run_in_parallel, "DetourCrowd", || peer.ask(TICKS));
        let speeds = format!("Mean speeds of {:.2} and {:.2}", army.speed(), peer.ask(0));
        Some(vec![alone, parallel.with_note(speeds)])
    })
}

pub fn scaling() -> Option<Vec<Row>> {
    on_map(|map| Some(vec![tenfold(map, 1), tenfold(map, 5), asleep(map)]))
}

fn tenfold(map: &Path, thousands: usize) -> Row {
    let [mut few, mut many] = [1_000, 10_000].map(|count| Army::marching(map, thousands * count));
    let work = format!("A tick of {thousands},000 bots");
    let row = compare(&work, TICKS, || few.run(TICKS), "Ten times as many", || many.run(TICKS));
    row.with_note(format!("Mean speeds of {:.2} and {:.2}", few.speed(), many.speed()))
}

fn asleep(map: &Path) -> Row {
    let mut resting = Army::spawn(map, 10_000);
    let mut army = Army::marching(map, 10_000);
    resting.run(20 * WARM_UP_TICKS);
    assert!(!resting.world.is_busy());
    // With nobody at all awake, a tick does nothing.
    let scout = resting.world.bots().next().unwrap().0;
    let goal = resting.trips[0][1];
    resting.world.give_order(scout, Order { via: Some(Via::Flow), ..Order::to(Goal::Position(goal.into())) });
    compare(
        "A tick of 10,000, all asleep but one",
        TICKS,
        || resting.run(TICKS),
        "All moving",
        || army.run(TICKS),
    )
}

pub fn horde() {
    on_map(|map| {
        on_all_cores(map);
        memory(map);
    });
}

fn on_all_cores(map: &Path) {
    let mut army = Army::marching(map, 50_000);
    let mut times: Vec<_> = (0..300).map(|_| microseconds(&mut || army.run(1)) / 1e3).collect();
    times.sort_by(f64::total_cmp);
    println!(
        "a tick of 50,000 on all cores: median {:.1} ms, worst of 300 {:.1} ms; mean speed {:.2}",
        times[150],
        times[299],
        army.speed()
    );
}

/// The growth of a whole process's peak, with the bots' Lua objects and their fields.
fn memory(map: &Path) {
    let script = map.with_extension("lua");
    let [few, many] = [5_000, 55_000].map(|count| {
        let source = format!(
            "local army = {{}}
             for index = 1, {count} do
               army[index] = bots.spawn(level.random_point(), {{ radius = {RADIUS} }})
               if index % 1000 == 0 then wait() end
             end
             bots.head_for(army, army[1]:position())
             wait(2)"
        );
        std::fs::write(&script, source).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_waypost"));
        super::run_for_peak_memory(command.arg("run").arg(map).arg(&script).args(["--seconds", "5"]))
    });
    if let (Some(few), Some(many)) = (few, many) {
        println!("memory for each bot: {} bytes", (many - few) / 50_000);
    }
}
