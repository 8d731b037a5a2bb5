//! Slicing a level by height, so that few floors hide others.

use std::ops::Range;

use crate::geometry::Vec3;

const MAX_CUTS: usize = 3;
/// A cut must uncover at least this share of the floor to be worth a panel.
const MIN_UNCOVERED_SHARE: f64 = 0.04;

/// The heights of each storey, lowest first. A cut keeps `clearance` below the floor above it.
pub fn split(floor: &[Vec3], clearance: f64) -> Vec<Range<f64>> {
    let mut sorted = floor.to_vec();
    sorted.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)).then(a.z.total_cmp(&b.z)));
    let stacked = sorted.windows(2).filter(|pair| pair[0].truncate() == pair[1].truncate());
    let mut hidden: Vec<_> =
        stacked.map(|pair| pair[0].z..pair[1].z - clearance).filter(|gap| !gap.is_empty()).collect();

    let mut cuts = vec![f64::NEG_INFINITY, f64::INFINITY];
    for _ in 0..MAX_CUTS {
        let Some((cut, uncovered)) = best_cut(&hidden) else { break };
        if (uncovered as f64) < MIN_UNCOVERED_SHARE * floor.len() as f64 {
            break;
        }
        hidden.retain(|gap| !(gap.start < cut && cut <= gap.end));
        cuts.push(cut);
    }
    cuts.sort_by(f64::total_cmp);
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// The height that lies in the most gaps, and how many that is.
fn best_cut(gaps: &[Range<f64>]) -> Option<(f64, i64)> {
    let mut edges: Vec<_> = gaps.iter().flat_map(|gap| [(gap.start, 1), (gap.end, -1)]).collect();
    edges.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let counts = edges.into_iter().scan(0, |open, (height, change)| {
        let before = *open;
        *open += change;
        Some((height, before))
    });
    counts.max_by_key(|&(_, count)| count)
}
