//! The one judge of whether a bot is stuck. It goes by how far the bot still has to go.

use super::crowd::{Agent, Crowd, Steering};

/// Seconds for which a bot may be held up, while neither it nor any that holds it up gets nearer than ever before.
const MAX_JAM_SECONDS: f64 = 8.0;
/// Seconds that a bot may lose without getting nearer than ever before, however well the others do.
const MAX_LOST_SECONDS: f32 = 120.0;
/// Seconds without getting nearer than ever before, after which a bot pushes twice as hard, and looks for a way past a queue.
pub const PATIENCE_SECONDS: f32 = 10.0;
/// The most that a bot's weight is multiplied by, so that it never shoves a far heavier one aside.
const MAX_IMPATIENCE: f32 = 200.0;
/// In half widths, the gain over which impatience fades. If one step ended it, a bot would lose its place in a crush.
const CALMING_DISTANCE: f64 = 16.0;
/// Seconds lost after which a bot reports that it is held up.
const HOLD_UP_SECONDS: f32 = 3.0;
/// What a failed leg counts as, so that the seventh in a row is the last.
const FAILURE_SECONDS: f32 = 18.0;
/// Seconds without a gain, from which on the time counts as lost.
const GRACE_SECONDS: f64 = 0.5;
/// In half widths: the least gain that counts, and how far a bot must be set back for the way back to be a gain.
const MIN_GAIN: f64 = 0.5;
const MIN_SETBACK: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    None,
    /// There is a new way, or the goal has moved. That the length differs is no gain and no loss.
    NewWay,
    /// The same, but the way is new because the last one failed.
    Failure,
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// How far the goal is now, was at the last gain, and has been at the least.
    pub left: f64,
    mark: f64,
    best: f64,
    /// While the bot has no plan that ends at its goal, what `best` was on the last that did.
    best_to_goal: Option<f64>,
    gain_tick: u32,
    /// The last tick in which `best` fell, for this bot or any that holds it up; and the seconds lost since then.
    pub queue_tick: u32,
    jam_seconds: f32,
    /// Both since the bot's own `best` last fell.
    lost_seconds: f32,
    pub failures: u8,
    is_hold_up_reported: bool,
    /// As `lost_seconds`, with the time spent in queues; but a gain only lessens it.
    waited_seconds: f32,
    change: Change,
}

impl Progress {
    pub fn new(now: u32) -> Self {
        let change = Change::NewWay;
        Self {
            left: 0.0,
            mark: 0.0,
            best: 0.0,
            best_to_goal: Some(f64::INFINITY),
            gain_tick: now,
            queue_tick: now,
            jam_seconds: 0.0,
            lost_seconds: 0.0,
            waited_seconds: 0.0,
            failures: 0,
            is_hold_up_reported: false,
            change,
        }
    }

    /// Notes a new plan. One that `stops_short`, such as a detour, has lengths that say nothing of the goal.
    pub fn change_plan(&mut self, stops_short: bool) {
        if stops_short {
            self.best_to_goal.get_or_insert(self.best);
        } else if let Some(best) = self.best_to_goal.take()
            && self.change == Change::Failure
        {
            self.best = best;
        }
        self.change_way();
    }

    pub fn change_way(&mut self) {
        if self.change == Change::None {
            self.change = Change::NewWay;
        }
    }

    /// Notes that the bot has given up on a queue, and so gets its full time for the way round.
    pub fn start_afresh(&mut self) {
        self.lost_seconds = 0.0;
    }

    pub fn fail_leg(&mut self) {
        self.failures = self.failures.saturating_add(1);
        self.change = Change::Failure;
    }

