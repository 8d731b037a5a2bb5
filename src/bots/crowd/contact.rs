//! What the bots that one overlaps do to it.

use std::f64::consts::TAU;

use rayon::prelude::*;

use super::{BATCH, Crowd, Member, Role};
use crate::geometry::Vec2;

/// The share of an overlap that is undone in a tick. Much more, and a packed crowd would shake.
const STIFFNESS: f64 = 0.5;
/// At this share of overlap with one straight ahead, a bot is down to its least pace.
const BRAKING: f64 = 0.25;
const LEAST_PACE: f64 = 0.12;
/// The share of its stride that a bot steps aside for one that it meets head on.
const SIDESTEP: f64 = 0.7;

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub push: Vec2,
    /// The share of its speed at which it can go on.
    pub pace: f64,
    /// Whether it touches a bot that pushes it; one of its own gathering; one of those that stands.
    pub is_jostled: bool,
    pub is_in_company: bool,
    pub meets_arrivals: bool,
    /// The latest of theirs.
    pub hope: u32,
}

impl Default for Contact {
    fn default() -> Self {
        Self {
            push: Vec2::ZERO,
            pace: 1.0,
            is_jostled: false,
            is_in_company: false,
            meets_arrivals: false,
            hope: 0,
        }
    }
}

impl Crowd {
    /// Works out the contacts of all that move, and gives the standing bots that they lean on. That is
    /// done in order of place, in which a large crowd's neighbours stay in the processor's cache.
    pub fn press(&mut self, count: usize, are_level: impl Fn(&Member, &Member) -> bool + Sync) -> Vec<u32> {
        let press = |batch: &[Member]| {
            let (mut touched, mut leant_on) = (Vec::new(), Vec::new());
            for member in batch {
                let contact = self.contact(member, |other| are_level(member, other), &mut leant_on);
                touched.extend(contact.is_jostled.then_some((member.slot, contact)));
            }
            (touched, leant_on)
        };
        let batches: Vec<_> = self.moving.tiers().flat_map(|tier| tier.chunks(BATCH)).collect();
        let (touched, leant_on): (Vec<_>, Vec<_>) = batches.into_par_iter().map(press).unzip();
        self.contacts.resize(count, Contact::default());
        let stale = std::mem::replace(&mut self.touched, touched.concat()).into_iter();
        stale
            .filter(|&(slot, _)| (slot as usize) < count)
            .for_each(|(slot, _)| self.contacts[slot as usize] = Contact::default());
        self.touched.iter().for_each(|&(slot, contact)| self.contacts[slot as usize] = contact);
        leant_on.concat()
    }

    /// As [`Self::press`] found it.
    #[inline]
    pub fn contact_of(&self, mover: &Member) -> Contact {
        self.contacts[mover.slot as usize]
    }

    /// Adds the standing bots that it leans on to `leant_on`. `is_level` says whether another is on its floor.
    #[inline]
    pub fn contact(
        &self,
        member: &Member,
        is_level: impl Fn(&Member) -> bool,
        leant_on: &mut Vec<u32>,
    ) -> Contact {
        let mut contact = Contact::default();
        if !self.pushing || member.radius == 0.0 || matches!(member.role, Role::Absent | Role::Firm) {
            return contact;
        }
        let (turn, mut count) = (member.slot as usize * 7919 + self.tick as usize * 31, 0);
        let mut stride = member.stride;
        let mut meet = |other: &Member| {
            let pushes = match (member.role.is_moving(), other.role.is_moving()) {
                (true, false) => !other.blocks(member.gathering),
                (false, true) => !member.blocks(other.gathering),
                _ => true,
            };
            if pushes && is_level(other) {
                (count, stride) = (count + 1, stride.max(other.stride));
                leant_on.extend(other.role.is_standing().then_some(other.slot));
                contact.add(member, other);
            }
        };
        if member.role != Role::Standing || member.gathering.is_some() {
            self.moving.touching(member, turn, &mut meet);
        }
        self.standing.touching(member, turn, &mut meet);
        contact.is_jostled = count > 0;
        if count > 6 {
            contact.push *= 6.0 / f64::from(count);
        }
        contact.push = contact.push.clamp_length_max(1.5 * f64::from(stride));
        contact
    }
}

impl Contact {
    #[inline]
    fn add(&mut self, member: &Member, other: &Member) {
        let (offset, reach) = ((member.pos - other.pos).truncate(), member.radius + other.radius);
        let distance = offset.length();
        let away = if distance > reach * 1e-6 { offset / distance } else { parting(member.slot, other.slot) };
        let weight = if other.role == Role::Firm { f32::MAX } else { other.weight };
        let share = f64::from(weight / (member.weight + weight));
        self.push += away * ((reach - distance) * STIFFNESS * share);

        let (ahead, depth) = (-away.dot(member.heading), 1.0 - distance / reach);
        if ahead > 0.0 && other.role.is_moving() {
            self.pace = self.pace.min(1.0 - ahead * depth * 2.0 * share / BRAKING).max(LEAST_PACE);
            if member.heading.dot(other.heading) < -0.3 {
                self.push +=
                    aside(member.heading, away) * (ahead * SIDESTEP * share * 2.0 * f64::from(member.stride));
            }
        } else if !member.role.is_moving() && away.dot(other.heading) > 0.0 {
            // Pushed only from behind, it would be carried along.
            self.push +=
                aside(other.heading, away) * (depth.min(0.25) * 4.0 * share * f64::from(other.stride));
        }
        self.hope = self.hope.max(other.hope);
        let is_own = member.gathering.is_some() && member.gathering == other.gathering;
        self.is_in_company |= is_own;
        self.meets_arrivals |= is_own && other.role.is_standing();
    }
}

/// Across a heading: towards `away` if that clearly leans one way, and else by a rule that all keep.
#[inline]
fn aside(heading: Vec2, away: Vec2) -> Vec2 {
    if heading.perp_dot(away) < -0.35 { -heading.perp() } else { heading.perp() }
}

/// Opposite ways for two bots on one spot.
fn parting(own: u32, other: u32) -> Vec2 {
    let seed = u64::from(own.min(other)) << 32 | u64::from(own.max(other));
    Vec2::from_angle(fastrand::Rng::with_seed(seed).f64() * TAU) * if own < other { 1.0 } else { -1.0 }
}
