package browser

import (
	"testing"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/lease"
)

const (
	openShop     = `{"url": "https://shop.test/"}`
	openHeadless = `{"url": "https://shop.test/", "route": "headless"}`
	provider     = "[remote_browser]\nurl = 'wss://browsers.example/'\n"
)

func TestTheFirstAvailableRouteIsTaken(t *testing.T) {
	for _, c := range []struct {
		name, needs, want          string
		attached, headless, remote bool
	}{
		{"all", ``, "Use your tab", true, true, true},
		{"no extension", ``, "hidden browser", false, true, true},
		{"only a provider", ``, "remote browser at browsers.example", false, false, true},
		{"untrusted", `"untrusted"`, "hidden browser", true, true, true},
		{"untrusted, no local browser", `"untrusted"`, "remote browser", true, false, true},
		{"the earlier rule wins", `"test", "geo"`, "remote browser", true, true, true},
	} {
		run(t, c.name, func(f *fixture) {
			if c.attached {
				f.connectExtension("")
			}
			if c.headless {
				f.installChromium()
			}
			if c.remote {
				f.configure(provider)
			}
			prompt, _ := f.ask(deny, openTool, `{"url": "https://shop.test/", "needs": [`+c.needs+`]}`)
			f.contains(prompt.Summary, c.want)
		})
	}
	run(t, "none", func(f *fixture) {
		f.contains(f.call(openTool, openShop), "route: desktop", "attached is unavailable", "remote is unavailable", "No tab was opened")
	})
	run(t, "untrusted work never falls back to the owner's tab", func(f *fixture) {
		f.connectExtension("")
		f.lend(f.caller, driver.Attached, lease.Read)
		f.contains(f.call(openTool, `{"url": "https://shop.test/", "needs": ["untrusted"]}`), "refused", "does not name a program", "no remote browser")
	})
	run(t, "a listed site comes first, by its longest host", func(f *fixture) {
		f.connectExtension("")
		f.configure("[[site]]\nhost = 'shop.test'\nuse = 'the shop API'\n[[site]]\nhost = 'pay.shop.test'\nuse = 'the pay API'\n")
		f.contains(f.call(openTool, `{"url": "https://www.shop.test/"}`), "route: api", "the shop API")
		f.contains(f.call(openTool, `{"url": "https://pay.shop.test/"}`), "the pay API")
		prompt, _ := f.ask(deny, openTool, `{"url": "https://myshop.test/"}`)
		f.contains(prompt.Summary, "new tab")
	})
	run(t, "isolated work does not reuse a tab", func(f *fixture) {
		f.installChromium()
		f.lend(f.caller, driver.Headless, lease.Read)
		f.contains(f.call(openTool, openHeadless), "route: headless")
		f.ask(deny, openTool, `{"url": "https://shop.test/", "needs": ["isolated"]}`)
	})
}

func TestANoHoldsForTheOtherRoutes(t *testing.T) {
	deniedOnce := func(f *fixture) {
		f.connectExtension("")
		f.installChromium()
		f.ask(deny, openTool, openShop)
	}
	run(t, "for ten minutes, on that site", func(f *fixture) {
		deniedOnce(f)
		time.Sleep(routeLockTime - time.Second)
		f.contains(f.call(openTool, openHeadless), "refused", `not allowed shop.test on route "attached"`)
		f.ask(deny, openTool, `{"url": "https://login.test/", "route": "headless"}`)
		time.Sleep(time.Second)
		f.ask(deny, openTool, openHeadless)
	})
	run(t, "until the owner says yes", func(f *fixture) {
		deniedOnce(f)
		f.ask(allow, openTool, openShop)
		f.ask(deny, openTool, openHeadless)
	})
}
