package scenario

import "strconv"

// generator builds a standard network. Its numbers count from 0, and the names that it gives from 1.
type generator struct {
	*loader
	at         value
	switchKind *switchKind
	hostKind   *hostKind
	linkKind   *linkKind
}

func (l *loader) readTopology(v value) {
	o := v.object(append([]string{"fat-tree", "leaf-spine", "switch", "host"}, linkKindKeys...)...)
	shape, at := o.oneOf("fat-tree", "leaf-spine")
	if shape == "" {
		o.refuse("the shape is missing; write fat-tree: {k: 4} or leaf-spine: {leaves: 4, spines: 2, hosts-per-leaf: 8}")
	}
	g := generator{l, at, l.readSwitchKind(o.get("switch")), readHostKind(o.get("host")), readLinkKind(o)}
	if shape == "fat-tree" {
		g.fatTree()
	} else {
		g.leafSpine()
	}
}

// fatTree builds the three tiers of Al-Fares et al., SIGCOMM 2008: k pods, each
// of k/2 edge and k/2 aggregation switches, under (k/2)² core switches.
func (g *generator) fatTree() {
	const maxK = 64 // which makes maxHosts
	var k int
	size := g.at.object("k").need("k", "4")
	if readCount(size, &k, 2, maxK); k%2 != 0 {
		size.refuse("%d is odd; k is the number of ports on each switch, of which half lead up", k)
	}
	half := k / 2
	edge, agg, core := g.tier("edge", k*half), g.tier("agg", k*half), g.tier("core", half*half)
	g.attachHosts(edge, k*half, half)
	for i := range k * half {
		pod, place := i/half, i%half
		for up := range half {
			g.link(port(edge+i, half+up), port(agg+pod*half+up, place))
		}
	}
	for i := range k * half {
		pod, place := i/half, i%half
		for up := range half {
			g.link(port(agg+i, half+up), port(core+place*half+up, pod))
		}
	}
}

func (g *generator) leafSpine() {
	var leaves, spines, perLeaf int
	o := g.at.object("leaves", "spines", "hosts-per-leaf")
	readCount(o.need("leaves", "4"), &leaves, 1, maxSwitches)
	readCount(o.need("spines", "2"), &spines, 1, maxSwitches)
	readCount(o.need("hosts-per-leaf", "8"), &perLeaf, 1, maxHosts)
	leaf, spine := g.tier("leaf", leaves), g.tier("spine", spines)
	g.attachHosts(leaf, leaves, perLeaf)
	for i := range leaves {
		for up := range spines {
			g.link(port(leaf+i, perLeaf+up), port(spine+up, i))
		}
	}
}

// tier adds n switches, and returns the index of the first.
func (g *generator) tier(stem string, n int) int {
	first := len(g.Switches)
	for i := range n {
		g.addSwitch(g.at, stem+strconv.Itoa(i+1), g.switchKind)
	}
	return first
}

// attachHosts puts hosts on the first ports of n switches.
func (g *generator) attachHosts(first, n, perSwitch int) {
	for i := range n * perSwitch {
		g.addHost(g.at, "h"+strconv.Itoa(i+1), g.hostKind)
		g.link(port(first+i/perSwitch, i%perSwitch), endpoint{node: node{true, i}})
	}
}

func (g *generator) link(a, b endpoint) { g.addLink(g.at, a, b, g.linkKind) }

func port(sw, n int) endpoint { return endpoint{node{index: sw}, "eth" + strconv.Itoa(n+1)} }
