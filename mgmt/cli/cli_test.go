package cli_test

import (
	"os"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weir-nos/weir/mgmt/cli"
)

const incast = `duration: 1ms
switches:
  tor: {preset: roce}
hosts: {h1..2: {}, sink: {}}
links:
  - {ends: [tor:eth1..3, [h1..2, sink]]}
flows:
  incast: {from: h1..2, to: sink, transport: dcqcn, dscp: 26, size: 1MB}
expect:
  drops: 0
  marked: "> 0"
`

// The scripts start with incast.yaml, and have one more command: "weir STATUS ARG...".
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			return os.WriteFile(env.WorkDir+"/incast.yaml", []byte(incast), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"weir": func(ts *testscript.TestScript, _ bool, args []string) {
				if status := cli.Main(args[1:], ts.Stdout(), ts.Stderr()); strconv.Itoa(status) != args[0] {
					ts.Fatalf("exit status %d, want %s", status, args[0])
				}
			},
		},
	})
}
