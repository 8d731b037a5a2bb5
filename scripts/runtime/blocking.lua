-- Makes calls block. The Rust half of a call tells the scheduler what the task waits for. The Lua
-- half then yields, out through any coroutines that the script has made for itself.

---@type Internals
local internals = ...
local is_cancelled, is_over_limit, caught = internals.is_cancelled, internals.is_over_limit, internals.caught
local with_script_line, charge, is_typed_entry = internals.with_script_line, internals.charge, internals.is_typed_entry
local create, resume, close = coroutine.create, coroutine.resume, coroutine.close
local yield, isyieldable, running = coroutine.yield, coroutine.isyieldable, coroutine.running
local pack, unpack = table.pack, table.unpack
local error, traceback = error, debug.traceback

-- Marks a yield that is meant for the scheduler.
local BLOCKED = {}
-- Instructions charged for creating a coroutine. The budget's hook runs once in a thousand instructions,
-- so it would never see a short coroutine.
local COROUTINE_COST = 50

---@param begin function
---@return function
local function blocking(begin)
  return function(...)
    if not isyieldable() then
      error(with_script_line("nothing can wait inside a function that Lua's own library calls, such as a sort's"), 0)
    elseif not is_cancelled() then
      begin(...)
    end
    return yield(BLOCKED)
  end
end

---@param ... any
---@return any ...
local function stop_if_cancelled(...)
  if is_cancelled() and isyieldable() then
    yield(BLOCKED)
  end
  return ...
end

---Wraps a call that may cancel the calling task, so that the task stops as soon as the call returns.
---@param action function
---@return function
local function cancelling(action)
  return function(...)
    return stop_if_cancelled(action(...))
  end
end

---Wraps a long call. In an entry that a person has typed, it waits for the same work on another thread.
---@param action function
---@param await function
---@return function
function internals.in_background_when_typed(action, await)
  local wait_for_work = blocking(await)
  return function(...)
    if not (isyieldable() and is_typed_entry()) then
      return action(...)
    end
    local value, reason, is_error = wait_for_work(...)
    if is_error then
      error(with_script_line(reason), 0)
    elseif reason then
      return nil, reason
    end
    return value
  end
end

local bot, handle = internals.bot.__index, internals.handle.__index
local active, join = handle.active, blocking(handle.join)
_G.wait = blocking(wait)
_G.sim.step = blocking(sim.step)
_G.sim.quit = cancelling(sim.quit)
_G.waypoints.check = internals.in_background_when_typed(waypoints.check, internals.await_check)
bot.move_to = blocking(bot.move_to)
bot.follow = blocking(bot.follow)
bot.glide = blocking(bot.glide)
internals.await_order = blocking(internals.await_order)
bot.behave = cancelling(bot.behave)
bot.think = cancelling(bot.think)
bot.remove = cancelling(bot.remove)
bot.respawn = cancelling(bot.respawn)
internals.handle.__close = handle.cancel
handle.cancel = cancelling(handle.cancel)

function handle.join(self)
  if active(self) then
    join(self)
  end
end

-- The coroutines that scripts have made, not counting tasks. The value is false for a coroutine that the
-- budget stopped: Lua leaves that coroutine's hooks off, so its `__close` handlers must never run.
local script_coroutines = setmetatable({}, { __mode = "k" })
-- The coroutine that a thread is waiting inside.
local resumed_by_thread = setmetatable({}, { __mode = "k" })

---Handles the results of resuming `thread`. Passes a blocking yield on to the scheduler, then resumes again.
---@param thread thread
---@param ok boolean
---@param ... any
---@return boolean, any ...
local function relay(thread, ok, ...)
  if ok and ... == BLOCKED then
    local outer = running()
    resumed_by_thread[outer] = thread
    local values = pack(yield(BLOCKED))
    resumed_by_thread[outer] = nil
    return relay(thread, resume(thread, unpack(values, 1, values.n)))
  elseif not ok and is_over_limit() then
    script_coroutines[thread] = false
  end
  return caught(ok, ...)
end

---@param thread thread
---@param name string
local function check_script_coroutine(thread, name)
  if script_coroutines[thread] == nil then
    error(with_script_line("coroutine." .. name .. ": the argument must be a coroutine that coroutine.create made"), 0)
  end
end

---@param action function
---@return thread
local function new_coroutine(action)
  charge(COROUTINE_COST)
  local thread = create(action)
  script_coroutines[thread] = true
  return thread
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

rawset(coroutine, "create", new_coroutine)

rawset(coroutine, "resume", function(thread, ...)
  check_script_coroutine(thread, "resume")
  return relay(thread, resume(thread, ...))
end)

rawset(coroutine, "wrap", function(action)
  local thread = new_coroutine(action)
  return function(...)
    return rethrow(relay(thread, resume(thread, ...)))
  end
end)

rawset(coroutine, "close", function(thread)
  check_script_coroutine(thread, "close")
  if script_coroutines[thread] then
    return caught(close(thread))
  end
  return false, "the coroutine was stopped"
end)

---@param thread thread
function internals.close(thread)
  if resumed_by_thread[thread] then
    internals.close(resumed_by_thread[thread])
  end
  rethrow(caught(close(thread)))
end

---@param thread thread
---@return string
function internals.traceback(thread)
  while resumed_by_thread[thread] do
    thread = resumed_by_thread[thread]
  end
  return traceback(thread)
end
