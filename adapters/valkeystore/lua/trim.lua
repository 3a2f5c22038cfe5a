-- Drops events that are too many or too old. ARGV: store, the most bytes, the least seconds. The
-- offset is noted once in that many seconds, and what came before it goes at the next time.
local now = tonumber(server.call('TIME')[1])
local offset, noted, when = unpack(server.call('HMGET', state, 'offset', 'noted', 'noted_at'))
local floor = offset - ARGV[2]
if not when or now - when >= tonumber(ARGV[3]) then
  floor = math.max(floor, noted or 0)
  server.call('HSET', state, 'noted', offset, 'noted_at', now)
end
if floor > 0 then server.call('XTRIM', events, 'MINID', string.format('%.0f-1', floor)) end
return 1
