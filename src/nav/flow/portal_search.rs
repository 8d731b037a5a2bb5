//! One field's A* over the portal nodes. It runs outward from the goals, towards whichever sector is wanted,
//! and resumes from where it stopped when another sector is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::SQRT_2;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::boundary::{Boundary, Exit, find_views};
use super::entrances::{Entrance, NodeId};
use super::integration::{BLOCK_SIDE, index};
use super::sectors::{SectorId, Sectors};
use super::steer_target::{Raycaster, SteerTarget};
use crate::nav::grid::zones::{Cell, CostedZones};
use crate::nav::grid::{CostedGrid, PathEnd};

/// Shrinks the heuristic, so that every cheapest path to a node is known before the node is closed.
const HEURISTIC_SCALE: f64 = 0.9999;
/// A path counts as direct up to this multiple of the straight line, plus this many cells.
pub const DIRECT_RATIO: f64 = 1.1;
pub const DIRECT_SLACK: f64 = 1.5 * BLOCK_SIDE as f64;
const PAGE: usize = 64;

#[derive(Clone, Copy)]
struct Label {
    total: f64,
    /// The next node on the path, unless a goal is nearer; and the sector that leads there.
    next: Option<NodeId>,
    through: Option<SectorId>,
    is_closed: bool,
}

const UNSEEN: Label = Label { total: f64::INFINITY, next: None, through: None, is_closed: false };

/// A label for each node, in pages, so that a small field on a large map stays small.
#[derive(Default)]
struct NodeLabels {
    pages: Vec<Option<Box<[Label; PAGE]>>>,
    used: usize,
}

impl NodeLabels {
    fn get(&self, node: NodeId) -> &Label {
        let page = self.pages.get(node as usize / PAGE).and_then(Option::as_ref);
        page.map_or(&UNSEEN, |page| &page[node as usize % PAGE])
    }

    fn get_mut(&mut self, node: NodeId) -> &mut Label {
        self.pages.resize_with(self.pages.len().max(node as usize / PAGE + 1), || None);
        let page = self.pages[node as usize / PAGE].get_or_insert_with(|| {
            self.used += 1;
            Box::new([UNSEEN; PAGE])
        });
        &mut page[node as usize % PAGE]
    }
}

#[derive(Default)]
pub struct PortalSearch {
    pub ends: Vec<PathEnd>,
    /// The indices of the ends that lie in each sector.
    ends_in: FxHashMap<SectorId, Vec<u32>>,
    /// The regions that the ends lie in.
    regions: Vec<u32>,
    labels: NodeLabels,
    /// By the bits of the estimated total, which sort as the number does.
    open_list: BinaryHeap<Reverse<(u64, NodeId)>>,
    targets: FxHashMap<NodeId, SteerTarget>,
    pub revision: u64,
}

fn octile_length(offset: IVec2) -> f64 {
    f64::from(offset.abs().max_element()) + (SQRT_2 - 1.0) * f64::from(offset.abs().min_element())
}

impl PortalSearch {
    pub fn new(zones: &CostedZones, sectors: &mut Sectors, ends: Vec<PathEnd>) -> Self {
        let mut ends_in = FxHashMap::<_, Vec<_>>::default();
        for (goal, end) in (0..).zip(&ends) {
            ends_in.entry(sectors.get_or_build(zones, end.point.cell())).or_default().push(goal);
        }
        let mut labels = NodeLabels::default();
        let mut open_list = BinaryHeap::new();
        for (&sector, goals) in &ends_in {
            let seeds = goals.iter().map(|&goal: &u32| (index(ends[goal as usize].point.cell().at), 0.0));
            let totals = sectors.cost_field(zones, sector).integrate(seeds);
            for entrance in sectors.entrances(sector) {
                let (_, total) =
                    entrance.entry(|index| totals[index], zones.costs.of(sectors.cell(entrance.node)));
                if total < labels.get(entrance.node).total {
                    *labels.get_mut(entrance.node) = Label { total, through: Some(sector), ..UNSEEN };
                    open_list.push(Reverse((0, entrance.node)));
                }
            }
        }
        Self { ends, ends_in, labels, open_list, ..Self::default() }
    }

