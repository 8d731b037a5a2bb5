-- Values as the prompt shows them.

---@type Internals
local internals = ...
local WIDTH, DEPTH, MOST_ITEMS = 80, 4, 100

function internals.bot.__tostring(bot)
  return string.format("bot %q", bot.name)
end

function internals.handle.__tostring(handle)
  return string.format("handle %d", handle.id)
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
---@param depth integer
---@return string
local function show(value, depth)
  local meta = getmetatable(value)
  if type(value) == "string" then
    return (string.format("%q", value):gsub("\\\n", "\\n"))
  elseif type(value) ~= "table" or (type(meta) == "table" and meta.__tostring) then
    return tostring(value)
  elseif depth >= DEPTH then
    return "{ ... }"
  end

  local items = {}
  local keys = named_keys(value)
  for index = 1, math.min(rawlen(value), MOST_ITEMS) do
    items[index] = show(rawget(value, index), depth + 1)
  end
  for _, key in ipairs(table.move(keys, 1, math.min(#keys, MOST_ITEMS - #items), 1, {})) do
    local plain = type(key) == "string" and key:match("^[%a_][%w_]*$")
    items[#items + 1] = (plain or ("[%s]"):format(show(key, DEPTH))) .. " = " .. show(rawget(value, key), depth + 1)
  end
  if rawlen(value) + #keys > #items then
    items[#items + 1] = string.format("... %d more", rawlen(value) + #keys - MOST_ITEMS)
  end

  local line = #items == 0 and "{}" or "{ " .. table.concat(items, ", ") .. " }"
  if #line + 2 * depth <= WIDTH and not line:find("\n") then
    return line
  end
  return "{\n  " .. table.concat(items, ",\n"):gsub("\n", "\n  ") .. ",\n}"
end

---Runs an entry and prints its results. A string on its own is printed bare, as text to read.
---@param chunk function
function internals.evaluate(chunk)
  local results = table.pack(chunk())
  for index = 1, results.n do
    results[index] = type(results[index]) == "string" and results[index] or show(results[index], 0)
  end
  if results.n > 0 then
    print(table.unpack(results, 1, results.n))
  end
end
