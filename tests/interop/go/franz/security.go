package main

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// Mutual TLS and SCRAM, if further arguments give their settings by librdkafka's names.
func security() []kgo.Opt {
	settings := map[string]string{}
	for _, pair := range os.Args[4:] {
		name, value, _ := strings.Cut(pair, "=")
		settings[name] = value
	}
	if settings["security.protocol"] != "SASL_SSL" {
		return nil
	}
	authority, err := os.ReadFile(settings["ssl.ca.location"])
	check(err)
	own, err := tls.LoadX509KeyPair(settings["ssl.certificate.location"], settings["ssl.key.location"])
	check(err)
	config := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{own}}
	config.RootCAs.AppendCertsFromPEM(authority)
	user := scram.Auth{User: settings["sasl.username"], Pass: settings["sasl.password"]}
	return []kgo.Opt{kgo.DialTLSConfig(config), kgo.SASL(user.AsSha256Mechanism())}
}
