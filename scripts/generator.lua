-- The generator: decides where waypoints go, with nobody walking.
-- To change it, copy this file and name the copy in your config as `generator.script`.

local generator = {}

-- A route between two waypoints may take this many times as long as the shortest walk.
local DETOUR = 1.03
-- The same, between any two waypoints of one island, however far apart.
local ISLAND_DETOUR = DETOUR + 0.03
-- Each waypoint's routes are measured to this many nearest waypoints, whatever lies between them.
local NEIGHBOURS = 8
-- Walks round a corner start and end this many body widths from the corner.
local CORNER_REACH = 8
-- A route round a corner may take this many times as long as the walk.
local CORNER_DETOUR = 1.25
-- A crossing is added if the graph's route takes longer than `factor` times the crossing, plus `seconds`.
local THRESHOLDS = {
  drop = { factor = 1.5, seconds = 1.5 },
  jump = { factor = 2, seconds = 3 },
  swim = { factor = 1.5, seconds = 1.5 },
}
local DEFAULT_THRESHOLD = { factor = 1, seconds = 0.25 }
local ITEMS_PER_TICK = 500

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

---Options for a call that adds waypoints: none goes where one was deleted by hand.
---@param state Generation
---@param options table?
---@return table
local function for_adding(state, options)
  options = for_class(state, options)
  options.unless_deleted = true
  return options
end

