//go:build linux

package switchdev

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weir-nos/weir/sai"
)

const (
	stateFile   = "switchdev.json"
	intentFile  = "switchdev-intent.json"
	stateFormat = 1
)

// store is the state directory, or "" for none. Its files describe the running
// kernel, so a reboot voids them, and they need not survive a loss of power.
type store string

// record is what a file holds.
type record struct {
	Hardware hardware  `json:",omitzero"`
	Objects  sai.State `json:",omitempty"`
}

// heading comes first in a file, on a line of its own.
type heading struct {
	Format int
	Boot   string
}

func bootID() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id)), err
}

func (s store) load() (record, error) { return s.read(stateFile) }

// loadIntent returns the objects that an unfinished Apply was to create.
func (s store) loadIntent() (sai.State, error) {
	r, err := s.read(intentFile)
	return r.Objects, err
}

// read returns an empty record if there is no file from this boot.
func (s store) read(name string) (r record, err error) {
	if s == "" {
		return r, nil
	}
	path := filepath.Join(string(s), name)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return r, err
	}
	boot, err := bootID()
	if err != nil || !strings.Contains(string(data), boot) { // even one that a loss of power cut short
		return r, err
	}
	first, rest, _ := strings.Cut(string(data), "\n")
	var h heading
	if err = json.Unmarshal([]byte(first), &h); err == nil && h.Format != stateFormat {
		return r, fmt.Errorf("%w: %s has format %d, and this release reads %d", sai.ErrNotSupported, path, h.Format, stateFormat)
	} else if err == nil {
		err = json.Unmarshal([]byte(rest), &r)
	}
	if err != nil {
		return record{}, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return r, nil
}

// write replaces a file in one step.
func (s store) write(name string, r record) error {
	if s == "" {
		return nil
	}
	boot, err := bootID()
	if err != nil {
		return err
	}
	var data []byte
	for _, line := range []any{heading{stateFormat, boot}, r} {
		text, err := json.Marshal(line)
		if err != nil {
			return err
		}
		data = append(append(data, text...), '\n')
	}
	path := filepath.Join(string(s), name)
	return inTurn(
		func() error { return os.MkdirAll(string(s), 0o700) },
		func() error { return os.WriteFile(path+".new", data, 0o600) },
		func() error { return os.Rename(path+".new", path) },
	)
}

// saveIntent notes what is about to be created, so that it is not left behind unknown if the process dies.
func (s store) saveIntent(ops []sai.Op) error {
	created := sai.State{}
	for _, op := range ops {
		if op.Old == nil && op.New != nil {
			created.Put(op.New)
		}
	}
	if len(created) == 0 {
		return nil
	}
	return s.write(intentFile, record{Objects: created})
}

func (d *driver) save() error { return d.store.write(stateFile, record{d.hardware, d.state}) }

// commit saves the state at the end of an Apply.
func (d *driver) commit() error {
	if err := d.save(); err != nil || d.store == "" {
		return err
	}
	if err := os.Remove(filepath.Join(string(d.store), intentFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
