---@meta
-- Waypost's Lua API. Editors read this file, and `help` and the manual's reference are made from it.

--#region Types

---@alias Position Vec|number[]|Place|Waypoint|Bot A vector, a list `{x, y, z}`, or a thing that has a position.

---@alias Goal Position|integer A position, or a waypoint's id.

---@alias Status "idle"|"moving"|"arrived"|"no_route"|"stuck"|"died"|"cancelled" How a bot's last order stands.

---@alias LinkKind "walk"|"drop"|"jump" How a link is travelled.

--#region Tasks and events

---Starts `fn(...)` as a task, and runs it until it first waits.
---```lua
---task(function(name) wait(1) print(name) end, "later")
---```
---@param fn function
---@param ... any
---@return Handle
function task(fn, ...) end

---Blocks for some simulated time, or for one tick.
---```lua
---wait(0.5)
---```
---@param seconds number?
function wait(seconds) end

---Runs `fn` as a task at every interval. A turn is skipped while the last one still runs.
---```lua
---every(2, function() print(sim.time()) end)
---```
---@param seconds number
---@param fn function
---@param options EveryOptions?
---@return Handle
function every(seconds, fn, options) end

---@class EveryOptions
---@field delay number? Seconds until the first turn, if not one interval.
---@field background boolean? It does not keep `waypost run` going by itself.

---Runs `fn` as a task whenever an event is emitted. Waypost emits `"waypoint"` (id, pos),
---`"arrived"` (bot), `"stuck"` (bot, reason), `"died"` (bot, reason), `"respawned"` (bot), and
---`"reload"` (what, path), where what is `"script"`, `"config"`, `"level"`, `"waypoints"` or `"recorder"`.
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

---Blocks until an event is emitted, and gives its values. With `accept`, until that is true of them.
---```lua
---task(function() wait(1) emit("go", 7) end) print(wait_for("go"))
---```
---@param event string
---@param accept (fun(...: any): any)?
---@return any ...
function wait_for(event, accept) end

---Runs functions side by side, until the first of them returns; the rest are cancelled. Gives its
---number, then its results. If every one fails, gives `nil` and a reason.
---```lua
---print(race(function() return bot:move_to(flag) end, function() wait_for("alarm") end))
---```
---@param ... function
---@return integer? winner
---@return any ...
function race(...) end

---Runs `fn(...)` for at most this long. Gives `true` and its results; or `false` and `"timeout"`,
---or `"failed"` if it raised an error.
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
---@field id integer Its number.
local handle = {}

---Ends it, along with any move that it waits on, and closes a task's `<close>` variables. False if it
---was already over.
---```lua
---task(function() wait(10) end):cancel()
---```
---@return boolean
function handle:cancel() end

---Whether it is still going.
---```lua
---print(task(function() wait(1) end):active())
---```
---@return boolean
function handle:active() end

---Blocks until it is over.
---```lua
---task(function() wait(1) end):join()
---```
function handle:join() end

---Prints what a function or a module does, with an example. With nothing, lists them all.
---```lua
---help("bot:move_to")
---```
---@param topic any
function help(topic) end

---A table that outlives a reload. Keep data in it; a function kept here is the old code.
---@type table<any, any>
memory = {}

--#region Time

---The clock and the run.
sim = {}

---Simulated seconds since the start.
---```lua
---print(sim.time())
---```
---@return number
function sim.time() end

---Ends the run.
---```lua
---every(60, sim.quit)
---```
function sim.quit() end

---Stops a live world's clock. It still runs while an entry at the prompt waits.
---```lua
---sim.pause()
---```
function sim.pause() end

---Lets a paused world run on.
---```lua
---sim.resume()
---```
function sim.resume() end

---Pauses a live world after so many more ticks, or one. Blocks until then.
---```lua
---sim.step(30)
---```
---@param ticks integer?
function sim.step(ticks) end

---Gives a live world's simulated seconds to a real one, after setting that to `factor`.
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

---Where real time has gone, by the line at which each task's function starts, the dearest first.
---`percent` is of one core, were the world running in real time. Prints as a table.
---```lua
---print(sim.profile({ reset = true }))
---```
---@param options {reset: boolean?}?
---@return {at: string, turns: integer, total_ms: number, worst_ms: number, percent: number}[]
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

