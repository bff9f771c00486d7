package image

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/weir-nos/weir/image/internal/initramfs"
	"github.com/weir-nos/weir/image/internal/input"
	"github.com/weir-nos/weir/image/internal/system"
	"github.com/weir-nos/weir/internal/command"
	"github.com/weir-nos/weir/internal/slots"
	"github.com/weir-nos/weir/mgmt/cli"
)

// Limits, in bytes.
const (
	maxText = 16 << 20
	maxFile = 256 << 20
)

func (b *build) addConfig() error {
	if b.config == "" {
		return nil
	}
	if info, err := os.Stat(b.config); err == nil && !info.Mode().IsRegular() { // it is read twice
		return badInput("--config: %s is not a regular file", b.config)
	}
	config, err := input.Read(b.config, maxText)
	if err != nil {
		return blame("--config", err)
	}
	var said strings.Builder
	if cli.Main([]string{"config", "verify", "--", b.config}, io.Discard, &said) != command.OK {
		return badInput("%s", strings.ReplaceAll("\n"+strings.TrimSpace(said.String()), "\nweir: ", "\n")[1:])
	}
	b.root.File(system.StartupConfig, 0o600, config)
	return nil
}

// readSettings returns the machine's settings: the defaults, under the file's, under the flags'.
func (r *recipe) readSettings() (m system.Machine, err error) {
	m = system.Default()
	if r.settings != "" {
		text, err := input.Read(r.settings, maxText)
		if err == nil {
			m, err = m.With(r.settings, bytes.NewReader(text))
		}
		if err != nil {
			return m, blame("--settings", err)
		}
	}
	if r.driver != "" {
		m.Driver = r.driver
	}
	if r.port != "" {
		m.Management.Port = r.port
	}
	return m, errors.Join(
		blame("--management-address", parseAll(&m.Management.Addresses, r.addresses, netip.ParsePrefix, "192.0.2.7/24")),
		blame("--management-gateway", parseAll(&m.Management.Gateways, r.gateways, netip.ParseAddr, "192.0.2.1")))
}

// parseAll replaces a list, if there are texts.
func parseAll[T any](list *[]T, texts []string, parse func(string) (T, error), example string) error {
	for i, text := range texts {
		value, err := parse(text)
		if err != nil {
			return fmt.Errorf("%q is not written as %s is", text, example)
		}
		*list = append((*list)[:i], value)
	}
	return nil
}

// addSettings must come after the plugins.
func (b *build) addSettings(m system.Machine) error {
	if err := m.Check(); err != nil {
		return inputError{err}
	}
	if driver := m.DriverPath(); path.IsAbs(driver) && !b.root.HasProgram(driver) {
		return badInput("driver: %q is not sim, switchdev or a plugin of the image; add one with --plugin", m.Driver)
	}
	text, err := yaml.Marshal(m)
	b.root.File(system.BuiltInSettings, 0o644, text)
	return err
}

// addUpgradeKey returns the key that signs this build's upgrade, if there is one.
// With both flags, the upgrade hands the switch over to another key.
func (b *build) addUpgradeKey() (private ed25519.PrivateKey, err error) {
	var public ed25519.PublicKey
	if b.signingKey != "" {
		if private, err = slots.ReadSigningKey(b.signingKey); err != nil {
			return nil, blame("--signing-key", err)
		}
		public = private.Public().(ed25519.PublicKey)
	}
	if b.upgradeKey != "" {
		if public, err = slots.ReadPublicKey(b.upgradeKey); err != nil {
			return nil, blame("--upgrade-key", err)
		}
	}
	if public != nil {
		b.root.File(slots.UpgradeKey, 0o644, slots.MarshalPublicKey(public))
	}
	return private, nil
}

func (b *build) addPlugins() error {
	if b.sysroot != "/" && b.plugins == nil && b.libraries == nil {
		return badInput("--sysroot is for --plugin and --library, and there is neither")
	}
	if _, err := os.ReadDir(b.sysroot); err != nil {
		return blame("--sysroot", err)
	}
	linker := initramfs.Linker{Tree: &b.root, Machine: b.target.Machine, Triplet: b.target.Triplet, Sysroot: b.sysroot}
	if err := linker.Add(b.plugins, b.libraries); err != nil {
		return inputError{err}
	}
	return nil
}

// mounted is where init mounts something, which would hide a file.
var mounted = []string{"/proc", "/sys", "/dev", "/run", "/tmp", path.Dir(system.Log), system.Config}

func (b *build) addFiles() error {
	for _, pair := range b.files {
		from, to, found := strings.Cut(pair, ":/")
		if to = path.Clean("/" + to); !found || to == "/" || strings.HasSuffix(pair, "/") {
			return badInput("--file: expected a file and its path in the image, as sai.profile:/etc/sai.profile, and got %q", pair)
		}
		if strings.HasPrefix(to+"/", system.Modprobe+"/") {
			return badInput("--file: %s is the image's own", system.Modprobe)
		}
		for _, dir := range mounted {
			if strings.HasPrefix(to+"/", dir+"/") {
				return badInput("--file: %s would be hidden by what is mounted on %s", to, dir)
			}
		}
		data, err := input.Read(from, maxFile)
		if err != nil {
			return blame("--file", err)
		}
		permissions := uint64(0o644)
		if info, err := os.Stat(from); err == nil && info.Mode()&0o100 != 0 {
			permissions = 0o755
		}
		b.root.File(to, permissions, data)
	}
	return nil
}
