package testenv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Kernel returns the release of the Debian kernel that .ci/kernel has unpacked, and
// the directory that holds its boot and lib. It looks in $WEIR_TEST_KERNEL, or else in the cache.
func Kernel(tb testing.TB) (release, dir string) {
	tb.Helper()
	if dir = os.Getenv("WEIR_TEST_KERNEL"); dir == "" {
		cache, _ := os.UserCacheDir() // with none, there is no kernel in it
		dir = filepath.Join(cache, "weir", "kernel")
	}
	dir = filepath.Join(dir, "current")
	images, _ := filepath.Glob(filepath.Join(dir, "boot", "vmlinuz-*"))
	if len(images) != 1 {
		missing(tb, "there is no kernel in "+dir+"; .ci/kernel puts one there")
	}
	return strings.TrimPrefix(filepath.Base(images[0]), "vmlinuz-"), dir
}

// KernelHeaders returns the directory that modules for a release are built against.
func KernelHeaders(tb testing.TB, release string) string {
	tb.Helper()
	dir := filepath.Join("/lib/modules", release, "build")
	if _, err := os.Stat(dir); err != nil {
		missing(tb, "linux-headers-"+release+" is not installed")
	}
	return dir
}
