//go:build linux

package kernel

import (
	"math"
	"slices"

	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"

	"github.com/weir-nos/weir/sai/units"
)

// The attributes of linux/rtnetlink.h, linux/pkt_sched.h and linux/gen_stats.h.
const (
	tcaDumpInvisible = 10
	tcaOffloaded     = 12

	etsBands, etsStrict, etsQuanta, etsQuantum, etsPriomap, etsBand = 1, 2, 3, 4, 5, 6
	redParameters, redIdleTable, redMaxP, redFlags                  = 1, 2, 3, 4
	tbfParameters, tbfRate64, tbfBurst                              = 1, 4, 6
	statsBasic, statsQueue, statsOwn, statsPackets64                = 1, 3, 4, 8
)

// Handle names a qdisc by its upper half, and one of its classes by the lower.
type Handle uint32

// Root is the parent of a device's first qdisc.
const Root Handle = math.MaxUint32

// Qdisc is a queueing discipline on a device.
type Qdisc struct {
	Handle, Parent Handle
	Discipline     Discipline // nil for a kind that this package does not know
	Offloaded      bool
	Stats          QdiscStats
}

// QdiscStats is a qdisc's counters. Bytes do not include the FCS, and those of 32 bits wrap.
type QdiscStats struct {
	Frames, Bytes      uint64
	Drops, HeldBytes   uint32
	EarlyDrops, Marked uint32 // of RED
}

// Discipline is the settings of one kind of qdisc: [Bands], [RED] or [TBF].
type Discipline interface {
	// Kind is the kernel's name for it.
	Kind() string
	// HeldAs reports whether read is what the kernel shows once it holds these settings.
	HeldAs(read Discipline) bool
	options() []byte
}

// Bands is an ETS qdisc of eight bands. Band 0 is served first, and is class 1.
type Bands struct {
	Strict uint8     // how many bands, from 0, are strict
	Quanta [8]uint32 // in bytes, by band; 0 for a strict one
	BandOf [8]uint8  // by priority
}

// Kind implements [Discipline].
func (Bands) Kind() string { return "ets" }

// HeldAs implements [Discipline].
func (b Bands) HeldAs(read Discipline) bool { return read == b }

func (b Bands) options() []byte {
	var quanta, priomap []byte
	for _, quantum := range b.Quanta[b.Strict:] {
		quanta = append(quanta, attr(etsQuantum, quantum)...)
	}
	if quanta != nil {
		quanta = nest(etsQuanta, quanta)
	}
	for _, band := range b.BandOf {
		priomap = append(priomap, attr(etsBand, band)...)
	}
	return nest(nl.TCA_OPTIONS, attr(etsBands, uint8(len(b.Quanta))), attr(etsStrict, b.Strict), quanta, nest(etsPriomap, priomap))
}

func parseBands(options attrs) Discipline {
	b := Bands{Strict: field[uint8](options, etsStrict)}
	quanta, priomap := options.first(etsQuanta).all(etsQuantum), options.first(etsPriomap).all(etsBand)
	if int(b.Strict)+len(quanta) != len(b.Quanta) || len(priomap) < len(b.BandOf) {
		return nil
	}
	for i, value := range quanta {
		if quantum := unpack[uint32](value); quantum != nil {
			b.Quanta[int(b.Strict)+i] = *quantum
		}
	}
	for i := range b.BandOf {
		copy(b.BandOf[i:i+1], priomap[i])
	}
	return b
}

// RED is a RED qdisc.
type RED struct {
	Limit, Min, Max uint32 // in bytes
	Weight          uint8  // the average moves by 1/2^Weight of the difference
	MaxP            uint32 // see [MaxP]
	Flags           uint32
}

// The bits of [RED.Flags].
const (
	REDMark   = 1 // a chosen ECT packet is marked
	REDNoDrop = 8 // with REDMark, any other chosen packet is queued
)

// MaxP returns a probability in units of 2^-32. It rounds down, because mlxsw
// rounds up to a whole percent; but not to 0, which the kernel takes as unset.
func MaxP(p units.Fraction) uint32 {
	return uint32(max(1, min((int64(p)<<32)/int64(units.Whole), math.MaxUint32)))
}

type redOptions struct { // struct tc_red_qopt
	Limit, Min, Max               uint32
	Weight, Slope, IdleLog, Flags uint8
}

// Kind implements [Discipline].
func (RED) Kind() string { return "red" }

// HeldAs implements [Discipline].
func (r RED) HeldAs(read Discipline) bool { return read == r }

func (r RED) options() []byte {
	// The slope is as tc works it out. MaxP takes its place in the kernel.
	var slope uint8
	for slope < 31 && uint64(r.MaxP)<<slope <= uint64(r.Max-r.Min)<<32 {
		slope++
	}
	idle := [256]uint8{255: 31} // the average is forgotten after 255 µs of idleness
	const allFlags uint32 = 0x0f
	return attr(nl.TCA_OPTIONS,
		attr(redParameters, redOptions{Limit: r.Limit, Min: r.Min, Max: r.Max, Weight: r.Weight, Slope: slope}),
		attr(redIdleTable, idle[:]), attr(redMaxP, r.MaxP), attr(redFlags, r.Flags, allFlags))
}

func parseRED(options attrs) Discipline {
	o := field[redOptions](options, redParameters)
	return RED{o.Limit, o.Min, o.Max, o.Weight, field[uint32](options, redMaxP), field[uint32](options, redFlags) | uint32(o.Flags)}
}

