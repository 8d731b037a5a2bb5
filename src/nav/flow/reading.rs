//! What a field says at a position, in the level's units.

use super::Flow;
use super::beacon::Beacon;
use super::goals::Goals;
use super::sight::Sight;
use crate::geometry::Vec2;
use crate::nav::grid::zones::Station;
use crate::nav::grid::{Footing, Located, NoPath, Path, Pathfinder};

pub struct Reading {
    /// A unit vector; or zero, on the goal.
    pub direction: Vec2,
    /// The length of the way, weighted by the ground.
    pub cost: f64,
    pub sight: Sight,
    pub start: Footing,
    pub beacon: Beacon,
}

impl Flow {
    pub fn read(&mut self, grid: &Pathfinder, goals: &Goals, from: Located) -> Result<Reading, NoPath> {
        let (start, cells) = (grid.start_at(from)?, &grid.zones.cells);
        let (cell, point) = (start.station.cell(), cells.locate(start.end.pos.truncate()));
        let (beacon, sight) = self.beacon(grid, goals, cell)?;
        let price = grid.zones.costs.of(cell);
        let (target, cost) = if beacon.is_goal() && beacon.at.cell() == cell {
            let end = cells.locate(self.end_of(grid, goals, &beacon)?.end.pos.truncate());
            (end, point.distance(end) * price)
        } else if point.floor().as_ivec2() == cell.at {
            (beacon.at.at, beacon.cost_from(point, price))
        } else {
            let middle = Station::from(cell).at;
            (middle, point.distance(middle) + beacon.cost_from(middle, price))
        };
        Ok(Reading {
            direction: (target - point).normalize_or_zero(),
            cost: cost * cells.side,
            sight,
            start,
            beacon,
        })
    }

    /// The way from beacon to beacon.
    pub fn path(&mut self, grid: &Pathfinder, goals: &Goals, from: Located) -> Result<Path, NoPath> {
        let Reading { start, mut beacon, cost, .. } = self.read(grid, goals, from)?;
        let mut stations = vec![start.station];
        for _ in 0..grid.zones.cells.count() {
            let here = stations[stations.len() - 1];
            if !grid.zones.sees(here, beacon.at, grid.steering_clearance()) {
                stations.push(here.cell().into());
            }
            stations.push(beacon.at);
            if beacon.is_goal() {
                let end = self.end_of(grid, goals, &beacon)?;
                return Ok(Path { cost, ..grid.walk_by(&start, stations, &end) });
            }
            (beacon, _) = self.beacon(grid, goals, beacon.at.cell())?;
        }
        Err(NoPath::Apart(from.pos, goals.pos()))
    }
}
