-- A client of `waypost serve`, for LÖVE or any Lua with LuaSocket. Copy this one file.

local socket = require("socket")

---@param value any
---@return string
local function encode(value)
  if type(value) == "string" then
    local escaped = value:gsub('[%c"\\]', function(char)
      return string.format("\\u%04x", char:byte())
    end)
    return '"' .. escaped .. '"'
  elseif type(value) == "number" then
    return string.format("%.17g", value)
  elseif type(value) ~= "table" then
    return tostring(value == true)
  end
  local parts, is_list = {}, #value > 0 or next(value) == nil
  for key, item in (is_list and ipairs or pairs)(value) do
    parts[#parts + 1] = (is_list and "" or encode(tostring(key)) .. ":") .. encode(item)
  end
  return string.format(is_list and "[%s]" or "{%s}", table.concat(parts, ","))
end

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
local LITERALS = { ["true"] = true, ["false"] = false }

---Decodes the JSON value at `at`. Waypost writes no spaces between values, and `\u` only for control characters.
---@param text string
---@param at integer
---@return any value
---@return integer after
local function decode(text, at)
  local first = text:sub(at, at)
  if first == "{" or first == "[" then
    local container, count = {}, 0
    at = at + 1
    while not text:find("^[%]}]", at) do
      local key
      count = count + 1
      if first == "{" then
        key, at = decode(text, at)
        at = at + 1
      end
      container[key or count], at = decode(text, at)
      at = text:match("^,?()", at)
    end
    return container, at + 1
  elseif first == '"' then
    local parts = {}
    while true do
      local plain, delimiter, after = text:match('^([^"\\]*)(.)()', at + 1)
      parts[#parts + 1] = plain
      if delimiter == '"' then
        return table.concat(parts), after
      end
      local char, code = text:sub(after, after), text:match("^u(%x%x%x%x)", after)
      parts[#parts + 1] = code and string.char(tonumber(code, 16)) or ESCAPES[char] or char
      at = after + (code and 4 or 0)
    end
  end
  local word, after = text:match("^([^,%]}]+)()", at)
  return tonumber(word) or LITERALS[word], after
end

---@class WaypostClient
---@field on_output fun(text: string, kind: string) Called with what scripts print.
---@field on_event fun(event: string, args: any[]) Called with each subscribed event.
---@field private connection table
---@field private process file*?
local Client = {}
Client.__index = Client

---Calls a method and waits for its result. Raises an error if the call fails.
---@param method string
---@param params table?
---@return any
function Client:call(method, params)
  assert(self.connection:send(encode({ jsonrpc = "2.0", id = 1, method = method, params = params }) .. "\n"))
  while true do
    local message = decode(assert(self.connection:receive("*l")), 1)
    if message.method == "output" then
      self.on_output(message.params.text, message.params.kind)
    elseif message.method == "event" then
      self.on_event(message.params.event, message.params.args)
    elseif message.error then
      error(method .. ": " .. message.error.message, 2)
    elseif message.id then
      return message.result
    end
  end
end

function Client:close()
  self.connection:close()
  if self.process then
    self.process:close()
  end
end

---@param address string Such as "127.0.0.1:7878".
---@param token string?
---@return WaypostClient
function Client.connect(address, token)
  local client = setmetatable({ connection = assert(socket.connect(address:match("^(.*):(%d+)$"))) }, Client)
  client.connection:setoption("tcp-nodelay", true)
  client.on_event = function() end
  function client.on_output(text, kind)
    -- Other kinds of output are on the server's stderr already.
    if kind == "print" then
      print(text)
    end
  end
  client:call("hello", { version = 1, token = token })
  return client
end

---Starts a server that lasts as long as the client.
---@param command string Such as "waypost serve arena.map bots.lua".
---@return WaypostClient
function Client.launch(command)
  local process = assert(io.popen(command .. " --listen 0 --once"))
  local address = assert(process:read("*l"), "waypost did not start")
  local client = Client.connect(address)
  client.process = process
  return client
end

return Client
