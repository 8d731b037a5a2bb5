-- Removes from Lua's library everything that reaches outside the project, unless the config grants it.

---@type Internals
local internals = ...
local with_script_line, check_path, grants = internals.with_script_line, internals.check_path, internals.grants
local raw_io, raw_os, raw_package, raw_debug = io, os, package, debug
local error, type = error, type
local TO_READ, TO_WRITE = false, true

---@param name string
---@param grant string
---@param raw function
---@return function
local function granted(name, grant, raw)
  local function refuse()
    local hint = "`scripts." .. grant .. " = true` in the config would allow it"
    error(with_script_line(name .. " is not allowed; " .. hint), 0)
  end
  return grants[grant] and raw or refuse
end

---@param path string
---@param mode string?
---@return file*?, string?
local function open(path, mode)
  local allowed, reason = check_path(path, mode ~= nil and mode ~= "r" and mode ~= "rb")
  if not allowed then
    return nil, reason
  end
  return raw_io.open(path, mode)
end

-- Hide the files' metatable, or a script could give every file its own finalizer.
raw_debug.getmetatable(raw_io.stdout).__metatable = false

---@type table
local safe_io = {
  open = open,
  type = raw_io.type,
  close = function(file)
    return file:close()
  end,
  lines = function(path, ...)
    local allowed, reason = check_path(path, TO_READ)
    if not allowed then
      error(with_script_line(reason), 0)
    end
    return raw_io.lines(path, ...)
  end,
  write = function(...)
    return internals.stdout:write(...)
  end,
  flush = internals.stdout.flush,
  stdout = internals.stdout,
  stderr = internals.stderr,
  popen = granted("io.popen", "shell", raw_io.popen),
}

_G.io = safe_io

_G.os = {
  clock = raw_os.clock,
  date = raw_os.date,
  difftime = raw_os.difftime,
  time = raw_os.time,
  remove = function(path)
    local allowed, reason = check_path(path, TO_WRITE)
    if not allowed then
      return nil, reason
    end
    return raw_os.remove(path)
  end,
  rename = function(from, to)
    local allowed, reason = check_path(from, TO_WRITE)
    if allowed then
      allowed, reason = check_path(to, TO_WRITE)
    end
    if not allowed then
      return nil, reason
    end
    return raw_os.rename(from, to)
  end,
  exit = function()
    error(with_script_line("os.exit is not allowed; sim.quit() ends the run"), 0)
  end,
  execute = granted("os.execute", "shell", raw_os.execute),
  getenv = granted("os.getenv", "shell", raw_os.getenv),
}

internals.debug = raw_debug
_G.debug = { traceback = raw_debug.traceback }
rawset(string, "dump", granted("string.dump", "bytecode", string.dump))

---@param name string
---@return function?, string?
function internals.find_native(name)
  if grants.native_modules then
    local loader, path = raw_package.searchers[3](name)
    return type(loader) == "function" and loader or nil, path
  end
end

internals.loadlib = granted("package.loadlib", "native_modules", raw_package.loadlib)
