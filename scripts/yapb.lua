-- Chooses the nodes of a YaPB or POD-Bot graph that matter to the teams: where each holds, camps and snipes.
-- To change it, copy this file and name the copy in your config as `yapb.script`. Lengths are in map units.

local yapb = {}

-- This many routes are taken between the spawns, and this many from each team's spawn to each objective.
local ROUTES = 4
local OBJECTIVE_ROUTES = 2
-- A team holds its route this far short of where it meets the other.
local HOLD_DISTANCE = 300
-- Two fronts, objectives, holds or camps that are nearer than this count as one.
local MIN_GAP = 256
-- A camp is within this much travel of the spot that it is for, and at least this far from what it watches.
local CAMP_RANGE = 500
local MIN_VIEW = 200
-- The same, for a sniper.
local SNIPER_RANGE = 1200
local MIN_SNIPER_VIEW = 700
-- A camp's back is covered if a wall is this near behind it.
local COVER = 64
local WAIST = vec(0, 0, 36)
local OTHER = { t = "ct", ct = "t" }

---@class YapbNode
---@field pos Vec At the feet.
---@field tags table<string, true> Its flags, such as `goal`, `rescue`, `crouch` and `ladder`.

---@class YapbMark
---@field pos Vec The nearest node is used, or one is added here.
---@field team ("t"|"ct")? With no `watch`, that team defends the spot and the other attacks it.
---@field watch Vec[]? Makes it a camp node, whose bot sweeps between these two spots.
---@field sniper boolean?

---A way between the teams, and how far along it from the terrorists' end they meet.
---@class Front
---@field points Vec[]
---@field meeting number

---@param spots Vec[]
---@param pos Vec
---@return boolean
local function is_apart(spots, pos)
  for _, other in ipairs(spots) do
    if other:distance(pos) < MIN_GAP then
      return false
    end
  end
  return true
end

---@generic T
---@param list T[]
---@param score fun(item: T): number
---@return T?
local function best_of(list, score)
  local best, best_score = nil, -math.huge
  for _, item in ipairs(list) do
    local value = score(item)
    if value > best_score then
      best, best_score = item, value
    end
  end
  return best
end

---The node that is nearest to the middle of a team's spawns. `nil` if the team has none.
---@param nodes YapbNode[]
---@param team string
---@return Vec?
local function home_of(nodes, team)
  local sum, count = vec(0, 0, 0), 0
  for _, spawn in ipairs(level.places("spawn")) do
    if spawn.team == team then
      sum, count = sum + spawn.pos, count + 1
    end
  end
  local central = best_of(level.places("spawn"), function(spawn)
    return spawn.team == team and -spawn.pos:distance(sum / count) or -math.huge
  end)
  return central and best_of(nodes, function(node)
    return -node.pos:distance(central.pos)
  end).pos
end

---Where each team starts. Teams that have no spawns, or share them, get the two ends of the map.
---@param nodes YapbNode[]
---@return table<string, Vec>
local function homes_of(nodes)
  ---@param pos Vec
  ---@return Vec
  local function farthest_from(pos)
    return assert(best_of(nodes, function(node)
      return node.pos:distance(pos)
    end)).pos
  end
  local t, ct = home_of(nodes, "t"), home_of(nodes, "ct")
  if not (t and ct) or t:distance(ct) < MIN_GAP then
    t = farthest_from(nodes[1].pos)
    ct = farthest_from(t)
  end
  return { t = t, ct = ct }
end

