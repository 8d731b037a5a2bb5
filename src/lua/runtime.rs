//! [`Runtime`]: a session with its scripts, as the host drives it. Values cross to and from a game as JSON.

use std::cell::RefMut;
use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use mlua::{Lua, MultiValue};
use serde_json::Value as Json;

use super::activity::Activity;
use super::authoring_script::AuthoringScript;
use super::bindings;
use super::chunk::compile;
use super::context::{Context, Playback, Subscriptions};
use super::errors::{to_app_error, with_script_line};
use super::loading::OnError;
use super::scheduler::{Job, Wait};
use super::values::Tables;
use crate::app::commands::bots::{self, NewBot};
use crate::app::{DraftDeadline, Error, Session, files};
use crate::bots::BotId;
use crate::geometry::Vec3;

pub struct Runtime {
    pub(super) context: Rc<Context>,
    pub(super) lua: Lua,
}

impl Runtime {
    /// Does not run the script: [`Self::start`] does.
    pub fn new(mut session: Session, script: Option<&Path>) -> Result<Self, Error> {
        if let Some(script) = script {
            session.writer.protect(script, "script");
        }
        // SAFETY: `scripts/runtime/sandbox.lua` takes the unsafe libraries away before any script runs.
        let lua = unsafe { Lua::unsafe_new() };
        // Nearly all that a bot's `think` functions allocate is garbage by the next tick.
        lua.gc_set_mode(mlua::state::GcMode::Generational(Default::default()));
        let context = Rc::new(Context::new(&lua, session, script).map_err(to_app_error)?);
        bindings::install(&lua, &context).map_err(to_app_error)?;
        let runtime = Self { context, lua };
        let Self { context, lua } = &runtime;
        for script in AuthoringScript::GLOBAL {
            let module = script.load(lua, context, script.current_path(context))?;
            script.install(lua, context, module);
        }
        Ok(runtime)
    }