// TBF is a token bucket.
type TBF struct {
	BytesPerSecond uint64
	Burst, Limit   uint32 // in bytes; the kernel does not show Burst
	Overhead       uint16 // bytes charged to each packet beyond its length
	ticks          uint32 // what it shows instead: the burst's time, in 64 ns
}

type rateSpec struct { // struct tc_ratespec
	CellLog, LinkLayer uint8
	Overhead           uint16
	_                  [4]byte
	BytesPerSecond     uint32
}

type tbfOptions struct { // struct tc_tbf_qopt
	Rate, Peak        rateSpec
	Limit, Ticks, MTU uint32
}

// Kind implements [Discipline].
func (TBF) Kind() string { return "tbf" }

// HeldAs implements [Discipline].
func (t TBF) HeldAs(read Discipline) bool {
	r, ok := read.(TBF)
	ticks := (uint64(t.Burst) + uint64(t.Overhead)) * 1e9 / t.BytesPerSecond / 64
	off := int64(int32(r.ticks - uint32(ticks))) // the kernel divides by a reciprocal, and its field wraps
	return ok && r.BytesPerSecond == t.BytesPerSecond && r.Limit == t.Limit && r.Overhead == t.Overhead && max(off, -off) <= 1+int64(ticks>>24)
}

func (t TBF) options() []byte {
	rate := rateSpec{LinkLayer: nl.LINKLAYER_ETHERNET, Overhead: t.Overhead, BytesPerSecond: uint32(min(t.BytesPerSecond, math.MaxUint32))}
	return attr(nl.TCA_OPTIONS, attr(tbfParameters, tbfOptions{Rate: rate, Limit: t.Limit}), attr(tbfRate64, t.BytesPerSecond), attr(tbfBurst, t.Burst))
}

func parseTBF(options attrs) Discipline {
	o := field[tbfOptions](options, tbfParameters)
	return TBF{
		BytesPerSecond: max(uint64(o.Rate.BytesPerSecond), field[uint64](options, tbfRate64)),
		Limit:          o.Limit, Overhead: o.Rate.Overhead, ticks: o.Ticks,
	}
}

type tcMessage struct { // struct tcmsg
	_              uint32
	Device         int32
	Handle, Parent Handle
	Info           uint32
}

// SetQdisc changes a qdisc, or creates it in place of whatever its parent has.
func (c *Conn) SetQdisc(device int, q Qdisc) error {
	body := slices.Concat(pack(tcMessage{Device: int32(device), Handle: q.Handle, Parent: q.Parent}),
		text(nl.TCA_KIND, q.Discipline.Kind()), q.Discipline.options())
	_, err := c.peer(Request{unix.NETLINK_ROUTE, unix.RTM_NEWQDISC, unix.NLM_F_ACK | unix.NLM_F_CREATE | unix.NLM_F_REPLACE, body})
	return err
}

// DeleteQdisc removes a qdisc and all below it.
func (c *Conn) DeleteQdisc(device int, q Qdisc) error {
	body := pack(tcMessage{Device: int32(device), Handle: q.Handle, Parent: q.Parent})
	_, err := c.peer(Request{unix.NETLINK_ROUTE, unix.RTM_DELQDISC, unix.NLM_F_ACK, body})
	return err
}

// Qdiscs returns the qdiscs of every device by its index, with the FIFOs that the kernel adds of itself.
func (c *Conn) Qdiscs() (map[int][]Qdisc, error) {
	replies, err := c.peer(Request{unix.NETLINK_ROUTE, unix.RTM_GETQDISC, unix.NLM_F_DUMP, pack(tcMessage{}, attr(tcaDumpInvisible))})
	all := map[int][]Qdisc{}
	for _, reply := range replies {
		header := unpack[tcMessage](reply)
		if header == nil {
			return nil, errNoReply
		}
		q := parseQdisc(reply[nl.SizeofTcMsg:])
		q.Handle, q.Parent = header.Handle, header.Parent
		all[int(header.Device)] = append(all[int(header.Device)], q)
	}
	return all, err
}

// traffic returns the basic counts among the statistics of a qdisc or an action.
func traffic(stats attrs) (frames, bytes uint64) {
	basic := field[struct {
		Bytes  uint64
		Frames uint32
	}](stats, statsBasic)
	return max(uint64(basic.Frames), field[uint64](stats, statsPackets64)), basic.Bytes
}

func parseQdisc(a attrs) Qdisc {
	stats := a.first(nl.TCA_STATS2)
	queue := field[struct{ Length, HeldBytes, Drops uint32 }](stats, statsQueue)
	q := Qdisc{Offloaded: field[uint8](a, tcaOffloaded) != 0, Stats: QdiscStats{Drops: queue.Drops, HeldBytes: queue.HeldBytes}}
	q.Stats.Frames, q.Stats.Bytes = traffic(stats)
	switch options := a.first(nl.TCA_OPTIONS); a.text(nl.TCA_KIND) {
	case Bands{}.Kind():
		q.Discipline = parseBands(options)
	case TBF{}.Kind():
		q.Discipline = parseTBF(options)
	case RED{}.Kind():
		own := field[struct{ Early, Limit, Other, Marked uint32 }](stats, statsOwn)
		q.Discipline, q.Stats.EarlyDrops, q.Stats.Marked = parseRED(options), own.Early, own.Marked
	}
	return q
}
