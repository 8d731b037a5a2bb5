use super::crowd::{Agent, Crowd};
use super::journey::{Journey, JourneyState};
use super::order::{BotEvent, Goal, Order, Status, Via};
use super::progress::Progress;
use crate::body::Move;
use crate::geometry::Vec3;
use crate::testing::{at, block, floor, mesh};
use crate::waypoints::{Cost, Link, LinkOrigin};
use crate::world::testing::{BOT, LOOP, Scenario};

const BEND: &[&str] = &["S..@..G", "...@...", "......."];
const WALLED: &[&str] = &["S..@..G"];

fn state(scenario: &Scenario) -> &'static str {
    match scenario.world.bot(BOT).unwrap().journey().unwrap().state {
        JourneyState::Planning => "planning",
        JourneyState::Gliding => "gliding",
        JourneyState::OnRoute(_) => "on a route",
        JourneyState::OnFlowField(_) => "on a flow field",
        JourneyState::Scripted { .. } => "scripted",
    }
}

/// The states that the journey passes through, from now until it ends.
fn states(scenario: &mut Scenario) -> Vec<&'static str> {
    let mut states = vec![state(scenario)];
    while scenario.bot(BOT).status() == Status::Moving && scenario.world.time() < 100.0 {
        scenario.world.tick();
        states.push(state(scenario));
    }
    states.dedup();
    states
}

/// Adds a chain of waypoints, with links that are taken on trust.
fn add_chain(scenario: &mut Scenario, points: &[Vec3], movement: Move) {
    let graph = &mut scenario.world.classes[0].graph;
    let by_hand = true;
    let ids: Vec<_> = points.iter().map(|&pos| graph.add(pos, by_hand)).collect();
    for pair in ids.windows(2) {
        graph.set_link(pair[0], pair[1], Some(Link::new(movement, Cost(1_000_000), LinkOrigin::Forced)));
    }
}

/// The bot waits for a script to take it through a wall.
fn at_scripted_link() -> Scenario {
    let mut scenario = Scenario::drawn(WALLED);
    add_chain(&mut scenario, &[at(2.5, 0.5, 0.0), at(4.5, 0.5, 0.0)], Move::Custom("rope"));
    scenario.go(Via::Waypoints);
    scenario.run(2.0);
    scenario
}

#[test]
fn a_bot_gets_round_a_wall_by_each_means() {
    for via in [Via::Waypoints, Via::Grid, Via::Flow] {
        let mut scenario = Scenario::drawn(BEND);
        add_chain(&mut scenario, &[at(1.5, 2.5, 0.0), at(5.5, 2.5, 0.0)], Move::Walk);
        let order = scenario.go(via);
        assert_eq!(state(&scenario), if via == Via::Flow { "on a flow field" } else { "on a route" });
        assert_eq!(scenario.finish(), "arrived", "{via:?}");
        assert!(scenario.distance_left() < 0.1, "{via:?}");
        assert_eq!(scenario.ended(), [(BOT, order, Status::Arrived)]);
    }
}

#[test]
fn a_flow_field_hands_over_to_a_route_for_the_last_step() {
    let mut scenario = Scenario::drawn(BEND);
    scenario.go(Via::Flow);
    assert_eq!(states(&mut scenario), ["on a flow field", "on a route"]);
}

#[test]
fn a_bot_in_the_air_plans_when_it_lands() {
    let mut scenario = Scenario::open_floor();
    scenario.bot(BOT).launch(at(0.0, 0.0, 3.0));
    scenario.go(Via::Grid);
    assert_eq!(states(&mut scenario), ["planning", "on a route"]);
    assert_eq!(scenario.finish(), "arrived");
}

#[test]
fn a_bot_that_never_lands_is_stuck() {
    let mut scenario = Scenario::open_floor();
    scenario.bot(BOT).physics.class.gravity = 0.0;
    scenario.bot(BOT).launch(at(0.0, 0.0, 0.1));
    scenario.go(Via::Grid);
    assert!(scenario.finish().starts_with("stuck: it is wedged at"));
    assert!((scenario.world.time() - 8.0).abs() < 0.1);
}

