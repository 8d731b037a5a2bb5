//! What is wrong with the graph itself: its links, its components, and the places that it misses.

use std::collections::BTreeSet;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Reversed, Walker};

use super::problem::{Problem, ProblemKind, Tally};
use crate::authoring::proofs::{self, BrokenLink, LinkError};
use crate::authoring::survey::landing;
use crate::geometry::{Frame, SortByNumber, Vec3};
use crate::level::Place;
use crate::nav::navcells::RouteEnd;
use crate::waypoints::{End, Graph, LinkOrigin, Pair, Router, RouterOptions, WaypointId};
use crate::world::ClassNav;

const MAX_LISTED: usize = 5;

type Ids = BTreeSet<WaypointId>;

/// The strongly connected components of the links that can be travelled.
struct LinkComponents {
    /// Each component comes after those that it leads to.
    all: Vec<Vec<WaypointId>>,
    network: DiGraphMap<WaypointId, ()>,
    /// The waypoints that the main component leads to, and those that lead to it.
    from_main: Ids,
    to_main: Ids,
}

impl LinkComponents {
    /// The main component is the largest of those that over half the spawns join, or else the largest of all.
    /// `entries` has the waypoints that each spawn joins.
    fn new(graph: &Graph, broken: &[BrokenLink], entries: &[Vec<WaypointId>]) -> Self {
        let mut network = DiGraphMap::from_edges(graph.links().map(|(from, to, _)| (from, to)));
        for id in graph.ids() {
            network.add_node(id);
        }
        for &BrokenLink { pair: (from, to), .. } in broken {
            network.remove_edge(from, to);
        }
        let all = tarjan_scc(&network);
        let rank = |component: &&Vec<WaypointId>| {
            let spawns = entries.iter().filter(|ids| ids.iter().any(|id| component.contains(id))).count();
            (spawns * 2 > entries.len(), component.len())
        };
        let (mut from_main, mut to_main) = (Ids::new(), Ids::new());
        if let Some(main) = all.iter().max_by_key(rank) {
            from_main.extend(Dfs::new(&network, main[0]).iter(&network));
            to_main.extend(Dfs::new(Reversed(&network), main[0]).iter(Reversed(&network)));
        }
        Self { all, network, from_main, to_main }
    }

    /// The islands and traps. An island whose waypoints are all `off_floor` is reported as that instead.
    fn problems(&self, graph: &Graph, frame: Frame, off_floor: &[WaypointId]) -> Vec<Problem> {
        let name =
            |ids: &[WaypointId]| format!("{} at {}", list(ids), frame.format_position(graph.pos(ids[0])));
        let mut problems = Vec::new();
        for island in self.islands().iter().filter(|island| !island.iter().all(|id| off_floor.contains(id))) {
            let message = format!("no links join {} to the rest", name(island));
            problems.push(Problem { kind: ProblemKind::Island, message, pos: graph.pos(island[0]) });
        }
        for trap in self.all.iter().filter(|component| self.is_trap(component)) {
            let message = format!("links lead to {}, but none lead back", name(trap));
            problems.push(Problem { kind: ProblemKind::Trap, message, pos: graph.pos(trap[0]) });
        }
        problems
    }

    /// The components that neither lead to the main one nor are led to from it, with those that touch counted as one.
    fn islands(&self) -> Vec<Vec<WaypointId>> {
        let is_apart = |id: &WaypointId| !self.from_main.contains(id) && !self.to_main.contains(id);
        let links = self.network.all_edges().filter(|(from, to, ())| is_apart(from) && is_apart(to));
        let mut apart =
            DiGraphMap::<_, ()>::from_edges(links.flat_map(|(from, to, ())| [(from, to), (to, from)]));
        for id in self.network.nodes().filter(is_apart) {
            apart.add_node(id);
        }
        tarjan_scc(&apart)
    }

    /// Whether the main component leads into this one, and no link leads out.
    fn is_trap(&self, component: &[WaypointId]) -> bool {
        self.from_main.contains(&component[0])
            && !self.to_main.contains(&component[0])
            && component.iter().all(|&id| self.network.neighbors(id).all(|next| component.contains(&next)))
    }
}

fn list(ids: &[WaypointId]) -> String {
    let sorted: BTreeSet<_> = ids.iter().collect();
    let first: Vec<_> = sorted.iter().take(MAX_LISTED).map(ToString::to_string).collect();
    let more =
        if ids.len() > MAX_LISTED { format!(" and {} more", ids.len() - MAX_LISTED) } else { String::new() };
    format!("waypoint{} {}{more}", if ids.len() == 1 { "" } else { "s" }, first.join(", "))
}

fn empty_graph(pos: Vec3) -> Problem {
    Problem { kind: ProblemKind::Empty, message: "the graph is empty".into(), pos }
}

pub fn check_without_level(graph: &Graph, frame: Frame) -> Vec<Problem> {
    if graph.is_empty() {
        return vec![empty_graph(Vec3::ZERO)];
    }
    LinkComponents::new(graph, &[], &[]).problems(graph, frame, &[])
}

pub struct Faults {
    pub problems: Vec<Problem>,
    /// How many of the level's places can be reached.
    pub places: Tally,
}

