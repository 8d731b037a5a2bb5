use std::collections::BTreeMap;
use std::sync::Arc;

use petgraph::algo::dijkstra;
use petgraph::graphmap::DiGraphMap;
use proptest::prelude::*;
use proptest::test_runner::{Config as Cases, RngSeed};

use super::cache::CacheStats;
use super::graph::Graph;
use super::link::{Cost, Link, LinkOrigin};
use super::route::{End, RouteError, RouterOptions};
use super::search::{GraphSearch, RouteFilter};
use super::waypoint::WaypointId;
use crate::authoring::edit::{self, LinkOptions};
use crate::authoring::linking::link_around;
use crate::authoring::prune::prune;
use crate::body::{Move, Obstacle, prove};
use crate::formats::waypoints::native::{self, WaypointFile};
use crate::geometry::{Footprint, Triangle, Vec2, Vec3};
use crate::level::{Obstruction, ObstructionId};
use crate::nav::navcells::RouteEnd;
use crate::nav::progress::ignore_progress;
use crate::testing::{at, block, class_nav, floor, mesh};
use crate::world::ClassNav;

#[derive(Clone, Debug)]
enum Operation {
    Add(u8, u8),
    Remove(usize),
    Link(usize, usize, bool, bool),
    Unlink(usize, usize, bool),
    Move(usize, u8, u8),
    LinkAll,
    Prune,
    Undo,
    Redo,
    Save,
    Load,
}

fn edits() -> impl Strategy<Value = Vec<Operation>> {
    let (which, coordinate) = (|| 0..64_usize, || 1..10_u8);
    let edit = prop_oneof![
        8 => (coordinate(), coordinate()).prop_map(|(x, y)| Operation::Add(x, y)),
        8 => (which(), which(), any::<bool>(), any::<bool>()).prop_map(|(a, b, one_way, force)| Operation::Link(a, b, one_way, force)),
        2 => (which(), which(), any::<bool>()).prop_map(|(a, b, one_way)| Operation::Unlink(a, b, one_way)),
        2 => which().prop_map(Operation::Remove),
        2 => (which(), coordinate(), coordinate()).prop_map(|(id, x, y)| Operation::Move(id, x, y)),
        8 => prop::sample::select(vec![Operation::LinkAll, Operation::Prune, Operation::Undo, Operation::Undo, Operation::Redo, Operation::Save, Operation::Load]),
    ];
    prop::collection::vec(edit, 10..45)
}

/// A wall to go round, and a platform to jump onto and drop from.
fn yard() -> ClassNav {
    let wall = block(at(9.0, 0.0, 0.0), at(9.2, 13.0, 3.0));
    class_nav(mesh(&[floor(), wall, block(at(13.0, 3.0, 0.0), at(19.0, 9.0, 0.7))]))
}

fn file_text(class_nav: &ClassNav) -> String {
    let header = native::Header::without_level(class_nav.physics().level.frame, class_nav.class());
    native::write(&class_nav.graph, &header, &Default::default())
}

fn stats(class_nav: &ClassNav) -> CacheStats {
    class_nav.route_cache.stats(&class_nav.nav.navcells, &class_nav.graph)
}

fn file_rows(class_nav: &ClassNav) -> String {
    file_text(class_nav).split_once("waypoints").unwrap().1.into()
}

/// A refusal, such as a link through the wall, is as good a step as any.
fn apply(class_nav: &mut ClassNav, edit: &Operation, saved: &mut String) {
    let ids = class_nav.graph.ids();
    let id = |index: usize| ids.get(index % ids.len().max(1)).copied().unwrap_or(WaypointId(0));
    // A coarse lattice makes many routes tie.
    let spot = |x: u8, y: u8| at(2.0 * f64::from(x), 2.0 * f64::from(y), 1.0);
    match *edit {
        Operation::Add(x, y) => _ = edit::add(class_nav, spot(x, y), true, edit::Deletions::TakeBack),
        Operation::Remove(_) if ids.is_empty() => {}
        Operation::Remove(a) => class_nav.graph.remove(id(a)),
        Operation::Link(a, b, one_way, force) => {
            _ = edit::link(class_nav, (id(a), id(b)), LinkOptions { one_way, force, by_hand: true })
        }
        Operation::Unlink(a, b, one_way) => _ = edit::unlink(&mut class_nav.graph, (id(a), id(b)), one_way),
        Operation::Move(a, x, y) => _ = edit::move_waypoint(class_nav, id(a), spot(x, y)),
        Operation::LinkAll => _ = link_around(class_nav, &ids, &mut ignore_progress),
        Operation::Prune => prune(class_nav, &Default::default(), &mut ignore_progress),
        Operation::Undo => _ = class_nav.graph.undo(),
        Operation::Redo => _ = class_nav.graph.redo(),
        Operation::Save => *saved = file_text(class_nav),
        Operation::Load => {
            let file = WaypointFile::parse(saved.clone()).unwrap();
            let graph = file.graph(class_nav.physics().level.frame, class_nav.class()).unwrap();
            class_nav.graph.replace_with(&graph);
            assert_eq!(file_rows(class_nav), saved.split_once("waypoints").unwrap().1);
        }
    }
    class_nav.graph.end_step();
}

