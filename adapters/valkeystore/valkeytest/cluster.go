package valkeytest

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Cluster is servers that fail over within a few seconds.
type Cluster struct {
	// Primaries and Replicas are as they began. Replicas[i] follows Primaries[i%len(Primaries)].
	Primaries, Replicas []*Server
}

// StartCluster runs some primaries, each with that many replicas, and waits until all are in step.
// args are as for [Start].
func StartCluster(t testing.TB, primaries, replicas int, args ...string) *Cluster {
	t.Helper()
	const slots = 16384
	servers, buses := make([]*Server, primaries*(1+replicas)), make([]string, primaries*(1+replicas))
	for i := range servers {
		buses[i] = FreePort()
		servers[i] = Start(t, append([]string{
			"--cluster-enabled", "yes", "--cluster-port", buses[i], "--cluster-node-timeout", "2000", "--cluster-replica-validity-factor", "0",
		}, args...)...)
		servers[i].Do("CLUSTER", "SET-CONFIG-EPOCH", strconv.Itoa(i+1))
		if i < primaries {
			servers[i].Do("CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(i*slots/primaries), strconv.Itoa((i+1)*slots/primaries-1))
		}
		for k, earlier := range servers[:i] {
			host, port, _ := net.SplitHostPort(earlier.Addr)
			servers[i].Do("CLUSTER", "MEET", host, port, buses[k])
		}
	}
	c := &Cluster{Primaries: servers[:primaries], Replicas: servers[primaries:]}
	for i, replica := range c.Replicas {
		id := c.Primaries[i%primaries].Do("CLUSTER", "MYID")
		Await(t, "a replica to meet its primary", func() bool { return strings.Contains(replica.Do("CLUSTER", "NODES"), id) })
		replica.Do("CLUSTER", "REPLICATE", id)
	}
	for _, s := range servers {
		Await(t, "a cluster to form", func() bool {
			return strings.Contains(s.Do("CLUSTER", "INFO"), "cluster_state:ok") && strings.Count(s.Do("CLUSTER", "NODES"), "slave ") == len(c.Replicas) &&
				(s.IsPrimary() || strings.Contains(s.Do("INFO", "replication"), "master_link_status:up"))
		})
	}
	return c
}

// URL names every member, so that it works whichever are down.
func (c *Cluster) URL() string {
	var others []string
	for _, s := range slices.Concat(c.Primaries[1:], c.Replicas) {
		others = append(others, "addr="+s.Addr)
	}
	return c.Primaries[0].URL() + "?" + strings.Join(others, "&")
}

// IsPrimary asks a server that is running.
func (s *Server) IsPrimary() bool {
	s.t.Helper()
	return strings.Contains(s.Do("INFO", "replication"), "role:master")
}