    /// Recomputes what any change to the ground may have altered, however far off.
    pub fn update(&mut self, zones: &CostedZones, revision: u64) {
        self.regions = self.ends.iter().map(|end| zones.region(end.point.cell())).collect();
        self.regions.dedup();
        self.revision = revision;
        self.targets = FxHashMap::default();
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.ends.len() * 2 * size_of::<PathEnd>()
            + self.labels.pages.capacity() * size_of::<usize>()
            + self.labels.used * PAGE * size_of::<Label>()
            + self.open_list.capacity() * size_of::<(u64, NodeId)>()
            + self.targets.capacity() * size_of::<(NodeId, SteerTarget)>()
    }

    /// Whether the search has reached the blocks in a rectangle, which have these nodes.
    pub fn depends_on(&self, [low, high]: [IVec2; 2], nodes: &[NodeId]) -> bool {
        nodes.iter().any(|&node| self.labels.get(node).total.is_finite())
            || self.ends_in.keys().any(|sector| sector.origin.at.clamp(low, high) == sector.origin.at)
    }

    pub fn is_reachable_from(&self, zones: &CostedZones, cell: Cell) -> bool {
        self.regions.contains(&zones.region(cell))
    }

    /// Everything that a sector's field depends on. A goal must be reachable from the sector.
    pub fn find_boundary(&mut self, grid: &CostedGrid, sectors: &mut Sectors, sector: SectorId) -> Boundary {
        self.search_to(&grid.zones, sectors, sector);
        let raycaster = Raycaster::new(grid);
        let costs = sectors.cost_field(&grid.zones, sector);
        let mut exits: Vec<_> = self.exits_at_goals(sector).collect();
        for entrance in sectors.entrances(sector) {
            let Label { total, through, .. } = *self.labels.get(entrance.node);
            if through != Some(sector) {
                let cell = sectors.cell(entrance.node);
                let target = self.node_target(&raycaster, sectors, entrance.node);
                let is_inside = |cell: Cell| sector.block_contains(cell) && costs.is_open(index(cell.at));
                let steps = entrance.seeds(&costs, total).filter(|_| !is_inside(cell));
                exits.extend(steps.map(|(from, total)| Exit { from, total, cell, target }));
                exits.extend(Exit::along(&raycaster, cell, total, target, is_inside));
            }
        }
        let mut goals: Vec<_> = exits.iter().map(|exit| exit.target.goal).collect();
        goals.sort_unstable();
        goals.dedup();
        let goals = goals.into_iter().map(|goal| self.goal_target(goal));
        let goals = goals.filter(|goal| self.may_see(&grid.zones, sectors, sector, goal));
        Boundary { views: find_views(&raycaster, sector, &costs, goals.collect()), exits }
    }

    /// Searches on until every node of a sector has its true total.
    fn search_to(&mut self, zones: &CostedZones, sectors: &mut Sectors, sector: SectorId) {
        let mut wanted: Vec<_> = sectors.entrances(sector).iter().map(|entrance| entrance.node).collect();
        wanted.retain(|&node| !self.labels.get(node).is_closed);
        if wanted.is_empty() {
            return;
        }
        let low = sector.origin.at - 1;
        let high = sector.origin.at + BLOCK_SIDE;
        let unit_cost = zones.costs.min * HEURISTIC_SCALE;
        let entry = |node: NodeId, total: f64, cell: Cell| {
            Reverse(((total + unit_cost * octile_length(cell.at - cell.at.clamp(low, high))).to_bits(), node))
        };
        // The heuristic depends on the sector, so the open list is rebuilt.
        let open = std::mem::take(&mut self.open_list).into_iter().map(|Reverse((_, node))| node);
        let open = open.filter(|&node| !self.labels.get(node).is_closed);
        self.open_list =
            open.map(|node| entry(node, self.labels.get(node).total, sectors.cell(node))).collect();

        while !wanted.is_empty()
            && let Some(Reverse((_, node))) = self.open_list.pop()
        {
            let label = self.labels.get_mut(node);
            if label.is_closed {
                continue;
            }
            label.is_closed = true;
            let Label { total, through, .. } = *label;
            wanted.retain(|&other| other != node);
            sectors.link(zones, node);
            for edges in sectors.in_edges(node).iter().filter(|edges| Some(edges.sector) != through) {
                for &(from, cost) in &edges.from {
                    let known = self.labels.get(from);
                    let total = total + cost;
                    let sort_key = |node: NodeId| sectors.cell(node).sort_key();
                    // Of equal paths, the one whose next node sorts first wins, whatever the order of the search.
                    if total < known.total {
                        self.open_list.push(entry(from, total, sectors.cell(from)));
                    } else if total > known.total
                        || known.next.is_none_or(|next| sort_key(next) <= sort_key(node))
                    {
                        continue;
                    }
                    *self.labels.get_mut(from) =
                        Label { total, next: Some(node), through: Some(edges.sector), ..*known };
                }
            }
        }
    }

