//! Following a world, and keeping a trace of it. Every world has a tracer, since `bot:history` may be asked at any time.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use rustc_hash::FxHashMap;

use super::entry::{Cause, Entry, Event, LineId, ScriptLine, TracedMark};
use super::header::Header;
use super::observe::Observer;
use super::record::Record;
use super::sample::Sample;
use super::store::{Retention, Trace};
use super::throttle::{Allowance, Throttle};
use crate::authoring::explain;
use crate::bots::{BotId, Status};
use crate::geometry::Vec3;
use crate::world::{Change, World};

/// Seconds between samples, and how many bots make that as long again.
const SAMPLE_SECONDS: f64 = 0.1;
const BOTS_PER_INTERVAL: usize = 1000;
/// Code that is made at run time could have any number of lines.
const MAX_LINES: usize = 50_000;
/// For marks, each of which takes a token.
const MARKS: Allowance = Allowance::new(5000.0, 150.0);
/// For the searches that find out why there is no route, where no script waits to hear it.
const SEARCHES: Allowance = Allowance::new(1.0, 4.0);

/// For the far slower searches that find the obstruction to blame. They are made only for a trace that is kept.
const BLAMES: Allowance = Allowance::new(3.0, 0.1);

#[derive(Default)]
struct BotState {
    throttle: Throttle,
    order_line: Option<LineId>,
    /// The line of the last order or wait.
    last_line: Option<LineId>,
}

/// Where records go: into memory, and perhaps on to a file.
struct Output {
    trace: Trace,
    copy: Option<Sender<Record>>,
    /// Takes the entries instead, while what they tell of may yet be undone.
    tentative: Option<Vec<Entry>>,
}

impl Output {
    fn add(&mut self, record: Record) {
        if let Some(copy) = &self.copy {
            copy.send(record.clone()).ok();
        }
        self.trace.add(record);
    }

    fn keep(&mut self, entry: Entry) {
        match &mut self.tentative {
            Some(entries) => entries.push(entry),
            None => self.add(Record::Entry(Arc::new(entry))),
        }
    }
}

pub struct Tracer {
    output: Output,
    line_ids: FxHashMap<Arc<ScriptLine>, LineId>,
    bots: FxHashMap<u64, BotState>,
    /// The bots whose throttles hold entries back.
    throttled: Vec<u64>,
    /// By id, the last move of each obstruction that has yet to be recorded. A game may move one in every frame.
    moves: BTreeMap<u64, (Option<LineId>, Event)>,
    next_moves_time: f64,
    entry_count: u64,
    /// `None` while no positions are kept.
    next_sample_tick: Option<u64>,
    marks: Allowance,
    searches: Allowance,
    blames: Allowance,
    /// Empty between calls, and kept for its room.
    changes: Vec<Change>,
}

impl Tracer {
    pub fn new(trace: Trace) -> Self {
        Self {
            output: Output { trace, copy: None, tentative: None },
            line_ids: FxHashMap::default(),
            bots: FxHashMap::default(),
            throttled: Vec::new(),
            moves: BTreeMap::new(),
            next_moves_time: 0.0,
            entry_count: 0,
            next_sample_tick: None,
            marks: MARKS,
            searches: SEARCHES,
            blames: BLAMES,
            changes: Vec::new(),
        }
    }

    pub fn trace(&self) -> &Trace {
        &self.output.trace
    }

    pub fn header(&self) -> &Header {
        &self.output.trace.header
    }

    /// From now on, keeps positions and marks too, which only a file or a viewer has a use for.
    pub fn keep_positions(&mut self, retention: Retention) {
        self.output.trace.retention = retention;
        self.next_sample_tick.get_or_insert(0);
    }

    pub fn keeps_positions(&self) -> bool {
        self.next_sample_tick.is_some()
    }

    /// Sends a copy of every record from now on, or stops that.
    pub fn copy_to(&mut self, copy: Option<Sender<Record>>) {
        self.output.copy = copy;
    }

    pub fn line_id(&mut self, line: ScriptLine) -> Option<LineId> {
        if let Some(&id) = self.line_ids.get(&line) {
            return Some(id);
        }
        let count = self.trace().line_count();
        let (id, line) = ((count < MAX_LINES).then_some(LineId(count as u32))?, Arc::new(line));
        self.line_ids.insert(line.clone(), id);
        self.output.add(Record::Line(line));
        Some(id)
    }

    /// Records the world's changes, as the work of a script's `line` if there is one. `is_awaited` says whether a script
    /// is to be told how a bot's order with some number has ended.
    pub fn observe(
        &mut self,
        world: &mut World,
        line: Option<LineId>,
        is_awaited: &dyn Fn(BotId, u64) -> bool,
    ) {
        let mut changes = std::mem::take(&mut self.changes);
        world.take_changes(&mut changes);
        let time = world.time();
        for change in changes.drain(..) {
            let bot = match change {
                Change::Bot(id, pos, _) => Some((id, pos)),
                Change::Fixture(_, _, Some(id)) => world.bot(id).map(|bot| (id, bot.body.pos)),
                _ => None,
            };
            let may_search = |id, order| {
                let is_allowed = self.next_sample_tick.is_some() && self.searches.has_room(time);
                self.searches.spend(is_allowed.into());
                is_allowed || is_awaited(id, order)
            };
            if let Some(mut event) =
                (Observer { world, header: &self.output.trace.header }).event(change, may_search)
            {
                if let (Event::Ended { status: Status::NoRoute, cause: Some(cause), .. }, Some((id, _))) =
                    (&mut event, bot)
                {
                    self.blame_obstruction(world, id, cause);
                }
                match &event {
                    Event::Moved(site) => _ = self.moves.insert(site.id, (line, event)),
                    Event::Unobstructed(_) => {
                        self.record_moves(time);
                        self.add(time, bot, line, event);
                    }
                    _ => self.add(time, bot, line, event),
                }
            }
        }
        self.changes = changes;
    }

