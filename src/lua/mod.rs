//! The Lua runtime. Each part of the API is one thin file in [`api`] that checks, calls and
//! converts. `scripts/runtime/` holds the parts that are best said in Lua.

mod access;
mod api;
mod arg;
mod call;
mod checkpoint;
mod errors;
mod guard;
mod jobs;
mod loads;
mod outside;
mod patterns;
mod policies;
mod profile;
mod prompt;
mod reference;
mod reload;
mod request;
mod scheduler;
#[cfg(test)]
mod tests;
mod turns;
mod values;

use std::cell::{Cell, RefCell, RefMut};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use mlua::{Function, Lua, LuaString, Table};

pub use guard::interrupt;
pub use prompt::is_unfinished;
pub use reference::DEFINITIONS;

use crate::app::{Error, Session, Urgency};
use crate::formats::config::ScriptSettings;
use crate::geometry::{Frame, Vec3};
use crate::nav::navcells::FloorId;
use guard::Cause;
use policies::Policy;
use scheduler::JobId;

/// Chunks whose names start with this are Waypost's own, and are skipped when blaming a line.
const OWN_CHUNK: &str = "=waypost:";

#[derive(Clone, Copy)]
struct Limits {
    instructions: u64,
    /// Bytes.
    memory: usize,
}

impl Limits {
    fn of(settings: &ScriptSettings) -> Self {
        Self { instructions: settings.budget.get(), memory: usize::from(settings.memory_mb.get()) << 20 }
    }

    fn describe(self, cause: Cause) -> String {
        match cause {
            Cause::Instructions => format!(
                "stopped for using its budget of {} instructions without waiting. Does a loop lack a wait()?",
                self.instructions
            ),
            Cause::Interrupt => "stopped by Ctrl-C".into(),
            Cause::Time => "stopped for running too long without waiting. Does a loop lack a wait()?".into(),
            Cause::Memory => {
                format!("stopped for taking the scripts past their memory limit of {} MB", self.memory >> 20)
            }
        }
    }
}

/// How a live world keeps time.
#[derive(Clone, Copy)]
pub struct Playback {
    pub paused: bool,
    /// A paused world still runs up to this tick.
    pub run_until: u64,
    pub speed: f64,
}

/// What every binding can reach. No borrow is held while a script's code runs.
struct Context {
    session: RefCell<Session>,
    scheduler: RefCell<scheduler::Scheduler>,
    loads: RefCell<loads::Loads>,
    tally: RefCell<errors::Tally>,
    profile: RefCell<profile::Profile>,
    access: access::Access,
    script: Option<PathBuf>,
    frame: Frame,
    /// What the host and the scripts of `scripts/runtime/` share.
    internals: Table,
    /// The metatable of each kind of value.
    vector: Table,
    bot: Table,
    handle: Table,
    route: Table,
    path: Table,
    obstruction: Table,
    paint: Table,
    field: Table,
    zone: Table,
    /// Made once, because each string that is handed to Lua, and each field that is set, is a protected call.
    new_vector: Function,
    id_key: LuaString,
    /// Each bot's one table, by id.
    bots: Table,
    /// Each zone's one table.
    zones: Table,
    /// What `waypoints.define_kind` was given, by name.
    kinds: Table,
    /// Each class's reachable floor, once it has been asked for.
    reachable: RefCell<BTreeMap<usize, Rc<[FloorId]>>>,
    limits: Cell<Limits>,
    /// Memory allowed above the limit: after a task was stopped at it, or for a checkpoint.
    headroom: Cell<usize>,
    /// The task of what was last typed at the prompt.
    entry: Cell<Option<JobId>>,
    playback: Cell<Playback>,
    /// Whether it runs in real time, until someone stops it.
    live: Cell<bool>,
    quitting: Cell<bool>,
    subscriptions: RefCell<outside::Subscriptions>,
    /// Whether the recorder has been started from outside.
    recording: Cell<bool>,
}

impl Context {
    fn internal(&self, name: &str) -> mlua::Result<Function> {
        self.internals.raw_get(name)
    }
}

pub struct Runtime {
    context: Rc<Context>,
    lua: Lua,
}

impl Runtime {
    /// [`Self::start`] runs the script.
    pub fn new(mut session: Session, script: Option<&Path>) -> Result<Self, Error> {
        if let Some(script) = script {
            session.writer.protect(script, "script");
        }
        let runtime = Self::build(session, script).map_err(|error| Error::Script(errors::message(&error)))?;
        for policy in Policy::ALL {
            runtime.set_policy(policy, runtime.read_policy(policy, runtime.policy_path(policy))?);
        }
        Ok(runtime)
    }

