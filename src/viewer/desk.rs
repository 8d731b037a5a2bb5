//! What all the tabs share beside the world, and what their requests do.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::{Value, json};

use super::Options;
use super::coverage::Coverage;
use super::request::{Edit, Point, Request};
use super::sketch::Axes;
use super::walker::Walker;
use crate::app::commands::editing;
use crate::app::report::describe_graph;
use crate::app::{Error, LineKind};
use crate::authoring::check::CheckResult;
use crate::authoring::edit::{EditError, LinkOptions};
use crate::authoring::proofs::{BrokenLink, LinkError};
use crate::bots::Via;
use crate::geometry::Vec3;
use crate::level::Level;
use crate::lua::{Playback, Runtime};
use crate::nav::flow::Goals;
use crate::nav::grid::PathGoal;
use crate::waypoints::WaypointId;
use crate::world::{ClassNav, World};

const MAX_ENTRIES: usize = 100;

pub struct Desk {
    pub options: Options,
    /// They stay as they were at first, so that a reloaded level does not jump.
    pub axes: Axes,
    level: Arc<Level>,
    /// How often the level has been reloaded, and how many requests have changed what is shown.
    pub levels: u64,
    pub requests: u64,
    pub walker: Walker,
    pub coverage: Coverage,
    pub question: Option<Question>,
    /// With the revision of the graph that was checked.
    pub findings: Option<(CheckResult, u64)>,
    /// Of the last edit, if it was a link that was refused: its start, where the body was stopped, and its end.
    pub stop: Option<[Vec3; 3]>,
    entries: VecDeque<String>,
}

/// The route that the page has asked to see.
pub struct Question {
    pub from: Vec3,
    pub to: Vec3,
    pub through: Option<Vec3>,
    pub via: Option<Via>,
}

impl Question {
    /// The flow field that leads to the goal.
    pub fn field(&self) -> Goals {
        Goals::new(PathGoal::At(self.to.into()), Vec::new())
    }
}

/// An answer that is only words.
pub fn said(text: impl ToString) -> Result<Value, Error> {
    Ok(json!({ "text": text.to_string() }))
}

impl Desk {
    pub fn new(world: &World, options: Options) -> Self {
        let (walker, coverage, question, findings, stop, entries) = Default::default();
        let (axes, level) = (Axes::of(&world.level), world.level.clone());
        Self {
            options,
            axes,
            level,
            levels: 0,
            requests: 0,
            walker,
            coverage,
            question,
            findings,
            stop,
            entries,
        }
    }

    pub fn catch_up(&mut self, runtime: &Runtime) {
        let level = runtime.session().world.level.clone();
        if !Arc::ptr_eq(&level, &self.level) {
            (self.level, self.levels, self.coverage) = (level, self.levels + 1, Coverage::default());
        }
        while let Some(source) = self.entries.pop_front_if(|_| !runtime.is_entry_running()) {
            runtime.session().console.transcribe(LineKind::Entry, &source);
            runtime.enter(&source);
        }
    }

    pub fn status(&self, runtime: &Runtime) -> Value {
        let (pace, is_answering, session) =
            (runtime.playback(), runtime.is_entry_running(), runtime.session());
        json!({
            "time": session.world.time(),
            "paused": pace.paused,
            "speed": pace.speed,
            "answering": is_answering,
            "file": session.graph_path(0).display().to_string(),
            "unsaved": session.has_unsaved_edits(0),
            "draftFailure": session.draft_failure(0),
            "leftDrafts": Vec::from_iter(session.orphan_drafts(0).iter().map(|path| path.to_string_lossy())),
            "recording": self.walker.recording(),
            "walker": self.walker.pos(&session.world).map(|pos| self.level.frame.format_position(pos)),
        })
    }

