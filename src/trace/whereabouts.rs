//! Where the bots of a trace went, and where they waited.

use std::collections::BTreeMap;

use super::sample::is_travelled;
use super::store::Trace;
use crate::bots::Hindrance;
use crate::geometry::Vec3;

/// In body widths: how far a bot goes for its trail to get another point, and the side of the cells that waits are summed in.
const TRAIL_STEP: f64 = 0.5;
const WAIT_CELL: f64 = 3.0;
/// A stand that is shorter than this many seconds is only a turn or a start.
const MIN_WAIT_SECONDS: f64 = 0.5;

#[derive(Default)]
pub struct Whereabouts {
    /// A bot's id, and an unbroken stretch of its way.
    pub trails: Vec<(u64, Vec<Vec3>)>,
    /// A place where bots stood though they had an order, and for how many seconds in all.
    pub waits: Vec<(Vec3, f64)>,
}

#[derive(Default)]
struct Walk {
    trail: Vec<Vec3>,
    last_seen: Option<(Vec3, f64)>,
    seconds_stood: f64,
}

impl Whereabouts {
    /// Of one bot or of all, between two times.
    pub fn new(trace: &Trace, bot: Option<u64>, [from, to]: [f64; 2]) -> Self {
        let header = &trace.header;
        let mut walks = BTreeMap::<u32, Walk>::new();
        let mut trails = Vec::new();
        let mut cells = BTreeMap::<[i64; 3], (Vec3, f64)>::new();
        for sample in trace.samples_after(from.next_down()).take_while(|sample| sample.time <= to) {
            let poses =
                bot.map_or(&sample.bots[..], |id| sample.bot(id as u32).map_or(&[], std::slice::from_ref));
            for pose in poses {
                let (walk, pos) = (walks.entry(pose.id).or_default(), header.pos(pose.pos));
                let (last, last_time) =
                    walk.last_seen.replace((pos, sample.time)).unwrap_or((pos, sample.time));
                let seconds = sample.time - last_time;
                if !is_travelled(last, pos, seconds, header) {
                    trails.push((pose.id.into(), std::mem::take(&mut walk.trail)));
                }
                if walk.trail.last().is_none_or(|end| end.distance(pos) >= TRAIL_STEP * header.body_width) {
                    walk.trail.push(pos);
                }
                // A rider stands, but is carried on.
                let is_carried = pose.hindrance == Some(Hindrance::Fixture) && last != pos;
                walk.seconds_stood =
                    if pose.hindrance.is_some() && !is_carried { walk.seconds_stood + seconds } else { 0.0 };
                if walk.seconds_stood >= MIN_WAIT_SECONDS {
                    let cell = (pos / (WAIT_CELL * header.body_width)).floor().as_i64vec3().to_array();
                    let (weighted, total) = cells.entry(cell).or_default();
                    *weighted += pos * seconds;
                    *total += seconds;
                }
            }
        }
        trails.extend(walks.into_iter().map(|(id, walk)| (id.into(), walk.trail)));
        trails.retain(|(_, trail)| trail.len() > 1);
        let waits = cells
            .into_values()
            .filter(|&(_, total)| total > 0.0)
            .map(|(weighted, total)| (weighted / total, total));
        Self { trails, waits: waits.collect() }
    }

    pub fn point_count(&self) -> usize {
        self.trails.iter().map(|(_, trail)| trail.len()).sum()
    }
}
