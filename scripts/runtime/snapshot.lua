-- A copy of all the Lua state that outlives a load, so that a reload that fails can be rolled back.

---@type Internals
local internals = ...
local base, next, rawget, rawset, type, rawequal = _G, next, rawget, rawset, type, rawequal
local debug, find = internals.debug, string.find

---Whether a function's upvalues are rolled back. The runtime's own upvalues are not, since they track
---what really happened, such as what was printed.
---@param action function
---@return boolean
local function has_script_state(action)
  local info = debug.getinfo(action, "S")
  return info.what ~= "C" and (not find(info.source, "^=waypost:") or info.source == "=waypost:recorder.lua")
end

---@param object table
---@param fields table
local function restore_fields(object, fields)
  for key in next, object do
    if rawget(fields, key) == nil then
      rawset(object, key, nil)
    end
  end
  for key, value in next, fields do
    rawset(object, key, value)
  end
end

---Copies every table and upvalue that the roots lead to: `memory`, the prompt's globals, and the arguments.
---@param ... table
---@return fun() restore Restores the tables and upvalues in place, so that references to them stay valid.
function internals.snapshot(...)
  ---@type any[]
  local pending = { base, internals.prompt_globals, ... }
  local seen = { [internals] = true }
  local saved_fields, saved_metatables, saved_upvalues = {}, {}, {}

  ---@param value any
  local function visit(value)
    local kind = type(value)
    if (kind == "table" or kind == "function") and not seen[value] then
      seen[value] = true
      pending[#pending + 1] = value
    end
  end

  while #pending > 0 do
    local object = pending[#pending]
    pending[#pending] = nil
    if type(object) == "table" then
      local fields = {}
      for key, value in next, object do
        fields[key] = value
        visit(key)
        visit(value)
      end
      saved_fields[object], saved_metatables[object] = fields, debug.getmetatable(object)
      visit(saved_metatables[object])
    elseif has_script_state(object) then
      local upvalues = { n = debug.getinfo(object, "u").nups }
      for index = 1, upvalues.n do
        local _, value = debug.getupvalue(object, index)
        upvalues[index] = value
        visit(value)
      end
      saved_upvalues[object] = upvalues
    end
  end

  return function()
    for object, fields in next, saved_fields do
      restore_fields(object, fields)
      if not rawequal(debug.getmetatable(object), saved_metatables[object]) then
        debug.setmetatable(object, saved_metatables[object])
      end
    end
    for action, upvalues in next, saved_upvalues do
      for index = 1, upvalues.n do
        debug.setupvalue(action, index, upvalues[index])
      end
    end
  end
end
