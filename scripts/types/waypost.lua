---@meta
-- Waypost's Lua API. Editors read this file, and `help` and the manual's reference are made from it.

--#region Types

---@alias Position Vec|number[]|Place|Waypoint|Bot|Obstruction A vector, a list `{x, y, z}`, or a thing that has a position. In a room, a field `zone` holds the position's zone or that zone's name.

---@alias Goal Position|integer A position, or a waypoint's id. As the goal of a bot or of a path over the navcells, an obstruction means its edge.

---@alias Status "idle"|"moving"|"arrived"|"no_route"|"stuck"|"died"|"cancelled" The state of a bot's last order.

---@alias LinkKind "walk"|"drop"|"jump"|"pad"|"teleport"|"ladder"|"swim"|"lift"|"door"|"crouch"|"platform"|"button"|"break"|"hurt"|string How a link is travelled. Any other name is a kind that a script has added.

--#region Tasks and events

---Starts `fn(...)` as a task, and runs it until it first waits.
---```lua
---task(function(name) wait(1) print(name) end, "later")
---```
---@param fn function
---@param ... any
---@return Handle
function task(fn, ...) end

---Blocks for `seconds` of simulated time, or for one tick.
---```lua
---wait(0.5)
---```
---@param seconds number?
function wait(seconds) end

---Runs `fn` as a task at every interval. A run is skipped if the previous run has not ended.
---```lua
---every(2, function() print(sim.time()) end)
---```
---@param seconds number
---@param fn function
---@param options EveryOptions?
---@return Handle
function every(seconds, fn, options) end

---@class EveryOptions
---@field delay number? Seconds until the first run. Default: one interval.
---@field background boolean? If true, this timer alone does not keep `waypost run` going.

---Runs `fn` as a task whenever an event is emitted. Waypost emits `"added"` (bot) when a game adds a bot,
---`"waypoint"` (id, pos), `"arrived"` (bot), `"stuck"` (bot, reason), `"died"` (bot, reason), `"respawned"` (bot),
---`"heard"` (bot, pos, source, distance),
---`"zone"` (bot, entered, left), `"fixture"` (fixture, state, and the bot that set it going, if any), and `"reload"`
---(what, path), where what is `"script"`, `"config"`, `"level"`, `"waypoints"`, `"recorder"` or `"generator"`.
---```lua
---on("stuck", function(bot, reason) print(bot.name, reason) end)
---```
---@param event string
---@param fn function
---@return Handle
function on(event, fn) end

---Runs an event's handlers with these values, each until it first waits.
---```lua
---emit("alarm", bot:position())
---```
---@param event string
---@param ... any
function emit(event, ...) end

---Blocks until an event is emitted, and returns its values. With `accept`, waits for values that `accept` returns true
---for.
---```lua
---task(function() wait(1) emit("go", 7) end) print(wait_for("go"))
---```
---@param event string
---@param accept (fun(...: any): any)?
---@return any ...
function wait_for(event, accept) end

---Runs functions side by side until the first returns, and cancels the rest. Returns the winner's index, then its
---results. If every function fails, returns `nil` and a reason.
---```lua
---print(race(function() return bot:move_to(flag) end, function() wait_for("alarm") end))
---```
---@param ... function
---@return integer? winner
---@return any ...
function race(...) end

---Runs `fn(...)` for at most `seconds`. Returns `true` and its results; or `false` and `"timeout"`, or `"failed"` if
---`fn` raised an error.
---```lua
---print(timeout(2, wait_for, "alarm"))
---```
---@param seconds number
---@param fn function
---@param ... any
---@return boolean finished
---@return any ...
function timeout(seconds, fn, ...) end

---A task, a timer or a handler. In a `<close>` variable, it is cancelled when that goes out of scope.
---@class Handle
---@field id integer The handle's number.
local handle = {}

---Ends the task, timer or handler, and any move that it waits on. Closes a task's `<close>` variables. Returns false if
---it had already ended.
---```lua
---task(function() wait(10) end):cancel()
---```
---@return boolean
function handle:cancel() end

---Whether the task, timer or handler is still active.
---```lua
---print(task(function() wait(1) end):active())
---```
---@return boolean
function handle:active() end

---Blocks until the task, timer or handler ends.
---```lua
---task(function() wait(1) end):join()
---```
function handle:join() end

---Prints what a function or a module does, with an example. With no topic, lists the functions.
---```lua
---help("bot:move_to")
---```
---@param topic any
function help(topic) end

---A table that outlives a reload. Keep data in it; a function kept here is the old code.
---@type table<any, any>
memory = {}

---Gives `waypost test` a test, which it runs in a world of its own. The test passes when `fn` and the tasks
---that it started have ended. It fails on an error in any task, or if one waits for ever. Under any other
---command this call is an error.
---```lua
---test("a bot arrives", function() assert(bot:move_to(flag) == "arrived") end)
---```
---@param name string
---@param fn function
function test(name, fn) end

--#region Time

---The clock and the run.
sim = {}

---What `--set key=value` has given. A value is a number or a boolean if it prints as it was typed, and else a string.
---@type table<string, string|number|boolean>
sim.args = {}

---Simulated seconds since the start.
---```lua
---print(sim.time())
---```
---@return number
function sim.time() end

---Ends the run, with an exit status from 0 to 255. `waypost run` still fails if a script has raised an error.
---```lua
---every(60, sim.quit)
---```
---@param status integer? Default: 0.
function sim.quit(status) end

---Stops a live world's clock. The clock still runs while an entry at the prompt waits.
---```lua
---sim.pause()
---```
function sim.pause() end

---Lets a paused world run on.
---```lua
---sim.resume()
---```
function sim.resume() end

---Pauses a live world after `ticks` more ticks, by default one. Blocks until then.
---```lua
---sim.step(30)
---```
---@param ticks integer?
function sim.step(ticks) end

---Returns a live world's speed, in simulated seconds per real second. With `factor`, sets the speed first.
---```lua
---sim.speed(0.25)
---```
---@param factor number?
---@return number
function sim.speed(factor) end

---Every task, timer and handler, with the line that it is at and what it waits for. Prints as a table.
---```lua
---print(sim.tasks())
---```
---@return {id: integer, kind: string, bot: string?, at: string, waits: string}[]
function sim.tasks() end

---Real time spent in tasks, by the line at which each task's function starts, largest first; and in moving the bots and in
---planning for them. With `by = "function"`, each task's time is shared out among the functions that it ran, by samples, and
---rows have a `name` in place of `turns` and `worst_ms`. `percent` is the share of one core that a world running in real
---time would use. Prints as a table.
---```lua
---print(sim.profile({ by = "function", reset = true }))
---```
---@param options {reset: boolean?, by: "task"|"function"|nil}?
---@return {at: string, name: string?, turns: integer?, total_ms: number, worst_ms: number?, percent: number}[]
function sim.profile(options) end

---The settings that scripts need.
---```lua
---print(sim.settings().tick)
---```
---@return {tick: number, recorder: {rule: string, spacing: number}}
function sim.settings() end

--#region Vectors

---Makes a vector, or copies a position. Vectors have `+`, `-`, `*`, `/` and `==`.
---```lua
---print(vec(1, 0, 2) * 2 + { 0, 1, 0 })
---```
---@param x number|Position
---@param y number?
---@param z number?
---@return Vec
function vec(x, y, z) end

---A position or a direction, in the level's own axes and units. A position is at the feet.
---@class Vec
---@field x number
---@field y number
---@field z number
---@operator add(Position): Vec
---@operator sub(Position): Vec
---@operator mul(number): Vec
---@operator div(number): Vec
---@operator unm: Vec
local vec = {}

---The vector's length.
---```lua
---print(vec(3, 0, 4):length())
---```
---@return number
function vec:length() end

---The distance to another position.
---```lua
---print(vec(3, 0, 4):distance(bot))
---```
---@param other Position
---@return number
function vec:distance(other) end

---The same direction, of length 1. Zero stays zero.
---```lua
---print(vec(3, 0, 4):normalized())
---```
---@return Vec
function vec:normalized() end

---The dot product.
---```lua
---print(bot:facing():dot({ 1, 0, 0 }))
---```
---@param other Position
---@return number
function vec:dot(other) end

