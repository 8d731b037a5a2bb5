//! A game with a loop and physics of its own, whose guards Waypost steers: `cargo run --example chase`.

use waypost::{Body, Error, NewBot, Options, Point, World};

/// The west, north, east and south of each wall. Y is up.
const WALLS: [[f64; 4]; 2] = [[9.0, 0.0, 10.0, 15.0], [19.0, 5.0, 20.0, 20.0]];
const TREASURE: Point = [27.0, 0.0, 17.0];
const HALF_WIDTH: f64 = 0.3;
/// The share of the way to its wanted velocity that a guard goes in a second.
const AGILITY: f64 = 12.0;

const SCRIPT: &str = "on('added', function(guard) guard:move_to(treasure(), { within = 1.5 }) end)";

struct Guard {
    body: Body,
    velocity: Point,
}

impl Guard {
    fn step(&mut self, wanted: Point, seconds: f64) {
        for axis in [0, 2] {
            self.velocity[axis] += (wanted[axis] - self.velocity[axis]) * (AGILITY * seconds).min(1.0);
            let mut next = self.body.pos;
            next[axis] += self.velocity[axis] * seconds;
            if is_in_wall(next) { self.velocity[axis] = 0.0 } else { self.body.pos = next }
        }
        self.body.velocity = Some(self.velocity);
    }
}

fn is_in_wall([x, _, z]: Point) -> bool {
    WALLS.iter().any(|&[west, north, east, south]| {
        (x - x.clamp(west, east)).hypot(z - z.clamp(north, south)) < HALF_WIDTH
    })
}

fn triangles() -> Vec<[Point; 3]> {
    let ring = |[west, north, east, south]: [f64; 4], y: f64| {
        [[west, y, north], [east, y, north], [east, y, south], [west, y, south]]
    };
    let sides = WALLS.into_iter().flat_map(|wall| {
        let (foot, top) = (ring(wall, 0.0), ring(wall, 3.0));
        [0, 1, 2, 3].map(|side| [foot[side], foot[(side + 1) % 4], top[(side + 1) % 4], top[side]])
    });
    sides.chain([ring([0.0, 0.0, 30.0, 20.0], 0.0)]).flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
}

/// Gives how far each guard ends from the treasure.
fn play() -> Result<Vec<f64>, Error> {
    let mut world = World::from_triangles("chase", &triangles(), Options::default())?;
    world.generate()?;
    world.add_function("treasure", |_| Ok(TREASURE.to_vec().into()))?;
    world.eval(SCRIPT)?;
    let mut guards = Vec::new();
    for pos in [[2.0, 0.0, 2.0], [5.0, 0.0, 18.0], [15.0, 0.0, 12.0]] {
        guards.push(Guard { body: Body::new(world.add_bot(NewBot::at(pos))?, pos), velocity: [0.0; 3] });
    }
    for frame in 0..1200 {
        let seconds = [0.016, 0.009, 0.033][frame % 3];
        let bodies: Vec<_> = guards.iter().map(|guard| guard.body).collect();
        for (guard, intent) in guards.iter_mut().zip(world.tick(seconds, &bodies)?) {
            guard.step(intent.velocity, seconds);
        }
    }
    Ok(guards
        .iter()
        .map(|guard| (guard.body.pos[0] - TREASURE[0]).hypot(guard.body.pos[2] - TREASURE[2]))
        .collect())
}

fn main() -> Result<(), Error> {
    play()?.into_iter().for_each(|distance| println!("a guard stands {distance:.1} m from the treasure"));
    Ok(())
}

#[test]
fn every_guard_arrives_by_the_games_own_positions() {
    let distances = play().unwrap();
    assert!(distances.len() == 3 && distances.iter().all(|&distance| distance < 2.0), "{distances:?}");
}
