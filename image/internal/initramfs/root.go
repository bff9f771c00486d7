package initramfs

import (
	"path"

	"github.com/weir-nos/weir/image/internal/modules"
	"github.com/weir-nos/weir/image/internal/system"
)

const (
	tools    = "/bbin/bb"
	firmware = "/lib/firmware"
)

// AddPrograms adds the programs under their names, and what they expect of a system. Init adds the name modprobe.
func (t *Tree) AddPrograms(p Programs) {
	t.Device("/dev/console", 0o600, 5, 1)
	t.Device("/dev/null", 0o666, 1, 3)
	t.Directory("/root", 0o700)
	t.File("/etc/passwd", 0o644, []byte("root:x:0:0:root:/root:"+system.Shell+"\n"))
	t.File("/etc/group", 0o644, []byte("root:x:0:\n"))
	t.File("/etc/hosts", 0o644, []byte("127.0.0.1 localhost\n::1 localhost\n"))

	t.File(system.Program, 0o755, p.Weir)
	for _, name := range []string{"/init", "/sbin/reboot", "/sbin/poweroff"} {
		t.Link(name, system.Program)
	}
	t.File(tools, 0o755, p.Tools)
	for _, name := range p.ToolNames {
		t.Link(path.Join(path.Dir(tools), name), tools)
	}
	t.Link(system.Shell, path.Join(path.Dir(tools), path.Base(shell))) // the last link in a chain names the tool
}

// AddModules adds kernel modules, and firmware files by the names that the modules ask for.
func (t *Tree) AddModules(all []modules.Module, firmwareFiles map[string][]byte) error {
	files, err := modules.Pack(all)
	for name, data := range files {
		t.Packed(path.Join(system.Modules, name), data)
	}
	for name, data := range firmwareFiles {
		t.File(path.Join(firmware, name), 0o644, data)
	}
	return err
}