---Calls `action` on each item, and shows its progress. Waits now and then, to stay within the task's instruction budget.
---@generic T
---@param list T[]
---@param action fun(item: T)
local function each(list, action)
  for index, item in ipairs(list) do
    action(item)
    waypoints.progress(index, #list)
    if index % ITEMS_PER_TICK == 0 then
      wait()
    end
  end
end

---The nearest waypoint that is in sight of `pos` and a straight walk away.
---@param state Generation
---@param pos Vec
---@return integer?
local function covering_waypoint(state, pos)
  return (waypoints.nearest(pos, for_class(state, { walkable = true })))
end

---@param state Generation
---@param pos Vec
---@return integer?
local function add(state, pos)
  return (waypoints.add(pos, for_adding(state, { hand = false })))
end

---Gives each place a waypoint, unless a waypoint is close enough already.
---@param state Generation
---@return integer[] ids
local function add_places(state)
  local ids = {}
  each(state.survey.places, function(pos)
    local id = waypoints.near(pos, for_class(state, { limit = 1 }))[1]
    local there = id and assert(waypoints.get(id, for_class(state))).pos
    local is_close_enough = there
      and there:distance(pos) < state.class.size
      and (there:distance(pos) < state.class.size / 8 or navmesh.can_walk(pos, there, for_class(state)))
    ids[#ids + 1] = is_close_enough and id or add(state, pos)
  end)
  return ids
end

---Adds a waypoint for each spot that no waypoint covers. Tries a position clear of the walls first.
---@param state Generation
---@param spots Vec[]
local function cover(state, spots)
  each(spots, function(pos)
    if not covering_waypoint(state, pos) then
      local id = add(state, level.floor(pos, for_class(state, { room = state.class.width / 2 })) or pos)
      if not covering_waypoint(state, pos) then
        if id then
          waypoints.remove(id, for_class(state))
        end
        add(state, pos)
      end
    end
  end)
end

---Paves the shortest walk wherever the route between neighbours is a detour. Short walks go first,
---since paving them removes most of the long detours too.
---@param state Generation
local function shorten_detours(state)
  local long_walks, seen = {}, {}
  local short_walks = for_adding(state, { detour = DETOUR, limit = state.class.sight / 3 })
  each(waypoints.all(for_class(state)), function(waypoint)
    local id = waypoint.id
    if not state.measured[id] then
      state.measured[id] = true
      for _, other in ipairs(waypoints.near(waypoint.pos, for_class(state, { limit = NEIGHBOURS + 1 }))) do
        if other ~= id and not seen[other .. " " .. id] then
          seen[id .. " " .. other] = true
          local _, _, length = waypoints.pave(id, other, short_walks)
          if length then
            table.insert(long_walks, { from = id, to = other, length = length })
          end
        end
      end
    end
  end)
  table.sort(long_walks, function(a, b)
    return a.length < b.length
  end)
  each(long_walks, function(pair)
    waypoints.pave(pair.from, pair.to, for_adding(state, { detour = DETOUR }))
  end)
end

---Makes sure that all waypoints on one island of the navmesh lead to each other.
---@param state Generation
local function connect_islands(state)
  local last_on_island = {}
  each(waypoints.all(for_class(state)), function(waypoint)
    local island = navmesh.island(waypoint.pos, for_class(state))
    if island and last_on_island[island] then
      waypoints.pave(last_on_island[island], waypoint.id, for_adding(state, { detour = ISLAND_DETOUR }))
    end
    last_on_island[island or 0] = waypoint.id
  end)
end

---Gives a waypoint to each corner that short routes would go far round.
---@param state Generation
local function add_corners(state)
  local size = state.class.size
  local east = vec(1, 0, 0)
  local north = state.class.up:cross(east)
  local options = for_adding(state, { detour = CORNER_DETOUR, limit = 3 * CORNER_REACH * size })
  local done = {}
  each(state.survey.corners, function(corner)
    local bucket = string.format("%d %d %d", corner.x // (2 * size), corner.y // (2 * size), corner.z // (2 * size))
    if not done[bucket] and not waypoints.near(corner, for_class(state, { range = 2 * size, limit = 1 }))[1] then
      done[bucket] = true
      local ends = {}
      for index = 1, 8 do
        local angle = index * math.pi / 4
        local far = corner + (east * math.cos(angle) + north * math.sin(angle)) * CORNER_REACH * size
        ends[index] = select(3, navmesh.can_walk(corner, far, for_class(state))) or far
      end
      for index = 1, 8 do
        waypoints.pave(ends[index], ends[(index + 1) % 8 + 1], options)
        waypoints.pave(ends[index], ends[(index + 2) % 8 + 1], options)
      end
    end
  end)
end

---Adds the crossings that save time: fixtures, then drops, then jumps, each quickest first.
---@param state Generation
local function add_crossings(state)
  local crossings = state.survey.crossings
  local function rank(crossing)
    return (THRESHOLDS[crossing.kind] or DEFAULT_THRESHOLD).seconds
  end
  table.sort(crossings, function(a, b)
    if rank(a) ~= rank(b) then
      return rank(a) < rank(b)
    end
    return a.cost < b.cost
  end)
  each(crossings, function(crossing)
    local threshold = THRESHOLDS[crossing.kind] or DEFAULT_THRESHOLD
    local route = waypoints.route(crossing.from, crossing.to, for_class(state, { unseen = false }))
    if not route or route.cost > threshold.factor * crossing.cost + threshold.seconds then
      waypoints.cross(crossing.from, crossing.to, for_adding(state))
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
  local keep = add_places(state)
  cover(state, survey.corners)
  cover(state, survey.floor)
  waypoints.process(for_class(state))
  shorten_detours(state)
  connect_islands(state)
  add_crossings(state)
  shorten_detours(state)
  connect_islands(state)
  -- Waypoints from before this run are never pruned, though `options.budget` may trim them.
  local added = {}
  for index, waypoint in ipairs(waypoints.all(for_class(state))) do
    if index > count_before then
      table.insert(added, waypoint.id)
    end
  end
  waypoints.prune(for_class(state, { keep_hand = true, keep = keep, only = added, cover = survey.floor }))
  -- Pruning weighs only routes between waypoints, so it takes drops and corners that short routes need.
  add_crossings(state)
  add_corners(state)
  if options.budget then
    waypoints.trim(options.budget, for_class(state, { cover = survey.floor }))
  end

  return waypoints.coverage(for_class(state, { from = options.from }))
end

return generator
