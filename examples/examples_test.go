package examples_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir-nos/weir/mgmt/cli"
)

func run(t *testing.T, args ...string) {
	t.Helper()
	var stdout, stderr strings.Builder
	status := cli.Main(append([]string{"run"}, args...), &stdout, &stderr)
	if status != 0 || stderr.Len() > 0 || !strings.HasPrefix(stdout.String(), "PASS") {
		t.Errorf("exit %d\n%s%s", status, &stderr, &stdout)
	}
}

func TestEachPassesWithoutWarning(t *testing.T) {
	paths, err := filepath.Glob("*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatal("no examples: ", err)
	}
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			run(t, path)
		})
	}
}

func TestTheLongCableIsMendedAsItsCommentSays(t *testing.T) {
	run(t, "long-cable.yaml", "--set", "switches.tor.config.ports.eth1.cable=2km", "--set", "expect.drops=0")
}

func TestTheOldHostStarvesTheDomainAsItsCommentSays(t *testing.T) {
	run(t, "cn-domain.yaml", "--set", "switches.access.config.ports.eth4.cn.priorities.5.defense=disabled",
		"--set", "duration=40ms", "--set", "measure-from=20ms", "--set", "expect={remapped: 0, flow:storage:goodput: < 6G}")
}
