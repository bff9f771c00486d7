package vmtest

import (
	"slices"
	"testing"
	"testing/fstest"
)

func TestOnlyAPassOfTheTestItselfCounts(t *testing.T) {
	for console, want := range map[string]bool{
		"--- PASS: TestX (1s)\r\nPASS\r\n" + verdict + "0\r\n":      true,
		"--- FAIL: TestX (1s)\r\n" + verdict + "1\r\n":              false,
		"--- SKIP: TestX (0s)\r\nPASS\r\n" + verdict + "0\r\n":      false,
		"warning: no tests to run\r\nPASS\r\n" + verdict + "0\r\n":  false,
		"--- PASS: TestX (1s)\r\nKernel panic - not syncing: x\r\n": false,
	} {
		if got := passed(console, "TestX"); got != want {
			t.Errorf("passed(%q) = %v", console, got)
		}
	}
}

func TestModulesLoadAfterWhatTheyNeed(t *testing.T) {
	release := fstest.MapFS{"modules.dep": {Data: []byte("n/bridge.ko: n/stp.ko n/llc.ko\nn/garp.ko.xz: n/stp.ko n/llc.ko\n")}}
	got, err := loadOrder(release, []string{"bridge", "garp"})
	if want := []string{"n/llc.ko", "n/stp.ko", "n/bridge.ko", "n/garp.ko.xz"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	if _, err := loadOrder(release, []string{"absent"}); err == nil {
		t.Error("an unknown module was accepted")
	}
}
