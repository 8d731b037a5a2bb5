//! How to open a world.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use crate::app::{Console, Sources};
use crate::trace::MessageKind;

/// How to open a `World`. Only the files that are named here are read.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) sources: Sources,
    pub(crate) script: Option<PathBuf>,
    pub(crate) args: Vec<(String, Value)>,
    pub(crate) trace: Option<PathBuf>,
    pub(crate) is_lazy: bool,
    pub(super) is_watching: bool,
    console: Option<ConsoleMaker>,
}

/// Each level has a console of its own.
#[derive(Clone)]
struct ConsoleMaker(Arc<dyn Fn() -> Console + Send + Sync>);

impl fmt::Debug for ConsoleMaker {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("..")
    }
}

impl Options {
    /// The body: `"human"`, `"point"`, `"quake3"` and so on, or a class from the config.
    pub fn class(mut self, name: &str) -> Self {
        self.sources.class = Some(name.into());
        self
    }

    /// The file that the graph is read from, if it exists, and saved to. With no file, the graph starts empty and cannot be saved.
    pub fn waypoints(mut self, path: impl AsRef<Path>) -> Self {
        self.sources.waypoints = Some(path.as_ref().into());
        self
    }

    /// A file of settings that override the built-in ones.
    pub fn config(mut self, path: impl AsRef<Path>) -> Self {
        self.sources.config = Some(path.as_ref().into());
        self
    }

    /// Treats a folder as the `waypost` program treats the one that it runs in: it supplies `config/waypost.toml`
    /// and `waypoints/<level>.toml` unless others are named, and scripts may use its files.
    pub fn project(mut self, folder: impl AsRef<Path>) -> Self {
        self.sources.project = Some(folder.as_ref().into());
        self
    }

    /// A Lua file. It starts with the first tick, event, call or entry, so add its functions before those.
    #[cfg(feature = "lua")]
    pub fn script(self, path: impl AsRef<Path>) -> Self {
        Self { script: Some(path.as_ref().into()), ..self }
    }

    /// Gives scripts `sim.args.key`.
    #[cfg(feature = "lua")]
    pub fn arg(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.args.push((key.into(), value.into()));
        self
    }

    /// Has ticks reload the script, the config, the level and the graph as they are saved.
    #[cfg(feature = "lua")]
    pub fn watch(self) -> Self {
        Self { is_watching: true, ..self }
    }

    /// As a game is shipped: nothing is reloaded, no file is written, and `eval` and the viewer are refused.
    pub fn frozen(mut self) -> Self {
        self.sources.is_frozen = true;
        self
    }

    /// Builds each part of the navmesh and the navcells when it is first needed, as a tool with few questions may prefer.
    /// By default all is built as the world opens, so that no frame of a game has to.
    pub fn lazy(self) -> Self {
        Self { is_lazy: true, ..self }
    }

    /// Records all that the bots do in this file, for `waypost replay` and `waypost view --replay`.
    pub fn trace(self, path: impl AsRef<Path>) -> Self {
        Self { trace: Some(path.as_ref().into()), ..self }
    }

    /// The seed of everything random.
    pub fn seed(mut self, seed: u64) -> Self {
        self.sources.seed = seed;
        self
    }

    /// Takes what scripts print, and each note, warning and error, as the line that the `waypost` program would show.
    /// By default these go to the `log` crate, under the target `waypost`.
    pub fn on_message(self, handler: impl Fn(MessageKind, &str) + Send + Sync + 'static) -> Self {
        let handler = Arc::new(handler);
        let console = move || {
            let handler = handler.clone();
            Console::new(move |kind, line: &str| handler(kind, line))
        };
        Self { console: Some(ConsoleMaker(Arc::new(console))), ..self }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn with_console(sources: Sources, console: fn() -> Console) -> Self {
        Self { sources, console: Some(ConsoleMaker(Arc::new(console))), ..Self::default() }
    }

    pub(super) fn console(&self) -> Console {
        self.console.as_ref().map_or_else(Console::default, |maker| maker.0())
    }
}
