//! Sending simulated bots between random positions, and measuring their routes against the navmesh.

use super::problem::{Problem, ProblemKind, Tally};
use crate::body::{FixtureStates, Move, User};
use crate::bots::crowd::{Contact, Crowd, Neighbors};
use crate::bots::{Bot, BotContext, Goal, Order, PlanBudget, Status, Via};
use crate::geometry::{Vec3, round_for_display};
use crate::nav::mesh::MeshOptions;
use crate::nav::progress::ProgressCallback;
use crate::waypoints::{End, Router, RouterOptions};

const TRIPS: usize = 200;
/// A route is a problem if it is this many times as long as the path, and so many body widths longer.
const MAX_STRETCH: f64 = 1.5;
const MAX_EXTRA_WIDTHS: f64 = 10.0;
/// A bot is given this many seconds, and so many times its route's cost besides.
const MIN_TIMEOUT: f64 = 60.0;
const TIMEOUT_FACTOR: f64 = 3.0;

/// Counts the trips that arrive. Also gives the stretch of each route whose ends a walk joins.
pub fn run(
    router: Router,
    ends: &[Vec3],
    random: &mut fastrand::Rng,
    problems: &mut Vec<Problem>,
    progress: ProgressCallback,
) -> (Tally, Vec<f64>) {
    let frame = router.physics().level.frame;
    let max_extra = MAX_EXTRA_WIDTHS * router.class().size();
    let mut tally = Tally::default();
    let mut stretches = Vec::new();
    for _ in (0..TRIPS).take_while(|&done| progress(done, TRIPS).is_continue()) {
        let (Some(&from), Some(&to)) = (random.choice(ends), random.choice(ends)) else { break };
        let between = format!("from {} to {}", frame.format_position(from), frame.format_position(to));
        let route = router.route(End::Position(from), End::Position(to), &RouterOptions::default()).ok();
        let mut stages = route.iter().flat_map(|route| &route.stages);
        if stages.any(|stage| matches!(stage.leg.movement, Move::Custom(_))) {
            continue;
        }
        if let Some(route) = &route
            && from != to
            && let Ok(path) = router.nav.mesh.path(from, to, &MeshOptions::WALKS)
        {
            let (length, shortest) = (route.length(), path.length());
            stretches.push(length / shortest);
            if length > MAX_STRETCH * shortest && length > shortest + max_extra {
                let (length, shortest) = (round_for_display(length), round_for_display(shortest));
                let message = format!("the route {between} is {length} long, where a walk is {shortest}");
                problems.push(Problem { kind: ProblemKind::Stretch, message, pos: from });
            }
        }
        tally.total += 1;
        let timeout = MIN_TIMEOUT + TIMEOUT_FACTOR * route.map_or(0.0, |route| route.seconds());
        match travel(router, from, to, timeout) {
            Ok(()) => tally.succeeded += 1,
            // Another problem already says that the graph is empty.
            Err(_) if router.graph.is_empty() => {}
            Err((pos, reason)) => {
                let message = format!("a bot did not get {between}: {reason}");
                problems.push(Problem { kind: ProblemKind::Trip, message, pos });
            }
        }
    }
    stretches.sort_by(f64::total_cmp);
    (tally, stretches)
}

/// Sends one bot. The error is where the bot ended, and why.
fn travel(router: Router, from: Vec3, to: Vec3, seconds: f64) -> Result<(), (Vec3, String)> {
    let physics = router.physics();
    let fixtures = &physics.level.fixtures;
    let mut bot = Bot::new(String::new(), physics.clone(), from)
        .map_err(|error| (from, error.message(from, physics)))?;
    // What only a script or a key opens is taken to have been opened.
    bot.physics.fixture_states = FixtureStates::unlocked(fixtures);
    for (id, _) in fixtures
        .movers()
        .filter(|&(id, it)| it.is_remote() && !it.rests_open && fixtures.openers(id).is_empty())
    {
        bot.physics.fixture_states.hold(fixtures, id, true);
    }
    let order =
        Order { via: Some(Via::Waypoints), timeout: Some(seconds), ..Order::to(Goal::Position(to.into())) };
    let mut empty_crowd = Crowd::default();
    bot.give_order(order.into(), router, empty_crowd.now);
    while bot.status() == Status::Moving {
        bot.make_plan(0, &BotContext::new(router, &empty_crowd), &mut PlanBudget::default());
        let influences: Vec<_> = bot
            .physics
            .influences(bot.body.pos, bot.used_fixture())
            .map(|(id, it)| (id, it, User::Anyone))
            .collect();
        bot.physics.fixture_states.advance(fixtures, physics.tick, &influences);
        empty_crowd.begin_tick(physics.tick);
        let agent = bot.to_agent(0);
        let nobody = Neighbors::of(&agent, &empty_crowd, router.nav, None);
        // Only a flow field has anything to be asked.
        _ = bot.tick(&nobody, &Contact::default(), &BotContext::new(router, &empty_crowd));
    }
    match (bot.status(), bot.reason()) {
        (Status::Arrived, _) => Ok(()),
        (status, reason) => Err((bot.body.pos, reason.map_or(status.name(), |it| it.words(router)).into())),
    }
}
