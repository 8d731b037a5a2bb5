//! A trace in memory, arranged to be asked about any time.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::entry::{BotInfo, Entry, Event, LineId, ScriptLine, Site, TracedMark};
use super::header::Header;
use super::record::{Record, Scene};
use super::sample::Sample;

/// A bot keeps this many entries however old they are, and however many bots there are.
const MIN_ENTRIES_PER_BOT: usize = 24;

/// How much of the past a trace keeps. Past any of these, the oldest goes.
#[derive(Clone, Copy)]
pub struct Retention {
    pub seconds: f64,
    /// For all the bots together; and again for the rest of the world.
    pub entries: usize,
    pub poses: usize,
}

impl Retention {
    /// For a world that may run for ever.
    pub const RECENT: Self = Self { seconds: 300.0, entries: 100_000, poses: 1_500_000 };
    /// For a run that has an end.
    pub const WHOLE: Self = Self { seconds: f64::INFINITY, entries: 10_000_000, poses: 40_000_000 };
}

pub struct BotTrack {
    pub id: u64,
    /// With the team that the bot had last.
    pub info: BotInfo,
    added: Arc<Entry>,
    /// All but the one that added the bot, oldest first.
    pub entries: VecDeque<Arc<Entry>>,
}

impl BotTrack {
    pub fn entries_until(&self, time: f64) -> impl DoubleEndedIterator<Item = &Entry> + Clone {
        let later = self.entries.range(..self.entries.partition_point(|entry| entry.time <= time));
        [&self.added].into_iter().filter(move |added| added.time <= time).chain(later).map(Arc::as_ref)
    }

    pub fn team_at(&self, time: f64) -> Option<&str> {
        let mut later = self.entries.range(self.entries.partition_point(|entry| entry.time <= time)..);
        let old =
            later.find_map(|entry| if let Event::Team { old, .. } = &entry.event { Some(old) } else { None });
        old.unwrap_or(&self.info.team).as_deref()
    }

    /// Drops the oldest entry, but not an order that the next entries are still of.
    fn drop_oldest(&mut self) {
        let is_order = |index: usize| matches!(self.entries[index].event, Event::Order { .. });
        self.entries.remove(usize::from(is_order(0) && !is_order(1)));
    }
}

/// Where an obstruction has been.
struct SiteTrack {
    added: Arc<Entry>,
    /// Oldest first.
    moves: VecDeque<Arc<Entry>>,
    removed: Option<Arc<Entry>>,
}

impl SiteTrack {
    /// Where it was at a time, if it had been put up by then.
    fn last_site(&self, time: f64) -> Option<&Site> {
        let moves = self.moves.range(..self.moves.partition_point(|entry| entry.time <= time));
        let entry = moves.last().unwrap_or(&self.added);
        let (Event::Obstructed(site) | Event::Moved(site)) = &entry.event else { return None };
        (entry.time <= time).then_some(site)
    }
}

pub struct Trace {
    pub header: Header,
    pub retention: Retention,
    pub scene: Option<Arc<Scene>>,
    pub graph: Option<Arc<str>>,
    /// The latest time that anything is known of.
    pub end: f64,
    /// Whether the run is known to have ended in good order.
    pub is_whole: bool,
    /// When the level was last read again.
    pub level_time: Option<f64>,
    /// Changes whenever an entry is added.
    pub revision: u64,
    lines: Vec<Arc<ScriptLine>>,
    bots: BTreeMap<u64, BotTrack>,
    /// When each bot that still has a track was removed.
    removed_bots: VecDeque<(f64, u64)>,
    /// The entries of the kinds that have no list of their own.
    others: VecDeque<Arc<Entry>>,
    sites: BTreeMap<u64, SiteTrack>,
    removed_sites: VecDeque<(f64, u64)>,
    marks: VecDeque<Arc<Entry>>,
    samples: VecDeque<Arc<Sample>>,
    pose_count: usize,
}

