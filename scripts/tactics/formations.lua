-- The shapes that the option `formation` names. Each gives a list of slots, `{ right, forward }`, of which the middle is the group's.
-- To use a copy: `bots.move_to(group, goal, { formation = require("tactics.formations").wedge })`.

---@type table<string, Shape>
local shapes = {}

---@param count integer
---@param spacing number
---@param width_of fun(rank: integer): integer How many stand in each rank, from the front.
---@return Slot[]
local function ranks(count, spacing, width_of)
  local slots, rank = {}, 0
  while #slots < count do
    rank = rank + 1
    local width = math.min(width_of(rank), count - #slots)
    for file = 1, width do
      slots[#slots + 1] = { (file - (width + 1) / 2) * spacing, -rank * spacing }
    end
  end
  return slots
end

function shapes.box(count, spacing)
  return ranks(count, spacing, function()
    return math.ceil(math.sqrt(count))
  end)
end

function shapes.line(count, spacing)
  return ranks(count, spacing, function()
    return count
  end)
end

function shapes.column(count, spacing)
  return ranks(count, spacing, function()
    return 1
  end)
end

function shapes.wedge(count, spacing)
  return ranks(count, spacing, function(rank)
    return rank
  end)
end

return shapes
