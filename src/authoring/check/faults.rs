//! What is wrong with the graph itself: its links, its parts, and the places that it misses.

use std::collections::BTreeSet;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Reversed, Walker};

use super::{Problem, ProblemKind, Tally};
use crate::authoring::proofs::{self, BrokenLink, LinkError};
use crate::authoring::survey::landing;
use crate::geometry::{Frame, Vec3};
use crate::nav::navcells::RouteEnd;
use crate::waypoints::{Graph, LinkOrigin, Router, WaypointId};
use crate::world::ClassNav;

type Ids = BTreeSet<WaypointId>;

/// The graph's sound links, by what leads to what.
struct Parts {
    /// Each set of waypoints that all lead to each other, after those that it leads to.
    all: Vec<Vec<WaypointId>>,
    network: DiGraphMap<WaypointId, ()>,
    /// Those that the main part leads to, and those that lead to it.
    after: Ids,
    before: Ids,
}

impl Parts {
    /// The main part is the one that the most `entries` lead to, and then the largest.
    fn new(graph: &Graph, broken: &[BrokenLink], entries: &[Vec<WaypointId>]) -> Self {
        let mut network = DiGraphMap::from_edges(graph.links().map(|(from, to, _)| (from, to)));
        graph.ids().into_iter().for_each(|id| _ = network.add_node(id));
        for &BrokenLink { pair: (from, to), .. } in broken {
            network.remove_edge(from, to);
        }
        let all = tarjan_scc(&network);
        let rank = |part: &&Vec<WaypointId>| {
            (
                entries.iter().filter(|ids| ids.iter().any(|id| part.contains(id))).count() * 2
                    > entries.len(),
                part.len(),
            )
        };
        let main = all.iter().max_by_key(rank).map(|part| part[0]);
        let after = main.into_iter().flat_map(|id| Dfs::new(&network, id).iter(&network)).collect();
        let before = main
            .into_iter()
            .flat_map(|id| Dfs::new(Reversed(&network), id).iter(Reversed(&network)))
            .collect();
        Self { all, network, after, before }
    }

    fn problems(&self, graph: &Graph, frame: Frame, adrift: &[WaypointId]) -> Vec<Problem> {
        let problem = |kind, ids: &[WaypointId]| {
            let (pos, which) =
                (graph.pos(ids[0]), format!("{} at {}", list(ids), frame.format_position(graph.pos(ids[0]))));
            let message = if kind == ProblemKind::Island {
                format!("no links join {which} to the rest")
            } else {
                format!("links lead to {which}, but none lead back")
            };
            Problem { kind, message, pos }
        };
        let islands =
            self.islands().into_iter().filter(|island| !island.iter().all(|id| adrift.contains(id)));
        islands
            .map(|island| problem(ProblemKind::Island, &island))
            .chain(self.traps().map(|trap| problem(ProblemKind::Trap, trap)))
            .collect()
    }

    /// The parts that neither lead to the main one nor are led to from it, with those that touch counted as one.
    fn islands(&self) -> Vec<Vec<WaypointId>> {
        let is_apart = |id: &WaypointId| !self.after.contains(id) && !self.before.contains(id);
        let links = self.network.all_edges().filter(|(from, to, ())| is_apart(from) && is_apart(to));
        let mut apart =
            DiGraphMap::<_, ()>::from_edges(links.flat_map(|(from, to, ())| [(from, to), (to, from)]));
        self.network.nodes().filter(is_apart).for_each(|id| _ = apart.add_node(id));
        tarjan_scc(&apart)
    }

    /// The parts that can be got into, and that lead nowhere.
    fn traps(&self) -> impl Iterator<Item = &Vec<WaypointId>> {
        let is_closed = |part: &[WaypointId]| {
            part.iter().all(|&id| self.network.neighbors(id).all(|next| part.contains(&next)))
        };
        self.all.iter().filter(move |part| {
            self.after.contains(&part[0]) && !self.before.contains(&part[0]) && is_closed(part)
        })
    }
}

fn list(ids: &[WaypointId]) -> String {
    let sorted = BTreeSet::from_iter(ids);
    let first: Vec<_> = sorted.iter().take(5).map(ToString::to_string).collect();
    let more = if ids.len() > 5 { format!(" and {} more", ids.len() - 5) } else { String::new() };
    format!("waypoint{} {}{more}", if ids.len() == 1 { "" } else { "s" }, first.join(", "))
}

/// What can be told with no level.
pub fn check_without_level(graph: &Graph) -> Vec<Problem> {
    let empty = graph.is_empty().then(|| Problem {
        kind: ProblemKind::Empty,
        message: "the graph is empty".into(),
        pos: Vec3::ZERO,
    });
    empty.into_iter().chain(Parts::new(graph, &[], &[]).problems(graph, Frame::ZUp, &[])).collect()
}

