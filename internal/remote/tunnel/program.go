package tunnel

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"bridge/internal/store"
)

const (
	pinnedVersion = "2026.10.0"
	releases      = "https://github.com/cloudflare/cloudflared/releases/download/" + pinnedVersion + "/"

	largestProgram = 200 << 20
	longestStall   = 30 * time.Second
	installAdvice  = `install cloudflared with your package manager, or name it in the "cloudflared" setting`
)

// build is one download. Its SHA-256 sum is that of the program, also where that comes in an archive.
type build struct{ url, sum string }

var pinnedBuilds = map[string]build{
	"linux/amd64":   {releases + "cloudflared-linux-amd64", "d33ff2d14475178d2012c2c56beba87389ac5ded27649519f198a7d3134a99db"},
	"linux/arm64":   {releases + "cloudflared-linux-arm64", "e6422b9d4f72d3194bc5a38676f13667c06666523217b842a877d72a80b5ac08"},
	"linux/arm":     {releases + "cloudflared-linux-arm", "1dbe8e4ec17e74bb7f49cf91db6a4903bd0f9fe41984556c7503e40b765fd099"},
	"linux/386":     {releases + "cloudflared-linux-386", "f6fbd789e6ce9c824d4d560cbbfad2753d55ce398ece16b4c9fbf17271dceab3"},
	"darwin/amd64":  {releases + "cloudflared-darwin-amd64.tgz", "0560c9ab7281ac3f746055323623ed23bc0405b6dab9400474020cba33a978da"},
	"darwin/arm64":  {releases + "cloudflared-darwin-arm64.tgz", "72edfd3eea463aef4d5cb89e2e209cecb048cc756c2b01915de2e0ad7cb39830"},
	"windows/amd64": {releases + "cloudflared-windows-amd64.exe", "86aee4017b26625cee8484c113558f48effa4cd47f7aa05fcf425604e5d2b23c"},
	"windows/arm64": {releases + "cloudflared-windows-amd64.exe", "86aee4017b26625cee8484c113558f48effa4cd47f7aa05fcf425604e5d2b23c"},
}

// findProgram returns the cloudflared of the setting, of PATH, or of the pinned release, in that order.
func findProgram(ctx context.Context, home store.Home, setting string, progress func(percent int)) (string, error) {
	if setting != "" {
		program, err := exec.LookPath(setting)
		if err != nil {
			return "", fmt.Errorf(`the "cloudflared" setting names no program (%w); correct it or remove it`, errors.Unwrap(err))
		}
		return program, nil
	}
	if program, err := exec.LookPath("cloudflared"); err == nil {
		return program, nil
	}
	return pinnedBuilds[runtime.GOOS+"/"+runtime.GOARCH].fetch(ctx, home.Path(folder), progress)
}

// fetch returns the build's program in dir, and downloads it unless a sound copy is there.
func (b build) fetch(ctx context.Context, dir string, progress func(percent int)) (string, error) {
	if b.sum == "" {
		return "", errors.New("Bridge knows no checksum of cloudflared for this system, so it will not download it; " + installAdvice)
	}
	program := filepath.Join(dir, strings.TrimSuffix(path.Base(b.url), ".tgz"))
	if b.verify(program) == nil {
		return program, nil
	}
	partial, err := os.CreateTemp(dir, "download-")
	if err != nil {
		return "", err
	}
	defer os.Remove(partial.Name())
	progress(0)
	if err = errors.Join(b.download(ctx, partial, progress), partial.Close()); err == nil {
		err = b.verify(partial.Name())
	}
	if err != nil {
		return "", fmt.Errorf("download cloudflared %s: %w; check the network, or %s", pinnedVersion, err, installAdvice)
	}
	if err := os.Chmod(partial.Name(), 0o755); err != nil {
		return "", err
	}
	return program, os.Rename(partial.Name(), program)
}

func (b build) verify(program string) error {
	file, err := os.Open(program)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if fmt.Sprintf("%x", hash.Sum(nil)) != b.sum {
		return errors.New("what arrived does not match the pinned checksum, so it was thrown away")
	}
	return nil
}

func (b build) download(ctx context.Context, to io.Writer, progress func(percent int)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(longestStall, func() { cancel(fmt.Errorf("nothing arrived for %s", longestStall)) })
	defer stalled.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, b.url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("HTTP status %d", response.StatusCode)
	}
	arrived, size := int64(0), response.ContentLength
	content := io.TeeReader(response.Body, counter(func(count int) {
		stalled.Reset(longestStall)
		if arrived += int64(count); size > 0 {
			progress(int(100 * arrived / size))
		}
	}))
	if strings.HasSuffix(b.url, ".tgz") {
		if content, err = unpack(content); err != nil {
			return fmt.Errorf("unpack it: %w", err)
		}
	}
	_, err = io.Copy(to, io.LimitReader(content, largestProgram))
	return err
}

type counter func(count int)

func (c counter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}

func unpack(compressed io.Reader) (io.Reader, error) {
	plain, err := gzip.NewReader(compressed)
	if err != nil {
		return nil, err
	}
	archive := tar.NewReader(io.LimitReader(plain, largestProgram))
	for {
		if entry, err := archive.Next(); err != nil || path.Base(entry.Name) == "cloudflared" {
			return archive, err
		}
	}
}
