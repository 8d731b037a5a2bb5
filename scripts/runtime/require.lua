-- Unlike Lua's own, this `require` looks beside the script first, and lets a module wait.

---@type Internals
local internals = ...
local loaded = package.loaded

function _G.require(name)
  if loaded[name] == nil then
    local chunk, path = internals.find_module(name)
    if not chunk then
      error(internals.blame(string.format("require: no module `%s`; tried %s", name, path)), 0)
    end
    local value = chunk(name, path)
    if value ~= nil or loaded[name] == nil then
      loaded[name] = value == nil or value
    end
  end
  return loaded[name]
end
