package host

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"os"
)

// fingerprint hashes a plugin's files, whatever their paths. It is nil for the built-in kernels.
type fingerprint struct{ sum hash.Hash }

// newFingerprint reads the plugin's main file. It comes before the child's start,
// so that an edit made during slow imports cannot lend its hash to the older code.
func newFingerprint(plugin string) (*fingerprint, error) {
	if plugin == "" {
		return nil, nil
	}
	f := &fingerprint{sha256.New()}
	if err := f.add(plugin); err != nil {
		return nil, fmt.Errorf("read the plugin: %w", err)
	}
	return f, nil
}

func (f *fingerprint) add(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := io.Copy(f.sum, file)
	fmt.Fprintf(f.sum, "\x00%d\x00", size)
	return err
}

// suffix adds the plugin's other files, and returns the end of its kernels' versions.
func (f *fingerprint) suffix(files []string) (string, error) {
	if f == nil {
		return "", nil
	}
	for _, path := range files {
		if err := f.add(path); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("+%x", f.sum.Sum(nil)[:8]), nil
}