/// Every route between two waypoints, each checked against Dijkstra's search of a separate copy.
fn checked_routes(class_nav: &ClassNav) -> Vec<Option<Vec<WaypointId>>> {
    let oracle: DiGraphMap<_, _> =
        class_nav.graph.links().map(|(from, to, link)| (from, to, link.cost.seconds())).collect();
    let router = class_nav.router();
    let mut chains = Vec::new();
    for from in class_nav.graph.ids() {
        let costs = dijkstra(&oracle, from, None, |edge| *edge.2);
        for to in class_nav.graph.ids() {
            let route = router.route(End::Waypoint(from), End::Waypoint(to), &RouterOptions::default()).ok();
            assert_eq!(route.is_some(), costs.contains_key(&to), "{from} to {to}");
            if let Some(route) = &route {
                assert!((route.seconds() - costs[&to]).abs() < 1e-9, "{from} to {to}");
                assert!(route.ids.windows(2).all(|hop| oracle.contains_edge(hop[0], hop[1])));
                assert_eq!((route.ids.first(), route.ids.last()), (Some(&from), Some(&to)));
            }
            chains.push(route.map(|route| route.ids));
        }
    }
    chains
}

proptest! {
    #![proptest_config(Cases { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Cases::default() })]

    #[test]
    fn through_any_edits_routes_cost_what_dijkstra_says(edits in edits()) {
        let limits = [1 << 20, 2000, 0];
        let mut worlds = limits.map(|limit| {
            let mut class_nav = yard();
            class_nav.route_cache.set_limit(limit);
            (file_text(&class_nav), class_nav, limit)
        });
        for edit in &edits {
            let [large, small, off] = worlds.each_mut().map(|(saved, class_nav, limit)| {
                apply(class_nav, edit, saved);
                let chains = checked_routes(class_nav);
                assert_eq!(chains, checked_routes(class_nav));
                assert!(stats(class_nav).bytes <= *limit);
                chains
            });
            prop_assert!(large == off && small == off);
        }
        let hits = worlds.each_mut().map(|(_, class_nav, _)| stats(class_nav).hits);
        prop_assert!(hits[2] == 0 && (hits[0] > 0 || stats(&worlds[0].1).misses == 0));
    }

    #[test]
    fn an_id_never_stands_for_a_second_waypoint(edits in edits()) {
        let mut class_nav = yard();
        let mut saved = file_text(&class_nav);
        let mut positions = BTreeMap::new();
        for edit in edits.iter().filter(|edit| !matches!(edit, Operation::Move(..))) {
            apply(&mut class_nav, edit, &mut saved);
            for waypoint in class_nav.graph.waypoints() {
                prop_assert_eq!(*positions.entry(waypoint.id).or_insert(waypoint.pos), waypoint.pos);
            }
        }
    }

    #[test]
    fn undo_retraces_every_step_and_redo_repeats_it(edits in edits()) {
        let mut class_nav = yard();
        let mut saved = file_text(&class_nav);
        let mut states = vec![file_rows(&class_nav)];
        for edit in edits.iter().filter(|edit| !matches!(edit, Operation::Undo | Operation::Redo)) {
            let before = class_nav.graph.revision();
            apply(&mut class_nav, edit, &mut saved);
            if class_nav.graph.revision() != before {
                states.push(file_rows(&class_nav));
            }
        }
        for state in states.iter().rev().skip(1) {
            prop_assert!(class_nav.graph.undo() && file_rows(&class_nav) == *state);
        }
        prop_assert!(!class_nav.graph.undo());
        for state in &states[1..] {
            prop_assert!(class_nav.graph.redo() && file_rows(&class_nav) == *state);
        }
    }
}

