package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/lab"
)

type runFlags struct {
	sets, pcapOn []string
	json         bool
	junit, pcap  string
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run SCENARIO",
		Short: "Run a scenario on the ASIC model",
		Long: "Run boots the scenario's switches on the ASIC model, sends its traffic, checks its\n" +
			"expectations, and says what was marked, paused and dropped, and why.",
		Example: "  weir run examples/incast.yaml\n  weir run examples/incast.yaml --set flows.incast.size=1MB --pcap incast.pcapng",
		Args:    exactly("scenario"),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.sets, "set", nil, "override a value of the scenario, as `PATH=VALUE`")
	flags.BoolVar(&f.json, "json", false, "print every metric as JSON, in place of the summary")
	flags.StringVar(&f.junit, "junit", "", "write the expectations to `FILE` as JUnit XML")
	flags.StringVar(&f.pcap, "pcap", "", "write each frame that a host receives to `FILE`, as pcapng")
	flags.StringArrayVar(&f.pcapOn, "pcap-on", nil, "capture both directions of the link at `SWITCH:PORT` instead")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, path string) (err error) {
	if err := refuseEmpty(cmd, "junit", "pcap"); err != nil {
		return err
	}
	if len(f.pcapOn) > 0 && f.pcap == "" {
		return doc.Errorf(doc.Pos{File: "--pcap-on"}, "", "it needs --pcap FILE to write to")
	}
	l, err := lab.Load(cmd.Context(), path, f.sets...)
	if err != nil {
		return err
	}
	warn(cmd.ErrOrStderr(), l.Warnings())

	var opts lab.Options
	if opts.CaptureOn, err = l.Taps(f.pcapOn...); err != nil {
		return err
	}
	// The files are opened first, so that a bad path does not cost a whole run.
	junit, pcap := &output{flag: "--junit", path: f.junit}, &output{flag: "--pcap", path: f.pcap}
	outputs := outputs{junit, pcap}
	if err := outputs.open(l.Inputs()); err != nil {
		return err
	}
	defer func() {
		if closing := outputs.close(); closing != nil && (err == nil || errors.Is(err, errFailed)) {
			err = closing
		}
	}()
	if pcap.file != nil {
		opts.Capture = pcap.file
	}

	progress := newProgress(cmd.ErrOrStderr())
	opts.Progress = progress.show
	result, err := l.Run(cmd.Context(), opts)
	progress.clear()
	if err != nil {
		return fmt.Errorf("the run stopped: %w", err)
	}

	write := result.WriteSummary
	if f.json {
		write = result.WriteJSON
	}
	if err = write(cmd.OutOrStdout()); err == nil && junit.file != nil {
		err = result.WriteJUnit(junit.file)
	}
	if err == nil && !result.Passed() {
		err = errFailed
	}
	return err
}
