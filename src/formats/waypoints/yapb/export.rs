//! Making a file's nodes of a graph. What was read from such a file is written as it was, and the rest is laid out anew.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::format::NodeFormat;
use super::graph_file::IS_ANALYSED;
use super::import::{KeptNode, PROPS, was_read};
use super::layout::{self, Crossing, Edge, EdgeKind, Ground, Layout, Point};
use super::losses::Losses;
use super::node::{MIN_NODES, NodeFile, NodeFlags};
use crate::authoring::survey::{Survey, landing};
use crate::body::{Leg, Move};
use crate::formats::text::excerpt;
use crate::formats::waypoints::third_party::lost_props;
use crate::geometry::Vec3;
use crate::waypoints::{Graph, LinkOrigin, WaypointId};
use crate::world::ClassNav;

/// The distances between nodes that are tried in turn, until the file has room for them all. The last are for a tiny map.
const SPACINGS: [f64; 8] = [112.0, 144.0, 192.0, 256.0, 384.0, 512.0, 64.0, 32.0];
/// YaPB's tables grow with the square of the nodes, so a graph that has more than this is thinned, as far as this spacing.
const COMFORTABLE_NODES: usize = 1500;
const WIDE_SPACING: f64 = 192.0;
/// The nodes that are kept free for a script's marks.
const SPARE_NODES: usize = 64;
const AUTHOR: &str = "Waypost";
/// A mark uses a node that is this near.
const MARK_RANGE: f64 = 64.0;
const CAMP_RANGE: f64 = 12.0;

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error(
        "only a graph that was read from such a file, and has nothing added, can be written without its map; give --level"
    )]
    NeedsLevel,
    #[error(
        "these bots play Counter-Strike, so the level has to be a GoldSrc map, and the class as big as `cstrike`"
    )]
    OtherGame,
    #[error("over a quarter of its links are broken, so it seems to be another map's graph")]
    OtherMap,
    #[error("only {0} of its nodes would lead to each other, and a graph needs {MIN_NODES}")]
    TooFewNodes(usize),
    #[error("it would have {0} nodes, and the format holds {1}")]
    TooManyNodes(usize, usize),
    #[error("no node would count as `{0}`, and the bots need one")]
    MissingRole(String),
}

/// In people's graphs, on their own maps, under a twentieth of the links fail their proofs.
pub fn seems_for_other_map(graph: &Graph) -> bool {
    3 * graph.closed_count() > graph.link_count()
}

/// The map that a graph is for, as far as that is known.
#[derive(Default)]
pub struct MapFile {
    pub name: Option<String>,
    pub size: Option<u32>,
}

/// A script's choice of a spot that matters to the teams.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mark {
    pos: [f64; 3],
    team: Option<Team>,
    /// Makes it a camp node, from which a bot sweeps between these two spots.
    watch: Option<[[f64; 3]; 2]>,
    #[serde(default)]
    sniper: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Team {
    T,
    Ct,
}

/// A graph that has been laid out, and may yet be given a script's marks.
pub struct Export {
    format: NodeFormat,
    layout: Layout,
    spacing: f64,
    /// Whether the graph came from such a file, and whether it has been changed since.
    is_imported: bool,
    is_edited: bool,
    losses: Losses,
}

impl Export {
    /// `class_nav` has the `graph`, in its level.
    pub fn new(graph: &Graph, class_nav: Option<&ClassNav>, format: NodeFormat) -> Result<Self, ExportError> {
        let is_for_game = |it: &ClassNav| {
            it.physics().level.default_class == "cstrike"
                && (it.class().width, it.class().height) == (32.0, 72.0)
        };
        if !class_nav.is_none_or(is_for_game) {
            return Err(ExportError::OtherGame);
        }
        if seems_for_other_map(graph) {
            return Err(ExportError::OtherMap);
        }
        let mut last = None;
        for spacing in SPACINGS {
            let export =
                Self::with_spacing(graph, class_nav.map(|class_nav| Ground { class_nav, spacing }), format)?;
            let count = export.layout.points.len();
            let most = if spacing < WIDE_SPACING { COMFORTABLE_NODES } else { usize::MAX };
            if export.is_imported || (MIN_NODES..=most.min(format.max_nodes() - SPARE_NODES)).contains(&count)
            {
                return Ok(export);
            }
            last = last.filter(|_| count < MIN_NODES).or(Some(export));
        }
        last.ok_or(ExportError::TooFewNodes(0))
    }

    fn with_spacing(graph: &Graph, ground: Option<Ground>, format: NodeFormat) -> Result<Self, ExportError> {
        let mut export = Self {
            format,
            layout: Layout::default(),
            spacing: ground.map_or(0.0, |ground| ground.spacing),
            is_imported: graph.waypoints().any(was_read),
            is_edited: false,
            losses: Losses::default(),
        };
        let (removed, new_links) = export.add_what_is_given(graph, ground);
        let is_all_as_read =
            export.layout.points.iter().filter(|point| point.as_read.is_some()).count() == graph.len();
        match ground {
            _ if is_all_as_read && new_links.is_empty() => {}
            Some(ground) => export.lay_out(ground, new_links),
            None => return Err(ExportError::NeedsLevel),
        }
        layout::restore_needed(&mut export.layout, &removed);
        export.connect(ground);
        if let Some(ground) = ground.filter(|_| export.is_edited) {
            let missed = layout::mark_objectives(ground, &mut export.layout);
            export.losses.add("objectives that the graph does not lead to and back from", missed);
            let spawns = export.spawn_nodes(Some(ground));
            layout::remove_perches(ground, &mut export.layout, &spawns);
        }
        Ok(export)
    }

