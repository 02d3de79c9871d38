package extension

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"bridge/extension/identity"
)

// bundle turns each src/NAME/main.ts into NAME.js.
func (v Variant) bundle() (map[string][]byte, error) {
	mains, err := fs.Glob(files, "src/*/main.ts")
	if err != nil {
		return nil, err
	}
	var entries, inPage []api.EntryPoint
	for _, main := range mains {
		entry := api.EntryPoint{InputPath: main, OutputPath: path.Base(path.Dir(main))}
		if entry.OutputPath == "wrap" {
			inPage = append(inPage, entry)
		} else {
			entries = append(entries, entry)
		}
	}
	output, err := v.build(entries)
	if err != nil {
		return nil, err
	}
	// A page's own world has no extension API for a shim to stand on.
	unshimmed, err := Variant{}.build(inPage)
	maps.Copy(output, unshimmed)
	return output, err
}

// Hosted returns a script that runs the extension's worker in an ordinary page, over the DevTools protocol.
var Hosted = sync.OnceValues(func() (string, error) {
	var entries []api.EntryPoint
	for name, source := range map[string]string{"host": "cdp/host", "shim": "cdp/shim", "unseal": "cdp/unseal", "page": "page/main", "wrap": "wrap/main", "encoder": "encoder/main"} {
		entries = append(entries, api.EntryPoint{InputPath: "src/" + source + ".ts", OutputPath: name})
	}
	output, err := Variant{}.build(entries)
	if err != nil {
		return "", err
	}
	scripts := map[string]string{}
	for name, content := range output {
		if name != "host.js" {
			scripts[strings.TrimSuffix(name, ".js")] = string(content)
		}
	}
	encoded, err := json.Marshal(scripts)
	return "const BRIDGE_SCRIPTS = " + string(encoded) + ";\n" + string(output["host.js"]), err
})

func (v Variant) build(entries []api.EntryPoint) (map[string][]byte, error) {
	var shims []string
	if v.Overlay != nil {
		shims = []string{shimFile}
	}
	result := api.Build(api.BuildOptions{
		EntryPointsAdvanced: entries, Bundle: true, Outdir: "out", Format: api.FormatIIFE, Target: api.ESNext,
		// The comment has V8 compile a script as it loads, which is quicker than function by function.
		Banner: map[string]string{"js": "//# allFunctionsCalledOnLoad\n\"use strict\";"},
		Define: map[string]string{
			"BRIDGE_BUILD": strconv.Quote(Build()), "BRIDGE_HOST": strconv.Quote(identity.HostName), "BRIDGE_BROWSER": strconv.Quote(v.Browser),
		},
		Inject:  shims,
		Plugins: []api.Plugin{{Name: "embedded", Setup: v.loadEmbedded}},
	})
	if len(result.Errors) > 0 {
		return nil, fmt.Errorf("bundle the extension: %s", api.FormatMessages(result.Errors, api.FormatMessagesOptions{})[0])
	}
	output := map[string][]byte{}
	for _, file := range result.OutputFiles {
		output[filepath.Base(file.Path)] = file.Contents
	}
	return output, nil
}

func (v Variant) loadEmbedded(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: "."}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		name := args.Path
		if args.Kind != api.ResolveEntryPoint {
			name = path.Join(path.Dir(args.Importer), name) + ".ts"
		}
		if args.Importer == shimFile {
			// A shim reaches the shared source from wherever its own folder is.
			_, shared, _ := strings.Cut(name, "src/")
			name = "src/" + shared
		}
		return api.OnResolveResult{Path: name, Namespace: "embedded"}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: "."}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		var from fs.FS = files
		if args.Path == shimFile {
			from = v.Overlay
		}
		source, err := fs.ReadFile(from, args.Path)
		return api.OnLoadResult{Contents: new(string(source)), Loader: api.LoaderTS}, err
	})
}
