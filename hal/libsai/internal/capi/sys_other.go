//go:build !linux || !(amd64 || arm64)

package capi

import (
	"fmt"

	"github.com/weir-nos/weir/hal/libsai/internal/abi"
	"github.com/weir-nos/weir/sai"
)

var errPlatform = fmt.Errorf("%w: a SAI library needs Linux on amd64 or arm64", sai.ErrNotSupported)

// Nothing can be loaded, so the rest is never reached.

func load(string) (uintptr, error)          { return 0, errPlatform }
func symbol(uintptr, string) uintptr        { return 0 }
func invoke(uintptr, ...uintptr) abi.Status { return abi.NotImplemented }
func newCallback(any) uintptr               { return 0 }
func mapMemory(int) ([]byte, error)         { return nil, errPlatform }
func unmapMemory([]byte) error              { return nil }