/// The kind of link each way between (7, 10) and (15, 10), or what stops the body.
fn kinds(parts: &[Vec<Triangle>], far_height: f64) -> [Result<&'static str, Obstacle>; 2] {
    let class_nav = class_nav(mesh(parts));
    let (near, far) = (at(7.0, 10.0, 0.0), at(15.0, 10.0, far_height));
    let kind = |from: Vec3, to: Vec3| {
        prove(class_nav.physics(), from, to)
            .map(|link| link.movement.kind())
            .map_err(|blocked| blocked.obstacle)
    };
    [kind(near, far), kind(far, near)]
}

#[test]
fn each_direction_of_a_ledge_is_proved_on_its_own() {
    let ledge = |height| kinds(&[floor(), block(at(11.0, 0.0, 0.0), at(20.0, 20.0, height))], height);
    assert_eq!(ledge(0.35), [Ok("walk"), Ok("walk")]);
    assert_eq!(ledge(0.8), [Ok("jump"), Ok("drop")]);
    assert!(matches!(ledge(1.5), [Err(Obstacle::Step(_)), Ok("drop")]));
    assert!(matches!(ledge(6.0), [Err(Obstacle::Wall), Err(Obstacle::Drop(Some(_)))]));
}

#[test]
fn a_gap_is_jumped_only_if_the_body_can() {
    let bank = |from: f64, to: f64| block(at(from, 0.0, -9.0), at(to, 20.0, 0.0));
    assert_eq!(kinds(&[bank(0.0, 9.0), bank(12.5, 20.0)], 0.0), [Ok("jump"), Ok("jump")]);
    assert_eq!(kinds(&[bank(0.0, 8.0), bank(14.0, 20.0)], 0.0), [Err(Obstacle::Drop(None)); 2]);
}

#[test]
fn sight_through_a_window_is_not_passage() {
    let [sill, lintel] =
        [(0.0, 1.2), (2.2, 4.0)].map(|(low, high)| block(at(11.0, 0.0, low), at(11.2, 20.0, high)));
    let class_nav = &mut class_nav(mesh(&[floor(), sill, lintel]));
    let [near, far] = [at(9.0, 10.0, 0.0), at(13.0, 10.0, 0.0)];
    assert!(
        edit::add(class_nav, near, true, edit::Deletions::TakeBack).is_ok()
            && edit::add(class_nav, far, true, edit::Deletions::TakeBack).is_ok()
    );
    assert!(class_nav.physics().sees(near, far));
    assert_eq!(link_around(class_nav, &class_nav.graph.ids(), &mut ignore_progress), 0);
}

#[test]
fn floor_with_no_waypoint_is_cut_off_only_until_it_gets_one() {
    let mut class_nav = class_nav(mesh(&[floor(), block(at(9.0, -1.0, 0.0), at(9.2, 21.0, 9.0))]));
    class_nav.graph.add(at(2.0, 10.0, 0.0), true);
    let error = |class_nav: &ClassNav| {
        let [from, to] = [3.0, 15.0].map(|x| End::Position(at(x, 10.0, 0.0)));
        class_nav.router().route(from, to, &RouterOptions::default()).unwrap_err()
    };
    // The second answer is looked up.
    for _ in 0..2 {
        assert!(matches!(error(&class_nav), RouteError::CutOff(RouteEnd::Goal, _)));
    }
    class_nav.graph.add(at(18.0, 3.0, 0.0), true);
    assert!(matches!(error(&class_nav), RouteError::Gap { .. }));
}

