//! What all the tabs share beside the world, and what their requests do.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::{Value, json};

use super::Options;
use super::coverage::Coverage;
use super::request::{Edit, Point, Request};
use super::sketch::Axes;
use super::walker::Walker;
use crate::app::report::contents;
use crate::app::{BadInput, Question, Tone};
use crate::authoring::check::Findings;
use crate::authoring::{EditError, LinkOptions};
use crate::bots::Via;
use crate::geometry::Vec3;
use crate::level::Level;
use crate::lua::{Pace, Runtime};
use crate::waypoints::{End, Navigator, WaypointId};
use crate::world::World;

const MOST_ENTRIES: usize = 100;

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
    pub findings: Option<(Findings, u64)>,
    /// Of the last edit, if it was a link that was refused: its start, where the body was stopped, and its end.
    pub stop: Option<[Vec3; 3]>,
    entries: VecDeque<String>,
}

/// An answer that is only words.
pub fn said(text: impl ToString) -> Result<Value, BadInput> {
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
        while let Some(source) = self.entries.pop_front_if(|_| !runtime.is_answering()) {
            runtime.session().console.transcribe(Tone::Entry, &source);
            runtime.enter(&source);
        }
    }

    pub fn status(&self, runtime: &Runtime) -> Value {
        let (pace, is_answering, session) = (runtime.pace(), runtime.is_answering(), runtime.session());
        json!({
            "time": session.world.time(),
            "paused": pace.paused,
            "speed": pace.speed,
            "answering": is_answering,
            "file": session.graph_path(0).display().to_string(),
            "unsaved": session.has_unsaved_edits(0),
            "draftFailure": session.draft_failure(0),
            "leftDrafts": Vec::from_iter(session.left_drafts(0).iter().map(|path| path.to_string_lossy())),
            "recording": self.walker.recording(),
            "walker": self.walker.pos(&session.world).map(|pos| self.level.frame.show(pos)),
        })
    }

    pub fn carry_out(&mut self, runtime: &Runtime, request: Request) -> Result<Value, BadInput> {
        let (pace, session) = (runtime.pace(), || runtime.session());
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
                let backups = session().discard_left_drafts(0)?;
                let names = Vec::from_iter(backups.iter().map(|path| path.display().to_string()));
                return said(format!("The edits were set aside as {}.", names.join(", ")));
            }
            Request::Generate => return self.generate(runtime),
            Request::Check => {
                let session = &mut *session();
                self.findings = Some((session.check(0, &[])?, session.world.navigators[0].graph.revision()));
            }
            Request::Route { points, via } => {
                self.question = self.question_of(&session().world.navigators[0], &points, via)
            }
            Request::Class(name) => return Ok(json!({ "id": session().class_index(&name)? })),
            Request::Pause(paused) => runtime.set_pace(Pace { paused, run_until: 0, ..pace }),
            Request::Step => {
                runtime.set_pace(Pace { paused: true, run_until: session().world.ticks() + 1, ..pace })
            }
            Request::Speed(speed) => runtime.set_pace(Pace { speed: speed.clamp(0.001, 1000.0), ..pace }),
            Request::Lua(_) if self.entries.len() >= MOST_ENTRIES => {
                return Err(BadInput("too many entries are waiting".into()));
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

    fn question_of(&self, navigator: &Navigator, points: &[Point], via: Option<String>) -> Option<Question> {
        let standing = |&Point(point): &Point| {
            let pos = self.axes.inward(point);
            navigator.physics().berth(pos).unwrap_or(pos)
        };
        let ends = points.first_chunk::<2>()?.each_ref().map(standing);
        Some(Question {
            ends: ends.map(End::Position),
            points: ends.map(Into::into),
            through: points.get(2).map(|point| standing(point).into()),
            via: via.as_deref().and_then(Via::named).unwrap_or(Via::usual(navigator)),
        })
    }

    fn generate(&mut self, runtime: &Runtime) -> Result<Value, BadInput> {
        let hold = |is_held| runtime.session().world.navigators[0].graph.hold_step(is_held);
        hold(true);
        let outcome = runtime.generate(None, None);
        hold(false);
        outcome?;
        said(format!("The graph has {}.", contents(&runtime.session().world.navigators[0].graph)))
    }

    fn edit(&mut self, runtime: &Runtime, edit: Edit) -> Result<Value, BadInput> {
        let mut session = runtime.session();
        let navigator = &mut session.world.navigators[0];
        let (is_new, outcome) = (matches!(edit, Edit::Add(_)), apply(navigator, self.axes, edit));
        navigator.graph.end_step();
        self.stop = match outcome {
            Err(EditError::Stopped(from, to, stop)) => {
                Some([navigator.graph.pos(from), stop.pos, navigator.graph.pos(to)])
            }
            _ => None,
        };
        let answer = outcome.map_err(|error| BadInput(error.describe(navigator)))?;
        let newest = navigator
            .graph
            .get(WaypointId(navigator.graph.last_id()))
            .map(|waypoint| (waypoint.id.0, waypoint.pos));
        drop(session);
        newest.filter(|_| is_new).inspect(|&(id, pos)| runtime.announce_waypoint(id, pos));
        Ok(answer)
    }
}

fn apply(navigator: &mut Navigator, axes: Axes, edit: Edit) -> Result<Value, EditError> {
    let remark = |text: Option<String>| json!({ "text": text });
    Ok(match edit {
        Edit::Add(Point(at)) => {
            let id = navigator.add(axes.inward(at), true)?;
            navigator.link_around(&[id], &mut |_, _| {});
            json!({ "id": id.0 })
        }
        Edit::Move { id, to: Point(to) } => {
            let closed = navigator.relocate(WaypointId(id), axes.inward(to))?;
            navigator.link_around(&[WaypointId(id)], &mut |_, _| {});
            remark(
                (closed > 0).then(|| format!("Links that can no longer be travelled were closed: {closed}.")),
            )
        }
        Edit::Remove(id) => navigator.remove(WaypointId(id)).map(|()| remark(None))?,
        Edit::Link { ids: [a, b], one_way, force } => {
            navigator.link(WaypointId(a), WaypointId(b), LinkOptions { one_way, force, by_hand: true })?;
            remark(None)
        }
        Edit::Unlink { ids: [a, b], one_way } => remark(
            (!navigator.unlink(WaypointId(a), WaypointId(b), one_way)?).then(|| "They had no link.".into()),
        ),
        Edit::Tag { id, tag, present } => {
            navigator.set_tag(WaypointId(id), &tag, present).map(|()| remark(None))?
        }
        Edit::Undo => remark((!navigator.undo()).then(|| "There is nothing to undo.".into())),
        Edit::Redo => remark((!navigator.redo()).then(|| "There is nothing to redo.".into())),
    })
}
