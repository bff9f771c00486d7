//go:build amd64 || arm64

package capi

import (
	"syscall"

	"github.com/ebitengine/purego"

	"github.com/weir-nos/weir/hal/libsai/internal/abi"
)

// load maps a library for good, since its threads may outlive any use of it.
// Its symbols are global, because an SDK's own plugins look for them there.
func load(path string) (uintptr, error) {
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL)
}

// symbol returns 0 for a name that the library lacks.
func symbol(handle uintptr, name string) uintptr {
	address, _ := purego.Dlsym(handle, name)
	return address
}

func invoke(function uintptr, args ...uintptr) abi.Status {
	result, _, _ := purego.SyscallN(function, args...)
	return abi.Status(result)
}

func newCallback(f any) uintptr { return purego.NewCallback(f) }

func mapMemory(size int) ([]byte, error) {
	return syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
}

func unmapMemory(memory []byte) error { return syscall.Munmap(memory) }
