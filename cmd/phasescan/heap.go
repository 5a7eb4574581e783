package main

// ballast is never touched, so it takes no memory.
var ballast []byte //nolint:unused // It only has to stay reachable.

// spareCollections lets the heap grow before it is collected. Results stream
// through a heap that is otherwise so small that every few would start a collection.
func spareCollections() { ballast = make([]byte, 4<<20) }