---The cross product.
---```lua
---print(bot:facing():cross(level.class().up))
---```
---@param other Position
---@return Vec
function vec:cross(other) end

---The point that is the fraction `share` of the way to `other`.
---```lua
---print(bot:position():lerp(flag, 0.5))
---```
---@param other Position
---@param share number
---@return Vec
function vec:lerp(other, share) end

---The vector's three coordinates.
---```lua
---print(bot:position():unpack())
---```
---@return number x
---@return number y
---@return number z
function vec:unpack() end

--#region The level

---Places, sight and floors.
level = {}

---Options for calls that depend on the class of body.
---@class ClassOptions
---@field class string? A class other than the main class. Each class has its own graph.

---A spot that the level names.
---@class Place
---@field name string Unique among the places.
---@field kind string Such as `"spawn"`, `"item"` or `"flag"`.
---@field pos Vec On the floor.
---@field team string?
---@field zone Zone? In a room, if the file gives one.
---@field props table<string, any> The entity's keys, or the node's `extras`.

---The places of one kind, or all places.
---```lua
---for _, item in ipairs(level.places("item")) do print(item.name) end
---```
---@param kind string?
---@param options {team: string?, class: string?}?
---@return Place[]
function level.places(kind, options) end

---The place with this name.
---```lua
---print(level.place("flag"))
---```
---@param name string
---@param options ClassOptions?
---@return Place? place
---@return string? reason
function level.place(name, options) end

---Whether bodies at two positions see each other, from eye to eye, at any range. A bot's eyes follow its stance.
---```lua
---print(level.sees(bot, flag))
---```
---@param a Position
---@param b Position
---@param options ClassOptions?
---@return boolean
function level.sees(a, b, options) end

---Spots that can be reached from a position, the best first: with no `score`, the nearest by travel. With a bot as
---`from`, its class, team and stance are the defaults. Ground that is avoided, or that costs 50 or more, is left out
---unless `from` is as dear.
---```lua
---local cover = level.spots(bot, { within = 30, hidden_from = { flag }, limit = 1 })[1]
---print(cover and cover.pos)
---```
---@param from Goal
---@param options SpotOptions?
---@return Spot[]
function level.spots(from, options) end

---@class SpotOptions: ClassOptions, CostOptions
---@field within number? How far to look, by travel. Default: 25 body widths.
---@field hidden_from Position[]? None of these may see the body there, from shoulder to shoulder.
---@field sees Position[]? The body must see all of these from there, standing.
---@field away_from Position[]? Only spots that are nearer, by travel, to `from` than to any of these.
---@field stance Stance? The stance in which the body hides.
---@field score (fun(pos: Vec, distance: number, spot: Spot): number?)? Higher is better, and `nil` leaves the spot out.
---@field limit integer? At most this many. With no `score`, the search ends once it has them.
---@field spacing number? How far apart the floor is sampled. Default: 1.5 body widths, and more far off.
---@field leaps boolean? Whether the way there may drop and jump. Default: true.

---@class Spot
---@field pos Vec
---@field distance number By travel.
---@field cost number What the ground there costs.
---@field score number With no `score`, minus the distance.
---@field threat_distance number? With `away_from`, how far the nearest of those has to travel.
---@field dead_end boolean? With `away_from`, whether the only way on from the spot is back.

---Makes a noise, and emits `"heard"` at once for each living bot that it reaches, bar its source. Sound goes round
---walls and shut doors, not through them. Returns those bots, nearest first.
---```lua
---on("heard", function(hearer, pos) hearer:look_at(pos) end)
---level.noise(flag, { range = 20 })
---```
---@param pos Position
---@param options NoiseOptions
---@return Bot[]
function level.noise(pos, options) end

---@class NoiseOptions
---@field range number How far the sound travels.
---@field source any Passed to the handlers. Default: `pos`, if that is a bot.

---Where a line segment first hits something opaque.
---```lua
---print(level.ray({ 3, 1, 17 }, { 30, 1, 17 }))
---```
---@param from Position
---@param to Position
---@return Vec? pos
---@return Vec|string normal_or_reason
function level.ray(from, to) end

---Whether the body can walk the straight line, with no jump or drop. If not, also returns the reason and where the body
---stops.
---```lua
---print(level.can_walk(bot, flag))
---```
---@param from Position
---@param to Position
---@param options ClassOptions?
---@return boolean walkable
---@return string? reason
---@return Vec? pos
function level.can_walk(from, to, options) end

---Where the body stands if it is put at a point. `secure` moves the result back from any edge, and `room` also moves it
---up to that distance from walls.
---```lua
---print(level.floor({ 20, 5, 8 }))
---```
---@param pos Position
---@param options {secure: boolean?, room: number?, class: string?}?
---@return Vec? floor
---@return string? reason
function level.floor(pos, options) end

---A random point that can be walked to from a spawn. With no spawns, from a waypoint; with neither, a point on the main
---floor.
---```lua
---bot:head_for(assert(level.random_point()))
---```
---@param options ClassOptions?
---@return Vec? point
---@return string? reason
function level.random_point(options) end

---The level's [fixtures](fixtures.md): its doors, lifts, platforms, buttons, jump pads, ladders, water and the rest.
---```lua
---for _, fixture in ipairs(level.fixtures()) do print(fixture.kind, fixture.pos) end
---```
---@return Fixture[]
function level.fixtures() end

---The fixture with this name. In a BSP that is its `targetname`, or else its class name; or its `model`, as in `"*3"`.
---```lua
---print(level.fixture("Gate"))
---```
---@param name string
---@return Fixture? fixture
---@return string? reason
function level.fixture(name) end

---@class Fixture
---@field name string
---@field kind string `"door"`, `"lift"`, `"platform"`, `"button"`, `"trigger"`, `"breakable"`, `"rotor"`, `"pad"`, `"teleport"`, `"ladder"` or `"swim"`.
---@field pos Vec The fixture's center, when it is at rest.
---@field radius number The radius of its bounding sphere.
---@field target Vec? Where the fixture throws, leads or moves to.
local fixture = {}

---Opens the fixture whatever its lock, and keeps it open. A platform keeps going, and a breakable breaks. Returns false if a game works the fixture.
---```lua
---for _, it in ipairs(level.fixtures()) do it:open() end
---```
---@return boolean
function fixture:open() end

---Lets the fixture close. A platform stops where it rests, and a breakable is mended. Returns false if a game works the fixture.
---```lua
---for _, it in ipairs(level.fixtures()) do it:close() end
---```
---@return boolean
function fixture:close() end

---Sets the fixture going once, as a bot would. Returns false if a game works the fixture, or it is broken.
---```lua
---for _, it in ipairs(level.fixtures()) do it:press() end
---```
---@return boolean
function fixture:press() end

---Keeps the fixture for these teams, or with none, for nobody. Routes change at once.
---```lua
---for _, it in ipairs(level.fixtures()) do it:lock({ "red" }) end
---```
---@param teams string|string[]|nil
---@return boolean
function fixture:lock(teams) end

---Lets anyone use the fixture.
---```lua
---for _, it in ipairs(level.fixtures()) do it:unlock() end
---```
---@return boolean
function fixture:unlock() end

---What the fixture is doing. A lift or a button is `"closed"` where it rests.
---```lua
---for _, it in ipairs(level.fixtures()) do print(it:state()) end
---```
---@return "closed"|"opening"|"open"|"closing"|"broken"
function fixture:state() end

---Where the fixture's center is now.
---```lua
---for _, it in ipairs(level.fixtures()) do print(it:position()) end
---```
---@return Vec
function fixture:position() end

---The proved ways through every fixture, for one class.
---```lua
---print(#level.crossings())
---```
---@param options ClassOptions?
---@return Crossing[]
function level.crossings(options) end

---A leg that cannot be replaced by a walk.
---@class Crossing
---@field from Vec
---@field to Vec
---@field kind LinkKind
---@field cost number Seconds.

---Everything that a body can reach from the spawns, or from `from`; with neither, from the main floor.
---```lua
---print(#assert(level.survey()).corners)
---```
---@param options {from: Position?, class: string?}?
---@return Survey? survey
---@return string? reason
function level.survey(options) end