/// Also gives how many places can be reached, and a spot in the main part.
pub fn find(router: Router, starts: &[Vec3]) -> (Vec<Problem>, Tally, Option<Vec3>) {
    let (physics, graph) = (router.physics(), router.graph);
    let adrift = proofs::off_floor_waypoints(physics, graph);
    let broken = proofs::broken_links(physics, graph);
    let (level, mut problems) = (&physics.level, Vec::new());
    let mut note = |kind, pos: Vec3, message: String| problems.push(Problem { kind, message, pos });
    let show = |pos: Vec3| level.frame.format_position(pos);
    if graph.is_empty() {
        note(ProblemKind::Empty, level.collision.bounds().center(), "the graph is empty".into());
    }
    for &id in &adrift {
        note(
            ProblemKind::OffFloor,
            graph.pos(id),
            format!("waypoint {id} at {} is not on a floor", show(graph.pos(id))),
        );
    }
    for link in &broken {
        // A link whose end has no floor is reported with that waypoint.
        if let LinkError::Stopped(stop) = link.error {
            note(
                ProblemKind::BrokenLink,
                stop.pos,
                format!("a link cannot be travelled: {}", link.describe(physics)),
            );
        }
    }
    level.fixtures.faults.iter().for_each(|(pos, fault)| note(ProblemKind::Fixture, *pos, fault.clone()));

    let joined = |pos: Vec3, direction| {
        landing(physics, pos).map_or(Vec::new(), |feet| router.joined_to(feet, direction))
    };
    let spawns = level
        .places
        .iter()
        .filter(|place| place.kind == "spawn")
        .map(|place| (format!("the spawn `{}`", place.name), place.pos));
    let spawns: Vec<_> = spawns.chain(starts.iter().map(|&pos| ("the start".into(), pos))).collect();
    let entries: Vec<_> = spawns.iter().map(|&(_, pos)| joined(pos, RouteEnd::Start)).collect();
    let parts = Parts::new(graph, &broken, &entries);
    parts
        .problems(graph, level.frame, &adrift)
        .into_iter()
        .for_each(|problem| note(problem.kind, problem.pos, problem.message));

    let mut places = Tally { total: level.places.len(), good: 0 };
    for (index, ((name, pos), entries)) in spawns.iter().zip(&entries).enumerate() {
        if entries.iter().any(|id| parts.before.contains(id)) {
            places.good += usize::from(index + starts.len() < spawns.len());
        } else {
            note(
                ProblemKind::SpawnCutOff,
                *pos,
                format!("{name} at {} is cut off from the graph", show(*pos)),
            );
        }
    }
    for place in level.places.iter().filter(|place| place.kind != "spawn") {
        let exits = physics.snap_to_floor(place.pos).map(|feet| router.joined_to(feet, RouteEnd::Goal));
        let why =
            exits.as_ref().err().map_or("is out of the graph's reach".into(), |why| why.describe(physics));
        if exits.is_ok_and(|exits| exits.iter().any(|id| parts.after.contains(id))) {
            places.good += 1;
        } else {
            note(
                ProblemKind::OutOfReach,
                place.pos,
                format!("the {} `{}` at {} {why}", place.kind, place.name, show(place.pos)),
            );
        }
    }
    (problems, places, parts.before.intersection(&parts.after).next().map(|&id| graph.pos(id)))
}

/// Removes the links that cannot be travelled and the waypoints that are not on a floor, but for what
/// was forced or made by hand. Says what it did.
pub fn remove_broken(class_nav: &mut ClassNav) -> Vec<String> {
    let mut done = Vec::new();
    for link in proofs::broken_links(class_nav.physics(), &class_nav.graph) {
        let (from, to) = link.pair;
        let origin = class_nav.graph.open_or_closed_link(from, to).map(|link| link.origin);
        if !matches!(origin, Some(LinkOrigin::Hand | LinkOrigin::Forced)) {
            done.push(format!(
                "removed a link that cannot be travelled: {}",
                link.describe(class_nav.physics())
            ));
            class_nav.graph.set_link(from, to, None);
        }
    }
    let mut adrift = proofs::off_floor_waypoints(class_nav.physics(), &class_nav.graph);
    adrift.retain(|&id| !class_nav.graph.is_hand_made(id));
    for &id in &adrift {
        class_nav.graph.remove(id);
    }
    done.extend((!adrift.is_empty()).then(|| format!("removed {}, on no floor", list(&adrift))));
    done
}

/// Removes the parts that are joined to nothing, unless a spawn needs one or someone has edited it.
pub fn remove_islands(class_nav: &mut ClassNav) -> Vec<String> {
    let spawns = class_nav.physics().level.places.iter().filter(|place| place.kind == "spawn");
    let needed: Ids = spawns
        .filter_map(|place| {
            class_nav.router().nearest_walkable(landing(class_nav.physics(), place.pos)?, None)
        })
        .collect();
    let mut done = Vec::new();
    for island in Parts::new(&class_nav.graph, &[], &[]).islands() {
        if !island.iter().any(|&id| class_nav.graph.is_hand_made(id) || needed.contains(&id)) {
            for &id in &island {
                class_nav.graph.remove(id);
            }
            done.push(format!("removed {}, which nothing can be joined to", list(&island)));
        }
    }
    done
}
