//go:build !amd64

package vec

func widest() int { return 1 }