    pub fn session(&self) -> RefMut<'_, Session> {
        self.context.session.borrow_mut()
    }

    /// Runs the script, if there is one, up to its first wait. A Lua error is printed, not returned.
    pub fn start(&self) -> Result<(), Error> {
        let Some(path) = &self.context.script else { return Ok(()) };
        self.session().console.time.get_or_insert(0.0);
        self.context.load(&self.lua, path, OnError::Keep).map(drop)
    }

    /// Fails if the script cannot be read or compiled.
    pub fn check_script(&self) -> Result<(), Error> {
        let Some(path) = &self.context.script else { return Ok(()) };
        let name = format!("@{}", path.display());
        compile(&self.lua, &name, &files::read_text(path)?, None).map(drop).map_err(to_app_error)
    }

    /// Moves the world on by one tick, and runs whatever that wakes.
    pub fn tick(&self) {
        self.context.report(self.context.tick(&self.lua));
        self.session().save_when_due();
    }

    /// Notes that the world now runs in real time, until someone stops it.
    pub fn set_live(&self) {
        self.context.errors.borrow_mut().is_live = true;
        self.session().console.time.get_or_insert(0.0);
    }

    pub fn playback(&self) -> Playback {
        self.context.playback.get()
    }

    pub fn set_playback(&self, playback: Playback) {
        self.context.playback.set(playback);
    }

    /// Emits `"waypoint"` for a waypoint that the host has placed.
    pub fn emit_waypoint(&self, id: u32, pos: Vec3) {
        let pos = self.context.lua_vector(pos);
        self.context.report(pos.and_then(|pos| self.context.emit(&self.lua, "waypoint", (id, pos))));
    }

    /// Simulated seconds to a real one; `None` while a live world should stand still.
    pub fn speed(&self) -> Option<f64> {
        let playback = self.context.playback.get();
        let entry_needs_ticks = self.is_entry_running() && !self.is_entry_at_work();
        let must_run = entry_needs_ticks || self.session().world.ticks() < playback.run_until;
        (!playback.is_paused || must_run).then_some(playback.speed)
    }

    /// Whether the last entry at the prompt is still waiting for something.
    pub fn is_entry_running(&self) -> bool {
        self.context.entry.get().is_some_and(|task| self.context.scheduler.borrow().is_live(task))
    }

    /// Whether what the last entry waits for is work in the background.
    pub fn is_entry_at_work(&self) -> bool {
        self.context.entry_work.borrow().iter().any(|&(task, _)| Some(task) == self.context.entry.get())
    }

    /// The same, of any entry.
    pub fn has_entry_work(&self) -> bool {
        !self.context.entry_work.borrow().is_empty()
    }

    /// Whether a task, a timer or a moving bot is left.
    pub fn is_busy(&self) -> bool {
        self.context.scheduler.borrow().has_work() || self.session().world.is_busy()
    }

    pub fn wants_to_quit(&self) -> bool {
        self.context.is_quitting() || self.session().console.sink.is_closed()
    }

    /// The exit status that a script has ended the run with.
    pub fn quit_status(&self) -> Option<u8> {
        Some(self.context.quit.get()?.0)
    }

    /// `file:line` of the call that has ended the run.
    pub fn quit_line(&self) -> Option<String> {
        let (_, line) = self.context.quit.get()?;
        Some(self.session().tracer.trace().line(line)?.place())
    }

    /// Sets a field of `sim.args`.
    pub fn set_arg(&self, key: &str, value: &Json) -> Result<(), Error> {
        let args = self.context.internals.raw_get::<mlua::Table>("args");
        args.and_then(|args| args.raw_set(key, self.context.lua_value(&self.lua, value)?))
            .map_err(to_app_error)
    }

    /// Whether any script has raised an error that nothing caught.
    pub fn has_failed(&self) -> bool {
        self.error_count() > 0
    }

    pub fn error_count(&self) -> u64 {
        self.context.errors.borrow().total
    }

    /// The table that `sim.profile` gives, as text.
    pub fn profile_text(&self, by: &str) -> String {
        self.context.call_internal(&self.lua, "profile_text", by).unwrap_or_default()
    }

    /// Ends any recording, makes the saves that were waiting, and prints how often errors repeated.
    pub fn finish(&self) -> Result<(), Error> {
        // Ending a recording takes a while, and a run that was told to end may not be given that long.
        self.session().write_drafts(DraftDeadline::Now);
        self.context.stop_recording(&self.lua);
        self.context.call_internal::<()>(&self.lua, "flush_output", ());
        self.context.flush_error_counts();
        self.session().finish()
    }

    /// Adds a bot for the game. Scripts hear of a new one by the event `"added"`.
    pub fn add_bot(&self, bot: NewBot) -> Result<BotId, Error> {
        let spawned = bots::spawn(&mut self.session(), bot, None)?;
        if spawned.is_new && self.register_bot(spawned.id).is_some() {
            self.emit_added(spawned.id);
        }
        Ok(spawned.id)
    }

    /// Emits `"added"`, unless the bot has gone.
    pub fn emit_added(&self, id: BotId) {
        if let Ok(mlua::Value::Table(bot)) = self.context.lua_bot(id) {
            self.context.report(self.context.emit(&self.lua, "added", bot));
        }
    }

    /// Makes the table by which scripts know a bot that no script has spawned.
    pub fn register_bot(&self, id: BotId) -> Option<mlua::Table> {
        self.context.report(self.context.register_bot(&self.lua, id))
    }

    /// Also cancels the bot's jobs.
    pub fn remove_bot(&self, id: BotId) {
        self.context.report(self.context.remove_bot(&self.lua, id));
    }

    /// What the jobs that act for a bot, or wait for it, are doing.
    pub fn bot_activities(&self, bot: BotId) -> Vec<Activity> {
        let concerns_bot =
            |job: &Job| job.subject == Some(bot) || matches!(job.wait, Some(Wait::Order(id, _)) if id == bot);
        let ids = self.context.scheduler.borrow().ids(concerns_bot);
        ids.into_iter().filter_map(|id| Activity::of(&self.context, id)).collect()
    }

    /// Runs the scripts' handlers for an event of the game's.
    pub fn emit_json(&self, event: &str, args: &[Json]) {
        let args: mlua::Result<_> = args.iter().map(|json| self.context.lua_value(&self.lua, json)).collect();
        self.context.report(args.and_then(|args| self.context.call_handlers(&self.lua, event, args)));
    }

    pub fn subscriptions(&self) -> RefMut<'_, Subscriptions> {
        self.context.subscriptions.borrow_mut()
    }

    /// Has just these events queued for the game.
    pub fn subscribe(&self, events: BTreeSet<String>) {
        if events.contains("zone") {
            self.session().world.track_zones();
        }
        self.subscriptions().names = events;
    }

    /// Makes a function of the game's a global that scripts can call.
    pub fn add_function(
        &self,
        name: &str,
        function: impl Fn(Vec<Json>) -> Result<Json, String> + 'static,
    ) -> Result<(), Error> {
        let context = self.context.clone();
        let title = name.to_owned();
        let wrapped = self.lua.create_function(move |lua, args: MultiValue| {
            let raise = |reason| mlua::Error::runtime(with_script_line(lua, &format!("{title}: {reason}")));
            let result = function(context.args_to_json(&args, Tables::Plain)?).map_err(raise)?;
            context.lua_value(lua, &result)
        });
        let install = |function: mlua::Function| {
            // Each load has a copy of the globals, and one may be running.
            if let Some(running) = self.context.internals.raw_get::<Option<mlua::Table>>("globals")? {
                running.raw_set(name, &function)?;
            }
            self.lua.globals().raw_set(name, function)
        };
        wrapped.and_then(install).map_err(to_app_error)
    }
}

/// However a run ends, it leaves its unsaved edits in a file and says where, and ends its trace.
impl Drop for Runtime {
    fn drop(&mut self) {
        let mut session = self.session();
        session.write_final_drafts();
        session.close_trace();
    }
}
