//! Choosing a target for each cell of a sector, from the cheapest cell to the costliest.

use super::boundary::{Boundary, Exit};
use super::integration::{AREA, CostField, IntegrationField, beside};
use super::sectors::SectorId;
use super::sight::LineOfSight;
use super::steer_target::{Raycaster, SteerTarget, TOLERANCE};
use crate::geometry::{NEIGHBORS, Vec2};
use crate::nav::grid::zones::{Cell, GridPoint};

const UNSET: u16 = u16::MAX;

/// The sector's targets, and for each cell the index of its own.
pub fn choose(
    raycaster: &Raycaster,
    sector: SectorId,
    costs: &CostField,
    boundary: &Boundary,
) -> (Vec<SteerTarget>, [u16; AREA]) {
    let totals = &costs.integrate(boundary.exits.iter().map(|exit| (exit.from, exit.total)));
    let mut order: Vec<_> = (0..AREA).filter(|&here| costs.is_open(here)).collect();
    order.sort_by_key(|&here| totals[here].to_bits());
    let attempt = |is_strict| {
        let mut steering = Steering {
            raycaster,
            sector,
            costs,
            boundary,
            totals,
            is_strict,
            targets: Vec::new(),
            choices: [UNSET; AREA],
            candidates: Vec::new(),
        };
        for &here in &order {
            steering.choose_for(here);
        }
        steering
    };
    // Totals are bent towards the portal nodes, so a straight line may go a little uphill. That is allowed,
    // unless it leaves two cells sending bots to each other.
    let mut steering = attempt(false);
    if order.iter().any(|&here| steering.is_sent_back(here)) {
        steering = attempt(true);
    }
    steering.targets.shrink_to_fit();
    (steering.targets, steering.choices)
}

#[derive(Clone, Copy)]
struct Candidate {
    choice: u16,
    /// Whether the cell is known to see the target, with no raycast.
    is_visible: bool,
    cost: f64,
}

struct Steering<'a> {
    raycaster: &'a Raycaster<'a>,
    sector: SectorId,
    costs: &'a CostField,
    boundary: &'a Boundary,
    totals: &'a IntegrationField,
    /// Whether every line has to start downhill.
    is_strict: bool,
    targets: Vec<SteerTarget>,
    choices: [u16; AREA],
    candidates: Vec<Candidate>,
}

