package valkeystore

import (
	"crypto/sha1"
	_ "embed"
	"fmt"
	"sync"

	"github.com/fraudd/fraudd/adapters/internal/codec"
)

var (
	//go:embed lua/shard.lua
	shardLua string
	//go:embed lua/found.lua
	foundLua string
	//go:embed lua/write.lua
	writeLua string
	//go:embed lua/find.lua
	findLua string
	//go:embed lua/page.lua
	pageLua string
	//go:embed lua/forget.lua
	forgetLua string
	//go:embed lua/reviews.lua
	reviewsLua string
	//go:embed lua/trim.lua
	trimLua string
	//go:embed lua/meta.lua
	metaLua string
	//go:embed lua/seat.lua
	seatLua string
)

// A script says what it may do. A server that is out of memory then refuses one that grows
// before it has begun, and never halfway.
const (
	reads = "flags=no-writes"
	frees = "flags=allow-oom"
	grows = ""
)

// guard keeps a script from running on another store than the one that was opened.
const guard = "if not ours() then return server.error_reply('REPLACED it is not the same store') end\n"

var (
	foundShard  = newScript(grows, shardLua, foundLua)
	checkShard  = newScript(reads, shardLua, guard, "return 1")
	checkRoom   = newScript(grows, "return 1")
	trimEvents  = newScript(frees, shardLua, guard, trimLua)
	writeShard  = newScript(grows, shardLua, guard, reviewsLua, writeLua)
	findRecords = newScript(reads, shardLua, guard, findLua)
	findEdition = newScript(reads, shardLua, guard, "return server.call('HGET', editions, ARGV[2])")
	readPage    = newScript(reads, shardLua, guard, pageLua)
	dropRecords = newScript(frees, shardLua, guard, reviewsLua, forgetLua)
	readReviews = newScript(reads, shardLua, guard, `
		return {server.call('ZLEXCOUNT', reviews, '[0', '(1'), server.call('ZRANGE', reviews, ARGV[2], ARGV[3], 'BYLEX', 'LIMIT', 0, ARGV[4])}`)

	readMeta = newScript(reads, metaLua, "return server.call('HGETALL', meta)")
	makeMeta = newScript(frees, metaLua, `
		if server.call('EXISTS', meta) == 0 then server.call('HSET', meta, unpack(ARGV, 2)) end
		return server.call('HGETALL', meta)`)
	checkMeta  = newScript(reads, metaLua, guard, "return 1")
	changeMeta = newScript(frees, metaLua, guard, "return server.call('HSET', meta, unpack(ARGV, 2))")
	takeSeat   = newScript(frees, metaLua, guard, seatLua)

	// A checkpoint is a list of its name and then its parts. A draft that is left behind expires.
	draftPart = newScript(grows, metaLua, guard, `
		server.call('RPUSH', draft, ARGV[2])
		return server.call('EXPIRE', draft, 60)`)
	adoptDraft = newScript(frees, metaLua, guard, `
		if server.call('LLEN', draft) ~= tonumber(ARGV[2]) then return server.error_reply('REFUSED it lost a part of the checkpoint') end
		server.call('UNLINK', checkpoint)
		server.call('RENAME', draft, checkpoint)
		return server.call('PERSIST', checkpoint)`)
	readPart = newScript(reads, metaLua, guard, `
		return {server.call('LINDEX', checkpoint, 0) or '', server.call('LINDEX', checkpoint, ARGV[2]) or ''}`)
)

// A script returns its source and the digest by which a server knows it.
type script func() (source, digest string)

func newScript(flags string, parts ...string) script {
	return sync.OnceValues(func() (source, digest string) {
		source = fmt.Sprintf("#!lua %s\nlocal POSITION_SIZE, HEADER_SIZE, REVIEW_SIZE, NAME_SIZE = %d, %d, %d, %d\n",
			flags, codec.PositionSize, headerSize, codec.ReviewSize, codec.NameSize)
		for _, part := range parts {
			source += part
		}
		return source, fmt.Sprintf("%x", sha1.Sum([]byte(source)))
	})
}
