//! The mind's part of following a flow field: starting a [`March`], and taking over when it halts.

use super::crowd::March;
use super::order::{Goal, Order};
use super::plan::{Ending, Plan, Refusal, aim_of};
use super::surroundings::{Surroundings, Walker};
use crate::geometry::Vec3;
use crate::nav::Nav;
use crate::nav::flow::{Goals, SteerTarget};
use crate::nav::grid::{Path, PathGoal, ZonedPos};

/// In body widths. Nearer than this to a bot that it follows, a bot has no use for a field.
const CLOSING_IN: f64 = 8.0;

#[derive(Clone)]
pub struct Marching {
    pub goals: Goals,
    /// As it began. The crowd keeps the one that moves.
    pub march: March,
    /// Tells it from the bot's earlier ones: the tick in which it began, and where.
    pub start: (u32, Vec3),
    /// Where the bot that is being followed was then.
    target: Option<Vec3>,
}

impl Marching {
    /// `None` where a field does not serve, and a path has to: out of an obstruction, by a leap, or to say why not.
    pub fn new(order: &Order, walker: &Walker, around: &Surroundings) -> Option<Self> {
        let (physics, here, now) = (walker.physics, walker.located(), around.crowd.tick);
        let goals = match &order.goal {
            Goal::Field(goals) => goals.clone(),
            _ => Goals::new(aim_of(order, here, around).ok()?, Vec::new()),
        };
        let mut within = order.within.filter(|_| matches!(goals.all()[0], PathGoal::At(_))).unwrap_or(0.0);
        if let Some(target) = around.target {
            let near = within.max(target.contact) + CLOSING_IN * physics.class.size();
            within = Some(0.9 * near).filter(|_| here.pos.distance(target.at.pos) > near)?;
        }
        if physics.level.obstructions().blocking_at(&physics.hull, here.pos).is_some() {
            return None;
        }
        let flow = &around.router.nav.flow;
        let grid = around.router.nav.grid().ok()?;
        let station = flow.sample(grid, &goals, here).ok()?.start.point;
        let march = March::new(goals.key, station, within / grid.zones.cells.cell_size, now);
        Some(Self { goals, march, start: (now, here.pos), target: around.target.map(|target| target.at.pos) })
    }

    pub fn holds(&self, walker: &Walker, around: &Surroundings) -> bool {
        self.target.is_none() || around.target.is_some() && !walker.has_lost_track(self.target, around)
    }

    /// The way that the field gives from a position.
    pub fn path_from(&self, here: ZonedPos, nav: &Nav) -> Option<Path> {
        nav.flow.path(nav.grid().ok()?, &self.goals, here).ok()
    }

    /// From the goal's beacon to the very goal, which may be off the navcells.
    pub fn last_step(
        &self,
        beacon: &SteerTarget,
        walker: &Walker,
        around: &Surroundings,
    ) -> Result<Plan, Refusal> {
        let flow = &around.router.nav.flow;
        let grid = around.router.nav.grid().map_err(Refusal::TooLargeError)?;
        let end = flow.end_of(grid, &self.goals, beacon).map_err(Refusal::Path)?.end;
        let (aim, ending) = match &self.goals.all()[0] {
            PathGoal::At(_) => (PathGoal::At(end), Ending::Goal),
            near => (near.clone(), Ending::Mark),
        };
        Ok(Plan::along(Path::walk(vec![walker.located(), end]), aim, ending, around.router))
    }
}
