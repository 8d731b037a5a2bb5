//! Whatever two sides do to a graph, a merge keeps what each has added.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config as Cases, RngSeed};

use super::graph::Graph;
use super::link::{Cost, Link, LinkOrigin};
use super::merge::{Side, merge};
use super::renumbering::Renumbering;
use super::waypoint::Waypoint;
use crate::body::Move;
use crate::geometry::Vec3;

/// Each is a kind of edit, and two numbers that pick its waypoints.
type Edits = Vec<(u8, usize, usize)>;

/// Every waypoint is known by a tag, so that the test does not depend on ids.
fn add(graph: &mut Graph, name: String, pos: Vec3) {
    let id = graph.add(pos, true);
    graph.put(Waypoint { tags: [name].into(), ..Waypoint::new(id, pos) });
}

fn edited(base: &Graph, side: u8, edits: &Edits) -> Graph {
    let mut graph = base.clone();
    for (step, &(kind, a, b)) in edits.iter().enumerate() {
        let ids = graph.ids();
        let (a, b) = (ids[a % ids.len()], ids[b % ids.len()]);
        let mut waypoint = graph.get(a).unwrap().clone();
        match kind {
            0 => add(&mut graph, format!("added {side}.{step}"), Vec3::new(step as f64, side.into(), 0.0)),
            1 if a != b => graph.set_link(a, b, Some(Link::new(Move::Walk, Cost(1), LinkOrigin::Hand))),
            _ => {
                waypoint.tags.insert(format!("tag {side}.{step}"));
                graph.put(waypoint);
            }
        }
    }
    graph
}

/// Each waypoint's tags and links, with waypoints named by their first tag.
fn facts(graph: &Graph) -> BTreeSet<String> {
    let name = |id| graph.get(id).unwrap().tags.first().unwrap();
    let tags = graph.waypoints().flat_map(|waypoint| {
        waypoint.tags.iter().map(move |tag| format!("{} at {} has {tag}", name(waypoint.id), waypoint.pos))
    });
    tags.chain(graph.links().map(|(from, to, _)| format!("{} leads to {}", name(from), name(to)))).collect()
}

proptest! {
    #![proptest_config(Cases { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Cases::default() })]

    #[test]
    fn two_sides_that_save_in_turn_end_with_all_that_both_did(
        edits in prop::array::uniform3(prop::collection::vec((0..3_u8, 0..50_usize, 0..50_usize), 0..12)),
    ) {
        let mut base = Graph::default();
        for x in 0..3 {
            add(&mut base, format!("base {x}"), Vec3::new(x.into(), 0.0, 0.0));
        }
        let save = |base: &Graph, ours: &Graph, file: &Graph| {
            let ids = Renumbering::default().updated(base, ours, file, base.last_id());
            merge(base, ours, &ids.apply(file), Side::Ours)
        };
        // The second side renumbers the first's waypoints, while the first goes on editing them.
        let first = edited(&base, 1, &edits[0]);
        let second = edited(&base, 2, &edits[1]);
        let first_again = edited(&first, 3, &edits[2]);
        let merged = save(&first, &first_again, &save(&base, &second, &first).graph);
        prop_assert!(!merged.has_losses);
        prop_assert_eq!(facts(&merged.graph), &facts(&first_again) | &facts(&second));
        prop_assert!(first_again.waypoints().all(|waypoint| merged.graph.pos(waypoint.id) == waypoint.pos));
    }
}
