//! Sending a group in formation.

use super::options::RouteOptions;
use super::routing::{self, RouteRequest};
use crate::app::error::Error;
use crate::bots::{
    AlongKind, Bot, BotId, File, Formation, Goal, Layout, March, Marcher, Member, Order, Status, Via,
    price_steps,
};
use crate::geometry::{Vec2, Vec3};
use crate::nav::grid::ZonedPos;
use crate::waypoints::{Route, RouterOptions};
use crate::world::World;

/// The least time between two checks of a march's way.
const CHECK_SECONDS: f64 = 0.25;

/// Gives each bot's order number, as [`super::bots::order`] does. `None` if no route takes the whole group to the goal, so that each
/// member had better try for itself. With `may_stay`, a group that has arrived by this very order is left alone.
pub fn march(
    world: &mut World,
    ids: &[BotId],
    order: &Order,
    mut formation: Formation,
    may_stay: bool,
) -> Result<Option<Vec<Option<u64>>>, Error> {
    if order.follows_bot() {
        return Err(Error::InvalidRequest(
            "a formation cannot follow a bot; give it the bot's position".into(),
        ));
    }
    // A route is sampled at the spacing.
    formation.spacing = formation.spacing.max(world.classes[0].class().size() / 4.0);
    let is_repeat = |march: &&March| {
        let has_order = |it: &Marcher| it.bot(|id| world.bot(id)).is_some();
        (&march.order, &march.formation) == (order, &formation)
            && march.marchers.iter().map(|it| it.id).eq(ids.iter().copied())
            && march.marchers.iter().all(has_order)
            && (may_stay || !march.has_arrived(|id| world.bot(id)))
    };
    if let Some(march) = world.marches().iter().find(is_repeat) {
        return Ok(Some(march.marchers.iter().map(|it| Some(it.order)).collect()));
    }

    let Some(Layout { files, gaps }) = lay_out(world, ids, order, &formation)? else { return Ok(None) };
    let mut marchers = Vec::with_capacity(ids.len());
    for (&id, file) in ids.iter().zip(files) {
        let own = Order {
            goal: Goal::Position(file.points[file.points.len() - 1].into()),
            within: None,
            beyond: None,
            via: order.via.filter(|&via| via != Via::Flow),
            along: file.points.as_slice().into(),
            along_kind: AlongKind::File,
            ..order.clone()
        };
        marchers
            .extend(world.give_order(id, own).and_then(|number| marcher(world, id, number, order, &file)));
    }
    let numbers = marchers.iter().map(|it| Some(it.order)).collect();
    let checked = (revisions(world, order), world.time());
    world.add_march(March { order: order.clone(), formation, checked, marchers, gaps, center: None });
    Ok(Some(numbers))
}

/// Lays out anew each march whose way has been barred or has grown dear, so that the group turns aside as one.
pub fn revise_marches(world: &mut World) {
    for index in 0..world.marches().len() {
        let March { order, checked: (known, time), .. } = &world.marches()[index];
        if world.time() >= time + CHECK_SECONDS
            && let now = revisions(world, order)
            && now != *known
        {
            world.marches_mut()[index].checked = (now, world.time());
            if let Some(march) = revised(world, index) {
                world.marches_mut()[index] = march;
            }
        }
    }
}

/// `None` if the march goes on as it is. Each member can still find its own way round.
fn revised(world: &mut World, index: usize) -> Option<March> {
    let march = &world.marches()[index];
    let members = march
        .marchers
        .iter()
        .filter_map(|it| Some((it, it.bot(|id| world.bot(id)).filter(|bot| bot.is_alive())?)));
    let is_spoilt = |(marcher, bot): (&Marcher, &Bot)| {
        world.bot_class_index(marcher.id).is_some_and(|class| {
            let router = world.classes[class].router();
            marcher.is_spoilt(bot, &router.nav.mesh, &router.costs(&march.order.routing))
        })
    };
    if !members.clone().any(is_spoilt)
        || members.clone().any(|(_, bot)| bot.status() == Status::Arrived || bot.is_traversing())
    {
        return None;
    }
    let moving = members.filter(|(_, bot)| bot.status() == Status::Moving);
    let (ids, numbers): (Vec<_>, Vec<_>) = moving.map(|(it, _)| (it.id, it.order)).unzip();
    let march = march.clone();
    let shape = Formation { slots: march.formation.slots[..ids.len()].to_vec(), ..march.formation };
    let Layout { files, gaps } = lay_out(world, &ids, &march.order, &shape).ok()??;
    let mut marchers = Vec::with_capacity(ids.len());
    for ((id, number), file) in ids.into_iter().zip(numbers).zip(files) {
        marchers.extend(marcher(world, id, number, &march.order, &file));
        world.change_file(id, file.points);
    }
    Some(March { marchers, gaps, center: None, ..march })
}

