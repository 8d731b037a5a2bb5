//! What one bot was doing at one time, and why.

use serde_json::{Value, json};

use super::entry::{Entry, Event};
use super::sample::{BotPose, Sample};
use super::store::{BotTrack, Trace};
use crate::bots::Status;
use crate::geometry::{Vec3, round_for_display};

/// A bot that has stood for less than this many seconds is only turning or setting out.
const MIN_WAIT_SECONDS: f64 = 0.3;
const MAX_SETBACKS_TOLD: usize = 3;

pub struct Moment<'a> {
    trace: &'a Trace,
    pub track: &'a BotTrack,
    pub time: f64,
    /// `None` if the bot was not in the world.
    pub pos: Option<Vec3>,
    pub pose: Option<BotPose>,
    pub status: Status,
    /// The last order, with its last plan and all its setbacks.
    pub order: Option<&'a Entry>,
    pub plan: Option<&'a Entry>,
    setbacks: Vec<&'a Entry>,
    /// What has ended the order, or the bot.
    pub ending: Option<&'a Entry>,
    /// The last order or wait that a script's line is known for.
    pub script: Option<&'a Entry>,
}

impl Trace {
    pub fn moment<'a>(&'a self, track: &'a BotTrack, time: f64) -> Moment<'a> {
        self.moment_in(&self.sample_at(time), track, time)
    }

    /// One for each bot, even those that were not in the world then.
    pub fn moments(&self, time: f64) -> impl Iterator<Item = Moment<'_>> {
        let sample = self.sample_at(time);
        self.bots().map(move |track| self.moment_in(&sample, track, time))
    }

    fn moment_in<'a>(&'a self, sample: &Sample, track: &'a BotTrack, time: f64) -> Moment<'a> {
        let pose = sample.bot(track.id as u32).copied();
        let mut moment = Moment {
            trace: self,
            track,
            time,
            pos: None,
            pose,
            status: Status::Idle,
            order: None,
            plan: None,
            setbacks: Vec::new(),
            ending: None,
            script: None,
        };
        // An order sets everything afresh, so what came before the last need not be read.
        let mut recent = Vec::new();
        for entry in track.entries_until(time).rev() {
            recent.push(entry);
            if let Event::Order { .. } = entry.event {
                break;
            }
        }
        recent.into_iter().rev().for_each(|entry| moment.apply(entry));
        // An entry knows the position better than samples from before it do.
        let sample_time = self.samples_before(time).next().map_or(f64::NEG_INFINITY, |sample| sample.time);
        moment.pos = match track.entries_until(time).next_back() {
            None | Some(Entry { event: Event::Removed, .. }) => None,
            Some(last) => {
                let is_put = matches!(last.event, Event::Warped | Event::Respawned | Event::Died(_));
                let is_better = last.time == time || is_put && last.time > sample_time;
                let sampled = pose.filter(|_| !is_better).map(|pose| pose.pos);
                sampled.or(last.bot.map(|(_, pos)| pos)).map(|point| self.header.pos(point))
            }
        };
        moment
    }
}

impl<'a> Moment<'a> {
    fn apply(&mut self, entry: &'a Entry) {
        self.status = entry.event.new_status().unwrap_or(self.status);
        match entry.event {
            Event::Order { .. } => self.order = Some(entry),
            Event::Plan { .. } => self.plan = Some(entry),
            Event::Setback(_) | Event::HeldUp(_) => self.setbacks.push(entry),
            Event::Ended { is_inner: false, .. } | Event::Died(_) | Event::Respawned | Event::Removed => {
                self.ending = Some(entry)
            }
            _ => {}
        }
        if matches!(entry.event, Event::Order { .. } | Event::Waits(_)) && entry.line.is_some() {
            self.script = Some(entry);
        }
    }