#[test]
fn a_script_takes_a_bot_along_a_custom_link() {
    let mut scenario = at_scripted_link();
    assert!(matches!(scenario.events[..], [(BOT, BotEvent::PlansScripted), (BOT, BotEvent::Scripted(_))]));
    scenario.bot(BOT).warp(at(4.5, 0.5, 0.0)).unwrap();
    scenario.run(1.0);
    scenario.bot(BOT).end_traversal();
    assert_eq!(states(&mut scenario), ["scripted", "on a route"]);
    assert_eq!(scenario.finish(), "arrived");
}

#[test]
fn a_link_that_a_script_fails_twice_is_given_up() {
    let mut scenario = at_scripted_link();
    for _ in 0..2 {
        assert_eq!(state(&scenario), "scripted");
        scenario.bot(BOT).end_traversal();
        scenario.run(1.0);
    }
    let end = scenario.finish();
    assert!(end.starts_with("stuck") && end.ends_with("along a link of the kind `rope`"), "{end}");
}

#[test]
fn a_forced_link_through_a_wall_leaves_a_bot_stuck() {
    let mut scenario = Scenario::drawn(WALLED);
    add_chain(&mut scenario, &[at(2.5, 0.5, 0.0), at(4.5, 0.5, 0.0)], Move::Walk);
    scenario.go(Via::Waypoints);
    let end = scenario.finish();
    assert!(end.starts_with("stuck") && end.ends_with("a wall is in the way"), "{end}");
}

#[test]
fn a_setback_is_not_blamed_for_what_closes_the_way_later() {
    let mut scenario = Scenario::drawn(WALLED);
    add_chain(&mut scenario, &[at(2.5, 0.5, 0.0), at(4.5, 0.5, 0.0)], Move::Walk);
    scenario.go(Via::Waypoints);
    let is_replanned = |journey: &Journey| journey.progress.failures > 0 && journey.request.is_none();
    while !is_replanned(scenario.bot(BOT).journey().unwrap()) {
        assert_eq!(scenario.bot(BOT).status(), Status::Moving);
        scenario.run(1.0 / 60.0);
    }
    scenario.obstruct(5.5, 0.5, 1.0);
    let end = scenario.finish();
    assert!(end.starts_with("no_route"), "{end}");
}

#[test]
fn after_a_detour_has_failed_progress_is_again_towards_the_goal() {
    let (agent, mut crowd) = (Agent { stride: 0.1, ..Agent::default() }, Crowd::with_pushing());
    crowd.begin_tick(1.0 / 60.0);
    let follow = |progress: &mut Progress, stops_short, lengths_left: [f64; 2]| {
        progress.change_plan(stops_short);
        lengths_left.into_iter().for_each(|left| progress.update(left, 1.0, 0.3, &agent, &crowd));
    };
    // The bot has been within 40 of its goal, if it had a plan before the detour.
    for (had_plan, left, failures) in [(true, 41.0, 1), (true, 39.0, 0), (false, 41.0, 0)] {
        let mut progress = Progress::new(0);
        if had_plan {
            follow(&mut progress, false, [50.0, 40.0]);
        }
        follow(&mut progress, true, [3.0, 1.0]);
        progress.fail_leg();
        follow(&mut progress, false, [45.0, left]);
        assert_eq!(progress.failures, failures, "{had_plan}, {left}");
    }
}

#[test]
fn a_slow_bot_is_not_sent_over_a_gap_that_its_class_only_runs_across() {
    let outcome = |speed_share: f64| {
        let platforms = [(0.0, 9.0, 0.2), (10.2, 20.0, 0.0)]
            .map(|(low, high, top)| block(at(low, 0.0, -1.0), at(high, 20.0, top)));
        let mut scenario = Scenario::new(mesh(&platforms), at(5.0, 10.0, 0.2), at(15.0, 10.0, 0.0));
        add_chain(&mut scenario, &[at(6.0, 10.0, 0.2), at(14.0, 10.0, 0.0)], Move::Walk);
        let speed = speed_share * scenario.bot(BOT).gait.top_speed();
        scenario.bot(BOT).set_speed(Some(speed));
        scenario.go(Via::Waypoints);
        scenario.finish()
    };
    assert_eq!(outcome(1.0), "arrived");
    assert!(outcome(0.08).starts_with("no_route"), "{}", outcome(0.08));
}

