use std::sync::Arc;

use super::class_nav::ClassNav;
use super::testing::{BOT, LOOP, Scenario};
use crate::bots::{BodyState, BotId, Status, Via};
use crate::geometry::{Footprint, Vec2, Vec3};
use crate::testing::{at, block, class_nav, drawn, floor, mesh};

#[test]
fn a_bot_takes_the_long_way_when_an_obstruction_comes() {
    for via in [Via::Grid, Via::Flow] {
        let mut scenario = Scenario::drawn(LOOP);
        scenario.go(via);
        scenario.run(0.2);
        scenario.obstruct(8.5, 0.5, 1.0);
        scenario.run(1.5);
        assert!(scenario.pos(BOT).y > 3.0, "{via:?}");
        assert_eq!(scenario.finish(), "arrived");
    }
}

#[test]
fn a_bot_takes_the_short_way_when_an_obstruction_goes() {
    for via in [Via::Grid, Via::Flow] {
        let mut scenario = Scenario::drawn(LOOP);
        let obstruction = scenario.obstruct(8.5, 0.5, 1.0);
        scenario.go(via);
        scenario.run(0.1);
        scenario.world.unobstruct(obstruction);
        assert_eq!(scenario.finish(), "arrived");
        assert!(scenario.world.time() < 2.5, "{via:?}");
    }
}

#[test]
fn a_standing_bot_walks_out_of_an_obstruction_and_stays_idle() {
    let mut scenario = Scenario::open_floor();
    let id = scenario.obstruct(5.0, 10.0, 2.0);
    let obstruction = scenario.world.level.obstructions().get(id).unwrap();
    assert_eq!(scenario.world.bots_under(&obstruction), [BOT]);
    scenario.run(2.0);
    assert_eq!(scenario.world.bots_under(&obstruction), []);
    assert_eq!(scenario.bot(BOT).status(), Status::Idle);
}

#[test]
fn a_moving_bot_walks_out_of_an_obstruction_and_goes_on() {
    let mut scenario = Scenario::open_floor();
    scenario.go(Via::Grid);
    scenario.obstruct(5.0, 10.0, 2.0);
    assert_eq!(scenario.finish(), "arrived");
    assert!(scenario.distance_left() < 0.3);
}

#[test]
fn a_bot_that_leaves_an_obstruction_by_a_ledge_does_not_fall_off() {
    for turn in 0..24 {
        let level = mesh(&[floor(), block(at(0.0, 0.0, 0.0), at(20.0, 10.0, 8.0))]);
        let mut scenario =
            Scenario::new(level, at(10.0, 9.4, 8.0), at(10.0 + f64::from(turn % 2 * 16 - 8), 9.8, 8.0));
        let footprint =
            Footprint::rectangle(Vec2::new(10.0, 8.0), Vec2::new(5.0, 3.0), 0.13 * f64::from(turn));
        scenario.world.obstruct(Arc::new(scenario.world.new_obstruction(footprint, 8.0, None)));
        scenario.go(Via::Navmesh);
        while scenario.bot(BOT).status() == Status::Moving {
            scenario.world.tick();
            assert!(scenario.pos(BOT).y < 10.25, "{turn}: {}", scenario.pos(BOT));
        }
        assert_eq!(scenario.finish(), "arrived", "{turn}");
    }
}

#[test]
fn bots_on_one_spot_push_apart_and_fall_asleep() {
    for pushing in [true, false] {
        let mut scenario = Scenario::open_floor();
        scenario.world.set_pushing(pushing);
        let other = scenario.spawn(scenario.pos(BOT));
        assert!(scenario.world.is_busy());
        scenario.run(2.0);
        let distance = scenario.pos(BOT).distance(scenario.pos(other));
        assert!(if pushing { distance > 0.58 } else { distance == 0.0 }, "{distance}");
        assert!(!scenario.world.is_busy());
    }
}