---How long it is.
---```lua
---print(vec(3, 0, 4):length())
---```
---@return number
function vec:length() end

---How far it is from a position.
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

---The point that is `share` of the way to another.
---```lua
---print(bot:position():lerp(flag, 0.5))
---```
---@param other Position
---@param share number
---@return Vec
function vec:lerp(other, share) end

---Its three numbers.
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

---For calls that depend on a body.
---@class ClassOptions
---@field class string? A class other than the main one. Each has its own graph.

---A spot that the level names.
---@class Place
---@field name string No other place has it.
---@field kind string Such as `"spawn"`, `"item"` or `"flag"`.
---@field pos Vec On the floor.
---@field team string?
---@field props table<string, any> The entity's keys, or the node's `extras`.

---The places of one kind, or all of them.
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

---Whether bodies at two positions see each other, from eye to eye, at any range.
---```lua
---print(level.sees(bot, flag))
---```
---@param a Position
---@param b Position
---@param options ClassOptions?
---@return boolean
function level.sees(a, b, options) end

---Where a bare segment first hits something opaque.
---```lua
---print(level.ray({ 3, 1, 17 }, { 30, 1, 17 }))
---```
---@param from Position
---@param to Position
---@return Vec? pos
---@return Vec|string normal_or_reason
function level.ray(from, to) end

---Whether the body can walk the straight line, with no jump or drop. If not: why, and where it stops.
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

---Where the body stands if it is put at a point. With `secure`, that is moved back from any edge.
---```lua
---print(level.floor({ 20, 5, 8 }))
---```
---@param pos Position
---@param options {secure: boolean?, class: string?}?
---@return Vec? floor
---@return string? reason
function level.floor(pos, options) end

---A point that can be walked to from a spawn; with no spawns, from a waypoint; with neither, one
---on the largest floor.
---```lua
---bot:head_for(assert(level.random_point()))
---```
---@param options ClassOptions?
---@return Vec? point
---@return string? reason
function level.random_point(options) end

---The level's lowest and highest corners.
---```lua
---print(level.bounds())
---```
---@return Vec low
---@return Vec high
function level.bounds() end

---A class's measures, in the level's units.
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
---@field size number The width, or a navcell for a body with none.
---@field step number The highest ledge that it walks up.
---@field climb number The highest ledge that it gets up at all.
---@field speed number
---@field sight number
---@field up Vec

--#region Waypoints

---The graph. Each call that changes it is one step of undo.
waypoints = {}

---A copy of a waypoint as it was when asked for.
---@class Waypoint
---@field id integer Never given to another.
---@field pos Vec
---@field tags string[]
---@field hand boolean Whether it was placed by hand.
---@field links {to: integer, kind: LinkKind, cost: number, forced: boolean}[] Those that leave it.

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
---@field link boolean? Also link it to and from its neighbours.
---@field hand boolean? False lets the recorder prune it.

---Removes a waypoint and its links.
---```lua
---waypoints.remove(a)
---```
---@param id integer
---@param options ClassOptions?
---@return true
function waypoints.remove(id, options) end

---Moves a waypoint and proves its links again. Also gives how many of them were lost.
---```lua
---print(waypoints.move(a, { 15, 0, 17 }))
---```
---@param id integer
---@param pos Position
---@param options ClassOptions?
---@return true? moved
---@return integer|string lost_or_reason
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

---Takes a tag off.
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
---@field force boolean? Link them even where the body is stopped.
---@field hand boolean? False lets the link be pruned.

---Removes the links between two waypoints, until `link` is called on them. False if there were none.
---```lua
---waypoints.unlink(a, b)
---```
---@param a integer
---@param b integer
---@param options {one_way: boolean?, class: string?}?
---@return boolean
function waypoints.unlink(a, b, options) end

---Finds and proves links among all the waypoints. Gives how many it made.
---```lua
---print(waypoints.process())
---```
---@param options ClassOptions?
---@return integer
function waypoints.process(options) end

---Adds and links waypoints along the shortest way over the floor, if that is no longer than `limit`.
---```lua
---print(waypoints.bridge(a, b))
---```
---@param from integer
---@param to integer
---@param options {limit: number?, class: string?}?
---@return integer[]? added
---@return string? reason
function waypoints.bridge(from, to, options) end

