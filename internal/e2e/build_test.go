package e2e

import (
	"os"
	"os/exec"
	"testing"

	"bridge/internal/e2e/rig"
)

func TestCommandLineAndHostBuildWithoutCgo(t *testing.T) {
	t.Parallel()
	cmd := exec.Command("go", "build", "./app/bridge", "./nativehost")
	cmd.Dir, cmd.Env = rig.Root(), append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}
