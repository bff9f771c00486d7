package cli_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/weir-nos/weir/mgmt/cli"
)

func weir(args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = cli.Main(args, &out, &errs)
	return status, out.String(), errs.String()
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestBadInputIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	const preset, links, last = "preset: roce", "links:\n", "\"> 0\"\n"
	const twoSwitches = "  tor,far: {}\nforwarding: %s\nhosts: {h1..2: {}, sink: {}}\nlinks:\n"
	head := incast[strings.Index(incast, "  tor:"):strings.Index(incast, "flows:")]
	for name, c := range map[string]struct{ old, with, want string }{
		"unknown key":    {"size:", "sise:", `8: .*"sise".*size`},
		"wrong unit":     {"1MB", "1ms", `8: .*"1ms"`},
		"min above max":  {preset, "config: {wred: {w: {min: 123, max: 122}}}", `3: .*min must not be above max`},
		"huge pool":      {preset, "config: {buffers: {pools: {p: {direction: ingress, size: 1GB}}}}", `3: .*1GB is larger than the 64MiB`},
		"bridged loop":   {head, strings.Replace(twoSwitches, "%s", "bridged", 1) + "  - {ends: [tor:eth1..2, far:eth1..2]}\n", `7: .*loop`},
		"no path":        {head, strings.Replace(twoSwitches, "%s", "routed", 1) + "  - {ends: [[tor:eth1..2, far:eth1], [h1..2, sink]]}\n", `9: .*no path`},
		"truncated":      {last, "\"> ", `11: .*cut short`},
		"huge range":     {"h1..2:", "h1..99999999:", `4: .*65,?536`},
		"deep nesting":   {last, strings.Repeat("[", 99) + strings.Repeat("]", 99), `11: .*32 levels`},
		"no such metric": {"drops:", "tor:eth1:q9:drops:", `10: .*no metric matches`},
		"bare !=":        {last, "!= 0", `11: .*in quotes`},
		"tag":            {preset, "config: !include tor.yaml", `3: .*"!include" as a tag`},
		"code fence":     {"duration", "```yaml\nduration", `1: .*code fence`},
		"bad configure":  {links, "events: [{at: 1us, configure: {switch: tor, config: {wred: {roce: {min: 9MB}}}}}]\n" + links, `5: .*min must not be above max`},
		"changed speed":  {links, "events: [{at: 1us, configure: {switch: tor, config: {ports: {eth1: {speed: 40G}}}}}]\n" + links, `5: .*40G is not the 100G`},
	} {
		write(t, "s.yaml", strings.Replace(incast, c.old, c.with, 1))
		status, stdout, stderr := weir("run", "s.yaml", "--junit", "j", "--pcap", "p")
		files, _ := os.ReadDir(".")
		if status != 2 || stdout != "" || len(files) != 1 || !regexp.MustCompile(`^weir: s\.yaml:`+c.want).MatchString(stderr) {
			t.Errorf("%s: status %d, files %v, stdout %q, stderr %q; want 2 and %q", name, status, files, stdout, stderr, c.want)
		}
	}
}
