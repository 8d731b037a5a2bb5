//! Loading `recorder.lua`, `generator.lua` and `yapb.lua`.

use std::path::PathBuf;

use mlua::{Lua, Table};

use super::chunk::{INTERNAL_CHUNK, compile};
use super::context::Context;
use super::errors::to_app_error;
use super::scheduler::JobInfo;
use crate::app::{Error, Sources, files};
use crate::formats::config::Config;

/// A script that decides where waypoints go, and that a user may replace.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum AuthoringScript {
    Recorder,
    Generator,
    Yapb,
}

impl AuthoringScript {
    /// Those that are loaded with the runtime, as globals.
    pub const GLOBAL: [Self; 2] = [Self::Recorder, Self::Generator];

    pub fn name(self) -> &'static str {
        match self {
            Self::Recorder => "recorder",
            Self::Generator => "generator",
            Self::Yapb => "yapb",
        }
    }

    /// The user's copy of the script, if the config names one.
    pub fn path_in(self, config: &Config, sources: &Sources) -> Option<PathBuf> {
        let name = match self {
            Self::Recorder => &config.recorder.script,
            Self::Generator => &config.generator.script,
            Self::Yapb => &config.yapb.script,
        };
        (!name.is_empty()).then(|| sources.beside_config(name))
    }

    pub fn current_path(self, context: &Context) -> Option<PathBuf> {
        let session = context.session.borrow();
        self.path_in(&session.config, &session.sources)
    }

    /// Runs the user's copy, or else the built-in script, and returns its table of functions.
    pub fn load(self, lua: &Lua, context: &Context, path: Option<PathBuf>) -> Result<Table, Error> {
        let built_in = match self {
            Self::Recorder => include_str!("../../scripts/recorder.lua"),
            Self::Generator => include_str!("../../scripts/generator.lua"),
            Self::Yapb => include_str!("../../scripts/yapb.lua"),
        };
        let (name, source) = match path {
            Some(path) => {
                context.session.borrow_mut().writer.protect(&path, self.name());
                (format!("@{}", path.display()), files::read_text(&path)?)
            }
            None => (format!("{INTERNAL_CHUNK}{}.lua", self.name()), built_in.into()),
        };
        let globals = self.new_globals(context).map_err(to_app_error)?;
        let chunk = compile(lua, &name, &source, Some(&globals)).map_err(to_app_error)?;
        context.call(lua, chunk, &JobInfo::default(), ()).ok_or_else(|| {
            Error::Script(format!("{}: the {} must return its table of functions", &name[1..], self.name()))
        })
    }

    /// Copies a module's functions into the global `recorder` or `generator`, which scripts may hold on to.
    pub fn install(self, lua: &Lua, context: &Context, module: Table) {
        if self == Self::Recorder {
            context.stop_recording(lua);
        }
        context.call_internal::<()>(lua, "install_module", (self.name(), module));
    }

    fn new_globals(self, context: &Context) -> mlua::Result<Table> {
        let globals: Table = context.internal("new_globals")?.call(())?;
        if self == Self::Recorder {
            globals.raw_set("waypoints", context.internals.raw_get::<Table>("recorder_waypoints")?)?;
        }
        Ok(globals)
    }
}

impl Context {
    pub fn stop_recording(&self, lua: &Lua) {
        self.is_recording.set(false);
        self.call_internal::<()>(lua, "call_recorder", "stop");
    }
}
