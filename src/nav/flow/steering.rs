//! Choosing a beacon for each cell of a sector, from the cheapest cell to the dearest.

use super::beacon::{Beacon, Lookout, TOLERANCE};
use super::integration::{AREA, Prices, Totals, beside};
use super::sectors::SectorId;
use super::sheet::{Edge, Exit};
use super::sight::Sight;
use crate::geometry::{NEIGHBOURS, Vec2};
use crate::nav::grid::zones::{Cell, Station};

const UNSET: u16 = u16::MAX;

/// The beacons, and which of them each cell has.
pub fn choose(
    lookout: &Lookout,
    sector: SectorId,
    prices: &Prices,
    edge: &Edge,
) -> (Vec<Beacon>, [u16; AREA]) {
    let totals = &prices.integrate(edge.exits.iter().map(|exit| (exit.from, exit.total)));
    let mut order: Vec<_> = (0..AREA).filter(|&own| prices.is_open(own)).collect();
    order.sort_by_key(|&own| totals[own].to_bits());
    let attempt = |is_strict| {
        let (beacons, choices, offers) = (Vec::new(), [UNSET; AREA], Vec::new());
        let mut steering =
            Steering { lookout, sector, prices, edge, totals, is_strict, beacons, choices, offers };
        order.iter().for_each(|&own| steering.settle(own));
        steering
    };
    // Totals are bent towards the gates, so a straight line may go a little uphill. That is allowed,
    // unless it leaves two cells sending bots to each other.
    let lenient =
        Some(attempt(false)).filter(|steering| !order.iter().any(|&own| steering.is_sent_back(own)));
    let Steering { mut beacons, choices, .. } = lenient.unwrap_or_else(|| attempt(true));
    beacons.shrink_to_fit();
    (beacons, choices)
}

#[derive(Clone, Copy)]
struct Offer {
    choice: u16,
    /// Whether the cell is known to see it, with no line cast.
    is_seen: bool,
    cost: f64,
}

struct Steering<'a> {
    lookout: &'a Lookout<'a>,
    sector: SectorId,
    prices: &'a Prices,
    edge: &'a Edge,
    totals: &'a Totals,
    /// Whether every line has to start downhill.
    is_strict: bool,
    beacons: Vec<Beacon>,
    choices: [u16; AREA],
    offers: Vec<Offer>,
}

impl Steering<'_> {
    /// Takes the cheapest beacon in sight, of the goals and its neighbours'. Failing any that is as
    /// good as the way downhill, it makes a new one on that way.
    fn settle(&mut self, own: usize) {
        let (cell, price) = (self.sector.cell(own), self.prices.0[own]);
        let mut around =
            NEIGHBOURS.iter().map(|&way| self.choices[beside(own, way)]).filter(|&choice| choice != UNSET);
        let is_plain = !self.is_strict && self.edge.sight.len() <= 1;
        if let Some(only) = around.next().filter(|&first| is_plain && around.all(|choice| choice == first))
            && self.is_flanked(own, only)
            && self
                .edge
                .sight
                .iter()
                .all(|(_, view)| view[own] != Sight::Clear || self.beacon(only).is_goal())
        {
            return self.choices[own] = only;
        }

        let (next, onward) =
            match (self.prices.downhill(self.totals, own), Exit::best_from(&self.edge.exits, own)) {
                (Some(next), _) => (self.sector.cell(next), self.choices[next]),
                (None, Some(exit)) => (exit.cell, self.add(exit.beacon)),
                (None, None) => return,
            };
        self.gather_offers(own, onward, next == cell);
        let (way, step) = (self.beacon(onward), Station::from(cell).at.distance(Station::from(next).at));
        let most = (step * price + self.lookout.cost(next, &way)) * (1.0 + TOLERANCE);
        let serves = |offer: &&Offer| {
            let beacon = self.beacon(offer.choice);
            let is_ahead = || beacon.at.cell() != cell && self.lookout.sees(cell, beacon.at);
            offer.cost <= most && self.is_allowed(own, next, &beacon) && (offer.is_seen || is_ahead())
        };
        self.choices[own] = match self.offers.iter().find(serves) {
            Some(offer) => offer.choice,
            None if next == cell => onward,
            None => {
                let corner = Some(self.lookout.short_of(cell, next, way))
                    .filter(|new| self.is_allowed(own, next, new));
                self.add(corner.unwrap_or(Beacon {
                    at: next.into(),
                    rest: self.lookout.cost(next, &way),
                    ..way
                }))
            }
        };
    }

    fn gather_offers(&mut self, own: usize, onward: u16, is_own: bool) {
        self.offers.clear();
        for (goal, _) in self.edge.sight.iter().filter(|(_, view)| view[own] == Sight::Clear) {
            let choice = self.add(*goal);
            self.offer(own, choice, true);
        }
        for choice in [onward].into_iter().chain(NEIGHBOURS.map(|way| self.choices[beside(own, way)])) {
            if choice != UNSET && self.offers.iter().all(|offer| offer.choice != choice) {
                self.offer(own, choice, choice == onward && is_own || self.is_flanked(own, choice));
            }
        }
        self.offers.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    }

    fn offer(&mut self, own: usize, choice: u16, is_seen: bool) {
        // Of beacons on one line, the farthest is to win.
        let price = self.prices.0[own] * (1.0 - TOLERANCE);
        let cost = self.beacon(choice).cost_from(Station::from(self.sector.cell(own)).at, price);
        self.offers.push(Offer { choice, is_seen, cost });
    }

    fn beacon(&self, choice: u16) -> Beacon {
        self.beacons[usize::from(choice)]
    }

    fn add(&mut self, beacon: Beacon) -> u16 {
        let known = self.beacons.iter().position(|known| *known == beacon);
        known.unwrap_or_else(|| {
            self.beacons.push(beacon);
            self.beacons.len() - 1
        }) as u16
    }

    fn first_steps(&self, own: usize, beacon: &Beacon) -> impl Iterator<Item = usize> + use<> {
        self.lookout.first_steps(self.sector.cell(own), beacon.at.at).map(move |side| beside(own, side))
    }

    /// A cell sees a beacon if the neighbours on either side of the line to it do.
    fn is_flanked(&self, own: usize, choice: u16) -> bool {
        let beacon = self.beacon(choice);
        let agrees = |next: usize| self.choices[next] == choice && self.prices.0[next] == self.prices.0[own];
        self.first_steps(own, &beacon).map(agrees).reduce(|a, b| a && b).unwrap_or(false)
    }

    fn is_allowed(&self, own: usize, next: Cell, beacon: &Beacon) -> bool {
        let is_downhill = |step: usize| !self.prices.is_open(step) || self.totals[step] < self.totals[own];
        let is_in_sight =
            matches!(&self.edge.sight[..], [(goal, view)] if goal == beacon && view[own] == Sight::Clear);
        !self.is_strict
            || is_in_sight
            || beacon.at.cell() == next
            || self.first_steps(own, beacon).all(is_downhill)
    }

    fn is_sent_back(&self, own: usize) -> bool {
        let heading = |own: usize| -> Vec2 {
            self.beacon(self.choices[own]).at.at - Station::from(self.sector.cell(own)).at
        };
        self.first_steps(own, &self.beacon(self.choices[own])).any(|next| {
            self.prices.is_open(next)
                && self.choices[next] != self.choices[own]
                && self.totals[next] >= self.totals[own]
                && heading(next).dot(heading(own)) < 0.0
        })
    }
}