#[test]
fn a_bot_waits_for_a_firm_one_in_its_only_way() {
    for is_cleared in [true, false] {
        let mut scenario = Scenario::drawn(&["S.......G"]);
        let other = scenario.spawn(at(2.5, 0.5, 0.0));
        (scenario.bot(other).radius, scenario.bot(other).gives_way) = (0.7, Some(false));
        scenario.go(Via::Grid);
        scenario.run(3.0);
        assert!(scenario.pos(BOT).x < 2.0 && scenario.pos(other) == at(2.5, 0.5, 0.0));
        if is_cleared {
            scenario.world.remove(other);
            assert_eq!(scenario.finish(), "arrived");
        } else {
            let end = scenario.finish();
            assert!(end.starts_with("stuck") && end.ends_with("a bot stands in the way"), "{end}");
        }
    }
}

#[test]
fn a_bot_goes_round_one_that_stands_in_the_open() {
    for via in [Via::Grid, Via::Flow] {
        let mut scenario = Scenario::open_floor();
        let other = scenario.spawn(at(10.0, 10.0, 0.0));
        let before = scenario.pos(other);
        scenario.go(via);
        assert_eq!(scenario.finish(), "arrived", "{via:?}");
        assert_eq!(scenario.pos(other), before);
    }
}

#[test]
fn a_bot_stops_beside_a_goal_that_is_taken() {
    let mut scenario = Scenario::open_floor();
    scenario.spawn(scenario.goal);
    scenario.go(Via::Grid);
    assert_eq!(scenario.finish(), "arrived: another bot stands at the goal");
    assert!((0.5..1.5).contains(&scenario.distance_left()));
}

#[test]
fn an_unreachable_goal_gives_no_route_at_once() {
    for via in [Via::Grid, Via::Flow] {
        let mut scenario = Scenario::drawn(WALLED);
        scenario.go(via);
        let end = scenario.finish();
        assert!(end.starts_with("no_route: the goal") && end.contains("is unreachable"), "{end}");
        assert_eq!(scenario.world.ticks(), 0);
    }
}

#[test]
fn nearest_goes_as_far_as_it_can_first() {
    let mut scenario = Scenario::drawn(WALLED);
    scenario.world.give_order(BOT, Order { nearest: true, ..scenario.order(Via::Grid) });
    assert!(scenario.finish().starts_with("no_route"));
    assert!(scenario.pos(BOT).x > 2.0);
}

#[test]
fn an_order_times_out_on_a_route_and_on_a_field() {
    for via in [Via::Grid, Via::Flow] {
        let mut scenario = Scenario::drawn(LOOP);
        scenario.world.give_order(BOT, Order { timeout: Some(0.5), ..scenario.order(via) });
        assert_eq!(scenario.finish(), "cancelled: timeout");
        assert_eq!(scenario.world.ticks(), 30, "{via:?}");
    }
}

#[test]
fn within_stops_a_bot_short() {
    for via in [Via::Grid, Via::Flow] {
        let mut scenario = Scenario::drawn(LOOP);
        scenario.world.give_order(BOT, Order { within: Some(3.0), ..scenario.order(via) });
        assert_eq!(scenario.finish(), "arrived");
        assert!((2.5..=3.0).contains(&scenario.distance_left()), "{via:?}");
    }
}

#[test]
fn beyond_sends_a_bot_away() {
    let mut scenario = Scenario::drawn(&[".......SG"]);
    scenario.world.give_order(BOT, Order { beyond: Some(4.0), ..scenario.order(Via::Grid) });
    assert_eq!(scenario.finish(), "arrived");
    assert!((4.0..5.5).contains(&scenario.distance_left()));
}

#[test]
fn a_bot_follows_another_that_moves() {
    for via in [Via::Grid, Via::Flow] {
        let mut scenario = Scenario::drawn(LOOP);
        let leader = scenario.spawn(scenario.goal);
        scenario.world.give_order(BOT, Order { goal: Goal::Bot(leader), ..scenario.order(via) });
        scenario.world.give_order(leader, Order::to(Goal::Position(at(8.5, 3.5, 0.0).into())));
        assert_eq!(scenario.finish(), "arrived");
        assert!(scenario.pos(BOT).distance(at(8.5, 3.5, 0.0)) < 1.0, "{via:?}");
    }
}