    fn build(session: Session, script: Option<&Path>) -> mlua::Result<Self> {
        // SAFETY: `scripts/runtime/sandbox.lua` takes the unsafe libraries away before any script runs.
        let lua = unsafe { Lua::unsafe_new() };
        // Nearly all that a bot's thoughts make is dead by the next tick.
        lua.gc_set_mode(mlua::state::GcMode::Generational(Default::default()));
        let vector = lua.create_table()?;
        let constructor = "local meta, set = ..., setmetatable return function(x, y, z) return set({ x = x, y = y, z = z }, meta) end";
        let new_vector = compile(&lua, &format!("{OWN_CHUNK}vec"), constructor, None)?.call(&vector)?;
        let context = Rc::new(Context {
            frame: session.world.level.frame,
            access: access::Access::new(&session, script),
            limits: Cell::new(Limits::of(&session.config.scripts)),
            session: RefCell::new(session),
            script: script.map(Path::to_owned),
            scheduler: RefCell::default(),
            loads: RefCell::default(),
            tally: RefCell::default(),
            profile: RefCell::default(),
            internals: lua.create_table()?,
            vector,
            new_vector,
            id_key: lua.create_string("id")?,
            bot: lua.create_table()?,
            handle: lua.create_table()?,
            route: lua.create_table()?,
            path: lua.create_table()?,
            obstruction: lua.create_table()?,
            paint: lua.create_table()?,
            field: lua.create_table()?,
            zone: lua.create_table()?,
            bots: lua.create_table()?,
            zones: lua.create_table()?,
            kinds: lua.create_table()?,
            reachable: RefCell::default(),
            headroom: Cell::new(0),
            entry: Cell::new(None),
            playback: Cell::new(Playback { paused: false, run_until: 0, speed: 1.0 }),
            live: Cell::new(false),
            quitting: Cell::new(false),
            subscriptions: RefCell::default(),
            recording: Cell::new(false),
        });
        api::install(&lua, &context)?;
        Ok(Self { context, lua })
    }

    pub fn session(&self) -> RefMut<'_, Session> {
        self.context.session.borrow_mut()
    }

    /// Runs the script, if there is one, up to its first wait. A mistake in it is reported, not returned.
    pub fn start(&self) -> Result<(), Error> {
        self.context.script.iter().try_for_each(|path| self.context.load(&self.lua, path, false).map(drop))
    }

    /// Moves the world on by one tick, and runs whatever that wakes.
    pub fn tick(&self) {
        self.context.tick(&self.lua).unwrap_or_else(|error| self.context.report(&error));
        self.session().save_when_due();
    }

    pub fn go_live(&self) {
        self.context.live.set(true);
    }

    pub fn playback(&self) -> Playback {
        self.context.playback.get()
    }

    pub fn set_playback(&self, pace: Playback) {
        self.context.playback.set(pace);
    }

    /// Tells the scripts of a waypoint that none of them has placed.
    pub fn announce_waypoint(&self, id: u32, pos: Vec3) {
        let told =
            self.context.vector_of(pos).and_then(|pos| self.context.emit(&self.lua, "waypoint", (id, pos)));
        told.unwrap_or_else(|error| self.context.report(&error));
    }

    /// Simulated seconds to a real one; `None` while a live world should stand still.
    pub fn speed(&self) -> Option<f64> {
        let pace = self.context.playback.get();
        let needed = self.is_entry_running() || self.session().world.ticks() < pace.run_until;
        (!pace.paused || needed).then_some(pace.speed)
    }

    /// Whether a task, a timer or a moving bot is left.
    pub fn is_busy(&self) -> bool {
        self.context.scheduler.borrow().has_work() || self.session().world.is_busy()
    }

    pub fn wants_to_quit(&self) -> bool {
        self.context.quitting.get() || self.session().console.sink.is_closed()
    }

    /// Whether any script has raised an error that nothing caught.
    pub fn has_failed(&self) -> bool {
        self.error_count() > 0
    }

    pub fn error_count(&self) -> u64 {
        self.context.tally.borrow().total
    }

    /// The table that `sim.profile` gives, as text.
    pub fn profile(&self) -> String {
        self.ask("profile_text", ()).unwrap_or_default()
    }

    /// Ends any recording, makes the saves that were waiting, and tells how often errors repeated.
    pub fn finish(&self) -> Result<(), Error> {
        // Ending a recording takes a while, and a run that was told to end may not be given that long.
        self.session().write_drafts(Urgency::Now);
        self.stop_recording();
        self.ask::<()>("flush_output", ());
        self.context.tell_counts();
        self.session().finish()
    }

    /// Calls one of the runtime's own functions.
    fn ask<T: mlua::FromLuaMulti>(&self, name: &str, args: impl mlua::IntoLuaMulti) -> Option<T> {
        self.context.call(&self.lua, self.context.internal(name).ok()?, &scheduler::Origin::default(), args)
    }
}

/// However a run ends, it leaves its unsaved edits in a file and says where.
impl Drop for Runtime {
    fn drop(&mut self) {
        self.session().leave_drafts();
    }
}

fn compile(lua: &Lua, name: &str, source: &str, globals: Option<&Table>) -> mlua::Result<Function> {
    // As a comment, a `#!` line keeps the numbers of the lines below it.
    let source = source.strip_prefix("#!").map_or_else(|| source.into(), |rest| format!("--{rest}"));
    let chunk = lua.load(source).set_name(name).set_mode(mlua::chunk::ChunkMode::Text);
    globals.into_iter().fold(chunk, |chunk, globals| chunk.set_environment(globals.clone())).into_function()
}
