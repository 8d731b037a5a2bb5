//! What all the tabs share beside the world, and what their requests do.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Weak};

use serde::Serialize;
use serde_json::{Value, json};

use super::coverage::Coverage;
use super::draw_list::Axes;
use super::editing;
use super::request::{PageRequest, error_answer, text_answer};
use super::route::RouteQuery;
use super::walker::Walker;
use crate::app::report::describe_graph;
use crate::app::writer::NumberedNames;
use crate::app::{Error, LineKind, Repeatable, Session, TRACE_FOLDER, Worker};
use crate::authoring::check::CheckResult;
use crate::formats::config::Rule;
use crate::geometry::Vec3;
use crate::level::Level;
use crate::lua::{Generation, Playback, Runtime, is_unfinished};
use crate::world::{ClassNav, World};

const MAX_ENTRIES: usize = 100;
const MAX_SPEED: f64 = 1000.0;

/// What the viewer is opened on, which decides what its page offers.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WorldKind {
    /// A world that keeps its own time.
    #[default]
    Own,
    /// A world that a game ticks.
    Attached,
    /// A trace, with a world that only has its level.
    Replay,
}

#[derive(Clone, Copy, Default)]
pub struct ViewerOptions {
    pub kind: WorldKind,
    pub port: u16,
    pub opens_browser: bool,
    /// Whether the page starts in walk mode.
    pub is_for_recording: bool,
    pub rule: Option<Rule>,
}

#[derive(Default)]
pub struct ViewerState {
    pub options: ViewerOptions,
    /// Taken from the first level, so that a reloaded level does not jump.
    pub axes: Axes,
    level: Weak<Level>,
    pub level_revision: u64,
    /// Counts the requests that may have changed what is shown.
    pub revision: u64,
    pub walker: Walker,
    pub coverage: Coverage,
    pub route: RouteQuery,
    /// The last check, and the revision of the graph that it checked.
    pub findings: Option<(CheckResult, u64)>,
    /// If the last edit was a refused link: its start, where the body was blocked, and its end.
    pub blocked_link: Option<[Vec3; 3]>,
    generation: Option<Generation>,
    check: Option<Worker<(CheckResult, u64)>>,
    outcomes: Outcomes,
    /// Lua from the console that has yet to run.
    entries: VecDeque<String>,
}

/// How many generations and checks have ended, and what the page is to say of the last.
#[derive(Default, Serialize)]
struct Outcomes {
    count: u64,
    answer: Value,
}

impl ViewerState {
    pub fn new(world: &World, options: ViewerOptions) -> Self {
        Self { options, axes: Axes::new(&world.level), ..Self::default() }
    }

    pub fn update(&mut self, runtime: &Runtime) {
        let level = Arc::downgrade(&runtime.session().world.level);
        if !level.ptr_eq(&self.level) {
            self.level = level;
            self.level_revision += 1;
            self.coverage = Coverage::default();
        }
        self.poll_jobs(runtime);
        while let Some(source) = self.entries.pop_front_if(|_| !runtime.is_entry_running()) {
            runtime.session().console.transcribe(LineKind::Entry, &source);
            runtime.submit_entry(&source);
        }
    }

    fn poll_jobs(&mut self, runtime: &Runtime) {
        if let Some(outcome) = self.generation.as_mut().and_then(|it| runtime.poll_generation(it)) {
            self.generation = None;
            let graph = describe_graph(&runtime.session().world.classes[0].graph);
            self.end_job(outcome.map(|_| text_answer(format!("The graph has {graph}."))));
        }
        if let Some(worker) = &mut self.check
            && let Some(outcome) = worker.poll(&mut runtime.session().console)
        {
            let checked = outcome.map(|findings| self.findings = Some(findings));
            self.check = None;
            self.end_job(checked.map(|()| json!({})));
        }
    }

    fn end_job(&mut self, outcome: Result<Value, Error>) {
        self.revision += 1;
        let answer = outcome.unwrap_or_else(|error| match error {
            Error::Cancelled(_) => text_answer("Cancelled. Nothing has changed."),
            _ => error_answer(error),
        });
        self.outcomes = Outcomes { count: self.outcomes.count + 1, answer };
    }