/// `starts` are checked as spawns are.
pub fn find(router: Router, starts: &[Vec3]) -> Faults {
    let (physics, graph) = (router.physics(), router.graph);
    let level = &physics.level;
    let off_floor = proofs::off_floor_waypoints(physics, graph);
    let broken = proofs::broken_links(physics, graph);
    let (spawns, goals): (Vec<_>, Vec<_>) = level.places.iter().partition(|place| place.kind == "spawn");
    let sources: Vec<_> = spawns.iter().map(|spawn| spawn.pos).chain(starts.iter().copied()).collect();
    let joined_to =
        |&pos| landing(physics, pos).map_or(Vec::new(), |feet| router.joined_to(feet, RouteEnd::Start));
    let entries: Vec<_> = sources.iter().map(joined_to).collect();
    let components = LinkComponents::new(graph, &broken, &entries);

    let mut problems = components.problems(graph, level.frame, &off_floor);
    if graph.is_empty() {
        problems.push(empty_graph(level.collision.bounds().center()));
    }
    let mut report = |kind, pos, message| problems.push(Problem { kind, message, pos });
    let show = |pos| level.frame.format_position(pos);
    for id in off_floor {
        let pos = graph.pos(id);
        report(ProblemKind::OffFloor, pos, format!("waypoint {id} at {} is not on a floor", show(pos)));
    }
    for link in &broken {
        // A link whose end has no floor is reported with that waypoint.
        if let LinkError::Stopped(blocked) = link.error {
            let message = format!("a link cannot be travelled: {}", link.describe(physics));
            report(ProblemKind::BrokenLink, blocked.pos, message);
        }
    }

    let mut places = Tally { total: level.places.len(), succeeded: 0 };
    for (index, &pos) in sources.iter().enumerate() {
        let spawn = spawns.get(index);
        if !entries[index].iter().any(|id| components.to_main.contains(id)) {
            let name = spawn.map_or("the start".into(), |spawn| format!("the spawn `{}`", spawn.name));
            let message = format!("{name} at {} is cut off from the graph", show(pos));
            report(ProblemKind::SpawnCutOff, pos, message);
        } else if spawn.is_some() {
            places.succeeded += 1;
        }
    }
    for place in goals {
        let reason = match physics.snap_to_floor(place.pos).map(|feet| router.joined_to(feet, RouteEnd::Goal))
        {
            Ok(exits) if exits.iter().any(|id| components.from_main.contains(id)) => {
                places.succeeded += 1;
                continue;
            }
            Ok(_) => "is out of the graph's reach".into(),
            Err(error) => error.describe(physics),
        };
        let message = format!("the {} `{}` at {} {reason}", place.kind, place.name, show(place.pos));
        report(ProblemKind::OutOfReach, place.pos, message);
    }
    Faults { problems, places }
}

/// The position of a waypoint in the largest set that all lead to each other.
pub fn main_position(graph: &Graph) -> Option<Vec3> {
    let components = LinkComponents::new(graph, &[], &[]);
    components.to_main.intersection(&components.from_main).next().map(|&id| graph.pos(id))
}

/// The level's spawns, in groups within which the graph leads from each to each. The largest group comes first.
/// Empty if all lead to each other.
pub fn parted_spawns(router: Router<'_>) -> Vec<Vec<&Place>> {
    let physics = router.physics();
    let leads = |from: Vec3, to: Vec3| {
        router.route(End::Position(from), End::Position(to), &RouterOptions::default()).is_ok()
    };
    let mut groups: Vec<(Vec3, Vec<&Place>)> = Vec::new();
    for spawn in physics.level.spawns() {
        let Some(feet) = landing(physics, spawn.pos) else { continue };
        match groups.iter_mut().find(|(first, _)| leads(*first, feet) && leads(feet, *first)) {
            Some((_, group)) => group.push(spawn),
            None => groups.push((feet, vec![spawn])),
        }
    }
    groups.sort_by_number(|(_, group)| -(group.len() as f64));
    if groups.len() > 1 { groups.into_iter().map(|(_, group)| group).collect() } else { Vec::new() }
}

/// Removes the links that cannot be travelled and the waypoints that are not on a floor, but for what
/// was forced or made by hand. Says what it did, with the link where that was one.
pub fn remove_broken(ClassNav { nav, graph, .. }: &mut ClassNav) -> Vec<(Option<Pair>, String)> {
    let mut done = Vec::new();
    for link in proofs::broken_links(nav.physics(), graph) {
        let (from, to) = link.pair;
        let origin = graph.open_or_closed_link(from, to).map(|link| link.origin);
        if !matches!(origin, Some(LinkOrigin::Hand | LinkOrigin::Forced)) {
            done.push((
                Some(link.pair),
                format!("removed a link that cannot be travelled: {}", link.describe(nav.physics())),
            ));
            graph.set_link(from, to, None);
        }
    }
    let mut off_floor = proofs::off_floor_waypoints(nav.physics(), graph);
    off_floor.retain(|&id| !graph.is_hand_made(id));
    for &id in &off_floor {
        graph.remove(id);
    }
    if !off_floor.is_empty() {
        done.push((None, format!("removed {}, on no floor", list(&off_floor))));
    }
    done
}

/// Removes the islands, unless a spawn needs one or someone has edited it. Says what it did.
pub fn remove_islands(class_nav: &mut ClassNav) -> Vec<String> {
    let router = class_nav.router();
    let spawns = router.physics().level.spawns();
    let landings = spawns.filter_map(|spawn| landing(router.physics(), spawn.pos));
    let needed: Ids = landings.filter_map(|feet| router.nearest_walkable(feet, None)).collect();
    let mut done = Vec::new();
    for island in LinkComponents::new(&class_nav.graph, &[], &[]).islands() {
        if !island.iter().any(|&id| class_nav.graph.is_hand_made(id) || needed.contains(&id)) {
            for &id in &island {
                class_nav.graph.remove(id);
            }
            done.push(format!("removed {}, which nothing can be joined to", list(&island)));
        }
    }
    done
}
