-- The recorder: watches someone walk, and decides where waypoints go.
-- To change it, copy this file and name the copy in your config as `recorder.script`.

local recorder = {}

-- Seconds between samples of a bot's position.
local INTERVAL = 0.1
-- A walker who seems to move at this many times the class's speed has respawned or teleported.
local MAX_SPEED_FACTOR = 4
-- A corner gets a waypoint unless the graph already goes round it in at most this many times the walker's time.
local DETOUR = 1.03
-- The most junctions that are placed for shortcuts to any one waypoint.
local MAX_JUNCTIONS = 4
-- How far a fixture may be from the start of a move that it explains, in body widths.
local FIXTURE_RANGE = 12
-- The graph repeats a move if its route takes at most this many times as long, plus the slack.
local REPEAT_DETOUR = 1.3
-- Seconds that a route may lose over one of the walker's moves.
local SLACK = 0.5
-- The longest walk that closes a gap, in multiples of the class's sight.
local MAX_BRIDGE = 4

---@class Recording
---@field rule fun(state: Recording, here: Vec)
---@field class ClassInfo
---@field spacing number A waypoint nearer than this counts as being in the same spot.
---@field timer Handle? Samples `bot`.
---@field bot Bot?
---@field is_paused boolean?
---@field position Vec? The latest sample, which may be in mid-air.
---@field last Vec? Where the walker last stood, unless the trail has broken since.
---@field air_time number Seconds since the walker stood at `last`.
---@field fixtures Fixture[]
---@field crossings Crossing[]? The fixtures' crossings, found when first needed.
---@field was_near_pad boolean? Whether the walker has been near a jump pad since it stood at `last`.
---@field placed integer[] The waypoints that this walk has added. Only these may be pruned.
---@field trail Vec[] Everywhere that the walker stood.
---@field saw_waypoint boolean? For the classic rule: whether any waypoint was in sight from `last`.
---@field anchor Waypoint? The waypoint that the walker could last see and walk straight to.
---@field junctions table<integer, integer> For the corners rule: how often each waypoint was a shortcut's target.
---@field gaps {from: integer, to: integer, near: Vec}[] Moves that the graph may be unable to repeat.

---@type Recording?
local current

---@param state Recording
---@param options table?
---@return table
local function for_class(state, options)
  options = options or {}
  options.class = state.class.name
  return options
end

---@param state Recording
---@param a Vec
---@param b Vec
---@return boolean
local function can_see_and_walk(state, a, b)
  return a:distance(b) <= state.class.sight
    and level.sees(a, b, for_class(state))
    and level.can_walk(a, b, for_class(state))
end

---@param state Recording
---@param pos Vec
---@return Waypoint?
local function nearest(state, pos)
  local id = waypoints.nearest(pos, for_class(state, { walkable = true }))
  return id and waypoints.get(id, for_class(state))
end

