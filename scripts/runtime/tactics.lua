-- Makes calls of the modules in `scripts/tactics/`, and scores spots.

---@type Internals
local internals = ...
local methods, recall, ID = internals.bot.__index, internals.memory, internals.id_key
local with_script_line, sees, find_spots = internals.with_script_line, methods.sees, level.spots
local type, rawget, sort, ipairs = type, rawget, table.sort, ipairs

local MAX_LENGTH = 1e8

---@param value any
---@return boolean
local function is_bot(value)
  return type(value) == "table" and rawget(value, ID) ~= nil
end

---@param is_valid boolean
---@param message string What the call's argument must be.
---@param value any
local function expect(is_valid, message, value)
  if not is_valid then
    error(with_script_line(message .. ", but is " .. internals.show(value)), 0)
  end
end

function methods.sees(bot, other, options)
  local is_seen = sees(bot, other, options)
  if is_seen and is_bot(other) then
    recall.note(bot, other)
  end
  return is_seen
end

function methods.last_seen(bot, other)
  expect(is_bot(bot), "bot:last_seen: argument `self` must be a bot (call it with `:`, not `.`)", bot)
  expect(is_bot(other), "bot:last_seen: argument `other` must be a bot", other)
  return recall.last_seen(bot, other)
end

---@param name string
---@param bot Bot?
---@param options any
---@param numbers string[] The options that the module itself reads.
local function check_options(name, bot, options, numbers)
  expect(options == nil or type(options) == "table", name .. ": argument `options` must be a table", options)
  for _, key in ipairs(numbers) do
    local value = options and options[key]
    local is_valid = value == nil or type(value) == "number" and value > 0 and value <= MAX_LENGTH
    expect(is_valid, name .. ": option `" .. key .. "` must be a number above 0, and at most 1e8", value)
  end
  -- What the module's search would refuse is refused in this call's name.
  if bot then
    local given = options or {}
    local is_valid, message = pcall(find_spots, bot, { within = 0, costs = given.costs, avoid = given.avoid })
    if not is_valid then
      error((tostring(message):gsub("level%.spots", name, 1)), 0)
    end
  end
end

---@param value any
---@return boolean
local function is_position(value)
  return type(value) == "table" and (pcall(vec, value))
end

function methods.flee(bot, threats, options)
  expect(is_bot(bot), "bot:flee: argument `self` must be a bot (call it with `:`, not `.`)", bot)
  threats = is_position(threats) and type(threats[1]) ~= "table" and { threats } or threats
  expect(type(threats) == "table" and #threats > 0, "bot:flee: argument `threats` must be a list of some", threats)
  for _, threat in ipairs(threats) do
    expect(is_position(threat), "bot:flee: each item of `threats` must be a position or a bot", threat)
  end
  check_options("bot:flee", bot, options, { "within", "beyond" })
  return internals.flee(bot, threats, options)
end

---@diagnostic disable-next-line: duplicate-set-field
function _G.bots.surround(group, target, options)
  expect(type(group) == "table" and not is_bot(group), "bots.surround: argument `group` must be a list", group)
  for _, member in ipairs(group) do
    expect(is_bot(member), "bots.surround: each item of `group` must be a bot", member)
  end
  target = type(target) == "number" and waypoints.get(target) or target
  expect(is_position(target), "bots.surround: argument `target` must be a position, a bot or an obstruction", target)
  check_options("bots.surround", group[1], options, { "radius", "spacing" })
  for _, key in ipairs({ "within", "beyond" }) do
    local value = options and options[key]
    expect(value == nil, "bots.surround: option `" .. key .. "` must be left out, since `radius` says how near", value)
  end
  return internals.surround(group, target, options)
end

---@param a Spot
---@param b Spot
---@return boolean
local function is_better(a, b)
  return a.score > b.score or a.score == b.score and a.distance < b.distance
end

---@diagnostic disable-next-line: duplicate-set-field
function _G.level.spots(from, options)
  local spots = find_spots(from, options)
  local score = type(options) == "table" and rawget(options, "score")
  if not score then
    return spots
  end
  local scored = {}
  for _, spot in ipairs(spots) do
    local value = score(spot.pos, spot.distance, spot)
    if value then
      expect(type(value) == "number" and value == value, "level.spots: what `score` gives must be a number", value)
      spot.score = value
      scored[#scored + 1] = spot
    end
  end
  sort(scored, is_better)
  return table.move(scored, 1, math.min(#scored, rawget(options --[[@as table]], "limit") or #scored), 1, {})
end
