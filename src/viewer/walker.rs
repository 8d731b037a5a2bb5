//! The bot that a person steers, and the recording of its walk.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::draw_list::Axes;
use super::request::{PagePoint, WalkRequest, text_answer};
use crate::app::commands::bots::{self, Relocation};
use crate::app::report::describe_graph;
use crate::app::survey_error;
use crate::app::writer::NumberedNames;
use crate::app::{Error, Session};
use crate::authoring::check;
use crate::authoring::survey::{Survey, explain_no_floor};
use crate::body::{Intent, StandError};
use crate::bots::{Bot, BotId};
use crate::formats::config::Rule;
use crate::formats::walk::{self, WalkEntry};
use crate::geometry::{Vec2, Vec3, round_to};
use crate::lua::Runtime;
use crate::world::World;

/// Seconds between samples.
const SAMPLE_INTERVAL: f64 = 0.1;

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
    /// Where the bot was when it was last taken out of the world.
    left_at: Option<Vec3>,
    /// What the keys ask for.
    intent: Intent,
    /// Keeps a jump that is pressed and released between two ticks.
    has_pending_jump: bool,
    pub recording: Recording,
    /// Every entry that the recorder was given, so that the saved walk gives the same graph.
    walk: Vec<WalkEntry>,
    sampled_at: Option<u64>,
}

impl Walker {
    pub fn pos(&self, world: &World) -> Option<Vec3> {
        Some(world.bot(self.bot?)?.body.pos)
    }

    pub fn handle(
        &mut self,
        runtime: &Runtime,
        axes: Axes,
        rule: Option<Rule>,
        request: WalkRequest,
    ) -> Result<Value, Error> {
        match (request, self.recording) {
            (WalkRequest::Enter(at), _) => {
                self.enter(runtime, at.map(|PagePoint(at)| axes.to_world(at)))?;
                if at.is_some() {
                    self.break_trail(runtime);
                }
            }
            (WalkRequest::Leave, Recording::Off) => {
                self.left_at = self.pos(&runtime.session().world).or(self.left_at);
                self.remove_bot(runtime);
            }
            (WalkRequest::Steer { direction: PagePoint(direction), rise, jump, crouch }, _) => {
                let world = &mut runtime.session().world;
                let speed = world.classes[0].class().speed;
                let (direction, share) = axes.turn(direction).truncate().normalize_and_length();
                let rise = rise.clamp(-1.0, 1.0) * speed;
                self.intent = Intent {
                    direction: if share > 0.0 { direction } else { Vec2::ZERO },
                    speed: speed * share.min(1.0),
                    jump,
                    rise: (rise != 0.0).then_some(rise),
                    crouch,
                    ..Intent::default()
                };
                self.has_pending_jump |= jump;
                self.steer(world);
            }
            (WalkRequest::Record, Recording::Off) => {
                runtime.session().check_writable(0)?;
                self.enter(runtime, None)?;
                if !runtime.start_recording(rule) {
                    return Err(Error::InvalidRequest("the recorder failed; the console says why".into()));
                }
                self.recording = Recording::On;
                self.break_trail(runtime);
            }
            (WalkRequest::Record, Recording::Paused) => self.record(runtime, WalkEntry::Resume),
            (WalkRequest::Pause, Recording::On) => self.record(runtime, WalkEntry::Pause),
            (WalkRequest::Mark, Recording::On) => {
                self.sample(runtime);
                self.record(runtime, WalkEntry::Mark);
            }
            (WalkRequest::Mark, _) => return Err(Error::InvalidRequest("nothing is being recorded".into())),
            (WalkRequest::Stop, Recording::On | Recording::Paused) => return self.stop(runtime),
            (WalkRequest::SaveWalk, _) => return self.save(&mut runtime.session()),
            (WalkRequest::Leave | WalkRequest::Record | WalkRequest::Pause | WalkRequest::Stop, _) => {}
        }
        Ok(json!({}))
    }

    pub fn release_keys(&mut self, world: &mut World) {
        self.intent = Intent::default();
        self.steer(world);
    }

    pub fn after_tick(&mut self, runtime: &Runtime) {
        let mut session = runtime.session();
        let now = session.world.ticks();
        let interval = session.world.ticks_in(SAMPLE_INTERVAL);
        let Some((id, bot)) = self.bot.and_then(|id| Some((id, session.world.bot(id)?))) else { return };
        let home = bot.home.pos;
        let cause_of_death =
            (!bot.is_alive()).then(|| session.world.reason_of(id).unwrap_or_default().to_owned());
        if self.has_pending_jump {
            self.has_pending_jump = false;
            self.steer(&mut session.world);
        }
        if let Some(cause) = cause_of_death {
            session.console.warn(format!("the walker starts again, since {cause}"));
            drop(session);
            if self.enter(runtime, Some(home)).is_err() {
                self.remove_bot(runtime);
            }
            self.break_trail(runtime);
        } else if self.recording == Recording::On
            && self.sampled_at.is_none_or(|last| now.abs_diff(last) >= interval)
        {
            drop(session);
            self.sample(runtime);
        }
    }

