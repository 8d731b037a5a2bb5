-- `test`, which collects a file's tests for `waypost test`.

---@type Internals
local internals = ...
local with_script_line, type, error, select = internals.with_script_line, type, error, select

local is_running = false
---@type table<string, boolean>
local names = {}

---@param name any
---@param action any
---@return string?
local function refusal(name, action)
  if type(name) ~= "string" or name == "" then
    return "argument `name` must be a string that is not empty, but is " .. internals.show(name)
  elseif type(action) ~= "function" then
    return "argument `fn` must be a function, but is " .. internals.show(action)
  elseif not internals.tests then
    return "only `waypost test LEVEL FILE` runs tests"
  elseif is_running then
    return "a test cannot be given once another has begun"
  elseif names[name] then
    return string.format("there are two tests named %q", name)
  end
end

function _G.test(name, action)
  local reason = refusal(name, action)
  if reason then
    error(with_script_line("test: " .. reason), 0)
  end
  names[name] = true
  internals.tests[#internals.tests + 1] = { name = name, action = action }
end

---@param ... function The test. As it has no name here, a traceback gives none that its author never wrote.
function internals.run_test(...)
  is_running = true
  select(1, ...)()
  internals.has_test_returned = true
end

---Where each function that a task is inside begins and ends.
---@param thread thread
---@return {file: string, first: integer, last: integer}[]
function internals.function_spans(thread)
  local spans = {}
  while true do
    local info = internals.debug.getinfo(thread, #spans, "S")
    if not info then
      return spans
    end
    local first, last = math.max(info.linedefined, 0), math.max(info.lastlinedefined, 0)
    spans[#spans + 1] = { file = info.source:sub(2), first = first, last = last }
  end
end
