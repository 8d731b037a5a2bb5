//! What went wrong in a trace, grouped by place and cause.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::entry::{Entry, Event, MessageKind, ScriptLine};
use super::store::{BotTrack, Trace};
use crate::authoring::explain::counted;
use crate::bots::Status;
use crate::geometry::{Vec3, horizontal_distance, round_for_display};

/// In body widths, how far apart two problems may be, across and up, and still be at one place.
const PLACE_RADIUS: f64 = 8.0;
const PLACE_HEIGHT: f64 = 4.0;
/// Seconds by which a bot in a queue may give up before or after the bots at its head.
const QUEUE_SECONDS: f64 = 20.0;
/// Only so many of the latest groups of a kind are tried for a problem, so that grouping takes no time squared.
const MAX_GROUPS_TRIED: usize = 500;
const MAX_NAMES_TOLD: usize = 3;

/// The worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ProblemKind {
    Error,
    Stuck,
    NoRoute,
    Died,
    Timeout,
    /// This and the next did not end in the bot being stuck.
    Setback,
    HeldUp,
    Warning,
}

impl ProblemKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Stuck => "stuck",
            Self::NoRoute => "no_route",
            Self::Died => "died",
            Self::Timeout => "timeout",
            Self::Setback => "setback",
            Self::HeldUp => "held_up",
            Self::Warning => "warning",
        }
    }
}

struct Problem<'a> {
    kind: ProblemKind,
    entry: &'a Entry,
    summary: &'a str,
    words: &'a str,
    is_crowd: bool,
    /// For an order with no route, its goal.
    goal: Option<Vec3>,
}

pub struct Group<'a> {
    pub kind: ProblemKind,
    /// The words of the first problem that is not just a queue behind the others.
    pub cause: &'a str,
    /// Where that problem was. `None` for errors, warnings and timeouts, whose place is a script's line.
    pub pos: Option<Vec3>,
    /// The entry of that problem.
    pub example: &'a Entry,
    /// In the order of time.
    pub entries: Vec<&'a Entry>,
    goal: Option<Vec3>,
}

/// The worst kind first; and within a kind, the group with the most problems.
pub fn group_problems(trace: &Trace) -> Vec<Group<'_>> {
    let mut problems: Vec<_> = trace.other_entries().filter_map(|entry| problem(entry, None)).collect();
    for track in trace.bots() {
        add_problems_of(trace, track, &mut problems);
    }
    problems.sort_unstable_by_key(|problem| problem.entry.number);
    let (mut queuing, own): (Vec<_>, Vec<_>) = problems.into_iter().partition(|problem| problem.is_crowd);
    let mut grouper = Grouper { trace, groups: Vec::new(), by_cause: FxHashMap::default() };
    own.into_iter().for_each(|problem| grouper.add(problem));
    grouper.add_queues(&mut queuing);
    queuing.into_iter().for_each(|problem| grouper.add(problem));

    let mut groups = grouper.groups;
    for group in &mut groups {
        group.entries.sort_unstable_by_key(|entry| entry.number);
    }
    groups.sort_by_key(|group| (group.kind, std::cmp::Reverse(group.entries.len()), group.entries[0].number));
    groups
}

/// What led up to a bot's being stuck is a part of that, and no problem of its own.
fn add_problems_of<'a>(trace: &Trace, track: &'a BotTrack, problems: &mut Vec<Problem<'a>>) {
    let (mut goal, mut order_start) = (None, problems.len());
    for entry in &track.entries {
        if let Event::Order { goal: point, .. } = entry.event {
            (goal, order_start) = (point.map(|point| trace.header.pos(point)), problems.len());
        }
        let Some(found) = problem(entry, goal) else { continue };
        if found.kind == ProblemKind::Stuck {
            let is_lead_up =
                |problem: &mut Problem| matches!(problem.kind, ProblemKind::Setback | ProblemKind::HeldUp);
            problems.extract_if(order_start.., is_lead_up).for_each(drop);
        }
        problems.push(found);
    }
}

