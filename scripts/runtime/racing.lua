-- `race`, `timeout` and `wait_for`, built from tasks and handles.

---@type Internals
local internals = ...
local with_script_line, cancel = internals.with_script_line, internals.handle.__close

---@param value any
---@param wanted string
---@param what string
local function expect(value, wanted, what)
  if type(value) ~= wanted then
    error(with_script_line(string.format("%s must be a %s, but is %s", what, wanted, internals.show(value))), 0)
  end
end

-- A race's tasks are cancelled when the race ends, however it ends.
local runners_meta = {}

---@param runners Handle[]
function runners_meta.__close(runners)
  for _, runner in ipairs(runners) do
    cancel(runner)
  end
end

function _G.race(...)
  local actions = table.pack(...)
  for index = 1, math.max(actions.n, 1) do
    expect(actions[index], "function", "race: argument " .. index)
  end
  local runners <close> = setmetatable({}, runners_meta)
  local outcome
  for index, action in ipairs(actions) do
    if not outcome then
      runners[index] = task(function()
        local results = table.pack(index, action())
        outcome = outcome or results
        runners_meta.__close(runners)
      end)
    end
  end
  for _, runner in ipairs(runners) do
    runner:join()
  end
  if not outcome then
    return nil, "every runner failed"
  end
  return table.unpack(outcome, 1, outcome.n)
end

function _G.timeout(seconds, action, ...)
  expect(seconds, "number", "timeout: argument `seconds`")
  expect(action, "function", "timeout: argument `fn`")
  local args = table.pack(...)
  local results
  local is_late = false
  local runner <close> = task(function()
    results = table.pack(action(table.unpack(args, 1, args.n)))
  end)
  local _ <close> = every(math.max(seconds, 0), function()
    is_late = runner:cancel() or is_late
  end)
  runner:join()
  if not results then
    return false, is_late and "timeout" or "failed"
  end
  return true, table.unpack(results, 1, results.n)
end

function _G.wait_for(event, accept)
  expect(event, "string", "wait_for: argument `event`")
  if accept then
    expect(accept, "function", "wait_for: argument `accept`")
  end
  local values, listener
  listener = on(event, function(...)
    if not values and (not accept or accept(...)) then
      values = table.pack(...)
      listener:cancel()
    end
  end)
  local _ <close> = listener
  listener:join()
  return table.unpack(values, 1, values.n)
end