    /// Adds the nodes that a file had, or that somebody has placed or tagged, and the links that a file had. Gives those
    /// of the file's links that a repair has removed, and the graph's other links.
    fn add_what_is_given(
        &mut self,
        graph: &Graph,
        ground: Option<Ground>,
    ) -> (Vec<(usize, Edge)>, Vec<Crossing>) {
        let mut indices = BTreeMap::new();
        let mut kept = BTreeMap::new();
        for waypoint in graph.waypoints() {
            let KeptNode { node, is_as_read } = KeptNode::of(waypoint);
            if was_read(waypoint) || waypoint.by_hand || !node.flags.is_empty() {
                let placed = ground.filter(|_| !is_as_read).map(|ground| ground.point(waypoint.pos).flags);
                let flags = node.flags | placed.unwrap_or_default();
                let as_read = is_as_read.then(|| node.clone());
                let point = Point {
                    feet: waypoint.pos,
                    flags,
                    camp: node.camp,
                    as_read,
                    is_given: true,
                    ..Point::default()
                };
                indices.insert(waypoint.id, self.layout.add(point));
                kept.insert(waypoint.id, KeptNode { node, is_as_read });
            }
            for tag in waypoint.tags.iter().filter(|tag| NodeFlags::from_tag(tag).is_none()) {
                self.losses.add(&format!("tags `{}`, which stand for no flag", excerpt(tag)), [waypoint.pos]);
            }
        }
        let are_as_read =
            |ids: [WaypointId; 2]| ids.iter().all(|id| kept.get(id).is_some_and(|it| it.is_as_read));
        let mut removed = Vec::new();
        for (&from, KeptNode { node, .. }) in &kept {
            for (slot, to) in
                node.links.iter().filter_map(|slot| Some((slot, WaypointId(slot.target()? as u32))))
            {
                let link = are_as_read([from, to])
                    .then(|| (indices[&from], Edge { to: indices[&to], kind: EdgeKind::AsRead(*slot) }));
                match link {
                    Some((start, edge)) if graph.open_or_closed_link(from, to).is_some() => {
                        self.layout.points[start].edges.push(edge)
                    }
                    _ => {
                        self.is_edited = true;
                        removed.extend(link.filter(|_| from != to && graph.may_auto_link(from, to)));
                    }
                }
            }
        }
        let mut new_links = Vec::new();
        for ((from, to), link) in graph.open_and_closed_links() {
            let had_slot = kept
                .get(&from)
                .is_some_and(|it| it.node.links.iter().any(|slot| slot.target() == Some(to.0 as usize)));
            if had_slot && are_as_read([from, to]) {
                continue;
            } else if link.is_closed {
                self.losses.add("closed links", [graph.pos(from)]);
                continue;
            }
            let leg = Leg { from: graph.pos(from), to: graph.pos(to), movement: link.movement };
            new_links.push(Crossing {
                leg,
                is_wanted: had_slot || matches!(link.origin, LinkOrigin::Hand | LinkOrigin::Forced),
            });
        }
        (removed, new_links)
    }

    fn lay_out(&mut self, ground: Ground, links: Vec<Crossing>) {
        self.is_edited = true;
        let layout = &mut self.layout;
        for index in 0..layout.points.len() {
            if !self.is_imported && !layout.points[index].is_on_fixture() {
                ground.link_around(layout, index);
            }
        }
        let waypoints = || ground.class_nav.graph.waypoints().map(|waypoint| waypoint.pos);
        if !self.is_imported
            && let Ok(survey) = Survey::new(ground.mesh(), &waypoints().collect::<Vec<_>>(), 0)
        {
            layout::cover_floor(ground, layout, &survey);
        }
        let (walks, crossings): (Vec<_>, Vec<_>) =
            links.into_iter().partition(|it| it.leg.movement == Move::Walk && !it.is_wanted);
        layout::follow_walks(ground, layout, &walks.iter().map(|it| it.leg).collect::<Vec<_>>());
        for leg in layout::add_crossings(ground, layout, crossings) {
            self.losses.add(
                &format!("{} links that the game's bots cannot follow", leg.movement.kind()),
                [leg.from],
            );
        }
    }

