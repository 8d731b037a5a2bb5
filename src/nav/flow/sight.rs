//! The line-of-sight pass: which cells of a sector see a goal, over plain ground.

use glam::IVec2;

use super::beacon::{Beacon, Lookout};
use super::integration::{AREA, Prices, beside, index};
use super::sectors::{SIDE, SectorId};
use crate::geometry::SIDES;
use crate::nav::grid::zones::Station;

/// Of many goals, only so many of the nearest are looked for.
const MOST_GOALS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sight {
    Shadow,
    /// On the edge of a shadow: only part of the cell sees the goal, or only a neighbour does.
    Edge,
    Clear,
}

impl Sight {
    pub fn name(self) -> &'static str {
        match self {
            Self::Shadow => "shadow",
            Self::Edge => "edge",
            Self::Clear => "clear",
        }
    }
}

/// A goal, and how each cell sees it.
pub type View = (Beacon, Box<[Sight; AREA]>);

pub fn pass(lookout: &Lookout, sector: SectorId, prices: &Prices, mut goals: Vec<Beacon>) -> Vec<View> {
    let middle = (sector.corner.at + SIDE / 2).as_dvec2();
    goals.sort_by_key(|goal| goal.at.at.distance_squared(middle).to_bits());
    let views =
        goals.into_iter().take(MOST_GOALS).map(|goal| (goal, view_of(lookout, sector, prices, goal.at)));
    views.filter(|(_, view)| view.iter().any(|&sight| sight != Sight::Shadow)).collect()
}

/// Works outward from the goal. A cell behind two that see it sees it too, and needs no line cast.
fn view_of(lookout: &Lookout, sector: SectorId, prices: &Prices, goal: Station) -> Box<[Sight; AREA]> {
    let (mut view, first) = (Box::new([Sight::Shadow; AREA]), sector.corner.at);
    let nearest = goal.cell().at.clamp(first, first + SIDE - 1);
    let outward = |axis: usize| (nearest[axis]..first[axis] + SIDE).chain((first[axis]..nearest[axis]).rev());
    for at in outward(1).flat_map(|y| outward(0).map(move |x| IVec2::new(x, y))) {
        let (own, cell) = (index(at), sector.cell(index(at)));
        if cell == goal.cell() && prices.is_open(own) {
            view[own] = Sight::Clear;
        } else if prices.0[own] == 1.0 {
            view[own] =
                if lookout.first_steps(cell, goal.at).all(|side| view[beside(own, side)] == Sight::Clear) {
                    Sight::Clear
                } else {
                    let lit = |(all, any), is_clear| (all && is_clear, any || is_clear);
                    match lookout.rays(cell, goal).fold((true, false), lit) {
                        (true, _) => Sight::Clear,
                        (_, true) => Sight::Edge,
                        _ => Sight::Shadow,
                    }
                };
        }
    }
    for own in (0..AREA).filter(|&own| prices.is_open(own)) {
        if view[own] == Sight::Shadow && SIDES.iter().any(|&side| view[beside(own, side)] == Sight::Clear) {
            view[own] = Sight::Edge;
        }
    }
    view
}
