package host

import "github.com/weir-nos/weir/internal/random"

// discardPort is where TCP, QCN and raw flows go: RFC 863's service, which throws data away.
const discardPort = 9

// A portRange is where a transport draws its source ports from.
type portRange struct{ first, count uint16 }

// RoCEv2 uses all the dynamic ports. The others keep above every port that
// Wireshark would decode as some application's, and apart from each other, so
// that a raw segment never belongs to a connection.
var (
	rocePorts = portRange{0xc000, 0x4000}
	rawPorts  = portRange{0xf000, 0x800}
	tcpPorts  = portRange{0xf800, 0x800}
)

func (r portRange) draw(s *random.Stream) uint16 { return r.first + uint16(s.Below(uint32(r.count))) }