    /// Moves the bot to `at`, spawning it if need be. With no position, a bot that exists stays where it is.
    fn enter(&mut self, runtime: &Runtime, at: Option<Vec3>) -> Result<(), Error> {
        let mut session = runtime.session();
        let world = &mut session.world;
        let pos = match at.or(self.left_at) {
            _ if at.is_none() && self.pos(world).is_some() => return Ok(()),
            Some(pos) => pos,
            None => start_position(world)?,
        };
        let physics = world.classes[0].physics().clone();
        let cannot_stand = |error: StandError| Error::InvalidRequest(error.message(pos, &physics));
        if let Some(id) = self.bot.filter(|&id| world.bot(id).is_some()) {
            bots::relocate(world, id, pos.into(), Relocation::Respawn)?;
            self.steer(world);
            return Ok(());
        }
        let is_name_taken = world.bot_named("walker").is_some();
        let name = if is_name_taken { format!("#{}", world.next_bot_id().0) } else { "walker".into() };
        self.left_at = None;
        let id = world.spawn(Bot::new(name, physics.clone(), pos).map_err(cannot_stand)?, 0, None);
        self.bot = Some(id);
        self.steer(world);
        drop(session);
        runtime.register_bot(id);
        Ok(())
    }

    fn remove_bot(&mut self, runtime: &Runtime) {
        if let Some(id) = self.bot.take() {
            runtime.remove_bot(id);
        }
    }

    fn steer(&self, world: &mut World) {
        if let Some(bot) = self.bot.and_then(|id| world.bot_mut(id)) {
            bot.controls = Some(Intent { jump: self.intent.jump || self.has_pending_jump, ..self.intent });
        }
    }

    fn sample(&mut self, runtime: &Runtime) {
        let session = runtime.session();
        let world = &session.world;
        let Some(pos) = self.pos(world) else { return };
        let ticks = self.sampled_at.replace(world.ticks()).map(|last| world.ticks().abs_diff(last));
        let pos = world.level.frame.to_external(world.classes[0].class().round_position(pos));
        let elapsed = ticks.map(|ticks| round_to(world.seconds_in(ticks), 3));
        drop(session);
        self.record(runtime, WalkEntry::Sample { elapsed, pos });
    }

    /// Starts a new trail, so that no link is made across a move that was not walked.
    fn break_trail(&mut self, runtime: &Runtime) {
        if self.recording == Recording::On {
            self.sampled_at = None;
            self.sample(runtime);
        }
    }

    fn record(&mut self, runtime: &Runtime, entry: WalkEntry) {
        let frame = runtime.session().world.level.frame;
        self.walk.push(entry);
        if entry == WalkEntry::Pause {
            self.recording = Recording::Paused;
            self.sampled_at = None;
        } else if entry == WalkEntry::Resume {
            self.recording = Recording::On;
        }
        if !runtime.record(entry, |pos| frame.to_internal(pos)) {
            self.recording = Recording::Off;
        }
    }

    fn stop(&mut self, runtime: &Runtime) -> Result<Value, Error> {
        if self.recording == Recording::Paused {
            self.walk.push(WalkEntry::Resume);
        }
        self.recording = Recording::Off;
        runtime.stop_recording();
        let session = &mut *runtime.session();
        session.flush_saves()?;
        for problem in check::check_without_level(&session.world.classes[0].graph, session.world.level.frame)
        {
            session.console.warn(problem.message);
        }
        let path = session.graph_path(0).display();
        Ok(text_answer(if session.has_unsaved_edits(0) {
            format!("The recording is saved in {path}. The other edits are not, until you save them.")
        } else {
            format!("{path} has {}.", describe_graph(&session.world.classes[0].graph))
        }))
    }

    fn save(&self, session: &mut Session) -> Result<Value, Error> {
        if self.walk.is_empty() {
            return Err(Error::InvalidRequest("nothing has been recorded yet".into()));
        }
        let name = session.sources.level.file_stem().unwrap_or_default();
        let names = NumberedNames::starting_at(&Path::new("walks").join(name).with_added_extension("walk"));
        let path = session.writer.create(&names, walk::write(&self.walk).as_bytes())?;
        Ok(text_answer(format!("Saved {}.", path.display())))
    }
}

/// A spawn, a waypoint, or else the level's main floor.
fn start_position(world: &World) -> Result<Vec3, Error> {
    let class_nav = &world.classes[0];
    let physics = class_nav.physics();
    let spawns = physics.level.spawns().map(|place| place.pos);
    let mut candidates = spawns.chain(class_nav.graph.waypoints().map(|waypoint| waypoint.pos));
    if let Some(pos) = candidates.find_map(|pos| physics.snap_to_floor(pos).ok()) {
        return Ok(pos);
    }
    let floor = Survey::new(&class_nav.nav.mesh, &[], 0).map_err(|error| survey_error(error, physics))?.floor;
    let sample =
        floor.get(floor.len() / 2).ok_or_else(|| Error::InvalidRequest(explain_no_floor(physics)))?;
    Ok(sample.pos)
}
