//! The Lua runtime. Each module of the API is one thin file that checks, calls and converts;
//! [`scheduler`] runs the tasks; `scripts/runtime/` holds the parts that are best said in Lua.

mod api;
mod call;
mod errors;
mod prompt;
mod scheduler;
mod values;

use std::cell::{Cell, RefCell, RefMut};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use mlua::{Function, Lua, ObjectLike, Table};

pub use prompt::Entry;

use crate::formats::config::Rule;
use crate::formats::walk;
use crate::geometry::{Frame, Vec3};
use crate::grid::Spot;
use crate::session::{BadInput, Session, files};
use scheduler::Scheduler;

/// Chunks whose names start with this are Waypost's own, and are skipped when blaming a line.
const OWN_CHUNK: &str = "=waypost:";
const RECORDER: &str = include_str!("../../scripts/recorder.lua");

/// What every binding can reach. No borrow is held while Lua code runs.
struct Context {
    session: RefCell<Session>,
    scheduler: RefCell<Scheduler>,
    frame: Frame,
    /// The metatables of vectors, bots and handles.
    vector: Table,
    bot: Table,
    handle: Table,
    /// Each bot's one table, by id.
    bots: Table,
    /// Each class's reachable floor, once it has been asked for.
    reachable: RefCell<BTreeMap<usize, Rc<[Spot]>>>,
    /// Where `require` looks first.
    folder: RefCell<PathBuf>,
    failed: Cell<bool>,
    quitting: Cell<bool>,
}

pub struct Runtime {
    lua: Lua,
    context: Rc<Context>,
}

impl Runtime {
    pub fn new(session: Session) -> Result<Self, BadInput> {
        let recorder = recorder_source(&session)?;
        Self::build(session, recorder).map_err(|error| BadInput(errors::message(&error)))
    }

    fn build(session: Session, (name, recorder): (String, String)) -> mlua::Result<Self> {
        let lua = Lua::new();
        let context = Rc::new(Context {
            frame: session.world.level.frame,
            session: RefCell::new(session),
            scheduler: RefCell::default(),
            vector: lua.create_table()?,
            bot: lua.create_table()?,
            handle: lua.create_table()?,
            bots: lua.create_table()?,
            reachable: RefCell::default(),
            folder: RefCell::default(),
            failed: Cell::new(false),
            quitting: Cell::new(false),
        });
        api::install(&lua, &context)?;
        lua.globals().set("recorder", compile(&lua, &name, &recorder)?.call::<Table>(())?)?;
        Ok(Self { lua, context })
    }

    pub fn session(&self) -> RefMut<'_, Session> {
        self.context.session.borrow_mut()
    }

    /// Runs a script as a task, up to its first wait. A mistake in it is reported, not returned.
    pub fn start(&self, path: &Path) -> Result<(), BadInput> {
        let source = files::read_text(path)?;
        self.context.folder.replace(path.with_file_name(""));
        let started = compile(&self.lua, &format!("@{}", path.display()), &source)
            .and_then(|script| self.context.spawn(&self.lua, script, ()));
        started.map(drop).unwrap_or_else(|error| self.context.report(&error));
        Ok(())
    }

    /// Moves the world on by one tick, and runs whatever that wakes.
    pub fn tick(&self) {
        self.context.tick(&self.lua).unwrap_or_else(|error| self.context.report(&error));
        let saved = self.session().flush_saves(false);
        saved.unwrap_or_else(|BadInput(why)| self.context.report(&mlua::Error::runtime(why)));
    }

    /// Whether a task, a timer or a moving bot is left.
    pub fn is_busy(&self) -> bool {
        self.context.scheduler.borrow().has_work() || self.session().world.is_busy()
    }

    pub fn wants_to_quit(&self) -> bool {
        self.context.quitting.get() || self.session().console.closed
    }

    /// Whether any script has raised an error that nothing caught.
    pub fn has_failed(&self) -> bool {
        self.context.failed.get()
    }

    /// Starts the recorder on positions that [`Self::record`] will give it.
    pub fn start_recording(&self, rule: Option<Rule>) -> bool {
        self.attempt(|| {
            let options = self.lua.create_table_from([("rule", rule.map(Rule::name))])?;
            self.recorder()?.call_function("start", (mlua::Nil, options))
        })
    }

    /// `feet` is where a sample puts the walker.
    pub fn record(&self, entry: walk::Entry, feet: impl FnOnce([f64; 3]) -> Vec3) -> bool {
        self.attempt(|| match entry {
            walk::Entry::Sample { elapsed, pos } => self
                .recorder()?
                .call_function("feed", (self.context.vector_of(&self.lua, feet(pos))?, elapsed)),
            walk::Entry::Pause => self.recorder()?.call_function("pause", ()),
            walk::Entry::Resume => self.recorder()?.call_function("resume", ()),
            walk::Entry::Mark => self.recorder()?.call_function("mark", ()),
        })
    }

    /// Ends any recording, and makes the saves that were waiting.
    pub fn finish(&self) -> Result<(), BadInput> {
        self.attempt(|| self.recorder().map_or(Ok(()), |recorder| recorder.call_function("stop", ())));
        self.session().flush_saves(true)
    }

    fn recorder(&self) -> mlua::Result<Table> {
        self.lua.globals().get("recorder")
    }

    /// Reports a failure, and says whether there was none.
    fn attempt(&self, action: impl FnOnce() -> mlua::Result<()>) -> bool {
        action().inspect_err(|error| self.context.report(error)).is_ok()
    }
}

/// The chunk name and the text of the recorder.
fn recorder_source(session: &Session) -> Result<(String, String), BadInput> {
    let script = &session.config.recorder.script;
    match session
        .sources
        .config
        .as_ref()
        .filter(|_| !script.is_empty())
        .map(|config| config.with_file_name("").join(script))
    {
        Some(path) => Ok((format!("@{}", path.display()), files::read_text(&path)?)),
        None => Ok((format!("{OWN_CHUNK}recorder.lua"), RECORDER.into())),
    }
}

fn compile(lua: &Lua, name: &str, source: &str) -> mlua::Result<Function> {
    // As a comment, a `#!` line keeps the numbers of the lines below it.
    let source = source.strip_prefix("#!").map_or_else(|| source.into(), |rest| format!("--{rest}"));
    lua.load(source).set_name(name).set_mode(mlua::chunk::ChunkMode::Text).into_function()
}
