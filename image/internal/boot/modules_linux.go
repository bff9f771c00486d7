package boot

import (
	"errors"
	"fmt"
	"os"

	"github.com/weir-nos/weir/image/internal/modules"
	"github.com/weir-nos/weir/image/internal/system"
)

func (m *machine) loadModules() {
	// Were this link in the initramfs, the kernel would start the whole program before init for
	// each cipher that it has yet to put together from built-in parts: six times, with Debian's.
	m.check("let the kernel ask for modules", os.Symlink(system.Program, system.Modprobe))
	var err error
	if m.modules, err = modules.Open(system.Modules); m.check("read the modules", err) {
		m.modules.Plug(func(err error) { m.check("load a module", err) })
	}
}

func (m *machine) load(name string) error {
	if m.modules == nil {
		return errors.New("the image has no modules")
	}
	return m.modules.Load(name)
}

// Modprobe is what the kernel runs when it needs a module, as modprobe -q -- NAME.
func Modprobe(args []string) error {
	if len(args) > 2 && args[0] == "-q" && args[1] == "--" {
		args = args[2:]
	}
	if len(args) != 1 {
		return fmt.Errorf("expected one module's name, and got %q", args)
	}
	index, err := modules.Open(system.Modules)
	if err != nil {
		return err
	}
	return index.Load(args[0])
}
