//go:build !linux

package libsai

import "github.com/weir-nos/weir/sai"

func openNetdev(string) (netdev, error) { return nil, sai.ErrNotSupported }
