//! What has gone wrong on a journey, which shapes the next plan.

use super::crowd::Crowd;
use super::order::BotEvent;
use super::progress::PATIENCE_SECONDS;
use super::reason::PlanCause;
use crate::body::{Blocked, Leg, Obstacle};
use crate::level::ObstructionId;
use crate::waypoints::{Pair, RouterOptions, Stage};

/// A link is avoided, for the rest of the order, once it has failed this often.
const TRIES_PER_LINK: usize = 2;
/// If getting onto or off the graph fails more often than this in a row, only the nearest waypoints are used.
const TRIES_WITH_ALL_ENDS: u8 = 2;
/// The seconds that a link costs more each time that a game's body fails on it.
const FAILURE_SURCHARGE: f64 = 4.0;

#[derive(Clone, Default)]
pub struct Setbacks {
    /// The order's options, made stricter by each setback.
    pub options: RouterOptions,
    pub last_blockage: Option<Blocked>,
    /// The last obstruction to have changed the plan, until there is a new plan.
    pub obstruction: Option<ObstructionId>,
    pub has_flow_failed: bool,
    /// The tick of the last search for a way round standing bots, and whether it found one.
    pub last_detour: Option<(u32, bool)>,
    /// The tick in which the end of a flight was last looked for.
    pub forecast_tick: u32,
    /// The links whose queues the bot has given up on, and the tick in which it last did.
    crowded_links: Vec<Stage>,
    give_up_tick: u32,
    failed_links: Vec<Pair>,
    /// The kinds of the scripts' own links that have failed.
    failed_kinds: Vec<&'static str>,
    /// The leg whose failure has been reported since the last plan failed.
    reported: Option<Leg>,
}

impl Setbacks {
    pub fn new(options: &RouterOptions) -> Self {
        Self { options: RouterOptions { skip_needless_chain: true, ..options.clone() }, ..Self::default() }
    }

    /// Gives up on a queue, unless the bot has done so before, or has only just given up on another. True if it is to plan again.
    pub fn record_queue(&mut self, link: Stage, crowd: &Crowd) -> bool {
        let is_new = self
            .crowded_links
            .iter()
            .all(|known| (known.leg.from, known.leg.to) != (link.leg.from, link.leg.to));
        let is_due = is_new && crowd.seconds_since(self.give_up_tick) > PATIENCE_SECONDS.into();
        if is_due {
            self.crowded_links.push(link);
            self.give_up_tick = crowd.now;
        }
        is_due
    }

    /// The options to try first, if there are crowded links. Only the graph's links can be avoided one by one.
    pub fn uncrowded_options(&self) -> Option<RouterOptions> {
        let mut options = (!self.crowded_links.is_empty()).then(|| self.options.clone())?;
        for Stage { leg, link, .. } in &self.crowded_links {
            match link {
                Some(link) => options.avoid.links.insert(*link),
                None => options.avoid.names.insert(leg.movement.kind().into()),
            };
        }
        Some(options)
    }

    /// The blockage that explains why there is now no way. None does if the bot has had a plan since, unless a link has
    /// been given up; nor does an obstruction, which the planner knows of and names itself.
    pub fn blockage_to_blame(&self, cause: Option<PlanCause>) -> Option<Blocked> {
        let has_closed_link = self.failed_links.iter().any(|link| self.options.avoid.links.contains(link));
        let is_to_blame = |blockage: &Blocked| {
            cause == Some(PlanCause::Setback) && !matches!(blockage.obstacle, Obstacle::Obstruction)
        };
        self.last_blockage.filter(|blockage| has_closed_link || is_to_blame(blockage))
    }

    /// The event for a stage on which a game's body fails. There is only one, though the failure is foreseen many times.
    pub fn report(&mut self, stage: Stage) -> Option<BotEvent> {
        let is_new = self.reported.replace(stage.leg).is_none_or(|known| known.from != stage.leg.from);
        is_new.then(|| BotEvent::LinkFailed { stage: Box::new(stage), seconds: FAILURE_SURCHARGE })
    }

    /// A script's own link is in no graph, so once it has failed often enough, its whole kind is avoided.
    pub fn record_failed_kind(&mut self, kind: &'static str) {
        self.failed_kinds.push(kind);
        if self.failed_kinds.iter().filter(|&&failed| failed == kind).count() >= TRIES_PER_LINK {
            self.options.avoid.names.insert(kind.into());
        }
    }

    /// Records a stage that failed, which makes so many `failures` in a row, so that the next plan differs.
    pub fn record(&mut self, blockage: Blocked, link: Option<Pair>, failures: u8) {
        (self.last_blockage, self.reported) = (Some(blockage), None);
        self.options.cut = Some(false);
        if let Some(link) = link {
            self.failed_links.push(link);
            if self.failed_links.iter().filter(|&&failed| failed == link).count() >= TRIES_PER_LINK {
                self.options.avoid.links.insert(link);
            }
        } else if failures > TRIES_WITH_ALL_ENDS {
            self.options.ends = Some(1);
        }
    }
}
