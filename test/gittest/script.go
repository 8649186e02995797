package gittest

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// RunScripts runs the scripts in testdata, each with a scratch HOME in which git has an identity.
// A request to Linear or GitHub fails the test.
func RunScripts(t *testing.T) {
	t.Helper()
	services := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("a script asked for %s", r.URL)
	}))
	t.Cleanup(services.Close)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			Write(t, home, Files{".gitconfig": gitconfig})
			env.Setenv("HOME", home)
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			env.Setenv("CYCLER_LINEAR_URL", services.URL)
			env.Setenv("CYCLER_GITHUB_URL", services.URL)
			return nil
		},
	})
}
