-- Takes or renews a lease. ARGV: store, holder, milliseconds, the seat that it had or would like, the
-- count of seats. The seat -1 is that of a sole writer, who shares the store with nobody.
local time = server.call('TIME')
local now, wanted = time[1] * 1000 + math.floor(time[2] / 1000), tonumber(ARGV[4])
local leases, taken, others = server.call('HGETALL', seats), {}, 0
for i = 1, #leases, 2 do
  local ends, holder = leases[i + 1]:match('(%d+) (.*)')
  if holder == ARGV[2] or tonumber(ends) <= now then
    server.call('HDEL', seats, leases[i])
  else
    taken[tonumber(leases[i])], others = true, others + 1
  end
end
if tonumber(ARGV[3]) == 0 then return wanted end

if taken[-1] then
  return server.error_reply('REFUSED an import or a restore is writing to it; wait until that has ended')
elseif wanted < 0 and others > 0 then
  return server.error_reply('REFUSED it is in use by ' .. others .. ' fraudd; stop them all first, and allow one that was killed ' .. ARGV[3] / 1000 .. ' seconds')
elseif others >= tonumber(ARGV[5]) then
  return server.error_reply('REFUSED it is in use by ' .. others .. ' daemons, which is the most that can share it')
end
while taken[wanted] do wanted = (wanted + 1) % ARGV[5] end
server.call('HSET', seats, wanted, string.format('%.0f %s', now + ARGV[3], ARGV[2]))
return wanted
