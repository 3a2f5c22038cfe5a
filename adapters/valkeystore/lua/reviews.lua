-- The open reviews are several lists in one set, each in the order of their ranks. A member begins with
-- its list: '0' for all, or 1 to 3 and the digest of an account, a merchant or a rule. Then come the review and the id.
local NO_NAME = string.rep('\0', NAME_SIZE)

-- Returns the review in a record's value, or false unless that is an open one.
local function reviewIn(value)
  return value and value:byte(HEADER_SIZE + 1) == 1 and value:sub(HEADER_SIZE + 2, HEADER_SIZE + 1 + REVIEW_SIZE)
end

local function eachMember(id, review, use)
  use('0' .. review .. id)
  for list = 1, 3 do
    local last = REVIEW_SIZE - (3 - list) * NAME_SIZE
    local name = review:sub(last - NAME_SIZE + 1, last)
    if name ~= NO_NAME then use(list .. name .. review .. id) end
  end
end

local function dequeue(member) server.call('ZREM', reviews, member) end
local function enqueue(member) server.call('ZADD', reviews, '0', member) end

-- Follows a change of a record's value, of which either may be false.
local function requeue(id, old, new)
  local was, is = reviewIn(old), reviewIn(new)
  if was == is then return end
  if was then eachMember(id, was, dequeue) end
  if is then eachMember(id, is, enqueue) end
end
