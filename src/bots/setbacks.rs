//! What has gone wrong on a journey, which shapes the next plan and says when to give up.

use crate::body::Blocked;
use crate::waypoints::{Pair, RouterOptions};

/// A link is avoided, for the rest of the order, once it has failed this often.
const TRIES_PER_LINK: usize = 2;
/// If getting onto or off the graph fails more often than this, only the nearest waypoints are used.
const TRIES_WITH_ALL_ENDS: u32 = 2;
/// A route shows progress if it is this much cheaper than any before it.
const MIN_GAIN_SECONDS: f64 = 1.0;

#[derive(Clone, Default)]
pub struct Setbacks {
    /// The order's options, made stricter by each setback.
    pub options: RouterOptions,
    pub last_blockage: Option<Blocked>,
    pub has_flow_failed: bool,
    /// Time spent waiting to plan, since a search last gave a route.
    pub seconds_without_plan: f64,
    /// The cost of the cheapest route so far, in seconds.
    pub best_cost: f64,
    /// Setbacks since `best_cost` last fell.
    pub count: u32,
    failed_links: Vec<Pair>,
}

impl Setbacks {
    pub fn new(options: &RouterOptions) -> Self {
        let options = RouterOptions { skip_needless_chain: true, ..options.clone() };
        Self { options, best_cost: f64::INFINITY, ..Self::default() }
    }

    /// Records a stage that failed, so that the next plan differs.
    pub fn record(&mut self, blockage: Blocked, link: Option<Pair>) {
        self.last_blockage = Some(blockage);
        self.count += 1;
        self.options.cut = Some(false);
        if let Some(link) = link {
            self.failed_links.push(link);
            if self.failed_links.iter().filter(|&&failed| failed == link).count() >= TRIES_PER_LINK {
                self.options.avoid.links.insert(link);
            }
        } else if self.count > TRIES_WITH_ALL_ENDS {
            self.options.ends = Some(1);
        }
    }

    /// A route that shows progress clears the count.
    pub fn record_route(&mut self, seconds: f64) {
        if seconds < self.best_cost - MIN_GAIN_SECONDS {
            self.best_cost = seconds;
            self.count = 0;
        }
    }
}
