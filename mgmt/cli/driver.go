package cli

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir-nos/weir/hal/plugin"
	"github.com/weir-nos/weir/hal/sim"
	"github.com/weir-nos/weir/hal/switchdev"
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/saitest"
)

func driverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "driver",
		Short: "Check a driver against the conformance suite, or replay its calls",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("expected a command: test or replay")
			}
			return fmt.Errorf("unknown command %q; expected test or replay", args[0])
		},
		Run: func(*cobra.Command, []string) {}, // cobra checks the arguments only of a command that can run
	}
	cmd.AddCommand(driverTestCommand(), driverReplayCommand())
	return cmd
}

// driverFlags says how to open a driver.
type driverFlags struct {
	ports, options []string
	state, sha256  string
}

func (f *driverFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.ports, "port", nil, "give the driver an interface, as `NAME=INTERFACE`; may be repeated")
	flags.StringArrayVar(&f.options, "option", nil, "one of the driver's own settings, as `KEY=VALUE`; may be repeated")
	flags.StringVar(&f.state, "state", "", "the driver's state directory, `DIR` (default a temporary one)")
	flags.StringVar(&f.sha256, "sha256", "", "run a plugin only if its file has this `CHECKSUM`")
}

// with calls use with a way to open a driver, its options, and the checks that it must pass.
func (f *driverFlags) with(cmd *cobra.Command, name string, use func(saitest.Config) error) error {
	if err := refuseEmpty(cmd, "state", "sha256"); err != nil {
		return err
	}
	ports, err := assignments[sai.PortKey]("--port", "NAME=INTERFACE", f.ports)
	if err != nil {
		return err
	}
	settings, err := assignments[string]("--option", "KEY=VALUE", f.options)
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	cfg := saitest.Config{Options: sai.Options{StateDir: f.state, Ports: ports, Settings: settings, Log: log}}
	if err := f.choose(name, &cfg); err != nil {
		return err
	}
	if f.state == "" {
		if cfg.Options.StateDir, err = os.MkdirTemp("", "weir-driver"); err != nil {
			return err
		}
		defer os.RemoveAll(cfg.Options.StateDir)
	} else if err := os.MkdirAll(f.state, 0o700); err != nil {
		return doc.Errorf(doc.Pos{File: "--state " + f.state}, "", "cannot make the directory: %v", errors.Unwrap(err))
	}
	return use(cfg)
}

// choose sets how the driver of a name or a path is opened.
func (f *driverFlags) choose(name string, cfg *saitest.Config) error {
	pos := doc.Pos{File: "--sha256"}
	switch sum, err := hex.DecodeString(f.sha256); {
	case f.sha256 == "":
	case name == "sim" || name == "switchdev":
		return doc.Errorf(pos, "", "%s is built in, and only a plugin has a checksum", name)
	case err != nil || len(sum) != 32:
		return doc.Errorf(pos, "", "%q is not 64 hexadecimal digits", f.sha256)
	}
	switch name {
	case "":
		return doc.Errorf(doc.Pos{}, "", "the driver's name is empty; give sim, switchdev or a plugin's path")
	case "sim":
		rig, err := sim.NewRig(cfg.Options.Settings)
		if err != nil {
			return doc.Errorf(doc.Pos{File: "--option"}, "", "%v", err)
		}
		cfg.Open, cfg.Require = rig.Open, rig.Required()
	case "switchdev":
		if len(f.ports) == 0 && runtime.GOOS == "linux" { // elsewhere, opening it says what is wrong
			return doc.Errorf(doc.Pos{File: "--port"}, "", "switchdev uses only the interfaces that it is given; name each as NAME=INTERFACE")
		}
		cfg.Open = switchdev.Open
	default:
		path, err := filepath.Abs(name)
		if err != nil {
			return err
		}
		cfg.Open = func(ctx context.Context, opts sai.Options) (sai.Driver, error) {
			return plugin.Open(ctx, plugin.Config{Path: path, SHA256: f.sha256}, opts)
		}
	}
	return nil
}

// assignments reads the values of a repeated flag, each of which has the form KEY=VALUE.
func assignments[K ~string](flag, form string, values []string) (map[K]string, error) {
	all := map[K]string{}
	for _, v := range values {
		key, value, _ := strings.Cut(v, "=")
		switch pos := (doc.Pos{File: flag + " " + v}); {
		case key == "" || value == "":
			return nil, doc.Errorf(pos, "", "expected %s", form)
		case all[K(key)] != "":
			return nil, doc.Errorf(pos, "", "%s is given twice", key)
		}
		all[K(key)] = value
	}
	return all, nil
}

