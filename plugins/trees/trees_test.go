package trees_test

import (
	"testing"

	"github.com/fraudd/fraudd/plugins/sdk"
	"github.com/fraudd/fraudd/plugins/sdk/sdktest"
	"github.com/fraudd/fraudd/plugins/trees"
)

func TestContract(t *testing.T) { sdktest.Run(t, func() sdk.Scorer { return trees.New() }) }
