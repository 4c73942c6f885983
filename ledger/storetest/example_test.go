package storetest_test

import (
	"path/filepath"
	"testing"

	"github.com/skillgov/skillgov/ledger"
	"github.com/skillgov/skillgov/ledger/storetest"
)

func ExampleRun() {
	// In your own package, this is func TestStore(t *testing.T).
	_ = func(t *testing.T) {
		dir := t.TempDir()
		storetest.Run(t, func(name string) (ledger.Store, error) {
			return ledger.OpenFileStore(filepath.Join(dir, name))
		})
	}
}
