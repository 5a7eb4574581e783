package access

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// File is the content of an access file.
type File struct {
	Role        Role   `json:"role"`
	Address     string `json:"address"`     // host:port
	Certificate string `json:"certificate"` // PEM: the only one to trust
	Secret      string `json:"secret"`
}

// Read reads an access file.
func Read(path string) (*File, error) {
	var f File
	if err := readJSON(path, &f); err != nil {
		return nil, err
	}
	if _, err := Pinned(f.Certificate); err != nil || f.Address == "" || f.Secret == "" {
		return nil, fmt.Errorf("%s is not an access file: use the %s or %s of the coordinator's directory",
			path, Client.FileName(), Worker.FileName())
	}
	return &f, nil
}

// Marshal returns the content of the file.
func (f *File) Marshal() []byte { return marshal(f) }

// WritePrivate replaces the file at path with one that only its owner can read.
func WritePrivate(path string, content []byte) error {
	// renameio.WriteFile would keep the mode of a file that is there already.
	f, err := renameio.NewPendingFile(path, renameio.WithStaticPermissions(0o600), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	if _, err = f.Write(content); err == nil {
		err = f.CloseAtomicallyReplace()
	}
	return errors.Join(err, f.Cleanup())
}

// Pinned returns the TLS settings that trust this PEM certificate and no other.
func Pinned(certificate string) (*tls.Config, error) {
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM([]byte(certificate)) {
		return nil, errors.New("no certificate")
	}
	return &tls.Config{RootCAs: roots, ServerName: ServerName, MinVersion: tls.VersionTLS13}, nil
}
