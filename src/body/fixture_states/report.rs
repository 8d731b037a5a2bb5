//! A mover that a game works. Only its poses are known, so its progress and its phase are inferred from those.

use crate::level::{Motion, Part, Pose};

/// A game may move its movers less often than it steps its bots, so one counts as still only after these seconds.
const STILL_SECONDS: f64 = 0.11;
/// A looped motion is matched at this many progresses.
const SAMPLES: u32 = 256;

#[derive(Clone)]
pub struct Report {
    /// For each part, once the game has named it.
    pub poses: Vec<Option<Pose>>,
    pub last_poses: Vec<Option<Pose>>,
    /// Whether no tick has seen the last change.
    is_fresh: bool,
    seconds_still: f64,
}

impl Report {
    pub fn new(parts: usize) -> Self {
        Self {
            poses: vec![None; parts],
            last_poses: vec![None; parts],
            is_fresh: false,
            seconds_still: f64::INFINITY,
        }
    }

    pub fn is_still(&self) -> bool {
        self.seconds_still > STILL_SECONDS
    }

    /// Takes a part's pose, `seconds` after its last. Gives that last one.
    pub fn set(&mut self, part: usize, pose: Pose, seconds: f64) -> Pose {
        let last = self.poses[part].replace(pose).unwrap_or(pose);
        self.last_poses[part].get_or_insert(pose);
        self.is_fresh |= pose != last;
        // The parts move as one, so the first that has been named speaks for all.
        if self.poses.iter().position(Option::is_some) == Some(part) {
            self.seconds_still = if pose == last { self.seconds_still + seconds } else { 0.0 };
        }
        last
    }

    /// Begins a tick. True if it is the first since a part moved, in which riders are carried along.
    pub fn advance(&mut self) -> bool {
        if !self.is_fresh {
            self.last_poses.clone_from(&self.poses);
        }
        std::mem::take(&mut self.is_fresh)
    }
}

/// The progress at which a part has a pose. A looped motion may have it twice, so `last` is the pose from a progress of `change` before.
pub fn progress_at(part: &Part, pose: Pose, last: Pose, change: f64) -> f64 {
    let share = |moved: f64, whole: f64| if whole > 0.0 { (moved / whole).min(1.0) } else { 0.0 };
    match part.motion {
        Motion::Slide(travel) => share(pose.offset.length(), travel.length()),
        Motion::Turn(rotation) | Motion::Swing(rotation) => {
            share(pose.rotation.angle_between(Pose::default().rotation), rotation.length())
        }
        Motion::Path(_) | Motion::Wave { .. } => {
            let miss = |progress: f64, pose: Pose| {
                part.motion.pose(progress.rem_euclid(1.0)).offset.distance(pose.offset)
            };
            let samples = (0..SAMPLES).map(|sample| f64::from(sample) / f64::from(SAMPLES));
            samples.min_by_key(|&it| (miss(it, pose) + miss(it - change, last)).to_bits()).unwrap_or(0.0)
        }
    }
}
