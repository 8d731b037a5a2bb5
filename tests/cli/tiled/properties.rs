//! Properties that hold other values.

use serde_json::json;

use super::tmx;
use crate::project::Project;

#[test]
fn classes_and_lists_keep_their_members_in_xml_and_in_json() {
    let xml = tmx(r#"<objectgroup><object name="chest"><properties>
        <property name="loot" type="class" propertytype="Loot"><properties>
          <property name="gold" type="int" value="7"/>
          <property name="code" value="007"/>
          <property name="trap" type="class"><properties><property name="solid" type="bool" value="true"/></properties></property>
        </properties></property>
        <property name="unset" type="class" propertytype="Loot"/>
        <property name="keys" type="list">
          <item value="red"/>
          <item type="list"><item type="float" value="0.5"/></item>
          <item type="class"><properties><property name="value" type="int" value="2"/></properties></item>
        </property>
        </properties></object></objectgroup>"#);
    let keys = json!([
        { "type": "string", "value": "red" },
        { "type": "list", "value": [{ "type": "float", "value": 0.5 }] },
        { "type": "class", "value": { "value": 2 } },
    ]);
    let properties = json!([
        { "name": "loot", "type": "class", "value": { "gold": 7, "code": "007", "trap": { "solid": true } } },
        { "name": "unset", "type": "class", "value": {} },
        { "name": "keys", "type": "list", "value": keys },
    ]);
    let layer = json!({ "type": "objectgroup", "objects": [{ "name": "chest", "properties": properties }] });
    let json = json!({ "orientation": "orthogonal", "width": 4, "height": 3, "tilewidth": 16, "tileheight": 16, "layers": [layer] });
    for text in [xml, json.to_string()] {
        Project::with_level("level", text).check(
            "local props = level.place('chest').props
             assert(props.loot.gold == 7 and props.loot.code == '007' and props.loot.trap.solid == true)
             assert(next(props.unset) == nil and props.gold == nil)
             assert(props.keys[1] == 'red' and props.keys[2][1] == 0.5 and props.keys[3].value == 2)",
        );
    }
}
