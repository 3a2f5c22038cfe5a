package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"time"

	"github.com/fraudd/fraudd/adapters/config"
)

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
