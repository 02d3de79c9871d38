// Package version holds Bridge's version number, which the programs, the extension and the packages all take from here.
package version

// Number is one to four integers with dots between them, since a browser takes no other form.
const Number = "0.1.0"
