//! The bot that a person steers, and the recording of its walk.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::desk::said;
use super::request::{Point, Walking};
use super::sketch::Axes;
use crate::app::report::describe_graph;
use crate::app::writer::Series;
use crate::app::{Error, Session};
use crate::authoring::survey::{Survey, explain_no_floor};
use crate::body::Intent;
use crate::bots::{Bot, BotId};
use crate::formats::config::Rule;
use crate::formats::walk::{self, Entry};
use crate::geometry::{Vec3, round_to};
use crate::lua::Runtime;
use crate::world::World;

/// Seconds between samples.
const INTERVAL: f64 = 0.1;

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Recording {
    #[default]
    Off,
    On,
    Paused,
}

#[derive(Default)]
pub struct Walker {
    pub bot: Option<BotId>,
    /// Where it was, when it was last taken out of the world.
    left_at: Option<Vec3>,
    /// What the keys ask for; and whether a jump has been asked for since the last tick.
    intent: Intent,
    owes_jump: bool,
    recording: Recording,
    /// All that the recorder has been told, so the saved walk records the same.
    walk: Vec<Entry>,
    sampled_at: Option<u64>,
}

impl Walker {
    pub fn recording(&self) -> Recording {
        self.recording
    }

    pub fn pos(&self, world: &World) -> Option<Vec3> {
        Some(world.bot(self.bot?)?.body.pos)
    }

    pub fn carry_out(
        &mut self,
        runtime: &Runtime,
        axes: Axes,
        rule: Option<Rule>,
        walking: Walking,
    ) -> Result<Value, Error> {
        match (walking, self.recording) {
            (Walking::Enter(at), _) => {
                self.enter(runtime, at.map(|Point(at)| axes.inward(at)))?;
                at.inspect(|_| self.break_trail(runtime));
            }
            (Walking::Leave, Recording::Off) => {
                self.left_at = self.pos(&runtime.session().world).or(self.left_at);
                self.bot.take().inspect(|&id| runtime.remove_bot(id));
            }
            (Walking::Steer { direction: Point(direction), rise, jump }, _) => {
                let world = &mut runtime.session().world;
                let (speed, (direction, share)) =
                    (world.classes[0].class().speed, axes.turn(direction).truncate().normalize_and_length());
                let (direction, rise) =
                    (if share > 0.0 { direction } else { Default::default() }, rise.clamp(-1.0, 1.0) * speed);
                self.intent = Intent {
                    direction,
                    speed: speed * share.min(1.0),
                    jump,
                    rise: (rise != 0.0).then_some(rise),
                    wanted: None,
                };
                self.owes_jump |= jump;
                self.steer(world);
            }
            (Walking::Record, Recording::Off) => {
                runtime.session().check_writable(0)?;
                self.enter(runtime, None)?;
                if !runtime.start_recording(rule) {
                    return Err(Error::InvalidRequest("the recorder failed; the console says why".into()));
                }
                (self.recording, self.sampled_at) = (Recording::On, None);
                self.sample(runtime);
            }
            (Walking::Record, Recording::Paused) => self.tell(runtime, Entry::Resume, Recording::On),
            (Walking::Pause, Recording::On) => self.tell(runtime, Entry::Pause, Recording::Paused),
            (Walking::Mark, Recording::On) => {
                self.sample(runtime);
                self.tell(runtime, Entry::Mark, self.recording);
            }
            (Walking::Mark, _) => return Err(Error::InvalidRequest("nothing is being recorded".into())),
            (Walking::Stop, Recording::On | Recording::Paused) => return self.stop(runtime),
            (Walking::SaveWalk, _) => return self.save(&mut runtime.session()),
            (Walking::Leave | Walking::Record | Walking::Pause | Walking::Stop, _) => {}
        }
        Ok(json!({}))
    }

    pub fn let_go(&mut self, world: &mut World) {
        self.intent = Intent::default();
        self.steer(world);
    }

    pub fn after_tick(&mut self, runtime: &Runtime) {
        let mut session = runtime.session();
        let (now, interval) = (session.world.ticks(), session.world.ticks_in(INTERVAL));
        let Some(bot) = self.bot.and_then(|id| session.world.bot(id)) else { return };
        let (home, death) =
            (bot.home.pos, (!bot.is_alive()).then(|| bot.status().1.unwrap_or_default().to_owned()));
        if std::mem::take(&mut self.owes_jump) {
            self.steer(&mut session.world);
        }
        if let Some(why) = death {
            session.console.warn(format!("the walker starts again, since {why}"));
            drop(session);
            if self.enter(runtime, Some(home)).is_err() {
                self.bot.take().inspect(|&id| runtime.remove_bot(id));
            }
            self.break_trail(runtime);
        } else if self.recording == Recording::On
            && self.sampled_at.is_none_or(|last| now.abs_diff(last) >= interval)
        {
            drop(session);
            self.sample(runtime);
        }
    }

