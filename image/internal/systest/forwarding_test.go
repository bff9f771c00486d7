//go:build system && linux

package systest_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/weir-nos/weir/image/internal/imagetest"
	"github.com/weir-nos/weir/internal/netnstest"
)

// TestASwitchBetweenHosts boots as a first user does, without a disk of its own.
func TestASwitchBetweenHosts(t *testing.T) {
	begin(t, "iperf3", "nstat", "ss", "ping", "snmpget", "lldpd", "lldpcli", "unshare")
	r := newRig(t)
	before := sha256.Sum256(imagetest.Read(t, shared("dist/weir.img")))
	r.powerOn("--direct", r.tap("tap1"), r.tap("tap2"), "--port=none", "--forward=udp:1161:161")
	r.awaitBoot()
	r.checkConsole()
	h1, h2 := r.host("tap1", "10.0.0.1/24"), r.host("tap2", "10.0.0.2/24")
	r.apply(`
hostname: leaf1
lldp: {interval: 1s, hold: 10}
management: {snmp: {listen: "0.0.0.0:161", community: test}}
wred: {tcp: {min: 6KB, max: 60KB, ecn: true}}
ports: {eth2: {speed: 10M, queues: {0: {wred: tcp}}}}
`)
	r.awaitPing(h1, "10.0.0.2")
	if r.port("ports", "eth3").Up {
		t.Error("a port with nothing plugged in is up")
	}
	r.checkMarking(h1, h2)
	r.checkLLDPD(h1)
	r.checkIsolation()
	r.noComplaint()
	if r.Cut(); sha256.Sum256(imagetest.Read(t, shared("dist/weir.img"))) != before {
		t.Error("weir.img has changed")
	}
}

// checkConsole types as a terminal does, where Enter is a carriage return.
func (r *rig) checkConsole() {
	imagetest.Shows(r.t, r.Run("weir show system"), "Hostname fresh")
	r.Type("ping 127.0.0.1\r")
	r.Await("bytes from")
	r.Type("\x03")
	r.Await("$ ")
	r.Type("echo $((6*7))th\r")
	r.Await("42th")
}

func (r *rig) checkMarking(sender, receiver *netnstest.Namespace) {
	count := func() int {
		var out struct {
			Kernel struct {
				CE int `json:"IpExtInCEPkts"`
			}
		}
		imagetest.Must(r.t, json.Unmarshal([]byte(receiver.Run("nstat", "--ignore", "--noupdate", "--zeros", "--json", "IpExtInCEPkts")), &out))
		return out.Kernel.CE
	}
	sender.Sysctl("net/ipv4/tcp_ecn", "1")
	receiver.Sysctl("net/ipv4/tcp_ecn", "1")
	server := receiver.Start("iperf3", "--server", "--forceflush")
	eventually(r.t, "iperf3 to listen", func() bool { return strings.Contains(server.Output(), "listening") })
	client := sender.Start("iperf3", "--client", "10.0.0.2", "--congestion", "cubic", "--time", "300")
	eventually(r.t, "CE at the receiver", func() bool { return count() >= 5 })
	imagetest.Must(r.t, client.Kill())
	eventually(r.t, "the switch and the receiver to agree on the marks", func() bool { return r.port("ecn", "eth2").Queues[0].Marked == count() })
	r.t.Logf("the receiver counted %d packets with CE", count())
}

// checkLLDPD runs lldpd with a /run and processes of its own, so that it meets no daemon of this machine's.
func (r *rig) checkLLDPD(host *netnstest.Namespace) {
	const script = `mount -t tmpfs -o mode=755 tmpfs /run || exit
		hostname server1
		lldpd -d -I eth0 -O /dev/null &
		for i in $(seq 600); do lldpcli -f keyvalue show neighbors; sleep 1; done`
	lldpd := host.Start("unshare", "--mount", "--uts", "--pid", "--kill-child", "sh", "-c", script)
	defer lldpd.Kill() //nolint:errcheck // unshare ignores SIGTERM, and may have ended
	eventually(r.t, "each to see the other", func() bool {
		seen := lldpd.Output()
		return strings.Contains(seen, "chassis.name=leaf1") && strings.Contains(seen, "port.ifname=eth1") && len(r.port("lldp", "eth1").LLDP.Neighbours) == 1
	})
}

func (r *rig) checkIsolation() {
	const sysName = "1.3.6.1.2.1.1.5.0"
	imagetest.Shows(r.t, r.outside.Run("snmpget", "-v2c", "-ctest", "-t10", "127.0.0.1:1161", sysName), "leaf1")
	listeners := r.outside.Run("ss", "--listening", "--tcp", "--udp", "--numeric", "--no-header")
	if imagetest.Shows(r.t, listeners, "127.0.0.1:2222", "127.0.0.1:1161"); strings.Count(listeners, "\n") != 2 {
		r.t.Errorf("more listens than was asked for:\n%s", listeners)
	}

	var listener net.Listener
	r.outside.Do(func() (err error) {
		listener, err = net.Listen("tcp", "127.0.0.1:8080")
		return err
	})
	defer listener.Close()
	go http.Serve(listener, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { //nolint:errcheck // it ends with the listener
		r.t.Error("the guest has reached a listener outside")
	}))
	// Unless it is restricted, QEMU's user network leads 10.0.2.2 to the loopback of its namespace.
	_, err := r.trySSH(operator(), "", "wget -O /tmp/page http://10.0.2.2:8080/")
	imagetest.Shows(r.t, fmt.Sprint(err), "connection refused")
}

func TestTwoSwitchesOnOneLink(t *testing.T) {
	begin(t)
	dir, err := os.MkdirTemp("", "weir") //nolint:usetesting // a socket's path must be short
	imagetest.Must(t, err)
	t.Cleanup(func() { imagetest.Must(t, os.RemoveAll(dir)) })
	left, right, cable := newRig(t), newRig(t), "--port=socket:"+filepath.Join(dir, "cable")
	awaitDefense := func(r *rig, mode string) {
		t.Helper()
		eventually(t, mode, func() bool { return r.port("cn", "eth1").CN[0].Mode == mode })
	}
	left.powerOn("--direct", "--name=left", cable)
	left.awaitBoot()
	awaitDefense(left, "edge")
	right.powerOn("--direct", "--name=right", cable)
	right.awaitBoot()
	awaitDefense(left, "interior-ready")
	awaitDefense(right, "interior-ready")

	// A machine that hangs keeps its link up, so only the LLDP timers can tell.
	imagetest.Must(t, right.Signal(syscall.SIGSTOP))
	awaitDefense(left, "edge")
	if !left.port("ports", "eth1").Up {
		t.Error("the link is down")
	}
	imagetest.Must(t, right.Signal(syscall.SIGCONT))
	awaitDefense(left, "interior-ready")

	right.Cut()
	awaitDefense(left, "edge")
	eventually(t, "the link to go down", func() bool { return !left.port("ports", "eth1").Up })
	left.noComplaint()
}

func TestASAILibraryAsTheDriver(t *testing.T) {
	begin(t, "debugfs")
	r := newRig(t)
	r.provision("driver: weir-libsai\noptions: {library: /usr/lib/libsai.so}\n")
	r.powerOn("--direct", "--disk", r.disk)
	r.awaitBoot()
	// The mock has four ports, and the guest has no NIC for any.
	imagetest.Shows(t, r.ssh("weir show ports --all"), "eth1", "eth4")
	imagetest.Shows(t, r.ssh("cat /proc/[0-9]*/maps 2>/dev/null; true"), "/usr/lib/libsai.so", "/usr/lib/libc.so")
	r.noComplaint()
}
