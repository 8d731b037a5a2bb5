-- Errors raised in Rust reach Lua as opaque objects. Scripts catch them as strings.

---@type Internals
local internals = ...
local error_text, raw_pcall, raw_xpcall = internals.error_text, pcall, xpcall

---@param ok boolean
---@param ... any
---@return boolean, any ...
function internals.caught(ok, ...)
  if ok then
    return true, ...
  end
  return false, error_text(...)
end

local caught = internals.caught

function _G.pcall(action, ...)
  return caught(raw_pcall(action, ...))
end

function _G.xpcall(action, handler, ...)
  return raw_xpcall(action, function(problem)
    return handler(error_text(problem))
  end, ...)
end
