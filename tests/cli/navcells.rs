//! Where each class may stand.

use crate::project::Project;

const CLASSES: &str = "
    [terrain]\nwater = 2\n
    [classes.human]\nwade = 0.6\n
    [classes.goat]\nslope = 70\nwade = 0.2\n
    [classes.cart]\nwidth = 3\nwade = 0.6\n
    [classes.boat]\ndraught = 1";

#[test]
fn each_class_has_its_own_slope_and_depth() {
    // From west to east: a plateau, a cliff of 63 degrees, a meadow, shallows and a lake.
    let profile = |x: f64, _| {
        if x < 12.0 { (7.0 - 2.0 * (x - 4.0)).clamp(3.0, 7.0) } else { (3.0 - (x - 12.0) / 4.0).max(0.0) }
    };
    Project::terrain(32, profile).configured(CLASSES).check(
        "local function passes(x, class) return (grid.passable({ x, 16, 0 }, { class = class })) end
         for class, wanted in pairs({ human = 'ynyyn', goat = 'yyynn', boat = 'nnnny' }) do
           for index, x in ipairs({ 2, 5, 9, 17.3, 28 }) do
             assert(passes(x, class) == (wanted:sub(index, index) == 'y'), class .. ' at ' .. x)
           end
         end
         assert(select(2, grid.passable({ 5, 16, 0 })):find('slope of 63 degrees'))
         local _, why, pos = grid.passable({ 28, 16, 0 })
         assert(why:find('too deep') and pos == vec(28, 16, 0))
         assert(not grid.path({ 2, 16, 0 }, { 9, 16, 0 }) and grid.path({ 2, 16, 0 }, { 9, 16, 0 }, { class = 'goat' }))
         local goat = bots.spawn({ 9, 3, 0 }, { class = 'goat' })
         assert(goat:move_to({ 2, 20, 0 }) == 'arrived' and math.abs(goat:position().z - 7) < 0.01)
         local boat = bots.spawn({ 28, 3, 0 }, { class = 'boat' })
         assert(boat:move_to({ 24, 28, 0 }) == 'arrived' and math.abs(boat:position().z - 2) < 0.01)
         local columns, _, side = grid.size()
         assert(side == 0.25 and columns >= 128)",
    );
}

#[test]
fn clearance_grows_the_terrain_and_the_obstructions() {
    Project::terrain(32, |x, _| if x > 24.0 { 0.0 } else { 3.0 }).configured(CLASSES).check(
        "local cart = { class = 'cart' }
         assert(grid.passable({ 23.6, 5, 0 }) and not grid.passable({ 22.6, 5, 0 }, cart) and grid.passable({ 22.4, 5, 0 }, cart))
         grid.obstruct({ pos = { 10, 16, 0 }, width = 20, depth = 1 })
         assert(grid.path({ 5, 5, 0 }, { 5, 25, 0 }, cart))
         grid.obstruct({ pos = { 21, 16, 0 }, radius = 1 })
         assert(grid.path({ 5, 5, 0 }, { 5, 25, 0 }) and not grid.path({ 5, 5, 0 }, { 5, 25, 0 }, cart))",
    );
}

#[test]
fn a_ceiling_at_just_the_bodys_height_lets_it_through() {
    for (ceiling, passes) in [(1.8, true), (1.68, false)] {
        let floor = ("Floor", [0.0, -1.0, 0.0], [12.0, 0.0, 4.0]);
        Project::built(&[floor, ("Lintel", [5.0, ceiling, -1.0], [7.0, 9.0, 5.0])]).check(&format!(
            "assert(grid.passable({{ 6, 0, 2 }}) == {passes})
             assert((grid.path({{ 1, 0, 1 }}, {{ 11, 0, 3 }}) ~= nil) == {passes})
             assert((bots.spawn({{ 1, 0, 1 }}):move_to({{ 11, 0, 3 }}) == 'arrived') == {passes})"
        ));
    }
}

#[test]
fn a_grid_past_the_limit_is_refused_with_a_cell_that_fits() {
    let project = Project::built(&[("Floor", [0.0, -1.0, 0.0], [9000.0, 0.0, 9000.0])]);
    project
        .script("grid.path({ 1, 0, 1 }, { 900, 0, 900 })")
        .exits(1)
        .complains(&["most_cells", "past the limit"]);
    project.script("zones.all()").exits(1).complains(&["past the limit"]);
    project.configured("[grid]\nmost_cells = 10000");
    let refusal = project.run("route LEVEL 1,0,1 9,0,9 --via grid").exits(2).err;
    let cell = refusal.trim().rsplit_once("a `cell` of at least ").unwrap().1;
    project.configured(&format!("[grid]\nmost_cells = 10000\n[classes.human]\ncell = {cell}"));
    project.run("route LEVEL 1000,0,1000 5000,0,3000 --via grid").exits(0);
}

#[test]
fn nearby_questions_are_answered_on_a_level_too_large_for_one_grid() {
    let floor = ("Floor", [0.0, -1.0, 0.0], [9000.0, 0.0, 9000.0]);
    Project::built(&[floor, ("Wall", [4002.0, -0.5, 3998.0], [4002.5, 3.0, 4002.0])]).check(
        "local a, b = vec(4000, 0, 4000), vec(4005, 0, 4000)
         local field = assert(flow.field(b))
         for _, path in ipairs({ grid.path(a, b), pov.path(a, b), (field:path(a)) }) do
           assert(path.length > 7 and path.length < 7.6, path.length)
         end
         assert(grid.passable(a) and grid.cost(a) == 1 and field:cost(a) > 7)
         assert(grid.explain(a, vec(4002.25, 3, 4000)):find('The nearest that it gets'))
         local bot = bots.spawn(a)
         assert(bot:move_to(b, { via = 'flow' }) == 'arrived' and bot:move_to(a, { via = 'grid' }) == 'arrived')
         local idler = bots.spawn(a - vec(3, 0, 0))
         assert(bot:move_to(a - vec(6, 0, 0)) == 'arrived' and idler:position():distance(a - vec(3, 0, 0)) < 0.1)
         local hut = grid.obstruct({ pos = idler:position(), width = 2, depth = 2 })
         wait(2)
         assert(idler:position():distance(hut) > 1.2 and grid.free_spot(hut):distance(hut) > 1.2)",
    );
}

#[test]
fn a_heightmap_may_be_in_colour_or_have_sixteen_bits() {
    use png::{BitDepth, ColorType};
    for (colour, depth, pixel) in [
        (ColorType::Grayscale, BitDepth::Sixteen, &[0x33, 0x33][..]),
        (ColorType::Rgb, BitDepth::Eight, &[41, 51, 61]),
        (ColorType::Rgba, BitDepth::Eight, &[51, 51, 51, 0]),
    ] {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 4, 3);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        encoder.write_header().unwrap().write_image_data(&pixel.repeat(12)).unwrap();
        Project::with_level("a.png", &bytes).configured("[terrain]\ntile = 2").check(
            "assert(select(2, level.bounds()):distance({ 6, 4, 5.1 }) < 1e-4 and math.abs(level.floor({ 3, 2, 0 }).z - 5.1) < 0.01)",
        );
        Project::with_level("a.png", &bytes[..45])
            .script("")
            .exits(2)
            .complains(&["a.png: the PNG is damaged"]);
    }
}
