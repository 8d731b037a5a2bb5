-- Wraps the functions of Lua's library that could run long without the instruction budget counting
-- them. Also wraps `pairs`, whose order could differ from run to run.

---@type Internals
local internals = ...
local charge, charge_pattern = internals.charge, internals.charge_pattern
local type, next, rawget, rawset, select, tostring = type, next, rawget, rawset, select, tostring
local raw_setmetatable, raw_getmetatable, raw_pairs, raw_collectgarbage =
  setmetatable, debug.getmetatable, pairs, collectgarbage
local gsub, sort, tointeger = string.gsub, table.sort, math.tointeger

-- Work below this many steps is not worth counting.
local MAX_FREE_STEPS = 100000
-- A library function's own loop takes this many steps in the time of one instruction.
local STEPS_PER_INSTRUCTION = 16
local MAX_CACHED_PATTERNS, MAX_CACHED_LENGTH = 1000, 100

local safe_lengths, patterns_seen = {}, 0

---The longest subject on which matching cannot take more than `MAX_FREE_STEPS`. Caches it in `safe_lengths`.
---@param pattern string
---@return number
local function find_safe_length(pattern)
  patterns_seen = patterns_seen + 1
  if patterns_seen % MAX_CACHED_PATTERNS == 0 then
    safe_lengths = {}
  end
  local choices = select(2, gsub(pattern, "[*+?-]", "")) + select(2, gsub(pattern, "%%[b1-9]", ""))
  local length = (MAX_FREE_STEPS / (#pattern + 1)) ^ (1 / (choices + 1)) - 1
  if #pattern < MAX_CACHED_LENGTH then
    safe_lengths[pattern] = length
  end
  return length
end

---@param subject any
---@param pattern any
---@param init any
---@param scan string
local function check_pattern(subject, pattern, init, scan)
  subject = type(subject) == "number" and tostring(subject) or subject
  pattern = type(pattern) == "number" and tostring(pattern) or pattern
  if type(subject) ~= "string" or type(pattern) ~= "string" then
    return
  elseif #subject > (safe_lengths[pattern] or find_safe_length(pattern)) then
    init = tointeger(init or 1) or 1
    init = init < 0 and #subject + init + 1 or init
    charge_pattern(subject, pattern, init > 1 and init - 1 or 0, scan)
  end
end

---Returns a library function, wrapped so that its error messages still give its name.
---@param library table
---@param name string
---@return function
local function original(library, name)
  local source = string.format("local %s = ... return function(...) return %s(...) end", name, name)
  return assert(load(source, "=waypost:limits.lua"))(library[name])
end

---Replaces a library function with a version that first passes its arguments to `before`.
---@param library table
---@param name string
---@param before function
local function guard(library, name, before)
  local raw = original(library, name)
  library[name] = function(...)
    before(...)
    return raw(...)
  end
end

guard(string, "find", function(subject, pattern, init, plain)
  check_pattern(subject, pattern, init, plain and "plain" or "first")
end)
guard(string, "match", function(subject, pattern, init)
  check_pattern(subject, pattern, init, "first")
end)
guard(string, "gmatch", function(subject, pattern, init)
  check_pattern(subject, pattern, init, "unanchored")
end)
guard(string, "gsub", function(subject, pattern)
  check_pattern(subject, pattern, 1, "every")
end)

---@param count any
local function charge_loop(count)
  if type(count) == "number" and count > MAX_FREE_STEPS then
    charge(count / STEPS_PER_INSTRUCTION)
  end
end

guard(string, "rep", function(text, count, separator)
  -- Any other result that is too long runs into the memory limit.
  if text == "" and (separator or "") == "" then
    charge_loop(tointeger(count))
  end
end)
guard(table, "move", function(_, first, last)
  charge_loop((tointeger(last) or 0) + 0.0 - (tointeger(first) or 0))
end)

local concat = table.concat
rawset(table, "concat", function(list, separator, first, last)
  if type(list) == "table" then
    last = last or #list
    charge_loop((tointeger(last) or 0) + 0.0 - (tointeger(first) or 0))
  end
  return concat(list, separator, first, last)
end)

-- A table's `__len` can claim any length, and these functions loop over that length.
for name, min_arguments in raw_pairs({ insert = 3, remove = 2, sort = 1 }) do
  local raw = original(table, name)
  rawset(table, name, function(...)
    local list = ...
    if type(list) ~= "table" or select("#", ...) < min_arguments then
      return raw(...)
    end
    local length, meta = #list, raw_getmetatable(list)
    charge_loop(tointeger(length))
    if meta and rawget(meta, "__len") then
      -- A second call of `__len` could give a greater length than was charged for, so fix the length.
      list = raw_setmetatable({}, {
        __index = list,
        __newindex = list,
        __len = function()
          return length
        end,
      })
    end
    return raw(list, select(2, ...))
  end)
end

-- Lua runs finalizers with hooks off. So a script's `__gc` is hidden from Lua. A sentinel that is
-- collected with the object queues the object, and the real finalizer runs later, as a task.
local sentinels, queue = raw_setmetatable({}, { __mode = "k" }), {}
local sentinel_meta = {}
local start_task = task

function sentinel_meta.__gc(self)
  queue[#queue + 1] = self[1]
  internals.finalizers_due = true
end

function internals.finalize()
  local objects = queue
  queue = {}
  internals.finalizers_due = false
  for index = 1, #objects do
    sentinels[objects[index]] = nil
    local finalizer = rawget(raw_getmetatable(objects[index]) or {}, "__gc")
    if type(finalizer) == "function" then
      start_task(finalizer, objects[index])
    end
  end
end

function _G.setmetatable(object, meta)
  local finalizer = nil
  if type(meta) == "table" then
    finalizer = rawget(meta, "__gc")
  end
  if finalizer == nil then
    return raw_setmetatable(object, meta)
  end
  rawset(meta, "__gc", nil)
  local _ <close> = raw_setmetatable({}, {
    __close = function()
      rawset(meta, "__gc", finalizer)
    end,
  })
  raw_setmetatable(object, meta)
  sentinels[object] = sentinels[object] or raw_setmetatable({ object }, sentinel_meta)
  return object
end

---@param ... any
---@return any ...
local function after_collecting(...)
  internals.finalize()
  return ...
end

function _G.collectgarbage(...)
  return after_collecting(raw_collectgarbage(...))
end

---@param key any
---@return integer?
local function key_id(key)
  local id = type(key) == "table" and (rawget(key, "id") or rawget(key, internals.id_key))
  return type(id) == "number" and id or nil
end

-- A table is hashed by its address, which varies from run to run. So keys with ids, such as bots, go in order of id.
function _G.pairs(object)
  local meta = raw_getmetatable(object)
  if type(object) ~= "table" or not key_id((next(object))) or (meta and rawget(meta, "__pairs")) then
    return raw_pairs(object)
  end
  local keys, index = {}, 0
  for key in next, object do
    if not key_id(key) then
      return raw_pairs(object)
    end
    keys[#keys + 1] = key
  end
  sort(keys, function(a, b)
    return key_id(a) < key_id(b)
  end)
  local function next_entry()
    repeat
      index = index + 1
    until keys[index] == nil or rawget(object, keys[index]) ~= nil
    return keys[index], rawget(object, keys[index] or false)
  end
  return next_entry, object, nil
end
