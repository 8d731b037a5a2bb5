//! Sending simulated bots between random spots, and measuring their routes against the navcells.

use super::{Problem, ProblemKind, Tally};
use crate::body::Move;
use crate::bots::crowd::Crowd;
use crate::bots::{Bot, Goal, Order, Status, Surroundings, Via};
use crate::geometry::{Vec3, round_for_display};
use crate::nav::grid::{PathGoal, PathOptions};
use crate::waypoints::{End, Router, RouterOptions};

const TRIPS: usize = 200;
/// A route is a problem if it is this many times as long as the path, and so many body widths longer.
const LONG_WAY: (f64, f64) = (1.5, 10.0);

/// Also gives the stretch of each route that a walk could stand in for.
pub fn make(
    router: Router,
    spots: &[Vec3],
    random: &mut fastrand::Rng,
    problems: &mut Vec<Problem>,
) -> (Tally, Vec<f64>) {
    let (frame, size) = (router.physics().level.frame, router.class().size());
    let (mut tally, mut stretches) = (Tally::default(), Vec::new());
    for _ in 0..TRIPS {
        let [Some(&from), Some(&to)] = [(); 2].map(|()| random.choice(spots)) else { break };
        let between = format!("from {} to {}", frame.format_position(from), frame.format_position(to));
        let route = router.route(End::Position(from), End::Position(to), &RouterOptions::default()).ok();
        if route
            .iter()
            .flat_map(|route| &route.stages)
            .any(|stage| matches!(stage.leg.movement, Move::Custom(_)))
        {
            continue;
        }
        let path =
            router.nav.grid().ok().and_then(|grid| {
                grid.path(from.into(), &PathGoal::At(to.into()), &PathOptions::default()).ok()
            });
        if let Some((length, shortest)) = route
            .as_ref()
            .zip(path.filter(|_| from != to))
            .map(|(route, path)| (route.length(), path.length()))
        {
            stretches.push(length / shortest);
            if length > LONG_WAY.0 * shortest && length > shortest + LONG_WAY.1 * size {
                let message = format!(
                    "the route {between} is {} long, where a walk is {}",
                    round_for_display(length),
                    round_for_display(shortest)
                );
                problems.push(Problem { kind: ProblemKind::Stretch, message, pos: from });
            }
        }
        tally.total += 1;
        match travel(router, from, to, 60.0 + 3.0 * route.map_or(0.0, |route| route.seconds())) {
            Ok(()) => tally.good += 1,
            // One problem says that the graph is empty.
            Err(_) if router.graph.is_empty() => {}
            Err((pos, why)) => problems.push(Problem {
                kind: ProblemKind::Trip,
                message: format!("a bot did not get {between}: {why}"),
                pos,
            }),
        }
    }
    stretches.sort_by(f64::total_cmp);
    (tally, stretches)
}

/// If it does not arrive: where it ended, and why.
fn travel(router: Router, from: Vec3, to: Vec3, seconds: f64) -> Result<(), (Vec3, String)> {
    let physics = router.physics().clone();
    let mut bot =
        Bot::new(String::new(), physics.clone(), from).map_err(|why| (from, why.message(from, &physics)))?;
    let order =
        Order { via: Some(Via::Waypoints), timeout: Some(seconds), ..Order::to(Goal::Position(to.into())) };
    let mut nobody = Crowd::default();
    bot.give_order(order, &Surroundings::new(router, &nobody));
    while bot.status().0 == Status::Moving {
        let bodies = [(&bot.physics, bot.body.pos)].into_iter();
        bot.physics.mover_times =
            bot.physics.mover_times.next(&physics.level.fixtures.movers, physics.tick, bodies);
        nobody.tick += 1;
        bot.tick(&Surroundings::new(router, &nobody));
    }
    match bot.status() {
        (Status::Arrived, _) => Ok(()),
        (status, reason) => Err((bot.body.pos, reason.unwrap_or(status.name()).into())),
    }
}
