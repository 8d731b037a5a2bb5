-- Makes calls block. The Rust half of each has told the scheduler what the task waits for; the
-- half here yields, out through any coroutines that the script has made for itself.

---@type Internals
local internals = ...
local is_cancelled, caught = internals.is_cancelled, internals.caught
local create, raw_resume, yield = coroutine.create, coroutine.resume, coroutine.yield

-- Marks a yield that is meant for the scheduler.
local BLOCKED = {}

---@param begin function
---@return function
local function blocking(begin)
  return function(...)
    if not is_cancelled() then
      begin(...)
    end
    return yield(BLOCKED)
  end
end

---@param ... any
---@return any ...
local function stop_if_cancelled(...)
  if is_cancelled() and coroutine.isyieldable() then
    yield(BLOCKED)
  end
  return ...
end

---For a call that may end the very task that makes it.
---@param action function
---@return function
local function final(action)
  return function(...)
    return stop_if_cancelled(action(...))
  end
end

local bot, handle = internals.bot.__index, internals.handle.__index
_G.wait = blocking(wait)
bot.move_to = blocking(bot.move_to)
bot.behave = final(bot.behave)
bot.remove = final(bot.remove)
handle.cancel = final(handle.cancel)
_G.sim.quit = final(sim.quit)

---@param thread thread
---@param ok boolean
---@param ... any
---@return boolean, any ...
local function relay(thread, ok, ...)
  if ok and ... == BLOCKED then
    return relay(thread, raw_resume(thread, yield(BLOCKED)))
  end
  return caught(ok, ...)
end

---@param ok boolean
---@param ... any
---@return any ...
local function rethrow(ok, ...)
  if not ok then
    error(..., 0)
  end
  return ...
end

rawset(coroutine, "resume", function(thread, ...)
  return relay(thread, raw_resume(thread, ...))
end)

rawset(coroutine, "wrap", function(action)
  local thread = create(action)
  return function(...)
    return rethrow(relay(thread, raw_resume(thread, ...)))
  end
end)