type driverTestFlags struct {
	driverFlags
	require, only []string
	record        string
	json          bool
}

func driverTestCommand() *cobra.Command {
	var f driverTestFlags
	cmd := &cobra.Command{
		Use:   "test NAME|PATH",
		Short: "Run the conformance suite on a driver",
		Long: "Test checks that a driver does what its capabilities claim, and refuses the rest. NAME is sim or\n" +
			"switchdev, and anything else is a plugin's path. It needs two ports and a chip that holds nothing.\n" +
			"It reconfigures those ports and takes them down, so they must not be in service.",
		Example: "  weir driver test sim --option chip=tomahawk\n  weir driver test ./my-driver --require wred/ecn --require pfc",
		Args:    exactly("driver"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := refuseEmpty(cmd, "record"); err != nil {
				return err
			}
			return f.with(cmd, args[0], func(cfg saitest.Config) error { return f.run(cmd, args[0], cfg) })
		},
	}
	f.addTo(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.require, "require", nil, "fail if this `CHECK` is unsupported; may be repeated")
	flags.StringArrayVar(&f.only, "only", nil, "run only this `CHECK`, and those under it; may be repeated")
	flags.StringVar(&f.record, "record", "", "write every call and its result to `FILE`, for replay")
	flags.BoolVar(&f.json, "json", false, "print the results as JSON")
	return cmd
}

func (f *driverTestFlags) run(cmd *cobra.Command, name string, cfg saitest.Config) error {
	recording := &output{flag: "--record", path: f.record}
	files := outputs{recording}
	if err := files.open([]string{name}); err != nil {
		return err
	}
	if open := cfg.Open; recording.file != nil {
		cfg.Open = func(ctx context.Context, opts sai.Options) (sai.Driver, error) {
			d, err := open(ctx, opts)
			if err != nil {
				return nil, err
			}
			return saitest.Record(d, recording.file), nil
		}
	}
	if cfg.Only = f.only; len(f.only) > 0 {
		cfg.Require = nil // the driver's own list is for a whole run
	}
	cfg.Require = append(cfg.Require, f.require...)

	report := saitest.Run(cmd.Context(), cfg)
	if report.Err != nil {
		files.abandon()
		return report.Err
	}
	if err := errors.Join(files.close(), f.print(cmd.OutOrStdout(), report)); err != nil {
		return err
	}
	if !report.Passed() {
		return errFailed
	}
	return nil
}

func (f *driverTestFlags) print(w io.Writer, report saitest.Report) error {
	if !f.json {
		return report.WriteTable(w)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Version int  `json:"version"`
		Passed  bool `json:"passed"`
		saitest.Report
	}{1, report.Passed(), report})
}

func driverReplayCommand() *cobra.Command {
	var f driverFlags
	cmd := &cobra.Command{
		Use:   "replay FILE NAME|PATH",
		Short: "Make a recording's calls to a driver, and show the first difference",
		Long: "Replay makes the calls that 'weir driver test --record' wrote, and stops at the first whose\n" +
			"result differs. The chip is left as it is at that point.",
		Example: "  weir driver replay calls.jsonl ./my-driver",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("expected a recording and a driver, and got %d arguments", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.with(cmd, args[1], func(cfg saitest.Config) error { return replayCalls(cmd, args[0], cfg) })
		},
	}
	f.addTo(cmd)
	return cmd
}

func replayCalls(cmd *cobra.Command, path string, cfg saitest.Config) error {
	file, err := os.Open(path)
	if err != nil {
		return doc.Errorf(doc.Pos{File: path}, "", "cannot read the file: %v", errors.Unwrap(err))
	}
	defer file.Close()
	d, err := cfg.Open(cmd.Context(), cfg.Options)
	if err != nil {
		return fmt.Errorf("opening the driver failed: %w", err)
	}
	err = saitest.Replay(cmd.Context(), file, d)
	closing := d.Close()
	if fault, ok := errors.AsType[*saitest.RecordingError](err); ok {
		return doc.Errorf(doc.Pos{File: path, Line: fault.Line}, "", "this is not a recording: %v", fault.Err)
	}
	if diff, ok := errors.AsType[*saitest.Difference](err); ok {
		say(cmd.OutOrStdout(), "", doc.Errorf(doc.Pos{File: path, Line: diff.Line}, "", "%s %s", diff.Call, diff.What))
		return errFailed
	}
	if err := errors.Join(err, closing); err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), "every call gave the recorded result")
	return err
}
