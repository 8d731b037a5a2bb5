use std::sync::Arc;

use petgraph::algo::dijkstra;
use petgraph::graph::{NodeIndex, UnGraph};

use super::ground::GroundTracer;
use super::islands::FloorSampler;
use super::links::LinkKinds;
use super::navmesh::MeshOptions;
use super::path::{MeshError, MeshPath};
use super::search::{Outcome, Query, Search};
use crate::body::{Move, prove_leg};
use crate::geometry::{Footprint, Triangle, Vec2, Vec3, horizontal_distance};
use crate::level::{Obstruction, ObstructionId, Paint};
use crate::nav::Nav;
use crate::nav::costs::{CostFilter, Costs};
use crate::nav::navcells::RouteEnd;
use crate::nav::progress::ignore_progress;
use crate::nav::testing::{nav, obstruct, obstruction, unobstruct};
use crate::testing::{at, block, decked, floor, mesh, point_within, quad, random_architecture};

fn walk(nav: &Nav, from: Vec3, to: Vec3) -> Result<MeshPath, MeshError> {
    nav.mesh.path(from, to, &MeshOptions::WALKS)
}

fn go(nav: &Nav, from: Vec3, to: Vec3) -> Result<MeshPath, MeshError> {
    nav.mesh.path(from, to, &MeshOptions::ANY_MOVE)
}

fn kinds(path: &MeshPath) -> Vec<&'static str> {
    let mut kinds: Vec<_> = path.legs.iter().map(|leg| leg.movement.kind()).collect();
    kinds.dedup();
    kinds
}

fn whole_floor(nav: &Nav) -> FloorSampler {
    FloorSampler::new(nav.mesh.tiles(), nav.mesh.islands().unwrap().all().concat())
}

fn turned(parts: Vec<Vec<Triangle>>, angle: f64) -> Vec<Vec<Triangle>> {
    let turn =
        |triangle: Triangle| Triangle::new(triangle.corners.map(|corner| corner.rotate_z(angle))).unwrap();
    parts.into_iter().map(|part| part.into_iter().map(turn).collect()).collect()
}

