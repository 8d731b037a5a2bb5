-- Vectors: plain tables of x, y and z, in the level's own axes.

---@type Internals
local internals = ...
local meta = internals.vector
local new, getmetatable = internals.new_vector, debug.getmetatable
local methods = {}
meta.methods = methods
local AXES = { "x", "y", "z" }

---The coordinates of a vector, a list of three numbers, a bot or anything with a `pos`.
---@param value any
---@return number, number, number
local function unpack(value)
  if type(value) == "table" then
    local from = getmetatable(value) == internals.bot and value:position() or value.pos or value
    local x, y, z = from.x or from[1], from.y or from[2], from.z or from[3]
    if x and y and z then
      return x, y, z
    end
  end
  error(internals.with_script_line("expected a position, such as vec(1, 2, 3), but got " .. tostring(value)), 0)
end

---@param value any
---@return number
local function check_factor(value)
  if type(value) ~= "number" then
    error(internals.with_script_line("a vector is scaled by a number, not by " .. tostring(value)), 0)
  end
  return value
end

function meta.__index(self, key)
  return methods[key] or rawget(self, AXES[key] or false)
end

function meta.__add(a, b)
  local ax, ay, az = unpack(a)
  local bx, by, bz = unpack(b)
  return new(ax + bx, ay + by, az + bz)
end

function meta.__sub(a, b)
  local ax, ay, az = unpack(a)
  local bx, by, bz = unpack(b)
  return new(ax - bx, ay - by, az - bz)
end

function meta.__mul(a, b)
  if type(a) == "number" then
    a, b = b, a
  end
  return new(a.x * check_factor(b), a.y * b, a.z * b)
end

function meta.__div(a, b)
  return new(a.x / check_factor(b), a.y / b, a.z / b)
end

function meta.__unm(a)
  return new(-a.x, -a.y, -a.z)
end

function meta.__eq(a, b)
  return a.x == b.x and a.y == b.y and a.z == b.z
end

function meta.__tostring(a)
  return string.format("vec(%.7g, %.7g, %.7g)", a.x, a.y, a.z)
end

function meta.__concat(a, b)
  return tostring(a) .. tostring(b)
end

methods.unpack = unpack

function methods:length()
  return math.sqrt(self.x * self.x + self.y * self.y + self.z * self.z)
end

function methods:distance(other)
  local x, y, z = unpack(other)
  return math.sqrt((self.x - x) ^ 2 + (self.y - y) ^ 2 + (self.z - z) ^ 2)
end

function methods:dot(other)
  local x, y, z = unpack(other)
  return self.x * x + self.y * y + self.z * z
end

function methods:cross(other)
  local x, y, z = unpack(other)
  return new(self.y * z - self.z * y, self.z * x - self.x * z, self.x * y - self.y * x)
end

function methods:normalized()
  local length = methods.length(self)
  return length > 0 and self / length or new(0, 0, 0)
end

function methods:lerp(other, share)
  local x, y, z = unpack(other)
  return self + (new(x, y, z) - self) * share
end

function _G.vec(x, y, z)
  if type(x) == "table" then
    return new(unpack(x))
  end
  z = z or 0
  if type(x) ~= "number" or type(y) ~= "number" or type(z) ~= "number" then
    local given = string.format("%s, %s, %s", x, y, z)
    error(internals.with_script_line("vec: `x`, `y` and `z` must be numbers, but are " .. given), 0)
  end
  return new(x, y, z)
end
