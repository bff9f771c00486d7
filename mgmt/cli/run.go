package cli

import (
	"errors"
	"fmt"
	"os"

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
	// Both files are made first, so that a bad path does not cost a whole run.
	outputs := outputs{taken: []string{path}}
	defer func() {
		if closing := outputs.close(); closing != nil && (err == nil || errors.Is(err, errFailed)) {
			err = closing
		}
	}()
	var junit *os.File
	if f.junit != "" {
		if junit, err = outputs.create("--junit", f.junit); err != nil {
			return err
		}
	}
	if f.pcap != "" {
		if opts.Capture, err = outputs.create("--pcap", f.pcap); err != nil {
			return err
		}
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
	if err = write(cmd.OutOrStdout()); err == nil && junit != nil {
		err = result.WriteJUnit(junit)
	}
	if err == nil && !result.Passed() {
		err = errFailed
	}
	return err
}

// outputs is the files that a command writes.
type outputs struct {
	taken []string // paths that must not be overwritten
	files []*os.File
}

func (o *outputs) create(flag, path string) (*os.File, error) {
	pos := doc.Pos{File: flag + " " + path}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		for _, other := range o.taken {
			if otherInfo, err := os.Stat(other); err == nil && os.SameFile(info, otherInfo) {
				return nil, doc.Errorf(pos, "", "that would overwrite %s, which this run uses", other)
			}
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, doc.Errorf(pos, "", "cannot write the file: %v", errors.Unwrap(err))
	}
	o.taken, o.files = append(o.taken, path), append(o.files, file)
	return file, nil
}

func (o *outputs) close() (err error) {
	for _, file := range o.files {
		err = errors.Join(err, file.Close())
	}
	return err
}