---@class Survey
---@field floor Vec[] Samples, about a body width and a half apart.
---@field corners Vec[] The corners that stick out furthest come first.
---@field places Vec[] Where the body stands at each start and place.
---@field crossings Crossing[] Ways through fixtures, and also drops and jumps.

---The level's lowest and highest corners.
---```lua
---print(level.bounds())
---```
---@return Vec low
---@return Vec high
function level.bounds() end

---A class's size and abilities, in the level's units.
---```lua
---print(level.class().speed)
---```
---@param options ClassOptions?
---@return ClassInfo
function level.class(options) end

---@class ClassInfo
---@field name string
---@field width number
---@field height number
---@field size number The width, or a navcell's side for a body with no width.
---@field step number The highest ledge that the body walks up.
---@field climb number The highest ledge that the body can get onto by any move.
---@field speed number
---@field sight number
---@field up Vec

--#region Waypoints

---The waypoint graph. Each call that changes the graph is one step of undo.
waypoints = {}

---A copy of a waypoint as it was when asked for.
---@class Waypoint
---@field id integer Never reused for another waypoint.
---@field pos Vec
---@field tags string[]
---@field props table<string, string> Data from another program's file, such as the waypoint's `type`.
---@field hand boolean Whether the waypoint was placed by hand.
---@field links {to: integer, kind: LinkKind, cost: number, forced: boolean}[] The open links that leave the waypoint.
---@field closed {to: integer, kind: LinkKind, cost: number, forced: boolean}[] The links that failed their last proof.

---How many waypoints there are.
---```lua
---print(waypoints.count())
---```
---@param options ClassOptions?
---@return integer
function waypoints.count(options) end

---The waypoint with this id.
---```lua
---print(waypoints.get(a))
---```
---@param id integer
---@param options ClassOptions?
---@return Waypoint? waypoint
---@return string? reason
function waypoints.get(id, options) end

---Every waypoint, in order of id.
---```lua
---for _, waypoint in ipairs(waypoints.all()) do print(waypoint.id, waypoint.pos) end
---```
---@param options ClassOptions?
---@return Waypoint[]
function waypoints.all(options) end

---Puts a waypoint on the floor under a point.
---```lua
---print(waypoints.add({ 15, 0, 17 }, { link = true }))
---```
---@param pos Position
---@param options AddOptions?
---@return integer? id
---@return string? reason
function waypoints.add(pos, options) end

---@class AddOptions: ClassOptions
---@field link boolean? Also link the new waypoint to and from its neighbours.
---@field hand boolean? False lets the recorder prune the waypoint.
---@field unless_deleted boolean? Adds none where one was deleted. `bridge`, `pave` and `cross` take this option too.