    /// Call this in each tick on the way. `left` is a cost, of which each unit of length here has `rate`.
    #[inline]
    pub fn update(&mut self, left: f64, rate: f64, half_width: f64, agent: &Agent, crowd: &Crowd) {
        match std::mem::replace(&mut self.change, Change::None) {
            Change::None => {}
            // A way that is made afresh but is the same would lose or gain a little each time.
            Change::NewWay if (left - self.left).abs() < rate * 2.0 * f64::from(agent.stride) => {}
            Change::NewWay => {
                (self.mark, self.best) = (self.mark + left - self.left, self.best + left - self.left)
            }
            Change::Failure => self.mark = left,
        }
        self.left = left;
        let half_width = half_width.max(agent.radius);
        let min_gain =
            rate * (MIN_GAIN * half_width).min(f64::from(agent.stride) * GRACE_SECONDS / crowd.tick / 2.0);
        if left < self.mark - min_gain {
            (self.mark, self.gain_tick) = (left, crowd.now);
            if left < self.best - min_gain {
                let calming = (self.best - left) / (rate * CALMING_DISTANCE * half_width);
                self.waited_seconds *= (1.0 - calming as f32).max(0.0);
                (self.best, self.lost_seconds, self.failures) = (left, 0.0, 0);
                self.is_hold_up_reported = false;
                self.suspend(crowd);
            }
        } else {
            self.mark = self.mark.max(left - rate * MIN_SETBACK * half_width);
            self.lose_tick(crowd);
        }
    }

    /// Call this in each tick in which the bot has no way to go by.
    #[inline]
    pub fn lose_tick(&mut self, crowd: &Crowd) {
        if self.seconds_held(crowd) > GRACE_SECONDS {
            self.lost_seconds += crowd.tick as f32;
            self.waited_seconds += crowd.tick as f32;
            self.jam_seconds += crowd.tick as f32;
        }
    }

    /// Notes how the bots that hold this one up are getting on.
    #[inline]
    pub fn note_neighbors(&mut self, steering: &Steering, crowd: &Crowd) {
        if steering.last_progress_tick > self.queue_tick {
            self.queue_tick = steering.last_progress_tick;
            self.jam_seconds = self.jam_seconds.min(crowd.seconds_since(self.queue_tick) as f32);
        } else if steering.is_getting_on && self.seconds_held(crowd) > GRACE_SECONDS {
            self.jam_seconds -= crowd.tick as f32;
        }
    }

    /// Notes a wait that is no jam, such as for a lift or a plan.
    #[inline]
    pub fn excuse(&mut self) {
        self.jam_seconds = 0.0;
    }

    /// Notes a wait that is sure to end, and so loses the bot nothing.
    #[inline]
    pub fn suspend(&mut self, crowd: &Crowd) {
        (self.gain_tick, self.queue_tick, self.jam_seconds) = (crowd.now, crowd.now, 0.0);
    }

    /// Seconds since the bot itself last gained ground.
    #[inline]
    pub fn seconds_held(&self, crowd: &Crowd) -> f64 {
        crowd.seconds_since(self.gain_tick)
    }

    #[inline]
    pub fn seconds_jammed(&self) -> f64 {
        f64::from(self.jam_seconds) + GRACE_SECONDS
    }

    /// Notes a tick at the head of a queue. That loses the bot nothing, but tries its patience.
    #[inline]
    pub fn queue(&mut self, crowd: &Crowd) {
        self.suspend(crowd);
        self.waited_seconds += crowd.tick as f32;
    }

    #[inline]
    pub fn is_out_of_patience(&self) -> bool {
        self.waited_seconds > PATIENCE_SECONDS
    }

    /// How many times as hard as at first the bot pushes, so that none is left behind in a crush.
    #[inline]
    pub fn impatience(&self) -> f32 {
        (1.0 + (self.waited_seconds / PATIENCE_SECONDS).powi(3)).min(MAX_IMPATIENCE)
    }

    /// True once for each spell in which the bot loses time with no leg failing.
    #[inline]
    pub fn take_hold_up(&mut self) -> bool {
        self.lost_seconds > HOLD_UP_SECONDS
            && self.failures == 0
            && !std::mem::replace(&mut self.is_hold_up_reported, true)
    }

    #[inline]
    pub fn is_stuck(&self) -> bool {
        self.seconds_jammed() > MAX_JAM_SECONDS
            || self.lost_seconds + f32::from(self.failures) * FAILURE_SECONDS > MAX_LOST_SECONDS
    }
}
