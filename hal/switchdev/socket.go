//go:build linux

package switchdev

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// socket is a raw socket whose reader wakes when it is closed.
type socket struct{ *os.File }

func openSocket(family, protocol int, setUp func(fd int) error) (socket, error) {
	fd, err := unix.Socket(family, unix.SOCK_RAW|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, protocol)
	if err != nil {
		return socket{}, err
	}
	if err := setUp(fd); err != nil {
		return socket{}, errors.Join(err, unix.Close(fd))
	}
	return socket{os.NewFile(uintptr(fd), "socket")}, nil
}

// do calls f with the socket's descriptor.
func (s socket) do(f func(fd int) error) (failed error) {
	conn, err := s.SyscallConn()
	if err == nil {
		err = conn.Control(func(fd uintptr) { failed = f(int(fd)) })
	}
	return errors.Join(err, failed)
}

// serve passes each datagram, or the error in its place, to take until the socket is closed.
// The data is valid only during the call.
func (s socket) serve(take func(data []byte, from unix.Sockaddr, err error)) {
	conn, closed := s.SyscallConn()
	buffer := make([]byte, 64<<10)
	for closed == nil {
		var (
			n    int
			from unix.Sockaddr
			err  error
		)
		if closed = conn.Read(func(fd uintptr) bool {
			n, from, err = unix.Recvfrom(int(fd), buffer, 0)
			return !errors.Is(err, unix.EAGAIN)
		}); closed == nil {
			take(buffer[:max(n, 0)], from, err)
		}
	}
}

// drain throws away the datagrams that are waiting.
func (s socket) drain() error {
	return s.do(func(fd int) error {
		for {
			if _, _, err := unix.Recvfrom(fd, nil, 0); errors.Is(err, unix.EAGAIN) {
				return nil
			} else if err != nil && !errors.Is(err, unix.ENOBUFS) {
				return err
			}
		}
	})
}