impl Trace {
    pub fn new(header: Header, retention: Retention) -> Self {
        Self {
            header,
            retention,
            scene: None,
            graph: None,
            end: 0.0,
            is_whole: false,
            level_time: None,
            revision: 0,
            lines: Vec::new(),
            bots: BTreeMap::new(),
            removed_bots: VecDeque::new(),
            others: VecDeque::new(),
            sites: BTreeMap::new(),
            removed_sites: VecDeque::new(),
            marks: VecDeque::new(),
            samples: VecDeque::new(),
            pose_count: 0,
        }
    }

    pub fn add(&mut self, record: Record) {
        match record {
            Record::Scene(scene) => self.scene = Some(scene),
            Record::Graph(text) => self.graph = Some(text),
            Record::Line(line) => self.lines.push(line),
            Record::Entry(entry) => self.add_entry(entry),
            Record::Sample(sample) => self.add_sample(sample),
            Record::End(time) => (self.end, self.is_whole) = (self.end.max(time), true),
        }
    }

    /// Records that would make this trace again, but for its scene, its graph and its end.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        let lines = self.lines.iter().cloned().map(Record::Line);
        let entries = self.entries().into_iter().cloned().map(Record::Entry);
        lines.chain(entries).chain(self.samples.iter().cloned().map(Record::Sample))
    }

    /// All the entries, in the order in which they happened.
    pub fn entries(&self) -> Vec<&Arc<Entry>> {
        let of_bots = self.bots.values().flat_map(|track| [&track.added].into_iter().chain(&track.entries));
        let of_sites = self
            .sites
            .values()
            .flat_map(|track| [&track.added].into_iter().chain(&track.moves).chain(&track.removed));
        let mut all: Vec<_> = of_bots.chain(of_sites).chain(&self.marks).chain(&self.others).collect();
        all.sort_unstable_by_key(|entry| entry.number);
        all
    }

    /// The entries that are about no bot, no obstruction and no mark.
    pub fn other_entries(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.others.iter().map(Arc::as_ref)
    }

    /// The earliest time at which the bots' positions are known.
    pub fn start(&self) -> f64 {
        self.samples.front().map_or(self.end, |sample| sample.time)
    }

    pub fn line(&self, id: Option<LineId>) -> Option<&ScriptLine> {
        self.lines.get(id?.0 as usize).map(Arc::as_ref)
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn bots(&self) -> impl DoubleEndedIterator<Item = &BotTrack> + ExactSizeIterator + Clone {
        self.bots.values()
    }

    pub fn bot(&self, id: u64) -> Option<&BotTrack> {
        self.bots.get(&id)
    }

    /// The samples up to a time, the latest first.
    pub fn samples_before(&self, time: f64) -> impl Iterator<Item = &Sample> {
        self.samples
            .range(..self.samples.partition_point(|sample| sample.time <= time))
            .rev()
            .map(Arc::as_ref)
    }

    pub fn samples_after(&self, time: f64) -> impl Iterator<Item = &Sample> {
        self.samples.range(self.samples.partition_point(|sample| sample.time <= time)..).map(Arc::as_ref)
    }

    pub fn sample_at(&self, time: f64) -> Sample {
        match (self.samples_before(time).next(), self.samples_after(time).next()) {
            (Some(before), Some(after)) => before.towards(after, time, &self.header),
            (before, _) => before.cloned().unwrap_or_default(),
        }
    }

    pub fn sites_at(&self, time: f64) -> impl Iterator<Item = &Site> {
        let stands =
            move |track: &&SiteTrack| track.removed.as_ref().is_none_or(|removed| removed.time > time);
        self.sites.values().filter(stands).filter_map(move |track| track.last_site(time))
    }

    pub fn site(&self, id: u64) -> Option<&Site> {
        self.sites.get(&id)?.last_site(f64::INFINITY)
    }

    pub fn marks_at(&self, time: f64) -> impl Iterator<Item = &TracedMark> {
        let end = self.marks.partition_point(|entry| entry.time <= time);
        let start = self.marks.range(..end).rposition(|entry| replaces_marks(entry)).unwrap_or(0);
        self.marks.range(start..end).flat_map(|entry| match &entry.event {
            Event::Marks { marks, .. } => marks.as_slice(),
            _ => &[],
        })
    }

    fn horizon(&self) -> f64 {
        self.end - self.retention.seconds
    }

    fn add_entry(&mut self, entry: Arc<Entry>) {
        self.revision += 1;
        self.end = self.end.max(entry.time);
        let horizon = self.horizon();
        let most = self.retention.entries;
        let most_per_bot = (most / self.bots.len().max(1)).max(MIN_ENTRIES_PER_BOT);
        match (&entry.event, entry.bot) {
            (Event::Added(info), Some((id, _))) => {
                self.bots.insert(
                    id,
                    BotTrack { id, info: (**info).clone(), added: entry, entries: VecDeque::new() },
                );
            }
            (event, Some((id, _))) if let Some(track) = self.bots.get_mut(&id) => {
                if let Event::Team { new, .. } = event {
                    track.info.team.clone_from(new);
                } else if let Event::Removed = event {
                    self.removed_bots.push_back((entry.time, id));
                }
                track.entries.push_back(entry);
                while track.entries.len() > most_per_bot
                    || track.entries.len() > MIN_ENTRIES_PER_BOT && track.entries[2].time < horizon
                {
                    track.drop_oldest();
                }
                forget_removed(&mut self.bots, &mut self.removed_bots, horizon, most / MIN_ENTRIES_PER_BOT);
            }
            // A level that is read again is given the same obstructions.
            (Event::Obstructed(site), _) => {
                self.sites.entry(site.id).or_insert(SiteTrack {
                    added: entry,
                    moves: VecDeque::new(),
                    removed: None,
                });
            }
            (Event::Moved(site), _) => {
                let most_per_site = (most / self.sites.len().max(1)).max(1);
                let Some(SiteTrack { moves, .. }) = self.sites.get_mut(&site.id) else { return };
                moves.push_back(entry);
                while moves.len() > most_per_site || moves.get(1).is_some_and(|next| next.time < horizon) {
                    moves.pop_front();
                }
            }
            (&Event::Unobstructed(id), _) => {
                self.removed_sites.push_back((entry.time, id));
                self.sites.entry(id).and_modify(|track| track.removed = Some(entry));
                forget_removed(&mut self.sites, &mut self.removed_sites, horizon, most);
            }
            (&Event::Marks { replaces, .. }, _) => {
                self.marks.push_back(entry);
                if replaces {
                    let old = self.marks.partition_point(|entry| entry.time < horizon);
                    let gone = self.marks.range(..old).rposition(|entry| replaces_marks(entry));
                    self.marks.drain(..gone.unwrap_or(0));
                }
            }
            (event, _) => {
                if let Event::LevelChanged = event {
                    self.level_time = Some(entry.time);
                }
                self.others.push_back(entry);
                while self.others.len() > most
                    || self.others.front().is_some_and(|first| first.time < horizon)
                {
                    self.others.pop_front();
                }
            }
        }
    }

    fn add_sample(&mut self, sample: Arc<Sample>) {
        self.end = self.end.max(sample.time);
        let size = |sample: &Sample| 1 + sample.bots.len() + 2 * sample.parts.len();
        // A second sample of one time has what scripts did after the first.
        while let Some(replaced) = self.samples.pop_back_if(|last| last.time >= sample.time) {
            self.pose_count -= size(&replaced);
        }
        self.pose_count += size(&sample);
        self.samples.push_back(sample);
        let horizon = self.horizon();
        while let Some(oldest) =
            self.samples.pop_front_if(|first| first.time < horizon || self.pose_count > self.retention.poses)
        {
            self.pose_count -= size(&oldest);
        }
    }
}

fn replaces_marks(entry: &Entry) -> bool {
    matches!(entry.event, Event::Marks { replaces: true, .. })
}

/// Forgets what was removed before the `horizon`, and all but the `most` that were removed last.
fn forget_removed<T>(
    all: &mut BTreeMap<u64, T>,
    removed: &mut VecDeque<(f64, u64)>,
    horizon: f64,
    most: usize,
) {
    while let Some(&(time, id)) = removed.front()
        && (time < horizon || removed.len() > most)
    {
        removed.pop_front();
        all.remove(&id);
    }
}