#[test]
fn following_ends_when_the_leader_dies() {
    for via in [Via::Grid, Via::Flow] {
        let mut scenario = Scenario::drawn(LOOP);
        let leader = scenario.spawn(scenario.goal);
        scenario.world.give_order(BOT, Order { goal: Goal::Bot(leader), ..scenario.order(via) });
        scenario.run(0.1);
        scenario.bot(leader).kill("shot".into());
        assert_eq!(scenario.finish(), "no_route: the bot that it followed is dead or gone");
    }
}

#[test]
fn a_repeated_order_goes_on_and_another_cancels_it() {
    let mut scenario = Scenario::drawn(LOOP);
    let first = scenario.go(Via::Grid);
    scenario.run(0.5);
    assert_eq!(scenario.go(Via::Grid), first);
    let second = scenario.go(Via::Flow);
    scenario.finish();
    assert_eq!(scenario.ended(), [(BOT, first, Status::Cancelled), (BOT, second, Status::Arrived)]);
}

#[test]
fn a_warp_keeps_the_order_but_undoes_an_arrival() {
    let mut scenario = Scenario::drawn(LOOP);
    let order = scenario.order(Via::Grid);
    scenario.go(Via::Grid);
    scenario.bot(BOT).warp(at(5.5, 3.5, 0.0)).unwrap();
    assert_eq!(states(&mut scenario), ["planning", "on a route"]);
    assert!(scenario.bot(BOT).has_arrived_by(&order));
    scenario.bot(BOT).warp(at(5.5, 3.5, 0.0)).unwrap();
    assert!(!scenario.bot(BOT).has_arrived_by(&order));
}

#[test]
fn a_bot_jumps_onto_a_platform() {
    let level = mesh(&[floor(), block(at(9.0, 8.0, 0.0), at(13.0, 12.0, 0.7))]);
    let mut scenario = Scenario::new(level, at(5.0, 10.0, 0.0), at(11.0, 10.0, 0.7));
    scenario.go(Via::Grid);
    assert_eq!(scenario.finish(), "arrived");
    assert!(scenario.distance_left() < 0.3);
}

#[test]
fn a_bot_that_is_thrown_off_the_level_dies() {
    let mut scenario = Scenario::open_floor();
    scenario.go(Via::Grid);
    scenario.bot(BOT).launch(at(-40.0, 0.0, 4.0));
    assert!(scenario.finish().starts_with("died: it fell out of the level"));
}

/// The bot is half way along its run-up to a jump.
fn in_a_run_up() -> Scenario {
    let platforms =
        [(0.0, 9.0), (11.5, 20.0)].map(|(low, high)| block(at(low, 0.0, -1.0), at(high, 20.0, 0.0)));
    let (start, landing) = (at(4.0, 10.0, 0.0), at(12.5, 10.0, 0.0));
    let mut scenario = Scenario::new(mesh(&platforms), start, landing);
    add_chain(&mut scenario, &[start, landing], Move::Jump { speed_share: 1.0, run_up: 5.1, tucks: false });
    scenario.go(Via::Waypoints);
    while scenario.pos(BOT).x < 6.0 {
        scenario.world.tick();
    }
    scenario
}

#[test]
fn a_bot_breaks_off_its_run_up_when_an_obstruction_takes_the_landing() {
    let mut scenario = in_a_run_up();
    scenario.obstruct(12.5, 10.0, 2.5);
    assert!(scenario.finish().starts_with("no_route"));
    assert!(scenario.pos(BOT).x < 7.0 && scenario.pos(BOT).z == 0.0);
}

#[test]
fn a_bot_that_runs_into_an_obstruction_which_closes_its_way_has_no_route() {
    let mut scenario = in_a_run_up();
    // Its near side is too close for the bot to stop.
    scenario.obstruct(scenario.pos(BOT).x + 10.35, 10.0, 20.0);
    let end = scenario.finish();
    assert!(end.starts_with("no_route") && end.contains("obstruction"), "{end}");
}
