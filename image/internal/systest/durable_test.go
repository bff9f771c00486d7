//go:build system && linux

package systest_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/weir-nos/weir/image/internal/imagetest"
)

// generation returns a config of several blocks, whose beginning, middle and end all say which one it is.
func generation(n int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "hostname: g%d\nwred:\n", n)
	for i := range profiles {
		fmt.Fprintf(&text, "  g%d-profile-%03d-%s: {min: 100KB, max: 1MB, ecn: true}\n", n, i, strings.Repeat("x", 12))
	}
	return text.String()
}

const profiles = 200

// generation returns the one that runs, once it has found all of it.
func (r *rig) generation() (n int) {
	r.t.Helper()
	config := r.ssh("weir show config")
	_, err := fmt.Sscanf(config[max(strings.Index(config, "hostname:"), 0):], "hostname: g%d", &n)
	if err != nil || strings.Count(config, fmt.Sprintf("g%d-profile-", n)) != profiles {
		r.t.Fatalf("the config is not one whole generation:\n%s", config)
	}
	return n
}

func (r *rig) runs(want int, when string) {
	r.t.Helper()
	if got := r.generation(); got != want {
		r.t.Fatalf("%s, generation %d runs; want %d", when, got, want)
	}
}

// TestTheLifeOfADisk has one disk go through all that it must outlast. Every login checks the host key against the first.
func TestTheLifeOfADisk(t *testing.T) {
	begin(t, "e2fsck", "dumpe2fs")
	r := newRig(t)
	flags := []string{"--direct", "--disk", r.disk, r.tap("tap1")}
	r.powerOn(flags...)
	r.awaitBoot()
	r.checkLogins()
	r.apply(generation(1))
	eventually(t, "the machine to have the config's hostname", func() bool { return r.ssh("hostname") == "g1\n" })
	r.noComplaint()

	r.killDaemon("true")
	r.Await("weir: the daemon ended with signal: killed")
	r.Await("weir: ready")
	r.runs(1, "after the daemon was killed")

	r.Type("reboot\n")
	r.Await("weir: rebooting")
	r.awaitBoot()
	r.runs(1, "after a reboot")

	running := 1
	for _, delay := range []time.Duration{0, 30 * time.Millisecond} {
		acknowledged := r.cutDuringCommits(running, delay)
		r.powerOn(flags...)
		r.awaitBoot()
		if running = r.generation(); running != acknowledged && running != acknowledged+1 {
			t.Fatalf("generation %d was the last to be acknowledged, and %d runs", acknowledged, running)
		}
		t.Logf("a cut %v after the first write of generation %d left generation %d", delay, acknowledged+1, running)
		r.noComplaint()
	}

	// The next boot finds its newest config damaged, and has the NIC on the tap for its management port.
	r.apply(generation(running + 1))
	stored := strings.Fields(r.ssh("echo /config/weir/config/*.yaml"))
	newest := stored[len(stored)-1]
	damaged := strings.Replace(r.ssh("cat "+newest), "100KB", "101KB", 1)
	r.feed(damaged, "cat >"+newest)
	mac := regexp.MustCompile(`to eth1 at (\S+)`).FindStringSubmatch(r.Console())[1]
	r.feed(fmt.Sprintf("management: {port: %q, addresses: [192.0.2.7/24]}\n", mac), "cat >/config/system.yaml")
	r.Type("poweroff\n")
	r.awaitCleanStop()

	r.powerOn(flags...)
	imagetest.Shows(t, r.awaitBoot(), "cannot be loaded", "is kept as "+newest+".rejected")
	r.client, r.login = r.host("tap1", "192.0.2.1/24"), []string{"root@192.0.2.7"}
	r.runs(running, "after the newest was damaged")
	if r.ssh("cat "+newest+".rejected") != damaged {
		t.Error("the damaged config was not kept as it was")
	}
	imagetest.Shows(t, r.client.Run("ip", "neighbour", "show", "192.0.2.7"), mac)
	imagetest.Shows(t, r.ssh("cat /config/last.log"), "powering off")
	imagetest.Must(t, r.Signal(syscall.SIGTERM)) // the power button
	r.awaitCleanStop()
}

func (r *rig) checkLogins() {
	stranger := filepath.Join(r.dir, "stranger")
	imagetest.Must(r.t, run(nil, "ssh-keygen", "-t", "ed25519", "-N", "", "-f", stranger))
	for _, options := range [][]string{{"-i", stranger}, {"-oPreferredAuthentications=password,keyboard-interactive"}} {
		_, err := r.trySSH(options, "", "true")
		imagetest.Shows(r.t, fmt.Sprint(err), "Permission denied (publickey)") // which lists all that the server would take
	}
	known := strings.Fields(r.outside.Run("ssh-keygen", "-l", "-f", filepath.Join(r.dir, "known_hosts")))
	imagetest.Shows(r.t, r.Console(), "the SSH host key is "+known[1])
}

// cutDuringCommits commits one generation after another. After a few, it cuts
// the power just after the next write to the disk, and returns the last that was acknowledged.
func (r *rig) cutDuringCommits(running int, delay time.Duration) int {
	r.t.Helper()
	var acknowledged atomic.Int64
	stopped := make(chan error, 1)
	go func() {
		for n := running + 1; n < running+20; n++ {
			if _, err := r.trySSH(operator(), generation(n), "weir config apply -"); err != nil {
				stopped <- err
				return
			}
			acknowledged.Store(int64(n))
		}
		stopped <- errors.New("commits are acknowledged, and the disk is not written")
	}()
	written := func() time.Time {
		info, err := os.Stat(r.disk)
		imagetest.Must(r.t, err)
		return info.ModTime()
	}
	spin := func(until func() bool) {
		for ; !until(); time.Sleep(time.Millisecond) {
			if len(stopped) > 0 {
				r.t.Fatal(<-stopped)
			}
		}
	}
	spin(func() bool { return int(acknowledged.Load()) >= running+2 })
	before := written()
	spin(func() bool { return !written().Equal(before) })
	time.Sleep(delay)
	r.Cut()
	r.t.Log(<-stopped)
	return int(acknowledged.Load())
}

func TestTheWatchdogIsFedOnlyInHealth(t *testing.T) {
	begin(t, "debugfs")
	const watchdog = 30 * time.Second // in which a slow machine still becomes ready
	r := newRig(t)
	r.provision(fmt.Sprintln("watchdog:", watchdog))
	r.powerOn("--direct", "--disk", r.disk)
	r.awaitBoot()
	const whichBoot = "cat /proc/sys/kernel/random/boot_id"
	first := r.ssh(whichBoot)
	time.Sleep(watchdog * 3 / 2)
	if r.ssh(whichBoot) != first {
		t.Fatal("a healthy switch was reset")
	}
	r.noComplaint()

	r.killDaemon("rm /bin/weir")
	r.Await("weir: the daemon could not start")
	if early := r.awaitBoot(); r.ssh(whichBoot) == first || strings.Contains(early, "rebooting") {
		t.Errorf("the switch is ready again, but not by a reset:\n%s", early)
	}
}

func TestABootWithoutTheWatchdog(t *testing.T) {
	begin(t)
	r := newRig(t)
	r.powerOn("--direct", "--port=none", "--append", "weir.nowatchdog")
	r.awaitBoot()
	if state := r.ssh("cat /sys/class/watchdog/watchdog0/state"); state != "inactive\n" {
		t.Errorf("the watchdog is %s", state)
	}
}
