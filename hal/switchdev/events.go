//go:build linux

package switchdev

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"syscall"

	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"

	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// events reads the kernel's notices and trapped frames, each on a goroutine of its own.
// What waits for it is bounded by the sockets' buffers.
type events struct {
	notices, packets socket
	log              *slog.Logger
	running          sync.WaitGroup

	mu       sync.Mutex // held while reporting, and guards the rest
	report   func(sai.Event)
	ports    map[int]sai.PortKey // by interface index
	up       map[sai.PortKey]bool
	trapping bool
}

func listen(report func(sai.Event), log *slog.Logger) (e *events, err error) {
	e = &events{report: report, log: log, up: map[sai.PortKey]bool{}}
	if report == nil {
		e.report = func(sai.Event) {}
	}
	e.notices, err = openSocket(unix.AF_NETLINK, unix.NETLINK_ROUTE, func(fd int) error {
		return unix.Bind(fd, &unix.SockaddrNetlink{Family: unix.AF_NETLINK, Groups: unix.RTMGRP_LINK | unix.RTMGRP_NEIGH})
	})
	if err != nil {
		return nil, fmt.Errorf("subscribing to link events: %w", err)
	}
	if e.packets, err = openPacketSocket(); err != nil {
		return nil, errors.Join(fmt.Errorf("opening a packet socket: %w", err), e.notices.Close())
	}
	e.running.Go(func() { e.notices.serve(e.takeNotices) })
	e.running.Go(func() { e.packets.serve(e.takeFrame) })
	return e, nil
}

// close returns after the last event has been reported.
func (e *events) close() {
	if err := errors.Join(e.notices.Close(), e.packets.Close()); err != nil {
		e.log.Warn("closing the event sockets", "error", err)
	}
	e.running.Wait()
}

// watch says which interfaces are ports, and reports how that changes their links.
func (e *events) watch(ports map[int]sai.PortKey) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	old := e.ports
	e.ports = ports
	for _, index := range slices.Sorted(maps.Keys(old)) {
		if ports[index] != old[index] {
			e.setLink(old[index], false)
		}
	}
	for _, index := range slices.Sorted(maps.Keys(ports)) {
		if ports[index] != old[index] {
			if err := e.joinLLDP(index); err != nil {
				return fmt.Errorf("listening for LLDP on %s: %w", ports[index], err)
			}
			e.setLink(ports[index], linkIsUp(index))
		}
	}
	return nil
}

func isUp(flags uint32) bool {
	const both = unix.IFF_UP | unix.IFF_LOWER_UP
	return flags&both == both
}

func linkIsUp(index int) bool {
	link, err := netlink.LinkByIndex(index)
	return err == nil && isUp(link.Attrs().RawFlags)
}

func (e *events) setLink(port sai.PortKey, up bool) {
	if e.up[port] != up {
		e.up[port] = up
		e.report(sai.LinkEvent{Port: port, Up: up})
	}
}

// overflow reports a loss of events, and the state of every link.
func (e *events) overflow() {
	e.report(sai.OverflowEvent{})
	for _, index := range slices.SortedFunc(maps.Keys(e.ports), func(a, b int) int { return cmp.Compare(e.ports[a], e.ports[b]) }) {
		port := e.ports[index]
		e.up[port] = linkIsUp(index)
		e.report(sai.LinkEvent{Port: port, Up: e.up[port]})
	}
}

func (e *events) takeNotices(data []byte, from unix.Sockaddr, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if errors.Is(err, unix.ENOBUFS) {
		// What still waits is older than the states that are about to be read.
		if e.notices.drain() == nil {
			e.overflow()
		}
		return
	}
	if sender, ok := from.(*unix.SockaddrNetlink); !ok || sender.Pid != nl.PidKernel {
		return
	}
	messages, _ := syscall.ParseNetlinkMessage(data)
	for _, m := range messages {
		switch kind := m.Header.Type; {
		case (kind == unix.RTM_NEWLINK || kind == unix.RTM_DELLINK) && len(m.Data) >= unix.SizeofIfInfomsg:
			// A bridge sends notices of its own about its ports, in another family.
			link := nl.DeserializeIfInfomsg(m.Data)
			if port, ok := e.ports[int(link.Index)]; ok && link.Family == unix.AF_UNSPEC {
				e.setLink(port, kind == unix.RTM_NEWLINK && isUp(link.Flags))
			}
		case (kind == unix.RTM_NEWNEIGH || kind == unix.RTM_DELNEIGH) && len(m.Data) >= unix.SizeofNdMsg:
			e.takeFDB(m.Data, kind == unix.RTM_NEWNEIGH)
		}
	}
}

func (e *events) takeFDB(data []byte, present bool) {
	n, err := netlink.NeighDeserialize(data)
	if err != nil || n.Family != unix.AF_BRIDGE || n.Vlan == 0 || len(n.HardwareAddr) != len(units.MAC{}) {
		return
	}
	if port, ok := e.ports[n.LinkIndex]; ok && n.State&(netlink.NUD_PERMANENT|netlink.NUD_NOARP) == 0 {
		e.report(sai.FDBEvent{VLAN: units.VLAN(n.Vlan), MAC: units.MAC(n.HardwareAddr), Port: port, Present: present})
	}
}
