package store

import (
	"errors"
	"fmt"
	"os"
)

// maxHeldMessages is the most bytes of messages that a scan keeps in memory. It is
// thousands of distinct causes, so only messages that differ at each point exceed it.
const maxHeldMessages = 4 << 20

// messageLog holds messages that come in the order of the store until they are wanted in grid order.
// What exceeds maxHeldMessages goes to a temporary file.
type messageLog struct {
	file    *os.File
	flushed int64  // bytes in file
	tail    []byte // what follows them

	// Neighbours often have the same message, which is then written and read once.
	latest    string
	latestRef messageRef
}

// messageRef is a message's offset in a log, and below that its length in lengthBits. Zero is the empty message.
type messageRef int64

const lengthBits = 16 // enough for grid.MaxMessage

func (l *messageLog) reset() { *l = messageLog{file: l.file, tail: l.tail[:0]} }

func (l *messageLog) close() {
	if l.file != nil {
		_ = l.file.Close() // Nothing in it is wanted.
	}
}

func (l *messageLog) add(message string) (messageRef, error) {
	if message == l.latest {
		return l.latestRef, nil
	}
	if len(l.tail)+len(message) > maxHeldMessages {
		if err := l.flush(); err != nil {
			return 0, fmt.Errorf("cannot keep the points' messages in a temporary file (TMPDIR says where): %w", err)
		}
	}
	l.latest, l.latestRef = message, messageRef((l.flushed+int64(len(l.tail)))<<lengthBits|int64(len(message)))
	l.tail = append(l.tail, message...)
	return l.latestRef, nil
}

func (l *messageLog) flush() (err error) {
	if l.file == nil {
		if l.file, err = os.CreateTemp("", "phasescan-messages-"); err != nil {
			return err
		}
		err = os.Remove(l.file.Name()) // so that no kill can leave it behind
	}
	n, writeErr := l.file.WriteAt(l.tail, l.flushed)
	l.flushed, l.tail = l.flushed+int64(n), l.tail[:0]
	return errors.Join(err, writeErr)
}

func (l *messageLog) read(ref messageRef) (string, error) {
	if ref == l.latestRef {
		return l.latest, nil
	}
	offset, text := int64(ref>>lengthBits), make([]byte, ref&(1<<lengthBits-1))
	if offset >= l.flushed {
		copy(text, l.tail[offset-l.flushed:])
	} else if _, err := l.file.ReadAt(text, offset); err != nil {
		return "", err
	}
	l.latest, l.latestRef = string(text), ref
	return l.latest, nil
}
