// Package daemon is weir serve: it runs an agent in real time, stores its
// config, and puts the management plane in front of it.
//
// One goroutine, the loop, owns the agent. Everything else hands it short jobs
// and works on copies, so no client, disk or log can hold it up; and while it
// waits for the driver, it goes on running LLDP.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"google.golang.org/grpc"

	"github.com/weir-nos/weir/mgmt/internal/agent"
	"github.com/weir-nos/weir/mgmt/internal/control"
	"github.com/weir-nos/weir/mgmt/internal/gnmi"
	"github.com/weir-nos/weir/mgmt/internal/store"
	"github.com/weir-nos/weir/mgmt/internal/transaction"
	"github.com/weir-nos/weir/sai"
)

// Options is how to run a switch.
type Options struct {
	Open sai.OpenFunc
	// Ports and Settings are the driver's.
	Ports           map[sai.PortKey]string
	Settings        map[string]string
	Driver, Version string // for people

	State  string // a directory, which is made if need be
	Socket string
	// Config is the file to start with while nothing is stored. With none, that is the empty config.
	Config string
	// FallBack has a config that cannot be loaded give way to the last that can, instead of ending the run.
	FallBack bool
	// Notify, unless "", is a service manager's socket, which is told as sd_notify(3) describes
	// when the switch is ready, and then twice in each Watchdog that it is alive.
	Notify   string
	Watchdog time.Duration

	Log io.Writer
}

// daemon is one run.
type daemon struct {
	Options
	life    context.Context // ends when the daemon is to stop
	booted  chan struct{}
	started time.Time
	journal *journal
	log     *slog.Logger

	loop     *loop
	services services
	reports  reports
	macs     *macTable

	committing turn // guards these three and services, but any goroutine may ask configs what is running
	store      *store.Store
	expiry     *time.Timer
	configs    *transaction.Manager
}

// grace is how long work that is under way may go on once the daemon is told to stop.
const grace = 5 * time.Second

// Run runs a switch until ctx ends. It leaves the chip as it is, and says no
// goodbye over LLDP, so that a restart on hardware disturbs nothing.
func Run(ctx context.Context, opts Options) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	d := &daemon{
		Options: opts, life: ctx, booted: make(chan struct{}), started: time.Now(), journal: newJournal(opts.Log),
		committing: newTurn(), reports: reports{turn: newTurn()}, macs: newMACTable(),
	}
	defer d.journal.close()
	d.log, d.services.daemon = slog.New(slog.NewTextHandler(d.journal, nil)), d

	lock, err := lockState(d.State)
	if err != nil {
		return err
	}
	defer lock.Close()
	if d.store, err = store.Open(filepath.Join(d.State, "config")); err != nil {
		return fmt.Errorf("cannot open the stored configs: %w", err)
	}
	d.configs = transaction.New(target{d}, d.store, d.log, time.Now)
	socket, err := listen(d.Socket)
	if err != nil {
		return err
	}
	defer socket.Close()

	work, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, abandon) })()
	if d.loop, err = d.openLoop(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.loop.driver.Close()) }()
	wereUp := d.restore()
	defer d.loop.start(work)()
	defer d.services.stop()
	if err := d.configs.Boot(d.Config, d.FallBack); err != nil {
		stop()
		return err
	}
	close(d.booted)
	defer time.AfterFunc(agent.LinkPatience, func() { d.loop.inbox.presume(wereUp, false) }).Stop()

	server := gnmi.NewServer(d, grpc.MaxRecvMsgSize(control.MaxRequest))
	control.Register(server, d.handlers()...)
	var background sync.WaitGroup
	background.Go(func() { _ = server.Serve(socket) }) // it ends only when it is stopped
	background.Go(func() { d.keepSaved(ctx) })
	background.Go(func() { d.services.retry(ctx) })
	d.log.Info("ready", "version", d.Version, "driver", d.Driver, "ports", len(d.configs.Running().Config.Ports), "socket", d.Socket)
	background.Go(func() { d.notify(ctx) })

	<-ctx.Done()
	d.log.Info("stopping")
	_ = d.committing.take(context.Background()) // for good
	d.stopExpiry()
	drain(server)
	background.Wait()
	return nil
}

// lockState makes the state directory, and keeps other daemons out of it until the result is closed.
func lockState(path string) (*os.File, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the state directory, which --state names: %w", err)
	}
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("another weir serve is using %s: %w", path, err), dir.Close())
	}
	return dir, nil
}

// drain stops a server, but lets the answer to a last commit get out first.
func drain(server *grpc.Server) {
	defer time.AfterFunc(500*time.Millisecond, server.Stop).Stop()
	server.GracefulStop()
}

// now is the agent's time.
func (d *daemon) now() time.Duration { return time.Since(d.started) }
