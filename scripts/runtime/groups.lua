-- Turning a formation into slots, and waiting for the orders of a whole group.

---@type Internals
local internals = ...
local await_order, order_status, cancel_order = internals.await_order, internals.order_status, internals.cancel_order
local order_all, head_all, wait, rawget, type = bots.move_to, bots.head_for, wait, rawget, type
local ID, shapes = internals.id_key, internals.formations

-- The default spacing, in radii of the largest member.
local SPACING = 4

---A copy of the options, with slots in place of a shape. Whatever is wrong with them is left for the host to say.
---@param name string
---@param group any
---@param options any
---@return any
local function with_slots(name, group, options)
  local shape = type(options) == "table" and type(group) == "table" and rawget(options, "formation")
  if not shape then
    return options
  elseif type(shape) == "string" and not shapes[shape] then
    local message = '%s: option `formation` must be "box", "line", "column", "wedge" or a function, but is %q'
    error(internals.with_script_line(message:format(name, shape)), 0)
  end
  local copy, spacing = {}, 0
  for key, value in next, options do
    copy[key] = value
  end
  for _, member in ipairs(group) do
    if type(member) == "table" and rawget(member, ID) then
      spacing = math.max(spacing, SPACING * member.radius, level.class({ class = member.class }).size)
    end
  end
  copy.spacing = copy.spacing or spacing > 0 and spacing or 1
  shape = shapes[shape] or shape
  if type(shape) == "function" then
    copy.formation = shape(#group, type(copy.spacing) == "number" and copy.spacing or 1) or false
  end
  return copy
end

---@diagnostic disable-next-line: duplicate-set-field
function _G.bots.head_for(group, goal, options)
  head_all(group, goal, with_slots("bots.head_for", group, options))
end

-- Unfinished orders are cancelled when the wait for them ends, however it ends.
local orders_meta = {}

---@param orders {ids: integer[], numbers: integer[], done: integer}
function orders_meta.__close(orders)
  for index = orders.done + 1, #orders.numbers do
    cancel_order(orders.ids[index], orders.numbers[index])
  end
end

---@diagnostic disable-next-line: duplicate-set-field
function _G.bots.move_to(group, goal, options)
  local numbers = order_all(group, goal, with_slots("bots.move_to", group, options))
  local ids, members = {}, {}
  for index = 1, #numbers do
    members[index] = rawget(group, index)
    ids[index] = rawget(members[index], ID)
  end
  local orders <close> = setmetatable({ ids = ids, numbers = numbers, done = 0 }, orders_meta)

  -- A member that has arrived may get a new order before the others arrive, so note each arrival at once.
  local arrived = {}
  local _ <close> = on("arrived", function(bot)
    arrived[bot] = true
  end)
  wait()
  local first_status, first_reason = "arrived", nil
  local stragglers = {}
  for index, id in ipairs(ids) do
    local status, reason = order_status(id, numbers[index])
    if status == "moving" then
      status, reason = await_order(id, numbers[index])
    end
    orders.done = index
    if status ~= "arrived" and not arrived[members[index]] then
      stragglers[#stragglers + 1] = members[index]
      if #stragglers == 1 then
        first_status, first_reason = status, reason
      end
    end
  end
  return first_status, first_reason, stragglers
end
