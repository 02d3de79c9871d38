// Package packages installs Bridge in each way that people do, apart from this system, and then uses, updates and
// removes it as a user who is not root. "make test-packages" runs it, on Debian or Ubuntu.
package packages
