package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/core/access"
)

// terms are what a reload can change of a front.
type terms struct {
	rules access.Rules
	// tls is nil for none.
	tls        *tls.Config
	drainDelay time.Duration
}

// readTerms checks them against the addresses, which are by attribute.
func readTerms(cfg *config.Config, addresses map[string]*net.TCPAddr) (*terms, config.Problems) {
	t := &terms{rules: cfg.Access(), drainDelay: cfg.Server.DrainDelay}
	var problems config.Problems
	t.tls, problems = readTLS(cfg)
	for _, attribute := range []string{"http", "grpc"} {
		if a := addresses[attribute]; a != nil && !a.IP.IsLoopback() && len(t.rules.Keys) == 0 {
			err := fmt.Errorf("%s is open to other machines, and there is no key; add one with fraudd key new NAME, or listen on 127.0.0.1", a)
			problems = append(problems, cfg.ServerProblem(err, attribute))
		}
	}
	if host, _, _ := net.SplitHostPort(cfg.Server.HTTP); host != "" {
		t.rules.Hosts = append(slices.Clip(t.rules.Hosts), strings.ToLower(host))
	}
	return t, problems
}

// planFront finds where a daemon would listen, and on what terms.
func planFront(cfg *config.Config) (addresses map[string]*net.TCPAddr, t *terms, problems config.Problems) {
	resolve := func(attribute, address string) *net.TCPAddr {
		resolved, err := net.ResolveTCPAddr("tcp", address)
		if err != nil {
			problems = append(problems, cfg.ServerProblem(fmt.Errorf("%w; choose another address", err), attribute))
		}
		return resolved
	}
	addresses = map[string]*net.TCPAddr{"http": resolve("http", cfg.Server.HTTP), "grpc": resolve("grpc", cfg.Server.GRPC)}
	t, more := readTerms(cfg, addresses)
	return addresses, t, append(problems, more...)
}

func checkFront(cfg *config.Config) config.Problems {
	_, _, problems := planFront(cfg)
	return problems
}

// readTLS returns nil if the server has no certificate.
func readTLS(cfg *config.Config) (_ *tls.Config, problems config.Problems) {
	s := cfg.Server
	if s.TLSCert == "" || s.TLSKey == "" {
		return nil, nil
	}
	object := func(attribute string, err error) { problems = append(problems, cfg.ServerProblem(err, attribute)) }
	pair, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
	if err != nil {
		object("tls_cert", fmt.Errorf("%w; tls_cert and tls_key must name the PEM files of a certificate and of its key", err))
	} else if end := pair.Leaf.NotAfter; end.Before(time.Now()) {
		object("tls_cert", fmt.Errorf("the certificate expired on %s; renew it", end.Format(time.DateOnly)))
	}
	// A resumed session would outlast a change of certificates.
	c := &tls.Config{Certificates: []tls.Certificate{pair}, SessionTicketsDisabled: true}
	if s.ClientCA != "" {
		c.ClientAuth, c.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
		if text, err := os.ReadFile(s.ClientCA); err != nil {
			object("client_ca", fmt.Errorf("%w; name a PEM file", err))
		} else if !c.ClientCAs.AppendCertsFromPEM(text) {
			object("client_ca", fmt.Errorf("%s holds no certificate; name the PEM file of the authority that signs the clients'", s.ClientCA))
		}
	}
	return c, problems
}
