package vec

import "golang.org/x/sys/cpu"

func widest() int {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return 1
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ:
		return 8
	}
	return 4
}
