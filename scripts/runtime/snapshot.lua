-- A copy of all the Lua state that outlives a load, so that a reload that fails can be taken back.

---@type Internals
local internals = ...
local base, next, rawget, rawset, type, rawequal = _G, next, rawget, rawset, type, rawequal
local debug, find = internals.debug, string.find

---The runtime's own variables keep track of things that really happened, such as what was printed.
---@param action function
---@return boolean
local function is_a_scripts(action)
  local info = debug.getinfo(action, "S")
  return info.what ~= "C" and (not find(info.source, "^=waypost:") or info.source == "=waypost:recorder.lua")
end

---@param object table
---@param fields table
local function put_back(object, fields)
  for key in next, object do
    if rawget(fields, key) == nil then
      rawset(object, key, nil)
    end
  end
  for key, value in next, fields do
    rawset(object, key, value)
  end
end

---Copies every table and upvalue that the roots lead to: `memory`, the prompt's globals, and those given.
---@param ... table
---@return fun() restore Puts them back in place, so that whatever refers to them still does.
function internals.snapshot(...)
  ---@type any[]
  local pending = { base, internals.kept, ... }
  local seen = { [internals] = true }
  local fields_of, metatables, upvalues_of = {}, {}, {}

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
      fields_of[object], metatables[object] = fields, debug.getmetatable(object)
      visit(metatables[object])
    elseif is_a_scripts(object) then
      local upvalues = { n = debug.getinfo(object, "u").nups }
      for index = 1, upvalues.n do
        local _, value = debug.getupvalue(object, index)
        upvalues[index] = value
        visit(value)
      end
      upvalues_of[object] = upvalues
    end
  end

  return function()
    for object, fields in next, fields_of do
      put_back(object, fields)
      if not rawequal(debug.getmetatable(object), metatables[object]) then
        debug.setmetatable(object, metatables[object])
      end
    end
    for action, upvalues in next, upvalues_of do
      for index = 1, upvalues.n do
        debug.setupvalue(action, index, upvalues[index])
      end
    end
  end
end