---Drops the waypoints and links that others make redundant. Gives how many waypoints went. One
---that has a tag, or a link made or removed by hand, always stays.
---```lua
---print(waypoints.prune({ keep_hand = true }))
---```
---@param options PruneOptions?
---@return integer
function waypoints.prune(options) end

---@class PruneOptions: ClassOptions
---@field keep_hand boolean? Keep every waypoint that was placed by hand.
---@field cover Position[]? Spots on the floor that must still see and reach a waypoint.

---Takes back the last change. The last thousand are kept.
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

---Saves the graph to its own file, or to `path`. With `soon`, the save may wait half a second, so
---that a run of changes is written once.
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

--#region Routes

---The nearest waypoint in sight, or else the nearest of all. With `walkable`, only one that is
---also a straight walk away.
---```lua
---print(waypoints.nearest(bot))
---```
---@param pos Position
---@param options {walkable: boolean?, class: string?}?
---@return integer? id
---@return boolean|string in_sight_or_reason
function waypoints.nearest(pos, options) end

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

---@class Route
---@field length number
---@field cost number Seconds.
---@field points Vec[]
---@field kinds LinkKind[] `kinds[i]` is the leg from point `i` to the next.
---@field ids integer[] The chain of links that was chosen. The points may cut past some of it.
---@field leg integer? For a bot's route, the leg that it is on.

---@class WayOptions
---@field ends integer? How many waypoints to try at each end. With 1, only the nearest visible.
---@field cut boolean? Whether to cut corners. Unset: yes, except between ids, with `ends = 1`, or when avoiding waypoints.
---@field avoid (integer|string)[]? Ids, tags and kinds of link.
---@field unseen boolean? False forbids falling back to a waypoint that is out of sight.

---@class RouteOptions: WayOptions, ClassOptions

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

---How the route cache is doing.
---```lua
---print(waypoints.cache_stats().hits)
---```
---@param options ClassOptions?
---@return {hits: integer, misses: integer, bytes: integer}
function waypoints.cache_stats(options) end

---Sets the route cache's size. 0 turns it off.
---```lua
---waypoints.cache_limit(0)
---```
---@param bytes integer
---@param options ClassOptions?
function waypoints.cache_limit(bytes, options) end

--#region Recording

---Places waypoints where someone walks.
recorder = {}

---Starts recording a bot; or, with none, the positions given to `feed`. It saves as it goes.
---```lua
---recorder.start(bot, { rule = "classic" })
---```
---@param bot Bot?
---@param options RecorderOptions?
function recorder.start(bot, options) end

---@class RecorderOptions: ClassOptions
---@field rule ("corners"|"classic")?
---@field spacing number? In body widths.

---Takes the walker's next position. Without `elapsed` seconds, it starts a new trail.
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

---Goes on from wherever the walker now is.
---```lua
---recorder.start(bot) recorder.pause() recorder.resume()
---```
function recorder.resume() end

---Links, prunes and saves. The end of a run does this too.
---```lua
---recorder.start(bot) recorder.stop()
---```
---@return true? stopped
---@return string? reason
function recorder.stop() end

--#region Bots

---Making and finding bots.
bots = {}

---Puts a bot on the floor under a point, which must have room for it. A `name` in use gives that
---bot, as it stands.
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
---@field speed number? Instead of its class's. Jumps are proved at the class's.
---@field radius number? Its size to other bots: how near a follower comes.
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

---The bot with this name.
---```lua
---print(bots.get("guard"))
---```
---@param name string
---@return Bot? bot
---@return string? reason
function bots.get(name) end

---A bot. Using one that has been removed is an error.
---@class Bot
---@field id integer
---@field name string
---@field team string?
---@field class string
---@field memory table<any, any> For whatever it should remember. It outlives a reload, as the bot does.
local bot = {}

---Goes to a goal, and blocks until that is over. A goal that is a bot is followed as it moves. A new
---order cancels the old one; the same order again changes nothing.
---```lua
---print(bot:move_to(flag, { within = 1 }))
---```
---@param goal Goal
---@param options MoveOptions?
---@return Status status
---@return string? reason
function bot:move_to(goal, options) end