#[test]
fn bots_that_are_sent_to_one_spot_all_arrive_round_it() {
    for via in [Via::Grid, Via::Flow] {
        let mut scenario = Scenario::open_floor();
        scenario.go(via);
        for y in 6..10 {
            let id = scenario.spawn(at(5.0, y.into(), 0.0));
            scenario.world.give_order(id, scenario.order(via));
        }
        scenario.run(8.0);
        for (id, bot) in scenario.world.bots() {
            assert_eq!(bot.status(), Status::Arrived, "{id:?} by {via:?}");
        }
        assert_eq!(scenario.world.living_near(scenario.goal, 1.5).count(), 5);
        assert!(!scenario.world.is_busy());
    }
}

#[test]
fn a_removed_bot_reports_its_order_and_its_id_is_not_used_again() {
    let mut scenario = Scenario::drawn(LOOP);
    let other = scenario.spawn(at(0.5, 3.5, 0.0));
    let order = scenario.go(Via::Flow);
    scenario.world.give_order(other, scenario.order(Via::Flow));
    scenario.run(0.2);
    scenario.world.remove(BOT);
    assert!(scenario.world.bot(BOT).is_none() && scenario.world.bot_named("#1").is_none());
    scenario.run(4.0);
    assert_eq!(scenario.ended(), [(BOT, order, Status::Cancelled), (other, 1, Status::Arrived)]);
    assert_eq!(scenario.world.bot_named("#2"), Some(other));
    assert_eq!(scenario.spawn(scenario.goal), BotId(3));
}

#[test]
fn living_near_gives_the_nearest_first() {
    let mut scenario = Scenario::drawn(LOOP);
    let [far, near, dead] = [7.5, 9.5, 10.5].map(|x| scenario.spawn(at(x, 0.5, 0.0)));
    scenario.bot(dead).kill("shot".into());
    let found: Vec<_> = scenario.world.living_near(scenario.goal, 5.0).map(|(id, _)| id).collect();
    assert_eq!(found, [near, far]);
}

#[test]
fn restoring_a_snapshot_undoes_all_but_the_ids() {
    let mut scenario = Scenario::drawn(LOOP);
    scenario.go(Via::Grid);
    scenario.obstruct(5.5, 3.5, 1.0);
    let start = scenario.pos(BOT);
    let snapshot = scenario.world.snapshot();
    let added = scenario.spawn(scenario.goal);
    scenario.obstruct(8.5, 0.5, 1.0);
    scenario.world.set_pushing(false);
    assert!(scenario.finish().starts_with("no_route"));

    scenario.world.restore(snapshot);
    assert_eq!(scenario.pos(BOT), start);
    assert!(scenario.world.bot(added).is_none() && scenario.world.pushing());
    assert_eq!(scenario.world.level.obstructions().len(), 1);
    assert!(scenario.world.next_bot_id() > added);
    assert_eq!(scenario.finish(), "arrived");
}

/// One step of a game that has the body at `pos`. Returns the velocity that the bot asks for, and any warp.
fn game_step(scenario: &mut Scenario, pos: Vec3) -> (Vec2, Option<Vec3>) {
    scenario.world.set_body_state(
        BOT,
        BodyState { pos, velocity: None, is_grounded: Some(true), is_crouched: None, facing: None },
    );
    scenario.world.begin_step(0.05);
    scenario.run(0.05);
    let (_, intent, warp) = scenario.world.end_step(0.05)[0];
    (intent.velocity, warp)
}

#[test]
fn a_body_that_a_slower_game_moves_still_arrives() {
    for via in [Via::Grid, Via::Flow] {
        let mut scenario = Scenario::open_floor();
        let mut pos = scenario.pos(BOT);
        scenario.go(via);
        for _ in 0..100 {
            pos += game_step(&mut scenario, pos).0.extend(0.0) * 0.05 * 0.7;
        }
        assert_eq!(scenario.bot(BOT).status(), Status::Arrived, "{via:?}");
        assert!(pos.distance(scenario.goal) < 0.5, "{via:?}");
    }
}