    /// Leaves the nodes all leading to each other, with no more links than they have slots for.
    fn connect(&mut self, ground: Option<Ground>) {
        if let Some(ground) = ground {
            let fits: Vec<_> = self
                .layout
                .points
                .iter()
                .map(|point| point.as_read.is_some() || ground.has_room(point))
                .collect();
            self.layout.retain(|index| fits[index]);
        }
        let spawns = self.spawn_nodes(ground);
        let made = layout::link_back_to_spawns(&mut self.layout, &spawns);
        self.losses.add("that spawns are left one way only, since each such exit needs a link back", made);
        let lost = layout::limit_links(&mut self.layout);
        self.losses.add("links for which their node has no slot", lost);
        let lost = layout::keep_connected(&mut self.layout, &spawns);
        self.losses.add("nodes that do not both lead to the rest and back", lost);
    }

    /// The node that each spawn is nearest to, of those that it has a straight walk to.
    fn spawn_nodes(&self, ground: Option<Ground>) -> Vec<usize> {
        let Some(ground) = ground else { return Vec::new() };
        let landings =
            ground.physics().level.spawns().filter_map(|spawn| landing(ground.physics(), spawn.pos));
        landings.filter_map(|feet| ground.in_reach(&self.layout, feet, ground.link_range()).next()).collect()
    }

    /// Whether a script is to choose the teams' nodes. A graph that somebody else made keeps those that it has.
    pub fn wants_marks(&self) -> bool {
        !self.is_imported
            || self.is_edited && !(self.layout.has_role(NodeFlags::T) && self.layout.has_role(NodeFlags::CT))
    }

    /// Where each node's feet are, and its flags.
    pub fn nodes(&self) -> impl Iterator<Item = (Vec3, NodeFlags)> {
        self.layout.points.iter().filter(|point| !point.is_one_way).map(|point| (point.feet, point.flags))
    }

    pub fn add_marks(&mut self, class_nav: &ClassNav, marks: &[Mark]) {
        let ground = Ground { class_nav, spacing: self.spacing };
        for mark in marks {
            let layout = &mut self.layout;
            let range = if mark.watch.is_some() { CAMP_RANGE } else { MARK_RANGE };
            let Some(feet) = landing(ground.physics(), mark.pos.into()) else {
                self.losses.add("marks that have no floor", [mark.pos.into()]);
                continue;
            };
            let feet = ground.physics().away_from_walls(feet, CAMP_RANGE);
            let known = ground.in_reach(layout, feet, range).find(|&index| layout.points[index].is_plain());
            let has_room = layout.points.len() < self.format.max_nodes();
            let plain = |layout: &Layout| {
                layout
                    .near(feet, ground.link_range())
                    .into_iter()
                    .find(|&index| layout.points[index].is_plain())
            };
            // A team's node need not be just here, but a camp's view is.
            let index = known.or_else(|| {
                if mark.watch.is_none() {
                    plain(layout)
                } else {
                    has_room.then(|| ground.joined_node(layout, feet))?
                }
            });
            let Some(index) = index.filter(|&index| layout.points[index].is_plain()) else { continue };
            let camp = mark.watch.map(|spots| spots.map(|spot| layout.view(index, spot.into())));
            let point = &mut layout.points[index];
            point.camp = camp.unwrap_or(point.camp);
            point.flags |= NodeFlags::CROSSING;
            point.flags.set(NodeFlags::CAMP, camp.is_some());
            point.flags.set(NodeFlags::SNIPER, mark.sniper || point.flags.contains(NodeFlags::SNIPER));
            point.flags.set(NodeFlags::T, matches!(mark.team, Some(Team::T)));
            point.flags.set(NodeFlags::CT, matches!(mark.team, Some(Team::Ct)));
        }
    }

    /// Gives the file, and what it leaves out, in words. `graph` and `class_nav` are those that it was laid out for.
    pub fn finish(
        mut self,
        graph: &Graph,
        class_nav: Option<&ClassNav>,
        map: MapFile,
    ) -> Result<(NodeFile, Vec<String>), ExportError> {
        let ground = class_nav.map(|class_nav| Ground { class_nav, spacing: self.spacing });
        let mut file = if self.is_imported {
            NodeFile::header_of(graph)
        } else {
            NodeFile { author: AUTHOR.into(), options: IS_ANALYSED, ..NodeFile::default() }
        };
        if let Some(ground) = ground.filter(|_| self.is_edited) {
            if file.options & IS_ANALYSED != 0 && self.format == NodeFormat::Yapb {
                ground.split_climbs(&mut self.layout, self.format.max_nodes());
            }
            self.connect(Some(ground));
            layout::flag_no_hostage(&mut self.layout);
        }
        let count = self.layout.points.len();
        if count < MIN_NODES {
            return Err(ExportError::TooFewNodes(count));
        } else if count > self.format.max_nodes() {
            return Err(ExportError::TooManyNodes(count, self.format.max_nodes()));
        }
        let mut roles = NodeFlags::REQUIRED_ROLES.into_iter();
        if !self.is_imported
            && let Some(role) = roles.find(|&role| !self.layout.has_role(role))
        {
            return Err(ExportError::MissingRole(role.tags().collect()));
        }
        file.nodes = layout::to_nodes(&self.layout, ground);
        file.map_size = map.size.unwrap_or(file.map_size);
        file.map_name = map.name.unwrap_or(file.map_name);
        Ok((file, self.losses.lines().chain(lost_props(graph, |key| PROPS.contains(&key))).collect()))
    }
}
