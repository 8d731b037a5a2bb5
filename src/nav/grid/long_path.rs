//! The long-range path: the cheapest from cell to cell, then smoothed.

use std::collections::BTreeSet;

use super::class_grid::{CostedGrid, Grid};
use super::ends::PathEnd;
use super::goal::{GoalCells, PathGoal};
use super::jump_point_search::{JumpQuery, Search};
use super::leaps::LeapsByCell;
use super::path::{Path, PathError, ZonedPos};
use super::smoothing::{smooth, with_ends};
use super::square::{Square, cells_under};
use super::zones::{Cell, STRAIGHT, bounding_rect};
use crate::body::Move;
use crate::nav::costs::Costs;
use crate::nav::navcells::RouteEnd;

#[derive(Clone, Copy, Default)]
pub struct PathOptions<'a> {
    /// Step only to the four sides of a cell.
    pub no_diagonals: bool,
    /// Where an end cannot be reached, use the nearest point that can.
    pub nearest: bool,
    /// Drop and jump, where walking alone does not get there.
    pub leaps: bool,
    /// Standing bots to go round.
    pub squares: &'a [Square],
    /// With none, all ground is plain.
    pub costs: Option<&'a Costs<'a>>,
}

impl Grid {
    pub fn path(&self, from: ZonedPos, goal: &PathGoal, options: &PathOptions) -> Result<Path, PathError> {
        let clearance = self.steering_clearance();
        let start = PathEnd::new(self, from, RouteEnd::Start, clearance);
        let start_zone = start.as_ref().map_or(from.zone, |start| start.end.zone);
        let goals = match (goal, &start) {
            (PathGoal::At(to), _) => {
                let to = ZonedPos { zone: to.zone.or(start_zone), ..*to };
                PathEnd::new(self, to, RouteEnd::Goal, clearance).map(only_goal)
            }
            (PathGoal::Near(approach), Ok(start)) if approach.is_reached(self, start.end) => {
                return Ok(Path::walk(vec![start.end; 2]));
            }
            (PathGoal::Near(approach), _) => approach.goal_cells(self, options.squares),
        };
        let mut shortfall = start.err();
        let start = match start {
            Err(error) if options.nearest => nearest_start(self, from, &goals)?.ok_or(error)?,
            start => start?,
        };
        let start_cell = start.point.cell();
        let mut goal_bounds = bounding_rect(goals.iter().flat_map(GoalCells::keys).map(|cell| cell.at));
        let goals = match goals.and_then(|goals| reachable(self, &start, goal, goals, options.leaps)) {
            Err(error) if options.nearest && !matches!(error, PathError::PastWindow) => {
                shortfall = Some(error);
                let regions = self.leaps.regions_from(&self.navcells, &self.zones, start_cell, options.leaps);
                let nearest =
                    self.nearest_reachable(goal.pos(), &regions, options.leaps)?.unwrap_or(start_cell);
                goal_bounds = [nearest.at; 2];
                reachable(self, &start, goal, only_goal(PathEnd::at_center(self, nearest)), options.leaps)?
            }
            goals => goals?,
        };

        let costed = self.costed(options.costs.cloned().unwrap_or_else(|| Costs::plain(self.physics())));
        let mut path = Path { shortfall, ..search(&costed, &start, &goals, options)? };
        let max_length = path.cost / costed.zones.costs.min / self.zones.cells.cell_size;
        self.check_shortest(start_cell.at, goal_bounds, max_length)?;
        if let PathGoal::Near(approach) = goal
            && shortfall.is_none()
            && options.squares.is_empty()
            && costed.zones.costs.is_uniform()
        {
            approach.shortcut(self, &mut path);
        }
        Ok(path)
    }
}

fn only_goal(end: PathEnd) -> GoalCells {
    GoalCells::from_iter([(end.point.cell(), end)])
}