impl Steering<'_> {
    /// Takes the cheapest visible target, of the goals and the neighbours' targets. If none is as good as the
    /// path downhill, makes a new target on that path.
    fn choose_for(&mut self, here: usize) {
        if let Some(choice) = self.unanimous_choice(here) {
            self.choices[here] = choice;
            return;
        }
        let cell = self.sector.cell(here);
        let exit = Exit::best_from(&self.boundary.exits, here);
        let (next, onward) = match (self.costs.downhill(self.totals, here), exit) {
            (Some(next), _) => (self.sector.cell(next), self.choices[next]),
            (None, Some(exit)) => (exit.cell, self.add(exit.target)),
            (None, None) => return,
        };
        self.gather_candidates(here, onward, next == cell);
        let downhill = self.target(onward);
        let step = GridPoint::from(cell).at.distance(GridPoint::from(next).at);
        let max_cost = (step * self.costs.0[here] + self.raycaster.cost(next, &downhill)) * (1.0 + TOLERANCE);
        let is_usable = |candidate: &&Candidate| {
            let target = self.target(candidate.choice);
            let is_ahead = || target.point.cell() != cell && self.raycaster.sees(cell, target.point);
            candidate.cost <= max_cost
                && self.is_allowed(here, next, &target)
                && (candidate.is_visible || is_ahead())
        };
        self.choices[here] = match self.candidates.iter().find(is_usable) {
            Some(candidate) => candidate.choice,
            None if next == cell => onward,
            None => {
                let mut corner = self.raycaster.last_visible(cell, next, downhill);
                if !self.is_allowed(here, next, &corner) {
                    corner = SteerTarget {
                        point: next.into(),
                        cost_to_goal: self.raycaster.cost(next, &downhill),
                        ..downhill
                    };
                }
                self.add(corner)
            }
        };
    }

    /// The fast path: the target that all of a cell's finished neighbours share, if the cell can too.
    fn unanimous_choice(&self, here: usize) -> Option<u16> {
        if self.is_strict || self.boundary.views.len() > 1 {
            return None;
        }
        let mut around =
            NEIGHBORS.iter().map(|&step| self.choices[beside(here, step)]).filter(|&choice| choice != UNSET);
        let first = around.next()?;
        let sees_goal = || self.boundary.views.iter().any(|(_, view)| view[here] == LineOfSight::Clear);
        let can_share = around.all(|choice| choice == first)
            && self.is_seen_by_neighbors(here, first)
            && (!sees_goal() || self.target(first).is_goal());
        can_share.then_some(first)
    }

    /// Lists the visible goals, the `onward` target and the neighbours' targets, cheapest first.
    fn gather_candidates(&mut self, here: usize, onward: u16, sees_onward: bool) {
        self.candidates.clear();
        for (goal, _) in self.boundary.views.iter().filter(|(_, view)| view[here] == LineOfSight::Clear) {
            let choice = self.add(*goal);
            self.add_candidate(here, choice, true);
        }
        for choice in [onward].into_iter().chain(NEIGHBORS.map(|step| self.choices[beside(here, step)])) {
            if choice != UNSET && self.candidates.iter().all(|candidate| candidate.choice != choice) {
                let is_visible = choice == onward && sees_onward || self.is_seen_by_neighbors(here, choice);
                self.add_candidate(here, choice, is_visible);
            }
        }
        self.candidates.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    }

    fn add_candidate(&mut self, here: usize, choice: u16, is_visible: bool) {
        // Of targets on one line, the farthest is to win.
        let unit_cost = self.costs.0[here] * (1.0 - TOLERANCE);
        let cost = self.target(choice).cost_from(GridPoint::from(self.sector.cell(here)).at, unit_cost);
        self.candidates.push(Candidate { choice, is_visible, cost });
    }

    fn target(&self, choice: u16) -> SteerTarget {
        self.targets[usize::from(choice)]
    }

    /// The index of a target, which is added if it is new.
    fn add(&mut self, target: SteerTarget) -> u16 {
        if let Some(known) = self.targets.iter().position(|known| *known == target) {
            return known as u16;
        }
        self.targets.push(target);
        self.targets.len() as u16 - 1
    }

    fn first_steps(&self, here: usize, target: &SteerTarget) -> impl Iterator<Item = usize> + use<> {
        self.raycaster
            .first_steps(self.sector.cell(here), target.point.at)
            .map(move |side| beside(here, side))
    }

    /// A cell sees a target if the neighbours on either side of the line to it do.
    fn is_seen_by_neighbors(&self, here: usize, choice: u16) -> bool {
        let target = self.target(choice);
        let agrees = |next: usize| self.choices[next] == choice && self.costs.0[next] == self.costs.0[here];
        self.first_steps(here, &target).map(agrees).reduce(|a, b| a && b).unwrap_or(false)
    }

    /// In strict mode, whether the line to a target starts downhill, or ends at `next` or a visible goal.
    fn is_allowed(&self, here: usize, next: Cell, target: &SteerTarget) -> bool {
        let is_downhill = |step: usize| !self.costs.is_open(step) || self.totals[step] < self.totals[here];
        let views = &self.boundary.views[..];
        let is_in_sight =
            matches!(views, [(goal, view)] if goal == target && view[here] == LineOfSight::Clear);
        !self.is_strict
            || is_in_sight
            || target.point.cell() == next
            || self.first_steps(here, target).all(is_downhill)
    }

    /// Whether a cell steers into a neighbour that steers back against it.
    fn is_sent_back(&self, here: usize) -> bool {
        let heading = |here: usize| -> Vec2 {
            self.target(self.choices[here]).point.at - GridPoint::from(self.sector.cell(here)).at
        };
        self.first_steps(here, &self.target(self.choices[here])).any(|next| {
            self.costs.is_open(next)
                && self.choices[next] != self.choices[here]
                && self.totals[next] >= self.totals[here]
                && heading(next).dot(heading(here)) < 0.0
        })
    }
}
