-- Makes a shard, unless it is there. ARGV: store, random, and whether to delete it first.
if ARGV[3] == '1' then server.call('UNLINK', unpack(KEYS)) end
if server.call('HSETNX', state, 'store', ARGV[1]) == 1 then append({}, 0, ARGV[2]) end
return 1
