//! Telling the trace and the console which line of a script, and which bot, things are about.

use mlua::{Lua, Result};

use super::context::Context;
use super::errors::{UncaughtError, innermost_script_frame};
use super::scheduler::{LoadId, Wait};
use crate::app::Session;
use crate::bots::BotId;
use crate::trace::LineId;

impl Context {
    /// The load whose code is running. The prompt runs the current one's.
    pub fn running_load(&self) -> Option<LoadId> {
        let own = self.scheduler.borrow().running.last().and_then(|(_, info)| info.load);
        own.or(self.loads.borrow().current)
    }

    /// The line of a script that has called the running binding; or else the line on which the running task starts.
    pub fn script_line(&self, lua: &Lua) -> Option<LineId> {
        let load = self.running_load();
        innermost_script_frame(lua, |file, number| self.line_id(load, file, number as u32))
            .unwrap_or_else(|| self.line_at(load, &self.scheduler.borrow().current_info().site))
    }

    /// The line at `file:line`.
    pub fn line_at(&self, load: Option<LoadId>, place: &str) -> Option<LineId> {
        let (file, number) = place.rsplit_once(':')?;
        self.line_id(load, file, number.parse().ok()?)
    }

    fn line_id(&self, load: Option<LoadId>, file: &str, number: u32) -> Option<LineId> {
        self.script_lines.borrow_mut().id(load, file, number, &mut self.session.borrow_mut().tracer)
    }

    /// Call this when a binding returns, to record what it did as its caller's work.
    #[inline]
    pub fn trace_call(&self, lua: &Lua) {
        if self.session.borrow_mut().has_untraced() {
            self.trace_changes(self.script_line(lua));
        }
    }

    pub fn trace_changes(&self, line: Option<LineId>) {
        let scheduler = self.scheduler.borrow();
        let is_awaited = |bot, order| scheduler.is_awaited(Wait::Order(bot, order));
        self.session.borrow_mut().trace_changes(line, &is_awaited);
    }

    /// Prints the error, if there is one.
    pub fn report<T>(&self, result: Result<T>) -> Option<T> {
        if let Err(error) = &result {
            let always_print = true;
            self.log_error(&UncaughtError::from(error), "", always_print);
        }
        result.ok()
    }

    pub fn log_error(&self, error: &UncaughtError, site: &str, always_print: bool) {
        self.trace_changes(None);
        let place =
            self.errors.borrow_mut().add(&mut self.session.borrow_mut().console, error, site, always_print);
        self.trace_changes(self.line_at(self.running_load(), &place));
    }

    pub fn flush_error_counts(&self) {
        self.errors.borrow_mut().flush_counts(&mut self.session.borrow_mut().console);
    }

    /// Has errors and warnings name this bot, until the next call.
    pub fn speak_of(&self, bot: Option<BotId>) {
        let Session { world, console, .. } = &mut *self.session.borrow_mut();
        console.speak_of(bot.and_then(|id| Some((id, world.bot(id)?.name.as_str()))));
    }

    /// As [`Self::speak_of`], for the bot that the running task is about.
    pub fn speak_of_subject(&self) {
        let subject = self.scheduler.borrow().current_subject();
        self.speak_of(subject);
    }
}
