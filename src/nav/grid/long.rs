//! The long-range path: the cheapest from cell to cell, then straightened.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::ends::Footing;
use super::leaps::Leap;
use super::search::{Question, STRAIGHT, Search};
use super::square::Square;
use super::zones::{Cell, CellSet, Station, WorkingCopy, Zones};
use super::{Aim, Located, NoPath, Path, Pathfinder};
use crate::body::Move;
use crate::nav::navcells::{Direction, straighten};

#[derive(Clone, Copy, Debug, Default)]
pub struct PathOptions<'a> {
    /// Only to the four sides of a cell.
    pub no_diagonals: bool,
    /// Where an end cannot be reached, use the nearest point that can.
    pub nearest: bool,
    /// Drop and jump, where walking alone does not get there.
    pub leaps: bool,
    /// Count these as blocked.
    pub squares: &'a [Square],
}

/// The cells in which a path may end, each with the end that it leads to.
pub(super) type Goals = FxHashMap<Cell, Footing>;

/// The working memory of one search.
pub(super) struct Scratch {
    search: Search,
    free: WorkingCopy,
}

impl Scratch {
    fn new(zones: &Zones) -> Self {
        Self { search: Search::new(zones), free: WorkingCopy::new(zones) }
    }
}

impl Pathfinder {
    pub fn path(&self, from: Located, aim: &Aim, options: &PathOptions) -> Result<Path, NoPath> {
        let half = self.steering_clearance();
        let start = self.footing(from, Direction::Leaving, half);
        let zone = start.as_ref().map_or(from.zone, |start| start.end.zone);
        let goals = match aim {
            Aim::At(goal) => self
                .footing(Located { zone: goal.zone.or(zone), ..*goal }, Direction::Arriving, half)
                .map(|goal| Goals::from_iter([(goal.station.cell(), goal)])),
            Aim::Near(approach) => match &start {
                Ok(start) if self.is_in_range(approach, start.end) => {
                    return Ok(Path::walk(vec![start.end; 2]));
                }
                _ => self.goals_round(approach, options.squares),
            },
        };
        let mut shortfall = start.as_ref().err().copied();
        let start =
            start.or_else(|why| self.nearest_start(from, &goals).filter(|_| options.nearest).ok_or(why))?;

        let cell = start.station.cell();
        let (goals, leaps) = match goals.and_then(|goals| self.reachable(&start, aim, goals, options.leaps)) {
            Ok(found) => found,
            Err(why) if options.nearest => {
                shortfall = Some(why);
                let regions = self.regions_from(cell, options.leaps);
                let end =
                    self.zones.nearest_in(aim.pos(), |region| regions.contains(&region)).unwrap_or(cell);
                (
                    Goals::from_iter([(end, self.footing_in(end))]),
                    self.zones.region(end) != self.zones.region(cell),
                )
            }
            Err(why) => return Err(why),
        };

        let leaps = if leaps { self.open_leaps() } else { FxHashMap::default() };
        let mut cover = self.covered_by(options.squares);
        goals.keys().chain([&cell]).for_each(|&end| cover.remove(&self.zones, end));
        let found = self.scratch.with(
            || Scratch::new(&self.zones),
            |scratch| {
                scratch.free.update(&self.zones);
                scratch.free.toggle(&cover);
                let found = self.search_and_straighten(scratch, &start, &goals, &leaps, options);
                scratch.free.toggle(&cover);
                found
            },
        );
        let mut path = Path { shortfall, ..found.ok_or(NoPath::BotsInTheWay)? };
        if let (Aim::Near(approach), None, []) = (aim, shortfall, options.squares)
            && self.zones.costs.are_even()
        {
            self.finish_approach(&mut path, approach);
        }
        Ok(path)
    }

    #[cfg(test)]
    pub fn nodes_seen(&self) -> usize {
        self.scratch.with(|| Scratch::new(&self.zones), |scratch| scratch.search.nodes_seen())
    }

    pub(super) fn footing_in(&self, cell: Cell) -> Footing {
        Footing { end: self.middle(cell), station: cell.into() }
    }

    /// For a start that is in a wall or off the map: on the goal's side, if the goal has a side.
    fn nearest_start(&self, from: Located, goals: &Result<Goals, NoPath>) -> Option<Footing> {
        let regions: Vec<_> =
            goals.iter().flat_map(Goals::keys).map(|&cell| self.zones.region(cell)).collect();
        let cell =
            self.zones.nearest_in(from.pos, |region| regions.is_empty() || regions.contains(&region))?;
        Some(self.footing_in(cell))
    }

