-- Values as the prompt shows them.

---@type Internals
local internals = ...
local MAX_WIDTH, MAX_DEPTH, MAX_ITEMS = 80, 4, 100

function internals.bot.__tostring(bot)
  return string.format("bot %q", bot.name)
end

function internals.handle.__tostring(handle)
  return string.format("handle %d", handle.id)
end

function internals.zone.__tostring(zone)
  return zone.name
end

function internals.obstruction.__tostring(obstruction)
  return string.format("obstruction %d at %s", obstruction.id, obstruction.pos)
end

function internals.fixture.__tostring(fixture)
  return string.format("%s %q", fixture.kind, fixture.name)
end

function internals.paint.__tostring(paint)
  return string.format("paint of cost %g at %s", paint.cost, paint.pos)
end

function internals.layer.__tostring(layer)
  return string.format("layer %q", layer.name)
end

function internals.patch.__tostring(patch)
  return string.format("patch of %s at %s", patch.layer, patch.pos)
end

function internals.connection.__tostring(connection)
  return string.format("%s link from %s to %s", connection.kind, connection.from, connection.to)
end

function internals.field.__tostring(field)
  local others = field.goals > 1 and " and " .. field.goals - 1 .. " more" or ""
  return string.format("flow field to %s%s", field.goal, others)
end

function internals.obstruction.__eq(a, b)
  return getmetatable(a) == getmetatable(b) and a.id == b.id
end

---@param heading string
---@param way Route|Path
---@return string
local function with_legs(heading, way)
  local lines = { heading }
  for index, point in ipairs(way.points) do
    lines[index + 1] = string.format("  %-5s %s", way.kinds[index - 1] or "from", point)
  end
  return table.concat(lines, "\n")
end

function internals.route.__tostring(route)
  local via = #route.ids > 0 and ", by waypoints " .. table.concat(route.ids, " ") or ""
  return with_legs(string.format("route: %.2f long, %.2f s%s", route.length, route.cost, via), route)
end

function internals.path.__tostring(path)
  local partial_note = path.partial and "; partial, since " .. path.reason or ""
  return with_legs(string.format("path: %.2f long, cost %.2f%s", path.length, path.cost, partial_note), path)
end

---The keys that are not part of the list, in a fixed order.
---@param value table
---@return any[]
local function named_keys(value)
  local keys = {}
  for key in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > rawlen(value) then
      keys[#keys + 1] = key
    end
  end
  table.sort(keys, function(a, b)
    if type(a) == "number" and type(b) == "number" then
      return a < b
    end
    return type(a) .. tostring(a) < type(b) .. tostring(b)
  end)
  return keys
end

---@param value any
---@param depth integer?
---@return string
local function show(value, depth)
  depth = depth or 0
  local meta = getmetatable(value)
  if type(value) == "string" then
    return (string.format("%q", value):gsub("\\\n", "\\n"))
  elseif type(value) ~= "table" or (type(meta) == "table" and meta.__tostring) then
    return tostring(value)
  elseif depth >= MAX_DEPTH then
    return "{ ... }"
  end

  local items = {}
  local keys = named_keys(value)
  for index = 1, math.min(rawlen(value), MAX_ITEMS) do
    items[index] = show(rawget(value, index), depth + 1)
  end
  for index = 1, math.min(#keys, MAX_ITEMS - #items) do
    local key = keys[index]
    local label = type(key) == "string" and key:match("^[%a_][%w_]*$") or "[" .. show(key, MAX_DEPTH) .. "]"
    items[#items + 1] = label .. " = " .. show(rawget(value, key), depth + 1)
  end
  if rawlen(value) + #keys > #items then
    items[#items + 1] = string.format("... %d more", rawlen(value) + #keys - MAX_ITEMS)
  end

  local line = #items == 0 and "{}" or "{ " .. table.concat(items, ", ") .. " }"
  if #line + 2 * depth <= MAX_WIDTH and not line:find("\n") then
    return line
  end
  return "{\n  " .. table.concat(items, ",\n"):gsub("\n", "\n  ") .. ",\n}"
end
internals.show = show

---@param value any
---@return string
local function cell(value)
  return math.type(value) == "float" and string.format("%.2f", value) or tostring(value == nil and "" or value)
end

---Wraps a function so that the list that it returns prints as a table.
---@param list function
---@param columns string[]
---@return function
local function tabulated(list, columns)
  local meta = {}
  function meta.__tostring(rows)
    local lines = {}
    for _, column in ipairs(columns) do
      local cells, width = { [0] = column }, #column
      for index, row in ipairs(rows) do
        cells[index] = cell(row[column]):gsub("\n.*", " …")
        width = math.max(width, #cells[index])
      end
      for index = 0, #rows do
        lines[index + 1] = (lines[index + 1] or "") .. cells[index] .. string.rep(" ", width + 2 - #cells[index])
      end
    end
    return (table.concat(lines, "\n"):gsub(" +%f[\n%z]", ""))
  end
  return function(...)
    return setmetatable(list(...), meta)
  end
end

local tasks = sim.tasks
_G.sim.tasks = tabulated(tasks, { "id", "kind", "bot", "at", "waits" })
local profile_by_task = tabulated(sim.profile, { "at", "turns", "total_ms", "worst_ms", "percent" })
local profile_by_function = tabulated(sim.profile, { "at", "name", "total_ms", "percent" })
---@diagnostic disable-next-line: duplicate-set-field
function _G.sim.profile(options)
  local is_by_function = type(options) == "table" and rawget(options, "by") == "function"
  return (is_by_function and profile_by_function or profile_by_task)(options)
end
internals.bot.methods.history = tabulated(internals.bot.methods.history, { "time", "kind", "at", "text" })
_G.bots.list = tabulated(function(options)
  local lines, rows = {}, {}
  for _, entry in ipairs(tasks()) do
    if entry.bot and entry.kind == "task" then
      lines[entry.bot] = entry.at
    end
  end
  for index, bot in ipairs(bots.all(options)) do
    local status, reason = bot:status()
    rows[index] =
      { name = bot.name, team = bot.team, status = status, pos = bot:position(), at = lines[bot.name], reason = reason }
  end
  return rows
end, { "name", "team", "status", "pos", "at", "reason" })

local profile = sim.profile

---@param by "task"|"function"
---@return string
function internals.profile_text(by)
  return tostring(profile({ by = by }))
end

-- Scripts get copies of these metatables. The host sets the originals on objects, and would not notice an added `__gc`.
for name, meta in pairs({
  Bot = internals.bot,
  Handle = internals.handle,
  Fixture = internals.fixture,
  Obstruction = internals.obstruction,
  Paint = internals.paint,
  Layer = internals.layer,
  Patch = internals.patch,
  Connection = internals.connection,
  Field = internals.field,
  Path = internals.path,
  Route = internals.route,
  Vec = internals.vector,
  Zone = internals.zone,
}) do
  local copy = { __name = name }
  for key, value in pairs(meta) do
    copy[key] = value
  end
  meta.__metatable = copy
end