---Returns a waypoint within `state.spacing` of `pos`, or else adds a waypoint at `pos`.
---@param state Recording
---@param pos Vec
---@param hand boolean?
---@return Waypoint?
local function place(state, pos, hand)
  local known = nearest(state, pos)
  if known and known.pos:distance(pos) < state.spacing then
    if hand then
      waypoints.move(known.id, known.pos, for_class(state))
      waypoints.save(for_class(state, { soon = true }))
    end
    return known
  end
  local id = waypoints.add(pos, for_class(state, { hand = hand or false, link = true }))
  state.placed[#state.placed + 1] = id
  waypoints.save(for_class(state, { soon = true }))
  return id and waypoints.get(id, for_class(state))
end

---@param state Recording
---@param from integer
---@param to Goal
---@return number seconds
local function route_cost(state, from, to)
  local route = waypoints.route(from, to, for_class(state, { unseen = false }))
  return route and route.cost or math.huge
end

---@param state Recording
---@param from integer
---@param to integer
---@return boolean
local function has_route(state, from, to)
  return route_cost(state, from, to) < math.huge
end

local rules = {}

---Places a waypoint at the last good position when no waypoint is left in sight, and at the current
---position when a waypoint comes back into sight.
---@param state Recording
---@param here Vec
function rules.classic(state, here)
  local function sees_any()
    return #waypoints.visible(here, for_class(state)) > 0
  end
  local sees = sees_any()
  if not state.last then
    if not sees then
      place(state, here)
    end
  elseif state.saw_waypoint and not sees then
    place(state, state.last)
  elseif sees and not state.saw_waypoint then
    place(state, here)
  end
  state.saw_waypoint = sees_any()

  -- Two waypoints in sight of each other may still fail to link, so note the move for `close_gaps`.
  local before = state.last and state.anchor
  state.anchor = nearest(state, here) or before
  if before and state.anchor.id ~= before.id then
    table.insert(state.gaps, { from = before.id, to = state.anchor.id, near = here })
  end
end

---Makes sure that the graph can repeat the walker's move from one waypoint to the next.
---@param state Recording
---@param from Waypoint?
---@param to Waypoint?
---@param seconds number? The time that the move took, if it was quicker than a run.
local function ensure_route(state, from, to, seconds)
  if not from or not to or from.id == to.id then
    return
  end
  local direct = seconds or from.pos:distance(to.pos) / state.class.speed
  if
    route_cost(state, from.id, to.id) > REPEAT_DETOUR * direct + SLACK
    and not waypoints.link(from.id, to.id, for_class(state, { one_way = true, hand = false }))
  then
    table.insert(state.gaps, { from = from.id, to = to.id, near = to.pos })
  end
end

---Places a waypoint where the walker crosses another route that the graph cannot yet turn onto.
---@param state Recording
---@param anchor Waypoint
---@param here Vec
---@return Waypoint?
local function place_junction(state, anchor, here)
  for _, id in ipairs(waypoints.shortcuts(anchor.id, here, for_class(state))) do
    -- A line may look walkable and yet fail its proof, all along a corridor.
    state.junctions[id] = (state.junctions[id] or 0) + 1
    if state.junctions[id] <= MAX_JUNCTIONS then
      local placed = place(state, here)
      ensure_route(state, anchor, placed)
      return placed
    end
  end
end

---Keeps a waypoint in reach behind the walker. When that anchor is out of reach, the walker has turned
---a corner, dropped or jumped. The spot then gets a waypoint, unless the graph goes that way already.
---@param state Recording
---@param here Vec
function rules.corners(state, here)
  local last, anchor = state.last, state.anchor
  if not last or not anchor or not waypoints.get(anchor.id, for_class(state)) then
    state.anchor = nearest(state, here) or place(state, here)
    return
  elseif can_see_and_walk(state, anchor.pos, here) then
    state.anchor = place_junction(state, anchor, here) or anchor
    return
  end

  local known = nearest(state, here)
  local move = math.min(last:distance(here) / state.class.speed, state.air_time)
  local walked = anchor.pos:distance(last) / state.class.speed + move
  local allowance = can_see_and_walk(state, last, here) and 0 or SLACK
  if known and route_cost(state, anchor.id, here) <= DETOUR * walked + allowance then
    state.anchor = known
    return
  end

  local corner = place(state, last)
  ensure_route(state, anchor, corner)
  if corner and can_see_and_walk(state, corner.pos, here) then
    state.anchor = corner
  else
    state.anchor = place(state, here)
    ensure_route(state, corner, state.anchor, move)
  end
end

---Adds the crossings of the fixtures near the start of a move, and joins them to the move's ends.
---@param state Recording
---@param from integer
---@param to integer
---@param options table
---@return true? connected
local function use_fixtures(state, from, to, options)
  local start = assert(waypoints.get(from, for_class(state))).pos
  state.crossings = state.crossings or #state.fixtures > 0 and level.crossings(for_class(state)) or {}
  for _, crossing in ipairs(state.crossings) do
    local range = crossing.kind == "swim" and state.class.sight or FIXTURE_RANGE * state.class.size
    if crossing.from:distance(start) < range and waypoints.cross(crossing.from, crossing.to, for_class(state)) then
      local near_end, far_end = nearest(state, crossing.from), nearest(state, crossing.to)
      if near_end and not has_route(state, from, near_end.id) then
        waypoints.bridge(from, near_end.id, options)
      end
      if far_end and not has_route(state, far_end.id, to) then
        waypoints.bridge(far_end.id, to, options)
      end
      if has_route(state, from, to) then
        return true
      end
    end
  end
end

---Finds a way on foot or by a fixture for each move that no link could repeat, such as a rocket
---jump or a curving fall.
---@param state Recording
local function close_gaps(state)
  local failed_gaps = {}
  local function is_worth_trying(gap)
    if not (waypoints.get(gap.from, for_class(state)) and waypoints.get(gap.to, for_class(state))) then
      return false
    end
    for _, known in ipairs(failed_gaps) do
      if
        has_route(state, known.from, gap.from)
        and has_route(state, gap.to, known.to)
        and known.near:distance(gap.near) < state.class.sight
      then
        return false
      end
    end
    return not has_route(state, gap.from, gap.to)
  end

  for _, gap in ipairs(state.gaps) do
    local options = for_class(state, { limit = MAX_BRIDGE * state.class.sight })
    if
      is_worth_trying(gap)
      and not (waypoints.bridge(gap.from, gap.to, options) and has_route(state, gap.from, gap.to))
      and not use_fixtures(state, gap.from, gap.to, options)
    then
      table.insert(failed_gaps, gap)
    end
  end
end

---Whether the walker got from one sample to the next by moving or by a fixture, and not by a respawn.
---@param state Recording
---@param before Vec
---@param now Vec
---@param elapsed number
---@return boolean
local function is_continuous(state, before, now, elapsed)
  local class = state.class
  local move = now - before
  local reach = MAX_SPEED_FACTOR * class.speed * math.max(elapsed, INTERVAL)
  for _, fixture in ipairs(state.fixtures) do
    if before:distance(fixture.pos) < fixture.radius + class.height + reach / 2 then
      state.was_near_pad = state.was_near_pad or fixture.kind == "pad"
      if
        fixture.kind == "teleport" and now:distance(fixture.target --[[@as Vec]]) < reach
      then
        return true
      end
    end
  end
  -- A fall can have any speed, so only the horizontal move counts.
  return (move - class.up * move:dot(class.up)):length() <= (state.was_near_pad and 2 or 1) * reach
end

---@param name string The calling function, for the error message.
---@return Recording
local function require_recording(name)
  return current or error("recorder." .. name .. ": nothing is being recorded; call recorder.start first", 3)
end

---@param bot Bot?
---@param options RecorderOptions?
function recorder.start(bot, options)
  local settings = sim.settings().recorder
  options = options or {}
  local rule = options.rule or settings.rule
  if not rules[rule] then
    error(string.format('recorder.start: option `rule` must be "corners" or "classic", but is %q', rule), 2)
  elseif bot ~= nil and not (type(bot) == "table" and bot.position) then
    error("recorder.start: argument `bot` must be a bot, but is " .. tostring(bot), 2)
  end
  recorder.stop()

  local class = level.class({ class = bot and bot.class or options.class })
  local spacing = (options.spacing or settings.spacing) * class.size
  local state = {
    rule = rules[rule],
    class = class,
    spacing = spacing,
    bot = bot,
    air_time = 0,
    fixtures = level.fixtures(),
    placed = {},
    trail = {},
    junctions = {},
    gaps = {},
  }
  current = state
  if bot then
    recorder.feed(bot:position())
    state.timer = every(INTERVAL, function()
      if bots.get(bot.name) ~= bot then
        task(recorder.stop)
      elseif bot:status() == "died" then
        state.position = nil
      else
        recorder.feed(bot:position(), INTERVAL)
      end
    end, { background = true })
  end
end

---@param pos Position
---@param elapsed number?
function recorder.feed(pos, elapsed)
  local state = require_recording("feed")
  local class = state.class
  local now = vec(pos)
  local continues_trail = state.position and elapsed and is_continuous(state, state.position, now, elapsed)
  state.position = now
  state.air_time = state.air_time + (elapsed or 0)
  if state.is_paused or not continues_trail then
    state.last = nil
  end

  -- A hop, or standing on someone's head, still counts as being on the floor below.
  local here = not state.is_paused and level.floor(now, for_class(state, { secure = true }))
  if here and here ~= state.last and here:distance(now) <= class.climb + class.size then
    state.rule(state, here)
    state.last = here
    state.air_time = 0
    state.was_near_pad = false
    table.insert(state.trail, here)
  end
end

---@param pos Position?
---@return integer? id
---@return string? reason
function recorder.mark(pos)
  local state = require_recording("mark")
  local spot = pos or state.bot or state.position
  if not spot then
    return nil, "the walker has not been anywhere yet"
  end
  local floor, reason = level.floor(spot, for_class(state))
  local is_by_hand = true
  local waypoint = floor and place(state, floor, is_by_hand)
  return waypoint and waypoint.id, reason
end

function recorder.pause()
  require_recording("pause").is_paused = true
end

function recorder.resume()
  require_recording("resume").is_paused = false
end

---@return boolean? stopped
---@return string? reason
function recorder.stop()
  local state = current
  if not state then
    return nil, "nothing is being recorded"
  end
  current = nil
  if #state.trail > 0 then
    waypoints.process(for_class(state))
    local before = waypoints.all(for_class(state))
    close_gaps(state)
    local after = waypoints.all(for_class(state))
    for index = #before + 1, #after do
      table.insert(state.placed, after[index].id)
    end
    if state.rule == rules.corners then
      waypoints.prune(for_class(state, { keep_hand = true, only = state.placed, cover = state.trail }))
    end
    waypoints.save(for_class(state, { soon = true }))
  end
  if state.timer then
    state.timer:cancel()
  end
  return true
end

return recorder
