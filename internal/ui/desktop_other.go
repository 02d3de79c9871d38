//go:build !linux

package ui

import (
	"context"

	"fyne.io/fyne/v2"
)

func openPanel(host fyne.App) panel {
	found, _ := host.(panel)
	return found
}

func hasTrayHost() bool { return true }

func notify(_ context.Context, host fyne.App, title, body string) {
	host.SendNotification(fyne.NewNotification(title, body))
}
