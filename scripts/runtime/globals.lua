-- Each load of the script has globals and modules of its own, so that a broken save cannot spoil
-- the running code, and a function that was deleted from the file is gone.

---@type Internals
local internals = ...
local base, with_script_line, caught, grants = _G, internals.with_script_line, internals.caught, internals.grants
local raw_load, open, pairs, next, select = load, io.open, pairs, next, select
local LIBRARIES = { "coroutine", "debug", "io", "math", "os", "string", "table", "utf8" }

-- Each table of globals gets its own loaders. Lua's originals must not be left within reach.
for _, name in ipairs({ "load", "loadfile", "dofile", "require", "package" }) do
  rawset(base, name, nil)
end

---Gives `globals` its own loaders. The code that they load runs in `globals` too.
---@param globals table
local function add_loaders(globals)
  local loaded, preload = {}, {}
  for _, name in ipairs(LIBRARIES) do
    loaded[name] = base[name]
  end

  local function load(chunk, name, mode, ...)
    local environment = select("#", ...) == 0 and globals or ...
    return caught(raw_load(chunk, name, grants.bytecode and (mode or "bt") or "t", environment))
  end

  local function loadfile(path, ...)
    local file <close>, reason = open(path, "rb")
    if not file then
      return nil, reason
    end
    return load(file:read("a"), "@" .. path, ...)
  end

  -- Unlike Lua's `require`, this version looks beside the script first, and lets a module wait.
  local loading = {}
  local function require(name)
    if loaded[name] ~= nil then
      return loaded[name]
    end
    local chunk, path = preload[name], ":preload:"
    if not chunk then
      chunk, path = internals.find_module(name, globals)
    end
    chunk = chunk or internals.find_native(name)
    if not chunk then
      error(with_script_line(string.format("require: no module `%s`; tried %s", name, path)), 0)
    elseif loading[name] == coroutine.running() then
      local message = string.format("require: the module `%s` requires itself, by way of others or not", name)
      error(with_script_line(message), 0)
    end
    loading[name] = coroutine.running()
    local _ <close> = setmetatable({}, {
      __close = function()
        loading[name] = nil
      end,
    })
    local value = chunk(name, path)
    if value ~= nil or loaded[name] == nil then
      loaded[name] = value == nil or value
    end
    return loaded[name]
  end

  globals._G, globals.load, globals.loadfile, globals.require = globals, load, loadfile, require
  globals.package = { loaded = loaded, preload = preload, loadlib = internals.loadlib, path = "", cpath = "" }
  function globals.dofile(path)
    return assert(loadfile(path))()
  end
end

-- The globals that were set at the prompt. Every later load starts with them.
local prompt_globals = {}
internals.prompt_globals = prompt_globals

---@return table
function internals.new_globals()
  local globals = {}
  for _, source in next, { base, prompt_globals } do
    for name, value in next, source do
      globals[name] = value
    end
  end
  add_loaders(globals)
  return globals
end

-- The prompt reads and sets the running load's globals.
internals.prompt = setmetatable({}, {
  __index = function(_, name)
    internals.globals = internals.globals or internals.new_globals()
    return internals.globals[name]
  end,
  __newindex = function(prompt, name, value)
    if prompt_globals[name] ~= nil or prompt[name] == nil then
      prompt_globals[name] = value
    end
    rawset(internals.globals, name, value)
  end,
})

local modules = { recorder = recorder, generator = generator }

---@param module_name "recorder"|"generator"
---@param module table
function internals.install_module(module_name, module)
  for name, value in pairs(module) do
    rawset(modules[module_name], name, value)
  end
  if module_name == "generator" and module.run then
    rawset(modules.generator, "run", internals.in_background_when_typed(module.run, internals.await_generator))
  end
end

---@param options GeneratorOptions
---@param outcome table
function internals.generate(options, outcome)
  outcome.coverage, outcome.reason = generator.run(options)
end

---@param options {module: table, nodes: table[]} The module of `yapb.lua`, and what it is given.
---@param outcome table
function internals.choose_marks(options, outcome)
  assert(options.module.marks, "the table that yapb.lua returns must have a function `marks`")
  outcome.marks = options.module.marks(options.nodes)
end

---Runs a custom link's `travel` function. The bot then resumes its order, however that function ends.
---@param travel fun(bot: Bot, from: Vec, to: Vec)
---@param bot Bot
---@param from Vec
---@param to Vec
function internals.travel(travel, bot, from, to)
  local travelling <close> = task(travel, bot, from, to)
  travelling:join()
  internals.end_travel(bot)
end

---@param name string
---@param ... any
function internals.call_recorder(name, ...)
  if recorder[name] then
    recorder[name](...)
  end
end