    fn enter(&mut self, runtime: &Runtime, at: Option<Vec3>) -> Result<(), Error> {
        let before = self.bot;
        self.put(&mut runtime.session().world, at)?;
        self.bot.filter(|&id| Some(id) != before).inspect(|&id| runtime.register_bot(id, false));
        Ok(())
    }

    fn put(&mut self, world: &mut World, at: Option<Vec3>) -> Result<(), Error> {
        let physics = world.classes[0].physics().clone();
        let known = self.bot.filter(|&id| world.bot(id).is_some());
        let pos = match at.or(self.left_at) {
            _ if known.is_some() && at.is_none() => return Ok(()),
            Some(pos) => pos,
            None => start(world)?,
        };
        let refusal = |why: crate::body::StandError| Error::InvalidRequest(why.message(pos, &physics));
        if let Some((id, bot)) = known.and_then(|id| Some((id, world.bot_mut(id)?))) {
            bot.respawn(pos).map_err(refusal)?;
            world.update_zone(id, None);
        } else {
            let name = if world.bot_named("walker").is_some() {
                format!("#{}", world.next_bot_id().0)
            } else {
                "walker".into()
            };
            self.left_at = None;
            self.bot = Some(world.spawn(Bot::new(name, physics.clone(), pos).map_err(refusal)?, 0, None));
        }
        self.steer(world);
        Ok(())
    }

    fn steer(&self, world: &mut World) {
        if let Some(bot) = self.bot.and_then(|id| world.bot_mut(id)) {
            bot.controls = Some(Intent { jump: self.intent.jump || self.owes_jump, ..self.intent });
        }
    }

    fn sample(&mut self, runtime: &Runtime) {
        let session = runtime.session();
        let (world, Some(pos)) = (&session.world, self.pos(&session.world)) else { return };
        let ticks = self.sampled_at.replace(world.ticks()).map(|last| world.ticks().abs_diff(last));
        let pos = world.level.frame.to_external(world.classes[0].class().round_position(pos));
        let elapsed = ticks.map(|ticks| round_to(world.seconds_in(ticks), 3));
        drop(session);
        self.tell(runtime, Entry::Sample { elapsed, pos }, self.recording);
    }

    /// So that no link is made across a move that was not walked.
    fn break_trail(&mut self, runtime: &Runtime) {
        if self.recording == Recording::On {
            self.sampled_at = None;
            self.sample(runtime);
        }
    }

    fn tell(&mut self, runtime: &Runtime, entry: Entry, then: Recording) {
        let frame = runtime.session().world.level.frame;
        self.walk.push(entry);
        self.recording =
            if runtime.record(entry, |pos| frame.to_internal(pos)) { then } else { Recording::Off };
        self.sampled_at = self.sampled_at.filter(|_| entry != Entry::Pause);
    }

    fn stop(&mut self, runtime: &Runtime) -> Result<Value, Error> {
        self.walk.extend((self.recording == Recording::Paused).then_some(Entry::Resume));
        self.recording = Recording::Off;
        runtime.stop_recording();
        let session = &mut *runtime.session();
        session.flush_saves()?;
        let path = session.graph_path(0).display();
        if session.has_unsaved_edits(0) {
            return said(format!(
                "The recording is saved in {path}. The other edits are not, until you save them."
            ));
        }
        said(format!("{path} has {}.", describe_graph(&session.world.classes[0].graph)))
    }

    fn save(&self, session: &mut Session) -> Result<Value, Error> {
        if self.walk.is_empty() {
            return Err(Error::InvalidRequest("nothing has been recorded yet".into()));
        }
        let name = session.sources.level.file_stem().unwrap_or_default();
        let names = Series::starting_at(&Path::new("walks").join(name).with_added_extension("walk"));
        let path = session.writer.create(&names, walk::write(&self.walk).as_bytes())?;
        said(format!("Saved {}.", path.display()))
    }
}

/// A spawn, a waypoint, or else the level's main floor.
fn start(world: &mut World) -> Result<Vec3, Error> {
    let class_nav = &world.classes[0];
    let physics = class_nav.physics().clone();
    let spawns = physics.level.places.iter().filter(|place| place.kind == "spawn").map(|place| place.pos);
    let known = spawns
        .chain(class_nav.graph.waypoints().map(|waypoint| waypoint.pos))
        .find_map(|pos| physics.snap_to_floor(pos).ok());
    if let Some(pos) = known {
        return Ok(pos);
    }
    let floor = Survey::new(class_nav.nav.grid()?, &[], 0).map(|survey| survey.floor).unwrap_or_default();
    floor
        .get(floor.len() / 2)
        .map(|sample| sample.pos)
        .ok_or_else(|| Error::InvalidRequest(explain_no_floor(&physics)))
}
