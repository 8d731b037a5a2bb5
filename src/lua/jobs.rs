//! What each job is doing, in words.

use super::scheduler::{Job, JobId, Kind, Wait};
use super::{Context, Runtime, errors};
use crate::bots::BotId;
use crate::geometry::round_for_display;

pub struct Activity {
    pub kind: &'static str,
    pub bot: Option<String>,
    /// `file:line`.
    pub at: String,
    pub waits: String,
}

impl Context {
    pub(super) fn activity(&self, id: JobId) -> Option<Activity> {
        let scheduler = self.scheduler.borrow();
        let job = scheduler.get(id)?;
        let session = self.session.borrow();
        let (world, name) = (&session.world, |bot| Some(session.world.bot(bot)?.name.clone()));
        let (kind, waits, thread) = match (&job.kind, job.wait) {
            (Kind::Handler { event, .. }, _) => ("handler", format!("for \"{event}\""), None),
            (Kind::Timer(timer), _) => {
                ("timer", format!("every {} s", round_for_display(timer.period)), None)
            }
            (Kind::Task(thread), wait) => {
                let waits = match wait {
                    None => "no: it is running".into(),
                    Some(Wait::Ready) => "for the end of the tick".into(),
                    Some(Wait::Tick(tick)) => {
                        format!(
                            "{} s more",
                            round_for_display(world.seconds_in(tick.saturating_sub(world.ticks())))
                        )
                    }
                    Some(Wait::Order(bot, _)) => format!("for {} to arrive", name(bot).unwrap_or_default()),
                    Some(Wait::End(other)) => format!("for the end of {}", other.0),
                };
                ("task", waits, Some(thread.clone()))
            }
        };
        let (site, bot) = (job.origin.site.clone(), job.origin.bot.and_then(name));
        drop((scheduler, session));
        let traceback = thread.map(|thread| self.traceback(&thread)).unwrap_or_default();
        let at = errors::innermost_place(&traceback).unwrap_or(&site).to_owned();
        Some(Activity { kind, bot, at, waits })
    }
}

impl Runtime {
    /// Of the jobs that act for a bot, or wait for it.
    pub fn activities_of(&self, bot: BotId) -> Vec<Activity> {
        let concerns = |job: &Job| {
            job.origin.bot == Some(bot) || matches!(job.wait, Some(Wait::Order(id, _)) if id == bot)
        };
        let ids = self.context.scheduler.borrow().ids(concerns);
        ids.into_iter().filter_map(|id| self.context.activity(id)).collect()
    }
}
