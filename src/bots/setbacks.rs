//! What has gone wrong on a journey, which shapes the next plan.

use crate::body::Blocked;
use crate::waypoints::{Pair, RouterOptions};

/// A link is avoided, for the rest of the order, once it has failed this often.
const TRIES_PER_LINK: usize = 2;
/// If getting onto or off the graph fails more often than this in a row, only the nearest waypoints are used.
const TRIES_WITH_ALL_ENDS: u8 = 2;

#[derive(Clone, Default)]
pub struct Setbacks {
    /// The order's options, made stricter by each setback.
    pub options: RouterOptions,
    pub last_blockage: Option<Blocked>,
    pub has_flow_failed: bool,
    /// The tick of the last search for a way round standing bots, and whether it found one.
    pub last_detour: Option<(u32, bool)>,
    failed_links: Vec<Pair>,
}

impl Setbacks {
    pub fn new(options: &RouterOptions) -> Self {
        Self { options: RouterOptions { skip_needless_chain: true, ..options.clone() }, ..Self::default() }
    }

    /// Records a stage that failed, which makes so many `failures` in a row, so that the next plan differs.
    pub fn record(&mut self, blockage: Blocked, link: Option<Pair>, failures: u8) {
        self.last_blockage = Some(blockage);
        self.options.cut = Some(false);
        if let Some(link) = link {
            self.failed_links.push(link);
            if self.failed_links.iter().filter(|&&failed| failed == link).count() >= TRIES_PER_LINK {
                self.options.avoid.links.insert(link);
            }
        } else if failures > TRIES_WITH_ALL_ENDS {
            self.options.ends = Some(1);
        }
    }
}
