//! What a world with Lua keeps beside its runtime.

use std::rc::Rc;

use serde_json::Value;

use crate::app::report::describe_graph;
use crate::app::{Error, Session};
use crate::lua::{Generation, Reloader, Runtime};

type GameFunction = Rc<dyn Fn(Vec<Value>) -> Result<Value, String>>;

#[derive(Default)]
pub struct ScriptState {
    has_started: bool,
    /// Kept for the next level's Lua.
    functions: Vec<(String, GameFunction)>,
    pub reloader: Reloader,
    pub generation: Option<Generation>,
}

impl ScriptState {
    pub fn new(runtime: &Runtime) -> Self {
        let mut state = Self::default();
        state.reloader.watch(runtime);
        state
    }

    /// Runs the script, the first time. It then hears of the bots that the game has added already.
    pub fn start(&mut self, runtime: &Runtime) -> Result<(), Error> {
        if !self.has_started {
            self.has_started = true;
            let early_bots: Vec<_> = runtime.session().world.bots().map(|(id, _)| id).collect();
            runtime.set_live();
            runtime.start()?;
            self.reloader.watch(runtime);
            for id in early_bots {
                runtime.emit_added(id);
            }
        }
        Ok(())
    }

    pub fn add_function(
        &mut self,
        runtime: &Runtime,
        name: &str,
        function: GameFunction,
    ) -> Result<(), Error> {
        self.functions.retain(|(known, _)| known != name);
        self.functions.push((name.into(), function.clone()));
        runtime.add_function(name, move |args| function(args))
    }

    /// Ends the `last` level's scripts, and gives the `next` level's what the game has given those.
    pub fn hand_over(&mut self, last: &Runtime, next: &Runtime) -> Result<(), Error> {
        let mut state = Self::new(next);
        for (name, function) in &self.functions {
            state.add_function(next, name, function.clone())?;
        }
        if let Err(error) = last.finish() {
            last.session().console.error(error);
        }
        let subscriptions = std::mem::take(&mut *last.subscriptions());
        next.subscriptions().queued = subscriptions.queued;
        next.subscribe(subscriptions.names);
        *self = state;
        Ok(())
    }

    pub fn update(&mut self, runtime: &Runtime, is_watching: bool) {
        if is_watching && self.has_started {
            self.reloader.add_saved(runtime);
        }
        self.reloader.poll(runtime);
        let generated = self.generation.as_mut().and_then(|it| runtime.poll_generation(it));
        let session = &mut *runtime.session();
        if let Some(outcome) = generated {
            self.generation = None;
            let Session { world, console, .. } = session;
            match outcome {
                Ok(_) => console
                    .note(&format!("generated: the graph has {}", describe_graph(&world.classes[0].graph))),
                Err(error) => console.error(error),
            }
        }
        session.trace_outside_changes();
        session.save_when_due();
    }
}
