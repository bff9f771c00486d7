package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/weir-nos/weir/mgmt/internal/agent"
	"github.com/weir-nos/weir/sai"
)

const (
	savedFormat = 1
	// The file is written soon after a change, and again this often while lifetimes run.
	saveEvery = 30 * time.Second
)

// saved is what the protocols knew, for the next daemon. It is only a head start, so it is not synced.
type saved struct {
	Format int           `json:"format"`
	Boot   string        `json:"boot"` // after a reboot, cables may have been moved
	Time   time.Time     `json:"time"`
	Up     []sai.PortKey `json:"up"`
	Agent  agent.Saved   `json:"agent"`
}

func (d *daemon) savedPath() string { return filepath.Join(d.State, "neighbours.json") }

func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // without it, lifetimes still run out
	return string(bytes.TrimSpace(id))
}

// restore hands the agent what its predecessor knew, before the loop starts. A
// driver may tell of its links only once it is programmed, so those that were up
// are presumed to be so still, and are returned.
func (d *daemon) restore() (wereUp []sai.PortKey) {
	var s saved
	data, err := os.ReadFile(d.savedPath())
	if err == nil {
		err = json.Unmarshal(data, &s)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		d.log.Warn("the neighbours from before the restart are lost: " + err.Error())
	}
	away := time.Since(s.Time)
	if err != nil || s.Format != savedFormat || s.Boot != bootID() || away < 0 {
		return nil
	}
	d.loop.inbox.presume(s.Up, true)
	d.loop.agent.Restore(d.now(), s.Agent.Aged(away), d.loop.inbox.take())
	return s.Up
}

// keepSaved keeps the file fresh, since a crash gives no notice, and writes it once more at the end.
func (d *daemon) keepSaved(ctx context.Context) {
	var written []byte
	failing := false
	for {
		changed := d.Changed()
		err := d.save(&written)
		if err != nil && !failing {
			d.log.Warn("the neighbours cannot be saved, so a restart would forget them: " + err.Error())
		}
		if failing = err != nil; ctx.Err() != nil {
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(saveEvery):
		case <-changed:
			select {
			case <-ctx.Done():
			case <-time.After(agent.SaveDelay):
			}
		}
	}
}

// save writes the file, unless all but its time would be as in written.
func (d *daemon) save(written *[]byte) error {
	s := saved{Format: savedFormat, Boot: bootID(), Up: d.loop.inbox.up()}
	if err := d.loop.do(context.Background(), func(context.Context) { s.Agent = d.loop.agent.Save(d.now()) }); err != nil {
		return err
	}
	timeless, err := json.Marshal(s)
	if err != nil || bytes.Equal(timeless, *written) {
		return err
	}
	s.Time = time.Now()
	data, _ := json.Marshal(s) // as it just did
	if err := os.WriteFile(d.savedPath()+".new", data, 0o600); err != nil {
		return err
	}
	if err := os.Rename(d.savedPath()+".new", d.savedPath()); err != nil {
		return err
	}
	*written = timeless
	return nil
}
