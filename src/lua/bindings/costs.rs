//! `costs`, and the methods of a layer and of its patches.

use mlua::{MultiValue, Result};

use crate::app::commands::costs;
use crate::level::{LayerId, Patch, PatchId};
use crate::lua::args::{Arg, OptionTable};
use crate::lua::call::{Binding, Call};
use crate::lua::values::object;
use crate::nav::costs::{CostFilter, Costs};

pub const FUNCTIONS: &[Binding] = &[("layer", layer)];
pub const METHODS: &[Binding] =
    &[("add", add), ("add_seen_from", add_seen_from), ("at", at), ("clear", clear)];
pub const PATCH_METHODS: &[Binding] = &[("remove", remove)];

fn layer(call: &Call) -> Result<MultiValue> {
    let name = call.arg(0, "name").text()?;
    let half_life = call.options(1, &["half_life"])?.get("half_life", Arg::number)?;
    call.check(costs::layer(&mut call.session().world, &name, half_life))?;
    let layers = &call.context.layers;
    if !layers.contains_key(name.as_str())? {
        layers.raw_set(name.as_str(), object!(call.lua, call.context.meta.layer, name = name.as_str())?)?;
    }
    call.returns(layers.raw_get::<mlua::Value>(name)?)
}

fn find(layer: &Arg) -> Result<LayerId> {
    let name = layer.layer_name()?;
    layer.call.check(costs::find_layer(&layer.call.session().world, &name))
}

fn weight(call: &Call, options: &OptionTable) -> Result<f64> {
    let cost = options.get("cost", Arg::number)?.ok_or_else(|| call.error("it needs a `cost`"))?;
    call.check(costs::weight(cost))
}

fn return_added(call: &Call, layer_id: LayerId, patch: Patch) -> Result<MultiValue> {
    let pos = patch.pos();
    let added @ PatchId(id) = call.check(costs::add(&mut call.session().world, layer_id, patch))?;
    for old in call.context.loads.borrow_mut().add_patch(layer_id, pos, added) {
        call.session().world.remove_patch(layer_id, old);
    }
    call.returns(object!(
        call.lua,
        call.context.meta.patch,
        id,
        pos = call.vector(pos)?,
        layer = call.arg(0, "self").value
    )?)
}

fn add(call: &Call) -> Result<MultiValue> {
    let layer = find(&call.arg(0, "self"))?;
    let at = call.arg(1, "pos").zoned_pos()?;
    let options = call.options(2, &["radius", "cost"])?;
    let radius = options.get("radius", Arg::length)?.ok_or_else(|| call.error("it needs a `radius`"))?;
    let weight = weight(call, &options)?;
    let patch = call.session().world.new_patch(at.pos, radius, weight);
    let is_room = call.session().world.level.has_drawn_zones();
    return_added(call, layer, Patch { zone: at.zone.filter(|_| is_room), ..patch })
}

fn add_seen_from(call: &Call) -> Result<MultiValue> {
    let layer = find(&call.arg(0, "self"))?;
    let pos = call.arg(1, "pos");
    let (feet, eye) = (pos.position()?, pos.eye(0)?);
    let options = call.options(2, &["range", "cost"])?;
    let range = options.get("range", Arg::length)?.unwrap_or(call.class_nav(0).class().sight);
    let weight = weight(call, &options)?;
    let patch = call.session().world.new_viewshed_patch(feet, eye, range, weight);
    return_added(call, layer, patch)
}

fn at(call: &Call) -> Result<MultiValue> {
    let layers = vec![find(&call.arg(0, "self"))?];
    let at = call.arg(1, "pos").zoned_pos()?;
    let class_nav = call.class_nav(0);
    call.returns(
        Costs::new(class_nav.physics(), &CostFilter { layers, ..CostFilter::default() })
            .rate_at(at.pos, at.zone),
    )
}

fn clear(call: &Call) -> Result<MultiValue> {
    let layer = find(&call.arg(0, "self"))?;
    call.session().world.clear_layer(layer);
    call.returns(())
}

fn remove(call: &Call) -> Result<MultiValue> {
    let patch = call.arg(0, "self");
    let id = PatchId(patch.object_id(&call.context.meta.patch, "a patch")?);
    let layer = find(&patch.field("layer")?)?;
    call.returns(call.session().world.remove_patch(layer, id))
}
