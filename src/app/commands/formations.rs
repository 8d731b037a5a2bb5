//! Sending a group in formation.

use super::options::RouteOptions;
use super::routing::{self, RouteRequest};
use crate::app::error::Error;
use crate::bots::{Bot, BotId, Formation, Goal, March, Marcher, Member, Order, Via};
use crate::geometry::{Vec2, Vec3};
use crate::nav::grid::ZonedPos;
use crate::waypoints::Route;
use crate::world::World;

/// Gives each bot's order number, as [`super::bots::order`] does. `None` if no route takes the whole group to the goal, so that each
/// member had better try for itself. With `may_stay`, a group that has arrived by this very order is left alone.
pub fn march(
    world: &mut World,
    ids: &[BotId],
    order: &Order,
    options: RouteOptions,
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
        let has_order = |it: &Marcher| world.bot(it.id).is_some_and(|bot| bot.order_number() == it.order);
        (&march.order, &march.slots) == (order, &formation.slots)
            && march.marchers.iter().map(|it| it.id).eq(ids.iter().copied())
            && march.marchers.iter().all(has_order)
            && (may_stay || !march.has_arrived(|id| world.bot(id)))
    };
    if let Some(march) = world.marches().iter().find(is_repeat) {
        return Ok(Some(march.marchers.iter().map(|it| Some(it.order)).collect()));
    }

    let bots: Vec<&Bot> = ids.iter().filter_map(|&id| world.bot(id)).collect();
    let widest = (0..bots.len())
        .max_by(|&a, &b| bots[a].physics.class.size().total_cmp(&bots[b].physics.class.size()));
    let Some(class) = widest.and_then(|index| world.bot_class_index(ids[index])) else { return Ok(None) };
    let Some(route) = center_route(world, class, &bots, order, options)? else { return Ok(None) };
    let router = world.classes[class].router();
    let members: Vec<_> = bots.iter().map(|bot| Member { pos: bot.body.pos, radius: bot.radius }).collect();
    let facing = bots.iter().map(|bot| bot.facing).sum::<Vec2>().normalize_or(Vec2::X);
    let slots = formation.slots.clone();
    if world.level.is_y_down {
        // Where y runs down the page, right is the other way round.
        formation.slots.iter_mut().for_each(|slot| slot.x = -slot.x);
    }
    let layout = formation.lay_out(&router.nav.mesh, &router.costs(&order.routing), &route, &members, facing);

    let mut marchers = Vec::with_capacity(ids.len());
    for ((&id, member), file) in ids.iter().zip(members).zip(layout.files) {
        let own = Order {
            goal: Goal::Position(file.points[file.points.len() - 1].into()),
            within: None,
            beyond: None,
            via: order.via.filter(|&via| via != Via::Flow),
            along: file.points.into(),
            is_in_formation: true,
            ..order.clone()
        };
        marchers.extend(world.give_order(id, own).map(|order| Marcher {
            id,
            order,
            start: member.pos,
            marks: file.marks,
        }));
    }
    let numbers = marchers.iter().map(|it| Some(it.order)).collect();
    world.add_march(March { order: order.clone(), slots, marchers, gaps: layout.gaps, center: None });
    Ok(Some(numbers))
}

/// The route of the group's middle. The floor's is tried first, since it bends less than the waypoints'.
fn center_route(
    world: &World,
    class: usize,
    bots: &[&Bot],
    order: &Order,
    mut options: RouteOptions,
) -> Result<Option<Route>, Error> {
    let router = world.classes[class].router();
    let living: Vec<_> = bots.iter().filter(|bot| bot.is_alive()).collect();
    let middle = living.iter().map(|bot| bot.body.pos).sum::<Vec3>() / living.len() as f64;
    let Some(central) = living.iter().min_by_key(|bot| bot.body.pos.distance_squared(middle).to_bits())
    else {
        return Ok(None);
    };
    let start = router.nav.mesh.walk_towards(central.body.pos, middle);
    options.team = options.team.or_else(|| central.team.clone());
    options.nearest = false;
    let floor = options.needing_waypoints().is_none().then(|| Via::over_floor(router));
    let means = options.via.map_or(vec![floor, None], |via| vec![Some(via)]);
    for via in means {
        let from = Goal::Position(ZonedPos { pos: start, zone: central.zone });
        let request = RouteRequest {
            class,
            from,
            to: order.goal.clone(),
            options: RouteOptions { via, ..options.clone() },
        };
        if let Some(route) = routing::route(world, &request)?.route(world) {
            return Ok(Some(route));
        }
    }
    Ok(None)
}
