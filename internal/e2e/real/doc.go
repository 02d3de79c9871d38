// Package real runs the real coding agents, pinned and installed from npm, against a scripted model on loopback.
// Its tests are behind the build tag "real", which "make test-real" sets; the benchmarks use it too.
//
//	installed := real.Install(t, real.Codex, rig.NewSandbox(t))
//	installed.Model.Play(real.Steps(real.Codex.Shell("ls"), real.Say("Done.")))
//	installed.Bridge(t, "ask", "--harness", "codex", "--workspace", installed.Folder, "List the files.")
package real
