package main

// ballast is never touched, so it takes no memory.
var ballast []byte //nolint:unused // It only has to stay reachable.

// collectLessOften lets the heap grow before it is collected. Results stream
// through a heap that is otherwise so small that every few would start a collection.
func collectLessOften() { ballast = make([]byte, 4<<20) }
