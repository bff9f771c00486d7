package boot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/weir-nos/weir/image/internal/network"
	"github.com/weir-nos/weir/image/internal/system"
)

// overlay lays the operator's settings over the image's, and loads the modules that they name.
func (m *machine) overlay() {
	m.own = &ownSettings{path: system.Settings, under: m.settings}
	m.adopt(m.own.open(m.booted.Trial))
	// Without its management port, the switch would take that NIC for a front port and shift the names of the rest.
	if port := m.settings.Management.Port; m.own.changesPort(port) {
		if err := network.Await(port); err != nil {
			m.adopt(m.own.giveWay(fmt.Errorf("%s: %w", system.Settings, err)))
		}
	}
}

func (m *machine) adopt(settings system.Machine, err error) {
	m.settings = settings
	m.need("use the machine's settings", err)
	for _, name := range settings.Modules {
		m.need("load the module "+name, m.load(name))
	}
}

// readSettings lays a file, if there is one, over the settings so far. With an error, it returns those.
func readSettings(under system.Machine, path string) (system.Machine, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return under, nil
	} else if err != nil {
		return under, err
	}
	defer file.Close()
	over, err := under.With(path, file)
	if err != nil {
		return under, err
	}
	if plugin := over.DriverPath(); filepath.IsAbs(plugin) {
		if _, err := exec.LookPath(plugin); err != nil {
			return under, fmt.Errorf("%s: driver: %q is not sim, switchdev or a plugin of this machine", path, over.Driver)
		}
	}
	return over, nil
}
