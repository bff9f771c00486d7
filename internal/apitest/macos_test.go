package apitest

import (
	"testing"

	"github.com/weir-nos/weir/internal/testenv"
)

// This spares compiling every dependency once more. Unlike a cross-build, it does not link.
func TestTheCommandsTypeCheckForMacOS(t *testing.T) {
	checked := checkAll(t, "darwin", testenv.Root(), "./cmd/...")
	if checked["github.com/weir-nos/weir/cmd/weir"] == nil || checked["syscall"].Scope().Lookup("Kqueue") == nil {
		t.Error("weir was not checked against macOS's system calls")
	}
}