fn problem(entry: &Entry, goal: Option<Vec3>) -> Option<Problem<'_>> {
    let told = |kind, words| Problem { kind, entry, summary: words, words, is_crowd: false, goal: None };
    let (kind, cause) = match &entry.event {
        Event::Message(MessageKind::Error, text) => return Some(told(ProblemKind::Error, text)),
        Event::Message(MessageKind::Warning, text) => return Some(told(ProblemKind::Warning, text)),
        Event::Died(reason) => return Some(told(ProblemKind::Died, reason)),
        Event::Setback(cause) => (ProblemKind::Setback, cause),
        Event::HeldUp(cause) => (ProblemKind::HeldUp, cause),
        Event::Ended { status, cause: Some(cause), .. } => match status {
            Status::Stuck => (ProblemKind::Stuck, cause),
            Status::NoRoute => (ProblemKind::NoRoute, cause),
            Status::Cancelled if cause.summary == "timeout" => return Some(told(ProblemKind::Timeout, "")),
            _ => return None,
        },
        _ => return None,
    };
    // The group gives the place, which the full words of a blockage would repeat.
    let words = if kind == ProblemKind::NoRoute { cause.words() } else { &cause.summary };
    let goal = goal.filter(|_| kind == ProblemKind::NoRoute);
    Some(Problem { kind, entry, summary: &cause.summary, words, is_crowd: cause.is_crowd, goal })
}

/// Words without their numbers. A name keeps its digits.
fn pattern(words: &str) -> String {
    let is_number = |word: &&str| word.trim_matches(['(', ')', ',', ':', ';']).parse::<f64>().is_ok();
    words
        .lines()
        .next()
        .unwrap_or_default()
        .split(' ')
        .filter(|word| !is_number(word))
        .collect::<Vec<_>>()
        .join(" ")
}

struct Grouper<'a> {
    trace: &'a Trace,
    groups: Vec<Group<'a>>,
    /// The indices of the groups of each kind and cause.
    by_cause: FxHashMap<(ProblemKind, String), Vec<usize>>,
}

impl<'a> Grouper<'a> {
    fn pos_of(&self, entry: &Entry) -> Option<Vec3> {
        entry.bot.map(|(_, point)| self.trace.header.pos(point))
    }

    fn is_near(&self, a: Option<Vec3>, b: Option<Vec3>) -> bool {
        let width = self.trace.header.body_width;
        a.zip(b).is_some_and(|(a, b)| {
            horizontal_distance(a, b) <= PLACE_RADIUS * width && (a.z - b.z).abs() <= PLACE_HEIGHT * width
        })
    }

    fn add(&mut self, Problem { kind, entry, summary, words, is_crowd, goal }: Problem<'a>) {
        let is_of_script = matches!(kind, ProblemKind::Error | ProblemKind::Warning | ProblemKind::Timeout);
        let pos = self.pos_of(entry).filter(|_| !is_of_script);
        let key = (kind, if is_crowd { String::new() } else { pattern(summary) });
        let is_same_place = |group: &Group| match kind {
            _ if is_of_script => group.example.line == entry.line,
            // The cause of there being no route lies at either end, or is named in the words.
            ProblemKind::NoRoute => {
                self.is_near(group.pos, pos) || self.is_near(group.goal, goal) || group.cause == words
            }
            _ => self.is_near(group.pos, pos),
        };
        let mut known = self.by_cause.get(&key).into_iter().flatten().rev().take(MAX_GROUPS_TRIED);
        match known.find(|&&index| is_same_place(&self.groups[index])) {
            Some(&index) => self.groups[index].entries.push(entry),
            None => {
                self.by_cause.entry(key).or_default().push(self.groups.len());
                self.groups.push(Group {
                    kind,
                    cause: words,
                    pos,
                    example: entry,
                    entries: vec![entry],
                    goal,
                });
            }
        }
    }