    fn blame_obstruction(&mut self, world: &World, id: BotId, cause: &mut Cause) {
        let is_kept = self.output.copy.is_some() || self.trace().retention.seconds.is_infinite();
        let is_wanted =
            is_kept && !world.level.obstructions().is_empty() && !cause.words().contains("obstruction");
        if is_wanted
            && self.blames.has_room(world.time())
            && let Some((bot, class_nav)) = world.bot_with_class(id)
        {
            self.blames.spend(1.0);
            if let Some(barrier) = explain::bot::describe_barrier(class_nav, bot) {
                cause.detail = Some(format!("{}. {}", cause.words(), barrier.trim_end_matches('.')));
            }
        }
    }

    /// Records an event, which may be about a bot at a position.
    pub fn add(&mut self, time: f64, bot: Option<(BotId, Vec3)>, line: Option<LineId>, event: Event) {
        self.entry_count += 1;
        let bot = bot.map(|(id, pos)| (id.0, self.header().point(pos)));
        let mut entry = Entry { time, number: self.entry_count, bot, line, event };
        let Some((id, _)) = bot else { return self.output.keep(entry) };
        let state = self.bots.entry(id).or_default();
        match entry.event {
            Event::Order { .. } => (state.order_line, state.last_line) = (line, line),
            Event::Waits(_) => state.last_line = line,
            Event::Ended { status: Status::Cancelled, .. } => entry.line = line.or(state.order_line),
            Event::Plan { .. } | Event::Setback(_) | Event::HeldUp(_) | Event::Ended { .. } => {
                entry.line = state.order_line
            }
            _ => {}
        }
        let is_removed = matches!(entry.event, Event::Removed);
        let was_holding = state.throttle.is_holding();
        state.throttle.add(entry, |entry| self.output.keep(entry));
        if is_removed {
            self.bots.remove(&id);
        } else if state.throttle.is_holding() && !was_holding {
            self.throttled.push(id);
        }
    }

    /// The line of a bot's last order or wait.
    pub fn last_line(&self, bot: BotId) -> Option<LineId> {
        self.bots.get(&bot.0)?.last_line
    }

    pub fn is_thinning(&self, bot: BotId) -> bool {
        self.bots.get(&bot.0).is_some_and(|state| state.throttle.is_holding())
    }

    /// Whether more marks may be recorded now.
    pub fn has_room_for_marks(&mut self, time: f64) -> bool {
        self.keeps_positions() && self.marks.has_room(time)
    }

    pub fn add_marks(&mut self, time: f64, replaces: bool, marks: Vec<TracedMark>) {
        self.marks.spend(1.0 + marks.len() as f64);
        self.add(time, None, marks.first().and_then(|mark| mark.line), Event::Marks { replaces, marks });
    }

    /// Call this before the first tick, and at the end of each.
    pub fn end_tick(&mut self, world: &World) {
        let Self { throttled, bots, output, .. } = self;
        throttled.retain(|id| {
            let Some(BotState { throttle, .. }) = bots.get_mut(id) else { return false };
            throttle.release_if_due(world.time(), |entry| output.keep(entry));
            throttle.is_holding()
        });
        if world.time() >= self.next_moves_time {
            self.record_moves(world.time());
        }
        self.output.trace.end = world.time();
        if self.next_sample_tick.is_some_and(|tick| tick <= world.ticks()) {
            self.sample(world);
        }
    }

    /// Keeps what a bot's throttle holds back, so that its track is up to date.
    pub fn release(&mut self, bot: BotId) {
        if let Some(state) = self.bots.get_mut(&bot.0) {
            state.throttle.release(|entry| self.output.keep(entry));
        }
    }

    /// Brings the whole trace up to the present.
    pub fn catch_up(&mut self, world: &World) {
        self.record_moves(world.time());
        self.release_all();
        if self.keeps_positions() {
            self.sample(world);
        }
    }

    /// Holds entries back until [`Self::commit`] or [`Self::roll_back`].
    pub fn begin(&mut self) {
        self.record_moves(self.trace().end);
        self.release_all();
        self.output.tentative = Some(Vec::new());
    }

    pub fn commit(&mut self) {
        for entry in self.output.tentative.take().into_iter().flatten() {
            self.output.keep(entry);
        }
    }

    /// Forgets all since [`Self::begin`] but the messages, which cannot be unsaid.
    pub fn roll_back(&mut self) {
        self.moves.clear();
        self.release_all();
        if let Some(entries) = &mut self.output.tentative {
            entries.retain(|entry| matches!(entry.event, Event::Message(..)));
        }
        self.commit();
    }

    fn record_moves(&mut self, time: f64) {
        while let Some((_, (line, event))) = self.moves.pop_first() {
            self.next_moves_time = time + SAMPLE_SECONDS;
            self.add(time, None, line, event);
        }
    }

    fn release_all(&mut self) {
        for id in std::mem::take(&mut self.throttled) {
            self.release(BotId(id));
        }
    }

    fn sample(&mut self, world: &World) {
        let intervals = world.bot_count().div_ceil(BOTS_PER_INTERVAL).max(1) as u64;
        self.next_sample_tick = Some(world.ticks() + world.ticks_in(SAMPLE_SECONDS).max(1) * intervals);
        self.output.add(Record::Sample(Arc::new(Sample::of(world, self.header()))));
    }
}
