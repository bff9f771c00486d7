package examples_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weir-nos/weir/mgmt/cli"
)

// inREADME moves to the top of the checkout, and returns each match of a pattern in the README.
func inREADME(t *testing.T, pattern string) [][]string {
	t.Helper()
	t.Chdir("..")
	text, err := os.ReadFile("README.md")
	matches := regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1)
	if err != nil || len(matches) == 0 {
		t.Fatalf("nothing in the README matches %q: %v", pattern, err)
	}
	return matches
}

func output(t *testing.T, command string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := cli.Main(strings.Fields(command), &stdout, &stderr); status != 0 || stdout.Len() == 0 {
		t.Errorf("weir %s: exit %d\n%s%s", command, status, &stderr, &stdout)
	}
	return stdout.String()
}

func TestTheREADMEsCommandsSucceed(t *testing.T) {
	for _, m := range inREADME(t, `(?m)^    bin/weir ([^#\n]*)`) {
		output(t, m[1])
	}
}

func TestTheREADMEsScenarioPasses(t *testing.T) {
	for _, m := range inREADME(t, "(?s)```yaml\n(.*?)```") {
		path := filepath.Join(t.TempDir(), "scenario.yaml")
		if err := os.WriteFile(path, []byte(m[1]), 0o600); err != nil {
			t.Fatal(err)
		}
		run(t, path)
	}
}

func TestTheREADMEQuotesRealOutput(t *testing.T) {
	for _, m := range inREADME(t, "(?s)`bin/weir ([^`]*)`:\n\n```text\n(.*?)```") {
		if got := output(t, m[1]); !strings.Contains(got, m[2]) {
			t.Errorf("weir %s prints\n%s\nand the README says\n%s", m[1], got, m[2])
		}
	}
}
