//! Where collision shapes lie.

use crate::project::Project;

const ACROSS: u32 = 1 << 31;
const DIAGONAL: u32 = 1 << 29;
/// The top left 16 by 8 pixels of a tile.
const CORNER: &str = "<objectgroup><object width='16' height='8'/></objectgroup>";

/// A map of 8 by 8 tiles, of 16 pixels each.
fn map(inner: &str) -> Project {
    let size = "width='8' height='8' tilewidth='16' tileheight='16'";
    let project = Project::with_level("a.tmx", format!("<map orientation='orthogonal' {size}>{inner}</map>"));
    // A shape that is under two navcells thick is thickened, so that it cannot be missed.
    project.configured("tiled.cells = 8");
    project
}

/// Its one tile is 32 by 16 pixels.
fn tileset(attributes: &str, inner: &str) -> String {
    format!(
        "<tileset firstgid='1' tilewidth='32' tileheight='16' {attributes}>{inner}<tile id='0'>{CORNER}</tile></tileset>"
    )
}

/// One tile, in the cell from 64 to 80 pixels each way.
fn laid(gid: u32, attributes: &str) -> String {
    let tiles = (0..64).map(|index| if index == 36 { gid } else { 0 }.to_string());
    format!(
        "<layer width='8' height='8' {attributes}><data encoding='csv'>{}</data></layer>",
        tiles.collect::<Vec<_>>().join(",")
    )
}

fn object(attributes: &str) -> String {
    format!("<objectgroup><object x='64' y='64' {attributes}/></objectgroup>")
}

/// The left, top, right and bottom of all that blocks, in pixels.
#[track_caller]
fn extent(project: &Project) -> String {
    let script = "
        local left, top, right, bottom = 999, 999, 0, 0
        for x = 0, 124, 4 do for y = 0, 124, 4 do
          if not grid.passable({ (x + 1) / 16, (y + 1) / 16, 0 }) then
            left, top, right, bottom = math.min(left, x), math.min(top, y), math.max(right, x + 4), math.max(bottom, y + 4)
          end
        end end
        print(table.concat({ left, top, right, bottom }, ' '))";
    project.script(script).exits(0).out.trim().into()
}

#[test]
fn on_a_layer_shapes_follow_the_render_size_the_offsets_and_the_flips() {
    let plain = tileset("", "");
    let offset = "<tileoffset x='8' y='-16'/>";
    let fit = "tilerendersize='grid' fillmode='preserve-aspect-fit'";
    let grouped =
        format!("<group offsetx='16'><group offsety='-8'>{}</group></group>", laid(1, "offsetx='4'"));
    let image = "<image width='128' height='128'/>";
    let collection = |rectangle: &str| plain.replace("id='0'>", &format!("id='0' {rectangle}>{image}"));
    for (set, layer, wanted) in [
        (plain.clone(), laid(1, ""), "64 64 80 72"),
        (plain.clone(), laid(1 | ACROSS, ""), "80 64 96 72"),
        (plain.clone(), laid(1 | DIAGONAL, ""), "64 48 72 64"),
        (plain.clone(), laid(1, "x='1' y='-2'"), "80 32 96 40"),
        (plain.clone(), grouped, "84 56 100 64"),
        (plain.clone(), laid(1 | ACROSS, "offsetx='-80'"), "0 64 16 72"),
        (plain.replace("<objectgroup>", "<objectgroup offsetx='4' offsety='8'>"), laid(1, ""), "68 72 84 80"),
        (tileset("", offset), laid(1 | ACROSS, ""), "88 48 104 56"),
        (tileset("tilerendersize='grid'", ""), laid(1, ""), "64 64 72 72"),
        (tileset("tilerendersize='grid'", offset), laid(1, ""), "68 48 76 56"),
        (tileset(fit, ""), laid(1, ""), "64 68 72 72"),
        (tileset(fit, offset), laid(1 | DIAGONAL, ""), "72 56 76 64"),
        (collection("x='32' y='32' width='16' height='32'"), laid(1, ""), "64 48 80 56"),
        (collection(""), laid(1, "offsety='64'"), "64 16 80 24"),
    ] {
        assert_eq!(extent(&map(&format!("{set}{layer}"))), wanted, "{set}{layer}");
    }
}