#[test]
fn every_leg_can_be_travelled_on_random_architecture() {
    let (mut climbs, mut leaps) = (0, 0);
    let mut failures = Vec::new();
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let nav = nav(random_architecture(&mut random));
        let floor = whole_floor(&nav);
        for _ in 0..40 {
            let [from, to] = [(); 2].map(|()| floor.sample(nav.mesh.tiles(), &mut random).unwrap());
            let Ok(path) = go(&nav, from, to) else { continue };
            climbs += usize::from(to.z - from.z > 1.0);
            for &leg in &path.legs {
                leaps += usize::from(leg.movement != Move::Walk);
                failures.extend(
                    prove_leg(nav.physics(), leg)
                        .err()
                        .map(|blocked| format!("{seed}: {leg:.3?} {blocked:.3?}")),
                );
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(climbs > 30 && leaps > 30, "{climbs} climbs, {leaps} leaps");
}

#[test]
fn the_mesh_is_where_a_swept_box_stands_with_a_margin() {
    let mut random = fastrand::Rng::with_seed(3);
    let nav = nav(decked(&mut random));
    let (physics, tiles) = (nav.physics(), nav.mesh.tiles());
    let floor = whole_floor(&nav);
    let mut inexact = 0;
    for _ in 0..2000 {
        let pos = floor.sample(tiles, &mut random).unwrap();
        let feet = physics.stand(pos).unwrap();
        assert!(feet.distance(pos) < 0.15, "{pos} against {feet}");
        inexact += usize::from(feet.distance(pos) >= 0.01);
        let is_safe = |pos| physics.stand_exactly(pos).is_ok_and(|feet| physics.check_margin(feet).is_ok());
        if let Ok(feet) = physics.stand(point_within(&mut random, at(20.0, 20.0, 6.0)))
            && [Vec3::ZERO, Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y]
                .iter()
                .all(|&side| is_safe(feet + side * 0.1))
        {
            assert!(tiles.locate(feet).is_some(), "{feet} is not on the mesh");
        }
    }
    // A box that a body can step onto from the floor, but not from a ramp, cuts the ramp's foot and leaves the floor.
    assert!(inexact <= 4, "{inexact}");
}

/// The shortest way among rectangles, by a visibility graph over their corners.
fn shortest_among(blocks: &[[Vec2; 2]], from: Vec2, to: Vec2) -> Option<f64> {
    let is_clear = |a: Vec2, b: Vec2| {
        blocks.iter().all(|&[min, max]| {
            let [near, far] = [(min + 1e-6 - a) / (b - a), (max - 1e-6 - a) / (b - a)];
            near.min(far).max_element().max(0.0) >= near.max(far).min_element().min(1.0)
        })
    };
    let corners = blocks.iter().flat_map(|&[min, max]| [min, min.with_x(max.x), max, min.with_y(max.y)]);
    let points: Vec<_> = [from, to].into_iter().chain(corners).collect();
    let pairs = (0..points.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let clear = pairs.filter(|&(a, b)| is_clear(points[a], points[b]));
    let graph = UnGraph::<(), f64>::from_edges(
        clear.map(|(a, b)| (a as u32, b as u32, points[a].distance(points[b]))),
    );
    dijkstra(&graph, 0.into(), Some(1.into()), |edge| *edge.weight()).get(&NodeIndex::new(1)).copied()
}

#[test]
fn paths_are_on_average_within_a_hundredth_of_the_exact_shortest() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut parts = vec![block(at(-10.0, -10.0, -1.0), at(90.0, 90.0, 0.0))];
    let mut grown = Vec::new();
    for _ in 0..30 {
        let min = point_within(&mut random, at(70.0, 70.0, 0.0));
        let max = min + point_within(&mut random, at(12.0, 12.0, 0.0)) + at(0.1, 0.1, 3.0);
        parts.push(block(min, max));
        grown.push([min.truncate() - 0.3, max.truncate() + 0.3]);
    }
    let nav = nav(mesh(&parts));
    let mut ratios = Vec::new();
    while ratios.len() < 150 {
        let [from, to] = [(); 2].map(|()| point_within(&mut random, at(80.0, 80.0, 0.0)));
        if [from, to].iter().all(|&end| nav.physics().stand_exactly(end).is_ok()) {
            let shortest = shortest_among(&grown, from.truncate(), to.truncate());
            let path = walk(&nav, from, to).ok();
            assert_eq!(path.is_some(), shortest.is_some(), "{from} to {to}");
            ratios.extend(path.zip(shortest).map(|(path, shortest)| path.length() / shortest));
        }
    }
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    // The search keeps one way through each portal, so a rare path passes a block on the longer side.
    let far_out = ratios.iter().filter(|&&ratio| ratio > 1.05).count();
    assert!(
        mean < 1.003 && far_out <= 1 && ratios.iter().all(|&ratio| ratio > 0.9999),
        "{mean} {ratios:.3?}"
    );
}

#[test]
fn a_doorway_that_is_just_wide_enough_is_open_at_any_angle() {
    for angle in [0.0, 0.3, std::f64::consts::FRAC_PI_4, 2.0] {
        let width = 0.6 * Vec2::from_angle(angle).abs().element_sum();
        for (spare, passes) in [(0.01, true), (-0.01, false)] {
            let posts = [(-1.0, 10.0), (10.0 + width + spare, 21.0)];
            let [left, right] = posts.map(|(low, high)| block(at(10.0, low, 0.0), at(11.5, high, 3.0)));
            let nav = nav(mesh(&turned(vec![floor(), left, right], angle)));
            let [from, to] = [at(5.0, 3.0, 0.0), at(15.0, 17.0, 0.0)].map(|end| end.rotate_z(angle));
            assert_eq!(walk(&nav, from, to).is_ok(), passes, "{angle} {spare}");
        }
    }
}

#[test]
fn a_step_a_slope_and_a_ceiling_are_judged_at_their_limits() {
    let across = |bottom: f64, top: f64| block(at(9.0, -1.0, bottom), at(11.0, 21.0, top));
    let passes = |parts: &[Vec<Triangle>]| {
        walk(&nav(mesh(&[&[floor()], parts].concat())), at(2.0, 10.0, 0.0), at(18.0, 10.0, 0.0)).is_ok()
    };
    assert!(passes(&[across(0.0, 0.4)]) && !passes(&[across(0.0, 0.41)]));
    assert!(passes(&[across(1.8, 3.0)]) && !passes(&[across(1.79, 3.0)]));
    // A sill lifts the body into a lintel that would clear the floor.
    assert!(passes(&[across(0.0, 0.3), across(2.1, 3.0)]) && !passes(&[across(0.0, 0.3), across(2.0, 3.0)]));
    // A ridge of small triangles is no flight of stairs.
    let ridge = |degrees: f64| -> Vec<_> {
        let edge = |row: i32, y| {
            at(10.0 + 0.1 * f64::from(row), y, 0.1 * f64::from(15 - row.abs()) * degrees.to_radians().tan())
        };
        (-15..15)
            .map(|row| quad([edge(row, -1.0), edge(row + 1, -1.0), edge(row + 1, 21.0), edge(row, 21.0)]))
            .collect()
    };
    assert!(passes(&ridge(44.0)) && !passes(&ridge(48.0)));
}

#[test]
fn a_ledge_is_dropped_from_anywhere_and_a_pit_is_one_way() {
    let ledge = block(at(0.0, 20.0, -1.0), at(20.0, 26.0, 2.5));
    let pit = block(at(0.0, -6.0, -4.0), at(6.0, 0.0, -3.0));
    let nav = nav(mesh(&[floor(), ledge, pit]));
    for x in [1.0, 7.0, 13.0, 19.0] {
        let path = go(&nav, at(x, 23.0, 2.5), at(x, 16.0, 0.0)).unwrap();
        assert_eq!(kinds(&path), ["walk", "drop", "walk"]);
        assert!(path.length() < 9.0, "{path:?}");
    }
    let (top, bottom) = (at(3.0, 23.0, 2.5), at(3.0, -3.0, -3.0));
    // The second time round, the answers are looked up.
    for _ in 0..2 {
        assert!(
            go(&nav, top, bottom).is_ok() && nav.mesh.check_reachable(top, bottom, LinkKinds::ALL).is_ok()
        );
        assert!(matches!(go(&nav, bottom, top), Err(MeshError::Unreachable(..))));
        assert!(matches!(walk(&nav, top, bottom), Err(MeshError::Unreachable(..))));
    }
    let nearest = nav
        .mesh
        .path(at(9.0, 9.0, 0.0), top, &MeshOptions { nearest: true, ..MeshOptions::ANY_MOVE })
        .unwrap();
    assert!(nearest.shortfall.is_some() && nearest.end().distance(at(3.0, 19.7, 0.0)) < 0.01, "{nearest:?}");
}

#[test]
fn a_bank_too_steep_to_climb_is_slid_down_and_a_gap_is_jumped() {
    let bank = quad([at(20.0, 0.0, 0.0), at(22.0, 0.0, -3.0), at(22.0, 20.0, -3.0), at(20.0, 20.0, 0.0)]);
    let below = block(at(22.0, 0.0, -4.0), at(30.0, 20.0, -3.0));
    let beyond = block(at(0.0, 22.0, -1.0), at(10.0, 30.0, 0.0));
    let nav = nav(mesh(&[floor(), bank, below, beyond]));
    let start = at(10.0, 10.0, 0.0);
    assert_eq!(kinds(&go(&nav, start, at(28.0, 10.0, -3.0)).unwrap()), ["walk", "drop", "walk"]);
    assert!(go(&nav, at(28.0, 10.0, -3.0), start).is_err());
    assert_eq!(kinds(&go(&nav, start, at(5.0, 28.0, 0.0)).unwrap()), ["walk", "jump", "walk"]);
    let no_jumps =
        MeshOptions { kinds: LinkKinds::ALL.without(|kind| kind == "jump"), ..MeshOptions::ANY_MOVE };
    assert!(nav.mesh.path(start, at(5.0, 28.0, 0.0), &no_jumps).is_err());
}

#[test]
fn obstructions_give_the_mesh_that_would_be_built_with_them() {
    let level = || decked(&mut fastrand::Rng::with_seed(2));
    let mut changed = nav(level());
    let mut random = fastrand::Rng::with_seed(9);
    let floor = whole_floor(&changed);
    let trips: Vec<_> =
        (0..60).map(|_| [(); 2].map(|()| floor.sample(changed.mesh.tiles(), &mut random).unwrap())).collect();
    let lengths = |nav: &Nav| {
        trips.iter().map(|&[from, to]| Some(go(nav, from, to).ok()?.length())).collect::<Vec<_>>()
    };
    let before = lengths(&changed);
    for id in 1..=6 {
        let center = point_within(&mut random, at(20.0, 20.0, 0.0)).truncate();
        let footprint = Footprint::rectangle(center, Vec2::new(6.0, 0.5), random.f64() * 3.0);
        let site = obstruction(&changed, id, footprint, 0.0, None);
        obstruct(&mut changed, site);
        lengths(&changed);
    }
    let fresh = nav(level());
    for site in changed.physics().level.obstructions().all() {
        fresh.physics().level.obstructions().insert(Arc::clone(&site));
    }
    assert_eq!(lengths(&changed), lengths(&fresh));
    assert_ne!(lengths(&changed), before);
    for leg in trips.iter().filter_map(|&[from, to]| go(&changed, from, to).ok()).flat_map(|path| path.legs) {
        let sites = changed.physics().level.obstructions().all();
        assert!(!sites.iter().any(|site| changed.navcells.hits_obstruction(&leg, site)), "{leg:?}");
    }
    for id in 1..=6 {
        unobstruct(&mut changed, ObstructionId(id));
    }
    assert_eq!(lengths(&changed), before);
}

#[test]
fn preparing_finds_floor_that_is_cut_off_and_changes_no_answer() {
    let (mut cut_off, mut reached) = (0, 0);
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut parts = vec![floor()];
        for _ in 0..10 {
            let corner = point_within(&mut random, at(17.0, 17.0, 0.0));
            parts.push(block(corner, corner + at(3.0, 3.0, 0.5 + 4.0 * random.f64())));
        }
        let [mut lazy, mut prepared] = [(); 2].map(|()| nav(mesh(&parts)));
        prepared.prepare(&mut ignore_progress);
        let floor = whole_floor(&lazy);
        for id in 1..=3 {
            for _ in 0..40 {
                let [from, to] = [(); 2].map(|()| floor.sample(lazy.mesh.tiles(), &mut random).unwrap());
                let goal = prepared.mesh.tiles().locate(to);
                cut_off += usize::from(
                    goal.is_some_and(|goal| prepared.mesh.known_closure(goal, RouteEnd::Goal).is_some()),
                );
                let length = go(&lazy, from, to).ok().map(|path| path.length());
                assert_eq!(go(&prepared, from, to).ok().map(|path| path.length()), length, "{seed}");
                reached += usize::from(length.is_some());
            }
            let pos = floor.sample(lazy.mesh.tiles(), &mut random).unwrap();
            let footprint = Footprint::rectangle(pos.truncate(), Vec2::new(3.0, 0.5), random.f64() * 3.0);
            let site = obstruction(&lazy, id, footprint, pos.z, None);
            obstruct(&mut lazy, site.clone());
            obstruct(&mut prepared, site);
        }
    }
    assert!(cut_off > 30 && reached > 300, "{cut_off} {reached}");
}

#[test]
fn an_obstruction_leaves_the_floor_above_it_open() {
    let mut nav = nav(mesh(&[floor(), block(at(0.0, 0.0, 2.9), at(20.0, 20.0, 3.0))]));
    let fence =
        obstruction(&nav, 1, Footprint::rectangle(Vec2::splat(10.0), Vec2::new(0.0, 30.0), 0.0), 0.0, None);
    obstruct(&mut nav, fence);
    assert!(walk(&nav, at(2.0, 9.0, 0.0), at(18.0, 9.0, 0.0)).is_err());
    assert_eq!(walk(&nav, at(2.0, 9.0, 3.0), at(18.0, 9.0, 3.0)).unwrap().legs.len(), 1);
}

#[test]
fn paint_bends_a_path_as_it_would_light() {
    let painted = |size: Vec2, cost: f32| {
        let mut nav = nav(mesh(&[block(at(-20.0, -20.0, -1.0), at(20.0, 20.0, 0.0))]));
        let site = obstruction(&nav, 1, Footprint::rectangle(Vec2::ZERO, size, 0.0), 0.0, None);
        obstruct(&mut nav, with_paint(site, cost));
        nav
    };
    let (from, to) = (at(-10.0, -8.0, 0.0), at(10.0, 8.0, 0.0));
    // Across a band of cost 3, the best crossing is found here by trying them all.
    let cost_by = |y: f64| 2.0 * (8.0_f64.hypot(8.0 - y) + 3.0 * 2.0_f64.hypot(y));
    let best = (0..800)
        .map(|step| f64::from(step) / 100.0)
        .min_by(|&a, &b| cost_by(a).total_cmp(&cost_by(b)))
        .unwrap();
    let cheapest = |nav: Nav| {
        let costs = Costs::new(nav.physics(), &CostFilter::PAINT);
        nav.mesh.path(from, to, &MeshOptions { costs: Some(&costs), ..MeshOptions::WALKS }).unwrap()
    };
    let band = cheapest(painted(Vec2::new(4.0, 60.0), 3.0));
    let share_on_band = |a: f64, b: f64| (b.clamp(-2.0, 2.0) - a.clamp(-2.0, 2.0)) / (b - a);
    let cost: f64 =
        band.legs.iter().map(|leg| leg.length() * (1.0 + 2.0 * share_on_band(leg.from.x, leg.to.x))).sum();
    assert!((0.999..1.01).contains(&(cost / cost_by(best))), "{band:?}");

    let round = cheapest(painted(Vec2::splat(6.0), 50.0));
    let mut points =
        round.legs.iter().flat_map(|leg| (0..50).map(|step| leg.from.lerp(leg.to, f64::from(step) / 50.0)));
    assert!(points.all(|point| point.abs().max_element() > 2.99) && round.length() < 27.5, "{round:?}");
}

fn with_paint(mut site: Obstruction, cost: f32) -> Obstruction {
    site.paint = Some(Paint { cost, class: None });
    site
}

#[test]
fn traced_points_keep_within_a_step_of_the_ground() {
    let mut random = fastrand::Rng::with_seed(11);
    let mut added = 0;
    for _ in 0..6 {
        let nav = nav(random_architecture(&mut random));
        let floor = whole_floor(&nav);
        let trips = (0..40).map(|_| [(); 2].map(|()| floor.sample(nav.mesh.tiles(), &mut random).unwrap()));
        for leg in trips.filter_map(|[from, to]| walk(&nav, from, to).ok()).flat_map(|path| path.legs) {
            let mut points = vec![leg.from];
            GroundTracer::new(nav.mesh.tiles()).trace(leg.from, leg.to, |point| points.push(point));
            added += points.len() - 1;
            for &point in &points[1..] {
                let floor = nav.mesh.tiles().locate(point).unwrap();
                assert!(floor.pos.distance(point) < 0.01, "{point} against {floor:?}");
            }
            points.push(leg.to);
            let mut feet = leg.from;
            for &[from, to] in points.array_windows() {
                let count = (horizontal_distance(from, to) / 0.05).ceil();
                for on_line in (1..=count as u32).map(|step| from.lerp(to, f64::from(step) / count)) {
                    // A step refuses to land on a ramp's steep rim, which a moving body passes over.
                    let stepped = nav.physics().walk_step(feet, on_line.truncate());
                    feet = stepped.unwrap_or_else(|_| nav.physics().stand(on_line).unwrap());
                    assert!((feet.z - on_line.z).abs() <= 0.41, "{on_line} over {feet}");
                }
            }
        }
    }
    assert!(added > 30, "{added}");
}

#[test]
fn the_underside_of_a_thin_slab_does_not_show_beside_a_crate() {
    let slab = block(at(0.0, 0.0, -0.4), at(20.0, 20.0, 0.0));
    let nav = nav(mesh(&[slab, block(at(10.0, 5.0, 0.0), at(13.0, 15.0, 0.75))]));
    for step in 0..100 {
        let point = Vec2::new(9.0 + f64::from(step) / 100.0, 10.0);
        assert!(nav.mesh.tiles().floor_at(point, -1.0..-0.01).is_none(), "{point}");
    }
    assert_eq!(kinds(&go(&nav, at(2.0, 10.0, 0.0), at(12.0, 10.0, 0.75)).unwrap()), ["walk", "jump", "walk"]);
}

#[test]
fn the_nearest_wall_is_where_the_center_stops() {
    let nav = nav(mesh(&[floor(), block(at(12.0, 5.0, 0.0), at(13.0, 15.0, 3.0))]));
    let tiles = nav.mesh.tiles();
    let wall = |pos, range| tiles.nearest_wall(tiles.floor_under(pos).unwrap(), range);
    assert!(wall(at(9.0, 10.0, 1.0), 5.0).unwrap().distance(at(11.7, 10.0, 0.0)) < 0.01);
    assert!(wall(at(1.0, 10.0, 0.0), 5.0).unwrap().distance(at(-0.15, 10.0, 0.0)) < 0.01);
    assert_eq!(wall(at(6.0, 10.0, 0.0), 5.0), None);
}

#[test]
fn a_level_kilometres_wide_is_crossed_and_a_larger_one_refused() {
    let plain = |side: f64| {
        nav(mesh(&[
            block(at(0.0, 0.0, -1.0), at(side, side, 0.0)),
            block(at(90.0, -5.0, 0.0), at(91.0, 150.0, 3.0)),
        ]))
    };
    let path = go(&plain(9000.0), at(5.0, 5.0, 0.0), at(3000.0, 160.0, 0.0)).unwrap();
    let round_the_wall = 84.7_f64.hypot(145.3) + 1.6 + 2908.7_f64.hypot(9.7);
    assert!((1.0..1.001).contains(&(path.length() / round_the_wall)), "{}", path.length());
    assert!(matches!(go(&plain(11_000.0), at(5.0, 5.0, 0.0), at(9.0, 5.0, 0.0)), Err(MeshError::TooLarge)));
}

#[test]
fn a_search_does_not_go_round_and_round_a_cycle_of_leaps() {
    let platform = |index: i32| {
        let corner = at(f64::from(index % 5) * 9.5, f64::from(index / 5) * 9.5, -9.0);
        block(corner, corner + at(8.0, 8.0, 9.0))
    };
    let mut parts: Vec<_> = (0..25).map(platform).collect();
    parts.push(block(at(70.0, 0.0, -1.0), at(75.0, 5.0, 0.0)));
    let nav = nav(mesh(&parts));
    let (network, tiles) = (&nav.mesh.network, nav.mesh.tiles());
    let [start, goal] = [at(4.0, 4.0, 0.0), at(72.0, 2.0, 0.0)].map(|pos| tiles.locate(pos).unwrap());
    let query =
        Query { start, goal, kinds: LinkKinds::ALL, cost_map: None, min_rate: 1.0, max_cost: f64::INFINITY };
    let leaps: usize = tiles.tiling.all().map(|tile| network.leaps(tile).len()).sum();
    let mut search = Search::default();
    search.begin(network, &query);
    assert!(matches!(search.run(network, &query, 20 * leaps), Outcome::Exhausted), "{leaps}");
}