/// Replaces a start that is in a wall or off the map with the nearest cell in a goal's region, or in any
/// region if there is no goal.
fn nearest_start(
    grid: &Grid,
    from: ZonedPos,
    goals: &Result<GoalCells, PathError>,
) -> Result<Option<PathEnd>, PathError> {
    let zones = &grid.zones;
    let nearest = if let Ok(goals) = goals {
        let regions: BTreeSet<_> = goals.keys().map(|&cell| zones.region(cell)).collect();
        grid.nearest_reachable(from.pos, &regions, false)?
    } else {
        let nearest = zones.nearest_in_regions(from.pos, |_| true);
        grid.check_range(
            from.pos,
            nearest.map_or(f64::INFINITY, |cell| zones.center(cell).distance(from.pos)),
        )?;
        nearest
    };
    Ok(nearest.map(|cell| PathEnd::at_center(grid, cell)))
}

fn can_walk_to_any(grid: &Grid, start: Cell, goals: &GoalCells) -> bool {
    let region = grid.zones.region(start);
    goals.keys().any(|&goal| grid.zones.region(goal) == region)
}

/// The goal cells that can be walked to. If there are none and the body `may_leap`, those that leaps lead to.
fn reachable(
    grid: &Grid,
    start: &PathEnd,
    goal: &PathGoal,
    mut goals: GoalCells,
    may_leap: bool,
) -> Result<GoalCells, PathError> {
    let start_cell = start.point.cell();
    let can_walk = can_walk_to_any(grid, start_cell, &goals);
    if !can_walk {
        grid.check_no_way_round(start_cell, goals.keys().copied(), false)?;
    }
    let uses_leaps = may_leap && !can_walk;
    let regions = grid.leaps.regions_from(&grid.navcells, &grid.zones, start_cell, uses_leaps);
    let is_reachable = |cell: Cell| regions.contains(&grid.zones.region(cell));
    if !goals.keys().copied().any(is_reachable) {
        if uses_leaps {
            grid.check_no_way_round(start_cell, goals.keys().copied(), true)?;
        }
        return Err(PathError::Unreachable(start.end.pos, goal.pos()));
    }
    goals.retain(|&cell, _| is_reachable(cell));
    Ok(goals)
}

/// The path to the cheapest of some reachable goals, unless the squares block every one.
fn search(
    grid: &CostedGrid,
    start: &PathEnd,
    goals: &GoalCells,
    options: &PathOptions,
) -> Result<Path, PathError> {
    let zones = &grid.zones;
    let start_cell = start.point.cell();
    let leaps = if can_walk_to_any(grid, start_cell, goals) {
        LeapsByCell::default()
    } else {
        grid.leaps.usable_by_cell(&grid.navcells, zones)
    };
    let squares: Vec<_> =
        options.squares.iter().map(|square| square.shrunk_to_exclude(start.end.pos)).collect();
    let mut blocked = cells_under(&squares, zones, grid.physics(), grid.clearance());
    for &end in goals.keys().chain([&start_cell]) {
        blocked.remove(zones, end);
    }
    let query = JumpQuery {
        start: start_cell,
        goals: goals.keys().copied().collect(),
        has_diagonals: !options.no_diagonals,
        leaps,
        landmarks: &grid.landmarks[start_cell.zone as usize],
    };
    let search_and_smooth = |search: &mut Search| {
        let (cost, walks) = search.run(zones, &query)?;
        let goal = goals.get(walks.last()?.last()?)?;
        let cost = cost as f64 / STRAIGHT as f64 * zones.cells.cell_size;
        let mut path = Path { points: Vec::new(), moves: Vec::new(), cost, shortfall: None };
        for (index, walk) in walks.iter().enumerate() {
            let from = (index == 0).then_some(start);
            let to = (index + 1 == walks.len()).then_some(goal);
            let centers = walk.iter().map(|&cell| cell.into());
            let chain = from.map(|from| from.point).into_iter().chain(centers).chain(to.map(|to| to.point));
            let corners = smooth(grid, &search.free, chain.collect());
            let points = with_ends(grid, [from, to], &corners, grid.steering_clearance(), &squares);
            path.moves.extend(std::iter::repeat_n(Move::Walk, points.len() - 1));
            path.points.extend(points);
            if let Some(next) = walks.get(index + 1) {
                path.moves.push(query.leaps[walk.last()?].iter().find(|leap| leap.to == next[0])?.movement);
            }
        }
        Some(path)
    };
    if let Some(path) = grid.search_without(&blocked, search_and_smooth) {
        return Ok(path);
    }
    grid.check_shut_in(start_cell, goals.keys().copied().collect(), &blocked)?;
    Err(PathError::BotsInTheWay)
}
