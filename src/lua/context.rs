//! The state that the runtime and the bindings share.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use mlua::{Function, Lua, LuaString, Result, Table};

use super::access::Access;
use super::budget::Limits;
use super::chunk::{INTERNAL_CHUNK, compile};
use super::errors::ErrorLog;
use super::loads::Loads;
use super::profile::Profile;
use super::scheduler::{JobId, Scheduler};
use super::script_lines::ScriptLines;
use super::work::EntryWork;
use crate::app::{ProgressBar, Session};
use crate::geometry::Frame;
use crate::trace::LineId;

/// How a live world keeps time.
#[derive(Clone, Copy)]
pub struct Playback {
    pub is_paused: bool,
    /// A paused world still runs up to this tick.
    pub run_until: u64,
    pub speed: f64,
}

impl Playback {
    /// The slowest speed, as a share of real time.
    pub const MIN_SPEED: f64 = 0.001;
}

/// The events that the game listens for.
#[derive(Default)]
pub struct Subscriptions {
    pub names: BTreeSet<String>,
    /// The name and arguments of each event that the game has yet to take.
    pub queued: Vec<(String, Vec<serde_json::Value>)>,
}

/// The metatable of each type of object that scripts get.
pub struct Metatables {
    pub vector: Table,
    pub bot: Table,
    pub handle: Table,
    pub route: Table,
    pub path: Table,
    pub obstruction: Table,
    pub paint: Table,
    pub layer: Table,
    pub patch: Table,
    pub connection: Table,
    pub field: Table,
    pub fixture: Table,
    pub zone: Table,
}

/// Hold no borrow of a `RefCell` here while a script's code runs: the script may call any binding.
pub struct Context {
    pub session: RefCell<Session>,
    pub scheduler: RefCell<Scheduler>,
    pub loads: RefCell<Loads>,
    pub script_lines: RefCell<ScriptLines>,
    pub errors: RefCell<ErrorLog>,
    pub profile: RefCell<Profile>,
    /// Shown from a generator's first `waypoints.progress` to its last.
    pub progress_bar: RefCell<Option<ProgressBar>>,
    pub access: Access,
    pub script: Option<PathBuf>,
    pub frame: Frame,
    /// What the host and the scripts of `scripts/runtime/` share.
    pub internals: Table,
    pub meta: Metatables,
    /// Made once, because each string that is handed to Lua, and each field that is set, is a protected call.
    pub new_vector: Function,
    /// The keys under which a bot's table holds its id, and its other fixed fields.
    pub id_key: LuaString,
    pub fields_key: LuaString,
    /// Each bot's one table, by id.
    pub bots: Table,
    /// Each fixture's one table, by name.
    pub fixtures: Table,
    /// Each layer's one table, by name.
    pub layers: Table,
    /// Each zone's one table.
    pub zones: Table,
    /// What `waypoints.define_kind` was given, by name.
    pub link_kinds: Table,
    pub limits: Cell<Limits>,
    /// Bytes allowed above the memory limit: after a task was stopped at the limit, or for a checkpoint.
    pub extra_memory: Cell<usize>,
    /// The task that runs the last entry at the prompt.
    pub entry: Cell<Option<JobId>>,
    /// Whether a person typed the entry, so that it need not give the same result in every run.
    pub is_entry_typed: Cell<bool>,
    pub entry_work: RefCell<Vec<(JobId, EntryWork)>>,
    pub playback: Cell<Playback>,
    /// The task that a run is for: the script's main chunk, or a test.
    pub main_task: Cell<Option<JobId>>,
    /// Set once a script has ended the run, with the exit status that it gave and the line that did so.
    pub quit: Cell<Option<(u8, Option<LineId>)>>,
    pub subscriptions: RefCell<Subscriptions>,
    /// Whether the host, and not a script, has started the recorder.
    pub is_recording: Cell<bool>,
}

impl Context {
    pub fn new(lua: &Lua, session: Session, script: Option<&Path>) -> Result<Self> {
        let internals = lua.create_table()?;
        let metatable = |name: &str| -> Result<Table> {
            internals.set(name, lua.create_table()?)?;
            internals.get(name)
        };
        let meta = Metatables {
            vector: metatable("vector")?,
            bot: metatable("bot")?,
            handle: metatable("handle")?,
            route: metatable("route")?,
            path: metatable("path")?,
            obstruction: metatable("obstruction")?,
            paint: metatable("paint")?,
            layer: metatable("layer")?,
            patch: metatable("patch")?,
            connection: metatable("connection")?,
            field: metatable("field")?,
            fixture: metatable("fixture")?,
            zone: metatable("zone")?,
        };
        let [id_key, fields_key] = [lua.create_string("(id)")?, lua.create_string("(fields)")?];
        internals.set("id_key", &id_key)?;
        internals.set("fields_key", &fields_key)?;
        let constructor = "local meta, set = ..., setmetatable return function(x, y, z) return set({ x = x, y = y, z = z }, meta) end";
        Ok(Self {
            frame: session.world.level.frame,
            access: Access::new(&session, script),
            limits: Cell::new(Limits::new(&session.config.scripts)),
            session: RefCell::new(session),
            script: script.map(Path::to_owned),
            scheduler: RefCell::default(),
            loads: RefCell::default(),
            script_lines: RefCell::default(),
            errors: RefCell::default(),
            profile: RefCell::default(),
            progress_bar: RefCell::default(),
            new_vector: compile(lua, &format!("{INTERNAL_CHUNK}vec"), constructor, None)?
                .call(&meta.vector)?,
            id_key,
            fields_key,
            internals,
            meta,
            bots: lua.create_table()?,
            fixtures: lua.create_table()?,
            layers: lua.create_table()?,
            zones: lua.create_table()?,
            link_kinds: lua.create_table()?,
            extra_memory: Cell::new(0),
            entry: Cell::new(None),
            is_entry_typed: Cell::new(false),
            entry_work: RefCell::default(),
            playback: Cell::new(Playback { is_paused: false, run_until: 0, speed: 1.0 }),
            main_task: Cell::new(None),
            quit: Cell::new(None),
            subscriptions: RefCell::default(),
            is_recording: Cell::new(false),
        })
    }

    pub fn internal(&self, name: &str) -> Result<Function> {
        self.internals.raw_get(name)
    }

    pub fn is_quitting(&self) -> bool {
        self.quit.get().is_some()
    }
}
