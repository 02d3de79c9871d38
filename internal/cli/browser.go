package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"bridge/extension"
	"bridge/internal/setup/hosts"
	"bridge/internal/store"
)

func (a *app) browser() *cobra.Command {
	command := group("browser", "Connect a browser, and steer its attached tabs", a.register(), a.unregister(), a.extension())
	command.AddCommand(a.leaseSteps()...)
	return command
}

func targetFlags(target *hosts.Target, command *cobra.Command) *cobra.Command {
	command.Flags().StringVar(&target.Browser, "browser", "", "the browser's `NAME`: chrome, chromium, edge, brave, vivaldi, firefox or safari")
	command.Flags().StringVar(&target.Profile, "profile", "", "the `DIR` that the browser is given as --user-data-dir")
	return command
}

func (a *app) register() *cobra.Command {
	var target hosts.Target
	return targetFlags(&target, a.dataCommand("register", "Register the native host with one browser", func(*cobra.Command, []string) (err error) {
		if target == (hosts.Target{}) {
			none := errors.New("no supported browser was found; install Chrome, Chromium, Edge, Brave, Vivaldi or Firefox, or name one with --browser or --profile")
			if target, err = choose(installedBrowsers(), none); err != nil {
				return err
			}
		}
		if err := hosts.Register(a.home, target); err != nil {
			return err
		}
		return a.show(target, func(out *page) {
			out.line("Registered the native host with %s.", target)
			out.line("Next, %s.", hosts.Directions(strings.ToLower(target.Browser)))
		})
	}))
}

func (a *app) unregister() *cobra.Command {
	var target hosts.Target
	return targetFlags(&target, a.dataCommand("unregister", "Remove this Bridge's native host from one browser", func(*cobra.Command, []string) error {
		if target == (hosts.Target{}) {
			registered, err := hosts.Registered(a.home)
			if err != nil {
				return err
			}
			if target, err = choose(registered, errors.New("this Bridge is registered with no browser, so there is nothing to remove")); err != nil {
				return err
			}
		}
		if err := hosts.Unregister(a.home, target); err != nil {
			return err
		}
		return a.show(target, func(out *page) { out.line("Removed the native host from %s.", target) })
	}))
}

func (a *app) extension() *cobra.Command {
	var browser string
	command := a.dataCommand("extension", "Unpack the extension and print its folder", func(*cobra.Command, []string) error {
		if err := a.home.Create(); err != nil {
			return err
		}
		dir, err := unpackFor(a.home, browser)
		if err != nil {
			return err
		}
		if a.json {
			return a.show(map[string]string{"path": dir}, nil)
		}
		// Scripts pass this line on as a path, so it is not made legible.
		_, err = fmt.Println(dir)
		return err
	})
	command.Flags().StringVar(&browser, "browser", "chrome", "the `NAME` of the browser that will load it")
	return command
}

func unpackFor(home store.Home, name string) (dir string, err error) {
	browser, err := hosts.ID(name)
	switch {
	case err != nil:
		return "", err
	case browser == hosts.Safari:
		return "", errors.New("Safari loads an extension only from an app; " + hosts.Directions(browser))
	case browser == hosts.Firefox:
		return home.FirefoxExtensionDir(), extension.Firefox().Unpack(home.FirefoxExtensionDir())
	}
	return home.ExtensionDir(), extension.Unpack(home.ExtensionDir())
}

func installedBrowsers() []hosts.Target {
	var targets []hosts.Target
	for _, browser := range hosts.Browsers() {
		if browser.Installed {
			targets = append(targets, hosts.Target{Browser: browser.ID})
		}
	}
	return targets
}

// choose returns the only choice, or the one that the person picks. It never guesses among several.
func choose(choices []hosts.Target, none error) (hosts.Target, error) {
	switch {
	case len(choices) == 0:
		return hosts.Target{}, none
	case len(choices) == 1:
		return choices[0], nil
	case !canAsk():
		var flags []string
		for _, choice := range choices {
			flags = append(flags, choice.Flags())
		}
		return hosts.Target{}, fmt.Errorf("there is more than one browser to choose from; add %s", strings.Join(flags, " or "))
	}
	for i, choice := range choices {
		tell("  %d  %s", i+1, choice)
	}
	answer, err := ask(fmt.Sprintf("Which browser (1-%d)? ", len(choices)), false)
	if err != nil {
		return hosts.Target{}, err
	}
	for i, choice := range choices {
		if answer == strconv.Itoa(i+1) || strings.EqualFold(answer, choice.String()) {
			return choice, nil
		}
	}
	return hosts.Target{}, fmt.Errorf("%q is not one of the choices; try again with a number from the list", answer)
}
