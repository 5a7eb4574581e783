//go:build !linux

package main

func fullDiskLosesNothing(l *lab) { l.Skip("only Linux can limit the files of a running process") }
