//! What each job is doing, in words.

use super::context::Context;
use super::errors;
use super::scheduler::{Job, JobId, JobKind, Wait};
use crate::geometry::round_for_display;
use crate::trace::LineId;

pub struct Activity {
    pub kind: &'static str,
    pub bot: Option<String>,
    /// `file:line`.
    pub at: String,
    pub line: Option<LineId>,
    pub waits: String,
}

impl Activity {
    pub(super) fn of(context: &Context, id: JobId) -> Option<Self> {
        let scheduler = context.scheduler.borrow();
        let job = scheduler.get(id)?;
        let (kind, waits, thread) = match &job.kind {
            JobKind::Handler { event, .. } => ("handler", format!("for \"{event}\""), None),
            JobKind::Timer(timer) => ("timer", format!("every {} s", round_for_display(timer.period)), None),
            JobKind::Task(thread) => {
                let waits = job.wait.map_or("no: it is running".into(), |wait| describe_wait(context, wait));
                ("task", waits, Some(thread.clone()))
            }
        };
        let info = job.info.clone();
        drop(scheduler);
        let bot = info.bot.and_then(|bot| Some(context.session.borrow().world.bot(bot)?.name.clone()));
        let traceback = thread.map(|thread| context.traceback(&thread)).unwrap_or_default();
        let at = errors::innermost_place(&traceback).unwrap_or(&info.site).to_owned();
        let line = context.line_at(info.load.or(context.running_load()), &at);
        Some(Self { kind, bot, at, line, waits })
    }
}

/// Words that follow "waits".
pub fn describe_wait(context: &Context, wait: Wait) -> String {
    let world = &context.session.borrow().world;
    match wait {
        Wait::Ready => "for the end of the tick".into(),
        Wait::Tick(tick) => {
            format!("{} s more", round_for_display(world.seconds_in(tick.saturating_sub(world.ticks()))))
        }
        Wait::Order(bot, _) => format!("for {} to arrive", world.bot(bot).map_or("", |bot| &bot.name)),
        Wait::Work => "for work in the background".into(),
        Wait::End(other) => match context.scheduler.borrow().get(other) {
            Some(Job { kind: JobKind::Handler { event, .. }, .. }) => format!("for \"{event}\""),
            Some(Job { info, .. }) if !info.site.is_empty() => {
                format!("for the end of {}, from {}", other.0, info.site)
            }
            _ => format!("for the end of {}", other.0),
        },
    }
}
