//! What all the tabs share beside the world, and what their requests do.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use serde::Serialize;
use serde_json::{Value, json};

use super::coverage::Coverage;
use super::draw_list::Axes;
use super::request::{PageEdit, PagePoint, PageRequest, error_answer, text_answer};
use super::walker::Walker;
use crate::app::commands::editing::{self, EditRequest};
use crate::app::report::describe_graph;
use crate::app::{Error, LineKind, Worker};
use crate::authoring::check::CheckResult;
use crate::authoring::edit::{EditError, LinkOptions};
use crate::authoring::proofs::{BrokenLink, LinkError};
use crate::bots::Via;
use crate::formats::config::Rule;
use crate::geometry::Vec3;
use crate::level::Level;
use crate::lua::{Generation, Playback, Runtime};
use crate::nav::flow::Goals;
use crate::nav::grid::PathGoal;
use crate::waypoints::WaypointId;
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
    pub route_query: Option<RouteQuery>,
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

/// The route that the page has asked to see.
pub struct RouteQuery {
    pub from: Vec3,
    pub to: Vec3,
    pub through: Option<Vec3>,
    pub via: Option<Via>,
}

impl RouteQuery {
    pub fn goals(&self) -> Goals {
        Goals::new(PathGoal::At(self.to.into()), Vec::new())
    }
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
        json!({
            "time": session.world.time(),
            "paused": playback.is_paused,
            "speed": playback.speed,
            "answering": is_answering,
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
        if !matches!(request, PageRequest::Walk(_)) {
            self.revision += 1;
        }
        match request {
            PageRequest::Walk(walk) => {
                return self.walker.handle(runtime, self.axes, self.options.rule, walk);
            }
            PageRequest::Edit(edit) => return self.edit(runtime, edit),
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
            PageRequest::Route { points, via } => {
                self.route_query = self.query(&session().world.classes[0], &points, via)
            }
            PageRequest::Class(name) => return Ok(json!({ "id": session().class_index(&name)? })),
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
            PageRequest::Lua(source) => self.entries.push_back(source),
            PageRequest::CancelLua => {
                self.entries.clear();
                runtime.cancel_entry();
            }
            PageRequest::Watch(_) | PageRequest::Ready => {}
        }
        Ok(json!({}))
    }

    fn query(&self, class_nav: &ClassNav, points: &[PagePoint], via: Option<Via>) -> Option<RouteQuery> {
        let snap = |&PagePoint(point): &PagePoint| {
            let pos = self.axes.to_world(point);
            class_nav.physics().snap_to_floor(pos).unwrap_or(pos)
        };
        let [from, to] = points.first_chunk()?.each_ref().map(snap);
        Some(RouteQuery { from, to, through: points.get(2).map(snap), via })
    }

    fn edit(&mut self, runtime: &Runtime, edit: PageEdit) -> Result<Value, Error> {
        let is_unlink = matches!(edit, PageEdit::Unlink { .. });
        let outcome = editing::edit(&mut runtime.session(), 0, to_command(edit, self.axes));
        self.blocked_link = None;
        let edited = match outcome {
            Ok(edited) => edited,
            Err(EditError::NothingToUndo) => return Ok(text_answer("There is nothing to undo.")),
            Err(EditError::NothingToRedo) => return Ok(text_answer("There is nothing to redo.")),
            Err(error) => {
                let class_nav = &runtime.session().world.classes[0];
                if let EditError::Unproved(BrokenLink { pair, error: LinkError::Stopped(blocked) }) = error {
                    let graph = &class_nav.graph;
                    self.blocked_link = Some([graph.pos(pair.0), blocked.pos, graph.pos(pair.1)]);
                }
                return Err(Error::InvalidRequest(error.describe(class_nav.physics())));
            }
        };
        if let [(id, pos)] = edited.added[..] {
            runtime.emit_waypoint(id.0, pos);
            return Ok(json!({ "id": id.0 }));
        }
        Ok(match edited.count {
            0 if is_unlink => text_answer("They had no link."),
            closed @ 1.. if !is_unlink => {
                text_answer(format!("Links that can no longer be travelled were closed: {closed}."))
            }
            _ => json!({ "text": null }),
        })
    }
}

fn to_command(edit: PageEdit, axes: Axes) -> EditRequest {
    let pair = |[a, b]: [u32; 2]| (WaypointId(a), WaypointId(b));
    match edit {
        PageEdit::Add(PagePoint(at)) => {
            EditRequest::Add { pos: axes.to_world(at), by_hand: true, links: true }
        }
        PageEdit::Move { id, to: PagePoint(to) } => {
            EditRequest::Move { id: WaypointId(id), pos: axes.to_world(to), links: true }
        }
        PageEdit::Remove(id) => EditRequest::Remove(WaypointId(id)),
        PageEdit::Link { ids, one_way, force } => {
            EditRequest::Link(pair(ids), LinkOptions { one_way, force, by_hand: true })
        }
        PageEdit::Unlink { ids, one_way } => EditRequest::Unlink { pair: pair(ids), one_way },
        PageEdit::Tag { id, tag, present } => {
            EditRequest::Tag { id: WaypointId(id), tag, is_present: present }
        }
        PageEdit::Undo => EditRequest::Undo,
        PageEdit::Redo => EditRequest::Redo,
    }
}
