-- The Lua side of the prompt: running an entry, finding and completing a name, and help.

---@type Internals
local internals = ...

---Runs an entry and prints its results. A string on its own is printed bare, as text to read.
---@param entry function
function internals.evaluate(entry)
  local results = table.pack(entry())
  for index = 1, results.n do
    results[index] = type(results[index]) == "string" and results[index] or internals.show(results[index])
  end
  internals.flush_output()
  if results.n > 0 then
    print(table.unpack(results, 1, results.n))
  end
end

---The tables in which a value's fields are found. No script's code is run to find them.
---@param value any
---@return table[]
local function lookup_tables(value)
  local found = { type(value) == "table" and value or nil }
  found[#found + 1] = found[1] and rawget(value, internals.fields_key)
  ---@type table?
  local meta = getmetatable(value)
  while type(meta) == "table" and #found < 10 do
    local parent = rawget(meta, "methods") or rawget(meta, "__index")
    found[#found + 1] = type(parent) == "table" and parent or nil
    meta = type(parent) == "table" and getmetatable(parent) or nil
  end
  return found
end

---The value that a path such as `level.places` or `squads[1].leader` names.
---@param path string
---@return any
local function look_up(path)
  local value = internals.prompt._G
  for key in path:gmatch("[%w_]+") do
    local owners = lookup_tables(value)
    value = nil
    for _, candidate in ipairs(owners) do
      value = value or rawget(candidate, tonumber(key) or key)
    end
  end
  return value
end

---The names of a value's fields that begin with `partial`. After a `:`, only its methods count.
---@param value any
---@param separator string
---@param partial string
---@return string[]
local function field_names(value, separator, partial)
  local names, seen = {}, {}
  for _, candidate in ipairs(lookup_tables(value)) do
    for name, member in next, candidate do
      local is_match = type(name) == "string" and name:sub(1, #partial) == partial and name:find("^[%a_][%w_]*$")
      if is_match and not seen[name] and (separator ~= ":" or type(member) == "function") then
        names[#names + 1] = name
        seen[name] = true
      end
    end
  end
  table.sort(names)
  return names
end

---@param path string
---@return string[]
function internals.complete(path)
  local before, separator, partial = path:match("^(.-)([.:]?)([%w_]*)$")
  return field_names(look_up(separator == "" and "" or before), separator, partial)
end

---Fills `outcome` with the `results` of a game's call; or, if there is no such function, with the `choices`.
---@param outcome table
---@param name string In `owner:method`, the object is the global `owner`; or if there is none, the first argument.
---@param ... any
function internals.call_by_name(outcome, name, ...)
  local before, separator, key = name:match("^(.-)([.:]?)([^.:]*)$")
  local args, owner = table.pack(...), look_up(before)
  if separator == ":" and owner ~= nil then
    args = table.pack(owner, ...)
  elseif separator == ":" then
    owner = ...
  end
  local action = type(owner) == "table" and owner[key] or nil
  if action == generator.run then
    error("generator.run takes many ticks; use the method `generate` or `start_generating`", 0)
  elseif type(action) == "function" then
    outcome.results = table.pack(action(table.unpack(args, 1, args.n)))
    internals.flush_output()
  else
    outcome.choices = {}
    for index, known in ipairs(field_names(owner, ":", "")) do
      outcome.choices[index] = before .. separator .. known
    end
  end
end

---The name under which the API knows a function, a module or an object.
---@param value any
---@return string?
local function api_name(value)
  local owners = {
    ["bot:"] = internals.bot.methods,
    ["handle:"] = internals.handle.__index,
    ["vec:"] = internals.vector.methods,
    [""] = _G,
  }
  for name, member in pairs(_G) do
    owners[name .. "."] = type(member) == "table" and member ~= _G and member or nil
  end
  for prefix, owner in pairs(owners) do
    for name, member in pairs(owner) do
      if rawequal(member, value) then
        return prefix .. name
      end
    end
  end
  local meta = getmetatable(value)
  return type(meta) == "table" and rawget(meta, "__name") or nil
end

function _G.help(topic)
  if topic ~= nil and type(topic) ~= "string" then
    topic = api_name(topic) or tostring(topic)
  end
  print(internals.help(topic))
end
