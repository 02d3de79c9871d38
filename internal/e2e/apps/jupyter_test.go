//go:build apps && linux

package apps

import (
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"bridge/internal/e2e/rig"
)

// Workspaces (layout), the editor's preferences, and which kernels run (sessions) are outside what data reads.
var notJupyterData = exclusions{
	`(file|folder) (.*/)?\.ipynb_checkpoints(/.*)?`: "copies that JupyterLab makes when it opens a file",
	`file (.*/)?\.~.*`: "the temporary file of a save",
}.pattern()

// The terminal's shell only notes each line that it is given, so a walk runs no command.
const jupyterSettings = `{
	"IdentityProvider": {"token": "` + password + `"},
	"ServerApp": {"root_dir": "work", "open_browser": false, "quit_button": false, "log_level": "ERROR",
		"terminado_settings": {"shell_command": ["sh", "-c", "cat >> ~/terminal.txt"]}},
	"FileContentsManager": {"delete_to_trash": false},
	"LabApp": {"news_url": null, "extension_manager": "readonly", "check_for_updates_class": "jupyterlab.NeverCheckForUpdate"}
}`

// Each kernel notes the code that it runs.
const jupyterStartup = `get_ipython().events.register("pre_run_cell",
    lambda cell: print(repr(cell.raw_cell), file=open(__import__("os").path.expanduser("~/kernel.txt"), "a"), flush=True))
`

const notebook = `{"nbformat": 4, "nbformat_minor": 5,
	"metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}},
	"cells": [
		{"id": "a", "cell_type": "markdown", "metadata": {}, "source": "# Harvest"},
		{"id": "b", "cell_type": "code", "metadata": {}, "source": "beans = 12", "outputs": [], "execution_count": null},
		{"id": "c", "cell_type": "code", "metadata": {}, "source": "print(3 * 4)", "outputs": [], "execution_count": null}
	]}`

type jupyter struct{ *server }

func (j *jupyter) start(t *testing.T, s *server) {
	j.server = s
	for name, text := range map[string]string{
		"settings.json": jupyterSettings, ".ipython/profile_default/startup/note.py": jupyterStartup, "kernel.txt": "", "terminal.txt": "",
		"work/harvest.ipynb": notebook, "work/notes.md": "# Notes\n\nWater the beans.\n", "work/beds/plan.csv": "bed,crop\n1,beans\n",
	} {
		s.write(t, name, text)
	}
	s.serve(t, s.command(installed(t, "conda/bin/jupyter-lab"), "--config="+s.path("settings.json"), "--ip=127.0.0.1", "--port="+s.port), "/api")
}

func (j *jupyter) signIn(t *testing.T, tab *rig.Tab) {
	signInByForm(t, tab, j.origin+"/login?next=/api/status", "password", "")
}

func (*jupyter) pages() []string {
	return []string{"/lab?reset", "/lab/tree/harvest.ipynb", "/lab/tree/harvest.ipynb?reset", "/lab/tree/notes.md"}
}

func (j *jupyter) data(t *testing.T) data {
	// Code that was sent runs once its kernel gets to it.
	for deadline := time.Now().Add(10 * time.Second); j.busy(t) && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	found := data{}
	found.addFiles(j.path("work"))
	for _, runner := range []string{"kernel", "terminal"} {
		lines, err := os.ReadFile(j.path(runner + ".txt"))
		rig.Must(t, err)
		found["code run by a "+runner] = record{"lines": strings.Join(strings.Fields(string(lines)), " ")}
	}
	return found.without(notJupyterData)
}

func (j *jupyter) busy(t *testing.T) bool {
	response, err := http.Get(j.origin + "/api/kernels?token=" + password)
	rig.Must(t, err)
	defer response.Body.Close()
	var kernels []map[string]any
	rig.Must(t, json.NewDecoder(response.Body).Decode(&kernels))
	return slices.ContainsFunc(kernels, func(kernel map[string]any) bool { return kernel["execution_state"] == "busy" })
}
