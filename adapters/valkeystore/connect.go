package valkeystore

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/valkey-io/valkey-go"
	"golang.org/x/sync/errgroup"
)

// ErrNotDurable says that a server may lose what it has acknowledged.
var ErrNotDurable = errors.New("run it with `appendonly yes` and `appendfsync always`")

var errEvicts = errors.New("it may evict keys; run it with `maxmemory-policy noeviction`")

// errURL does not quote the URL or a parser, since a password may be anywhere in a faulty one.
var errURL = errors.New("the Valkey URL is not of the form valkey[s]://[USER:PASSWORD@]HOST[:PORT][/DB][?addr=HOST:PORT&addr=...]; " +
	"write any of @ / ? # % in a password as %40 %2F %3F %23 %25")

// parseURL returns the client's options, and the URL without its secret.
func parseURL(address, caFile string) (options valkey.ClientOption, name string, err error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme == "unix" || strings.Contains(address, "#") || strings.Contains(u.RawQuery, "@") {
		return options, "", errURL
	}
	query, err := url.ParseQuery(u.RawQuery)
	if delete(query, "addr"); err != nil || len(query) > 0 {
		return options, "", errURL
	}
	if options, err = valkey.ParseURL(address); err != nil {
		return options, "", errURL
	}
	if err := trust(&options, caFile); err != nil {
		return options, "", err
	}
	options.Dialer = net.Dialer{Timeout: patience}
	options.ConnWriteTimeout = patience
	options.DisableRetry, options.DisableCache = true, true
	// With one connection to each server, the health check vouches for the one that calls use.
	options.PipelineMultiplex, options.AlwaysPipelining = -1, true
	options.ReadBufferEachConn, options.WriteBufferEachConn = 64<<10, 64<<10
	// A primary that hangs redirects nobody to its successor.
	options.ClusterOption.ShardsRefreshInterval = time.Second
	return options, u.Scheme + "://" + u.Host + u.Path, nil
}

func trust(options *valkey.ClientOption, caFile string) error {
	if options.TLSConfig != nil {
		options.TLSConfig.ServerName = "" // so that each server is held to its own address
	}
	if caFile == "" {
		return nil
	}
	if options.TLSConfig == nil {
		return errors.New("a CA is given for Valkey, but its URL does not ask for TLS; begin that with valkeys://")
	}
	certificates, err := os.ReadFile(caFile)
	if err != nil {
		return fmt.Errorf("reading the CA for Valkey: %w", err)
	}
	options.TLSConfig.RootCAs = x509.NewCertPool()
	if !options.TLSConfig.RootCAs.AppendCertsFromPEM(certificates) {
		return fmt.Errorf("%s holds no certificate in PEM form", caFile)
	}
	return nil
}

func (s *Store) isCluster() bool { return s.client.Mode() == valkey.ClientModeCluster }

// inspect checks the settings of each server, replicas too, since they may be promoted. It passes
// over one that is down, which matters only if it has a shard.
func (s *Store) inspect(ctx context.Context) error {
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	var group errgroup.Group
	for address, node := range s.client.Nodes() {
		group.Go(func() error {
			err := s.inspectNode(ctx, node)
			if err != nil && s.isCluster() {
				return fmt.Errorf("%s: %w", address, err)
			}
			return err
		})
	}
	return group.Wait()
}

func (s *Store) inspectNode(ctx context.Context, node valkey.Client) error {
	result := node.Do(ctx, node.B().Info().Section("memory", "replication").Build())
	if result.NonValkeyError() != nil && s.isCluster() {
		return nil
	}
	info, err := result.ToString()
	has := func(line string) bool { return slices.Contains(strings.Fields(info), line) }
	switch {
	case err != nil:
		return err
	case !s.isCluster() && !has("role:master"):
		return errors.New("it is a replica; name its primary")
	case s.Purpose == ToRead:
		return nil
	case !has("maxmemory_policy:noeviction"):
		return errEvicts
	case s.AcceptLoss:
		return nil
	}
	result = node.Do(ctx, node.B().ConfigGet().Parameter("appendonly", "appendfsync").Build())
	if err := result.NonValkeyError(); err != nil {
		return err
	}
	settings, err := result.AsStrMap()
	if err != nil {
		return fmt.Errorf("it does not show its settings (%w); allow CONFIG GET and %w", err, ErrNotDurable)
	}
	if !maps.Equal(settings, map[string]string{"appendonly": "yes", "appendfsync": "always"}) {
		return fmt.Errorf("it has `appendonly %s` and `appendfsync %s`; %w", settings["appendonly"], settings["appendfsync"], ErrNotDurable)
	}
	return nil
}
