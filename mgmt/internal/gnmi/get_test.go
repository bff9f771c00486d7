package gnmi

import (
	"errors"
	"slices"
	"strings"
	"testing"

	gnmipb "github.com/openconfig/gnmi/proto/gnmi"
	"github.com/openconfig/gnmi/proto/gnmi_ext"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
)

const (
	plain  = gnmipb.Encoding_JSON
	ietf   = gnmipb.Encoding_JSON_IETF
	scalar = gnmipb.Encoding_PROTO

	anyData    = gnmipb.GetRequest_ALL
	configData = gnmipb.GetRequest_CONFIG
	stateData  = gnmipb.GetRequest_STATE
)

const leaf = `
hostname: leaf1
wred: {w: {min: 150KB, max: 55%, ecn: true}}
maps: {dscp-to-class: {m: {26: 3, 48: 6}}}
ports:
  all: {mtu: 1500}
  "*2": {cable: 2m}
  eth1: {pfc: {priorities: [3, 4]}, queues: {3: {wred: w}}}
  eth4: {addresses: "2001:db8::1/64", neighbours: {"2001:db8::a": "02:00:00:00:00:0a"}}
`

func TestCapabilities(t *testing.T) {
	resp, err := newRig(t, "").client.Capabilities(t.Context(), &gnmipb.CapabilityRequest{})
	must(t, err)
	equal(t, "version", resp.GetGNMIVersion(), proto.GetExtension(gnmipb.File_github_com_openconfig_gnmi_proto_gnmi_gnmi_proto.Options(), gnmipb.E_GnmiService).(string))
	equal(t, "encodings", resp.GetSupportedEncodings(), []gnmipb.Encoding{plain, ietf, scalar})
	for _, name := range []string{"weir-switch", "weir-state", "openconfig-qos"} {
		if !slices.ContainsFunc(resp.GetSupportedModels(), func(m *gnmipb.ModelData) bool { return m.GetName() == name && m.GetVersion() != "" }) {
			t.Errorf("%s is not in %v", name, resp.GetSupportedModels())
		}
	}
}

