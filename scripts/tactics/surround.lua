-- `bots.surround`: fills rings round a target, from the inside out, with places that the group can reach.
-- To use a copy: `local surround = require("tactics.surround")`, then `surround(group, target, options)`.

local MAX_RINGS, MAX_EMPTY_RINGS = 40, 12
-- A wide ring's places are further apart, so that it has no more than about these.
local MAX_PLACES = 200
-- No place is on ground that costs this much.
local MAX_COST = 50

---The places of one ring that lie `gap` from the target's edge, each with its angle.
---@param target any
---@param gap number
---@param spacing number
---@param direction fun(angle: number): Vec
---@return {pos: Vec, angle: number}[]
local function ring(target, gap, spacing, direction)
  local center = vec(target)
  -- An obstruction measures from its edge, and a vector from itself.
  local shape = target.stands and target or center
  local places, radius, angle = {}, gap, 0
  spacing = math.max(spacing, 2 * math.pi * gap / MAX_PLACES)
  while angle < 2 * math.pi do
    local outward = direction(angle)
    for _ = 1, 4 do
      radius = radius + gap - shape:distance(center + outward * radius)
    end
    local pos = center + outward * radius
    if #places == 0 or math.min(pos:distance(places[#places].pos), pos:distance(places[1].pos)) >= spacing then
      places[#places + 1] = { pos = pos, angle = angle }
    end
    angle = angle + spacing / radius / 4
  end
  return places
end

---@param group Bot[]
---@param target Position|Obstruction
---@param options SurroundOptions?
---@return Status status
---@return string? reason
---@return Bot[] stragglers
local function surround(group, target, options)
  ---@type table
  local order = {}
  for key, value in pairs(options or {}) do
    order[key] = value
  end
  local center, middle, widest = vec(target), vec(0, 0, 0), group[1]
  for _, bot in ipairs(group) do
    middle, widest = middle + bot:position() / #group, bot.radius > widest.radius and bot or widest
  end
  if not widest then
    return "arrived", nil, {}
  end
  local class, body = { class = widest.class }, level.class({ class = widest.class })
  local spacing = math.max(order.spacing or (2.6 * widest.radius), body.size)
  local room_for_all = target.stands and 0 or math.min(#group / 6, 4) * spacing
  local gap = order.radius or math.max(spacing, room_for_all)
  order.spacing, order.radius = nil, nil

  -- Angles count from the far side, so that each bot goes round the side that it is on.
  local far = center - middle - body.up * body.up:dot(center - middle)
  far = far:length() > 0 and far:normalized() or vec(1, 0, 0)
  local side = body.up:cross(far)
  local function direction(angle)
    return far * math.cos(angle) + side * math.sin(angle)
  end
  local function reaches(bot, pos)
    return navmesh.reaches(bot, pos, { class = bot.class, team = order.team or bot.team })
  end

  local function is_cheap(pos)
    local spot = level.spots(pos, { within = 0, class = widest.class, costs = order.costs, avoid = order.avoid })[1]
    return spot and spot.cost < MAX_COST
  end

  -- A target that stands on open floor is not surrounded from behind a wall.
  local is_in_the_open = reaches(widest, center)
  local places, empty_rings = {}, 0
  for index = 0, MAX_RINGS do
    local usable = {}
    for _, place in ipairs(ring(target, gap + index * spacing, spacing, direction)) do
      local floor = navmesh.floor(place.pos + body.up * body.height * 0.9, class)
        or navmesh.floor(place.pos + body.up * place.pos:distance(center), class)
      local is_near = floor and (not is_in_the_open or navmesh.can_walk(center, floor, class))
      if is_near and reaches(widest, floor) and is_cheap(floor) then
        usable[#usable + 1] = { pos = floor, angle = place.angle }
      end
    end
    local count = math.min(#usable, #group - #places)
    for taken = 1, count do
      places[#places + 1] = usable[math.ceil((taken - 0.5) * #usable / count)]
    end
    -- Rings that have left the floor behind do not come back to it.
    empty_rings = #usable == 0 and empty_rings + 1 or 0
    if #places == #group or empty_rings == MAX_EMPTY_RINGS then
      break
    end
  end

  if #places == 0 then
    return "no_route", "the group can reach no place round the target", table.move(group, 1, #group, 1, {})
  end

  local function by_angle(a, b)
    return a.angle < b.angle
  end
  local members = {}
  for index, bot in ipairs(group) do
    local offset = bot:position() - center
    members[index] = { bot = bot, angle = math.atan(offset:dot(side), offset:dot(far)) % (2 * math.pi) }
  end
  table.sort(places, by_angle)
  table.sort(members, by_angle)

  local moves <close> = setmetatable({}, {
    __close = function(handles)
      for _, handle in ipairs(handles) do
        handle:cancel()
      end
    end,
  })
  local status, reason, stragglers = "arrived", nil, {}
  for index, member in ipairs(members) do
    local bot, place = member.bot, places[index]
    -- A wrong option is raised here, where the caller sees it.
    bot:head_for(place or target, order)
    moves[index] = task(function()
      local own_status, own_reason = bot:move_to(place or target, order)
      if own_status ~= "arrived" then
        stragglers[#stragglers + 1] = bot
        status, reason = own_status, own_reason
      else
        bot:face(center)
      end
    end)
  end
  for _, move in ipairs(moves) do
    move:join()
  end
  return status, reason, stragglers
end

return surround
