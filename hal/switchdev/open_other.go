//go:build !linux

package switchdev

import (
	"context"
	"fmt"

	"github.com/weir-nos/weir/sai"
)

// Open fails with [sai.ErrNotSupported], since this is not Linux.
func Open(context.Context, sai.Options) (sai.Driver, error) {
	return nil, fmt.Errorf("%w: switchdev needs Linux", sai.ErrNotSupported)
}
