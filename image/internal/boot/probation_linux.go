package boot

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weir-nos/weir/image/internal/system"
)

// ownSettings is the operator's file of settings, with a copy of the last that worked to fall back
// on, so that a slip in an edit costs neither the management address nor the driver that the config is for.
//
// A new file is copied aside before it applies, and the copy becomes the good one once the switch is ready.
// A boot that still finds it aside knows that the last did not get that far, even if that one hung.
type ownSettings struct {
	path    string
	under   system.Machine
	untried bool // what applies is aside
}

func (s *ownSettings) good() string  { return s.path + ".good" }
func (s *ownSettings) aside() string { return s.path + ".tried" }

// open returns the settings for this boot, and with an error those that stand in.
// An upgrade on trial leaves the good copy alone, since the old system may need it.
func (s *ownSettings) open(trial bool) (system.Machine, error) {
	over, err := readSettings(s.under, s.path)
	if err != nil {
		return s.giveWay(err)
	}
	text, err := os.ReadFile(s.path)
	failed := holds(s.aside(), text)
	_ = os.Remove(s.aside()) // most boots find none
	switch {
	case trial || holds(s.good(), text) && err == nil:
	case errors.Is(err, fs.ErrNotExist):
		_ = os.Remove(s.good())
	case failed:
		return s.giveWay(fmt.Errorf("%s: the last boot did not become ready with it, and the next tries it again", s.path))
	case err == nil:
		s.untried = writeThrough(s.aside(), text) == nil // a full disk does not spoil the settings
	}
	return over, nil
}

// changesPort reports whether untried settings have another management port than those that would stand in.
func (s *ownSettings) changesPort(port string) bool {
	if !s.untried {
		return false
	}
	before, _ := readSettings(s.under, s.good()) // with an error, these are what stands in
	return before.Management.Port != port
}

// giveWay returns the settings that stand in for the file, and why.
func (s *ownSettings) giveWay(why error) (system.Machine, error) {
	s.untried = false
	_ = os.Remove(s.aside())
	if _, absent := os.Stat(s.good()); absent == nil {
		if over, err := readSettings(s.under, s.good()); err == nil {
			return over, fmt.Errorf("%w; the last that worked apply, from %s", why, s.good())
		}
	}
	return s.under, fmt.Errorf("%w; those of the image apply", why)
}

// keep is called once, when the switch is ready.
func (s *ownSettings) keep() error {
	if !s.untried {
		return nil
	}
	if err := os.Rename(s.aside(), s.good()); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(s.path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func holds(path string, text []byte) bool {
	held, err := os.ReadFile(path)
	return err == nil && bytes.Equal(held, text)
}

// writeThrough returns once the file would outlast a reset. ext4 syncs a new file's name with it.
func writeThrough(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Sync(), file.Close())
}
