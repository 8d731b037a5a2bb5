-- The generator: decides where waypoints go, with nobody walking.
-- To change it, copy this file and name the copy in your config as `generator.script`.

local generator = {}

-- A route between two waypoints may take this many times as long as the shortest walk.
local DETOUR = 1.03
-- Each waypoint's routes are measured to this many of its nearest, whatever lies between them.
local NEIGHBOURS = 8
-- A walk round a corner is measured from this many body widths along its walls, and may take so much longer.
local CORNER_SPAN, CORNER_DETOUR = 8, 1.25
-- A crossing is added where the graph takes more than so many times as long, and so many seconds more.
local WORTH = {
  drop = { 1.5, 1.5 },
  jump = { 2, 3 },
  swim = { 1.5, 1.5 },
}
local USUAL_WORTH = { 1, 0.25 }

---@class Generation
---@field class ClassInfo
---@field survey Survey
---@field measured table<integer, true> The waypoints whose routes have been measured.

---@param state Generation
---@param options table?
---@return table
local function for_class(state, options)
  options = options or {}
  options.class = state.class.name
  return options
end

---Goes through a list, and waits now and then so as to keep within a task's budget.
---@generic T
---@param list T[]
---@param action fun(item: T)
local function each(list, action)
  for index, item in ipairs(list) do
    action(item)
    if index % 500 == 0 then
      wait()
    end
  end
end

---The waypoint that a spot can see and walk straight to.
---@param state Generation
---@param pos Vec
---@return integer?
local function server(state, pos)
  return (waypoints.nearest(pos, for_class(state, { walkable = true })))
end

---@param state Generation
---@param pos Vec
---@return integer?
local function add(state, pos)
  return (waypoints.add(pos, for_class(state, { hand = false })))
end

---Gives each place a waypoint, unless one is as good as on it.
---@param state Generation
---@return integer[] ids
local function mark_places(state)
  local ids = {}
  each(state.survey.places, function(pos)
    local id = waypoints.near(pos, for_class(state, { limit = 1 }))[1]
    local there = id and assert(waypoints.get(id, for_class(state))).pos
    local is_on_it = there
      and there:distance(pos) < state.class.size
      and (there:distance(pos) < state.class.size / 8 or level.can_walk(pos, there, for_class(state)))
    ids[#ids + 1] = is_on_it and id or add(state, pos)
  end)
  return ids
end

---Puts a waypoint at each of these spots that has none in reach: with some room round it, if that will do.
---@param state Generation
---@param spots Vec[]
local function cover(state, spots)
  each(spots, function(pos)
    if not server(state, pos) then
      local id = add(state, level.floor(pos, for_class(state, { room = state.class.width / 2 })) or pos)
      if not server(state, pos) then
        if id then
          waypoints.remove(id, for_class(state))
        end
        add(state, pos)
      end
    end
  end)
end

---Adds corners wherever a route between neighbours is longer than the walk. Short walks go first,
---since they mend most of the long ones.
---@param state Generation
local function straighten(state)
  local longer, seen = {}, {}
  local short = for_class(state, { detour = DETOUR, limit = state.class.sight / 3 })
  each(waypoints.all(for_class(state)), function(waypoint)
    local id = waypoint.id
    if not state.measured[id] then
      state.measured[id] = true
      for _, other in ipairs(waypoints.near(waypoint.pos, for_class(state, { limit = NEIGHBOURS + 1 }))) do
        if other ~= id and not seen[other .. " " .. id] then
          seen[id .. " " .. other] = true
          local _, _, length = waypoints.pave(id, other, short)
          longer[#longer + 1] = length and { from = id, to = other, length = length }
        end
      end
    end
  end)
  table.sort(longer, function(a, b)
    return a.length < b.length
  end)
  each(longer, function(pair)
    waypoints.pave(pair.from, pair.to, for_class(state, { detour = DETOUR }))
  end)
end

---Makes sure that all waypoints on one stretch of floor lead to each other.
---@param state Generation
local function unite(state)
  local last_in = {}
  each(waypoints.all(for_class(state)), function(waypoint)
    local region = grid.region(waypoint.pos, for_class(state))
    if region and last_in[region] then
      waypoints.pave(last_in[region], waypoint.id, for_class(state, { detour = DETOUR + 0.03 }))
    end
    last_in[region or 0] = waypoint.id
  end)
end

---Gives a waypoint to each corner that short routes would go far round.
---@param state Generation
local function round_corners(state)
  local size, east = state.class.size, vec(1, 0, 0)
  local north = state.class.up:cross(east)
  local options, done = for_class(state, { detour = CORNER_DETOUR, limit = 3 * CORNER_SPAN * size }), {}
  each(state.survey.corners, function(corner)
    local square = string.format("%d %d %d", corner.x // (2 * size), corner.y // (2 * size), corner.z // (2 * size))
    if not done[square] and not waypoints.near(corner, for_class(state, { range = 2 * size, limit = 1 }))[1] then
      done[square] = true
      local ends = {}
      for turn = 1, 8 do
        local far = corner
          + (east * math.cos(turn * math.pi / 4) + north * math.sin(turn * math.pi / 4)) * CORNER_SPAN * size
        ends[turn] = select(3, level.can_walk(corner, far, for_class(state))) or far
      end
      for turn = 1, 8 do
        waypoints.pave(ends[turn], ends[(turn + 1) % 8 + 1], options)
        waypoints.pave(ends[turn], ends[(turn + 2) % 8 + 1], options)
      end
    end
  end)
end

---Adds the crossings that save time: fixtures, then drops, then jumps, each quickest first.
---@param state Generation
local function add_crossings(state)
  local crossings = state.survey.crossings
  local function rank(crossing)
    return (WORTH[crossing.kind] or USUAL_WORTH)[2]
  end
  table.sort(crossings, function(a, b)
    if rank(a) ~= rank(b) then
      return rank(a) < rank(b)
    end
    return a.cost < b.cost
  end)
  each(crossings, function(crossing)
    local times, more = table.unpack(WORTH[crossing.kind] or USUAL_WORTH)
    local route = waypoints.route(crossing.from, crossing.to, for_class(state, { unseen = false }))
    if not route or route.cost > times * crossing.cost + more then
      waypoints.cross(crossing.from, crossing.to, for_class(state))
    end
  end)
end

---@param options GeneratorOptions?
---@return number? coverage
---@return string? reason
function generator.run(options)
  options = options or {}
  local class = level.class({ class = options.class })
  local survey, reason = level.survey({ class = class.name, from = options.from })
  if not survey then
    return nil, reason
  end
  local state = { class = class, survey = survey, measured = {} }

  local count_before = waypoints.count(for_class(state))
  local keep = mark_places(state)
  cover(state, survey.corners)
  cover(state, survey.floor)
  waypoints.process(for_class(state))
  straighten(state)
  unite(state)
  add_crossings(state)
  straighten(state)
  unite(state)
  -- What was there already stays, unless the budget cannot hold it.
  local added = {}
  for index, waypoint in ipairs(waypoints.all(for_class(state))) do
    added[#added + 1] = index > count_before and waypoint.id or nil
  end
  waypoints.prune(for_class(state, { keep_hand = true, keep = keep, only = added, cover = survey.floor }))
  round_corners(state)
  if options.budget then
    waypoints.trim(options.budget, for_class(state, { cover = survey.floor }))
  end

  local covered = 0
  each(survey.floor, function(pos)
    covered = covered + (server(state, pos) and 1 or 0)
  end)
  return #survey.floor > 0 and covered / #survey.floor or 1
end

return generator
