package main

import (
	"testing"

	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/sdktest"
)

func TestContract(t *testing.T) {
	sdktest.Run(t, func() sdk.Scorer { return &bayes{Smoothing: 0.1} })
}
