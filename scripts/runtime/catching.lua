-- Every function that catches an error passes it through `error_text`, which turns Rust's errors
-- into strings, and stops the caller if the error must end the task.

---@type Internals
local internals = ...
local error_text, is_over_limit = internals.error_text, internals.is_over_limit
local raw_pcall, raw_xpcall = pcall, xpcall

---@param ok any
---@param ... any
---@return any ...
local function caught(ok, ...)
  if ok then
    return ok, ...
  end
  return ok, error_text(...)
end
internals.caught = caught

function _G.pcall(...)
  return caught(raw_pcall(...))
end

function _G.xpcall(action, handler, ...)
  return caught(raw_xpcall(action, function(raised)
    -- For an error that the budget raised, a handler would run with the budget turned off.
    return is_over_limit() and raised or handler(error_text(raised))
  end, ...))
end