#[test]
fn on_an_object_shapes_follow_its_size_its_alignment_and_its_rotation() {
    let offset = "<tileoffset x='8' y='4'/>";
    for (set, attributes, wanted) in [
        (tileset("", ""), "gid='1'", "64 48 80 56"),
        (tileset("tilerendersize='grid'", ""), "gid='1'", "64 48 80 56"),
        (tileset("", ""), "gid='2147483649' width='64' height='32'", "96 32 128 48"),
        (tileset("", offset), "gid='1' width='64' height='32'", "80 40 112 56"),
        (tileset("", offset), "gid='1' rotation='90'", "68 72 76 88"),
        (tileset("objectalignment='center'", ""), "gid='1'", "48 56 64 64"),
        (tileset("objectalignment='topright'", offset), "gid='1'", "40 68 56 76"),
        (tileset("fillmode='preserve-aspect-fit'", offset), "gid='1' width='32' height='48'", "72 36 88 44"),
        (tileset("", offset), "gid='2' type='wall'", "72 52 104 68"),
    ] {
        assert_eq!(extent(&map(&(set.clone() + &object(attributes)))), wanted, "{set} {attributes}");
    }
}

#[test]
fn shapes_that_were_drawn_on_an_isometric_grid_are_projected() {
    let set = tileset("", "<grid orientation='isometric' width='32' height='16'/>")
        .replace("height='8'", "height='16'");
    map(&(set + &laid(1, ""))).check(
        "assert(not grid.passable({ 5.1, 4.4, 0 }) and not grid.passable({ 5.6, 4.4, 0 }))
         assert(grid.passable({ 4.1, 4.1, 0 }) and grid.passable({ 5.9, 4.9, 0 }))",
    );
}

#[test]
fn a_capsule_has_round_ends() {
    let project = map(
        "<objectgroup name='Walls'><object x='16' y='16' width='96' height='32'><capsule/></object></objectgroup>",
    );
    assert_eq!(extent(&project), "16 16 112 48");
    project.check("assert(grid.passable({ 1.1, 1.1, 0 }) and not grid.passable({ 2.1, 1.1, 0 }))");
}

#[test]
fn a_template_finds_its_own_tileset() {
    let both =
        "<tileset firstgid='1' source='other/set.tsx'/><tileset firstgid='9' source='things/set.tsx'/>";
    let reversed =
        "<tileset firstgid='1' source='things/set.tsx'/><tileset firstgid='9' source='other/set.tsx'/>";
    for sets in [both, reversed, ""] {
        let project = map(&format!("{sets}{}", object("template='things/more/crate.tx' width='0'")));
        let template = "<tileset firstgid='1' source='../set.tsx'/><object gid='1' width='64' height='32'/>";
        project
            .write("other/set.tsx", "<tileset tilewidth='16' tileheight='16'/>")
            .write(
                "things/set.tsx",
                tileset("", "").replace("<object ", "<object template='more/box.tx' x='8' "),
            )
            .write("things/more/box.tx", "<template><object rotation='90'/></template>")
            .write("things/more/crate.tx", format!("<template>{template}</template>"));
        assert_eq!(extent(&project), "64 32 80 64", "{sets}");
    }
}

#[test]
fn an_objects_own_shape_replaces_its_templates() {
    let project = map(
        "<objectgroup><object template='a.tx' x='16' y='16' width='32' height='32'><ellipse/></object></objectgroup>",
    );
    project
        .write("a.tx", "<template><object type='wall'><polygon points='0,0 90,0 0,90'/></object></template>");
    assert_eq!(extent(&project), "16 16 48 48");
}

#[test]
fn json_has_sub_rectangles_and_render_sizes_too() {
    let text = r#"{ "orientation": "orthogonal", "width": 8, "height": 8, "tilewidth": 16, "tileheight": 16,
        "tilesets": [{ "firstgid": 1, "tilewidth": 64, "tileheight": 64, "tilerendersize": "grid", "tileoffset": { "x": 32, "y": 0 },
          "tiles": [{ "id": 0, "imagewidth": 256, "imageheight": 256, "x": 64, "y": 0, "width": 32, "height": 32,
            "objectgroup": { "objects": [{ "x": 0, "y": 16, "width": 32, "height": 16 }] } }] }],
        "layers": [{ "type": "tilelayer", "width": 1, "height": 1, "data": [1] }] }"#;
    assert_eq!(extent(&Project::with_level("a.tmj", text)), "16 8 32 16");
}
