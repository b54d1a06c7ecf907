//go:build unix

// Package authority is a certificate authority that can vouch for localhost and its subdomains, and for nothing else.
package authority

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

const (
	ownLife = 10 * 365 * 24 * time.Hour
	// Apple's systems refuse a server's certificate that lasts longer than 825 days.
	serverLife = 365 * 24 * time.Hour
	// clockSlack allows for a clock that is set back a little.
	clockSlack = time.Hour
)

// An Authority is safe to share.
type Authority struct {
	Certificate *x509.Certificate
	Key         crypto.Signer
	// File holds the certificate alone, in PEM.
	File string
}

// Open reads the authority that is kept in a data directory, and makes it if there is none.
func Open(dataDir string) (*Authority, error) {
	dir := filepath.Join(dataDir, "authority")
	path := filepath.Join(dir, "private.pem")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("cannot make a certificate authority: %w", err)
		}
	}
	pair, err := tls.LoadX509KeyPair(path, path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the certificate authority: %w; delete %s to have a new one made, and run `paddock trust` again", err, dir)
	}
	a := &Authority{Certificate: pair.Leaf, Key: pair.PrivateKey.(crypto.Signer), File: filepath.Join(dir, "certificate.pem")}
	return a, renameio.WriteFile(a.File, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Leaf.Raw}), 0o644)
}

func create(path string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "paddock localhost " + strings.ToLower(rand.Text()[:8])},
		NotBefore: time.Now().Add(-clockSlack), NotAfter: time.Now().Add(ownLife),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true,
		KeyUsage: x509.KeyUsageCertSign, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		PermittedDNSDomainsCritical: true, PermittedDNSDomains: []string{"localhost"},
		// A constraint on names says nothing of addresses.
		ExcludedIPRanges: []*net.IPNet{
			{IP: net.IPv4zero.To4(), Mask: net.CIDRMask(0, 32)},
			{IP: net.IPv6zero, Mask: net.CIDRMask(0, 128)},
		},
	}
	certificate, signErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(signErr, keyErr, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
	draft := path + "." + rand.Text()
	defer func() { _ = os.Remove(draft) }()
	if err := renameio.WriteFile(draft, text, 0o600); err != nil {
		return err
	}
	// A link never replaces the one that another process has made meanwhile.
	if err := os.Link(draft, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Sign returns a server's certificate for a name or an address. Clients accept it only for what the authority may vouch for.
func (a *Authority) Sign(host string) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{Organization: []string{"paddock"}},
		NotBefore: time.Now().Add(-clockSlack), NotAfter: time.Now().Add(serverLife),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if address := net.ParseIP(host); address != nil {
		template.IPAddresses = []net.IP{address}
	} else {
		template.DNSNames = []string{host}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, a.Certificate, key.Public(), a.Key)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(signed)
	return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key, Leaf: leaf}, err
}