#[test]
fn a_long_step_of_a_game_cuts_no_corner() {
    let zigzag = ["S..@......", "...@..@...", "...@..@...", "......@..G"];
    for (via, seconds) in
        [Via::Navmesh, Via::Grid, Via::Flow].into_iter().flat_map(|via| [(via, 0.25), (via, 1.0)])
    {
        let mut scenario = Scenario::drawn(&zigzag);
        let mut pos = scenario.pos(BOT);
        scenario.go(via);
        while scenario.bot(BOT).status() == Status::Moving {
            scenario.world.set_body_state(
                BOT,
                BodyState { pos, velocity: None, is_grounded: Some(true), is_crouched: None, facing: None },
            );
            scenario.world.begin_step(seconds);
            scenario.run(seconds);
            let motion = scenario.world.end_step(seconds)[0].1.velocity.extend(0.0) * seconds;
            for _ in 0..100 {
                pos += motion / 100.0;
                assert_ne!(
                    zigzag[pos.y as usize].as_bytes()[pos.x as usize],
                    b'@',
                    "{via:?}, {seconds}: {pos}"
                );
            }
        }
        assert!(pos.distance(scenario.goal) < 0.1 && scenario.world.time() < 9.0, "{via:?}, {seconds}");
    }
}

#[test]
fn orders_past_a_ticks_budget_are_planned_later_in_the_order_given() {
    let mut scenario = Scenario::drawn(LOOP);
    scenario.world.set_pushing(false);
    let ids: Vec<_> = (0..400).map(|_| scenario.spawn(at(0.5, 3.5, 0.0))).collect();
    for &id in &ids {
        scenario.world.give_order(id, scenario.order(Via::Grid));
    }
    let mut counts = Vec::new();
    while counts.last() != Some(&ids.len()) {
        let has_route = |id: &BotId| scenario.world.bot(*id).unwrap().route().is_some();
        assert!(
            ids.iter().map(has_route).is_sorted_by(|earlier, later| earlier >= later) && counts.len() < 10
        );
        counts.push(ids.partition_point(has_route));
        scenario.world.tick();
    }
    assert!(counts[0] > 50 && counts.len() > 3, "{counts:?}");
}

#[test]
fn a_reason_that_is_read_late_says_only_what_is_still_certain() {
    for has_changed in [false, true] {
        let mut scenario = Scenario::drawn(&["S..@..G"]);
        let by_hand = true;
        let [near, _] = [1.5, 5.5].map(|x| scenario.world.classes[0].graph.add(at(x, 0.5, 0.0), by_hand));
        scenario.go(Via::Waypoints);
        if has_changed {
            scenario.world.classes[0].graph.remove(near);
        }
        let words = if has_changed { "no_route: no open links led from" } else { "no_route: the goal" };
        let end = scenario.finish();
        assert!(end.starts_with(words), "{end}");
    }
}

#[test]
fn a_game_hears_of_a_warp_once() {
    let mut scenario = Scenario::open_floor();
    let (start, goal) = (scenario.pos(BOT), scenario.goal);
    assert_eq!(game_step(&mut scenario, start).1, None);
    scenario.bot(BOT).warp(goal).unwrap();
    assert!(game_step(&mut scenario, start).1.is_some_and(|pos| pos.distance(goal) < 0.1));
    assert_eq!(game_step(&mut scenario, goal).1, None);
}

#[test]
fn a_reloaded_config_finds_the_reachable_floor_afresh() {
    let mut class_nav = class_nav(drawn(&["......@.."]));
    let is_in_small_room = |class_nav: &ClassNav| {
        let floor = class_nav.reachable_floor().unwrap();
        floor.sample(class_nav.nav.mesh.tiles(), &mut fastrand::Rng::with_seed(1)).unwrap().x > 7.0
    };
    assert!(!is_in_small_room(&class_nav));
    let by_hand = true;
    class_nav.graph.add(at(8.0, 0.5, 0.0), by_hand);
    class_nav.set_settings(*class_nav.router().settings);
    assert!(is_in_small_room(&class_nav));
}