    pub fn status(&self, runtime: &Runtime) -> Value {
        let playback = runtime.playback();
        let is_answering = runtime.is_entry_running();
        let session = runtime.session();
        let trace = session.tracer.trace();
        json!({
            "time": session.world.time(),
            "paused": playback.is_paused,
            "speed": playback.speed,
            "answering": is_answering,
        "queued": self.entries,
        "trace": { "start": trace.start(), "end": trace.end, "levelTime": trace.level_time },
            "file": session.graph_path(0).display().to_string(),
            "unsaved": session.has_unsaved_edits(0),
            "draftFailure": session.draft_error(0),
            "orphanDrafts": session.orphan_drafts(0).iter().map(|path| path.to_string_lossy()).collect::<Value>(),
            "jobs": session.workers.progress(),
            "outcomes": self.outcomes,
            "recording": self.walker.recording,
            "walker": self.walker.pos(&session.world).map(|pos| session.world.level.frame.format_position(pos)),
        })
    }

    pub fn handle(&mut self, runtime: &Runtime, request: PageRequest) -> Result<Value, Error> {
        let playback = runtime.playback();
        let session = || runtime.session();
        if self.options.kind == WorldKind::Replay
            && !matches!(request, PageRequest::Class(_) | PageRequest::Cancel)
        {
            return Err(Error::InvalidRequest("this is a replay, which cannot be changed".into()));
        }
        if !matches!(request, PageRequest::Walk(_)) {
            self.revision += 1;
        }
        match request {
            PageRequest::Walk(walk) => {
                return self.walker.handle(runtime, self.axes, self.options.rule, walk);
            }
            PageRequest::Edit(edit) => {
                return editing::edit(runtime, edit, self.axes, &mut self.blocked_link);
            }
            PageRequest::Save => {
                session().save(0)?;
                return Ok(text_answer(format!("Saved {}.", session().graph_path(0).display())));
            }
            PageRequest::Restore => {
                session().restore_orphan_drafts(0)?;
                return Ok(text_answer("The edits are back. They are not saved yet."));
            }
            PageRequest::Discard => {
                let backups = session().discard_orphan_drafts(0)?;
                let names: Vec<_> = backups.iter().map(|path| path.display().to_string()).collect();
                return Ok(text_answer(format!("The edits were set aside as {}.", names.join(", "))));
            }
            PageRequest::Generate => self.generation = Some(runtime.start_generating(0, Value::Null)?),
            PageRequest::Check => {
                let with_revision = |findings, checked: &ClassNav| (findings, checked.graph.revision());
                self.check = Some(session().start_check(0, Vec::new(), with_revision));
            }
            PageRequest::Cancel => _ = session().workers.cancel(),
            PageRequest::Route(change) => self.route.change(change, self.axes)?,
            PageRequest::Class(name) => self.route.class = session().class_index(&name)?,
            PageRequest::SaveTrace => return save_trace(&mut session()),
            PageRequest::Pause(paused) => {
                runtime.set_playback(Playback { is_paused: paused, run_until: 0, ..playback })
            }
            PageRequest::Step => {
                let run_until = session().world.ticks() + 1;
                runtime.set_playback(Playback { is_paused: true, run_until, ..playback });
            }
            PageRequest::Speed(speed) => runtime
                .set_playback(Playback { speed: speed.clamp(Playback::MIN_SPEED, MAX_SPEED), ..playback }),
            PageRequest::Lua(_) if self.entries.len() >= MAX_ENTRIES => {
                return Err(Error::InvalidRequest("too many entries are waiting".into()));
            }
            PageRequest::Lua(source) if is_unfinished(&source) => return Ok(json!({ "unfinished": true })),
            PageRequest::Lua(source) => self.entries.push_back(source),
            PageRequest::Complete(path) => return Ok(json!({ "names": runtime.complete(&path) })),
            PageRequest::CancelLua if runtime.is_entry_running() => {
                runtime.cancel_entry();
                session().console.transcribe(LineKind::Note, "cancelled");
            }
            PageRequest::CancelLua | PageRequest::Watch(_) | PageRequest::Ready | PageRequest::Seek(_) => {}
        }
        Ok(json!({}))
    }
}

fn save_trace(session: &mut Session) -> Result<Value, Error> {
    let name = session.sources.level.file_stem().unwrap_or_default();
    let names = NumberedNames::starting_at(&Path::new(TRACE_FOLDER).join(name).with_added_extension("trace"));
    let bytes = session.encode_trace(Repeatable::No);
    Ok(text_answer(format!("Saved {}.", session.writer.create(&names, &bytes)?.display())))
}
