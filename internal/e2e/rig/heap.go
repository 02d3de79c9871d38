package rig

import (
	"context"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// WorkerHeap returns the bytes that the extension's worker holds after a garbage collection.
func (b *Browser) WorkerHeap(t testing.TB) float64 {
	t.Helper()
	id, err := awaitWorker(b.Context)
	must(t, err)
	ctx, detach := chromedp.NewContext(b.Context, chromedp.WithTargetID(id), chromedp.WithDetachOnCancel())
	defer detach()
	return liveHeap(ctx, t)
}

// Heap is WorkerHeap for a tab. It counts the extension's page script with the page's own.
func (tab *Tab) Heap(t testing.TB) float64 {
	t.Helper()
	return liveHeap(tab.Context, t)
}

func liveHeap(ctx context.Context, t testing.TB) float64 {
	t.Helper()
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	_, err := chromedp.Call(ctx, heapprofiler.CollectGarbage, cdp.Empty{})
	must(t, err)
	usage, err := chromedp.Call(ctx, runtime.GetHeapUsage, cdp.Empty{})
	must(t, err)
	return usage.UsedSize + usage.BackingStorageSize
}
