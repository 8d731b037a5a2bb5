//! What each job is doing, in words.

use super::context::Context;
use super::errors;
use super::scheduler::{JobId, JobKind, Wait};
use crate::geometry::round_for_display;

pub struct Activity {
    pub kind: &'static str,
    pub bot: Option<String>,
    /// `file:line`.
    pub at: String,
    pub waits: String,
}

impl Activity {
    pub(super) fn of(context: &Context, id: JobId) -> Option<Self> {
        let scheduler = context.scheduler.borrow();
        let job = scheduler.get(id)?;
        let session = context.session.borrow();
        let world = &session.world;
        let name = |bot| Some(world.bot(bot)?.name.clone());
        let (kind, waits, thread) = match &job.kind {
            JobKind::Handler { event, .. } => ("handler", format!("for \"{event}\""), None),
            JobKind::Timer(timer) => ("timer", format!("every {} s", round_for_display(timer.period)), None),
            JobKind::Task(thread) => {
                let waits = match job.wait {
                    None => "no: it is running".into(),
                    Some(Wait::Ready) => "for the end of the tick".into(),
                    Some(Wait::Tick(tick)) => {
                        let seconds = world.seconds_in(tick.saturating_sub(world.ticks()));
                        format!("{} s more", round_for_display(seconds))
                    }
                    Some(Wait::Order(bot, _)) => format!("for {} to arrive", name(bot).unwrap_or_default()),
                    Some(Wait::Work) => "for work in the background".into(),
                    Some(Wait::End(other)) => format!("for the end of {}", other.0),
                };
                ("task", waits, Some(thread.clone()))
            }
        };
        let site = job.info.site.clone();
        let bot = job.info.bot.and_then(name);
        drop((scheduler, session));
        let traceback = thread.map(|thread| context.traceback(&thread)).unwrap_or_default();
        let at = errors::innermost_place(&traceback).unwrap_or(&site).to_owned();
        Some(Self { kind, bot, at, waits })
    }
}
