package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/mgmt/internal/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func stage(s *store.Store, c store.Commit, text string) *store.Staged {
	return must(s.Stage(c, must(config.Parse("given.yaml", []byte(text)))))
}

func publish(t *testing.T, s *store.Store, text string) {
	t.Helper()
	if err := stage(s, store.Commit{}, text).Publish(); err != nil {
		t.Fatal(err)
	}
}

// The fixture's checksum is from sha256sum. It must open in every later release.
func TestFormat1Opens(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	c, layer, err := must(store.Open(dir)).Load(7)
	if err != nil {
		t.Fatal(err)
	}
	want := store.Commit{
		ID: 7, Time: time.Date(2026, 12, 1, 9, 30, 0, 0, time.UTC), User: "root", Via: "cli", Action: store.Apply, Comment: "retune", Before: 6,
		Changes: []config.Change{{Path: "wred.roce.min", Old: "100KB", New: "150KB"}},
	}
	if diff := cmp.Diff(want, c); diff != "" {
		t.Error(diff)
	}
	cfg := must(layer.Resolve([]string{"eth1", "eth2"}))
	if cfg.WRED["roce"].Min.Bytes != 150_000 || cfg.Ports["eth2"].Queues[3].WRED != "roce" {
		t.Errorf("the config is %+v", cfg.Switch)
	}
	if pos, _ := cfg.Pos("hostname"); pos.Line != 3 {
		t.Errorf("the hostname is at %v", pos)
	}
}

func TestOnlyWhatIsPublishedCounts(t *testing.T) {
	dir := t.TempDir()
	s := must(store.Open(dir))
	publish(t, s, "hostname: a")
	stage(s, store.Commit{}, "hostname: b").Discard()
	stage(s, store.Commit{}, "hostname: c") // and then a crash
	s = must(store.Open(dir))
	if files := must(os.ReadDir(dir)); len(files) != 1 || !slices.Equal(s.IDs(), []store.ID{1}) {
		t.Errorf("there are %v, and the commits %v", files, s.IDs())
	}
}

func TestEveryDamageIsNoticed(t *testing.T) {
	dir := t.TempDir()
	s := must(store.Open(dir))
	publish(t, s, "hostname: leaf1\nports: {all: {speed: 25G}}")
	path := filepath.Join(dir, "000001.yaml")
	whole := must(os.ReadFile(path))
	expect := func(data []byte, words string) {
		t.Helper()
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, _, err := s.Load(1); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), words) || s.Log()[0].Damage == "" {
			t.Fatalf("%q gives %v", data, err)
		}
	}
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		expect(flipped, "")
		expect(whole[:i], "")
	}
	expect(bytes.Replace(whole, []byte("commit 1"), []byte("commit 2"), 1), "in format 2")
	expect(bytes.ReplaceAll(whole, []byte("\n"), []byte("\r\n")), "damaged or edited")
}

func TestTheHistoryIsBounded(t *testing.T) {
	dir := t.TempDir()
	s := must(store.Open(dir))
	publish(t, s, "")
	kept := must(s.Reject(1))
	s = must(store.Open(dir))
	for i := range store.Kept + 3 {
		publish(t, s, fmt.Sprintf("hostname: h%d", i))
	}
	if ids := must(store.Open(dir)).IDs(); len(ids) != store.Kept || ids[0] != store.Kept+4 {
		t.Errorf("the commits are %v", ids)
	}
	if _, err := os.Stat(kept); err != nil {
		t.Error(err)
	}
	if c := stage(s, store.Commit{Changes: make([]config.Change, 600)}, ""); len(c.Changes) != 500 || c.More != 100 {
		t.Errorf("%d changes and %d more", len(c.Changes), c.More)
	}
}

// flakyDir is a directory that knows which files a power cut would leave. A sync of it that fails has worked all the same.
type flakyDir struct {
	store.Dir
	failures int
	durable  []string
}

func (d *flakyDir) Sync(name string) error {
	if name != "." {
		return nil
	}
	if d.durable = must(d.List()); d.failures > 0 {
		d.failures--
		return syscall.EIO
	}
	return nil
}

func TestACommitThatFailsDoesNotOutlastAPowerCut(t *testing.T) {
	for failures, sure := range map[int]bool{1: true, 2: false} {
		dir := &flakyDir{Dir: store.OSDir(t.TempDir())}
		s := must(store.New(dir))
		publish(t, s, "hostname: kept")
		dir.failures = failures
		err := stage(s, store.Commit{}, "hostname: refused").Publish()
		if !errors.Is(err, syscall.EIO) || s.Sure() != sure || strings.Contains(err.Error(), "may still find it") == sure {
			t.Errorf("after %d failed syncs, Sure is %v and the error is %v", failures, s.Sure(), err)
		}
		if !slices.Equal(dir.durable, []string{"000001.yaml"}) {
			t.Errorf("after %d failed syncs, a power cut would leave %q", failures, dir.durable)
		}
	}
}
