// Package apps lets a seeded agent click and type through real web apps, and judges Bridge by what each app stored.
// Its tests have the build tag "apps", and "make test-apps" runs them.
package apps