func TestGet(t *testing.T) {
	r := newRig(t, leaf)
	r.broadcast(100)
	for _, c := range []struct {
		req  *gnmipb.GetRequest
		want string
	}{
		{getOf(ietf, configData, "/"), `/ {"weir-switch:hostname":"leaf1","weir-switch:wred":[{"name":"w","min":"150000","max":"55%","ecn":true}],` +
			`"weir-switch:maps":{"dscp-to-class":[{"name":"m","dscp":26,"class":3},{"name":"m","dscp":48,"class":6}]},"weir-switch:ports":[` +
			`{"name":"eth1","mtu":"1500","pfc":{"priorities":[3,4]},"queues":[{"queue":3,"wred":"w"}]},{"name":"eth2","mtu":"1500","cable":2000},` +
			`{"name":"eth3","mtu":"1500"},{"name":"eth4","mtu":"1500","addresses":["2001:db8::1/64"],` +
			`"neighbours":[{"address":"2001:db8::a","mac":"02:00:00:00:00:0a"}]}]}`},
		{getOf(plain, anyData, "/ports[name=eth2]"), `/ports[name=eth2] {"name":"eth2","mtu":1500,"cable":2000}`},
		{getOf(ietf, anyData, "weir:/weir-switch:ports[name=eth3]"), `/ports[name=eth3] {"weir-switch:name":"eth3","weir-switch:mtu":"1500"}`},
		{getOf(ietf, anyData, "/ports[name=eth1]/speed", "/lldp/hold", "/lldp"), `/ports[name=eth1]/speed "100000000000"; /lldp/hold 4; /lldp {}`},
		{getOf(scalar, anyData, "/ports[name=eth1]/pfc"),
			`/ports[name=eth1]/pfc/priorities []interface {}([3 4]); /ports[name=eth1]/pfc/asymmetric bool(false)`},
		{getOf(scalar, anyData, "/wred[name=w]/min", "/wred[name=*]/max"), `/wred[name=w]/min uint64(150000); /wred[name=w]/max string(55%)`},
		{getOf(plain, anyData, "/maps/dscp-to-class[dscp=048]/class"), `/maps/dscp-to-class[dscp=48][name=m]/class 6`},
		{getOf(plain, anyData, "/ports/neighbours[address=2001:DB8:0::A]/mac"), `/ports[name=eth4]/neighbours[address=2001:db8::a]/mac "02:00:00:00:00:0a"`},
		{getOf(plain, anyData, "/*/*/wred"), `/ports[name=eth1]/queues[queue=3]/wred "w"`},
		{getOf(plain, anyData, "/.../hostname"), `/hostname "leaf1"; /state/system/hostname "leaf1"`},
		{getOf(plain, configData, "/.../.../hostname/..."), `/hostname "leaf1"`},
		{getOf(plain, gnmipb.GetRequest_OPERATIONAL, "/.../hostname"), `/state/system/hostname "leaf1"`},
		// The frame has 14 bytes of header and 4 of FCS.
		{getOf(ietf, stateData, "/state/ports[name=eth1]/counters/rx-bytes"), `/state/ports[name=eth1]/counters/rx-bytes "118"`},
		{getOf(plain, anyData, "/weir-state:state/ports[name=eth2]/mtu"), `/state/ports[name=eth2]/mtu {"asked":1500,"held":1500}`},
		{getOf(scalar, anyData, "/interfaces/interface[name=eth1]/state/counters/in-octets", "openconfig:/system/state/hostname"),
			`/interfaces/interface[name=eth1]/state/counters/in-octets uint64(118); /system/state/hostname string(leaf1)`},
		{&gnmipb.GetRequest{Path: []*gnmipb.Path{pathOf("/.../hostname")}, UseModels: []*gnmipb.ModelData{{Name: "weir-state"}}}, `/state/system/hostname "leaf1"`},
		{&gnmipb.GetRequest{Prefix: pathOf("/ports[name=eth2]"), Path: []*gnmipb.Path{pathOf("/cable")}}, `/ports[name=eth2]/cable 2000`},
	} {
		equal(t, c.req.String(), strings.Join(r.get(c.req), "; "), c.want)
	}
}

func TestGetLeavesOutAPortThatIsNotCovered(t *testing.T) {
	r := newRig(t, "ports: {eth2: {}}")
	equal(t, "the config", r.config("/"), `{"ports":[{"name":"eth2"}]}`)
}

func TestGetAnswersEachPathAndEchoesTheTarget(t *testing.T) {
	r := newRig(t, leaf)
	req := getOf(plain, anyData, "/hostname", "openconfig:/system/state/hostname")
	req.Prefix = &gnmipb.Path{Target: "tor"}
	resp, err := r.client.Get(t.Context(), req)
	must(t, err)
	var got []string
	for _, n := range resp.GetNotification() {
		if got = append(got, n.GetPrefix().GetTarget()+" "+n.GetPrefix().GetOrigin()); n.GetTimestamp() == 0 {
			t.Error("a notification has no timestamp")
		}
	}
	equal(t, "prefixes", got, []string{"tor ", "tor openconfig"})
}

func TestGetTakesASnapshotOnlyForStateAndOnlyOne(t *testing.T) {
	r := newRig(t, leaf)
	r.get(getOf(plain, configData, "/"))
	r.get(getOf(plain, anyData, "/ports", "/.../ecmp-seed"))
	snapshots, _ := r.counts()
	equal(t, "snapshots for config", snapshots, 0)
	r.get(getOf(plain, anyData, "/state/system", "/state/ports"))
	snapshots, _ = r.counts()
	equal(t, "snapshots for state", snapshots, 1)
}

