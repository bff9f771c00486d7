// Package system is what the builder of an image and its init agree on: where
// things are, and the settings of the machine around the switch.
package system

// In the initramfs.
const (
	// Program is init, weir, modprobe, reboot and poweroff in one file, by the name that it is run under.
	Program  = "/bin/weir"
	Modprobe = "/sbin/modprobe" // a link that init makes
	Shell    = "/bin/sh"
	Path     = "/bin:/sbin:/bbin"

	BuiltInSettings = "/etc/weir/system.yaml"
	StartupConfig   = "/etc/weir/config.yaml" // absent if none was given
	BuiltInKeys     = "/etc/weir/authorized_keys"
	Plugins         = "/usr/lib/weir" // a directory
	Modules         = "/lib/modules"  // likewise
)

// On the config partition.
const (
	Config   = "/config"
	State    = Config + "/weir" // of weir serve
	Settings = Config + "/system.yaml"
	// Reachable exists if the last system to boot let someone in by SSH.
	Reachable = Config + "/reachable"
	Keys      = Config + "/ssh/authorized_keys"
	HostKey   = Config + "/ssh/host_key"
	LastLog   = Config + "/last.log" // of the boot before this one
)

// Log is in memory.
const Log = "/var/log/messages"
