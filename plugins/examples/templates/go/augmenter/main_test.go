package main

import (
	"testing"

	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/sdktest"
)

func TestContract(t *testing.T) {
	sdktest.RunAugmenter(t, func() sdk.Augmenter { return &blend{Reach: 0.2} })
}