func TestGetRefuses(t *testing.T) {
	r := newSwitch(t, leaf, portsUpTo(4)...).onSocket(grpc.MaxRecvMsgSize(32 << 20))
	one := func(p *gnmipb.Path) *gnmipb.GetRequest { return &gnmipb.GetRequest{Path: []*gnmipb.Path{p}} }
	get := func(path string) *gnmipb.GetRequest { return one(pathOf(path)) }
	for _, c := range []struct {
		req  *gnmipb.GetRequest
		code codes.Code
		says string
	}{
		{get("/ports[name=eth9]/mtu"), codes.NotFound, "/ports[name=eth9]/mtu"},
		{get("/ports[name=eth1]/description"), codes.NotFound, ""},
		{get("/ports[name=eth1]/pfc/watchdog/action"), codes.NotFound, ""},
		{get("/buffers"), codes.NotFound, ""},
		{getOf(plain, configData, "/state"), codes.NotFound, ""},
		{getOf(plain, stateData, "/ports"), codes.NotFound, ""},
		{get("/ports[name=eth1]/sped"), codes.Unimplemented, `there is no "sped" in /ports[name=eth1]; did you mean "speed"?`},
		{get("/weir-state:hostname"), codes.Unimplemented, ""},
		{get("/Hostname"), codes.Unimplemented, `did you mean "hostname"?`},
		{get("/lldp/interfaces"), codes.Unimplemented, `in the origin "openconfig"`},
		{get("openconfig:/network-instances"), codes.Unimplemented, "not served"},
		{get("cli:/"), codes.Unimplemented, `the origin "cli"`},
		{get("/\x1b[x=y]"), codes.Unimplemented, `/\x1b`},
		{getOf(gnmipb.Encoding_ASCII, anyData, "/"), codes.Unimplemented, "the encoding ASCII is not supported"},
		{&gnmipb.GetRequest{UseModels: []*gnmipb.ModelData{{Name: "weir-switch", Version: "1"}}}, codes.Unimplemented, "the model"},
		{&gnmipb.GetRequest{Extension: []*gnmi_ext.Extension{{}}}, codes.Unimplemented, "extension"},
		{getOf(plain, 9, "/"), codes.InvalidArgument, "the type 9"},
		{get("/ports[id=1]"), codes.InvalidArgument, "ports is keyed by name"},
		{get("/lldp[id=1]"), codes.InvalidArgument, "takes no keys"},
		{get("/*[nope=1]"), codes.InvalidArgument, "no list there has such keys"},
		{get("/ports[name=all]"), codes.InvalidArgument, `"all" is not a port`},
		{get("/ports/queues[queue=8]"), codes.InvalidArgument, "8 is out of range"},
		{get("/ports//mtu"), codes.InvalidArgument, "needs a name"},
		{get(strings.Repeat("/...", 33)), codes.InvalidArgument, "the limit is 32"},
		{get("/" + strings.Repeat("x", 3000)), codes.InvalidArgument, "longer than the limit"},
		{one(&gnmipb.Path{Element: []string{"hostname"}}), codes.InvalidArgument, "deprecated"}, // as old clients do
		{one(&gnmipb.Path{Target: "tor"}), codes.InvalidArgument, "belongs in the prefix"},
		{&gnmipb.GetRequest{Prefix: pathOf("weir:/"), Path: []*gnmipb.Path{pathOf("weir:/")}}, codes.InvalidArgument, "the origin belongs only there"},
		{getOf(plain, anyData, slices.Repeat([]string{"/"}, maxPaths+1)...), codes.ResourceExhausted, "the limit is 4096"},
		{getOf(plain, anyData, slices.Repeat([]string{"/"}, maxPaths)...), codes.ResourceExhausted, "the reply is above the limit"},
		{get("/" + strings.Repeat("x", maxRequest)), codes.ResourceExhausted, "the limit is 4194304"},
	} {
		_, err := r.client.Get(t.Context(), c.req)
		wantStatus(t, c.req, err, c.code, c.says)
	}
	r.locked(func() { r.fault = errors.New("it is stopping") })
	_, err := r.client.Get(t.Context(), get("/state"))
	wantStatus(t, "with no snapshot", err, codes.Unavailable, "it is stopping")
}