    pub fn carry_out(&mut self, runtime: &Runtime, request: Request) -> Result<Value, Error> {
        let (pace, session) = (runtime.playback(), || runtime.session());
        self.requests += u64::from(!matches!(request, Request::Walk(_)));
        match request {
            Request::Walk(walking) => {
                return self.walker.carry_out(runtime, self.axes, self.options.rule, walking);
            }
            Request::Edit(edit) => return self.edit(runtime, edit),
            Request::Save => {
                session().save(0)?;
                return said(format!("Saved {}.", session().graph_path(0).display()));
            }
            Request::Restore => {
                session().restore(0)?;
                return said("The edits are back. They are not saved yet.");
            }
            Request::Discard => {
                let backups = session().discard_orphan_drafts(0)?;
                let names = Vec::from_iter(backups.iter().map(|path| path.display().to_string()));
                return said(format!("The edits were set aside as {}.", names.join(", ")));
            }
            Request::Generate => return self.generate(runtime),
            Request::Check => {
                let session = &mut *session();
                self.findings = Some((session.check(0, &[])?, session.world.classes[0].graph.revision()));
            }
            Request::Route { points, via } => {
                self.question = self.question_of(&session().world.classes[0], &points, via)
            }
            Request::Class(name) => return Ok(json!({ "id": session().class_index(&name)? })),
            Request::Pause(paused) => runtime.set_playback(Playback { paused, run_until: 0, ..pace }),
            Request::Step => runtime.set_playback(Playback {
                paused: true,
                run_until: session().world.ticks() + 1,
                ..pace
            }),
            Request::Speed(speed) => {
                runtime.set_playback(Playback { speed: speed.clamp(0.001, 1000.0), ..pace })
            }
            Request::Lua(_) if self.entries.len() >= MAX_ENTRIES => {
                return Err(Error::InvalidRequest("too many entries are waiting".into()));
            }
            Request::Lua(source) => self.entries.push_back(source),
            Request::CancelLua => {
                self.entries.clear();
                runtime.cancel_entry();
            }
            Request::Watch(_) | Request::Ready => {}
        }
        Ok(json!({}))
    }

    fn question_of(&self, class_nav: &ClassNav, points: &[Point], via: Option<String>) -> Option<Question> {
        let standing = |&Point(point): &Point| {
            let pos = self.axes.inward(point);
            class_nav.physics().snap_to_floor(pos).unwrap_or(pos)
        };
        let [from, to] = points.first_chunk()?.each_ref().map(standing);
        Some(Question {
            from,
            to,
            through: points.get(2).map(standing),
            via: via.as_deref().and_then(Via::named),
        })
    }

    fn generate(&mut self, runtime: &Runtime) -> Result<Value, Error> {
        let hold = |is_held| runtime.session().world.classes[0].graph.hold_step(is_held);
        hold(true);
        let outcome = runtime.generate(None, None);
        hold(false);
        outcome?;
        said(format!("The graph has {}.", describe_graph(&runtime.session().world.classes[0].graph)))
    }

    fn edit(&mut self, runtime: &Runtime, edit: Edit) -> Result<Value, Error> {
        let is_unlink = matches!(edit, Edit::Unlink { .. });
        let outcome = editing::edit(&mut runtime.session(), 0, to_command(edit, self.axes));
        self.stop = None;
        let edited = match outcome {
            Ok(edited) => edited,
            Err(EditError::NothingToUndo) => return said("There is nothing to undo."),
            Err(EditError::NothingToRedo) => return said("There is nothing to redo."),
            Err(error) => {
                let class_nav = &runtime.session().world.classes[0];
                if let EditError::Unproved(BrokenLink { pair: (from, to), error: LinkError::Stopped(stop) }) =
                    error
                {
                    self.stop = Some([class_nav.graph.pos(from), stop.pos, class_nav.graph.pos(to)]);
                }
                return Err(Error::InvalidRequest(error.describe(class_nav.physics())));
            }
        };
        if let [(id, pos)] = edited.added[..] {
            runtime.announce_waypoint(id.0, pos);
            return Ok(json!({ "id": id.0 }));
        }
        match edited.count {
            0 if is_unlink => said("They had no link."),
            closed @ 1.. if !is_unlink => {
                said(format!("Links that can no longer be travelled were closed: {closed}."))
            }
            _ => Ok(json!({ "text": null })),
        }
    }
}

fn to_command(edit: Edit, axes: Axes) -> editing::Edit {
    use editing::Edit as Command;
    let pair = |[a, b]: [u32; 2]| (WaypointId(a), WaypointId(b));
    match edit {
        Edit::Add(Point(at)) => Command::Add { pos: axes.inward(at), by_hand: true, links: true },
        Edit::Move { id, to: Point(to) } => {
            Command::Move { id: WaypointId(id), pos: axes.inward(to), links: true }
        }
        Edit::Remove(id) => Command::Remove(WaypointId(id)),
        Edit::Link { ids, one_way, force } => {
            Command::Link(pair(ids), LinkOptions { one_way, force, by_hand: true })
        }
        Edit::Unlink { ids, one_way } => Command::Unlink { pair: pair(ids), one_way },
        Edit::Tag { id, tag, present } => Command::Tag { id: WaypointId(id), tag, is_present: present },
        Edit::Undo => Command::Undo,
        Edit::Redo => Command::Redo,
    }
}