fn revisions(world: &World, order: &Order) -> [u64; 2] {
    [world.obstruction_revision(), world.classes[0].router().costs(&order.routing).stepped().revision()]
}

fn marcher(world: &World, id: BotId, number: u64, order: &Order, file: &File) -> Option<Marcher> {
    let (start, router) = (world.bot(id)?.body.pos, world.classes[world.bot_class_index(id)?].router());
    let prices = price_steps(&router.nav.mesh, &router.costs(&order.routing), start, &file.points);
    Some(Marcher { id, order: number, start, marks: file.marks.clone(), prices })
}

fn lay_out(
    world: &World,
    ids: &[BotId],
    order: &Order,
    formation: &Formation,
) -> Result<Option<Layout>, Error> {
    let bots: Vec<&Bot> = ids.iter().filter_map(|&id| world.bot(id)).collect();
    let widest = (0..bots.len())
        .max_by(|&a, &b| bots[a].physics.class.size().total_cmp(&bots[b].physics.class.size()));
    let Some(class) = widest.and_then(|index| world.bot_class_index(ids[index])) else { return Ok(None) };
    let Some(route) = center_route(world, class, &bots, order)? else { return Ok(None) };
    let router = world.classes[class].router();
    let members: Vec<_> = bots.iter().map(|bot| Member { pos: bot.body.pos, radius: bot.radius }).collect();
    let facing = bots.iter().map(|bot| bot.facing).sum::<Vec2>().normalize_or(Vec2::X);
    let mut formation = formation.clone();
    if world.level.is_y_down {
        // Where y runs down the page, right is the other way round.
        formation.slots.iter_mut().for_each(|slot| slot.x = -slot.x);
    }
    Ok(Some(formation.lay_out(&router.nav.mesh, &router.costs(&order.routing), &route, &members, facing)))
}

/// The route of the group's middle. The floor's is tried first, since it bends less than the waypoints'.
fn center_route(world: &World, class: usize, bots: &[&Bot], order: &Order) -> Result<Option<Route>, Error> {
    let router = world.classes[class].router();
    let living: Vec<_> = bots.iter().filter(|bot| bot.is_alive()).collect();
    let middle = living.iter().map(|bot| bot.body.pos).sum::<Vec3>() / living.len() as f64;
    let Some(central) = living.iter().min_by_key(|bot| bot.body.pos.distance_squared(middle).to_bits())
    else {
        return Ok(None);
    };
    let start = router.nav.mesh.walk_towards(central.body.pos, middle);
    let team = order.team.clone().or_else(|| central.team.clone());
    let options =
        RouteOptions { team, within: order.within, beyond: order.beyond, ..RouteOptions::default() };
    let RouterOptions { ends, cut, seen_ends_only, .. } = order.routing;
    let floor = (ends.is_none() && cut != Some(false) && !seen_ends_only).then(|| Via::over_floor(router));
    let means = order.via.map_or(vec![floor, None], |via| vec![Some(via)]);
    for via in means {
        let from = Goal::Position(ZonedPos { pos: start, zone: central.zone });
        let request = RouteRequest {
            class,
            from,
            to: order.goal.clone(),
            options: RouteOptions { via, ..options.clone() },
        };
        if let Some(route) = routing::route_under(world, &request, order.routing.clone())?.route(world) {
            return Ok(Some(route));
        }
    }
    Ok(None)
}
