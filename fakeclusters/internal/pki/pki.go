// Package pki issues the certificates and kubeconfigs of one federation.
package pki

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/fedrig/fedrig/internal/audit"
)

// User is the subject of a client certificate.
type User struct {
	Name   string
	Groups []string
}

// Writer returns an administrator whose writes are recorded under name.
func Writer(name string) User {
	return User{Name: name, Groups: []string{"system:masters", audit.NamedGroup}}
}

// Steps returns the administrator whose writes count as a step's own.
func Steps() User {
	return User{Name: "fedrig", Groups: []string{"system:masters", audit.StepGroup}}
}

// Authority signs certificates.
type Authority struct {
	// PEM is its certificate, and File holds the same.
	PEM  []byte
	File string

	certificate *x509.Certificate
	key         crypto.Signer
}

// Pair is a certificate and its key, in PEM.
type Pair struct{ Cert, Key []byte }

// Files are the paths of a written Pair.
type Files struct{ Cert, Key string }

// NewAuthority makes an authority and writes its certificate into dir. Its key stays in memory.
func NewAuthority(dir, name string) (*Authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	certificate, err := cert.NewSelfSignedCACert(cert.Config{CommonName: name, NotBefore: time.Now().Add(-time.Hour)}, key)
	if err != nil {
		return nil, err
	}
	a := &Authority{PEM: encode(certificate.Raw), File: filepath.Join(dir, name+".crt"), certificate: certificate, key: key}
	return a, WritePrivate(a.File, a.PEM)
}

// Issue returns a certificate for user that also serves loopback and the given host names.
func (a *Authority) Issue(user User, hosts ...string) (Pair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Pair{}, err
	}
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject:     pkix.Name{CommonName: user.Name, Organization: user.Groups},
		DNSNames:    append([]string{"localhost"}, hosts...),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   a.certificate.NotBefore,
		NotAfter:    a.certificate.NotAfter,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
	}, a.certificate, key.Public(), a.key)
	if err != nil {
		return Pair{}, err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	return Pair{Cert: encode(der), Key: keyPEM}, err
}

// IssueFiles is Issue, written to base.crt and base.key.
func (a *Authority) IssueFiles(base string, user User, hosts ...string) (Files, error) {
	pair, err := a.Issue(user, hosts...)
	if err != nil {
		return Files{}, err
	}
	files := Files{Cert: base + ".crt", Key: base + ".key"}
	return files, errors.Join(WritePrivate(files.Cert, pair.Cert), WritePrivate(files.Key, pair.Key))
}

// Config returns user's credentials for the server at address, a host and port.
func (a *Authority) Config(address string, user User) (*rest.Config, error) {
	pair, err := a.Issue(user)
	return &rest.Config{
		Host:            "https://" + address,
		TLSClientConfig: rest.TLSClientConfig{CAData: a.PEM, CertData: pair.Cert, KeyData: pair.Key},
		QPS:             -1,
	}, err
}

// WritePrivate writes a file, and any folder above it, that only its owner can read.
func WritePrivate(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}

func encode(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der})
}
