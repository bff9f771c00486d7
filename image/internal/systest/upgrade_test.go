//go:build system && linux

package systest_test

import (
	"crypto/ed25519"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/weir-nos/weir/image/internal/disk"
	"github.com/weir-nos/weir/image/internal/imagetest"
	"github.com/weir-nos/weir/internal/slots"
)

// buildUpgrade returns a payload of the owner's.
func (r *rig) buildUpgrade(version string, flags ...string) string {
	r.t.Helper()
	out := filepath.Join(r.dir, version)
	imagetest.Must(r.t, buildImage(out, append(append(ownersFlags(), "--only", "upgrade", "--version", version), flags...)...))
	return string(imagetest.Read(r.t, filepath.Join(out, "weir.upgrade")))
}

// panicking returns a payload whose kernel finds no init, which weir-image would not build.
func (r *rig) panicking(key ed25519.PrivateKey) string {
	r.t.Helper()
	path := filepath.Join(r.dir, "panicking")
	system := disk.System{Arch: "amd64", Version: "panics", Kernel: imagetest.Read(r.t, shared("dist/vmlinuz")), Initramfs: make([]byte, 512)}
	imagetest.Must(r.t, disk.WriteUpgrade(path, system, key))
	return string(imagetest.Read(r.t, path))
}

func TestUpgradesUnderUEFI(t *testing.T) {
	begin(t, "e2fsck", "dumpe2fs")
	r := newRig(t)
	owner, err := slots.ReadSigningKey(shared("owner.pem"))
	imagetest.Must(t, err)
	good := r.buildUpgrade("second")
	neverReady := r.buildUpgrade("stuck", "--settings", write(t, r.dir, "stuck.yaml", "options: {unknown: setting}\ntrial: 10s\n"))
	upgrade := func(payload string) {
		t.Helper()
		r.feed(payload, "weir upgrade -")
		r.Type("reboot\n")
	}
	status := func(lines ...string) {
		t.Helper()
		imagetest.Shows(t, r.ssh("weir upgrade --status"), lines...)
		r.runs(1, "beside "+lines[0])
	}

	r.powerOn("--disk", r.disk, "--port=none")
	imagetest.Shows(t, r.awaitBoot(), "loading slot a")
	r.apply(generation(1))
	_, err = r.trySSH(operator(), r.panicking(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))), "weir upgrade -")
	imagetest.Shows(t, fmt.Sprint(err), "exit status 2", "sign")
	status("b - no no empty", "a first yes yes good")

	upgrade(good)
	imagetest.Shows(t, r.awaitBoot(), "loading slot b")
	r.Await("weir: the upgrade in slot b is kept")
	status("a first no no previous", "b second yes yes good")
	r.noComplaint()

	upgrade(neverReady)
	imagetest.Shows(t, r.awaitBoot(), "loading slot a", "the upgrade in slot a has failed, because it was not ready in 10s", "loading slot b")
	status("a stuck no no failed its trial", "b second yes yes good")

	upgrade(r.panicking(owner))
	imagetest.Shows(t, r.awaitBoot(), "loading slot a", "Kernel panic", "loading slot b")
	status("a panics no no failed its trial", "b second yes yes good")
	r.Type("poweroff\n")
	r.awaitCleanStop()
}

func TestTheArm64DiskUnderUEFI(t *testing.T) {
	begin(t, "qemu-system-aarch64")
	r := newRig(t)
	dist := filepath.Join(r.dir, "arm64")
	imagetest.Must(t, buildImage(dist, append(ownersFlags(), "--arch", "arm64", "--only", "vmlinuz,disk", "--version", "arm")...))
	r.powerOn("--dir", dist, "--port=none")
	imagetest.Shows(t, r.awaitBoot(), "loading slot a")
	imagetest.Shows(t, r.ssh("uname -m; weir upgrade --status"), "aarch64", "a arm yes yes good")
	r.noComplaint()
}
