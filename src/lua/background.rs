//! Generating and checking on another thread, while the world goes on.

use mlua::{IntoLuaMulti, MultiValue, Value};
use serde_json::Value as Json;

use super::errors::to_app_error;
use super::runtime::Runtime;
use super::values::from_json;
use super::work::{EntryWork, Generation};
use crate::app::{DraftDeadline, Error};

const GENERATING: &str = "generating";

impl Runtime {
    /// `options` are those of `generator.run`.
    pub fn start_generating(&self, class: usize, options: Json) -> Result<Generation, Error> {
        if self.session().workers.progress().iter().any(|job| job.task == GENERATING) {
            return Err(Error::InvalidRequest("the generator is at work already".into()));
        }
        Ok(self.generation(class, options))
    }

    fn generation(&self, class: usize, options: Json) -> Generation {
        let mut session = self.session();
        let (base, copy) = (session.graph_base(class), session.copy_of_class(class));
        let (script, copied_options) = (self.context.script.clone(), options.clone());
        let worker = session.workers.start(GENERATING, move |console| {
            let runtime = Self::new(copy.open(console), script.as_deref())?;
            runtime.session().world.classes[0].graph.hold_step(true);
            let coverage =
                runtime.generate_with(from_json(&runtime.lua, &copied_options).map_err(to_app_error)?)?;
            let mut graph = std::mem::take(&mut runtime.session().world.classes[0].graph);
            graph.hold_step(false);
            Ok((graph, coverage.ok_or_else(Error::generator_failed)?))
        });
        Generation { base, options, worker }
    }

    /// Once the generator has ended, takes its graph, as one step of undo, and gives the coverage. If the graph or the
    /// level has changed meanwhile, the generator starts again instead.
    pub fn poll_generation(&self, generation: &mut Generation) -> Option<Result<f64, Error>> {
        let (graph, coverage) = match generation.worker.poll(&mut self.session().console)? {
            Ok(generated) => generated,
            Err(error) => return Some(Err(error)),
        };
        let class = generation.base.class;
        if !self.session().is_unchanged_since(&generation.base) {
            self.session().console.note("the graph or the level has changed, so the generator starts again");
            *generation = self.generation(class, generation.options.take());
            return None;
        }
        let old = std::mem::replace(&mut self.session().world.classes[class].graph, graph.clone());
        self.session().write_drafts(DraftDeadline::BeforeAnswer);
        for waypoint in graph.waypoints().filter(|waypoint| waypoint.id.0 > old.last_id()) {
            self.emit_waypoint(waypoint.id.0, waypoint.pos);
        }
        Some(Ok(coverage))
    }

    /// As [`Self::poll_generation`], until the generator has ended.
    pub fn wait_for_generation(&self, generation: &mut Generation) -> Result<f64, Error> {
        loop {
            generation.worker.wait(&mut self.session().console);
            if let Some(outcome) = self.poll_generation(generation) {
                return outcome;
            }
        }
    }

    /// Takes in the work that has ended and that no caller holds. Call this often, whether or not the world ticks.
    pub fn poll(&self) {
        self.session().poll_preparations();
        let Self { context, lua } = self;
        for (task, mut work) in context.entry_work.take() {
            if !context.scheduler.borrow().is_live(task) {
                continue;
            }
            match self.poll_entry_work(&mut work) {
                Some(outcome) => {
                    context.resume(lua, task, context.report(self.results(outcome)).unwrap_or_default())
                }
                None => context.entry_work.borrow_mut().push((task, work)),
            }
        }
    }

    fn poll_entry_work(&self, work: &mut EntryWork) -> Option<Result<Json, Error>> {
        match work {
            EntryWork::WantsGeneration(class, options) => {
                let started = self.start_generating(*class, options.take());
                started.map(|generation| *work = EntryWork::Generation(generation)).err().map(Err)
            }
            EntryWork::Generation(generation) => Some(self.poll_generation(generation)?.map(Json::from)),
            EntryWork::Check(worker) => worker.poll(&mut self.session().console),
        }
    }

    /// A value; or `nil`, the reason, and whether that is to be raised as an error.
    fn results(&self, outcome: Result<Json, Error>) -> mlua::Result<MultiValue> {
        match outcome {
            Ok(json) => from_json(&self.lua, &json)?.into_lua_multi(&self.lua),
            Err(error) => {
                (Value::Nil, error.to_string(), matches!(error, Error::Script(_))).into_lua_multi(&self.lua)
            }
        }
    }
}
