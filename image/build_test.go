package image_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"os"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/weir-nos/weir/image"
	"github.com/weir-nos/weir/internal/testenv"
)

// keyPair returns the two files that ssh-keygen would write.
func keyPair(t *testing.T) (private, public string) {
	t.Helper()
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	block, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		t.Fatal(err)
	}
	signer, err := ssh.NewSignerFromKey(key)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(block)), string(ssh.MarshalAuthorizedKey(signer.PublicKey()))
}

// inDirectoryWith moves the test to a new directory with these files.
func inDirectoryWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestBuildRefusesBeforeItWrites(t *testing.T) {
	private, public := keyPair(t)
	inDirectoryWith(t, map[string]string{
		"id": private, "id.pub": public, "second.pub": public + "ssh-ed25519 AAAA\n", "forced.pub": `command="ls" ` + public, "empty": "",
		"bad.yaml": "hostname: a\nprots: {}\n", "slow.yaml": "watchdog: 1s\n", "vendor.yaml": "driver: vendor\n", "text.deb": "text",
		"chip.yaml": "chip: tomahwk\n",
	})
	source := " --checkout " + testenv.Root()
	for args, says := range map[string]string{
		"extra":                                  "unknown command",
		"--arch mips":                            "neither amd64 nor arm64",
		"--config=":                              "--config: the value is empty",
		"--ssh-key=":                             "--ssh-key: the value is empty",
		"--only=":                                "--only: the value is empty",
		"--only iso":                             `"iso" is not one of vmlinuz,`,
		"--only onie --arch arm64":               "only for amd64",
		"--only upgrade":                         "needs --signing-key",
		"--only onie --grub empty":               "--grub is for the disk",
		"--out empty":                            "is not a directory",
		"--version a/b":                          "--version: ",
		"--config bad.yaml":                      "weir-image: bad.yaml:2",
		"--config absent":                        "no such file",
		"--config .":                             "not a regular file",
		"--settings slow.yaml":                   "slow.yaml: watchdog",
		"--settings vendor.yaml":                 `"vendor" is not sim, switchdev or a plugin of the image`,
		"--driver /etc/weir":                     "is not sim, switchdev or a plugin of the image",
		"--management-address 192.0.2.7":         "as 192.0.2.7/24 is",
		"--management-gateway 192.0.2.1":         "not another host in a subnet",
		"--ssh-key id":                           "holds a private key",
		"--ssh-key second.pub":                   "second.pub:2: it is not a public key",
		"--ssh-key forced.pub":                   `the option "command"`,
		"--ssh-key empty":                        "holds no key",
		"--signing-key id.pub":                   "--signing-key: ",
		"--upgrade-key id":                       "--upgrade-key: ",
		"--plugin bad.yaml":                      "not an ELF file",
		"--sysroot .":                            "there is neither",
		"--file empty":                           "expected a file and its path",
		"--file empty:/sbin/modprobe":            "is the image's own",
		"--settings chip.yaml":                   `chip.yaml: chip: "tomahwk" is not`,
		"--file empty:/etc/../config/a":          "mounted on /config",
		"--ssh-key id.pub --signing-key id":      "needs Go and Weir's source",
		"--kernel absent" + source:               "no such file",
		"--kernel ." + source:                    "expected one boot/vmlinuz-RELEASE",
		"--kernel empty" + source:                "give its modules with --modules",
		"--kernel empty --modules ." + source:    "not a Linux kernel",
		"--kernel text.deb --modules ." + source: "a package has its modules",
	} {
		var said strings.Builder
		if status := image.Main(strings.Fields("build "+args), &said, &said); status != 2 || !strings.Contains(said.String(), says) {
			t.Errorf("%s: exit %d with %q; want 2 and %q", args, status, &said, says)
		}
		if _, err := os.Stat("dist"); err == nil {
			t.Fatalf("%s made dist", args)
		}
	}
}

func TestACommandIsNeeded(t *testing.T) {
	for _, args := range [][]string{nil, {"biuld"}} {
		var said strings.Builder
		if status := image.Main(args, &said, &said); status != 2 || !strings.Contains(said.String(), "build") {
			t.Errorf("%q: exit %d with %q", args, status, &said)
		}
	}
}
