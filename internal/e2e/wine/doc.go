// Package wine runs the Windows zip under Wine, which has Windows's pipes, registry and job objects.
// "make test-packages" runs it.
package wine
