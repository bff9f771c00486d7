package sonic_test

import (
	"fmt"
	"testing"

	"github.com/weir-nos/weir/mgmt/internal/importer/sonic"
)

// watchdogFile has E1's PFC_WD on line 1, its PORT_QOS_MAP on line 2, and GLOBAL on line 3.
func watchdogFile(watchdog, qos, global string) []string {
	return []string{fmt.Sprintf(`{"PFC_WD": {"E1": {%s}},
		"PORT_QOS_MAP": {"E1": {%s}},
		"PFC_WD": {"GLOBAL": {%s}}}`, watchdog, qos, global)}
}

func TestWatchdog(t *testing.T) {
	const (
		timers   = `"detection_time": "400", "restoration_time": "300"`
		lossless = `"pfc_enable": "3,4"`
		poll     = `"POLL_INTERVAL": "300"`
	)
	want := func(watchdog, global string) map[string]string {
		return map[string]string{"ports E1 pfc watchdog": watchdog, "watchdog": global}
	}
	run(t, map[string]example{
		"every field": {
			watchdogFile(`"action": "Forward", "pfc_stat_history": "enable", `+timers, lossless+`, "pfcwd_sw_enable": "4"`, poll+`, "BIG_RED_SWITCH": "enable"`),
			want("{action: forward, detection: 400ms, restoration: 300ms, priorities: [4]}", "{poll: 300ms}"),
			[]string{
				"a:1 mapped PFC_WD|E1 action", "a:1 unsupported PFC_WD|E1 pfc_stat_history", "a:2 mapped PORT_QOS_MAP|E1 pfcwd_sw_enable: priorities: [4]",
				"a:3 mapped PFC_WD|GLOBAL POLL_INTERVAL: poll: 300ms", "a:3 unsupported PFC_WD|GLOBAL BIG_RED_SWITCH",
			},
		},
		"no list of priorities": {watchdogFile(timers, lossless, ""), want("{detection: 400ms, restoration: 300ms}", "-"), nil},
		"an asymmetric port": {
			append(watchdogFile(timers, lossless, ""), `{"PORT": {"E1": {"pfc_asym": "on"}}}`),
			want("{detection: 400ms, restoration: 300ms, priorities: [3, 4]}", "-"), nil,
		},
		"a global list": {
			append(watchdogFile(timers, lossless, ""), `{"PORT_QOS_MAP": {"global": {"pfcwd_sw_enable": "3"}}}`),
			map[string]string{"ports E1 pfc watchdog priorities": "[3]", "ports all": "{}"},
			[]string{"b:1 mapped PORT_QOS_MAP|global pfcwd_sw_enable"},
		},
		"an empty list": {
			watchdogFile(timers, lossless+`, "pfcwd_sw_enable": ""`, poll), want("-", "-"),
			[]string{
				"a:1 mapped PFC_WD|E1 detection_time: a port with an empty pfcwd_sw_enable has no watchdog",
				"a:2 mapped PORT_QOS_MAP|E1 pfcwd_sw_enable", "a:3 mapped PFC_WD|GLOBAL POLL_INTERVAL: no port has a watchdog",
			},
		},
		"no entry": {
			[]string{`{"PORT_QOS_MAP": {"E1": {"pfcwd_sw_enable": "3"}}, "DEVICE_METADATA": {"localhost": {"default_pfcwd_status": "enable"}}}`},
			want("-", "-"),
			[]string{
				"a:1 mapped PORT_QOS_MAP|E1 pfcwd_sw_enable: a port without a PFC_WD entry has no watchdog, as on SONiC",
				"a:1 mapped DEVICE_METADATA|localhost default_pfcwd_status: it only says whether SONiC writes PFC_WD",
			},
		},
		"no detection time": {
			watchdogFile(`"action": "drop"`, lossless, ""), want("-", "-"),
			[]string{"a:1 mapped PFC_WD|E1 action: a port without a detection_time has no watchdog"},
		},
		"no restoration time": {
			watchdogFile(`"detection_time": "400"`, lossless, poll), want("{detection: 400ms}", "{poll: 200ms}"),
			[]string{"a:1 approximated PFC_WD|E1 detection_time: no restoration_time is given, so 200ms is assumed"},
		},
		"a poll above another port's timer": {
			append(watchdogFile(timers, lossless, poll), `{"PFC_WD": {"E0,E2": {"detection_time": 100, "restoration_time": 900}}}`),
			map[string]string{"watchdog": "{poll: 100ms}", "ports E2 pfc watchdog detection": "100ms"},
			[]string{"a:3 approximated PFC_WD|GLOBAL POLL_INTERVAL: 300ms is cut to the shortest detection or restoration time; poll: 100ms"},
		},
	})
}

func TestWatchdogFaults(t *testing.T) {
	for want, files := range map[string][]string{
		`a:1: PFC_WD|E1 action: "dorp" is not known; expected one of drop, forward, alert`: watchdogFile(`"action": "dorp"`, "", ""),
		`a:1: PFC_WD|E1 detection_time: "0" is not a whole number from 1 to 60000`:         watchdogFile(`"detection_time": "0"`, "", ""),
		`a:2: PORT_QOS_MAP|E1 pfcwd_sw_enable: "8" is not a whole number from 0 to 7`:      watchdogFile("", `"pfcwd_sw_enable": "3,8"`, ""),
		`a:3: PFC_WD|GLOBAL POLL_INTERVAL: "1s" is not a whole number from 1 to 60000`:     watchdogFile("", "", `"POLL_INTERVAL": "1s"`),
	} {
		if _, err := sonic.Import(save(t, files...)); fmt.Sprint(err) != want {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}
