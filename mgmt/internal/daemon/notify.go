package daemon

import (
	"context"
	"net"
	"time"
)

// notify tells a service manager that the switch is ready, and then that it is
// alive for as long as the loop turns. A slow driver is no fault, but one that disregards its deadline is.
// It also gives the switch's name, which the image's init makes the machine's.
func (d *daemon) notify(ctx context.Context) {
	if d.Notify == "" {
		return
	}
	manager, err := net.Dial("unixgram", d.Notify)
	if err != nil {
		d.log.Error("cannot reach the service manager: " + err.Error())
		return
	}
	defer manager.Close()
	defer context.AfterFunc(ctx, func() { _ = manager.Close() })()         // a write may be blocked
	tell := func(message string) { _, _ = manager.Write([]byte(message)) } // what the manager misses, it acts on
	tell("READY=1")
	for ticks, told := time.Tick(d.Watchdog/2), ""; ; {
		changed := d.Changed()
		if name := d.configs.Running().Config.Hostname; name != told {
			tell("X_HOSTNAME=" + name)
			told = name
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
			continue
		case <-ticks:
		}
		stuck := false
		if d.loop.doOrGlance(ctx, func(context.Context) {}, func(waiting *call) { stuck = waiting.overdue() }) == nil && !stuck {
			tell("WATCHDOG=1")
		}
	}
}
