package machine

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bridge/internal/fsguard"
)

const (
	mostFolders = 8
	// A longer file is known by its start, size and time.
	mostHashed = 1 << 20
)

var (
	scriptEndings = strings.Fields(".sh .bash .zsh .fish .py .js .mjs .cjs .ts .rb .pl .php .lua .go .awk .sql .jar .mk .ps1 .bat .cmd .vbs .exe .scpt")
	interpreters  = strings.Fields(". source sh bash dash zsh ksh fish python node deno bun ruby perl php lua osascript pwsh powershell")
)

// impliedScripts are what a task runner reads although the command does not name it.
var impliedScripts = map[string][]string{
	"make": {"GNUmakefile", "makefile", "Makefile"},
	"just": {"justfile", "Justfile"},
	"npm":  {"package.json"}, "pnpm": {"package.json"}, "yarn": {"package.json"}, "bun": {"package.json"},
}

// scriptsOf digests each script that a command names, by its path. It reads the command loosely
// and errs towards too many: a script found by mistake costs one more prompt.
func (p *Power) scriptsOf(command, cwd string) map[string]string {
	var folders []string
	// The value says whether the word is run whatever it looks like.
	words := map[string]bool{}
	for _, reading := range splitWords(command, cwd) {
		entered := []string{cwd}
		previous, interpreted := "", false
		for _, word := range reading {
			word = fsguard.Expand(word)
			if fsguard.Check(word) != nil {
				continue
			}
			if (previous == "cd" || previous == "pushd" || previous == "-C") && len(entered) < mostFolders {
				entered = append(entered, fsguard.Absolute(word, cwd), fsguard.Absolute(word, entered[len(entered)-1]))
			}
			program := filepath.Base(word)
			words[word] = words[word] || interpreted
			for _, script := range impliedScripts[program] {
				words[script] = true
			}
			interpreted = isInterpreter(program) || interpreted && strings.HasPrefix(word, "-")
			previous = word
		}
		folders = append(folders, entered...)
	}
	slices.Sort(folders)
	return digestScripts(slices.Compact(folders), words)
}

func isInterpreter(program string) bool {
	return program == "." || slices.Contains(interpreters, strings.TrimRight(program, "0123456789."))
}

func digestScripts(folders []string, words map[string]bool) map[string]string {
	scripts := map[string]string{}
	for _, folder := range folders {
		for word, run := range words {
			path := fsguard.Absolute(word, folder)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && (run || looksRunnable(info)) {
				scripts[path] = digestFile(fsguard.Resolve(path))
			}
		}
	}
	return scripts
}

func looksRunnable(info fs.FileInfo) bool {
	return info.Mode()&0o111 != 0 || slices.Contains(scriptEndings, strings.ToLower(filepath.Ext(info.Name())))
}

// digestFile changes when the file at a resolved path, or the path itself, does.
func digestFile(real string) string {
	content, info, _ := fsguard.NearestFolder(filepath.Dir(real)).Head(real, mostHashed)
	if info != nil && info.Size() > mostHashed {
		content = fmt.Append(content, info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprintf("%s %t %x", real, info != nil, sha256.Sum256(content))
}