---@class MoveOptions: WayOptions
---@field within number? How near will do.
---@field timeout number? Seconds after which it gives up, with `"cancelled", "timeout"`.
---@field to_goal boolean? False ends at the goal's waypoint instead.
---@field via "waypoints"? Unset, a bot with no waypoints still walks a straight line.

---The same as `move_to`, without blocking.
---```lua
---bot:head_for(flag)
---```
---@param goal Goal
---@param options MoveOptions?
---@return Status status
---@return string? reason
function bot:head_for(goal, options) end

---Cancels its order.
---```lua
---bot:stop()
---```
function bot:stop() end

---How its last order stands, and why.
---```lua
---print(bot:status())
---```
---@return Status status
---@return string? reason
function bot:status() end

---Where its feet are.
---```lua
---print(bot:position())
---```
---@return Vec
function bot:position() end

---How fast it moves, in units a second.
---```lua
---print(bot:velocity():length())
---```
---@return Vec
function bot:velocity() end

---The way that it faces, which is the way that it last went.
---```lua
---print(bot:position() + bot:facing())
---```
---@return Vec
function bot:facing() end

---Turns it towards a point, until it next moves.
---```lua
---bot:face(flag)
---```
---@param pos Position
function bot:face(pos) end

---Whether it is alive.
---```lua
---print(bot:alive())
---```
---@return boolean
function bot:alive() end

---Whether it sees a bot or a position, within `range` or its class's sight. `fov` is the whole angle
---in degrees, seen from above, round the way that it faces.
---```lua
---print(bot:sees(flag, { fov = 120 }))
---```
---@param other Position
---@param options {fov: number?, range: number?}?
---@return boolean
function bot:sees(other, options) end

---The other living bots within a distance, nearest first.
---```lua
---print(bot:nearby(10, { enemies = true, fov = 120 })[1])
---```
---@param radius number
---@param options NearbyOptions?
---@return Bot[]
function bot:nearby(radius, options) end

---@class NearbyOptions
---@field team string? Only those of this team.
---@field enemies boolean? Only those not of its team; or, if false, only those of it. With no team, all are enemies.
---@field visible boolean? Only those in sight.
---@field fov number? Only those in sight within this angle.
---@field limit integer? At most this many. Sight is not tested beyond them.

---The route that it is following.
---```lua
---bot:head_for(flag) print(assert(bot:route()).length)
---```
---@return Route? route
---@return string? reason
function bot:route() end

---What it is doing and why, in words.
---```lua
---print(bot:explain())
---```
---@return string
function bot:explain() end

---Runs `fn(bot, ...)` as a task, in place of its last behaviour. With no `fn`, just ends that.
---```lua
---bot:behave(function(self) self:move_to(flag) end)
---```
---@param fn (fun(bot: Bot, ...: any))?
---@param ... any
---@return Handle?
function bot:behave(fn, ...) end

---Has it think at two rates, in place of its last thoughts: `quick` every 0.1 to 0.2 s, and `slow`
---every 3 to 5 s, starting within a second. Bots' turns are spread across ticks. A turn is skipped
---while the bot is dead or the last one still runs.
---```lua
---bot:think({ slow = function(self) self:head_for(flag) end })
---```
---@param thoughts {quick: fun(bot: Bot)?, slow: fun(bot: Bot)?}?
function bot:think(thoughts) end

---Puts it in a team, or in none.
---```lua
---bot:set_team("blue")
---```
---@param team string?
function bot:set_team(team) end

---Puts it somewhere else. Its order goes on from there.
---```lua
---bot:warp(flag)
---```
---@param pos Position
---@return true? warped
---@return string? reason
function bot:warp(pos) end

---Kills it. Its status is `"died"` until it respawns.
---```lua
---bot:kill("it was tagged")
---```
---@param reason string?
function bot:kill(reason) end

---Brings it back, at `pos` or where it was spawned.
---```lua
---bot:kill() bot:respawn()
---```
---@param pos Position?
---@return true? respawned
---@return string? reason
function bot:respawn(pos) end

---Takes it out of the world, and ends its behaviour and its thoughts.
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

---Writes at a point.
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

---Draws the floors, the graph, the bots with their routes, and the marks, as `.png` or `.svg`.
---```lua
---assert(draw.picture("now.svg"))
---```
---@param file string
---@param options ClassOptions?
---@return true? drawn
---@return string? reason
function draw.picture(file, options) end