    /// Moves the bots that only stood behind others into the group at the head of their queue, however long that is.
    fn add_queues(&mut self, queuing: &mut Vec<Problem<'a>>) {
        for index in (0..self.groups.len()).rev().take(MAX_GROUPS_TRIED) {
            let kind = self.groups[index].kind;
            let mut next = 0;
            while let Some(&ahead) = self.groups[index].entries.get(next)
                && matches!(kind, ProblemKind::Stuck | ProblemKind::HeldUp)
            {
                next += 1;
                let start =
                    queuing.partition_point(|problem| problem.entry.time < ahead.time - QUEUE_SECONDS);
                let end = queuing.partition_point(|problem| problem.entry.time <= ahead.time + QUEUE_SECONDS);
                let is_behind = |problem: &mut Problem| {
                    problem.kind == kind && self.is_near(self.pos_of(ahead), self.pos_of(problem.entry))
                };
                let behind: Vec<_> = queuing
                    .extract_if(start..end.max(start), is_behind)
                    .map(|problem| problem.entry)
                    .collect();
                self.groups[index].entries.extend(behind);
            }
        }
    }
}

impl Group<'_> {
    /// The ids of the bots, in order.
    pub fn bots(&self) -> BTreeSet<u64> {
        self.entries.iter().filter_map(|entry| Some(entry.bot?.0)).collect()
    }

    fn names(&self, trace: &Trace) -> Vec<String> {
        self.bots().into_iter().filter_map(|id| Some(trace.bot(id)?.info.name.clone())).collect()
    }

    /// `file:line` of each script line that the problems came of.
    fn places(&self, trace: &Trace) -> Vec<String> {
        let mut seen = FxHashSet::default();
        let lines = self.entries.iter().filter_map(|entry| trace.line(entry.line));
        lines.filter(|line| seen.insert((&line.file, line.number))).map(ScriptLine::place).collect()
    }

    /// The first and the last time.
    pub fn times(&self) -> [f64; 2] {
        [self.entries[0].time, self.entries[self.entries.len() - 1].time]
    }

    pub fn json(&self, trace: &Trace) -> Value {
        let [first, last] = self.times();
        json!({
            "kind": self.kind.name(),
            "cause": self.cause,
            "pos": self.pos.map(|pos| trace.header.external(pos)),
            "count": self.entries.len(),
            "bots": self.names(trace),
            "first": first,
            "last": last,
            "at": self.places(trace),
            "text": self.headline(trace),
        })
    }

    /// What went wrong, and where.
    pub fn headline(&self, trace: &Trace) -> String {
        let place = self.pos.map(|pos| trace.header.frame().format_position(pos)).unwrap_or_default();
        let cause = self.cause.lines().next().unwrap_or_default();
        match self.kind {
            ProblemKind::Error => format!("error: {cause}"),
            ProblemKind::Warning => format!("warning: {cause}"),
            ProblemKind::Stuck => format!("stuck at {place}: {cause}"),
            ProblemKind::NoRoute => format!("no route: {cause}"),
            ProblemKind::Died => format!("died at {place}: {cause}"),
            ProblemKind::Timeout => "cancelled: an order ran past its timeout".into(),
            ProblemKind::Setback => format!("set back at {place}: {cause}"),
            ProblemKind::HeldUp => format!("held up at {place}: {cause}"),
        }
    }

    /// To whom, how often, when, and by which lines.
    pub fn particulars(&self, trace: &Trace) -> String {
        let some = |all: Vec<String>| match all.len().checked_sub(MAX_NAMES_TOLD + 1) {
            Some(more) => format!("{} and {} more", all[..MAX_NAMES_TOLD].join(", "), more + 1),
            None => all.join(", "),
        };
        let names = self.names(trace);
        let mut parts = Vec::new();
        if self.entries.len() > names.len().max(1) {
            parts.push(counted(self.entries.len(), "time"));
        }
        match names.len() {
            0 => {}
            1 => parts.push(some(names)),
            count => parts.push(format!("{count} bots ({})", some(names))),
        }
        let [first, last] = self.times().map(round_for_display);
        parts.push(if first == last { format!("at {first} s") } else { format!("from {first} to {last} s") });
        let mut lines = self.places(trace);
        lines.retain(|line| !self.cause.starts_with(line.as_str()));
        if !lines.is_empty() {
            parts.push(format!("by {}", some(lines)));
        }
        parts.join(", ")
    }
}
