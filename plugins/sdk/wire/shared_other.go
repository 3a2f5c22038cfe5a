//go:build !linux

package wire

const canShare = false

func newLane(s *stream, _ *sharing) lane { return s }
