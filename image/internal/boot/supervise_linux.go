package boot

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"syscall"

	"github.com/weir-nos/weir/image/internal/supervisor"
	"github.com/weir-nos/weir/image/internal/system"
)

// supervise keeps weir serve running on the ports until ctx ends.
func (m *machine) supervise(ctx context.Context, ports []string, healthy, ready func()) {
	if m.settings.Driver == system.Switchdev {
		m.check("set up routing", setSysctls())
	}
	_, absent := os.Stat(system.StartupConfig)
	output := m.log.daemonOutput()
	fresh := false // ready, but for a trial that counts only from its next sign of life
	m.check("supervise weir serve", supervisor.Run(ctx, supervisor.Service{
		Command: func() []string { return serveCommand(m.settings, ports, absent == nil, !m.trial.trusted()) },
		Env:     environment, Output: output,
		Socket: "/run/notify", Silence: silenceOf(m.settings),
		Healthy: func() {
			if healthy(); fresh {
				fresh = false
				m.trial.daemonIs(true)
			}
		},
		Ready: func() {
			m.log.say("ready")
			fresh = true
			ready()
		},
		Named: func(name string) { m.check("set the hostname", syscall.Sethostname([]byte(name))) },
		Ended: func(why string) {
			m.log.say("the daemon %s, and is started again", why)
			fresh = false
			m.trial.daemonIs(false)
		},
	}))
}

// serveCommand returns the daemon's arguments. An upgrade on trial may not fall
// back: if it cannot load the config, it is the upgrade that has to go.
func serveCommand(s system.Machine, ports []string, startup, trial bool) []string {
	args := []string{system.Program, "serve", "--state=" + system.State, "--driver=" + s.DriverPath()}
	if startup {
		args = append(args, "--config="+system.StartupConfig)
	}
	if !trial {
		args = append(args, "--fall-back")
	}
	if s.Chip != "" {
		args = append(args, "--chip="+s.Chip)
	}
	for _, key := range slices.Sorted(maps.Keys(s.Options)) {
		args = append(args, "--option="+key+"="+s.Options[key])
	}
	// A plugin has its own ports, behind its SDK.
	if s.Driver == system.Sim || s.Driver == system.Switchdev {
		for _, port := range ports {
			args = append(args, "--port="+port+"="+port)
		}
	}
	return args
}

// setSysctls sets what the switchdev driver leaves to the machine, since it covers every interface.
func setSysctls() error {
	for name, value := range map[string]string{
		"ipv6/conf/all/forwarding": "1", "ipv4/ip_forward_update_priority": "0",
		"ipv4/fib_multipath_hash_policy": "1", "ipv6/fib_multipath_hash_policy": "1",
	} {
		if err := os.WriteFile("/proc/sys/net/"+name, []byte(value), 0); err != nil {
			return fmt.Errorf("the kernel lacks what switchdev needs: %w", err)
		}
	}
	return nil
}