    /// A sector cannot see a goal if the path from each of its nodes is far longer than a straight line.
    fn may_see(&self, zones: &CostedZones, sectors: &Sectors, sector: SectorId, goal: &SteerTarget) -> bool {
        let is_direct = |entrance: &Entrance| {
            let straight = octile_length(sectors.cell(entrance.node).at - goal.point.cell().at);
            self.labels.get(entrance.node).total <= DIRECT_RATIO * straight + DIRECT_SLACK
        };
        !zones.costs.is_uniform()
            || self.ends_in.contains_key(&sector)
            || sectors.entrances(sector).iter().any(is_direct)
    }

    fn goal_target(&self, goal: u32) -> SteerTarget {
        SteerTarget { point: self.ends[goal as usize].point, cost_to_goal: 0.0, goal }
    }

    fn exits_at_goals(&self, sector: SectorId) -> impl Iterator<Item = Exit> {
        self.ends_in.get(&sector).into_iter().flatten().map(|&goal| {
            let target = self.goal_target(goal);
            Exit { from: index(target.point.cell().at), total: 0.0, cell: target.point.cell(), target }
        })
    }

    /// The target of a closed node. It follows from the next node's target, so the path is walked back from
    /// the first node whose target is known.
    fn node_target(&mut self, raycaster: &Raycaster, sectors: &Sectors, node: NodeId) -> SteerTarget {
        let path = std::iter::successors(Some(node), |&node| self.labels.get(node).next);
        let unknown: Vec<_> = path.take_while(|node| !self.targets.contains_key(node)).collect();
        for node in unknown.into_iter().rev() {
            let cell = sectors.cell(node);
            let label = self.labels.get(node);
            let direct = label.next.and_then(|next| {
                let cost = label.total - self.labels.get(next).total;
                raycaster.via_line(cell, sectors.cell(next), self.targets[&next], cost)
            });
            let target = direct.or_else(|| self.target_by_cells(raycaster, sectors, node));
            self.targets.insert(node, target.unwrap_or(self.goal_target(0)));
        }
        self.targets[&node]
    }

    /// The target of a node whose path bends within its sector.
    fn target_by_cells(&self, raycaster: &Raycaster, sectors: &Sectors, node: NodeId) -> Option<SteerTarget> {
        let zones = raycaster.zones;
        let label = self.labels.get(node);
        let cell = sectors.cell(node);
        let sector = label.through?;
        let costs = sectors.cost_field(zones, sector);
        let entrance = |node| sectors.entrances(sector).iter().find(|entrance| entrance.node == node);
        let exits: Vec<_> = match label.next {
            Some(next) => {
                let cell = sectors.cell(next);
                let target = self.targets[&next];
                let seeds = entrance(next)?.seeds(&costs, 0.0);
                seeds.map(|(from, total)| Exit { from, total, cell, target }).collect()
            }
            None => self.exits_at_goals(sector).collect(),
        };
        let totals = costs.integrate(exits.iter().map(|exit| (exit.from, exit.total)));
        let (first, _) = entrance(node)?.entry(|index| totals[index], zones.costs.of(cell));
        let path: Vec<_> =
            std::iter::successors(Some(first), |&index| costs.downhill(&totals, index)).collect();
        let exit = Exit::best_from(&exits, *path.last()?)?;
        let mut next = exit.cell;
        let mut target = exit.target;
        for cell in path.into_iter().rev().map(|index| sector.cell(index)).chain([cell]) {
            target = raycaster.via_neighbor(cell, next, target);
            next = cell;
        }
        Some(target)
    }
}
