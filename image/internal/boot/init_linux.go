// Package boot is the image's init. In order, it:
//
//  1. mounts the kernel's file systems, and loads the modules that the devices ask for;
//  2. mounts the config partition, and reads the machine's settings;
//  3. names the NICs, and starts weir serve on them;
//  4. brings up the management port and SSH, and offers a shell on the console.
//
// Whatever fails is said on the console, and the boot goes on without it: a
// switch that forwards, or at least answers, is worth more than one that stops.
// The exception is the first boot of an upgrade, which gives way to the old system.
package boot

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/u-root/u-root/pkg/cmdline"

	"github.com/weir-nos/weir/image/internal/modules"
	"github.com/weir-nos/weir/image/internal/network"
	"github.com/weir-nos/weir/image/internal/sshd"
	"github.com/weir-nos/weir/image/internal/system"
	"github.com/weir-nos/weir/internal/slots"
)

// machine is one boot.
type machine struct {
	log      *logbook
	settings system.Machine
	own      *ownSettings
	booted   slots.Boot
	modules  *modules.Index // nil if there are none
	mounted  bool           // the config partition
	end      chan ending
	trial    *trial // nil unless this is an upgrade's first boot
}

// Init is process 1. It must be called on the first thread, locked to it, and does not return.
func Init() {
	go func() {
		m := &machine{end: make(chan ending, 1)}
		m.halt(m.run())
	}()
	reapOrphans()
}

// run returns once the machine is to stop, and its services have.
func (m *machine) run() ending {
	err := mountKernel()
	m.log = newLogbook(os.Stdout, system.Log)
	m.check("mount the kernel's file systems", err)
	m.listenForSignals()
	m.booted = slots.Booted()
	m.settings, err = readSettings(system.Default(), system.BuiltInSettings)
	if m.booted.Trial {
		m.beginTrial()
	}
	m.need("use the image's settings, so the defaults apply", err)
	m.loadModules()
	m.need("use the config partition, so commits and the host key will not outlast this boot", m.mountConfig())
	m.overlay()
	if cmdline.ContainsFlag("weir.nowatchdog") {
		m.settings.Watchdog = 0
	}
	nics, err := network.Arrange(m.settings)
	m.need("arrange the NICs", err)
	if m.booted.Trial {
		m.need("let anyone in by SSH", checkAccess(system.Reachable, reachable(nics.Management)))
	}
	m.trial.allow(m.settings.Trial)

	ctx, stop := context.WithCancel(context.Background())
	access, hangUp := context.WithCancel(context.Background())
	var daemon, management sync.WaitGroup
	ready := make(chan struct{})
	dog := m.openWatchdog()
	daemon.Go(func() {
		m.supervise(ctx, nics.Ports, dog.feed, sync.OnceFunc(func() {
			m.check("note that the settings work", m.own.keep())
			close(ready)
		}))
	})
	management.Go(func() {
		// Forwarding comes first, but the operator needs a way in most when it does not come.
		select {
		case <-ready:
		case <-time.After(headStart):
		case <-ctx.Done():
			return
		}
		m.manage(access, nics.Management)
	})
	go m.watchPowerButton()

	how := <-m.end
	m.trial.abandon()
	m.log.say("%s", how.words)
	dog.feed() // stopping takes time
	stop()
	daemon.Wait()
	dog.feed()
	time.Sleep(lastWords)
	hangUp()
	management.Wait()
	return how
}

const (
	// headStart is how long the daemon has the processor to itself.
	headStart = 5 * time.Second
	// lastWords is how long SSH outlasts the daemon, so that whoever asked for the stop, or made a last commit, gets the answer.
	lastWords = time.Second
)

// check says what could not be done, and reports whether all is well.
func (m *machine) check(what string, err error) bool {
	if err != nil {
		m.log.say("cannot %s: %v", what, err)
	}
	return err == nil
}

// need is check for what an upgrade must not be without.
func (m *machine) need(what string, err error) {
	if !m.check(what, err) {
		m.trial.fail("it could not start as it should")
	}
}

// manage gives the operator the management port, SSH and the console, until ctx ends.
func (m *machine) manage(ctx context.Context, port string) {
	var all sync.WaitGroup
	defer all.Wait()
	all.Go(func() { m.offerShell(ctx) })
	if is := reachable(port); is || !m.booted.Trial {
		m.check("note whether SSH has a key", noteAccess(system.Reachable, is))
	}
	if port == "" {
		m.log.say("there is no management port")
		return
	}
	all.Go(func() {
		m.need("bring up the management port", network.Manage(ctx, port, m.settings, m.log.say))
	})
	m.need("serve SSH", sshd.Serve(ctx, sshd.Config{
		Address: ":22", Device: port, HostKey: system.HostKey, AuthorizedKeys: keyFiles,
		Shell: system.Shell, Env: environment, Say: m.log.say, Note: m.log.note,
	}))
}

var environment = []string{"PATH=" + system.Path, "HOME=/root", "USER=root", "SHELL=" + system.Shell}
