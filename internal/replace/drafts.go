package replace

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// draftName holds a hash of the writer's host name, its process id, and a random number. They tell
// a dead process's draft from a live one's without locks, which cluster filesystems may lack.
const draftName = ".phasescan-%08x-%d-%016x.draft"

// maxIdle is how long a draft from another host must lie unchanged to count as abandoned.
// No export pauses for that long.
const maxIdle = 24 * time.Hour

func thisHost() uint32 {
	name, _ := os.Hostname()
	return crc32.ChecksumIEEE([]byte(name))
}

func createDraft(dir string, mode fs.FileMode) (*os.File, error) {
	name := fmt.Sprintf(draftName, thisHost(), os.Getpid(), rand.Uint64())
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, fmt.Errorf("cannot create a file in %s: %w", dir, errors.Unwrap(err))
	}
	return file, nil
}

// Clear removes the drafts that killed processes left in dir, as far as it can.
func Clear(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if abandoned(entry) {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // It may be another user's.
		}
	}
}

func abandoned(entry fs.DirEntry) bool {
	var (
		host   uint32
		pid    int
		random uint64
	)
	if _, err := fmt.Sscanf(entry.Name(), draftName, &host, &pid, &random); err != nil ||
		entry.Name() != fmt.Sprintf(draftName, host, pid, random) || !entry.Type().IsRegular() {
		return false
	}
	if host == thisHost() {
		return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) // Signal 0 only asks whether the process exists.
	}
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > maxIdle
}
