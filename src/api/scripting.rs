//! The part of the Rust API that needs Lua.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
#[cfg(feature = "viewer")]
use std::sync::mpsc::{Receiver, channel};

use serde_json::Value;

use super::types::{Error, Point};
use super::{Options, World, game};
use crate::app::BadInput;
use crate::app::files::Stamp;
use crate::formats::walk::Entry;
use crate::lua::Runtime;
#[cfg(feature = "viewer")]
use crate::viewer::{self, Viewer, Visit};

#[derive(Default)]
pub struct Scripting {
    has_started: bool,
    /// How each file that the world came from was, when it was last looked at.
    stamps: BTreeMap<PathBuf, Stamp>,
    #[cfg(feature = "viewer")]
    viewer: Option<(Viewer, Receiver<Visit>)>,
}

impl Scripting {
    pub fn before_step(&mut self, runtime: &Runtime) -> Result<(), BadInput> {
        if !std::mem::replace(&mut self.has_started, true) {
            runtime.go_live();
            runtime.start()?;
            self.changes(runtime);
        }
        #[cfg(feature = "viewer")]
        if let Some((viewer, visits)) = &mut self.viewer {
            Vec::from_iter(visits.try_iter()).into_iter().for_each(|visit| viewer.receive(runtime, visit));
            viewer.refresh(runtime);
        }
        Ok(())
    }

    #[cfg(feature = "viewer")]
    pub fn after_tick(&mut self, runtime: &Runtime) {
        self.viewer.iter_mut().for_each(|(viewer, _)| viewer.after_tick(runtime));
    }

    fn changes(&mut self, runtime: &Runtime) -> Vec<PathBuf> {
        let has_changed = |(path, read): &(PathBuf, Option<Stamp>)| {
            let now = Stamp::of(path);
            self.stamps.insert(path.clone(), now).or(*read).is_some_and(|known| known != now)
        };
        runtime.sources().into_iter().filter(has_changed).map(|(path, _)| path).collect()
    }
}

impl Options {
    /// A Lua file. It starts with the first tick, event or entry, so add its functions before those.
    pub fn script(self, path: impl AsRef<Path>) -> Self {
        Self { script: Some(path.as_ref().into()), ..self }
    }
}

impl World {
    /// Places waypoints with nobody walking, and gives the share of the floor that they cover. [`Self::save`] keeps them.
    pub fn generate(&mut self) -> Result<f64, Error> {
        self.runtime.generate(None, None)?.ok_or_else(|| Error("the generator failed".into()))
    }

    /// Writes the graph to its file.
    pub fn save(&mut self) -> Result<(), Error> {
        Ok(self.runtime.session().save(0)?)
    }

    /// Places waypoints along a walk: each sample is the seconds since the last, and a position. They are saved.
    ///
    /// ```
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let file = folder.path().join("mine.toml");
    /// let mut world = waypost::World::open("maps/depot.gltf", waypost::Options::default().waypoints(&file))?;
    /// world.record((0..20).map(|step| (0.1, [9.0 + f64::from(step) / 4.0, 0.0, 23.0])))?;
    /// world.finish_recording()?;
    /// assert!(file.exists());
    /// # Ok::<(), waypost::Error>(())
    /// ```
    pub fn record(&mut self, samples: impl IntoIterator<Item = (f64, Point)>) -> Result<(), Error> {
        Ok(samples.into_iter().try_for_each(|(seconds, pos)| record(&self.runtime, Some(seconds), pos))?)
    }

    /// Ends the walk: links its waypoints, prunes them and saves.
    pub fn finish_recording(&mut self) -> Result<(), Error> {
        self.runtime.stop_recording();
        Ok(self.runtime.session().flush_saves()?)
    }

    /// Gives scripts a global function. Values cross as JSON: a vector as `[x, y, z]`, and a bot as `{"bot": id}`.
    ///
    /// ```
    /// let mut world = waypost::World::open("maps/depot.gltf", waypost::Options::default())?;
    /// world.add_function("health_of", |args| match args[0].as_str() {
    ///     Some("guard") => Ok(75.into()),
    ///     _ => Err("nobody has that name".into()),
    /// })?;
    /// assert_eq!(world.eval("health_of('guard') + 1")?, "76");
    /// assert!(world.eval("health_of('thief')").unwrap_err().to_string().contains("nobody"));
    /// # Ok::<(), waypost::Error>(())
    /// ```
    pub fn add_function(
        &mut self,
        name: &str,
        function: impl Fn(Vec<Value>) -> Result<Value, String> + 'static,
    ) -> Result<(), Error> {
        Ok(self.runtime.add_function(name, function)?)
    }

    /// Calls the scripts' handlers of an event.
    pub fn emit(&mut self, event: &str, args: &[Value]) -> Result<(), Error> {
        self.scripting.before_step(&self.runtime)?;
        self.runtime.emit_json(event, args);
        Ok(())
    }

    /// Runs a line as the prompt would, up to its first wait, and gives what it printed.
    pub fn eval(&mut self, source: &str) -> Result<String, Error> {
        self.scripting.before_step(&self.runtime)?;
        let errors = self.runtime.error_count();
        self.runtime.session().console.relay = Some(Vec::new());
        self.runtime.evaluate(source);
        let lines = self.runtime.session().console.relay.take().unwrap_or_default();
        let text = Vec::from_iter(lines.into_iter().map(|(_, line)| line)).join("\n");
        if self.runtime.error_count() == errors { Ok(text) } else { Err(Error(text)) }
    }

    /// Takes up any script, config, level or graph that has been saved. Call it a few times a second.
    pub fn reload(&mut self) {
        self.runtime.reload(&self.scripting.changes(&self.runtime));
    }

    /// Starts the browser viewer on this world, and gives its address. It is served while the world ticks. Port 0 is any free one.
    #[cfg(feature = "viewer")]
    pub fn view(&mut self, port: u16) -> Result<String, Error> {
        let (viewer, _) = match &mut self.scripting.viewer {
            Some(open) => open,
            none => {
                let (sender, visits) = channel();
                let options = viewer::Options { port, ..Default::default() };
                none.insert((
                    Viewer::open(&self.runtime, options, move |visit| _ = sender.send(visit))?,
                    visits,
                ))
            }
        };
        Ok(viewer.address.clone())
    }
}

/// A recording that is under way is finished and saved.
impl Drop for World {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.runtime.finish().unwrap_or_else(|BadInput(why)| self.runtime.session().console.error(&why));
        }
    }
}

/// Starts the recorder, if it has not been. With no `seconds`, the walk does not follow on from the last sample.
pub fn record(runtime: &Runtime, seconds: Option<f64>, pos: Point) -> Result<(), BadInput> {
    let (feet, elapsed) = (
        game::inward(game::frame_of(runtime), "pos", pos)?,
        seconds.map(|seconds| game::within("dt", seconds, 0.0, 1e9)).transpose()?,
    );
    runtime.session().check_writable(0)?;
    let is_going = (runtime.is_recording() || runtime.start_recording(None))
        && runtime.record(Entry::Sample { elapsed, pos }, |_| feet);
    is_going.then_some(()).ok_or_else(|| BadInput("the recorder failed".into()))
}
