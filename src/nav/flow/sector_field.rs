//! One sector of one field: a target for each cell, chosen from the cheapest cell to the costliest.

use glam::IVec2;

use super::boundary::{Boundary, Exit, GoalView, LineOfSight};
use super::integration::{AREA, BLOCK_SIDE, CostField, IntegrationField, beside, index};
use super::sectors::{SectorId, Sectors};
use super::steer_target::{Raycaster, SteerTarget, TOLERANCE};
use crate::geometry::{NEIGHBORS, Vec2};
use crate::nav::grid::CostedGrid;
use crate::nav::grid::zones::{Cell, GridPoint, bounding_rect};

const UNSET: u16 = u16::MAX;

pub struct SectorField {
    /// The last revision at which the field was known to be right.
    pub revision: u64,
    targets: Vec<SteerTarget>,
    /// For each cell, an index into `targets`.
    choices: [u16; AREA],
    /// What each cell costs, unless all cost 1.
    rates: Option<Box<[f32; AREA]>>,
    /// The rectangle that the lines to the targets may cross.
    bounds: [IVec2; 2],
    pub boundary: Boundary,
}

impl SectorField {
    pub fn new(grid: &CostedGrid, sectors: &Sectors, sector: SectorId, boundary: Boundary) -> Self {
        let raycaster = &Raycaster::new(grid);
        let costs = &sectors.cost_field(&grid.zones, sector);
        let totals = &costs.integrate(boundary.exits.iter().map(|exit| (exit.from, exit.total)));
        let mut order: Vec<_> = (0..AREA).filter(|&here| costs.is_open(here)).collect();
        order.sort_by_key(|&here| totals[here].to_bits());
        let attempt = |slope| {
            let mut steering = Steering {
                raycaster,
                sector,
                costs,
                boundary: &boundary,
                totals,
                slope,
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
        let mut steering = attempt(Slope::Any);
        if order.iter().any(|&here| steering.is_sent_back(here)) {
            steering = attempt(Slope::Downhill);
        }
        let Steering { mut targets, choices, .. } = steering;
        targets.shrink_to_fit();
        let target_cells = boundary.exits.iter().map(|exit| exit.target.point.cell().at);
        let bounds = bounding_rect(target_cells.chain([sector.origin.at, sector.origin.at + BLOCK_SIDE - 1]));
        let rates = (costs.uniform_cost() != Some(1.0)).then(|| Box::new(costs.0.map(|rate| rate as f32)));
        Self { revision: 0, targets, choices, rates, bounds, boundary }
    }

    #[inline]
    pub fn rate(&self, cell: Cell) -> f64 {
        self.rates.as_ref().map_or(1.0, |rates| rates[index(cell.at)].into())
    }

    #[inline]
    pub fn target(&self, cell: Cell) -> &SteerTarget {
        &self.targets[usize::from(self.choices[index(cell.at)])]
    }

    /// A cell that does better by cheap ground than by going straight does not count as seeing the goal.
    pub fn sight(&self, cell: Cell) -> LineOfSight {
        let target = self.target(cell);
        let view = self.boundary.views.iter().find(|(goal, _)| goal.goal == target.goal);
        let sight = view.map_or(LineOfSight::Shadow, |(_, view)| view[index(cell.at)]);
        if sight == LineOfSight::Clear && !target.is_goal() { LineOfSight::Shadow } else { sight }
    }

    pub fn depends_on(&self, [low, high]: [IVec2; 2]) -> bool {
        self.bounds[0].cmple(high).all() && low.cmple(self.bounds[1]).all()
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.rates.as_deref().map_or(0, size_of_val)
            + self.targets.capacity() * size_of::<SteerTarget>()
            + self.boundary.exits.capacity() * size_of::<Exit>()
            + self.boundary.views.len() * (size_of::<GoalView>() + AREA)
    }
}

/// How the totals may go at the start of a line to a target.
#[derive(PartialEq)]
enum Slope {
    Any,
    Downhill,
}

#[derive(Clone, Copy)]
struct CandidateTarget {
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
    slope: Slope,
    targets: Vec<SteerTarget>,
    choices: [u16; AREA],
    candidates: Vec<CandidateTarget>,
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
        let cost_from_next = self.raycaster.cost(next, &downhill);
        let max_cost = (step * self.costs.0[here] + cost_from_next) * (1.0 + TOLERANCE);
        let is_usable = |candidate: &&CandidateTarget| {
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
                    corner = SteerTarget { point: next.into(), cost_to_goal: cost_from_next, ..downhill };
                }
                self.add(corner)
            }
        };
    }

    /// The fast path: the target that all of a cell's finished neighbours share, if the cell can too.
    fn unanimous_choice(&self, here: usize) -> Option<u16> {
        if self.slope == Slope::Downhill || self.boundary.views.len() > 1 {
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
            self.candidates.push(CandidateTarget { choice, is_visible: true, cost: self.cost(here, choice) });
        }
        for choice in [onward].into_iter().chain(NEIGHBORS.map(|step| self.choices[beside(here, step)])) {
            if choice != UNSET && self.candidates.iter().all(|candidate| candidate.choice != choice) {
                let is_visible = choice == onward && sees_onward || self.is_seen_by_neighbors(here, choice);
                self.candidates.push(CandidateTarget { choice, is_visible, cost: self.cost(here, choice) });
            }
        }
        self.candidates.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    }

    fn cost(&self, here: usize, choice: u16) -> f64 {
        // Of targets on one line, the farthest is to win.
        let unit_cost = self.costs.0[here] * (1.0 - TOLERANCE);
        self.target(choice).cost_from(GridPoint::from(self.sector.cell(here)).at, unit_cost)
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

    /// Whether the line to a target has an allowed slope, or ends at `next` or a visible goal.
    fn is_allowed(&self, here: usize, next: Cell, target: &SteerTarget) -> bool {
        let is_downhill = |step: usize| !self.costs.is_open(step) || self.totals[step] < self.totals[here];
        let views = &self.boundary.views[..];
        let is_in_sight =
            matches!(views, [(goal, view)] if goal == target && view[here] == LineOfSight::Clear);
        self.slope == Slope::Any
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
