-- What every script on the store as a whole begins with. ARGV[1] is as for a shard.
local meta, seats, checkpoint, draft = unpack(KEYS)

local function ours() return server.call('HGET', meta, 'store') == ARGV[1] end