---Removes a waypoint and its links. It [stays deleted](files.md#deleted-waypoints): the generator puts none there again.
---```lua
---waypoints.remove(a)
---```
---@param id integer
---@param options ClassOptions?
---@return true
function waypoints.remove(id, options) end

---Moves a waypoint and proves its links again. Also returns how many links the move closed.
---```lua
---print(waypoints.move(a, { 15, 0, 17 }))
---```
---@param id integer
---@param pos Position
---@param options ClassOptions?
---@return true? moved
---@return integer|string closed_or_reason
function waypoints.move(id, pos, options) end

---Tags a waypoint. A tagged waypoint is never pruned, and routes can avoid a tag.
---```lua
---waypoints.tag(a, "danger")
---```
---@param id integer
---@param name string
---@param options ClassOptions?
---@return true
function waypoints.tag(id, name, options) end

---Removes a tag from a waypoint.
---```lua
---waypoints.untag(a, "danger")
---```
---@param id integer
---@param name string
---@param options ClassOptions?
---@return true
function waypoints.untag(id, name, options) end

---Removes every waypoint.
---```lua
---waypoints.clear()
---```
---@param options ClassOptions?
function waypoints.clear(options) end

---Links two waypoints both ways, if the body can travel both; otherwise it makes neither link.
---```lua
---print(waypoints.link(a, b, { one_way = true }))
---```
---@param a integer
---@param b integer
---@param options LinkOptions?
---@return true? linked
---@return string? reason
function waypoints.link(a, b, options) end

---@class LinkOptions: ClassOptions
---@field one_way boolean? Only from `a` to `b`.
---@field force boolean? Link the waypoints even if the body is stopped between them.
---@field hand boolean? False lets the link be pruned.
---@field kind string? A kind from `waypoints.define_kind`. Such a link is not proved.
---@field cost number? The link's cost in seconds, in place of the kind's cost.

---Adds a kind of link. A bot that comes to such a link stops, and `travel` runs as a task to move the bot. When the
---task ends, the bot goes on from where it lands. If it lands nearer the link's start than its end, the link has
---failed. Orders that `travel` gives the bot do not cancel the order that led there, and orders from elsewhere wait
---for its end.
---```lua
---waypoints.define_kind("blink", { cost = 0.5, travel = function(self, _, to) self:warp(to) end })
---waypoints.link(a, b, { kind = "blink" })
---```
---@param name string
---@param kind KindOptions
function waypoints.define_kind(name, kind) end

---@class KindOptions
---@field travel fun(bot: Bot, from: Vec, to: Vec)
---@field cost (number|fun(from: Vec, to: Vec): number)? Seconds. Default: the time of a straight walk.
---@field allow (string[]|fun(bot: Bot): any)? The teams that may use such a link, or a test of a bot. It is asked when the bot is given an order, and again at the link.
---@field capacity integer? How many bots may be on one link at once. The others queue. Default: any number.

---Adds a link of the script's own between two positions, for every class and every means. It is in no graph and no
---file, and goes when the script is reloaded. It replaces a link of the same kind between the same positions.
---```lua
---waypoints.define_kind("zip", { cost = 2, travel = function(self, _, to) self:glide(to, { seconds = 2 }) end })
---waypoints.connect(flag, bot, { kind = "zip", one_way = true })
---```
---@param from Goal
---@param to Goal
---@param options ConnectOptions
---@return Connection? connection
---@return string? reason
function waypoints.connect(from, to, options) end

---@class ConnectOptions
---@field kind string A kind from `waypoints.define_kind`.
---@field one_way boolean? Only from `from` to `to`.
---@field cost number? Seconds, in place of the kind's cost.
---@field keep boolean? Whether the link outlives a reload of the script.

---A link of a script's own.
---@class Connection
---@field from Vec
---@field to Vec
---@field kind string
local connection = {}

---Removes the link. Returns false if it was already removed.
---```lua
---waypoints.define_kind("blink", { travel = function(self, _, to) self:warp(to) end })
---assert(waypoints.connect(bot, flag, { kind = "blink" })):remove()
---```
---@return boolean
function connection:remove() end

---Removes the links between two waypoints, until `link` is called on the pair. Returns false if there were no links.
---```lua
---waypoints.unlink(a, b)
---```
---@param a integer
---@param b integer
---@param options {one_way: boolean?, class: string?}?
---@return boolean
function waypoints.unlink(a, b, options) end

---Finds and proves links among all the waypoints. Returns how many links it made.
---```lua
---print(waypoints.process())
---```
---@param options ClassOptions?
---@return integer
function waypoints.process(options) end

---Adds and links waypoints along the shortest path over the floor, if that path is no longer than `limit`.
---```lua
---print(waypoints.bridge(a, b))
---```
---@param from integer
---@param to integer
---@param options {limit: number?, unless_deleted: boolean?, class: string?}?
---@return integer[]? added
---@return string? reason
function waypoints.bridge(from, to, options) end

---Adds waypoints along the shortest walk between two ends, unless a route each way already takes at most `detour` times
---as long (default 1.05). Fails if there is no walk of length at most `limit`.
---```lua
---print(waypoints.pave(a, b, { detour = 1.02 }))
---```
---@param a Goal
---@param b Goal
---@param options {detour: number?, limit: number?, unless_deleted: boolean?, class: string?}?
---@return true? paved
---@return string? reason
---@return number? length The walk's length, if that is over the limit.
function waypoints.pave(a, b, options) end

---Links one spot to another by any move that the body can make. Uses waypoints near the spots, or adds new waypoints.
---```lua
---print(waypoints.cross({ 15.5, 3.2, 12.5 }, { 15.5, 0, 16 }))
---```
---@param from Position
---@param to Position
---@param options {unless_deleted: boolean?, class: string?}?
---@return true? crossed
---@return string? reason
function waypoints.cross(from, to, options) end

---Keeps at most `budget` waypoints, chosen to cover the most spots of `cover` and to stay connected. Edited waypoints
---always stay. Returns how many were removed.
---```lua
---print(waypoints.trim(20))
---```
---@param budget integer
---@param options {cover: Position[]?, class: string?}?
---@return integer
function waypoints.trim(budget, options) end

---Checks the graph, and returns the same findings as `waypost check --json`.
---```lua
---print(assert(waypoints.check()).coverage)
---```
---@param options {from: Position?, class: string?}?
---@return table? findings
---@return string? reason
function waypoints.check(options) end

---The share of the floor that has a waypoint in sight and a straight walk away. `check` and `generate` give this figure.
---```lua
---print(waypoints.coverage())
---```
---@param options {from: Position?, class: string?}?
---@return number? coverage
---@return string? reason
function waypoints.coverage(options) end

---Shows a progress bar on the terminal while a generator works, until `done` reaches `total`.
---```lua
---waypoints.progress(10, 10)
---```
---@param done integer
---@param total integer
function waypoints.progress(done, total) end

---Removes redundant waypoints and links, and returns how many waypoints it removed. A waypoint always stays if it has a
---tag, a closed link, or a link made or removed by hand.
---```lua
---print(waypoints.prune({ keep_hand = true }))
---```
---@param options PruneOptions?
---@return integer
function waypoints.prune(options) end

---@class PruneOptions: ClassOptions
---@field keep_hand boolean? Keep every waypoint that was placed by hand.
---@field keep integer[]? Keep these waypoints too.
---@field only integer[]? Remove only these waypoints and their links.
---@field cover Position[]? Spots on the floor that must still see and reach a waypoint.

---Undoes the last change. The last thousand changes can be undone.
---```lua
---waypoints.undo()
---```
---@param options ClassOptions?
---@return true? undone
---@return string? reason
function waypoints.undo(options) end

---Makes the last undone change again.
---```lua
---waypoints.redo()
---```
---@param options ClassOptions?
---@return true? redone
---@return string? reason
function waypoints.redo(options) end

---Saves the graph to its own file, or to `path`. With `soon`, the save may wait half a second, so that a series of
---changes is written once.
---```lua
---assert(waypoints.save())
---```
---@param path string?
---@param options {soon: boolean?, class: string?}?
---@return true? saved
---@return string? reason
---@overload fun(options: {soon: boolean?, class: string?}): true?, string?
function waypoints.save(path, options) end

---Replaces the graph with what its own file, or `path`, holds.
---```lua
---assert(waypoints.load())
---```
---@param path string?
---@param options ClassOptions?
---@return true? loaded
---@return string? reason
---@overload fun(options: ClassOptions): true?, string?
function waypoints.load(path, options) end

---Restores the edits that earlier runs left unsaved, as one step of undo. The edits still have to be saved.
---```lua
---print(waypoints.restore())
---```
---@param options ClassOptions?
---@return true? restored
---@return string? reason
function waypoints.restore(options) end

--#region Routes

---The nearest waypoint in sight, or else the nearest of all. With `walkable`, the waypoint must be in sight and a
---straight walk away.
---```lua
---print(waypoints.nearest(bot))
---```
---@param pos Position
---@param options {walkable: boolean?, class: string?}?
---@return integer? id
---@return boolean|string in_sight_or_reason
function waypoints.nearest(pos, options) end

---The waypoints within `range`, in sight or not, nearest first.
---```lua
---print(waypoints.near(bot, { limit = 3 })[3])
---```
---@param pos Position
---@param options {range: number?, limit: integer?, class: string?}?
---@return integer[]
function waypoints.near(pos, options) end

---The waypoints in sight, nearest first, within `range` or the class's sight.
---```lua
---print(#waypoints.visible(bot))
---```
---@param pos Position
---@param options {range: number?, class: string?}?
---@return integer[]
function waypoints.visible(pos, options) end

---The waypoints that `from` would reach much sooner by a straight walk from `via` than by its links.
---```lua
---print(#waypoints.shortcuts(a, bot))
---```
---@param from integer
---@param via Position
---@param options ClassOptions?
---@return integer[]
function waypoints.shortcuts(from, via, options) end

---The cheapest route.
---```lua
---print(assert(waypoints.route(bot, flag, { avoid = { "jump" } })).cost)
---```
---@param from Goal
---@param to Goal
---@param options RouteOptions?
---@return Route? route
---@return string? reason
function waypoints.route(from, to, options) end

---Up to `count` routes that differ as a player would see it, the cheapest first. None costs more than twice the first.
---With no route, returns an empty list and the reason.
---```lua
---for _, route in ipairs(waypoints.routes(bot, flag, { count = 3 })) do print(route.cost) end
---```
---@param from Goal
---@param to Goal
---@param options RoutesOptions?
---@return Route[] routes
---@return string? reason
function waypoints.routes(from, to, options) end

---@class RoutesOptions: RouteOptions
---@field count integer? From 1 to 16. Default: 3.
---@field via Via? Default: as for one bot's order.

---@alias Via "waypoints"|"navmesh"|"grid"|"flow" A means of finding the way.

---@class Route
---@field length number
---@field cost number The seconds, and what paint and layers add to them.
---@field toll number The part of `cost` that is for paint and layers.
---@field points Vec[] They follow the ground to within a step, except in a bot's route, which has only the points that it steers for.
---@field kinds LinkKind[] `kinds[i]` is the leg from point `i` to the next.
---@field ids integer[] The waypoints of the chosen links. `points` may cut past some of them.
---@field reason string? With the option `nearest`, why the route ends short of the goal, if it does.
---@field note string? Set if the route goes over the floor because the waypoints give none.
---@field leg integer? For a bot's route, the index of the leg that the bot is on.

---@class WayOptions: CostOptions
---@field ends integer? How many waypoints to try at each end. With 1, only the nearest visible.
---@field cut boolean? Whether to cut corners. Default: yes, except between ids, with `ends = 1`, or when avoiding waypoints.
---@field unseen boolean? False forbids joining a waypoint that is out of sight, and turning before reaching such a waypoint.

---@class RouteOptions: WayOptions, RangeOptions
---@field nearest boolean? If the waypoints give no route, go over the grid to the nearest reachable point.

---Why a route goes the way it does, or why there is none, in words.
---```lua
---print(waypoints.explain(bot, flag, { through = { 34.8, 1.6, 13 } }))
---```
---@param from Goal
---@param to Goal
---@param options ExplainOptions?
---@return string
function waypoints.explain(from, to, options) end

---@class ExplainOptions: RouteOptions
---@field through Goal? Also say why the route does not pass here.

---The route cache's hits, misses and size.
---```lua
---print(waypoints.cache_stats().hits)
---```
---@param options ClassOptions?
---@return {hits: integer, misses: integer, bytes: integer}
function waypoints.cache_stats(options) end

---Sets the route cache's size in bytes. 0 turns the cache off.
---```lua
---waypoints.cache_limit(0)
---```
---@param bytes integer
---@param options ClassOptions?
function waypoints.cache_limit(bytes, options) end

--#region Navmesh

---Convex polygons of where a class can be. They need no waypoints, and err on the safe side.
navmesh = {}

---The cheapest route over the navmesh, with its drops, jumps and fixtures.
---```lua
---print(assert(navmesh.path(bot, flag, { avoid = { "jump" } })).length)
---```
---@param from Goal
---@param goal Goal
---@param options NavmeshOptions?
---@return Route? route
---@return string? reason
function navmesh.path(from, goal, options) end

---@class NavmeshOptions: RangeOptions, CostOptions
---@field nearest boolean? If an end is in a wall, off the map or out of reach, use the nearest reachable point.
---@field leaps boolean? False avoids drops and jumps.

---Which way a bot would go over the navmesh, or why it cannot, in words.
---```lua
---print(navmesh.explain(bot, flag, { through = { 34.8, 1.6, 13 } }))
---```
---@param from Goal
---@param goal Goal
---@param options NavmeshExplainOptions?
---@return string
function navmesh.explain(from, goal, options) end

---@class NavmeshExplainOptions: NavmeshOptions
---@field through Position? Also say why the route does not pass here.

---Whether there is a route, without finding it.
---```lua
---print(navmesh.reaches(bot, flag))
---```
---@param from Position
---@param to Position
---@param options {class: string?, team: string?}?
---@return boolean
---@return string? reason
function navmesh.reaches(from, to, options) end

---The floor under a position. Quicker than `level.floor`, but it never moves a position out of a wall.
---```lua
---print(navmesh.floor(flag))
---```
---@param pos Position
---@param options ClassOptions?
---@return Vec? floor
---@return string? reason
function navmesh.floor(pos, options) end

---Whether a straight walk stays on the navmesh. Quicker than `level.can_walk`, but it does not say what is in the way.
---```lua
---print(navmesh.can_walk(bot, flag))
---```
---@param from Position
---@param to Position
---@param options ClassOptions?
---@return boolean
---@return string? reason
---@return Vec? stop Where the walk ends.
function navmesh.can_walk(from, to, options) end

---The nearest point at which a wall or an edge stops the body's center. `range` is by default the class's sight.
---```lua
---print(navmesh.nearest_wall(bot, { range = 10 }))
---```
---@param pos Position
---@param options {range: number?, class: string?}?
---@return Vec? point
---@return number|string distance_or_reason
function navmesh.nearest_wall(pos, options) end

---A number that two positions share if a walk joins them, until an obstruction changes. This builds the whole navmesh.
---```lua
---print(navmesh.island(bot) == navmesh.island(flag))
---```
---@param pos Position
---@param options ClassOptions?
---@return integer? island
---@return string? reason
function navmesh.island(pos, options) end

--#region Navcells

---Where a body fits, long paths, and obstructions. A class's grid is built when it is first needed.
grid = {}

---The shortest path from navcell to navcell, smoothed. If `from` is a bot, the path is for that bot's class.
---```lua
---print(grid.path(bot, flag))
---```
---@param from Goal
---@param goal Goal
---@param options PathOptions?
---@return Path? path
---@return string? reason
function grid.path(from, goal, options) end

---@class Path
---@field cost number The length through the cells' centers, seen from above, before smoothing, and weighted by the ground's cost.
---@field length number
---@field points Vec[]
---@field kinds LinkKind[] `kinds[i]` is the leg from point `i` to the next.
---@field partial boolean Whether the `nearest` option has moved an end.
---@field reason string? Why the path is partial, if it is.

---@class RangeOptions: ClassOptions
---@field within number? End no further than this from the goal, and in sight of the goal.
---@field beyond number? End no nearer than this to the goal.

---@class PathOptions: RangeOptions, CostOptions
---@field moves (4|8)? With 4, no diagonals.
---@field nearest boolean? If an end is in a wall, off the map or out of reach, use the nearest reachable point.
---@field leaps boolean? Drop and jump where walking alone does not get there, as a bot does. Default: false, but true for `grid.explain`.

---Which way a bot would go over the navcells, or why it cannot, in words.
---```lua
---print(grid.explain(bot, flag, { through = { 34.8, 1.6, 13 } }))
---```
---@param from Goal
---@param goal Goal
---@param options PathExplainOptions?
---@return string
function grid.explain(from, goal, options) end

---@class PathExplainOptions: PathOptions
---@field through Goal? Also say why the path does not pass here.

---Whether the body can stand on the floor just under a point. If not, also returns the reason and the place.
---```lua
---print(grid.passable(flag))
---```
---@param pos Position
---@param options ClassOptions?
---@return boolean passable
---@return string? reason
---@return Vec? pos
function grid.passable(pos, options) end

---The nearest spot within `range` at which a body of this `radius` is clear of obstructions and bots. From inside a
---building, the spot is just outside the building.
---```lua
---bots.spawn(assert(grid.free_spot(bot)))
---```
---@param near Position
---@param options {range: number?, radius: number?, class: string?}?
---@return Vec? spot
---@return string? reason
function grid.free_spot(near, options) end

---The id of a point's connected region: two points share it if the body can walk from one to the other. The id is valid
---until an obstruction is added or removed.
---```lua
---print(grid.region(bot) == grid.region(flag))
---```
---@param pos Position
---@param options ClassOptions?
---@return integer? region
---@return string? reason
function grid.region(pos, options) end

---The grid's columns and rows, and the side of a navcell.
---```lua
---print(grid.size())
---```
---@param options ClassOptions?
---@return integer columns
---@return integer rows
---@return number side
function grid.size(options) end

---Adds an obstruction, for every class. Links that cross it close, bots plan again, and bots inside it walk out.
---```lua
---grid.obstruct({ pos = { 20, 0, 17 }, width = 3, depth = 1, angle = 30 })
---```
---@param site Site
---@return Obstruction
function grid.obstruct(site) end

---A rotated rectangle or a circle, on the floor under `pos`.
---@class Site
---@field pos Position The center. In a room, a `zone` confines the site to that zone.
---@field width number? Along x, before rotation.
---@field depth number? 0 makes a fence.
---@field angle number? Degrees about the up axis: from x towards y where z is up, and from z towards x where y is.
---@field radius number? For a circle, instead of `width`, `depth` and `angle`.
---@field height number? Default: the main class's height. A body ignores an obstruction that is no higher than its step.
---@field blocks_sight boolean?
---@field keep boolean? If true, the obstruction outlives a reload. Otherwise it is removed with the script that made it.

---Whether a site overlaps no obstruction, and lies wholly on ground that the class can walk on. If not, also returns
---the reason and the place. Bots do not count.
---```lua
---print(grid.may_build({ pos = flag, radius = 2 }))
---```
---@param site Site
---@param options ClassOptions?
---@return boolean allowed
---@return string? reason
---@return Vec? pos
function grid.may_build(site, options) end

---The living bots that a building on a site would be put on top of.
---```lua
---print(#grid.in_the_way({ pos = bot, radius = 2 }))
---```
---@param site Site
---@return Bot[]
function grid.in_the_way(site) end

---Returns the same bots as `grid.in_the_way`, and sends those that are going nowhere off the site, each to its own
---spot. The move is not an order, and does not change their status.
---```lua
---while #grid.make_room({ pos = { 20, 0, 17 }, radius = 2 }) > 0 do wait(0.5) end
---```
---@param site Site
---@return Bot[]
function grid.make_room(site) end

---All the obstructions, oldest first.
---```lua
---for _, standing in ipairs(grid.obstructions()) do standing:remove() end
---```
---@return Obstruction[]
function grid.obstructions() end

---Raises or lowers the cost of the ground in a rotated rectangle or a circle, for every route and order. Paint
---does not slow bots. Where paints overlap, the latest counts.
---```lua
---print(grid.paint({ pos = flag, radius = 3, cost = 5 }))
---```
---@param site PaintSite
---@return Paint
function grid.paint(site) end

---@class PaintSite
---@field pos Position
---@field cost number The cost per unit of length, from 0.001 to 1e6. Plain ground costs 1.
---@field width number?
---@field depth number?
---@field angle number? In degrees.
---@field radius number? Instead of a width and a depth.
---@field class string? The one class that the paint affects. Default: all.
---@field keep boolean? Whether the paint outlives a reload of the script.

---The cost per unit of length on the navcell under a point.
---```lua
---print(grid.cost(flag))
---```
---@param pos Position
---@param options ClassOptions?
---@return number? cost
---@return string? reason
function grid.cost(pos, options) end

---A painted piece of ground.
---@class Paint
---@field id integer
---@field pos Vec
---@field cost number
local paint = {}

---Moves the paint, as `obstruction:move` does.
---```lua
---grid.paint({ pos = flag, radius = 3, cost = 5 }):move(bot)
---```
---@param pos Position
---@param angle number?
function paint:move(pos, angle) end

---Removes the paint. Returns false if it was already removed.
---```lua
---grid.paint({ pos = flag, radius = 3, cost = 5 }):remove()
---```
---@return boolean
function paint:remove() end

---A building, a fence or a post. Obstructions compare with `==`.
---@class Obstruction
---@field id integer
---@field pos Vec
---@field height number
local obstruction = {}

---Moves the obstruction to the floor under `pos`. It may be moved in every tick, as a cart is.
---```lua
---grid.obstruct({ pos = flag, width = 2, depth = 1 }):move(bot, 90)
---```
---@param pos Position
---@param angle number? In degrees. By default a rectangle is not turned.
function obstruction:move(pos, angle) end

---Removes the obstruction, and reopens what it closed. Returns false if it was already removed.
---```lua
---grid.obstruct({ pos = flag, radius = 1 }):remove()
---```
---@return boolean
function obstruction:remove() end

---Whether the obstruction is still there.
---```lua
---print(grid.obstruct({ pos = flag, radius = 1 }):stands())
---```
---@return boolean
function obstruction:stands() end

---The distance from a point to the obstruction's edge, seen from above; negative inside.
---```lua
---print(grid.obstruct({ pos = flag, radius = 1 }):distance(bot))
---```
---@param pos Position
---@return number
function obstruction:distance(pos) end

--#region Points of visibility

---Short, exact paths.
pov = {}

---The shortest walk at any angle, round blocked navcells and round the squares of other bots.
---```lua
---print(pov.path(bot, flag, { range = 60 }))
---```
---@param from Goal
---@param goal Goal
---@param options PovOptions?
---@return Path? path
---@return string? reason
function pov.path(from, goal, options) end

---@class PovOptions: RangeOptions, CostOptions
---@field range number? The path stays within this distance of its start. Default: no limit, which is slow on a large map.
---@field radius number? The mover's radius, by which other bots' squares are grown. Default: the bot's radius, or half the class's width.
---@field bots boolean? False ignores other bots.

--#region Costs

---Layers of cost, such as a team's danger.
costs = {}

---What a route, a path, a field or an order heeds, besides the paint.
---@class CostOptions
---@field costs (Layer|string)[]? Layers, or their names.
---@field avoid (integer|string)[]? Waypoints' ids and tags, and kinds of link. By any means, the way keeps two body widths from an avoided waypoint.
---@field team string? Whose locks open. Default: the team of the bot that moves, or that the way starts from.

---The layer with this name, which is made if there is none. A layer and its patches outlive a reload.
---```lua
---local danger = costs.layer("red", { half_life = 30 })
---bot:move_to(flag, { costs = { danger } })
---```
---@param name string
---@param options LayerOptions?
---@return Layer
function costs.layer(name, options) end

---@class LayerOptions
---@field half_life number? Seconds in which each patch fades to half of what it adds. Default: as it was, and at first `math.huge`.

---Patches of ground that are dearer to those who heed the layer. Where patches overlap, they add up.
---@class Layer
---@field name string
local layer = {}

---Makes a disc of the floor under a position `cost` times as dear as plain ground. `cost` is from 1 to 1e6.
---```lua
---costs.layer("red"):add(bot, { radius = 8, cost = 4 })
---```
---@param pos Position
---@param options {radius: number, cost: number}
---@return Patch
function layer:add(pos, options) end

---Like `layer:add`, for the floor on which a standing body would be seen from a position or by a bot, as things stand
---now. `range` defaults to the main class's sight.
---```lua
---costs.layer("sniper"):add_seen_from(flag, { range = 30, cost = 10 })
---```
---@param pos Position
---@param options {range: number?, cost: number}
---@return Patch
function layer:add_seen_from(pos, options) end

---What the layer makes the ground at a position cost now. Plain ground costs 1.
---```lua
---print(costs.layer("red"):at(flag))
---```
---@param pos Position
---@return number
function layer:at(pos) end

---Removes all the layer's patches.
---```lua
---costs.layer("red"):clear()
---```
function layer:clear() end

---One addition to a layer.
---@class Patch
---@field pos Vec
---@field layer Layer
local patch = {}

---Removes the patch. Returns false if it was already removed, or has faded away.
---```lua
---costs.layer("red"):add(flag, { radius = 3, cost = 5 }):remove()
---```
---@return boolean
function patch:remove() end

--#region Zones

---Zones: sheets of floor that do not overlap themselves, seen from above.
zones = {}

---Zones compare with `==`, and serve as table keys. In 3D each class has its own zones.
---@class Zone
---@field name string As drawn; or `"zone 1"`, `"zone 2"` and so on, from the lowest floor up.

---The zones that have floor above or below a point. The first is the zone that a body at the point would stand in.
---```lua
---print(#zones.at(flag))
---```
---@param pos Position
---@param options ClassOptions?
---@return Zone[]
function zones.at(pos, options) end

---Every zone.
---```lua
---print(#zones.all())
---```
---@param options ClassOptions?
---@return Zone[]
function zones.all(options) end

---The zone with this name.
---```lua
---print(zones.get("zone 1"))
---```
---@param name string
---@param options ClassOptions?
---@return Zone? zone
---@return string? reason
function zones.get(name, options) end

---The goal that a click on a 2D point means for a bot: the floor there in the bot's own zone, or else the floor that is
---nearest in height.
---```lua
---bot:head_for(assert(zones.pick(flag, bot)))
---```
---@param pos Position
---@param bot Bot
---@return Vec? goal
---@return string? reason
function zones.pick(pos, bot) end

--#region Recording

---Places waypoints where someone walks.
recorder = {}

---Starts recording a bot; or, with no bot, the positions given to `feed`. The recorder saves as it goes.
---```lua
---recorder.start(bot, { rule = "classic" })
---```
---@param bot Bot?
---@param options RecorderOptions?
function recorder.start(bot, options) end

---@class RecorderOptions: ClassOptions
---@field rule ("corners"|"classic")?
---@field spacing number? In body widths.

---Gives the recorder the walker's next position. Without `elapsed` seconds, a new trail starts.
---```lua
---recorder.start() recorder.feed({ 15, 0, 17 }) recorder.feed({ 15.5, 0, 17 }, 0.1)
---```
---@param pos Position
---@param elapsed number?
function recorder.feed(pos, elapsed) end

---Places a waypoint by hand, at `pos` or where the walker is.
---```lua
---recorder.start(bot) print(recorder.mark())
---```
---@param pos Position?
---@return integer? id
---@return string? reason
function recorder.mark(pos) end

---Ignores the walker until `resume`.
---```lua
---recorder.start(bot) recorder.pause()
---```
function recorder.pause() end

---Resumes recording from wherever the walker now is.
---```lua
---recorder.start(bot) recorder.pause() recorder.resume()
---```
function recorder.resume() end

---Links the waypoints, prunes those that this walk placed, and saves. The end of a run does this too.
---```lua
---recorder.start(bot) recorder.stop()
---```
---@return true? stopped
---@return string? reason
function recorder.stop() end

--#region Generating

---Places waypoints with nobody walking.
generator = {}

---Adds to the graph as `waypost generate` does, without saving, and blocks for some ticks. Returns the share of the
---floor that is covered.
---```lua
---print(generator.run({ budget = 30 }))
---```
---@param options GeneratorOptions?
---@return number? coverage
---@return string? reason
function generator.run(options) end

---@class GeneratorOptions: ClassOptions
---@field budget integer? At most this many waypoints.
---@field from Position? Where to start, in place of the spawns.

--#region Flow fields

---The way to a goal from everywhere, for many bots at once.
flow = {}

---The flow field that leads to a goal, or to the cheapest goal of a list. The field is computed on demand, and stays
---correct when the ground changes. A field can be a bot's goal.
---```lua
---print(flow.field({ flag, level.place("spawn_yard") }))
---```
---@param goal Goal|Goal[]
---@param options FieldOptions?
---@return Field? field
---@return string? reason
function flow.field(goal, options) end

---A bot that is sent to the field goes by these options too.
---@class FieldOptions: ClassOptions, CostOptions

---How many fields and sectors are cached, their size, and how many sectors have been computed so far.
---```lua
---print(flow.cache_stats().bytes)
---```
---@param options ClassOptions?
---@return {fields: integer, sectors: integer, bytes: integer, computed: integer}
function flow.cache_stats(options) end

---Sets the size of the flow field cache in bytes. The size changes no result.
---```lua
---flow.cache_limit(1000000)
---```
---@param bytes integer
---@param options ClassOptions?
function flow.cache_limit(bytes, options) end

---A flow field. Where no walk leads to the goal, each method returns `nil` and the reason.
---@class Field
---@field goal Vec The first goal.
---@field goals integer The number of goals.
local field = {}

---The direction to go from a point: a horizontal vector of length 1, or of length 0 on the goal.
---```lua
---print(assert(flow.field(flag)):direction(bot))
---```
---@param pos Goal
---@return Vec? direction
---@return string? reason
function field:direction(pos) end

---The length of the path from a point to the goal, weighted by the ground's cost.
---```lua
---print(assert(flow.field(flag)):cost(bot))
---```
---@param pos Goal
---@return number? cost
---@return string? reason
function field:cost(pos) end

---Whether all of the navcell under a point sees the goal, over plain ground.
---```lua
---print(assert(flow.field(flag)):in_sight(bot))
---```
---@param pos Goal
---@return boolean? clear
---@return string? reason
function field:in_sight(pos) end

---Like `field:in_sight`, but tells the edge of a shadow from its inside.
---```lua
---print(assert(flow.field(flag)):sight(bot))
---```
---@param pos Goal
---@return ("clear"|"edge"|"shadow")? sight
---@return string? reason
function field:sight(pos) end

---The whole path from a point to the goal.
---```lua
---print(assert(flow.field(flag)):path(bot))
---```
---@param pos Goal
---@return Path? path
---@return string? reason
function field:path(pos) end

--#region Bots

---Making and finding bots.
bots = {}

---Puts a bot on the floor under a point, which must have room for the bot. If `name` is in use, returns the existing
---bot unchanged.
---```lua
---print(bots.spawn(flag, { name = "guard", team = "red" }))
---```
---@param pos Position
---@param options SpawnOptions?
---@return Bot
function bots.spawn(pos, options) end

---@class SpawnOptions: ClassOptions
---@field name string?
---@field team string?
---@field speed number? Overrides the class's speed. The bot takes only the jumps that it can make at that speed.
---@field radius number? The bot's size to other bots. Default: half the class's width. With 0, the bot neither pushes nor blocks others.
---@field weight number? When two bots push, the heavier bot moves less. Default: 1.
---@field gives_way boolean? While the bot stands: with `true`, others push it aside; with `false`, it stands firm. By default it makes way for a bot that has no other way, and goes back.
---@field body "box"?

---Every bot, or those of one team, oldest first.
---```lua
---print(#bots.all({ team = "red" }))
---```
---@param options {team: string?}?
---@return Bot[]
function bots.all(options) end

---The living bots within a distance of a point, nearest first.
---```lua
---print(#bots.near(flag, 10, { team = "red" }))
---```
---@param pos Position
---@param radius number
---@param options {team: string?, limit: integer?}?
---@return Bot[]
function bots.near(pos, radius, options) end

---What each bot is doing, and the line that its task waits on. Prints as a table.
---```lua
---print(bots.list())
---```
---@param options {team: string?}?
---@return {name: string, team: string?, status: Status, pos: Vec, at: string?, reason: string?}[]
function bots.list(options) end

---Sends a whole group, by a flow field (on a large 3D level, by the navmesh) unless told otherwise, and waits for every
---member. The members settle round the goal. Returns `"arrived"` if all arrived; otherwise the first other status, its
---reason, and the members that did not arrive.
---```lua
---print(bots.move_to(bots.all(), flag))
---```
---@param group Bot[]
---@param goal Goal|Field
---@param options GroupOptions?
---@return Status status
---@return string? reason
---@return Bot[] stragglers
function bots.move_to(group, goal, options) end

---@class GroupOptions: MoveOptions
---@field formation ("box"|"line"|"column"|"wedge"|Shape)? Keep this shape, at the pace of the slowest, and end in it round the goal.
---@field spacing number? The distance between a formation's slots. Default: twice the width of the largest member.

---@alias Shape fun(count: integer, spacing: number): Slot[] Gives a slot for each member.

---@alias Slot number[] So far to the right, and so far forward.

---Like `bots.move_to`, to places all round a target. Each member gets a place that the group can reach, and faces the
---target from there.
---```lua
---print(bots.surround(bots.all(), flag))
---```
---@param group Bot[]
---@param target Goal
---@param options SurroundOptions?
---@return Status status
---@return string? reason
---@return Bot[] stragglers
function bots.surround(group, target, options) end

---@class SurroundOptions: MoveOptions
---@field radius number? How far from the target, or from an obstruction's edge, the first ring is.
---@field spacing number? The distance between places.

---Like `bots.move_to`, without blocking. Each member has its own status, and its own `"arrived"` event.
---```lua
---bots.head_for(bots.all(), flag)
---```
---@param group Bot[]
---@param goal Goal|Field
---@param options GroupOptions?
function bots.head_for(group, goal, options) end

---The positions of a group's members, or of all bots, as one list for each axis. Allocates no vectors.
---```lua
---local xs, ys, zs = bots.positions()
---print(xs[1], ys[1], zs[1])
---```
---@param group Bot[]?
---@return number[] xs
---@return number[] ys
---@return number[] zs
function bots.positions(group) end

---Returns whether pushing is on. With `on`, switches pushing on or off first.
---```lua
---print(bots.pushing(false))
---```
---@param on boolean?
---@return boolean
function bots.pushing(on) end

---The bot with this name.
---```lua
---print(bots.get("guard"))
---```
---@param name string
---@return Bot? bot
---@return string? reason
function bots.get(name) end

---A bot. Using a bot that has been removed is an error. Assigning to `team`, `speed`, `stance`, `weight` or
---`gives_way` is the same as calling its setter. Assigning to another of these fields, bar `memory`, is an error.
---@class Bot
---@field id integer
---@field name string
---@field team string?
---@field class string
---@field speed number When it stands upright.
---@field stance Stance
---@field radius number
---@field weight number
---@field gives_way boolean?
---@field memory table<any, any> For the script's own data about the bot. The table outlives a reload, as the bot does.
local bot = {}

---Sends the bot to a goal, and blocks until the order ends. A goal that is a bot is followed as it moves. A new order
---cancels the old order; repeating the same order changes nothing.
---```lua
---print(bot:move_to(flag, { within = 1 }))
---```
---@param goal Goal|Field
---@param options MoveOptions?
---@return Status status
---@return string? reason
function bot:move_to(goal, options) end

---@class MoveOptions: WayOptions
---@field within number? How near will do. The bot has arrived once it is within this distance of the goal, and in sight of the goal.
---@field beyond number? The minimum distance from the goal. The bot backs off if it has to.
---@field nearest boolean? If the goal cannot be reached, go as near as possible before returning `"no_route"`.
---@field timeout number? Seconds after which the bot gives up, with `"cancelled", "timeout"`.
---@field to_goal boolean? False ends at the goal's waypoint instead.
---@field via Via? Default: `"flow"` for a group or a field; otherwise the waypoints. If they give no route, or the level is a room of several zones, the navmesh in 3D and the grid elsewhere.

---Like `bot:move_to`, without blocking. When more bots are ordered at once than one tick can plan for, this gives
---`"moving"`, and `bot:status` says a few ticks later if there is no route.
---```lua
---bot:head_for(flag)
---```
---@param goal Goal|Field
---@param options MoveOptions?
---@return Status status
---@return string? reason
function bot:head_for(goal, options) end

---Like `bot:move_to`, along a route or a path, or to each of a list of positions in turn. The bot joins a route where
---it is nearest. If the route has since been barred, the bot takes the best way to its end.
---```lua
---local routes = waypoints.routes(bot, flag)
---print(bot:follow(routes[#routes]))
---```
---@param route Route|Path|Position[]
---@param options MoveOptions?
---@return Status status
---@return string? reason
function bot:follow(route, options) end

---Like `bot:move_to`, away from some threats, and not into a dead end if there is another way.
---```lua
---print(bot:flee({ flag }))
---```
---@param threats Position[]
---@param options FleeOptions?
---@return Status status
---@return string? reason
function bot:flee(threats, options) end

---@class FleeOptions: MoveOptions
---@field within number? How far to run at most. Default: 30 body widths.
---@field beyond number? How far from the threats, by travel, is far enough.

---Carries the body to a position, through whatever is in the way, and blocks until it is there. A new order waits for
---that. `arc` is how far the middle of the way rises. By default the body goes at its own speed.
---```lua
---bot:glide(flag, { seconds = 2, arc = 3 })
---```
---@param to Position
---@param options {seconds: number?, arc: number?}?
---@return Status status
---@return string? reason
function bot:glide(to, options) end

---Sets the bot's speed, or with `nil` gives it its class's. The bot takes only the jumps that it can make at that speed.
---```lua
---bot:set_speed(2)
---```
---@param speed number?
function bot:set_speed(speed) end

---A crouched bot has lower eyes, and walks at its class's `crouch_speed`. It stands up for a jump or a ladder. The class
---needs a `crouch_height`.
---```lua
---bot:set_stance("crouch")
---```
---@param stance Stance
function bot:set_stance(stance) end

---@alias Stance "stand"|"crouch" How a bot holds itself.

---Keeps the bot facing a position or another bot, whichever way it goes. With `nil`, it faces the way that it goes.
---```lua
---bot:look_at(flag)
---```
---@param target Position?
function bot:look_at(target) end

---Cancels the bot's order, and the `travel` of a link that it is on.
---```lua
---bot:stop()
---```
function bot:stop() end

---The status of the bot's last order, and the reason for it.
---```lua
---print(bot:status())
---```
---@return Status status
---@return string? reason
function bot:status() end

---The position of the bot's feet.
---```lua
---print(bot:position())
---```
---@return Vec
function bot:position() end

---The bot's velocity, in units per second.
---```lua
---print(bot:velocity():length())
---```
---@return Vec
function bot:velocity() end

---The direction that the bot faces, which is where it looks, or else the way in which it last moved.
---```lua
---print(bot:position() + bot:facing())
---```
---@return Vec
function bot:facing() end

---Turns the bot towards a point, until it next moves. This ends a `bot:look_at`.
---```lua
---bot:face(flag)
---```
---@param pos Position
function bot:face(pos) end

---Whether the bot is alive.
---```lua
---print(bot:alive())
---```
---@return boolean
function bot:alive() end

---Whether the bot sees another bot or a position, within `range` or its class's sight. `fov` is the whole angle in
---degrees, seen from above, centered on the direction that the bot faces.
---```lua
---print(bot:sees(flag, { fov = 120 }))
---```
---@param other Position
---@param options {fov: number?, range: number?}?
---@return boolean
function bot:sees(other, options) end

---Where another bot was, and at what `sim.time()`, when `bot:sees` last found it. `nil` if it never has.
---```lua
---local other = bots.spawn(bot:position() + bot:facing())
---if bot:sees(other) then print(bot:last_seen(other)) end
---```
---@param other Bot
---@return Vec? pos
---@return number? time
function bot:last_seen(other) end

---The other living bots within a distance, nearest first.
---```lua
---print(bot:nearby(10, { enemies = true, fov = 120 })[1])
---```
---@param radius number
---@param options NearbyOptions?
---@return Bot[]
function bot:nearby(radius, options) end

---@class NearbyOptions
---@field team string? Only bots of this team.
---@field enemies boolean? If true, only bots outside this bot's team; if false, only its teammates. To a bot with no team, all are enemies.
---@field visible boolean? Only bots in sight.
---@field fov number? Only bots in sight within this angle.
---@field limit integer? At most this many bots. Sight tests stop once that many are found.

---The zone that the bot is in. The zone changes only at a transition, or when the bot lands or is put somewhere.
---```lua
---print(bot:zone() == zones.at(flag)[1])
---```
---@return Zone? zone
---@return string? reason
function bot:zone() end

---Whether the bot may be at a 2D point. The point must be in the bot's zone, or a straight walk away through a
---transition, and have room for the bot. If not, also returns the reason and the place.
---```lua
---print(bot:may_be_at(bot:position() + bot:facing()))
---```
---@param pos Position
---@return boolean allowed
---@return string? reason
---@return Vec? pos
function bot:may_be_at(pos) end

---The route that the bot is following.
---```lua
---bot:head_for(flag) print(assert(bot:route()).length)
---```
---@return Route? route
---@return string? reason
function bot:route() end

---What the bot is doing and why, in words.
---```lua
---print(bot:explain())
---```
---@return string
function bot:explain() end

---Adds a note to the bot's history, and to any trace.
---```lua
---bot:log("saw " .. #bot:nearby(10) .. " others")
---```
---@param text string
function bot:log(text) end

---The bot's orders, plans, setbacks and notes of the last `seconds`, oldest first. With no `seconds`, all that is kept, which
---is about five minutes. `kind` is one of [a trace's](debugging.md#events), and `at` is the script's `file:line`. Prints as a table.
---```lua
---bot:move_to(flag) print(bot:history(30))
---```
---@param seconds number?
---@return {time: number, kind: string, text: string, pos: Vec, at: string?}[]
function bot:history(seconds) end

---Runs `fn(bot, ...)` as a task, in place of the bot's last behaviour. With no `fn`, only ends the last behaviour.
---```lua
---bot:behave(function(self) self:move_to(flag) end)
---```
---@param fn (fun(bot: Bot, ...: any))?
---@param ... any
---@return Handle?
function bot:behave(fn, ...) end

---Gives the bot two periodic functions, in place of any earlier pair: `quick` runs every 0.1 to 0.2 s, and `slow` every
---3 to 5 s, starting within a second. Different bots' runs are spread across ticks. A run is skipped while the bot is
---dead or the previous run has not ended.
---```lua
---bot:think({ slow = function(self) self:head_for(flag) end })
---```
---@param thoughts {quick: fun(bot: Bot)?, slow: fun(bot: Bot)?}?
function bot:think(thoughts) end

---Puts the bot in a team, or in none.
---```lua
---bot:set_team("blue")
---```
---@param team string?
function bot:set_team(team) end

---Sets the bot's weight for pushing.
---```lua
---bot:set_weight(4)
---```
---@param weight number
function bot:set_weight(weight) end

---Sets the bot's `gives_way`: `true` to be pushed aside, `false` to stand firm, or `nil` to make way and go back.
---```lua
---bot:give_way(true)
---```
---@param on boolean?
function bot:give_way(on) end

---Teleports the bot. Its order goes on from the new position.
---```lua
---bot:warp(flag)
---```
---@param pos Position
---@return true? warped
---@return string? reason
function bot:warp(pos) end

---Throws the bot into the air.
---```lua
---bot:launch(level.class().up * 6)
---```
---@param velocity Position
function bot:launch(velocity) end

---Kills the bot. Its status is `"died"` until it respawns.
---```lua
---bot:kill("it was tagged")
---```
---@param reason string?
function bot:kill(reason) end

---Brings the bot back to life, at `pos` or where it was spawned.
---```lua
---bot:kill() bot:respawn()
---```
---@param pos Position?
---@return true? respawned
---@return string? reason
function bot:respawn(pos) end

---Removes the bot from the world, and ends its behaviour and its `think` functions.
---```lua
---bot:remove()
---```
function bot:remove() end

--#region Drawing

---Marks for pictures.
draw = {}

---@class DrawOptions
---@field color string? Such as `"#ff8800"`.

---Marks a point.
---```lua
---draw.point(flag, { color = "#ff8800" })
---```
---@param pos Position
---@param options DrawOptions?
function draw.point(pos, options) end

---Marks a line.
---```lua
---draw.line(bot, flag)
---```
---@param from Position
---@param to Position
---@param options DrawOptions?
function draw.line(from, to, options) end

---Marks each leg of a path or a route.
---```lua
---draw.path(assert(grid.path(bot, flag)))
---```
---@param path Path|Route
---@param options DrawOptions?
function draw.path(path, options) end

---Marks a point with text.
---```lua
---draw.text(bot, "lost here")
---```
---@param pos Position
---@param text string
---@param options DrawOptions?
function draw.text(pos, text, options) end

---Removes every mark.
---```lua
---draw.clear()
---```
function draw.clear() end

---Draws the floors, the obstructions, the bots with their routes, the marks, and one layer, as `.png`
---or `.svg`.
---```lua
---assert(draw.picture("now.svg", { layer = "navcells" }))
---```
---@param file string
---@param options PictureOptions?
---@return true? drawn
---@return string? reason
function draw.picture(file, options) end

---@class PictureOptions: ClassOptions
---@field layer ("waypoints"|"navmesh"|"navcells"|"zones"|"regions"|"pov"|"costs"|"sight"|"arrows"|"portals")? Default: the waypoints, or a field's arrows.
---@field field Field? The flow field that `"sight"`, `"arrows"` and `"portals"` show.