    /// The words for why the order has ended, or the bot has died.
    pub fn reason(&self) -> Option<&'a str> {
        match &self.ending?.event {
            Event::Ended { cause, .. } => Some(cause.as_ref()?.words()),
            Event::Died(reason) => Some(reason),
            _ => None,
        }
    }

    pub fn goal(&self) -> Option<Vec3> {
        let Event::Order { goal, .. } = self.order?.event else { return None };
        Some(self.trace.header.pos(goal?))
    }

    /// The ends and the kind of each leg of the last plan.
    pub fn legs(&self) -> Vec<([Vec3; 2], &'a str)> {
        let Some(Entry { event: Event::Plan { points, links, .. }, .. }) = self.plan else {
            return Vec::new();
        };
        let legs = (0..).zip(points.array_windows()).map(|(index, ends)| {
            let link = links.binary_search_by_key(&index, |&(index, _)| index);
            (ends.map(|end| self.trace.header.pos(end)), link.map_or("walk", |found| &links[found].1))
        });
        legs.collect()
    }

    pub fn json(&self) -> Value {
        let Self { trace, track, time, .. } = *self;
        let external = |pos| trace.header.external(pos);
        let legs = self.legs();
        let points =
            legs.first().map(|([start, _], _)| start).into_iter().chain(legs.iter().map(|([_, end], _)| end));
        let line = self.script.and_then(|entry| trace.line(entry.line));
        json!({
            "name": track.info.name,
            "team": track.team_at(time),
            "time": time,
            "pos": self.pos.map(external),
            "status": self.status.name(),
            "reason": self.reason(),
            "goal": self.goal().map(external),
            "route": points.map(|&pos| external(pos)).collect::<Vec<_>>(),
            "at": line.map(|line| line.place()),
            "source": line.map(|line| &line.text),
            "text": self.describe().join("\n"),
        })
    }

    /// Sentences, a line at a time.
    pub fn describe(&self) -> Vec<String> {
        let Self { trace, track, .. } = *self;
        let team = track.team_at(self.time).map(|team| format!(", of {team},")).unwrap_or_default();
        let subject = format!("At {} s {}{team}", round_for_display(self.time), track.info.name);
        let mut lines = vec![match self.pos {
            Some(pos) => {
                let place = trace.header.frame().format_position(pos);
                format!("{subject} was at {place}. Its status was {}.", self.status.name())
            }
            None if self.ending.is_some() => format!("{subject} had been removed."),
            None => format!("{subject} had not been added yet."),
        }];
        let setbacks = self.setbacks.iter().rev().take(MAX_SETBACKS_TOLD).copied();
        let mut story: Vec<_> =
            [self.order, self.plan, self.ending].into_iter().flatten().chain(setbacks).collect();
        story.sort_by_key(|entry| entry.number);
        for entry in story {
            lines.push(format!("At {} s: {}.", round_for_display(entry.time), trace.describe(entry)));
        }
        if self.status == Status::Moving && self.pos.is_some() {
            lines.extend(self.describe_leg());
            lines.extend(self.describe_wait());
        }
        lines
    }

    fn describe_leg(&self) -> Option<String> {
        let sample = self.trace.samples_before(self.time).next()?;
        let legs = self.legs();
        // The last sample's count of legs may be of an earlier plan.
        let done = if sample.time < self.plan?.time {
            0
        } else {
            legs.len().saturating_sub(self.pose?.legs_left.into())
        };
        let ([_, to], kind) = legs.get(done)?;
        let to = self.trace.header.frame().format_position(*to);
        Some(format!("It was on leg {} of {}: {kind} to {to}.", done + 1, legs.len()))
    }

    fn describe_wait(&self) -> Option<String> {
        let hindrance = self.pose?.hindrance?;
        let id = self.track.id as u32;
        let samples = self.trace.samples_before(self.time);
        let first = samples
            .take_while(|sample| sample.bot(id).is_some_and(|pose| pose.hindrance.is_some()))
            .last()?;
        let since = round_for_display(first.time);
        // An entry from this stand may have the name of what it waits for.
        let told = self.setbacks.iter().rev().find_map(|entry| match &entry.event {
            Event::HeldUp(cause) if entry.time >= first.time => Some(cause.words()),
            _ => None,
        });
        (self.time - first.time >= MIN_WAIT_SECONDS)
            .then(|| format!("It had stood since {since} s: {}.", told.unwrap_or(hindrance.words())))
    }
}