    /// The goals that can be reached, and whether that takes leaps.
    fn reachable(
        &self,
        start: &Footing,
        aim: &Aim,
        mut goals: Goals,
        may_leap: bool,
    ) -> Result<(Goals, bool), NoPath> {
        let own = self.zones.region(start.station.cell());
        let leaps = may_leap && !goals.keys().any(|&goal| self.zones.region(goal) == own);
        let regions = self.regions_from(start.station.cell(), leaps);
        goals.retain(|&goal, _| regions.contains(&self.zones.region(goal)));
        if goals.is_empty() { Err(NoPath::Apart(start.end.pos, aim.pos())) } else { Ok((goals, leaps)) }
    }

    fn search_and_straighten(
        &self,
        Scratch { search, free }: &mut Scratch,
        start: &Footing,
        goals: &Goals,
        leaps: &FxHashMap<Cell, Vec<Leap>>,
        options: &PathOptions,
    ) -> Option<Path> {
        let widen = |[low, high]: [IVec2; 2], goal: &Cell| [low.min(goal.at), high.max(goal.at)];
        let marked: Vec<_> =
            goals.keys().chain(leaps.keys()).filter(|&&cell| !free.set_mark(cell, true)).collect();
        let question = Question {
            free,
            start: start.station.cell(),
            is_goal: &|cell| goals.contains_key(&cell),
            goal_bounds: goals.keys().fold([IVec2::MAX, IVec2::MIN], widen),
            diagonals: !options.no_diagonals,
            leaps_from: &|cell| {
                leaps.get(&cell).into_iter().flatten().map(|leap| (leap.to, leap.cost)).collect()
            },
        };
        let found = search.run(&self.zones, &question);
        marked.into_iter().for_each(|&cell| _ = free.set_mark(cell, false));

        let (cost, walks) = found?;
        let goal = goals.get(walks.last()?.last()?)?;
        let cost = cost as f64 / STRAIGHT as f64 * self.zones.cells.side;
        let mut path = Path { points: Vec::new(), moves: Vec::new(), cost, shortfall: None };
        for (index, walk) in walks.iter().enumerate() {
            let (from, to) = ((index == 0).then_some(start), (index + 1 == walks.len()).then_some(goal));
            let stations =
                from.map(|from| from.station).into_iter().chain(walk.iter().map(|&cell| cell.into()));
            let stations = self.straightened(&*free, stations.chain(to.map(|to| to.station)).collect());
            let points = self.thread([from, to], &stations, self.steering_clearance(), options.squares);
            path.moves.extend(std::iter::repeat_n(Move::Walk, points.len() - 1));
            path.points.extend(points);
            if let Some(next) = walks.get(index + 1) {
                path.moves.push(leaps[walk.last()?].iter().find(|leap| leap.to == next[0])?.by);
            }
        }
        Some(path)
    }

    /// Each station sees the next. Each stretch over ground of one cost is straightened by itself.
    pub(super) fn straightened(&self, free: impl CellSet, mut stations: Vec<Station>) -> Vec<Station> {
        stations.dedup();
        let cost = |station: &Station| self.zones.costs.of(station.cell());
        stations
            .chunk_by(|a, b| cost(a) == cost(b))
            .flat_map(|stretch| self.pulled_taut(free, stretch))
            .collect()
    }

    /// One pass turns only after it has lost sight, past each corner; a pass back along the result
    /// brings the turns to the corners.
    fn pulled_taut(&self, free: impl CellSet, stations: &[Station]) -> Vec<Station> {
        let half = self.steering_clearance();
        let sees = |from, to: Station| {
            self.zones.slide(free, from, to.at, half) == Some(to.zone)
                && self.zones.is_even_along(free, from, to.at)
        };
        let pull = |stations: &[Station]| -> Vec<_> {
            let kept = straighten(stations.len(), |from, to| sees(stations[from], stations[to]));
            kept.into_iter().rev().map(|index| stations[index]).collect()
        };
        match *stations {
            [first, .., last] if sees(first, last) => vec![first, last],
            _ => pull(&self.subdivided(free, &pull(stations))),
        }
    }

    /// The same way, with a station in about every cell.
    fn subdivided(&self, free: impl CellSet, corners: &[Station]) -> Vec<Station> {
        let mut stations = vec![corners[0]];
        for pair in corners.windows(2) {
            let (mut last, steps) = (pair[0], (pair[1].at - pair[0].at).abs().max_element().ceil());
            for step in 1..steps as u32 {
                let at = pair[0].at.lerp(pair[1].at, f64::from(step) / steps);
                let crossed = || self.zones.slide(free, last, at, Station::SPECK);
                let zone = if self.zones.zone(last.cell()).has_seams { crossed() } else { Some(last.zone) };
                // A station whose zone is in doubt is left out.
                if let Some(zone) = zone {
                    last = Station { zone, at };
                    stations.push(last);
                }
            }
            stations.push(pair[1]);
        }
        stations
    }
}