---The point of a line that is `distance` along it, or else its end.
---@param points Vec[]
---@param distance number
---@return Vec
local function along(points, distance)
  for index = 2, #points do
    local from, to = points[index - 1], points[index]
    local length = from:distance(to)
    if distance < length then
      return level.floor(from + (to - from) * (math.max(distance, 0) / length)) or from
    end
    distance = distance - length
  end
  return points[#points]
end

---The routes between the teams' homes: straight, and by way of each objective. Teams meet half way, since they run alike.
---@param homes table<string, Vec>
---@param objectives Vec[]
---@return Front[]
local function find_fronts(homes, objectives)
  local fronts, meetings = {}, {}
  ---@param points Vec[]
  ---@param length number
  local function add(points, length)
    local meeting = along(points, length / 2)
    if is_apart(meetings, meeting) then
      table.insert(meetings, meeting)
      table.insert(fronts, { points = points, meeting = length / 2 })
    end
  end
  for _, route in ipairs(waypoints.routes(homes.t, homes.ct, { count = ROUTES }) or {}) do
    add(route.points, route.length)
  end
  for _, objective in ipairs(objectives) do
    local onwards = waypoints.routes(objective, homes.ct, { count = OBJECTIVE_ROUTES }) or {}
    for _, there in ipairs(waypoints.routes(homes.t, objective, { count = OBJECTIVE_ROUTES }) or {}) do
      for _, on in ipairs(onwards) do
        local points = table.move(on.points, 1, #on.points, #there.points + 1, { table.unpack(there.points) })
        add(points, there.length + on.length)
      end
    end
    wait()
  end
  return fronts
end

---The walls behind and beside a spot that watches `target`, less the edges that a bot might fall from there.
---@param pos Vec
---@param target Vec
---@return integer
local function cover_at(pos, target)
  local away = vec(pos.x - target.x, pos.y - target.y, 0)
  away = away * (COVER / math.max(away:length(), 1))
  local count = 0
  for _, offset in ipairs({ away, vec(away.y, -away.x, 0), vec(-away.y, away.x, 0) }) do
    if level.ray(pos + WAIST, pos + WAIST + offset) then
      count = count + 1
    elseif not navmesh.can_walk(pos, pos + offset / 2) then
      count = count - 1
    end
  end
  return count
end

---Adds a camp near `from` that overlooks `target`. It sweeps to `beyond` if it sees that too.
---@param marks YapbMark[]
---@param from Vec
---@param target Vec
---@param beyond Vec
---@param role {team: string?, sniper: boolean?}
local function add_camp(marks, from, target, beyond, role)
  local camps = {}
  for _, mark in ipairs(marks) do
    camps[#camps + 1] = mark.watch and mark.pos
  end
  local spot = level.spots(from, {
    within = role.sniper and SNIPER_RANGE or CAMP_RANGE,
    sees = { target },
    leaps = false,
    limit = 1,
    score = function(pos)
      local view = pos:distance(target)
      -- A camp that is nearer to the enemy than to its own side would be overrun.
      local is_on_own_side = pos:distance(from) < pos:distance(beyond)
      if is_on_own_side and view >= (role.sniper and MIN_SNIPER_VIEW or MIN_VIEW) and is_apart(camps, pos) then
        return 200 * cover_at(pos, target) + (pos.z - target.z) + view / 4
      end
    end,
  })[1]
  if spot then
    local watch = { target, level.sees(spot.pos, beyond) and beyond or target }
    table.insert(marks, { pos = spot.pos, team = role.team, watch = watch, sniper = role.sniper })
  end
  wait()
end

---@param nodes YapbNode[] The nodes as they have been laid out, with their goals.
---@return YapbMark[]
function yapb.marks(nodes)
  local homes, objectives = homes_of(nodes), {}
  for _, node in ipairs(nodes) do
    if node.tags.goal and is_apart(objectives, node.pos) then
      table.insert(objectives, node.pos)
    end
  end

  local marks, holds = {}, { t = {}, ct = {} }
  local fronts = find_fronts(homes, objectives)
  for _, front in ipairs(fronts) do
    local meeting = along(front.points, front.meeting)
    local hold = {
      t = along(front.points, front.meeting - HOLD_DISTANCE),
      ct = along(front.points, front.meeting + HOLD_DISTANCE),
    }
    for _, team in ipairs({ "t", "ct" }) do
      if is_apart(holds[team], hold[team]) then
        table.insert(holds[team], hold[team])
        table.insert(marks, { pos = hold[team], team = team })
        add_camp(marks, hold[team], meeting, hold[OTHER[team]], { team = team })
        add_camp(marks, hold[team], meeting, hold[OTHER[team]], { sniper = true })
      end
    end
  end

  -- Either team may come to guard an objective, against the other's way in.
  for _, objective in ipairs(objectives) do
    for _, team in ipairs({ "t", "ct" }) do
      local route = waypoints.route(objective, homes[team])
      if route then
        add_camp(marks, objective, along(route.points, HOLD_DISTANCE), along(route.points, 2 * HOLD_DISTANCE), {})
      end
    end
  end

  -- YaPB needs a node for each team, even where no route joins the two.
  for _, team in ipairs({ "t", "ct" }) do
    table.insert(marks, { pos = homes[team], team = team })
  end
  return marks
end

return yapb
