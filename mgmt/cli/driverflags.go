package cli

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir-nos/weir/hal/plugin"
	"github.com/weir-nos/weir/hal/switchdev"
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/sai"
)

// driverFlags says how to open a driver.
type driverFlags struct {
	ports, options []string
	state, sha256  string
}

func (f *driverFlags) addTo(cmd *cobra.Command, state, stateUsage string) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.ports, "port", nil, "give the driver an interface, as `NAME=INTERFACE`, or a range of them; may be repeated")
	flags.StringArrayVar(&f.options, "option", nil, "one of the driver's own settings, as `KEY=VALUE`; may be repeated")
	flags.StringVar(&f.state, "state", state, stateUsage)
	flags.StringVar(&f.sha256, "sha256", "", "run a plugin only if its file has this `CHECKSUM`")
}

// driverOptions reads the flags.
func (f *driverFlags) driverOptions(cmd *cobra.Command) (opts sai.Options, err error) {
	if err := refuseEmpty(cmd, "state", "sha256"); err != nil {
		return opts, err
	}
	if opts.Ports, err = assignments[sai.PortKey]("--port", "NAME=INTERFACE", f.ports, doc.Expand); err != nil {
		return opts, err
	}
	opts.StateDir = f.state
	opts.Settings, err = assignments[string]("--option", "KEY=VALUE", f.options, func(s string) ([]string, error) { return []string{s}, nil })
	return opts, err
}

// opener returns how the driver of a name or a path is opened. Each command has its own kind of model.
func (f *driverFlags) opener(name string, model func() (sai.OpenFunc, error)) (sai.OpenFunc, error) {
	pos := doc.Pos{File: "--sha256"}
	switch sum, err := hex.DecodeString(f.sha256); {
	case f.sha256 == "":
	case name == "sim" || name == "switchdev":
		return nil, doc.Errorf(pos, "", "%s is built in, and only a plugin has a checksum", name)
	case err != nil || len(sum) != 32:
		return nil, doc.Errorf(pos, "", "%q is not 64 hexadecimal digits", f.sha256)
	}
	switch name {
	case "":
		return nil, doc.Errorf(doc.Pos{}, "", "the driver's name is empty; give sim, switchdev or a plugin's path")
	case "sim":
		return model()
	case "switchdev":
		if len(f.ports) == 0 && runtime.GOOS == "linux" { // elsewhere, opening it says what is wrong
			return nil, doc.Errorf(doc.Pos{File: "--port"}, "", "switchdev uses only the interfaces that it is given; name each as NAME=INTERFACE")
		}
		return switchdev.Open, nil
	}
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) {
		return nil, doc.Errorf(doc.Pos{}, "", "there is no driver %q; give sim, switchdev or a plugin's path", name)
	}
	path, err := filepath.Abs(name)
	return func(ctx context.Context, opts sai.Options) (sai.Driver, error) {
		return plugin.Open(ctx, plugin.Config{Path: path, SHA256: f.sha256}, opts)
	}, err
}

// assignments reads the values of a repeated flag, each of which has the form
// KEY=VALUE. Either side stands for the names that expand gives.
func assignments[K ~string](flag, form string, given []string, expand func(string) ([]string, error)) (map[K]string, error) {
	all := map[K]string{}
	for _, text := range given {
		pos := doc.Pos{File: flag + " " + text}
		left, right, _ := strings.Cut(text, "=")
		if left == "" || right == "" {
			return nil, doc.Errorf(pos, "", "expected %s", form)
		}
		keys, errKeys := expand(left)
		values, errValues := expand(right)
		if err := cmp.Or(errKeys, errValues); err != nil {
			return nil, doc.Errorf(pos, "", "%v", err)
		} else if len(keys) != len(values) {
			return nil, doc.Errorf(pos, "", "found %s on the left and %d on the right", doc.Plural(len(keys), "name"), len(values))
		}
		for i, key := range keys {
			if all[K(key)] != "" {
				return nil, doc.Errorf(pos, "", "%s is given twice", key)
			}
			all[K(key)] = values[i]
		}
	}
	return all, nil
}