#[test]
fn landmarks_change_no_chain_and_save_work() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut graph = Graph::default();
    let ids: Vec<_> = (0..400)
        .map(|index| graph.add(at(f64::from(index % 20), f64::from(index / 20), 0.0), false))
        .collect();
    for (from, step) in (0..400_usize).flat_map(|from| [-20, -1, 1, 20].map(|step| (from, step))) {
        // One-way links, many ties, and an island in the last rows.
        let to = from.checked_add_signed(step).filter(|&to| to < 400 && (from < 340) == (to < 340));
        if let Some(to) = to.filter(|_| random.u8(..5) > 0) {
            let link = Link::new(Move::Walk, Cost(random.u64(1..4) * 100_000), LinkOrigin::Forced);
            graph.set_link(ids[from], ids[to], Some(link));
        }
    }
    let mut reused = GraphSearch::default();
    let (mut fresh_work, mut reused_work) = (0, 0);
    for round in 0..1200 {
        if round == 600 {
            graph.set_link(ids[0], ids[399], Some(Link::new(Move::Walk, Cost(1), LinkOrigin::Forced)));
        }
        let mut terminals = || -> Vec<_> {
            let picked = random.choose_multiple(ids.iter().copied(), 1 + round % 3);
            picked.into_iter().map(|id| (id, Cost(random.u64(..500_000)))).collect()
        };
        let (starts, goals) = (terminals(), terminals());
        let run = |search: &mut GraphSearch| {
            search.run(&graph, [&starts, &goals], &RouteFilter::default(), None, Cost::UNLIMITED)
        };
        let mut fresh = GraphSearch::default();
        let chain = run(&mut fresh);
        assert_eq!(chain, run(&mut reused), "round {round}");
        if chain.is_some() {
            fresh_work += fresh.settled;
            reused_work += reused.settled;
        }
    }
    assert!(reused_work * 2 < fresh_work, "{reused_work} against {fresh_work}");
}

#[test]
fn a_goal_that_is_hemmed_in_is_given_up_early_and_one_with_a_gap_is_reached() {
    let mut graph = Graph::default();
    let ids: Vec<_> = (0..3000).map(|index| graph.add(at(f64::from(index), 0.0, 0.0), false)).collect();
    let walk = Some(Link::new(Move::Walk, Cost(1_000_000), LinkOrigin::Forced));
    for &[from, to] in ids.array_windows() {
        graph.set_link(from, to, walk);
    }
    let search = |start: usize, avoided: usize| {
        let avoid = RouteFilter { ids: [ids[avoided]].into(), ..RouteFilter::default() };
        let mut search = GraphSearch::default();
        let chain = search.run(
            &graph,
            [&[(ids[start], Cost(0))], &[(ids[2999], Cost(0))]],
            &avoid,
            None,
            Cost::UNLIMITED,
        );
        (chain.map(|chain| chain.ids.len()), search.settled)
    };
    assert!(matches!(search(0, 2990), (None, ..1000)));
    assert_eq!(search(0, 2000).0, None);
    assert_eq!(search(1, 0).0, Some(2999));
}

#[test]
fn cached_routes_stay_right_as_obstructions_come_and_go() {
    let [mut cached, mut uncached] = [1 << 20, 0].map(|limit| {
        let mut class_nav = class_nav(mesh(&[floor()]));
        class_nav.route_cache.set_limit(limit);
        let spots = (0..25).map(|index| at(f64::from(2 + index % 5 * 4), f64::from(2 + index / 5 * 4), 0.0));
        let ids: Vec<_> = spots.map(|pos| class_nav.graph.add(pos, true)).collect();
        _ = link_around(&mut class_nav, &ids, &mut ignore_progress);
        class_nav
    });
    let (ids, mut random) = (cached.graph.ids(), fastrand::Rng::with_seed(1));
    let mut standing: Vec<Arc<Obstruction>> = Vec::new();
    for round in 1..400 {
        let changed = if standing.len() > random.usize(..5) {
            standing.swap_remove(random.usize(..standing.len()))
        } else {
            let center = Vec2::new(random.f64(), random.f64()) * 20.0;
            let footprint = Footprint::rectangle(center, Vec2::new(8.0, 0.5), random.f64() * 3.0);
            standing.push(Arc::new(Obstruction::new(ObstructionId(round), footprint, 0.0..0.0, 2.0)));
            standing[standing.len() - 1].clone()
        };
        for class_nav in [&mut cached, &mut uncached] {
            let obstructions = class_nav.physics().level.obstructions();
            if obstructions.remove(changed.id).is_none() {
                obstructions.insert(changed.clone());
            }
            class_nav.obstruction_changed(&changed);
        }
        // Some pairs are asked for again at once, and some only after many changes.
        for _ in 0..20 {
            let [from, to] = [3, 25].map(|count| End::Waypoint(ids[random.usize(..count)]));
            let chain = |class_nav: &ClassNav| {
                class_nav.router().route(from, to, &RouterOptions::default()).ok().map(|route| route.ids)
            };
            assert_eq!(chain(&cached), chain(&uncached), "round {round}");
        }
    }
    assert!(stats(&cached).hits > 1000 && stats(&cached).misses > 1000, "{:?}", stats(&cached));
}
