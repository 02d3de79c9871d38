// Package version holds Bridge's version number, which the programs, the extension and the packages all take from here.
package version

// Number is three integers with dots between them, the one form that both browsers and macOS take.
const Number = "0.3.0"
